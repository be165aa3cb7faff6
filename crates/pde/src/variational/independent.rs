//! The columns of a matrix that are independent to a tolerance.

use rflab_core::Threads;
use rflab_core::dense::{Mat, PivotedQr};

use super::{Error, Factor};

/// Some columns of A, and the triangle R of their QR factors.
#[derive(Clone, Debug)]
pub(super) struct Independent {
    pub columns: Vec<usize>,
    pub triangle: Mat<f64>,
}

impl Independent {
    /// Takes the column with the most outside the span so far, while that is above `cut_off` times
    /// the longest column.
    pub fn of(a: Mat<f64>, cut_off: f64) -> Result<Self, Error> {
        // Pivoting is slow on long columns, and their triangle has the same lengths and angles.
        let is_tall = a.nrows() > 2 * a.ncols() && a.norm_max() > 0.0;
        let short = if is_tall { Factor::of_matrix(a.as_ref()).triangle().to_owned() } else { a };
        let qr = PivotedQr::down_to(short, cut_off, Threads::One)?;
        let rank = qr.rank(cut_off);
        Ok(Self { columns: qr.order()[..rank].to_vec(), triangle: qr.r().get(..rank, ..rank).to_owned() })
    }
}
