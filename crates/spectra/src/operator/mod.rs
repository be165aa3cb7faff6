//! Σ in doubles, with its eigenvectors, for approximation by random features in d = 1, 2, 3.
//!
//! A function is a vector of Legendre coefficients, or of *modes*: its coefficients in the
//! eigenfunctions of Σ. Σ = TᵀT, where the rows of T are plane waves at the nodes of a rule for τ.
//! The SVD of T resolves √μ to 1e-16 of the largest, where Σ itself would resolve only μ.

mod basis;
mod grid;
mod leverage;

pub use basis::{Block, LegendreBasis};
pub use grid::FrequencyGrid;
pub use leverage::Leverage;

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef, PivotedQr, Svd, add_product};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};
use crate::{Kernel, Measure, Penalty};

/// Roots of eigenvalues below this fraction of the largest are rounding noise, and are raised to it.
const ROOT_FLOOR: f64 = 1e-16;
/// The most entries of the factor T, over all blocks.
const MAX_ENTRIES: f64 = 4e8;

/// How finely a [`KernelOperator`] resolves frequencies and functions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resolution {
    /// The edges of the frequency panels along each axis, ascending from 0. τ is cut at the last.
    pub edges: Vec<f64>,
    /// The Gauss nodes in each panel.
    pub order: usize,
    /// The largest total degree of the polynomials.
    pub degree: usize,
}

impl Resolution {
    /// Resolves every wave with coordinates up to `cut_off`, or up to the band of a uniform measure.
    /// It suits d = 1; in more dimensions a coarser choice by hand is much cheaper.
    pub fn up_to(kernel: &Kernel, cut_off: f64) -> Self {
        let (top, halvings) = match kernel.measure {
            Measure::Uniform { band } => (band, 0),
            Measure::Exponential { a, .. } if a.fract() != 0.0 || kernel.dim > 1 && a != 2.0 => (cut_off, 12),
            _ => (cut_off, 3),
        };
        let reach = top * kernel.radius;
        let panels = (reach / 6.0).ceil();
        let graded = (1..=halvings).rev().map(|k| top / panels / f64::from(k).exp2());
        let even = (1..=panels as u32).map(|k| top * f64::from(k) / panels);
        let diagonal = reach * (kernel.dim as f64).sqrt();
        let degree = (diagonal + 10.0 * diagonal.cbrt() + 6.0) as usize;
        Self { edges: [0.0].into_iter().chain(graded).chain(even).collect(), order: 20, degree }
    }

    fn check(&self, dim: usize) -> Result<()> {
        let ascend = self.edges.len() > 1 && self.edges[0] == 0.0 && self.edges.is_sorted_by(|a, b| a < b);
        let last = self.edges.last().copied().unwrap_or(0.0);
        require(ascend, "the last edge", last, "the end of a list that ascends from 0")?;
        require((1..=1000).contains(&self.order), "order", self.order as f64, "from 1 to 1000")?;
        let nodes = (((self.edges.len() - 1) * self.order) as f64).powi(dim as i32);
        let functions: f64 = (1..=dim).map(|k| (self.degree as f64 + k as f64) / k as f64).product();
        if nodes.max(functions) * functions > MAX_ENTRIES {
            return Err(Error::TooLarge(format!(
                "{nodes} frequencies by {functions} polynomials are past the limit of {MAX_ENTRIES:e} \
                 entries"
            )));
        }
        Ok(())
    }
}

/// The eigenpairs of Σ, for τ conditioned on the cube that the frequency grid covers.
///
/// Modes are ordered as the basis is: block by block, and descending within a block.
#[derive(Clone, Debug)]
pub struct KernelOperator {
    kernel: Kernel,
    basis: LegendreBasis,
    grid: FrequencyGrid,
    mass: f64,
    weights: Vec<f64>,
    eigenvalues: Vec<f64>,
    /// By the number of odd axes.
    vectors: Vec<Mat<f64>>,
}

impl KernelOperator {
    /// Takes d + 1 SVDs: the other parity blocks follow by swapping axes.
    pub fn new(kernel: Kernel, resolution: &Resolution) -> Result<Self> {
        require(kernel.dim <= 3, "dim", kernel.dim as f64, "at most 3")?;
        resolution.check(kernel.dim)?;
        let basis = LegendreBasis::new(kernel.dim, resolution.degree, kernel.radius);
        let grid = FrequencyGrid::new(kernel.dim, &resolution.edges, resolution.order);
        let mut weights: Vec<f64> = (0..grid.size())
            .map(|node| grid.volume(node) * kernel.measure.profile(&grid.node(node)))
            .collect();
        let mass: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= mass);

