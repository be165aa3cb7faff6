//! The explicit constants of RFM's Proposition B.2 and Table 2.

use std::f64::consts::{E, PI};

use rflab_core::special::elliptic_ratio;

/// The right side of (B.2): the supremum of the admissible rates for the density exp(−2κ |w|^(1/s)), s ≥ 1.
pub fn stretched_rate(dim: usize, s: f64, kappa: f64, radius: f64, theta: f64) -> f64 {
    let d = dim as f64;
    if s == 1.0 {
        (1.0 - theta) * elliptic_ratio(PI * radius * d.sqrt() / kappa) / (d.recip().exp2() * d)
    } else {
        (1.0 - theta) * kappa / ((2.0 / (s * d)).exp2() * s * d.powf(2.0 - 0.5 / s) * radius.powf(s.recip()))
    }
}

/// The b for which cases 3 and 4 of Proposition B.2 take Υ at b M^(1/d), given their free rate κ̄.
pub fn upsilon_factor(dim: usize, rate: f64, gamma: f64) -> f64 {
    (-1.0 / dim as f64).exp2() / (E * ((rate * gamma).recip() + 1.5))
}

/// The exponent −ln(λ/c) of cases 3 and 4 of Proposition B.2: (1 − θ) κ̄ d A ln A, with A = b M^(1/d).
pub fn upsilon_exponent(dim: usize, rate: f64, theta: f64, gamma: f64, m: f64) -> f64 {
    let argument = upsilon_factor(dim, rate, gamma) * m.powf(1.0 / dim as f64);
    (1.0 - theta) * rate * dim as f64 * argument * argument.ln()
}

/// A row of Table 2: admissible rates in Theorem 3.2. The target has the decay κ and the measure κ̄ ≥ κ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    /// The rate at which the penalty falls.
    pub a_lambda: f64,
    /// The rate at which the error falls.
    pub a_e: f64,
    /// The rate at which the coefficients may grow.
    pub a_c: f64,
}

impl Rates {
    /// Case 2, for the density exp(−2κ̄ |w|^(1/s)) with s ≥ 1.
    pub fn stretched_exponential(dim: usize, s: f64, kappa: f64, kappa_bar: f64, radius: f64) -> Self {
        let sigma = kappa / kappa_bar;
        Self::from_penalty(stretched_rate(dim, s, kappa_bar, radius, sigma / 2.0) / 2.0, sigma)
    }

    /// Case 3, for the density exp(−2κ̄ |w|ˢ) with s > 1.
    pub fn super_exponential(dim: usize, s: f64, kappa: f64, kappa_bar: f64) -> Self {
        let (sigma, xi) = (kappa / kappa_bar, 1.0 - s.recip());
        let gamma = 1.0 - sigma / 2.0;
        Self::from_penalty(gamma * xi * upsilon_factor(dim, xi, gamma) / 2.0, sigma)
    }

    /// Case 4, for the uniform measure on any cube.
    pub fn bandlimited(dim: usize) -> Self {
        Self::from_penalty(upsilon_factor(dim, 1.0, 0.5) / 4.0, 1.0)
    }

    fn from_penalty(a_lambda: f64, sigma: f64) -> Self {
        let unit = a_lambda / (2.0 - sigma);
        Self { a_lambda, a_e: 0.75 * sigma * unit, a_c: (1.0 - sigma) * unit }
    }
}
