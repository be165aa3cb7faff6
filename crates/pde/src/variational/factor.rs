//! A norm on the span of some functions, as a triangular factor. No Gram matrix is ever formed.

use rflab_core::Threads;
use rflab_core::dense::staged::qr_update;
use rflab_core::dense::{self, Mat, MatRef, Svd, gram, product, solve_lower, solve_upper};

use super::Error;
use super::columns::columns_of;

/// The fraction of each column's norm that a least-squares solve charges for its coefficient. It keeps
/// the rounding errors of nearly dependent features under the residual.
const RIDGE: f64 = 1e-15;
/// The rows that are absorbed at once: few enough for the cache.
pub(super) const BLOCK: usize = 512;

/// The upper triangle R with ‖Σⱼ cⱼ · functionⱼ‖ = |R c|.
#[derive(Clone, Debug)]
pub struct Factor(Mat<f64>);

impl Factor {
    /// The norm that is zero, but for a diagonal that keeps the reflections from underflow.
    pub(super) fn empty(size: usize) -> Self {
        Self(Mat::from_fn(size, size, |i, j| if i == j { 1e-100 } else { 0.0 }))
    }

    /// Adds the squares of these rows to the norm.
    pub(super) fn qr_update(&mut self, rows: Mat<f64>) {
        qr_update(self.0.as_mut(), rows, Threads::One);
    }

    /// The norm c ↦ |A c|.
    pub(super) fn of_matrix(a: MatRef<f64>) -> Self {
        let mut factor = Self::empty(a.ncols());
        for start in (0..a.nrows()).step_by(BLOCK) {
            factor.qr_update(a.subrows(start, BLOCK.min(a.nrows() - start)).to_owned());
        }
        factor
    }

    /// R.
    pub fn triangle(&self) -> MatRef<'_, f64> {
        self.0.as_ref()
    }

    /// The norm on the first functions alone.
    pub fn leading(&self, count: usize) -> Self {
        Self(self.0.submatrix(0, 0, count, count).to_owned())
    }

    /// The norm on the functions at these ascending places.
    pub fn on(&self, places: &[usize]) -> Self {
        if places.len() == self.0.ncols() {
            self.clone()
        } else {
            Self::of_matrix(columns_of(&self.0, places).as_ref())
        }
    }

    /// The norm on all but the first `count` functions.
    pub fn without(&self, count: usize) -> Self {
        let mut rest = self.modulo(count);
        rest.qr_update(self.0.get(..count, count..).to_owned());
        rest
    }

    /// The norm on the other functions, modulo the span of the first `count`.
    pub fn modulo(&self, count: usize) -> Self {
        Self(self.0.get(count.., count..).to_owned())
    }

    /// The norm of the interpolation space half way to a stronger norm, within this span. It is at
    /// least that of the whole spaces' interpolation, and tends to it as the span grows.
    pub fn half_way_to(&self, stronger: &Self) -> Result<Self, Error> {
        let Svd { left, values, .. } = Svd::new(self.over(stronger).as_ref())?;
        let scaled = Mat::from_fn(values.len(), values.len(), |i, j| values[i].sqrt() * left[(j, i)]);
        Ok(Self::of_matrix(product(scaled.as_ref(), stronger.triangle(), Threads::One).as_ref()))
    }

    /// The largest norm of a combination whose squared weights add up to 1.
    pub fn radius(&self) -> Result<f64, Error> {
        spectral_norm(self.triangle())
    }

    /// The supremum of this norm over another, on a span whose functions are far from dependent.
    pub fn largest_ratio(&self, other: &Self) -> Result<f64, Error> {
        spectral_norm(self.over(other).as_ref())
    }

    /// (R S⁻¹)ᵀ, for the other's triangle S.
    fn over(&self, other: &Self) -> Mat<f64> {
        let mut quotient = self.0.transpose().to_owned();
        solve_lower(other.0.transpose(), quotient.as_mut(), Threads::One);
        quotient
    }

    /// Column k holds the coefficients in the first `count` functions that come nearest to the k-th
    /// of the others.
    pub fn nearest(&self, count: usize) -> Mat<f64> {
        self.nearest_charging(count, 0.0)
    }

    /// [`Self::nearest`], where the ridge takes no function's norm to be under `least`.
    pub(super) fn nearest_charging(&self, count: usize, least: f64) -> Mat<f64> {
        let ridge =
            |i: usize, j: usize| if i == j { RIDGE * self.0.col(j).norm_l2().max(least) } else { 0.0 };
        let mut damped = self.leading(count);
        let mut coefficients = self.0.get(..count, count..).to_owned();
        let mut zeros = Mat::zeros(count, coefficients.ncols());
        qr_update(damped.0.as_mut(), Mat::from_fn(count, count, ridge), Threads::One)
            .apply(coefficients.as_mut(), zeros.as_mut());
        solve_upper(damped.triangle(), coefficients.as_mut(), Threads::One);
        coefficients
    }

    /// The error of approximations that are given as by [`Self::nearest`]. Of several targets, it is
    /// the worst over the combinations whose squared weights add up to 1.
    pub fn error(&self, coefficients: &Mat<f64>) -> Result<f64, Error> {
        let mut errors = self.0.get(.., coefficients.nrows()..).to_owned();
        let space = self.0.get(.., ..coefficients.nrows());
        dense::add_product(errors.as_mut(), -1.0, space, coefficients.as_ref(), Threads::One);
        spectral_norm(errors.as_ref())
    }
}

fn spectral_norm(a: MatRef<f64>) -> Result<f64, Error> {
    Ok(dense::largest_eigenvalue(gram(a, Threads::One).as_ref())?.sqrt())
}
