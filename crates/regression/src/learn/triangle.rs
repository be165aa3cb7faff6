//! A Cholesky factor whose upper half is never touched, and so never given memory.
//!
//! The page faults of that half would take a tenth of an exact fit's time.

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Error, MatMut, MatRef, add_gram, solve_lower};

/// Columns that are eliminated together.
const PANEL: usize = 256;
/// Doubles in a cache line. Each column starts on one.
const LINE: usize = 8;

pub(super) struct Triangle {
    buffer: Vec<f64>,
    start: usize,
    size: usize,
}

impl Triangle {
    /// Factors the matrix whose column j, from the diagonal down, `column(j, …)` writes.
    pub fn factor(
        size: usize,
        column: impl Fn(usize, &mut [f64]) + Sync,
        threads: Threads,
    ) -> Result<Self, Error> {
        let stride = size.next_multiple_of(LINE);
        let mut buffer = vec![0.0; stride * size + LINE];
        let start = buffer.as_ptr().align_offset(LINE * size_of::<f64>());
        let mut columns: Vec<&mut [f64]> = buffer[start..].chunks_mut(stride).take(size).collect();
        threads.for_each(&mut columns, |j, entries| column(j, &mut entries[j..size]));
        let mut rest =
            MatMut::from_column_major_slice_mut(&mut buffer[start..][..stride * size], stride, size)
                .subrows_mut(0, size);
        while rest.ncols() > 0 {
            let width = PANEL.min(rest.ncols());
            let (mut corner, _, mut below, mut later) = rest.split_at_mut(width, width);
            let factor = Cholesky::new(corner.to_owned(), Threads::One)?;
            corner.copy_from(factor.lower());
            solve_lower(factor.lower(), below.as_mut().transpose_mut(), threads);
            add_gram(later.as_mut(), -1.0, below.transpose(), threads);
            rest = later;
        }
        Ok(Self { buffer, start, size })
    }

    /// L.
    pub fn lower(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice_with_stride(
            &self.buffer[self.start..],
            self.size,
            self.size,
            self.size.next_multiple_of(LINE),
        )
    }
}
