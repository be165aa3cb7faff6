//! Tuning that ends in a low-rank fit: the rank doubles while the error falls.

use std::f64::consts::SQRT_2;

use super::geometry::Geometry;
use super::survey::{OCTAVES, Survey};
use super::{FIRST_RANK, Search, Stage, Tuning, rounded};
use crate::learn::centres::Budget;
use crate::learn::{Error, POOL, Solution, USUAL_CENTRES, fit_low_rank, most_centres};

/// A doubled rank is worth its cost if it leaves at most this share of the error.
const GAIN: f64 = 0.995;
/// If the last doubling left at most this share, the last fit doubles once more.
const STARVED: f64 = 0.97;

pub(super) fn run(search: Search) -> Result<(Solution, Tuning), Error> {
    let (whole, pool) = (search.sample, search.sample.head(POOL));
    let (geometry, most) = (Geometry::of(&pool), most_centres(whole.len()));
    // The roughness comes from a thousand probes, and is known to about 6%.
    let misses_detail = |error: f64| geometry.roughness < 0.8 * (error / search.unit).powi(2);

    let mut rank = FIRST_RANK;
    let mut survey = Survey::new(&search, &pool, &geometry, rank);
    survey.scan(geometry.spread * OCTAVES[1].exp2())?;
    survey.descend(&[2.0, SQRT_2])?;
    let (mut best, mut shortest) = (survey.best(), survey.shortest());
    let mut is_starved = false;
    while 2 * rank <= most.min(USUAL_CENTRES) {
        rank *= 2;
        survey = Survey::new(&search, &pool, &geometry, rank);
        survey.visit(best.length)?;
        if misses_detail(survey.best().error) {
            survey.scan(shortest)?;
            shortest = survey.shortest();
        }
        survey.descend(&[SQRT_2])?;
        let before = std::mem::replace(&mut best, survey.best());
        is_starved = best.loss < STARVED * before.loss;
        if best.loss >= GAIN * before.loss && !misses_detail(best.error) {
            break;
        }
    }
    // More rows than the pool's can support more centres than it shows a use for.
    if whole.len() > 2 * pool.len() {
        rank = USUAL_CENTRES.min(2 * rank);
    }
    if is_starved {
        rank *= 2;
    }

    let length = search.options.length_scale.unwrap_or_else(|| rounded(best.length));
    let budget = Budget { rank: rank.min(most), residual: 0.0 };
    let fit = fit_low_rank(
        whole,
        &pool,
        search.kernel(length),
        budget,
        search.options.seed,
        search.threads,
        search.progress,
    );
    let (trial, score, spectrum) =
        search.sweep(&fit, Stage { rank: Some(budget.rank), rows: search.rows as usize })?;
    let solution = Solution::low_rank(fit, trial.lambda, search.rows, search.threads)?;
    let misses_detail = misses_detail(trial.error);
    Ok((solution, search.finish(score, spectrum, misses_detail)))
}
