//! A rule for ∫ profile · jₘ jₙ du over all u > 0, for every pair of degrees of a basis.
//!
//! Far out, jₘ jₙ is the smooth (jₘ jₙ + yₘ yₙ)/2 plus a fast wave. A smooth window fades that wave out,
//! which changes no integral, and the rest takes panels of geometric growth. No weight is negative, so
//! the rule gives a square root of the matrix.

use std::f64::consts::SQRT_2;

use libm::erfc;
use rflab_core::quadrature::Rule;

use crate::galerkin::plan::{Plan, reach};
use crate::{Kernel, Measure};

/// The window is 0 or 1 to rounding at this many standard deviations from its centre.
const WINDOW: f64 = 8.2;
/// A panel spans at most this many radians of the fastest wave.
const MOST_PHASE: f64 = 160.0;
/// The profile falls at most by e to this power across a panel.
const MOST_FALL: f64 = 24.0;
/// e to minus this power is negligible, for twelve digits.
const NEGLIGIBLE: f64 = 38.0;
/// Squares of the rows would underflow below e to minus this power.
const DEEPEST: f64 = 560.0;

/// Ascending frequencies, with weights for jₘ jₙ and, at the last few, for yₘ yₙ.
pub struct FrequencyRule {
    pub nodes: Vec<f64>,
    pub first_kind: Vec<f64>,
    pub second_kind: Vec<f64>,
}

impl FrequencyRule {
    pub fn new(kernel: &Kernel, plan: &Plan) -> Self {
        let top = plan.top as f64;
        let deviation = (4.5 + top / 60.0).min(7.5);
        let fading = 1.25 * top;
        let centre = fading + WINDOW * deviation;
        let Rule { nodes, weights } = panels(kernel, plan, centre + WINDOW * deviation);
        let faded = |u: f64| if u > fading { erfc((centre - u) / (SQRT_2 * deviation)) / 4.0 } else { 0.0 };
        let pairs = || nodes.iter().zip(&weights);
        Self {
            first_kind: pairs().map(|(&u, weight)| weight * (1.0 - faded(u))).collect(),
            second_kind: pairs()
                .filter(|(u, _)| **u > fading)
                .map(|(&u, weight)| weight * faded(u))
                .collect(),
            nodes,
        }
    }
}

/// Gauss panels from 0 to where nothing is left. Waves are resolved up to `smooth`.
fn panels(kernel: &Kernel, plan: &Plan, smooth: f64) -> Rule {
    let (measure, radius, top) = (kernel.measure, kernel.radius, plan.top as f64);
    let fall = |u: f64| -measure.ln_profile(u / radius);
    let (carrier, _) = reach(kernel, plan.degree as f64);
    let negligible = NEGLIGIBLE * plan.effort + 2.0 * plan.level as f64;
    let last_fall = (reach(kernel, top).1 + negligible).min(DEEPEST);
    let unit = (radius * measure.size_at(1.0)).min(1.0);
    let (power, end) = match measure {
        Measure::Sobolev { .. } => (2.0, f64::INFINITY),
        Measure::Exponential { a, .. } => (a, f64::INFINITY),
        Measure::Uniform { band } => (0.0, band * radius),
    };
    // Panels shrink towards a kink at 0, and count for less and less.
    let kink = kernel.dim as f64 + power.min(1.0);
    let is_smooth = power % 2.0 == 0.0 || kernel.dim == 1 && power.fract() == 0.0;
    let first = unit * if is_smooth { 0.25 } else { (-0.7 * negligible / kink).exp() };

    let (mut rule, mut u) = (Rule::default(), 0.0);
    while u < end && fall(u) + (u / top).ln().max(0.0) < last_fall {
        let wavenumber = if u > smooth {
            1.0 - (1.0 - (top / u).powi(2)).sqrt()
        } else if u < 1.5 * carrier {
            2.0 * (plan.degree as f64 / carrier).max(1.0)
        } else {
            2.0
        };
        let ratio = if power > 1.5 && fall(3.0 * u) > 1e-16 { 1.0 + 3.0 / power } else { 3.0 };
        let mut next = (ratio * u).max(first).min(u + MOST_PHASE / wavenumber).min(end);
        while next < end && fall(next) - fall(u) > MOST_FALL {
            next = (u + next) / 2.0;
        }
        let slightness = match (u < unit, u > top) {
            (true, _) => kink * (unit / next).ln(),
            (_, true) if measure.is_heavy_tailed() => (u / top).ln() + fall(u) - fall(top),
            _ => 0.0,
        };
        let base =
            (15.0 * plan.effort + 2.0 * plan.level as f64) * (1.0 - slightness / negligible).clamp(0.2, 1.0);
        let order = base + 0.33 * wavenumber * (next - u) + (fall(next) - fall(u)).min(MOST_FALL) / 4.0;
        let panel = Rule::gauss(order.ceil() as usize).on(u, next);
        rule.nodes.extend(panel.nodes);
        rule.weights.extend(panel.weights);
        u = next;
    }
    rule
}
