//! One step of the L-stable, stiffly accurate SDIRK method of order 4 (Hairer and Wanner, *Solving Ordinary
//! Differential Equations II*, Table IV.6.5).
//!
//! With τ = Δt/4, each of its five stages is a steady problem, and all have the same operator:
//!
//! ```text
//! mass (U − known)/τ + F(U) = 0,      known = uₙ + Δt Σ aᵢⱼ kⱼ,      kᵢ = (U − known)/τ.
//! ```
//!
//! The last stage is uₙ₊₁. The state is kept as jets at points, so the initial one is never fitted.

use rflab_core::dense::Mat;
use rflab_core::simd::add_multiple;
use rflab_formula::{Formula, Variable};
use rflab_problem::Datum;

use super::Context;
use super::monitor::Monitor;
use super::predictor::Misses;
use super::steps::Step;
use crate::assemble::Setup;
use crate::factor::Node;
use crate::functional::Kind;
use crate::law::{Moment, Sites};
use crate::outcome::Error;

pub const DIAGONAL: f64 = 0.25;
const BELOW: [&[f64]; 5] = [
    &[],
    &[0.5],
    &[17.0 / 50.0, -1.0 / 25.0],
    &[371.0 / 1360.0, -137.0 / 2720.0, 15.0 / 544.0],
    &[25.0 / 24.0, -49.0 / 48.0, 125.0 / 16.0, -85.0 / 12.0],
];
/// Steps whose lengths differ by a smaller fraction are equal but for rounding, and share a factorisation.
const SAME_LENGTH: f64 = 1e-10;
/// A stage's iteration makes a new factor if a correction is above this fraction of the last. With more it crawls, and
/// with less the factors take the time.
const CONTRACTION: f64 = 0.4;
/// Its most corrections and factors. Past them, a shorter step costs less.
const MOST_CORRECTIONS: usize = 30;
const MOST_FACTORS: usize = 6;
/// By dimension, about the corrections that cost as much as a factor. One is made once so many were spent beyond two
/// for each stage.
const FACTOR_COST: [usize; 2] = [30, 60];
/// A correction under this fraction of u is rounding.
const ROUNDING: f64 = 1e-14;
/// Likewise one under this many times the fit's residual: a fit that lacks trial functions has large coefficients.
const NOISE: f64 = 2.0;
/// What one patch adds to the work of a solve, beside its entries, and the operations of a factorisation that take as
/// long as one of those.
const WORK_OF_PATCH: f64 = 1e4;
const OPERATIONS_PER_WORK: f64 = 8.0;

/// u at one time.
#[derive(Clone)]
pub struct State {
    /// None for the initial state.
    pub coefficients: Vec<Mat<f64>>,
    /// At the points of the fit, and at the fresh ones.
    pub jets: [Vec<f64>; 2],
    /// The last τk at the points of the fit, with its τ, if the data have not broken since.
    slope: Option<(Vec<f64>, f64)>,
}

/// A step that was taken.
pub struct Taken {
    pub state: State,
    /// For each stage that was checked, the error that each patch shows.
    pub errors: Vec<Vec<f64>>,
}

/// The boundary data of one step's stages.
///
/// Data that vary in time lower the order to 2 or 3, unless they go through the same formula as u: stage i gets
/// g(tₙ) + Δt Σ aᵢⱼ g′(tⱼ) for g(tᵢ) (Carpenter, Gottlieb, Abarbanel and Don, SIAM J. Sci. Comput. 16, 1995).
struct BoundaryData(Vec<(usize, std::ops::Range<usize>, Formula, Formula)>);

impl BoundaryData {
    fn of(sites: &Sites) -> Self {
        let runs = sites.blocks.iter().enumerate().flat_map(|(number, block)| {
            let conditions =
                block.runs.iter().filter(|run| matches!(run.1, Kind::Dirichlet { .. } | Kind::Flux { .. }));
            conditions.map(move |(rows, kind)| (number, rows.clone(), &block.relation(*kind).rest))
        });
        let moving = runs.filter(|own| own.2.uses(Variable::T));
        Self(
            moving
                .map(|(number, rows, rest)| (number, rows, rest.clone(), rest.derivative(Variable::T)))
                .collect(),
        )
    }

    /// For each stage, what is added to the relations of each block.
    fn offsets(&self, sites: &Sites, jets: &[f64], step: Step) -> [Vec<Vec<f64>>; 5] {
        let mut offsets =
            [(); 5].map(|()| vec![Vec::new(); if self.0.is_empty() { 0 } else { sites.blocks.len() }]);
        let times = BELOW.map(|below| step.time(DIAGONAL + below.iter().sum::<f64>()));
        for (number, rows, relation, by_time) in &self.0 {
            let block = &sites.blocks[*number];
            let at = |formula, time| {
                block.evaluate(formula, rows.clone(), jets, Moment { time, ..Moment::default() })
            };
            let (start, slopes) = (at(relation, step.time(0.0)), times.map(|time| at(by_time, time)));
            for (stage, offsets) in offsets.iter_mut().enumerate() {
                let mut own = start.clone();
                add_multiple(&mut own, -1.0, &at(relation, times[stage]));
                for (a, slope) in BELOW[stage].iter().chain([&DIAGONAL]).zip(&slopes) {
                    add_multiple(&mut own, a * step.length(), slope);
                }
                offsets[*number].resize(rows.start, 0.0);
                offsets[*number].extend(own.into_iter().map(|own| if own.is_finite() { own } else { 0.0 }));
            }
        }
        offsets
    }
}

