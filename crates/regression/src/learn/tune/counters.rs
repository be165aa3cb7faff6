//! Inputs that count the rows. One may be an id, which means nothing, or a time, which does.
//!
//! A length of its own does not make an id safe: neighbouring rows are often alike, so it validates
//! well, and then misleads on new rows, whose ids go on. Nor may a counter simply be left out. So:
//!
//! 1. If it hardly lowers the leave-one-out error, or the rows are merely sorted by the target, it is left out.
//! 2. If it helps to forecast its last rows from the earlier ones, it is a trend, and an input like any other.
//! 3. Otherwise it serves within its range, and a second model predicts beyond.

use rflab_core::Threads;
use rflab_core::statistics::{largest, quantile};

use super::Tuned;
use crate::learn::exact::Exact;
use crate::learn::kernel::points;
use crate::learn::sample::{Encoded, moments, root_mean_square};
use crate::learn::{Error, Frame, Options, Values, column};

/// Among fewer rows than this, whole numbers are distinct and in order by chance.
const FEWEST: usize = 20;
/// To be of use, a counter leaves at most this fraction of the leave-one-out error.
const USEFUL: f64 = 0.95;
/// A trend leaves at most this fraction of the forecast's error.
const TREND: f64 = 0.7;
/// The forecast is from this fraction of the observations, and looks at no more than so many.
const EARLY: f64 = 0.8;
const FORECAST_ROWS: usize = 1500;

/// What became of the inputs that count the rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Counters {
    /// Their names.
    pub names: Vec<String>,
    /// What the fit makes of them.
    pub role: Role,
    /// The leave-one-out errors with them, and without.
    pub errors: [f64; 2],
}

/// What a fit makes of a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is left out, as it hardly helps.
    Useless,
    /// It is left out, as it numbers rows that are sorted by the target.
    Rank,
    /// It is an input everywhere.
    Trend,
    /// It is an input within its range.
    Local,
}

/// The counters' names, if another input varies: distinct whole numbers that are dense, or in order.
pub fn find(frame: &Frame, options: &Options) -> Vec<String> {
    let rows = options.rows(frame);
    let is_counter = |values: &Values| {
        let Values::Numbers(values) = values else { return false };
        if rows.len() < FEWEST || rows.iter().any(|&row| values[row].fract() != 0.0) {
            return false;
        }
        let mut counts: Vec<f64> = rows.iter().map(|&row| values[row]).collect();
        let is_ordered = counts.is_sorted() || counts.iter().rev().is_sorted();
        counts.sort_unstable_by(f64::total_cmp);
        let is_dense = counts[rows.len() - 1] - counts[0] < 2.0 * rows.len() as f64;
        (is_ordered || is_dense) && counts.windows(2).all(|pair| pair[0] < pair[1])
    };
    let inputs = options.inputs(frame).into_iter().map(|place| &frame.columns[place]);
    let names: Vec<String> =
        inputs.filter(|input| is_counter(&input.1)).map(|input| input.0.to_owned()).collect();
    let others = || column::Column::all(frame, &options.without(&names), &rows);
    if names.is_empty() || others().iter().all(column::Column::is_constant) { Vec::new() } else { names }
}

/// Compares a tuned fit with the counters, and one without.
pub fn judge(
    frame: &Frame,
    names: Vec<String>,
    fits: [&Tuned; 2],
    threads: Threads,
) -> Result<Counters, Error> {
    let (errors, target) = (fits.map(|fit| fit.local_error), frame.target.1);
    let counts =
        frame.columns.iter().find(|column| column.0 == names[0]).map_or(&[][..], |column| column.1.numbers());
    let mut rows = fits[0].options.rows(frame);
    rows.sort_by(|&a, &b| counts[a].total_cmp(&counts[b]));
    let sorted: Vec<f64> = rows.iter().map(|&row| target[row]).collect();
    // A growing total is monotone too, but then the other inputs seldom explain half its variance.
    let is_rank =
        (sorted.is_sorted() || sorted.iter().rev().is_sorted()) && errors[1] < 0.7 * moments(&sorted).1;
    let role = if errors[0] > USEFUL * errors[1] {
        Role::Useless
    } else if is_rank {
        Role::Rank
    } else {
        let cut = quantile(&rows.iter().map(|&row| counts[row]).collect::<Vec<_>>(), EARLY);
        let [with, without] =
            fits.map(|fit| forecast_error(frame, &fit.options, |row| counts[row] <= cut, threads));
        if with? < TREND * without? { Role::Trend } else { Role::Local }
    };
    Ok(Counters { names, role, errors })
}

/// The error at the late rows of a fit of the early ones.
fn forecast_error(
    frame: &Frame,
    options: &Options,
    is_early: impl Fn(usize) -> bool,
    threads: Threads,
) -> Result<f64, Error> {
    let Encoded { columns, sample, .. } = Encoded::new(frame, options);
    let (early, late): (Vec<usize>, Vec<usize>) =
        (0..sample.len().min(FORECAST_ROWS)).partition(|&i| is_early(sample.origins[i]));
    if early.is_empty() || late.is_empty() {
        return Ok(f64::NAN);
    }
    let (early, late) = (sample.select(&early).centred(), sample.select(&late));
    let kernel = column::kernel(options.kernel.unwrap_or_default(), &columns);
    let fit = Exact::new(&early, &kernel, options.lambda.unwrap_or_default() * sample.rows(), threads)?;
    let sums = kernel.sum(&late.points, &points(&early.points), fit.coefficients());
    let errors: Vec<f64> =
        late.observed.iter().zip(sums).map(|(y, sum)| y - early.intercept() - sum * early.unit).collect();
    Ok(root_mean_square(&errors, &late.weights))
}

/// Each counter's place among the inputs, and the range in which it serves.
///
/// Rows that were drawn at random from a longer file leave gaps, and others of that file lie about as
/// far beyond the ends. Consecutive numbers leave none, so the very next id is already outside.
pub fn counter_ranges(frame: &Frame, options: &Options) -> Vec<(usize, [f64; 2])> {
    let inputs = options.inputs(frame).into_iter().map(|place| &frame.columns[place]).enumerate();
    let range = |values: &Values| {
        let mut counts: Vec<f64> =
            values.numbers().iter().copied().filter(|count| count.is_finite()).collect();
        counts.sort_unstable_by(f64::total_cmp);
        let margin = (2.0 * largest(counts.windows(2).map(|pair| pair[1] - pair[0])) - 2.0).max(0.0);
        [counts.first().unwrap_or(&0.0) - margin, counts.last().unwrap_or(&0.0) + margin]
    };
    let counters = inputs.filter(|(_, input)| options.counters.iter().any(|name| name == input.0));
    counters.map(|(place, input)| (place, range(&input.1))).collect()
}
