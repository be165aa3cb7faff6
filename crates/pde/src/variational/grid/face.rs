//! A piece of the boundary: its rule, traces on it, and its Sobolev norms.

use rflab_core::Threads;
use rflab_core::dense::{Eigen, Mat, add_gram};
use rflab_core::require;

use super::axis::{Axis, apply_along};
use super::chart::{Chart, scaled};
use super::{stride, tensor_rule};
use crate::geometry::{BoundaryPoint, Point, along, dot};
use crate::variational::columns::combine;
use crate::variational::{Error, MOST_FUNCTIONS};

/// The nodes of a grid on one piece of the boundary. An end of an interval has one, of weight 1.
#[derive(Clone, Debug)]
pub struct Face {
    /// The nodes, with their normals.
    pub nodes: Vec<BoundaryPoint>,
    /// The weight of each node.
    pub weights: Vec<f64>,
    /// Takes the values on a line of the grid to its end on this face.
    end: Mat<f64>,
    stride: usize,
    /// The axes along the face, which are orthogonal in every chart.
    axes: Vec<Axis>,
    /// At each node, the change of each of those coordinates per length.
    rates: Vec<Vec<f64>>,
}

impl Face {
    pub(super) fn new(chart: &Chart, axes: &[Axis], piece: usize) -> Self {
        let (across, end) = chart.side(piece);
        let others = || (0..axes.len()).filter(|&axis| axis != across);
        let length = |vector: Point| dot(vector, vector).sqrt();
        let (mut nodes, mut weights, mut rates) = (Vec::new(), Vec::new(), Vec::new());
        for (xi, weight) in tensor_rule(axes, Some((across, end))) {
            let frame = chart.at(xi);
            let steepness = length(frame.gradients[across]);
            let normal = scaled(frame.gradients[across], end / steepness);
            let tangential = |gradient: Point| length(along(gradient, -dot(gradient, normal), normal));
            nodes.push(BoundaryPoint { piece, x: frame.x, normal });
            weights.push(weight * frame.volume * steepness);
            rates.push(others().map(|axis| tangential(frame.gradients[axis])).collect());
        }
        let (end, stride) = (axes[across].value_at(end), stride(axes, across));
        Self { nodes, weights, end, stride, axes: others().map(|axis| axes[axis].clone()).collect(), rates }
    }

    /// The values of grid functions at this face's nodes.
    pub fn trace(&self, values: &Mat<f64>) -> Mat<f64> {
        apply_along(self.end.as_ref(), self.stride, values)
    }

    /// For each node, the least C with trace² ≤ C Σ valueᵢ² / slackᵢ, summed over its line of the grid.
    pub(in crate::variational) fn trace_constants(&self, slack: &Mat<f64>) -> Mat<f64> {
        let squares = Mat::from_fn(1, self.end.ncols(), |_, j| self.end[(0, j)].powi(2));
        apply_along(squares.as_ref(), self.stride, slack)
    }

    /// The matrix M for which |M g| = ‖(1 − Δ)^(s/2) g‖, with Δ the Laplace–Beltrami operator of this
    /// piece and g the values at its nodes.
    ///
    /// That is the norm of Hˢ on a closed curve or a sphere, and for s < 3/2 on a side of a box.
    pub fn sobolev_rows(&self, s: f64) -> Result<Mat<f64>, Error> {
        let size = self.nodes.len();
        require(
            size <= MOST_FUNCTIONS,
            format_args!("an Hˢ norm takes {MOST_FUNCTIONS} nodes at most on a piece"),
        )?;
        let roots: Vec<f64> = self.weights.iter().map(|weight| weight.sqrt()).collect();
        let orthonormal = Mat::from_fn(size, size, |i, j| if i == j { roots[i].recip() } else { 0.0 });
        let mut stiffness = Mat::zeros(size, size);
        for (place, axis) in self.axes.iter().enumerate() {
            let slopes = apply_along(axis.derivative.as_ref(), stride(&self.axes, place), &orthonormal);
            let weighted = combine(&[slopes], |node, _| roots[node] * self.rates[node][place]);
            add_gram(stiffness.as_mut(), 1.0, weighted.as_ref(), Threads::One);
        }
        let Eigen { values, vectors } = Eigen::new(stiffness.as_ref())?;
        let symbols: Vec<f64> = values.iter().map(|value| (1.0 + value.max(0.0)).powf(s / 2.0)).collect();
        Ok(Mat::from_fn(size, size, |mode, node| symbols[mode] * vectors[(node, mode)] * roots[node]))
    }
}
