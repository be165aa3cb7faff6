//! How far beyond a wall in the plane the solution is likely to continue without a singularity.

use std::f64::consts::PI;

use super::Setting;
use crate::points::Measure;
use rflab_problem::geometry::{Path, Point, Surface, difference, distance, dot};

/// The fastest change of the room along a path.
const GRADE: f64 = 0.5;

pub struct Room {
    /// The room at even steps of the parameter.
    depths: Vec<f64>,
    /// Length along the path, in units of the room.
    pub measure: Measure,
}

impl Room {
    pub fn at(&self, s: f64) -> f64 {
        let place = s * (self.depths.len() - 1) as f64;
        let below = (place as usize).min(self.depths.len() - 2);
        self.depths[below] + (place - below as f64) * (self.depths[below + 1] - self.depths[below])
    }

    fn of(setting: &Setting, path: &Path, part: usize) -> Self {
        let count = if let Path::Loop(curve) = path { (32 * curve.degree()).clamp(96, 2048) } else { 24 };
        let jets: Vec<_> = (0..=count).map(|j| path.jet(j as f64 / count as f64)).collect();
        let speeds: Vec<_> = jets.iter().map(|jet| dot(jet[1], jet[1]).sqrt()).collect();
        let length = speeds.iter().sum::<f64>() / speeds.len() as f64;
        let [width, height, _] = setting.domain.bounds().half_widths();
        let (widest, roundness) = match path {
            Path::Segment { .. } => (width.min(height), 0.0),
            Path::Loop(_) if part > 0 => (length / (4.0 * PI), PI / length),
            Path::Loop(_) => (length / (2.0 * PI), 0.0),
        };
        let own = setting.domain.parts()[part].shape.bounds();
        let is_near: Vec<_> =
            setting.domain.parts().iter().map(|other| other.shape.bounds().gap(&own) < widest).collect();
        let others: Vec<_> = setting
            .domain
            .pieces()
            .iter()
            .filter(|piece| piece.part != part && is_near[piece.part])
            .collect();
        let limit = |j: usize| {
            let ([x, velocity, acceleration], speed) = (jets[j], speeds[j]);
            let normal = [velocity[1] / speed, -velocity[0] / speed, 0.0];
            let bend = 4.0 * (dot(acceleration, normal) / (speed * speed) - roundness);
            // Across a narrow gap, the sources of both sides must fit.
            let across = jets
                .iter()
                .map(|jet| difference(jet[0], x))
                .filter(|gap| dot(*gap, *gap) > 1e-20 * length * length);
            let across = across.map(|gap| 3.0 * dot(gap, normal) / dot(gap, gap));
            // A wall nearby is mirrored in this one.
            let mirrored = others
                .iter()
                .filter(|_| j.is_multiple_of(3))
                .map(|piece| 0.7 / distance(piece.surface.nearest(x).0, x));
            1.0 / across.chain(mirrored).fold(bend.max(1.0 / widest), f64::max)
        };
        let limits: Vec<_> = (0..=count).map(limit).collect();
        let graded = |x: Point| {
            jets.iter()
                .zip(&limits)
                .map(|(jet, limit)| limit + GRADE * distance(jet[0], x))
                .fold(widest, f64::min)
        };
        let depths: Vec<_> = jets.iter().map(|jet| graded(jet[0])).collect();
        let lengths = (1..=count).scan(0.0, |sum, j| {
            *sum += (speeds[j - 1] / depths[j - 1] + speeds[j] / depths[j]) / (2 * count) as f64;
            Some((j as f64 / count as f64, *sum))
        });
        Self { measure: Measure(std::iter::once((0.0, 0.0)).chain(lengths).collect()), depths }
    }
}

impl Setting<'_> {
    /// In two dimensions, the room of each piece.
    pub fn rooms(&self) -> &[Room] {
        let room = |piece: &rflab_problem::geometry::Piece| match &piece.surface {
            Surface::Path(path) => Some(Room::of(self, path, piece.part)),
            _ => None,
        };
        self.rooms.get_or_init(|| self.domain.pieces().iter().filter_map(room).collect())
    }
}
