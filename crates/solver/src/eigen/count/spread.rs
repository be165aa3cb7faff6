//! How far the coefficients vary on a box: by interval arithmetic, or by samples for a closure.

use std::f64::consts::FRAC_PI_2;

use rflab_problem::geometry::{Bounds, Path, Piece, Point, Surface, distance, dot};
use rflab_problem::{Condition, Field, Interval};

use crate::equation::Equation;

/// Boxes are cut and sampled off centre, since features like to sit at round numbers.
pub const OFF_CENTRE: Point = [0.487, 0.521, 0.473];
/// By dimension, the boxes along each axis in which a closure is sampled, at least.
const SCAN: [f64; 3] = [256.0, 16.0, 4.0];
/// A box in which a coefficient is unbounded is bisected at least down to this fraction of the domain. With more, a
/// mode that it binds may be missed; with less, the grid grows.
pub const SINGULAR_WIDTH: f64 = 1e-3;
/// The boxes after which the search for a minimum stops, and the fraction of it that is close enough. A rougher bound
/// only puts the shift lower.
const MINIMUM_BUDGET: usize = 300;
const MINIMUM_ACCURACY: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct Spread {
    pub range: Interval,
    /// The variation on a complex neighbourhood of the box. It is huge if the box may hold a needle.
    pub variation: f64,
    /// The axes on which the field depends, and those along which it is best bisected.
    pub axes: [bool; 3],
    pub steep_axes: [bool; 3],
    /// Whether a switch cuts the box, or nothing is known of switches.
    pub may_break: bool,
}

impl Spread {
    pub fn of(equation: &Equation, field: &Field, bounds: &Bounds) -> Self {
        if let Some(value) = field.constant() {
            return Self {
                range: value.into(),
                variation: 0.0,
                axes: [false; 3],
                steep_axes: [false; 3],
                may_break: false,
            };
        }
        let global = Bounds { min: equation.global(bounds.min), max: equation.global(bounds.max) };
        let Some((enclosure, switches)) = field.enclose(global.coordinates(), [0.0.into(); 3]) else {
            return Self::sampled(equation, field, &global);
        };
        // One monotone switch is a step, which any grid sees. More may be the sides of a thin slab.
        let is_seen = match &switches[..] {
            [switch] => (0..3).any(|axis| switch.function.is_monotone(axis)),
            other => other.is_empty(),
        };
        Self {
            range: enclosure.range(),
            variation: if is_seen { enclosure.variation() } else { f64::INFINITY },
            axes: enclosure.axes(),
            steep_axes: if switches.is_empty() { enclosure.axes_to_bisect() } else { enclosure.axes() },
            may_break: !switches.is_empty(),
        }
    }

    fn sampled(equation: &Equation, field: &Field, global: &Bounds) -> Self {
        let (dim, axes) = (equation.dim(), std::array::from_fn(|axis| axis < equation.dim()));
        if global.radius() * SCAN[dim - 1] > equation.radius() {
            return Self {
                range: Interval::ENTIRE,
                variation: f64::INFINITY,
                axes,
                steep_axes: axes,
                may_break: true,
            };
        }
        let marks: Vec<_> =
            equation.problem.landmarks.iter().copied().filter(|&x| global.contains(x)).collect();
        let vertices = (0..1usize << dim).map(|k| [0, 1, 2].map(|axis| (k >> axis & 1) as f64));
        let points =
            vertices.chain([OFF_CENTRE]).map(|fractions| global.at(fractions)).chain(marks.iter().copied());
        let values = points.map(|x| field.at(x)).filter(|value| value.is_finite()).map(Interval::from);
        let range = values.reduce(Interval::hull).unwrap_or(Interval::ZERO);
        let variation = if marks.is_empty() { range.width() } else { f64::INFINITY };
        Self { range, variation, axes, steep_axes: axes, may_break: true }
    }

    /// That of c − level · mass. Eigenfunctions at this level oscillate where it is negative, and decay elsewhere.
    pub fn of_potential(equation: &Equation, level: f64, bounds: &Bounds) -> Self {
        let [c, mass] = [&equation.problem.reaction, &equation.problem.mass]
            .map(|field| Self::of(equation, field, bounds));
        let by_mass = if level == 0.0 { 0.0 } else { level.abs() * mass.variation };
        Self {
            range: c.range - mass.range * level.into(),
            variation: c.variation + by_mass,
            axes: [0, 1, 2].map(|axis| c.axes[axis] || mass.axes[axis]),
            steep_axes: if by_mass > c.variation { mass.steep_axes } else { c.steep_axes },
            may_break: c.may_break || mass.may_break,
        }
    }

