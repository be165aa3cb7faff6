//! Points along a line: by a measure, and Chebyshev's. Points in a domain come from `rflab_problem`.

use std::sync::LazyLock;

use rflab_core::chebyshev;
use rflab_core::fourier::{Complex, Fft};
pub use rflab_problem::geometry::points::{direction, lattice, strata};

/// The degree of the interpolant by which the smoothness of a function is judged.
pub const DEGREE: usize = 16;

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

/// The Chebyshev coefficients of values at the [`chebyshev::extrema`]. The first and the last are doubled.
pub fn chebyshev_coefficients(values: &[f64]) -> impl Iterator<Item = f64> + use<> {
    let degree = values.len() - 1;
    let mut even: Vec<_> = values.iter().chain(values[1..degree].iter().rev()).map(Complex::from).collect();
    Fft::new(2 * degree).forward(&mut even);
    even.into_iter().take(degree + 1).map(move |own| own.re / degree as f64)
}

/// Any function is taken to have at least this frequency.
pub const LEAST_FREQUENCY: f64 = 2.0;
/// Bounds that end the search for a degree.
const MOST_FREQUENCY: f64 = 1e6;
const LEAST_ACCURACY: f64 = 1e-15;

/// The degree at which the Chebyshev coefficients Jₙ(k) of a wave fall to this size, by Kapteyn's bound.
pub fn degree_for(frequency: f64, accuracy: f64) -> usize {
    let frequency = if frequency > LEAST_FREQUENCY { frequency.min(MOST_FREQUENCY) } else { LEAST_FREQUENCY };
    let is_small = |&degree: &usize| {
        let (n, z) = (degree as f64, frequency / degree as f64);
        let root = (1.0 - z * z).sqrt();
        n * (root + (z / (1.0 + root)).ln()) - 0.5 * (6.0 * n * root).ln()
            <= accuracy.max(LEAST_ACCURACY).ln()
    };
    (frequency as usize + 3..).find(is_small).unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_degree_is_where_the_bessel_function_falls_to_the_accuracy() {
        // Jₙ(k) is the mean of cos(nθ − k sin θ).
        let bessel = |n: usize, k: f64| {
            let angles = (0..400).map(|j| f64::from(j) * std::f64::consts::TAU / 400.0);
            angles.map(|angle| (n as f64 * angle - k * angle.sin()).cos()).sum::<f64>() / 400.0
        };
        for (frequency, accuracy) in [(3.0, 1e-4), (10.0, 1e-8), (60.0, 1e-11)] {
            let degree = degree_for(frequency, accuracy);
            assert!(bessel(degree, frequency) <= accuracy && bessel(degree - 2, frequency) > accuracy);
        }
    }
}
