//! How far beyond a plane boundary a harmonic function is likely to continue before it meets a singularity.
//!
//! Fundamental solutions must lie nearer than the singularities, or their coefficients grow exponentially:
//! Barnett and Betcke, J. Comput. Phys. 227 (2008). If a distance here is too short, more of them are needed.

use std::f64::consts::PI;

use rflab_problem::geometry::{Domain, Path, Piece, Point, Surface, difference, distance, dot};

use crate::sampling::Measure;

/// The Lipschitz constant of the distance along a path. Their spacing follows it, and must vary slowly.
const GRADE: f64 = 0.5;
/// A concave bend has a singularity about half-way to its centre. The distance is the radius over this.
const BEND: f64 = 4.0;
/// A narrow gap must hold the fundamental solutions of both sides. The distance is its width over this.
const GAP: f64 = 3.0;
/// Another boundary nearby is mirrored in this one. The distance is that to the other, over this.
const MIRROR: f64 = 0.7;
/// The fraction of the distance to where a narrow gap would close that is believed. That of a wide gap is then the gap itself,
/// as measured on plates with holes. With less, a thin coat takes more poles.
const CLOSING: f64 = 0.5;
/// The distance to other boundaries is costly and varies slowly, so it is taken at one sample in this many.
const MIRROR_STRIDE: usize = 3;
/// The samples of a straight side, and of a loop for each degree of its series, with their least and greatest number.
const SIDE_SAMPLES: usize = 24;
const LOOP_SAMPLES: (usize, [usize; 2]) = (32, [96, 2048]);

pub struct Continuation {
    /// The distance at even steps of the parameter.
    distances: Vec<f64>,
    /// Length along the path, in units of the distance.
    pub measure: Measure,
}

impl Continuation {
    pub fn of_each_piece(domain: &Domain) -> Vec<Self> {
        let of = |piece: &Piece| match &piece.surface {
            Surface::Path(path) => Some(Self::of(domain, path, piece.part)),
            _ => None,
        };
        domain.pieces().iter().filter_map(of).collect()
    }

    /// The distance from the boundary to the nearest singularity, at this parameter.
    pub fn distance(&self, s: f64) -> f64 {
        let place = s * (self.distances.len() - 1) as f64;
        let below = (place as usize).min(self.distances.len() - 2);
        self.distances[below] + (place - below as f64) * (self.distances[below + 1] - self.distances[below])
    }

    fn of(domain: &Domain, path: &Path, part: usize) -> Self {
        let (for_each_degree, [least, most]) = LOOP_SAMPLES;
        let count =
            path.curve().map_or(SIDE_SAMPLES, |curve| (for_each_degree * curve.degree()).clamp(least, most));
        let jets: Vec<_> = (0..=count).map(|j| path.jet(j as f64 / count as f64)).collect();
        let speeds: Vec<_> = jets.iter().map(|jet| dot(jet[1], jet[1]).sqrt()).collect();
        let length = speeds.iter().sum::<f64>() / speeds.len() as f64;
        let [width, height, _] = domain.bounds().half_widths();
        // A round hole has its only singularity at its centre, so half of its mean curvature does not count.
        let (farthest, roundness) = match path {
            Path::Segment { .. } => (width.min(height), 0.0),
            Path::Arc(arc) => {
                let own =
                    arc.curve().knots().windows(2).map(|pair| distance(pair[0].1, pair[1].1)).sum::<f64>();
                (width.min(height).min(length), PI / own)
            }
            Path::Loop(_) if part > 0 => (length / (4.0 * PI), PI / length),
            Path::Loop(_) => (length / (2.0 * PI), 0.0),
        };
        let own = domain.parts()[part].shape.bounds();
        let is_near: Vec<_> =
            domain.parts().iter().map(|other| other.shape.bounds().gap(&own) < farthest).collect();
        let others: Vec<_> =
            domain.pieces().iter().filter(|piece| piece.part != part && is_near[piece.part]).collect();
        let limit = |j: usize| {
            let ([x, velocity, acceleration], speed) = (jets[j], speeds[j]);
            let normal = [velocity[1] / speed, -velocity[0] / speed, 0.0];
            let bend = BEND * (dot(acceleration, normal) / (speed * speed) - roundness);
            let is_apart = |gap: &Point| dot(*gap, *gap) > 1e-20 * length * length;
            let across = jets.iter().map(|jet| difference(jet[0], x)).filter(is_apart);
            let across = across.map(|gap| GAP * dot(gap, normal) / dot(gap, gap));
            let mirrored = others.iter().filter(|_| j.is_multiple_of(MIRROR_STRIDE));
            let mirrored = mirrored
                .filter_map(|piece| piece.surface.path())
                .map(|other| MIRROR / mirror(jets[j], other));
            1.0 / across.chain(mirrored).fold(bend.max(1.0 / farthest), f64::max)
        };
        let limits: Vec<_> = (0..=count).map(limit).collect();
        let graded = |x: Point| {
            let cones = jets.iter().zip(&limits).map(|(jet, limit)| limit + GRADE * distance(jet[0], x));
            cones.fold(farthest, f64::min)
        };
        let distances: Vec<_> = jets.iter().map(|jet| graded(jet[0])).collect();
        let lengths = (1..=count).scan(0.0, |sum, j| {
            *sum += (speeds[j - 1] / distances[j - 1] + speeds[j] / distances[j]) / (2 * count) as f64;
            Some((j as f64 / count as f64, *sum))
        });
        Self { measure: Measure(std::iter::once((0.0, 0.0)).chain(lengths).collect()), distances }
    }
}

/// The distance from a point of one path, with its two derivatives, to the singularities that mirroring in another gives.
///
/// They lie where the gap g between the two, continued along them, would close. So there are none near a coat of even
/// thickness. The gap is taken as g + g′t + g″t²/2, and they are never nearer than g.
fn mirror([x, velocity, acceleration]: [Point; 3], other: &Path) -> f64 {
    let [y, tangent, bend] = other.jet(other.nearest(x));
    let (gap, across) = (distance(x, y), difference(y, x));
    let slope = |velocity: Point| (dot(velocity, across) / gap).abs() / dot(velocity, velocity).sqrt();
    let curvature =
        |velocity: Point, acceleration: Point| dot(acceleration, across) / gap / dot(velocity, velocity);
    let second = curvature(tangent, bend) - curvature(velocity, acceleration);
    let closing = 1.0 / ((slope(velocity) + slope(tangent)) / gap + (second.abs() / (2.0 * gap)).sqrt());
    let to_ends = other.ends().into_iter().flatten().map(|end| distance(end, x));
    to_ends.fold(CLOSING * closing, f64::min).max(gap)
}
