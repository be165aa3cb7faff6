//! Least squares on ill-conditioned matrices, for rows that arrive in stages.
//!
//! [`qr_update`] is Householder's QR of a triangle stacked on new rows, with no pivoting and no rank
//! decision. Start from a tiny diagonal (a ridge), and carry the right-hand side as the last column:
//! the last diagonal entry is then the norm of the residual.

use faer::reborrow::{Reborrow, ReborrowMut};

use super::{Mat, MatMut, MatRef, add_product, only_column, product};
use crate::Threads;
use crate::simd::{add_multiple, dot, short_dot, vectorised};

/// Columns whose reflections are applied together, as matrix products.
const PANEL: usize = 32;
/// Columns that are reflected one by one.
const STRIP: usize = 8;

/// The orthogonal factor of one stage.
#[derive(Clone, Debug)]
pub struct Householder {
    /// Column j, under a 1 in row j of the triangle, is the vector of reflection j.
    vectors: Mat<f64>,
    /// For each panel, the rows that it touches and the T of its product I − V T Vᵀ.
    panels: Vec<(usize, Mat<f64>)>,
}

/// Replaces the square upper `triangle` R by that of the QR factors of [R; rows].
///
/// It takes 2mn² operations for m rows, and fewer if the later rows start with more zeros.
///
/// # Panics
/// If the triangle is not square, or the rows are not as wide.
pub fn qr_update(mut triangle: MatMut<f64>, mut rows: Mat<f64>, threads: Threads) -> Householder {
    let size = triangle.ncols();
    assert_eq!((triangle.nrows(), rows.ncols()), (size, size));
    let (mut panels, mut height) = (Vec::new(), 0);
    for start in (0..size).step_by(PANEL) {
        let width = PANEL.min(size - start);
        for j in start..start + width {
            height +=
                rows.col_as_slice(j)[height..].iter().rposition(|&x| x != 0.0).map_or(0, |last| last + 1);
        }
        let (head, right) =
            triangle.rb_mut().submatrix_mut(start, start, width, size - start).split_at_col_mut(width);
        let (mut panel, rest) = rows.submatrix_mut(0, start, height, size - start).split_at_col_mut(width);
        let mut factor = Mat::zeros(width, width);
        if height > 0 {
            factor_panel(head, panel.rb_mut(), factor.as_mut());
            let large = height * rest.ncols() > 50_000;
            reflect(panel.rb(), factor.as_ref(), right, rest, if large { threads } else { Threads::One });
        }
        panels.push((height, factor));
    }
    Householder { vectors: rows, panels }
}

impl Householder {
    /// The number of rows that were added.
    pub fn rows(&self) -> usize {
        self.vectors.nrows()
    }

    /// Treats more columns as [`qr_update`] did: `top` stands beside the triangle, `bottom` beside the rows.
    /// `bottom` becomes what these rows add to the residual, in orthonormal coordinates.
    ///
    /// # Panics
    /// If the heights do not match.
    pub fn apply(&self, mut top: MatMut<f64>, mut bottom: MatMut<f64>) {
        assert_eq!((top.nrows(), bottom.nrows()), (self.vectors.ncols(), self.rows()));
        if let (Some(top), Some(bottom)) = (only_column(top.rb_mut()), only_column(bottom.rb_mut())) {
            return vectorised(
                #[inline(always)]
                || self.apply_to_column(top, bottom),
            );
        }
        for (start, (height, factor)) in (0..).step_by(PANEL).zip(&self.panels) {
            let (panel, top) = (self.vectors.submatrix(0, start, *height, factor.ncols()), top.rb_mut());
            let (top, bottom) =
                (top.subrows_mut(start, factor.ncols()), bottom.rb_mut().subrows_mut(0, *height));
            reflect(panel, factor.as_ref(), top, bottom, Threads::One);
        }
    }

