//! The weak form on a trial space: the solution of RFM (4.6), projections, and the eigenpairs of (4.8).

use rflab_core::Threads;
use rflab_core::dense::{
    self, Cholesky, Eigen, Mat, add_product, column, gram, product, solve_lower, solve_upper,
};
use rflab_core::require;

use super::columns::{beside, weighted};
use super::weak::Jets;
use super::{Error, Factor, WeakForm};

/// The stiffness matrix of a weak form, in a basis of grid functions.
#[derive(Clone, Debug)]
pub struct Galerkin<'a> {
    form: &'a WeakForm<'a>,
    basis: &'a Mat<f64>,
    jets: Jets,
    stiffness: Mat<f64>,
}

/// The lowest eigenvalues of (4.8), ascending and repeated by multiplicity.
#[derive(Clone, Debug)]
pub struct Eigenpairs {
    /// The eigenvalues.
    pub values: Vec<f64>,
    /// The coordinates of the eigenfunctions, as columns. The functions are orthonormal in L².
    pub coordinates: Mat<f64>,
}

impl<'a> Galerkin<'a> {
    pub(super) fn new(form: &'a WeakForm<'a>, basis: &'a Mat<f64>) -> Self {
        let jets = form.jets(basis);
        Self { form, basis, stiffness: form.stiffness(&jets), jets }
    }

    /// The grid functions with these columns of coordinates.
    pub fn functions(&self, coordinates: &Mat<f64>) -> Mat<f64> {
        product(self.basis.as_ref(), coordinates.as_ref(), Threads::One)
    }

    /// The coordinates of the u with a(u, v) = F(v) for all v. Where a constant is free, its mean is zero.
    pub fn solve(&self) -> Result<Mat<f64>, Error> {
        self.invert(self.form.load(&self.jets))
    }

    /// Each target less the u with a(u, v) = a(target, v) for all v. For a symmetric form that is the
    /// error of the best approximation in the energy norm.
    pub fn remainders(&self, targets: &Mat<f64>) -> Result<Mat<f64>, Error> {
        let coordinates = self.invert(self.jets.against(&self.form.weigh(&self.form.jets(targets))))?;
        Ok(targets - self.functions(&coordinates))
    }

    fn invert(&self, loads: Mat<f64>) -> Result<Mat<f64>, Error> {
        let mut matrix = self.stiffness.clone();
        if self.form.free_constant {
            // A term in the product of the means makes the form coercive, and the solution's mean zero.
            let means = product(self.basis.transpose(), column(self.form.grid.weights()), Threads::One);
            let sizes = matrix.diagonal().column_vector();
            let factor = sizes.sum() / (sizes.nrows() as f64).powi(2) / means.squared_norm_l2();
            add_product(matrix.as_mut(), factor, means.as_ref(), means.transpose(), Threads::One);
        }
        let system = beside(&matrix, loads.as_ref());
        if !system.is_all_finite() {
            return Err(dense::Error::NotFinite.into());
        }
        Ok(Factor::of_matrix(system.as_ref()).nearest(self.basis.ncols()))
    }

    /// The lowest eigenpairs of a(u, v) = λ ∫ u v, in an orthonormal basis.
    pub fn eigenpairs(&self, count: usize) -> Result<Eigenpairs, Error> {
        let size = self.basis.ncols();
        if !self.form.symmetric {
            return Err(Error::NotSymmetric);
        }
        require(
            (1..=size).contains(&count),
            format_args!("this space has {size} eigenvalues, and {count} are asked for"),
        )?;
        // These eigenvalues have errors of 1e-16 times the highest. The forms of the lowest functions,
        // taken afresh, have none of that size.
        let lowest = Eigen::new(self.stiffness.as_ref())?.vectors.get(.., size - count..).to_owned();
        let functions = self.functions(&lowest);
        let mass = gram(weighted(&functions, self.form.grid.weights()).as_ref(), Threads::One);
        let (mass, mut small) = (Cholesky::new(mass, Threads::One)?, self.form.matrix(&functions));
        solve_lower(mass.lower(), small.as_mut(), Threads::One);
        solve_lower(mass.lower(), small.as_mut().transpose_mut(), Threads::One);
        let Eigen { mut values, mut vectors } = Eigen::new(small.as_ref())?;
        solve_upper(mass.lower().transpose(), vectors.as_mut(), Threads::One);
        values.reverse();
        Ok(Eigenpairs { values, coordinates: product(lowest.as_ref(), vectors.reverse_cols(), Threads::One) })
    }
}
