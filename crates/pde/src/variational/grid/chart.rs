//! Maps from a product of intervals and circles onto a domain.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::geometry::{Bounds, Domain, Path, Point, Shape, Surface, along, difference, dot, point};
use crate::variational::Error;
use rflab_core::roots::bisect;

/// A map ξ ↦ x. Each coordinate of ξ lies in [−1, 1], or in [0, 1) if it is periodic.
#[derive(Clone, Debug)]
pub(super) enum Chart {
    /// An interval, a rectangle or a box.
    Box { bounds: Bounds, dim: usize },
    /// A disc or the inside of a curve: the way along a ray from the centre, and the turn.
    Rays { center: Point, rim: Path },
    /// A ball: the way along a radius, the latitude and the turn.
    Ball { center: Point, radius: f64 },
}

/// A chart at one ξ.
pub(super) struct Frame {
    pub x: Point,
    /// The gradient in x of each coordinate of ξ.
    pub gradients: [Point; 3],
    /// The volume in x per volume in ξ.
    pub volume: f64,
}

impl Chart {
    pub fn of(domain: &Domain) -> Result<Self, Error> {
        let dim = domain.dim();
        match (&domain.parts()[0].shape, &domain.pieces()[0].surface) {
            _ if domain.parts().len() > 1 => Err(Error::Domain("has a hole")),
            (Shape::Polygon(_) | Shape::Outline(_), _) => Err(Error::Domain("is a polygon")),
            (Shape::Prism { .. }, _) => Err(Error::Domain("is a prism")),
            (Shape::Ball { center, radius }, _) if dim == 3 => {
                Ok(Self::Ball { center: point(center), radius: *radius })
            }
            (_, Surface::Path(rim @ Path::Loop(curve))) => {
                let center = star_center(rim, domain.bounds(), 64 * (curve.degree() + 4))?;
                Ok(Self::Rays { center, rim: rim.clone() })
            }
            _ => Ok(Self::Box { bounds: domain.bounds(), dim }),
        }
    }

    /// For each coordinate, whether it is periodic.
    pub fn periodic(&self) -> &'static [bool] {
        match self {
            Self::Box { dim, .. } => &[false; 3][..*dim],
            Self::Rays { .. } => &[false, true],
            Self::Ball { .. } => &[false, false, true],
        }
    }

    /// The coordinate that is constant on a piece of the boundary, and its value there.
    pub fn side(&self, piece: usize) -> (usize, f64) {
        match self {
            Self::Box { .. } => (piece / 2, [-1.0, 1.0][piece % 2]),
            _ => (0, 1.0),
        }
    }

    pub fn at(&self, xi: Point) -> Frame {
        let fraction = (1.0 + xi[0]) / 2.0;
        let (x, tangents) = match self {
            Self::Box { bounds, dim } => {
                let tangent = |axis: usize| {
                    let length = if axis < *dim { bounds.half_widths()[axis] } else { 1.0 };
                    std::array::from_fn(|k| if k == axis { length } else { 0.0 })
                };
                (bounds.at(xi.map(|xi| (1.0 + xi) / 2.0)), [0, 1, 2].map(tangent))
            }
            Self::Rays { center, rim } => {
                let [position, velocity, _] = rim.jet(xi[1]);
                let ray = difference(position, *center);
                (
                    along(*center, fraction, ray),
                    [scaled(ray, 0.5), scaled(velocity, fraction), [0.0, 0.0, 1.0]],
                )
            }
            Self::Ball { center, radius } => {
                let ((height, width), (sin, cos)) = ((FRAC_PI_2 * xi[1]).sin_cos(), (TAU * xi[2]).sin_cos());
                let ray = scaled([width * cos, width * sin, height], *radius);
                let north = scaled([-height * cos, -height * sin, width], FRAC_PI_2 * fraction * radius);
                let east = scaled([-sin, cos, 0.0], TAU * fraction * radius * width);
                (along(*center, fraction, ray), [scaled(ray, 0.5), north, east])
            }
        };
        let cofactors = [0, 1, 2].map(|k| cross(tangents[(k + 1) % 3], tangents[(k + 2) % 3]));
        let determinant = dot(tangents[0], cofactors[0]);
        Frame { x, gradients: cofactors.map(|row| scaled(row, 1.0 / determinant)), volume: determinant.abs() }
    }
}

pub(super) fn scaled(vector: Point, factor: f64) -> Point {
    vector.map(|entry| factor * entry)
}

fn cross(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|k| a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3])
}

/// The point that lies deepest behind all tangents of the rim. From there each ray meets the rim once.
fn star_center(rim: &Path, bounds: Bounds, samples: usize) -> Result<Point, Error> {
    let tangents: Vec<(Point, Point)> = (0..samples).map(|k| rim.at(k as f64 / samples as f64)).collect();
    let depth = |center: Point| {
        tangents.iter().map(|&(x, normal)| dot(difference(x, center), normal)).fold(f64::INFINITY, f64::min)
    };
    // The depth is concave, so a search along each axis in the other finds its peak.
    let best_at = |first: f64| bounds.at([first, peak(|second| depth(bounds.at([first, second, 0.0]))), 0.0]);
    let deepest = best_at(peak(|first| depth(best_at(first))));
    // The middle keeps a symmetry, and so needs fewer nodes.
    let center = if depth(bounds.center()) >= 0.9 * depth(deepest) { bounds.center() } else { deepest };
    if depth(center) > 1e-6 * bounds.radius() { Ok(center) } else { Err(Error::Domain("is not star-shaped")) }
}

/// Where a concave function on [0, 1] is greatest, to about 1e-6.
fn peak(f: impl Fn(f64) -> f64) -> f64 {
    const STEP: f64 = 1e-7;
    let [before, after] = bisect([0.0, 1.0], 20, |x| f(x + STEP) > f(x - STEP));
    before.midpoint(after)
}
