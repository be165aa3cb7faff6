//! Where eigenfunctions have died away. In a domain far wider than they are, one patch then takes all of each tail.

use rflab_problem::geometry::Bounds;

use super::lengths::Scale;
use super::spread::{OFF_CENTRE, Spread};
use crate::equation::Equation;

/// The e-foldings beyond those down to the tolerance. A residual is larger than the function by the reaction. With
/// fewer, the tail's patch has to be refined; with more, the inner one is wider.
const SPARE_DECAY: f64 = 5.0;
/// The first step, in widths of the box that holds all wells, and the growth of the steps. Longer steps understate the
/// decay, and shorter ones take more enclosures.
const STEPS: (f64, f64) = (0.03, 1.25);

/// Each axis and level past which the functions under `top` have fallen below the tolerance, by Agmon's distance
/// ∫ √((c − top · mass)/a). A tail that is shorter than the rest is left out.
pub fn tails(equation: &Equation, scales: &[Scale], top: f64, tolerance: f64) -> Vec<(usize, f64)> {
    let wells = scales.iter().filter(|scale| scale.wavenumber > 0.0);
    let (hull, whole) = (
        Bounds::around(wells.flat_map(|scale| [scale.bounds.min, scale.bounds.max])),
        equation.domain.bounds(),
    );
    let reach = |axis: usize, from: f64, to: f64| {
        let (mut level, mut decay, mut step) = (from, 0.0, STEPS.0 * (hull.max[axis] - hull.min[axis]));
        while decay < SPARE_DECAY - tolerance.ln() {
            if !(step > 0.0 && step < (to - level).abs()) {
                return to;
            }
            let (mut slab, next) = (whole, level + step.copysign(to - from));
            (slab.min[axis], slab.max[axis]) = (level.min(next), level.max(next));
            let a = equation.problem.diffusion.at(equation.global(slab.at(OFF_CENTRE)), equation.dim())[axis]
                [axis];
            decay += step * (Spread::of_potential(equation, top, &slab).range.low / a).max(0.0).sqrt();
            (level, step) = (next, STEPS.1 * step);
        }
        level
    };
    let of_axis = |axis: usize| {
        let ends = [(hull.min, whole.min), (hull.max, whole.max)]
            .map(|(from, to)| (reach(axis, from[axis], to[axis]), to[axis]));
        let is_long = move |&(level, end): &(f64, f64)| (end - level).abs() > (ends[1].0 - ends[0].0).abs();
        ends.into_iter().filter(is_long).map(move |(level, _)| (axis, level))
    };
    (0..equation.dim()).flat_map(of_axis).collect()
}
