//! Questions that RFM raises and does not answer: the sharp rates, many dimensions, and the cost.

pub mod cost;
pub mod dimensions;
pub mod sharp_rates;

use rflab_core::Wide;
use rflab_features::{Density, Form, Modes, Ridge};
use rflab_lab::Experiment;
use rflab_lab::prelude::*;
use rflab_spectra::Penalty;

use crate::approximation::admissible_count;

pub(crate) static ALL: &[&Experiment] =
    &[&sharp_rates::EXPERIMENT, &dimensions::EXPERIMENT, &cost::EXPERIMENT];

/// The chance of failure δ in the paper's N.
const DELTA: f64 = 0.1;
/// The index θ of the regression norm. At 1/2, the bound (B.9) on the L² error is 16λ.
const THETA: f64 = 0.5;

/// The ridge problem at one effective dimension.
#[derive(Clone)]
struct RidgeProblem {
    size: usize,
    penalty: Penalty,
    modes: Modes,
}

impl RidgeProblem {
    /// Takes the penalty whose effective dimension is `size`, and the modes that add `least_share` to it.
    fn new(modes: &Modes, size: usize, least_share: f64) -> Result<Self> {
        let penalty = modes.penalty(size as f64, THETA)?;
        Ok(Self { size, penalty, modes: modes.above(penalty, least_share) })
    }

    fn leverage(&self) -> Density {
        Density::Leverage(self.penalty)
    }

    /// The worst L² error over the kernel's unit ball, for one draw of pairs of cosine and sine.
    fn error(&self, density: Density, pairs: usize, stream: &mut Stream) -> Result<Wide> {
        let draw = self.modes.draw(density, Form::CosSin, pairs, stream)?;
        let meets_lemma = density == self.leverage() && pairs >= admissible_count(self.size, DELTA);
        let empirical = if meets_lemma { draw.empirical_in_singles() } else { draw.empirical() };
        Ok(Ridge::new(&empirical, self.penalty)?.worst_source_error(1.0, 0.0)?)
    }
}

/// The number of polynomials of at most this total degree.
fn polynomial_count(degree: usize, dim: usize) -> f64 {
    (1..=dim).fold(1.0, |count, k| count * (degree + k) as f64 / k as f64)
}
