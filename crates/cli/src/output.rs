//! Where a command's table goes, and the check of all its files before the work.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use clap::ArgMatches;
use rflab_lab::files::{self, Identity, is_standard_stream};
use rflab_lab::process;

/// The options that name a file to write. Every other path is read.
const OUTPUTS: [&str; 6] = ["out", "plot", "report", "vtk", "quantities", "modes"];

/// Whether `-` was given for another file than the table, which then goes with the messages.
static OUTPUT_IS_TAKEN: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub struct Output {
    /// Write the table to this file, in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Output {
    pub fn write<Row: IntoIterator<Item: AsRef<[u8]>>>(
        &self,
        header: &[&str],
        rows: impl IntoIterator<Item = Row>,
    ) -> Result<()> {
        let bytes = files::csv_bytes(header, rows)?;
        match &self.out {
            Some(path) => files::replace(path, &bytes),
            None if OUTPUT_IS_TAKEN.load(Ordering::Relaxed) => {
                process::say(String::from_utf8_lossy(&bytes).trim_end());
                Ok(())
            }
            None => process::print(&bytes),
        }
    }
}

/// Refuses, before any work, an output that cannot be written, or would replace an input or another output.
pub fn check_files(matches: &ArgMatches) -> Result<()> {
    // The paths of these commands are folders, which they check themselves.
    let subcommand = matches.subcommand().filter(|(name, _)| !["reproduce", "compare"].contains(name));
    let Some((command, matches)) = subcommand else { return Ok(()) };
    let is_output = |id: &str| OUTPUTS.contains(&id) || (command, id) == ("fit", "model");
    let is_path = |id: &&str| is_output(id) || matches.try_get_one::<PathBuf>(id).is_ok();
    let paths_of = |id| matches.get_raw(id).into_iter().flatten().map(move |path| (id, Path::new(path)));
    let paths = matches.ids().map(clap::Id::as_str).filter(is_path).flat_map(paths_of);
    let (outputs, inputs): (Vec<_>, Vec<_>) = paths.partition(|(id, _)| is_output(id));

    for (paths, stream) in [(&inputs, "input"), (&outputs, "output")] {
        let count = paths.iter().filter(|(_, path)| is_standard_stream(path)).count();
        ensure!(count <= 1, "- is named twice, and standard {stream} can hold only one file");
    }
    let identity = |path| if is_standard_stream(path) { Identity::of_input() } else { Identity::of(path) };
    let mut seen: Vec<Identity> = inputs.iter().filter_map(|&(_, path)| identity(path)).collect();
    for (id, path) in outputs {
        if is_standard_stream(path) {
            OUTPUT_IS_TAKEN.store(id != "out", Ordering::Relaxed);
        } else if let Some(own) = Identity::of(path) {
            ensure!(
                !seen.contains(&own),
                "{} is named twice, and would be replaced; choose another name",
                path.display()
            );
            seen.push(own);
        }
        files::check_destination(path)?;
    }
    Ok(())
}
