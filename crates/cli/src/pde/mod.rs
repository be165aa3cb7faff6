//! `solve` and `eigen`.

mod eigen;
mod evolve;
mod high;
mod mesh;
mod peaks;
mod picture;
mod points;
mod report;
mod solve;
mod vtk;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use rflab_core::Threads;
use rflab_input::problem::ProblemFile;
use rflab_lab::process::Status;
use rflab_pde::problem::Problem;
use rflab_pde::solver::{Error, Options};

use crate::output::Output;
use crate::plot::Plot;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Solve an elliptic or an evolving problem, linear or not, with an error estimate
    #[command(after_help = "Example:\n  rflab solve examples/torsion.toml --plot torsion.svg")]
    Solve(solve::Arguments),
    /// Find the lowest eigenvalues of an elliptic operator, with error estimates
    #[command(after_help = "Example:\n  rflab eigen examples/l-shape.toml --count 4 --plot modes.svg")]
    Eigen(eigen::Arguments),
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Solve(arguments) => arguments.run(),
            Self::Eigen(arguments) => arguments.run(),
        }
    }
}

/// What both commands take.
#[derive(clap::Args)]
struct Common {
    /// The problem file
    #[arg(value_name = "PROBLEM.toml")]
    problem: PathBuf,
    /// Replace a value under `[parameters]`; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = replacement)]
    set: Vec<(String, String)>,
    /// The relative error to reach [default: the file's, or 1e-8]
    #[arg(long, value_name = "T")]
    tolerance: Option<f64>,
    /// The seed of the random features and points [default: the file's, or 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write the estimate, the size and the time to this file
    #[arg(long, value_name = "R.json")]
    report: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
    #[command(flatten)]
    vtk: vtk::Vtk,
}

fn replacement(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write a name, `=` and a value, such as contrast=100")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// A problem file, with the command's options in place of its own.
struct Task {
    file: ProblemFile,
    /// The time taken so far to read and to solve.
    seconds: f64,
}

impl Common {
    fn read(&self) -> Result<Task> {
        let start = Instant::now();
        self.task(ProblemFile::read_with(&self.problem, &self.set)?, start)
    }

    /// For a file whose reading began at `start`.
    fn task(&self, mut file: ProblemFile, start: Instant) -> Result<Task> {
        file.options = self.options(file.options)?;
        Ok(Task { file, seconds: start.elapsed().as_secs_f64() })
    }

    /// The command's options, in place of a file's.
    fn options(&self, Options { tolerance, seed, plain, .. }: Options) -> Result<Options> {
        let (tolerance, seed) = (self.tolerance.unwrap_or(tolerance), self.seed.unwrap_or(seed));
        let options = Options { tolerance, seed, plain, threads: Threads::All };
        options.check()?;
        Ok(options)
    }

    /// The problem file's name, for a title.
    fn title(&self) -> String {
        self.problem.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Task {
    fn run<T>(&mut self, solver: impl FnOnce(&Problem, &Options) -> Result<T, Error>) -> Result<T> {
        let start = Instant::now();
        let result = solver(&self.file.problem, &self.file.options);
        self.seconds += start.elapsed().as_secs_f64();
        Ok(result.map_err(|error| self.file.locate_failure(&error))?)
    }
}
