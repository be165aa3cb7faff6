//! Finite families of smooth functions: features, known solutions, and sums of them.

use std::sync::Arc;

use rflab_core::Threads;
use rflab_core::dense::{self, Mat, MatRef};
use rflab_features::Features;

use super::Error;
use super::columns::{add_scaled, beside, columns_of};
use crate::geometry::{BoundaryPoint, Point};
use crate::problem::{Condition, Field, Problem, Row};

/// Each partial derivative up to order 2, by its axes, in ascending order of derivative.
const PARTIALS: [&[usize]; 10] =
    [&[], &[0], &[1], &[2], &[0, 0], &[0, 1], &[1, 1], &[0, 2], &[1, 2], &[2, 2]];

/// Points taken at once, so that their derivatives stay in the cache.
const BATCH: usize = 64;

/// A list of functions with two derivatives.
pub trait Functions: Sync {
    /// How many there are.
    fn size(&self) -> usize;

    /// Entry (i, j) is the functional `rows[i]` of function j at `points[i]`.
    fn rows(&self, points: &[Point], rows: &[Row]) -> Mat<f64>;

    /// Entry (i, j) is function j at `points[i]`.
    fn values(&self, points: &[Point]) -> Mat<f64> {
        self.rows(points, &vec![Row::VALUE; points.len()])
    }

    /// If this partial derivative of every function is a multiple of one in the list: its place, and the factor.
    fn as_multiples(&self, _axes: &[usize]) -> Option<Vec<(usize, f64)>> {
        None
    }
}

/// The partial derivatives up to order 2 that this dimension has.
pub(super) fn partials(dim: usize) -> impl Iterator<Item = &'static [usize]> {
    PARTIALS.into_iter().filter(move |axes| axes.iter().all(|&axis| axis < dim))
}

/// The functional that takes one partial derivative.
pub(super) fn partial(axes: &[usize]) -> Row {
    let mut row = Row::default();
    match *axes {
        [] => row.value = 1.0,
        [i] => row.gradient[i] = 1.0,
        [i, j, ..] => {
            row.hessian[i][j] += 0.5;
            row.hessian[j][i] += 0.5;
        }
    }
    row
}

/// What a functional multiplies a partial derivative by.
fn coefficient(row: &Row, axes: &[usize]) -> f64 {
    match *axes {
        [] => row.value,
        [i] => row.gradient[i],
        [i, j, ..] if i == j => row.hessian[i][i],
        [i, j, ..] => row.hessian[i][j] + row.hessian[j][i],
    }
}

/// [`Functions::rows`], from a way to take the partial derivatives at a batch of points.
pub(super) fn from_partials<Partial: Fn(&[usize]) -> Mat<f64>>(
    size: usize,
    points: &[Point],
    rows: &[Row],
    at: impl Fn(&[Point]) -> Partial,
) -> Mat<f64> {
    let mut result = Mat::zeros(points.len(), size);
    for (start, (points, rows)) in (0..).step_by(BATCH).zip(points.chunks(BATCH).zip(rows.chunks(BATCH))) {
        let derivative = at(points);
        for axes in PARTIALS.into_iter().filter(|axes| rows.iter().any(|row| coefficient(row, axes) != 0.0)) {
            add_scaled(&mut result, start, &derivative(axes), rows.iter().map(|row| coefficient(row, axes)));
        }
    }
    result
}

impl Functions for Features {
    fn size(&self) -> usize {
        Features::size(self)
    }

    fn rows(&self, points: &[Point], rows: &[Row]) -> Mat<f64> {
        from_partials(self.size(), points, rows, |points| {
            let coordinates = MatRef::from_row_major_slice(points.as_flattened(), points.len(), 3);
            let jet = self.at(coordinates.subcols(0, self.frequencies().ncols()));
            move |axes: &[usize]| jet.derivative(axes)
        })
    }

    fn as_multiples(&self, axes: &[usize]) -> Option<Vec<(usize, f64)>> {
        Features::as_multiples(self, axes)
    }
}

/// Several lists, one after another.
impl Functions for [&dyn Functions] {
    fn size(&self) -> usize {
        self.iter().map(|list| list.size()).sum()
    }

