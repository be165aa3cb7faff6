//! Sizes that neither overflow nor turn into NaN.

/// Numbers of these sizes can be squared and summed in doubles.
const MODERATE: std::ops::Range<f64> = 1e-140..1e140;

/// The Euclidean norm.
pub fn norm(values: impl IntoIterator<Item = f64>) -> f64 {
    let (mut squares, mut extremes) = (0.0, 0.0f64);
    for value in values {
        if MODERATE.contains(&value.abs()) {
            squares += value * value;
        } else if value != 0.0 {
            extremes = extremes.hypot(value);
        }
    }
    if extremes == 0.0 { squares.sqrt() } else { extremes.hypot(squares.sqrt()) }
}

/// A size over a scale, where 0/0 is 0 and NaN is infinite.
pub fn relative(size: f64, scale: f64) -> f64 {
    match size / scale {
        _ if size == 0.0 => 0.0,
        ratio if ratio.is_finite() && scale.is_finite() => ratio,
        _ => f64::INFINITY,
    }
}
