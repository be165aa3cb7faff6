//! The remedies for ill-conditioning that close RFM Section 5.
//!
//! A partition of unity changes the space: see [`Patches`]. The other three change the unknowns of a
//! collocation [`System`], from c to y with c = P y. Matrices are dense: these routines measure what
//! a remedy does to a spectrum and to LSQR, and make no use of the sparsity that it also brings.

mod patches;

pub use patches::Patches;

use rflab_core::dense::{self, Mat, MatMut, add_product, product, solve_upper};
use rflab_core::random::Stream;
use rflab_core::require;
use rflab_core::{Threads, krylov};

use super::columns::{beside, columns_of};
use super::independent::Independent;
use super::{Error, Factor, Functions, MOST_FUNCTIONS};
use crate::geometry::points::Grid;
use crate::geometry::{BoundaryPoint, Point, Shape};
use crate::problem::{Problem, Row};

/// The entries in each column of a sketch.
const SKETCH_ENTRIES: usize = 8;
/// The most entries of a collocation matrix.
const MOST_ENTRIES: f64 = 1e8;

/// The least-squares problem A P y ≈ b.
#[derive(Clone, Debug)]
pub struct System {
    matrix: Mat<f64>,
    data: Vec<f64>,
    /// P, unless it is the identity.
    preconditioner: Option<Mat<f64>>,
}

/// What LSQR did.
#[derive(Clone, Debug)]
pub struct Descent {
    /// Step counts that grow geometrically and end with the last, each with its coefficients c.
    pub iterates: Vec<(usize, Vec<f64>)>,
    /// Whether the last step met the tolerance.
    pub converged: bool,
}

impl System {
    /// Collocation on a box: at the centres of `steps` cells along each axis, and of their sides on
    /// the boundary. The squared residual is the midpoint rule for the loss (4.2) with s = 0.
    pub fn collocate(
        problem: &Problem,
        space: &dyn Functions,
        steps: usize,
        penalty: f64,
    ) -> Result<Self, Error> {
        let (bounds, dim) = (problem.domain.bounds(), problem.domain.dim());
        require(
            matches!(problem.domain.parts(), [part] if matches!(part.shape, Shape::Box { .. })),
            "even collocation needs a box",
        )?;
        require(penalty > 0.0 && penalty.is_finite(), "the boundary penalty must be positive")?;
        let cells = (steps as f64).powi(dim as i32);
        require(cells >= space.size() as f64, "collocation needs more points than functions")?;
        let limits =
            format!("collocation takes {MOST_FUNCTIONS} functions and {MOST_ENTRIES:e} entries at most");
        require(space.size() <= MOST_FUNCTIONS && cells * space.size() as f64 <= MOST_ENTRIES, limits)?;

        let sides: Point = bounds.half_widths().map(|half| 2.0 * half / steps as f64);
        let volume: f64 = sides[..dim].iter().product();
        let (mut points, mut rows, mut data) = (Vec::new(), Vec::new(), Vec::new());
        let grid = Grid::new(bounds, steps);
        for place in grid.indices() {
            let center = grid.center(place);
            let mut add = |x: Point, row: Row, value: f64, weight: f64| {
                points.push(x);
                rows.push(row.scaled(weight.sqrt()));
                data.push(value * weight.sqrt());
            };
            add(center, problem.interior_row(center)?, problem.source_at(center)?, volume);
            for piece in (0..2 * dim).filter(|piece| place[piece / 2] == piece % 2 * (steps - 1)) {
                let (x, normal) = problem.domain.pieces()[piece].surface.nearest(center);
                let point = BoundaryPoint { piece, x, normal };
                add(
                    x,
                    problem.condition_row(point)?,
                    problem.condition_value(point)?,
                    penalty * volume / sides[piece / 2],
                );
            }
        }
        Ok(Self { matrix: space.rows(&points, &rows), data, preconditioner: None })
    }

    /// The same problem in the unknowns y, where the present ones are P y.
    pub fn preconditioned(&self, p: Mat<f64>) -> Self {
        let matrix = product(self.matrix.as_ref(), p.as_ref(), Threads::One);
        let whole =
            self.preconditioner.as_ref().map(|first| product(first.as_ref(), p.as_ref(), Threads::One));
        Self { matrix, data: self.data.clone(), preconditioner: Some(whole.unwrap_or(p)) }
    }

    /// Local filtering: the P that keeps, of each group, the columns whose pivots in a rank-revealing
    /// QR factorisation are above `cut_off` times the first.
    pub fn filter(&self, groups: &[Vec<usize>], cut_off: f64) -> Result<Mat<f64>, Error> {
        let mut kept = Vec::new();
        for group in groups {
            kept.extend(Independent::of(self.local(group), cut_off)?.columns.iter().map(|&j| group[j]));
        }
        Ok(Mat::from_fn(self.matrix.ncols(), kept.len(), |i, j| f64::from(i == kept[j])))
    }

