//! The modified Gram–Schmidt process, for vectors that arrive one by one and whose order matters.
//!
//! A pivoted QR would not keep that order, and Householder's would not give each vector as it comes.

use crate::simd::{add_multiple, dot, vectorised};

/// Takes from x its part along each unit vector in turn, and tells `part` the size of each.
///
/// # Panics
/// If the lengths differ.
pub fn orthogonalise<'a>(
    x: &mut [f64],
    units: impl IntoIterator<Item = &'a Vec<f64>>,
    mut part: impl FnMut(f64),
) {
    vectorised(
        #[inline(always)]
        || {
            for unit in units {
                let size = dot(unit, x);
                add_multiple(x, -size, unit);
                part(size);
            }
        },
    );
}

/// Scales x to length 1 unless it is zero, and returns the length that it had.
pub fn normalise(x: &mut [f64]) -> f64 {
    vectorised(
        #[inline(always)]
        || {
            let length = dot(x, x).sqrt();
            if length > 0.0 {
                x.iter_mut().for_each(|entry| *entry /= length);
            }
            length
        },
    )
}

/// The columns of Q in (the vectors so far) = Q R.
#[derive(Clone, Debug, Default)]
pub struct Orthonormal(pub Vec<Vec<f64>>);

impl Orthonormal {
    /// Adds a vector's own direction, unless the space is full, and returns its column of R.
    ///
    /// A second pass restores the orthogonality that cancellation took from the first.
    ///
    /// # Panics
    /// If it is not as long as the others.
    pub fn push(&mut self, mut vector: Vec<f64>) -> Vec<f64> {
        let mut column = vec![0.0; self.0.len()];
        for _ in 0..2 {
            let mut entries = column.iter_mut();
            orthogonalise(&mut vector, &self.0, |part| {
                entries.next().into_iter().for_each(|entry| *entry += part)
            });
        }
        if self.0.len() < vector.len() {
            column.push(normalise(&mut vector));
            self.0.push(vector);
        }
        column
    }
}
