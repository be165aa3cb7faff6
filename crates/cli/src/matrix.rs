//! `singular-values`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use rflab_core::Activation;
use rflab_core::Threads;
use rflab_core::random::Stream;
use rflab_features::{Features, Form};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_input::matrix::{read_features, read_points};
use rflab_input::problem::ProblemFile;
use rflab_lab::process::{Status, say};
use rflab_pde::collocation::{Collocation, Dependence, FeatureMatrix, MAX_COLUMNS, Spectrum};

use crate::digits::{Digits, Known};
use crate::output::Output;
use crate::plot::Plot;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Every singular value of a problem's feature matrix, however small
    #[command(after_help = "Example:\n  rflab singular-values examples/matrix/interval.toml --activation \
                            fourier --count 30 --band 4 --seed 1")]
    SingularValues(Arguments),
}

/// Reads the value of `--activation`.
pub fn activation() -> impl TypedValueParser<Value = Activation> {
    let names = PossibleValuesParser::new([
        PossibleValue::new("fourier").help("Two columns for each frequency k: cos(k·x) and sin(k·x)"),
        PossibleValue::new("tanh").help("One column for each feature: tanh(k·x + bias)"),
    ]);
    names.map(|name| if name.eq_ignore_ascii_case("tanh") { Activation::Tanh } else { Activation::Fourier })
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The problem file, which gives the operator and the boundary conditions
    problem: PathBuf,
    /// The kind of feature
    #[arg(long, value_parser = activation(), ignore_case = true)]
    activation: Activation,
    /// A table with the columns k1, k2, k3 (one for each dimension) and bias
    #[arg(long, value_name = "F.csv", required_unless_present = "count", conflicts_with_all = ["count", "band"])]
    features: Option<PathBuf>,
    /// A table with the columns x1, x2, x3 and kind (interior or boundary) [default: drawn, two for each column]
    #[arg(long, value_name = "P.csv")]
    points: Option<PathBuf>,
    /// Draw this many features, in place of --features
    #[arg(long, value_name = "N", requires = "band", value_parser = clap::value_parser!(u16).range(1..=MAX_COLUMNS as i64))]
    count: Option<u16>,
    /// Draw frequencies and biases uniformly from (-S, S)
    #[arg(long, value_name = "S", requires = "count", allow_negative_numbers = true)]
    band: Option<f64>,
    /// The seed of what is drawn
    #[arg(long, value_name = "K", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    digits: Digits,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
}

impl Command {
    pub fn run(self) -> Result<Status> {
        let Self::SingularValues(arguments) = self;
        let file = ProblemFile::read(&arguments.problem)?;
        file.problem.check_linear().map_err(|error| file.locate(&error))?;
        let (features, lines) = arguments.features(file.problem.domain.dim())?;
        let points = match &arguments.points {
            Some(path) => read_points(path, &file.problem)?,
            None => Collocation::draw(
                &file.problem,
                2 * features.size(),
                &mut Stream::new(arguments.seed, &["points"]),
            )
            .map_err(|error| file.locate(&error))?,
        };
        let (matrix, digits) = (FeatureMatrix::new(&points, &features), arguments.digits);
        let spectrum = matrix.singular_values(digits.wanted(), Threads::All)?;

        let known =
            || spectrum.values.iter().zip(&spectrum.digits).map(|(&sigma, &digits)| Known(sigma, digits));
        let rows = (1..)
            .zip(known())
            .map(|(m, sigma)| [format!("{m}"), digits.value(sigma), digits.logarithm(sigma)]);
        arguments.plot.write(|| Ok(figure(&matrix, &spectrum)))?;
        arguments.output.write(&["m", "sigma", "log10_sigma"], rows)?;

        if spectrum.rank < spectrum.values.len() {
            let zeros = spectrum.values.len() - spectrum.rank;
            say(format_args!(
                "the matrix is exactly singular: its rank is {}, so sigma is 0 in the last {zeros} of the \
                 rows",
                spectrum.rank
            ));
            matrix.dependences().iter().take(10).for_each(|dependence| say(explain(*dependence, &lines)));
        }
        Ok(digits.status(known()))
    }
}

impl Arguments {
    /// The features, and the line that each came from.
    fn features(&self, dim: usize) -> Result<(Features, Vec<usize>)> {
        let form = Form::from(self.activation);
        if let Some(path) = &self.features {
            return Ok(read_features(path, form, dim)?);
        }
        let (count, band) = self.count.zip(self.band).context("give --features, or --count and --band")?;
        ensure!(
            (1e-100..=1e100).contains(&band),
            "--band must lie between 1e-100 and 1e100, and is {band:?}"
        );
        let features =
            Features::uniform(form, dim, band, count.into(), &mut Stream::new(self.seed, &["features"]));
        Ok((features, (1..=count.into()).collect()))
    }
}

fn explain(dependence: Dependence, lines: &[usize]) -> String {
    match dependence {
        Dependence::Repeated(i, j) => {
            format!("the feature on line {} repeats that on line {}", lines[j], lines[i])
        }
        Dependence::Opposite(i, j) => {
            format!("the features on lines {} and {} are a pair k and -k", lines[i], lines[j])
        }
        Dependence::Zero(j) => format!("the feature on line {} has the frequency zero", lines[j]),
    }
}

fn figure(matrix: &FeatureMatrix, spectrum: &Spectrum) -> Figure {
    let known = spectrum.values.iter().zip(&spectrum.digits).take_while(|(_, digits)| **digits > 0);
    let points = (1..).zip(known).map(|(m, (sigma, _))| (f64::from(m), sigma.log10()));
    let rounding =
        [1, spectrum.values.len()].map(|m| (m as f64, (spectrum.values[0] * f64::EPSILON).log10()));
    let title = format!("{} rows, {} columns", matrix.rows(), matrix.columns());
    let panel = Panel::new(title, Axis::linear("index $m$"), Axis::log10("singular value"))
        .series(Series::dots("$σ_m$", points))
        .series(Series::law("the rounding of doubles", rounding));
    Figure::new("Singular values of the feature matrix").panel(panel)
}
