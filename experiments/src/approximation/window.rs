//! The sampling of Proposition 3.3 and Theorem 3.4, with a = 1/2, R = 1 and the constant of (3.4) at 1.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use rflab_core::special::spherical_bessel;
use rflab_features::Sampler;
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure, Penalty};

/// The least λ: the L² error is about λ, and doubles resolve little below this.
const LEAST_PENALTY: f64 = 1e-12;
/// The most products N n² of one draw, where n is the number of polynomials.
const MOST_WORK: f64 = 1e13;

/// The uniform measure on a cube of frequencies, at the step J.
pub(super) struct Window {
    pub step: usize,
    pub band: f64,
    pub operator: KernelOperator,
    /// The N of (3.5).
    pub count: usize,
    /// The λ of (3.4), or the least that doubles can use.
    pub penalty: Penalty,
    /// (S/π)^(d/2), the radius in the RKHS of the bandlimited functions of L² norm 1.
    pub radius: f64,
}

impl Window {
    /// Without a degree, the polynomials resolve every wave to rounding.
    pub fn new(dim: usize, step: usize, band: f64, degree: Option<usize>, delta: f64) -> Result<Self> {
        let (j, kernel) = (step as f64, Kernel::new(Measure::Uniform { band }, dim, 1.0)?);
        ensure!(j >= 2.0 * band, "J = {step} is below twice the bandwidth {band}");
        let radius = (band / PI).powf(dim as f64 / 2.0);
        let lambda = (1.0 + band).sqrt() * (band / j).powf(j) / (j * radius);
        let cells = j.powf(dim as f64);
        let count = (6.0 * cells * (28.0 * cells / delta).ln()).ceil();

        let mut resolution = Resolution::up_to(&kernel, band);
        if let Some(degree) = degree {
            let corner = band * (dim as f64).sqrt();
            let left_out = || spherical_bessel(degree + 1, &[corner])[(0, degree + 1)];
            ensure!(
                degree as f64 > corner && left_out() < 1e-3 * lambda.max(LEAST_PENALTY),
                "J = {step} in d = {dim} needs a higher `degree`"
            );
            (resolution.degree, resolution.order) = (degree, resolution.order.min(degree / 2 + 5));
        }
        let size: f64 = (1..=dim).map(|k| (resolution.degree + k) as f64 / k as f64).product();
        ensure!(
            count * size * size <= MOST_WORK,
            "J = {step} in d = {dim} is past the limit of {MOST_WORK:e} for N n²"
        );
        let (operator, penalty) =
            (KernelOperator::new(kernel, &resolution)?, Penalty::new(lambda.max(LEAST_PENALTY), 0.5, 0.5)?);
        Ok(Self { step, band, operator, count: count as usize, penalty, radius })
    }

    /// Whether λ had to be raised, so that the ridge error no longer follows (3.4).
    pub fn is_raised(&self) -> bool {
        self.penalty.lambda() <= LEAST_PENALTY
    }

    pub fn sampler(&self) -> Sampler<'_> {
        Sampler::leverage(&self.operator, self.penalty)
    }
}
