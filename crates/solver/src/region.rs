//! The part of the domain within a box.

use super::setting::{Corner, Setting};
use rflab_problem::geometry::{Bounds, Path, Point, Surface, along, difference, distance, dot};

/// A stretch of a piece of the boundary. Only in two dimensions is it less than the whole piece.
#[derive(Clone, Copy, Debug)]
pub struct Wall {
    pub piece: usize,
    /// The parameters of its ends. On a loop they may pass 1.
    pub span: [f64; 2],
    /// Whether it is a whole loop, with no ends.
    pub closed: bool,
}

impl Wall {
    pub fn path<'a>(&self, setting: &'a Setting) -> Option<&'a Path> {
        if let Surface::Path(path) = &setting.domain.pieces()[self.piece].surface { Some(path) } else { None }
    }

    /// Parameters from end to end, with their points. Both coordinates are monotone between them.
    pub fn outline(&self, path: &Path) -> Vec<(f64, Point)> {
        let [low, high] = self.span;
        let mut outline = vec![(low, path.jet(low)[0])];
        if let Path::Loop(curve) = path {
            let turns = (0..3)
                .flat_map(|turn| curve.knots()[1..].iter().map(move |&(s, x)| (s + f64::from(turn), x)));
            outline.extend(turns.skip_while(|knot| knot.0 <= low).take_while(|knot| knot.0 < high));
        }
        outline.push((high, path.jet(high)[0]));
        outline
    }

    /// The stretches between these parameters.
    fn divided(&self, cuts: &[f64]) -> Vec<Self> {
        let [low, high] = self.span;
        let within = cuts.iter().map(|s| low + (s - low).rem_euclid(1.0));
        let mut ends: Vec<_> = within.filter(|s| *s < high).collect();
        ends.sort_by(f64::total_cmp);
        match ends.first() {
            None => return vec![*self],
            Some(first) if self.closed => ends.push(first + 1.0),
            Some(_) => ends = [&[low], &ends[..], &[high]].concat(),
        }
        ends.windows(2).map(|pair| Self { span: [pair[0], pair[1]], closed: false, ..*self }).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Region {
    /// The box. The cells of all patches tile the domain's bounding box.
    pub cell: Bounds,
    /// The smallest box that holds the region.
    pub bounds: Bounds,
    pub walls: Vec<Wall>,
}

impl Region {
    pub fn whole(setting: &Setting) -> Self {
        let mut walls = Vec::new();
        for (piece, breaks) in setting.wall_breaks.iter().enumerate() {
            let wall = Wall { piece, span: [0.0, 1.0], closed: false };
            walls.extend(
                Wall { closed: matches!(wall.path(setting), Some(Path::Loop(_))), ..wall }.divided(breaks),
            );
        }
        Self { cell: setting.domain.bounds(), bounds: setting.domain.bounds(), walls }
    }

    /// The parts below and above a level that lies strictly within the bounds. Not in three dimensions.
    pub fn split(&self, setting: &Setting, axis: usize, level: f64) -> [Self; 2] {
        let (mut cells, mut walls) = ([self.cell; 2], [Vec::new(), Vec::new()]);
        (cells[0].max[axis], cells[1].min[axis]) = (level, level);
        let slack = 4.0 * setting.grain;
        for wall in &self.walls {
            let Some(path) = wall.path(setting) else {
                let (x, _) = setting.domain.pieces()[wall.piece].surface.nearest([0.0; 3]);
                walls[usize::from(x[axis] > level)].push(*wall);
                continue;
            };
            for part in wall.divided(&path.crossings(axis, level)) {
                let (middle, normal) = path.at((part.span[0] + part.span[1]) / 2.0);
                // A wall that lies in the plane belongs to the side on which it has the domain.
                if distance(middle, path.jet(part.span[0])[0]) > slack {
                    walls[usize::from(along(middle, -slack, normal)[axis] > level)].push(part);
                }
            }
        }
        [0, 1].map(|half| Self::within(setting, cells[half], std::mem::take(&mut walls[half])))
    }

    fn within(setting: &Setting, cell: Bounds, walls: Vec<Wall>) -> Self {
        let mut points = Vec::new();
        for wall in &walls {
            match wall.path(setting) {
                Some(path) => points.extend(wall.outline(path).iter().map(|knot| knot.1)),
                None => points.push(setting.domain.pieces()[wall.piece].surface.nearest([0.0; 3]).0),
            }
        }
        for shares in [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]] {
            let nudged =
                |axis: usize| f64::from(axis < setting.dim()) * (0.5 - shares[axis]) * 16.0 * setting.grain;
            if setting.domain.encloses(along(cell.at(shares), 1.0, std::array::from_fn(nudged))) {
                points.push(cell.at(shares));
            }
        }
        Self { cell, bounds: Bounds::around(points.into_iter().map(|x| cell.clamp(x))), walls }
    }

    pub fn holds(&self, setting: &Setting, x: Point) -> bool {
        self.bounds.contains(x) && (self.walls.is_empty() || setting.domain.encloses(x))
    }

    /// The distance from x to the bounds.
    pub fn gap(&self, x: Point) -> f64 {
        distance(self.bounds.clamp(x), x)
    }

    /// The least half-width.
    pub fn thickness(&self, dim: usize) -> f64 {
        self.bounds.half_widths()[..dim].iter().copied().fold(f64::INFINITY, f64::min)
    }

    /// The stretches within the region of the line along `axis` through a point.
    pub fn chords(&self, setting: &Setting, axis: usize, through: Point) -> Vec<[f64; 2]> {
        let (low, high) = (self.bounds.min[axis], self.bounds.max[axis]);
        let chords = if self.walls.is_empty() { vec![[low, high]] } else { setting.chords(axis, through) };
        chords.into_iter().map(|[a, b]| [a.max(low), b.min(high)]).filter(|[a, b]| a < b).collect()
    }

    /// The levels along an axis at which a wall ends or turns back, ascending.
    pub fn turning_levels(&self, setting: &Setting, axis: usize) -> Vec<f64> {
        let mut levels = vec![self.bounds.min[axis], self.bounds.max[axis]];
        for wall in &self.walls {
            let Some(path) = wall.path(setting) else {
                let part = &setting.domain.parts()[setting.domain.pieces()[wall.piece].part];
                levels.extend([part.shape.bounds().min[axis], part.shape.bounds().max[axis]]);
                continue;
            };
            let mut outline: Vec<_> = wall.outline(path).iter().map(|knot| knot.1[axis]).collect();
            if wall.closed {
                outline.push(outline[1]);
            } else {
                levels.extend([outline[0], outline[outline.len() - 1]]);
            }
            levels.extend(outline.windows(3).filter(|x| (x[1] > x[0]) != (x[2] > x[1])).map(|x| x[1]));
        }
        levels.retain(|level| (self.bounds.min[axis]..=self.bounds.max[axis]).contains(level));
        levels.sort_by(f64::total_cmp);
        levels.dedup_by(|a, b| *a - *b <= 4.0 * setting.grain);
        levels
    }

    /// The argument of a ray from the corner that misses the region, for the cut of its functions.
    /// A cut through the region would be a jump that no residual sees.
    pub fn branch_cut(&self, setting: &Setting, corner: &Corner) -> Option<f64> {
        let outlines: Vec<_> =
            self.walls.iter().filter_map(|wall| Some(wall.outline(wall.path(setting)?))).collect();
        let misses = |&argument: &f64| {
            let ((sin, cos), [p, q]) = (argument.sin_cos(), corner.map);
            let ray = [q.im * cos - q.re * sin, p.re * sin - p.im * cos, 0.0];
            let ray = ray.map(|c| c / dot(ray, ray).sqrt());
            let place = |x: Point| {
                (dot(difference(x, corner.at), ray), dot(difference(x, corner.at), [-ray[1], ray[0], 0.0]))
            };
            let meets = |pair: &[(f64, Point)]| {
                let ((a, across_a), (b, across_b)) = (place(pair[0].1), place(pair[1].1));
                // The margin covers the bulge of a curve between its knots.
                let margin =
                    if pair[1].0 - pair[0].0 < 0.01 { 0.05 * distance(pair[0].1, pair[1].1) } else { 0.0 };
                let reach = a + (b - a) * (across_a / (across_a - across_b)).clamp(0.0, 1.0);
                across_a.min(across_b) <= margin
                    && across_a.max(across_b) >= -margin
                    && reach > 64.0 * setting.grain + 4.0 * margin
            };
            let (mut enter, mut leave) = (0.0f64, f64::INFINITY);
            for axis in 0..2 {
                let [a, b] =
                    [self.bounds.min, self.bounds.max].map(|x| (x[axis] - corner.at[axis]) / ray[axis]);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            }
            leave - enter < 64.0 * setting.grain
                || !setting.domain.encloses(along(corner.at, (enter + leave) / 2.0, ray))
                    && !outlines.iter().any(|outline| outline.windows(2).any(meets))
        };
        let outside = std::f64::consts::TAU - corner.angle;
        // Odd shares keep the ray off the lines along which patches meet.
        [0.487, 0.26, 0.74, 0.11, 0.89, 0.02, 0.98]
            .map(|share| corner.angle + share * outside)
            .into_iter()
            .find(misses)
    }
}
