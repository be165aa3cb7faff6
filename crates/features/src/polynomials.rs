//! Functions on a cube as arrays of Legendre coefficients, transformed one axis at a time.

use std::f64::consts::TAU;
use std::sync::Arc;

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef, column, product};
use rflab_core::quadrature::Rule;
use rflab_spectra::operator::{KernelOperator, LegendreBasis};

use crate::Ball;
use crate::ball::scale_rows;

/// The polynomials on (−R, R)ᵈ of at most one degree in each coordinate.
///
/// A function is the array of its coefficients in products of orthonormal Legendre polynomials.
/// In it, and on every grid here, the first coordinate runs fastest.
#[derive(Clone, Debug)]
pub struct Polynomials {
    dim: usize,
    pub(crate) axis: LegendreBasis,
}

impl Polynomials {
    /// The polynomials of this degree on the operator's cube, or of the operator's degree if that is higher.
    pub fn new(operator: &KernelOperator, degree: usize) -> Self {
        let basis = operator.basis();
        Self::on_cube(basis.dim(), basis.radius(), degree.max(basis.degree()))
    }

    /// The polynomials of this degree on (−`radius`, `radius`)ᵈ.
    pub fn on_cube(dim: usize, radius: f64, degree: usize) -> Self {
        Self { dim, axis: LegendreBasis::new(1, degree, radius) }
    }

    /// The dimension d.
    pub fn dim(&self) -> usize {
        self.dim
    }

    pub(crate) fn size(&self) -> usize {
        self.axis.size().pow(self.dim as u32)
    }

    /// The restrictions to the cube of all U with ‖Û/profile‖ ≤ 1 in L²(ℝᵈ).
    ///
    /// These are the unit balls of Hˢ, ℱ and ℬ, with the paper's infimum norms. `rule` integrates over
    /// the positive frequencies of one axis, and the profile is even in each coordinate.
    pub fn fourier_ball(&self, rule: &Rule, profile: impl Fn(&[f64]) -> f64) -> Ball<'static> {
        // The products of cos(wx) + sin(wx) over the axes are a real Fourier transform.
        let both_signs =
            |values: &[f64], sign: f64| values.iter().flat_map(|&value| [value, sign * value]).collect();
        let line = Rule { nodes: both_signs(&rule.nodes, -1.0), weights: both_signs(&rule.weights, 1.0) };
        let roots: Vec<f64> = line.weights.iter().map(|weight| (weight / TAU).sqrt()).collect();
        let waves = self.axis.waves(column(&line.nodes));
        let synthesis = Arc::new(scale_rows(waves.as_ref(), &roots).transpose().to_owned());
        let profiles: Vec<f64> = grid(&line.nodes, self.dim).chunks(self.dim).map(profile).collect();
        Ball::unit(profiles.len()).weighted(profiles).along_axes(vec![synthesis; self.dim])
    }

    /// The points at which [`Self::interpolate`] needs a function, one after another.
    pub fn nodes(&self) -> Vec<f64> {
        grid(&self.rule(1).nodes, self.dim)
    }

    /// The polynomial with these values at [`Self::nodes`].
    ///
    /// # Panics
    ///
    /// It may unless there is one value for each node.
    pub fn interpolate(&self, values: &[f64]) -> Vec<f64> {
        transform(&vec![self.analysis().as_ref(); self.dim], values)
    }

    /// The matrix that takes values at the nodes of one axis to coefficients.
    pub(crate) fn analysis(&self) -> Mat<f64> {
        let rule = self.rule(1);
        let basis = self.axis.values(column(&rule.nodes));
        Mat::from_fn(basis.ncols(), basis.nrows(), |n, k| basis[(k, n)] * rule.weights[k])
    }

    /// A polynomial's values on the grid that has these points along each axis.
    ///
    /// # Panics
    ///
    /// It may unless there is one coefficient for each product of polynomials.
    pub fn values(&self, coefficients: &[f64], points: &[f64]) -> Vec<f64> {
        transform(&vec![self.axis.values(column(points)).as_ref(); self.dim], coefficients)
    }

    /// The Gauss rule of one axis with this many nodes for each coefficient.
    pub(crate) fn rule(&self, density: usize) -> Rule {
        Rule::gauss(density * self.axis.size()).on(-self.axis.radius(), self.axis.radius())
    }

    /// A ball that is given in the operator's modes, as polynomials.
    ///
    /// # Panics
    ///
    /// If the ball is given in other coordinates.
    pub fn from_modes<'a>(&self, operator: &'a KernelOperator, ball: &Ball<'a>) -> Ball<'a> {
        ball.through(self.conversion(operator))
    }

    /// A ball of polynomials in the operator's modes. Terms past its total degree are dropped.
    ///
    /// # Panics
    ///
    /// If the ball is given in other coordinates.
    pub fn to_modes<'a>(&self, operator: &'a KernelOperator, ball: &Ball<'a>) -> Ball<'a> {
        ball.through(self.conversion(operator).transposed())
    }

    /// The map from modes to arrays.
    fn conversion<'a>(&self, operator: &'a KernelOperator) -> Ball<'a> {
        let size = operator.basis().size();
        let forward = |modes: MatRef<f64>| operator.to_coefficients(modes.transpose()).transpose().to_owned();
        let backward = |terms: MatRef<f64>| operator.to_modes(terms.transpose()).transpose().to_owned();
        Ball::unit(size).then(size, forward, backward).scattered(self.places(operator.basis()), self.size())
    }

    /// Where each function of a basis stands in an array.
    pub(crate) fn places(&self, basis: &LegendreBasis) -> Vec<usize> {
        let side = self.axis.size();
        // Along an axis the even degrees come first.
        let along = |degree: usize| degree / 2 + degree % 2 * side.div_ceil(2);
        let place =
            |function| basis.index(function).iter().rev().fold(0, |place, &n| place * side + along(n));
        (0..basis.size()).map(place).collect()
    }
}

