//! The loop: solve, estimate, and enrich or split the patches with the largest residuals.
//!
//! The constants here and in the submodules come from experiment.

mod cuts;
mod direction;
mod growth;
mod resolution;
mod whole;

use rflab_core::dense::Mat;

use super::setting::{Goal, SATURATED_GAIN, Setting};
use super::system::Node;
use super::{Approximation, Error, Shortfall};
use growth::{Aim, Growth, Tally};
use whole::Step;

/// The most levels.
const MAX_LEVELS: usize = 80;
/// The floating-point operations of factoring, after which no further level is started.
const MAX_WORK: f64 = 5e11;
/// For eigenvalues on a line: the patches after which none is. Their work is in iterating, not factoring.
const MAX_LINE_PATCHES: usize = 150;
/// A patch is left alone while another's residual is this many times larger: it may only echo that one.
const ECHO: f64 = 7.0;

/// What one solve on the tree found.
pub struct Level<T> {
    /// For each patch.
    pub coefficients: Vec<Mat<f64>>,
    /// Each patch's residual, over `scale`.
    pub residuals: Vec<f64>,
    /// The size of u.
    pub scale: f64,
    /// About the estimate over the norm of the residuals.
    pub gain: f64,
    /// Never NaN.
    pub estimate: f64,
    /// Whether further levels are of no use, whatever the estimate.
    pub decided: bool,
    pub found: T,
}

/// The level with the least estimate, and why it misses the tolerance if it does.
pub struct Outcome<T> {
    pub level: Level<T>,
    pub approximation: Approximation,
    pub shortfall: Option<Shortfall>,
}

pub fn norm(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |norm, value| value.hypot(norm))
}

/// A size over a scale, where 0/0 is 0 and NaN is infinite.
pub fn relative(size: f64, scale: f64) -> f64 {
    match size / scale {
        _ if size == 0.0 => 0.0,
        ratio if ratio.is_finite() && scale.is_finite() => ratio,
        _ => f64::INFINITY,
    }
}

/// Solves on ever better trees, until the estimate is within the tolerance or cannot be brought there.
pub fn adapt<T: Sync>(
    setting: &mut Setting,
    mut solve: impl FnMut(&mut Setting, &Node) -> Result<Level<T>, Error>,
) -> Result<Outcome<T>, Error> {
    let (tally, tolerance) = (Tally::default(), setting.options.tolerance);
    let growth = Growth { setting, tally: &tally };
    // Where no estimate could be trusted, one rough solve gives a result to go with the reason.
    let (mut tree, hopeless) = match (growth.start(), setting.hidden_jump) {
        (Ok(tree), jump) => {
            (tree, jump.map(|x| Shortfall::DiffusionJumps { x: setting.global(x), dim: setting.dim() }))
        }
        (Err(Error::TooLarge), _) => (growth.rough_start()?, Some(Shortfall::SizeLimit)),
        (Err(error), _) => return Err(error),
    };
    let (mut best, mut progress) = (None::<Outcome<T>>, Progress::default());
    let reason = loop {
        tally.spend(tree.factor(setting)?);
        let mut level = solve(setting, &tree)?;
        if hopeless.is_some() {
            (level.estimate, level.decided) = (f64::INFINITY, false);
        }
        let approximation = Approximation::new(setting, &tree, &level.coefficients);
        let done = level.estimate <= tolerance || level.decided;
        let stop = match hopeless.or(setting.options.plain.map(|_| Shortfall::Plain)) {
            _ if done => Some(Shortfall::Stalled),
            Some(reason) => Some(reason),
            None => progress.advance(Growth { setting, tally: &tally }, &mut tree, &level)?,
        };
        if done || best.as_ref().is_none_or(|best| level.estimate < best.level.estimate) {
            best = Some(Outcome { level, approximation, shortfall: None });
        }
        if let Some(reason) = stop {
            break reason;
        }
    };
    let mut best = best.expect("there is a first level");
    best.shortfall = (best.level.estimate > setting.accepted).then_some(reason);
    Ok(best)
}

