//! Completes the options of a fit.
//!
//! `cells` suggests sentinels and derived coordinates. `search` then maximises a Gaussian process's
//! `likelihood` on a few `blocks` of neighbouring rows. Leave-one-out errors within such blocks decide
//! on `outliers`, the target's root and `counters`. No step costs more than a constant times the number of rows.

mod blocks;
mod cells;
mod counters;
mod likelihood;
mod outliers;
mod search;
mod short_scale;
mod space;

use std::collections::HashSet;

use rflab_core::Threads;
use rflab_core::progress::time_is_up;
use rflab_core::statistics::mean;

pub(super) use counters::counter_ranges;
pub use counters::{Counters, Role};
use search::Search;
use space::Space;

use super::exact::Exact;
use super::root::{Root, target_errors};
use super::sample::{Encoded, root_mean_square};
use super::{Column, Derived, Error, Fitted, Frame, Options, POOL, Progress, column};

/// Below this penalty, rounding errors would decide.
pub(super) const LEAST_LAMBDA: f64 = 1e-13;
/// The observations of [`validation_curves`].
const CURVE_ROWS: usize = 1500;

/// Complete options, and what was found on the way.
pub(super) struct Tuned {
    pub options: Options,
    /// The root mean square of the leave-one-out errors within neighbourhoods. NaN if nothing was tuned.
    pub local_error: f64,
    /// The mean of their moduli, with those of the outliers.
    absolute_error: f64,
    pub outliers: Vec<usize>,
    pub counters: Option<Counters>,
}

pub(super) fn complete(
    frame: &Frame,
    given: &Options,
    threads: Threads,
    progress: Progress,
) -> Result<Tuned, Error> {
    let mut options = given.clone();
    if given.is_complete() {
        let (local_error, absolute_error) = (f64::NAN, f64::NAN);
        return Ok(Tuned { options, local_error, absolute_error, outliers: Vec::new(), counters: None });
    }
    let has_lengths = !given.length_scale.is_empty();
    cells::add_sentinels(frame, &mut options);
    let is_free = !has_lengths && !given.raw;
    if is_free {
        cells::add_coordinates(frame, &mut options);
    }
    progress("tuning");
    let mut tuned = tune(frame, &options, true, threads)?;
    if is_free && given.root.is_none() && cells::has_long_tail(frame, &options) && !time_is_up() {
        progress("tuning for the target's square root");
        let rooted = Options { root: Some(true), ..options.clone() };
        let rival = tune(frame, &rooted, true, threads)?;
        // Under a long tail, a few rows would decide the mean square.
        if rival.absolute_error < tuned.absolute_error {
            (tuned, options) = (rival, rooted);
        }
    }
    let is_settled = has_lengths || given.trusts_counters || !given.counters.is_empty();
    let names = if is_settled { Vec::new() } else { counters::find(frame, &options) };
    if names.is_empty() || time_is_up() {
        return Ok(tuned);
    }
    progress("tuning without the counter");
    let bare = tune(frame, &options.without(&names), true, threads)?;
    let counters = counters::judge(frame, names, [&tuned, &bare], threads)?;
    match counters.role {
        Role::Useless | Role::Rank => tuned = bare,
        Role::Local => tuned.options.counters.clone_from(&counters.names),
        Role::Trend => {}
    }
    Ok(Tuned { counters: Some(counters), ..tuned })
}

/// The options for the same rows and coordinates less the counters, before and after their tuning.
pub(super) fn without_counters(
    frame: &Frame,
    options: &Options,
    threads: Threads,
) -> Result<(Options, Tuned), Error> {
    let mut bare = Options {
        length_scale: Vec::new(),
        lambda: None,
        centres: None,
        ..options.without(&options.counters)
    };
    bare.kernel.get_or_insert_default();
    bare.derived.iter_mut().for_each(|derived: &mut Derived| derived.length = None);
    let tuned = tune(frame, &bare, false, threads)?;
    Ok((bare, tuned))
}

