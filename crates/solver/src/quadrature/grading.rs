//! Where a rule divides its lines, so that its intervals shrink towards a peak, a small hole, a front or a singular power.

use rflab_core::roots::bisect;
use rflab_problem::geometry::{Bounds, Point};

use crate::equation::Equation;
use crate::norms::norm;
use crate::region::Region;
use crate::space::{Shape, Space};
use crate::survey::Distance;

/// The ratio of the intervals along a chord. With a larger one each needs more nodes than it saves.
const RATIO: f64 = 3.0;
/// Towards a singular power they shrink to this fraction of the patch. The rule's own crowding does the rest: with more, a
/// gradient that is infinite there converges slowly, and with less there are only more intervals.
const AT_POWER: f64 = 1e-3;
/// In the plane they also shrink towards a hole under this fraction of the patch, about which u varies on the hole's own scale.
/// Without that, two rules agreed by chance beside a small inclusion. Past so many holes, their tangents divide the lines enough.
const SMALL_HOLE: f64 = 0.15;
const MOST_HOLES: usize = 6;
/// A line is searched in this many parts for where a distance turns back. With fewer, a wavy curve is missed.
const PARTS: usize = 16;
/// The halvings of each search. They end near rounding, since a power has its kink exactly there.
const HALVINGS: usize = 50;
/// Where chords begin to cross a curve is sought on this many of them. Levels within this fraction of a front's width are one.
/// Each that is kept costs a rule on every chord of its interval.
const CHORDS: usize = 5;
const SAME: f64 = 0.2;

/// A place towards which intervals shrink, down to this width.
pub enum Grading<'a> {
    Point(Point, f64),
    /// Where this distance vanishes.
    Curve(&'a Distance, f64),
}

impl<'a> Grading<'a> {
    pub fn of(equation: &Equation, space: &'a Space, region: &Region) -> Vec<Self> {
        let least = AT_POWER * region.bounds.radius();
        let profiles = space.profiles.iter().map(|own| match &own.shape {
            Shape::Front(front) => Self::Curve(&front.distance, front.width),
            Shape::Power { power, .. } => {
                power.center.map_or(Self::Curve(&power.distance, least), |center| Self::Point(center, least))
            }
        });
        let is_small = |hole: &Bounds| {
            let radius = region.bounds.radius();
            equation.dim() == 2
                && hole.radius() < SMALL_HOLE * radius
                && hole.gap(&region.bounds) < SMALL_HOLE * radius
        };
        let holes: Vec<_> =
            equation.domain.parts()[1..].iter().map(|own| own.shape.bounds()).filter(is_small).collect();
        let holes = holes
            .iter()
            .filter(|_| holes.len() <= MOST_HOLES)
            .map(|own| Self::Point(own.center(), 2.0 * own.radius()));
        let peaks = space.radial.iter().map(|own| Self::Point(own.peak.center, own.peak.width));
        peaks.chain(holes).chain(profiles).collect()
    }

    /// The levels along an axis, on the line or the plane through a point. Only its higher coordinates count.
    pub fn levels(&self, equation: &Equation, region: &Region, axis: usize, through: Point) -> Vec<f64> {
        let (bounds, half) = (region.bounds, region.bounds.half_widths());
        let offsets = |least: f64, ratio: f64, most: f64| {
            let graded = std::iter::successors(Some(least), move |offset| Some(ratio * offset));
            graded.take_while(move |offset| *offset < most).flat_map(|offset| [-offset, offset])
        };
        match *self {
            Self::Point(center, width) => {
                let nearest = norm((axis + 1..3).map(|i| through[i] - center[i]));
                offsets(nearest.max(width), RATIO, half[axis]).map(|own| center[axis] + own).collect()
            }
            Self::Curve(distance, width) => {
                // The integral along the chords is smoother than the integrand.
                let ratio = if axis == 0 { RATIO } else { RATIO * RATIO };
                let values: Vec<_> = offsets(width, ratio, bounds.radius()).chain([0.0]).collect();
                let chord = |y: f64| move |t: f64| [bounds.at([t; 3])[0], y, 0.0];
                if axis == 0 {
                    return crossings(distance, chord(through[1]), &values).iter().map(|x| x[0]).collect();
                }
                let chords = (0..CHORDS).map(|j| chord(bounds.at([(j as f64 + 0.5) / CHORDS as f64; 3])[1]));
                let tangents =
                    chords.flat_map(|line| turns(distance, line).into_iter().map(move |t| line(t)[0]));
                let upright =
                    tangents.flat_map(|x| crossings(distance, |t| [x, bounds.at([t; 3])[1], 0.0], &values));
                let on_facets = region.facets.iter().flat_map(|facet| {
                    let ([low, high], path) = (facet.span, facet.path(equation));
                    path.map_or_else(Vec::new, |path| {
                        crossings(distance, |t| path.jet(low + t * (high - low))[0], &values)
                    })
                });
                let sides = upright.chain(on_facets).map(|x| x[1]);
                let mut levels: Vec<_> = sides.collect();
                levels.sort_by(f64::total_cmp);
                levels.dedup_by(|a, b| *a - *b < SAME * width);
                levels
            }
        }
    }
}

/// On a line with a parameter from 0 to 1: its ends, and where the distance turns back.
fn turns(distance: &Distance, line: impl Fn(f64) -> Point) -> Vec<f64> {
    let step = f64::EPSILON.cbrt();
    let rises = |t: f64| distance.at(line((t + step).min(1.0))) > distance.at(line((t - step).max(0.0)));
    let parts = (0..PARTS).map(|part| [part, part + 1].map(|end| end as f64 / PARTS as f64));
    let inner = parts.filter(|&[from, to]| rises(from) != rises(to));
    let inner = inner.map(|part| bisect(part, HALVINGS / 2, |t| rises(t) == rises(part[0]))[0]);
    [0.0].into_iter().chain(inner).chain([1.0]).collect()
}

/// The points of such a line at which the distance has one of these values.
fn crossings(distance: &Distance, line: impl Fn(f64) -> Point, values: &[f64]) -> Vec<Point> {
    let mut points = Vec::new();
    for pair in turns(distance, &line).windows(2) {
        for &value in values {
            let is_below = |t: f64| distance.at(line(t)) < value;
            if is_below(pair[0]) != is_below(pair[1]) {
                let first = is_below(pair[0]);
                points.push(line(bisect([pair[0], pair[1]], HALVINGS, |t| is_below(t) == first)[0]));
            }
        }
    }
    points
}
