//! The fitted exponents, on laws that are known.

use std::f64::consts::PI;

use rflab_features::rates::{
    free_exponent, free_exponent_with_logarithm, logarithm, sobolev_exponent, weyl_frequency,
};

fn points(law: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    [10.0, 21.0, 36.0, 55.0, 78.0, 105.0, 136.0, 171.0].map(|x| (x, law(x))).into()
}

#[test]
fn each_statistic_finds_its_own_parameter_whatever_the_constants() {
    for gamma in [1.0 / 6.0, 0.5, 1.0, 2.0] {
        assert!((free_exponent(&points(|x| 7.0 - 0.3 * x.powf(gamma))) - gamma).abs() < 1e-4);
        let with_logarithm = points(|x| -2.0 - 1.3 * x.powf(gamma) * x.ln());
        assert!((free_exponent_with_logarithm(&with_logarithm) - gamma).abs() < 1e-4);
    }
    let power = points(|x| 1.0 - 0.5 * x.ln());
    assert!(free_exponent(&power).abs() < 1e-4 && free_exponent_with_logarithm(&power).abs() < 1e-4);
    // By Stirling's formula 3ⁿ/√(n!) has c = 1/2, and n⁻⁴ shifted by one has p = 4.
    assert!((logarithm(&points(|n| n * 3f64.ln() - libm::lgamma(n + 1.0) / 2.0)) - 0.5).abs() < 0.01);
    assert!(logarithm(&points(|n| 2.0 - 1.7 * n)).abs() < 1e-12);
    assert!((sobolev_exponent(&points(|n| -4.0 * (n + 1.0).ln())) - 4.0).abs() < 0.01);
    assert!(free_exponent(&points(|_| f64::NAN)).is_nan());
}

#[test]
fn weyls_frequency_counts_cosines() {
    // cos(kπ(x + 1)/2) has the frequency kπ/2, and a quarter disc of radius k holds πk²/4 indices.
    assert!((weyl_frequency(20.0, 1) - 10.0 * PI).abs() < 1e-12);
    assert!((weyl_frequency(100.0 * PI, 2) - 10.0 * PI).abs() < 1e-12);
}
