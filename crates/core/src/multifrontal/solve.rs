//! Least squares with a factored tree: Qᵀ from the leaves up, and back substitution from the root down.
//!
//! All nodes work in two matrices, in which a node's rows follow those of its children. With small fronts, a matrix
//! for each would take longer to allocate than to use.

use std::ops::Add;

use super::{Below, ONE, Slot, Tree};
use crate::Threads;
use crate::dense::{Mat, MatMut, add_images};

/// A least-squares solution, with a column for each right side.
#[derive(Debug)]
pub struct Solved {
    /// For each leaf, its unknowns times the [`Front::diagonal`](super::Front::diagonal) of its front. Where that is
    /// ill-conditioned, these keep digits that the unknowns lose.
    pub reduced: Vec<Mat<f64>>,
    /// The residual in orthonormal coordinates.
    pub residuals: Mat<f64>,
}

/// What a node and all below it take: leaves, rows beside their triangles, and rows that are reflected into those.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub leaves: usize,
    pub tops: usize,
    pub residuals: usize,
}

impl Add for Extent {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            leaves: self.leaves + other.leaves,
            tops: self.tops + other.tops,
            residuals: self.residuals + other.residuals,
        }
    }
}

type Right<'a> = dyn Fn(usize, MatMut<f64>) + Sync + 'a;

/// A node with fewer rows than this under it, times the right sides, is less work than handing it to a thread.
const LEAST_SHARED: usize = 1500;

/// Minimises ‖Ax − b‖ for each of `count` columns b. `right` fills the part of the leaf with this number: the rows of
/// each stage of its block, and then its coupling rows.
///
/// # Panics
/// If the root passes unknowns up.
pub fn solve<T: Tree>(tree: &T, count: usize, right: &Right, threads: Threads) -> Solved {
    let Extent { leaves, tops, residuals } = tree.front().extent;
    assert_eq!(tree.front().passed.size(), 0);
    let mut tops = Mat::zeros(tops, count);
    let mut solved = Solved { reduced: Vec::with_capacity(leaves), residuals: Mat::zeros(residuals, count) };
    ascend(tree, 0, [tops.as_mut(), solved.residuals.as_mut()], right, threads);
    descend(tree, tops.as_mut(), &mut solved.reduced);
    solved
}

/// The rows of two children, and then those of their parent.
fn divided(rows: MatMut<f64>, [first, second]: [usize; 2]) -> ([MatMut<f64>; 2], MatMut<f64>) {
    let (children, own) = rows.split_at_row_mut(first + second);
    (children.split_at_row_mut(first).into(), own)
}

/// Applies Qᵀ under a node whose first leaf has the number `first`.
fn ascend<T: Tree>(
    tree: &T,
    first: usize,
    [mut tops, mut rest]: [MatMut<f64>; 2],
    right: &Right,
    threads: Threads,
) {
    let front = tree.front();
    let nodes = match tree.below() {
        Below::Children(nodes) => nodes,
        Below::Block(block) => {
            right(first, rest.as_mut());
            for stage in &block.stages {
                let own;
                (own, rest) = rest.split_at_row_mut(stage.rows());
                stage.apply(tops.as_mut().subrows_mut(0, block.columns()), own);
            }
            return front.householder.apply(tops, rest);
        }
    };
    let extents = nodes.each_ref().map(|node| node.front().extent);
    let threads = if rest.nrows() * rest.ncols() < LEAST_SHARED { ONE } else { threads };
    let ([mut left_tops, mut right_tops], mut top) = divided(tops, extents.map(|own| own.tops));
    let ([left_rest, right_rest], mut bottom) = divided(rest, extents.map(|own| own.residuals));
    threads.join(
        || ascend(&nodes[0], first, [left_tops.as_mut(), left_rest], right, threads),
        || ascend(&nodes[1], first + extents[0].leaves, [right_tops.as_mut(), right_rest], right, threads),
    );
    for (child, slots) in [left_tops, right_tops].iter().zip(&front.slots) {
        for j in 0..top.ncols() {
            for (slot, i) in slots.iter().zip(child.nrows() - slots.len()..) {
                match *slot {
                    Slot::Triangle(row) => top[(row, j)] = child[(i, j)],
                    Slot::New(row) => bottom[(row, j)] = child[(i, j)],
                }
            }
        }
    }
    front.householder.apply(top, bottom);
}

/// Back substitution. The last rows hold the unknowns that the node passes up.
fn descend<T: Tree>(tree: &T, tops: MatMut<f64>, reduced: &mut Vec<Mat<f64>>) {
    let (front, below) = (tree.front(), tree.below());
    let sizes = if let Below::Children(nodes) = below {
        nodes.each_ref().map(|own| own.front().extent.tops)
    } else {
        [0; 2]
    };
    let (children, mut top) = divided(tops, sizes);
    let (mut own, known) = top.as_mut().split_at_row_mut(front.diagonal.size());
    add_images(own.as_mut(), -1.0, front.off_diagonal.as_ref(), known.as_ref());
    let Below::Children(nodes) = below else { return reduced.push(own.to_owned()) };
    front.diagonal.solve(own);
    for ((node, mut child), places) in nodes.iter().zip(children).zip(&front.places) {
        for j in 0..top.ncols() {
            for (&place, i) in places.iter().zip(child.nrows() - places.len()..) {
                child[(i, j)] = top[(place, j)];
            }
        }
        descend(node, child, reduced);
    }
}
