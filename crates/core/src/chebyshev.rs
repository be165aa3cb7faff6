//! Chebyshev points, and the coefficients that tell whether they resolve a function.

use std::f64::consts::{FRAC_PI_2, PI};

/// Turns even spacing on [0, 1] into Chebyshev's.
pub fn spacing(fraction: f64) -> f64 {
    (FRAC_PI_2 * fraction).sin().powi(2)
}

/// The zeros of the Chebyshev polynomial of this degree, moved to (0, 1), ascending.
pub fn zeros(degree: usize) -> impl Iterator<Item = f64> {
    (0..degree).map(move |j| spacing((j as f64 + 0.5) / degree as f64))
}

/// The extreme points of the Chebyshev polynomial of this degree, from 1 down to −1.
pub fn extrema(degree: usize) -> impl Iterator<Item = f64> {
    (0..=degree).map(move |j| libm::cos(PI * j as f64 / degree as f64))
}

/// The larger of the last two Chebyshev coefficients of two or more values at the [`extrema`], in either order.
pub fn last_coefficients(values: &[f64]) -> f64 {
    let (degree, mut last, mut before) = (values.len().max(2) - 1, 0.0_f64, 0.0_f64);
    for (j, (value, x)) in values.iter().zip(extrema(degree)).enumerate() {
        let term = value * if j % 2 == 0 { 1.0 } else { -1.0 } * if j % degree == 0 { 0.5 } else { 1.0 };
        (last, before) = (last + term, before + 2.0 * x * term);
    }
    last.abs().max(before.abs()) / degree as f64
}
