//! Square roots of the blocks of Σ for a radial density in two and three dimensions.
//!
//! The matrix is a sum over a tensor rule, taken one axis at a time. Forming it squares the condition,
//! so each axis first gets a basis that is orthonormal for the density along that axis. That takes out
//! the steep grading, and its triangular factor is put back after Cholesky's.

use rflab_core::Threads;
use rflab_core::dense::{self, Cholesky, Mat, MatRef, product};
use rflab_core::gram_schmidt::Orthonormal;
use rflab_core::statistics::largest;

use super::axis::AxisBasis;
use crate::galerkin::plan::Plan;
use crate::{Kernel, Result};

/// The integrals of the profile against products of pairs of axis functions.
pub struct Moments {
    /// The even functions are the transformed ones times `triangles[0]`, and the odd ones likewise.
    triangles: [Mat<f64>; 2],
    /// The first axis runs down a column. The others index the columns, the second fastest.
    table: Mat<f64>,
}

impl Moments {
    /// `rows` and `owners` are those of `weighted_waves`.
    pub fn new(
        kernel: &Kernel,
        nodes: &[f64],
        rows: [Mat<f64>; 2],
        owners: &[usize],
        threads: Threads,
    ) -> Self {
        let ln_profile = |square: f64| kernel.measure.ln_profile(square.sqrt() / kernel.radius);
        let squares: Vec<f64> = nodes.iter().map(|u| u * u).collect();
        let ln_weights: Vec<f64> = squares.iter().map(|&square| ln_profile(square)).collect();

        let mut pairs: Vec<Vec<f64>> = vec![];
        let triangles = rows.map(|rows| {
            let weighted = |k| {
                owners
                    .iter()
                    .enumerate()
                    .map(|(i, &node)| rows[(i, k)] * (ln_weights[node] / 2.0).exp())
                    .collect()
            };
            let (units, triangle) = orthonormalise((0..rows.ncols()).map(weighted).collect());
            for (n, second) in units.iter().enumerate() {
                for first in &units[..=n] {
                    let mut pair = vec![0.0; nodes.len()];
                    owners
                        .iter()
                        .zip(first.iter().zip(second))
                        .for_each(|(&node, (x, y))| pair[node] += x * y);
                    pairs.push(pair);
                }
            }
            triangle
        });
        let pairs = Mat::from_fn(nodes.len(), pairs.len(), |node, pair| pairs[pair][node]);

        let plane = |square: f64, ln_weight: f64, threads: Threads| {
            let mut profile = Mat::from_fn(nodes.len(), nodes.len(), |i, j| {
                if i < j {
                    return 0.0;
                }
                let ln =
                    ln_profile(square + squares[i] + squares[j]) - ln_weight - ln_weights[i] - ln_weights[j];
                if ln > -100.0 { ln.exp() } else { 0.0 }
            });
            dense::mirror_lower(profile.as_mut());
            product(pairs.transpose(), product(profile.as_ref(), pairs.as_ref(), threads).as_ref(), threads)
        };
        if kernel.dim == 2 {
            return Self { triangles, table: plane(0.0, 0.0, threads) };
        }
        let planes = threads.map(nodes.len(), |k| plane(squares[k], ln_weights[k], Threads::One));
        let size = pairs.ncols();
        let stacked = Mat::from_fn(size * size, nodes.len(), |i, k| planes[k][(i % size, i / size)]);
        let cube = product(stacked.as_ref(), pairs.as_ref(), threads);
        Self {
            triangles,
            table: Mat::from_fn(size, size * size, |i, j| cube[(i + size * (j % size), j / size)]),
        }
    }

    /// A matrix F for which FᵀF is the block with these parities, in the products with these indices.
    pub fn root(&self, parities: &[usize], indices: &[Vec<usize>], level: usize) -> Result<Mat<f64>> {
        let (size, even) = (indices.len(), self.triangles[0].ncols());
        let gram = Mat::from_fn(size, size, |i, j| {
            let pair = |axis: usize| {
                let (m, n) = (indices[i][axis], indices[j][axis]);
                parities[axis] * even * (even + 1) / 2 + m.max(n) * (m.max(n) + 1) / 2 + m.min(n)
            };
            self.table[(
                pair(0),
                (1..parities.len()).rev().fold(0, |place, axis| place * self.table.nrows() + pair(axis)),
            )]
        });
        let triangle = Mat::from_fn(size, size, |i, j| {
            parities
                .iter()
                .enumerate()
                .map(|(axis, &parity)| self.triangles[parity][(indices[i][axis], indices[j][axis])])
                .product()
        });
        Ok(product(cholesky(gram.as_ref(), level)?.lower().transpose(), triangle.as_ref(), Threads::One))
    }
}

/// The products of axis functions that make the basis of a block. With each index it has every lower one.
pub fn indices(bases: &[AxisBasis; 2], parities: &[usize], plan: &Plan) -> Vec<Vec<usize>> {
    let mut indices = vec![(vec![], 0.0)];
    for &parity in parities {
        let basis = &bases[parity];
        let cost = |k: usize| {
            let fraction = (2 * k + parity) as f64 / plan.degree as f64;
            // Beside boundary layers the polynomials fill a cube, and otherwise a simplex.
            if plan.layers > 0 { 0.0 } else { fraction }
        };
        let extend = |(head, spent): &(Vec<usize>, f64)| {
            let (head, spent) = (head.clone(), *spent);
            (0..basis.size()).map(move |k| ([&head[..], &[k]].concat(), spent + cost(k)))
        };
        indices = indices.iter().flat_map(extend).filter(|(_, spent)| *spent < 1.0).collect();
    }
    indices.into_iter().map(|(index, _)| index).collect()
}

/// Rounding may make the matrix indefinite. The diagonal is then raised, by another amount at each
/// level, so that a comparison of two levels shows what that costs.
fn cholesky(gram: MatRef<f64>, level: usize) -> Result<Cholesky> {
    let mut raise = 0.0;
    loop {
        let raised =
            Mat::from_fn(gram.nrows(), gram.ncols(), |i, j| gram[(i, j)] * (1.0 + raise * f64::from(i == j)));
        match Cholesky::new(raised, Threads::One) {
            Err(_) if raise < 1e-8 => raise = (16.0 * raise).max(1e-15 * (level as f64).exp2()),
            outcome => return Ok(outcome?),
        }
    }
}

/// Q and R, in the order of the degrees.
fn orthonormalise(columns: Vec<Vec<f64>>) -> (Vec<Vec<f64>>, Mat<f64>) {
    let (mut units, mut triangle) = (Orthonormal::default(), Mat::zeros(columns.len(), columns.len()));
    for (k, column) in columns.into_iter().enumerate() {
        // On a small cube the squares of a high degree would underflow.
        let scale = largest(column.iter().map(|entry| entry.abs()));
        for (i, part) in units.push(column.iter().map(|entry| entry / scale).collect()).iter().enumerate() {
            triangle[(i, k)] = scale * part;
        }
    }
    (units.0, triangle)
}
