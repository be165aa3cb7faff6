//! Eigenvalues of a real matrix that need not be symmetric.

use faer::Par;
use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors};

use super::{Error, Mat, MatRef, check_finite};
use crate::fourier::Complex;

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
        let (size, wanted) = (a.nrows(), ComputeEigenvectors::Yes);
        let mut scratch =
            MemBuffer::new(evd::evd_scratch::<f64>(size, wanted, wanted, Par::Seq, Default::default()));
        let (mut real, mut imaginary) = (Diag::zeros(size), Diag::zeros(size));
        let (mut left, mut right) = (Mat::zeros(size, size), Mat::zeros(size, size));
        evd::evd_real(
            a,
            real.as_mut(),
            imaginary.as_mut(),
            Some(left.as_mut()),
            Some(right.as_mut()),
            Par::Seq,
            MemStack::new(&mut scratch),
            Default::default(),
        )
        .map_err(|_| Error::NoConvergence)?;
        Ok(Self { values: (0..size).map(|i| Complex::new(real[i], imaginary[i])).collect(), left, right })
    }
}
