//! Plane waves in the eigenfunctions of Σ, tabulated at the nodes of a Gauss rule for τ.
//!
//! cos(w·x) + sin(w·x) = Σⱼ √μⱼ eⱼ(x) ψⱼ(w), with the ψⱼ orthonormal under τ. The ridge problem needs
//! only the μⱼ and the ψⱼ at the drawn frequencies, so features that are drawn among the nodes cost no
//! function evaluation. The rule is itself a measure to which the paper's theorems apply.
//!
//! ```
//! use rflab_core::random::Stream;
//! use rflab_features::{Density, Form, Modes, Ridge};
//! use rflab_spectra::{Kernel, Measure};
//!
//! let modes = Modes::precise(&Kernel::new(Measure::Uniform { band: 4.0 }, 1, 1.0)?, 80)?;
//! let penalty = modes.penalty(72.0, 0.5)?;
//! let kept = modes.above(penalty, 0.01);
//! let draw = kept.draw(Density::Leverage(penalty), Form::CosSin, 2000, &mut Stream::new(1, &[]))?;
//! let error = Ridge::new(&draw.empirical(), penalty)?.worst_source_error(1.0, 0.0)?;
//! assert!((-103.0..-102.0).contains(&error.log10()));
//! # Ok::<(), rflab_features::Error>(())
//! ```

use std::f64::consts::TAU;
use std::sync::{Arc, OnceLock};

use crate::discrete::Discrete;
use rflab_core::dense::{Mat, MatRef, PivotedQr, Svd, product};
use rflab_core::require;
use rflab_core::{Threads, Wide};
use rflab_spectra::operator::KernelOperator;
use rflab_spectra::{Kernel, Measure, Penalty, Prolate, SingularSystem};

use crate::{Ball, Error, Polynomials, Result};

/// How many nodes are expanded at a time.
const CHUNK: usize = 256;
/// The most modes of a product, and its most dimensions: a sign for each axis must fit in 32 bits.
const MOST_MODES: usize = 1_000_000;
const MOST_DIMENSIONS: usize = 32;

/// The functions ψ at the nodes of one orthant: of all axes, or of one axis of a product measure.
#[derive(Debug)]
pub(crate) struct Table {
    /// One node in each row.
    pub nodes: Mat<f64>,
    /// The probability τₖ of each node with its mirror images.
    pub chances: Vec<f64>,
    /// Entry (j, k) is ψⱼ(wₖ) √τₖ.
    pub values: Mat<f64>,
    /// ψⱼ² dτ for each row, and last τ itself, once a draw has needed it.
    distributions: Vec<OnceLock<Discrete>>,
}

impl Table {
    fn new(nodes: Mat<f64>, chances: Vec<f64>, values: Mat<f64>) -> Arc<Self> {
        let distributions = (0..=values.nrows()).map(|_| OnceLock::new()).collect();
        Self { nodes, chances, values, distributions }.into()
    }

    /// ψ² dτ on the nodes for one row, or else τ.
    pub fn distribution(&self, row: Option<usize>) -> &Discrete {
        self.distributions[row.unwrap_or(self.values.nrows())].get_or_init(|| match row {
            Some(row) => Discrete::new(self.values.row(row).iter().map(|value| value * value)),
            None => Discrete::new(self.chances.iter().copied()),
        })
    }
}

/// An eigenvalue of Σ, with the place of its ψ.
#[derive(Clone, Debug)]
pub(crate) struct Mode {
    pub eigenvalue: Wide,
    /// ψ is the product of these rows of the table, up to the sign.
    pub rows: Vec<usize>,
    pub sign: f64,
    /// One bit for each axis in which it is odd.
    pub odd_axes: u32,
}

impl Mode {
    /// Whether it belongs to sin(w·x), and not to cos(w·x).
    pub fn is_odd(&self) -> bool {
        self.odd_axes.count_ones() % 2 == 1
    }
}

