//! One draw of collocation points on a patch, with the rows at them.

use std::f64::consts::TAU;

use rflab_core::random::Stream;
use rflab_problem::Error;
use rflab_problem::geometry::{BoundaryPoint, Point, along, distance};

use super::Setup;
use super::rows::{Rows, Scales};
use crate::functional::{Functional, Kind};
use crate::region::{Facet, Region};
use crate::sampling::{cloud, direction, lattice, strata};
use crate::space::{CornerFunctions, Space};

/// The interior points of a fit for each unknown that only the equation fixes, and `SPARE_POINTS` more. With
/// fewer, the residual between the points is far above that on them; the time grows in proportion.
const OVERSAMPLING: f64 = 1.3;
const SPARE_POINTS: usize = 8;
/// Of those, the points just under the boundary, where a lattice that is graded towards the bounds has too few.
const UNDER_BOUNDARY: f64 = 0.3;
/// The boundary points for each power at a corner, and for each fundamental solution.
const BOUNDARY_OVERSAMPLING: f64 = 1.5;
/// The points on a full turn about a corner, for each of its functions that does not solve the equation.
const CORNER_OVERSAMPLING: f64 = 0.7;
/// A sharper corner gets no more points than one of this angle.
const SHARPEST_ANGLE: f64 = 0.5;
/// The sum of the squared weights of a facet's rows, where those of the interior sum to 1.
const FACET_WEIGHT: f64 = 0.5;
/// A landmark or a corner within this many radii of a patch gets points of its own, out to this distance.
const NEAR: f64 = 0.3;
/// Within this many radii of a corner, rounding a point changes the angle at which it is seen.
const NEAR_TIP: f64 = 1e-3;
/// Within one over this many radii of a corner, weights fall with the distance: there the residual may be
/// unbounded, and yet do little harm.
const CORNER_TAPER: f64 = 5.0;
/// A point keeps this many rounding units from a landmark, at which the data may be infinite.
const OFF_LANDMARK: f64 = 16.0;
/// A residual near a landmark may keep its size over this many times its distance from the landmark.
const LANDMARK_REACH: f64 = 6.0;
/// The interior points of a check, relative to a fit.
const CHECK_DENSITY: f64 = 1.4;
/// Likewise its boundary points, by dimension. In the plane they are cheap, and have to meet the peaks of the error.
const CHECK_BOUNDARY_DENSITY: [f64; 3] = [1.4, 2.3, 1.4];
/// The fewest interior points of a check, over the whole domain, where the data vary.
const SCAN: f64 = 2048.0;

/// What a draw is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Fit,
    /// Denser, and with a scan of the interior for what the fit's points missed.
    Check,
}

pub struct Draw<'a> {
    pub setup: Setup<'a>,
    pub region: &'a Region,
    pub space: &'a Space,
    pub degree: usize,
    pub scales: Scales,
    pub purpose: Purpose,
}

/// A point inside a patch.
struct Inner {
    x: Point,
    /// The root of the fraction of the patch for which it stands.
    root_fraction: f64,
    /// The distance over which a residual at it can keep its size.
    reach: f64,
}

