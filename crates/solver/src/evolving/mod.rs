//! Problems that evolve from an initial state: mass ∂u/∂t + F(u) = 0, on a line or in the plane.
//!
//! The patches are refined by whole runs, until no stage errs by more than a part of the tolerance. A second run then
//! has half the step, two more degrees and other random draws. The estimate is the largest difference of the two at the
//! output times, plus the largest error of a stage of the second. That difference is not divided by 15, as the order
//! would suggest: rough data lower the order. If the estimate is too large, the steps are divided and all is repeated.
//!
//! | Module | Job |
//! | --- | --- |
//! | `timeline` | The breaks and the features of the data in time. |
//! | `steps` | The first steps, from those and the output times. |
//! | `pace` | The longest step that growth and transport allow. |
//! | `monitor` | The error of one stage. |
//! | `predictor` | First guesses for the stages. |
//! | `sdirk` | One step. |
//! | `run` | All steps on one tree, and the refinement of the tree. |
//! | `history` | The result. |

mod history;
mod monitor;
mod pace;
mod predictor;
mod run;
mod sdirk;
mod steps;
mod timeline;

use std::cell::Cell;

use rflab_core::dense::Mat;
use rflab_formula::{Formula, Variable};
use rflab_problem::Problem;
use rflab_problem::geometry::Bounds;

pub use history::{History, Snapshot};

use crate::approximation::{Approximation, Local};
use crate::assemble::Setup;
use crate::boundary_value::Solution;
use crate::equation::Equation;
use crate::factor::Node;
use crate::law::{Laws, Tangent, survey_blind};
use crate::method;
use crate::norms::{norm, relative};
use crate::options::Options;
use crate::outcome::{Accuracy, Error, LOOSEST, Limit, MAX_STEPPING, MAX_TIMES, Shortfall, TRUSTED};
use crate::quantity::{Measured, Quantities};
use crate::refine::{Level, Outcome, Outlook, Refiner, Target, Usage};
use crate::survey::Survey;
use history::State;
use pace::Pace;
use run::{Kept, Run, Trial};
use steps::Step;
use timeline::Timeline;

/// The fraction of the tolerance that the stages get at first. The second run has more degrees, but after rough
/// data its shorter stages have thinner layers. With 0.5 a rod whose ends are quenched takes one more round.
const FOR_STAGES: f64 = 0.1;
/// The degrees that the second run has more. A symmetric solution gains nothing from one.
const MORE_DEGREES: usize = 2;
/// The difference counts this many times: for the peaks between the points, and for an order as low as ¾.
const MARGIN: f64 = 1.5;
/// Within a feature of the data it counts by this fraction. The errors of a pulse's steps have both signs, so by its end the
/// runs may agree by chance, while the finer one keeps about a sixteenth of their largest difference.
const IN_FEATURE: f64 = 0.25;
/// The fraction of the tolerance at which the next difference aims. With more, it misses by a hair and costs a round.
const AIM: f64 = 0.5;
/// The order that is expected, and the least that is believed once it has been measured.
const ORDERS: [f64; 2] = [4.0, 2.5];
/// The most parts into which a round divides the steps: if the runs have no digit in common, and otherwise.
const MOST_PARTS: [f64; 2] = [4.0, 24.0];
/// A round that leaves more than this fraction of the least estimate has stalled, and so many in a row end the search.
const STALL: (f64, usize) = (0.5, 2);
const MOST_ROUNDS: usize = 10;
/// The stages' part of the tolerance falls by this factor after a round in which they or a quantity took too much.
const TIGHTENING: f64 = 4.0;
/// A stage's iteration may end on corrections that no longer fall, if they are under this fraction of the tolerance.
const NOISE: f64 = 1e-3;
/// An error under this is rounding.
const ROUNDING: f64 = 1e-11;

/// What all runs share.
struct Context<'a> {
    laws: &'a Laws,
    tangent: &'a Tangent,
    pace: Pace,
    has_fixed_rows: bool,
    tolerance: f64,
    /// The relative size of a correction that is only noise.
    noise: f64,
    /// The relative error that a stage may have.
    for_stages: Cell<f64>,
    /// That of all runs so far.
    work: Cell<f64>,
}

impl Context<'_> {
    /// Makes the equation that of a first stage, so that new patches are fitted to the initial state.
    fn linearise_at_start(&self, step: Step) {
        self.tangent.set(Vec::new(), step.time(sdirk::DIAGONAL), 1.0 / (sdirk::DIAGONAL * step.length()));
    }
}

