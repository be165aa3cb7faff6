//! The centre and the width of a peak.
//!
//! The gradients of a radial function all point at its centre, whatever its profile. So the centre is the point that
//! is nearest to their lines, in the least-squares sense (Parthasarathy, Nature Methods 9, 2012).

use rflab_core::Threads;
use rflab_core::dense::{Mat, least_squares};
use rflab_problem::cover::{Cell, chebyshev_grid};
use rflab_problem::geometry::{Bounds, Point, along, difference, dot};

use super::{Data, Values};
use crate::norms::norm;

/// The step of the differences, over the length looked at. Their error is its square, and the rounding over it.
const STEP: f64 = 1e-4;
/// A cell can start a search if the domain is this many times wider. A wider feature is left to the waves. With less,
/// every wavy source is searched; with more, mild peaks take patches.
const NARROW: f64 = 8.0;
/// The half-widths, over that length, of the boxes on whose grids the gradients are taken. Smaller ones see little of a
/// flat top, and larger ones mostly the tail.
const BOXES: [f64; 2] = [0.4, 1.1];
/// The moves of the centre at most, the longest one, and that at which it has come to rest, over the length. A round
/// peak takes two or three, and a failure all.
const MOST_MOVES: usize = 12;
const LONGEST_MOVE: f64 = 4.0;
const AT_REST: f64 = 1e-6;
/// The factors on a move that are believed. An oval three times as long as wide needs about the ends of this range.
const FACTORS: std::ops::Range<f64> = 0.05..10.0;
/// The last move may be this long. A peak that is not quite round has no sharp centre. With more, the offset shows as
/// further harmonics.
const NEARLY_AT_REST: f64 = 0.05;
/// Lines fix no point along a direction that has under this fraction of their largest weight, as at a front. With less,
/// rounding moves the centre along the front; with more, an oval counts as one.
const PARALLEL: f64 = 1e-3;
/// The profile is looked at on the radii 2^(k/2) times the length, for k in this range.
const RADII: std::ops::RangeInclusive<i32> = -8..=6;
/// At the last two radii a peak varies by at most this fraction of its height. A wave varies by all of it, and
/// 1/√(1 + r²) by a tenth.
const FLAT: f64 = 0.2;

/// The rough cells from which a search may start, the most promising last.
pub(super) fn seeds(data: &Data, features: &[Cell]) -> Vec<Cell> {
    let is_seed = |cell: &&Cell| {
        cell.axes[..data.equation.dim()].iter().all(|&depends| depends)
            && NARROW * cell.bounds.radius() < data.equation.radius()
    };
    let steepness = |cell: &Cell| {
        let slopes = slopes(data, cell.bounds.center(), cell.bounds.radius())?;
        Some((norm(slopes.into_iter().flatten()), *cell))
    };
    let mut seeds: Vec<_> = features.iter().filter(is_seed).filter_map(steepness).collect();
    seeds.sort_by(|a, b| a.0.total_cmp(&b.0));
    seeds.into_iter().map(|(_, cell)| cell).collect()
}

/// The centre of a peak near a point that varies on about this length, and its width.
pub(super) fn locate(data: &Data, mut center: Point, mut length: f64) -> Option<(Point, f64)> {
    let (dim, mut step, mut is_peak) = (data.equation.dim(), f64::INFINITY, false);
    let (mut last, mut factor) = ([0.0; 3], 1.0);
    for _ in 0..MOST_MOVES {
        let points = BOXES.into_iter().flat_map(|size| around(center, size * length, dim, 3));
        let lines = points.filter_map(|x| Some(slopes(data, x, length)?.map(|slope| (x, slope)))).flatten();
        let pull = difference(meeting_point(center, dim, lines)?, center);
        // The lines of an oval meet too near along it, and too far across. The step of Barzilai and Borwein mends both.
        let change = difference(last, pull);
        factor = Some(factor * dot(last, change) / dot(change, change))
            .filter(|own| FACTORS.contains(own))
            .unwrap_or(1.0);
        (last, step) = (pull, norm(pull) / length);
        factor = factor.min(LONGEST_MOVE / step);
        center = along(center, factor, pull);
        let before = length;
        (length, is_peak) = half_height(data, center, length)?;
        if step < AT_REST && (length / before).ln().abs() < 0.5 {
            break;
        }
    }
    (is_peak && step < NEARLY_AT_REST).then_some((center, 2.0 * length))
}

