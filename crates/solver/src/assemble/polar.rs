//! Points about the peaks of a patch, spread as their functions vary. They count as the cells of the cover do.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use rflab_core::chebyshev::spacing;
use rflab_core::random::Stream;
use rflab_problem::geometry::{Bounds, Point, along, difference, distance};

use super::cells::Share;
use super::collocation::{Draw, Inner};
use crate::sampling::{direction, lattice, strata};
use crate::space::RadialFunctions;

/// The points for each function, and more for a peak with few. They are less even than a lattice on a box.
const OVERSAMPLING: f64 = 2.0;
const SPARE_POINTS: usize = 16;
/// The directions that are tried for a point that misses the patch, before those of its corners. The functions of high
/// degree vary fastest at the greatest distance, and would be unseen there.
const TRIES: usize = 16;

impl Draw<'_> {
    pub(super) fn polar_points(
        &self,
        functions: &RadialFunctions,
        density: f64,
        stream: &mut Stream,
    ) -> Vec<Inner> {
        let (equation, peak, dim) = (self.setup.equation, &functions.peak, self.setup.equation.dim());
        let count = (density * OVERSAMPLING * functions.count() as f64) as usize + SPARE_POINTS;
        let (diagonal, half) =
            (std::array::from_fn(|axis| f64::from(axis < dim)), self.region.bounds.half_widths());
        let corners =
            (0..1 << dim).map(|k| self.region.bounds.at([0, 1, 2].map(|axis| f64::from(k >> axis & 1))));
        let corners = corners.map(|x| difference(x, peak.center).map(|own| own / distance(x, peak.center)));
        let (fractions, range) = (strata(count, stream), functions.range[1]);
        let mut rays = std::iter::repeat_with(|| shuffled_rays(dim, functions.order(), stream)).flatten();
        let point = |fraction: f64| {
            let (radius, slope) = peak.distance(range * spacing(fraction));
            let tries = rays.by_ref().take(TRIES).chain(corners.clone());
            let x =
                tries.map(|ray| along(peak.center, radius, ray)).find(|&x| self.region.holds(equation, x))?;
            // The point stands for a step of t, and so for this fraction of a box with the local length for its half-width.
            let step = slope * range * FRAC_PI_2 * (PI * fraction).sin() / count as f64;
            let (reach, part) = (peak.length_at(x), FRAC_PI_4 * step);
            let bounds = Bounds { min: along(x, -reach, diagonal), max: along(x, reach, diagonal) };
            let volume = part * (0..dim).map(|axis| (reach / half[axis]).min(1.0)).product::<f64>();
            let share = Share { bounds, dirichlet_distance: f64::INFINITY, part, volume, count };
            Some(self.scales.point(x, reach, share))
        };
        fractions.filter_map(point).collect()
    }
}

/// Even directions, as many as the harmonics up to this order, in a random order. On a lattice of the distance and the
/// angle, a harmonic would pass for a ripple of another's profile.
fn shuffled_rays(dim: usize, order: usize, stream: &mut Stream) -> Vec<Point> {
    let count = if dim == 2 { 2 * order + 1 } else { (order + 1).pow(2) };
    let shift = stream.uniform();
    let ray = |(fraction, [turn, ..]): (f64, Point)| {
        direction(dim, if dim == 2 { fraction + shift } else { turn }, fraction)
    };
    let mut rays: Vec<_> = strata(count, stream).zip(lattice(1, stream)).map(ray).collect();
    stream.shuffle(&mut rays);
    rays
}
