//! Quadrature and differentiation on a domain that is the image of a product of intervals and circles.
//!
//! A *grid function* is a column of values at the nodes. It stands for their interpolant, so every
//! column, even one of rounding noise, has a gradient and a trace that obey Green's formula.

mod axis;
mod chart;
mod face;

pub use face::Face;

use rflab_core::dense::Mat;
use rflab_core::require;
use rflab_core::statistics::largest;

use super::columns::{combine, scale_rows};
use super::{Error, Functions};
use crate::geometry::{Domain, Point};
use axis::{Axis, apply_along};
use chart::{Chart, Frame};

/// A function is resolved when its highest modes are under this fraction of its largest value.
const RESOLVED: f64 = 3e-14;
/// The most nodes along one axis.
const MOST_ALONG: usize = 2001;
/// The most nodes in all.
const MOST_NODES: usize = 200_000;

/// Gauss and trapezoidal nodes in an interval, a box, a disc, a ball or a star-shaped curve.
///
/// Polar axes are the radius, then the latitude in a ball, then the turn. The first runs fastest.
#[derive(Clone, Debug)]
pub struct Grid {
    axes: Vec<Axis>,
    points: Vec<Point>,
    weights: Vec<f64>,
    /// At each node, the gradient of each of the chart's coordinates.
    gradients: Vec<[Point; 3]>,
    faces: Vec<Face>,
}

impl Grid {
    /// The grid with this many nodes along each axis. An even count of turns is raised by one.
    pub fn new(domain: &Domain, counts: &[usize]) -> Result<Self, Error> {
        require(counts.len() == domain.dim(), "a grid needs one count for each dimension")?;
        let limits =
            format!("a grid has 1 to {MOST_ALONG} nodes along an axis, and {MOST_NODES} at most in all");
        require(within_limits(counts), limits)?;
        Ok(Self::on(&Chart::of(domain)?, domain.pieces().len(), counts))
    }

    /// About the smallest grid that interpolates all these functions to rounding. It then integrates
    /// their products to rounding too.
    pub fn resolving(domain: &Domain, functions: &[&dyn Functions]) -> Result<Self, Error> {
        let (chart, mut counts) = (Chart::of(domain)?, vec![9; domain.dim()]);
        // Far from the origin, the rounding of the nodes themselves is noise in the values.
        let allowed = RESOLVED * (domain.bounds().reach() / (4.0 * domain.bounds().radius())).max(1.0);
        while within_limits(&counts) {
            let grid = Self::on(&chart, domain.pieces().len(), &counts);
            let tails = grid.tails(&functions.values(&grid.points));
            if tails.iter().all(|&tail| tail <= allowed) {
                return Ok(grid);
            }
            for (count, tail) in counts.iter_mut().zip(tails) {
                *count += match tail {
                    _ if tail <= allowed => 0,
                    _ if tail <= 1e-9 => 1 + *count / 12,
                    _ => *count / 3,
                };
            }
        }
        Err(Error::Unresolved)
    }

    fn on(chart: &Chart, pieces: usize, counts: &[usize]) -> Self {
        let axis = |(&periodic, &count)| if periodic { Axis::periodic(count) } else { Axis::gauss(count) };
        let axes: Vec<Axis> = chart.periodic().iter().zip(counts).map(axis).collect();
        let faces = (0..pieces).map(|piece| Face::new(chart, &axes, piece)).collect();
        let (mut points, mut weights, mut all_gradients) = (Vec::new(), Vec::new(), Vec::new());
        for (xi, weight) in tensor_rule(&axes, None) {
            let Frame { x, gradients, volume } = chart.at(xi);
            points.push(x);
            weights.push(weight * volume);
            all_gradients.push(gradients);
        }
        Self { axes, points, weights, gradients: all_gradients, faces }
    }

    /// For each axis, the largest of the highest modes over the largest value of its column.
    fn tails(&self, values: &Mat<f64>) -> Vec<f64> {
        let sizes: Vec<f64> =
            values.col_iter().map(|column| column.norm_max().max(f64::MIN_POSITIVE)).collect();
        let tail = |axis: usize| {
            let modes = apply_along(self.axes[axis].tail.as_ref(), stride(&self.axes, axis), values);
            let fractions = modes.col_iter().zip(&sizes).map(|(column, size)| column.norm_max() / size);
            if modes.is_all_finite() { largest(fractions.chain([0.0])) } else { f64::INFINITY }
        };
        (0..self.dim()).map(tail).collect()
    }

    /// The number of coordinates.
    pub fn dim(&self) -> usize {
        self.axes.len()
    }

    /// The number of nodes along each axis.
    pub fn counts(&self) -> Vec<usize> {
        self.axes.iter().map(Axis::count).collect()
    }

    /// The nodes, which all lie inside the domain.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The positive weight of each node.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// A rule for each piece of the boundary, in the domain's order.
    pub fn faces(&self) -> &[Face] {
        &self.faces
    }

    /// The mean of a grid function.
    pub fn mean(&self, values: &[f64]) -> f64 {
        self.weights.iter().zip(values).map(|(weight, value)| weight * value).sum::<f64>()
            / self.weights.iter().sum::<f64>()
    }

    /// The L² distance of a grid function from another, over the other's norm.
    pub fn relative_distance(&self, values: &[f64], other: &[f64]) -> f64 {
        let gaps: Vec<f64> = values.iter().zip(other).map(|(x, y)| (x - y) * (x - y)).collect();
        (self.mean(&gaps) / self.mean(&other.iter().map(|y| y * y).collect::<Vec<_>>())).sqrt()
    }

    /// The derivatives of grid functions along each coordinate of space.
    pub fn gradient(&self, values: &Mat<f64>) -> Vec<Mat<f64>> {
        let along = |(place, axis): (usize, &Axis)| {
            apply_along(axis.derivative.as_ref(), stride(&self.axes, place), values)
        };
        let mut slopes: Vec<_> = self.axes.iter().enumerate().map(along).collect();
        let is_aligned =
            |node: &[Point; 3]| (0..3).all(|place| (0..3).all(|k| k == place || node[place][k] == 0.0));
        if !self.gradients.iter().all(is_aligned) {
            return (0..self.dim())
                .map(|k| combine(&slopes, |node, place| self.gradients[node][place][k]))
                .collect();
        }
        // In a box, each axis of the grid is one of space.
        for (k, slopes) in slopes.iter_mut().enumerate() {
            scale_rows(slopes, self.gradients.iter().map(|node| node[k][k]));
        }
        slopes
    }
}

fn within_limits(counts: &[usize]) -> bool {
    counts.iter().all(|count| (1..=MOST_ALONG).contains(count))
        && counts.iter().product::<usize>() <= MOST_NODES
}

fn stride(axes: &[Axis], axis: usize) -> usize {
    axes[..axis].iter().map(Axis::count).product()
}

/// The nodes and weights of the product rule, with one coordinate perhaps held at a value.
fn tensor_rule(axes: &[Axis], held: Option<(usize, f64)>) -> Vec<(Point, f64)> {
    let mut rule = vec![([0.0; 3], 1.0)];
    for (place, axis) in axes.iter().enumerate() {
        let factors: Vec<(f64, f64)> = match held {
            Some((fixed, value)) if fixed == place => vec![(value, 1.0)],
            _ => axis.rule.iter().collect(),
        };
        let extend = |&(node, factor): &(f64, f64)| {
            rule.iter().map(move |&(mut xi, weight): &(Point, f64)| {
                xi[place] = node;
                (xi, weight * factor)
            })
        };
        rule = factors.iter().flat_map(extend).collect();
    }
    rule
}
