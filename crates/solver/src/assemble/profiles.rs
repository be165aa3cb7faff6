//! Points across the fronts and the singular powers of a patch, spread as their functions vary. They count as the cells of
//! the cover do.

use std::f64::consts::{FRAC_PI_2, PI};

use rflab_core::chebyshev::spacing;
use rflab_core::random::Stream;
use rflab_problem::geometry::{Bounds, Point, along};

use super::Setup;
use super::cells::{Share, dirichlet_distance};
use super::collocation::{Draw, Inner};
use crate::sampling::strata;
use crate::space::{ProfileFunctions, Shape, Space};
use crate::survey::starts;

/// The points for each function, and more for a profile with few. With fewer, the fit swings between them.
const OVERSAMPLING: f64 = 1.8;
const SPARE_POINTS: usize = 24;
/// The starts that are tried for a point of a level curve in the patch, before the start that is nearest to it. With fewer,
/// a curve that only clips the patch gets one and the same point.
const TRIES: usize = 12;
/// Towards the curve of a power, the distance goes like this power of an even variable. With less, a residual that grows there
/// goes unseen; with more, most points lie where it has no weight.
const CROWDING: f64 = 2.5;
/// No point is nearer to it than this many rounding units, or it might lie on the wrong side.
const NEAREST: f64 = 1e3;
/// The points on a line for each term of a profile whose whole range it crosses. With 1.2 the fit swings between them.
const PER_TERM: f64 = 1.7;

/// The further points that the fronts of a space need on a line, which has a parameter from 0 to 1.
pub(super) fn front_points(setup: Setup, space: &Space, line: impl Fn(f64) -> Point) -> usize {
    let terms_per_unit = |own: &ProfileFunctions| match own.shape {
        Shape::Front(_) => own.orders().0 as f64 / (own.range[1] - own.range[0]),
        Shape::Power { .. } => 0.0,
    };
    match space.profiles.iter().map(terms_per_unit).fold(0.0, f64::max) {
        0.0 => 0,
        most => (PER_TERM * most * setup.survey.change_of_fronts(line)) as usize,
    }
}

impl Draw<'_> {
    pub(super) fn profile_points(
        &self,
        functions: &ProfileFunctions,
        density: f64,
        stream: &mut Stream,
    ) -> Vec<Inner> {
        let (equation, region, distance) = (self.setup.equation, self.region, functions.distance());
        let count = (density * OVERSAMPLING * functions.count() as f64) as usize + SPARE_POINTS;
        let ([low, high], half, dim) = (functions.range, region.bounds.half_widths(), equation.dim());
        let mut starts: Vec<_> =
            starts(equation, region, count, stream).into_iter().map(|x| (distance.at(x), x)).collect();
        stream.shuffle(&mut starts);
        let mut next = starts.iter().map(|own| own.1).cycle();
        let point = |fraction: f64| {
            // The level, the length on which the functions vary there, and the step for which the point stands.
            let (level, length, step, is_round) = match &functions.shape {
                Shape::Front(front) => {
                    let level = front.level(low + (high - low) * spacing(fraction));
                    let step = (high - low) * FRAC_PI_2 * (PI * fraction).sin() / front.variable(level)[1];
                    (level, level.hypot(front.width), step, false)
                }
                Shape::Power { power, sign, .. } => {
                    let depth =
                        (low + (high - low) * fraction.powf(CROWDING)).max(NEAREST * equation.rounding);
                    // Much of the integral of a strong singularity lies beyond the last point.
                    let beyond =
                        Some(1.0 / (CROWDING * power.spare())).filter(|own| *own > 1.0 && own.is_finite());
                    let step =
                        (high - low) * CROWDING * fraction.powf(CROWDING - 1.0) * beyond.unwrap_or(1.0);
                    (sign * depth, depth, step, power.center.is_some())
                }
            };
            let nearest = || starts.iter().min_by(|a, b| (a.0 - level).abs().total_cmp(&(b.0 - level).abs()));
            let on_curve =
                |x: Point| distance.project(equation, x, level).filter(|&x| region.holds(equation, x));
            let x = next.by_ref().take(TRIES).find_map(on_curve).or_else(|| on_curve(nearest()?.1))?;

            // It stands for a part of a box: a square about a point, or a strip along a curve.
            let (gradient, reach) =
                (distance.gradient(x), (length / distance.slope(x)).min(region.bounds.radius()));
            let across = usize::from(gradient[1].abs() * half[1] > gradient[0].abs() * half[0]);
            let sides: Point = std::array::from_fn(|axis| {
                if is_round || axis == across { reach.min(half[axis]) } else { half[axis] }
            });
            let bounds = Bounds { min: along(x, -1.0, sides), max: along(x, 1.0, sides) };
            let part = step / length / count as f64 * if is_round { FRAC_PI_2 } else { 1.0 };
            let volume = part * (0..dim).map(|axis| sides[axis] / half[axis]).product::<f64>();
            let held = match functions.shape {
                Shape::Front(_) => f64::INFINITY,
                Shape::Power { .. } => {
                    dirichlet_distance(equation, region, &Bounds { min: x, max: x }).max(reach)
                }
            };
            Some(self.scales.point(x, reach, Share { bounds, dirichlet_distance: held, part, volume, count }))
        };
        strata(count, stream).filter_map(point).collect()
    }
}
