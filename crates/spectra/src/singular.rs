//! The singular system of plane waves on an interval, with relative accuracy at any depth.
//!
//! cos(wx) + sin(wx) = Σⱼ √μⱼ eⱼ(x) ψⱼ(w), where the eⱼ are the eigenfunctions of Σ and the ψⱼ are
//! orthonormal under τ. Both have the parity of j. For a uniform measure both are prolate functions;
//! for the others they come from Galerkin's method in multiple precision.

use std::f64::consts::FRAC_PI_2;

use rflab_core::dense::{Mat, gram};
use rflab_core::quadrature::Rule;
use rflab_core::{Threads, Wide};

use crate::error::{Error, Result, require};
use crate::galerkin::{Arithmetic, Blocks, Plan, reach};
use crate::{Kernel, Measure, Prolate};

/// The digits that the eigenvalues are planned for.
const DIGITS: usize = 6;
/// The most modes of a measure that is not uniform. The work grows like their fifth power.
const MOST_MODES: usize = 300;
/// The rule must make the ψⱼ orthonormal to this.
const TOLERANCE: f64 = 1e-3;
/// The Gauss nodes of a panel. With one panel for each three modes, each period of ψⱼ² has about eight.
const ORDER: usize = 12;
/// The rule ends where ln τ has fallen by this much more than at the last turning point of a ψⱼ.
const MARGIN: f64 = 16.0;

/// The leading modes of a kernel in d = 1, at the nodes of a rule for τ.
#[derive(Clone, Debug)]
pub struct SingularSystem {
    /// μⱼ, descending, for the whole measure.
    pub eigenvalues: Vec<Wide>,
    /// The positive nodes wₖ. Each weight is the probability τₖ of ±wₖ.
    pub rule: Rule,
    /// Entry (j, k) is ψⱼ(wₖ) √τₖ, so the rows of one parity are orthonormal.
    pub values: Mat<f64>,
}

impl SingularSystem {
    /// The first `count` modes.
    pub fn new(kernel: &Kernel, count: usize) -> Result<Self> {
        require(kernel.dim == 1, "dim", kernel.dim as f64, "1")?;
        require(count >= 2, "the number of modes", count as f64, "at least 2")?;
        match kernel.measure {
            Measure::Uniform { band } => Self::of_band(band, kernel.radius, count),
            _ => Self::of_density(kernel, count),
        }
    }

    /// Here eⱼ(x) = pⱼ(x/R)/√R, for the prolate function pⱼ of band SR, with the sign that [`Prolate`] gives it.
    fn of_band(band: f64, radius: f64, count: usize) -> Result<Self> {
        let c = band * radius;
        // The degree of pⱼ is under j + c + 16, so half as many nodes would integrate every product.
        let half = count + c as usize + 16;
        let Rule { nodes, weights } = Rule::gauss(2 * half);
        let (nodes, weights) = (&nodes[half..], &weights[half..]);
        let prolates = Prolate::sequence(c, count, nodes, Threads::One)?;
        let sign = |j: usize| if j % 4 < 2 { 1.0 } else { -1.0 };
        Ok(Self {
            eigenvalues: prolates.iter().map(|each| each.mu * (std::f64::consts::PI / band)).collect(),
            rule: Rule { nodes: nodes.iter().map(|t| band * t).collect(), weights: weights.to_vec() },
            values: Mat::from_fn(count, half, |j, k| {
                sign(j) * prolates[j].values[k] * (2.0 * weights[k]).sqrt()
            }),
        })
    }

    fn of_density(kernel: &Kernel, count: usize) -> Result<Self> {
        require(count <= MOST_MODES, "the number of modes", count as f64, format!("at most {MOST_MODES}"))?;
        let plan = Plan::new(kernel, Arithmetic::Big, count, DIGITS, 1);
        let rule = frequencies(kernel, count);
        let scaled: Vec<f64> = rule.nodes.iter().map(|w| kernel.radius * w).collect();
        let fastest = scaled[scaled.len() - 1];
        let in_reach = plan.is_affordable(1) && fastest < 20.0 * plan.degree as f64;
        if !in_reach {
            return Err(Error::TooLarge(format!(
                "{}: {count} modes are out of reach at full depth",
                kernel.measure
            )));
        }
        let blocks = Blocks::new(kernel, &plan, Threads::One);
        let by_parity = Threads::All.map(2, |parity| blocks.project(parity, &scaled));
        let mode = |j: usize| &by_parity[j % 2][j / 2];
        // In ln, since τₖ itself may underflow.
        let ln_mass = kernel.measure.ln_mass(1);
        let chances: Vec<Wide> = rule
            .iter()
            .map(|(w, weight)| Wide::exp(kernel.measure.ln_profile(w) - ln_mass) * (2.0 * weight))
            .collect();
        let values = Mat::from_fn(count, scaled.len(), |j, k| {
            (mode(j).1[k] * (chances[k] * kernel.radius).sqrt() / mode(j).0).to_f64()
        });
        let products = gram(values.transpose(), Threads::One);
        let is_orthonormal = |i: usize| {
            (i % 2..count).step_by(2).all(|j| (products[(i, j)] - f64::from(i == j)).abs() < TOLERANCE)
        };
        if !(0..count).all(is_orthonormal) {
            return Err(Error::TooLarge(format!(
                "{}: no rule was found that resolves {count} modes",
                kernel.measure
            )));
        }
        Ok(Self {
            eigenvalues: (0..count).map(|j| mode(j).0.powi(2)).collect(),
            rule: Rule { nodes: rule.nodes, weights: chances.iter().map(|chance| chance.to_f64()).collect() },
            values,
        })
    }
}

/// Gauss panels over the frequencies where ψⱼ² dτ lives, halved towards 0, where τ may have a cusp.
fn frequencies(kernel: &Kernel, count: usize) -> Rule {
    // The turning point of an orthogonal polynomial is at most π/2 times its typical frequency.
    let turning = FRAC_PI_2 * reach(kernel, count as f64).0.min(count as f64) / kernel.radius;
    let top = kernel.measure.size_at(MARGIN - kernel.measure.ln_profile(turning));
    let panels = (count as f64 / 3.0 * top / turning).ceil().min(10.0 * count as f64);
    let halvings = if kernel.measure.is_heavy_tailed() { 10 } else { 2 };
    let graded = (1..=halvings).rev().map(|k| top / panels / f64::from(k).exp2());
    let even = (1..=panels as u32).map(|k| top * f64::from(k) / panels);
    Rule::gauss(ORDER).on_panels(&[0.0].into_iter().chain(graded).chain(even).collect::<Vec<_>>())
}