/// Takes steps on one tree.
pub struct Stepper<'a, 'b> {
    context: &'a Context<'a>,
    setup: Setup<'a>,
    pub tree: &'b mut Node,
    pub sites: Sites<'a>,
    pub monitor: Monitor<'a>,
    boundary_data: [BoundaryData; 2],
    /// The 1/τ of the factors, or NaN if they are of no use, and that of the monitor's weights.
    rate: f64,
    weighed: f64,
    /// The last ratio of two corrections, and the corrections beyond two for each stage since the last factor.
    contraction: f64,
    spare_corrections: usize,
    /// For each stage, and the end of the last step that they have seen.
    misses: ([Misses; 5], f64),
    /// In about nanoseconds.
    pub work: f64,
}

impl<'a, 'b> Stepper<'a, 'b> {
    /// Factors a tree for this first step, and gives the initial state.
    pub fn new(
        context: &'a Context,
        setup: Setup<'a>,
        tree: &'b mut Node,
        step: Step,
    ) -> Result<(Self, State), Error> {
        let rate = 1.0 / (DIAGONAL * step.length());
        let work =
            context.tangent.renew(setup, tree, &[], (step.time(DIAGONAL), rate))? / OPERATIONS_PER_WORK;
        let (sites, monitor) =
            (Sites::of_tree(setup, context.laws, tree), Monitor::new(setup, context.laws, tree)?);
        let mut jets = [&sites, &monitor.sites].map(|own| own.initial_jets(context.laws));
        for (patch, block) in tree.patches().into_iter().zip(sites.blocks.iter().step_by(3)) {
            if let Some(row) = block.values(&jets[0]).iter().position(|own| !own.is_finite()) {
                let (x, dim) =
                    (setup.equation.global(patch.interior.functionals[row].x), setup.equation.dim());
                return Err(rflab_problem::Error::NotFinite { datum: Datum::Initial, x, dim }.into());
            }
        }
        // A derivative may be infinite, or a value on the boundary. They serve only as a first guess.
        jets.iter_mut().flatten().filter(|own| !own.is_finite()).for_each(|own| *own = 0.0);
        let boundary_data = [&sites, &monitor.sites].map(BoundaryData::of);
        let (weighed, contraction, spare_corrections) = (rate, 1.0, 0);
        let stepper = Self {
            context,
            setup,
            tree,
            sites,
            monitor,
            boundary_data,
            rate,
            weighed,
            contraction,
            spare_corrections,
            misses: Default::default(),
            work,
        };
        Ok((stepper, State { coefficients: Vec::new(), jets, slope: None }))
    }

    /// About the work of one solve.
    pub fn work_of_solve(&self) -> f64 {
        (3 * self.sites.entries()) as f64 + WORK_OF_PATCH * (self.sites.blocks.len() / 3) as f64
    }

    /// Factors the tree about a function. Says whether the formulas have values there, and the diffusion is positive.
    fn renew(&mut self, coefficients: &[Mat<f64>], time: f64, rate: f64) -> Result<bool, Error> {
        (self.rate, self.spare_corrections, self.contraction) = (f64::NAN, 0, 1.0);
        let renewed = self.context.tangent.renew(self.setup, self.tree, coefficients, (time, rate));
        let reweighed =
            |_: &f64| if self.weighed == rate { Ok(()) } else { self.monitor.reweigh(self.setup, self.tree) };
        match renewed.and_then(|work| Some(&work).map_or(Ok(()), reweighed).map(|()| work)) {
            Ok(work) => {
                self.work += work / OPERATIONS_PER_WORK + FACTOR_COST[0] as f64 * self.work_of_solve()
            }
            Err(Error::Problem(_)) => return Ok(false),
            Err(error) => return Err(error),
        }
        (self.rate, self.weighed) = (rate, rate);
        Ok(true)
    }

