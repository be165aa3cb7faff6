//! What a caller may choose.

use rflab_core::{Activation, Threads};

/// The most features of the plain method.
const MAX_PLAIN_COUNT: usize = 4000;

/// How to solve. The defaults need no tuning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The largest error over the largest |u|, or the relative error of each eigenvalue.
    pub tolerance: f64,
    /// The seed of the features and the points.
    pub seed: u64,
    /// The paper's method as it stands, in place of the automatic one.
    pub plain: Option<Plain>,
    /// The threads to use. They do not change a bit of the result.
    pub threads: Threads,
}

impl Default for Options {
    fn default() -> Self {
        Self { tolerance: 1e-8, seed: 0, plain: None, threads: Threads::One }
    }
}

/// One draw of features on the whole domain, with frequencies uniform on [−band, band]ᵈ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plain {
    /// The kind of feature.
    pub activation: Activation,
    /// The number of frequencies. A Fourier frequency gives two columns.
    pub count: usize,
    /// The bandwidth, in the units of the coordinates.
    pub band: f64,
}

/// An option outside its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum InvalidOption {
    #[error("the tolerance must be above 0 and below 1")]
    Tolerance,
    #[error("`count` must be from 1 to {MAX_PLAIN_COUNT} for tanh, and to half of that for Fourier features")]
    Count,
    #[error("`band` must be positive and finite")]
    Band,
}

impl Options {
    /// The defaults, with this tolerance.
    pub fn with_tolerance(tolerance: f64) -> Self {
        Self { tolerance, ..Self::default() }
    }

    /// Checks that each option is in its range.
    pub fn check(&self) -> Result<(), InvalidOption> {
        let most = |plain: &Plain| MAX_PLAIN_COUNT / plain.activation.columns();
        match self.plain {
            _ if !(self.tolerance > 0.0 && self.tolerance < 1.0) => Err(InvalidOption::Tolerance),
            Some(plain) if !(1..=most(&plain)).contains(&plain.count) => Err(InvalidOption::Count),
            Some(plain) if !(plain.band > 0.0 && plain.band.is_finite()) => Err(InvalidOption::Band),
            _ => Ok(()),
        }
    }
}