/// Evolves a problem from its [initial state](Problem::initial) at t = 0 to `end`, and gives u at these times.
///
/// ```
/// use rflab_problem::geometry::{Domain, Shape};
/// use rflab_problem::{Condition, Problem};
/// use rflab_solver::{Options, evolve};
///
/// let rod = Domain::of(Shape::Box { min: vec![0.0], max: vec![1.0] })?;
/// let cooling = Problem::new(rod).with_initial(1.0).with_boundary(Condition::dirichlet(0.0));
/// let history = evolve(&cooling, 0.1, &[0.1], &Options::with_tolerance(1e-6))?;
/// assert!((history.snapshots[0].evaluate(&[[0.5, 0.0, 0.0]])?[0] - 0.474_487_46).abs() < 1e-6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn evolve(problem: &Problem, end: f64, times: &[f64], options: &Options) -> Result<History, Error> {
    options.check()?;
    let outputs = outputs(end, times)?;
    if options.plain.is_some() {
        return Err(Error::PlainIsLinear);
    }
    if problem.domain.dim() > 2 {
        return Err(Error::EvolvingSolid);
    }
    let (laws, tolerance) = (Laws::of(problem.clone())?, options.tolerance.min(LOOSEST));
    let timeline = Timeline::of(&laws, end, tolerance);
    let steps = steps::first(&timeline, &outputs);
    let (frozen, survey) = surveyed(&laws, &timeline, steps[0], tolerance)?;
    let tangent = Tangent::new(&laws, frozen);
    let setup =
        Setup { equation: &tangent.equation, survey: &survey, seed: options.seed, threads: options.threads };
    let context = Context {
        laws: &laws,
        tangent: &tangent,
        pace: Pace::of(&laws),
        has_fixed_rows: laws.parts.iter().all(|law| law.has_fixed_rows()),
        tolerance,
        noise: (NOISE * tolerance).max(ROUNDING),
        for_stages: Cell::new(tolerance),
        work: Cell::new(0.0),
    };
    let singular =
        survey.singular_boundary.map(|x| Shortfall::SingularBoundary { place: setup.equation.place(x) });
    let mut compared = [steps::in_features(&timeline, &steps), outputs.clone()].concat();
    compared.sort_by(f64::total_cmp);
    compared.dedup();
    let search = Search {
        context: &context,
        setup,
        options,
        outputs: &outputs,
        compared: &compared,
        flaw: timeline.flaw.or(singular),
    };
    let round = search.best_round(steps);
    Ok(round
        .map_err(|error| if problem.is_nonlinear() { error.at_iterate() } else { error })?
        .history(&search, times))
}

/// The positive times, and the end, ascending.
fn outputs(end: f64, times: &[f64]) -> Result<Vec<f64>, Error> {
    if !(end > 0.0 && end.is_finite()) {
        return Err(Error::End);
    }
    if let Some(&time) = times.iter().find(|own| !(0.0..=end).contains(*own)) {
        return Err(Error::Time { time, end });
    }
    let mut outputs: Vec<_> = times.iter().copied().filter(|&own| own > 0.0).chain([end]).collect();
    outputs.sort_by(f64::total_cmp);
    outputs.dedup();
    if outputs.len() > MAX_TIMES { Err(Error::TooManyTimes) } else { Ok(outputs) }
}

/// The survey of the first stage's problem, whose source has the initial state, with the data of several times.
fn surveyed(
    laws: &Laws,
    timeline: &Timeline,
    first: Step,
    tolerance: f64,
) -> Result<(Equation, Survey), Error> {
    let rate = 1.0 / (sdirk::DIAGONAL * first.length());
    let times: Vec<_> = timeline.samples.iter().map(|&time| vec![(Variable::T, time)]).collect();
    let (frozen, mut survey) = survey_blind(laws, &times, rate, tolerance)?;
    for &(subdomain, cell) in &timeline.cells {
        let bounds = Bounds { min: frozen.local(cell.bounds.min), max: frozen.local(cell.bounds.max) };
        let own = if survey.subdomains.is_empty() { &mut survey } else { &mut survey.subdomains[subdomain] };
        own.cells.push(rflab_problem::cover::Cell { bounds, ..cell });
    }
    Ok((frozen, survey))
}

