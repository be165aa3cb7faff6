//! Kernel ridge regression on users' data: minimise (1/n) Σ (yᵢ − f(xᵢ))² + λ‖f‖².

mod centres;
mod exact;
mod kernel;
mod low_rank;
mod model;
mod sample;
mod spectrum;
mod triangle;
mod tune;

use rflab_core::Threads;
use rflab_core::dense::Mat;

use centres::Budget;
use exact::Exact;
pub use kernel::Profile;
use kernel::{Kernel, point};
use low_rank::LowRank;
pub use model::{Column, Model};
use sample::{Sample, Scaling};
pub use spectrum::Spectrum;
use tune::Search;
pub use tune::{Stage, Trial, Tuning};

/// Up to this many distinct rows the fit is exact.
pub const EXACT_ROWS: usize = 8000;
/// No value may be larger: sums of squares would overflow.
pub const LARGEST_VALUE: f64 = 1e150;
/// The observations that centres are drawn from, and that a low-rank fit is validated on.
const POOL: usize = 16384;
/// The most centres, unless validation shows a need for twice as many.
const USUAL_CENTRES: usize = 2048;

/// Why there is no fit or no prediction.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// There is no column or no row, or lists that belong together differ in length.
    #[error("there must be a column and a row, and lists that belong together must have one length")]
    Shape,
    /// A length or a penalty is out of range.
    #[error("{0} must be a positive number between 1e-300 and 1e300, and is {1:?}")]
    NotPositive(&'static str, f64),
    /// A value is NaN, or past [`LARGEST_VALUE`].
    #[error("{value:e} is past the limit of {LARGEST_VALUE:e} on the size of a value")]
    Value {
        /// The column's name.
        column: String,
        /// The row, from 0.
        row: usize,
        /// What stands there.
        value: f64,
    },
    /// The penalty is lost in rounding errors.
    #[error("the penalty λ is too small for these rows and this length: the system is singular in doubles")]
    Singular,
    /// A result does not fit a double.
    #[error("a result is too large for a double")]
    Overflow,
}

/// Named columns of one length.
#[derive(Clone, Debug)]
pub struct Data<'a> {
    /// The inputs.
    pub columns: Vec<(&'a str, &'a [f64])>,
    /// What is to be predicted.
    pub target: (&'a str, &'a [f64]),
}

/// How to fit. The default scales the columns, centres the target, and tunes a Gaussian kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The kernel's shape.
    pub kernel: Profile,
    /// In the units of the scaled columns; tuned if `None`.
    pub length_scale: Option<f64>,
    /// The penalty λ; tuned if `None`.
    pub lambda: Option<f64>,
    /// Leaves the columns and the target as they are.
    pub raw: bool,
    /// Decides the subsamples and the centres.
    pub seed: u64,
}

/// A model, and how it came about.
#[derive(Clone, Debug)]
pub struct Fitted {
    /// The function.
    pub model: Model,
    /// `None` for an exact fit. For a low-rank one, an estimate from above of the degrees of freedom
    /// that the exact fit has and it lacks.
    pub omitted_dimension: Option<f64>,
    /// `None` if the length and the penalty were both given.
    pub tuning: Option<Tuning>,
}

/// Is told, now and then, what a long fit is doing.
pub type Progress<'a> = &'a dyn Fn(&str);

/// How well one fit predicts.
#[derive(Clone, Copy, Debug)]
struct Score {
    /// The mean square of the leave-one-out errors at `rows` rows.
    error: f64,
    /// (yᵀA⁻¹y / n) · det(A)^(1/n) for A = K + ridge: the noise variance of a white noise that is as
    /// likely as the targets are under the kernel's Gaussian process.
    surprise: f64,
    /// The effective dimension.
    dimension: f64,
    rows: f64,
}

/// A fit in the sample's units.
struct Solution {
    length: f64,
    lambda: f64,
    centres: Mat<f64>,
    coefficients: Vec<f64>,
    omitted: Option<f64>,
}

impl Solution {
    fn low_rank(fit: LowRank, lambda: f64, rows: f64, threads: Threads) -> Result<Self, Error> {
        let coefficients = fit.coefficients(lambda * rows, threads)?;
        let (length, omitted) = (fit.centres.kernel.length, Some((fit.centres.residual / lambda).min(rows)));
        Ok(Self { length, lambda, centres: fit.centres.points, coefficients, omitted })
    }
}

