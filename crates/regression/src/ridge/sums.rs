//! Trigonometric polynomials on the torus, and Fourier sums over scattered points.

use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

use rflab_core::dense::{Mat, least_squares};
use rflab_core::elementary::exp;
use rflab_core::fourier::{Complex, Fft};
use rflab_core::quadrature::Rule;
use rflab_core::simd::vectorised;
use rflab_core::{Threads, chebyshev};

use super::Points;

/// Each point is spread over this many cells of a twofold grid, which gives seven digits.
const WIDTH: usize = 8;
const TERMS: usize = WIDTH + 2;
const BLOCK: usize = 256;

/// The "exponential of a semicircle" of Barnett, Magland and af Klinteberg, at a distance in cells.
fn window(distance: f64) -> f64 {
    let z = distance * (2.0 / WIDTH as f64);
    exp(2.3 * WIDTH as f64 * ((1.0 - z * z).abs().sqrt() - 1.0))
}

/// The window on each cell, as a polynomial in the offset from its middle, with the highest power first. It errs by about
/// as much as the window's own last value, and costs a fifth of an exponential.
static PIECES: LazyLock<[[f64; WIDTH]; TERMS]> = LazyLock::new(|| {
    let offsets: Vec<_> = chebyshev::zeros(TERMS).map(|own| own - 0.5).collect();
    let powers = Mat::from_fn(TERMS, TERMS, |i, k| offsets[i].powi((TERMS - 1 - k) as i32));
    let heights =
        Mat::from_fn(TERMS, WIDTH, |i, cell| window(offsets[i] + cell as f64 - (WIDTH - 1) as f64 / 2.0));
    let fit = least_squares(powers, heights.as_ref(), 0.0, Threads::One).expect("the window is finite");
    std::array::from_fn(|k| std::array::from_fn(|cell| fit[(k, cell)]))
});

/// The least 2ᵃ or 3 · 2ᵃ that is not below `least`.
pub(super) fn fast_length(least: usize) -> usize {
    least.next_power_of_two().min(3 * least.div_ceil(3).next_power_of_two())
}

/// The waves exp(ij·x) with every |jₐ| ≤ top. Lists of coefficients follow [`Waves::frequencies`].
#[derive(Clone, Copy)]
pub(crate) struct Waves {
    pub dim: usize,
    pub top: usize,
}

impl Waves {
    /// Each j; in one dimension its first entry is 0.
    pub fn frequencies(self) -> impl Iterator<Item = [i64; 2]> {
        let (top, rows) = (self.top as i64, (self.top * (self.dim - 1)) as i64);
        (-rows..=rows).flat_map(move |a| (-top..=top).map(move |b| [a, b]))
    }

    fn cells(self, side: usize) -> impl Iterator<Item = usize> {
        let wrap = move |j: i64| j.rem_euclid(side as i64) as usize;
        self.frequencies().map(move |[a, b]| wrap(a) * side + wrap(b))
    }

    /// Applies a transform along each axis of a grid.
    fn along_axes(self, grid: &mut [Complex], side: usize, transform: impl Fn(&mut [Complex])) {
        for _ in 0..self.dim {
            transform(grid);
            if self.dim == 2 {
                (0..side).for_each(|i| (0..i).for_each(|j| grid.swap(i * side + j, j * side + i)));
            }
        }
    }

    /// The polynomial's values on the grid with `side` steps.
    pub fn values(self, coefficients: &[Complex], side: usize) -> Vec<Complex> {
        let (mut grid, fft) = (vec![Complex::ZERO; side.pow(self.dim as u32)], Fft::new(side));
        self.cells(side).zip(coefficients).for_each(|(cell, coefficient)| grid[cell] += coefficient);
        self.along_axes(&mut grid, side, |rows| fft.inverse(rows));
        grid
    }

    /// The coefficients of these waves in values on such a grid.
    pub fn coefficients(self, mut grid: Vec<Complex>, side: usize) -> Vec<Complex> {
        let (fft, factor) = (Fft::new(side), 1.0 / grid.len() as f64);
        self.along_axes(&mut grid, side, |rows| fft.forward(rows));
        self.cells(side).map(|cell| grid[cell] * factor).collect()
    }

