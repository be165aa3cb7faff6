//! Makes patches, and replaces those that fall short by richer or smaller ones.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use rflab_core::dense::MatRef;
use rflab_core::progress::time_is_up;
use rflab_core::random::Stream;

use super::Refiner;
use super::direction::rough_axis;
use super::layers::Layer;
use super::level::TRUNCATION;
use super::resolution::Frequencies;
use crate::assemble::{Patch, Setup};
use crate::equation::Class;
use crate::factor::{Leaf, Node};
use crate::outcome::{Error, MAX_FEATURES};
use crate::region::{Cut, Region};
use crate::sampling::{LEAST_FREQUENCY, degree_for};
use crate::space::{CornerFunctions, FundamentalSolutions, RadialFunctions, Resolution};

/// A residual, relative to u and the data, that refinement cannot lower.
const ROUNDING: f64 = 2e-15;
/// The highest degree to which a patch among others is raised. In the plane its cost grows like the sixth power of the
/// degree, while smaller patches add interfaces. At 34 the example `plate` takes 1.6 times the operations, and at 22
/// `peak` takes 7 levels for 5.
const MOST_DEGREE: usize = 28;
/// Likewise with a particular solution. Its interfaces then set the cost. With less, there are more patches.
const MOST_TREFFTZ_DEGREE: usize = 40;
/// Likewise, beyond one for each digit, where the data break along a curve. The error then falls only like a power of
/// the degree, and many small patches cost less. With fewer, the interfaces take over the cost.
const DEGREES_AT_BREAK: usize = 7;
/// A new patch is split at once if its waves or its layer need a higher degree than this. A lower one adds interfaces,
/// and a higher one costs its sixth power.
const MOST_NEEDED_DEGREE: usize = 34;
/// The highest degree of a new patch that cannot be split.
const MOST_UNSPLIT_DEGREE: usize = 40;
/// A patch among others is split at once if it is this many times wider than a rough cell of the data. Its degree
/// resolves about two such cells, and with a larger ratio the splits come one level at a time. At 2 and at 8 the
/// example `peak` takes 1.4 times the operations.
const MOST_CELLS: f64 = 4.0;
/// The least step of the degree. A symmetric solution gains nothing from one. From 1 to 4 the examples hardly differ.
const LEAST_STEP: f64 = 2.0;
/// The halves of a patch start this many degrees below it. With more they are raised again, and with fewer they
/// overshoot. From 1 to 8 the examples' operations differ by up to a quarter.
const DEGREES_SAVED_BY_SPLIT: usize = 6;
/// The halves start at two degrees for each digit, but within these bounds: on a line, where degrees are cheap, and in
/// the plane. Lower ones are raised at once, and higher ones waste features where u is smooth.
const FIRST_DEGREES: [[usize; 2]; 2] = [[20, 22], [14, 22]];
/// The digits of fundamental solutions that match one degree of waves. With fewer the boundary is what fails, and with
/// more they crowd the patch.
const DIGITS_PER_DEGREE: f64 = 0.6;
/// The most fundamental solutions of a patch among others: about as many as its waves. With fewer there are more
/// patches, and with more each costs their cube.
const MOST_FUNDAMENTAL: usize = 250;
/// Likewise the most corner functions, unless it has only one or two corners, which no cut could thin out.
const MOST_CORNER_FUNCTIONS: usize = 450;
/// Likewise the most functions of two or more peaks. The same holds for both.
const MOST_RADIAL_FUNCTIONS: usize = 450;
/// On its own points a fit looks about this many times better than it is. With less, a level is spent on what was clear
/// without it; with more, sound patches are refined. From 1 to 10 the examples hardly differ.
const OVERFIT: f64 = 3.0;
/// At its peaks it looks far worse, since the residual that is asked of it beforehand is that of graded patches. With
/// the usual factor, 49 heaters on a square get three digits more than they are asked for.
const AT_PEAKS: f64 = 0.1;
/// Each level aims at no more than this fraction of the worst residual, so that it changes something. With less, the
/// last level overshoots.
const LEAST_PROGRESS: f64 = 0.7;
/// Without a solve, patches are refined down to this fraction of the worst residual. The size of u may still be wrong.
/// With less, patches are then refined for nothing; with more, there are more levels.
const MOST_BLIND_PROGRESS: f64 = 1e-4;
/// The refinements of one patch in a row without a solve. Each saves a level, but may chase what the neighbours would mend.
const BLIND_ROUNDS: usize = 6;
/// At a curved break one counts as this many, since each doubles the patches.
const ROUNDS_AT_BREAK: usize = 2;
/// The residual of one patch over the tolerance, where there are dozens and their stability constant is a few hundred.
/// With less, a row of peaks gets digits to spare; with more, there are more levels.
const FEATURE_RESIDUAL: f64 = 5e-4;
/// The digits by which a step of the degree aims past its goal. With none, the example `flower` takes one more level;
/// with more, a single patch overshoots.
const SPARE_DIGITS: f64 = 0.2;
/// A patch among others aims this many further, as its neighbours' errors reach it. With none, the examples `flower`
/// and `peak` take 18% more operations; with more, the last level overshoots.
const SPARE_FOR_NEIGHBOURS: f64 = 0.4;
/// The next degrees are taken to gain this fraction of the mean rate so far. At 0.6 the example `waves` takes a fifth
/// more operations, and at 1 `plate` a tenth more.
const RATE_CAUTION: f64 = 0.8;
/// Convergence starts once the degree exceeds this fraction of the frequency, and counts as at least `LEAST_DEGREES`
/// old. With more, the rate is overrated and a step falls short; with less, a patch is split that could be raised.
const ONSET: f64 = 0.8;
const LEAST_DEGREES: f64 = 3.0;
/// The least and the most digits that one degree is believed to gain. Outside them, one odd residual would decide the
/// step.
const RATES: [f64; 2] = [0.02, 0.6];
/// A bound on a predicted step, which may be infinite.
pub const MOST_STEPS: f64 = 1e3;

