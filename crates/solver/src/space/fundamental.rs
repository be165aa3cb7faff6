//! Fundamental solutions log r of a Laplacian, with their poles outside a plane domain. They carry the
//! singularities that the solution has just beyond a concave boundary, or inside a hole.

use rflab_core::elementary::ln;
use rflab_core::random::Stream;
use rflab_core::simd::vectorised;
use rflab_problem::geometry::{Path, Point, Surface, along};

use super::{Basis, gather};
use crate::equation::Equation;
use crate::functional::{Functional, are_of_equation};
use crate::region::Region;
use crate::sampling::strata;
use crate::survey::Survey;

/// The greatest depth of a pole, in spacings. The error falls like exp(−π depth/spacing), so deeper poles
/// gain nothing over rounding, and only make the coefficients larger.
const DEPTH: f64 = 7.0;
/// The poles for each digit, along a loop as long as its distance from the singularities: about ln(10)/π.
const LOOP_DENSITY: f64 = 0.7;
/// Likewise along a straight side, where corner functions do most of the work. With fewer poles a level falls short of
/// its digits, and more cost their cube in time.
const SIDE_DENSITY: f64 = 0.4;
/// The most poles along one piece. It only bounds the time of a hopeless case.
const MOST_POLES: f64 = 1e5;
/// A part of the domain that lies this many radii from a patch gives it no poles. Nearer ones need them, and for farther
/// ones they would only be sifted out again.
const FAR_PART: f64 = 2.0;
/// A pole is kept within this many radii of a patch, beyond its depth. Waves do the work of farther ones, and converge
/// slowly without nearer ones.
const REACH: f64 = 0.7;
/// From afar, every second pole does as well, then every fourth, up to this power of two.
const MOST_THINNING: f64 = 8.0;
/// A point this many times as deep as the pole must be outside the domain too, or the pole is near another boundary,
/// whose points would not resolve it. With a larger factor, narrow gaps get no poles.
const CLEARANCE: f64 = 1.3;
/// Straight sides have poles on a whole domain. Beside harmonic polynomials they also do on an isotropic patch whose widths are this
/// fraction of the domain's, and of its own length. A square inclusion then takes one level for three. With them on every
/// patch, NIST's battery takes three times as long.
const LARGE: f64 = 0.4;
/// Where a front meets a boundary whose data do not suit it, u is as at a corner that is rounded on the front's width. Poles
/// crowd towards that place, at this fraction of the length on which the front varies. Deeper ones cannot fit a Gaussian
/// ridge, and shallower ones must be more.
const FRONT_DEPTH: f64 = 0.55;
/// They go on until that length is this many radii of the patch. With less, the waves converge slowly.
const FRONT_REACH: f64 = 1.0;

#[derive(Debug, Default)]
pub struct FundamentalSolutions {
    poles: Vec<Point>,
    /// The entries xx, xy, yy of A⁻¹, scaled to the region.
    metric: [f64; 3],
    /// For each piece of the boundary, the number of poles along all of it.
    pub counts: Vec<usize>,
    /// The piece and the parameter of each further pole, near where a front meets the boundary.
    pub at_fronts: Vec<(usize, f64)>,
}