/// Some modes of a kernel: first those of the cosine and then those of the sine, each descending.
#[derive(Clone, Debug)]
pub struct Modes {
    kernel: Kernel,
    pub(crate) table: Arc<Table>,
    pub(crate) modes: Vec<Mode>,
}

impl Modes {
    /// All the modes of an operator. Their √μ are right to 1e-16 of the largest.
    pub fn of(operator: &KernelOperator) -> Self {
        let (basis, nodes, mu) = (operator.basis(), operator.grid().nodes(), operator.eigenvalues());
        let scales: Vec<f64> = mu.iter().map(|mu| mu.sqrt().recip()).collect();
        let mut values = Mat::zeros(mu.len(), nodes.nrows());
        for start in (0..nodes.nrows()).step_by(CHUNK) {
            let waves = operator.wave_modes(nodes.subrows(start, CHUNK.min(nodes.nrows() - start)));
            for (k, wave) in (start..).zip(waves.row_iter()) {
                let root = operator.weights()[k].sqrt();
                for ((value, entry), scale) in
                    values.col_as_slice_mut(k).iter_mut().zip(wave.iter()).zip(&scales)
                {
                    *value = entry * scale * root;
                }
            }
        }
        // A mode has the parities of the polynomial that stands in its place.
        let mode = |j: usize| Mode {
            eigenvalue: mu[j].into(),
            rows: vec![j],
            sign: 1.0,
            odd_axes: odd_axes(basis.index(j)),
        };
        let table = Table::new(nodes.to_owned(), operator.weights().to_vec(), values);
        Self::ordered(*operator.kernel(), table, (0..mu.len()).map(mode).collect())
    }

    /// The modes of Σ on a part of the operator's cube that is symmetric in each axis. The rows of `points`,
    /// with their weights, are a rule for the part's positive orthant.
    pub fn on_domain(operator: &KernelOperator, points: MatRef<f64>, weights: &[f64]) -> Result<Self> {
        let (basis, cube) = (operator.basis(), Self::of(operator));
        let is_rule = points.shape() == (weights.len(), basis.dim()) && weights.len() >= basis.size();
        require(is_rule, "a domain's rule needs a weight for each point, and a point for each polynomial")?;
        let (mu, orthants) = (operator.eigenvalues(), (basis.dim() as f64).exp2());
        let functions = operator.to_modes(basis.values(points).as_ref());
        let (mut modes, mut values) = (Vec::new(), cube.table.values.clone());
        // The functions √μⱼ eⱼ of one parity are no longer orthogonal there, and their SVD turns the ψⱼ.
        for block in basis.blocks() {
            let (start, size) = (block.range.start, block.range.len());
            let weighted = |i: usize, j: usize| {
                (orthants * weights[i] * mu[start + j]).sqrt() * functions[(i, start + j)]
            };
            let svd = Svd::new(Mat::from_fn(weights.len(), size, weighted).as_ref())?;
            let turned = product(svd.right.transpose(), cube.table.values.subrows(start, size), Threads::One);
            values.subrows_mut(start, size).copy_from(turned);
            modes.extend(block.range.clone().zip(svd.values).map(|(row, value)| Mode {
                eigenvalue: Wide::from(value).powi(2),
                rows: vec![row],
                sign: 1.0,
                odd_axes: odd_axes(basis.index(row)),
            }));
        }
        let table = Table::new(cube.table.nodes.clone(), cube.table.chances.clone(), values);
        Ok(Self::ordered(cube.kernel, table, modes))
    }

