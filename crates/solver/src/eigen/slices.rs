//! Spectrum slicing: which eigenvalues to seek from one shift, by a coarse grid's counts.
//!
//! Shift-invert converges if the eigenvalues past those wanted are well apart, as seen from the shift. A spectrum
//! such as −10⁶, 1, 3 therefore needs a shift for each group. Most need only one.

use rflab_core::progress::time_is_up;
use rflab_problem::{Error, Interval};

use super::count::{Counter, Grid, OFF_CENTRE, confinement, least_reaction};
use crate::equation::Equation;

/// By dimension, the cells' width over the local length. At 1 the eigenvalues are up to 8% too low. Coarser cells
/// misplace the shift, and finer ones take longer than the search.
const FINENESS: [f64; 3] = [0.2, 1.0, 1.0];
/// The factor by which a step grows, while a level is being bracketed.
const GROWTH: f64 = 4.0;
/// The steps of such a search. They span the range of doubles, or its digits.
const MOST_STEPS: usize = 600;
const MOST_BISECTIONS: usize = 70;
/// The levels at which the coefficients may prove to have too many features. Each takes up to a second.
const MOST_FAILURES: usize = 6;
/// The top level may have twice the eigenvalues wanted, and this many more. With more, the grid is finer than it need
/// be; with fewer, more levels are tried.
const SPARE: usize = 8;
/// Eigenvalues are located to this fraction of the slice. Each halving costs a count, and a coarser one misplaces the
/// shift.
const ACCURACY: f64 = 0.04;
/// The shift lies this fraction of the slice under its first eigenvalue. Nearer, that one would swamp the others'
/// digits. Farther, the iteration is slow.
const MARGIN: f64 = 0.2;
/// A slice is crowded if this fraction of it, just above, holds `CROWD` eigenvalues more than half as many as itself.
/// With lower bounds there are more slices, each with its own factors; with higher ones the iteration runs out of
/// steps.
const JUST_ABOVE: f64 = 0.1;
const CROWD: usize = 10;
/// A crowded slice is cut at this fraction.
const CUT: f64 = 0.75;

/// One group of eigenvalues.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    /// A level a little under the first.
    pub shift: f64,
    /// About the last.
    pub top: f64,
    /// The number of eigenvalues up to the last, with those of the slices before.
    pub end: usize,
}

/// A grid that resolves all the eigenvalues wanted and one more, with the counts that have been taken on it.
pub struct Slicer {
    grid: Grid,
    /// Ascending levels, with their counts. The first has none under it, and the last more than are wanted.
    counts: Vec<(f64, usize)>,
    wanted: usize,
    /// A lower bound on the spectrum from the maximum principle, or −∞.
    bound: f64,
    /// One from Poincaré's inequality, which is sharp in a box.
    confined: f64,
    /// a/L², for a domain of radius L.
    unit: f64,
}

/// The spacing of the lowest eigenvalues, if the diffusion were alone.
pub fn unit(equation: &Equation) -> f64 {
    let x = equation.global(equation.domain.bounds().at(OFF_CENTRE));
    let a = equation.problem.diffusion.at(x, equation.dim())[0][0] / equation.problem.mass.at(x);
    (if a.is_normal() { a.abs() } else { 1.0 }) / equation.radius().powi(2)
}

