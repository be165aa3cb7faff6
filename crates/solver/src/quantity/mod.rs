//! Integrals and values of formulas in the solution, each with an estimate of its error.
//!
//! To first order a quantity's error is a linear functional ℓ of the error of u. With the factor R of the rows,
//! |ℓ(error)| ≤ ‖R⁻ᵀℓ‖ ‖residuals‖: the residuals, weighted by the adjoint solution (Becker and Rannacher, Acta
//! Numerica 10, 2001). Refinement goes on until that is small enough. The gap between two rules is then added.
//!
//! | Module | Job |
//! | --- | --- |
//! | `nodes` | The rules on one patch. |
//! | `integrand` | The formula at those nodes, and its linearisation. |

mod integrand;
mod nodes;

use rflab_core::dense::Mat;
use rflab_core::multifrontal::{Functionals, dual_norms};
use rflab_core::progress::time_is_up;
use rflab_problem::{Over, Quantity};

use crate::approximation::Approximation;
use crate::assemble::Setup;
use crate::factor::Node;
use crate::norms::{norm, relative};
use crate::outcome::{Shortfall, TRUSTED};
use crate::quadrature::{DENSITIES, MAX_NODES, mean};
use crate::refine::Level;
use integrand::{Integrand, Sums};

/// The margin on ‖R⁻ᵀℓ‖, which sees only the trial space. It was set on the problems of `tests/joined`: a smaller one
/// lets a derivative on the boundary pass its estimate, and a larger one costs levels.
const MARGIN: f64 = 3.0;
/// The relative rounding error of a sum of trial functions, which no residual need show.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// The value of a derivative may be this many tolerances off.
const DERIVATIVE_ALLOWANCE: f64 = 1e3;
/// The fraction of the tolerance that is left to the rules. They converge fast, and u is dear to refine.
const FOR_RULES: f64 = 0.15;
/// For a quantity, u is refined to at most this many times under the tolerance. One that needs more is infinite, or zero.
const MOST_DEMAND: f64 = 1e5;
/// The error of a rule is taken as this many times its gap to the one before. That covers a rule of the second order.
const GAP_MARGIN: f64 = 2.0;
/// For an integrand that breaks between the nodes, two rules may agree by chance. So this many gaps count.
const GAPS_IF_BROKEN: usize = 3;
/// Likewise for a gradient that may be infinite at a corner, where the rules converge slowly and not steadily.
const GAPS_IF_STEEP: usize = 2;

/// A quantity of a solution.
#[derive(Clone, Debug, PartialEq)]
pub struct Measured {
    /// As in the problem.
    pub name: String,
    /// NaN if the formula has none, as for the gradient at the tip of a crack.
    pub value: f64,
    /// The estimate of its absolute error. It may be infinite, but is never NaN.
    pub estimate: f64,
}

/// What the error of u on one level does to the quantities.
#[derive(Default)]
pub struct Sensitivities {
    /// For each, the error. There are none if u has no digits.
    errors: Vec<f64>,
    /// The level's estimate of u alone, if it has been raised for them.
    pub of_solution: Option<f64>,
}

impl Sensitivities {
    /// Adds to each quantity's error.
    pub fn add(&mut self, errors: impl Iterator<Item = f64>) {
        self.errors.iter_mut().zip(errors).for_each(|(own, more)| *own += more);
    }
}

/// The problem's quantities, ready to be taken of any approximation.
pub struct Quantities<'a> {
    setup: Setup<'a>,
    integrands: Vec<Integrand<'a>>,
}

impl<'a> Quantities<'a> {
    pub fn new(setup: Setup<'a>) -> Self {
        let count = setup.equation.problem.quantities().len();
        Self { setup, integrands: (0..count).map(|number| Integrand::new(setup, number)).collect() }
    }