impl Draw<'_> {
    /// The rows of the equation, and those of the boundary conditions.
    pub fn rows(&self, stream: &mut Stream) -> Result<[Rows; 2], Error> {
        let (equation, scales) = (self.setup.equation, &self.scales);
        let (mut boundary, mut places) = (Rows::default(), Vec::new());
        for facet in &self.region.facets {
            let points = self.facet_points(facet, stream);
            let even = (FACET_WEIGHT / points.len() as f64).sqrt();
            for &point in &points {
                boundary.push(scales, equation.condition(point)?, even);
            }
            for (point, local) in self.special_facet_points(facet, stream) {
                // A value counts in full however narrow its peak, and a flux only by its integral.
                let root_fraction = if equation.is_dirichlet(facet.piece) { even } else { even.min(local) };
                if let Ok(condition) = equation.condition(point) {
                    boundary.push(scales, condition, root_fraction);
                }
            }
            places.extend(points);
        }
        let mut interior = Rows::default();
        for Inner { x, root_fraction, reach } in self.interior_points(&places, stream) {
            let x = equation.snapped(x);
            let functional = Functional { x, row: equation.operator(x)?, kind: Kind::Equation };
            interior.push(scales, (functional, equation.source(x)?), root_fraction);
            let row = &interior.functionals[interior.len() - 1].row;
            interior.stiffnesses.push(scales.size_on_bump(row, reach, self.degree));
        }
        Ok([interior, boundary])
    }

    /// The points inside and on the boundary, relative to a fit.
    fn density(&self) -> [f64; 2] {
        match self.purpose {
            Purpose::Fit => [1.0, 1.0],
            Purpose::Check => [CHECK_DENSITY, CHECK_BOUNDARY_DENSITY[self.setup.equation.dim() - 1]],
        }
    }

    fn facet_points(&self, facet: &Facet, stream: &mut Stream) -> Vec<BoundaryPoint> {
        let (Setup { equation, survey, .. }, Facet { piece, span: [low, high], .. }) = (self.setup, *facet);
        let powers = self.space.corners.iter().map(CornerFunctions::powers).max().unwrap_or(0);
        let [_, density] = self.density();
        let (degree, extra) = (density * self.degree as f64, density * BOUNDARY_OVERSAMPLING * powers as f64);
        let mut points = self.region.facet_points(equation, facet, degree, extra, stream);
        if let (Some(path), Some(count)) = (facet.path(equation), self.space.fundamental.counts.get(piece)) {
            let measure = &survey.continuations(equation)[piece].measure;
            let fractions = strata((density * BOUNDARY_OVERSAMPLING * *count as f64) as usize, stream);
            let within = |s: &f64| (s - low).rem_euclid(1.0) < high - low;
            let places =
                fractions.map(|fraction| measure.parameter(fraction)).filter(within).map(|s| path.at(s));
            points.extend(places.map(|(x, normal)| BoundaryPoint { piece, x, normal }));
        }
        points
    }

    /// Points about landmarks and, in a check, a Dirichlet facet's ends. Each has the root of its fraction.
    fn special_facet_points(&self, facet: &Facet, stream: &mut Stream) -> Vec<(BoundaryPoint, f64)> {
        let Self { setup: Setup { equation, survey, .. }, region, .. } = *self;
        let (radius, dim, piece) = (region.bounds.radius(), equation.dim(), facet.piece);
        let mut points = Vec::new();
        let marks = survey.boundary_landmarks.iter().filter(|mark| mark.piece == piece);
        for mark in marks.filter(|mark| region.gap(mark.x) < NEAR * radius) {
            for (x, reach) in cloud(mark.x, NEAR * radius, dim, stream) {
                let (x, normal) = facet.surface(equation).nearest(x);
                points.push((
                    BoundaryPoint { piece, x, normal },
                    (reach / radius).powf((dim - 1) as f64 / 2.0),
                ));
            }
        }
        let tips_near =
            |x: Point| survey.corners.iter().filter(move |corner| distance(corner.at, x) < NEAR_TIP * radius);
        points.retain(|(point, _)| region.gap(point.x) == 0.0 && tips_near(point.x).next().is_none());
        if let Some(path) = facet.path(equation)
            && self.purpose == Purpose::Check
            && equation.is_dirichlet(piece)
        {
            let ends = facet.span.map(|s| path.at(s)).into_iter();
            let ends = ends.filter(|end| !tips_near(end.0).any(|corner| corner.jumps));
            points.extend(ends.map(|(x, normal)| (BoundaryPoint { piece, x, normal }, 1.0)));
        }
        points
    }

    fn interior_points(&self, boundary: &[BoundaryPoint], stream: &mut Stream) -> Vec<Inner> {
        let Self { setup: Setup { equation, survey, .. }, region, space, .. } = *self;
        let (radius, half, dim) = (region.bounds.radius(), region.bounds.half_widths(), equation.dim());
        let [density, _] = self.density();
        let count = density * space.interior_unknowns() as f64;
        let under = if dim == 1 { 0 } else { (UNDER_BOUNDARY * count) as usize };
        let mut points = region.points_under(equation, boundary, under, stream);
        let rest = (OVERSAMPLING * count) as usize + SPARE_POINTS - points.len();
        points.extend(region.graded_points(equation, rest, stream));
        if self.purpose == Purpose::Check && !equation.varying_data().is_empty() {
            let all = equation.domain.bounds().half_widths();
            let scan = SCAN * (0..dim).map(|axis| half[axis] / all[axis]).product::<f64>();
            points.extend(region.even_points(equation, (scan as usize).saturating_sub(points.len()), stream));
        }
        for functions in space.corners.iter().filter(|own| region.gap(own.corner.at) < NEAR * radius) {
            let count = density * CORNER_OVERSAMPLING * functions.inexact() as f64 * TAU
                / functions.corner.angle.max(SHARPEST_ANGLE);
            let spokes = strata(count as usize, stream).zip(lattice(1, stream));
            let around = spokes
                .map(|(t, [turn, ..])| along(functions.corner.at, radius * t * t, direction(2, turn, 0.0)));
            points.extend(around.filter(|&x| region.holds(equation, x)));
        }
        let even = 1.0 / (points.len() as f64).sqrt();
        let inner = |x: Point| {
            let gap =
                space.corners.iter().map(|functions| distance(functions.corner.at, x)).fold(radius, f64::min);
            Inner { x, root_fraction: even * (CORNER_TAPER * gap / radius).min(1.0), reach: gap }
        };
        let mut points: Vec<_> = points.into_iter().map(inner).collect();
        for &mark in survey.landmarks.iter().filter(|&&mark| region.gap(mark) < NEAR * radius) {
            let near = cloud(mark, NEAR * radius, dim, stream)
                .filter(|&(x, gap)| gap > OFF_LANDMARK * equation.rounding && region.holds(equation, x));
            points.extend(near.map(|(x, gap)| {
                let Inner { root_fraction, reach, .. } = inner(x);
                let own: f64 = half[..dim].iter().map(|half| (gap / half).min(1.0)).product();
                Inner {
                    x,
                    root_fraction: root_fraction.min(own.sqrt()),
                    reach: reach.min(LANDMARK_REACH * gap),
                }
            }));
        }
        points
    }
}
