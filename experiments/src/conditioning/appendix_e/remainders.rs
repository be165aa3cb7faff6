//! How far a low-frequency feature lies from its Taylor polynomial (RFM Lemmas E.3 and E.4).
//!
//! A remainder is summed from its own terms. The difference of the function and the polynomial
//! would be rounding noise from about degree 14.

use std::sync::LazyLock;

use rflab_core::Threads;
use rflab_core::dense::{Mat, column, product};
use rflab_core::statistics::largest;

/// Terms kept past the degree. They fall by 0.37 or more each, so the rest is under 1e-17 of the first.
/// The control's fall by 0.73, which leaves it four digits.
const TAIL_TERMS: usize = 50;
/// The remainder is largest at an end of the range of k·x, or close to one.
const SAMPLES: usize = 64;
/// The highest degree. Past it, a wave's terms underflow.
pub const MOST_DEGREE: usize = 110;

/// The powers of evenly spaced points of [−1, 1].
static POWERS: LazyLock<Mat<f64>> = LazyLock::new(|| {
    Mat::from_fn(SAMPLES + 1, MOST_DEGREE + 1 + TAIL_TERMS, |i, n| {
        (2.0 * i as f64 / SAMPLES as f64 - 1.0).powi(n as i32)
    })
});

/// The Taylor coefficients of cos(z + phase) at 0, for [`remainder_norm`] up to this degree.
pub fn cosine_series(phase: f64, degree: usize) -> Vec<f64> {
    let mut series = vec![phase.cos(), -phase.sin()];
    for n in 2..=degree + TAIL_TERMS {
        series.push(-series[n - 2] / (n * (n - 1)) as f64);
    }
    series
}

/// The Taylor coefficients of tanh(z + bias) at 0, from tanh′ = 1 − tanh².
pub fn tanh_series(bias: f64, degree: usize) -> Vec<f64> {
    let mut series = vec![bias.tanh(), bias.cosh().powi(-2)];
    for n in 1..degree + TAIL_TERMS {
        let square: f64 = (0..=n).map(|i| series[i] * series[n - i]).sum();
        series.push(-square / (n + 1) as f64);
    }
    series
}

/// The largest W^{2,∞} norm on [−1, 1]^d of f(k·x) less its Taylor polynomial, over the series of some f.
///
/// The norm is the largest modulus of any derivative of order 0, 1 or 2.
pub fn remainder_norm(series: &[Vec<f64>], degree: usize, frequency: &[f64]) -> f64 {
    let reach: f64 = frequency.iter().map(|k| k.abs()).sum();
    let steepest = largest(frequency.iter().map(|k| k.abs()));
    let tails = Mat::from_fn(TAIL_TERMS, series.len(), |i, j| series[j][degree + 1 + i]);
    let derivative = |order: usize| {
        // Term n, differentiated, at the end of the range of k·x.
        let at_end = |i: usize| {
            let n = degree + 1 + i;
            (n + 1 - order..=n).product::<usize>() as f64 * reach.powi((n - order) as i32)
        };
        let factors: Vec<f64> = (0..TAIL_TERMS).map(at_end).collect();
        let terms = column(&factors).col(0).as_diagonal() * &tails;
        let values = product(POWERS.subcols(degree + 1 - order, TAIL_TERMS), terms.as_ref(), Threads::One);
        steepest.powi(order as i32) * values.norm_max()
    };
    largest([0, 1, 2].map(derivative))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn low_degrees_match_the_plain_difference() {
        // Past degree 2 the second derivative leads: it is k² (f″(k x) − f″(0)), at x = ±1.
        let k = 0.45_f64;
        let cosine = remainder_norm(&[cosine_series(0.0, 2)], 2, &[k]);
        assert!((cosine - k * k * (1.0 - k.cos())).abs() < 1e-16);
        let tanh = remainder_norm(&[tanh_series(0.0, 2)], 2, &[k]);
        assert!((tanh - 2.0 * k * k * k.tanh() / k.cosh().powi(2)).abs() < 1e-16);
    }
}
