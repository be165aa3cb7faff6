//! The loop: solve, estimate, mark the patches with the largest residuals, and raise their degrees or split them.
//!
//! The constants here and in the submodules come from experiment. They decide the time and the size of the trial
//! space. None of them enters the estimate, so a poor one can cost a result but cannot pass a wrong one.

mod cuts;
mod direction;
mod edges;
mod fronts;
mod growth;
mod junctions;
mod layers;
mod level;
mod resolution;
mod single;

pub use growth::Usage;
pub use level::{Level, Outcome, Outlook, Study, Target};

use rflab_core::progress::{Stage, time_is_up};

use crate::assemble::Setup;
use crate::factor::Node;
use crate::norms::norm;
use crate::outcome::{Error, LOOSEST, Limit, MAX_FEATURES_AT_BREAK, MAX_LEVELS, MAX_WORK, Shortfall};
use growth::Aim;
use single::Step;

/// The marking threshold: a patch is left alone while another's residual is this many times larger, since least squares
/// spreads one patch's error over its neighbours. Larger refines the innocent, and smaller takes more levels. At 3 the
/// example `waves` takes 13 levels for 10, and at 20 `plate` takes a seventh more operations.
const MARKING_RATIO: f64 = 7.0;
/// The fraction of the tolerance that the next level aims at, so that it does not miss by a hair. At 0.9 the example
/// `flower` takes one more level, and at 0.3 the examples only gain a few features.
const SAFETY: f64 = 0.6;
/// A relative residual under this is mostly rounding. With more, the loop gives up digits that it could have; with
/// less, rounding is named as a stall.
const ROUNDING_RESIDUAL: f64 = 3e-12;
/// A level that leaves more than this fraction of the least estimate so far has stalled. With less, slow but steady
/// progress is cut off; with more, noise passes for progress.
const STALL_RATIO: f64 = 0.7;
/// Above this estimate no level counts as a stall: a feature that is being closed in on shows no progress for long.
/// With less, hopeless problems run on to a limit.
const STALL_ESTIMATE: f64 = 1e-5;
/// The stalls in a row that end the loop: at rounding, and above it. Fewer end it at an unlucky draw, and more only
/// take longer to fail.
const STALLS_AT_ROUNDING: usize = 3;
const STALLS: usize = 6;
/// On a line, the loop also ends once the patches have grown by this factor and this number with no progress. Closing
/// in on a feature adds a few on each level, but rounding noise in the data doubles them. With less, a train of needles
/// is cut off.
const FUTILE: (usize, usize) = (4, 100);
/// In the plane it ends once the operations have grown by this factor and this number, a few seconds, with no progress.
/// With less, a resonance is given up before its mode is resolved; with more, hopeless problems run on to a limit.
const FUTILE_WORK: (f64, f64) = (2.0, 8e10);
/// At a curved break a level aims to lower the estimate at most this many times. A tight tolerance then takes the way
/// of the loose ones, and has their digits when it meets the limit. A slower pace takes more levels, and a faster one
/// overshoots the limit.
const PACE: f64 = 8.0;
/// A stability constant above this is named as the reason. Well-posed problems stay far under it. It changes only the
/// message.
const ILL_CONDITIONED: f64 = 1e5;

/// Makes trees of patches, and improves them.
#[derive(Clone, Copy)]
pub struct Refiner<'a> {
    pub setup: Setup<'a>,
    pub target: Target,
    pub usage: &'a Usage,
}

