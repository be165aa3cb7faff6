//! The shapes of which a domain is made.

use super::{Bounds, Curve, Path, Point, Surface, difference, distance, point};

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
    Polygon(Vec<[f64; 2]>),
    /// The inside of a smooth closed curve.
    Curve(Curve),
}

impl Shape {
    /// The number of coordinates.
    pub fn dim(&self) -> usize {
        match self {
            Self::Box { min: x, .. } | Self::Ball { center: x, .. } => x.len(),
            Self::Polygon(_) | Self::Curve(_) => 2,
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
            Self::Polygon(vertices) => Bounds::around(vertices.iter().map(|vertex| point(vertex))),
            Self::Curve(curve) => Bounds::around(curve.knots().iter().map(|knot| knot.1)),
        }
    }

    /// Whether x is inside. Within rounding of the boundary, either answer may come.
    pub fn encloses(&self, x: Point) -> bool {
        match self {
            Self::Box { min, max } => min.iter().zip(max).zip(x).all(|((min, max), x)| *min < x && x < *max),
            Self::Ball { center, radius } => distance(x, point(center)) < *radius,
            Self::Polygon(vertices) => {
                let passes_right = |&(a, b): &(Point, Point)| {
                    (a[1] > x[1]) != (b[1] > x[1])
                        && (x[1] - a[1]) / (b[1] - a[1]) * (b[0] - a[0]) > x[0] - a[0]
                };
                sides(vertices).filter(passes_right).count() % 2 == 1
            }
            Self::Curve(curve) => curve.encloses(x),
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
            Self::Curve(curve) => Self::Curve(curve.relative_to(origin)),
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
            (Self::Ball { center, radius }, 2) => closed(&Curve::circle(point(center), *radius)),
            (Self::Ball { center, radius }, 3) => {
                vec![(None, Surface::Sphere { center: point(center), radius: *radius, sign })]
            }
            (Self::Polygon(vertices), _) => {
                let first = point(&vertices[0]);
                let area: f64 = sides(vertices).map(|(a, b)| turn(first, a, b)).sum();
                let side = |((a, b), number): (_, usize)| {
                    (Some(number.to_string()), segment(a, b, area * sign > 0.0))
                };
                sides(vertices).zip(1..).map(side).collect()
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
pub(super) fn sides(vertices: &[[f64; 2]]) -> impl Iterator<Item = (Point, Point)> {
    vertices.iter().zip(vertices.iter().cycle().skip(1)).map(|(a, b)| (point(a), point(b)))
}

/// Twice the area of the triangle abc: positive if it runs anticlockwise.
pub(super) fn turn(a: Point, b: Point, c: Point) -> f64 {
    let (first, second) = (difference(b, a), difference(c, a));
    first[0] * second[1] - first[1] * second[0]
}
