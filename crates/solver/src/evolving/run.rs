//! One run over the whole time on one tree, and the refinement of the tree by such runs.

use rflab_core::dense::Mat;
use rflab_core::progress::{Stage, time_is_up};

use super::Context;
use super::sdirk::{Stepper, Taken};
use super::steps::Step;
use crate::assemble::Setup;
use crate::estimate::{Doubtful, doubt};
use crate::factor::{Node, Plan};
use crate::law::Levels;
use crate::norms::{norm, relative};
use crate::outcome::{Error, Limit, MAX_STEPPING, Shortfall, TRUSTED};
use crate::refine::{Level, Outlook, Study, Target};

/// What the iterations of all stages together may leave, over the tolerance.
const ITERATION: f64 = 0.02;
/// What the iteration of one stage leaves is a residual, and may take this fraction of what the stage is allowed. With
/// 0.02 of the tolerance alone, the patches of Burgers' equation were refined for it.
const WITHIN_STAGE: f64 = 0.1;
/// By dimension, u blows up if it still grows in steps of this fraction of the time so far. With less, the patches have
/// to follow a narrower peak for no more than the next digit of that time; with more, a fast ignition is taken for it.
const BLOW_UP: [f64; 2] = [1e-6, 1e-4];
/// It grows if a step raises its largest size by this factor.
const GROWING: f64 = 1.01;
/// No step is halved under this fraction of the whole time.
const SHORTEST: f64 = 1e-10;
/// A step is taken again in halves if the state at its end allows only one this many times shorter.
const HINDSIGHT: f64 = 3.0;
/// The runs are also compared one step before an output, if that step is under this fraction of the time since the last
/// break. Their errors may cross at one time, and hardly at two.
const BEFORE_OUTPUT: f64 = 0.13;
/// A trial that has erred within one over this of its steps ends once the errors have fallen to that fraction. Later
/// in the run, ending it would save little, and each episode would take levels of its own.
const EARLY: usize = 3;
const PASSED: f64 = 0.03;
/// A trial with no digit is followed by at least this many times its work: two levels that double it, and the finer run. With
/// less, a hopeless problem runs on for a minute.
const RUNS_AHEAD: f64 = 14.0;
/// The relative rounding of the time, as a formula sees it.
const TIME_ROUNDING: f64 = 16.0 * f64::EPSILON;
/// The states, about evenly spread, that are kept for a picture.
const FRAMES: f64 = 8.0;
/// The error that is given to a patch so that it is split, over the size of u.
const UNRESOLVED: f64 = 1.0;

/// A time, and the coefficients of u on each patch then.
pub type Kept = (f64, Vec<Mat<f64>>);

pub struct Run {
    pub plan: Plan,
    /// The steps that it took, and any that it did not come to.
    pub steps: Vec<Step>,
    pub kept: Vec<Kept>,
    pub frames: Vec<Kept>,
    /// The largest |u|.
    pub scale: f64,
    /// That of the last state.
    pub last_size: f64,
    /// The largest error of a stage that each patch showed, the largest of a whole stage, and that of the last.
    pub errors: Vec<f64>,
    pub worst: f64,
    pub last: Vec<f64>,
    pub stability: f64,
    /// The most by which an error of the unknown has been multiplied in u.
    pub gain: f64,
    /// The most that u changes within the rounding of the time. A brief pulse is known only that well.
    pub rounding: f64,
    pub doubt: (f64, Option<Doubtful>),
    /// Why it did not reach the end, or why no estimate holds.
    pub failure: Option<Shortfall>,
    /// Whether it was given up early, since the patches would not do.
    pub is_abandoned: bool,
    pub work: f64,
}

