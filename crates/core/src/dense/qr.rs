//! A P = Q R with column pivoting.
//!
//! faer's unpivoted QR skips a column whose remainder is near rounding, which feature matrices have
//! in plenty, and then solves to NaN. The pivoted one does not.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder;
use faer::linalg::qr::col_pivoting::factor::{qr_in_place, qr_in_place_scratch, recommended_block_size};
use faer::{Conj, Par};

use super::{Error, Mat, MatMut, MatRef, Svd, check_finite, product};
use crate::Threads;

/// The factors of A P = Q R, where the diagonal of R falls in modulus.
#[derive(Clone, Debug)]
pub struct PivotedQr {
    packed: Mat<f64>,
    coefficients: Mat<f64>,
    order: Vec<usize>,
}

impl PivotedQr {
    /// Factors A, of any shape, in place.
    pub fn new(mut a: Mat<f64>, threads: Threads) -> Result<Self, Error> {
        check_finite(a.as_ref())?;
        let (rows, columns, par) = (a.nrows(), a.ncols(), threads.faer());
        let block = recommended_block_size::<f64>(rows, columns);
        let mut coefficients = Mat::zeros(block, rows.min(columns));
        let (mut order, mut inverse) = (vec![0; columns], vec![0; columns]);
        let mut scratch =
            MemBuffer::new(qr_in_place_scratch::<usize, f64>(rows, columns, block, par, Default::default()));
        let stack = MemStack::new(&mut scratch);
        qr_in_place(
            a.as_mut(),
            coefficients.as_mut(),
            &mut order,
            &mut inverse,
            par,
            stack,
            Default::default(),
        );
        Ok(Self { packed: a, coefficients, order })
    }

    /// Column j of A P is column `order()[j]` of A.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// R, with as many rows as A's shorter side.
    pub fn r(&self) -> Mat<f64> {
        Mat::from_fn(self.size(), self.packed.ncols(), |i, j| if i <= j { self.packed[(i, j)] } else { 0.0 })
    }

    /// R Pᵀ: a small matrix with the singular values and right singular vectors of A.
    pub fn r_in_original_order(&self) -> Mat<f64> {
        let mut result = Mat::zeros(self.size(), self.packed.ncols());
        for (j, &original) in self.order.iter().enumerate() {
            let filled = self.size().min(j + 1);
            result.col_as_slice_mut(original)[..filled]
                .copy_from_slice(&self.packed.col_as_slice(j)[..filled]);
        }
        result
    }

    /// The number of diagonal entries of R above `cut_off` times the first.
    pub fn rank(&self, cut_off: f64) -> usize {
        (0..self.size())
            .take_while(|&i| self.packed[(i, i)].abs() > cut_off * self.packed[(0, 0)].abs())
            .count()
    }

    /// The first `count` columns of Q.
    pub fn q(&self, count: usize) -> Mat<f64> {
        self.q_times(Mat::identity(count, count).as_ref())
    }

    /// Q B, where B is padded below with zeros.
    pub fn q_times(&self, b: MatRef<f64>) -> Mat<f64> {
        let mut result = b.to_owned();
        result.resize_with(self.packed.nrows(), b.ncols(), |_, _| 0.0);
        householder::apply_block_householder_sequence_on_the_left_in_place_with_conj(
            self.packed.subcols(0, self.size()),
            self.coefficients.as_ref(),
            Conj::No,
            result.as_mut(),
            Par::Seq,
            MemStack::new(&mut self.scratch(b.ncols())),
        );
        result
    }

    /// Replaces B by QᵀB, for the square Q.
    pub fn apply_q_transposed(&self, b: MatMut<f64>) {
        let mut scratch = self.scratch(b.ncols());
        householder::apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj(
            self.packed.subcols(0, self.size()),
            self.coefficients.as_ref(),
            Conj::No,
            b,
            Par::Seq,
            MemStack::new(&mut scratch),
        );
    }

    fn size(&self) -> usize {
        self.coefficients.ncols()
    }

    fn scratch(&self, columns: usize) -> MemBuffer {
        MemBuffer::new(householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<f64>(
            self.packed.nrows(),
            self.coefficients.nrows(),
            columns,
        ))
    }
}

/// The X of least norm that minimises ‖A X − B‖, with singular values under `cut_off` · σ₁ dropped.
pub fn least_squares(a: Mat<f64>, b: MatRef<f64>, cut_off: f64, threads: Threads) -> Result<Mat<f64>, Error> {
    let qr = PivotedQr::new(a, threads)?;
    let mut rotated = b.to_owned();
    qr.apply_q_transposed(rotated.as_mut());
    let Svd { left, values, right } = Svd::direct(qr.r_in_original_order().as_ref())?;
    let kept = values.iter().take_while(|&&value| value > cut_off * values[0]).count();
    let projected = product(left.subcols(0, kept).transpose(), rotated.subrows(0, qr.size()), threads);
    let scaled = Mat::from_fn(kept, b.ncols(), |i, j| projected[(i, j)] / values[i]);
    Ok(product(right.subcols(0, kept), scaled.as_ref(), threads))
}
