//! A quadrature rule for frequencies, whose nodes own cells.

use rflab_core::dense::{Mat, MatRef};
use rflab_core::quadrature::Rule;

/// Tensor Gauss panels in the positive orthant. Each node stands for its 2ᵈ mirror images, and owns
/// a cell whose sides are its weights; the cells tile the orthant up to the last edge.
#[derive(Clone, Debug)]
pub struct FrequencyGrid {
    axis: Rule,
    corners: Vec<f64>,
    nodes: Mat<f64>,
}

impl FrequencyGrid {
    /// Panels of `order` nodes between these edges, which ascend from 0, along each axis.
    pub fn new(dim: usize, edges: &[f64], order: usize) -> Self {
        let axis = Rule::gauss(order).on_panels(edges);
        let corners =
            axis.weights.iter().scan(edges[0], |end, width| Some(std::mem::replace(end, *end + width)));
        let side = axis.nodes.len();
        let nodes = Mat::from_fn(side.pow(dim as u32), dim, |node, k| axis.nodes[place(side, node, k)]);
        Self { corners: corners.collect(), axis, nodes }
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.nodes.nrows()
    }

    /// The nodes, one in each row.
    pub fn nodes(&self) -> MatRef<'_, f64> {
        self.nodes.as_ref()
    }

    /// The coordinates of a node.
    pub fn node(&self, node: usize) -> Vec<f64> {
        self.nodes.row(node).iter().copied().collect()
    }

    /// The rule along one axis. The first coordinate of the nodes runs through it fastest.
    pub fn axis(&self) -> &Rule {
        &self.axis
    }

    /// The lower end and the width of a node's cell, along each axis.
    pub fn cell(&self, node: usize) -> impl Iterator<Item = (f64, f64)> + '_ {
        let places = (0..self.nodes.ncols()).map(move |k| place(self.corners.len(), node, k));
        places.map(|place| (self.corners[place], self.axis.weights[place]))
    }

    /// The node's weight in a rule for all of ℝᵈ: the volume of its cell and the mirror images.
    pub fn volume(&self, node: usize) -> f64 {
        self.cell(node).map(|(_, width)| 2.0 * width).product()
    }
}

fn place(side: usize, node: usize, axis: usize) -> usize {
    node / side.pow(axis as u32) % side
}
