//! The smooth pieces of a boundary. Normals point out of the domain.

use super::{Bounds, Curve, Point, along, difference, distance, dot};

/// A piece of boundary in the plane, as a function of s ∈ [0, 1], with the domain on its left.
#[derive(Clone, Debug, PartialEq)]
pub enum Path {
    /// A straight side.
    Segment {
        /// The point at s = 0.
        from: Point,
        /// The point at s = 1.
        to: Point,
    },
    /// A circle or another closed curve.
    Loop(Curve),
}

impl Path {
    /// The point at s, and its first and second derivatives in s.
    pub fn jet(&self, s: f64) -> [Point; 3] {
        match self {
            Self::Segment { from, to } => {
                let velocity = difference(*to, *from);
                let position =
                    if s < 0.5 { along(*from, s, velocity) } else { along(*to, s - 1.0, velocity) };
                [position, velocity, [0.0; 3]]
            }
            Self::Loop(curve) => curve.jet(s),
        }
    }

    /// The point at s, and the unit normal there.
    pub fn at(&self, s: f64) -> (Point, Point) {
        let [position, velocity, _] = self.jet(s);
        let speed = dot(velocity, velocity).sqrt();
        (position, [velocity[1] / speed, -velocity[0] / speed, 0.0])
    }

    /// Each s at which the coordinate `axis` crosses `level`.
    ///
    /// # Panics
    /// If the axis exceeds 1.
    pub fn crossings(&self, axis: usize, level: f64) -> Vec<f64> {
        match self {
            Self::Segment { from, to } if (from[axis] > level) == (to[axis] > level) => Vec::new(),
            Self::Segment { from, to } => vec![(level - from[axis]) / (to[axis] - from[axis])],
            Self::Loop(curve) => curve.crossings(axis, level).collect(),
        }
    }

    /// The s of the point nearest to x.
    pub fn nearest(&self, x: Point) -> f64 {
        match self {
            Self::Segment { from, to } => {
                let side = difference(*to, *from);
                (dot(difference(x, *from), side) / dot(side, side)).clamp(0.0, 1.0)
            }
            Self::Loop(curve) => curve.nearest(x),
        }
    }
}

/// Where a piece of boundary lies.
#[derive(Clone, Debug, PartialEq)]
pub enum Surface {
    /// An end of an interval, or a face of a box in three dimensions.
    Face {
        /// The point or the rectangle: a box with no width along the normal.
        bounds: Bounds,
        /// The unit normal.
        normal: Point,
    },
    /// Any piece in two dimensions.
    Path(Path),
    /// A sphere in three dimensions.
    Sphere {
        /// Its centre.
        center: Point,
        /// Its radius.
        radius: f64,
        /// 1 if the domain is inside it, and −1 for a hole.
        sign: f64,
    },
}

impl Surface {
    /// The point of the surface that is nearest to x, and the unit normal there.
    pub fn nearest(&self, x: Point) -> (Point, Point) {
        match self {
            Self::Face { bounds, normal } => (bounds.clamp(x), *normal),
            Self::Path(path) => path.at(path.nearest(x)),
            Self::Sphere { center, radius, sign } => {
                let length = distance(x, *center);
                let ray =
                    if length > 0.0 { difference(x, *center).map(|c| c / length) } else { [1.0, 0.0, 0.0] };
                (along(*center, *radius, ray), ray.map(|c| sign * c))
            }
        }
    }
}
