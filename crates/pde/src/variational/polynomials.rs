//! Polynomials: a trial space that is not random, for reference values.

use rflab_core::dense::Mat;

use super::functions::{Functions, from_partials};
use crate::geometry::{Bounds, Domain, Point};
use crate::problem::Row;

/// Products of Legendre polynomials, orthonormal on the box around a domain, in ascending total degree.
#[derive(Clone, Debug)]
pub struct Polynomials {
    bounds: Bounds,
    dim: usize,
    degree: usize,
    indices: Vec<[usize; 3]>,
}

impl Polynomials {
    /// All those of at most this total degree. The first is a constant.
    pub fn new(domain: &Domain, degree: usize) -> Self {
        let dim = domain.dim();
        let most = |axis: usize, room: usize| if axis < dim { room } else { 0 };
        let of_degree = |n: usize| {
            (0..=most(2, n)).flat_map(move |k| (0..=most(1, n - k)).map(move |j| [n - j - k, j, k]))
        };
        Self { bounds: domain.bounds(), dim, degree, indices: (0..=degree).flat_map(of_degree).collect() }
    }

    /// The place in the list of the polynomial with these degrees along the axes.
    pub fn position(&self, degrees: &[usize]) -> Option<usize> {
        self.indices.iter().position(|index| index[..self.dim] == *degrees)
    }

    /// The polynomial of degree n along one axis in column n, and its first two derivatives.
    fn tables(&self, axis: usize, points: &[Point]) -> [Mat<f64>; 3] {
        let mut tables = [0; 3].map(|_| Mat::zeros(points.len(), self.degree + 1));
        let (middle, slope) = (self.bounds.center()[axis], self.bounds.half_widths()[axis].recip());
        for (i, x) in points.iter().enumerate() {
            let t = (x[axis] - middle) * slope;
            let (mut last, mut now) = ([0.0; 3], [1.0, 0.0, 0.0]);
            for n in 0..=self.degree {
                let (scale, ratio) = (((n as f64 + 0.5) * slope).sqrt(), n as f64 / (n + 1) as f64);
                (0..3).for_each(|order| tables[order][(i, n)] = scale * now[order]);
                let times_t = [t * now[0], t * now[1] + slope * now[0], t * now[2] + 2.0 * slope * now[1]];
                (last, now) =
                    (now, [0, 1, 2].map(|order| (1.0 + ratio) * times_t[order] - ratio * last[order]));
            }
        }
        tables
    }
}

impl Functions for Polynomials {
    fn size(&self) -> usize {
        self.indices.len()
    }

    fn rows(&self, points: &[Point], rows: &[Row]) -> Mat<f64> {
        from_partials(self.size(), points, rows, |points| {
            let tables: Vec<_> = (0..self.dim).map(|axis| self.tables(axis, points)).collect();
            move |axes: &[usize]| {
                let mut result = Mat::ones(tables[0][0].nrows(), self.size());
                for (axis, tables) in tables.iter().enumerate() {
                    let table = &tables[axes.iter().filter(|&&other| other == axis).count()];
                    for (j, index) in self.indices.iter().enumerate() {
                        let factors = table.col_as_slice(index[axis]);
                        result
                            .col_as_slice_mut(j)
                            .iter_mut()
                            .zip(factors)
                            .for_each(|(x, factor)| *x *= factor);
                    }
                }
                result
            }
        })
    }
}