    /// One reflection at a time, so that each vector is read from memory once.
    #[inline(always)]
    fn apply_to_column(&self, top: &mut [f64], bottom: &mut [f64]) {
        for ((start, (height, factor)), top) in
            (0..).step_by(PANEL).zip(&self.panels).zip(top.chunks_mut(PANEL))
        {
            let bottom = &mut bottom[..*height];
            for (j, entry) in top.iter_mut().enumerate() {
                let vector = &self.vectors.col_as_slice(start + j)[..*height];
                let step = factor[(j, j)] * (*entry + short_dot(vector, bottom));
                *entry -= step;
                add_multiple(bottom, -step, vector);
            }
        }
    }
}

/// [top; bottom] ← (I − V Tᵀ Vᵀ) [top; bottom], where V = [I; panel].
fn reflect(
    panel: MatRef<f64>,
    factor: MatRef<f64>,
    mut top: MatMut<f64>,
    bottom: MatMut<f64>,
    threads: Threads,
) {
    let mut overlap = top.to_owned();
    add_product(overlap.as_mut(), 1.0, panel.transpose(), bottom.rb(), threads);
    let step = product(factor.transpose(), overlap.as_ref(), Threads::One);
    faer::zip!(&mut top, &step).for_each(|faer::unzip!(entry, step)| *entry -= *step);
    add_product(bottom, -1.0, panel, step.as_ref(), threads);
}

/// Factors [head; panel] by halves, and writes its T.
fn factor_panel(head: MatMut<f64>, panel: MatMut<f64>, factor: MatMut<f64>) {
    if panel.ncols() <= STRIP {
        return factor_strip(head, panel, factor);
    }
    let half = (panel.ncols() / 2).next_multiple_of(STRIP);
    let (first_head, between, _, second_head) = head.split_at_mut(half, half);
    let (mut first, mut second) = panel.split_at_col_mut(half);
    let (mut first_factor, coupling, _, mut second_factor) = factor.split_at_mut(half, half);
    factor_panel(first_head, first.rb_mut(), first_factor.rb_mut());
    reflect(first.rb(), first_factor.rb(), between, second.rb_mut(), Threads::One);
    factor_panel(second_head, second.rb_mut(), second_factor.rb_mut());
    let overlap = product(first.rb().transpose(), second.rb(), Threads::One);
    let left = product(first_factor.rb(), overlap.as_ref(), Threads::One);
    add_product(coupling, -1.0, left.as_ref(), second_factor.rb(), Threads::One);
}

fn factor_strip(mut head: MatMut<f64>, strip: MatMut<f64>, mut factor: MatMut<f64>) {
    let columns =
        strip.col_iter_mut().map(|column| column.try_as_col_major_mut().expect("columns are contiguous"));
    let mut columns: Vec<&mut [f64]> = columns.map(|column| column.as_slice_mut()).collect();
    vectorised(
        #[inline(always)]
        || {
            for j in 0..columns.len() {
                let (earlier, rest) = columns.split_at_mut(j);
                let Some((vector, later)) = rest.split_first_mut() else { break };
                let (pivot, square) = (head[(j, j)], dot(vector, vector));
                if square < f64::MIN_POSITIVE {
                    continue;
                }
                head[(j, j)] = -(pivot * pivot + square).sqrt().copysign(pivot);
                let (weight, scale) = (1.0 - pivot / head[(j, j)], 1.0 / (pivot - head[(j, j)]));
                for entry in vector.iter_mut() {
                    *entry *= scale;
                }
                for (k, column) in (j + 1..).zip(later) {
                    let step = weight * (head[(j, k)] + dot(vector, column));
                    head[(j, k)] -= step;
                    for (entry, v) in column.iter_mut().zip(vector.iter()) {
                        *entry -= step * v;
                    }
                }
                factor[(j, j)] = weight;
                for (k, column) in earlier.iter().enumerate() {
                    let overlap = weight * dot(column, vector);
                    for i in 0..=k {
                        factor[(i, j)] -= factor[(i, k)] * overlap;
                    }
                }
            }
        },
    );
}