/// Two runs, and what their difference shows.
struct Round {
    /// The finer run, and its patches.
    run: Run,
    approximation: Approximation,
    /// Relative, as is the estimate.
    difference: f64,
    estimate: f64,
    shortfall: Option<Shortfall>,
    quantities: Vec<Measured>,
}

struct Search<'a> {
    context: &'a Context<'a>,
    setup: Setup<'a>,
    options: &'a Options,
    outputs: &'a [f64],
    /// Those, and the further times at which the runs are compared.
    compared: &'a [f64],
    /// Why no estimate can hold.
    flaw: Option<Shortfall>,
}

impl Search<'_> {
    /// Divides the steps until the estimate is within the tolerance, or cannot be brought there.
    fn best_round(&self, mut steps: Vec<Step>) -> Result<Round, Error> {
        let Self { context, setup, compared: times, .. } = *self;
        let (tolerance, accepted) = (context.tolerance, Target::new(self.options.tolerance).accepted);
        let mut for_stages = if self.flaw.is_some() { LOOSEST } else { FOR_STAGES * tolerance };
        let (mut best, mut stalls, mut before) = (None::<Round>, 0, None::<(Run, f64, f64)>);
        for _ in 0..MOST_ROUNDS {
            context.linearise_at_start(steps[0]);
            context.for_stages.set(for_stages);
            let (target, scale) = (Target::new(for_stages), before.as_ref().map(|own| own.0.scale));
            let mut trial = Trial { context, setup, steps: &steps, times, target, scale, last: None };
            let Outcome { level: Level { found: mut coarse, .. }, mut approximation, shortfall } =
                match &before {
                    None => method::run(setup, self.options, &mut trial)?,
                    Some((run, ..)) => Refiner { setup, target, usage: &Usage::default() }
                        .adapt(run.plan.grown(setup, 0)?, &mut trial)?,
                };
            if coarse.is_abandoned {
                let mut tree = coarse.plan.grown(setup, 0)?;
                coarse = Run::new(context, setup, &mut tree, (&steps, times), None)?;
                approximation = approximation.with(Local::all(&tree, &zeros(&tree)));
            }
            let is_void = |own: &Shortfall| matches!(own, Shortfall::DiffusionJumps { .. });
            let is_final =
                |own: &Shortfall| !matches!(own, Shortfall::BlowUp { .. } | Shortfall::Step { .. });
            if let Some(reason) = self.flaw.or(shortfall.filter(is_void)).or(coarse.failure.filter(is_final))
            {
                let alone = || Round::failed(self, coarse, approximation, reason);
                return Ok(best.map_or_else(alone, |best| Round { shortfall: Some(reason), ..best }));
            }
            let round = self.compare(&coarse, &approximation, accepted)?;
            let (difference, stages) = (round.difference, relative(round.run.worst, round.run.scale));
            let (failure, work) = (round.run.failure, round.run.work);
            if round.shortfall.is_none()
                || failure.is_some_and(|own| !is_final(&own)) && coarse.failure.is_some()
            {
                return Ok(round);
            }
            let least = best.as_ref().map_or(f64::INFINITY, |own| own.estimate);
            let is_for_quantity = matches!(round.shortfall, Some(Shortfall::Quantity { .. }));
            stalls =
                if round.estimate > STALL.0 * least && round.estimate < TRUSTED { stalls + 1 } else { 0 };
            let better = best.filter(|_| least <= round.estimate).unwrap_or(round);

            let measured =
                before.as_ref().map(|&(_, earlier, parts)| (earlier / difference).ln() / parts.ln());
            let order = measured
                .filter(|own| own.is_finite())
                .map_or(ORDERS[0], |own| own.clamp(ORDERS[1], ORDERS[0]));
            let parts = (MARGIN * difference / (AIM * tolerance)).powf(1.0 / order).ceil();
            let parts =
                parts.clamp(1.0 + f64::from(is_for_quantity), MOST_PARTS[usize::from(difference < TRUSTED)]);
            let parts = parts.min(((MAX_STEPPING - context.work.get()) / (2.0 * work)).floor());
            let is_stuck = shortfall.is_some() && MARGIN * difference < stages;
            if failure.is_some_and(|own| is_final(&own))
                || stalls >= STALL.1
                || is_stuck
                || parts < 1.0 + f64::from(stages < difference)
            {
                let reason = match better.shortfall {
                    _ if failure.is_some() => failure,
                    Some(Shortfall::Stalled { .. }) if is_stuck => shortfall,
                    Some(Shortfall::Stalled { .. }) if stalls < STALL.1 => {
                        Some(Shortfall::SizeLimit { limit: Limit::Steps, place: None })
                    }
                    Some(Shortfall::Stalled { .. }) if better.estimate < ROUNDING => {
                        Some(Shortfall::Rounding)
                    }
                    own => own,
                };
                return Ok(Round { shortfall: reason, ..better });
            }
            if stages > AIM * tolerance && parts == 1.0
                || is_for_quantity
                || stalls > 0
                || measured.is_some_and(|own| own < ORDERS[1])
            {
                for_stages /= (stages / (AIM * tolerance)).clamp(1.0, TIGHTENING) * TIGHTENING;
            }
            steps = steps::divided(&coarse.steps, parts as usize);
            (best, before) = (Some(better), Some((coarse, difference, parts)));
        }
        Ok(best.expect("there was a round"))
    }

    /// Makes the finer run, and judges it by the coarser.
    fn compare(&self, coarse: &Run, coarse_patches: &Approximation, accepted: f64) -> Result<Round, Error> {
        let Self { context, .. } = *self;
        let setup = Setup { seed: !self.setup.seed, ..self.setup };
        let (steps, mut times) = (steps::divided(&coarse.steps, 2), self.compared.to_vec());
        times.extend(coarse.kept.iter().map(|own| own.0));
        times.sort_by(f64::total_cmp);
        context.linearise_at_start(steps[0]);
        let mut tree = coarse.plan.grown(setup, MORE_DEGREES)?;
        let run = Run::new(context, setup, &mut tree, (&steps, &times), None)?;
        let approximation = Approximation::new(setup, &tree, &zeros(&tree));
        if let Some(mut reason) = run.failure.or(coarse.failure) {
            if let (Shortfall::BlowUp { time, uncertainty }, Some(Shortfall::BlowUp { time: other, .. })) =
                (&mut reason, coarse.failure)
            {
                *uncertainty = (*time - other).abs();
            }
            return Ok(Round::failed(self, run, approximation, reason));
        }
        let differences = differences(setup, &tree, (&coarse_patches.locals, &coarse.kept), &run.kept);
        let is_output = |(time, _): &Kept| self.outputs.binary_search_by(|own| own.total_cmp(time)).is_ok();
        let counted = differences.iter().enumerate().map(|(k, own)| {
            if coarse.kept[k..].iter().take(2).any(is_output) { *own } else { IN_FEATURE * own }
        });
        let difference = relative(counted.fold(0.0, f64::max), run.scale);
        let stages = relative(run.worst, run.scale);
        let doubt = relative(run.doubt.0 + run.rounding, run.scale) + run.gain * setup.survey.neglected;
        let estimate = MARGIN * difference + stages + doubt;

        // Quantities are of the last state. They get its error by the two runs, and that of its stage.
        let (quantities, (end, last)) = (Quantities::new(setup), &run.kept[run.kept.len() - 1]);
        let at_end = |patches: &Approximation, coefficients: &[Mat<f64>]| {
            let own = patches.with_coefficients(coefficients);
            context.tangent.set(own.locals.clone(), *end, 0.0);
            own
        };
        let earlier = at_end(coarse_patches, &coarse.kept[coarse.kept.len() - 1].1);
        let (earlier, _) = quantities.measure(&earlier, (0.0, 0.0), &Default::default(), accepted);
        let (state, residuals) = (
            at_end(&approximation, last),
            run.last.iter().map(|own| relative(own / run.stability, run.scale)),
        );
        let mut level = Level {
            coefficients: last.clone(),
            residuals: residuals.collect(),
            scale: run.scale,
            stability: run.stability,
            estimate: relative(norm(run.last.iter().copied()), run.scale),
            outlook: Outlook::Open,
            found: (),
        };
        let mut sensitivities = quantities.weigh(&tree, &mut level, doubt);
        let (values, _) = quantities.measure(&state, (0.0, 0.0), &sensitivities, accepted);
        sensitivities.add(values.iter().zip(earlier).map(|(a, b)| MARGIN * (a.value - b.value).abs()));
        // The tolerance is relative to the largest |u| of all times.
        let allowed = accepted * relative(run.scale, run.last_size).clamp(1.0, f64::MAX);
        let in_values = MARGIN * differences[differences.len() - 1];
        let judge = || quantities.measure(&state, (0.0, in_values), &sensitivities, allowed).1;
        let (quantities, inaccurate) = quantities.measure(&state, (0.0, in_values), &sensitivities, accepted);
        let inaccurate = inaccurate.and_then(|_| judge());

        let shortfall = match run.doubt.1 {
            _ if estimate <= accepted => inaccurate,
            Some((datum, x)) if doubt > accepted => {
                Some(Shortfall::Unresolved { datum, place: setup.equation.place(x) })
            }
            _ => Some(Shortfall::Stalled { place: None }),
        };
        Ok(Round { run, approximation, difference, estimate, shortfall, quantities })
    }
}