/// What has been used. Only totals matter, so the order in which threads add to it does not.
#[derive(Default)]
pub struct Usage {
    /// Those in the tree, and those made since it was last counted.
    features: AtomicUsize,
    work: AtomicU64,
}

impl Usage {
    pub fn spend(&self, operations: f64) {
        self.work.fetch_add(operations as u64, Relaxed);
    }

    pub fn work(&self) -> f64 {
        self.work.load(Relaxed) as f64
    }

    pub fn recount(&self, tree: &Node) -> Result<(), Error> {
        let features = tree.patches().iter().map(|patch| patch.columns()).sum();
        self.features.store(features, Relaxed);
        if features > MAX_FEATURES { Err(Error::TooLarge) } else { Ok(()) }
    }
}

/// What the new patches of one level are held to.
#[derive(Clone, Copy)]
pub struct Aim {
    /// The residual that is wanted of each patch.
    pub residual: f64,
    /// The size of u.
    pub scale: f64,
    /// A new patch that cannot fit its own rows this well is refined at once, with no solve.
    own_misfit: f64,
    /// How many times in a row that may happen. `None` before the first solve.
    rounds: Option<usize>,
}

impl Aim {
    pub const FIRST: Self = Self { residual: 0.0, scale: 0.0, own_misfit: f64::INFINITY, rounds: None };

    /// Before the first solve, for data with narrow features. A peak that is not resolved would raise the
    /// residuals of all its neighbours, and have them refined for nothing.
    pub fn for_features(tolerance: f64, scale: f64) -> Self {
        let residual = (FEATURE_RESIDUAL * tolerance).max(ROUNDING) * scale;
        Self { residual, scale, own_misfit: residual, rounds: Some(BLIND_ROUNDS) }
    }

    pub fn new(wanted: f64, worst: f64, scale: f64) -> Self {
        let residual = wanted.max(ROUNDING * scale).min(LEAST_PROGRESS * worst);
        Self {
            residual,
            scale,
            own_misfit: residual.max(MOST_BLIND_PROGRESS * worst),
            rounds: Some(BLIND_ROUNDS),
        }
    }

    /// Whether a patch cannot fit even its own rows, so that no neighbour is to blame.
    pub fn is_missed_by(&self, leaf: &Leaf) -> bool {
        leaf.misfit > self.own_misfit
    }

