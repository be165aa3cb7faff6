//! `rflab approximate`.

mod summary;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rflab_approximation::{Approximation, Arithmetic, Error, MAX_COLUMNS, Measured, Source, Target};
use rflab_core::Activation;
use rflab_core::progress::{Stage, time_is_up};
use rflab_features::{Features, Form};
use rflab_formula::{Formula, Variable};
use rflab_input::matrix::read_features;
use rflab_lab::process::{Status, ending_before_first_result, say};

use crate::output::Output;
use crate::plot::Plot;
use crate::spectra::KernelOptions;

const EXAMPLE: &str = "\
It minimises the error in L² on the cube (-R,R)^d, and says which law of convergence the errors follow.

Example:
  rflab approximate '1/(1 + 25*x^2)' --measure uniform --band 4 --counts 4,8,12,16,24 --exact
  rflab approximate 'abs(x)*y' --measure sobolev --s 3 --dim 2 --counts 10,20,40 --activation tanh";

const HEADER: [&str; 7] =
    ["features", "seed", "error_l2", "error_h1", "error_max", "coefficient_norm", "condition"];

#[derive(clap::Subcommand)]
pub enum Command {
    /// How well N random features approximate a formula
    #[command(after_help = EXAMPLE)]
    Approximate(Arguments),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sampling {
    /// From the measure itself
    Plain,
    /// From the measure times the leverage, for an effective dimension of half the functions
    Leverage,
}

#[derive(clap::Args)]
#[command(mut_arg("measure", |measure| measure.required(false).required_unless_present("features")))]
pub struct Arguments {
    /// The function, in x, y and z
    #[arg(allow_hyphen_values = true)]
    formula: String,
    #[command(flatten)]
    kernel: KernelOptions,
    /// The numbers of features to draw
    #[arg(long, value_name = "N,N...", value_delimiter = ',', required_unless_present = "features", value_parser = count)]
    counts: Vec<usize>,
    /// How the frequencies are drawn
    #[arg(long, value_enum, ignore_case = true, default_value = "plain")]
    sampling: Sampling,
    /// The kind of feature
    #[arg(long, value_parser = crate::matrix::activation(), ignore_case = true, default_value = "fourier")]
    activation: Activation,
    /// Draw with each of the seeds 1 to K
    #[arg(long, value_name = "K", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=1000))]
    seeds: u64,
    /// In place of draws: a table with the columns k1, k2, k3 (one for each dimension) and bias
    #[arg(long, value_name = "F.csv", conflicts_with_all = ["measure", "s", "kappa", "a", "band", "counts", "sampling", "seeds"])]
    features: Option<PathBuf>,
    /// Find the true best approximation, with as many bits as it takes, and not the one that doubles allow
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
}

fn count(text: &str) -> Result<usize, String> {
    let count = text.trim().parse().ok().filter(|count| (1..=MAX_COLUMNS).contains(count));
    count.ok_or(format!("a count is a whole number from 1 to {MAX_COLUMNS}"))
}

/// One fit. Features from a file have no seed.
struct Row {
    count: usize,
    seed: Option<u64>,
    found: Approximation,
}

impl Command {
    pub fn run(self) -> Result<Status> {
        let Self::Approximate(arguments) = self;
        let (dim, radius) = arguments.kernel.dim_and_radius();
        ensure!((1..=3).contains(&dim), "--dim must be 1, 2 or 3, and is {dim}");
        let formula = Formula::parse(&arguments.formula, &Variable::COORDINATES[..dim])
            .with_context(|| format!("the formula, with --dim {dim}"))?;
        let mut rows = Vec::new();
        let outcome =
            ending_before_first_result(|| arguments.fit(&Target::new(formula, dim, radius)?, &mut rows));
        // The fits that are done are kept when a larger one passes a limit.
        let is_whole = match outcome {
            Ok(()) => true,
            Err(error) if error.downcast_ref() == Some(&Error::OutOfTime) => false,
            Err(error) if rows.is_empty() => return Err(error),
            Err(error) => {
                say(format_args!("warning: the table ends early, at {error:#}"));
                false
            }
        };

        let cells = |row: &Row| {
            let labels = [row.count.to_string(), row.seed.map(|seed| seed.to_string()).unwrap_or_default()];
            labels.into_iter().chain(row.found.numbers().map(cell))
        };
        arguments.output.write(&HEADER, rows.iter().map(cells))?;
        if rows.is_empty() {
            return Ok(Status::Inaccurate);
        }
        let is_confirmed = summary::say_remarks(&rows, arguments.activation.into());
        let trend =
            arguments.features.is_none().then(|| summary::say_law(&rows, dim, arguments.exact)).flatten();
        arguments.plot.write(|| Ok(summary::figure(&arguments, &rows, trend.as_ref())))?;
        Ok(if is_whole && is_confirmed { Status::Done } else { Status::Inaccurate })
    }
}

impl Arguments {
    /// Adds a row for each count and seed, from the least count.
    fn fit(&self, target: &Target, rows: &mut Vec<Row>) -> Result<()> {
        let arithmetic = if self.exact { Arithmetic::Exact } else { Arithmetic::Doubles };
        let (form, counts) =
            (self.activation.into(), self.counts.iter().copied().sorted().dedup().collect_vec());
        let stage = Stage::new("fits", (counts.len() * self.seeds as usize).max(1));
        let mut add = |features: &Features, seed: Option<u64>| -> Result<()> {
            let (count, found) = (features.biases().len(), target.approximate(features, arithmetic)?);
            rows.push(Row { count, seed, found });
            stage.advance(1);
            Ok(())
        };
        if let Some(path) = &self.features {
            return add(&read_features(path, form, target.dim())?.0, None);
        }

        let kernel = self.kernel.kernel()?;
        let sampling = match self.sampling {
            Sampling::Plain => rflab_approximation::Sampling::Plain,
            Sampling::Leverage => rflab_approximation::Sampling::Leverage,
        };
        ensure!(
            form == Form::Tanh || counts.iter().all(|count| 2 * count <= MAX_COLUMNS),
            "--counts may reach {} Fourier features, as each gives two functions",
            MAX_COLUMNS / 2
        );
        let mut draws = summary::Draws::default();
        for count in counts {
            if time_is_up() {
                return Err(Error::OutOfTime.into());
            }
            let source = Source::new(kernel, sampling, form, count)?;
            draws.note(count, &source);
            for (seed, features) in (1..).zip(source.draw(1..=self.seeds)?) {
                add(&features, Some(seed)).with_context(|| format!("N = {count}, seed {seed}"))?;
            }
        }
        Ok(())
    }
}

/// The confirmed digits; empty if there are none.
fn cell(number: Measured) -> String {
    if number.digits == 0 { String::new() } else { number.value.to_digits(number.digits) }
}