fn zeros(tree: &Node) -> Vec<Mat<f64>> {
    tree.patches().iter().map(|patch| Mat::zeros(patch.columns(), 1)).collect()
}

/// At each time that the coarser run has kept, the largest difference of the two at the finer one's points.
fn differences(setup: Setup, tree: &Node, (locals, coarse): (&[Local], &[Kept]), fine: &[Kept]) -> Vec<f64> {
    let patches = tree.patches();
    let fine: Vec<_> =
        coarse.iter().map(|own| &fine[fine.partition_point(|other| other.0 < own.0)]).collect();
    let of_patch = |i: usize| {
        let points: Vec<_> = patches[i].interior.values().chain(patches[i].boundary.values()).collect();
        let states = [
            (
                &locals[i].space,
                Mat::from_fn(locals[i].space.columns(), coarse.len(), |k, j| coarse[j].1[i][(k, 0)]),
            ),
            (&patches[i].space, Mat::from_fn(patches[i].columns(), fine.len(), |k, j| fine[j].1[i][(k, 0)])),
        ];
        let [a, b] =
            states.map(|(space, coefficients)| space.apply(&points, coefficients.as_ref(), setup.threads));
        let u = |w: f64| setup.equation.on(patches[i].region.subdomain).transform.solution(w);
        let largest = |j: usize| {
            (0..points.len()).map(|k| relative((u(a[(k, j)]) - u(b[(k, j)])).abs(), 1.0)).fold(0.0, f64::max)
        };
        (0..coarse.len()).map(largest).collect::<Vec<_>>()
    };
    let all = setup.threads.map(patches.len(), of_patch);
    (0..coarse.len()).map(|j| all.iter().map(|own| own[j]).fold(0.0, f64::max)).collect()
}

