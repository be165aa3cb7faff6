//! Singular values and symmetric eigenvalues, to about 1e-16 of the largest.
//!
//! These run on one thread, because faer's results here vary with the thread count.

use faer::Par;
use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::svd::{self, ComputeSvdVectors};

use super::{Error, Mat, MatMut, MatRef, PivotedQr, normalise, normalised_lower};
use crate::Threads;

/// A = left · diag(values) · rightᵀ, with as many values as A's shorter side, descending.
#[derive(Clone, Debug)]
pub struct Svd {
    /// The left singular vectors, as columns.
    pub left: Mat<f64>,
    /// The singular values.
    pub values: Vec<f64>,
    /// The right singular vectors, as columns.
    pub right: Mat<f64>,
}

impl Svd {
    /// Factors A, of any shape. A pivoted QR comes first: on a tall matrix faer would take its
    /// unpivoted one, and lose up to three digits.
    pub fn new(a: MatRef<f64>) -> Result<Self, Error> {
        if a.nrows() < a.ncols() {
            let Self { left, values, right } = Self::new(a.transpose())?;
            return Ok(Self { left: right, values, right: left });
        }
        let qr = PivotedQr::new(a.to_owned(), Threads::One)?;
        let small = Self::direct(qr.r_in_original_order())?;
        Ok(Self { left: qr.q_times(small.left.as_ref()), ..small })
    }

    pub(super) fn direct(a: Mat<f64>) -> Result<Self, Error> {
        let size = a.nrows().min(a.ncols());
        let (mut left, mut right) = (Mat::zeros(a.nrows(), size), Mat::zeros(a.ncols(), size));
        let values = run_svd(a, Some((left.as_mut(), right.as_mut())))?;
        Ok(Self { left, values, right })
    }
}

/// The singular values of A, descending.
pub fn singular_values(a: MatRef<f64>) -> Result<Vec<f64>, Error> {
    let tall = if a.nrows() < a.ncols() { a.transpose() } else { a };
    run_svd(PivotedQr::new(tall.to_owned(), Threads::One)?.r(), None)
}

fn run_svd(mut a: Mat<f64>, vectors: Option<(MatMut<f64>, MatMut<f64>)>) -> Result<Vec<f64>, Error> {
    let scale = normalise(&mut a);
    let wanted = if vectors.is_some() { ComputeSvdVectors::Thin } else { ComputeSvdVectors::No };
    let mut scratch = MemBuffer::new(svd::svd_scratch::<f64>(
        a.nrows(),
        a.ncols(),
        wanted,
        wanted,
        Par::Seq,
        Default::default(),
    ));
    let mut values = Diag::zeros(a.nrows().min(a.ncols()));
    let (left, right) = vectors.unzip();
    svd::svd(
        a.as_ref(),
        values.as_mut(),
        left,
        right,
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .map_err(|_| Error::NoConvergence)?;
    Ok(values.column_vector().iter().map(|value| value * scale).collect())
}

/// A = vectors · diag(values) · vectorsᵀ, with the values descending.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues.
    pub values: Vec<f64>,
    /// The orthonormal eigenvectors, as columns.
    pub vectors: Mat<f64>,
}

impl Eigen {
    /// Factors a symmetric A, given by its lower triangle.
    pub fn new(a: MatRef<f64>) -> Result<Self, Error> {
        let mut ascending = Mat::zeros(a.nrows(), a.nrows());
        let values = run_eigen(a, Some(ascending.as_mut()))?;
        Ok(Self { values, vectors: ascending.reverse_cols().to_owned() })
    }
}

/// The eigenvalues, descending, of a symmetric A given by its lower triangle.
pub fn eigenvalues(a: MatRef<f64>) -> Result<Vec<f64>, Error> {
    run_eigen(a, None)
}

fn run_eigen(a: MatRef<f64>, vectors: Option<MatMut<f64>>) -> Result<Vec<f64>, Error> {
    let (lower, scale) = normalised_lower(a)?;
    let wanted = if vectors.is_some() { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let mut scratch =
        MemBuffer::new(evd::self_adjoint_evd_scratch::<f64>(a.nrows(), wanted, Par::Seq, Default::default()));
    let mut values = Diag::zeros(a.nrows());
    evd::self_adjoint_evd(
        lower.as_ref(),
        values.as_mut(),
        vectors,
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .map_err(|_| Error::NoConvergence)?;
    Ok(values.column_vector().iter().rev().map(|value| value * scale).collect())
}
