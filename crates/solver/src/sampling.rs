//! Evenly spread random points, and Chebyshev points.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use rflab_core::chebyshev;
use rflab_core::random::Stream;
use rflab_problem::geometry::{Point, along};

/// By dimension d, the root of xᵈ⁺¹ = x + 1. Its inverse powers are far from any rational relation.
const GOLDEN_RATIOS: [f64; 4] = [1.0, 1.618_033_988_749_895, 1.324_717_957_244_746, 1.220_744_084_605_759];
/// Where in its stratum a point may fall. Nearer to the ends, a point could land on a singular end of the interval.
const WITHIN_STRATUM: [f64; 2] = [0.2, 0.8];
/// The degree of the interpolant by which the smoothness of a function is judged.
pub const DEGREE: usize = 16;

/// A randomly shifted Kronecker sequence in the unit cube.
pub fn lattice(dim: usize, stream: &mut Stream) -> impl Iterator<Item = Point> + use<> {
    let used = |axis: usize| f64::from(axis < dim);
    let step: Point = std::array::from_fn(|axis| used(axis) * GOLDEN_RATIOS[dim].powi(-1 - axis as i32));
    let start: Point = std::array::from_fn(|axis| used(axis) * stream.uniform());
    std::iter::successors(Some(start), move |&x| Some(along(x, 1.0, step).map(|c| c - f64::from(c >= 1.0))))
}

/// One number from each of `count` equal parts of (0, 1), at the same random place in each.
pub fn strata(count: usize, stream: &mut Stream) -> impl Iterator<Item = f64> + use<> {
    let shift = stream.between(WITHIN_STRATUM[0], WITHIN_STRATUM[1]);
    (0..count).map(move |i| (i as f64 + shift) / count as f64)
}

/// The unit vector at these fractions of a turn and of the height. Even fractions give even directions.
pub fn direction(dim: usize, turn: f64, height: f64) -> Point {
    let (sin, cos) = (TAU * turn).sin_cos();
    let (z, ring) = (2.0 * height - 1.0, 2.0 * (height - height * height).sqrt());
    match dim {
        1 => [sin.signum(), 0.0, 0.0],
        2 => [cos, sin, 0.0],
        _ => [ring * cos, ring * sin, z],
    }
}

/// Parameters along a path, each with a measure of the path up to it.
#[derive(Debug)]
pub struct Measure(pub Vec<(f64, f64)>);

impl Measure {
    pub fn total(&self) -> f64 {
        self.0[self.0.len() - 1].1
    }

    /// The parameter below which this fraction of the measure lies.
    pub fn parameter(&self, fraction: f64) -> f64 {
        let wanted = fraction * self.total();
        let upper = self.0.partition_point(|entry| entry.1 <= wanted).clamp(1, self.0.len() - 1);
        let ((low, before), (high, after)) = (self.0[upper - 1], self.0[upper]);
        low + (high - low) * (wanted - before) / (after - before)
    }
}

/// The extreme points of the Chebyshev polynomial of degree [`DEGREE`], from `low` to `high`.
pub fn lobatto(low: f64, high: f64) -> [f64; DEGREE + 1] {
    static FRACTIONS: LazyLock<[f64; DEGREE + 1]> =
        LazyLock::new(|| std::array::from_fn(|j| chebyshev::spacing(j as f64 / DEGREE as f64)));
    FRACTIONS.map(|fraction| low + (high - low) * fraction)
}