    /// `None` if a stage could not be solved. Each is solved to `accuracy`, times u or `scale` if that is larger.
    pub fn take(
        &mut self,
        state: &State,
        step: Step,
        accuracy: f64,
        scale: f64,
    ) -> Result<Option<Taken>, Error> {
        let rate = 1.0 / (DIAGONAL * step.length());
        let is_same = (rate - self.rate).abs() <= SAME_LENGTH * rate;
        if !is_same || step.is_first() || self.misses.1 != step.start {
            self.misses.0 = Default::default();
        }
        self.misses.1 = step.end;
        let is_stale = self.spare_corrections > FACTOR_COST[self.setup.equation.dim() - 1];
        if (!is_same || is_stale) && !self.renew(&state.coefficients, step.time(DIAGONAL), rate)? {
            return Ok(None);
        }
        let rate = self.rate;
        let offsets = [0, 1].map(|k| {
            self.boundary_data[k].offsets([&self.sites, &self.monitor.sites][k], &state.jets[k], step)
        });
        let (mut changes, mut errors, mut last) = (Vec::<[Vec<f64>; 2]>::new(), Vec::new(), state.clone());
        for (stage, below) in BELOW.into_iter().enumerate() {
            let mut known = state.jets.clone();
            for (a, change) in below.iter().zip(&changes) {
                (0..2).for_each(|k| add_multiple(&mut known[k], a / DIAGONAL, &change[k]));
            }
            let time = step.time(DIAGONAL + below.iter().sum::<f64>());
            let moment = |k: usize| Moment { time, rate, known: &known[k], offsets: &offsets[k][stage] };
            // After a break the slope is no guide.
            let slope = last.slope.as_ref().filter(|_| !step.is_first() && !self.context.has_fixed_rows);
            let plain = slope.map(|(change, tau)| {
                let mut guess = known[0].clone();
                add_multiple(&mut guess, 1.0 / (rate * tau), change);
                guess
            });
            let guess =
                plain.as_ref().map_or_else(|| last.jets[0].clone(), |own| self.misses.0[stage].improved(own));
            let Some((coefficients, jets)) = self.solve(guess, moment(0), accuracy, scale)? else {
                return Ok(None);
            };
            plain.into_iter().for_each(|plain| self.misses.0[stage].note(plain, &jets));
            let jets = [jets, self.monitor.sites.jets(&coefficients)];
            if step.is_first() || stage == BELOW.len() - 1 {
                errors.push(self.monitor.errors(&coefficients, &jets[1], moment(1)));
            }
            let mut change = jets.clone();
            (0..2).for_each(|k| add_multiple(&mut change[k], -1.0, &known[k]));
            last = State { coefficients, jets, slope: Some((change[0].clone(), 1.0 / rate)) };
            changes.push(change);
            self.work += self.monitor.sites.entries() as f64;
        }
        last.slope = last.slope.filter(|_| !step.is_first());
        Ok(Some(Taken { state: last, errors }))
    }

    /// The coefficients and the jets of one stage, by Newton's method with as few new factors as will do.
    #[allow(clippy::type_complexity, reason = "a function in its two forms")]
    fn solve(
        &mut self,
        mut jets: Vec<f64>,
        moment: Moment,
        accuracy: f64,
        scale: f64,
    ) -> Result<Option<(Vec<Mat<f64>>, Vec<f64>)>, Error> {
        let (mut last, mut factors, mut ahead) = (None, 0, None);
        for count in 0..MOST_CORRECTIONS {
            let right = ahead.take().unwrap_or_else(|| self.sites.right_sides(self.tree, &jets, moment));
            let (coefficients, misfit) = self.sites.step_from(self.tree, &jets, &right);
            let next = self.sites.jets(&coefficients);
            let (change, size) = (self.sites.distance(&next, &jets), self.sites.size(&next).max(scale));
            (jets, self.work) = (next, self.work + self.work_of_solve());
            if !change.is_finite() || !self.sites.has_solution(&jets) {
                break;
            }
            // Hairer and Wanner, section IV.8: the last ratio tells what a correction leaves, and is trusted ever less.
            self.contraction =
                last.map_or(self.contraction.max(f64::EPSILON).powf(0.8), |last| change / last);
            let (mut left, is_slow) =
                (change * (2.0 * self.contraction).min(1.0), self.contraction > CONTRACTION);
            let allowed = accuracy.max(ROUNDING) * size;
            // An earlier stage's ratio is zero if J was exact there, as it is at the time for which it was made.
            if last.is_none() && !self.context.has_fixed_rows && left <= allowed && change > allowed {
                let next = ahead.insert(self.sites.right_sides(self.tree, &jets, moment));
                left = left.max(Sites::defect(self.tree, [&right, next]));
            }
            let is_at_rounding =
                change <= NOISE * misfit || is_slow && last.is_some() && change <= self.context.noise * size;
            if self.context.has_fixed_rows || left <= allowed || is_at_rounding {
                self.spare_corrections += count.saturating_sub(1);
                return Ok(Some((coefficients, jets)));
            }
            if last.replace(change).is_some() && is_slow {
                (last, factors) = (None, factors + 1);
                if factors > MOST_FACTORS || !self.renew(&coefficients, moment.time, moment.rate)? {
                    break;
                }
            }
        }
        self.rate = f64::NAN;
        Ok(None)
    }
}