    pub fn can_lower(&self, leaf: &Leaf, residual: f64) -> bool {
        residual.is_finite() && residual > ROUNDING * (self.scale + leaf.load)
    }

    /// The digits by which a residual is too large, with a margin.
    pub fn lacking(&self, residual: f64) -> f64 {
        (residual / self.residual).log10() + SPARE_DIGITS
    }

    /// The digits that one more degree should gain, by those that the degrees so far have gained.
    pub fn rate(&self, Resolution { degree, frequency, .. }: Resolution, residual: f64) -> f64 {
        let degrees = (degree as f64 - ONSET * frequency).max(LEAST_DEGREES);
        (RATE_CAUTION * (self.scale / residual).log10() / degrees).clamp(RATES[0], RATES[1])
    }
}

impl Refiner<'_> {
    /// Raises a patch's degree if that is likely to be enough, and else splits it.
    pub(super) fn improve(
        self,
        leaf: &Leaf,
        residual: f64,
        fit: MatRef<f64>,
        aim: Aim,
    ) -> Result<Option<Node>, Error> {
        let Patch { id, region, resolution, .. } = &leaf.patch;
        let steps = (aim.lacking(residual) + SPARE_FOR_NEIGHBOURS) / aim.rate(*resolution, residual);
        let raised = resolution.degree + steps.ceil().clamp(LEAST_STEP, MOST_STEPS) as usize;
        if let Some(better) =
            self.raised_with_hole(&leaf.patch, raised.min(3 * resolution.degree / 2), raised)
        {
            return better.map(Some);
        }
        let graded = self.graded_cut(region).filter(|_| self.can_split(region));
        if let Some(cut) = graded {
            self.split(*id, region, cut, 0, aim).map(Some)
        } else if raised <= self.most_degree(region) {
            self.grow(child(*id, 2), region.clone(), raised, aim).map(Some)
        } else if self.can_split(region) {
            let cut = self.middle_cut(region, rough_axis(self.setup, leaf, fit));
            self.split(*id, region, cut, resolution.degree.saturating_sub(DEGREES_SAVED_BY_SPLIT), aim)
                .map(Some)
        } else {
            Ok(None)
        }
    }

    fn most_degree(self, region: &Region) -> usize {
        if self.is_at_break(region) {
            self.target.digits() + DEGREES_AT_BREAK
        } else if self.setup.survey.particular.is_some() {
            MOST_TREFFTZ_DEGREE
        } else {
            MOST_DEGREE
        }
    }

    /// Whether the data may break in a region along a curve.
    pub(super) fn is_at_break(self, region: &Region) -> bool {
        let Setup { equation, survey, .. } = self.setup;
        survey.has_curved_break(equation, region.bounds)
    }

    /// Grows both sides of a cut, from this degree or from the least that the tolerance calls for.
    pub(super) fn split(
        self,
        id: u64,
        region: &Region,
        cut: Cut,
        degree: usize,
        aim: Aim,
    ) -> Result<Node, Error> {
        // A cut along a side would leave the region as it is, for ever. The layer of a re-entrant side asks for one.
        let cut = if region.is_cut_by(cut) { cut } else { self.middle_cut(region, Some(cut.axis)) };
        let (regions, [least, most]) =
            (region.split(self.setup.equation, cut), FIRST_DEGREES[self.setup.equation.dim() - 1]);
        let degree = degree.max((2 * (self.target.digits() + 1)).clamp(least, most));
        let grow = |half: usize| self.grow(child(id, half as u64), regions[half].clone(), degree, aim);
        let mut halves = self.setup.threads.map(2, grow).into_iter();
        let mut next = || halves.next().expect("there are two halves");
        Ok(Node::split(cut, [next()?, next()?]))
    }

    /// A patch on the region, or several if it is clear without a solve that one will not do.
    fn grow(self, id: u64, region: Region, degree: usize, aim: Aim) -> Result<Node, Error> {
        let (equation, target) = (self.setup.equation, self.target);
        // The count still holds the patches that are being replaced.
        if self.usage.features.load(Relaxed) > 2 * MAX_FEATURES || time_is_up() {
            return Err(Error::TooLarge);
        }
        let degree = degree.min(self.most_degree(&region));
        let frequencies = Frequencies::of(self.setup, &region, target.highest_eigenvalue)?;
        let frequency = if aim.rounds.is_none() { frequencies.expected() } else { frequencies.wavenumber };
        let layer = Layer::thinnest(equation, &region);
        let needed = if frequency > LEAST_FREQUENCY {
            degree_for(frequency, TRUNCATION * target.tolerance)
        } else {
            0
        };
        let needed = needed.max(layer.as_ref().map_or(0, |layer| layer.degree(target.layer_accuracy)));
        let digits = self.fundamental_digits((DIGITS_PER_DEGREE * degree as f64) as usize);
        let resolution = frequencies.resolution(degree.max(needed.min(MOST_UNSPLIT_DEGREE)), digits);
        if self.can_split(&region) {
            let too_large = || {
                needed > MOST_NEEDED_DEGREE
                    || self.fundamental_count(&region, resolution) > MOST_FUNDAMENTAL
                    || self.has_crowded_corners(&region, resolution)
                    || self.has_crowded_peaks(&region, resolution)
                    || self.has_crowded_fronts(&region, resolution)
            };
            let cut = self
                .needed_cut(&region)
                .or_else(|| self.feature_cut(&region, MOST_CELLS))
                .or_else(|| self.likely_cut(&region, layer.as_ref()));
            if let Some(cut) = cut.or_else(|| too_large().then(|| self.middle_cut(&region, None))) {
                return self.split(id, &region, cut, degree, aim);
            }
        }
        let leaf = self.leaf(id, region, resolution)?;
        let misfit = leaf.misfit * if leaf.patch.space.radial.is_empty() { OVERFIT } else { AT_PEAKS };
        let rounds = aim.rounds.and_then(|rounds| {
            rounds.checked_sub(if self.is_at_break(&leaf.patch.region) { ROUNDS_AT_BREAK } else { 1 })
        });
        if rounds.is_some() && misfit > aim.own_misfit && aim.can_lower(&leaf, misfit) && !time_is_up() {
            let better = self.improve(&leaf, misfit, leaf.own_fit.as_ref(), Aim { rounds, ..aim })?;
            return Ok(better.unwrap_or_else(|| leaf.into()));
        }
        Ok(leaf.into())
    }

    pub(super) fn leaf(self, id: u64, region: Region, resolution: Resolution) -> Result<Leaf, Error> {
        let leaf = Leaf::new(Patch::new(self.setup, id, region, resolution)?, self.setup.threads);
        self.usage.features.fetch_add(leaf.patch.columns(), Relaxed);
        self.usage.spend(leaf.work());
        Ok(leaf)
    }

    /// These digits, or none if the operator's fundamental solution is not among the trial functions.
    pub(super) fn fundamental_digits(self, digits: usize) -> usize {
        let equation = self.setup.equation;
        if equation.dim() == 2 && equation.class == Class::Laplace { digits } else { 0 }
    }

    fn has_crowded_corners(self, region: &Region, resolution: Resolution) -> bool {
        let corners = CornerFunctions::near(self.setup.equation, self.setup.survey, region, resolution);
        corners.len() > 2 && corners.iter().map(CornerFunctions::count).sum::<usize>() > MOST_CORNER_FUNCTIONS
    }

    pub(super) fn has_crowded_peaks(self, region: &Region, resolution: Resolution) -> bool {
        let Setup { equation, survey, .. } = self.setup;
        let peaks = RadialFunctions::of(equation, survey, region, resolution, &mut Stream::new(0, &[]));
        peaks.len() > 1 && peaks.iter().map(RadialFunctions::count).sum::<usize>() > MOST_RADIAL_FUNCTIONS
    }

    pub(super) fn fundamental_count(self, region: &Region, resolution: Resolution) -> usize {
        let Setup { equation, survey, .. } = self.setup;
        FundamentalSolutions::near(equation, survey, region, resolution.digits, &mut Stream::new(0, &[]))
            .count()
    }
}

/// A new id, by a step of Knuth's linear congruential generator with its high bits folded in.
pub fn child(id: u64, number: u64) -> u64 {
    (id ^ (id >> 29)).wrapping_add(number + 1).wrapping_mul(6_364_136_223_846_793_005)
}
