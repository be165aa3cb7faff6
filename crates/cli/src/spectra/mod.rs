//! `prolate`, `spectrum` and `leverage`.

mod kernel;
mod leverage;
mod prolate;
mod spectrum;

use anyhow::Result;
pub use kernel::KernelOptions;
use rflab_lab::process::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Prolate spheroidal eigenvalues χₙ and μₙ, or the functions ψₙ
    #[command(after_help = prolate::EXAMPLE, allow_negative_numbers = true)]
    Prolate(prolate::Arguments),
    /// The eigenvalues of a kernel's integral operator on a cube, however small
    #[command(after_help = spectrum::EXAMPLE, allow_negative_numbers = true)]
    Spectrum(spectrum::Arguments),
    /// The leverage function of a kernel, and its effective dimension
    #[command(after_help = leverage::EXAMPLE, allow_negative_numbers = true)]
    Leverage(leverage::Arguments),
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Prolate(arguments) => arguments.run(),
            Self::Spectrum(arguments) => arguments.run(),
            Self::Leverage(arguments) => arguments.run(),
        }
    }
}