        let (mut roots, mut vectors) = (vec![], vec![]);
        for factor in compressed_waves(&basis, &grid, &weights)? {
            let Svd { values, right, .. } = Svd::new(factor.as_ref())?;
            roots.push(values);
            vectors.push(right);
        }
        let floor = ROOT_FLOOR * roots[0][0];
        let by_block = basis.blocks().iter().flat_map(|block| &roots[block.odd_axes]);
        let eigenvalues = by_block.map(|root| root.max(floor).powi(2)).collect();
        Ok(Self { kernel, basis, grid, mass, weights, eigenvalues, vectors })
    }

    /// The kernel.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// The polynomials in which functions are held.
    pub fn basis(&self) -> &LegendreBasis {
        &self.basis
    }

    /// The frequency nodes and their cells.
    pub fn grid(&self) -> &FrequencyGrid {
        &self.grid
    }

    /// The probability that the rule for τ gives each node with its mirror images.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The density at w of τ conditioned on the grid's cube, for w in that cube.
    pub fn density(&self, w: &[f64]) -> f64 {
        self.kernel.measure.profile(w) / self.mass
    }

    /// The eigenvalue μ of each mode.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// The eigenvalues in descending order. The root of entry m is the width of the RKHS ball: its
    /// distance from the best space of dimension m.
    pub fn sorted_eigenvalues(&self) -> Vec<f64> {
        let mut sorted = self.eigenvalues.clone();
        sorted.sort_by(|a, b| b.total_cmp(a));
        sorted
    }

    /// The Legendre coefficients of a block's eigenfunctions, as columns.
    pub fn vectors(&self, block: &Block) -> MatRef<'_, f64> {
        self.vectors[block.odd_axes].as_ref()
    }

    /// Takes rows of Legendre coefficients to rows of modes.
    pub fn to_modes(&self, rows: MatRef<f64>) -> Mat<f64> {
        self.by_blocks(rows, |vectors| vectors)
    }

    /// Takes rows of modes to rows of Legendre coefficients.
    pub fn to_coefficients(&self, rows: MatRef<f64>) -> Mat<f64> {
        self.by_blocks(rows, |vectors| vectors.transpose())
    }

    /// Row i holds the modes of cos(wᵢ·x) + sin(wᵢ·x); the cosine has the first `even_size` of them.
    pub fn wave_modes(&self, frequencies: MatRef<f64>) -> Mat<f64> {
        self.to_modes(self.basis.waves(frequencies).as_ref())
    }

    /// The filter r(μ) of each mode.
    pub fn filter(&self, penalty: Penalty) -> Vec<f64> {
        self.eigenvalues.iter().map(|&value| penalty.filter(value)).collect()
    }

    /// d(λ; θ, γ).
    pub fn effective_dimension(&self, penalty: Penalty) -> f64 {
        penalty.effective_dimension(&self.eigenvalues)
    }

    /// The penalty with d(λ; θ, γ) = `target`.
    pub fn penalty_for_dimension(&self, target: f64, theta: f64, gamma: f64) -> Result<Penalty> {
        Penalty::for_dimension(&self.eigenvalues, target, theta, gamma)
    }

    fn by_blocks(&self, rows: MatRef<f64>, orient: fn(MatRef<f64>) -> MatRef<f64>) -> Mat<f64> {
        let mut result = Mat::zeros(rows.nrows(), rows.ncols());
        for block in self.basis.blocks() {
            let (start, size) = (block.range.start, block.range.len());
            let (from, to) = (rows.subcols(start, size), result.subcols_mut(start, size));
            add_product(to, 1.0, from, orient(self.vectors(block)), Threads::One);
        }
        result
    }
}

/// Square factors F with FᵀF = Σₖ `weights[k]` · aₖaₖᵀ, where aₖ is the wave of node k in one block.
/// Entry i serves the blocks with i odd axes, so the weights must not change when axes are swapped.
pub fn compressed_waves(
    basis: &LegendreBasis,
    grid: &FrequencyGrid,
    weights: &[f64],
) -> Result<Vec<Mat<f64>>> {
    let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
    let first_blocks = (0..).map_while(|odd| basis.blocks().iter().find(|block| block.odd_axes == odd));
    let compress = |block: &Block| {
        let size = block.range.len();
        // A few rows at a time stay in the cache, which a pivoted QR of them all would not.
        let step = (3 * size).max(40_000 / size);
        let mut factor = Mat::zeros(size, size);
        for start in (0..grid.size()).step_by(step) {
            let count = step.min(grid.size() - start);
            let waves = basis.waves_in(block.range.clone(), grid.nodes().subrows(start, count));
            let stacked = Mat::from_fn(size + count, size, |i, j| match i.checked_sub(size) {
                None => factor[(i, j)],
                Some(i) => roots[start + i] * waves[(i, j)],
            });
            factor = PivotedQr::new(stacked, Threads::One)?.r_in_original_order();
        }
        Ok(factor)
    };
    first_blocks.map(compress).collect()
}
