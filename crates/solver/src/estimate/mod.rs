//! The error of a solution, from its residuals on fresh points.
//!
//! | Module | Job |
//! | --- | --- |
//! | `probes` | Further right sides, which must be solved too. They show that the trial space lacks no nearly singular mode, and whether the maximum principle holds. |
//! | `noise` | The white noise among them. |
//! | `residuals` | The residuals of several functions, and their norms. |
//! | `stability` | The norm of the discrete Green's function, which turns a norm of residuals into an error. |
//! | `barrier` | Under the maximum principle, a function that bounds the error. |
//! | `doubt` | What the data may do where the cover did not resolve them. |

mod barrier;
mod doubt;
mod noise;
mod probes;
mod residuals;
mod stability;

use rflab_core::dense::Mat;
use rflab_problem::Interval;

pub use doubt::{Doubtful, error as doubt};
pub use probes::Probes;
pub use stability::constant as stability_constant;

use crate::assemble::{Patch, Setup, Site};
use crate::factor::Node;
use crate::norms::{norm, relative};
use crate::null_space;
use crate::outcome::Error;
use barrier::Terms;
use probes::Verdict;
use residuals::{FreshRows, Residuals};

/// The relative rounding error of a sum of trial functions, and of the data, that no residual need show. With less,
/// errors at rounding exceed their estimates; with more, tight tolerances are out of reach.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// By dimension: the barrier takes a second solve, which is spared while the stability constant's estimate is above
/// this many tolerances. With less, a level that the barrier would pass is refined; with more, most levels pay for it.
const BARRIER_RANGE: [f64; 3] = [1e3, 10.0, 1e3];
/// Data are incompatible if their imbalance leaves this many times the residual, and this fraction of the data. With
/// less, a coarse level refuses data that balance; with more, a small imbalance passes.
const INCOMPATIBLE: [f64; 2] = [100.0, 1e-11];

/// A solution on one tree, and what is known of its error. Errors and residuals are over `scale`.
pub struct Estimate {
    /// For each patch.
    pub coefficients: Vec<Mat<f64>>,
    /// The size of u.
    pub scale: f64,
    /// The largest error, as far as the residuals tell.
    pub error: f64,
    /// The error that the unresolved data may add, with its largest part.
    pub doubt: (f64, Option<Doubtful>),
    pub stability: f64,
    /// For each patch.
    pub residuals: Vec<f64>,
    /// If the probes were not solved, so that `error` is void: their residual in each patch, in any unit.
    pub failed_probes: Option<Vec<f64>>,
    /// If the data admit no solution: the constant by which the source is too high.
    pub excess: Option<f64>,
}

/// Solves for the problem's data and for the probes, and estimates the error.
pub fn estimate(setup: Setup, probes: &Probes, tree: &Node, tolerance: f64) -> Result<Estimate, Error> {
    let fresh = FreshRows::of(setup, tree)?;
    let probes = probes.on(setup, tree, &fresh);
    let (terms, first_term) = (Terms::of(tree), 1 + probes.count());
    let right = |site: Site, j: usize| match j {
        0 => site.datum(),
        _ if j < first_term => probes.right(site, j - 1),
        _ => terms.right(site, j - first_term),
    };
    let (solutions, imbalance) = null_space::solve(setup, tree, first_term + terms.count(), right);
    let balanced =
        |site: Site, j: usize| if j < first_term { right(site, j) - imbalance.removed(site, j) } else { 0.0 };
    let residuals = Residuals::of(setup, tree, &fresh, &solutions, balanced)?;
    let Verdict { has_maximum_principle, failures, least_stability } = probes.judge(&residuals, 1);

    // Taking the mean away leaves at least half the range, and at most doubles the error.
    let (values, is_pinned) = (residuals.range(0), setup.equation.pin.is_some());
    let (scale, factor) = if is_pinned { (values.width() / 2.0, 2.0) } else { (values.magnitude(), 1.0) };
    let (size, gain) = of_solution(setup, tree, &residuals).unwrap_or((scale, 1.0));
    let stability = factor * stability::constant(setup, tree, &imbalance.response).max(least_stability);
    let norms = residuals.column(0).norms(stability / factor);
    let residual = norm(norms.iter().copied());
    let mut error = stability * norm([residual, imbalance.residual, ROUNDING * scale]);
    if has_maximum_principle && error <= BARRIER_RANGE[setup.equation.dim() - 1] * tolerance * size / gain {
        let bound = barrier::bound(setup, tree, &residuals, &terms, stability, error)?;
        error = bound + stability * ROUNDING * scale;
    }

    let error = gain * error;
    // If the fit has missed all the data, u is zero, and only the residuals give a size.
    let scale = if size > f64::EPSILON * error { size } else { error };
    let coefficients: Vec<_> = solutions.iter().map(|own| own.subcols(0, 1).to_owned()).collect();
    let (doubt, doubtful) = doubt::error(setup, tree, &coefficients, stability, 0.0);
    let load = norm(tree.leaves().iter().map(|leaf| leaf.load));
    let is_incompatible = imbalance.residual > INCOMPATIBLE[0] * (residual + doubt) + INCOMPATIBLE[1] * load;
    Ok(Estimate {
        coefficients,
        scale,
        error: relative(error, scale),
        doubt: (relative(gain * doubt, scale) + gain * setup.survey.neglected, doubtful),
        stability: gain * stability,
        residuals: norms.iter().map(|&own| relative(own, scale)).collect(),
        excess: (is_incompatible && failures.is_none()).then(|| imbalance.excess[0]),
        failed_probes: failures,
    })
}

/// If a potential was solved for: the size of u, and what an error of the potential does to it.
fn of_solution(Setup { equation, .. }: Setup, tree: &Node, residuals: &Residuals) -> Option<(f64, f64)> {
    equation.parts().iter().find(|own| !own.transform.is_identity())?;
    let of_patch = |(patch, Interval { low, high }): (&Patch, Interval)| {
        let [low, high] = [low, high].map(|w| equation.on(patch.region.subdomain).transform.solution(w));
        (patch.region.subdomain, Interval::new(low, high))
    };
    let ranges: Vec<_> = tree.patches().into_iter().zip(residuals.ranges(0)).map(of_patch).collect();
    let size = ranges.iter().map(|own| own.1.magnitude()).fold(0.0, f64::max);
    Some((size, equation.gain(ranges.into_iter())))
}
