//! The smooth pieces of a boundary. Normals point out of the domain.

use std::sync::Arc;

use super::{Bounds, Domain, Path, Point, along, difference, distance, flat};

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
    /// A path, extruded along z.
    Wall {
        /// The path.
        path: Path,
        /// The least and the greatest z.
        z: [f64; 2],
    },
    /// An end of a prism.
    Cap {
        /// Its part of the plane.
        section: Arc<Domain>,
        /// Its z.
        level: f64,
        /// The normal's component along z.
        sign: f64,
    },
}

/// A point and its normal, moved to this height.
pub fn lifted(([x, y, _], normal): (Point, Point), z: f64) -> (Point, Point) {
    ([x, y, z], normal)
}

impl Surface {
    pub(super) fn relative_to(&self, origin: Point) -> Self {
        let moved = |x: Point| difference(x, origin);
        match self {
            Self::Face { bounds, normal } => Self::Face {
                bounds: Bounds { min: moved(bounds.min), max: moved(bounds.max) },
                normal: *normal,
            },
            Self::Path(path) => Self::Path(path.relative_to(origin)),
            &Self::Sphere { center, radius, sign } => Self::Sphere { center: moved(center), radius, sign },
            Self::Wall { path, z } => {
                Self::Wall { path: path.relative_to(flat(origin)), z: z.map(|z| z - origin[2]) }
            }
            Self::Cap { section, level, sign } => Self::Cap {
                section: Arc::new(section.relative_to(flat(origin))),
                level: level - origin[2],
                sign: *sign,
            },
        }
    }

    /// Its path, if it lies in the plane.
    pub fn path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    /// The smallest box that holds it.
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Face { bounds, .. } => *bounds,
            Self::Path(path) => path.bounds(),
            Self::Wall { path, z } => path.bounds().between(*z),
            Self::Cap { section, level, .. } => section.bounds().between([*level; 2]),
            Self::Sphere { center, radius, .. } => {
                Bounds { min: along(*center, -radius, [1.0; 3]), max: along(*center, *radius, [1.0; 3]) }
            }
        }
    }

    /// A point far from its ends, which does not depend on the side that the domain is on, and the normal there.
    pub fn middle(&self) -> (Point, Point) {
        match self {
            Self::Path(path) => path.at(0.5),
            Self::Wall { path, z } => lifted(path.at(0.5), (z[0] + z[1]) / 2.0),
            _ => self.nearest(self.bounds().center()),
        }
    }

    /// The point of the surface that is nearest to x, and the unit normal there.
    pub fn nearest(&self, x: Point) -> (Point, Point) {
        match self {
            Self::Face { bounds, normal } => (bounds.clamp(x), *normal),
            Self::Path(path) => path.at(path.nearest(x)),
            Self::Wall { path, z } => lifted(path.at(path.nearest(flat(x))), x[2].clamp(z[0], z[1])),
            Self::Cap { section, level, sign } => {
                let within = if section.encloses(flat(x)) { x } else { section.nearest(flat(x)).x };
                lifted((within, [0.0, 0.0, *sign]), *level)
            }
            Self::Sphere { center, radius, sign } => {
                let length = distance(x, *center);
                let ray =
                    if length > 0.0 { difference(x, *center).map(|c| c / length) } else { [1.0, 0.0, 0.0] };
                (along(*center, *radius, ray), ray.map(|c| sign * c))
            }
        }
    }
}
