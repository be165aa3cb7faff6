//! A class of targets with its measure, and what one draw of features gives for it.

use std::f64::consts::TAU;
use std::fmt;

use anyhow::{Context, Result, ensure};
use rflab_features::{Ball, Empirical, Ridge, Sampler};
use rflab_spectra::constants::Rates;
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure};
use serde::{Deserialize, Serialize};

use crate::approximation::check_sizes;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    pub dim: usize,
    pub measure: Measure,
    pub theta: f64,
    pub sizes: Vec<usize>,
    resolution: Fineness,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`resolution` is the highest frequency, or a table of edges, order and degree")]
enum Fineness {
    UpTo(f64),
    Given(Resolution),
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, d = {}", self.measure, self.dim)
    }
}

impl Class {
    pub fn operator(&self) -> Result<KernelOperator> {
        let build = || {
            check_sizes("sizes", &self.sizes)?;
            let kernel = Kernel::new(self.measure, self.dim, 1.0)?;
            let resolution = match &self.resolution {
                &Fineness::UpTo(top) => {
                    ensure!((0.1..=1e4).contains(&top), "`resolution` must lie between 0.1 and 10000");
                    Resolution::up_to(&kernel, top)
                }
                Fineness::Given(resolution) => resolution.clone(),
            };
            let operator = KernelOperator::new(kernel, &resolution)?;
            let (last, mu) = (self.sizes[self.sizes.len() - 1], operator.sorted_eigenvalues());
            // Eigenvalues are near (2π)ᵈ times the density, so those that matter must lie inside the cut.
            let beyond = operator.density(&[resolution.edges[resolution.edges.len() - 1].next_up()]);
            let resolved = 3 * last < 2 * mu.len() && 4.0 * TAU.powi(self.dim as i32) * beyond < mu[last];
            ensure!(
                resolved,
                "the size {last} needs a `resolution` with higher frequencies or a higher degree"
            );
            ensure!(mu[last] > 1e-27, "at the size {last} the error would be lost in rounding");
            Ok(operator)
        };
        build().with_context(|| self.to_string())
    }

    /// The leverage sampler of each size.
    pub fn samplers<'a>(&self, operator: &'a KernelOperator) -> Result<Vec<Sampler<'a>>> {
        let penalty = |size| operator.penalty_for_dimension(size, self.theta, 1.0 - self.theta);
        Ok(Sampler::leverages(operator, &self.sizes().map(penalty).collect::<Result<Vec<_>, _>>()?))
    }

    pub fn sizes(&self) -> impl Iterator<Item = f64> {
        self.sizes.iter().map(|&size| size as f64)
    }

    /// The distance of the kernel's unit ball from the best space of each size.
    pub fn widths(&self, operator: &KernelOperator) -> Vec<f64> {
        let eigenvalues = operator.sorted_eigenvalues();
        self.sizes.iter().map(|&size| eigenvalues[size].sqrt()).collect()
    }

    /// The constant c that the theorem and Table 2 promise in L², for targets of the same kind.
    pub fn promised(&self, targets: Measure) -> f64 {
        let dim = self.dim;
        match (targets, self.measure) {
            (Measure::Sobolev { s }, _) => s / dim as f64,
            (Measure::Exponential { kappa, a }, Measure::Exponential { kappa: bar, .. }) if a <= 1.0 => {
                Rates::stretched_exponential(dim, a.recip(), kappa, bar, 1.0).a_e
            }
            (Measure::Exponential { kappa, a }, Measure::Exponential { kappa: bar, .. }) => {
                Rates::super_exponential(dim, a, kappa, bar).a_e
            }
            _ => Rates::bandlimited(dim).a_e,
        }
    }
}

/// The worst cases over the kernel's unit ball.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub error: f64,
    /// The error over the power of λ that Theorem 2.3 bounds it by.
    pub scaled_error: f64,
    pub coefficients: f64,
    pub deviation: f64,
}

impl Record {
    pub fn of(sampler: &Sampler, empirical: &Empirical) -> Result<Self> {
        let (penalty, ball) = (sampler.penalty(), Ball::source(sampler.operator().eigenvalues(), 1.0));
        let ridge = Ridge::new(empirical, penalty)?;
        let error = ridge.errors(&ball).radius()?;
        Ok(Self {
            error,
            scaled_error: error / penalty.lambda().powf((0.5 / (1.0 - penalty.theta())).min(1.0)),
            coefficients: ridge.worst_coefficients(&ball)?,
            deviation: empirical.deviation(penalty)?,
        })
    }
}
