//! The ridge approximation of one given function.

use rflab_core::dense::{Mat, MatRef, apply};
use rflab_core::require;
use rflab_spectra::Penalty;
use rflab_spectra::operator::KernelOperator;

use crate::batch::{BATCH, Batch};
use crate::{Ball, Empirical, Norm, Polynomials, Result, Ridge, Sample, Sobolev};

/// The sum Σ αⱼ φⱼ of (3.1) or (3.3) that solves problem (2.4) for one target.
#[derive(Clone, Debug)]
pub struct Approximant {
    sample: Sample,
    coefficients: Vec<f64>,
    polynomials: Polynomials,
}

impl Approximant {
    /// Fits a function on the operator's cube. A positive θ suits only targets in ℋ^θ.
    pub fn fit(
        operator: &KernelOperator,
        sample: Sample,
        penalty: Penalty,
        target: impl Fn(&[f64]) -> f64,
    ) -> Result<Self> {
        // Twice the degree, so that what the features cannot follow still shows in the error.
        let polynomials = Polynomials::new(operator, 2 * operator.basis().degree());
        let array = polynomials.interpolate(&sampled(&polynomials, target)?);
        let modes = polynomials.to_modes(operator, &Ball::single(&array)).matrix();
        let empirical = Empirical::of(operator, &sample)?;
        let solution = Ridge::new(&empirical, penalty)?.solve(modes.as_ref());

        let count = sample.densities.len();
        let mut coefficients = vec![0.0; sample.features.size()];
        let mut modes = Mat::zeros(BATCH, operator.basis().size());
        for (number, batch) in Batch::all(operator, &sample).enumerate() {
            batch.write_weighted(sample.features.form(), operator.basis().even_size(), &mut modes, 0);
            for (part, (range, _)) in empirical.blocks.iter().enumerate() {
                let sums =
                    apply(modes.subcols(range.start, range.len()), &solution.col_as_slice(0)[range.clone()]);
                for (j, sum) in (number * BATCH..count).zip(sums) {
                    coefficients[part * count + j] = sum / count as f64 / sample.densities[j].sqrt();
                }
            }
        }
        Ok(Self { sample, coefficients, polynomials })
    }

    /// The features.
    pub fn sample(&self) -> &Sample {
        &self.sample
    }

    /// The coefficient α of each function of the features.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// |α| in ℓ²(q), which is |β|.
    pub fn coefficient_norm(&self) -> f64 {
        self.coefficients
            .iter()
            .zip(self.sample.densities.iter().cycle())
            .map(|(a, q)| q * a * a)
            .sum::<f64>()
            .sqrt()
    }

    /// The values at some points, one in each row.
    ///
    /// # Panics
    ///
    /// If the points have another dimension than the features.
    pub fn values(&self, points: MatRef<f64>) -> Vec<f64> {
        self.sample.features.sum(&self.coefficients, points)
    }

    /// The distance from a function, measured on the interpolant of the difference at twice the
    /// operator's degree.
    pub fn error(&self, target: impl Fn(&[f64]) -> f64, space: Sobolev) -> Result<f64> {
        let norm = Norm::new(&self.polynomials, space)?;
        let (nodes, dim) = (self.polynomials.nodes(), self.polynomials.dim());
        let mut gaps = self.values(MatRef::from_row_major_slice(&nodes, nodes.len() / dim, dim));
        gaps.iter_mut().zip(sampled(&self.polynomials, target)?).for_each(|(gap, value)| *gap -= value);
        norm.worst(&Ball::single(&self.polynomials.interpolate(&gaps)))
    }
}

fn sampled(polynomials: &Polynomials, target: impl Fn(&[f64]) -> f64) -> Result<Vec<f64>> {
    let values: Vec<f64> = polynomials.nodes().chunks(polynomials.dim()).map(target).collect();
    require(values.iter().all(|value| value.is_finite()), "the target is not finite everywhere on the cube")?;
    Ok(values)
}
