//! Problems whose data depend on u: Newton's method on each level of the refinement.
//!
//! A level ends with the tree linearised about the iterate u. The linear estimate η then bounds the distance from the
//! computed Newton step to the exact one, whose length is so at most β = η + |computed step|. If ω bounds J⁻¹F″ and
//! h = ωβ < ½, a solution lies within hβ of the exact step (Kantorovich). The estimate is η + hβ.

mod newton;

use rflab_core::dense::Mat;
use rflab_formula::Variable;
use rflab_problem::{Condition, Field, Problem};

use crate::approximation::Local;
use crate::assemble::Setup;
use crate::boundary_value::{BoundaryValue, Findings, Solution, conclude};
use crate::equation::Equation;
use crate::factor::Node;
use crate::law::{JET, Laws, Levels, Moment, Sites, Tangent, mean_over, survey_blind};
use crate::method;
use crate::norms::{norm, relative};
use crate::options::Options;
use crate::outcome::{Error, LOOSEST, Shortfall, TRUSTED};
use crate::quantity::Quantities;
use crate::refine::{Level, Outlook, Study, Target};
use crate::survey::Survey;
use newton::{Newton, State};

/// Kantorovich's theorem allows ½, but ω is probed in two directions only. At Bratu's fold h passes from 5e-7 to 8e4
/// within 1e-6 of the parameter, so a lower bound would refuse little more.
const MOST_H: f64 = 0.1;
/// A level keeps the factors that it has while J may have changed by less than this fraction. The stability constant is
/// then right to that much, and all residuals are those of the new J.
const MOST_DRIFT: f64 = 0.02;
/// With a larger relative ω, and yet a smaller residual, another solution lies within about 2/ω. A level that cannot tell
/// the two apart is no start for the next, which could end on the wrong one. With wider bounds, a layer that is still
/// being closed in on loses its start too, and may never be found.
const NEAR_FOLD: (f64, f64) = (300.0, 1e-6);
/// The iteration ends at this fraction of the tolerance, and no lower than rounding lets it.
const GOAL: f64 = 0.01;
const LEAST_GOAL: f64 = 1e-14;
/// By dimension, the levels on which the iteration may stall before the search is given up. On a coarse one it may do
/// so for a layer that the patches lack. More only take longer to refuse a problem that has no solution.
const MOST_STALLS: [usize; 3] = [8, 4, 2];
/// The residual that is given to a patch so that it is split.
const UNRESOLVED: f64 = 0.1;
/// Once u is roughly known, the survey sees the formulas at these fractions of the range of u and of its gradient.
const SURVEYED_FRACTIONS: [f64; 3] = [0.07, 0.53, 0.98];

/// Solves a problem that [is nonlinear](Problem::is_nonlinear).
pub fn solve(problem: &Problem, options: &Options) -> Result<Solution, Error> {
    if options.plain.is_some() {
        return Err(Error::PlainIsLinear);
    }
    let laws = Laws::of(problem.clone().map_mass(|_| 1.0.into()))?;
    if laws.parts.iter().all(|law| is_level_free(&law.problem)) {
        return Err(Error::FreeLevel);
    }
    let blind = |tolerance: f64| survey_blind(&laws, &[Vec::new()], 0.0, tolerance);
    // Every feature is weighed against the diffusion.
    let diffusion_varies = laws.parts[0].problem.diffusion.fields().iter().any(Field::uses_solution);
    let mixes = |field: &Field| {
        (diffusion_varies || field.uses_solution())
            && Variable::COORDINATES.into_iter().any(|own| field.uses(own))
    };
    let is_sheared = problem.diffusion.fields().iter().any(Field::uses_gradient);
    if laws.parts.len() == 1 && !is_sheared && !laws.parts[0].problem.data().any(mixes) {
        return Ok(attempt(&laws, blind(options.tolerance)?, Start::Guess, options)?.0);
    }
    // What matters in these data, and the exponents at corners, depend on u. So a rough solution comes first.
    let loose = Options { tolerance: TRUSTED, ..*options };
    let (rough, levels) = attempt(&laws, blind(LOOSEST)?, Start::Rough, &loose)?;
    let is_lost = problem.domain.dim() > 1
        && rough.accuracy.estimate >= 1.0
        && matches!(rough.accuracy.shortfall, Some(Shortfall::Stalled { .. } | Shortfall::SizeLimit { .. }));
    if is_lost || matches!(rough.accuracy.shortfall, Some(Shortfall::NoSolution | Shortfall::TimeLimit)) {
        return Ok(rough);
    }
    let sample = |fraction: f64| {
        (0..4)
            .map(|part| (JET[part], levels.range(part).low + fraction * levels.range(part).width()))
            .collect()
    };
    let samples = SURVEYED_FRACTIONS.map(sample);
    let surveyed = laws.surveyed(&|formula| mean_over(formula, &samples), 0.0, options.tolerance);
    let surveyed = surveyed.or_else(|_| blind(options.tolerance))?;
    Ok(attempt(&laws, surveyed, Start::From(&rough.approximation.locals), options)?.0)
}

