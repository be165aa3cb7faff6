//! Interfaces between subdomains: where materials meet, where a slit is extended, and across periodic sides.

use std::collections::HashMap;

use rflab_core::chebyshev;
use rflab_core::random::Stream;
use rflab_problem::geometry::{Bounds, Path, Point, Surface, along, difference, distance};

use super::interface::{Course, Interface, LEAST_POINTS, Place, SHORTEST};
use super::profiles::front_points;
use super::{Patch, Setup};
use crate::region::Facet;
use crate::sampling::Measure;
use crate::space::{CornerFunctions, ProfileFunctions};
use crate::survey::Corner;

/// The points along a side of a patch for each degree, each fundamental solution and each power at a corner. With 0.6 for
/// each power, the stability constant of a plate with a crack was 1e6. More cost their cube in time.
const PER_DEGREE: f64 = 1.2;
const PER_POLE: f64 = 1.3;
const PER_POWER: f64 = 1.2;
/// Towards a junction, Chebyshev's spacing is raised to this power. At 1 the powers of a crack swing between the points,
/// and at 2 rounding near its tip stops the convergence at 1e-8.
const CROWDING: f64 = 1.5;
/// The fewest points of a whole loop, such as a tiny inclusion, for each degree. Fewer could not carry its multipoles.
const LOOP_DENSITY: f64 = 1.5;
/// The points of a surface, over (degree + 1)², for a face and for a sphere. The traces of polynomials have ½ and 1.
const SURFACE_DENSITY: [f64; 2] = [0.7, 1.3];
/// The steps in which the spacing of points follows the distance to the singularities. That varies slowly.
const STEPS: usize = 64;

/// Near a junction, points crowd within one over this of a side, down to that fraction of it. Its many powers could
/// swing between Chebyshev points. Nearer to the tip, rounding would show.
pub(super) const TIP_ZONE: f64 = 25.0;
pub(super) const NEAREST_TO_TIP: f64 = 1e-6;

/// What the weight of a flux is multiplied by, at this fraction of a side from a junction. A point there stands for a
/// length that goes like this power. With the full weight, the unbounded flux at the tip would rule the fit.
pub(super) fn flux_taper(gap: f64) -> f64 {
    (gap * TIP_ZONE).powf(0.75).min(1.0)
}

/// A part of two twin pieces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    /// For each of the two patches: its subdomain, and the piece of that.
    pieces: [(usize, usize); 2],
    /// In the plane, the parameters of its ends on the first piece.
    span: [f64; 2],
    /// Whether it is a whole loop.
    closed: bool,
}

impl Joint {
    /// The interfaces between the subdomains of two sets of patches.
    pub(super) fn interfaces(setup: Setup, [first, second]: [Vec<&Patch>; 2]) -> Vec<Interface> {
        let mut on_piece = HashMap::<_, Vec<_>>::new();
        for patch in second {
            for facet in &patch.region.facets {
                on_piece.entry((patch.region.subdomain, facet.piece)).or_default().push((patch, facet));
            }
        }
        let mut interfaces = Vec::new();
        for (patch, facet) in
            first.iter().flat_map(|&patch| patch.region.facets.iter().map(move |facet| (patch, facet)))
        {
            let equation = setup.equation.on(patch.region.subdomain);
            let Some((own, twin)) = equation.number().zip(equation.twin(facet.piece)) else { continue };
            for &(other, opposite) in on_piece.get(&(Some(twin.0), twin.1)).into_iter().flatten() {
                for span in common_spans(facet, opposite, facet.path(equation), SHORTEST * equation.rounding)
                {
                    let joint = Self {
                        pieces: [(own, facet.piece), twin],
                        span,
                        closed: facet.closed && opposite.closed,
                    };
                    let points = joint.needed(setup, 0, patch).max(joint.needed(setup, 1, other));
                    interfaces.push(Interface {
                        patches: [patch.id, other.id],
                        course: Course::Joint(joint),
                        points,
                    });
                }
            }
        }
        interfaces
    }

