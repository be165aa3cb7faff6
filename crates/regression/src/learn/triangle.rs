//! A Cholesky factor whose upper half is never touched, and so never given memory.
//!
//! The page faults of that half would take a tenth of an exact fit's time.

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Error, Mat, MatMut, MatRef, add_gram, solve_lower};

use super::kernel::{Kernel, point};

/// Columns that are eliminated together.
const PANEL: usize = 256;
/// Columns of the inverse that are found together, if the matrix is small.
const NARROW: usize = 48;
/// Doubles in a cache line. Each column starts on one.
const LINE: usize = 8;

pub(super) struct Triangle {
    buffer: Vec<f64>,
    start: usize,
    size: usize,
}

impl Triangle {
    /// Factors A = K + diag(ridge / weights), for the kernel matrix K of some points.
    pub fn factor(
        points: &Mat<f64>,
        kernel: &Kernel,
        ridge: f64,
        weights: &[f64],
        threads: Threads,
    ) -> Result<Self, Error> {
        let size = points.nrows();
        let stride = size.next_multiple_of(LINE);
        let mut buffer = vec![0.0; stride * size + LINE];
        let start = buffer.as_ptr().align_offset(LINE * size_of::<f64>());
        let mut columns: Vec<&mut [f64]> = buffer[start..].chunks_mut(stride).take(size).collect();
        threads.for_each(&mut columns, |j, entries| {
            kernel.column(points, j, &point(points, j), &mut entries[j..size]);
            entries[j] += ridge / weights[j];
        });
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

    /// The diagonal of A⁻¹.
    pub fn inverse_diagonal(&self, threads: Threads) -> Vec<f64> {
        let width = (self.size / 16).clamp(NARROW, PANEL);
        let parts = threads.map(self.size.div_ceil(width), |panel| {
            let start = panel * width;
            let mut columns = Mat::<f64>::identity(self.size - start, width.min(self.size - start));
            solve_lower(self.lower().get(start.., start..), columns.as_mut(), Threads::One);
            columns.col_iter().map(|column| column.squared_norm_l2()).collect::<Vec<f64>>()
        });
        parts.concat()
    }

    /// The lower triangle of A⁻¹ = L⁻ᵀL⁻¹. Working in panels skips the zeros of L⁻¹.
    pub fn inverse(&self) -> Mat<f64> {
        let panels = (0..self.size).step_by(NARROW).map(|start| (start, self.size.min(start + NARROW)));
        let (mut root, mut inverse) = (Mat::identity(self.size, self.size), Mat::zeros(self.size, self.size));
        for (start, end) in panels.clone() {
            solve_lower(self.lower().get(start.., start..), root.get_mut(start.., start..end), Threads::One);
        }
        for (start, end) in panels {
            add_gram(inverse.get_mut(..end, ..end), 1.0, root.get(start..end, ..end), Threads::One);
        }
        inverse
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
