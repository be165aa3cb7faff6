//! Sparse least squares by multifrontal QR, on a tree from nested dissection.
//!
//! The rows come in [`Block`]s, each with unknowns of its own, and in coupling rows, which also hold
//! unknowns that a block shares with others. The blocks are the leaves of a binary [`Tree`]. Each node
//! has a dense [`Front`], which eliminates the unknowns that nothing outside the node holds, and
//! passes a triangle on the others to its parent. A front depends only on those below it, so after a
//! change to one block only the fronts above that block are made again.
//!
//! The Householder factors are kept, so the tree solves for any right sides. A front with n columns
//! and m new rows takes 2mn² operations, and each right side takes 4mn.
//!
//! George, *Nested dissection of a regular finite element mesh*, SIAM J. Numer. Anal. 10 (1973).
//! Davis, *Algorithm 915, SuiteSparseQR*, ACM Trans. Math. Software 38 (2011).

mod solve;
mod triangle;

use crate::Threads;
use crate::dense::staged::{Householder, qr_update};
use crate::dense::{Mat, add_product};
use solve::Extent;
pub use solve::{Solved, solve};
use triangle::Triangle;

const ONE: Threads = Threads::One;

/// The QR factors of the rows that hold only one leaf's own unknowns.
#[derive(Debug)]
pub struct Block {
    triangle: Triangle,
    stages: Vec<Householder>,
}

/// The least-squares fit of one [`Block`] by itself.
#[derive(Debug)]
pub struct Fit {
    /// R times the unknowns, with a column for each right side.
    reduced: Mat<f64>,
    /// What each stage adds to the residual, in orthonormal coordinates.
    pub residuals: Vec<Mat<f64>>,
}

impl Block {
    /// Factors the rows diag(`ridge`), whose right sides are always zero, and then each stage of rows.
    ///
    /// # Panics
    /// If a stage does not have a column for each entry of `ridge`.
    pub fn new(ridge: &[f64], stages: impl IntoIterator<Item = Mat<f64>>, threads: Threads) -> Self {
        let mut triangle = Mat::zeros(ridge.len(), ridge.len());
        ridge.iter().enumerate().for_each(|(j, &entry)| triangle[(j, j)] = entry);
        let stages = stages.into_iter().map(|rows| qr_update(triangle.as_mut(), rows, threads)).collect();
        Self { triangle: Triangle::new(triangle.as_ref()), stages }
    }

    /// The number of its unknowns.
    pub fn columns(&self) -> usize {
        self.triangle.size()
    }

    /// The numbers that the factors store.
    pub fn entries(&self) -> usize {
        self.triangle.entries() + self.stages.iter().map(|stage| stage.rows() * self.columns()).sum::<usize>()
    }

    /// The operations that the factors took.
    pub fn work(&self) -> f64 {
        self.stages.iter().map(|stage| operations(stage.rows(), self.columns())).sum()
    }

    /// Applies Qᵀ to the right sides of each stage.
    ///
    /// # Panics
    /// If there is no stage, or the right sides do not match the stages' rows.
    pub fn fit(&self, mut right: Vec<Mat<f64>>) -> Fit {
        assert_eq!(right.len(), self.stages.len());
        let mut reduced = Mat::zeros(self.columns(), right[0].ncols());
        let stages = self.stages.iter().zip(&mut right);
        stages.for_each(|(stage, right)| stage.apply(reduced.as_mut(), right.as_mut()));
        Fit { reduced, residuals: right }
    }

    /// The unknowns of a fit.
    ///
    /// # Panics
    /// If the fit is that of another block.
    pub fn unknowns(&self, fit: &Fit) -> Mat<f64> {
        let mut unknowns = fit.reduced.clone();
        self.triangle.solve(unknowns.as_mut());
        unknowns
    }
}

fn operations(rows: usize, columns: usize) -> f64 {
    2.0 * rows as f64 * (columns as f64).powi(2)
}