/// Whether a constant may be added to any solution.
fn is_level_free(problem: &Problem) -> bool {
    let has_flux_alone = |piece: usize| match problem.condition(piece) {
        Ok(Condition::Robin { alpha, .. }) => alpha.is_zero(),
        other => matches!(other, Ok(Condition::Neumann(_))),
    };
    let lower = problem
        .data()
        .filter(|field| !problem.diffusion.fields().iter().any(|own| std::ptr::eq(own, *field)));
    problem.reaction.is_zero()
        && (0..problem.domain.pieces().len()).all(has_flux_alone)
        && !lower.into_iter().any(|field| field.uses(Variable::U))
}

#[derive(Clone, Copy)]
enum Start<'a> {
    Guess,
    /// From the first guess too, and only until the residuals are small. No probe need hold.
    Rough,
    /// From a function with these patches.
    From(&'a [Local]),
}

/// Refines until the tolerance is met. Also gives the range of the solution.
fn attempt(
    laws: &Laws,
    (frozen, mut survey): (Equation, Survey),
    start: Start,
    options: &Options,
) -> Result<(Solution, Levels), Error> {
    let tangent = Tangent::new(laws, frozen.clone());
    let (is_rough, start) =
        (matches!(start, Start::Rough), if let Start::From(locals) = start { locals } else { &[] });
    if !start.is_empty() {
        tangent.set(start.to_vec(), 0.0, 0.0);
        survey.refit_corners(&tangent.equation).map_err(Error::AtIterate)?;
    }
    let setup =
        Setup { equation: &tangent.equation, survey: &survey, seed: options.seed, threads: options.threads };
    let (quantities, mut levels) = (Quantities::new(setup), Levels::new());
    tangent.set(start.to_vec(), 0.0, 0.0);
    let linear = BoundaryValue::new(setup, &quantities, options.tolerance);
    let mut study = Nonlinear {
        setup,
        frozen: &frozen,
        laws,
        tangent: &tangent,
        linear,
        levels: &mut levels,
        is_warm: !start.is_empty(),
        is_rough,
        stalls: 0,
        is_near_fold: false,
        drift: f64::INFINITY,
        last: None,
    };
    let outcome = method::run(setup, options, &mut study).map_err(Error::at_iterate)?;
    tangent.set(outcome.approximation.locals.clone(), 0.0, 0.0);
    Ok((conclude(setup, &quantities, outcome, options)?, levels))
}

/// How the iteration ended on a tree.
struct Iterated<'a> {
    sites: Sites<'a>,
    state: State,
    has_converged: bool,
    /// ω.
    curvature: f64,
}

struct Nonlinear<'a, 'b> {
    setup: Setup<'a>,
    /// It has the same points, and data that cost little.
    frozen: &'a Equation,
    laws: &'a Laws,
    tangent: &'a Tangent,
    linear: BoundaryValue<'a>,
    levels: &'b mut Levels,
    /// Whether the equation is linearised about an earlier solution, and not about the first guess.
    is_warm: bool,
    is_rough: bool,
    stalls: usize,
    is_near_fold: bool,
    /// The sum of h over the levels since all rows were made anew. It bounds the relative change of J since then.
    drift: f64,
    last: Option<Iterated<'a>>,
}

impl Study for Nonlinear<'_, '_> {
    type Found = Findings;

    fn target(&self) -> Target {
        self.linear.target()
    }

