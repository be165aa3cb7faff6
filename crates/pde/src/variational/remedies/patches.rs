//! Features that a partition of unity confines to overlapping patches.

use std::ops::Range;

use rflab_core::dense::Mat;
use rflab_core::require;
use rflab_features::Features;

use crate::geometry::{Bounds, Domain, Point, difference, dot, point};
use crate::problem::Row;
use crate::variational::{Error, Functions};

/// A function's value and first two derivatives along one axis.
type Jet = [f64; 3];

/// The box around a domain, cut into equal cells. Each has its own features, about its own centre,
/// times a window. The windows have three continuous derivatives, and add up to 1.
#[derive(Clone, Debug)]
pub struct Patches {
    bounds: Bounds,
    dim: usize,
    cells: usize,
    width: f64,
    features: Vec<Features>,
}

impl Patches {
    /// Takes `cells` cells along each axis, with windows `width` cells wide, and calls `draw` once
    /// for each. Every call must give as many functions.
    pub fn new(
        domain: &Domain,
        cells: usize,
        width: f64,
        draw: impl FnMut() -> Features,
    ) -> Result<Self, Error> {
        require((1..=100).contains(&cells), "a partition has 1 to 100 cells along an axis")?;
        require(width > 1.0 && width.is_finite(), "windows must be more than one cell wide, to overlap")?;
        let features: Vec<_> = std::iter::repeat_with(draw).take(cells.pow(domain.dim() as u32)).collect();
        require(features.iter().all(|own| own.size() == features[0].size()), "patches must be of one size")?;
        Ok(Self { bounds: domain.bounds(), dim: domain.dim(), cells, width, features })
    }

    /// The functions of each cube of `side` cells along every axis. For a side of 1, of each patch.
    pub fn groups(&self, side: usize) -> Vec<Vec<usize>> {
        let (side, patches) = (side.min(self.cells), 0..self.features.len());
        let fits = |&corner: &usize| self.place(corner).all(|low| low + side <= self.cells);
        let group = |corner: usize| {
            let near = |&patch: &usize| {
                self.place(patch).zip(self.place(corner)).all(|(i, low)| (low..low + side).contains(&i))
            };
            patches.clone().filter(near).flat_map(|patch| self.functions_of(patch)).collect()
        };
        patches.clone().filter(fits).map(group).collect()
    }

    fn functions_of(&self, patch: usize) -> Range<usize> {
        let size = self.features[0].size();
        patch * size..(patch + 1) * size
    }

    /// A patch's cell along each axis.
    fn place(&self, patch: usize) -> impl Iterator<Item = usize> {
        (0..self.dim as u32).map(move |axis| patch / self.cells.pow(axis) % self.cells)
    }

    /// The window of a cell along one axis: its bump (1 − t²)⁴ over the sum of all bumps.
    fn window(&self, axis: usize, cell: usize, x: f64) -> Jet {
        let step = 2.0 * self.bounds.half_widths()[axis] / self.cells as f64;
        let slope = 2.0 / (self.width * step);
        let bump = |cell: usize| {
            let t = slope * (x - self.bounds.min[axis] - (cell as f64 + 0.5) * step);
            let q = (1.0 - t * t).max(0.0);
            [q.powi(4), -8.0 * slope * t * q.powi(3), slope * slope * q * q * (48.0 * t * t - 8.0 * q)]
        };
        let (own, sum) =
            (bump(cell), [0, 1, 2].map(|k| (0..self.cells).map(|cell| bump(cell)[k]).sum::<f64>()));
        let value = own[0] / sum[0];
        let first = (own[1] - value * sum[1]) / sum[0];
        [value, first, (own[2] - 2.0 * first * sum[1] - value * sum[2]) / sum[0]]
    }

    /// The functional v ↦ row(window · v), by Leibniz's rule, where the window is not zero.
    fn through_window(&self, patch: usize, x: Point, row: &Row) -> Option<Row> {
        let mut jets = [[1.0, 0.0, 0.0]; 3];
        self.place(patch).enumerate().for_each(|(axis, cell)| jets[axis] = self.window(axis, cell, x[axis]));
        let derivative = |axes: &[usize]| -> f64 {
            (0..3).map(|axis| jets[axis][axes.iter().filter(|&&other| other == axis).count()]).product()
        };
        let (window, gradient) = (derivative(&[]), [0, 1, 2].map(|i| derivative(&[i])));
        (window > 0.0).then(|| {
            let mut result = row.scaled(window);
            for i in 0..3 {
                result.value += row.gradient[i] * gradient[i]
                    + dot(row.hessian[i], [0, 1, 2].map(|j| derivative(&[i, j])));
                result.gradient[i] += 2.0 * dot(row.hessian[i], gradient);
            }
            result
        })
    }
}

impl Functions for Patches {
    fn size(&self) -> usize {
        self.features.len() * self.features[0].size()
    }

    fn rows(&self, points: &[Point], rows: &[Row]) -> Mat<f64> {
        let mut result = Mat::zeros(points.len(), self.size());
        for (patch, features) in self.features.iter().enumerate() {
            let fractions: Vec<f64> =
                self.place(patch).map(|cell| (cell as f64 + 0.5) / self.cells as f64).collect();
            let center = self.bounds.at(point(&fractions));
            let inside = |i: usize| self.through_window(patch, points[i], &rows[i]).map(|row| (i, row));
            let (places, local_rows): (Vec<usize>, Vec<Row>) = (0..points.len()).filter_map(inside).unzip();
            let local_points: Vec<Point> = places.iter().map(|&i| difference(points[i], center)).collect();
            let local = features.rows(&local_points, &local_rows);
            for (j, column) in self.functions_of(patch).zip(local.col_iter()) {
                places.iter().zip(column.iter()).for_each(|(&i, &entry)| result[(i, j)] = entry);
            }
        }
        result
    }
}