/// What the levels so far have shown.
#[derive(Default)]
struct Progress {
    levels: usize,
    /// The levels in a row that have not lowered the estimate.
    stalls: usize,
    /// The least estimate since the domain was split, or before that of all.
    least: Option<f64>,
    /// The last level, if it had one patch.
    whole: Option<Step>,
}

impl Progress {
    /// Refines the tree, or gives the reason to stop.
    fn advance<T: Sync>(
        &mut self,
        growth: Growth,
        tree: &mut Node,
        level: &Level<T>,
    ) -> Result<Option<Shortfall>, Error> {
        let setting = growth.setting;
        let (is_whole, at_rounding) = (
            level.residuals.len() == 1,
            norm(&level.residuals) < 3e-12 || setting.traps && level.gain > SATURATED_GAIN,
        );
        let least = self.least.filter(|_| is_whole || self.whole.is_none()).unwrap_or(f64::INFINITY);
        let may_stall = at_rounding || !is_whole && level.estimate < 1e-5;
        self.stalls = if may_stall && level.estimate > 0.7 * least { self.stalls + 1 } else { 0 };
        (self.levels, self.least) = (self.levels + 1, Some(least.min(level.estimate)));
        let stuck = match (at_rounding, level.gain > 1e5) {
            (true, true) => Shortfall::IllConditioned { gain: level.gain },
            (true, false) => Shortfall::Rounding,
            (false, _) if is_whole && level.estimate.is_finite() => Shortfall::SizeLimit,
            (false, _) => Shortfall::Stalled,
        };
        if self.stalls >= if at_rounding { 3 } else { 6 } {
            return Ok(Some(stuck));
        }
        let is_long =
            setting.dim() == 1 && setting.goal != Goal::Solution && level.residuals.len() > MAX_LINE_PATCHES;
        if is_long || self.levels >= MAX_LEVELS || growth.tally.work() > MAX_WORK {
            return Ok(Some(Shortfall::SizeLimit));
        }
        match self.refine(growth, tree, level) {
            Ok(changed) => Ok((!changed).then_some(stuck)),
            Err(Error::TooLarge) => Ok(Some(Shortfall::SizeLimit)),
            Err(error) => Err(error),
        }
    }

    /// Replaces the patches with the largest residuals, and says whether any could be.
    fn refine<T: Sync>(&mut self, growth: Growth, tree: &mut Node, level: &Level<T>) -> Result<bool, Error> {
        let residuals: Vec<_> = level.residuals.iter().map(|residual| residual * level.scale).collect();
        let allowed = 0.6 * growth.setting.options.tolerance * level.scale / level.gain;
        let worst = residuals.iter().copied().fold(0.0, f64::max);
        let aim = Aim::new(fair_share(&residuals, allowed), worst, level.scale);
        let step = tree.patch().map(|patch| Step { resolution: patch.resolution, residual: worst });
        let earlier = std::mem::replace(&mut self.whole, step);

        let mut leaves: Vec<_> = tree.leaves().into_iter().map(|leaf| (leaf, Ok(false))).collect();
        growth.setting.options.threads.for_each(&mut leaves, |i, (leaf, changed)| {
            let (residual, fit) = (residuals[i], level.coefficients[i].as_ref());
            let marked = residual >= aim.residual.max(worst / ECHO);
            let Some(patch) = leaf.patch().filter(|patch| marked && aim.can_lower(patch, residual)) else {
                return;
            };
            let better = match step {
                Some(_) => growth.improve_whole(patch, residual, fit, earlier, aim),
                None => growth.improve(patch, residual, fit, aim),
            };
            *changed = better.map(|better| better.map(|node| **leaf = node).is_some());
        });
        let changed =
            leaves.into_iter().try_fold(false, |any, (_, changed)| changed.map(|changed| any || changed))?;
        growth.tally.recount(tree)?;
        Ok(changed)
    }
}

/// The largest bound on each residual that brings their norm within `allowed`.
fn fair_share(residuals: &[f64], allowed: f64) -> f64 {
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
