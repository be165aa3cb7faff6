//! A density that is given as a formula: its checks, and panels on which it is a polynomial.
//!
//! A panel is halved until its interpolant meets the density at both ends, and at every point of a survey
//! that lies inside. So panels shrink towards kinks, jumps and singularities. The survey is a grid, with
//! more points wherever interval arithmetic cannot rule out a peak between those of the grid.

use std::collections::VecDeque;
use std::sync::LazyLock;

use rflab_core::quadrature::Rule;
use rflab_core::require;
use rflab_core::statistics::{largest, smallest};
use rflab_formula::{Enclosure, Interval};

use super::Operator;
use super::polynomials::PANEL;
use crate::Error;

/// The points of the survey along each side, in one dimension and in two.
const SURVEY: [usize; 2] = [1 << 14, 256];
/// An interpolant may miss by this fraction of its panel's largest value. Rounding leaves a few 1e-15.
const RESOLVED: f64 = 1e-13;
/// Or by this fraction of the whole mass, on a panel of at most 1/64 of the side.
const NEGLIGIBLE: f64 = 1e-18;
/// No panel is shorter than this fraction of the side, at which 1/√x has lost 1e-16 of its mass.
const SHORTEST: f64 = 1e-36;
const MOST_PANELS: usize = 4000;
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
    mean: f64,
    peak: f64,
}

/// Equally spaced points inside a side. The irrational offset keeps them off singularities at round numbers.
fn grid((low, high): (f64, f64), count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |i| low + (high - low) * (i as f64 + std::f64::consts::LN_2) / count as f64)
}

