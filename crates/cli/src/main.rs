//! The `rflab` command: arguments, files and messages. The mathematics is in the library crates.

mod approximate;
mod digits;
mod experiments;
mod matrix;
mod output;
mod pde;
mod plot;
mod regression;
mod spectra;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};
use rflab_lab::process::{Pool, Status, print};

/// Random feature methods and kernel ridge regression, measured.
#[derive(Parser)]
#[command(name = "rflab", version)]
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
    Approximate(approximate::Command),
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

/// The commands, whose options take values that start with a minus, such as -1e-3 and -1:1.
fn commands() -> clap::Command {
    let takes_one_value = |option: &Arg| {
        !option.is_positional() && option.get_action().takes_values() && option.get_num_args().is_none()
    };
    // A path does not, so that `--out --plot` stays an error.
    let is_path = |option: &Arg| {
        option.get_value_parser().type_id() == std::any::TypeId::of::<PathBuf>() || option.get_id() == "plot"
    };
    let widen = |option: Arg| {
        if takes_one_value(&option) && !is_path(&option) { option.allow_hyphen_values(true) } else { option }
    };
    Arguments::command().mut_args(widen).mut_subcommands(|command| command.mut_args(widen))
}

fn main() -> ExitCode {
    let matches = commands().get_matches();
    let Arguments { command, pool } =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    pool.run(|| output::check_files(&matches).and_then(|()| run(command)))
}

fn run(command: Command) -> anyhow::Result<Status> {
    match command {
        Command::Experiments(command) => command.run(),
        Command::Spectra(command) => command.run(),
        Command::Approximate(command) => command.run(),
        Command::Matrix(command) => command.run(),
        Command::Pde(command) => command.run(),
        Command::Regression(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut experiments::with_names(commands()), "rflab", &mut script);
            print(&script).map(|()| Status::Done)
        }
    }
}
