//! One draw of collocation points on a patch, with the rows at them.

use std::f64::consts::TAU;

use rflab_core::chebyshev::spacing;
use rflab_core::random::Stream;
use rflab_problem::Error;
use rflab_problem::geometry::{BoundaryPoint, Point, along, distance};

use super::Setup;
use super::cells::OFF_JUMP;
use super::joint::{NEAREST_TO_TIP, TIP_ZONE, flux_taper};
use super::profiles::front_points;
use super::rows::{Rows, Scales};
use crate::functional::{Functional, Kind};
use crate::region::{Cut, Facet, Region};
use crate::sampling::{direction, lattice, strata};
use crate::space::{CornerFunctions, ProfileFunctions, Space, polynomials};

/// The interior points of a fit for each unknown that only the equation fixes, and `SPARE_POINTS` more. With
/// fewer, the residual between the points is far above that on them; the time grows in proportion.
const OVERSAMPLING: f64 = 1.3;
const SPARE_POINTS: usize = 8;
/// Of those, the points just under the boundary, where a lattice that is graded towards the bounds has too few.
/// With more, the middle has too few.
const UNDER_BOUNDARY: f64 = 0.3;
/// The boundary points for each power at a corner, and for each fundamental solution. Near 1 the fit interpolates
/// and swings between the points. More only cost time.
const BOUNDARY_OVERSAMPLING: f64 = 1.5;
/// The further points that crowd towards a junction, for each of its powers. Without them a check finds peaks at the tip.
const TIP_OVERSAMPLING: f64 = 0.7;
/// In a subdomain, the end of a facet is checked this many rounding units from it. At the mouth of a slit, a formula may
/// have the other face's value at the end itself.
const OFF_END: f64 = 64.0;
/// The points on a full turn about a corner, for each of its functions that does not solve the equation. With fewer,
/// the residual peaks unseen near the tip. More only cost time.
const CORNER_OVERSAMPLING: f64 = 0.7;
/// The further points for each function of a Laurent series. With fewer, the residual peaks unseen beside the hole.
const LAURENT_OVERSAMPLING: f64 = 1.3;
/// The points about an edge for each of its functions, and the tries for each, since most of a turn is outside. With
/// fewer, the residual peaks unseen near the edge.
const EDGE_OVERSAMPLING: f64 = 1.0;
const EDGE_TRIES: usize = 12;
/// With edge functions, faces get the points of this many times the degree. Fewer do not show their powers apart.
const EDGE_DEGREES: f64 = 1.6;
/// A sharper corner gets no more points than one of this angle. Most of a turn falls outside it, so the tries would grow
/// without bound.
const SHARPEST_ANGLE: f64 = 0.5;
/// The sum of the squared weights of a facet's rows, where those of the interior sum to 1. A larger one moves the
/// residual from the boundary into the equation, and a smaller one moves it back.
const FACET_WEIGHT: f64 = 0.5;
/// A corner within this many radii of a patch gets points of its own. For a farther one, they would fall outside the patch.
const NEAR: f64 = 0.3;
/// Within one over this many radii of a corner or an edge, weights fall with the distance: there the residual may be
/// unbounded, and yet do little harm. A narrower zone has the fit chase it, and a wider one lets errors in.
const CORNER_TAPER: f64 = 5.0;
/// The interior points of a check, relative to a fit. Fewer miss the peaks between the fit's points, and more cost time.
const CHECK_DENSITY: f64 = 1.4;
/// Likewise its boundary points, by dimension. In the plane they are cheap, and have to meet the peaks of the error.
const CHECK_BOUNDARY_DENSITY: [f64; 3] = [1.4, 2.3, 1.4];
/// With a constant source and no waves, a check has the points of this many unknowns. Only the sizes of u and of the barrier
/// need them, and fewer would understate those.
const CHECKED_UNKNOWNS: usize = 40;
/// The fewest interior points of a check, over the whole domain, where the data can only be sampled. Fewer miss wider
/// features, and more slow every small problem.
const SCAN: f64 = 2048.0;

/// What a draw is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Fit,
    /// Denser, and with points in the cells of the cover for what the fit's points missed.
    Check,
}

pub struct Draw<'a> {
    pub setup: Setup<'a>,
    pub region: &'a Region,
    pub space: &'a Space,
    pub degree: usize,
    pub scales: Scales,
    pub crowding: f64,
    pub purpose: Purpose,
}

/// A point inside a patch.
#[derive(Clone, Copy)]
pub(super) struct Inner {
    pub x: Point,
    /// The root of the fraction of the patch for which it stands.
    pub root_fraction: f64,
    /// The distance over which a residual at it can keep its size.
    pub reach: f64,
    /// As in [`Rows::influences`].
    pub influence: f64,
    /// As in [`Rows::potentials`].
    pub potential: f64,
}

