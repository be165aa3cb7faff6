//! Where to split a region.

use rflab_core::random::Stream;

use super::resolution::degree_for;
use crate::region::Region;
use crate::setting::{Goal, Setting};
use rflab_problem::geometry::{BoundaryPoint, Point, difference, distance, dot};

/// The plane on which a coordinate has this level.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub axis: usize,
    pub level: f64,
}

/// A boundary layer, which falls off like exp(−rate · depth).
pub struct Layer {
    wall: BoundaryPoint,
    /// The axis that crosses it most directly.
    axis: usize,
    rate: f64,
    /// The rate, times the region's half-width along that axis.
    steepness: f64,
}

impl Layer {
    /// The degree that it needs. Its Chebyshev coefficients fall a little faster than a wave's.
    pub fn degree(&self, setting: &Setting) -> usize {
        if self.steepness > 2.5 { degree_for(0.8 * self.steepness, setting.layer_accuracy()) } else { 0 }
    }
}

impl Region {
    pub fn can_split(&self, setting: &Setting) -> bool {
        setting.dim() < 3
            && setting.options.plain.is_none()
            && self.thickness(setting.dim()) > 1e3 * setting.grain
    }

    /// A cut without which the space would be wrong: where data break, or between two intervals.
    pub fn needed_cut(&self, setting: &Setting) -> Option<Cut> {
        let holes = setting.domain.parts()[1..].iter().filter(|_| setting.dim() == 1);
        let gaps = holes.map(|hole| (0, hole.shape.bounds().center()[0]));
        let offset = |&(axis, level): &(usize, f64)| {
            ((level - self.bounds.center()[axis]).abs() + 64.0 * setting.grain)
                / self.bounds.half_widths()[axis]
        };
        let planes = setting.planes.iter().copied().chain(gaps).filter(|plane| offset(plane) < 1.0);
        let plane =
            planes.min_by(|a, b| offset(a).total_cmp(&offset(b))).map(|(axis, level)| Cut { axis, level });
        plane.or_else(|| {
            let near =
                setting.corners.iter().filter(|corner| self.gap(corner.at) <= 0.05 * self.bounds.radius());
            let blocked = near
                .clone()
                .filter(|corner| self.ends_at(setting, corner.at))
                .any(|corner| self.branch_cut(setting, corner).is_none());
            (blocked || near.count() > 60).then(|| self.middle_cut(setting, None))
        })
    }

    fn ends_at(&self, setting: &Setting, tip: Point) -> bool {
        let ends = self.walls.iter().filter_map(|wall| Some(wall.path(setting)?.at(wall.span[0]).0));
        ends.into_iter().any(|end| distance(end, tip) <= 16.0 * setting.grain)
    }

    /// The thinnest boundary layer that the operator allows on the region's walls.
    pub fn layer(&self, setting: &Setting) -> Option<Layer> {
        let (half, mut stream) = (self.bounds.half_widths(), Stream::new(0, &["layers"]));
        let layer = |wall: BoundaryPoint| {
            // exp(−rate · depth) solves the equation with its coefficients frozen.
            let [c, b, a] = setting.operator(wall.x).ok()?.on_ridge(wall.normal);
            // An eigenfunction has no data on the wall to set off a layer of reaction.
            let c = if setting.goal == Goal::Solution { c } else { 0.0 };
            let rate = (b + (b * b - 4.0 * a * c.max(0.0)).sqrt()) / (-2.0 * a);
            let across = |axis: usize| wall.normal[axis].abs() * half[axis];
            let axis = usize::from(across(1) > across(0));
            Some(Layer { wall, axis, rate, steepness: rate * across(axis) })
        };
        let walls = self.walls.iter().flat_map(|wall| self.along_wall(setting, wall, 2.0, 0.0, &mut stream));
        walls.filter_map(layer).max_by(|a, b| a.steepness.total_cmp(&b.steepness))
    }

    /// A cut that the solution is likely to need: off a boundary layer, or where a wall bends far.
    pub fn likely_cut(&self, setting: &Setting, layer: Option<Layer>) -> Option<Cut> {
        if let Some(Layer { wall, axis, rate, steepness }) = layer.filter(|layer| layer.steepness > 8.0) {
            // At this many of its widths from a flat wall, a layer has died away.
            let widths = (6.5 - setting.layer_accuracy().ln()).min(36.0);
            let level = wall.x[axis] - wall.normal[axis] * widths / rate;
            let is_flat = wall.normal[axis].abs() == 1.0 && steepness > widths;
            return Some(if is_flat { Cut { axis, level } } else { self.middle_cut(setting, Some(axis)) });
        }
        // A leak of flux at one small feature would show in the residuals of all patches alike.
        let tips: Vec<_> =
            setting.corners.iter().map(|corner| corner.at).filter(|&tip| self.gap(tip) == 0.0).collect();
        let is_close = |gap: f64| 0.0 < gap && gap < self.bounds.radius() / 16.0;
        if tips.iter().any(|&a| tips.iter().any(|&b| is_close(distance(a, b))))
            || setting.has_narrow_coefficient(self)
            || setting.dim() == 1 && setting.has_rough_diffusion(self.bounds.min[0], self.bounds.max[0])
        {
            return Some(self.middle_cut(setting, None));
        }
        let concave_turn =
            self.walls.iter().filter_map(|wall| Some(wall.outline(wall.path(setting)?))).map(|outline| {
                let turn = |knots: &[(f64, Point)]| {
                    let (a, b) = (difference(knots[1].1, knots[0].1), difference(knots[2].1, knots[1].1));
                    (a[1] * b[0] - a[0] * b[1]).atan2(dot(a, b)).max(0.0)
                };
                outline.windows(3).map(turn).sum::<f64>()
            });
        (!setting.is_laplacian() && concave_turn.fold(0.0, f64::max) > 1.0)
            .then(|| self.middle_cut(setting, None))
    }

    /// A cut near the middle of this axis, or of the longest. It keeps away from corners and from
    /// where walls turn back, which would leave slivers, and it follows a gap in the region if it can.
    pub fn middle_cut(&self, setting: &Setting, axis: Option<usize>) -> Cut {
        let (center, half) = (self.bounds.center(), self.bounds.half_widths());
        // Length counts for more along an axis of weak diffusion.
        let a = setting.problem.diffusion.at(setting.global(center), setting.dim());
        let wanted = axis.unwrap_or(usize::from(half[1] * half[1] * a[0][0] > half[0] * half[0] * a[1][1]));
        if setting.dim() == 1 || self.walls.is_empty() {
            return Cut { axis: wanted, level: center[wanted] };
        }
        let mut best = (f64::NEG_INFINITY, Cut { axis: wanted, level: center[wanted] });
        for axis in [wanted, 1 - wanted] {
            let turns = self.turning_levels(setting, axis);
            let between = turns.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0);
            for level in (-4..=4).map(|step| center[axis] + 0.1 * f64::from(step) * half[axis]).chain(between)
            {
                let offset = (level - center[axis]).abs() / half[axis];
                let clearance =
                    turns.iter().map(|turn| (turn - level).abs() / half[axis]).fold(0.35, f64::min);
                let through = if axis == 0 { [level, 0.0, 0.0] } else { [0.0, level, 0.0] };
                let score = match self.chords(setting, 1 - axis, through).is_empty() {
                    true if clearance > 1e-9 => 2.0 - offset,
                    _ if axis == wanted => clearance * (1.0 - offset),
                    _ => continue,
                };
                best = if score > best.0 { (score, Cut { axis, level }) } else { best };
            }
        }
        best.1
    }
}
