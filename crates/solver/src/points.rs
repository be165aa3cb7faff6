//! Collocation points: evenly spread by shifted lattices, and denser where the boundary is near.

use std::f64::consts::{FRAC_PI_2, TAU};

use rflab_core::random::Stream;

use super::region::{Region, Wall};
use super::setting::Setting;
use rflab_problem::geometry::{BoundaryPoint, Path, Point, Surface, along, difference, dot};

/// A randomly shifted Kronecker sequence in the unit cube.
pub fn lattice(dim: usize, stream: &mut Stream) -> impl Iterator<Item = Point> + use<> {
    let root: f64 = [1.0, 1.618_033_988_749_895, 1.324_717_957_244_746, 1.220_744_084_605_759][dim];
    let used = |axis: usize| f64::from(axis < dim);
    let step: Point = std::array::from_fn(|axis| used(axis) * root.powi(-1 - axis as i32));
    let start: Point = std::array::from_fn(|axis| used(axis) * stream.uniform());
    std::iter::successors(Some(start), move |&x| Some(along(x, 1.0, step).map(|c| c - f64::from(c >= 1.0))))
}

/// One number from each of `count` equal parts of (0, 1), at the same random place in each.
pub fn strata(count: usize, stream: &mut Stream) -> impl Iterator<Item = f64> + use<> {
    let shift = stream.between(0.2, 0.8);
    (0..count).map(move |i| (i as f64 + shift) / count as f64)
}

/// Turns even spacing on (0, 1) into Chebyshev's.
pub fn crowd_ends(share: f64) -> f64 {
    (FRAC_PI_2 * share).sin().powi(2)
}

/// The unit vector at these shares of a turn and of the height. Even shares give even directions.
pub fn direction(dim: usize, turn: f64, height: f64) -> Point {
    let (sin, cos) = (TAU * turn).sin_cos();
    let (z, ring) = (2.0 * height - 1.0, 2.0 * (height - height * height).sqrt());
    match dim {
        1 => [sin.signum(), 0.0, 0.0],
        2 => [cos, sin, 0.0],
        _ => [ring * cos, ring * sin, z],
    }
}

/// Points at distances from `reach` down to 1e-8 of it (1e-12 on a line), in all directions, with those distances.
pub fn cloud(
    center: Point,
    reach: f64,
    dim: usize,
    stream: &mut Stream,
) -> impl Iterator<Item = (Point, f64)> + use<> {
    let least: f64 = if dim == 1 { 1e-12 } else { 1e-8 };
    strata(40, stream).zip(lattice(1, stream).zip(lattice(2, stream))).map(move |(share, (turn, height))| {
        let radius = reach * least.powf(share);
        (along(center, radius, direction(dim, turn[0], height[0])), radius)
    })
}

/// Parameters along a path, each with a measure of the path up to it.
#[derive(Debug)]
pub struct Measure(pub Vec<(f64, f64)>);

impl Measure {
    pub fn total(&self) -> f64 {
        self.0[self.0.len() - 1].1
    }

    /// The parameter below which this share of the measure lies.
    pub fn parameter(&self, share: f64) -> f64 {
        let wanted = share * self.total();
        let upper = self.0.partition_point(|entry| entry.1 <= wanted).clamp(1, self.0.len() - 1);
        let ((low, before), (high, after)) = (self.0[upper - 1], self.0[upper]);
        low + (high - low) * (wanted - before) / (after - before)
    }
}

impl Region {
    /// Up to `count` points inside, spread evenly or, with `crowded`, more densely near the bounds.
    pub fn inside(&self, setting: &Setting, count: usize, crowded: bool, stream: &mut Stream) -> Vec<Point> {
        // A cubic that is close to Chebyshev's spacing.
        let warp = |share: f64| if crowded { share * (0.15 + share * (2.55 - 1.7 * share)) } else { share };
        let candidates = lattice(setting.dim(), stream).map(|shares| self.bounds.at(shares.map(warp)));
        let mut points: Vec<_> =
            candidates.take(10 * count).filter(|&x| self.holds(setting, x)).take(count).collect();
        // A region that fills little of its bounds is sampled along chords.
        let on_chord = |[across, y, z]: Point| {
            let through = self.bounds.at([0.0, y, z]);
            let chords = self.chords(setting, 0, through);
            let place = across * chords.len() as f64;
            let [low, high] = chords.get(place as usize)?;
            Some([low + place.fract() * (high - low), through[1], through[2]])
        };
        let missing = count - points.len();
        points.extend(lattice(setting.dim(), stream).take(10 * missing).filter_map(on_chord).take(missing));
        points
    }

