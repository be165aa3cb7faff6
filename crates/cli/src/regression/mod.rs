//! `fit`, `predict` and `mercer`.

use anyhow::Result;
use rflab_lab::process::Status;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {}
    }
}
