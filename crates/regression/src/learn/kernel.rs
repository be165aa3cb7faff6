//! Radial kernels, evaluated from differences: the expanded square cancels far from the origin.

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatMut};
use rflab_core::elementary::exp;
use rflab_core::simd::vectorised;
use serde::{Deserialize, Serialize};

/// Every profile is zero at this r², and an infinite one would give ∞ · 0.
const FARTHEST: f64 = 1e6;
/// Points whose sums stay in vector registers while the coordinates pass. More would spill; with fewer, the checks
/// of the bounds take longer than the sums.
const LANES: usize = 128;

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
        match self {
            Self::Gaussian => replace(squares, gaussian),
            Self::Laplace => replace(squares, laplace),
            Self::Matern32 => replace(squares, matern32),
            Self::Matern52 => replace(squares, matern52),
        }
    }

    /// Replaces each r² by −2 dK/d(r²). It only ever multiplies a part of r², so a pole at 0 is left out.
    pub(super) fn apply_slope(self, squares: &mut [f64]) {
        match self {
            Self::Gaussian => replace(squares, gaussian),
            Self::Laplace => replace(squares, laplace_slope),
            Self::Matern32 => replace(squares, matern32_slope),
            Self::Matern52 => replace(squares, matern52_slope),
        }
    }
}

fn replace(squares: &mut [f64], function: impl Fn(f64) -> f64) {
    vectorised(
        #[inline(always)]
        || {
            for square in squares {
                *square = function(if *square < FARTHEST { *square } else { FARTHEST });
            }
        },
    );
}

/// How one coordinate enters the distance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    /// One over the length.
    pub rate: f64,
    /// Whether it numbers categories, any two of which are 1 apart. That is a one-hot encoding, at the
    /// cost of one coordinate.
    pub is_nominal: bool,
}

impl Axis {
    /// The distance between two values, over the length.
    #[inline(always)]
    pub fn step(self, x: f64, y: f64) -> f64 {
        if self.is_nominal { if x == y { 0.0 } else { self.rate } } else { (x - y) * self.rate }
    }
}

/// A profile, and a length for each coordinate.
#[derive(Clone, Debug)]
pub(super) struct Kernel {
    pub profile: Profile,
    pub axes: Vec<Axis>,
}

/// One row of a matrix of points.
pub(super) fn point(points: &Mat<f64>, row: usize) -> Vec<f64> {
    points.row(row).iter().copied().collect()
}

/// Some rows of a matrix.
pub(super) fn select(matrix: &Mat<f64>, rows: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), matrix.ncols(), |i, j| matrix[(rows[i], j)])
}

/// Every row of a matrix of points.
pub(super) fn points(matrix: &Mat<f64>) -> Vec<Vec<f64>> {
    (0..matrix.nrows()).map(|row| point(matrix, row)).collect()
}

/// The columns of a matrix, as slices that threads can share out.
pub(super) fn columns_mut(matrix: MatMut<'_, f64>) -> Vec<&mut [f64]> {
    matrix
        .col_iter_mut()
        .map(|column| column.try_as_col_major_mut().expect("columns are contiguous").as_slice_mut())
        .collect()
}

impl Kernel {
    /// The same with every length multiplied by `factor`.
    pub fn stretched(&self, factor: f64) -> Self {
        let axes = self.axes.iter().map(|axis| Axis { rate: axis.rate / factor, ..*axis }).collect();
        Self { profile: self.profile, axes }
    }

    /// Writes r² between `centre` and the points from row `first` on. A point is a row.
    pub fn squares(&self, points: &Mat<f64>, first: usize, centre: &[f64], out: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || {
                let (chunks, rest) = out.as_chunks_mut::<LANES>();
                for (chunk, start) in chunks.iter_mut().zip((first..).step_by(LANES)) {
                    let mut sums = [0.0; LANES];
                    self.add_squares(points, start, centre, &mut sums);
                    *chunk = sums;
                }
                rest.fill(0.0);
                self.add_squares(points, first + LANES * chunks.len(), centre, rest);
            },
        );
    }

    #[inline(always)]
    fn add_squares(&self, points: &Mat<f64>, first: usize, centre: &[f64], sums: &mut [f64]) {
        for (place, (&axis, &at)) in self.axes.iter().zip(centre).enumerate() {
            let values = &points.col_as_slice(place)[first..][..sums.len()];
            for (sum, &x) in sums.iter_mut().zip(values) {
                let step = axis.step(x, at);
                *sum = step.mul_add(step, *sum);
            }
        }
    }

    /// Writes K(x, centre) for the points from row `first` on.
    pub fn column(&self, points: &Mat<f64>, first: usize, centre: &[f64], out: &mut [f64]) {
        self.squares(points, first, centre, out);
        self.profile.apply(out);
    }

    /// Σ coefficientsⱼ K(x, centresⱼ) at each point.
    pub fn sum(&self, points: &Mat<f64>, centres: &[Vec<f64>], coefficients: &[f64]) -> Vec<f64> {
        let (mut sums, mut values) = (vec![0.0; points.nrows()], vec![0.0; points.nrows()]);
        for (centre, &coefficient) in centres.iter().zip(coefficients) {
            self.column(points, 0, centre, &mut values);
            vectorised(
                #[inline(always)]
                || sums.iter_mut().zip(&values).for_each(|(sum, k)| *sum = k.mul_add(coefficient, *sum)),
            );
        }
        sums
    }

    /// Fills `block` with the kernel between the points from row `first` on, and the centres.
    pub fn fill(
        &self,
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

#[inline(always)]
fn laplace_slope(square: f64) -> f64 {
    if square > 0.0 { laplace(square) / square.sqrt() } else { 0.0 }
}

#[inline(always)]
fn matern32_slope(square: f64) -> f64 {
    3.0 * laplace(3.0 * square)
}

#[inline(always)]
fn matern52_slope(square: f64) -> f64 {
    5.0 / 3.0 * matern32(5.0 / 3.0 * square)
}
