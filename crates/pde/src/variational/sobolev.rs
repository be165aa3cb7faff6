//! The norms of L², H¹ and H² on the span of some functions.

use rflab_core::dense::Mat;

use super::factor::BLOCK;
use super::functions::{partial, partials};
use super::{Factor, Functions, Grid};
use crate::problem::Row;

impl Factor {
    /// The norms of L², H¹ and H². Each counts a mixed derivative once.
    pub fn sobolev(grid: &Grid, functions: &[&dyn Functions]) -> [Self; 3] {
        let (mut factor, spanning) = (Self::empty(functions.size()), Spanning::new(grid, functions));
        [0, 1, 2].map(|order| {
            for (place, axes) in partials(grid.dim()).enumerate().filter(|(_, axes)| axes.len() == order) {
                match &spanning {
                    Some(spanning) => factor.qr_update(spanning.coordinates(place)),
                    None => factor
                        .add_in_l2(grid, &functions.iter().map(|&list| (list, axes)).collect::<Vec<_>>()),
                }
            }
            factor.clone()
        })
    }

    /// Adds the square of the L² norm, on these partial derivatives of some lists, one after another.
    fn add_in_l2(&mut self, grid: &Grid, lists: &[(&dyn Functions, &[usize])]) {
        for (points, weights) in grid.points().chunks(BLOCK).zip(grid.weights().chunks(BLOCK)) {
            let (mut block, mut start) = (Mat::zeros(points.len(), self.triangle().ncols()), 0);
            for (list, axes) in lists {
                let rows: Vec<Row> =
                    weights.iter().map(|weight| partial(axes).scaled(weight.sqrt())).collect();
                block.subcols_mut(start, list.size()).copy_from(list.rows(points, &rows));
                start += list.size();
            }
            self.qr_update(block);
        }
    }
}

/// Functions of which every partial derivative is a multiple. Cosines and sines are such for their own,
/// so one pass over the grid serves all their derivatives.
struct Spanning {
    in_l2: Factor,
    /// For each partial derivative and each function: which of these it is a multiple of, and the factor.
    multiples: Vec<Vec<(usize, f64)>>,
}

impl Spanning {
    /// `None` if it takes so many that a pass for each derivative is quicker.
    fn new(grid: &Grid, functions: &[&dyn Functions]) -> Option<Self> {
        let (mut lists, mut size) = (Vec::new(), 0);
        let mut multiples = vec![Vec::new(); partials(grid.dim()).count()];
        for &list in functions {
            let start = size;
            for (axes, multiples) in partials(grid.dim()).zip(&mut multiples) {
                match list.as_multiples(axes).filter(|_| !axes.is_empty()) {
                    Some(own) => multiples.extend(own.into_iter().map(|(j, factor)| (start + j, factor))),
                    None => {
                        multiples.extend((size..size + list.size()).map(|j| (j, 1.0)));
                        lists.push((list, axes));
                        size += list.size();
                    }
                }
            }
        }
        // A pass takes the square of the columns for each row.
        let (nodes, passes, count) = (grid.points().len(), multiples.len(), functions.size());
        (nodes * size * size + passes * size * count * count < passes * nodes * count * count).then(|| {
            let mut in_l2 = Factor::empty(size);
            in_l2.add_in_l2(grid, &lists);
            Self { in_l2, multiples }
        })
    }

    /// One partial derivative of each function, in an orthonormal basis.
    fn coordinates(&self, partial: usize) -> Mat<f64> {
        let (triangle, multiples) = (self.in_l2.triangle(), &self.multiples[partial]);
        Mat::from_fn(triangle.nrows(), multiples.len(), |i, j| multiples[j].1 * triangle[(i, multiples[j].0)])
    }
}
