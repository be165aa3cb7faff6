//! Measurements with their uncertainty, and fits of rates.

mod fit;
mod interval;

pub use fit::{Fit, slope};
pub use interval::Estimate;

/// The arithmetic mean.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The median.
pub fn median(values: &[f64]) -> f64 {
    quantile(values, 0.5)
}

/// The quantile at a level in [0, 1], interpolated linearly. NaN if a value is NaN, or there is none.
pub fn quantile(values: &[f64], level: f64) -> f64 {
    if values.is_empty() || values.iter().any(|value| value.is_nan()) {
        return f64::NAN;
    }
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let place = level * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    if below == above { below } else { below + place.fract() * (above - below) }
}

/// The largest value. Unlike `f64::max` it keeps a NaN, which so never passes a test.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values
        .into_iter()
        .reduce(|best, value| if value > best || value.is_nan() { value } else { best })
        .unwrap_or(f64::NAN)
}

/// The smallest value, or NaN as for [`largest`].
pub fn smallest(values: impl IntoIterator<Item = f64>) -> f64 {
    -largest(values.into_iter().map(|value| -value))
}
