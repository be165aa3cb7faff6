//! Interfaces between subdomains: where materials meet, where a slit is extended, and across periodic sides.

use std::collections::HashMap;

use rflab_core::chebyshev;
use rflab_core::random::Stream;
use rflab_problem::geometry::{Path, Point, Surface, distance};

use super::interface::{Course, Interface, LEAST_POINTS, SHORTEST, SINGULAR_DENSITY};
use super::{Patch, Setup};
use crate::region::{Facet, surface_points};
use crate::sampling::Measure;
use crate::space::CornerFunctions;

/// The points for each fundamental solution along a joint, and for each power at a corner. Each point has two rows for
/// each patch, so fewer are needed than on a boundary. Under 1 the fit swings between them, and they cost their cube.
const PER_POLE: f64 = 1.3;
const PER_POWER: f64 = 0.6;
/// The fewest points of a whole loop, such as a tiny inclusion, for each degree. Fewer could not carry its multipoles.
const LOOP_DENSITY: f64 = 1.5;
/// The points of a surface, over (degree + 1)², for a face and for a sphere. The traces of polynomials have ½ and 1.
const SURFACE_DENSITY: [f64; 2] = [0.7, 1.3];
/// The steps in which the spacing of points follows the distance to the singularities. That varies slowly.
const STEPS: usize = 64;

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
    /// The interfaces between two sets of whole subdomains.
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
                return (density * (degree + 1.0).powi(2)) as usize;
            }
        };
        let start = Self::parameter(side, self.span[side]);
        let start = if path.ends().is_some() { start } else { start.rem_euclid(1.0) };
        let facet =
            Facet { piece, span: [start, start + (self.span[1] - self.span[0])], closed: self.closed };
        let sides = patch.region.scaled_length(&facet, path).total() / 2.0;
        let by_waves =
            SINGULAR_DENSITY * sides.max(sides.sqrt()).max(LOOP_DENSITY * f64::from(self.closed)) * degree;
        let powers = patch.space.corners.iter().map(CornerFunctions::powers).max().unwrap_or(0);
        let poles = patch.space.fundamental.counts.get(piece).map_or(0.0, |&count| {
            let Setup { equation, survey, .. } = setup.on(Some(subdomain));
            count as f64 * self.measure(setup, &[side]).total()
                / survey.continuations(equation)[piece].measure.total()
        });
        (by_waves.max(PER_POLE * poles) + PER_POWER * powers as f64) as usize + LEAST_POINTS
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

    /// This many points on one side, each with the normal that points from the first side to the second.
    pub(super) fn places(&self, setup: Setup, side: usize, count: usize) -> Vec<(Point, Point)> {
        let (surface, sign) = (self.surface(setup, side), [1.0, -1.0][side]);
        let mut places: Vec<_> = match surface {
            Surface::Path(path) => {
                let measure = self.measure(setup, &[0, 1]);
                let spacing = if self.closed { |fraction| fraction } else { chebyshev::spacing };
                let fractions = (0..count).map(|j| spacing((j as f64 + 0.5) / count as f64));
                fractions
                    .map(|fraction| path.at(Self::parameter(side, measure.parameter(fraction))))
                    .collect()
            }
            _ => surface_points(surface, count, 0, &mut Stream::new(count as u64, &["joint"])),
        };
        places.iter_mut().for_each(|(_, normal)| *normal = normal.map(|entry| sign * entry));
        places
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
