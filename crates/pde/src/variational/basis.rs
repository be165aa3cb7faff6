//! An orthonormal basis for nearly dependent functions.
//!
//! A Gram matrix of features loses half the digits, and so does a QR factorisation of their values
//! and gradients together: in its last vectors the rounding errors of the two disagree, and break
//! Green's formula. Here only values are combined. Gradients and traces are then those of the
//! interpolant, so each vector is a true function, however much rounding has bent it.

use rflab_core::Threads;
use rflab_core::dense::{self, Cholesky, Mat, gram, solve_lower, solve_upper};
use rflab_core::require;

use super::columns::{columns_of, weighted};
use super::independent::Independent;
use super::{Error, Functions, Grid, Selection, Solution};

/// A function is left out if no more than this fraction of the largest lies outside the others' span.
const DEPENDENT: f64 = 1e-15;

/// Grid functions that are orthonormal in L², and span a trial space to rounding.
#[derive(Clone, Debug)]
pub struct Basis {
    /// Their values at the nodes, one function in each column.
    pub values: Mat<f64>,
    /// The number of trial functions.
    size: usize,
    /// The basis is those that are kept, times R⁻¹ L⁻ᵀ.
    kept: Independent,
    second_pass: Cholesky,
}

impl Grid {
    /// A basis for the span of functions that this grid resolves.
    pub fn orthonormalise(&self, space: &dyn Functions) -> Result<Basis, Error> {
        let raw = space.values(self.points());
        let kept = Independent::of(weighted(&raw, self.weights()), DEPENDENT)?;
        require(!kept.columns.is_empty(), "a trial space needs a function that is not zero")?;
        // Substitution, unlike Q itself, leaves a node of small weight with a small error.
        let mut values = columns_of(&raw, &kept.columns);
        solve_lower(kept.triangle.transpose(), values.as_mut().transpose_mut(), Threads::One);
        let second_pass =
            Cholesky::new(gram(weighted(&values, self.weights()).as_ref(), Threads::One), Threads::One)?;
        solve_lower(second_pass.lower(), values.as_mut().transpose_mut(), Threads::One);
        Ok(Basis { values, size: space.size(), kept, second_pass })
    }
}

impl Basis {
    /// Those of the trial functions that are independent in doubles. They span what the basis does.
    pub fn independent<'a>(&'a self, space: &'a dyn Functions) -> Selection<'a> {
        Selection { list: space, places: &self.kept.columns }
    }

    /// The function with these coordinates, as a sum of the trial functions.
    pub fn expand(&self, coordinates: &[f64]) -> Solution {
        let mut kept = dense::column(coordinates).to_owned();
        solve_upper(self.second_pass.lower().transpose(), kept.as_mut(), Threads::One);
        solve_upper(self.kept.triangle.as_ref(), kept.as_mut(), Threads::One);
        let mut coefficients = vec![0.0; self.size];
        self.kept.columns.iter().zip(kept.col_as_slice(0)).for_each(|(&j, &value)| coefficients[j] = value);
        Solution { coefficients, offset: 0.0 }
    }
}
