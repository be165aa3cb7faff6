//! The exponents of Theorems 5.1 and 5.2.

use std::f64::consts::{E, LN_2, PI};

use rflab_spectra::constants::Rates;

use super::family::{Activation, Family};

/// The bound σₘ ≲ √(nN) exp(−rate · growth(m)), and the like for the condition number.
impl Family {
    /// M^(1/d) ln M for Fourier features and M^(1/d) for tanh.
    pub fn growth(&self, m: f64) -> f64 {
        let size = effective_dimension(m);
        size.powf(1.0 / self.dim as f64) * if self.activation == Activation::Tanh { 1.0 } else { size.ln() }
    }

    /// a_F or a_T of Theorem 5.1, as its proof takes them from Table 2.
    pub fn rate(&self) -> f64 {
        let kappa = tanh_weight(self.dim, self.band);
        match self.activation {
            Activation::Fourier => Rates::bandlimited(self.dim).a_e,
            Activation::Tanh => Rates::stretched_exponential(self.dim, 1.0, kappa, kappa, 1.0).a_e,
        }
    }

    /// The rate of Theorem 5.2, which caps a_T.
    pub fn condition_rate(&self) -> f64 {
        match self.activation {
            Activation::Fourier => self.rate(),
            Activation::Tanh => self.rate().min(self.dim as f64 * LN_2 / (4.0 * E)),
        }
    }
}

/// The M with 3M ln(15M) = m − 1.
pub fn effective_dimension(m: f64) -> f64 {
    // Newton's method falls to the root of this convex function from the right.
    let target = (m - 1.0) / 3.0;
    (0..40).fold(target + 1.0, |size: f64, _| (size + target) / ((15.0 * size).ln() + 1.0))
}

/// The κ of Lemma E.2.
pub fn tanh_weight(dim: usize, band: f64) -> f64 {
    f64::min(1.0, 11.0 * PI / (96.0 * (dim as f64).sqrt() * band))
}

/// The real p for which there are m polynomials of degree at most p, to leading orders.
pub fn degree(m: f64, dim: usize) -> f64 {
    (m * (1..=dim).product::<usize>() as f64).powf(1.0 / dim as f64) - (dim + 1) as f64 / 2.0
}