    /// For each of N weights, the mean over the points of weight(i) · exp(−ij·xᵢ), for each j.
    pub fn means<const N: usize>(
        self,
        points: &Points,
        weights: impl Fn(usize) -> [Complex; N],
    ) -> [Vec<Complex>; N] {
        let side = fast_length((4 * self.top + 2).max(2 * WIDTH));
        let scale = side.pow(self.dim as u32) as f64 / points[0].len() as f64;
        let rule = Rule::gauss(3 * WIDTH).on(0.0, WIDTH as f64 / 2.0);
        let heights: Vec<(f64, f64)> = rule.iter().map(|(x, w)| (x, 2.0 * w * window(x))).collect();
        let transform = |j: usize| {
            heights.iter().map(|(x, w)| w * libm::cos(2.0 * PI * j as f64 * x / side as f64)).sum()
        };
        let damping: Vec<f64> = (0..=self.top).map(transform).collect();
        let undo = |(sum, j): (Complex, [i64; 2])| {
            sum * (scale
                / j[2 - self.dim..].iter().map(|j| damping[j.unsigned_abs() as usize]).product::<f64>())
        };
        let means =
            |grid| self.coefficients(grid, side).into_iter().zip(self.frequencies()).map(undo).collect();
        self.spread(points, weights, side).map(means)
    }

    /// Adds each point's window to a grid. Rows have a margin, so that a window never wraps within one.
    fn spread<const N: usize>(
        self,
        points: &Points,
        weights: impl Fn(usize) -> [Complex; N],
        side: usize,
    ) -> [Vec<Complex>; N] {
        let (rows, stride) = (side.pow(self.dim as u32 - 1), side + WIDTH);
        let mut padded = [(); N].map(|()| vec![Complex::ZERO; rows * stride]);
        let pieces = &*PIECES;
        let (mut starts, mut windows) = ([[0; BLOCK]; 2], [[[1.0; WIDTH]; BLOCK]; 2]);
        vectorised(
            #[inline(always)]
            || {
                for first in (0..points[0].len()).step_by(BLOCK) {
                    let count = BLOCK.min(points[0].len() - first);
                    for (axis, coordinates) in (2 - self.dim..).zip(points) {
                        for (i, x) in coordinates[first..][..count].iter().enumerate() {
                            let place = x * (side as f64 / TAU) - WIDTH as f64 / 2.0;
                            let start = place.ceil();
                            starts[axis][i] =
                                (if start < 0.0 { start + side as f64 } else { start }) as usize;
                            let (offset, mut heights) = (start - place - 0.5, [0.0; WIDTH]);
                            for coefficients in pieces {
                                (0..WIDTH).for_each(|cell| {
                                    heights[cell] = offset.mul_add(heights[cell], coefficients[cell])
                                });
                            }
                            windows[axis][i] = heights;
                        }
                    }
                    for i in 0..count {
                        for (grid, weight) in padded.iter_mut().zip(weights(first + i)) {
                            let mut row = starts[0][i];
                            for &height in &windows[0][i][..rows.min(WIDTH)] {
                                let (cells, weight) =
                                    (&mut grid[row * stride + starts[1][i]..][..WIDTH], weight * height);
                                cells
                                    .iter_mut()
                                    .zip(&windows[1][i])
                                    .for_each(|(cell, &factor)| *cell += weight * factor);
                                row = if row + 1 == side { 0 } else { row + 1 };
                            }
                        }
                    }
                }
            },
        );
        padded.map(|mut padded| {
            let mut grid = Vec::with_capacity(rows * side);
            for row in padded.chunks_mut(stride) {
                (0..WIDTH).for_each(|cell| row[cell] += row[side + cell]);
                grid.extend_from_slice(&row[..side]);
            }
            grid
        })
    }

    /// The waves up to twice the top: the differences of two of these.
    pub fn doubled(self) -> Self {
        Self { top: 2 * self.top, ..self }
    }
}

/// The Toeplitz matrix of the means of exp(−i(j − l)·x), as the product with a density on a grid.
pub(super) struct Gram {
    side: usize,
    /// The points' empirical measure, cut at twice the top frequency.
    pub density: Vec<f64>,
}

impl Gram {
    /// From the means of the doubled waves.
    pub fn new(waves: Waves, means: &[Complex]) -> Self {
        let side = fast_length(4 * waves.top + 1);
        let values = waves.doubled().values(means, side);
        Self { side, density: values.iter().map(|value| value.re).collect() }
    }

    pub fn apply(&self, waves: Waves, coefficients: &[Complex]) -> Vec<Complex> {
        let mut grid = waves.values(coefficients, self.side);
        grid.iter_mut().zip(&self.density).for_each(|(value, density)| *value *= density);
        waves.coefficients(grid, self.side)
    }
}
