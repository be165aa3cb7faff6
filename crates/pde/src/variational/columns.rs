//! Operations on matrices that have a row for each node and a column for each function.

use rflab_core::dense::{Mat, MatRef};
use rflab_core::simd::vectorised;

/// Adds diag(factors) · term to the rows of `sum` from `top` on.
pub(super) fn add_scaled(
    sum: &mut Mat<f64>,
    top: usize,
    term: &Mat<f64>,
    factors: impl Iterator<Item = f64>,
) {
    let factors: Vec<f64> = factors.collect();
    if factors.iter().any(|&factor| factor != 0.0) {
        add_each(sum, top, term, &factors);
    }
}

fn add_each(sum: &mut Mat<f64>, top: usize, term: &Mat<f64>, factors: &[f64]) {
    vectorised(
        #[inline(always)]
        || {
            for j in 0..term.ncols() {
                let sums = sum.col_as_slice_mut(j)[top..].iter_mut();
                sums.zip(factors).zip(term.col_as_slice(j)).for_each(|((sum, factor), x)| *sum += factor * x);
            }
        },
    );
}

/// Multiplies each row by its factor.
pub(super) fn scale_rows(matrix: &mut Mat<f64>, factors: impl Iterator<Item = f64>) {
    let factors: Vec<f64> = factors.collect();
    for j in 0..matrix.ncols() {
        matrix.col_as_slice_mut(j).iter_mut().zip(&factors).for_each(|(entry, factor)| *entry *= factor);
    }
}

/// Replaces `sum` by Σ diag(factors) · term, of at least one term, and keeps its memory if it can.
pub(super) fn set_combination(sum: &mut Mat<f64>, terms: &[(&Mat<f64>, &[f64])]) {
    let (first, factors) = terms[0];
    if sum.shape() != first.shape() {
        *sum = Mat::zeros(first.nrows(), first.ncols());
    }
    vectorised(
        #[inline(always)]
        || {
            for j in 0..first.ncols() {
                let sums = sum.col_as_slice_mut(j).iter_mut();
                sums.zip(factors).zip(first.col_as_slice(j)).for_each(|((sum, factor), x)| *sum = factor * x);
            }
        },
    );
    terms[1..].iter().for_each(|(term, factors)| add_each(sum, 0, term, factors));
}

/// Σₖ diag(factor(·, k)) · termsₖ, of at least one term.
pub(super) fn combine(terms: &[Mat<f64>], factor: impl Fn(usize, usize) -> f64) -> Mat<f64> {
    let mut sum = Mat::zeros(terms[0].nrows(), terms[0].ncols());
    for (k, term) in terms.iter().enumerate() {
        add_scaled(&mut sum, 0, term, (0..term.nrows()).map(|node| factor(node, k)));
    }
    sum
}

/// The values times the roots of the weights: their inner products are then those of L².
pub(super) fn weighted(values: &Mat<f64>, weights: &[f64]) -> Mat<f64> {
    combine(std::slice::from_ref(values), |node, _| weights[node].sqrt())
}

pub(super) fn columns_of(matrix: &Mat<f64>, places: &[usize]) -> Mat<f64> {
    let mut result = Mat::zeros(matrix.nrows(), places.len());
    for (j, &place) in places.iter().enumerate() {
        result.col_as_slice_mut(j).copy_from_slice(matrix.col_as_slice(place));
    }
    result
}

/// `[left, right]`.
pub(super) fn beside(left: &Mat<f64>, right: MatRef<f64>) -> Mat<f64> {
    let mut result = Mat::zeros(left.nrows(), left.ncols() + right.ncols());
    result.get_mut(.., ..left.ncols()).copy_from(left);
    result.get_mut(.., left.ncols()..).copy_from(right);
    result
}
