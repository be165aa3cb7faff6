//! The solution for a problem's own data.

use rflab_formula::Variable;
use rflab_problem::geometry::{Point, distance};
use rflab_problem::{Datum, Problem};

use crate::approximation::{Approximation, Outside};
use crate::assemble::Setup;
use crate::equation::Equation;
use crate::estimate::{Doubtful, Estimate, Probes, estimate};
use crate::factor::Node;
use crate::norms::{norm, relative};
use crate::options::Options;
use crate::outcome::{Accuracy, Error, LOOSEST, Place, Shortfall};
use crate::quantity::{Measured, Quantities, Sensitivities};
use crate::refine::{Level, Outcome, Outlook, Study, Target};
use crate::retry::best_of;
use crate::survey::Survey;
use crate::{method, nonlinear, null_space, quadrature};

/// By dimension, the loosest aim for a pure Neumann problem. A looser one would hide an imbalance of the data. A
/// tighter one only costs time.
const LOOSEST_NEUMANN: [f64; 3] = [1e-8, 1e-8, 1e-5];
/// If the doubt takes more than this fraction of the tolerance, the tolerance is out of reach. With less, tolerances
/// within reach are given up; with more, the residuals are chased into what little is left.
const MOST_DOUBT: f64 = 0.9;
/// If it is more than this fraction of all that u may be, no digit is within reach. With less, a doubt is judged before
/// u is known; with more, levels are spent for nothing.
const LOST: f64 = 0.1;
/// While only the probes fail, each level aims to lower the residuals this many times. Nothing tells how far they must
/// fall, since a probe's residual stays as it is until the missing mode is resolved. A smaller step takes more levels,
/// and a larger one overshoots.
const PROBE_STEP: f64 = 100.0;
/// The most such levels. They take any residual from the tolerance down to rounding.
const PROBE_LEVELS: usize = 6;
/// On them each patch counts with at least this fraction of the largest residual. A probe fails where the adjoint mode
/// is large, but what needs resolving is the mode itself. With less the mode's own patches are left alone, and at 1 all
/// are refined.
const PROBE_FLOOR: f64 = 0.3;
/// With failed probes, an error and a stability constant above these mean that the data excite a mode which doubles
/// cannot resolve, as when a flow enters where nothing fixes u. Lower ones give up on problems that refinement would
/// solve, and higher ones take longer to fail.
const HOPELESS: [f64; 2] = [1e3, 3e7];
/// A point within this many rounding units of a jump is at it. With fewer, a point that was meant to be the jump gives
/// status 3; with more, a point beside it is not warned of.
const AT_JUMP: f64 = 16.0;
/// No quadrature is asked for a smaller relative error.
const LEAST_QUADRATURE_ERROR: f64 = 1e-15;

/// A function on the domain, and how far it can be trusted.
#[derive(Clone, Debug)]
pub struct Solution {
    /// Its estimate is of the largest error, over the largest |u|.
    pub accuracy: Accuracy,
    /// Whether the problem fixes u only up to a constant. This is then the u with mean zero.
    pub has_free_constant: bool,
    /// The problem's quantities. One whose estimate is not within the tolerance is a shortfall.
    pub quantities: Vec<Measured>,
    pub(crate) approximation: Approximation,
    mean: f64,
    /// The estimate that counts as success.
    accepted: f64,
    jumps: Vec<Jump>,
}

/// A jump of the Dirichlet values, and the rounding of its place.
#[derive(Clone, Copy, Debug)]
struct Jump {
    place: Place,
    rounding: f64,
}

impl Solution {
    /// One with no quantities, from which no mean is taken.
    pub(crate) fn of(
        Setup { equation, survey, .. }: Setup,
        approximation: Approximation,
        accuracy: Accuracy,
        options: &Options,
    ) -> Self {
        let jumps = survey.corners.iter().filter(|corner| corner.jumps);
        let jumps =
            jumps.map(|corner| Jump { place: equation.place(corner.at), rounding: equation.rounding });
        Self {
            accuracy,
            has_free_constant: equation.pin.is_some(),
            quantities: Vec::new(),
            approximation,
            mean: 0.0,
            accepted: Target::new(options.tolerance).accepted,
            jumps: jumps.collect(),
        }
    }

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

