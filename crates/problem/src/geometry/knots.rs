//! Points of a plane curve between which both coordinates are monotone, and the searches that they bracket.

use std::ops::Range;

use rflab_core::roots::newton;

use super::{Point, difference, distance, dot};

/// The knots for each harmonic. With fewer, a coordinate may turn twice between two. More slow every search.
const PER_HARMONIC: usize = 16;
/// The fewest and the most knots. With the first, a circle's chords keep within 3e-4 of its radius from it.
const COUNTS: [usize; 2] = [128, 8192];
/// A turning point this near to a knot, in the parameter, is that knot. The coordinate differs by its square.
const SAME_KNOT: f64 = 1e-9;

/// Each method takes the curve's `jet`: its point at s ∈ [0, 1], with the first two derivatives.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Knots {
    points: Vec<(f64, Point)>,
    /// For each axis, the stretches of knots along which that coordinate is monotone.
    runs: [Vec<Range<usize>>; 2],
}

impl Knots {
    /// For a curve with this many harmonics, which ends at exactly this point.
    pub fn new(jet: impl Fn(f64) -> [Point; 3], degree: usize, end: Point) -> Self {
        let count = (PER_HARMONIC * degree).clamp(COUNTS[0], COUNTS[1]);
        let jets: Vec<_> = (0..=count).map(|j| j as f64 / count as f64).map(|s| (s, jet(s))).collect();
        let mut points: Vec<_> = jets.iter().map(|(s, jet)| (*s, jet[0])).collect();
        points[count].1 = end;
        for (pair, axis) in jets.windows(2).flat_map(|pair| [(pair, 0), (pair, 1)]) {
            let (before, after) = (pair[0].1[1][axis], pair[1].1[1][axis]);
            if before.signum() != after.signum() {
                let turning = |s: f64| {
                    let [_, velocity, acceleration] = jet(s);
                    (after.signum() * velocity[axis], after.signum() * acceleration[axis])
                };
                let s = newton([pair[0].0, pair[1].0], turning);
                if s - pair[0].0 > SAME_KNOT && pair[1].0 - s > SAME_KNOT {
                    points.push((s, jet(s)[0]));
                }
            }
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let runs = [0, 1].map(|axis| {
            let rises = |knot: usize| points[knot + 1].1[axis] > points[knot].1[axis];
            let last = points.len() - 1;
            let ends: Vec<_> =
                (0..=last).filter(|&k| k == 0 || k == last || rises(k) != rises(k - 1)).collect();
            ends.windows(2).map(|pair| pair[0]..pair[1]).collect()
        });
        Self { points, runs }
    }

    pub fn points(&self) -> &[(f64, Point)] {
        &self.points
    }

    /// Each s at which the coordinate `axis` passes `level`.
    pub fn crossings(
        &self,
        jet: impl Fn(f64) -> [Point; 3],
        axis: usize,
        level: f64,
    ) -> impl Iterator<Item = f64> {
        self.brackets(axis, level).map(move |knot| self.root(&jet, knot, axis, level))
    }

    /// Whether the curve crosses the ray from x to the right an odd number of times.
    pub fn passes_right(&self, jet: impl Fn(f64) -> [Point; 3], x: Point) -> bool {
        let is_right =
            |&knot: &usize| match (self.points[knot].1[0] > x[0], self.points[knot + 1].1[0] > x[0]) {
                (first, second) if first == second => first,
                _ => jet(self.root(&jet, knot, 1, x[1]))[0][0] > x[0],
            };
        self.brackets(1, x[1]).filter(is_right).count() % 2 == 1
    }

    /// The s of the point nearest to x, apart from the end at s = 1.
    pub fn nearest(&self, jet: impl Fn(f64) -> [Point; 3], x: Point) -> f64 {
        let gaps: Vec<f64> = self.points.iter().map(|knot| distance(knot.1, x)).collect();
        let least = gaps.iter().copied().fold(f64::INFINITY, f64::min);
        let slope = |s: f64| {
            let [position, velocity, acceleration] = jet(s);
            let gap = difference(position, x);
            (dot(gap, velocity), dot(velocity, velocity) + dot(gap, acceleration))
        };
        let mut best = (f64::INFINITY, 0.0);
        for (pair, gaps) in self.points.windows(2).zip(gaps.windows(2)) {
            if gaps[0].min(gaps[1]) <= least + distance(pair[0].1, pair[1].1) {
                let (low, high) = (pair[0].0, pair[1].0);
                let s =
                    if slope(low).0 < 0.0 && slope(high).0 > 0.0 { newton([low, high], slope) } else { low };
                let gap = distance(jet(s)[0], x);
                best = if gap < best.0 { (gap, s) } else { best };
            }
        }
        best.1
    }

    /// The knots after which the coordinate `axis` passes `level`.
    fn brackets(&self, axis: usize, level: f64) -> impl Iterator<Item = usize> {
        self.runs[axis].iter().filter_map(move |run| {
            let above = |knot: &(f64, Point)| knot.1[axis] > level;
            let first = above(&self.points[run.start]);
            (first != above(&self.points[run.end])).then(|| {
                run.start + self.points[run.clone()].partition_point(|knot| above(knot) == first) - 1
            })
        })
    }

    fn root(&self, jet: &impl Fn(f64) -> [Point; 3], knot: usize, axis: usize, level: f64) -> f64 {
        let ((low, first), (high, second)) = (self.points[knot], self.points[knot + 1]);
        let sign = (second[axis] - first[axis]).signum();
        let height = |s: f64| {
            let [position, velocity, _] = jet(s);
            (sign * (position[axis] - level), sign * velocity[axis])
        };
        newton([low, high], height)
    }
}
