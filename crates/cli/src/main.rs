//! The `rflab` command: arguments, files and messages. The mathematics is in the library crates.

mod digits;
mod experiments;
mod matrix;
mod output;
mod pde;
mod plot;
mod regression;
mod spectra;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use rflab_lab::process::{Pool, Status, print};

/// Random feature methods and kernel ridge regression, measured.
#[derive(Parser)]
#[command(name = "rflab", version, allow_negative_numbers = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    pool: Pool,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Experiments(experiments::Command),
    #[command(flatten)]
    Spectra(spectra::Command),
    #[command(flatten)]
    Matrix(matrix::Command),
    #[command(flatten)]
    Pde(pde::Command),
    #[command(flatten)]
    Regression(regression::Command),
    /// Print a script that completes rflab's commands and options in a shell
    #[command(after_help = "Example:\n  rflab completions bash > rflab.bash")]
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let matches = Arguments::command().get_matches();
    let Arguments { command, pool } =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    pool.run(|| output::check_files(&matches).and_then(|()| run(command)))
}

fn run(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::Experiments(command) => command.run(),
        Command::Spectra(command) => command.run(),
        Command::Matrix(command) => command.run(),
        Command::Pde(command) => command.run(),
        Command::Regression(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "rflab", &mut script);
            print(&script).map(|()| Status::Done)
        }
    }
}