impl FundamentalSolutions {
    /// Those near a region, for about this many digits, spaced in proportion to the distance to the singularities.
    pub fn near(
        equation: &Equation,
        survey: &Survey,
        region: &Region,
        digits: usize,
        stream: &mut Stream,
    ) -> Self {
        if digits == 0 || equation.dim() != 2 {
            return Self::default();
        }
        let (domain, radius) = (&equation.domain, region.bounds.radius());
        let a = equation.problem.diffusion.at([0.0; 3], 2);
        let scale = (a[0][0] + a[1][1]) * radius * radius;
        let metric = [a[1][1], -(a[0][1] + a[1][0]) / 2.0, a[0][0]].map(|entry| entry / scale);
        let mut solutions = Self { metric, ..Self::default() };
        let is_wanted = |number: usize, (x, normal): (Point, Point), depth: f64| {
            // No residual would see a pole in the domain.
            let is_outside = |factor: &f64| !domain.encloses(along(x, factor * depth, normal));
            let gap = region.gap(along(x, depth, normal));
            gap <= depth.min(radius) + REACH * radius
                && number.is_multiple_of(1 << (gap / depth).max(1.0).log2().min(MOST_THINNING) as u32)
                && [1.0, CLEARANCE].iter().all(is_outside)
        };
        let is_large = survey.particular.is_some()
            && a[0][0] == a[1][1]
            && (0..2).all(|axis| {
                region.bounds.half_widths()[axis] >= LARGE * domain.bounds().half_widths()[axis].max(radius)
            });
        for (piece, continuation) in domain.pieces().iter().zip(survey.continuations(equation)) {
            let Surface::Path(path) = &piece.surface else { continue };
            let length = continuation.measure.total();
            let is_far = domain.parts()[piece.part].shape.bounds().gap(&region.bounds) > FAR_PART * radius;
            let for_each_digit = match path {
                _ if is_far => 0.0,
                Path::Segment { .. } if region.cell != domain.bounds() && !is_large => 0.0,
                Path::Segment { .. } => SIDE_DENSITY * length + SIDE_DENSITY,
                Path::Loop(_) | Path::Arc(_) => LOOP_DENSITY * length,
            };
            let count = (for_each_digit * digits as f64).min(MOST_POLES) as usize;
            for (number, fraction) in strata(count, stream).enumerate() {
                let s = continuation.measure.parameter(fraction);
                let ((x, normal), depth) =
                    (path.at(s), continuation.distance(s) * (DEPTH * length / count as f64).min(1.0));
                if is_wanted(number, (x, normal), depth) {
                    solutions.poles.push(along(x, depth, normal));
                }
            }
            solutions.counts.push(count);
        }
        let pieces = domain.pieces().iter().enumerate();
        for (piece, own) in
            pieces.filter(|(_, own)| own.surface.bounds().gap(&region.bounds) <= REACH * radius)
        {
            let Some((path, measure)) =
                own.surface.path().zip(survey.along_fronts(equation, piece, FRONT_REACH * radius))
            else {
                continue;
            };
            let count = (LOOP_DENSITY * digits as f64 * measure.total() / FRONT_DEPTH) as usize;
            for (number, s) in strata(count, stream).map(|fraction| measure.parameter(fraction)).enumerate() {
                let (x, normal) = path.at(s);
                let depth = FRONT_DEPTH * survey.front_length(x);
                if is_wanted(number, (x, normal), depth) {
                    solutions.poles.push(along(x, depth, normal));
                    solutions.at_fronts.push((piece, s));
                }
            }
        }
        solutions
    }

    pub fn count(&self) -> usize {
        self.poles.len()
    }
}

impl Basis for FundamentalSolutions {
    fn columns(&self) -> usize {
        self.poles.len()
    }

    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        if are_of_equation(functionals) {
            return;
        }
        let [x, y] = [0, 1].map(|axis| gather(functionals, |functional| functional.x[axis]));
        let [along_x, along_y] =
            [0, 1].map(|axis| gather(functionals, |functional| functional.row.gradient[axis]));
        let (value, count, [xx, xy, yy]) =
            (gather(functionals, |functional| functional.row.value), functionals.len(), self.metric);
        vectorised(
            #[inline(always)]
            || {
                let (x, y, value, along_x, along_y) =
                    (&x[..count], &y[..count], &value[..count], &along_x[..count], &along_y[..count]);
                for (pole, column) in self.poles.iter().zip(columns) {
                    for (i, entry) in column[..count].iter_mut().enumerate() {
                        let (dx, dy) = (x[i] - pole[0], y[i] - pole[1]);
                        let (px, py) = (xx * dx + xy * dy, xy * dx + yy * dy);
                        let square = px * dx + py * dy;
                        *entry = value[i] * ln(square) + 2.0 * (along_x[i] * px + along_y[i] * py) / square;
                    }
                }
            },
        );
    }
}
