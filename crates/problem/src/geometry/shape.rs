//! The shapes of which a domain is made.

use super::path::signed_area;
use super::{Bounds, Curve, Domain, Fault, Part, Path, Point, Surface, distance, extrusion, flat, point};

/// An outline with less area than this, over its radius squared, has none but for rounding.
const NO_AREA: f64 = 1e-14;

/// A region with no holes. [`Domain::new`](super::Domain::new) checks it.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// An interval, a rectangle or a box. Its sides are `x_min`, `x_max`, `y_min` and so on.
    Box {
        /// The least of each of its one to three coordinates.
        min: Vec<f64>,
        /// The greatest of each coordinate.
        max: Vec<f64>,
    },
    /// An interval, a disc or a ball. As an interval, its ends are `x_min` and `x_max`.
    Ball {
        /// Its centre, with one to three coordinates.
        center: Vec<f64>,
        /// Its radius.
        radius: f64,
    },
    /// The vertices of a polygon, in either orientation. Side `1` joins the first to the second.
    /// Two sides that coincide are a slit, and a hole with two vertices is a crack.
    Polygon(Vec<[f64; 2]>),
    /// The inside of a smooth closed curve.
    Curve(Curve),
    /// As a polygon, from its sides, which may be curved. Each starts where the one before it ends.
    Outline(Vec<Path>),
    /// A plane shape, extruded along z. Its ends are `z_min` and `z_max`, and the wall of a disc or a curve is `side`.
    Prism {
        /// The plane shape.
        base: Box<Shape>,
        /// The least and the greatest z.
        z: [f64; 2],
    },
}

impl Shape {
    /// A polygon in which some sides are circular arcs. Each vertex may have a point through which the side after it passes.
    pub fn with_arcs(vertices: &[([f64; 2], Option<[f64; 2]>)]) -> Result<Self, Fault> {
        let corners: Vec<_> = vertices.iter().map(|vertex| vertex.0).collect();
        if vertices.iter().all(|vertex| vertex.1.is_none()) {
            return Ok(Self::Polygon(corners));
        }
        let side = |(side, place): (Path, usize)| match &vertices[place].1 {
            Some(x) => {
                Path::through(side.jet(0.0)[0], point(x), side.jet(1.0)[0]).ok_or(Fault::NoArc(place + 1))
            }
            None => Ok(side),
        };
        sides(&corners).zip(0..).map(side).collect::<Result<_, _>>().map(Self::Outline)
    }

    /// The sides of a polygon or an outline, as they were given. Other shapes have none.
    pub(super) fn sides(&self) -> Vec<Path> {
        match self {
            Self::Polygon(vertices) => sides(vertices).collect(),
            Self::Outline(sides) => sides.clone(),
            _ => Vec::new(),
        }
    }

    /// The pieces of the boundary of a plane shape, with its inside on their left.
    pub fn paths(&self) -> Vec<Path> {
        self.surfaces(false).iter().filter_map(|(_, surface)| surface.path().cloned()).collect()
    }

    /// The number of coordinates.
    pub fn dim(&self) -> usize {
        match self {
            Self::Box { min: x, .. } | Self::Ball { center: x, .. } => x.len(),
            Self::Polygon(_) | Self::Curve(_) | Self::Outline(_) => 2,
            Self::Prism { .. } => 3,
        }
    }

