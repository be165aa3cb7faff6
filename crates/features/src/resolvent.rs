//! Both sides of Lemmas A.1 and A.2, by dense algebra and as the paper writes them.
//!
//! Nothing here is preconditioned, so λ must stay well above the rounding error of ‖Σ‖^(1−θ).

use rflab_core::Threads;
use rflab_core::dense::{Eigen, Mat, MatRef, gram, least_squares, product, singular_values};
use rflab_core::require;
use rflab_spectra::Penalty;

use crate::Result;
use crate::ball::scale_rows;

/// Functions of Σ̃ + λ, where Σ̃ = Σ^(−θ/2) Σ̂ Σ^(−θ/2).
#[derive(Clone, Debug)]
pub struct Resolvent<'a> {
    eigenvalues: &'a [f64],
    penalty: Penalty,
    /// Σ^(−θ/2) Φ.
    features: Mat<f64>,
    spectrum: Eigen,
}

impl<'a> Resolvent<'a> {
    /// Takes the eigenvalues of Σ, and Φ with the modes of a weighted feature in each column.
    pub fn new(eigenvalues: &'a [f64], features: MatRef<f64>, penalty: Penalty) -> Result<Self> {
        require(penalty.lambda() > 1e-9, "the resolvent in doubles needs λ above 1e-9")?;
        let features = scale_rows(features, &powers(eigenvalues, -penalty.theta() / 2.0));
        let mut spectrum = Eigen::new(gram(features.transpose(), Threads::One).as_ref())?;
        spectrum
            .values
            .iter_mut()
            .for_each(|value| *value = *value / features.ncols() as f64 + penalty.lambda());
        Ok(Self { eigenvalues, penalty, features, spectrum })
    }

    /// ‖(Σ^(1−θ) + λ)ᵃ (Σ̃ + λ)⁻ᵃ‖, which Lemma A.2 bounds by 16ᵃ.
    pub fn comparison(&self, a: f64) -> Result<f64> {
        let shifted = |mu: &f64| (mu.powf(1.0 - self.penalty.theta()) + self.penalty.lambda()).powf(a);
        self.norm(&self.eigenvalues.iter().map(shifted).collect::<Vec<_>>(), a, 0.0)
    }

    /// The right sides of Lemma A.1: for the error in ℋᵖ, and for √N |β|, over the unit ball of ℋˢ.
    pub fn bounds(&self, s: f64, p: f64) -> Result<[f64; 2]> {
        let (theta, mu) = (self.penalty.theta(), self.eigenvalues);
        let error =
            self.penalty.lambda() * self.norm(&powers(mu, (theta - p) / 2.0), 1.0, (s - theta) / 2.0)?;
        Ok([error, self.norm(&powers(mu, 0.0), 0.5, (s - theta) / 2.0)?])
    }

    /// The left sides of Lemma A.1, from (2.4) as a least-squares problem in the N coefficients.
    pub fn minimised(&self, s: f64, p: f64) -> Result<[f64; 2]> {
        let (theta, (size, count)) = (self.penalty.theta(), self.features.shape());
        let damping = (self.penalty.lambda() * count as f64).sqrt();
        let stacked = Mat::from_fn(size + count, count, |i, j| {
            if i < size { self.features[(i, j)] } else { damping * f64::from(i - size == j) }
        });
        let source = powers(self.eigenvalues, (s - theta) / 2.0);
        let targets = Mat::from_fn(size + count, size, |i, j| source[j] * f64::from(i == j));
        let beta = least_squares(stacked, targets.as_ref(), 0.0, Threads::One)?;
        let gaps = targets.subrows(0, size) - product(self.features.as_ref(), beta.as_ref(), Threads::One);
        let errors = scale_rows(gaps.as_ref(), &powers(self.eigenvalues, (theta - p) / 2.0));
        Ok([singular_values(errors.as_ref())?[0], (count as f64).sqrt() * singular_values(beta.as_ref())?[0]])
    }

    /// ‖diag(left) (Σ̃ + λ)⁻ᵃ Σ^right‖.
    fn norm(&self, left: &[f64], a: f64, right: f64) -> Result<f64> {
        let Eigen { values, vectors } = &self.spectrum;
        let after = scale_rows(vectors.as_ref(), &powers(self.eigenvalues, right));
        let after = scale_rows(after.transpose(), &powers(values, -a));
        Ok(singular_values(
            product(scale_rows(vectors.as_ref(), left).as_ref(), after.as_ref(), Threads::One).as_ref(),
        )?[0])
    }
}

fn powers(values: &[f64], power: f64) -> Vec<f64> {
    values.iter().map(|value| value.powf(power)).collect()
}
