//! One direction of a grid: its rule, and the calculus of the interpolant through its nodes.

use std::f64::consts::{PI, TAU};

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatMut, MatRef, add_product};
use rflab_core::quadrature::Rule;
use rflab_core::special::legendre;

/// How many of the highest modes show whether an axis resolves a function.
const TAIL_MODES: usize = 4;

/// Gauss nodes on (−1, 1) for polynomials, or even steps on [0, 1) for periodic functions.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub rule: Rule,
    /// Takes values at the nodes to the derivative there.
    pub derivative: Mat<f64>,
    /// Takes values at the nodes to the coefficients of the highest modes.
    pub tail: Mat<f64>,
}

impl Axis {
    pub fn gauss(count: usize) -> Self {
        let rule = Rule::gauss(count);
        let (x, lambdas) = (&rule.nodes, barycentric_weights(&rule));
        let off_diagonal =
            |i: usize, j: usize| if i == j { 0.0 } else { lambdas[j] / lambdas[i] / (x[i] - x[j]) };
        let mut derivative = Mat::from_fn(count, count, off_diagonal);
        for i in 0..count {
            derivative[(i, i)] = -derivative.row(i).sum();
        }
        let mode = |k: usize, j: usize| legendre(x[j]).nth(count.saturating_sub(k + 1)).unwrap_or_default();
        let tail = Mat::from_fn(TAIL_MODES / 2, count, |k, j| rule.weights[j] * mode(k, j));
        Self { rule, derivative, tail }
    }

    /// The count is made odd: an even one has a mode whose derivative vanishes at every node.
    pub fn periodic(count: usize) -> Self {
        let count = count | 1;
        let n = count as f64;
        let nodes = (0..count).map(|j| j as f64 / n).collect();
        let derivative = Mat::from_fn(count, count, |i, j| {
            // The shorter way round keeps the sine's argument away from π.
            let steps = ((i + count + count / 2 - j) % count) as f64 - (count / 2) as f64;
            if i == j { 0.0 } else { PI * (PI * steps).cos() / (PI * steps / n).sin() }
        });
        let tail = Mat::from_fn(TAIL_MODES, count, |k, j| {
            let turns = ((count / 2).saturating_sub(k / 2) * j % count) as f64 / n;
            (TAU * (turns + k as f64 / 4.0)).cos() / n
        });
        Self { rule: Rule { nodes, weights: vec![1.0 / n; count] }, derivative, tail }
    }

    pub fn count(&self) -> usize {
        self.rule.nodes.len()
    }

    /// The row that takes values at the Gauss nodes to the value at an end, −1 or 1.
    pub fn value_at(&self, end: f64) -> Mat<f64> {
        let lambdas = barycentric_weights(&self.rule);
        let terms: Vec<f64> =
            lambdas.iter().zip(&self.rule.nodes).map(|(lambda, x)| lambda / (end - x)).collect();
        let sum: f64 = terms.iter().sum();
        Mat::from_fn(1, terms.len(), |_, j| terms[j] / sum)
    }
}

/// (−1)ʲ √((1 − xⱼ²) wⱼ), after Wang and Xiang, "On the convergence rates of Legendre approximation".
fn barycentric_weights(gauss: &Rule) -> Vec<f64> {
    let signs = [1.0, -1.0].into_iter().cycle();
    gauss.iter().zip(signs).map(|((x, w), sign)| sign * ((1.0 - x) * (1.0 + x) * w).sqrt()).collect()
}

/// Applies a matrix along one axis of every column, which is a tensor with this stride on that axis.
pub(super) fn apply_along(matrix: MatRef<f64>, stride: usize, columns: &Mat<f64>) -> Mat<f64> {
    let (to, from) = (matrix.nrows(), matrix.ncols());
    let lines = columns.nrows() / from;
    let mut result = Mat::zeros(lines * to, columns.ncols());
    for j in 0..columns.ncols() {
        let (source, target) = (columns.col_as_slice(j), result.col_as_slice_mut(j));
        let shaped = MatRef::from_column_major_slice;
        let shaped_mut = MatMut::from_column_major_slice_mut;
        if stride == 1 {
            add_product(
                shaped_mut(target, to, lines),
                1.0,
                matrix,
                shaped(source, from, lines),
                Threads::One,
            );
        } else {
            for (source, target) in source.chunks(stride * from).zip(target.chunks_mut(stride * to)) {
                let (source, target) = (shaped(source, stride, from), shaped_mut(target, stride, to));
                add_product(target, 1.0, source, matrix.transpose(), Threads::One);
            }
        }
    }
    result
}
