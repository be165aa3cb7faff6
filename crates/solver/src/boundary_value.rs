//! The solution for a problem's own data.

use rflab_problem::Problem;
use rflab_problem::geometry::Point;

use crate::approximation::{Approximation, Outside};
use crate::assemble::Setup;
use crate::equation::Equation;
use crate::estimate::{Estimate, SATURATED_STABILITY, estimate, lacks_dirichlet_inflow};
use crate::factor::Node;
use crate::norms::relative;
use crate::null_space::{self, Imbalance};
use crate::options::Options;
use crate::outcome::{Accuracy, Error, Shortfall};
use crate::refine::{Level, Outcome, Outlook, Study, Target, layer_degree};
use crate::survey::Survey;
use crate::{method, quadrature};

/// By dimension, the loosest aim for a pure Neumann problem. A looser one would hide an imbalance of the data.
const LOOSEST_NEUMANN: [f64; 3] = [1e-8, 1e-8, 1e-5];
/// With no Dirichlet inflow, the ill-conditioning shows only once the outflow layers are resolved this well.
const FULL_LAYER_ACCURACY: f64 = 1e-14;
/// No quadrature is asked for a smaller relative error.
const LEAST_QUADRATURE_ERROR: f64 = 1e-15;

/// A function on the domain, and how far it can be trusted.
#[derive(Clone, Debug)]
pub struct Solution {
    /// Its estimate is of the largest error, over the largest |u|.
    pub accuracy: Accuracy,
    /// Whether the problem fixes u only up to a constant. This is then the u with mean zero.
    pub has_free_constant: bool,
    approximation: Approximation,
    mean: f64,
}

impl Solution {
    /// The centre of each patch. They crowd where the solver found narrow features, and may lie outside the domain.
    pub fn centres(&self) -> Vec<Point> {
        self.approximation.centres()
    }

    /// ∇u at points of the closed domain. The estimate does not cover it: away from corners it loses up to three digits.
    /// At the tip of a corner where it may be infinite, it is NaN.
    pub fn gradient(&self, points: &[Point]) -> Result<Vec<Point>, Outside> {
        let mut gradients = vec![[0.0; 3]; points.len()];
        for axis in 0..self.approximation.dim() {
            let values = self.approximation.differentiate(points, axis)?.swap_remove(0);
            gradients.iter_mut().zip(values).for_each(|(gradient, value)| gradient[axis] = value);
        }
        Ok(gradients)
    }

    /// u at points of the closed domain.
    pub fn evaluate(&self, points: &[Point]) -> Result<Vec<f64>, Outside> {
        let values = self.approximation.evaluate(points)?.swap_remove(0);
        Ok(values.into_iter().map(|value| value - self.mean).collect())
    }
}

/// Solves the problem to the tolerance, or as well as it can: see [`Accuracy::shortfall`].
pub fn solve(problem: &Problem, options: &Options) -> Result<Solution, Error> {
    options.check()?;
    let equation = Equation::new(problem)?;
    let has_free_constant = equation.is_pure_neumann();
    let equation = if has_free_constant { null_space::pinned(equation) } else { equation };
    let survey = Survey::of(&equation)?;
    let setup = Setup { equation: &equation, survey: &survey, seed: options.seed, threads: options.threads };
    let mut study = BoundaryValue::new(setup, options.tolerance);
    let Outcome { level, approximation, shortfall } = method::run(setup, options, &mut study)?;
    if level.outlook == Outlook::Final {
        return Err(Error::Incompatible { excess: level.found });
    }

    let accepted = study.target.accepted;
    let (mean, doubt) = if has_free_constant {
        let spare =
            if shortfall.is_some() { level.estimate } else { level.estimate.min(accepted - level.estimate) };
        quadrature::mean(setup, &approximation, spare.max(LEAST_QUADRATURE_ERROR) * level.scale)
    } else {
        (0.0, 0.0)
    };
    let estimate = level.estimate + relative(doubt, level.scale);
    let shortfall = shortfall.or((estimate > accepted).then_some(Shortfall::Rounding));
    if !level.scale.is_finite()
        || !approximation.locals.iter().all(|local| local.coefficients.is_all_finite())
    {
        return Err(Error::Overflow);
    }
    Ok(Solution {
        accuracy: approximation.accuracy(estimate, shortfall),
        has_free_constant,
        approximation,
        mean,
    })
}

struct BoundaryValue<'a> {
    setup: Setup<'a>,
    target: Target,
    lacks_inflow: bool,
}

impl<'a> BoundaryValue<'a> {
    fn new(setup: Setup<'a>, tolerance: f64) -> Self {
        let mut target = Target::new(tolerance);
        if setup.equation.pin.is_some() {
            let tighter = Target::new(tolerance.min(LOOSEST_NEUMANN[setup.equation.dim() - 1]));
            target = Target { accepted: target.accepted, ..tighter };
        }
        let lacks_inflow = lacks_dirichlet_inflow(setup);
        if lacks_inflow {
            target.layer_accuracy = FULL_LAYER_ACCURACY;
            target.first_degree = layer_degree(setup, FULL_LAYER_ACCURACY);
        }
        Self { setup, target, lacks_inflow }
    }
}

impl Study for BoundaryValue<'_> {
    /// The constant that had to be taken from the source.
    type Found = f64;

    fn target(&self) -> Target {
        self.target
    }

    fn solve(&mut self, tree: &Node) -> Result<Level<f64>, Error> {
        let setup = self.setup;
        let (coefficients, imbalance) = match setup.equation.pin {
            Some(_) => null_space::solve(tree, setup.threads),
            None => (
                tree.coefficients(tree.solve(1, |site, _| site.datum(), setup.threads)),
                Imbalance::default(),
            ),
        };
        let Estimate { error, scale, stability, residuals, is_incompatible } =
            estimate(setup, tree, &coefficients, &imbalance)?;
        let is_saturated = self.lacks_inflow && stability > SATURATED_STABILITY;
        let (estimate, outlook) = match (is_incompatible, is_saturated) {
            (true, _) => (error, Outlook::Final),
            (_, true) => (error.max(1.0), Outlook::AtRounding),
            _ => (error, Outlook::Open),
        };
        Ok(Level { coefficients, residuals, scale, stability, estimate, outlook, found: imbalance.excess })
    }
}
