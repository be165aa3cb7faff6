//! `fit`, `predict`, `learning-curve` and `mercer`.

mod account;
mod figure;
mod fit;
mod inputs;
mod learning_curve;
mod mercer;
mod predict;

use anyhow::Result;
use rflab_lab::process::Status;

pub use inputs::profiles;

/// The most rows that `fit` and `predict` read.
const MAX_ROWS: usize = 5_000_000;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Fit kernel ridge regression to a table, and save the model
    #[command(after_help = fit::HELP)]
    Fit(fit::Arguments),
    /// Evaluate a saved model at each row of a table
    #[command(after_help = predict::HELP)]
    Predict(predict::Arguments),
    /// Measure how the error on a table falls with more rows, beside what the spectrum predicts
    #[command(after_help = learning_curve::HELP)]
    LearningCurve(learning_curve::Arguments),
    /// Mercer eigenvalues of a kernel under a density, on a sample, or on KRR's circle
    #[command(after_help = mercer::HELP)]
    Mercer(mercer::Arguments),
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Fit(arguments) => arguments.run(),
            Self::Predict(arguments) => arguments.run(),
            Self::LearningCurve(arguments) => arguments.run(),
            Self::Mercer(arguments) => return arguments.run(),
        }?;
        Ok(Status::Done)
    }
}