    /// The smallest box that holds the shape.
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Box { min, max } => Bounds { min: point(min), max: point(max) },
            Self::Ball { center, radius } => {
                let corner = |step: f64| point(&center.iter().map(|x| x + step).collect::<Vec<_>>());
                Bounds { min: corner(-radius), max: corner(*radius) }
            }
            Self::Prism { base, z } => base.bounds().between(*z),
            Self::Polygon(vertices) => Bounds::around(vertices.iter().map(|vertex| point(vertex))),
            Self::Curve(curve) => Bounds::around(curve.knots().iter().map(|knot| knot.1)),
            Self::Outline(sides) => {
                Bounds::around(sides.iter().map(Path::bounds).flat_map(|own| [own.min, own.max]))
            }
        }
    }

    /// Whether x is inside. Within rounding of the boundary, either answer may come.
    pub fn encloses(&self, x: Point) -> bool {
        match self {
            Self::Box { min, max } => min.iter().zip(max).zip(x).all(|((min, max), x)| *min < x && x < *max),
            Self::Ball { center, radius } => distance(x, point(center)) < *radius,
            Self::Polygon(vertices) => sides(vertices).filter(|side| side.passes_right(x)).count() % 2 == 1,
            Self::Outline(sides) => sides.iter().filter(|side| side.passes_right(x)).count() % 2 == 1,
            Self::Curve(curve) => curve.encloses(x),
            Self::Prism { base, z } => z[0] < x[2] && x[2] < z[1] && base.encloses(flat(x)),
        }
    }

    /// The same shape, with `origin` moved to zero.
    pub fn relative_to(&self, origin: Point) -> Self {
        let moved = |x: &[f64]| x.iter().zip(origin).map(|(x, origin)| x - origin).collect();
        match self {
            Self::Box { min, max } => Self::Box { min: moved(min), max: moved(max) },
            Self::Ball { center, radius } => Self::Ball { center: moved(center), radius: *radius },
            Self::Polygon(vertices) => {
                Self::Polygon(vertices.iter().map(|[x, y]| [x - origin[0], y - origin[1]]).collect())
            }
            Self::Curve(curve) => Self::Curve(curve.relative_to(flat(origin))),
            Self::Prism { base, z } => {
                Self::Prism { base: Box::new(base.relative_to(flat(origin))), z: z.map(|z| z - origin[2]) }
            }
            Self::Outline(sides) => {
                Self::Outline(sides.iter().map(|side| side.relative_to(origin)).collect())
            }
        }
    }

    /// The pieces of the boundary, each with its name within the shape, if it has one.
    pub(super) fn surfaces(&self, hole: bool) -> Vec<(Option<String>, Surface)> {
        let sign = if hole { -1.0 } else { 1.0 };
        let segment = |from, to, forward: bool| {
            Surface::Path(if forward {
                Path::Segment { from, to }
            } else {
                Path::Segment { from: to, to: from }
            })
        };
        let closed = |curve: &Curve| {
            let oriented = if curve.signed_area() * sign > 0.0 { curve.clone() } else { curve.reversed() };
            vec![(None, Surface::Path(Path::Loop(oriented)))]
        };
        match (self, self.dim()) {
            (Self::Curve(curve), _) => closed(curve),
            (Self::Prism { base, z }, _) => {
                let section = Domain::assemble(vec![Part::new("", Self::clone(base))]);
                let names: Vec<_> =
                    extrusion::names(&section).map(|name| Some(name[1..].to_owned())).collect();
                names.into_iter().zip(extrusion::surfaces(section, *z, hole)).collect()
            }
            (Self::Ball { center, radius }, 2) => closed(&Curve::circle(point(center), *radius)),
            (Self::Ball { center, radius }, 3) => {
                vec![(None, Surface::Sphere { center: point(center), radius: *radius, sign })]
            }
            (Self::Polygon(_) | Self::Outline(_), _) => {
                let sides = self.sides();
                // A crack has no area, and counts as anticlockwise.
                let is_anticlockwise = signed_area(&sides) >= -NO_AREA * self.bounds().radius().powi(2);
                let side = |(side, number): (Path, usize)| {
                    let oriented = if is_anticlockwise == hole { side.reversed() } else { side };
                    (Some(number.to_string()), Surface::Path(oriented))
                };
                sides.into_iter().zip(1..).map(side).collect()
            }
            (_, dim) => {
                let side = |(axis, upper): (usize, bool)| {
                    let (mut bounds, mut normal) = (self.bounds(), [0.0; 3]);
                    let level = if upper { bounds.max[axis] } else { bounds.min[axis] };
                    (bounds.min[axis], bounds.max[axis], normal[axis]) =
                        (level, level, if upper { sign } else { -sign });
                    let surface = match dim {
                        2 => segment(bounds.min, bounds.max, normal[0] > 0.0 || normal[1] < 0.0),
                        _ => Surface::Face { bounds, normal },
                    };
                    (
                        Some(format!("{}_{}", ["x", "y", "z"][axis], if upper { "max" } else { "min" })),
                        surface,
                    )
                };
                (0..dim).flat_map(|axis| [(axis, false), (axis, true)]).map(side).collect()
            }
        }
    }
}

/// The sides of a polygon, in order.
fn sides(vertices: &[[f64; 2]]) -> impl Iterator<Item = Path> {
    let pairs = vertices.iter().zip(vertices.iter().cycle().skip(1));
    pairs.map(|(from, to)| Path::Segment { from: point(from), to: point(to) })
}
