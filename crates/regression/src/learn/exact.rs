//! The exact fit, (K + ridge / weights) a = y, and its leave-one-out errors. The ridge is nλ.

use rflab_core::Threads;
use rflab_core::dense::{Mat, solve_lower, solve_upper};

use super::kernel::{Kernel, point};
use super::sample::Sample;
use super::triangle::Triangle;
use super::{Error, Score};

/// Columns of the inverse factor that are found together.
const BLOCK: usize = 192;

pub(super) struct Exact<'a> {
    sample: &'a Sample,
    ridge: f64,
    factor: Triangle,
    /// The solutions for the targets, and for targets that are all 1.
    solutions: Mat<f64>,
}

impl<'a> Exact<'a> {
    pub fn new(sample: &'a Sample, kernel: Kernel, ridge: f64, threads: Threads) -> Result<Self, Error> {
        let size = sample.len();
        let column = |j: usize, entries: &mut [f64]| {
            kernel.column(&sample.points, j, &point(&sample.points, j), entries);
            entries[0] += ridge / sample.weights[j];
        };
        let factor = Triangle::factor(size, column, threads).map_err(|_| Error::Singular)?;
        let mut solutions = Mat::from_fn(size, 2, |i, side| if side == 0 { sample.targets[i] } else { 1.0 });
        solve_lower(factor.lower(), solutions.as_mut(), Threads::One);
        solve_upper(factor.lower().transpose(), solutions.as_mut(), Threads::One);
        Ok(Self { sample, ridge, factor, solutions })
    }

    pub fn coefficients(&self) -> &[f64] {
        self.solutions.col_as_slice(0)
    }

    /// Leaves out each of the last `count` observations in turn; the residual is aᵢ / (A⁻¹)ᵢᵢ.
    ///
    /// Their part of A⁻¹ needs only the factor's last rows, so half of them cost an eighth of all.
    pub fn leave_one_out(&self, count: usize, threads: Threads) -> Score {
        let Sample { targets, weights, shifts, .. } = self.sample;
        let (size, first) = (self.sample.len(), self.sample.len().saturating_sub(count));
        let diagonal = threads.map((size - first).div_ceil(BLOCK), |block| {
            let start = first + block * BLOCK;
            let mut columns = Mat::<f64>::identity(size - start, BLOCK.min(size - start));
            solve_lower(self.factor.lower().get(start.., start..), columns.as_mut(), Threads::One);
            columns.col_iter().map(|column| column.squared_norm_l2()).collect::<Vec<f64>>()
        });
        let (mut squares, mut leverage) = (0.0, 0.0);
        for (i, inverse) in (first..).zip(diagonal.concat()) {
            let residual = (self.solutions[(i, 0)] + shifts[i] * self.solutions[(i, 1)]) / inverse;
            squares += weights[i] * residual * residual;
            leverage += 1.0 - self.ridge / weights[i] * inverse;
        }
        let rows: f64 = weights[first..].iter().sum();
        let form: f64 = targets.iter().zip(self.coefficients()).map(|(y, a)| y * a).sum();
        let log_det: f64 = (0..size).map(|i| 2.0 * libm::log(self.factor.lower()[(i, i)])).sum();
        let surprise = form / size as f64 * libm::exp(log_det / size as f64);
        Score {
            error: squares / rows,
            surprise,
            dimension: leverage * size as f64 / (size - first) as f64,
            rows,
        }
    }
}