    /// The `count` leading modes of the whole measure, with relative accuracy at any depth. The kernel
    /// must be in d = 1 or a product, and not of Sobolev type.
    pub fn precise(kernel: &Kernel, count: usize) -> Result<Self> {
        let (dim, measure) = (kernel.dim(), kernel.measure());
        require(
            (dim == 1 || measure.is_product()) && !matches!(measure, Measure::Sobolev { .. }),
            "a Sobolev measure needs a resolution, and so does any in d > 1 that is not a product",
        )?;
        require(
            count <= MOST_MODES && dim <= MOST_DIMENSIONS,
            "a product may have 10⁶ modes and 32 dimensions",
        )?;
        // The indices of the leading products fill a convex set, which reaches no further than a simplex.
        let side = (1..=dim).map(|k| (k as f64).ln()).sum::<f64>() + (count as f64).ln();
        let side = if dim == 1 { count } else { (side / dim as f64).exp() as usize + 2 };
        let line = SingularSystem::new(&Kernel::new(measure, 1, kernel.radius())?, side)?;

        let logarithms: Vec<f64> = line.eigenvalues.iter().map(|mu| mu.ln()).collect();
        let mut products: Vec<(f64, Vec<usize>)> = vec![(0.0, vec![])];
        for _ in 0..dim {
            // The product of the i-th and the j-th has (i + 1)(j + 1) others at or above it.
            let longer = products.iter().enumerate().flat_map(|(i, (sum, rows))| {
                let factors = logarithms.iter().enumerate().take(count / (i + 1));
                factors.map(move |(j, ln)| (sum + ln, [&rows[..], &[j]].concat()))
            });
            products = longer.collect();
            products.sort_by(|a, b| b.0.total_cmp(&a.0));
            products.truncate(count);
        }
        let mode = |(_, rows): (f64, Vec<usize>)| Mode {
            eigenvalue: rows.iter().map(|&j| line.eigenvalues[j]).product(),
            // Each sine brings a factor i to the product of the waves exp(iwx).
            sign: if odd_axes(&rows).count_ones() % 4 < 2 { 1.0 } else { -1.0 },
            odd_axes: odd_axes(&rows),
            rows,
        };
        let modes = products.into_iter().map(mode).collect();
        let nodes = Mat::from_fn(line.rule.nodes.len(), 1, |k, _| line.rule.nodes[k]);
        Ok(Self::ordered(*kernel, Table::new(nodes, line.rule.weights, line.values), modes))
    }

    fn ordered(kernel: Kernel, table: Arc<Table>, mut modes: Vec<Mode>) -> Self {
        modes.sort_by(|a, b| a.is_odd().cmp(&b.is_odd()).then(b.eigenvalue.total_cmp(&a.eigenvalue)));
        Self { kernel, table, modes }
    }

    /// The kernel.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// The eigenvalue μ of each mode.
    pub fn eigenvalues(&self) -> Vec<Wide> {
        self.modes.iter().map(|mode| mode.eigenvalue).collect()
    }

    /// Entry m is √μₘ₊₁: the distance of the kernel's unit ball from the best space of dimension m.
    pub fn widths(&self) -> Vec<Wide> {
        let mut widths: Vec<Wide> = self.modes.iter().map(|mode| mode.eigenvalue.sqrt()).collect();
        widths.sort_by(|a, b| b.total_cmp(a));
        widths
    }

    /// The penalty with d(λ; θ, 1 − θ) = `size`.
    pub fn penalty(&self, size: f64, theta: f64) -> Result<Penalty> {
        Ok(Penalty::for_dimension(&self.eigenvalues(), size, theta, 1.0 - theta)?)
    }

    /// The modes that add at least `least_share` to the effective dimension, and always the first.
    /// A draw costs the square of their number, and the others hardly move the worst error.
    #[must_use]
    pub fn above(&self, penalty: Penalty, least_share: f64) -> Self {
        let shares = self.modes.iter().map(|mode| penalty.share(mode.eigenvalue).to_f64());
        self.leading(shares.filter(|&share| share >= least_share).count())
    }

    /// The modes of the `count` largest eigenvalues.
    #[must_use]
    pub fn leading(&self, count: usize) -> Self {
        let mut modes = self.modes.clone();
        modes.sort_by(|a, b| b.eigenvalue.total_cmp(&a.eigenvalue));
        modes.truncate(count.max(1));
        Self::ordered(self.kernel, self.table.clone(), modes)
    }