    fn surface<'a>(&self, setup: Setup<'a>, side: usize) -> &'a Surface {
        let (subdomain, piece) = self.pieces[side];
        &setup.equation.subdomains[subdomain].domain.pieces()[piece].surface
    }

    /// The parameter on one side's piece, from that on the first.
    fn parameter(side: usize, s: f64) -> f64 {
        if side == 0 { s } else { 1.0 - s }
    }

    /// The points that one of the patches needs.
    fn needed(&self, setup: Setup, side: usize, patch: &Patch) -> usize {
        let (degree, (subdomain, piece)) = (patch.resolution.degree as f64, self.pieces[side]);
        let path = match self.surface(setup, side) {
            Surface::Path(path) => path,
            _ if setup.equation.dim() == 1 => return 1,
            surface => {
                let density = SURFACE_DENSITY[usize::from(matches!(surface, Surface::Sphere { .. }))];
                return (density * patch.region.faces(surface) * (degree + 1.0).powi(2)) as usize;
            }
        };
        let start = Self::parameter(side, self.span[side]);
        let start = if path.ends().is_some() { start } else { start.rem_euclid(1.0) };
        let facet =
            Facet { piece, span: [start, start + (self.span[1] - self.span[0])], closed: self.closed };
        let sides = patch.region.scaled_length(&facet, path).total() / 2.0;
        let by_waves =
            PER_DEGREE * sides.max(sides.sqrt()).max(LOOP_DENSITY * f64::from(self.closed)) * degree;
        let bounds = Bounds::around(facet.outline(path).into_iter().map(|knot| knot.1));
        let is_near =
            |own: &&CornerFunctions| distance(bounds.clamp(own.corner.at), own.corner.at) < bounds.radius();
        let powers =
            patch.space.corners.iter().filter(is_near).map(CornerFunctions::powers).max().unwrap_or(0);
        let poles = patch.space.fundamental.counts.get(piece).map_or(0.0, |&count| {
            let Setup { equation, survey, .. } = setup.on(Some(subdomain));
            count as f64 * self.measure(setup, &[side]).total()
                / survey.continuations(equation)[piece].measure.total()
        });
        let line = |fraction: f64| path.jet(start + fraction * (self.span[1] - self.span[0]))[0];
        let by_fronts = front_points(setup.on(Some(subdomain)), &patch.space, line);
        let powers = powers + patch.space.profiles.iter().map(ProfileFunctions::powers).max().unwrap_or(0);
        let poles = poles + patch.space.laurent.as_ref().map_or(0, |own| own.traces(piece)) as f64;
        (patch.crowding * (by_waves.max(PER_POLE * poles) + PER_POWER * powers as f64)) as usize
            + LEAST_POINTS
            + by_fronts
    }

    /// Length along it, in units of the least distance to the singularities that these sides see.
    fn measure(&self, setup: Setup, sides: &[usize]) -> Measure {
        let Some(path) = self.surface(setup, 0).path() else { return Measure(vec![(0.0, 0.0), (1.0, 1.0)]) };
        let steps = STEPS * path.curve().map_or(1, |curve| curve.degree());
        let at = |step: f64| self.span[0] + (self.span[1] - self.span[0]) * step / steps as f64;
        let room = |s: f64, side: usize| {
            let (Setup { equation, survey, .. }, piece) =
                (setup.on(Some(self.pieces[side].0)), self.pieces[side].1);
            survey.continuations(equation)[piece].distance(Self::parameter(side, s).rem_euclid(1.0))
        };
        let lengths = (0..steps).map(|step| step as f64).scan(0.0, |sum, step| {
            let least = sides.iter().map(|&side| room(at(step + 0.5), side)).fold(f64::INFINITY, f64::min);
            *sum += distance(path.jet(at(step))[0], path.jet(at(step + 1.0))[0]) / least;
            Some((at(step + 1.0), *sum))
        });
        Measure(std::iter::once((self.span[0], 0.0)).chain(lengths).collect())
    }

    /// This many points on one side. Their normals point from the first side to the second.
    pub(super) fn places(&self, setup: Setup, side: usize, count: usize) -> Vec<Place> {
        // Near a tip, rounding in the place would pass for a jump. So both sides take the same points, but for a period.
        let step = difference(self.surface(setup, side).bounds().min, self.surface(setup, 0).bounds().min);
        let period = step.map(|own| if own.abs() > SHORTEST * setup.equation.rounding { own } else { 0.0 });
        let Some(path) = self.surface(setup, 0).path() else {
            let points = self.surface(setup, 0).spread(count, 0, &mut Stream::new(count as u64, &["joint"]));
            let place = |(x, normal): (Point, Point)| Place { x: along(x, 1.0, period), normal, taper: 1.0 };
            // A cap loses the points that fall outside it, and the interface has unknowns for all.
            return points.into_iter().cycle().take(count).map(place).collect();
        };
        let measure = self.measure(setup, &[0, 1]);
        let powers = self.span.map(|s| {
            let tips = &setup.on(Some(self.pieces[0].0)).survey.corners;
            let is_tip = |tip: &Corner| {
                tip.exponents.is_some() && distance(tip.at, path.jet(s)[0]) <= setup.equation.rounding
            };
            if tips.iter().any(is_tip) { CROWDING } else { 1.0 }
        });
        // The survey of the whole has the fronts of both sides.
        let line = |fraction: f64| path.jet(measure.parameter(fraction))[0];
        let crowded = (!setup.survey.fronts.is_empty()).then(|| setup.survey.across_fronts(line));
        let length = 2.0 * path.bounds().radius() * (self.span[1] - self.span[0]);
        let place = |j: usize| {
            let even = (j as f64 + 0.5) / count as f64;
            let spaced = if self.closed { even } else { chebyshev::spacing(even) };
            let [before, after] = [spaced.powf(powers[0]), (1.0 - spaced).powf(powers[1])];
            let fraction = before / (before + after);
            let fraction = crowded.as_ref().map_or(fraction, |own| own.parameter(fraction));
            let from_tip = [fraction, 1.0 - fraction].into_iter().zip(powers).filter(|own| own.1 > 1.0);
            let (x, normal) = path.at(measure.parameter(fraction));
            let taper =
                flux_taper(from_tip.map(|own| own.0).fold(setup.survey.front_length(x) / length, f64::min));
            Place { x: along(x, 1.0, period), normal, taper }
        };
        (0..count).map(place).collect()
    }
}

/// The spans of a facet that a facet of its twin shares, and that are longer than `shortest`.
fn common_spans(own: &Facet, twin: &Facet, path: Option<&Path>, shortest: f64) -> Vec<[f64; 2]> {
    let ([low, high], mirrored) = (own.span, [1.0 - twin.span[1], 1.0 - twin.span[0]]);
    let Some(path) = path.filter(|_| !twin.closed) else { return vec![own.span] };
    if own.closed {
        return vec![mirrored];
    }
    // Parameters on a loop are known only up to whole turns.
    let turns = if path.ends().is_some() { 0..=0 } else { -1..=4 };
    let spans = turns.map(f64::from).map(|turn| [low.max(mirrored[0] + turn), high.min(mirrored[1] + turn)]);
    let is_long = |&[low, high]: &[f64; 2]| {
        low < high && 2.0 * distance(path.jet(low)[0], path.jet((low + high) / 2.0)[0]) > shortest
    };
    spans.filter(is_long).collect()
}