impl Slicer {
    /// `None` if no grid within the limits resolves the coefficients.
    pub fn new(counter: &Counter, wanted: usize) -> Result<Option<Self>, Error> {
        let (equation, least) = (counter.equation, least_reaction(counter.equation));
        let (unit, fineness) = (unit(equation), FINENESS[equation.dim() - 1]);
        let (mut low, mut high, mut best) = (f64::NEG_INFINITY, f64::INFINITY, None);
        let (mut step, mut bisections) = (GROWTH * unit.max(f64::EPSILON * least.high.abs()), 0);
        let (mut level, mut failures) = (least.high + step, 0);
        for _ in 0..MOST_STEPS {
            let scales = counter.scales(level);
            failures += usize::from(scales.is_none());
            let grid = scales.map(|scales| counter.grid(&scales, fineness)).transpose()?.flatten();
            match grid.map(|grid| (grid.count(level).0, grid)) {
                Some((count, _)) if count <= wanted => low = level,
                Some((count, grid)) => {
                    (high, best) = (level, Some((level, count, grid)));
                    if count <= 2 * wanted + SPARE {
                        break;
                    }
                }
                None => high = level,
            }
            step *= GROWTH;
            level = match (low.is_finite(), high.is_finite()) {
                (true, true) => (low + high) / 2.0,
                (true, false) => least.high + step,
                _ => high - step.max(high.abs()),
            };
            bisections += usize::from((high - low).is_finite());
            if bisections > MOST_BISECTIONS
                || failures > MOST_FAILURES
                || time_is_up()
                || !(low < level && level < high)
            {
                break;
            }
        }
        let Some((top, count, grid)) = best else { return Ok(None) };
        let under =
            std::iter::successors(Some(unit.max((top - least.high).abs())), |step| Some(GROWTH * step));
        let bottom = under
            .take(MOST_STEPS)
            .map(|step| top.min(least.high) - step / GROWTH)
            .find(|&level| grid.count(level).0 == 0);
        let bound = if counter.robin.is_empty() { least.low } else { f64::NEG_INFINITY };
        let squares = confinement(equation).iter().sum::<f64>() * equation.radius().powi(2);
        let confined = bound + if equation.problem.mass.constant().is_some() { unit * squares } else { 0.0 };
        Ok(bottom.map(|bottom| Self {
            grid,
            counts: vec![(bottom, 0), (top, count)],
            wanted,
            bound,
            confined,
            unit,
        }))
    }

    /// The slice that follows `found` eigenvalues, which lie under `floor`.
    pub fn next(&mut self, found: usize, floor: f64) -> Slice {
        let first = self.locate(found + 1, |own, top| ACCURACY * (top - own.high));
        let width = ACCURACY * (self.top() - first.low);
        let beyond = self.locate(self.wanted + 1, |_, _| width).high;
        // In a long strip the grid's eigenvalues are all too low, by far more than they are apart.
        let (margin, lowest) = (MARGIN * (beyond - first.low), self.locate(1, |_, _| width).low);
        let bias = Some(self.confined - lowest).filter(|bias| *bias > margin).unwrap_or(0.0);
        let mut shift = first.low + bias - margin;
        // The bound itself may be an eigenvalue, as that of the constants is.
        shift = shift
            .max(floor)
            .max(self.bound - if first.low - self.bound > self.unit { 0.0 } else { self.unit });
        let last = self.locate(self.wanted, |_, _| width).high;
        if self.count(last + JUST_ABOVE * (last + bias - shift))
            <= self.wanted + CROWD + (self.wanted - found) / 2
        {
            return Slice {
                shift,
                top: ((last + beyond) / 2.0).min(2.0 * last + bias - shift) + bias,
                end: self.wanted,
            };
        }
        let end = self.count(first.low + CUT * (beyond - first.low)).clamp(found + 1, self.wanted);
        Slice { shift, top: self.locate(end, |_, _| width).high + bias, end }
    }

    /// A level above all the eigenvalues wanted.
    pub fn top(&self) -> f64 {
        self.counts[self.counts.len() - 1].0
    }

    fn count(&self, level: f64) -> usize {
        self.grid.count(level).0
    }

    /// Brackets the grid's eigenvalue with this number, from 1, to a width that may depend on the bracket and the top.
    fn locate(&mut self, number: usize, width: impl Fn(Interval, f64) -> f64) -> Interval {
        let mut bisections = 0;
        loop {
            let above = self.counts.partition_point(|own| own.1 < number).clamp(1, self.counts.len() - 1);
            let bracket = Interval { low: self.counts[above - 1].0, high: self.counts[above].0 };
            if bracket.width() <= width(bracket, self.top()) || bisections == MOST_BISECTIONS || time_is_up()
            {
                return bracket;
            }
            let middle = (bracket.low + bracket.high) / 2.0;
            self.counts.insert(above, (middle, self.count(middle)));
            bisections += 1;
        }
    }
}
