//! Where two paths meet. Points within `slack` of each other count as one.

use rflab_core::roots::bisect;

use super::{Path, Point, along, difference, distance, dot};

/// Enough to take an interval of the parameter down to rounding.
const HALVINGS: usize = 60;

/// Whether two paths are the same but for their direction, and if so, whether that is the same too.
pub(super) fn coincide(first: &Path, second: &Path, slack: f64) -> Option<bool> {
    let lies_on =
        |a: &Path, b: &Path| [0.0, 0.31, 0.5, 0.77, 1.0].iter().all(|&s| b.gap(a.jet(s)[0]) <= slack);
    (lies_on(first, second) && lies_on(second, first)).then(|| {
        let (x, normal) = first.at(0.5);
        dot(normal, second.at(second.nearest(x)).1) > 0.0
    })
}

/// The points at which two paths cross or touch. Ends may be left out, and so are stretches that they share.
pub(super) fn crossings(first: &Path, second: &Path, slack: f64) -> Vec<Point> {
    let spacing = |path: &Path| path.bounds().radius() / path.knots().len() as f64;
    match (first.curve(), second.curve()) {
        (None, None) => Vec::from_iter(of_segments(first, second, slack)),
        (Some(_), Some(_)) if spacing(second) < spacing(first) => along_curve(second, first, slack),
        (Some(_), _) => along_curve(first, second, slack),
        (None, _) => along_curve(second, first, slack),
    }
}

/// Those points, and each end of one path that lies on the other.
pub(super) fn contacts(first: &Path, second: &Path, slack: f64) -> Vec<Point> {
    let mut points = crossings(first, second, slack);
    for (own, other) in [(first, second), (second, first)] {
        points.extend(own.ends().into_iter().flatten().filter(|&end| other.gap(end) <= slack));
    }
    points
}

/// How far x lies to the right of a path, which goes on along its tangents at its ends. Also the distance, and the normal.
fn offset(path: &Path, x: Point) -> (f64, f64, Point) {
    let (foot, normal) = path.at(path.nearest(x));
    (dot(difference(x, foot), normal), distance(x, foot), normal)
}

fn of_segments(first: &Path, second: &Path, slack: f64) -> Option<Point> {
    let straddles = |own: &Path, other: &Path| {
        let [a, b] = own.ends()?.map(|end| offset(other, end).0);
        (a.min(b) < -slack && a.max(b) > slack).then(|| own.jet(a / (a - b))[0])
    };
    // The shorter one rounds its points less.
    let [a, b] = [straddles(first, second)?, straddles(second, first)?];
    Some(if first.bounds().radius() < second.bounds().radius() { a } else { b })
}

/// Follows the offset from the other path, from knot to knot. It has a zero where they cross, and an extreme that is
/// zero where they touch.
fn along_curve(curved: &Path, other: &Path, slack: f64) -> Vec<Point> {
    let station = |s: f64| {
        let [x, velocity, _] = curved.jet(s);
        let (offset, gap, normal) = offset(other, x);
        Station { s, x, offset, gap, rises: dot(velocity, normal) > 0.0 }
    };
    let knots: Vec<_> = curved.knots().iter().map(|knot| station(knot.0)).collect();
    if knots.windows(3).any(|three| three.iter().all(|own| own.gap <= slack)) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for pair in knots.windows(2).filter(|pair| pair[0].gap.min(pair[1].gap) <= distance(pair[0].x, pair[1].x))
    {
        let mut stations = pair.to_vec();
        if pair[0].rises != pair[1].rises {
            let [s, _] = bisect([pair[0].s, pair[1].s], HALVINGS, |s| station(s).rises == pair[0].rises);
            stations.insert(1, station(s));
        }
        for pair in stations.windows(2) {
            let [a, b] = [pair[0].offset, pair[1].offset];
            if a.min(b) < -slack && a.max(b) > slack {
                let [s, _] = bisect([pair[0].s, pair[1].s], HALVINGS, |s| station(s).offset * a > 0.0);
                found.push(station(s));
            }
        }
        found.extend(stations);
    }
    found.into_iter().filter(|own| own.gap <= slack).map(|own| own.x).collect()
}

#[derive(Clone, Copy)]
struct Station {
    s: f64,
    x: Point,
    offset: f64,
    gap: f64,
    /// Whether the offset grows with s.
    rises: bool,
}

/// The points just to the left and to the right of a path's middle, clear of any path that coincides with it.
pub(super) fn beside(path: &Path, slack: f64) -> [Point; 2] {
    let (x, normal) = path.at(0.5);
    [-2.0, 2.0].map(|steps| along(x, steps * slack, normal))
}