    /// Raises the estimate if one of these points is very near a jump of the Dirichlet values. The jump's place is
    /// known only to rounding, and u turns through the whole jump round it. At the jump itself u has no value.
    pub fn allow_for_jumps(&mut self, points: &[Point]) {
        for Jump { place, rounding } in &self.jumps {
            let gaps = points.iter().map(|&x| distance(x, place.x)).filter(|&gap| gap > AT_JUMP * rounding);
            let estimate = self.accuracy.estimate.max(rounding / gaps.fold(f64::INFINITY, f64::min));
            let too_near = (estimate > self.accepted).then_some(Shortfall::NearJump { place: *place });
            (self.accuracy.estimate, self.accuracy.shortfall) =
                (estimate, self.accuracy.shortfall.or(too_near));
        }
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
    if problem.data().any(|field| field.uses(Variable::T)) {
        return Err(Error::Steady);
    }
    let once = if problem.is_nonlinear() { nonlinear::solve } else { solve_linear };
    let mut best = best_of(problem, options, |options| once(problem, options), |own| &mut own.accuracy)?;
    best.accepted = Target::new(options.tolerance).accepted;
    Ok(best)
}

fn solve_linear(problem: &Problem, options: &Options) -> Result<Solution, Error> {
    let equation = Equation::new(problem)?.for_method(problem, options);
    let equation = if equation.is_pure_neumann() { null_space::pinned(equation) } else { equation };
    let survey = Survey::of(&equation, options.tolerance)?.with_particular_solutions(&equation);
    let setup = Setup { equation: &equation, survey: &survey, seed: options.seed, threads: options.threads };
    let quantities = Quantities::new(setup);
    let outcome =
        method::run(setup, options, &mut BoundaryValue::new(setup, &quantities, options.tolerance))?;
    conclude(setup, &quantities, outcome, options)
}

/// The solution that the best level gives, with its quantities and its verdict.
pub(crate) fn conclude(
    setup @ Setup { equation, survey, .. }: Setup,
    quantities: &Quantities,
    Outcome { mut level, approximation, shortfall }: Outcome<Findings>,
    options: &Options,
) -> Result<Solution, Error> {
    let has_free_constant = equation.pin.is_some();
    let Findings { doubt, doubtful, has_failed_probes, excess, sensitivities, failure, .. } = level.found;
    level.estimate = sensitivities.of_solution.unwrap_or(level.estimate);
    if let Some(excess) = excess.filter(|_| level.outlook == Outlook::Final) {
        return Err(Error::Incompatible { excess });
    }

    let (accepted, mut estimate, mut mean) =
        (Target::new(options.tolerance).accepted, level.estimate + doubt, 0.0);
    if has_free_constant {
        let spare = if estimate > accepted { estimate } else { estimate.min(accepted - estimate) };
        let error;
        (mean, error) =
            quadrature::mean(setup, &approximation, spare.max(LEAST_QUADRATURE_ERROR) * level.scale);
        estimate += relative(error, level.scale);
    }
    let mean_error = (estimate - level.estimate - doubt).max(0.0) * level.scale;
    let (mut quantities, inaccurate) =
        quantities.measure(&approximation, (mean, mean_error), &sensitivities, accepted);
    let shortfall = match (survey.singular_boundary, doubtful, shortfall) {
        (Some(x), ..) => {
            estimate = f64::INFINITY;
            Some(Shortfall::SingularBoundary { place: equation.place(x) })
        }
        (.., reason) if failure.is_some() => {
            estimate = f64::INFINITY;
            quantities.iter_mut().for_each(|own| own.estimate = f64::INFINITY);
            reason.filter(|own| *own == Shortfall::TimeLimit).or(failure)
        }
        (.., Some(Shortfall::TimeLimit | Shortfall::SizeLimit { .. })) if estimate <= accepted => {
            inaccurate.and(shortfall)
        }
        _ if estimate <= accepted => inaccurate,
        (_, Some((datum, x)), _)
            if doubt > MOST_DOUBT * accepted
                && (doubt > level.estimate || level.outlook == Outlook::Final) =>
        {
            Some(Shortfall::Unresolved { datum, place: equation.place(x) })
        }
        (.., Some(Shortfall::Plain | Shortfall::Rounding | Shortfall::Stalled { .. }))
            if has_failed_probes =>
        {
            Some(Shortfall::Probe)
        }
        (.., reason) => reason.or(Some(Shortfall::Rounding)),
    };
    if !level.scale.is_finite()
        || !approximation.locals.iter().all(|local| local.coefficients.is_all_finite())
    {
        return Err(Error::Overflow);
    }
    let accuracy = approximation.accuracy(estimate, shortfall);
    Ok(Solution { quantities, mean, ..Solution::of(setup, approximation, accuracy, options) })
}

/// What a level finds, beside u and the error that its residuals show.
pub(crate) struct Findings {
    /// The relative error that the residuals show, if the probes hold.
    pub error: f64,
    /// Why no estimate holds, where a loop around the linear solve has found that.
    pub failure: Option<Shortfall>,
    /// The relative error that unresolved data may add. No refinement lowers it.
    doubt: f64,
    doubtful: Option<Doubtful>,
    /// Whether only the probes keep the level from passing.
    has_failed_probes: bool,
    /// If the data admit no solution: the constant by which the source is too high.
    excess: Option<f64>,
    sensitivities: Sensitivities,
}

impl Findings {
    /// Adds to the relative error of u.
    pub fn add_error(&mut self, error: f64) {
        self.sensitivities.of_solution.iter_mut().for_each(|own| *own += error);
    }
}

pub(crate) struct BoundaryValue<'a> {
    setup: Setup<'a>,
    probes: Probes,
    quantities: &'a Quantities<'a>,
    /// What the residuals and the doubt may come to together.
    target: Target,
    doubt: f64,
    /// The levels that were refined for the probes.
    probe_levels: usize,
}

