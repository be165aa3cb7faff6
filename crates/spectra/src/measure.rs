//! Probability measures of frequencies, and the cubes on which their kernels act.

use std::f64::consts::PI;
use std::fmt;

use libm::lgamma;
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
        let square: f64 = w.iter().map(|w| w * w).sum();
        match *self {
            Self::Sobolev { s } => (-s * square.ln_1p()).exp(),
            Self::Exponential { kappa, a } => (-2.0 * kappa * square.powf(a / 2.0)).exp(),
            Self::Uniform { band } => f64::from(w.iter().all(|w| w.abs() <= band)),
        }
    }

    /// The logarithm of the integral of [`Self::profile`] over ℝᵈ.
    pub fn ln_mass(&self, dim: usize) -> f64 {
        let (d, half) = (dim as f64, dim as f64 / 2.0);
        match *self {
            Self::Sobolev { s } => half * PI.ln() + lgamma(s - half) - lgamma(s),
            Self::Exponential { kappa, a } => {
                half * PI.ln() + lgamma(1.0 + d / a) - lgamma(1.0 + half) - d / a * (2.0 * kappa).ln()
            }
            Self::Uniform { band } => d * (2.0 * band).ln(),
        }
    }

    /// Whether the coordinates of w are independent, so that the kernel is a product.
    pub fn is_product(&self) -> bool {
        matches!(self, Self::Uniform { .. } | Self::Exponential { a: 2.0, .. })
    }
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
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kernel {
    pub(crate) measure: Measure,
    pub(crate) dim: usize,
    pub(crate) radius: f64,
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

    /// tr Σ, which is the volume of the cube.
    pub fn trace(&self) -> f64 {
        (2.0 * self.radius).powf(self.dim as f64)
    }
}
