//! The kernels of [`crate::learn`] at length 1, as the modules on spectra and rates need them.

use rflab_core::dense::{Mat, MatRef};

use crate::learn::Profile;

impl Profile {
    /// The ν of a Matérn kernel. The Gaussian kernel is their limit, with ν = ∞.
    pub fn smoothness(self) -> f64 {
        match self {
            Self::Laplace => 0.5,
            Self::Matern32 => 1.5,
            Self::Matern52 => 2.5,
            Self::Gaussian => f64::INFINITY,
        }
    }
}

/// The kernel between two sets of points, each with one point to a row.
///
/// # Panics
///
/// If `columns` has more coordinates than `rows`.
pub fn matrix(kernel: Profile, rows: MatRef<f64>, columns: MatRef<f64>) -> Mat<f64> {
    let (rows, mut values) = (rows.to_owned(), Mat::<f64>::zeros(rows.nrows(), columns.nrows()));
    for j in 0..columns.nrows() {
        let squares = values.col_as_slice_mut(j);
        for (axis, &centre) in columns.row(j).iter().enumerate() {
            for (square, x) in squares.iter_mut().zip(rows.col_as_slice(axis)) {
                *square += (x - centre) * (x - centre);
            }
        }
        kernel.apply(squares);
    }
    values
}
