//! The exact fit, A α = y with A = K + ridge / weights, and its leave-one-out errors. The ridge is nλ.

use rflab_core::Threads;
use rflab_core::dense::{Mat, solve_lower, solve_upper};

use super::Error;
use super::kernel::Kernel;
use super::sample::{Sample, root_mean_square};
use super::triangle::Triangle;

pub(super) struct Exact<'a> {
    pub sample: &'a Sample,
    pub factor: Triangle,
    ridge: f64,
    /// The solutions for the targets, and for targets that are all 1.
    solutions: Mat<f64>,
}

/// What leaving out each of a sample's first observations in turn shows.
pub(super) struct LeftOut {
    /// Observed less predicted, in the target's unit.
    pub errors: Vec<f64>,
    /// The diagonal of the hat matrix. Over all observations, its sum is the effective dimension.
    pub leverages: Vec<f64>,
}

impl LeftOut {
    pub fn error(&self, sample: &Sample) -> f64 {
        root_mean_square(&self.errors, &sample.weights)
    }
}

impl<'a> Exact<'a> {
    pub fn new(sample: &'a Sample, kernel: &Kernel, ridge: f64, threads: Threads) -> Result<Self, Error> {
        let factor = Triangle::factor(&sample.points, kernel, ridge, &sample.weights, threads);
        let factor = factor.map_err(|_| Error::Singular)?;
        let mut solutions =
            Mat::from_fn(sample.len(), 2, |i, side| if side == 0 { sample.target(i) } else { 1.0 });
        solve_lower(factor.lower(), solutions.as_mut(), Threads::One);
        solve_upper(factor.lower().transpose(), solutions.as_mut(), Threads::One);
        Ok(Self { sample, ridge, factor, solutions })
    }

    /// α, over the sample's unit.
    pub fn coefficients(&self) -> &[f64] {
        self.solutions.col_as_slice(0)
    }

    /// yᵀA⁻¹y.
    pub fn quadratic_form(&self) -> f64 {
        self.coefficients().iter().enumerate().map(|(i, alpha)| alpha * self.sample.target(i)).sum()
    }

    /// ln det A.
    pub fn log_determinant(&self) -> f64 {
        self.factor.lower().diagonal().column_vector().iter().map(|&pivot| 2.0 * libm::log(pivot)).sum()
    }

    /// The error at observation i is αᵢ / (A⁻¹)ᵢᵢ, with α for the intercept of the other rows.
    pub fn leave_one_out(&self, threads: Threads) -> LeftOut {
        let sample = self.sample;
        let each = self.factor.inverse_diagonal(threads).into_iter().enumerate().map(|(i, inverse)| {
            let alpha = self.solutions[(i, 0)] + sample.shift(i) * self.solutions[(i, 1)];
            (alpha / inverse * sample.unit, 1.0 - self.ridge / sample.weights[i] * inverse)
        });
        let (errors, leverages) = each.unzip();
        LeftOut { errors, leverages }
    }
}
