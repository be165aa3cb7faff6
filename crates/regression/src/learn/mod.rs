//! Kernel ridge regression on users' data: minimise (1/n) Σ (yᵢ − f(xᵢ))² + λ‖f‖².
//!
//! A fit has three steps. `column` turns numbers, dates and text into coordinates. `tune` completes the
//! [`Options`]: a length for each coordinate, the kernel, the penalty, and what to set aside. `solve`
//! then fits all rows, exactly or by Nyström's method.

mod centres;
mod column;
pub mod curve;
mod deviation;
mod exact;
mod frame;
mod kernel;
mod model;
mod nystrom;
mod options;
mod root;
mod sample;
mod solve;
mod spectrum;
mod stored;
mod triangle;
mod tune;

use rflab_core::Threads;
use rflab_core::statistics::mean;

pub use column::{Column, Coordinate, Kind, Map};
pub use deviation::Posterior;
pub use frame::{Data, Frame, Values};
pub use kernel::Profile;
pub use model::{Fallback, Model, Predictions};
pub use options::{Derived, Options};
pub use root::Root;
use sample::{Encoded, root_mean_square};
use solve::{Freedom, Solution};
pub use spectrum::Spectrum;
pub use tune::{Counters, Role, validation_curves};

/// Up to this many distinct rows, a fit with given lengths and penalty is exact.
pub const EXACT_ROWS: usize = 8000;
/// The most centres of a model. Up to here, an exact fit costs less than the largest Nyström fit.
const MOST_CENTRES: usize = 12_000;
/// No value may be larger: sums of squares would overflow.
pub const LARGEST_VALUE: f64 = 1e150;
/// The observations that tuning sees, that centres are drawn from, and that a Nyström fit is validated on.
const POOL: usize = 16384;
/// A model has skill if its error, corrected for tuning, is under this fraction of the target's deviation.
const SKILL: f64 = 0.95;
/// A Nyström fit misses detail if its error is this many times that of exact fits of neighbourhoods.
const COARSE: f64 = 1.1;

