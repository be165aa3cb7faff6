//! Balls of functions whose Fourier transforms have a radial weight, and their leverage scores.

use std::sync::OnceLock;

use rflab_core::dense::{Mat, Svd};
use rflab_core::quadrature::Rule;
use rflab_core::random::Stream;
use rflab_core::require;
use rflab_core::roots::bisect;

use super::Zernike;
use crate::variational::{Error, Factor};

/// Gauss nodes for each unit of |w|. A product of two Bessel functions has the period π.
const NODES_PER_UNIT: usize = 8;

/// The restrictions of all U with ‖Û/profile‖ ≤ 1 in L², and no frequency past the basis's highest.
///
/// It is also the unit ball of the kernel whose measure is profile² dw, up to a constant.
#[derive(Clone, Debug)]
pub struct FourierBall {
    pub(super) basis: Zernike,
    rule: Rule,
    /// For each angular degree, the map from Û at the rule's nodes to radial coefficients.
    blocks: Vec<Mat<f64>>,
    triangles: OnceLock<Vec<Factor>>,
}

impl FourierBall {
    /// For each angular degree, a triangle T with Tᵀ T = U Uᵀ, where U is the block.
    pub(super) fn triangles(&self) -> &[Factor] {
        self.triangles
            .get_or_init(|| self.blocks.iter().map(|block| Factor::of_matrix(block.transpose())).collect())
    }
}

impl Zernike {
    /// The ball for a profile of |w|. That of Hˢ has (1 + |w|²)^(−s/2).
    pub fn fourier_ball(&self, profile: impl Fn(f64) -> f64) -> FourierBall {
        let panels = self.cut_off.ceil() as usize;
        let edges: Vec<f64> = (0..=panels).map(|i| self.cut_off * i as f64 / panels as f64).collect();
        let rule = Rule::gauss(NODES_PER_UNIT).on_panels(&edges);
        let roots: Vec<f64> =
            rule.iter().map(|(w, h)| profile(w) * (h * w.powi(self.dim as i32 - 1)).sqrt()).collect();
        let transforms = self.transforms(&rule.nodes);
        let block =
            |l| Mat::from_fn(self.radial_count(l), roots.len(), |k, i| roots[i] * transforms[(i, l + 2 * k)]);
        FourierBall {
            basis: *self,
            blocks: (0..=self.degree).map(block).collect(),
            rule,
            triangles: OnceLock::new(),
        }
    }
}

/// The leverage density of RFM Theorem 3.2 for the kernel operator on the disc or the ball itself.
/// Its direction is uniform, and its modulus has the density Σⱼ hⱼ ψⱼ², with hⱼ = μⱼ^(1−θ)/(μⱼ^(1−θ) + λ).
#[derive(Clone, Debug)]
pub struct Leverage {
    dim: usize,
    rule: Rule,
    modes: Vec<Mode>,
}

#[derive(Clone, Debug)]
struct Mode {
    /// μ^(1−θ).
    power: f64,
    multiplicity: f64,
    /// The mass of ψ² dτ at each node.
    masses: Vec<f64>,
}

impl Leverage {
    /// For the kernel that has this unit ball, and the interpolation exponent θ.
    pub fn new(kernel: &FourierBall, theta: f64) -> Result<Self, Error> {
        require((0.0..1.0).contains(&theta), "θ must be at least 0, and below 1")?;
        let mut modes = Vec::new();
        for (l, block) in kernel.blocks.iter().enumerate() {
            let Svd { left, values, .. } = Svd::new(block.transpose())?;
            modes.extend(values.iter().zip(left.col_iter()).map(|(value, vector)| Mode {
                power: value.powf(2.0 - 2.0 * theta),
                multiplicity: kernel.basis.multiplicity(l) as f64,
                masses: vector.iter().map(|entry| entry * entry).collect(),
            }));
        }
        Ok(Self { dim: kernel.basis.dim, rule: kernel.rule.clone(), modes })
    }

    /// The mass at each node, for the λ whose effective dimension Σ hⱼ is `size`.
    fn masses(&self, size: f64) -> Result<Vec<f64>, Error> {
        let scores = |log: f64| {
            let lambda = log.exp();
            self.modes.iter().map(move |mode| mode.multiplicity * mode.power / (mode.power + lambda))
        };
        let (low, high) = (-60.0, 20.0);
        require(
            size > 0.0 && scores(low).sum::<f64>() > size,
            "this kernel has no such effective dimension",
        )?;
        let [low, _] = bisect([low, high], 50, |log| scores(log).sum::<f64>() > size);
        let mut masses = vec![0.0; self.rule.nodes.len()];
        for (mode, score) in self.modes.iter().zip(scores(low)) {
            masses.iter_mut().zip(&mode.masses).for_each(|(sum, mass)| *sum += score * mass);
        }
        Ok(masses)
    }

    /// Independent frequencies, one in each row, for the effective dimension `size`. The density of
    /// |w| is taken as constant on the cell of each node, which is under 0.2 wide.
    pub fn draw(&self, size: f64, count: usize, stream: &mut Stream) -> Result<Mat<f64>, Error> {
        let running = |terms: &[f64]| {
            terms
                .iter()
                .scan(0.0, |sum, term| Some(std::mem::replace(sum, *sum + term)))
                .collect::<Vec<f64>>()
        };
        let (below, edges) = (running(&self.masses(size)?), running(&self.rule.weights));
        let mut frequencies = Mat::zeros(count, self.dim);
        for mut row in frequencies.row_iter_mut() {
            let level = size * stream.uniform();
            let cell = below.partition_point(|&mass| mass <= level) - 1;
            let modulus = edges[cell] + self.rule.weights[cell] * (1.0 - stream.uniform());
            row.as_mut().iter_mut().for_each(|entry| *entry = stream.normal());
            row *= modulus / row.norm_l2();
        }
        Ok(frequencies)
    }
}
