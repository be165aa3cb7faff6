//! Dense linear algebra in doubles.
//!
//! This is the only module that calls faer's solvers, and none of its functions is generic, so they
//! are compiled once. Use [`product`] in place of faer's `*`, which takes its threads from a global.

mod cholesky;
mod extreme;
mod general;
mod qr;
mod spectral;
pub mod staged;

pub use cholesky::Cholesky;
pub use extreme::largest_eigenvalue;
pub use faer::{Mat, MatMut, MatRef};
pub use general::GeneralEigen;
pub use qr::{PivotedQr, least_squares};
pub use spectral::{Eigen, Svd, eigenvalues, singular_values};

use faer::linalg::matmul::{matmul, triangular};
use faer::linalg::triangular_solve;
use faer::{Accum, Par};
use triangular::BlockStructure;

use crate::Threads;
use crate::simd::{add_multiple, vectorised};

/// Why a factorisation failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// An entry is infinite or NaN.
    #[error("a matrix has an entry that is not finite")]
    NotFinite,
    /// An iteration ran out of steps.
    #[error("an eigenvalue iteration did not converge")]
    NoConvergence,
    /// Cholesky's method met a pivot that is not positive.
    #[error("a matrix is not positive definite, at pivot {0}")]
    NotPositiveDefinite(usize),
}

fn check_finite(a: MatRef<f64>) -> Result<(), Error> {
    if a.is_all_finite() { Ok(()) } else { Err(Error::NotFinite) }
}

/// The threads for a result of this shape. faer sums one row or column in as many parts as it has
/// threads, and its bits would vary with their number.
fn parallelism(result: &MatMut<f64>, threads: Threads) -> Par {
    if result.nrows().min(result.ncols()) > 1 { threads.faer() } else { Par::Seq }
}

/// Scales A by a power of two to a Frobenius norm near 1, and gives the factor that undoes it.
///
/// faer's eigenvalue and singular value iterations have absolute tolerances, which suit that norm.
fn normalise(a: &mut Mat<f64>) -> f64 {
    let twos = libm::frexp(a.norm_l2().min(f64::MAX)).1.clamp(-1021, 1022);
    let factor = libm::scalbn(1.0, -twos);
    (0..a.ncols()).for_each(|j| a.col_as_slice_mut(j).iter_mut().for_each(|entry| *entry *= factor));
    1.0 / factor
}

/// The lower triangle of a finite A, as [`normalise`] leaves it, and the factor that undoes that.
fn normalised_lower(a: MatRef<f64>) -> Result<(Mat<f64>, f64), Error> {
    check_finite(a)?;
    let mut lower = Mat::zeros(a.nrows(), a.ncols());
    lower.copy_from_triangular_lower(a);
    let scale = normalise(&mut lower);
    Ok((lower, scale))
}

/// A slice as a matrix of one column.
pub fn column(values: &[f64]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, values.len(), 1)
}

/// A B.
pub fn product(a: MatRef<f64>, b: MatRef<f64>, threads: Threads) -> Mat<f64> {
    let mut result = Mat::zeros(a.nrows(), b.ncols());
    let par = parallelism(&result.as_mut(), threads);
    matmul(result.as_mut(), Accum::Replace, a, b, 1.0, par);
    result
}

/// A x.
pub fn apply(a: MatRef<f64>, x: &[f64]) -> Vec<f64> {
    product(a, column(x), Threads::One).col_as_slice(0).to_vec()
}

/// sum += factor · A B.
pub fn add_product(sum: MatMut<f64>, factor: f64, a: MatRef<f64>, b: MatRef<f64>, threads: Threads) {
    let par = parallelism(&sum, threads);
    matmul(sum, Accum::Add, a, b, factor, par);
}

/// A matrix of one contiguous column, as a slice. For a small one, a call to faer takes longer than its arithmetic.
pub(crate) fn only_column(matrix: MatMut<'_, f64>) -> Option<&mut [f64]> {
    let column = (matrix.ncols() == 1).then(|| matrix.col_mut(0))?;
    Some(column.try_as_col_major_mut()?.as_slice_mut())
}

/// [`add_product`] on one thread, for a B that is often one short column.
pub(crate) fn add_images(mut sum: MatMut<f64>, factor: f64, a: MatRef<f64>, b: MatRef<f64>) {
    match (only_column(sum.as_mut()), a.try_as_col_major()) {
        (Some(sum), Some(a)) => vectorised(
            #[inline(always)]
            || {
                // Four columns to each pass over the sum.
                let whole = a.ncols() / 4 * 4;
                for j in (0..whole).step_by(4) {
                    let term = |k: usize| (factor * b[(j + k, 0)], &a.col(j + k).as_slice()[..sum.len()]);
                    let ((w, p), (x, q), (y, r), (z, s)) = (term(0), term(1), term(2), term(3));
                    for (i, sum) in sum.iter_mut().enumerate() {
                        *sum += (w * p[i] + x * q[i]) + (y * r[i] + z * s[i]);
                    }
                }
                for j in whole..a.ncols() {
                    add_multiple(sum, factor * b[(j, 0)], a.col(j).as_slice());
                }
            },
        ),
        _ => add_product(sum, factor, a, b, Threads::One),
    }
}

/// sum += A x.
pub fn add_image(sum: &mut [f64], a: MatRef<f64>, x: &[f64]) {
    add_images(MatMut::from_column_major_slice_mut(sum, a.nrows(), 1), 1.0, a, column(x));
}

/// sum += factor · AᵀA, in the lower triangle alone.
pub fn add_gram(sum: MatMut<f64>, factor: f64, a: MatRef<f64>, threads: Threads) {
    add_lower_product(sum, factor, a.transpose(), a, threads);
}

/// sum += factor · A B, in the lower triangle alone.
pub fn add_lower_product(sum: MatMut<f64>, factor: f64, a: MatRef<f64>, b: MatRef<f64>, threads: Threads) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let par = parallelism(&sum, threads);
    triangular::matmul(sum, lower, Accum::Add, a, full, b, full, factor, par);
}

/// [`add_gram`] in single precision, on one thread.
pub fn add_gram_of_singles(sum: MatMut<f32>, factor: f32, a: MatRef<f32>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(sum, lower, Accum::Add, a.transpose(), full, a, full, factor, faer::Par::Seq);
}

/// Copies the lower triangle into the upper one.
pub fn mirror_lower(mut a: MatMut<f64>) {
    for j in 0..a.ncols() {
        for i in 0..j {
            a[(i, j)] = a[(j, i)];
        }
    }
}

/// AᵀA.
pub fn gram(a: MatRef<f64>, threads: Threads) -> Mat<f64> {
    let mut result = Mat::zeros(a.ncols(), a.ncols());
    add_gram(result.as_mut(), 1.0, a, threads);
    mirror_lower(result.as_mut());
    result
}

/// Replaces B by L⁻¹B, for the lower triangle L of `lower`.
pub fn solve_lower(lower: MatRef<f64>, b: MatMut<f64>, threads: Threads) {
    let par = parallelism(&b, threads);
    triangular_solve::solve_lower_triangular_in_place(lower, b, par);
}

/// Replaces B by R⁻¹B, for the upper triangle R of `upper`.
pub fn solve_upper(upper: MatRef<f64>, b: MatMut<f64>, threads: Threads) {
    let par = parallelism(&b, threads);
    triangular_solve::solve_upper_triangular_in_place(upper, b, par);
}
