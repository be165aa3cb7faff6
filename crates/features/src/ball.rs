//! Classes of functions, as images of a Euclidean unit ball.

use std::sync::Arc;

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Mat, MatRef, column, product, singular_values};
use rflab_core::krylov::{Pair, largest_eigenvalue};

use crate::Result;

/// The residual at which Lanczos's method stops. A radius then has at least four digits.
pub(crate) const TOLERANCE: f64 = 1e-4;
/// The most values that are held at a time, where a map is applied to every unit vector.
const CHUNK_ENTRIES: usize = 1 << 20;

type Map<'a> = Arc<dyn Fn(MatRef<f64>) -> Mat<f64> + Send + Sync + 'a>;

/// The functions B x with |x| ≤ 1, for a linear map B that is applied but never formed.
///
/// B x is a vector of modes, unless the ball comes from [`Polynomials`](crate::Polynomials). A linear
/// method takes a ball of targets to a ball of errors, whose radius is the worst error of any target.
#[derive(Clone)]
pub struct Ball<'a> {
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    pub(crate) forward: Map<'a>,
    pub(crate) backward: Map<'a>,
}

impl<'a> Ball<'a> {
    /// The unit ball of ℋˢ, for the eigenvalues of Σ. With s = 1 it is that of the RKHS.
    pub fn source(eigenvalues: &[f64], s: f64) -> Self {
        Self::unit(eigenvalues.len()).weighted(eigenvalues.iter().map(|mu| mu.powf(s / 2.0)).collect())
    }

    /// The multiples of one function by numbers in [−1, 1].
    pub fn single(function: &[f64]) -> Self {
        Self::of_matrix(column(function).to_owned())
    }

    /// The ball whose map is this matrix.
    pub fn of_matrix(matrix: Mat<f64>) -> Self {
        let forward = Arc::new(matrix);
        let backward = forward.clone();
        Self::unit(forward.ncols()).then(
            forward.nrows(),
            move |x| product(Mat::as_ref(&forward), x, Threads::One),
            move |y| product(backward.transpose(), y, Threads::One),
        )
    }

    pub(crate) fn unit(size: usize) -> Self {
        let identity: Map = Arc::new(|x| x.to_owned());
        Self { inputs: size, outputs: size, forward: identity.clone(), backward: identity }
    }

    /// The image under a linear map, which is given with its transpose.
    pub(crate) fn then(
        &self,
        outputs: usize,
        map: impl Fn(MatRef<f64>) -> Mat<f64> + Send + Sync + 'a,
        transpose: impl Fn(MatRef<f64>) -> Mat<f64> + Send + Sync + 'a,
    ) -> Self {
        let Self { inputs, forward, backward, .. } = self.clone();
        Self {
            inputs,
            outputs,
            forward: Arc::new(move |x| map(forward(x).as_ref())),
            backward: Arc::new(move |y| backward(transpose(y).as_ref())),
        }
    }

    /// Moves each coordinate to its place in a longer vector of zeros.
    pub(crate) fn scattered(&self, places: Vec<usize>, size: usize) -> Self {
        let sources = places.clone();
        let scatter = move |x: MatRef<f64>| {
            let mut long = Mat::zeros(size, x.ncols());
            places.iter().enumerate().for_each(|(i, &place)| long.row_mut(place).copy_from(x.row(i)));
            long
        };
        let gather = move |y: MatRef<f64>| Mat::from_fn(sources.len(), y.ncols(), |i, j| y[(sources[i], j)]);
        self.then(size, scatter, gather)
    }

    /// The image under another ball's map.
    ///
    /// # Panics
    /// If the map takes another number of coordinates.
    #[must_use]
    pub fn through(&self, map: Self) -> Self {
        assert_eq!(self.outputs, map.inputs, "the ball is given in other coordinates");
        let Self { outputs, forward, backward, .. } = map;
        self.then(outputs, move |x| forward(x), move |y| backward(y))
    }

    /// Multiplies each coordinate by its weight. With μ^(−p/2), the radius is then that in ℋᵖ.
    ///
    /// # Panics
    /// If there is not one weight for each coordinate.
    #[must_use]
    pub fn weighted(&self, weights: Vec<f64>) -> Self {
        assert_eq!(weights.len(), self.outputs, "each coordinate needs one weight");
        let weights: Arc<[f64]> = weights.into();
        let scale = move |x: MatRef<f64>| scale_rows(x, &weights);
        self.then(self.outputs, scale.clone(), scale)
    }

