//! A P = Q R with column pivoting.
//!
//! faer's unpivoted QR skips a column whose remainder is near rounding, which feature matrices have
//! in plenty, and then solves to NaN. Its pivoted one updates the columns' norms by subtraction, and
//! near 1e-8 of the first pivot may take a dependent column. So the pivoting is done here.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder;
use faer::linalg::qr::col_pivoting::factor::recommended_block_size;
use faer::{ColMut, Conj, Par};

use super::{Error, Mat, MatMut, MatRef, Svd, check_finite, product};
use crate::Threads;
use crate::simd::{dot, sum_over, vectorised};

/// A step on fewer entries than this is not worth a second thread.
const PARALLEL_ENTRIES: usize = 100_000;
/// A square is summed afresh when subtractions have taken it under this fraction of its last sum.
const STALE: f64 = 1e-6;

/// A column under elimination.
struct Column<'a> {
    index: usize,
    entries: &'a mut [f64],
    /// The scaled square of what is left of it, and that square when it was last summed.
    square: f64,
    summed: f64,
}

impl Column<'_> {
    fn swap(&mut self, other: &mut Self) {
        self.entries.swap_with_slice(other.entries);
        std::mem::swap(&mut self.entries, &mut other.entries);
        std::mem::swap(self, other);
    }

    #[inline(always)]
    fn sum_square(&mut self, from: usize, scale: f64) {
        let rest = &self.entries[from..];
        self.summed = sum_over(
            rest,
            rest,
            #[inline(always)]
            |x, _| (scale * x) * (scale * x),
        );
        self.square = self.summed;
    }

    /// Applies I − v vᵀ/τ to as many last rows as v has, which finishes row `step`.
    #[inline(always)]
    fn reflect(&mut self, step: usize, v: &[f64], tau: f64, scale: f64) {
        let start = self.entries.len() - v.len();
        let multiple = dot(v, &self.entries[start..]) / tau;
        for (entry, along) in self.entries[start..].iter_mut().zip(v) {
            *entry -= multiple * along;
        }
        self.square -= (scale * self.entries[step]).powi(2);
        if self.square < STALE * self.summed {
            self.sum_square(step + 1, scale);
        }
    }
}

/// The factors of A P = Q R, where the diagonal of R falls in modulus.
#[derive(Clone, Debug)]
pub struct PivotedQr {
    packed: Mat<f64>,
    coefficients: Mat<f64>,
    order: Vec<usize>,
}

impl PivotedQr {
    /// Factors A, of any shape, in place.
    pub fn new(a: Mat<f64>, threads: Threads) -> Result<Self, Error> {
        Self::down_to(a, f64::NEG_INFINITY, threads)
    }

    /// Stops before the first pivot that is not above `cut_off` times the first. Q and R end there, and
    /// their product lacks what is left of the later columns.
    pub fn down_to(mut a: Mat<f64>, cut_off: f64, threads: Threads) -> Result<Self, Error> {
        check_finite(a.as_ref())?;
        let (rows, size) = (a.nrows(), a.nrows().min(a.ncols()));
        // Squares are taken at a scale where entries from the largest down to 1e-300 of it fit.
        let scale = 2f64.powi(490 - libm::frexp(a.norm_max()).1.max(-500));
        let mut columns: Vec<Column> = (a.col_iter_mut().enumerate())
            .map(|(index, column)| {
                let entries =
                    column.try_as_col_major_mut().expect("a Mat has contiguous columns").as_slice_mut();
                let mut column = Column { index, entries, square: 0.0, summed: 0.0 };
                column.sum_square(0, scale);
                column
            })
            .collect();
        let mut coefficients = Mat::zeros(recommended_block_size::<f64>(rows, columns.len()), size);
        for step in 0..size {
            let longest =
                (step..columns.len()).rev().max_by(|&i, &j| columns[i].square.total_cmp(&columns[j].square));
            let (done, later) = columns.split_at_mut(step + 1);
            if let Some(other) = longest.and_then(|j| j.checked_sub(step + 1)) {
                done[step].swap(&mut later[other]);
            }
            let (earlier, pivot) = done.split_at_mut(step);
            let (head, tail) =
                pivot[0].entries[step..].split_first_mut().expect("the step is under the rows");
            let tau = householder::make_householder_in_place(head, ColMut::from_slice_mut(tail)).tau;
            if head.abs() <= cut_off * earlier.first().map_or(*head, |first| first.entries[0]).abs() {
                coefficients.truncate(coefficients.nrows(), step);
                break;
            }

            // Leading zeros make v start where a vector register does.
            let v = [&[0.0; 8][..step % 8], &[1.0], tail].concat();

            // A block of reflections is I − V T⁻¹ Vᵀ, where T has the taus, and VᵀV above them.
            let first = step - step % coefficients.nrows();
            for (i, other) in earlier[first..].iter().enumerate() {
                coefficients[(i, step)] = vectorised(
                    #[inline(always)]
                    || dot(&other.entries[rows - v.len()..], &v),
                );
            }
            coefficients[(step - first, step)] = tau;
            let threads = if later.len() * v.len() < PARALLEL_ENTRIES { Threads::One } else { threads };
            threads.for_each(later, |_, column| {
                vectorised(
                    #[inline(always)]
                    || column.reflect(step, &v, tau, scale),
                )
            });
        }
        let order = columns.iter().map(|column| column.index).collect();
        Ok(Self { packed: a, coefficients, order })
    }

    /// Column j of A P is column `order()[j]` of A.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// R, with a row for each pivot.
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
        apply_reflections(self.packed.subcols(0, self.size()), self.coefficients.as_ref(), result.as_mut());
        result
    }

    /// Replaces B by QᵀB, for the square Q.
    pub fn apply_q_transposed(&self, b: MatMut<f64>) {
        let mut scratch = scratch(self.packed.nrows(), self.coefficients.nrows(), b.ncols());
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
}

/// Replaces B by Q B, for the Q of reflections that are stored as faer does.
pub(super) fn apply_reflections(vectors: MatRef<f64>, coefficients: MatRef<f64>, b: MatMut<f64>) {
    let mut scratch = scratch(vectors.nrows(), coefficients.nrows(), b.ncols());
    householder::apply_block_householder_sequence_on_the_left_in_place_with_conj(
        vectors,
        coefficients,
        Conj::No,
        b,
        Par::Seq,
        MemStack::new(&mut scratch),
    );
}

fn scratch(rows: usize, block: usize, columns: usize) -> MemBuffer {
    MemBuffer::new(householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<f64>(
        rows, block, columns,
    ))
}

/// The X of least norm that minimises ‖A X − B‖, with singular values under `cut_off` · σ₁ dropped.
pub fn least_squares(a: Mat<f64>, b: MatRef<f64>, cut_off: f64, threads: Threads) -> Result<Mat<f64>, Error> {
    let qr = PivotedQr::new(a, threads)?;
    let mut rotated = b.to_owned();
    qr.apply_q_transposed(rotated.as_mut());
    let Svd { left, values, right } = Svd::direct(qr.r_in_original_order())?;
    let kept = values.iter().take_while(|&&value| value > cut_off * values[0]).count();
    let projected = product(left.subcols(0, kept).transpose(), rotated.subrows(0, qr.size()), threads);
    let scaled = Mat::from_fn(kept, b.ncols(), |i, j| projected[(i, j)] / values[i]);
    Ok(product(right.subcols(0, kept), scaled.as_ref(), threads))
}