/// Why there is no fit or no prediction.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// There is no column or no row, or lists that belong together differ in length.
    #[error("there must be a column and a row, and lists that belong together must have one length")]
    Shape,
    /// A length or a penalty is out of range.
    #[error("{0} must be a positive number between 1e-300 and 1e300, and is {1:?}")]
    NotPositive(&'static str, f64),
    /// The options do not suit the data, as the message says.
    #[error("{0}")]
    Options(String),
    /// A value is past [`LARGEST_VALUE`].
    #[error("{value:e} is past the limit of {LARGEST_VALUE:e} on the size of a value")]
    Value {
        /// The column's name.
        column: String,
        /// The row, from 0.
        row: usize,
        /// What stands there.
        value: f64,
    },
    /// The target's square root was asked for, and a target is negative.
    #[error("{value:?} is negative, and has no square root")]
    Root {
        /// The target's name.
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
    /// A text is no stored model, as the message says.
    #[error("{0}")]
    Stored(String),
    /// A stored model is of a later release.
    #[error("it has format version {0}, and this program reads versions 1 to {last}", last = Model::VERSION)]
    Version(u32),
}

/// A model, and how it came about.
#[derive(Clone, Debug)]
pub struct Fitted {
    /// The function.
    pub model: Model,
    /// Complete options, which give this model again.
    pub options: Options,
    /// `None` for an exact fit. For a Nyström fit, an estimate from above of the degrees of freedom
    /// that the exact fit has and it lacks.
    pub omitted_dimension: Option<f64>,
    /// `None` if the lengths and the penalty were all given.
    pub tuning: Option<Tuning>,
}

/// What tuning measured.
#[derive(Clone, Debug)]
pub struct Tuning {
    /// The root mean square of the leave-one-out errors. `None` if there is one distinct row.
    pub error: Option<f64>,
    /// The standard deviation of the fitted rows' targets: the error of predicting their mean.
    pub spread: f64,
    /// Whether the model predicts clearly better than that mean.
    pub has_skill: bool,
    /// The number of rows that were left out in turn, copies included.
    pub validated_rows: usize,
    /// Each distinct one of those rows, with its leave-one-out error.
    pub errors: Vec<(usize, f64)>,
    /// N(λ) = Σ μᵢ / (μᵢ + λ), over the eigenvalues of the fitted kernel matrix divided by n.
    pub effective_dimension: f64,
    /// The leading μᵢ.
    pub spectrum: Spectrum,
    /// Whether exact fits of neighbourhoods predict clearly better than the model does.
    pub misses_detail: bool,
    /// The rows that were set aside as outliers.
    pub outliers: Vec<usize>,
    /// What became of the inputs that count the rows, if there are any.
    pub counters: Option<Counters>,
}

/// Is told, now and then, what a long fit is doing.
pub type Progress<'a> = &'a dyn Fn(&str);

/// Fits a model to columns of numbers.
pub fn fit(data: &Data, options: &Options, threads: Threads, progress: Progress) -> Result<Fitted, Error> {
    fit_frame(&data.into(), options, threads, progress)
}

/// Fits a model to columns of any kind.
pub fn fit_frame(
    frame: &Frame,
    options: &Options,
    threads: Threads,
    progress: Progress,
) -> Result<Fitted, Error> {
    options.check(frame)?;
    let tuned = tune::complete(frame, options, threads, progress)?;
    progress("fitting all rows");
    let mut fitted = fit_tuned(frame, options, tuned, threads)?;
    if !fitted.options.counters.is_empty() {
        progress("fitting without the counter");
        let (bare, tuned) = tune::without_counters(frame, &fitted.options, threads)?;
        let model = fit_tuned(frame, &bare, tuned, threads)?.model;
        let counters = tune::counter_ranges(frame, &fitted.options);
        fitted.model.fallback = Some(Box::new(Fallback { counters, model }));
    }
    Ok(fitted)
}

/// Solves with the options that tuning made of the `given` ones.
fn fit_tuned(frame: &Frame, given: &Options, tuned: tune::Tuned, threads: Threads) -> Result<Fitted, Error> {
    let tune::Tuned { mut options, local_error, outliers, counters, .. } = tuned;
    let Encoded { mut columns, sample, .. } = Encoded::new(frame, &options);
    let (profile, lambda) = (options.kernel.unwrap_or_default(), options.lambda.unwrap_or_default());
    let free = Freedom {
        is_tuned: !given.is_complete(),
        validates: !given.is_complete() || sample.has_roots,
        lengths: given.length_scale.is_empty(),
        lambda: given.lambda.is_none(),
        centres: given.centres,
    };
    let Solution { centres, coefficients, lambda, stretch, omitted, left_out } =
        solve::solve(&sample, &column::kernel(profile, &columns), lambda, free, options.seed, threads)?;
    if !coefficients.iter().all(|coefficient| coefficient.is_finite()) {
        return Err(Error::Overflow);
    }
    columns.iter_mut().flat_map(|column| &mut column.coordinates).for_each(|own| own.length *= stretch);
    if free.is_tuned {
        options.set(profile, &columns, lambda);
        options.centres = (omitted.is_some() || centres.len() > EXACT_ROWS).then_some(centres.len());
    }
    let mut model = Model {
        version: Model::VERSION,
        target: frame.target.0.to_owned(),
        kernel: profile,
        lambda,
        intercept: sample.intercept(),
        columns,
        coefficients,
        centres,
        root: left_out.as_ref().and_then(|left_out| Root::of(&sample, &left_out.errors)),
        posterior: None,
        fallback: None,
    };
    let errors = left_out.as_ref().filter(|_| omitted.is_some()).map(|left_out| &left_out.errors[..]);
    model.posterior = Posterior::new(&model, &sample, errors, threads).ok();
    let Some(left_out) = left_out.filter(|_| free.is_tuned) else {
        return Ok(Fitted { model, options, omitted_dimension: omitted, tuning: None });
    };

    let errors = root::target_errors(model.root, &sample, &left_out.errors);
    let error = root_mean_square(&errors, &sample.weights);
    let spread =
        sample::moments(&options.rows(frame).iter().map(|&row| frame.target.1[row]).collect::<Vec<_>>()).1;
    let tuning = Tuning {
        error: (sample.len() > 1).then_some(error),
        spread,
        has_skill: error * deviation::optimism(&model.columns, sample.len()) < SKILL * spread,
        validated_rows: sample.weights[..errors.len()].iter().sum::<f64>() as usize,
        effective_dimension: mean(&left_out.leverages) * sample.len() as f64,
        spectrum: Spectrum::measure(
            &sample.head(POOL),
            &column::kernel(profile, &model.columns),
            options.seed,
            threads,
        )?,
        misses_detail: omitted.is_some() && error > COARSE * local_error,
        errors: sample.origins.iter().copied().zip(errors).collect(),
        outliers,
        counters,
    };
    Ok(Fitted { model, options, omitted_dimension: omitted, tuning: Some(tuning) })
}

fn check_positive(name: &'static str, value: f64) -> Result<(), Error> {
    if (1e-300..=1e300).contains(&value) { Ok(()) } else { Err(Error::NotPositive(name, value)) }
}
