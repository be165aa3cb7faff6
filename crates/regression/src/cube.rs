//! Ridge regression on the cube (0, 1)ᵈ with a Matérn kernel of length 1, under the density (z + 1) x₁ᶻ.
//!
//! The fit is sought in the span of the kernel at the points of a grid, which is Nyström's method. The
//! grid resolves every wave whose symbol exceeds λ/50, so the errors are those of the exact fit to
//! about 2%. Time grows as n m² for n points and m centres, and m does not depend on n.

use std::f64::consts::{PI, TAU};

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Mat, MatRef, add_gram, add_product, gram, product, solve_lower};
use rflab_core::elementary::cos_in_place;
use rflab_core::random::Stream;
use rflab_core::require;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::learn::Profile;
use crate::radial::matrix;

/// For each dimension, the grid resolves waves down to the symbol λ over this. With 50 the errors on a line
/// miss the exact fit's by over 2%. In three dimensions the grid's corners hold higher waves too.
const CUTS: [f64; 3] = [100.0, 100.0, 50.0];
const MOST_CENTRES: usize = 4096;
/// Errors are means over this many fresh points, stratified in x₁.
const TEST_POINTS: usize = 2048;

/// A kernel and a measure on (0, 1)ᵈ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cube {
    /// Any kernel but the Gaussian.
    pub kernel: Profile,
    /// From 1 to 3.
    pub dim: usize,
    /// The order z of the density's zero on the face x₁ = 0; 0 gives the uniform measure.
    pub zero: u32,
}

/// The waves √2 cos(ω u·x + θ), each with a random direction u and phase θ.
pub struct Waves {
    /// A column ω u for each wave.
    vectors: Mat<f64>,
    phases: Vec<f64>,
}

/// The squared errors in L²(ν) of one fit. Ridge regression is linear, so these give the mean risk for
/// every target Σ ±aⱼ · (wave j) with random signs: Σ aⱼ² `biases[j]` + σ² `variance`.
pub struct Errors {
    /// The error of the fit to each wave's clean values.
    pub biases: Vec<f64>,
    /// The mean, over noise of variance 1, of the squared norm of its fit.
    pub variance: f64,
}

/// The span of the kernel at a grid of centres.
pub struct Span {
    cube: Cube,
    centres: Mat<f64>,
    /// Of the kernel matrix of the centres.
    factor: Cholesky,
}

impl Cube {
    /// Whether the kernel, the dimension and the zero are in range.
    pub fn check(self) -> Result<(), Error> {
        Ok(require(
            self.order().is_finite() && (1..=3).contains(&self.dim) && self.zero <= 8,
            "a cube needs a Matérn kernel, a `dim` from 1 to 3, and a `zero` of order 8 at most",
        )?)
    }

    /// The kernel's Sobolev order s = ν + d/2.
    pub fn order(self) -> f64 {
        self.kernel.smoothness() + self.dim as f64 / 2.0
    }

    /// The p = d/2s of μᵢ ≍ i^(−1/p).
    pub fn capacity(self) -> f64 {
        self.dim as f64 / (2.0 * self.order())
    }

    /// (d + z)/(2s + z): the scale of t^α consists of bounded functions for larger α.
    pub fn embedding_exponent(self) -> f64 {
        let zero = f64::from(self.zero);
        (self.dim as f64 + zero) / (2.0 * self.order() + zero)
    }

    /// The kernel's Fourier transform κ(ω) = (4π)^(d/2) (Γ(s)/Γ(ν)) (2ν)^ν / (2ν + ω²)ˢ.
    pub fn symbol(self, frequency: f64) -> f64 {
        let (nu, s) = (self.kernel.smoothness(), self.order());
        let constant = libm::pow(4.0 * PI, s - nu) * libm::tgamma(s) / libm::tgamma(nu);
        constant * libm::pow(2.0 * nu, nu) / libm::pow(2.0 * nu + frequency * frequency, s)
    }

    /// Independent draws from the measure, one to a row.
    ///
    /// # Panics
    ///
    /// If the dimension is 0.
    pub fn draw(self, count: usize, stream: &mut Stream) -> Mat<f64> {
        self.carry(Mat::from_fn(count, self.dim, |_, _| stream.uniform()))
    }

    /// Points for [`Span::errors`] to measure on.
    ///
    /// # Panics
    ///
    /// If the dimension is 0.
    pub fn test_points(self, stream: &mut Stream) -> Mat<f64> {
        self.carry(Mat::from_fn(TEST_POINTS, self.dim, |i, axis| match axis {
            0 => (i as f64 + stream.uniform()) / TEST_POINTS as f64,
            _ => stream.uniform(),
        }))
    }

    /// Carries uniform points to the measure, by the inverse of its distribution function.
    fn carry(self, mut points: Mat<f64>) -> Mat<f64> {
        let power = 1.0 / f64::from(self.zero + 1);
        points.col_as_slice_mut(0).iter_mut().for_each(|x| *x = libm::pow(*x, power));
        points
    }
}

