//! Eigenvalues of a real matrix that need not be symmetric.

use faer::Par;
use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors};

use super::{Error, Mat, MatRef, check_finite, normalise, product};
use crate::Threads;
use crate::fourier::Complex;

/// The largest ‖A v − λ v‖ / (‖A‖ ‖v‖) of an iteration that converged. Rounding leaves about 1e-15, but
/// √ε in the vectors of two complex pairs that nearly coincide, as a fourfold eigenvalue gives.
const RESIDUAL: f64 = 3e-7;

/// The eigenvalues in no order, with their vectors as columns.
///
/// A conjugate pair stands side by side, and its two columns are one vector's real and imaginary parts.
#[derive(Clone, Debug)]
pub struct GeneralEigen {
    /// The eigenvalues.
    pub values: Vec<Complex>,
    /// The left eigenvectors.
    pub left: Mat<f64>,
    /// The right eigenvectors.
    pub right: Mat<f64>,
}

impl GeneralEigen {
    /// Factors a square A, on one thread.
    pub fn new(a: MatRef<f64>) -> Result<Self, Error> {
        check_finite(a)?;
        let mut a = a.to_owned();
        let scale = normalise(&mut a);
        let (size, wanted) = (a.nrows(), ComputeEigenvectors::Yes);
        let mut scratch =
            MemBuffer::new(evd::evd_scratch::<f64>(size, wanted, wanted, Par::Seq, Default::default()));
        let (mut real, mut imaginary) = (Diag::zeros(size), Diag::zeros(size));
        let (mut left, mut right) = (Mat::zeros(size, size), Mat::zeros(size, size));
        evd::evd_real(
            a.as_ref(),
            real.as_mut(),
            imaginary.as_mut(),
            Some(left.as_mut()),
            Some(right.as_mut()),
            Par::Seq,
            MemStack::new(&mut scratch),
            Default::default(),
        )
        .map_err(|_| Error::NoConvergence)?;
        let values: Vec<_> = (0..size).map(|i| Complex::new(real[i], imaginary[i])).collect();
        // faer does not pass on that its QR iteration ran out of steps.
        if !are_eigenpairs(a.as_ref(), &values, right.as_ref()) {
            return Err(Error::NoConvergence);
        }
        Ok(Self { values: values.iter().map(|value| value * scale).collect(), left, right })
    }
}

/// Whether each residual is small, for an A of norm about 1.
fn are_eigenpairs(a: MatRef<f64>, values: &[Complex], vectors: MatRef<f64>) -> bool {
    let images = product(a, vectors, Threads::One);
    let mut j = 0;
    while let Some(value) = values.get(j) {
        let width = if value.im == 0.0 { 1 } else { 2 };
        let entry =
            |of: MatRef<f64>, i| Complex::new(of[(i, j)], if width == 2 { of[(i, j + 1)] } else { 0.0 });
        let length = vectors.subcols(j, width).norm_l2();
        let residual = |i| (entry(images.as_ref(), i) - value * entry(vectors, i)) / length;
        if !(0..a.nrows()).all(|i| residual(i).norm_sqr() <= RESIDUAL * RESIDUAL) {
            return false;
        }
        j += width;
    }
    true
}

#[test]
fn the_diagonal_of_an_unfinished_iteration_is_refused() {
    let a = Mat::from_fn(2, 2, |i, j| if i == j { 0.5 } else { 1e-6 });
    assert!(!are_eigenpairs(a.as_ref(), &[0.5.into(); 2], Mat::identity(2, 2).as_ref()));
}