impl Run {
    /// Takes these steps, or halves of them where it must, and keeps the states at these times.
    ///
    /// With `enough`, it is a trial of the tree, and is abandoned if the first steps err by more than that.
    pub fn new(
        context: &Context,
        setup: Setup,
        tree: &mut Node,
        (steps, times): (&[Step], &[f64]),
        enough: Option<f64>,
    ) -> Result<Self, Error> {
        let (plan, patches, end) = (tree.plan(), tree.leaves().len(), steps[steps.len() - 1].end);
        let (mut stepper, mut state) = Stepper::new(context, setup, tree, steps[0])?;
        let mut run = Self {
            plan,
            steps: Vec::new(),
            kept: Vec::new(),
            frames: Vec::new(),
            scale: stepper.sites.size(&state.jets[0]),
            last_size: 0.0,
            errors: vec![0.0; patches],
            worst: 0.0,
            last: vec![0.0; patches],
            stability: stepper.monitor.stability,
            gain: 0.0,
            rounding: 0.0,
            doubt: (0.0, None),
            failure: None,
            is_abandoned: false,
            work: 0.0,
        };
        let (progress, accuracy) =
            (Stage::new("steps", steps.len()), ITERATION * context.tolerance / steps.len() as f64);
        let accuracy = accuracy.min(WITHIN_STAGE * context.for_stages.get() / run.stability);
        let first_stability = run.stability;
        let (mut pending, mut levels) = (steps.iter().rev().copied().collect::<Vec<_>>(), Levels::new());
        let (mut longest, mut growth, mut spans) = (None::<(f64, f64)>, 1.0, Vec::new());
        levels.include(&stepper.sites, &state.jets[0]);
        while let Some(step) = pending.pop() {
            let pace = |stepper: &Stepper, jets: &[f64], fraction: f64| {
                context.pace.longest_step(
                    setup,
                    stepper.tree,
                    &stepper.sites,
                    jets,
                    [step.time(fraction), step.span],
                )
            };
            let allowed = longest.filter(|own| own.1 == step.span && !step.is_first());
            let allowed = allowed.map_or_else(|| pace(&stepper, &state.jets[0], 0.0), |own| own.0);
            longest = Some((allowed, step.span));
            let foreseen =
                if context.has_fixed_rows { step.span / allowed * stepper.work_of_solve() } else { 0.0 };
            if time_is_up() {
                run.failure = Some(Shortfall::TimeLimit);
            } else if context.work.get() + stepper.work + foreseen > MAX_STEPPING {
                run.failure = Some(Shortfall::SizeLimit { limit: Limit::Steps, place: None });
            }
            let is_tried = step.length() <= allowed && run.failure.is_none();
            let taken = if is_tried { stepper.take(&state, step, accuracy, run.scale)? } else { None };
            let taken = taken.map(|own| match context.has_fixed_rows {
                true => (allowed, own),
                false => (pace(&stepper, &own.state.jets[0], 1.0), own),
            });
            let Some((allowed, Taken { state: next, errors })) =
                taken.filter(|own| step.length() <= HINDSIGHT * own.0)
            else {
                let is_growing =
                    growth > GROWING && step.length() < BLOW_UP[setup.equation.dim() - 1] * step.start;
                run.is_abandoned = enough.is_some() && run.worst > run.scale && !context.has_fixed_rows;
                if is_growing {
                    run.failure
                        .get_or_insert(Shortfall::BlowUp { time: step.start, uncertainty: step.start });
                } else if step.length() < SHORTEST * end {
                    run.failure.get_or_insert(Shortfall::Step { time: step.start });
                }
                if run.failure.is_some() || run.is_abandoned {
                    pending.push(step);
                    break;
                }
                pending.extend(step.divided(2).rev());
                progress.add_steps(1);
                continue;
            };
            for errors in errors {
                run.errors.iter_mut().zip(&errors).for_each(|(most, own)| *most = most.max(*own));
                (run.worst, run.last) = (run.worst.max(norm(errors.iter().copied())), errors);
            }
            let size = stepper.sites.size(&next.jets[0]);
            (growth, run.scale, longest) =
                (size / run.scale, run.scale.max(size), Some((allowed, step.span)));
            run.last_size = size;
            let speed = stepper.sites.distance(&next.jets[0], &state.jets[0]) / step.length();
            run.rounding = run.rounding.max(speed * TIME_ROUNDING * step.end);
            let gain = stepper.sites.gain(&next.jets[0]);
            (run.stability, run.gain) = (first_stability * gain, run.gain.max(gain));
            if !context.has_fixed_rows {
                levels.include(&stepper.sites, &next.jets[0]);
            }
            if run.steps.is_empty() {
                run.doubt = doubt(setup, stepper.tree, &next.coefficients, stepper.monitor.stability, 0.0);
                run.doubt.0 *= gain;
            }
            if times.binary_search_by(|own| own.total_cmp(&step.end)).is_ok() {
                let is_new = run.kept.last().is_none_or(|own| own.0 < step.start);
                if is_new && enough.is_some() && step.length() < BEFORE_OUTPUT * (step.end - step.since) {
                    run.kept.push((step.start, state.coefficients));
                }
                run.kept.push((step.end, next.coefficients.clone()));
            }
            if step.end >= (run.frames.len() + 1) as f64 / FRAMES * end * (1.0 - SHORTEST) {
                run.frames.push((step.end, next.coefficients.clone()));
            }
            if !context.has_fixed_rows && (run.steps.len() + 1).is_power_of_two() || pending.is_empty() {
                spans.push(next.jets[0].clone());
            }
            state = next;
            run.steps.push(step);
            progress.advance(1);
            let has_passed =
                EARLY * run.steps.len() <= steps.len() && norm(run.last.iter().copied()) < PASSED * run.worst;
            if (run.steps.len() == 1 || has_passed) && enough.is_some_and(|enough| run.worst > enough) {
                run.is_abandoned = true;
                break;
            }
        }
        if run.failure.is_some() && !state.coefficients.is_empty() {
            run.frames.push((run.steps[run.steps.len() - 1].end, state.coefficients));
            run.frames.dedup_by(|a, b| a.0 == b.0);
        }
        run.steps.extend(pending.into_iter().rev());
        run.work = stepper.work;
        context.work.set(context.work.get() + run.work);
        if !context.has_fixed_rows && !run.is_abandoned && run.failure.is_none() {
            levels.survey(context.laws, end, context.tolerance);
            run.failure = levels.flaw;
            for patch in spans.iter().flat_map(|jets| levels.missed(&stepper.sites, jets)) {
                run.errors[patch] = run.errors[patch].max(UNRESOLVED * run.scale);
                run.worst = run.worst.max(UNRESOLVED * run.scale);
            }
        }
        Ok(run)
    }
}

