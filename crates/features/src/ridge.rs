//! The ridge problem (2.4): minimise ‖u − Φβ‖² in ℋ^θ, plus λN|β|².
//!
//! With r = (μ + λμ^θ)^(−1/2) and the shares h = μr², the matrix H = r (Σ̂ + λΣ^θ) r = √h G √h + 1 − h
//! has the mean I. On the event of Lemma A.2 its condition number is at most 31, however small λ is, so
//! Cholesky's method is safe. Then z = r H⁻¹ r u gives the error u − Φβ = λΣ^θ z and the coefficients
//! β = Φ*z/N. Only diagonal factors are small, so doubles serve for errors of any smallness.

use rflab_core::dense::{Cholesky, Mat, MatRef, column};
use rflab_core::krylov::largest_eigenvalue;
use rflab_core::{Threads, Wide};
use rflab_spectra::Penalty;

use crate::ball::{TOLERANCE, scale_rows};
use crate::empirical::scale_lower;
use crate::{Ball, Empirical, Error, Result};

/// The ridge problem for one draw of features, factored once for all targets.
#[derive(Clone, Debug)]
pub struct Ridge<'a> {
    empirical: &'a Empirical,
    /// λμ^θ.
    shift: Vec<Wide>,
    /// r.
    filter: Vec<Wide>,
    /// √h.
    roots: Vec<f64>,
    factors: Vec<Cholesky>,
}

impl<'a> Ridge<'a> {
    /// Takes λ and θ from the penalty. Its γ concerns the sampling alone.
    pub fn new(empirical: &'a Empirical, penalty: Penalty) -> Result<Self> {
        let mu = &empirical.eigenvalues;
        let shift: Vec<Wide> = mu.iter().map(|mu| penalty.wide_lambda() * mu.powf(penalty.theta())).collect();
        let filter: Vec<Wide> =
            mu.iter().zip(&shift).map(|(&mu, &shift)| Wide::ONE / (mu + shift).sqrt()).collect();
        let roots: Vec<f64> = mu.iter().zip(&filter).map(|(mu, &r)| (mu.sqrt() * r).to_f64()).collect();
        let mut factors = Vec::new();
        for (range, block) in &empirical.blocks {
            let mut h = block.clone();
            scale_lower(&mut h, &roots[range.clone()]);
            range.clone().enumerate().for_each(|(i, j)| h[(i, i)] += (shift[j] * filter[j].powi(2)).to_f64());
            factors.push(Cholesky::new(h, Threads::One).map_err(|_| {
                Error::Invalid("λ is too small for these features in doubles: raise it, or draw more".into())
            })?);
        }
        Ok(Self { empirical, shift, filter, roots, factors })
    }

    /// H⁻¹ X.
    fn inverse(&self, x: MatRef<f64>) -> Mat<f64> {
        let mut x = x.to_owned();
        for ((range, _), factor) in self.empirical.blocks.iter().zip(&self.factors) {
            factor.solve(x.subrows_mut(range.start, range.len()), Threads::One);
        }
        x
    }

    /// (Σ̂ + λΣ^θ)⁻¹ U.
    pub(crate) fn solve(&self, targets: MatRef<f64>) -> Mat<f64> {
        let filter = doubles(self.filter.iter().copied());
        scale_rows(self.inverse(scale_rows(targets, &filter).as_ref()).as_ref(), &filter)
    }

    /// H⁻¹ r u, for all the targets u.
    fn of_targets<'b>(&'b self, targets: &Ball<'b>) -> Ball<'b> {
        assert_eq!(targets.outputs, self.filter.len(), "the targets must be given in modes");
        let filtered = targets.weighted(doubles(self.filter.iter().copied()));
        filtered.then(targets.outputs, |x| self.inverse(x), |x| self.inverse(x))
    }

    /// The same for the unit ball of ℋˢ, as a scale and a ball.
    fn of_source(&self, s: f64) -> (Wide, Ball<'_>) {
        let (size, mu) = (self.filter.len(), &self.empirical.eigenvalues);
        let (scale, weights) = normalised(self.filter.iter().zip(mu).map(|(&r, mu)| r * mu.powf(s / 2.0)));
        (scale, Ball::unit(size).weighted(weights).then(size, |x| self.inverse(x), |x| self.inverse(x)))
    }

    /// The errors u − Φβ of all the targets u.
    ///
    /// # Panics
    ///
    /// If the targets are not given in the operator's modes.
    pub fn errors<'b>(&'b self, targets: &Ball<'b>) -> Ball<'b> {
        self.of_targets(targets)
            .weighted(doubles(self.shift.iter().zip(&self.filter).map(|(&shift, &r)| shift * r)))
    }

    /// The errors over the unit ball of ℋˢ, in the orthonormal basis of ℋᵖ. They are the ball times the
    /// scale, which may lie below the range of doubles.
    pub fn source_errors(&self, s: f64, p: f64) -> (Wide, Ball<'_>) {
        let (scale, solutions) = self.of_source(s);
        let factor = |j: usize| self.shift[j] * self.filter[j] / self.empirical.eigenvalues[j].powf(p / 2.0);
        let (more, weights) = normalised((0..self.filter.len()).map(factor));
        (scale * more, solutions.weighted(weights))
    }

    /// ℰ(N, s, θ, p) of Theorem 2.3: the worst error in ℋᵖ over the unit ball of ℋˢ.
    pub fn worst_source_error(&self, s: f64, p: f64) -> Result<Wide> {
        let (scale, errors) = self.source_errors(s, p);
        Ok(scale * errors.radius()?)
    }

    /// The largest √N |β| of any of the targets, which is √N |α| in ℓ²(q).
    ///
    /// # Panics
    ///
    /// If the targets are not given in the operator's modes.
    pub fn worst_coefficients(&self, targets: &Ball) -> Result<f64> {
        self.largest_coefficients(&self.of_targets(targets))
    }

    /// The same for the unit ball of ℋˢ.
    pub fn worst_source_coefficients(&self, s: f64) -> Result<Wide> {
        let (scale, solutions) = self.of_source(s);
        Ok(scale * self.largest_coefficients(&solutions)?)
    }

    /// With y = H⁻¹ r u, N |β|² = ⟨z, Σ̂ z⟩ = ⟨y, √h G √h y⟩.
    fn largest_coefficients(&self, solutions: &Ball) -> Result<f64> {
        let Ball { inputs, forward, backward, .. } = solutions.weighted(self.roots.clone());
        let mut form = |x: &[f64], y: &mut [f64]| {
            y.copy_from_slice(
                backward(self.empirical.times(forward(column(x)).as_ref()).as_ref()).col_as_slice(0),
            );
        };
        // These eigenvalues crowd near 1, where a small residual takes many steps and adds no digit.
        Ok(largest_eigenvalue(inputs, &mut form, 10.0 * TOLERANCE)?.value.max(0.0).sqrt())
    }
}

fn doubles(values: impl Iterator<Item = Wide>) -> Vec<f64> {
    values.map(Wide::to_f64).collect()
}

/// The largest of some positive numbers, and each over it. Quotients under 1e-60 count for nothing in a
/// norm, and become 0 so that their products are not subnormal and slow.
fn normalised(values: impl Iterator<Item = Wide> + Clone) -> (Wide, Vec<f64>) {
    let largest = values.clone().max_by(Wide::total_cmp).unwrap_or(Wide::ONE);
    (
        largest,
        values.map(|value| (value / largest).to_f64()).map(|x| if x < 1e-60 { 0.0 } else { x }).collect(),
    )
}
