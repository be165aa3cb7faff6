//! Singular values of any smallness: one elimination in fixed point, and the rest in doubles.
//!
//! Complete pivoting gives A = X D Yᵀ with X and Y well conditioned. Rounding them to doubles then
//! changes each singular value by a small part of itself (Demmel and others, *Computing the singular
//! value decomposition with high relative accuracy*, 1999).

use super::schur::Schur;
use super::{Fixed, Precision, graded_singular_values};
use crate::progress::{Stage, time_is_up};
use crate::{Threads, Wide};

/// A pivot under this many units of the last bit may be rounding error alone.
const LEAST_PIVOT: f64 = 4096.0;
/// Entries may err by this many units of their last bit.
const ENTRY_ERROR: f64 = 256.0;
/// What the steps in doubles leave.
const MOST_DIGITS: usize = 13;

/// The singular values that one precision resolves.
#[derive(Clone, Debug)]
pub struct SingularValues {
    /// Descending. Those that are left out are under `noise`.
    pub values: Vec<Wide>,
    /// A bound on the absolute error that the precision leaves in each.
    pub noise: Wide,
}

impl SingularValues {
    /// The correct digits of the value at this index, from 0; 13 at most.
    pub fn digits(&self, index: usize) -> usize {
        self.values.get(index).map_or(0, |&value| ((value / self.noise).log10() as usize).min(MOST_DIGITS))
    }
}

/// The singular values of a matrix, given as columns of equally many blocks.
///
/// A value keeps 12 digits if it is above 2^(65 − bits) or so, so scale the entries to about 1. They
/// may err by 256 units of the last bit. The singular values of a positive semidefinite matrix are
/// its eigenvalues. If [`time_is_up`], the elimination ends early, and the noise covers what is left.
pub fn singular_values(columns: Vec<Vec<Fixed>>, precision: Precision, threads: Threads) -> SingularValues {
    let mut rest = Schur::new(columns, precision, threads);
    let (mut left, mut pivots, mut right) = (Vec::new(), Vec::new(), Vec::new());
    let ((rows, columns), unit) = (rest.shape(), Wide::new(1.0, -(precision.get() as i64)));
    let stage = Stage::new("pivots", rows.min(columns));
    stage.describe(format!("{} bits", precision.get()));
    let neglected = loop {
        let peak = rest.peak();
        if peak < unit * LEAST_PIVOT || !pivots.is_empty() && time_is_up() {
            break peak;
        }
        let pivot = rest.eliminate();
        left.push(pivot.left);
        pivots.push(pivot.value);
        right.push(pivot.right);
        stage.advance(1);
    };
    // Each step adds half a unit for each limb at most, and these errors add up like a random walk.
    let rounding = unit * (ENTRY_ERROR + (pivots.len() as f64).sqrt() * precision.limbs() as f64 / 2.0);
    SingularValues {
        values: graded_singular_values(left, &pivots, &right, threads),
        noise: (rounding + neglected) * ((rows * columns) as f64).sqrt(),
    }
}
