//! Pieces of the boundary on which the diffusion vanishes, as on an axis of symmetry.

use rflab_problem::geometry::{Point, along, difference, dot};
use rflab_problem::{Condition, Problem, Row};

use super::Equation;

/// The diffusion on a piece is compared with that at this depth, as a fraction of the domain.
const DEPTH: f64 = 1e-3;
/// It vanishes if its value is no more than it changes over this many rounding units, at the mean slope down to
/// that depth. With fewer, sin(πx) would not vanish at 1. With far more, a true bore of tiny radius would be lost.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// Where a piece is looked at, as fractions of its bounds.
const SAMPLES: [f64; 5] = [0.03, 0.29, 0.52, 0.76, 0.98];

/// For each piece, whether it has `neumann = 0` and a diffusion that vanishes across it.
pub fn axes(problem: &Problem) -> Vec<bool> {
    let (domain, bounds) = (&problem.domain, problem.domain.bounds());
    let across = |x: Point, normal: Point| {
        Row::flux(&problem.diffusion.at(x, domain.dim()), normal).on_ridge(normal)[1]
    };
    let vanishes = |(x, normal): (Point, Point)| {
        let depth = DEPTH * bounds.radius();
        let within = across(along(x, -depth, normal), normal);
        within > 0.0 && across(x, normal).abs() <= within / depth * ROUNDING * bounds.reach()
    };
    let is_axis = |piece: usize| {
        let surface = &domain.pieces()[piece].surface;
        let sample = |fraction: f64| {
            surface.nearest(surface.bounds().at([fraction, fraction * fraction, 1.0 - fraction]))
        };
        !problem.diffusion.is_constant()
            && matches!(problem.condition(piece), Ok(Condition::Neumann(value)) if value.is_zero())
            && SAMPLES.map(sample).into_iter().all(vanishes)
    };
    (0..domain.pieces().len()).map(is_axis).collect()
}

impl Equation {
    /// The product of the distances to the axes, over the domain's radius. A source that has this factor is smooth
    /// in the body of revolution, and one without it is infinite on the axis.
    pub fn axis_factor(&self, x: Point) -> f64 {
        let axes = self
            .domain
            .pieces()
            .iter()
            .zip(&self.is_axis)
            .filter(|own| *own.1)
            .map(|own| own.0.surface.nearest(x));
        axes.map(|(foot, normal)| (dot(difference(foot, x), normal) / self.radius()).max(f64::EPSILON))
            .product()
    }
}