impl Refiner<'_> {
    /// Solves on ever better trees, until the estimate is within the tolerance or cannot be brought there.
    pub fn adapt<S: Study>(mut self, mut tree: Node, study: &mut S) -> Result<Outcome<S::Found>, Error> {
        let (mut best, mut history) = (None::<Outcome<S::Found>>, History::default());
        let stage = Stage::new("refining", 0);
        loop {
            match (tree.factor(self.setup), best.take()) {
                (Err(Error::TooLarge), Some(best)) => {
                    return Ok(
                        best.judged(self.target, Shortfall::SizeLimit { limit: Limit::Memory, place: None })
                    );
                }
                (work, earlier) => {
                    self.usage.spend(work?);
                    best = earlier;
                }
            }
            self.usage.spend(study.prepare(&mut tree)?);
            let latest = Outcome::new(self.setup, &tree, study.solve(&tree)?);
            self.target = study.target();
            stage.advance(1);
            stage.describe(format!(
                "estimate {:.1e} on {} patches",
                latest.level.estimate,
                latest.level.residuals.len()
            ));
            if latest.level.estimate <= self.target.tolerance {
                return Ok(latest);
            }
            if latest.level.outlook == Outlook::Final {
                return Ok(latest.judged(self.target, Shortfall::Stalled { place: None }));
            }
            let next = history.advance(self, &mut tree, &latest.level)?;
            let better = best.filter(|best| best.level.estimate <= latest.level.estimate).unwrap_or(latest);
            match next {
                Next::Solve => best = Some(better),
                Next::Stop(reason) => return Ok(better.judged(self.target, reason)),
            }
        }
    }
}

/// What follows a level that misses the tolerance.
enum Next {
    Solve,
    Stop(Shortfall),
}

/// What the levels so far have shown.
#[derive(Default)]
struct History {
    levels: usize,
    /// The levels in a row that have not lowered the estimate.
    stalls: usize,
    /// The least estimate since the domain was split, or before that of all.
    least: Option<f64>,
    /// The patches of the last level that did not stall.
    useful_patches: usize,
    /// The operations up to that level.
    useful_work: f64,
    /// The last level, if it had one patch.
    single: Option<Step>,
}

impl History {
    /// Refines the tree, or gives the reason to stop.
    fn advance<T: Sync>(
        &mut self,
        refiner: Refiner,
        tree: &mut Node,
        level: &Level<T>,
    ) -> Result<Next, Error> {
        let is_single = level.residuals.len() == 1;
        let at_rounding =
            norm(level.residuals.iter().copied()) < ROUNDING_RESIDUAL || level.outlook == Outlook::AtRounding;
        let (equation, patches) = (refiner.setup.equation, tree.patches());
        let worst =
            patches.iter().zip(&level.residuals).max_by(|a, b| a.1.total_cmp(b.1)).map(|own| &own.0.region);
        let is_thinnest = equation.dim() < 3 && worst.is_some_and(|region| !refiner.can_split(region));
        let least = self.least.filter(|_| is_single || self.single.is_none()).unwrap_or(f64::INFINITY);
        let may_stall = at_rounding || is_thinnest || !is_single && level.estimate < STALL_ESTIMATE;
        self.stalls = if may_stall && level.estimate > STALL_RATIO * least { self.stalls + 1 } else { 0 };
        if level.estimate <= STALL_RATIO * least {
            (self.useful_patches, self.useful_work) = (patches.len(), refiner.usage.work());
        }
        let is_futile = match equation.dim() {
            1 => patches.len() > FUTILE.0 * self.useful_patches + FUTILE.1,
            2 => refiner.usage.work() > FUTILE_WORK.0 * self.useful_work + FUTILE_WORK.1,
            _ => false,
        };
        (self.levels, self.least) = (self.levels + 1, Some(least.min(level.estimate)));
        let place = worst.filter(|_| !is_single).map(|region| equation.place(region.bounds.center()));
        let past = |limit: Limit| Shortfall::SizeLimit { limit, place };
        let stuck = match (at_rounding, level.stability > ILL_CONDITIONED) {
            (true, true) => Shortfall::IllConditioned { stability: level.stability },
            (true, false) => Shortfall::Rounding,
            _ if equation.dim() == 3 => past(Limit::OnePatch),
            _ if is_thinnest => past(Limit::Thinnest),
            _ => Shortfall::Stalled { place },
        };
        if is_futile || self.stalls >= if at_rounding || is_thinnest { STALLS_AT_ROUNDING } else { STALLS } {
            return Ok(Next::Stop(stuck));
        }
        let is_slow = worst.is_some_and(|region| {
            Refiner { setup: refiner.setup.within(region), ..refiner }.is_at_break(region)
        });
        let features: usize = patches.iter().map(|patch| patch.columns()).sum();
        let limits = [
            (is_slow && features > MAX_FEATURES_AT_BREAK, past(Limit::CurvedBreak)),
            (time_is_up(), Shortfall::TimeLimit),
            (patches.len() > refiner.target.most_patches, past(Limit::Patches(refiner.target.most_patches))),
            (self.levels >= MAX_LEVELS, past(Limit::Levels)),
            (refiner.usage.work() > MAX_WORK, past(Limit::Work)),
        ];
        if let Some((_, reason)) = limits.into_iter().find(|(is_met, _)| *is_met) {
            return Ok(Next::Stop(reason));
        }
        let pace = if is_slow { (level.estimate / PACE).min(LOOSEST) } else { 0.0 };
        let target = Target { tolerance: refiner.target.tolerance.max(pace), ..refiner.target };
        match self.refine(Refiner { target, ..refiner }, tree, level) {
            Ok(true) if time_is_up() => Ok(Next::Stop(Shortfall::TimeLimit)),
            Ok(true) => Ok(Next::Solve),
            Ok(false) => Ok(Next::Stop(stuck)),
            Err(Error::TooLarge) if time_is_up() => Ok(Next::Stop(Shortfall::TimeLimit)),
            Err(Error::TooLarge) if equation.dim() == 3 => Ok(Next::Stop(past(Limit::OnePatch))),
            Err(Error::TooLarge) => Ok(Next::Stop(past(Limit::Features))),
            Err(error) => Err(error),
        }
    }

