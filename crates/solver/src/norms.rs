//! Sizes that neither overflow nor turn into NaN.

/// The Euclidean norm.
pub fn norm(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::hypot)
}

/// A size over a scale, where 0/0 is 0 and NaN is infinite.
pub fn relative(size: f64, scale: f64) -> f64 {
    match size / scale {
        _ if size == 0.0 => 0.0,
        ratio if ratio.is_finite() && scale.is_finite() => ratio,
        _ => f64::INFINITY,
    }
}
