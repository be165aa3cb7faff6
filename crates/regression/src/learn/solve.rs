//! The fit of all rows, for a known kernel: exact, or on as many centres as are of use.

use rflab_core::Threads;
use rflab_core::progress::time_is_up;

use super::centres::{Budget, Centres};
use super::exact::{Exact, LeftOut};
use super::kernel::{Kernel, points};
use super::nystrom::Nystrom;
use super::sample::Sample;
use super::tune::{LEAST_LAMBDA, rounded};
use super::{EXACT_ROWS, Error, MOST_CENTRES, POOL};

/// Up to this many observations, an exact fit costs less than the tuning before it.
const ALWAYS_EXACT: usize = 2000;
/// A Nyström fit with this fraction of the observations as centres costs about as much as the exact one.
const BREAK_EVEN: f64 = 0.4;
/// Drawing ends when a centre adds less than this many degrees of freedom.
const USEFUL_DIMENSION: f64 = 0.05;
/// The most centres where the penalty was given, and where it was tuned.
const MOST_DRAWN: [usize; 2] = [2048, 4096];
/// With a given penalty, drawing ends when this many degrees of freedom are left out.
const OMITTED_DIMENSION: f64 = 1e-3;
/// The factor between the penalties that a walk tries.
const PENALTY_STEP: f64 = 3.0;

/// What a solve may still choose.
#[derive(Clone, Copy)]
pub(super) struct Freedom {
    /// Whether anything was tuned. Then the solver is chosen too.
    pub is_tuned: bool,
    /// Whether an exact fit gives its leave-one-out errors, which doubles its cost.
    pub validates: bool,
    pub lengths: bool,
    pub lambda: bool,
    pub centres: Option<usize>,
}

/// A fit of a sample.
pub(super) struct Solution {
    pub centres: Vec<Vec<f64>>,
    /// In the target's unit.
    pub coefficients: Vec<f64>,
    pub lambda: f64,
    /// The power of two by which the lengths were multiplied.
    pub stretch: f64,
    /// For a Nyström fit, a bound on the degrees of freedom that it lacks.
    pub omitted: Option<f64>,
    /// `None` for an exact fit that was not validated.
    pub left_out: Option<LeftOut>,
}

pub(super) fn solve(
    sample: &Sample,
    kernel: &Kernel,
    lambda: f64,
    free: Freedom,
    seed: u64,
    threads: Threads,
) -> Result<Solution, Error> {
    let (size, rows) = (sample.len(), sample.rows());
    let in_unit = |coefficients: &[f64]| coefficients.iter().map(|alpha| alpha * sample.unit).collect();
    let exact = || {
        let fit = Exact::new(sample, kernel, lambda * rows, threads)?;
        let (centres, coefficients) = (points(&sample.points), in_unit(fit.coefficients()));
        let left_out = free.validates.then(|| fit.leave_one_out(threads));
        Ok(Solution { centres, coefficients, lambda, stretch: 1.0, omitted: None, left_out })
    };
    let Some(budget) = budget(size, lambda, free) else { return exact() };
    let pool = sample.head(POOL);
    let draw = |stretch: f64| Centres::draw(&pool, &kernel.stretched(stretch), budget, seed, threads);
    let drawn = draw(1.0);
    if drawn.0.is_starved && size <= MOST_CENTRES && free.centres.is_none() && !time_is_up() {
        drop(drawn);
        return exact();
    }
    // The likeliest penalty for these centres, which may be too few for the one that was tuned.
    let settle = |fit: &Nystrom, lambda: f64| {
        let solve = |lambda: f64| fit.solve(lambda * rows, threads).map(|solved| (solved.loss, solved));
        if free.lambda { walk(lambda, solve) } else { solve(lambda).map(|(_, solved)| (lambda, solved)) }
    };
    let (mut fit, mut stretch, mut start) = (Nystrom::new(&pool, drawn, threads), 1.0, lambda);
    // What the centres leave unexplained acts as noise. Where it rivals the noise, longer kernels may do better.
    if free.lengths && fit.centres.is_starved && fit.centres.residual > 0.1 * lambda * rows {
        let mut loss = settle(&fit, start)?.1.loss;
        while fit.centres.is_starved && !time_is_up() {
            let longer = Nystrom::new(&pool, draw(2.0 * stretch), threads);
            let (penalty, solved) = settle(&longer, start)?;
            if solved.loss >= loss {
                break;
            }
            (fit, stretch, start, loss) = (longer, 2.0 * stretch, penalty, solved.loss);
        }
    }
    fit.add_rest(sample, threads);
    let (lambda, solved) = settle(&fit, start)?;
    Ok(Solution {
        centres: points(&fit.centres.points),
        coefficients: in_unit(&fit.coefficients(&solved)),
        lambda,
        stretch,
        omitted: Some((fit.centres.residual / lambda).min(rows)),
        left_out: Some(fit.leave_one_out(&solved, threads)),
    })
}

/// The centres to draw, or `None` for an exact fit.
fn budget(size: usize, lambda: f64, free: Freedom) -> Option<Budget> {
    // The fit takes 2 n m² operations for m centres, so many rows get fewer.
    let affordable = ((1.1e12 / size as f64).sqrt() as usize).max(1024);
    match free.centres {
        Some(centres) => (centres < size).then(|| Budget::rank(centres)),
        None if free.is_tuned => (size > ALWAYS_EXACT).then(|| Budget {
            gain: USEFUL_DIMENSION * lambda,
            ..Budget::rank(affordable.min(MOST_DRAWN[1]).min((BREAK_EVEN * size as f64) as usize))
        }),
        // The omitted degrees of freedom are at most the residual over λ.
        None => (size > EXACT_ROWS).then(|| Budget {
            residual: OMITTED_DIMENSION * lambda,
            ..Budget::rank(affordable.min(MOST_DRAWN[0]))
        }),
    }
}

/// Moves a penalty down or up in steps while the loss falls. `fit` gives a loss, and what else is wanted.
pub(super) fn walk<T>(start: f64, fit: impl Fn(f64) -> Result<(f64, T), Error>) -> Result<(f64, T), Error> {
    let (mut lambda, mut best) = (start, fit(start)?);
    for step in [1.0 / PENALTY_STEP, PENALTY_STEP] {
        while (LEAST_LAMBDA..=100.0).contains(&(lambda * step)) && !time_is_up() {
            match fit(rounded(lambda * step)) {
                Ok(trial) if trial.0 < best.0 => (lambda, best) = (rounded(lambda * step), trial),
                _ => break,
            }
        }
        if lambda != start {
            break;
        }
    }
    Ok((lambda, best.1))
}