impl<'a> Ball<'a> {
    /// The image of a ball of arrays under one matrix along each axis.
    pub(crate) fn along_axes(&self, matrices: Vec<Arc<Mat<f64>>>) -> Self {
        let (outputs, same) = (matrices.iter().map(|matrix| matrix.nrows()).product(), matrices.clone());
        self.then(
            outputs,
            move |x| {
                transform_columns(&matrices.iter().map(|matrix| Mat::as_ref(matrix)).collect::<Vec<_>>(), x)
            },
            move |y| transform_columns(&same.iter().map(|matrix| matrix.transpose()).collect::<Vec<_>>(), y),
        )
    }
}

/// The points of the grid with these coordinates along each axis, one after another.
pub(crate) fn grid(line: &[f64], dim: usize) -> Vec<f64> {
    let point = |i: usize| (0..dim as u32).map(move |axis| line[i / line.len().pow(axis) % line.len()]);
    (0..line.len().pow(dim as u32)).flat_map(point).collect()
}

fn transform_columns(matrices: &[MatRef<f64>], arrays: MatRef<f64>) -> Mat<f64> {
    if let [matrix] = matrices {
        return product(*matrix, arrays, Threads::One);
    }
    let mut result = Mat::zeros(matrices.iter().map(|matrix| matrix.nrows()).product(), arrays.ncols());
    for (j, array) in arrays.col_iter().enumerate() {
        result
            .col_as_slice_mut(j)
            .copy_from_slice(&transform(matrices, &array.iter().copied().collect::<Vec<_>>()));
    }
    result
}

/// Applies one matrix along each axis of an array.
fn transform(matrices: &[MatRef<f64>], array: &[f64]) -> Vec<f64> {
    // Each step transforms the fastest axis and makes it the slowest.
    matrices.iter().fold(array.to_vec(), |array, matrix| {
        let lines = MatRef::from_row_major_slice(&array, array.len() / matrix.ncols(), matrix.ncols());
        let image = product(lines, matrix.transpose(), Threads::One);
        (0..image.ncols()).map(|j| image.col_as_slice(j)).collect::<Vec<_>>().concat()
    })
}