/// A point of each box that is finer than the survey's grid, and whose parent is not known to be tame.
fn suspects(operator: Operator, scale: f64) -> Vec<[f64; 2]> {
    let dim = operator.sides.len();
    let (mut found, whole) =
        (Vec::new(), [0, 1].map(|axis| operator.sides.get(axis).copied().unwrap_or_default()));
    let mut pending = VecDeque::from([(whole, 0)]);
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
        }
    }
    found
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
        let (on_grid, suspects) = (values.len(), suspects(operator, finite_peak(&values)));
        values.extend(suspects.iter().copied().map(evaluate));

        let unscaled = Self { operator, suspects, mean: 1.0, peak: finite_peak(&values) };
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

    fn check(&self, [x, y]: [f64; 2], value: f64) -> Result<f64, Error> {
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

/// Panels that resolve a function on a side.
pub struct Partition {
    pub edges: Vec<f64>,
    /// The function's largest value on each panel.
    pub peaks: Vec<f64>,
    /// The panels' nodes, with the weights times the function.
    pub measure: Rule,
    /// A bound on the part of the integral that the panels do not resolve.
    pub unresolved: f64,
}

impl Partition {
    /// The function's mean should be about 1. `points` are those of its survey.
    pub fn new(
        f: impl Fn(f64) -> Result<f64, Error>,
        side: (f64, f64),
        points: &[f64],
    ) -> Result<Self, Error> {
        let surveyed = points.iter().map(|&x| f(x)).collect::<Result<Vec<_>, _>>()?;
        let whole = side.1 - side.0;
        let mut found =
            Self { edges: vec![side.0], peaks: Vec::new(), measure: Rule::default(), unresolved: 0.0 };
        let mut pending = vec![side];
        while let Some((low, high)) = pending.pop() {
            let (rule, width) = (PANEL.on(low, high), high - low);
            let values = rule.nodes.iter().map(|&x| f(x)).collect::<Result<Vec<_>, _>>()?;
            let (peak, spacing) = (largest(values.iter().copied()), f64::EPSILON * low.abs().max(high.abs()));
            let miss =
                |x: f64, value: f64| (interpolate(&values, (x - low) / width * 2.0 - 1.0) - value).abs();
            // The density may be infinite, or 0/0, at an end.
            let ends = [low, high].map(|x| f(x).ok().map(|value| miss(x, value)));
            let mut misfit = largest(ends.map(|miss| miss.unwrap_or(peak)));

            // Rounding a node moves the value by the slope times the spacing of doubles.
            let noise = 32.0 * spacing / width * (peak - smallest(values.iter().copied()));
            let negligible = if 64.0 * width <= whole { NEGLIGIBLE * whole / width } else { 0.0 };
            let tolerance = (RESOLVED * peak).max(noise).max(negligible);
            if misfit <= tolerance {
                let inside = points.partition_point(|&x| x < low)..points.partition_point(|&x| x < high);
                misfit = inside.map(|i| miss(points[i], surveyed[i])).fold(misfit, f64::max);
            }
            // Next to an infinite end, the nodes of a shorter panel would be rounded onto it.
            let shortest = if ends.contains(&None) { 2048.0 } else { 4.0 } * spacing;
            if misfit > tolerance && width > shortest.max(SHORTEST * whole) {
                let middle = low + width / 2.0;
                pending.extend([(middle, high), (low, middle)]);
                continue;
            }
            if misfit > RESOLVED * peak {
                found.unresolved += misfit * width;
            }
            found.edges.push(high);
            found.peaks.push(peak);
            found
                .measure
                .weights
                .extend(rule.weights.iter().zip(values).map(|(weight, value)| weight * value));
            found.measure.nodes.extend(rule.nodes);
            require(
                found.peaks.len() <= MOST_PANELS,
                format_args!(
                    "the density varies too fast: {MOST_PANELS} panels resolve it only up to {}",
                    high as f32
                ),
            )?;
        }
        Ok(found)
    }

    pub fn integral(&self) -> f64 {
        self.measure.weights.iter().sum()
    }
}

/// The polynomial through values at the nodes of [`PANEL`], by the barycentric formula.
fn interpolate(values: &[f64], t: f64) -> f64 {
    static WEIGHTS: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let signs = [1.0, -1.0].into_iter().cycle();
        PANEL.iter().zip(signs).map(|((x, weight), sign)| sign * ((1.0 - x * x) * weight).sqrt()).collect()
    });
    let (mut above, mut below) = (0.0, 0.0);
    for ((node, weight), value) in PANEL.nodes.iter().zip(WEIGHTS.iter()).zip(values) {
        let term = weight / (t - node);
        (above, below) = (above + term * value, below + term);
    }
    above / below
}

/// The unresolved fraction of a mass, which is large only if the density has no finite integral.
pub fn uncertainty(unresolved: f64, mass: f64) -> Result<f64, Error> {
    require(
        unresolved < 1e-2 * mass,
        "the density is too singular to integrate: its integral is infinite, or nearly so",
    )?;
    Ok(unresolved / mass)
}

/// A density on an interval, with its panels.
pub struct Line<'a> {
    density: &'a Density<'a>,
    pub partition: Partition,
    /// The fraction of the mass that the panels do not resolve.
    pub uncertainty: f64,
}

impl<'a> Line<'a> {
    pub fn new(density: &'a Density<'a>) -> Result<Self, Error> {
        let partition = Partition::new(
            |x| density.at([x, 0.0]),
            density.operator.sides[0],
            &density.survey(0, SURVEY[0]),
        )?;
        Ok(Self { density, uncertainty: uncertainty(partition.unresolved, partition.integral())?, partition })
    }

    /// The probability measure as a composite rule on finer panels.
    pub fn measure(&self, edges: &[f64]) -> Result<Rule, Error> {
        let mut rule = PANEL.on_panels(edges);
        for (weight, &x) in rule.weights.iter_mut().zip(&rule.nodes) {
            *weight *= self.density.at([x, 0.0])?;
        }
        let mass: f64 = rule.weights.iter().sum();
        rule.weights.iter_mut().for_each(|weight| *weight /= mass);
        Ok(rule)
    }
}
