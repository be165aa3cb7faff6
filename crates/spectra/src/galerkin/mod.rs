//! Galerkin's method for Σ at one resolution.

mod big;
mod doubles;
mod plan;

pub use big::Blocks;
pub use plan::{Arithmetic, Plan, axis_order, depth, reach};

use rflab_core::{Threads, Wide};

use crate::operator::Leverage;
use crate::{Kernel, Result};

/// The root of each eigenvalue of a block, with the inner products of its eigenfunction and some waves.
type Projections = Vec<(Wide, Vec<Wide>)>;

/// An eigenvalue, with the squared inner products of its eigenfunction and some waves.
#[derive(Clone, Debug)]
pub struct Mode {
    pub eigenvalue: Wide,
    pub squares: Vec<Leverage<Wide>>,
}

/// Eigenvalues in descending order: the plan's count of them if it can resolve them, and lower bounds of more.
pub fn eigenvalues(kernel: &Kernel, plan: &Plan, threads: Threads) -> Result<Vec<Wide>> {
    let by_block = match plan.arithmetic {
        Arithmetic::Big => {
            let blocks = big::Blocks::new(kernel, plan, threads);
            threads.map(2, |parity| blocks.eigenvalues(parity))
        }
        Arithmetic::Doubles => {
            let blocks = doubles::Blocks::new(kernel, plan, &[], threads)?;
            let each = plan.count / kernel.dim.max(2) + 1;
            let by_block = threads.map(kernel.dim + 1, |odd_axes| blocks.eigenvalues(odd_axes, each));
            // One floor for all blocks, or the list would have gaps.
            let mut by_block = by_block.into_iter().collect::<Result<Vec<_>>>()?;
            let floor =
                by_block[0].first().map_or(Wide::ZERO, |&first| first * (1e3 * doubles::LEAST_ROW.powi(2)));
            by_block.iter_mut().for_each(|values| values.retain(|&value| value > floor));
            by_block
        }
    };
    let patterns = 0..1u32 << kernel.dim;
    let mut values: Vec<Wide> =
        patterns.flat_map(|odd| by_block[odd.count_ones() as usize].clone()).collect();
    values.sort_by(|a, b| b.total_cmp(a));
    Ok(values)
}

/// Every mode that a plan resolves, descending, for waves whose frequencies have no negative coordinate.
pub fn modes(kernel: &Kernel, plan: &Plan, frequencies: &[Vec<f64>], threads: Threads) -> Result<Vec<Mode>> {
    // Blocks with equally many odd axes are one matrix, which meets each wave with its axes swapped.
    let patterns =
        |odd_axes: usize| (0..1u32 << kernel.dim).filter(move |odd| odd.count_ones() as usize == odd_axes);
    let swapped = |odd: u32| {
        let mut axes: Vec<usize> = (0..kernel.dim).collect();
        axes.sort_by_key(|axis| odd >> axis & 1 == 0);
        frequencies
            .iter()
            .map(move |w| axes.iter().map(|&axis| kernel.radius * w[axis]).collect::<Vec<f64>>())
    };
    let scaled: Vec<f64> = swapped(0).flatten().collect();
    let by_block = match plan.arithmetic {
        Arithmetic::Big => {
            let blocks = big::Blocks::new(kernel, plan, threads);
            threads.map(2, |parity| blocks.project(parity, &scaled))
        }
        Arithmetic::Doubles => {
            let spanned = scaled.iter().copied().filter(|&u| kernel.dim == 1 && u < plan.top as f64);
            let blocks = doubles::Blocks::new(kernel, plan, &spanned.collect::<Vec<_>>(), threads)?;
            let by_block = threads.map(kernel.dim + 1, |odd_axes| {
                blocks.project(odd_axes, &patterns(odd_axes).flat_map(swapped).collect::<Vec<_>>())
            });
            by_block.into_iter().collect::<Result<_>>()?
        }
    };
    let volume = Wide::from(kernel.radius).powi(kernel.dim as u32);
    let mut modes = vec![];
    for (odd_axes, block) in by_block.iter().enumerate() {
        let part = |&product: &Wide| match odd_axes % 2 {
            0 => Leverage { cos: product * product * volume, sin: Wide::ZERO },
            _ => Leverage { cos: Wide::ZERO, sin: product * product * volume },
        };
        for copy in 0..patterns(odd_axes).count() {
            modes.extend(block.iter().map(|(root, products)| Mode {
                eigenvalue: *root * *root,
                squares: products[copy * frequencies.len()..][..frequencies.len()].iter().map(part).collect(),
            }));
        }
    }
    modes.sort_by(|a, b| b.eigenvalue.total_cmp(&a.eigenvalue));
    Ok(modes)
}
