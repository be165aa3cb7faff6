//! Points of a region: evenly spread by shifted lattices, and denser towards its sides, as Chebyshev points are.

use rflab_core::chebyshev;
use rflab_core::random::Stream;
use rflab_problem::geometry::{BoundaryPoint, Path, Point, Surface, along, difference, dot};

use super::{Facet, Region};
use crate::equation::Equation;
use crate::sampling::{Measure, direction, lattice, strata};

/// The candidates that are tried for each point wanted. A region that fills less of its bounds is sampled along chords.
const TRIES: usize = 10;
/// The least and the greatest depth of a point under the boundary, in half-widths. On the boundary itself the data
/// may be singular, and deeper down the lattice has points enough.
const DEPTHS: [f64; 2] = [1e-5, 0.15];
/// The distance of a face's outermost points from its edges, as a fraction of the face. An edge has no one normal.
const EDGE_MARGIN: f64 = 1e-5;
/// The points on a face of a box and on a sphere, over (degree + 1)². The traces of polynomials have ½ and 1 times
/// that many dimensions: with fewer points a fit oscillates between them, and more only cost time.
const FACE_DENSITY: f64 = 0.7;
const SPHERE_DENSITY: f64 = 2.0;
/// Likewise the points on a curve as long as a side of the bounds, over the degree.
const CURVE_DENSITY: f64 = 1.3;
/// The points that the shortest facet gets: an open one, and a whole loop, such as a tiny hole.
const LEAST_POINTS: [usize; 2] = [3, 12];

/// A cubic that is close to [`chebyshev::spacing`], and cheaper. Its slope at the ends is not zero, so points keep off the sides.
fn graded(fraction: f64) -> f64 {
    fraction * (0.15 + fraction * (2.55 - 1.7 * fraction))
}

impl Region {
    /// Up to `count` points inside, spread evenly.
    pub fn even_points(&self, equation: &Equation, count: usize, stream: &mut Stream) -> Vec<Point> {
        self.inside(equation, count, |fraction| fraction, stream)
    }

    /// Up to `count` points inside, denser near the bounds.
    pub fn graded_points(&self, equation: &Equation, count: usize, stream: &mut Stream) -> Vec<Point> {
        self.inside(equation, count, graded, stream)
    }

    fn inside(
        &self,
        equation: &Equation,
        count: usize,
        warp: fn(f64) -> f64,
        stream: &mut Stream,
    ) -> Vec<Point> {
        let candidates = lattice(equation.dim(), stream).map(|fractions| self.bounds.at(fractions.map(warp)));
        let mut points: Vec<_> =
            candidates.take(TRIES * count).filter(|&x| self.holds(equation, x)).take(count).collect();
        let on_chord = |[across, y, z]: Point| {
            let through = self.bounds.at([0.0, y, z]);
            let chords = self.chords(equation, 0, through);
            let place = across * chords.len() as f64;
            let [low, high] = chords.get(place as usize)?;
            Some([low + place.fract() * (high - low), through[1], through[2]])
        };
        let missing = count - points.len();
        points
            .extend(lattice(equation.dim(), stream).take(TRIES * missing).filter_map(on_chord).take(missing));
        points
    }

    /// Up to `count` points a little under these points of the boundary.
    pub fn points_under(
        &self,
        equation: &Equation,
        boundary: &[BoundaryPoint],
        count: usize,
        stream: &mut Stream,
    ) -> Vec<Point> {
        let half = self.bounds.half_widths();
        let point = |(fraction, [depth, ..]): (f64, Point)| {
            let above = boundary.get((fraction * boundary.len() as f64) as usize)?;
            let inward = std::array::from_fn(|axis| -above.normal[axis] * half[axis]);
            Some(along(above.x, DEPTHS[1] * depth * depth + DEPTHS[0], inward))
        };
        let candidates = strata(count, stream).zip(lattice(1, stream)).filter_map(point);
        candidates.filter(|&x| self.holds(equation, x)).collect()
    }

    /// Points of every facet, enough for polynomials of this degree on the bounds.
    pub fn boundary_points(
        &self,
        equation: &Equation,
        degree: f64,
        stream: &mut Stream,
    ) -> Vec<BoundaryPoint> {
        self.facets.iter().flat_map(|facet| self.facet_points(equation, facet, degree, 0.0, stream)).collect()
    }

    /// Points of a facet: enough for polynomials of this degree on the bounds, and `extra` more.
    pub fn facet_points(
        &self,
        equation: &Equation,
        facet: &Facet,
        degree: f64,
        extra: f64,
        stream: &mut Stream,
    ) -> Vec<BoundaryPoint> {
        let square = (degree + 1.0).powi(2);
        let places: Vec<_> = match facet.surface(equation) {
            Surface::Face { bounds, normal } if equation.dim() == 1 => vec![(bounds.min, *normal)],
            Surface::Face { bounds, normal } => {
                let axis = normal.iter().position(|&c| c != 0.0).unwrap_or(0);
                let place = |(first, second): (f64, f64)| {
                    let mut fractions = [0.0, first, second].map(chebyshev::spacing);
                    fractions.rotate_right(axis);
                    (bounds.at(fractions), *normal)
                };
                // Errors peak along the edges, which the lattice only comes near.
                let (steps, low, high) = (1 + degree as usize / 2, EDGE_MARGIN, 1.0 - EDGE_MARGIN);
                let rim = (0..steps).map(|step| (step as f64 / steps as f64).max(low));
                let rim = rim.flat_map(|s| [(s, low), (high, s), (1.0 - s, high), (low, 1.0 - s)]);
                let face =
                    strata((FACE_DENSITY * square) as usize, stream).zip(lattice(1, stream).map(|x| x[0]));
                face.chain(rim).map(place).collect()
            }
            Surface::Sphere { center, radius, sign } => {
                let rays = strata((SPHERE_DENSITY * square) as usize, stream).zip(lattice(1, stream));
                let rays = rays.map(|(height, turn)| direction(3, turn[0], height));
                rays.map(|ray| (along(*center, *radius, ray), ray.map(|c| sign * c))).collect()
            }
            Surface::Path(path) => {
                let measure = self.scaled_length(facet, path);
                // A short facet may lie at the rim of the bounds, where polynomials oscillate faster.
                let sides = measure.total() / 2.0;
                let count = (CURVE_DENSITY * degree * sides.max(sides.sqrt()) + extra) as usize
                    + LEAST_POINTS[usize::from(facet.closed)];
                let spacing = if facet.closed { |fraction| fraction } else { chebyshev::spacing };
                strata(count, stream).map(|fraction| path.at(measure.parameter(spacing(fraction)))).collect()
            }
        };
        places.into_iter().map(|(x, normal)| BoundaryPoint { piece: facet.piece, x, normal }).collect()
    }

    /// Length, in the coordinates that make the bounds a square of side 2.
    fn scaled_length(&self, facet: &Facet, path: &Path) -> Measure {
        let (half, outline) = (self.bounds.half_widths(), facet.outline(path));
        let lengths = outline.windows(2).scan(0.0, |sum, pair| {
            let [dx, dy, _] = difference(pair[1].1, pair[0].1);
            let step = [dx / half[0], dy / half[1], 0.0];
            *sum += dot(step, step).sqrt();
            Some((pair[1].0, *sum))
        });
        Measure(std::iter::once((facet.span[0], 0.0)).chain(lengths).collect())
    }
}