    /// The sums B x + C y with |x|² + |y|² ≤ 1, where C is the other ball's map.
    ///
    /// # Panics
    /// If the balls lie in different spaces.
    #[must_use]
    pub fn beside(&self, other: &Self) -> Self {
        assert_eq!(self.outputs, other.outputs, "the balls must lie in one space");
        Self::above(&[self.transposed(), other.transposed()]).transposed()
    }

    /// The ball of the maps' outputs, one above the other, for a common input.
    pub(crate) fn above(balls: &[Self]) -> Self {
        let (inputs, outputs) = (balls[0].inputs, balls.iter().map(|ball| ball.outputs).sum());
        let (upper, lower) = (balls.to_vec(), balls.to_vec());
        let stack = move |x: MatRef<f64>| {
            let (mut stacked, mut start) = (Mat::zeros(outputs, x.ncols()), 0);
            for ball in &upper {
                stacked.subrows_mut(start, ball.outputs).copy_from((ball.forward)(x));
                start += ball.outputs;
            }
            stacked
        };
        let add = move |y: MatRef<f64>| {
            let (mut sum, mut start) = (Mat::zeros(inputs, y.ncols()), 0);
            for ball in &lower {
                sum += (ball.backward)(y.subrows(start, ball.outputs));
                start += ball.outputs;
            }
            sum
        };
        Self { inputs, outputs, forward: Arc::new(stack), backward: Arc::new(add) }
    }

    pub(crate) fn transposed(&self) -> Self {
        let Self { inputs, outputs, forward, backward } = self.clone();
        Self { inputs: outputs, outputs: inputs, forward: backward, backward: forward }
    }

    /// B itself, with a column for each coordinate of x.
    pub fn matrix(&self) -> Mat<f64> {
        (self.forward)(Mat::identity(self.inputs, self.inputs).as_ref())
    }

    /// A square map F with |F x| = |B x|, for a B that is tall and not ill conditioned.
    ///
    /// If B takes modes to their Sobolev norms, F is a far cheaper way to the same norms.
    pub fn compressed(&self) -> Result<Ball<'static>> {
        let mut normal = Mat::zeros(self.inputs, self.inputs);
        for (start, units) in self.unit_vectors() {
            let image = (self.backward)((self.forward)(units.as_ref()).as_ref());
            normal.subcols_mut(start, units.ncols()).copy_from(image);
        }
        let factor = Cholesky::new(normal, Threads::One)?;
        let upper = |i: usize, j: usize| if i <= j { factor.lower()[(j, i)] } else { 0.0 };
        Ok(Ball::of_matrix(Mat::from_fn(self.inputs, self.inputs, upper)))
    }

    /// The columns of the identity, a few at a time, each batch with the number of its first.
    pub(crate) fn unit_vectors(&self) -> impl Iterator<Item = (usize, Mat<f64>)> {
        let (size, step) = (self.inputs, (CHUNK_ENTRIES / self.outputs.max(self.inputs)).max(1));
        (0..size).step_by(step).map(move |start| {
            (start, Mat::from_fn(size, step.min(size - start), |i, j| f64::from(i == start + j)))
        })
    }

    /// The Kolmogorov widths: entry m is the ball's distance from the best space of dimension m.
    pub fn widths(&self) -> Result<Vec<f64>> {
        Ok(singular_values(self.matrix().as_ref())?)
    }

    /// The largest Euclidean length of a member, to four digits. For functions it is their L² norm.
    pub fn radius(&self) -> Result<f64> {
        Ok(self.farthest()?.value)
    }

    /// The radius, with a multiple of the x that attains it.
    pub(crate) fn farthest(&self) -> Result<Pair> {
        // B Bᵀ and Bᵀ B have the same largest eigenvalue, and the smaller has the shorter vectors.
        let wide = self.inputs > self.outputs;
        let tall = if wide { self.transposed() } else { self.clone() };
        let mut normal = |x: &[f64], y: &mut [f64]| {
            y.copy_from_slice((tall.backward)((tall.forward)(column(x)).as_ref()).col_as_slice(0));
        };
        let Pair { value, vector } = largest_eigenvalue(tall.inputs, &mut normal, TOLERANCE)?;
        let vector = if wide { (self.backward)(column(&vector)).col_as_slice(0).to_vec() } else { vector };
        Ok(Pair { value: value.max(0.0).sqrt(), vector })
    }
}

/// diag(weights) X.
pub(crate) fn scale_rows(x: MatRef<f64>, weights: &[f64]) -> Mat<f64> {
    let mut result = x.to_owned();
    for j in 0..result.ncols() {
        result.col_as_slice_mut(j).iter_mut().zip(weights).for_each(|(entry, weight)| *entry *= weight);
    }
    result
}
