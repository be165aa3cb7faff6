//! A = L Lᵀ, for a positive definite A.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};

use super::{Error, Mat, MatMut, MatRef, solve_lower, solve_upper};
use crate::Threads;

/// The factor L of A = L Lᵀ.
#[derive(Clone, Debug)]
pub struct Cholesky(Mat<f64>);

impl Cholesky {
    /// Factors A in place, reading its lower triangle alone.
    pub fn new(mut a: Mat<f64>, threads: Threads) -> Result<Self, Error> {
        let par = threads.faer();
        let mut scratch =
            MemBuffer::new(cholesky_in_place_scratch::<f64>(a.nrows(), par, Default::default()));
        cholesky_in_place(
            a.as_mut(),
            Default::default(),
            par,
            MemStack::new(&mut scratch),
            Default::default(),
        )
        .map_err(|LltError::NonPositivePivot { index }| Error::NotPositiveDefinite(index))?;
        for j in 0..a.ncols() {
            a.col_as_slice_mut(j)[..j].fill(0.0);
        }
        Ok(Self(a))
    }

    /// L.
    pub fn lower(&self) -> MatRef<'_, f64> {
        self.0.as_ref()
    }

    /// Replaces B by A⁻¹B.
    pub fn solve(&self, mut b: MatMut<f64>, threads: Threads) {
        solve_lower(self.lower(), b.as_mut(), threads);
        solve_upper(self.lower().transpose(), b, threads);
    }
}
