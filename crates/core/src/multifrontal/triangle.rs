//! An upper triangle that is stored without its zeros.

use super::ONE;
use crate::dense::{Mat, MatMut, MatRef, add_product, only_column, solve_lower, solve_upper};
use crate::simd::{add_multiple, vectorised};

/// The columns of one panel. Wider ones store more zeros, and narrower ones make slower products.
const WIDTH: usize = 32;

/// Panels of columns, each down to its last entry on the diagonal.
#[derive(Debug)]
pub struct Triangle(Vec<Mat<f64>>);

impl Triangle {
    /// From a square matrix that is zero under its diagonal.
    pub fn new(square: MatRef<f64>) -> Self {
        let panel = |start: usize| {
            let end = square.ncols().min(start + WIDTH);
            square.submatrix(0, start, end, end - start).to_owned()
        };
        Self((0..square.ncols()).step_by(WIDTH).map(panel).collect())
    }

    pub fn size(&self) -> usize {
        self.0.last().map_or(0, Mat::nrows)
    }

    /// The numbers that it stores.
    pub fn entries(&self) -> usize {
        self.0.iter().map(|panel| panel.nrows() * panel.ncols()).sum()
    }

    /// A column, down to the diagonal.
    pub fn column(&self, j: usize) -> &[f64] {
        &self.0[j / WIDTH].col_as_slice(j % WIDTH)[..=j]
    }

    /// As the first rows and columns of a square matrix of this size.
    pub fn padded(&self, size: usize) -> Mat<f64> {
        let mut square = Mat::zeros(size, size);
        (0..self.size()).for_each(|j| square.col_as_slice_mut(j)[..=j].copy_from_slice(self.column(j)));
        square
    }

    /// right ← R⁻¹ right.
    pub fn solve(&self, mut right: MatMut<f64>) {
        if let Some(right) = only_column(right.as_mut()) {
            return vectorised(
                #[inline(always)]
                || {
                    for j in (0..self.size()).rev() {
                        let column = self.column(j);
                        right[j] /= column[j];
                        let (earlier, own) = right.split_at_mut(j);
                        add_multiple(earlier, -own[0], column);
                    }
                },
            );
        }
        for (number, panel) in self.0.iter().enumerate().rev() {
            let (above, diagonal) = panel.as_ref().split_at_row(number * WIDTH);
            let (earlier, mut own) =
                right.as_mut().subrows_mut(0, panel.nrows()).split_at_row_mut(above.nrows());
            solve_upper(diagonal, own.as_mut(), ONE);
            add_product(earlier, -1.0, above, own.as_ref(), ONE);
        }
    }

    /// right ← R⁻ᵀ right.
    pub fn solve_transposed(&self, mut right: MatMut<f64>) {
        for (number, panel) in self.0.iter().enumerate() {
            let (above, diagonal) = panel.as_ref().split_at_row(number * WIDTH);
            let (earlier, mut own) =
                right.as_mut().subrows_mut(0, panel.nrows()).split_at_row_mut(above.nrows());
            add_product(own.as_mut(), -1.0, above.transpose(), earlier.as_ref(), ONE);
            solve_lower(diagonal.transpose(), own, ONE);
        }
    }
}