impl<'a> BoundaryValue<'a> {
    pub fn new(setup: Setup<'a>, quantities: &'a Quantities<'a>, tolerance: f64) -> Self {
        let mut target = Target::new(tolerance);
        if setup.equation.pin.is_some() {
            let tighter = Target::new(tolerance.min(LOOSEST_NEUMANN[setup.equation.dim() - 1]));
            target = Target { accepted: target.accepted, ..tighter };
        } else if setup.equation.has_edges() {
            // The error falls only like a power of the degree, so a margin would cost many times the work.
            target.tolerance = target.accepted;
        }
        Self { setup, probes: Probes::new(setup), quantities, target, doubt: 0.0, probe_levels: 0 }
    }

    /// Suits the probes to an operator that has changed.
    pub fn renew_probes(&mut self) {
        self.probes = Probes::new(self.setup);
    }
}

impl Study for BoundaryValue<'_> {
    type Found = Findings;

    /// The residuals get what the doubt leaves. If it leaves nothing, they need not be much smaller than it.
    fn target(&self) -> Target {
        let Self { target: Target { tolerance, .. }, doubt, .. } = *self;
        let left =
            if doubt < MOST_DOUBT * tolerance { tolerance - doubt } else { (doubt / 2.0).min(LOOSEST) };
        Target { tolerance: left, ..self.target }
    }

    fn solve(&mut self, tree: &Node) -> Result<Level<Findings>, Error> {
        let Estimate { coefficients, scale, error, doubt, stability, residuals, failed_probes, excess } =
            estimate(self.setup, &self.probes, tree, self.target.tolerance)?;
        self.doubt = doubt.0;
        let tolerance = self.target().tolerance;
        let found = Findings {
            error,
            failure: None,
            doubt: doubt.0,
            doubtful: doubt.1,
            has_failed_probes: failed_probes.is_some()
                && error <= self.target.accepted.max(PROBE_STEP * tolerance),
            excess,
            sensitivities: Sensitivities::default(),
        };
        // Off a line, the features that the cover left unresolved would take long to close in on, for no digit.
        let is_lost = self.setup.equation.dim() > 1
            && matches!(doubt.1, Some((Datum::Source, _)))
            && doubt.0 > LOST * (1.0 + error);
        let outlook = if is_lost || excess.is_some() || self.setup.survey.singular_boundary.is_some() {
            Outlook::Final
        } else {
            Outlook::Open
        };
        // A barrier may be sharper than the stability constant, or less so, and refinement aims by what it gives.
        let ratio = error / norm(residuals.iter().copied());
        let stability = if ratio.is_normal() { ratio.min(2.0 * stability) } else { stability };
        let mut level = Level { coefficients, residuals, scale, stability, estimate: error, outlook, found };
        if let Some(failures) = failed_probes {
            level.estimate += 1.0;
            if error > HOPELESS[0] && stability > HOPELESS[1] {
                level.outlook = Outlook::AtRounding;
            } else if error <= PROBE_STEP * tolerance {
                let floor = PROBE_FLOOR * failures.iter().copied().fold(0.0, f64::max);
                let unit =
                    PROBE_STEP * tolerance / stability / norm(failures.iter().map(|own| own.max(floor)));
                level.residuals = failures.iter().map(|own| relative(unit * own.max(floor), 1.0)).collect();
                self.probe_levels += 1;
                level.outlook = if self.probe_levels > PROBE_LEVELS { Outlook::Final } else { outlook };
                level.scale = if scale > 0.0 { scale } else { 1.0 };
            }
        }
        level.found.sensitivities = self.quantities.weigh(tree, &mut level, self.doubt);
        Ok(level)
    }
}
