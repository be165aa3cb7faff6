//! Points of a region: evenly spread by shifted lattices, and denser towards its sides, as Chebyshev points are.

use rflab_core::chebyshev;
use rflab_core::random::Stream;
use rflab_problem::geometry::points::in_set;
use rflab_problem::geometry::{BoundaryPoint, Path, Point, Surface, along, difference, dot};

use super::{Facet, Region};
use crate::equation::Equation;
use crate::sampling::{Measure, lattice, strata};

/// The least and the greatest depth of a point under the boundary, in half-widths. On the boundary itself the data
/// may be singular, and deeper down the lattice has points enough.
const DEPTHS: [f64; 2] = [1e-5, 0.15];
/// The points on a face of a box and on a sphere, over (degree + 1)². The traces of polynomials have ½ and 1 times
/// that many dimensions: with fewer points a fit oscillates between them, and more only cost time.
const FACE_DENSITY: f64 = 0.7;
const SPHERE_DENSITY: f64 = 2.0;
/// A cap gets this many times the points of a face. Its rim is not that of its bounds, so fewer leave gaps along it.
const CAP_FACES: f64 = 1.4;
/// Likewise the points on a curve as long as a side of the bounds, over the degree.
const CURVE_DENSITY: f64 = 1.3;
/// The points that the shortest facet gets: an open one, and a whole loop, such as a tiny hole. With fewer
/// its condition holds only at the points, and more weigh down a polygon of many sides.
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
        let set = (|x| self.holds(equation, x), |through| self.chords(equation, 0, through));
        in_set((self.bounds, equation.dim()), set, count, warp, stream)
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
        let places: Vec<_> = match facet.surface(equation.on(self.subdomain)) {
            surface @ Surface::Face { .. } if equation.dim() == 1 => vec![surface.middle()],
            surface @ Surface::Sphere { .. } => surface.spread((SPHERE_DENSITY * square) as usize, 0, stream),
            surface @ (Surface::Face { .. } | Surface::Wall { .. } | Surface::Cap { .. }) => {
                let faces = self.faces(surface);
                surface.spread(
                    (FACE_DENSITY * faces * square) as usize,
                    1 + (faces * degree) as usize / 2,
                    stream,
                )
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

    /// How many faces of its bounds a flat surface or a wall is worth, in the points that it needs.
    pub fn faces(&self, surface: &Surface) -> f64 {
        match surface {
            Surface::Wall { path, .. } => {
                let sides =
                    self.scaled_length(&Facet { piece: 0, span: [0.0, 1.0], closed: false }, path).total()
                        / 2.0;
                sides.max(sides.sqrt())
            }
            Surface::Cap { .. } => CAP_FACES,
            _ => 1.0,
        }
    }

    /// Length, in the coordinates that make the bounds a square of side 2.
    pub fn scaled_length(&self, facet: &Facet, path: &Path) -> Measure {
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
