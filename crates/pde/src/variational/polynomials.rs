//! Polynomials: a trial space that is not random, for reference values.

use rflab_core::Threads;
use rflab_core::dense::{Mat, column, product};
use rflab_spectra::operator::LegendreBasis;

use super::functions::{Functions, from_partials};
use crate::geometry::{Bounds, Domain, Point};
use crate::problem::Row;

/// Products of Legendre polynomials, orthonormal on the box around a domain, in ascending total degree.
#[derive(Clone, Debug)]
pub struct Polynomials {
    bounds: Bounds,
    /// Those of one variable on (−1, 1), and the matrix that differentiates them.
    line: LegendreBasis,
    derivative: Mat<f64>,
    /// For each product, the places of its factors in `line`.
    factors: Vec<Vec<usize>>,
}

impl Polynomials {
    /// All those of at most this total degree. The first is a constant.
    pub fn new(domain: &Domain, degree: usize) -> Self {
        let [line, products] = [1, domain.dim()].map(|dim| LegendreBasis::new(dim, degree, 1.0));
        let mut indices: Vec<&[usize]> = (0..products.size()).map(|k| products.index(k)).collect();
        indices.sort_by_key(|index| index.iter().sum::<usize>());
        let factors = indices.iter().map(|index| places(&line, index)).collect();
        Self { bounds: domain.bounds(), derivative: line.derivative(0), line, factors }
    }

    /// The place in the list of the polynomial with these degrees along the axes.
    pub fn position(&self, degrees: &[usize]) -> Option<usize> {
        let wanted = places(&self.line, degrees);
        self.factors.iter().position(|factors| *factors == wanted)
    }

    /// The polynomials along one axis, and their first two derivatives.
    fn tables(&self, axis: usize, points: &[Point]) -> [Mat<f64>; 3] {
        let (middle, slope) = (self.bounds.center()[axis], self.bounds.half_widths()[axis].recip());
        let scaled: Vec<f64> = points.iter().map(|x| (x[axis] - middle) * slope).collect();
        let derive =
            |table: &Mat<f64>| slope * product(table.as_ref(), self.derivative.as_ref(), Threads::One);
        let values = slope.sqrt() * self.line.values(column(&scaled));
        let first = derive(&values);
        let second = derive(&first);
        [values, first, second]
    }
}

/// Where the polynomials of these degrees stand in a basis of one variable.
fn places(line: &LegendreBasis, degrees: &[usize]) -> Vec<usize> {
    degrees.iter().filter_map(|&n| (0..line.size()).find(|&k| line.index(k) == [n])).collect()
}

impl Functions for Polynomials {
    fn size(&self) -> usize {
        self.factors.len()
    }

    fn rows(&self, points: &[Point], rows: &[Row]) -> Mat<f64> {
        from_partials(self.size(), points, rows, |points| {
            let tables: Vec<_> = (0..self.factors[0].len()).map(|axis| self.tables(axis, points)).collect();
            move |axes: &[usize]| {
                let mut result = Mat::ones(tables[0][0].nrows(), self.size());
                for (axis, tables) in tables.iter().enumerate() {
                    let table = &tables[axes.iter().filter(|&&other| other == axis).count()];
                    for (j, index) in self.factors.iter().enumerate() {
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
