//! Lines cut to a frame, and thinned to what the eye can see, so that files stay small.

use std::collections::HashSet;

use crate::page::Point;

/// The most markers that a series draws.
const MOST_MARKERS: usize = 6000;

pub fn distance(a: Point, b: Point) -> f64 {
    (b.0 - a.0).hypot(b.1 - a.1)
}

pub fn between(a: Point, b: Point, t: f64) -> Point {
    (a.0 + t * (b.0 - a.0), a.1 + t * (b.1 - a.1))
}

pub fn length(points: &[Point]) -> f64 {
    points.windows(2).map(|pair| distance(pair[0], pair[1])).sum()
}

/// The distance from a point to the segment from `a` to `b`.
pub fn off_chord(p: Point, a: Point, b: Point) -> f64 {
    let (dx, dy) = (b.0 - a.0, b.1 - a.1);
    let along = ((p.0 - a.0) * dx + (p.1 - a.1) * dy) / (dx * dx + dy * dy).max(1e-12);
    distance(p, between(a, b, along.clamp(0.0, 1.0)))
}

/// The pieces of a line in the rectangle from the origin to `size` (Liang and Barsky). A point that is
/// not finite is a gap.
pub fn clipped(points: &[Point], size: Point) -> Vec<Vec<Point>> {
    let mut pieces: Vec<Vec<Point>> = Vec::new();
    let mut joined = false;
    for pair in points.windows(2) {
        let (a, b) = (pair[0], pair[1]);
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for (from, to, high) in [(a.0, b.0, size.0), (a.1, b.1, size.1)] {
            let (first, second) = ((-0.01 - from) / (to - from), (high + 0.01 - from) / (to - from));
            (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
        }
        let visible = distance(a, b).is_finite() && enter <= leave;
        match pieces.last_mut() {
            Some(piece) if visible && joined => piece.push(between(a, b, leave)),
            _ if visible => pieces.push(vec![between(a, b, enter), between(a, b, leave)]),
            _ => {}
        }
        joined = visible && leave == 1.0;
    }
    pieces
}

/// The same line to the eye, with fewer points.
pub fn thinned(points: &[Point]) -> Vec<Point> {
    // Of many points that follow each other in a quarter of a pixel, the ends and extremes suffice.
    let mut envelope = Vec::new();
    for run in points.chunk_by(|a, b| (4.0 * a.0).floor() == (4.0 * b.0).floor()) {
        let by_height = |a: &usize, b: &usize| run[*a].1.total_cmp(&run[*b].1);
        let (top, bottom) = ((0..run.len()).min_by(by_height), (0..run.len()).max_by(by_height));
        let kept = (0..run.len()).filter(|&i| {
            run.len() < 8 || i == 0 || i + 1 == run.len() || Some(i) == top || Some(i) == bottom
        });
        envelope.extend(kept.map(|i| run[i]));
    }
    straightened(&envelope)
}

/// Drops the points that lie within a tenth of a pixel of a chord (Douglas and Peucker).
fn straightened(points: &[Point]) -> Vec<Point> {
    let mut kept: Vec<Point> = points.first().copied().into_iter().collect();
    // Starting from short spans bounds the work, which is quadratic in a span's length at worst.
    let last = points.len().saturating_sub(1);
    let mut spans: Vec<_> =
        (0..last).step_by(256).map(|start| (start, last.min(start + 256))).rev().collect();
    while let Some((start, end)) = spans.pop() {
        let (a, b) = (points[start], points[end]);
        match (start + 1..end).map(|i| (off_chord(points[i], a, b), i)).max_by(|p, q| p.0.total_cmp(&q.0)) {
            Some((gap, farthest)) if gap > 0.1 => spans.extend([(farthest, end), (start, farthest)]),
            _ => kept.push(b),
        }
    }
    kept
}

/// The first point in each square of a grid. A marker wider than the squares hides the others. The
/// squares grow while the points are too many for a small file.
pub fn spaced(points: impl Iterator<Item = Point>, mut side: f64) -> Vec<Point> {
    let mut points: Vec<Point> = points.collect();
    loop {
        let mut taken = HashSet::new();
        points.retain(|(x, y)| taken.insert(((x / side) as i64, (y / side) as i64)));
        if points.len() <= MOST_MARKERS {
            return points;
        }
        side *= 1.2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_cut_at_the_frame_and_at_a_gap() {
        let line = [
            (-10.0, 5.0),
            (2.0, 5.0),
            (3.0, 6.0),
            (4.0, f64::INFINITY),
            (5.0, 5.0),
            (5.0, 30.0),
            (9.0, 30.0),
        ];
        let whole =
            |piece: &Vec<Point>| piece.iter().map(|(x, y)| (x.round() as i32, y.round() as i32)).collect();
        let pieces: Vec<Vec<_>> = clipped(&line, (10.0, 10.0)).iter().map(whole).collect();
        assert_eq!(pieces, [vec![(0, 5), (2, 5), (3, 6)], vec![(5, 5), (5, 10)]]);
    }

    #[test]
    fn thinning_keeps_a_spike() {
        let line: Vec<Point> =
            (0..100_000).map(|i| (f64::from(i) / 300.0, if i == 777 { 9.0 } else { 0.0 })).collect();
        let thin = thinned(&line);
        assert!(thin.len() < 20 && thin.contains(&line[777]), "{thin:?}");
    }
}