    /// Raises a level's estimate to what the quantities need, so that refinement serves them too. `doubt` is the
    /// relative error that unresolved data may add to u.
    pub fn weigh<T>(&self, tree: &Node, level: &mut Level<T>, doubt: f64) -> Sensitivities {
        if self.integrands.is_empty() || level.estimate + doubt > TRUSTED {
            return Sensitivities::default();
        }
        let (setup, approximation) = (self.setup, Approximation::new(self.setup, tree, &level.coefficients));
        let is_pinned = setup.equation.pin.is_some();
        let mean = if is_pinned { mean(setup, &approximation, f64::INFINITY).0 } else { 0.0 };
        let linearised: Vec<_> =
            self.integrands.iter().map(|own| own.linearised(&approximation, mean)).collect();
        let functionals = approximation.locals.iter().enumerate().map(|(patch, local)| Functionals {
            first: 0,
            columns: Mat::from_fn(local.space.columns(), linearised.len(), |i, j| {
                linearised[j].1[patch].get(i).copied().unwrap_or(0.0)
            }),
        });
        let residual = norm(level.residuals.iter().copied()) + ROUNDING;
        let (mut errors, mut demand) = (Vec::new(), level.estimate);
        for ((integrand, (sums, _)), dual) in
            self.integrands.iter().zip(&linearised).zip(dual_norms(tree, functionals.collect()))
        {
            let error = |doubt: f64| {
                let by_residuals = MARGIN * dual * (residual + doubt / level.stability);
                let by_values = sums.by_value * (level.estimate + doubt);
                level.scale
                    * match (integrand.has_derivatives(), &integrand.quantity.over) {
                        (true, _) => by_residuals + if is_pinned { by_values } else { 0.0 },
                        (false, Over::Point(_)) => by_values,
                        (false, _) if is_pinned => by_values,
                        (false, _) => by_values.min(by_residuals),
                    }
            };
            errors.push(relative(error(doubt), 1.0));
            let needed = relative(error(0.0), (1.0 - FOR_RULES) * allowance(integrand) * sums.size);
            demand =
                demand.max(if sums.is_hopeless() { 0.0 } else { needed.min(MOST_DEMAND * level.estimate) });
        }
        let of_solution = Some(level.estimate);
        if demand > level.estimate {
            level.stability *= demand / level.estimate;
            level.estimate = demand;
        }
        Sensitivities { errors, of_solution }
    }

    /// Each quantity of the approximation less a constant, and the first whose estimate is not within the tolerance.
    /// The constant has an error of its own.
    pub fn measure(
        &self,
        approximation: &Approximation,
        (mean, mean_error): (f64, f64),
        sensitivities: &Sensitivities,
        tolerance: f64,
    ) -> (Vec<Measured>, Option<Shortfall>) {
        let (mut all, mut shortfall) = (Vec::new(), None);
        for (number, integrand) in self.integrands.iter().enumerate() {
            let (sums, gap) = converged(integrand, approximation, mean, FOR_RULES * tolerance);
            let by_solution = sensitivities.errors.get(number).copied().unwrap_or(f64::INFINITY);
            let estimate = by_solution + sums.by_value * mean_error + gap + sums.doubt + ROUNDING * sums.size;
            let estimate = if sums.value.is_finite() { relative(estimate, 1.0) } else { f64::INFINITY };
            if !estimate.is_finite() || estimate > allowance(integrand) * tolerance * sums.size {
                shortfall.get_or_insert(Shortfall::Quantity { number });
            }
            let Quantity { name, .. } = integrand.quantity;
            all.push(Measured { name: name.clone(), value: sums.value, estimate });
        }
        (all, shortfall)
    }
}

fn allowance(integrand: &Integrand) -> f64 {
    let is_value = matches!(integrand.quantity.over, Over::Point(_));
    if is_value && integrand.has_derivatives() { DERIVATIVE_ALLOWANCE } else { 1.0 }
}

/// The sums by ever finer rules, until their error is this fraction of the size. Also gives that error.
fn converged(integrand: &Integrand, approximation: &Approximation, mean: f64, allowed: f64) -> (Sums, f64) {
    let (mut sums, mut gaps) = (integrand.sums(approximation, mean, DENSITIES[0]), Vec::new());
    if matches!(integrand.quantity.over, Over::Point(_)) {
        return (sums, 0.0);
    }
    let mut corners = approximation.locals.iter().flat_map(|local| &local.space.corners);
    let is_steep = integrand.has_derivatives() && corners.any(|own| own.has_infinite_gradient());
    let counted = if integrand.is_broken {
        GAPS_IF_BROKEN
    } else if is_steep {
        GAPS_IF_STEEP
    } else {
        1
    };
    let mut error = f64::INFINITY;
    for &density in &DENSITIES[1..] {
        let finer = integrand.sums(approximation, mean, density);
        gaps.push(relative(GAP_MARGIN * (finer.value - sums.value).abs(), 1.0));
        sums = finer;
        if gaps.len() >= counted {
            error = gaps[gaps.len() - counted..].iter().copied().fold(0.0, f64::max);
        }
        if error <= allowed * sums.size || sums.nodes > MAX_NODES / 2 || time_is_up() {
            break;
        }
    }
    (sums, error)
}
