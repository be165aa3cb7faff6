//! The worst L² errors of polynomials and of piecewise cubics over a kernel's unit ball, with their unknowns.

use rflab_core::Threads;
use rflab_core::dense::{Mat, add_product, apply, column, gram, product};
use rflab_core::krylov::largest_eigenvalue;
use rflab_core::quadrature::Rule;
use rflab_lab::prelude::*;
use rflab_spectra::operator::{KernelOperator, LegendreBasis};

use crate::studies::polynomial_count;

/// The cells along each axis. The last reach an error of 1e-12.
const CELLS: [usize; 7] = [1, 2, 4, 8, 16, 64, 256];
/// The residual at which Lanczos's method stops.
const TOLERANCE: f64 = 1e-4;

/// The Legendre coefficients of √μⱼ eⱼ in row j. The ball is their combinations with weights of length 1.
fn semi_axes(operator: &KernelOperator) -> Mat<f64> {
    let mu = operator.eigenvalues();
    let mut roots = Mat::zeros(mu.len(), mu.len());
    mu.iter().enumerate().for_each(|(j, mu)| roots[(j, j)] = mu.sqrt());
    operator.to_coefficients(roots.as_ref())
}

/// The root of the largest ⟨c, E c⟩ over the ball's coefficients c, where `form` applies E.
fn worst(axes: &Mat<f64>, form: impl Fn(Vec<f64>) -> Vec<f64>) -> Result<f64> {
    let mut normal = |x: &[f64], y: &mut [f64]| {
        y.copy_from_slice(&apply(axes.as_ref(), &form(apply(axes.transpose(), x))));
    };
    Ok(largest_eigenvalue(axes.nrows(), &mut normal, TOLERANCE)?.value.max(0.0).sqrt())
}

/// The polynomials of each total degree below the operator's.
pub fn polynomials(operator: &KernelOperator) -> Result<Vec<(usize, f64)>> {
    let (basis, axes) = (operator.basis(), semi_axes(operator));
    let degrees = (0..basis.size()).map(|j| basis.index(j).iter().sum::<usize>()).collect_vec();
    let of_degree = |degree: usize| {
        let beyond = |terms: Vec<f64>| {
            terms
                .into_iter()
                .zip(&degrees)
                .map(|(term, &own)| if own > degree { term } else { 0.0 })
                .collect()
        };
        Ok((polynomial_count(degree, basis.dim()) as usize, worst(&axes, beyond)?))
    };
    (0..basis.degree()).map(of_degree).collect()
}

/// Discontinuous tensor cubics on equal cells.
pub fn cubics(operator: &KernelOperator) -> Result<Vec<(usize, f64)>> {
    let (basis, axes) = (operator.basis(), semi_axes(operator));
    let indices = (0..basis.size()).map(|j| basis.index(j)).collect_vec();
    let of_cells = |cells: usize| {
        let lost = lost_on_a_line(basis.degree(), cells);
        // With P the projection along one axis, 1 − P ⊗ P = (1 − P) ⊗ 1 + P ⊗ (1 − P), which cancels nothing.
        let entry = |i: usize, j: usize| {
            let (mut sum, mut identity) = (0.0, 1.0);
            for (&m, &n) in indices[i].iter().zip(indices[j]) {
                let same = f64::from(m == n);
                (sum, identity) = (lost[m][n] * identity + (same - lost[m][n]) * sum, identity * same);
            }
            sum
        };
        let form = Mat::from_fn(basis.size(), basis.size(), entry);
        Ok(((4 * cells).pow(basis.dim() as u32), worst(&axes, |terms| apply(form.as_ref(), &terms))?))
    };
    CELLS.into_iter().map(of_cells).collect()
}

/// 1 − P on (−1, 1), between the orthonormal Legendre polynomials of each two degrees. It is the Gram matrix
/// of their residuals, since the difference of 1 and P would keep no error under 1e-8.
fn lost_on_a_line(degree: usize, cells: usize) -> Vec<Vec<f64>> {
    let (line, rule) = (LegendreBasis::new(1, degree, 1.0), Rule::gauss(degree + 1));
    let weighted = |basis: &LegendreBasis, rule: &Rule| {
        let mut values = basis.values(column(&rule.nodes));
        values.row_iter_mut().zip(&rule.weights).for_each(|(mut row, weight)| row *= weight.sqrt());
        values
    };
    let cubics = weighted(&LegendreBasis::new(1, 3, 1.0), &rule);
    let mut lost = Mat::<f64>::zeros(line.size(), line.size());
    for cell in 0..cells {
        let [low, high] = [cell, cell + 1].map(|edge| 2.0 * edge as f64 / cells as f64 - 1.0);
        let mut residuals = weighted(&line, &rule.on(low, high));
        let along = product(cubics.transpose(), residuals.as_ref(), Threads::One);
        add_product(residuals.as_mut(), -1.0, cubics.as_ref(), along.as_ref(), Threads::One);
        lost += gram(residuals.as_ref(), Threads::One);
    }
    let by_degree = (0..line.size()).sorted_by_key(|&j| line.index(j)[0]).collect_vec();
    by_degree.iter().map(|&i| by_degree.iter().map(|&j| lost[(i, j)]).collect()).collect()
}