/// Refines a tree until no stage of a run errs by more than the tolerance.
pub struct Trial<'a> {
    pub context: &'a Context<'a>,
    pub setup: Setup<'a>,
    pub steps: &'a [Step],
    pub times: &'a [f64],
    pub target: Target,
    /// The largest |u| of the last run that reached the end with some digits, if any has.
    pub scale: Option<f64>,
    pub last: Option<Run>,
}

impl Study for Trial<'_> {
    type Found = Run;

    fn target(&self) -> Target {
        self.target
    }

    fn prepare(&mut self, tree: &mut Node) -> Result<f64, Error> {
        let enough = self.scale.map_or(f64::INFINITY, |scale| scale * self.target.tolerance);
        self.last = Some(Run::new(self.context, self.setup, tree, (self.steps, self.times), Some(enough))?);
        self.context.linearise_at_start(self.steps[0]);
        Ok(0.0)
    }

    fn solve(&mut self, tree: &Node) -> Result<Level<Run>, Error> {
        let mut run = self.last.take().expect("the tree is prepared");
        let scale = if run.is_abandoned { run.scale.max(self.scale.unwrap_or(0.0)) } else { run.scale };
        let estimate = relative(run.worst, scale);
        if estimate >= 1.0 && RUNS_AHEAD * run.work > MAX_STEPPING {
            run.failure.get_or_insert(Shortfall::SizeLimit { limit: Limit::Steps, place: None });
            run.is_abandoned = false;
        }
        let outlook = match run.failure {
            Some(Shortfall::TimeLimit | Shortfall::SizeLimit { .. }) => Outlook::Final,
            // More digits would not mend it.
            Some(_) if estimate < TRUSTED => Outlook::Final,
            _ => Outlook::Open,
        };
        if !run.is_abandoned && run.failure.is_none() && estimate < TRUSTED {
            self.scale = Some(scale);
        }
        // These tell along which axis a patch is rough.
        let states: Vec<_> = run.frames.iter().chain(run.kept.first()).collect();
        let coefficients = tree.leaves().into_iter().enumerate().map(|(patch, leaf)| {
            let state = |j: usize| states.get(j).map_or(&leaf.own_fit, |own| &own.1[patch]);
            Mat::from_fn(leaf.patch.columns(), states.len() + 1, |i, j| state(j)[(i, 0)])
        });
        Ok(Level {
            coefficients: coefficients.collect(),
            residuals: run.errors.iter().map(|own| relative(own / run.stability, scale)).collect(),
            scale,
            stability: run.stability,
            estimate,
            outlook,
            found: run,
        })
    }
}
