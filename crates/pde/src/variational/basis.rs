//! An orthonormal basis for nearly dependent functions.
//!
//! A Gram matrix of features loses half the digits, and so does a QR factorisation of their values
//! and gradients together: in its last vectors the rounding errors of the two disagree, and break
//! Green's formula. Here only values are combined. Gradients and traces are then those of the
//! interpolant, so each vector is a true function, however much rounding has bent it.

use rflab_core::Threads;
use rflab_core::dense::{self, Cholesky, Mat, PivotedQr, gram, solve_lower, solve_upper};

use super::grid::combine;
use super::{Error, Functions, Grid, Solution, require};

/// A function is left out if no more than this share of the largest lies outside the others' span.
const DEPENDENT: f64 = 1e-15;

/// Grid functions that are orthonormal in L², and span a trial space to rounding.
#[derive(Clone, Debug)]
pub struct Basis {
    /// Their values at the nodes, one function in each column.
    pub values: Mat<f64>,
    /// The order of the trial functions, of which the first are kept.
    order: Vec<usize>,
    /// The basis is the kept functions times R⁻¹ L⁻ᵀ.
    first_pass: Mat<f64>,
    second_pass: Cholesky,
}

impl Grid {
    /// A basis for the span of functions that this grid resolves.
    pub fn orthonormalise(&self, space: &dyn Functions) -> Result<Basis, Error> {
        let weighted = |values: &Mat<f64>| combine([values], |node, _| self.weights()[node].sqrt());
        let raw = space.values(self.points());
        let qr = PivotedQr::new(weighted(&raw), Threads::One)?;
        let rank = qr.rank(DEPENDENT);
        require(rank > 0, "a trial space needs a function that is not zero")?;
        // Substitution, unlike Q itself, leaves a node of small weight with a small error.
        let first_pass = qr.r().submatrix(0, 0, rank, rank).to_owned();
        let mut values = Mat::zeros(raw.nrows(), rank);
        (0..rank).for_each(|j| values.col_mut(j).copy_from(raw.col(qr.order()[j])));
        solve_lower(first_pass.transpose(), values.as_mut().transpose_mut(), Threads::One);
        let second_pass = Cholesky::new(gram(weighted(&values).as_ref(), Threads::One), Threads::One)?;
        solve_lower(second_pass.lower(), values.as_mut().transpose_mut(), Threads::One);
        Ok(Basis { values, order: qr.order().to_vec(), first_pass, second_pass })
    }
}

impl Basis {
    /// The function with these coordinates, as a sum of the trial functions.
    pub fn expand(&self, coordinates: &[f64]) -> Solution {
        let mut kept = dense::column(coordinates).to_owned();
        solve_upper(self.second_pass.lower().transpose(), kept.as_mut(), Threads::One);
        solve_upper(self.first_pass.as_ref(), kept.as_mut(), Threads::One);
        let mut coefficients = vec![0.0; self.order.len()];
        self.order.iter().zip(kept.col_as_slice(0)).for_each(|(&j, &value)| coefficients[j] = value);
        Solution { coefficients, offset: 0.0 }
    }
}