    /// The map from these modes to polynomials, for modes that were made [`Self::of`] this operator.
    pub fn functions<'a>(&self, operator: &'a KernelOperator, space: &Polynomials) -> Ball<'a> {
        let places = self.modes.iter().map(|mode| mode.rows[0]).collect();
        space.from_modes(operator, &Ball::unit(self.modes.len()).scattered(places, operator.basis().size()))
    }

    /// The map from these modes to polynomials, for the [`Self::precise`] modes of a uniform measure.
    pub fn prolate_functions(&self, space: &Polynomials) -> Result<Ball<'static>> {
        let (Measure::Uniform { band }, radius) = (self.kernel.measure(), self.kernel.radius()) else {
            return Err(Error::Invalid("only a uniform measure has prolate functions".into()));
        };
        let side = self.modes.iter().flat_map(|mode| &mode.rows).max().map_or(1, |last| last + 1);
        let line = Polynomials::on_cube(1, radius, space.axis.degree());
        let points: Vec<f64> = line.nodes().iter().map(|x| x / radius).collect();
        require(points.len() > side, "the polynomials need a higher degree to hold these modes")?;
        let prolates = Prolate::sequence(band * radius, side, &points, Threads::One)?;
        let values = Mat::from_fn(points.len(), side, |k, j| prolates[j].values[k] / radius.sqrt());
        let coefficients = Arc::new(product(line.analysis().as_ref(), values.as_ref(), Threads::One));
        let place = |mode: &Mode| mode.rows.iter().rev().fold(0, |place, &row| place * side + row);
        let array = Ball::unit(self.modes.len())
            .scattered(self.modes.iter().map(place).collect(), side.pow(space.dim() as u32));
        Ok(array.along_axes(vec![coefficients; space.dim()]))
    }

    /// [`Polynomials::fourier_ball`] in these modes, with a square map. They must be [`Self::of`] an
    /// operator, whose rule then serves the ball too.
    pub fn fourier_ball(
        &self,
        operator: &KernelOperator,
        profile: impl Fn(&[f64]) -> f64,
    ) -> Result<Ball<'static>> {
        let (grid, size) = (operator.grid(), self.modes.len());
        // From the rule for τ to that for profile² dw/(2π)ᵈ.
        let factor = |k: usize| {
            let weight = grid.volume(k) / TAU.powi(self.kernel.dim() as i32) / self.table.chances[k];
            if weight.is_finite() { profile(&grid.node(k)) * weight.sqrt() } else { 0.0 }
        };
        let factors: Vec<f64> = (0..grid.size()).map(factor).collect();
        let mut map = Mat::zeros(size, size);
        // An even profile couples no two modes of different parities.
        for pattern in 0..1 << self.kernel.dim() {
            let block: Vec<usize> = (0..size).filter(|&j| self.modes[j].odd_axes == pattern).collect();
            if block.is_empty() {
                continue;
            }
            let modes: Vec<(usize, f64)> = block
                .iter()
                .map(|&j| (self.modes[j].rows[0], self.modes[j].eigenvalue.sqrt().to_f64()))
                .collect();
            let waves = Mat::from_fn(grid.size(), block.len(), |k, j| {
                factors[k] * modes[j].1 * self.table.values[(modes[j].0, k)]
            });
            let factor = PivotedQr::new(waves, Threads::One)?.r_in_original_order();
            for (i, row) in factor.row_iter().enumerate() {
                row.iter().zip(&block).for_each(|(entry, &j)| map[(j, block[i])] = *entry);
            }
        }
        Ok(Ball::of_matrix(map))
    }
}

/// One bit for each odd index.
fn odd_axes(indices: &[usize]) -> u32 {
    indices.iter().rev().fold(0, |bits, index| bits << 1 | (index % 2) as u32)
}
