//! Hilbert scales: index functions, their norms, and the paper's rule for the penalty.

use rflab_core::roots::bisect;
use serde::{Deserialize, Serialize};

/// The index function t^power / (1 + ln(1/t) / 8)^log_power. The logarithm stops at t = 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Index {
    /// The exponent of t.
    pub power: f64,
    /// The exponent of the logarithmic factor.
    #[serde(default)]
    pub log_power: f64,
}

impl Index {
    /// A pure power.
    pub fn power(power: f64) -> Self {
        Self { power, log_power: 0.0 }
    }

    /// The value at t > 0.
    pub fn at(self, t: f64) -> f64 {
        libm::pow(t, self.power) / libm::pow(1.0 - libm::log(t).min(0.0) / 8.0, self.log_power)
    }
}

/// The t > 0 at which an increasing function takes a value, between 1e-150 and 1e150.
pub fn inverse(increasing: impl Fn(f64) -> f64, value: f64) -> f64 {
    let reach = libm::log(1e150);
    libm::exp(bisect([-reach, reach], 64, |ln| increasing(libm::exp(ln)) < value)[1])
}

/// The λₙ of Theorem 5, with constant 1: the root of φ(λ) / s⁻¹(1/ψ(λ)) = 1/n.
///
/// `psi` stands for the paper's ψ^(1+ε), and `growth` for its s.
pub fn penalty(
    n: f64,
    phi: impl Fn(f64) -> f64,
    psi: impl Fn(f64) -> f64,
    growth: impl Fn(f64) -> f64,
) -> f64 {
    inverse(|lambda| phi(lambda) / inverse(&growth, 1.0 / psi(lambda)), 1.0 / n)
}

/// ‖f‖²_φ = Σ ⟨f, eᵢ⟩² / φ(μᵢ), from f's coefficients in the Mercer basis.
pub fn squared_norm(coefficients: &[f64], eigenvalues: &[f64], phi: impl Fn(f64) -> f64) -> f64 {
    coefficients.iter().zip(eigenvalues).map(|(coefficient, &mu)| coefficient * coefficient / phi(mu)).sum()
}

/// The squared bias of ridge regression on an eigenfunction of unit φ-norm: λ² φ(μ) / (μ + λ)².
pub fn squared_bias(mu: f64, lambda: f64, phi: Index) -> f64 {
    (lambda / (mu + lambda)).powi(2) * phi.at(mu)
}
