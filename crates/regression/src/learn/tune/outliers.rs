//! Rows whose targets are grossly wrong.
//!
//! Suspects are set aside, the kernel is tuned again, and every row is judged anew. The result stands
//! only if the mean absolute error of *all* rows falls clearly: setting aside a real peak makes its
//! own errors grow.

use rflab_core::progress::time_is_up;
use rflab_core::statistics::{median, quantile};

use super::search::{Found, Search};
use crate::learn::Error;
use crate::learn::sample::Sample;

/// A suspect's error exceeds this many robust standard deviations, and half the target's interquartile range.
const DEVIATIONS: f64 = 5.0;
/// The standard deviation of a normal law, over its median absolute deviation.
const NORMAL_MAD: f64 = 1.4826;
/// At most this fraction of the observations is set aside.
const MOST: f64 = 0.15;
/// The mean absolute error must fall to this fraction.
const GAIN: f64 = 0.9;
const ROUNDS: usize = 3;
/// Fewer observations than this cannot outvote one.
const FEWEST: usize = 20;
/// The weight of an observation that is predicted, and not fitted.
const IGNORED: f64 = 1e-30;

/// The search's result on the pool without its outliers, and the outliers among all observations.
pub fn screen(
    search: &Search,
    whole: &Sample,
    pool: &Sample,
    first: Found,
) -> Result<(Found, Vec<usize>), Error> {
    let range = quantile(&pool.observed, 0.75) - quantile(&pool.observed, 0.25);
    // Where most targets are one value, such as claims that are 0, the others are the signal.
    if pool.len() < FEWEST || range == 0.0 {
        return Ok((first, Vec::new()));
    }
    let size = |errors: &[f64]| errors.iter().map(|error| error.abs()).sum::<f64>();
    let (mut best, mut outliers): (Option<Found>, _) = (None, Vec::new());
    for _ in 0..ROUNDS {
        let suspects = suspects(&best.as_ref().unwrap_or(&first).errors, range);
        // An outlier spreads no more error to its neighbours than it has itself, so small ones cannot gain enough.
        let blamed: f64 = suspects.iter().map(|&i| first.errors[i].abs()).sum();
        if suspects == outliers || blamed < (1.0 - GAIN) * size(&first.errors) || time_is_up() {
            break;
        }
        let kept: Vec<usize> = (0..pool.len()).filter(|i| suspects.binary_search(i).is_err()).collect();
        let choice = search.run(&pool.select(&kept).centred())?.choice;
        let errors = search.errors(&ignoring(pool, &suspects), &choice)?;
        if size(&errors) > GAIN * size(&first.errors) {
            break;
        }
        (best, outliers) = (Some(Found { choice, errors }), suspects);
    }
    let Some(best) = best else { return Ok((first, outliers)) };
    if whole.len() > pool.len() {
        // The first pass sees the outliers' neighbours err too, and the second clears them.
        for _ in 0..2 {
            outliers = suspects(&search.errors(&ignoring(whole, &outliers), &best.choice)?, range);
        }
    }
    Ok((best, outliers))
}

/// The observations with gross errors, in order.
fn suspects(errors: &[f64], range: f64) -> Vec<usize> {
    let centre = median(errors);
    let sizes: Vec<f64> = errors.iter().map(|error| (error - centre).abs()).collect();
    let bar = (DEVIATIONS * NORMAL_MAD * median(&sizes)).max(quantile(&sizes, 1.0 - MOST)).max(range / 2.0);
    (0..sizes.len()).filter(|&i| sizes[i] > bar).collect()
}

fn ignoring(sample: &Sample, outliers: &[usize]) -> Sample {
    let mut sample = sample.clone();
    outliers.iter().for_each(|&i| sample.weights[i] = IGNORED);
    sample.centred()
}