    /// Replaces the patches with the largest residuals, and says whether any could be.
    fn refine<T: Sync>(
        &mut self,
        refiner: Refiner,
        tree: &mut Node,
        level: &Level<T>,
    ) -> Result<bool, Error> {
        let residuals: Vec<_> = level.residuals.iter().map(|residual| residual * level.scale).collect();
        let allowed = SAFETY * refiner.target.tolerance * level.scale / level.stability;
        let worst = residuals.iter().copied().fold(0.0, f64::max);
        let aim = Aim::new(equidistribute(&residuals, allowed), worst, level.scale);
        let step = tree.as_leaf().map(|leaf| Step { resolution: leaf.patch.resolution, residual: worst });
        let earlier = std::mem::replace(&mut self.single, step);

        let mut nodes: Vec<_> = tree.leaves_mut().into_iter().map(|node| (node, Ok(false))).collect();
        refiner.setup.threads.for_each(&mut nodes, |i, (node, changed)| {
            let (residual, fit) = (residuals[i], level.coefficients[i].as_ref());
            let Some(leaf) = node.as_leaf() else { return };
            let is_marked = residual >= aim.residual.max(worst / MARKING_RATIO) || aim.is_missed_by(leaf);
            if !(is_marked && aim.can_lower(leaf, residual)) {
                return;
            }
            let refiner = Refiner { setup: refiner.setup.within(&leaf.patch.region), ..refiner };
            let better = match step {
                Some(_) => refiner.improve_single(leaf, residual, fit, earlier, aim),
                None if refiner.setup.equation.dim() == 3 => {
                    refiner.improve_single(leaf, residual, fit, None, aim)
                }
                None => refiner.improve(leaf, residual, fit, aim),
            };
            *changed = better.map(|better| better.map(|better| **node = better).is_some());
        });
        let changed =
            nodes.into_iter().try_fold(false, |any, (_, changed)| changed.map(|changed| any || changed))?;
        refiner.usage.recount(tree)?;
        Ok(changed)
    }
}

/// The largest bound on each residual that brings their norm within `allowed`.
fn equidistribute(residuals: &[f64], allowed: f64) -> f64 {
    let mut squares: Vec<_> = residuals.iter().map(|residual| (residual / allowed).powi(2)).collect();
    squares.sort_by(f64::total_cmp);
    let mut left = 1.0;
    for (square, count) in squares.iter().zip((1..=squares.len()).rev()) {
        if square * count as f64 > left {
            return allowed * (left / count as f64).sqrt();
        }
        left -= square;
    }
    allowed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equidistribution_spends_just_what_is_allowed() {
        let residuals = [0.1, 3.0, 0.4, 50.0, 0.0];
        let bound = equidistribute(&residuals, 2.0);
        assert!((norm(residuals.map(|residual| residual.min(bound))) - 2.0).abs() < 1e-14);
    }
}
