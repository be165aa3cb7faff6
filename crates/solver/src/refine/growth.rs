//! Makes patches, and replaces those that fall short by richer or smaller ones.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use rflab_core::dense::MatRef;
use rflab_core::random::Stream;

use super::cuts::Cut;
use super::resolution::{Frequencies, degree_for};
use crate::region::Region;
use crate::setting::Setting;
use crate::space::{CornerFunctions, Resolution, Sources};
use crate::system::{Node, Patch};
use crate::{Error, MAX_FEATURES};

/// A residual, relative to u and the data, that refinement cannot lower.
const ROUNDING: f64 = 2e-15;
/// The highest degree to which a patch among others is raised.
const MOST_DEGREE: usize = 28;
/// The most sources of a patch among others.
const MOST_SOURCES: usize = 250;

/// The most corner functions of a patch among others, unless it has only one or two corners.
const MOST_CORNER_FUNCTIONS: usize = 450;

/// What has been used. Only totals matter, so the order in which threads add to it does not.
#[derive(Default)]
pub struct Tally {
    /// Those in the tree, and those made since it was last counted.
    features: AtomicUsize,
    work: AtomicU64,
}

impl Tally {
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

    pub fn new(wanted: f64, worst: f64, scale: f64) -> Self {
        let residual = wanted.max(ROUNDING * scale).min(0.7 * worst);
        Self { residual, scale, own_misfit: residual.max(1e-4 * worst), rounds: Some(6) }
    }

    pub fn can_lower(&self, patch: &Patch, residual: f64) -> bool {
        residual.is_finite() && residual > ROUNDING * (self.scale + patch.load)
    }

    /// The digits by which a residual is too large, with a margin.
    pub fn lacking(&self, residual: f64) -> f64 {
        (residual / self.residual).log10() + 0.2
    }

    /// The digits that a degree has gained so far. They start only once it has passed the frequency.
    pub fn rate(&self, Resolution { degree, frequency, .. }: Resolution, residual: f64) -> f64 {
        (0.8 * (self.scale / residual).log10() / (degree as f64 - 0.8 * frequency).max(3.0)).clamp(0.02, 0.6)
    }
}

#[derive(Clone, Copy)]
pub struct Growth<'a> {
    pub setting: &'a Setting<'a>,
    pub tally: &'a Tally,
}

impl Growth<'_> {
    /// Raises a patch's degree if that is likely to be enough, and else splits it.
    pub fn improve(
        self,
        patch: &Patch,
        residual: f64,
        fit: MatRef<f64>,
        aim: Aim,
    ) -> Result<Option<Node>, Error> {
        let (Patch { id, region, .. }, degree) = (patch, patch.resolution.degree);
        let steps = aim.lacking(residual) / aim.rate(patch.resolution, residual);
        let raised = degree + steps.ceil().clamp(2.0, 1e3) as usize;
        if raised <= MOST_DEGREE {
            self.grow(child(*id, 2), region.clone(), raised, aim).map(Some)
        } else if region.can_split(self.setting) {
            let cut = region.middle_cut(self.setting, patch.rough_axis(self.setting, residual, fit));
            self.split(*id, region, cut, degree.saturating_sub(4), aim).map(Some)
        } else {
            Ok(None)
        }
    }

    /// Grows both sides of a cut, from this degree or from the least that the tolerance calls for.
    pub fn split(self, id: u64, region: &Region, cut: Cut, degree: usize, aim: Aim) -> Result<Node, Error> {
        let (regions, least) = (
            region.split(self.setting, cut.axis, cut.level),
            (2 * self.digits() + 2).clamp(if self.setting.dim() == 1 { 20 } else { 14 }, 22),
        );
        let grow =
            |half: usize| self.grow(child(id, half as u64), regions[half].clone(), degree.max(least), aim);
        let mut halves = self.setting.options.threads.map(2, grow).into_iter();
        let mut next = || halves.next().expect("there are two halves");
        Ok(Node::split(cut.axis, cut.level, [next()?, next()?]))
    }

    /// A patch on the region, or several if it is plain without a solve that one will not do.
    fn grow(self, id: u64, region: Region, degree: usize, aim: Aim) -> Result<Node, Error> {
        let setting = self.setting;
        if self.tally.features.load(Relaxed) > 2 * MAX_FEATURES {
            return Err(Error::TooLarge);
        }
        let (frequencies, layer) = (Frequencies::of(setting, &region)?, region.layer(setting));

        let frequency = if aim.rounds.is_none() { frequencies.expected() } else { frequencies.wavenumber };

        let needed =
            if frequency > 2.0 { degree_for(frequency, 0.03 * setting.options.tolerance) } else { 0 };
        let needed = needed.max(layer.as_ref().map_or(0, |layer| layer.degree(setting)));
        let resolution = frequencies.resolution(degree.max(needed.min(40)), self.sources(3 * degree / 5));
        if region.can_split(setting) {
            let too_large = || {
                needed > MOST_DEGREE + 6
                    || self.source_count(&region, resolution) > MOST_SOURCES
                    || self.has_crowded_corners(&region, resolution)
            };
            let cut = region.needed_cut(setting).or_else(|| region.likely_cut(setting, layer));
            if let Some(cut) = cut.or_else(|| too_large().then(|| region.middle_cut(setting, None))) {
                return self.split(id, &region, cut, degree, aim);
            }
        } else if setting.dim() == 1
            && setting.has_rough_diffusion(region.bounds.min[0], region.bounds.max[0])
        {
            // A jump within a patch would show in no residual.
            return Err(Error::TooLarge);
        }
        let patch = self.patch(id, region, resolution)?;
        // On its own points a fit looks about three times better than it is.
        let misfit = 3.0 * patch.misfit();
        let rounds = aim.rounds.and_then(|rounds| rounds.checked_sub(1));
        if rounds.is_some() && misfit > aim.own_misfit && aim.can_lower(&patch, misfit) {
            let better = self.improve(&patch, misfit, patch.own_fit().as_ref(), Aim { rounds, ..aim })?;
            return Ok(better.unwrap_or_else(|| Node::leaf(patch)));
        }
        Ok(Node::leaf(patch))
    }

    pub fn patch(self, id: u64, region: Region, resolution: Resolution) -> Result<Patch, Error> {
        let patch = Patch::new(self.setting, id, region, resolution)?;
        self.tally.features.fetch_add(patch.columns(), Relaxed);
        self.tally.spend(patch.work);
        Ok(patch)
    }

    /// The digits that the tolerance asks for.
    pub fn digits(self) -> usize {
        (-self.setting.options.tolerance.log10()).round().clamp(3.0, 14.0) as usize
    }

    /// Sources for these digits, or none if the operator has no sources that we know.
    pub fn sources(self, digits: usize) -> usize {
        if self.setting.dim() == 2 && self.setting.is_laplacian() { digits } else { 0 }
    }

    fn has_crowded_corners(self, region: &Region, resolution: Resolution) -> bool {
        let corners = CornerFunctions::near(self.setting, region, resolution);
        corners.len() > 2 && corners.iter().map(CornerFunctions::count).sum::<usize>() > MOST_CORNER_FUNCTIONS
    }

    pub fn source_count(self, region: &Region, resolution: Resolution) -> usize {
        Sources::new(self.setting, region, resolution.sources, &mut Stream::new(0, &[])).count()
    }
}

/// A new id, by a step of a linear congruential generator with its high bits folded in.
pub fn child(id: u64, number: u64) -> u64 {
    (id ^ (id >> 29)).wrapping_add(number + 1).wrapping_mul(6_364_136_223_846_793_005)
}
