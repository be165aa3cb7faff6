//! The exponents of RFM Theorems 5.1 and 5.2.

use std::f64::consts::{E, LN_2, PI};

use rflab_core::special::elliptic_ratio;
use rflab_features::Form;
use rflab_spectra::constants::Rates;

/// The bound σₘ ≲ √(nN) exp(−rate · growth(m)), and the like for the condition number.
#[derive(Clone, Copy, Debug)]
pub struct Law {
    /// The cosine and sine pairs, or tanh.
    pub form: Form,
    /// d.
    pub dim: usize,
    /// The S of frequencies in [−S, S]^d.
    pub band: f64,
}

impl Law {
    /// M^(1/d) ln M for Fourier features and M^(1/d) for tanh, where 3M ln(15M) = m − 1.
    pub fn growth(&self, m: usize) -> f64 {
        // Newton's method falls to the root of this convex function from the right.
        let target = m.saturating_sub(1) as f64 / 3.0;
        let size = (0..40).fold(target + 1.0, |size: f64, _| (size + target) / ((15.0 * size).ln() + 1.0));
        size.powf(1.0 / self.dim as f64) * if self.form == Form::Tanh { 1.0 } else { size.ln() }
    }

    /// a_F or a_T of Theorem 5.1, as its proof takes them from Table 2.
    pub fn rate(&self) -> f64 {
        let kappa = tanh_weight(self.dim, self.band);
        match self.form {
            Form::Tanh => Rates::stretched_exponential(self.dim, 1.0, kappa, kappa, 1.0).a_e,
            _ => Rates::bandlimited(self.dim).a_e,
        }
    }

    /// The rate of Theorem 5.2, which caps a_T.
    pub fn condition_rate(&self) -> f64 {
        if self.form == Form::Tanh {
            self.rate().min(self.dim as f64 * LN_2 / (4.0 * E))
        } else {
            self.rate()
        }
    }
}

/// The κ of Lemma E.2.
pub fn tanh_weight(dim: usize, band: f64) -> f64 {
    f64::min(1.0, 11.0 * PI / (96.0 * (dim as f64).sqrt() * band))
}

/// The real p for which there are m polynomials of degree at most p, to leading orders.
pub fn degree(m: usize, dim: usize) -> f64 {
    (m as f64 * (1..=dim).product::<usize>() as f64).powf(1.0 / dim as f64) - (dim + 1) as f64 / 2.0
}

/// The fall of ln σₘ with m that very many tanh features approach in one dimension, with frequencies
/// and biases uniform on (−S, S). It is heuristic: Widom's rate for the strip that their poles leave free.
pub fn crowded_tanh_rate(band: f64) -> f64 {
    PI / 2.0 * elliptic_ratio(band)
}