/// Chooses what is not given of the kernel, the lengths and the penalty.
fn tune(frame: &Frame, given: &Options, screens: bool, threads: Threads) -> Result<Tuned, Error> {
    let Encoded { columns, sample, copies } = Encoded::new(frame, given);
    let pool = sample.head(POOL);
    let space = Space::new(&columns, &sample, &pool, given);
    let search = Search { space: &space, options: given, threads };
    let found = search.run(&pool)?;
    let (found, outliers) =
        if screens { outliers::screen(&search, &sample, &pool, found)? } else { (found, Vec::new()) };

    let cleared = |errors: &[f64]| -> Vec<f64> {
        (0..errors.len()).map(|i| if outliers.binary_search(&i).is_ok() { 0.0 } else { errors[i] }).collect()
    };
    let errors = target_errors(Root::of(&pool, &cleared(&found.errors)), &pool, &found.errors);
    let local_error = root_mean_square(&cleared(&errors), &pool.weights);
    let absolute_error = mean(&errors.iter().map(|error| error.abs()).collect::<Vec<_>>());

    let lambda = given
        .lambda
        .unwrap_or_else(|| rounded(space.noise(&found.choice) / (sample.len() - outliers.len()) as f64));
    let originals: HashSet<usize> = outliers.iter().map(|&i| sample.origins[i]).collect();
    let copies = copies.iter().filter(|pair| originals.contains(&pair.0)).map(|pair| pair.1);
    let mut outliers: Vec<usize> = originals.iter().copied().chain(copies).collect();
    outliers.sort_unstable();
    let mut options = given.clone();
    options.skipped_rows.extend(&outliers);
    options.skipped_rows.sort_unstable();
    // Lengths are in standard deviations of the rows that stay.
    let mut scaled = if outliers.is_empty() {
        columns.clone()
    } else {
        Column::all(frame, &options, &options.rows(frame))
    };
    let before = columns.iter().flat_map(|column| &column.coordinates).zip(space.lengths(&found.choice));
    for (own, (before, length)) in scaled.iter_mut().flat_map(|column| &mut column.coordinates).zip(before) {
        if let Some(length) = length.filter(|_| given.length_scale.is_empty() && own.factor > 0.0) {
            own.length = rounded(length * (own.factor / before.factor));
        }
    }
    options.set(found.choice.profile, &scaled, lambda);
    Ok(Tuned { options, local_error, absolute_error, outliers, counters: None })
}

/// To three digits, so that the choice can be typed back in as options.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

/// The leave-one-out error against a factor on all lengths, and against a factor on the penalty, with
/// the number of rows that it was measured on. Both curves have a point at the factor 1.
///
/// # Panics
///
/// It may if `fitted` is no fit of this frame.
pub fn validation_curves(frame: &Frame, fitted: &Fitted, threads: Threads) -> ([Vec<(f64, f64)>; 2], usize) {
    let (model, whole) = (&fitted.model, Encoded::new(frame, &fitted.options).sample);
    let (sample, kernel) = (whole.head(CURVE_ROWS), column::kernel(model.kernel, &model.columns));
    let error = |stretch: f64, factor: f64| {
        let fit =
            Exact::new(&sample, &kernel.stretched(stretch), factor * model.lambda * whole.rows(), threads)
                .ok()?;
        let errors = fit.leave_one_out(threads).errors;
        Some(root_mean_square(&target_errors(Root::of(&sample, &errors), &sample, &errors), &sample.weights))
    };
    let factors = |base: f64| (-6..=6).map(move |step| libm::pow(base, f64::from(step) / 2.0));
    let by_length = factors(2.0).filter_map(|stretch| Some((stretch, error(stretch, 1.0)?))).collect();
    let by_penalty = factors(10.0).filter_map(|factor| Some((factor, error(1.0, factor)?))).collect();
    ([by_length, by_penalty], sample.rows() as usize)
}