    fn prepare(&mut self, tree: &mut Node) -> Result<f64, Error> {
        let (setup, tangent, mut work) = (self.setup, self.tangent, 0.0);
        if (self.stalls > 0 || self.is_near_fold) && !self.is_warm {
            work += tangent.renew(setup, tree, &[], (0.0, 0.0))?;
        }
        let sites = Sites::of_tree(setup, self.laws, tree);
        let first: Vec<Mat<f64>> = match self.is_warm {
            true => tree.coefficients(tree.solve(1, |site, _| site.datum(), setup.threads)),
            false => sites.fit_of_initial(self.laws, tree),
        };
        let (mut state, goal) = (State::new(&sites, first), (GOAL * self.target().tolerance).max(LEAST_GOAL));
        let mut newton = Newton { setup, tangent, sites: &sites, tree, goal, work };
        if self.is_warm {
            state = newton.polish(state);
        }
        let is_kept = self.is_warm && self.drift < MOST_DRIFT && newton.keep_factors(&state);
        if !is_kept && (self.is_warm || !self.laws.problem.initial.is_zero()) {
            newton.renew(&state, 0.0)?;
        }
        self.drift = if is_kept { self.drift } else { 0.0 };
        let start = state.clone();
        let mut has_converged = is_kept || newton.converge(&mut state, Moment::default())?;
        if !has_converged && !self.is_warm {
            let (mut relaxed, radius) = (start, setup.equation.radius());
            has_converged = newton.relax(&mut relaxed, setup.survey.bulk_diffusion / radius / radius)?;
            if has_converged { state = relaxed } else { newton.renew(&state, 0.0)? }
        }
        let (curvature, work) = (newton.curvature(&state), newton.work);
        self.last = Some(Iterated { sites, state, has_converged, curvature });
        Ok(work)
    }

    fn solve(&mut self, tree: &Node) -> Result<Level<Findings>, Error> {
        let Iterated { sites, state, has_converged, curvature } =
            self.last.take().expect("the tree is prepared");
        for (number, patch) in tree.patches().into_iter().enumerate() {
            let rows = patch.fresh_rows(Setup { equation: self.frozen, ..self.setup }).unwrap_or_default();
            self.tangent.prepare(number, rows.each_ref(), self.setup.threads);
        }
        self.linear.renew_probes();
        let mut level = self.linear.solve(tree)?;
        let (tolerance, linear) = (self.target().tolerance, level.found.error);
        let residual = norm(level.residuals.iter().copied());
        let step = relative(sites.distance(&sites.jets(&level.coefficients), &state.jets), level.scale);
        let (length, curvature) = (linear + step, relative(curvature * level.scale, 1.0));
        let h = if length == 0.0 { 0.0 } else { relative(curvature * length, 1.0) };
        self.drift += h;
        *self.levels = Levels::new();
        self.levels.include(&sites, &state.jets);
        self.levels.survey(self.laws, 0.0, tolerance);

        // A good solve may stall too, on the error of its space. Its step is then within the estimate.
        let exists = sites.has_solution(&state.jets);
        let has_converged = has_converged && exists;
        self.is_warm = has_converged && level.found.error < 1.0 || exists && step < LOOSEST;
        if !self.is_warm {
            self.stalls += usize::from(!has_converged);
            let is_resolved = !has_converged && (linear < LOOSEST || !exists) && self.stalls > 1;
            if is_resolved || self.stalls >= MOST_STALLS[self.setup.equation.dim() - 1] {
                level.outlook = Outlook::Final;
            }
            self.tangent.set(Vec::new(), 0.0, 0.0);
            (level.coefficients, level.estimate) = (state.coefficients, level.estimate.max(1.0));
            level.found.failure = (!has_converged).then_some(Shortfall::NoSolution);
            return Ok(level);
        }
        if self.is_rough && linear < TRUSTED {
            level.estimate = 0.0;
        } else if h < MOST_H {
            level.found.add_error(h * length);
            level.estimate += h * length;
        } else {
            // Finer patches may shorten β.
            level.stability *= (tolerance * h / MOST_H / level.estimate).clamp(1.0, 1.0 / LOOSEST);
            level.estimate += 1.0;
            level.found.failure = (linear < TRUSTED).then_some(Shortfall::Kantorovich);
        }
        self.is_near_fold = h > 0.5 && curvature > NEAR_FOLD.0 && residual < NEAR_FOLD.1;
        let missed = self.levels.missed(&sites, &state.jets);
        if !missed.is_empty() && !self.is_rough && level.estimate < 1.0 {
            missed.into_iter().for_each(|patch| level.residuals[patch] += UNRESOLVED);
            (level.estimate, level.found.failure) = (level.estimate + 1.0, Some(Shortfall::NarrowBand));
        }
        if let Some(flaw) = self.levels.flaw.filter(|_| linear < TRUSTED) {
            (level.found.failure, level.outlook) = (Some(flaw), Outlook::Final);
        }
        if self.is_near_fold {
            self.is_warm = false;
            self.tangent.set(Vec::new(), 0.0, 0.0);
        }
        Ok(level)
    }
}
