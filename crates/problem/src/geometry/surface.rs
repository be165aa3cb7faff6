//! The smooth pieces of a boundary. Normals point out of the domain.

use super::{Bounds, Path, Point, along, difference, distance};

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
    /// Its path, if it lies in the plane.
    pub fn path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    /// The smallest box that holds it.
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Face { bounds, .. } => *bounds,
            Self::Path(path) => path.bounds(),
            Self::Sphere { center, radius, .. } => {
                Bounds { min: along(*center, -radius, [1.0; 3]), max: along(*center, *radius, [1.0; 3]) }
            }
        }
    }

    /// A point far from its ends, which does not depend on the side that the domain is on, and the normal there.
    pub fn middle(&self) -> (Point, Point) {
        match self {
            Self::Path(path) => path.at(0.5),
            _ => self.nearest(self.bounds().center()),
        }
    }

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
