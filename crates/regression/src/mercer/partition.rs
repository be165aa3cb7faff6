//! Panels on which a density is a polynomial.
//!
//! A panel is halved until its interpolant meets the density at both ends, and at every point of a survey
//! that lies inside. So panels shrink towards kinks, jumps and singularities. Next to an end at which the
//! density is infinite, the last panel takes it for a power of the distance, and integrates that exactly.

use std::sync::LazyLock;

use rflab_core::quadrature::Rule;
use rflab_core::require;
use rflab_core::statistics::{largest, smallest};

use super::polynomials::PANEL;
use crate::Error;

/// An interpolant may miss by this fraction of its panel's largest value. Rounding leaves a few 1e-15.
const RESOLVED: f64 = 1e-13;
/// Or by this fraction of the whole mass, on a panel of at most 1/64 of the side.
const NEGLIGIBLE: f64 = 1e-18;
/// No panel is shorter than this fraction of the side.
const SHORTEST: f64 = 1e-36;
/// At an infinite end, halving stops at this fraction of the distance from 0: closer in, the rounding of the
/// nodes would cost more than a better power gains.
const NEAREST: f64 = 1e-9;
/// A misfit over this fraction of a panel's range is a jump, and no rounding.
const JUMP: f64 = 0.05;
const MOST_PANELS: usize = 4000;

/// Panels that resolve a function on a side.
pub struct Partition {
    pub edges: Vec<f64>,
    /// The function's largest value on each panel.
    pub peaks: Vec<f64>,
    /// The panels' nodes, with the weights times the function.
    pub measure: Rule,
    /// A bound on the part of the integral that the panels do not resolve.
    pub unresolved: f64,
    /// Each end at which the function is infinite, with the factor on the weights of the panels there.
    poles: Vec<(f64, f64)>,
}

/// A function on a panel, as a multiple of distance⁻ᵃ from one end.
struct Power {
    /// The integral, over that of the panel's rule.
    factor: f64,
    /// About how far the panel's integrals of smooth multiples of the function may be off.
    error: f64,
}

impl Power {
    /// From the values at the `far` end, and a half and a quarter of the way there, on a side of length `whole`.
    fn new(f: impl Fn(f64) -> Result<f64, Error>, pole: f64, far: f64, whole: f64) -> Result<Self, Error> {
        let width = (far - pole).abs();
        let [outer, middle, inner] = [1.0, 0.5, 0.25].map(|part| f(pole + part * (far - pole)));
        let (outer, middle, inner) = (outer?, middle?, inner?);
        if outer.min(middle).min(inner) == 0.0 {
            return Ok(Self { factor: 1.0, error: largest([outer, middle, inner]) * width });
        }
        let power = libm::log2(inner / middle);
        let drift = (power - libm::log2(middle / outer)).abs() + f64::EPSILON * (1.0 + pole.abs() / width);
        let rest = (1.0 - power).max(f64::EPSILON);
        // A power that drifts by δ in each octave adds δ/(ln 2 (1 − a)²) of the mass, and the rule misplaces it all.
        let error = outer * width / rest * (2.0 * drift / (rest * rest) + width / whole);
        Ok(Self { factor: 1.0 / (rest * PANEL.on(0.0, 1.0).integrate(|t| libm::pow(t, -power))), error })
    }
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
        let (peaks, measure, poles) = Default::default();
        let mut found = Self { edges: vec![side.0], peaks, measure, unresolved: 0.0, poles };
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
            let noise = (32.0 * spacing / width).min(JUMP) * (peak - smallest(values.iter().copied()));
            let negligible = if 64.0 * width <= whole { NEGLIGIBLE * whole / width } else { 0.0 };
            let mut tolerance = (RESOLVED * peak).max(noise).max(negligible);
            if misfit <= tolerance {
                let inside = points.partition_point(|&x| x < low)..points.partition_point(|&x| x < high);
                misfit = inside.map(|i| miss(points[i], surveyed[i])).fold(misfit, f64::max);
            }
            let (mut shortest, mut pole) = (4.0 * spacing, None);
            if let Some((end, far)) = match ends {
                [None, Some(_)] => Some((low, high)),
                [Some(_), None] => Some((high, low)),
                _ => None,
            } {
                let power = Power::new(&f, end, far, whole)?;
                (misfit, tolerance) = (power.error / width, negligible);
                (shortest, pole) = (NEAREST * end.abs(), Some((end, power.factor)));
            }
            if misfit > tolerance && width > shortest.max(SHORTEST * whole) {
                let middle = low + width / 2.0;
                pending.extend([(middle, high), (low, middle)]);
                continue;
            }
            if misfit > RESOLVED * peak || pole.is_some() {
                found.unresolved += misfit * width;
            }
            let factor = pole.map_or(1.0, |pole| pole.1);
            found.poles.extend(pole);
            found.edges.push(high);
            found.peaks.push(peak);
            found
                .measure
                .weights
                .extend(rule.weights.iter().zip(values).map(|(weight, value)| factor * weight * value));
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

    /// The composite rule on finer panels, to be used on the function times smooth ones.
    pub fn rule(&self, edges: &[f64]) -> Rule {
        let mut rule = PANEL.on_panels(edges);
        for (weights, ends) in rule.weights.chunks_mut(PANEL.nodes.len()).zip(edges.windows(2)) {
            // A pole inside the side has an entry for the panel below it, and then one for that above.
            let below = self.poles.iter().find(|pole| pole.0 == ends[1]);
            let above = self.poles.iter().rfind(|pole| pole.0 == ends[0]);
            if let Some((_, factor)) = below.or(above) {
                weights.iter_mut().for_each(|weight| *weight *= factor);
            }
        }
        rule
    }

    /// The function's interpolant. `None` on a panel that ends at a pole.
    pub fn interpolated(&self, x: f64) -> Option<f64> {
        let place = self.edges[1..self.edges.len() - 1].partition_point(|&edge| edge <= x);
        let (low, high) = (self.edges[place], self.edges[place + 1]);
        let masses = self.measure.weights[place * PANEL.nodes.len()..].iter().zip(&PANEL.weights);
        let values: Vec<f64> = masses.map(|(mass, weight)| 2.0 * mass / (weight * (high - low))).collect();
        let value = interpolate(&values, (x - low) / (high - low) * 2.0 - 1.0).max(0.0);
        self.poles.iter().all(|pole| pole.0 != low && pole.0 != high).then_some(value)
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
        if t == *node {
            return *value;
        }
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
