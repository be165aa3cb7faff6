//! The blocks of Σ in doubles, through their square roots.

mod axis;
mod radial;
mod rule;

use rflab_core::dense::{self, Eigen, Mat, PivotedQr, gram, product};
use rflab_core::precise::GradedRows;
use rflab_core::special::spherical_bessel;
use rflab_core::{Threads, Wide};

use super::Projections;
use super::plan::Plan;
use crate::{Kernel, Result};
use axis::{AxisBasis, weighted_waves};
use radial::Moments;
use rule::FrequencyRule;

/// A plain SVD serves for singular values down to this fraction of the largest.
const SHALLOW: f64 = 0.01;
/// Plain eigenvectors serve down to this fraction of the largest eigenvalue: their error enters squared.
const RITZ: f64 = 1e-7;
/// A row of R under this fraction of the first lies beyond the end of the frequency rule.
pub const LEAST_ROW: f64 = 1e-110;

/// The square root of a block, from its parities and its indices.
type RootOf<'a> = dyn Fn(&[usize], &[Vec<usize>]) -> Result<Mat<f64>> + 'a;

/// The block of Σ that is odd along the leading axes.
struct Block {
    parities: Vec<usize>,
    indices: Vec<Vec<usize>>,
    /// The block is FᵀF, up to a factor that all blocks share.
    root: Mat<f64>,
}

/// One block for each number of odd axes.
pub struct Blocks {
    bases: [AxisBasis; 2],
    plan: Plan,
    scale: Wide,
    blocks: Vec<Block>,
}

impl Blocks {
    /// The boundary layers of the basis also span the waves of `frequencies`, which are scaled by R.
    pub fn new(kernel: &Kernel, plan: &Plan, frequencies: &[f64], threads: Threads) -> Result<Self> {
        let rule = FrequencyRule::new(kernel, plan);
        let bases = [AxisBasis::new(plan, 0, frequencies)?, AxisBasis::new(plan, 1, frequencies)?];
        let (rows, owners) = weighted_waves(&bases, &rule, plan.top, threads);
        let block = |odd_axes: usize, root: &RootOf| {
            let parities: Vec<usize> = (0..kernel.dim).map(|axis| usize::from(axis < odd_axes)).collect();
            let indices = radial::indices(&bases, &parities, plan);
            Ok(Block { root: root(&parities, &indices)?, parities, indices })
        };
        let blocks = if kernel.dim == 1 {
            let root =
                |node: usize| (kernel.measure.ln_profile(rule.nodes[node] / kernel.radius) / 2.0).exp();
            let roots: Vec<f64> = owners.into_iter().map(root).collect();
            let weighted =
                |rows: &Mat<f64>| Mat::from_fn(rows.nrows(), rows.ncols(), |i, k| roots[i] * rows[(i, k)]);
            threads.map(2, |parity| block(parity, &|_, _| Ok(weighted(&rows[parity]))))
        } else {
            let moments = Moments::new(kernel, &rule.nodes, rows, &owners, threads);
            let root =
                |parities: &[usize], indices: &[Vec<usize>]| moments.root(parities, indices, plan.level);
            threads.map(kernel.dim + 1, |odd_axes| block(odd_axes, &root))
        };
        let scale = Wide::exp(-kernel.measure.ln_mass(kernel.dim));
        Ok(Self { plan: *plan, scale, blocks: blocks.into_iter().collect::<Result<_>>()?, bases })
    }

    /// Eigenvalues of a block, of which the leading `count` have a small relative error.
    pub fn eigenvalues(&self, odd_axes: usize, count: usize) -> Result<Vec<Wide>> {
        let root = &self.blocks[odd_axes].root;
        let kept = 2 * count + 8;
        let mut leading = None;
        if root.ncols() > 2 * kept {
            let Eigen { values, vectors } = Eigen::new(gram(root.as_ref(), Threads::One).as_ref())?;
            leading = (values[count] > RITZ * values[0])
                .then(|| product(root.as_ref(), vectors.get(.., ..kept), Threads::One));
        }
        let qr = triangular(leading.as_ref().unwrap_or(root))?;
        let roots: Vec<Wide> = if qr.rank(SHALLOW) >= count {
            dense::singular_values(qr.r().as_ref())?.into_iter().map(Wide::from).collect()
        } else {
            graded_rows(&qr, Wide::ONE).project(&[], Threads::One).into_iter().map(|(root, _)| root).collect()
        };
        Ok(roots.into_iter().map(|root| root * root * self.scale).collect())
    }

    /// The modes of a block, for the waves of these frequencies, which are scaled by R.
    pub fn project(&self, odd_axes: usize, frequencies: &[Vec<f64>]) -> Result<Projections> {
        let Block { parities, indices, root } = &self.blocks[odd_axes];
        // Tiny rows beneath give the block full rank, so that its rows span every wave. They differ
        // from level to level, so that it shows if they matter.
        let (mut padded, floor) =
            (root.clone(), 10f64.powi(self.plan.level as i32 + 2) * LEAST_ROW * root.norm_l2());
        padded.resize_with(root.nrows() + root.ncols(), root.ncols(), |i, k| {
            floor * f64::from(i == root.nrows() + k)
        });
        let qr = triangular(&padded)?;
        let factor = graded_rows(&qr, self.scale.sqrt());
        let mut waves = Mat::zeros(root.ncols(), frequencies.len());
        for (column, u) in waves.col_iter_mut().zip(frequencies) {
            let table = spherical_bessel(self.plan.top, u);
            let axes = self.bases.each_ref().map(|basis| basis.waves(table.as_ref()));
            for (entry, &function) in column.iter_mut().zip(qr.order()) {
                *entry = indices[function]
                    .iter()
                    .enumerate()
                    .map(|(axis, &k)| axes[parities[axis]][(axis, k)])
                    .product();
            }
        }
        dense::solve_lower(qr.r().transpose(), waves.as_mut(), Threads::One);
        let combination = |wave: usize| {
            waves.col_as_slice(wave).iter().map(|&entry| Wide::from(entry) / self.scale.sqrt()).collect()
        };
        Ok(factor.project(&(0..frequencies.len()).map(combination).collect::<Vec<_>>(), Threads::One))
    }
}

/// R times a scale.
fn graded_rows(qr: &PivotedQr, scale: Wide) -> GradedRows {
    let r = qr.r();
    let row = |k: usize| (scale * r[(k, k)], r.row(k).iter().map(|entry| entry / r[(k, k)]).collect());
    let (scales, rows) = (0..qr.rank(LEAST_ROW)).map(row).unzip();
    GradedRows { scales, rows }
}

/// With the largest rows first, a pivoted QR changes each row by a small part of itself (Cox and Higham, 1998).
fn triangular(a: &Mat<f64>) -> Result<PivotedQr> {
    let mut sizes = vec![0.0_f64; a.nrows()];
    for k in 0..a.ncols() {
        sizes.iter_mut().zip(a.col_as_slice(k)).for_each(|(size, entry)| *size = size.max(entry.abs()));
    }
    let mut order: Vec<usize> = (0..a.nrows()).collect();
    order.sort_by(|&i, &j| sizes[j].total_cmp(&sizes[i]));
    Ok(PivotedQr::new(Mat::from_fn(a.nrows(), a.ncols(), |i, k| a[(order[i], k)]), Threads::One)?)
}