    /// Up to `count` points a little under these points of the walls.
    pub fn under(
        &self,
        setting: &Setting,
        walls: &[BoundaryPoint],
        count: usize,
        stream: &mut Stream,
    ) -> Vec<Point> {
        let half = self.bounds.half_widths();
        let point = |(share, depth): (f64, Point)| {
            let wall = walls.get((share * walls.len() as f64) as usize)?;
            let inward = std::array::from_fn(|axis| -wall.normal[axis] * half[axis]);
            Some(along(wall.x, 0.15 * depth[0] * depth[0] + 1e-5, inward))
        };
        strata(count, stream)
            .zip(lattice(1, stream))
            .filter_map(point)
            .filter(|&x| self.holds(setting, x))
            .collect()
    }

    /// Points of a wall: enough for polynomials of this degree on the bounds, and `extra` more.
    pub fn along_wall(
        &self,
        setting: &Setting,
        wall: &Wall,
        degree: f64,
        extra: f64,
        stream: &mut Stream,
    ) -> Vec<BoundaryPoint> {
        let square = (degree + 1.0).powi(2);
        let places: Vec<_> = match &setting.domain.pieces()[wall.piece].surface {
            Surface::Face { bounds, normal } if setting.dim() == 1 => vec![(bounds.min, *normal)],
            Surface::Face { bounds, normal } => {
                let axis = normal.iter().position(|&c| c != 0.0).unwrap_or(0);
                let place = |(first, second): (f64, f64)| {
                    let mut shares = [0.0, first, second].map(crowd_ends);
                    shares.rotate_right(axis);
                    (bounds.at(shares), *normal)
                };
                // Errors peak along the edges, which the lattice only comes near.
                let steps = 1 + degree as usize / 2;
                let rim = (0..steps).map(|step| (step as f64 / steps as f64).max(1e-5));
                let rim =
                    rim.flat_map(|s| [(s, 1e-5), (1.0 - 1e-5, s), (1.0 - s, 1.0 - 1e-5), (1e-5, 1.0 - s)]);
                let face =
                    strata((0.7 * square) as usize, stream).zip(lattice(1, stream).map(|[share, ..]| share));
                face.chain(rim).map(place).collect()
            }
            Surface::Sphere { center, radius, sign } => {
                let rays = strata((2.0 * square) as usize, stream).zip(lattice(1, stream));
                let rays = rays.map(|(height, turn)| direction(3, turn[0], height));
                rays.map(|ray| (along(*center, *radius, ray), ray.map(|c| sign * c))).collect()
            }
            Surface::Path(path) => {
                let measure = self.scaled_length(wall, path);
                let sides = measure.total() / 2.0;
                let count = (1.3 * degree * sides.max(sides.sqrt()) + extra) as usize
                    + if wall.closed { 12 } else { 3 };
                let spacing = if wall.closed { |share| share } else { crowd_ends };
                strata(count, stream).map(|share| path.at(measure.parameter(spacing(share)))).collect()
            }
        };
        places.into_iter().map(|(x, normal)| BoundaryPoint { piece: wall.piece, x, normal }).collect()
    }

    /// Length, in the coordinates that make the bounds a square of side 2.
    fn scaled_length(&self, wall: &Wall, path: &Path) -> Measure {
        let (half, outline) = (self.bounds.half_widths(), wall.outline(path));
        let lengths = outline.windows(2).scan(0.0, |sum, pair| {
            let [dx, dy, _] = difference(pair[1].1, pair[0].1);
            let step = [dx / half[0], dy / half[1], 0.0];
            *sum += dot(step, step).sqrt();
            Some((pair[1].0, *sum))
        });
        Measure(std::iter::once((wall.span[0], 0.0)).chain(lengths).collect())
    }
}