impl Round {
    /// A run that no other confirms.
    fn failed(search: &Search, run: Run, approximation: Approximation, reason: Shortfall) -> Self {
        let unknown = |own: &rflab_problem::Quantity| Measured {
            name: own.name.clone(),
            value: f64::NAN,
            estimate: f64::INFINITY,
        };
        let quantities = search.context.laws.problem.quantities().iter().map(unknown).collect();
        Self {
            run,
            approximation,
            difference: f64::INFINITY,
            estimate: f64::INFINITY,
            shortfall: Some(reason),
            quantities,
        }
    }

    fn history(self, search: &Search, times: &[f64]) -> History {
        let Self { run, approximation, estimate, shortfall, quantities, .. } = self;
        let accuracy: Accuracy = approximation.accuracy(estimate, shortfall);
        let computed = |(time, coefficients): &Kept| {
            let own = approximation.with_coefficients(coefficients);
            Snapshot {
                time: *time,
                state: State::Computed(Solution::of(search.setup, own, accuracy, search.options)),
            }
        };
        let initial = search.context.laws.problem.initial.to_formula().unwrap_or(f64::NAN.into());
        let given = |time: f64| Snapshot {
            time,
            state: State::Given(if time == 0.0 { initial.clone() } else { Formula::from(f64::NAN) }),
        };
        let at = |&time: &f64| {
            run.kept
                .binary_search_by(|own| own.0.total_cmp(&time))
                .map_or_else(|_| given(time), |k| computed(&run.kept[k]))
        };
        History {
            accuracy,
            snapshots: times.iter().map(at).collect(),
            frames: [given(0.0)].into_iter().chain(run.frames.iter().map(computed)).collect(),
            quantities,
            steps: run.steps.len(),
            scale: run.scale,
        }
    }
}
