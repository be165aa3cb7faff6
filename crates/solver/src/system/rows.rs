//! One draw of collocation points on a patch, with the weighted rows at them.

use std::f64::consts::TAU;

use rflab_core::random::Stream;

use crate::points::{cloud, direction, lattice, strata};
use crate::region::{Region, Wall};
use crate::setting::Setting;
use crate::space::{CornerFunctions, Probe, Space};
use rflab_problem::geometry::{BoundaryPoint, Point, along, distance, dot};
use rflab_problem::{Error, Row};

/// The lengths by which a patch's rows are made free of units.
#[derive(Clone, Copy, Debug)]
pub struct Lengths {
    /// One over each half-width.
    inverse: Point,
    /// How many half-widths away a mismatch of flux is still felt. In one dimension it is felt everywhere.
    stretch: f64,
    /// The weight of a typical row of the equation. A spike in a coefficient must not lower its own.
    typical: f64,
}

impl Lengths {
    pub fn of(setting: &Setting, region: &Region) -> Self {
        let inverse = region.bounds.half_widths().map(|half| if half > 0.0 { 1.0 / half } else { 0.0 });
        let mut lengths = Self { inverse, stretch: 1.0, typical: 0.0 };
        let points = region.inside(setting, 7, false, &mut Stream::new(0, &["lengths"]));
        let mut rows: Vec<_> = points.into_iter().filter_map(|x| setting.operator(x).ok()).collect();
        rows.sort_by(|a, b| lengths.weight(a).total_cmp(&lengths.weight(b)));
        if let Some(row) = rows.get(rows.len() / 2) {
            let a = -row.hessian[0][0];
            let reach = setting.radius().min(a / row.gradient[0].abs()).min((a / row.value.abs()).sqrt());
            lengths.stretch = if setting.dim() == 1 { (reach * inverse[0]).max(1.0) } else { 1.0 };
            lengths.typical = lengths.weight(row);
        }
        lengths
    }

    /// The row's size on a bump of height 1, no wider than `reach` or than this degree resolves.
    fn size_on_bump(&self, row: &Row, reach: f64, degree: usize) -> f64 {
        let along = |i: usize| {
            let rate = (self.inverse[i] * degree as f64 / 2.0).max(1.0 / reach);
            (row.gradient[i].abs() + 2.0 * row.hessian[i][i].abs() * rate) * rate
        };
        row.value.abs() + (0..3).map(along).sum::<f64>()
    }

    /// One over the row's size on a typical function of size 1.
    pub fn weight(&self, row: &Row) -> f64 {
        let first = 5.0 * dot(row.gradient.map(f64::abs), self.inverse);
        let second = 15.0 * (0..3).map(|i| row.hessian[i][i].abs() * self.inverse[i].powi(2)).sum::<f64>();
        if second > 0.0 {
            self.typical.max(1.0 / (row.value.abs() + first + second / self.stretch))
        } else {
            1.0 / (row.value.abs() + first / self.stretch)
        }
    }
}

/// Weighted rows. Each kind is also divided by the root of its count.
#[derive(Default)]
pub struct Rows {
    pub probes: Vec<Probe>,
    pub weights: Vec<f64>,
    /// The weighted right sides.
    pub values: Vec<f64>,
    /// The root of the share of the patch or the wall for which each row stands.
    pub shares: Vec<f64>,
    /// For rows of the equation: the weighted residual that a local error of 1 would leave.
    pub stiffnesses: Vec<f64>,
}

impl Rows {
    pub fn push(&mut self, lengths: &Lengths, x: Point, (row, value): (Row, f64), share: f64) {
        let weight = lengths.weight(&row) * share;
        self.probes.push(Probe { x, row: row.scaled(weight) });
        self.weights.push(weight);
        self.values.push(weight * value);
        self.shares.push(share);
    }
}

/// What a draw is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Fit,
    /// Denser, and with a scan of the interior for what the fit's points missed.
    Check,
}

pub struct Draw<'a> {
    pub setting: &'a Setting<'a>,
    pub region: &'a Region,
    pub space: &'a Space,
    pub degree: usize,
    pub lengths: Lengths,
    pub purpose: Purpose,
}

/// A point inside a patch.
struct Inner {
    x: Point,
    /// The root of the share of the patch for which it stands.
    share: f64,
    /// The distance over which a residual at it can keep its size.
    reach: f64,
}

/// The fewest interior points of a check, over the whole domain, where the data vary.
const SCAN: f64 = 2048.0;

