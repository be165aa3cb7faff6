//! The smooth pieces of an outline in the plane.

use std::borrow::Cow;

use super::{Arc, Bounds, Curve, Point, along, difference, distance, dot};

/// An arc that turns by less than this angle is straight to rounding.
const STRAIGHT: f64 = 1e-15;
/// An arc must fall short of a full turn by this angle. Its circle is then at most a million times its chord.
const NEARLY_CLOSED: f64 = 1e-6;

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
    /// A part of one.
    Arc(Box<Arc>),
}

impl Path {
    /// The circular arc from one point through another to a third, which is a segment if they lie in a row in that
    /// order. There is none if they lie in a row in another order, or if two coincide.
    pub fn through(from: Point, through: Point, to: Point) -> Option<Self> {
        let (first, second) = (difference(through, from), difference(to, through));
        // By the theorem of the inscribed angle, the two chords differ by half of the arc's turn.
        let half_turn = (first[0] * second[1] - first[1] * second[0]).atan2(dot(first, second));
        match half_turn.abs() {
            _ if through == from || through == to => None,
            angle if angle < STRAIGHT => Some(Self::Segment { from, to }),
            angle if angle < std::f64::consts::PI - NEARLY_CLOSED => {
                Some(Self::Arc(Box::new(Arc::circular([from, to], half_turn))))
            }
            _ => None,
        }
    }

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
            Self::Arc(arc) => arc.jet(s),
        }
    }

    /// The point at s, and the unit normal there.
    pub fn at(&self, s: f64) -> (Point, Point) {
        let [position, velocity, _] = self.jet(s);
        let speed = dot(velocity, velocity).sqrt();
        (position, [velocity[1] / speed, -velocity[0] / speed, 0.0])
    }

    /// Its first and its last point, unless it is a loop.
    pub fn ends(&self) -> Option<[Point; 2]> {
        (!matches!(self, Self::Loop(_))).then(|| [0.0, 1.0].map(|s| self.jet(s)[0]))
    }

    /// The closed curve on which it lies, unless it is straight.
    pub fn curve(&self) -> Option<&Curve> {
        match self {
            Self::Segment { .. } => None,
            Self::Loop(curve) => Some(curve),
            Self::Arc(arc) => Some(arc.curve()),
        }
    }

    /// Values of s from 0 to 1 with their points. Both coordinates are monotone between them.
    pub fn knots(&self) -> Cow<'_, [(f64, Point)]> {
        match self {
            Self::Segment { from, to } => vec![(0.0, *from), (1.0, *to)].into(),
            Self::Loop(curve) => curve.knots().into(),
            Self::Arc(arc) => arc.knots.points().into(),
        }
    }

    /// The smallest box that holds it.
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.knots().iter().map(|knot| knot.1))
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
            Self::Arc(arc) => arc.knots.crossings(|s| arc.jet(s), axis, level).collect(),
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
            Self::Arc(arc) => arc.nearest(x),
        }
    }

    /// The distance from x.
    pub fn gap(&self, x: Point) -> f64 {
        distance(self.jet(self.nearest(x))[0], x)
    }

    /// Whether it crosses the ray from x to the right an odd number of times.
    pub(super) fn passes_right(&self, x: Point) -> bool {
        match self {
            Self::Segment { from: a, to: b } => {
                (a[1] > x[1]) != (b[1] > x[1]) && (x[1] - a[1]) / (b[1] - a[1]) * (b[0] - a[0]) > x[0] - a[0]
            }
            Self::Loop(curve) => curve.encloses(x),
            Self::Arc(arc) => arc.knots.passes_right(|s| arc.jet(s), x),
        }
    }

    /// The part from one parameter to another, which has these ends. On a loop the second may exceed 1.
    pub(super) fn part(&self, span: [f64; 2], ends: [Point; 2]) -> Self {
        match self {
            Self::Segment { .. } => Self::Segment { from: ends[0], to: ends[1] },
            Self::Loop(curve) => {
                Self::Arc(Box::new(Arc::new(curve.clone(), span[0], span[1] - span[0], ends)))
            }
            Self::Arc(arc) => Self::Arc(Box::new(arc.part(span, ends))),
        }
    }

    /// The same path, on which 1 − s takes the place of s.
    pub(super) fn reversed(&self) -> Self {
        match self {
            Self::Loop(curve) => Self::Loop(curve.reversed()),
            _ => self.part([1.0, 0.0], [1.0, 0.0].map(|s| self.jet(s)[0])),
        }
    }

    /// The same path, with `origin` moved to zero.
    pub(super) fn relative_to(&self, origin: Point) -> Self {
        match self {
            Self::Segment { from, to } => {
                Self::Segment { from: difference(*from, origin), to: difference(*to, origin) }
            }
            Self::Loop(curve) => Self::Loop(curve.relative_to(origin)),
            Self::Arc(arc) => Self::Arc(Box::new(arc.relative_to(origin))),
        }
    }
}

/// About the area within a closed chain of paths: positive if it runs anticlockwise.
pub(super) fn signed_area(chain: &[Path]) -> f64 {
    let origin = chain.first().map_or([0.0; 3], |path| path.jet(0.0)[0]);
    let swept =
        |path: &Path| path.knots().windows(2).map(|pair| turn(origin, pair[0].1, pair[1].1)).sum::<f64>();
    chain.iter().map(swept).sum::<f64>() / 2.0
}

/// Twice the area of the triangle abc: positive if it runs anticlockwise.
pub(super) fn turn(a: Point, b: Point, c: Point) -> f64 {
    let (first, second) = (difference(b, a), difference(c, a));
    first[0] * second[1] - first[1] * second[0]
}
