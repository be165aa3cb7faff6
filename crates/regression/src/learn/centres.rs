//! Centres drawn by leverage, and the features that they span.
//!
//! A row's ridge leverage is what the centres so far explain, plus at most r / ridge, where r is the
//! diagonal of K − ΦΦᵀ. Each centre is drawn in proportion to that unexplained part. This is the
//! randomly pivoted Cholesky method, in the blocked form of Epperly, Tropp and Webber.

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatMut, add_product, solve_lower};
use rflab_core::progress::{Stage, time_is_up};
use rflab_core::random::Stream;

use super::kernel::{Kernel, select};
use super::sample::Sample;

/// Candidates in one round.
const ROUND: usize = 64;
/// This many centres are drawn even past the time limit: they cost little, and fewer give a poor model.
const HURRIED: usize = 256;
/// A residual below this is rounding error: the kernel's diagonal is 1.
const NOISE: f64 = 2e-14;

pub(super) struct Centres {
    pub kernel: Kernel,
    /// One in each row.
    pub points: Mat<f64>,
    /// The Cholesky factor L of the kernel between the centres. A point's features are L⁻¹ K(centres, x).
    pub lower: Mat<f64>,
    /// The mean of K − ΦΦᵀ on the diagonal, over the sample.
    pub residual: f64,
    /// Whether the budget's rank ended the drawing, where more centres would have been of use.
    pub is_starved: bool,
}

/// When to stop drawing centres: at the first of these that is reached.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub rank: usize,
    pub residual: f64,
    /// The fall of the residual for each centre of the last round.
    pub gain: f64,
}

impl Budget {
    /// This many centres, unless fewer explain all.
    pub fn rank(rank: usize) -> Self {
        Self { rank, residual: 0.0, gain: f64::NEG_INFINITY }
    }
}

impl Centres {
    /// The centres, and the sample's features Φ.
    pub fn draw(
        sample: &Sample,
        kernel: &Kernel,
        budget: Budget,
        seed: u64,
        threads: Threads,
    ) -> (Self, Mat<f64>) {
        let mut stream = Stream::new(seed, &["centres"]);
        let (size, most, rows) = (sample.len(), budget.rank.min(sample.len()), sample.rows());
        let (mut features, mut lower) = (Mat::with_capacity(size, most), Mat::with_capacity(most, most));
        features.resize_with(size, 0, |_, _| 0.0);
        let (mut chosen, mut residuals) = (Vec::new(), vec![1.0; size]);
        let (stage, mut before) = (Stage::new("drawing centres", most), (0, f64::INFINITY));
        loop {
            let mut total = 0.0;
            let add = |(r, w): (&f64, &f64)| {
                total += r * w;
                total
            };
            let cumulative: Vec<f64> = residuals.iter().zip(&sample.weights).map(add).collect();
            let (rank, residual) = (chosen.len(), total / rows);
            let gain = (before.1 - residual) / (rank - before.0) as f64;
            let is_late = rank >= HURRIED && time_is_up();
            let is_enough = rank > 0 && (residual <= budget.residual || gain < budget.gain || is_late);
            if is_enough || rank == most {
                let (kernel, points) = (kernel.clone(), select(&sample.points, &chosen));
                return (Self { kernel, points, lower, residual, is_starved: !is_enough }, features);
            }
            stage.advance(rank - before.0);
            before = (rank, residual);
            let draw = |_| {
                let level = stream.uniform() * total;
                cumulative.partition_point(|&sum| sum <= level).min(size - 1)
            };
            let candidates: Vec<usize> = (0..ROUND).map(draw).collect();
            let (points, known) = (select(&sample.points, &candidates), select(&features, &candidates));
            let mut unexplained = Mat::zeros(ROUND, ROUND);
            kernel.fill(&points, 0, &points, unexplained.as_mut(), Threads::One);
            add_product(unexplained.as_mut(), -1.0, known.as_ref(), known.transpose(), Threads::One);
            // Rejection makes the round equal to drawing one centre at a time.
            let bars = candidates.iter().map(|&row| NOISE.max(stream.uniform() * residuals[row]));
            let accepted = eliminate(unexplained.as_mut(), bars, most - rank);
            residuals[candidates[0]] = 0.0;

            let (known, grown) = (select(&known, &accepted), rank + accepted.len());
            lower.resize_with(grown, grown, |i, j| match (i.checked_sub(rank), j.checked_sub(rank)) {
                (Some(i), None) => known[(i, j)],
                (Some(i), Some(j)) if j <= i => unexplained[(accepted[i], accepted[j])],
                _ => 0.0,
            });
            features.resize_with(size, grown, |_, _| 0.0);
            let (old, mut new) = features.as_mut().split_at_col_mut(rank);
            kernel.fill(&sample.points, 0, &select(&points, &accepted), new.as_mut(), threads);
            add_product(new.as_mut(), -1.0, old.as_ref(), known.transpose(), threads);
            solve_lower(lower.get(rank.., rank..), new.transpose_mut(), Threads::One);
            for column in rank..grown {
                for (r, feature) in residuals.iter_mut().zip(features.col_as_slice(column)) {
                    let rest = *r - feature * feature;
                    *r = if rest > NOISE { rest } else { 0.0 };
                }
            }
            chosen.extend(accepted.iter().map(|&place| candidates[place]));
        }
    }

    /// Fills `block` with the features of the points from row `first` on.
    pub fn features(&self, points: &Mat<f64>, first: usize, mut block: MatMut<f64>) {
        self.kernel.fill(points, first, &self.points, block.as_mut(), Threads::One);
        solve_lower(self.lower.as_ref(), block.transpose_mut(), Threads::One);
    }
}

/// Cholesky's method in place, on up to `most` pivots: those that are above their bars when reached.
fn eliminate(mut matrix: MatMut<f64>, bars: impl Iterator<Item = f64>, most: usize) -> Vec<usize> {
    let (size, mut accepted) = (matrix.nrows(), Vec::new());
    for (j, bar) in bars.enumerate() {
        if matrix[(j, j)] > bar && accepted.len() < most {
            let root = matrix[(j, j)].sqrt();
            (j..size).for_each(|i| matrix[(i, j)] /= root);
            for later in j + 1..size {
                for i in later..size {
                    matrix[(i, later)] -= matrix[(i, j)] * matrix[(later, j)];
                }
            }
            accepted.push(j);
        }
    }
    accepted
}
