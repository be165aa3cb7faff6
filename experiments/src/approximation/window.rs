//! The sampling of Proposition 3.3 and Theorem 3.4, with a = 1/2, R = 1 and the constant of (3.4) at 1.

use std::f64::consts::PI;

use rflab_core::Wide;
use rflab_features::{Density, Draw, Form, Modes};
use rflab_lab::prelude::*;
use rflab_spectra::{Kernel, Measure, Penalty};

use super::{CONSTANT, LEAST_SHARE};

/// The most products N n² of one draw in d > 1, where n is the number of modes. That is some minutes.
const MOST_WORK: f64 = 1e14;
/// The most features of one draw, and the largest J.
const MOST_FEATURES: f64 = 1e7;
const MOST_STEP: usize = 2048;

/// The numbers that the proposition sets, for the uniform measure on (−S, S)ᵈ at the step J.
#[derive(Clone, Copy, Record)]
pub(super) struct Window {
    /// The dimension d.
    pub dim: usize,
    /// The step J.
    pub step: usize,
    /// The bandwidth S.
    #[column(digits = 6)]
    pub bandwidth: f64,
    /// The N of (3.5).
    pub features: usize,
}

impl Window {
    pub fn new(dim: usize, step: usize, bandwidth: f64, delta: f64) -> Result<Self> {
        ensure!(step as f64 >= 2.0 * bandwidth, "J = {step} is below twice the bandwidth {bandwidth}");
        let cells = (step as f64).powf(dim as f64);
        let features = (6.0 * cells * (28.0 * cells / delta).ln()).ceil();
        let is_small =
            step <= MOST_STEP && features <= MOST_FEATURES && features * cells * cells <= MOST_WORK;
        ensure!(
            is_small,
            "J = {step} in d = {dim} is past the limits: J ≤ {MOST_STEP}, N ≤ 10⁷ and N J^(2d) ≤ 10¹⁴"
        );
        Ok(Self { dim, step, bandwidth, features: features as usize })
    }

    pub fn kernel(self) -> Result<Kernel> {
        Ok(Kernel::new(Measure::Uniform { band: self.bandwidth }, self.dim, 1.0)?)
    }

    /// (S/π)^(d/2), the radius in the RKHS of the bandlimited functions of L² norm 1.
    pub fn radius(self) -> f64 {
        (self.bandwidth / PI).powf(self.dim as f64 / 2.0)
    }

    /// The λ of (3.4).
    pub fn lambda(self) -> Wide {
        let (j, s) = (self.step as f64, self.bandwidth);
        Wide::from(s / j).powf(j) * ((1.0 + s).sqrt() / (j * self.radius()))
    }

    /// The right side of (3.6) for a norm of order t, without its constant.
    pub fn rate(self, t: f64) -> Wide {
        let (d, s) = (self.dim as f64, self.bandwidth);
        (self.lambda() * self.radius()).sqrt() * (1.0 + d * s * s).powf((2.0 * t + d + 1.0) / 4.0)
    }

    pub fn prepare(self) -> Result<Sampling> {
        let penalty = Penalty::new(self.lambda(), 0.5, 0.5)?;
        // By Lemma B.9, the modes that matter are among the first J along each axis.
        let count = (self.step + 8).pow(self.dim as u32);
        Ok(Sampling {
            window: self,
            penalty,
            modes: Modes::precise(&self.kernel()?, count)?.above(penalty, LEAST_SHARE),
        })
    }
}

/// A window with the modes of its kernel.
pub(super) struct Sampling {
    pub window: Window,
    pub penalty: Penalty,
    pub modes: Modes,
}

impl Sampling {
    pub fn draw(&self, form: Form, count: usize, stream: &mut Stream) -> Result<Draw<'_>> {
        Ok(self.modes.draw(Density::Leverage(self.penalty), form, count, stream)?)
    }

    /// The proof's bound on the error in ℋ^(1/2), over the kernel's unit ball.
    pub fn bound(&self) -> Wide {
        self.window.lambda().sqrt() * CONSTANT
    }

    /// A degree that holds the modes to several digits, with their derivatives.
    pub fn degree(&self) -> usize {
        self.window.step + self.window.bandwidth as usize / 2 + 12
    }
}
