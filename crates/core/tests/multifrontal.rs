//! The multifrontal QR against a dense one, on random trees and random patterns of sharing.

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatMut, least_squares, product};
use rflab_core::multifrontal::{Below, Block, Front, Functionals, Tree, dual_norms, solve, unknowns};
use rflab_core::random::Stream;

const ONE: Threads = Threads::One;
const RIDGE: f64 = 0.1;

struct Leaf {
    stages: Vec<Mat<f64>>,
    coupling: Mat<f64>,
    /// The numbers of its shared unknowns, in the order of elimination.
    shared: Vec<usize>,
}

struct Node {
    front: Front,
    block: Option<Block>,
    children: Option<Box<[Node; 2]>>,
}

impl Tree for Node {
    fn front(&self) -> &Front {
        &self.front
    }

    fn below(&self) -> Below<'_, Self> {
        self.block.as_ref().map_or_else(|| Below::Children(self.children.as_ref().unwrap()), Below::Block)
    }
}

fn random(rows: usize, columns: usize, stream: &mut Stream) -> Mat<f64> {
    Mat::from_fn(rows, columns, |_, _| stream.normal())
}

/// The tree on the leaves `low..high`. `outer` has the unknowns that nodes above eliminate, the nearest first.
fn build(
    [low, high]: [usize; 2],
    outer: &[usize],
    holders: &[Vec<usize>],
    leaves: &mut Vec<Leaf>,
    stream: &mut Stream,
) -> (Node, Vec<usize>) {
    let holds = |k: usize, low: usize, high: usize| holders[k].iter().any(|leaf| (low..high).contains(leaf));
    let shared: Vec<_> = outer.iter().copied().filter(|&k| holds(k, low, high)).collect();
    if high - low == 1 {
        let own = 1 + stream.index(45);
        let stages = vec![random(stream.index(60), own, stream), random(stream.index(9), own, stream)];
        let coupling = random(shared.len() + 2, own + shared.len(), stream);
        let block = Block::new(&vec![RIDGE; own], stages.clone(), ONE);
        let front = Front::leaf(&block, coupling.clone(), ONE);
        leaves.push(Leaf { stages, coupling, shared: shared.clone() });
        return (Node { front, block: Some(block), children: None }, shared);
    }
    let cut = low + 1 + stream.index(high - low - 1);
    let own =
        (0..holders.len()).filter(|&k| !outer.contains(&k) && holds(k, low, cut) && holds(k, cut, high));
    let columns: Vec<_> = own.chain(shared.iter().copied()).collect();
    let [(a, from_a), (b, from_b)] =
        [[low, cut], [cut, high]].map(|span| build(span, &columns, holders, leaves, stream));
    let places = [from_a, from_b]
        .map(|passed| passed.iter().map(|k| columns.iter().position(|own| own == k).unwrap()).collect());
    let front = Front::join([&a.front, &b.front], places, columns.len() - shared.len(), ONE);
    (Node { front, block: None, children: Some(Box::new([a, b])) }, shared)
}

fn stacked(parts: &[Mat<f64>]) -> Mat<f64> {
    let rows: Vec<_> = parts.iter().flat_map(|part| part.row_iter()).collect();
    Mat::from_fn(rows.len(), parts[0].ncols(), |i, j| rows[i][j])
}

#[test]
fn solutions_residuals_and_dual_norms_are_those_of_the_dense_matrix() {
    for count in 1..=8 {
        let mut stream = Stream::new(count as u64, &["tree"]);
        // Each shared unknown has two or three holders.
        let holders: Vec<Vec<_>> = (0..10 * (count - 1))
            .map(|_| {
                let first = stream.index(count);
                vec![first, (first + 1 + stream.index(count - 1)) % count, stream.index(count)]
            })
            .collect();
        let mut leaves = Vec::new();
        let (tree, _) = build([0, count], &[], &holders, &mut leaves, &mut stream);
        let own: usize = leaves.iter().map(|leaf| leaf.stages[0].ncols()).sum();

        let (mut rows, mut right, mut start) = (Vec::new(), Vec::new(), 0);
        for leaf in &leaves {
            let size = leaf.stages[0].ncols();
            let columns: Vec<_> = (start..start + size).chain(leaf.shared.iter().map(|k| own + k)).collect();
            let ridge = Mat::from_fn(size, size, |i, j| if i == j { RIDGE } else { 0.0 });
            for part in [&ridge, &leaf.stages[0], &leaf.stages[1], &leaf.coupling] {
                let mut spread = Mat::zeros(part.nrows(), own + holders.len());
                part.col_iter().zip(&columns).for_each(|(column, &j)| spread.col_mut(j).copy_from(column));
                rows.push(spread);
            }
            right.push(Mat::zeros(size, 3));
            right.extend(
                [&leaf.stages[0], &leaf.stages[1], &leaf.coupling].map(|a| random(a.nrows(), 3, &mut stream)),
            );
            start += size;
        }
        let (a, b) = (stacked(&rows), stacked(&right));
        let dense = least_squares(a.clone(), b.as_ref(), 0.0, ONE).unwrap();

        // One right side takes a way of its own.
        for sides in [1, 3] {
            let part = |leaf: usize, mut own: MatMut<f64>| {
                own.copy_from(stacked(&right[4 * leaf + 1..4 * leaf + 4]).subcols(0, sides))
            };
            let (solved, dense) = (solve(&tree, sides, &part, ONE), dense.subcols(0, sides));
            let residual = product(a.as_ref(), dense, ONE) - b.subcols(0, sides);
            assert!((solved.residuals.norm_l2() - residual.norm_l2()).abs() < 1e-11 * b.norm_l2());
            let error = stacked(&unknowns(&tree, solved.reduced)) - dense.subrows(0, own);
            assert!(error.norm_max() < 1e-11 * dense.norm_max(), "{count} leaves");
        }

        // Functional k lives on the leaves k − 1 and k. Its dual norm is ‖(A⁺)ᵀℓ‖.
        let (mut whole, mut start) = (Mat::zeros(a.ncols(), count + 1), 0);
        let parts = leaves.iter().enumerate().map(|(first, leaf)| {
            let columns = random(leaf.stages[0].ncols(), 2, &mut stream);
            whole.submatrix_mut(start, first, columns.nrows(), 2).copy_from(&columns);
            start += columns.nrows();
            Functionals { first, columns }
        });
        let norms = dual_norms(&tree, parts.collect());
        let inverse = least_squares(a, Mat::identity(b.nrows(), b.nrows()).as_ref(), 0.0, ONE).unwrap();
        let images = product(inverse.transpose(), whole.as_ref(), ONE);
        assert_eq!(norms.len(), count + 1);
        for (norm, image) in norms.iter().zip(images.col_iter()) {
            assert!((norm / image.norm_l2() - 1.0).abs() < 1e-11, "{count} leaves");
        }
    }
}