impl Waves {
    /// One wave for each of these frequencies.
    pub fn draw(dim: usize, frequencies: &[f64], stream: &mut Stream) -> Self {
        let mut vectors = Mat::from_fn(dim, frequencies.len(), |_, _| stream.normal());
        for (j, frequency) in frequencies.iter().enumerate() {
            let scale = frequency / vectors.col(j).norm_l2();
            vectors.col_as_slice_mut(j).iter_mut().for_each(|entry| *entry *= scale);
        }
        Self { vectors, phases: frequencies.iter().map(|_| TAU * stream.uniform()).collect() }
    }

    /// Their values, with a row for each point.
    ///
    /// # Panics
    ///
    /// If the points have another dimension than the waves.
    pub fn at(&self, points: MatRef<f64>) -> Mat<f64> {
        let mut values = product(points, self.vectors.as_ref(), Threads::One);
        for (j, phase) in self.phases.iter().enumerate() {
            let column = values.col_as_slice_mut(j);
            column.iter_mut().for_each(|angle| *angle += phase);
            cos_in_place(column);
            column.iter_mut().for_each(|value| *value *= std::f64::consts::SQRT_2);
        }
        values
    }
}

impl Span {
    /// A span that is fine enough for penalties from `least_lambda` up.
    pub fn new(cube: Cube, least_lambda: f64) -> Result<Self, Error> {
        cube.check()?;
        let top =
            crate::scales::inverse(|frequency| -cube.symbol(frequency), -least_lambda / CUTS[cube.dim - 1]);
        // Two centres to a wavelength, and one more on each face.
        let side = (top / PI).ceil() + 2.0;
        require(
            side.powi(cube.dim as i32) <= MOST_CENTRES as f64,
            format_args!("λ = {least_lambda:e} needs more than {MOST_CENTRES} centres on this cube"),
        )?;
        let side = side as usize;
        let centres = Mat::from_fn(side.pow(cube.dim as u32), cube.dim, |i, axis| {
            (i / side.pow(axis as u32) % side) as f64 / (side - 1) as f64
        });
        let factor = Cholesky::new(matrix(cube.kernel, centres.as_ref(), centres.as_ref()), Threads::One)?;
        Ok(Self { cube, centres, factor })
    }

    /// A basis of the span that is orthonormal in the kernel's norm, with a column for each point.
    fn features(&self, points: MatRef<f64>) -> Mat<f64> {
        let mut features = matrix(self.cube.kernel, self.centres.as_ref(), points);
        solve_lower(self.factor.lower(), features.as_mut(), Threads::One);
        features
    }

    /// For each (n, λ), with n ascending, the errors of the fit to the first n of the `points`.
    ///
    /// # Panics
    ///
    /// If an n exceeds the number of points, or the dimensions differ.
    pub fn errors(
        &self,
        waves: &Waves,
        points: MatRef<f64>,
        test_points: MatRef<f64>,
        fits: &[(usize, f64)],
    ) -> Result<Vec<Errors>, Error> {
        let (one, size, tests) = (Threads::One, self.centres.nrows(), test_points.nrows() as f64);
        let (test_features, truth) = (self.features(test_points), waves.at(test_points));
        let covariance = gram(test_features.transpose(), one);
        let (mut normal, mut sides) = (Mat::zeros(size, size), Mat::zeros(size, truth.ncols()));
        let (mut used, mut all) = (0, Vec::new());
        for &(n, lambda) in fits {
            for first in (used..n).step_by(TEST_POINTS) {
                let block = points.subrows(first, TEST_POINTS.min(n - first));
                let features = self.features(block);
                add_gram(normal.as_mut(), 1.0, features.transpose(), one);
                add_product(sides.as_mut(), 1.0, features.as_ref(), waves.at(block).as_ref(), one);
            }
            used = n;
            let (shift, mut shifted) = (n as f64 * lambda, normal.clone());
            (0..size).for_each(|i| shifted[(i, i)] += shift);
            let factor = Cholesky::new(shifted, one)?;

            let (mut coefficients, mut misfit) = (sides.clone(), truth.clone());
            factor.solve(coefficients.as_mut(), one);
            add_product(misfit.as_mut(), -1.0, test_features.transpose(), coefficients.as_ref(), one);
            let biases = misfit.col_iter().map(|column| column.squared_norm_l2() / tests).collect();

            // With A = ΦΦᵀ + nλ and the covariance C, the variance is tr A⁻¹C − nλ tr A⁻²C.
            let mut solved = covariance.clone();
            let [once, twice] = [(); 2].map(|()| {
                factor.solve(solved.as_mut(), one);
                (0..size).map(|i| solved[(i, i)]).sum::<f64>() / tests
            });
            all.push(Errors { biases, variance: once - shift * twice });
        }
        Ok(all)
    }
}
