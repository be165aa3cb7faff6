//! The sides of the inequalities in RFM's Appendices B and C.

use std::f64::consts::PI;

use libm::lgamma;
use rflab_core::Wide;
use rflab_core::special::hurwitz_zeta;

/// A falling series is cut where its terms are e to minus this power of their sum.
const NEGLIGIBLE: f64 = 45.0;

/// ln of the right side of (B.17): μₙ ≤ (2c/π)(c/n)²ⁿ, for n ≥ 1.
pub fn ln_prolate_bound(c: f64, n: usize) -> f64 {
    (2.0 * c / PI).ln() + 2.0 * n as f64 * (c / n as f64).ln()
}

/// ln of the bound of Osipov, Rokhlin and Xiao from which (B.17) follows:
/// μₙ ≤ (c/2π) ν², with ν = √π cⁿ n!²/((2n)! Γ(n + 3/2)).
pub fn ln_sharp_prolate_bound(c: f64, n: usize) -> f64 {
    let n = n as f64;
    (c / 2.0).ln() + 2.0 * (n * c.ln() + 2.0 * lgamma(n + 1.0) - lgamma(2.0 * n + 1.0) - lgamma(n + 1.5))
}

/// The penalty (3.4) of Lemma B.9 with the constant 1: (π/S)^(da) (1 + SR)ᵃ (SR/J)^(2aJ)/J.
pub fn growing_band_penalty(dim: usize, a: f64, band: f64, radius: f64, size: usize) -> Wide {
    let (c, size) = (band * radius, size as f64);
    Wide::exp(a * (dim as f64 * (PI / band).ln() + c.ln_1p() + 2.0 * size * (c / size).ln())) / size
}

/// The series of Lemma C.1, Σⱼ 1/(1 + (j/ρ)ˢ) with ρ = (C/λ)^(1/s). The work is of the order 100 ρ.
pub fn algebraic_series(s: f64, rho: f64) -> f64 {
    // Past this index each term is a geometric series in (ρ/j)ˢ < 1/100, whose sums are Hurwitz's.
    let last = (rho * 100f64.powf(s.recip())).ceil();
    let powers = (1..=9).rev().map(|k| -(-rho.powf(s)).powi(k) * hurwitz_zeta(s * f64::from(k), last + 1.0));
    powers.chain((1..=last as u32).rev().map(|j| 1.0 / (1.0 + (f64::from(j) / rho).powf(s)))).sum()
}

/// The series of Lemma C.2, Σ 1/(1 + exp(κ |j|₁^(1/s) − L)) over j in ℕ₊ᵈ, with L = ln(1/λ).
pub fn stretched_series(dim: usize, s: f64, kappa: f64, depth: f64) -> f64 {
    let last = ((depth + NEGLIGIBLE + 3.0 * s * dim as f64) / kappa).powf(s) as usize + dim;
    let term = |total: usize| {
        let indices: f64 = (1..dim).map(|k| (total - k) as f64 / k as f64).product();
        indices / (1.0 + (kappa * (total as f64).powf(s.recip()) - depth).exp())
    };
    (dim..=last).rev().map(term).sum()
}

/// The series of Lemma C.3, Σ 1/(1 + exp(κ Σₚ jₚ ln jₚ − L)) over j in ℕ₊ᵈ, with L = ln(1/λ).
pub fn factorial_series(dim: usize, kappa: f64, depth: f64) -> f64 {
    if dim == 0 {
        return 1.0 / (1.0 + (-depth).exp());
    }
    let left = (1u32..).map(f64::from).map(|j| depth - kappa * j * j.ln());
    left.take_while(|&left| left > -NEGLIGIBLE).map(|left| factorial_series(dim - 1, kappa, left)).sum()
}