/// The factors at one node. Its columns are the unknowns that it eliminates, and then those that it passes up.
#[derive(Debug)]
pub struct Front {
    /// R on the unknowns that it eliminates, and the rest of those rows.
    diagonal: Triangle,
    off_diagonal: Mat<f64>,
    /// R on the unknowns that it passes up.
    passed: Triangle,
    householder: Householder,
    /// For each child, the columns here of the unknowns that it passes up. Empty at a leaf.
    places: [Vec<usize>; 2],
    /// For each child, where the rows that it passes up go.
    slots: [Vec<Slot>; 2],
    extent: Extent,
}

impl Front {
    /// Adds coupling rows to a block. Their columns are the block's unknowns, and then the shared ones.
    ///
    /// # Panics
    /// If `coupling` has fewer columns than the block.
    pub fn leaf(block: &Block, coupling: Mat<f64>, threads: Threads) -> Self {
        let triangle = block.triangle.padded(coupling.ncols());
        let below =
            Extent { leaves: 1, tops: 0, residuals: block.stages.iter().map(Householder::rows).sum() };
        Self::new(triangle, coupling, block.columns(), below, threads)
    }

    /// Factors a triangle on top of more rows.
    fn new(
        mut triangle: Mat<f64>,
        rows: Mat<f64>,
        eliminated: usize,
        below: Extent,
        threads: Threads,
    ) -> Self {
        let extent = below + Extent { leaves: 0, tops: triangle.nrows(), residuals: rows.nrows() };
        let householder = qr_update(triangle.as_mut(), rows, threads);
        let (diagonal, off_diagonal, _, passed) = triangle.as_ref().split_at(eliminated, eliminated);
        Self {
            diagonal: Triangle::new(diagonal),
            off_diagonal: off_diagonal.to_owned(),
            passed: Triangle::new(passed),
            householder,
            places: Default::default(),
            slots: Default::default(),
            extent,
        }
    }

    /// Joins the triangles that two children pass up, and eliminates the first unknowns.
    ///
    /// `places` has, for each child, the columns here of the unknowns that it passes up.
    ///
    /// # Panics
    /// If a child's places do not ascend, or are not as many as the unknowns that it passes up.
    pub fn join(children: [&Self; 2], places: [Vec<usize>; 2], eliminated: usize, threads: Threads) -> Self {
        for (child, places) in children.iter().zip(&places) {
            assert!(places.is_sorted_by(|a, b| a < b) && places.len() == child.passed.size());
        }
        let size = places.iter().flatten().map(|place| place + 1).fold(eliminated, usize::max);
        // Only the rows that both children fill need reflections.
        let common: Vec<_> =
            places[1].iter().copied().filter(|place| places[0].binary_search(place).is_ok()).collect();
        let (mut triangle, mut rows) = (Mat::zeros(size, size), Mat::zeros(common.len(), size));
        let slots = [0, 1].map(|number| slots(&places, &common, number));
        for (number, child) in children.into_iter().enumerate() {
            for (j, &column) in places[number].iter().enumerate() {
                let (upper, lower) = (triangle.col_as_slice_mut(column), rows.col_as_slice_mut(column));
                for (slot, &entry) in slots[number].iter().zip(child.passed.column(j)) {
                    match *slot {
                        Slot::Triangle(row) => upper[row] = entry,
                        Slot::New(row) => lower[row] = entry,
                    }
                }
            }
        }
        let below = children[0].extent + children[1].extent;
        Self { places, slots, ..Self::new(triangle, rows, eliminated, below, threads) }
    }

    /// The operations that the factors took.
    pub fn work(&self) -> f64 {
        operations(self.householder.rows(), self.size())
    }

    /// The numbers that the factors store.
    pub fn entries(&self) -> usize {
        let triangles = self.diagonal.entries() + self.passed.entries();
        triangles + self.diagonal.size() * self.passed.size() + self.householder.rows() * self.size()
    }

    /// A copy of R on the unknowns that this front eliminates.
    pub fn diagonal(&self) -> Mat<f64> {
        self.diagonal.padded(self.diagonal.size())
    }

    fn size(&self) -> usize {
        self.diagonal.size() + self.passed.size()
    }
}

/// Where a child's row goes in its parent's front.
#[derive(Clone, Copy, Debug)]
enum Slot {
    Triangle(usize),
    /// Among the rows that are then added by a QR update, since the other child has taken its row of the triangle.
    New(usize),
}