/// Fits a model: exactly up to [`EXACT_ROWS`] distinct rows, and beyond on centres drawn by leverage.
pub fn fit(data: &Data, options: &Options, threads: Threads, progress: Progress) -> Result<Fitted, Error> {
    check(data, options)?;
    let scaling = Scaling::of(data, options.raw);
    let sample = Sample::new(data, &scaling, options);
    let (solution, tuning) = match (options.length_scale, options.lambda) {
        (Some(length), Some(lambda)) => {
            let kernel = Kernel { profile: options.kernel, length };
            (solve(&sample, kernel, lambda, options.seed, threads, progress)?, None)
        }
        _ => {
            let search = Search::new(&sample, scaling.unit, options, threads, progress);
            search.run(sample.len() <= EXACT_ROWS).map(|(solution, tuning)| (solution, Some(tuning)))?
        }
    };
    let model = Model {
        version: Model::VERSION,
        target: data.target.0.to_owned(),
        kernel: options.kernel,
        length_scale: solution.length,
        lambda: solution.lambda,
        intercept: scaling.intercept,
        columns: scaling.columns,
        coefficients: solution.coefficients.iter().map(|coefficient| coefficient * scaling.unit).collect(),
        centres: (0..solution.centres.nrows()).map(|row| point(&solution.centres, row)).collect(),
    };
    if !model.coefficients.iter().all(|coefficient| coefficient.is_finite()) {
        return Err(Error::Overflow);
    }
    Ok(Fitted { model, omitted_dimension: solution.omitted, tuning })
}

fn solve(
    sample: &Sample,
    kernel: Kernel,
    lambda: f64,
    seed: u64,
    threads: Threads,
    progress: Progress,
) -> Result<Solution, Error> {
    if sample.len() <= EXACT_ROWS {
        let coefficients =
            Exact::new(sample, kernel, lambda * sample.rows(), threads)?.coefficients().to_vec();
        return Ok(Solution {
            length: kernel.length,
            lambda,
            centres: sample.points.clone(),
            coefficients,
            omitted: None,
        });
    }
    // The omitted degrees of freedom are at most the residual over λ.
    let (pool, budget) = (
        sample.head(POOL),
        Budget { rank: most_centres(sample.len()).min(USUAL_CENTRES), residual: 1e-3 * lambda },
    );
    let fit = fit_low_rank(sample, &pool, kernel, budget, seed, threads, progress);
    Solution::low_rank(fit, lambda, sample.rows(), threads)
}

/// The normal equations of all rows, on centres from the pool.
fn fit_low_rank<'a>(
    whole: &'a Sample,
    pool: &'a Sample,
    kernel: Kernel,
    budget: Budget,
    seed: u64,
    threads: Threads,
    progress: Progress,
) -> LowRank<'a> {
    let mut fit = LowRank::new(pool, kernel, budget, seed, threads);
    fit.absorb(whole, threads, &|share| progress(&format!("fitting all rows: {:.0}%", 100.0 * share)));
    fit
}

/// The last fit takes 2 n m² operations for m centres, so many rows get fewer.
fn most_centres(rows: usize) -> usize {
    ((1.1e12 / rows as f64).sqrt() as usize).max(1024)
}

fn check(data: &Data, options: &Options) -> Result<(), Error> {
    options.length_scale.map_or(Ok(()), |length| check_positive("the length scale", length))?;
    options.lambda.map_or(Ok(()), |lambda| check_positive("the penalty λ", lambda))?;
    let rows = data.target.1.len();
    if rows == 0 || data.columns.is_empty() || data.columns.iter().any(|column| column.1.len() != rows) {
        return Err(Error::Shape);
    }
    for &(name, values) in data.columns.iter().chain([&data.target]) {
        if let Some(row) = values.iter().position(|value| value.is_nan() || value.abs() > LARGEST_VALUE) {
            return Err(Error::Value { column: name.to_owned(), row, value: values[row] });
        }
    }
    Ok(())
}

fn check_positive(name: &'static str, value: f64) -> Result<(), Error> {
    if (1e-300..=1e300).contains(&value) { Ok(()) } else { Err(Error::NotPositive(name, value)) }
}
