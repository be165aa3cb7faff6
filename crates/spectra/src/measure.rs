//! Probability measures of frequencies, and the cubes on which their kernels act.

use std::f64::consts::PI;
use std::fmt;

use libm::lgamma;
use rflab_core::special::ln_gamma_ratio;
use serde::{Deserialize, Serialize};

use crate::error::{Result, require, require_positive};

/// A probability measure τ of frequencies w. Its kernel is k(x − y) = ∫ cos(w·(x − y)) dτ(w).
///
/// In a settings file it reads `{ measure = "exponential", kappa = 1, a = 2 }`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "measure", rename_all = "lowercase", deny_unknown_fields)]
pub enum Measure {
    /// Density ∝ (1 + |w|²)⁻ˢ: the Matérn kernel of smoothness s − d/2.
    Sobolev {
        /// The Sobolev order, above d/2.
        s: f64,
    },
    /// Density ∝ exp(−2κ |w|ᵃ): Gevrey for a < 1, analytic for a = 1, Gaussian for a = 2.
    Exponential {
        /// The rate κ.
        kappa: f64,
        /// The power a.
        a: f64,
    },
    /// Uniform on [−S, S]ᵈ: a product of sinc kernels.
    Uniform {
        /// The half width S.
        band: f64,
    },
}

impl Measure {
    /// The density at w over the density at 0.
    pub fn profile(&self, w: &[f64]) -> f64 {
        self.ln_profile(self.size(w)).exp()
    }

    /// The norm of w on which the density depends: the largest coordinate for the uniform measure.
    pub(crate) fn size(&self, w: &[f64]) -> f64 {
        match self {
            Self::Uniform { .. } => w.iter().fold(0.0, |most, w| w.abs().max(most)),
            _ => w.iter().map(|w| w * w).sum::<f64>().sqrt(),
        }
    }

    /// The logarithm of the profile at a frequency of this size.
    pub(crate) fn ln_profile(&self, size: f64) -> f64 {
        match *self {
            Self::Sobolev { s } => -s * (size * size).ln_1p(),
            Self::Exponential { kappa, a: 1.0 } => -2.0 * kappa * size,
            Self::Exponential { kappa, a } => -2.0 * kappa * size.powf(a),
            Self::Uniform { band } if size <= band => 0.0,
            Self::Uniform { .. } => f64::NEG_INFINITY,
        }
    }

    /// The size of the frequencies at which the logarithm of the profile has fallen by `fall`.
    pub(crate) fn size_at(&self, fall: f64) -> f64 {
        match *self {
            Self::Sobolev { s } => (fall / s).exp_m1().sqrt(),
            Self::Exponential { kappa, a } => (fall / (2.0 * kappa)).powf(a.recip()),
            Self::Uniform { band } => band,
        }
    }

    /// Whether the density falls more slowly than any exponential, so that the kernel is not analytic.
    pub(crate) fn is_heavy_tailed(&self) -> bool {
        matches!(*self, Self::Sobolev { .. } | Self::Exponential { a: ..1.0, .. })
    }

    /// The logarithm of the integral of [`Self::profile`] over ℝᵈ.
    pub fn ln_mass(&self, dim: usize) -> f64 {
        let (d, half) = (dim as f64, dim as f64 / 2.0);
        match *self {
            Self::Sobolev { s } => half * PI.ln() + ln_gamma_ratio(s, -half),
            Self::Exponential { kappa, a } => {
                ln_unit_ball(dim) + lgamma(1.0 + d / a) - d / a * (2.0 * kappa).ln()
            }
            Self::Uniform { band } => d * (2.0 * band).ln(),
        }
    }

    /// Whether the coordinates of w are independent, so that the kernel is a product.
    pub fn is_product(&self) -> bool {
        matches!(self, Self::Uniform { .. } | Self::Exponential { a: 2.0, .. })
    }
}

/// The logarithm of the volume of the unit ball.
pub(crate) fn ln_unit_ball(dim: usize) -> f64 {
    dim as f64 / 2.0 * PI.ln() - lgamma(1.0 + dim as f64 / 2.0)
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sobolev { s } => write!(f, "Sobolev s = {s}"),
            Self::Exponential { kappa, a } => write!(f, "exponential κ = {kappa}, a = {a}"),
            Self::Uniform { band } => write!(f, "uniform S = {band}"),
        }
    }
}

/// The kernel of a measure on the cube (−R, R)ᵈ. Its integral operator Σ acts on L² of the cube with
/// the Lebesgue measure, so k(0) = 1 and tr Σ = (2R)ᵈ.
///
/// In a settings file it reads `{ measure = "sobolev", s = 2, dim = 1, radius = 1 }`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Kernel {
    #[serde(flatten)]
    pub(crate) measure: Measure,
    pub(crate) dim: usize,
    pub(crate) radius: f64,
}

#[derive(Deserialize)]
struct Unchecked {
    #[serde(flatten)]
    measure: Measure,
    dim: usize,
    radius: f64,
}

impl TryFrom<Unchecked> for Kernel {
    type Error = crate::Error;

    fn try_from(Unchecked { measure, dim, radius }: Unchecked) -> Result<Self> {
        Self::new(measure, dim, radius)
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, d = {}, R = {}", self.measure, self.dim, self.radius)
    }
}

impl Kernel {
    /// Refuses parameters that define no probability measure or no cube.
    pub fn new(measure: Measure, dim: usize, radius: f64) -> Result<Self> {
        require(dim >= 1, "dim", dim as f64, "at least 1")?;
        require_positive("radius", radius)?;
        match measure {
            Measure::Sobolev { s } => {
                let half = dim as f64 / 2.0;
                require(
                    s > half,
                    "s",
                    s,
                    format!("above dim/2 = {half} for the density to have a finite mass"),
                )?;
            }
            Measure::Exponential { kappa, a } => {
                require_positive("kappa", kappa)?;
                require_positive("a", a)?;
            }
            Measure::Uniform { band } => require_positive("band", band)?,
        }
        Ok(Self { measure, dim, radius })
    }

    /// The measure τ.
    pub fn measure(&self) -> Measure {
        self.measure
    }

    /// The dimension d.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The half width R of the cube.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The density of τ at w.
    pub fn density(&self, w: &[f64]) -> f64 {
        self.measure.profile(w) * (-self.measure.ln_mass(self.dim)).exp()
    }

    /// ln σ at a frequency of this size, where the symbol σ = (2π)ᵈ · density is the Fourier transform of k.
    pub(crate) fn ln_symbol(&self, size: f64) -> f64 {
        self.dim as f64 * (2.0 * PI).ln() + self.measure.ln_profile(size) - self.measure.ln_mass(self.dim)
    }

    /// The kernel on the interval if this one is a product of those, and otherwise this one.
    pub(crate) fn factor(&self) -> Self {
        Self { dim: if self.measure.is_product() { 1 } else { self.dim }, ..*self }
    }

    /// tr Σ, which is the volume of the cube.
    pub fn trace(&self) -> f64 {
        (2.0 * self.radius).powf(self.dim as f64)
    }
}