fn slots(places: &[Vec<usize>; 2], common: &[usize], child: usize) -> Vec<Slot> {
    let slot = |&place: &usize| match common.binary_search(&place) {
        Ok(row) if child == 1 => Slot::New(row),
        _ => Slot::Triangle(place),
    };
    places[child].iter().map(slot).collect()
}

/// What a front was made from.
pub enum Below<'a, T> {
    /// The block of [`Front::leaf`].
    Block(&'a Block),
    /// The nodes whose fronts went into [`Front::join`].
    Children(&'a [T; 2]),
}

/// A node of a factored tree, whose root passes nothing up. Lists have an entry for each leaf, from left to right.
pub trait Tree: Sized + Sync {
    /// Its front.
    fn front(&self) -> &Front;
    /// What that was made from.
    fn below(&self) -> Below<'_, Self>;
}

/// Each leaf's unknowns, from [`Solved::reduced`].
///
/// # Panics
/// If the matrices do not match the leaves.
pub fn unknowns<T: Tree>(tree: &T, mut reduced: Vec<Mat<f64>>) -> Vec<Mat<f64>> {
    for (front, reduced) in leaves(tree).into_iter().zip(&mut reduced) {
        front.diagonal.solve(reduced.as_mut());
    }
    reduced
}

/// The fronts of the leaves.
pub fn leaves<T: Tree>(tree: &T) -> Vec<&Front> {
    let (mut fronts, mut pending) = (Vec::with_capacity(tree.front().extent.leaves), vec![tree]);
    while let Some(node) = pending.pop() {
        match node.below() {
            Below::Block(_) => fronts.push(node.front()),
            Below::Children(children) => pending.extend(children.iter().rev()),
        }
    }
    fronts
}

/// One leaf's part of some linear functionals of the unknowns. The others are zero on this leaf.
#[derive(Debug)]
pub struct Functionals {
    /// The number of the first. It must not fall from one leaf to the next.
    pub first: usize,
    /// A column for each, and a row for each of the leaf's own unknowns.
    pub columns: Mat<f64>,
}

/// ‖R⁻ᵀℓ‖ for each functional ℓ: the largest ℓ(x) with ‖Ax‖ = 1.
///
/// # Panics
/// If the parts do not match the leaves.
pub fn dual_norms<T: Tree>(tree: &T, functionals: Vec<Functionals>) -> Vec<f64> {
    forward(tree, &mut functionals.into_iter()).1
}

/// Forward substitution with Rᵀ. Gives what is left for the unknowns that are passed up, and the norms so far.
fn forward<T: Tree>(tree: &T, parts: &mut impl Iterator<Item = Functionals>) -> (Functionals, Vec<f64>) {
    let front = tree.front();
    let (first, mut load, mut norms) = match tree.below() {
        Below::Block(_) => {
            let Functionals { first, mut columns } = parts.next().expect("each leaf has a part");
            let count = columns.ncols();
            columns.resize_with(front.size(), count, |_, _| 0.0);
            (first, columns, vec![0.0f64; count])
        }
        Below::Children(nodes) => {
            let children = nodes.each_ref().map(|node| forward(node, parts));
            let first = children[0].0.first;
            let count =
                children.iter().map(|(part, norms)| part.first + norms.len() - first).fold(0, usize::max);
            let (mut load, mut norms) = (Mat::zeros(front.size(), count), vec![0.0f64; count]);
            for ((part, own), places) in children.iter().zip(&front.places) {
                for (j, (column, own)) in (part.first - first..).zip(own).enumerate() {
                    let entries = places.iter().zip(part.columns.col_as_slice(j));
                    entries.for_each(|(&row, entry)| load[(row, column)] += entry);
                    norms[column] = norms[column].hypot(*own);
                }
            }
            (first, load, norms)
        }
    };
    let (mut own, mut rest) = load.split_at_row_mut(front.diagonal.size());
    front.diagonal.solve_transposed(own.as_mut());
    add_product(rest.as_mut(), -1.0, front.off_diagonal.transpose(), own.as_ref(), ONE);
    norms.iter_mut().zip(own.col_iter()).for_each(|(norm, column)| *norm = norm.hypot(column.norm_l2()));
    (Functionals { first, columns: rest.to_owned() }, norms)
}
