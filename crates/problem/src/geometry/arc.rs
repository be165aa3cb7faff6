//! Parts of circles and of other closed curves.

use std::f64::consts::{FRAC_PI_2, TAU};

use rflab_formula::Enclosure;

use super::knots::Knots;
use super::{Curve, Point, along, difference, distance};

/// A part of a closed curve, as a function of s ∈ [0, 1].
///
/// Points are reckoned from the nearer end. So the ends are exact, and a flat arc with a far centre loses no digits.
#[derive(Clone, Debug, PartialEq)]
pub struct Arc {
    curve: Curve,
    /// The curve's parameter at s = 0, and its change up to s = 1, which may be negative.
    start: f64,
    sweep: f64,
    ends: [Point; 2],
    /// How far rounding has moved the ends apart. It is spread evenly over the arc.
    stretch: Point,
    pub(super) knots: Knots,
}

impl Arc {
    pub(super) fn new(curve: Curve, start: f64, sweep: f64, ends: [Point; 2]) -> Self {
        let stretch = difference(difference(ends[1], ends[0]), curve.chord(start, sweep));
        let arc = Self { curve, start, sweep, ends, stretch, knots: Knots::default() };
        Self { knots: Knots::new(|s| arc.jet(s), arc.curve.degree(), ends[1]), ..arc }
    }

    /// The circular arc between two points that turns by twice this angle, anticlockwise if it is positive.
    pub(super) fn circular(ends: [Point; 2], half_turn: f64) -> Self {
        let [dx, dy, _] = difference(ends[1], ends[0]);
        let radius = distance(ends[0], ends[1]) / (2.0 * half_turn.sin().abs());
        let angle = dy.atan2(dx) - half_turn - FRAC_PI_2.copysign(half_turn);
        let center = along(ends[0], -radius, [angle.cos(), angle.sin(), 0.0]);
        Self::new(Curve::circle(center, radius), angle / TAU, 2.0 * half_turn / TAU, ends)
    }

    /// The curve of which it is a part.
    pub fn curve(&self) -> &Curve {
        &self.curve
    }

    /// The point at s, and its first and second derivatives in s.
    pub fn jet(&self, s: f64) -> [Point; 3] {
        let (end, step) = if s < 0.5 { (0, s) } else { (1, s - 1.0) };
        let chord = self.curve.chord(self.start + end as f64 * self.sweep, step * self.sweep);
        let [_, velocity, acceleration] = self.curve.jet(self.start + s * self.sweep);
        [
            along(self.ends[end], 1.0, along(chord, step, self.stretch)),
            along(self.stretch, self.sweep, velocity),
            acceleration.map(|entry| entry * self.sweep * self.sweep),
        ]
    }

    /// Bounds on the coordinates and on their derivatives, from bounds on s.
    pub(crate) fn enclose(&self, s: Enclosure) -> [[Enclosure; 2]; 2] {
        let [position, velocity] = self.curve.enclose(s * self.sweep + self.start);
        [position, velocity.map(|entry| entry * self.sweep)]
    }

    pub(super) fn nearest(&self, x: Point) -> f64 {
        let s = self.knots.nearest(|s| self.jet(s), x);
        if distance(self.ends[1], x) < distance(self.jet(s)[0], x) { 1.0 } else { s }
    }

    /// The part from one parameter to another, which has these ends.
    pub(super) fn part(&self, [from, to]: [f64; 2], ends: [Point; 2]) -> Self {
        Self::new(self.curve.clone(), self.start + from * self.sweep, (to - from) * self.sweep, ends)
    }

    pub(super) fn relative_to(&self, origin: Point) -> Self {
        let ends = self.ends.map(|end| difference(end, origin));
        Self::new(self.curve.relative_to(origin), self.start, self.sweep, ends)
    }
}
