//! Exponents of convergence, fitted freely.
//!
//! Each statistic takes pairs (size, ln error). A stand-in for the data, such as N^(−1/2), goes through
//! the same function.

use rflab_core::statistics::{Fit, mean};

/// A Sobolev exponent agrees with s if it is within this, which tells s from s ± 1/2. It was set on
/// orders 2 and 4 in d = 1 and 2, where the fit is off by up to 0.08.
pub const SOBOLEV_TOLERANCE: f64 = 0.15;
/// The free exponent is sought between these.
const EXPONENTS: (f64, f64) = (-1.0, 3.0);

/// L_N = N/ln(N/δ), the size in the laws of RFM's Table 1.
pub fn reduced_count(count: usize, delta: f64) -> f64 {
    count as f64 / (count as f64 / delta).ln()
}

/// The γ of ln error = a − c (xᵞ − 1)/γ. A power law has γ = 0, and an exponential γ = 1.
///
/// The slope of ln(−ln error) would not do: the constant a bends it by 15 to 70%.
pub fn free_exponent(points: &[(f64, f64)]) -> f64 {
    best_exponent(points, |gamma, ln| if gamma == 0.0 { ln } else { (gamma * ln).exp_m1() / gamma })
}

/// The γ of ln error = a − c xᵞ ln x, for sizes x > 1.
pub fn free_exponent_with_logarithm(points: &[(f64, f64)]) -> f64 {
    best_exponent(points, |gamma, ln| (gamma * ln).exp() * ln)
}

/// The γ at which `term(γ, ln x)` falls in line best with −ln error, by golden sections.
fn best_exponent(points: &[(f64, f64)], term: impl Fn(f64, f64) -> f64) -> f64 {
    let logarithms: Vec<f64> = points.iter().map(|point| point.0.ln()).collect();
    let mut terms = vec![0.0; points.len()];
    let mut correlation = |gamma: f64| {
        terms.iter_mut().zip(&logarithms).for_each(|(value, &ln)| *value = term(gamma, ln));
        let centre = mean(&terms);
        let along: f64 = terms.iter().zip(points).map(|(value, point)| (centre - value) * point.1).sum();
        along / terms.iter().map(|value| (value - centre).powi(2)).sum::<f64>().sqrt()
    };
    let golden = (5f64.sqrt() - 1.0) / 2.0;
    // `near` and `far` bracket the best, in either order, and `inner` divides them in the golden ratio.
    let (mut near, mut far) = EXPONENTS;
    let mut inner = far + golden * (near - far);
    let mut best = correlation(inner);
    while (far - near).abs() > 1e-5 {
        let other = near + golden * (far - near);
        match correlation(other) {
            value if value > best => (near, inner, best) = (inner, other, value),
            _ => (near, far) = (other, near),
        }
    }
    if best.is_nan() { f64::NAN } else { inner }
}

/// The c of ln error = a − bn − c n ln n. It is 0 for an exponential law in n.
pub fn logarithm(points: &[(f64, f64)]) -> f64 {
    Fit::new(points.iter().copied(), |n| [1.0, -n, -n * n.ln()]).coefficients[2]
}

/// (d! M)^(1/d): about the total degree of the polynomials whose number is M. It is the n of [`logarithm`].
pub fn total_degree(size: f64, dim: usize) -> f64 {
    ((1..=dim).map(|k| k as f64).product::<f64>() * size).powf(1.0 / dim as f64)
}

/// The p of ln error = a − p ln n − b/n, where n is proportional to the highest resolved frequency.
///
/// The term b/n is the boundary's share in Weyl's law. A plain slope is off by up to 0.5 without it.
pub fn sobolev_exponent(points: &[(f64, f64)]) -> f64 {
    Fit::new(points.iter().copied(), |n| [1.0, -n.ln(), -n.recip()]).coefficients[1]
}

/// Whether sizes whose resolved frequencies run over this range can decide a [`sobolev_exponent`].
///
/// Below 4 the weight (1 + |w|²)^(s/2) is not yet a power. A range that ends below 30 can give a slope
/// that looks settled, and is off by 0.5.
pub fn decides_sobolev(lowest_frequency: f64, highest_frequency: f64) -> bool {
    lowest_frequency >= 4.0 && highest_frequency >= 30.0
}

/// The frequency that M modes resolve on (−1, 1)ᵈ, by Weyl's law: π times the radius of a ball of volume M.
pub fn weyl_frequency(size: f64, dim: usize) -> f64 {
    let half = dim as f64 / 2.0;
    std::f64::consts::PI.sqrt() * ((size.ln() + libm::lgamma(1.0 + half)) / dim as f64).exp()
}
