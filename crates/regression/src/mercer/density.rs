//! A density that is given as a formula: its checks, and the points that survey it.
//!
//! The survey is a grid, with more points wherever interval arithmetic cannot rule out a peak between those
//! of the grid.

use std::collections::VecDeque;

use rflab_core::require;
use rflab_formula::{Enclosure, Interval};

use super::Operator;
use crate::Error;

/// The points of the survey along each side, in one dimension and in two.
pub const SURVEY: [usize; 2] = [1 << 14, 256];
/// A formula may be negative by this fraction of its largest value, from rounding at a zero.
const NEGATIVE_ROUNDING: f64 = 1e-14;

/// The most boxes that interval arithmetic examines. A needle takes a few for each halving, and a kink
/// along a curve takes them all.
const MOST_BOXES: usize = 2048;
/// A box may hide a peak if the formula varies by this many times its value on the complex neighbourhood.
const SUSPECT_VARIATION: f64 = 100.0;

/// An operator's density, scaled so that its survey has the mean 1.
pub struct Density<'a> {
    pub operator: Operator<'a>,
    /// Points at which it may have a peak that a grid would miss.
    suspects: Vec<[f64; 2]>,
    /// The x of the least boxes on or near which it may be singular.
    pub singular: Vec<(f64, f64)>,
    mean: f64,
    peak: f64,
}

/// Equally spaced points inside a side. The irrational offset keeps them off singularities at round numbers.
fn grid((low, high): (f64, f64), count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |i| low + (high - low) * (i as f64 + std::f64::consts::LN_2) / count as f64)
}

/// A point of each box that is finer than the survey's grid, and whose parent is not known to be tame.
/// And the x of those that are too small to halve, and may be singular.
fn suspects(operator: Operator, scale: f64) -> (Vec<[f64; 2]>, Vec<(f64, f64)>) {
    let dim = operator.sides.len();
    let (mut found, whole) =
        (Vec::new(), [0, 1].map(|axis| operator.sides.get(axis).copied().unwrap_or_default()));
    let (mut pending, mut singular) = (VecDeque::from([(whole, 0)]), Vec::new());
    for _ in 0..MOST_BOXES {
        let Some((sides, depth)) = pending.pop_front() else { break };
        let point = sides.map(|side| grid(side, 1).sum());
        let fraction = 0.5f64.powi((depth / dim) as i32);
        if fraction * SURVEY[dim - 1] as f64 <= 0.5 {
            found.push(point);
        }
        let mut variables = [Enclosure::from(0.0); 7];
        (0..dim).for_each(|axis| {
            variables[axis] = Enclosure::coordinate(axis, Interval::new(sides[axis].0, sides[axis].1))
        });
        let (enclosure, switches) = operator.density.enclose(&variables);
        let size = scale.max(operator.density.at([point[0], point[1], 0.0]));
        let is_tame = switches.is_empty() && enclosure.variation() <= SUSPECT_VARIATION * size;
        let (low, high) = sides[depth % dim];
        if !is_tame && high - low > 1e-12 * low.abs().max(high.abs()) && fraction > 1e-12 {
            for half in [(low, low.midpoint(high)), (low.midpoint(high), high)] {
                let mut child = sides;
                child[depth % dim] = half;
                pending.push_back((child, depth + 1));
            }
        } else if !enclosure.variation().is_finite() {
            singular.push(sides[0]);
        }
    }
    (found, singular)
}

impl<'a> Density<'a> {
    pub fn new(operator: Operator<'a>) -> Result<Self, Error> {
        let along = |side: &(f64, f64)| grid(*side, SURVEY[operator.sides.len() - 1]);
        let heights: Vec<f64> = operator.sides.get(1).map_or(vec![0.0], |side| along(side).collect());
        let points = along(&operator.sides[0]).flat_map(|x| heights.iter().map(move |&y| [x, y]));
        let evaluate = |point: [f64; 2]| (point, operator.density.at([point[0], point[1], 0.0]));
        let mut values: Vec<([f64; 2], f64)> = points.map(evaluate).collect();
        let finite_peak = |values: &[([f64; 2], f64)]| {
            values.iter().map(|each| each.1).filter(|value| value.is_finite()).fold(0.0, f64::max)
        };
        let (on_grid, (suspects, singular)) = (values.len(), suspects(operator, finite_peak(&values)));
        values.extend(suspects.iter().copied().map(evaluate));

        let unscaled = Self { operator, suspects, singular, mean: 1.0, peak: finite_peak(&values) };
        let checked = values
            .iter()
            .map(|&(point, value)| unscaled.check(point, value))
            .collect::<Result<Vec<_>, _>>()?;
        require(unscaled.peak > 1e-250, "the density is zero on the whole box, as far as can be found")?;
        // A needle may hold all the mass, with none of it on the grid.
        let mean = checked[..on_grid].iter().map(|value| value / on_grid as f64).sum::<f64>();
        Ok(Self { mean: mean.max(1e-15 * unscaled.peak), ..unscaled })
    }

    /// The points of a survey along one axis, ascending, with `count` of them on a grid.
    pub fn survey(&self, axis: usize, count: usize) -> Vec<f64> {
        let suspects = self.suspects.iter().map(|point| point[axis]);
        let mut points: Vec<f64> = grid(self.operator.sides[axis], count).chain(suspects).collect();
        points.sort_by(f64::total_cmp);
        points.dedup();
        points
    }

    /// The scaled density at a point where the formula has this value.
    pub fn check(&self, [x, y]: [f64; 2], value: f64) -> Result<f64, Error> {
        if value.is_finite() && value >= -NEGATIVE_ROUNDING * self.peak {
            return Ok(value.max(0.0) / self.mean);
        }
        let fault = if value.is_finite() { format!("negative ({value:.3e})") } else { "not finite".into() };
        let height =
            if self.operator.sides.len() == 2 { format!(", y = {}", y as f32) } else { String::new() };
        Err(Error::Range(format!("the density is {fault} at x = {}{height}", x as f32)))
    }

    /// Its value, which must be finite and not negative.
    pub fn at(&self, point: [f64; 2]) -> Result<f64, Error> {
        self.check(point, self.operator.density.at([point[0], point[1], 0.0]))
    }
}