/// A grid about a point, which is symmetric so that errors cancel.
fn around(center: Point, half_width: f64, dim: usize, count: usize) -> impl Iterator<Item = Point> {
    let diagonal = std::array::from_fn(|axis| f64::from(axis < dim));
    let bounds =
        Bounds { min: along(center, -half_width, diagonal), max: along(center, half_width, diagonal) };
    chebyshev_grid(bounds, std::array::from_fn(|axis| if axis < dim { count } else { 1 }))
}

/// The point near `origin` that is nearest to some lines. Each has a point, and a direction whose length is its weight.
fn meeting_point(origin: Point, dim: usize, lines: impl Iterator<Item = (Point, Point)>) -> Option<Point> {
    let (mut matrix, mut right) = (Mat::<f64>::zeros(dim, dim), Mat::<f64>::zeros(dim, 1));
    for (x, direction) in lines {
        let (offset, square) = (difference(x, origin), dot(direction, direction));
        for (i, j) in (0..dim).flat_map(|i| (0..dim).map(move |j| (i, j))) {
            let across = square * f64::from(i == j) - direction[i] * direction[j];
            matrix[(i, j)] += across;
            right[(i, 0)] += across * offset[j];
        }
    }
    let size = Some(matrix.norm_max()).filter(|size| size.is_normal())?;
    let step = least_squares(matrix / size, (right / size).as_ref(), PARALLEL, Threads::One).ok()?;
    Some(std::array::from_fn(|axis| origin[axis] + if axis < dim { step[(axis, 0)] } else { 0.0 }))
}

/// Each datum's weighted change over a length, along each axis.
fn slopes(data: &Data, x: Point, length: f64) -> Option<[Point; 7]> {
    let (weights, mut slopes) = (data.weights(length), [[0.0; 3]; 7]);
    for axis in 0..data.equation.dim() {
        let unit = std::array::from_fn(|i| f64::from(i == axis));
        let [below, above] = [-STEP, STEP].map(|step| data.equation.snapped(along(x, step * length, unit)));
        let (from, to, step) = (data.at(below)?, data.at(above)?, (above[axis] - below[axis]) / length);
        (0..7).for_each(|k| slopes[k][axis] = weights[k] * (to[k] - from[k]) / step);
    }
    Some(slopes)
}

/// The distance at which the data have made half their change, and whether they are flat far beyond it.
fn half_height(data: &Data, center: Point, length: f64) -> Option<(f64, bool)> {
    let (dim, middle, weights) = (data.equation.dim(), data.at(center)?, data.weights(length));
    let apart = |a: &Values, b: &Values| norm((0..7).map(|k| weights[k] * (a[k] - b[k])));
    let shell = |k: i32| {
        let radius = length * f64::from(k).exp2().sqrt();
        // The vertices of this grid lie at about the radius.
        let points = around(center, radius * (2.0 / dim as f64).sqrt(), dim, 2);
        Some((radius, points.map(|x| data.at(x)).collect::<Option<Vec<_>>>()?))
    };
    let shells: Vec<_> = RADII.map_while(shell).collect();
    let change =
        |values: &[Values], from: &Values| values.iter().map(|own| apart(own, from)).fold(0.0, f64::max);
    let height = shells.iter().map(|(_, values)| change(values, &middle)).fold(0.0, f64::max);
    let half = shells.iter().position(|(_, values)| change(values, &middle) > height / 2.0)?;
    let [from, to] = [half.saturating_sub(1), half].map(|k| (shells[k].0, change(&shells[k].1, &middle)));
    let fraction = if half > 0 { (height / 2.0 - from.1) / (to.1 - from.1) } else { 0.0 };
    let outer = &shells[shells.len().saturating_sub(3)..];
    let is_flat = outer.iter().all(|(_, values)| change(values, &outer[0].1[0]) < FLAT * height);
    Some((from.0 + fraction * (to.0 - from.0), is_flat))
}
