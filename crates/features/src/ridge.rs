//! The ridge problem (2.4): minimise ‖u − Φβ‖² in ℋ^θ, plus λN|β|².
//!
//! With r = (μ + λμ^θ)^(−1/2), the matrix H = r (Σ̂ + λΣ^θ) r has the mean I. On the event of
//! Lemma A.2 its condition number is at most 31, however small λ is, so Cholesky's method is safe.
//! Then z = r H⁻¹ r u gives the error u − Φβ = λΣ^θ z and the coefficients β = Φ*z/N.

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Mat, MatRef, column};
use rflab_core::krylov::largest_eigenvalue;
use rflab_spectra::Penalty;

use crate::ball::{TOLERANCE, scale_rows};
use crate::empirical::scale_lower;
use crate::{Ball, Empirical, Error, Result};

/// The ridge problem for one draw of features, factored once for all targets.
#[derive(Clone, Debug)]
pub struct Ridge<'a> {
    empirical: &'a Empirical,
    /// λμ^θ.
    shift: Vec<f64>,
    filter: Vec<f64>,
    factors: Vec<Cholesky>,
}

impl<'a> Ridge<'a> {
    /// Takes λ and θ from the penalty. Its γ concerns the sampling alone.
    pub fn new(empirical: &'a Empirical, penalty: Penalty) -> Result<Self> {
        let mu = &empirical.eigenvalues;
        let shift: Vec<f64> = mu.iter().map(|mu| penalty.lambda() * mu.powf(penalty.theta())).collect();
        let filter: Vec<f64> = mu.iter().zip(&shift).map(|(mu, shift)| (mu + shift).sqrt().recip()).collect();
        let mut factors = Vec::new();
        for (range, block) in &empirical.blocks {
            let mut h = block.clone();
            scale_lower(&mut h, &range.clone().map(|j| filter[j] * mu[j].sqrt()).collect::<Vec<_>>());
            range.clone().enumerate().for_each(|(i, j)| h[(i, i)] += shift[j] * filter[j].powi(2));
            factors.push(Cholesky::new(h, Threads::One).map_err(|_| {
                Error::Invalid("λ is too small for these features in doubles: raise it, or draw more".into())
            })?);
        }
        Ok(Self { empirical, shift, filter, factors })
    }

    /// (Σ̂ + λΣ^θ)⁻¹ U.
    pub(crate) fn solve(&self, targets: MatRef<f64>) -> Mat<f64> {
        let mut scaled = scale_rows(targets, &self.filter);
        for ((range, _), factor) in self.empirical.blocks.iter().zip(&self.factors) {
            factor.solve(scaled.subrows_mut(range.start, range.len()), Threads::One);
        }
        scale_rows(scaled.as_ref(), &self.filter)
    }

    fn solutions<'b>(&'b self, targets: &Ball<'b>) -> Ball<'b> {
        assert_eq!(targets.outputs, self.filter.len(), "the targets must be given in modes");
        targets.then(targets.outputs, |u| self.solve(u), |u| self.solve(u))
    }

    /// The errors u − Φβ of all the targets u.
    pub fn errors<'b>(&'b self, targets: &Ball<'b>) -> Ball<'b> {
        self.solutions(targets).weighted(self.shift.clone())
    }

    /// The largest √N |β| of any of the targets, which is √N |α| in ℓ²(q).
    pub fn worst_coefficients(&self, targets: &Ball) -> Result<f64> {
        // N |β|² = ⟨z, Σ̂ z⟩.
        let roots = self.empirical.eigenvalues.iter().map(|mu| mu.sqrt()).collect();
        let Ball { inputs, forward, backward, .. } = self.solutions(targets).weighted(roots);
        let mut form = |x: &[f64], y: &mut [f64]| {
            y.copy_from_slice(
                backward(self.empirical.times(forward(column(x)).as_ref()).as_ref()).col_as_slice(0),
            );
        };
        // These eigenvalues crowd near 1, where a small residual takes many steps and adds no digit.
        Ok(largest_eigenvalue(inputs, &mut form, 10.0 * TOLERANCE)?.value.max(0.0).sqrt())
    }
}