    /// Additive Schwarz: a P with P Pᵀ = Σ (AᵢᵀAᵢ)⁻¹, where Aᵢ is the columns of group i, less those
    /// that `cut_off` finds dependent. LSQR on A P is the preconditioned conjugate gradient method.
    pub fn schwarz(&self, groups: &[Vec<usize>], cut_off: f64) -> Result<Mat<f64>, Error> {
        let (mut sum, mut used) = (Factor::empty(self.matrix.ncols()), vec![false; self.matrix.ncols()]);
        for group in groups {
            let inverse = inverse_factor(self.local(group), cut_off)?;
            let mut rows = Mat::zeros(inverse.ncols(), self.matrix.ncols());
            group
                .iter()
                .enumerate()
                .for_each(|(i, &j)| rows.col_mut(j).copy_from(inverse.row(i).transpose()));
            used.iter_mut().zip(rows.col_iter()).for_each(|(used, column)| *used |= column.norm_max() > 0.0);
            sum.qr_update(rows);
        }
        let kept: Vec<usize> = (0..used.len()).filter(|&j| used[j]).collect();
        Ok(columns_of(&sum.triangle().transpose().to_owned(), &kept))
    }

    /// The sketched preconditioner: P = R⁻¹ for the pivoted QR factors of S A, where S is a sparse
    /// matrix of random signs with this many rows. Pivots under `cut_off` times the first are left out.
    pub fn sketch(&self, rows: usize, cut_off: f64, stream: &mut Stream) -> Result<Mat<f64>, Error> {
        require(rows > 0, "a sketch needs rows")?;
        let size = (SKETCH_ENTRIES as f64).sqrt().recip();
        let entries: Vec<[(usize, f64); SKETCH_ENTRIES]> = self
            .data
            .iter()
            .map(|_| std::array::from_fn(|_| (stream.index(rows), size * stream.sign())))
            .collect();
        let mut sketch = Mat::zeros(rows, self.matrix.ncols());
        for j in 0..sketch.ncols() {
            let sums = sketch.col_as_slice_mut(j);
            for (value, entries) in self.matrix.col_as_slice(j).iter().zip(&entries) {
                entries.iter().for_each(|&(i, sign)| sums[i] += sign * value);
            }
        }
        inverse_factor(sketch, cut_off)
    }

    /// The columns of a group, without the rows in which they all vanish.
    fn local(&self, group: &[usize]) -> Mat<f64> {
        let touched = |&i: &usize| group.iter().any(|&j| self.matrix[(i, j)] != 0.0);
        let rows: Vec<usize> = (0..self.matrix.nrows()).filter(touched).collect();
        Mat::from_fn(rows.len(), group.len(), |i, j| self.matrix[(rows[i], group[j])])
    }

    /// The singular values of A P, descending, and the coefficients c that a direct solve finds.
    pub fn factorise(&self) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let size = self.matrix.ncols();
        let factor = Factor::of_matrix(beside(&self.matrix, dense::column(&self.data)).as_ref());
        let values = dense::singular_values(factor.leading(size).triangle())?;
        Ok((values, self.coefficients(factor.nearest(size).col_as_slice(0))))
    }

    /// Runs LSQR from zero, as [`krylov::lsqr`] does.
    pub fn descend(&self, tolerance: f64, most_steps: usize) -> Descent {
        let times = |transposed: bool| {
            move |x: &[f64], y: &mut [f64]| {
                let matrix = if transposed { self.matrix.transpose() } else { self.matrix.as_ref() };
                y.fill(0.0);
                let y = MatMut::from_column_major_slice_mut(y, matrix.nrows(), 1);
                add_product(y, 1.0, matrix, dense::column(x), Threads::One);
            }
        };
        let (mut iterates, mut next) = (Vec::new(), 1);
        let mut watch = |step: usize, y: &[f64]| {
            if step == next {
                iterates.push((step, self.coefficients(y)));
                next += 1 + next / 2;
            }
        };
        let stop = krylov::Stop { tolerance, most_steps };
        let last = krylov::lsqr(
            self.matrix.ncols(),
            &mut times(false),
            &mut times(true),
            &self.data,
            stop,
            &mut watch,
        );
        iterates.retain(|iterate| iterate.0 < last.iterations);
        iterates.push((last.iterations, self.coefficients(&last.solution)));
        Descent { iterates, converged: last.converged }
    }

    fn coefficients(&self, y: &[f64]) -> Vec<f64> {
        self.preconditioner.as_ref().map_or_else(|| y.to_vec(), |p| dense::apply(p.as_ref(), y))
    }
}

/// The P that makes the columns of A P an orthonormal basis of A's numerical range.
fn inverse_factor(a: Mat<f64>, cut_off: f64) -> Result<Mat<f64>, Error> {
    let (size, Independent { columns, triangle }) = (a.ncols(), Independent::of(a, cut_off)?);
    let mut inverse = Mat::identity(columns.len(), columns.len());
    solve_upper(triangle.as_ref(), inverse.as_mut(), Threads::One);
    let mut p = Mat::zeros(size, columns.len());
    columns.iter().zip(inverse.row_iter()).for_each(|(&i, row)| p.row_mut(i).copy_from(row));
    Ok(p)
}
