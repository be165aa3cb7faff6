//! The laws of RFM's Table 1, as rivals for one set of measurements.

use rflab_core::statistics::Fit;
use rflab_spectra::Measure;

/// A law ln(error) = b − c · g(M), for a size M in d dimensions. Each has the two parameters b and c.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    /// g = ln M.
    Algebraic,
    /// g = M^(a/d), with this a < 1.
    Stretched(f64),
    /// g = M^(1/d).
    Exponential,
    /// g = M^(1/d) ln M.
    Super,
}

impl Law {
    /// The paper's law for the class whose Fourier transforms decay like the root of this density.
    pub fn of(measure: Measure) -> Self {
        match measure {
            Measure::Sobolev { .. } => Self::Algebraic,
            Measure::Exponential { a, .. } if a < 1.0 => Self::Stretched(a),
            Measure::Exponential { a: 1.0, .. } => Self::Exponential,
            Measure::Exponential { .. } | Measure::Uniform { .. } => Self::Super,
        }
    }

    /// All four laws, from the slowest. The stretched one has a = 1/2, unless it is this one.
    pub fn with_rivals(self) -> [Self; 4] {
        let stretched = if matches!(self, Self::Stretched(_)) { self } else { Self::Stretched(0.5) };
        [Self::Algebraic, stretched, Self::Exponential, Self::Super]
    }

    /// The law's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Algebraic => "algebraic",
            Self::Stretched(_) => "stretched-exponential",
            Self::Exponential => "exponential",
            Self::Super => "super-exponential",
        }
    }

    /// g(M).
    pub fn scale(self, size: f64, dim: usize) -> f64 {
        let side = size.powf(1.0 / dim as f64);
        match self {
            Self::Algebraic => size.ln(),
            Self::Stretched(a) => side.powf(a),
            Self::Exponential => side,
            Self::Super => side * size.ln(),
        }
    }

    /// Fits pairs (M, ln error). The coefficients are b and c.
    pub fn fit(self, points: impl IntoIterator<Item = (f64, f64)>, dim: usize) -> Fit {
        Fit::new(points, |size| [1.0, -self.scale(size, dim)])
    }
}
