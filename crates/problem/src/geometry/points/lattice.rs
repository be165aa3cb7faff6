//! Points that are spread evenly, at random: shifted lattices and strata.

use std::f64::consts::TAU;

use rflab_core::chebyshev;
use rflab_core::random::Stream;

use crate::geometry::{Bounds, Point, along};

/// By dimension d, the root of xᵈ⁺¹ = x + 1. Its inverse powers are far from any rational relation.
const GOLDEN_RATIOS: [f64; 4] = [1.0, 1.618_033_988_749_895, 1.324_717_957_244_746, 1.220_744_084_605_759];
/// Where in its stratum a point may fall. Nearer to the ends, a point could land on a singular end of the interval.
/// In a narrower range, two draws would nearly coincide, and a check would see only what the fit saw.
const WITHIN_STRATUM: [f64; 2] = [0.2, 0.8];
/// The candidates that are tried for each point wanted. With fewer, the slower sampling along chords takes over in
/// ordinary domains. More are wasted on a set that fills little of its box.
const TRIES: usize = 10;
/// The distance of a face's outermost points from its edges, as a fraction of the face. An edge has no one normal,
/// and points much farther from it would miss the error's peak.
pub(super) const EDGE_MARGIN: f64 = 1e-5;

/// A randomly shifted Kronecker sequence in the unit cube.
///
/// # Panics
/// If the dimension exceeds 3.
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

/// Up to `count` points of a set within a box: those of a lattice, with each coordinate warped, that the set `holds`.
///
/// A set that fills little of its box gets the rest on its `chords` along x, which are given a point of their line.
///
/// # Panics
/// If the dimension exceeds 3.
pub fn in_set(
    (bounds, dim): (Bounds, usize),
    (holds, chords): (impl Fn(Point) -> bool, impl Fn(Point) -> Vec<[f64; 2]>),
    count: usize,
    warp: fn(f64) -> f64,
    stream: &mut Stream,
) -> Vec<Point> {
    let candidates = lattice(dim, stream).map(|fractions| bounds.at(fractions.map(warp)));
    let mut points: Vec<_> = candidates.take(TRIES * count).filter(|&x| holds(x)).take(count).collect();
    let on_chord = |[across, y, z]: Point| {
        let through = bounds.at([0.0, y, z]);
        let chords = chords(through);
        let place = across * chords.len() as f64;
        let [low, high] = chords.get(place as usize)?;
        Some([low + place.fract() * (high - low), through[1], through[2]])
    };
    let missing = count - points.len();
    points.extend(lattice(dim, stream).take(TRIES * missing).filter_map(on_chord).take(missing));
    points
}

/// `count` points of the unit square, and `steps` more just within each of its sides, in Chebyshev's spacing.
pub(super) fn on_square(
    count: usize,
    steps: usize,
    stream: &mut Stream,
) -> impl Iterator<Item = [f64; 2]> + use<> {
    // Errors peak along the edges, which the lattice only comes near.
    let (low, high) = (EDGE_MARGIN, 1.0 - EDGE_MARGIN);
    let rim = (0..steps).map(move |step| (step as f64 / steps as f64).max(low));
    let rim = rim.flat_map(move |s| [[s, low], [high, s], [1.0 - s, high], [low, 1.0 - s]]);
    let face = strata(count, stream).zip(lattice(1, stream)).map(|(first, second)| [first, second[0]]);
    face.chain(rim).map(|fractions| fractions.map(chebyshev::spacing))
}

/// `count` points of the unit sphere.
pub(super) fn on_sphere(count: usize, stream: &mut Stream) -> impl Iterator<Item = Point> + use<> {
    strata(count, stream).zip(lattice(1, stream)).map(|(height, turn)| direction(3, turn[0], height))
}
