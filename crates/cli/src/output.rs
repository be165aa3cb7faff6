//! The `--out` option: a command's table goes to standard output, or to a file.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ArgMatches;
use rflab_lab::{files, process};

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
            None => process::print(&bytes),
        }
    }
}

/// Refuses, before any work, one file named twice: an output would replace an input, or another output.
pub fn check_files(matches: &ArgMatches) -> Result<()> {
    let Some((_, matches)) = matches.subcommand() else { return Ok(()) };
    let is_path = |id: &&str| *id == "plot" || matches.try_get_one::<PathBuf>(id).is_ok();
    let paths = matches
        .ids()
        .map(clap::Id::as_str)
        .filter(is_path)
        .flat_map(|id| matches.get_raw(id).into_iter().flatten());
    let mut seen = Vec::new();
    for path in paths.map(Path::new).filter(|path| path.is_file() || !path.exists()) {
        let file = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        ensure!(
            !seen.contains(&file),
            "{} is named twice, and would be replaced; choose another name",
            path.display()
        );
        seen.push(file);
    }
    Ok(())
}