    fn rows(&self, points: &[Point], rows: &[Row]) -> Mat<f64> {
        let mut result = self.first().map_or(Mat::zeros(points.len(), 0), |list| list.rows(points, rows));
        for list in self.iter().skip(1) {
            result = beside(&result, list.rows(points, rows).as_ref());
        }
        result
    }
}

/// Linear combinations of some functions.
#[derive(Clone, Debug)]
pub struct Sums<Terms> {
    /// The functions.
    pub terms: Terms,
    /// Each column holds the coefficients of one combination.
    pub coefficients: Mat<f64>,
}

impl<Terms: Functions> Functions for Sums<Terms> {
    fn size(&self) -> usize {
        self.coefficients.ncols()
    }

    fn rows(&self, points: &[Point], rows: &[Row]) -> Mat<f64> {
        dense::product(self.terms.rows(points, rows).as_ref(), self.coefficients.as_ref(), Threads::One)
    }
}

/// The functions of a list that stand at some places.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub(super) list: &'a dyn Functions,
    pub(super) places: &'a [usize],
}

impl Functions for Selection<'_> {
    fn size(&self) -> usize {
        self.places.len()
    }

    fn rows(&self, points: &[Point], rows: &[Row]) -> Mat<f64> {
        columns_of(&self.list.rows(points, rows), self.places)
    }
}

/// One function, given by its partial derivatives: `&[]` asks for the value, `&[0, 1]` for ∂²/∂x∂y.
#[derive(Clone)]
pub struct Known(Arc<Derivatives>);

type Derivatives = dyn Fn(Point, &[usize]) -> f64 + Send + Sync;

impl Known {
    /// From its derivatives up to order 2, along the axes that the domain has.
    pub fn new(derivative: impl Fn(Point, &[usize]) -> f64 + Send + Sync + 'static) -> Self {
        Self(Arc::new(derivative))
    }

    /// The problem with the source and the boundary values that make this function its solution.
    pub fn solving(&self, problem: &Problem) -> Result<Problem, Error> {
        let (known, operator) = (self.clone(), problem.clone());
        let source =
            Field::new(move |x| operator.interior_row(x).map_or(f64::NAN, |row| known.apply(x, &row)));
        let mut result = problem.clone().with_source(source);
        for (piece, named) in problem.domain.pieces().iter().enumerate() {
            let (known, operator) = (self.clone(), problem.clone());
            let value = Field::with_normal(move |x, normal| {
                operator
                    .condition_row(BoundaryPoint { piece, x, normal })
                    .map_or(f64::NAN, |row| known.apply(x, &row))
            });
            let condition = match problem.condition(piece)? {
                Condition::Dirichlet(_) => Condition::Dirichlet(value),
                Condition::Neumann(_) => Condition::Neumann(value),
                Condition::Robin { alpha, .. } => Condition::Robin { alpha: alpha.clone(), value },
            };
            result = result.with_condition(&named.name, condition)?;
        }
        Ok(result)
    }

    fn apply(&self, x: Point, row: &Row) -> f64 {
        let terms = PARTIALS.into_iter().map(|axes| (coefficient(row, axes), axes));
        terms.filter(|term| term.0 != 0.0).map(|(coefficient, axes)| coefficient * self.0(x, axes)).sum()
    }
}

impl Functions for Known {
    fn size(&self) -> usize {
        1
    }

    fn rows(&self, points: &[Point], rows: &[Row]) -> Mat<f64> {
        Mat::from_fn(points.len(), 1, |i, _| self.apply(points[i], &rows[i]))
    }
}

/// The function offset + Σⱼ coefficientsⱼ · functionⱼ of a trial space.
#[derive(Clone, Debug)]
pub struct Solution {
    /// One for each function of the space.
    pub coefficients: Vec<f64>,
    /// The constant that makes the mean zero, where the problem leaves a constant free.
    pub offset: f64,
}

impl Solution {
    /// Its values, given the space in which it was found.
    pub fn at(&self, space: &dyn Functions, points: &[Point]) -> Vec<f64> {
        let sums = points
            .chunks(16 * BATCH)
            .flat_map(|points| dense::apply(space.values(points).as_ref(), &self.coefficients));
        sums.map(|sum| sum + self.offset).collect()
    }
}
