//! The `--out` option: a command's table goes to standard output, or to a file.

use std::path::PathBuf;

use anyhow::Result;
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