    /// The longest of the box's steep axes, unless another on which the field depends is far longer.
    pub fn axis(&self, bounds: &Bounds) -> usize {
        let half = bounds.half_widths();
        let length = |axis: usize| match (self.steep_axes[axis], self.axes[axis]) {
            (true, _) => half[axis],
            (_, true) => half[axis] / 16.0,
            _ => 0.0,
        };
        (0..3).rev().max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0)
    }
}

/// The halves of a box that may meet the domain.
pub fn halves(equation: &Equation, bounds: &Bounds, axis: usize) -> impl Iterator<Item = Bounds> {
    let (mut halves, level) = ([*bounds; 2], bounds.at(OFF_CENTRE)[axis]);
    (halves[0].max[axis], halves[1].min[axis]) = (level, level);
    halves.into_iter().filter(|half| {
        let (center, half) = (half.center(), half.half_widths());
        equation.domain.encloses(center)
            || distance(equation.domain.nearest(center).x, center) <= dot(half, half).sqrt()
    })
}

/// A lower bound on reaction / mass, which may be −∞, and the least value that was seen. By branch and bound.
pub fn least_reaction(equation: &Equation) -> Interval {
    let lesser = |a: Interval, b: Interval| Interval { low: a.low.min(b.low), high: a.high.min(b.high) };
    if let Some(least) = equation.subdomains.iter().map(least_reaction).reduce(lesser) {
        return least;
    }
    let (problem, whole) = (&equation.problem, equation.domain.bounds());
    let examine = |bounds: Bounds| {
        let [c, mass] = [&problem.reaction, &problem.mass].map(|field| Spread::of(equation, field, &bounds));
        let divisor = if c.range.low < 0.0 { mass.range.low.max(0.0) } else { mass.range.high };
        (c.range.low / divisor, if c.axes == [false; 3] { mass } else { c }.axis(&bounds), bounds)
    };
    let (mut pending, mut seen) = (vec![examine(whole)], f64::INFINITY);
    for _ in 0..MINIMUM_BUDGET {
        pending.sort_by(|a, b| b.0.total_cmp(&a.0));
        let Some(&(bound, axis, bounds)) = pending.last() else { break };
        let x = bounds.at(OFF_CENTRE);
        let x = equation.global(if equation.domain.encloses(x) { x } else { equation.domain.nearest(x).x });
        seen = Some(problem.reaction.at(x) / problem.mass.at(x))
            .filter(|value| value.is_finite())
            .map_or(seen, |value| seen.min(value));
        let is_singular =
            bound == f64::NEG_INFINITY && bounds.half_widths()[axis] <= SINGULAR_WIDTH * equation.radius();
        if is_singular || seen.is_finite() && seen - bound <= MINIMUM_ACCURACY * seen.abs() {
            break;
        }
        pending.pop();
        pending.extend(halves(equation, &bounds, axis).map(examine));
    }
    let seen = if seen.is_finite() { seen } else { 0.0 };
    Interval { low: pending.iter().map(|own| own.0).fold(seen, f64::min), high: seen }
}

/// For each axis, a lower bound on ∫ (∂ᵢu)² / ∫ u²: (π/L)² by Poincaré's inequality, if every chord along it ends at
/// Dirichlet conditions. All are zero unless the diffusion is one number.
pub fn confinement(equation: &Equation) -> Point {
    let (diffusion, half) = (&equation.problem.diffusion, equation.domain.bounds().half_widths());
    std::array::from_fn(|axis| {
        let is_held = |(piece, own): (usize, &Piece)| match &own.surface {
            _ if equation.is_dirichlet(piece) => true,
            _ if !matches!(equation.problem.condition(piece), Ok(Condition::Neumann(_))) => false,
            Surface::Face { normal, .. } => normal[axis] == 0.0,
            Surface::Path(Path::Segment { from, to }) => from[1 - axis] == to[1 - axis],
            _ => false,
        };
        let is_scalar = diffusion.is_constant() && diffusion.fields().len() == 1;
        let holds =
            axis < equation.dim() && is_scalar && equation.domain.pieces().iter().enumerate().all(is_held);
        if holds { (FRAC_PI_2 / half[axis]).powi(2) } else { 0.0 }
    })
}
