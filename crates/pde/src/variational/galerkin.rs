//! The weak form on a trial space: the solution of RFM (4.6), projections, and the eigenpairs of (4.8).

use std::sync::OnceLock;

use rflab_core::Threads;
use rflab_core::dense::{
    self, Cholesky, Eigen, Mat, add_product, column, gram, product, solve_lower, solve_upper,
};
use rflab_core::require;
use rflab_core::statistics::{largest, smallest};

use super::columns::{beside, weighted};
use super::weak::Jets;
use super::{Error, Factor, WeakForm};

/// Cholesky's method solves a system whose pivots stay above this fraction of the largest. Under it, the
/// functions are nearly dependent, and the system needs a ridge.
const LEAST_PIVOT: f64 = 1e-12;

/// The stiffness matrix of a weak form, in a basis of grid functions.
#[derive(Clone, Debug)]
pub struct Galerkin<'a> {
    form: &'a WeakForm<'a>,
    jets: Jets<'a>,
    stiffness: Mat<f64>,
    inverse: OnceLock<Inverse>,
}

/// A way to solve with a matrix.
#[derive(Clone, Debug)]
enum Inverse {
    Cholesky(Cholesky),
    /// Least squares with a ridge, for a matrix that is not symmetric or is nearly singular.
    Ridge(Mat<f64>),
}

impl Inverse {
    fn new(matrix: Mat<f64>, symmetric: bool) -> Self {
        let is_far_from_singular = |factor: &Cholesky| {
            let pivots = || factor.lower().diagonal().column_vector().iter().map(|root| root * root);
            smallest(pivots()) > LEAST_PIVOT * largest(pivots())
        };
        let factor = symmetric.then(|| Cholesky::new(matrix.clone(), Threads::One).ok()).flatten();
        factor.filter(is_far_from_singular).map_or(Self::Ridge(matrix), Self::Cholesky)
    }

    fn apply(&self, mut loads: Mat<f64>) -> Result<Mat<f64>, Error> {
        match self {
            Self::Cholesky(factor) if loads.is_all_finite() => {
                factor.solve(loads.as_mut(), Threads::One);
                Ok(loads)
            }
            Self::Ridge(matrix) if matrix.is_all_finite() && loads.is_all_finite() => {
                Ok(Factor::of_matrix(beside(matrix, loads.as_ref()).as_ref()).nearest(matrix.ncols()))
            }
            _ => Err(dense::Error::NotFinite.into()),
        }
    }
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
    pub(super) fn new(form: &'a WeakForm<'a>, jets: Jets<'a>) -> Self {
        Self { form, stiffness: form.stiffness(&jets), jets, inverse: OnceLock::new() }
    }

    /// The system of another form in the same basis, which is not differentiated again.
    ///
    /// # Panics
    /// If the form is on another grid.
    pub fn under(&self, form: &'a WeakForm<'a>) -> Self {
        assert!(std::ptr::eq(form.grid, self.form.grid), "both forms must be on one grid");
        Self::new(form, form.complete(self.jets.clone()))
    }

    /// The grid functions with these columns of coordinates.
    pub fn functions(&self, coordinates: &Mat<f64>) -> Mat<f64> {
        product(self.jets.values.as_ref(), coordinates.as_ref(), Threads::One)
    }

    /// The coordinates of the u with a(u, v) = F(v) for all v. Where a constant is free, its mean is zero.
    pub fn solve(&self) -> Result<Mat<f64>, Error> {
        self.invert(self.form.load(&self.jets))
    }

    /// [`Self::solve`] in the span of the functions at these places. The others' coordinates are zero.
    pub fn solve_within(&self, places: &[usize]) -> Result<Mat<f64>, Error> {
        let (size, matrix, load) = (places.len(), self.coercive(), self.form.load(&self.jets));
        let inverse = Inverse::new(
            Mat::from_fn(size, size, |i, j| matrix[(places[i], places[j])]),
            self.form.symmetric,
        );
        let found = inverse.apply(Mat::from_fn(size, 1, |i, _| load[(places[i], 0)]))?;
        let mut coordinates = Mat::zeros(matrix.nrows(), 1);
        places.iter().zip(found.col_as_slice(0)).for_each(|(&j, &value)| coordinates[(j, 0)] = value);
        Ok(coordinates)
    }

    /// Each target less the u with a(u, v) = a(target, v) for all v. For a symmetric form that is the
    /// error of the best approximation in the energy norm.
    pub fn remainders(&self, targets: &Mat<f64>) -> Result<Mat<f64>, Error> {
        let coordinates = self.invert(self.form.pair(&self.jets, &self.form.jets(targets), add_product))?;
        Ok(targets - self.functions(&coordinates))
    }

    /// The stiffness matrix. Where a constant is free, a term in the product of the means makes the form
    /// coercive, and the solution's mean zero.
    fn coercive(&self) -> Mat<f64> {
        let mut matrix = self.stiffness.clone();
        if self.form.free_constant {
            let means = product(self.jets.values.transpose(), column(self.form.grid.weights()), Threads::One);
            let sizes = matrix.diagonal().column_vector();
            let factor = sizes.sum() / (sizes.nrows() as f64).powi(2) / means.squared_norm_l2();
            add_product(matrix.as_mut(), factor, means.as_ref(), means.transpose(), Threads::One);
        }
        matrix
    }

    fn invert(&self, loads: Mat<f64>) -> Result<Mat<f64>, Error> {
        self.inverse.get_or_init(|| Inverse::new(self.coercive(), self.form.symmetric)).apply(loads)
    }

    /// The lowest eigenpairs of a(u, v) = λ ∫ u v, in an orthonormal basis.
    pub fn eigenpairs(&self, count: usize) -> Result<Eigenpairs, Error> {
        let size = self.jets.values.ncols();
        if !self.form.symmetric {
            return Err(Error::NotSymmetric);
        }
        require(
            (1..=size).contains(&count),
            format_args!("this space has {size} eigenvalues, and {count} are asked for"),
        )?;
        // These eigenvalues have errors of 1e-16 times the highest. The forms of the lowest functions,
        // taken afresh, have none of that size.
        let lowest = Eigen::lowest(self.stiffness.as_ref(), count)?.vectors;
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
