//! Radial kernels, evaluated from differences: the expanded square cancels far from the origin.

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatMut};
use rflab_core::elementary::exp;
use rflab_core::simd::vectorised;
use serde::{Deserialize, Serialize};

/// Every profile is zero at this r², and an infinite one would give ∞ · 0.
const FARTHEST: f64 = 1e6;

/// A kernel as a function of r, the Euclidean distance over the length scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// exp(−r²/2).
    #[default]
    Gaussian,
    /// exp(−r).
    Laplace,
    /// (1 + √3 r) exp(−√3 r).
    Matern32,
    /// (1 + √5 r + 5r²/3) exp(−√5 r).
    Matern52,
}

impl Profile {
    /// Every profile.
    pub const ALL: [Self; 4] = [Self::Gaussian, Self::Laplace, Self::Matern32, Self::Matern52];

    /// Its name in options and model files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gaussian => "gaussian",
            Self::Laplace => "laplace",
            Self::Matern32 => "matern32",
            Self::Matern52 => "matern52",
        }
    }

    /// Replaces each r² by the kernel's value there.
    pub fn apply(self, squares: &mut [f64]) {
        #[inline(always)]
        fn apply(values: &mut [f64], profile: impl Fn(f64) -> f64) {
            for value in values {
                *value = profile(if *value < FARTHEST { *value } else { FARTHEST });
            }
        }
        vectorised(
            #[inline(always)]
            || match self {
                Self::Gaussian => apply(squares, gaussian),
                Self::Laplace => apply(squares, laplace),
                Self::Matern32 => apply(squares, matern32),
                Self::Matern52 => apply(squares, matern52),
            },
        );
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Kernel {
    pub profile: Profile,
    pub length: f64,
}

/// Writes |x − centre|² / length² for the points from row `first` on. A point is a row.
#[inline(always)]
pub(super) fn squared_distances(
    points: &Mat<f64>,
    first: usize,
    centre: &[f64],
    length: f64,
    out: &mut [f64],
) {
    let inverse = 1.0 / length;
    out.fill(0.0);
    for (axis, &at) in centre.iter().enumerate() {
        for (sum, x) in out.iter_mut().zip(&points.col_as_slice(axis)[first..]) {
            let step = (x - at) * inverse;
            *sum = step.mul_add(step, *sum);
        }
    }
}

/// One row of a matrix of points.
pub(super) fn point(points: &Mat<f64>, row: usize) -> Vec<f64> {
    points.row(row).iter().copied().collect()
}

/// Some rows of a matrix.
pub(super) fn select(matrix: &Mat<f64>, rows: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), matrix.ncols(), |i, j| matrix[(rows[i], j)])
}

/// The columns of a matrix, as slices that threads can share out.
pub(super) fn columns_mut(matrix: MatMut<'_, f64>) -> Vec<&mut [f64]> {
    matrix
        .col_iter_mut()
        .map(|column| column.try_as_col_major_mut().expect("columns are contiguous").as_slice_mut())
        .collect()
}

impl Kernel {
    /// Writes K(x, centre) for the points from row `first` on.
    pub fn column(self, points: &Mat<f64>, first: usize, centre: &[f64], out: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || squared_distances(points, first, centre, self.length, out),
        );
        self.profile.apply(out);
    }

    /// Fills `block` with the kernel between the points from row `first` on, and the centres.
    pub fn fill(
        self,
        points: &Mat<f64>,
        first: usize,
        centres: &Mat<f64>,
        block: MatMut<f64>,
        threads: Threads,
    ) {
        threads
            .for_each(&mut columns_mut(block), |j, out| self.column(points, first, &point(centres, j), out));
    }
}

#[inline(always)]
fn gaussian(square: f64) -> f64 {
    exp(-0.5 * square)
}

#[inline(always)]
fn laplace(square: f64) -> f64 {
    exp(-square.sqrt())
}

#[inline(always)]
fn matern32(square: f64) -> f64 {
    let t = (3.0 * square).sqrt();
    (1.0 + t) * exp(-t)
}

#[inline(always)]
fn matern52(square: f64) -> f64 {
    let t = (5.0 * square).sqrt();
    (1.0 + t + 5.0 / 3.0 * square) * exp(-t)
}