impl Draw<'_> {
    /// The rows of the equation, and those of the boundary conditions.
    pub fn rows(&self, stream: &mut Stream) -> Result<[Rows; 2], Error> {
        let (equation, scales) = (self.setup.equation, &self.scales);
        let (mut boundary, mut places) = (Rows::default(), Vec::new());
        for facet in &self.region.facets {
            let points = self.facet_points(facet, stream);
            if !equation.has_condition(facet.piece) {
                places.extend(points);
                continue;
            }
            let even = (FACET_WEIGHT / points.len() as f64).sqrt();
            for &point in &points {
                let taper = if equation.is_dirichlet(facet.piece) { 1.0 } else { self.flux_taper(point.x) };
                boundary.push(scales, equation.condition(point)?, taper * even);
            }
            for (point, local) in self.checked_facet_points(facet, points.len()) {
                // A value counts in full however narrow its peak, and a flux only by its integral.
                let root_fraction = if equation.is_dirichlet(facet.piece) { even } else { local };
                if let Ok(condition) = equation.condition(point) {
                    boundary.push(scales, condition, root_fraction);
                }
            }
            places.extend(points);
        }
        let mut interior = Rows::default();
        let points = self.interior_points(&places, stream);
        let global: Vec<_> = points.iter().map(|own| (equation.global(own.x), [0.0; 3])).collect();
        let sources = equation.problem.source.at_each(&global);
        for (Inner { x, root_fraction, reach, influence, potential }, source) in
            points.into_iter().zip(sources)
        {
            let x = equation.snapped(x);
            let functional = Functional { x, row: equation.operator(x)?, kind: Kind::Equation };
            let source = if source.is_finite() { source } else { equation.source(x)? };
            interior.push(scales, (functional, source), root_fraction);
            let row = &interior.functionals[interior.len() - 1].row;
            interior.stiffnesses.push(scales.size_on_bump(row, reach, self.degree));
            interior.influences.push(influence);
            interior.potentials.push(potential);
        }
        Ok([interior, boundary])
    }

    /// By how much the points on the boundary fall short of the functions that only they can pin down. Each facet has
    /// enough for one corner and for its own poles, but a patch may hold those of a dozen more.
    pub fn crowding(&self) -> f64 {
        let Self { region, space, degree, .. } = *self;
        if space.fundamental.count() == 0 {
            return 1.0;
        }
        let unknowns = space.fundamental.count()
            + space.corners.iter().map(CornerFunctions::count).sum::<usize>()
            + 2 * degree;
        let (whole, mut stream) = (self.setup.equation.domain.bounds(), Stream::new(0, &[]));
        let cuts =
            (0..2).flat_map(|i| [region.cell.min[i] > whole.min[i], region.cell.max[i] < whole.max[i]]);
        let points =
            region.facets.iter().map(|facet| self.facet_points(facet, &mut stream).len()).sum::<usize>()
                + degree * cuts.filter(|&is_cut| is_cut).count();
        (BOUNDARY_OVERSAMPLING * unknowns as f64 / points as f64).max(1.0)
    }

    /// The points inside and on the boundary, relative to a fit.
    fn density(&self) -> [f64; 2] {
        match self.purpose {
            Purpose::Fit => [1.0, self.crowding],
            Purpose::Check => {
                [CHECK_DENSITY, self.crowding * CHECK_BOUNDARY_DENSITY[self.setup.equation.dim() - 1]]
            }
        }
    }

    /// What the interior points must tell apart. With a particular solution the residual is a constant plus the misfit
    /// of the source, which only a check need resolve.
    fn interior_unknowns(&self) -> usize {
        match (&self.setup.survey.particular, self.purpose) {
            (None, _) => 0,
            (Some(own), Purpose::Check) if own.has_terms() => {
                polynomials(self.setup.equation.dim(), self.degree)
            }
            (Some(_), Purpose::Check) => CHECKED_UNKNOWNS,
            (Some(own), Purpose::Fit) => usize::from(own.has_terms()) * self.degree,
        }
        .max(self.space.interior_unknowns())
    }

    fn facet_points(&self, facet: &Facet, stream: &mut Stream) -> Vec<BoundaryPoint> {
        let (Setup { equation, survey, .. }, Facet { piece, span: [low, high], .. }) = (self.setup, *facet);
        let powers = self.space.corners.iter().map(CornerFunctions::powers).max().unwrap_or(0);
        let powers = if self.space.radial.len() + self.space.tails.len() == 0 {
            powers
        } else {
            powers.max(self.degree / 2)
        };
        let powers = powers + self.space.profiles.iter().map(ProfileFunctions::powers).max().unwrap_or(0);
        let powers = powers + self.space.laurent.as_ref().map_or(0, |own| own.traces(piece) / 2);
        let [_, density] = self.density();
        let (degree, extra) = (density * self.degree as f64, density * BOUNDARY_OVERSAMPLING * powers as f64);
        let degree = if self.space.edges.is_empty() { degree } else { EDGE_DEGREES * degree };
        let mut points = self.region.facet_points(equation, facet, degree, extra, stream);
        if let (Some(path), Some(count)) = (facet.path(equation), self.space.fundamental.counts.get(piece)) {
            let measure = &survey.continuations(equation)[piece].measure;
            let fractions = strata((density * BOUNDARY_OVERSAMPLING * *count as f64) as usize, stream);
            let within = |s: &f64| (s - low).rem_euclid(1.0) < high - low;
            let places =
                fractions.map(|fraction| measure.parameter(fraction)).filter(within).map(|s| path.at(s));
            points.extend(places.map(|(x, normal)| BoundaryPoint { piece, x, normal }));
        }
        if let Some(path) = facet.path(equation) {
            // Poles that crowd there have points between them.
            let pairs = self
                .space
                .fundamental
                .at_fronts
                .windows(2)
                .filter(|pair| pair.iter().all(|own| own.0 == piece));
            let between = pairs.flat_map(|pair| {
                strata(density as usize, stream).map(|t| pair[0].1 + t * (pair[1].1 - pair[0].1))
            });
            let places = between.filter(|s| (s - low).rem_euclid(1.0) < high - low).map(|s| path.at(s));
            points.extend(places.map(|(x, normal)| BoundaryPoint { piece, x, normal }));
            let line = |fraction: f64| path.jet(low + (high - low) * fraction)[0];
            if let count @ 1.. = front_points(self.setup, self.space, line) {
                let (measure, fractions) =
                    (survey.across_fronts(line), strata((density * count as f64) as usize, stream));
                let places =
                    fractions.map(|own| path.at(low + (high - low) * measure.parameter(spacing(own))));
                points.extend(places.map(|(x, normal)| BoundaryPoint { piece, x, normal }));
            }
            for (end, other) in [(low, high), (high, low)] {
                let Some(tip) = self.junctions().find(|own| own.is_tip(path.jet(end)[0])) else { continue };
                let fractions = strata((density * TIP_OVERSAMPLING * tip.powers() as f64) as usize, stream);
                let places =
                    fractions.map(|t| path.at(end + (other - end) * (NEAREST_TO_TIP + t.powi(4) / TIP_ZONE)));
                points.extend(places.map(|(x, normal)| BoundaryPoint { piece, x, normal }));
            }
        }
        points
    }

    fn junctions(&self) -> impl Iterator<Item = &CornerFunctions> {
        self.space.corners.iter().filter(|own| own.corner.exponents.is_some())
    }

    /// As on a joint, what the weight of a flux is multiplied by near a junction or a front.
    fn flux_taper(&self, x: Point) -> f64 {
        let length = 2.0 * self.region.bounds.radius();
        let gaps = self.junctions().map(|own| distance(own.corner.at, x));
        flux_taper(gaps.fold(self.setup.survey.front_length(x), f64::min) / length)
    }

    /// What a check adds to `own` points of a facet: those in its cells, and the ends of a Dirichlet facet. Each has
    /// the root of its fraction.
    fn checked_facet_points(&self, facet: &Facet, own: usize) -> Vec<(BoundaryPoint, f64)> {
        if self.purpose == Purpose::Fit {
            return Vec::new();
        }
        let (Setup { equation, survey, .. }, piece) = (self.setup, facet.piece);
        let mut points = self.boundary_cell_points(facet, own);
        if let Some(path) = facet.path(equation).filter(|_| equation.is_dirichlet(piece)) {
            let gap = OFF_JUMP * self.region.bounds.radius();
            let is_at_jump =
                |x: Point| survey.corners.iter().any(|corner| corner.jumps && distance(corner.at, x) < gap);
            let ([low, high], velocity) = (facet.span, path.jet(facet.span[0])[1]);
            let inset =
                equation.number().map_or(0.0, |_| OFF_END * equation.rounding / distance(velocity, [0.0; 3]));
            let ends =
                [low + inset, high - inset].map(|s| path.at(s)).into_iter().filter(|end| !is_at_jump(end.0));
            points.extend(ends.map(|(x, normal)| (BoundaryPoint { piece, x, normal }, 1.0)));
        }
        points
    }

    fn interior_points(&self, boundary: &[BoundaryPoint], stream: &mut Stream) -> Vec<Inner> {
        let Self { setup: Setup { equation, survey, .. }, region, space, .. } = *self;
        let (radius, half, dim) = (region.bounds.radius(), region.bounds.half_widths(), equation.dim());
        let [density, _] = self.density();
        let count = density * self.interior_unknowns() as f64;
        let under = if dim == 1 { 0 } else { (UNDER_BOUNDARY * count) as usize };
        let mut points = region.points_under(equation, boundary, under, stream);
        let rest = (OVERSAMPLING * count) as usize + SPARE_POINTS - points.len();
        points.extend(region.graded_points(equation, rest, stream));
        if self.purpose == Purpose::Check && survey.is_sampled {
            let all = equation.domain.bounds().half_widths();
            let scan = SCAN * (0..dim).map(|axis| half[axis] / all[axis]).product::<f64>();
            points.extend(region.even_points(equation, (scan as usize).saturating_sub(points.len()), stream));
        }
        let own = points.len();
        if let Some(series) = &space.laurent {
            // They are spread as its terms vary: evenly in the angle, and like Chebyshev's in log r.
            let count = (density * LAURENT_OVERSAMPLING * series.count() as f64) as usize;
            let about = |(fraction, [turn, ..]): (f64, Point)| {
                let r = series.radius * (series.range * fraction * fraction).exp();
                along(series.center, r, direction(2, turn, 0.0))
            };
            points.extend(
                strata(count, stream)
                    .zip(lattice(1, stream))
                    .map(about)
                    .filter(|&x| region.holds(equation, x)),
            );
        }
        for functions in space.corners.iter().filter(|own| region.gap(own.corner.at) < NEAR * radius) {
            let count = density * CORNER_OVERSAMPLING * functions.inexact() as f64 * TAU
                / functions.corner.angle.max(SHARPEST_ANGLE);
            let spokes = strata(count as usize, stream).zip(lattice(1, stream));
            let around = spokes
                .map(|(t, [turn, ..])| along(functions.corner.at, radius * t * t, direction(2, turn, 0.0)));
            points.extend(around.filter(|&x| region.holds(equation, x)));
        }
        for functions in &space.edges {
            let count = (density * EDGE_OVERSAMPLING * functions.count() as f64) as usize;
            let around = functions.points(region.thickness(dim), stream).take(EDGE_TRIES * count);
            points.extend(around.filter(|&x| region.holds(equation, x)).take(count));
        }
        let even = 1.0 / (points.len() as f64).sqrt();
        let singular: Vec<_> = survey.singular_planes(equation, region.bounds).collect();
        let inner = |x: Point| {
            let tips = space.corners.iter().map(|functions| distance(functions.corner.at, x));
            let to_edge = if equation.homogeneous && space.edges.is_empty() {
                radius
            } else {
                equation.edge_distance(x)
            };
            let holes = space.laurent.iter().map(|own| distance(own.center, x));
            let gap = tips.chain(holes).fold(radius.min(to_edge), f64::min);
            let (mut taper, mut reach) = ((CORNER_TAPER * gap / radius).min(1.0), gap);
            // At a singular plane the source may grow like distance⁻², and the cells of the cover count it there.
            if let Some(Cut { axis, level }) = singular
                .iter()
                .min_by(|a, b| (x[a.axis] - a.level).abs().total_cmp(&(x[b.axis] - b.level).abs()))
            {
                let gap = (x[*axis] - level).abs();
                (taper, reach) =
                    (taper * (CORNER_TAPER * gap / half[*axis]).min(1.0).powi(2), reach.min(gap));
            }
            // Near a peak, a front or a power, its own points count.
            let gap = space.radial.iter().map(|own| own.peak.length_at(x)).fold(radius, f64::min);
            let gap = space.profiles.iter().map(|own| own.length_at(x)).fold(gap, f64::min);
            let taper = taper * (CORNER_TAPER * gap / radius).min(1.0).powi(2);
            Inner { x, root_fraction: even * taper, reach: reach.min(gap), influence: 0.0, potential: 0.0 }
        };
        let mut points: Vec<_> = points.into_iter().map(inner).collect();
        let mut narrow: Vec<_> =
            space.radial.iter().flat_map(|own| self.polar_points(own, density, stream)).collect();
        narrow.extend(space.profiles.iter().flat_map(|own| self.profile_points(own, density, stream)));
        for point in narrow {
            // It may lie near a corner, or near another such feature.
            let reach = point.reach.min(inner(point.x).reach);
            let taper = (CORNER_TAPER * reach / point.reach).min(1.0).powi(2);
            points.push(Inner {
                x: point.x,
                root_fraction: taper * point.root_fraction,
                reach,
                influence: taper * point.influence,
                potential: taper * point.potential,
            });
        }
        if self.purpose == Purpose::Check {
            points.extend(
                self.cell_points(own)
                    .into_iter()
                    .map(|point| Inner { reach: point.reach.min(inner(point.x).reach), ..point }),
            );
        }
        points
    }
}