impl Draw<'_> {
    /// The rows of the equation, and those of the boundary conditions.
    pub fn rows(&self, stream: &mut Stream) -> Result<[Rows; 2], Error> {
        let (mut walls, mut places) = (Rows::default(), Vec::new());
        for wall in &self.region.walls {
            let points = self.wall_points(wall, stream);
            let share = (0.5 / points.len() as f64).sqrt();
            for &point in &points {
                walls.push(&self.lengths, point.x, self.setting.condition(point)?, share);
            }
            for (point, local) in self.special_wall_points(wall, stream) {
                if let Ok(condition) = self.setting.condition(point) {
                    let exact = self.setting.is_dirichlet(wall.piece);
                    walls.push(
                        &self.lengths,
                        point.x,
                        condition,
                        if exact { share } else { share.min(local) },
                    );
                }
            }
            places.extend(points);
        }
        let mut interior = Rows::default();
        for Inner { x, share, reach } in self.interior_points(&places, stream) {
            let x = self.setting.snapped(x);
            interior.push(&self.lengths, x, (self.setting.operator(x)?, self.setting.source(x)?), share);
            let row = &interior.probes[interior.probes.len() - 1].row;
            interior.stiffnesses.push(self.lengths.size_on_bump(row, reach, self.degree));
        }
        Ok([interior, walls])
    }

    /// The points inside and on the walls, relative to a fit. The check has to meet the walls' worst errors.
    fn density(&self) -> [f64; 2] {
        match self.purpose {
            Purpose::Fit => [1.0, 1.0],
            Purpose::Check => [1.4, if self.setting.dim() == 2 { 2.3 } else { 1.4 }],
        }
    }

    fn wall_points(&self, wall: &Wall, stream: &mut Stream) -> Vec<BoundaryPoint> {
        let powers = self.space.corners.iter().map(CornerFunctions::powers).max().unwrap_or(0);
        let [_, density] = self.density();
        let (degree, extra) = (density * self.degree as f64, density * 1.5 * powers as f64);
        let mut points = self.region.along_wall(self.setting, wall, degree, extra, stream);
        if let (Some(path), Some(count)) =
            (wall.path(self.setting), self.space.sources.counts.get(wall.piece))
        {
            let measure = &self.setting.rooms()[wall.piece].measure;
            let shares = strata((density * 1.5 * *count as f64) as usize, stream);
            let within = |s: &f64| (s - wall.span[0]).rem_euclid(1.0) < wall.span[1] - wall.span[0];
            let places = shares.map(|share| measure.parameter(share)).filter(within).map(|s| path.at(s));
            points.extend(places.map(|(x, normal)| BoundaryPoint { piece: wall.piece, x, normal }));
        }
        points
    }

    /// Points about landmarks and, in a check, a Dirichlet wall's ends. Each has the root of its share.
    fn special_wall_points(&self, wall: &Wall, stream: &mut Stream) -> Vec<(BoundaryPoint, f64)> {
        let Self { setting, region, .. } = *self;
        let (radius, dim, piece) = (region.bounds.radius(), setting.dim(), wall.piece);
        let mut points = Vec::new();
        for mark in setting
            .wall_landmarks
            .iter()
            .filter(|mark| mark.piece == piece && region.gap(mark.x) < 0.3 * radius)
        {
            for (x, reach) in cloud(mark.x, 0.3 * radius, dim, stream) {
                let (x, normal) = setting.domain.pieces()[piece].surface.nearest(x);
                points.push((
                    BoundaryPoint { piece, x, normal },
                    (reach / radius).powf((dim - 1) as f64 / 2.0),
                ));
            }
        }
        // Close to a jump, the rounding of a point would change the angle at which it is seen.
        let near_tip = |x: Point, jumps: bool| {
            let tips = setting.corners.iter().filter(|corner| corner.jumps || !jumps);
            tips.map(|corner| distance(corner.at, x)).any(|gap| gap < 1e-3 * radius)
        };
        points.retain(|(point, _)| region.gap(point.x) == 0.0 && !near_tip(point.x, false));
        if let Some(path) =
            wall.path(setting).filter(|_| self.purpose == Purpose::Check && setting.is_dirichlet(piece))
        {
            let ends = wall.span.map(|s| path.at(s)).into_iter().filter(|end| !near_tip(end.0, true));
            points.extend(ends.map(|(x, normal)| (BoundaryPoint { piece, x, normal }, 1.0)));
        }
        points
    }

    fn interior_points(&self, walls: &[BoundaryPoint], stream: &mut Stream) -> Vec<Inner> {
        let Self { setting, region, space, .. } = *self;
        let (radius, dim) = (region.bounds.radius(), setting.dim());
        let [density, _] = self.density();
        let count = density * space.bulk() as f64;
        let rim = if dim == 1 { 0 } else { (0.3 * count) as usize };
        let mut points = region.under(setting, walls, rim, stream);
        points.extend(region.inside(setting, (1.3 * count) as usize + 8 - points.len(), true, stream));
        if self.purpose == Purpose::Check && !setting.varying_data().is_empty() {
            let (own, all) = (region.bounds.half_widths(), setting.domain.bounds().half_widths());
            let scan = SCAN * (0..dim).map(|axis| own[axis] / all[axis]).product::<f64>();
            points.extend(region.inside(
                setting,
                (scan as usize).saturating_sub(points.len()),
                false,
                stream,
            ));
        }
        for functions in
            space.corners.iter().filter(|functions| region.gap(functions.corner.at) < 0.3 * radius)
        {
            let count = density * 0.7 * functions.inexact() as f64 * TAU / functions.corner.angle.max(0.5);
            let spokes = strata(count as usize, stream).zip(lattice(1, stream));
            let around = spokes
                .map(|(t, [turn, ..])| along(functions.corner.at, radius * t * t, direction(2, turn, 0.0)));
            points.extend(around.filter(|&x| region.holds(setting, x)));
        }
        // Near a corner the residual may be unbounded, and yet do little harm.
        let even = 1.0 / (points.len() as f64).sqrt();
        let inner = |x: Point| {
            let gap =
                space.corners.iter().map(|functions| distance(functions.corner.at, x)).fold(radius, f64::min);
            Inner { x, share: even * (5.0 * gap / radius).min(1.0), reach: gap }
        };
        let mut points: Vec<_> = points.into_iter().map(inner).collect();
        for &mark in setting.landmarks.iter().filter(|&&mark| region.gap(mark) < 0.3 * radius) {
            let near = cloud(mark, 0.3 * radius, dim, stream)
                .filter(|&(x, reach)| reach > 16.0 * setting.grain && region.holds(setting, x));
            points.extend(near.map(|(x, gap)| {
                let (Inner { share, reach, .. }, half) = (inner(x), region.bounds.half_widths());
                let own: f64 = half[..dim].iter().map(|half| (gap / half).min(1.0)).product();
                Inner { x, share: share.min(own.sqrt()), reach: reach.min(6.0 * gap) }
            }));
        }
        points
    }
}
