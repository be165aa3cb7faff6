//! Kernel ridge regression, Mercer spectra and Hilbert scales.
//!
//! [`learn`] fits users' data, and [`mercer`] gives the spectra of its kernels. The other modules are the
//! objects of KRR: Talwai and Simchi-Levi, *Optimal Learning Rates for Kernel Ridge Regression with a Fourier
//! Capacity Condition*.
//!
//! ```
//! use rflab_core::Threads;
//! use rflab_regression::circle::Circle;
//! use rflab_regression::learn::{Data, Options, fit};
//!
//! let x: Vec<f64> = (0..60).map(|i| f64::from(i) / 10.0).collect();
//! let y: Vec<f64> = x.iter().map(|x| 100.0 + x.sin()).collect();
//! let data = Data { columns: vec![("x", &x)], target: ("y", &y) };
//! let model = fit(&data, &Options::default(), Threads::One, &|_| ())?.model;
//! assert!((model.predict(&[&[1.25]], Threads::One)?[0] - 100.0 - 1.25f64.sin()).abs() < 1e-5);
//!
//! // Under the uniform measure the Mercer eigenvalues are the kernel's Fourier coefficients.
//! assert_eq!(Circle { k: 0, s: 1.0 }.eigenvalues(4, Threads::One)?, [1.0, 0.5, 0.5, 0.2]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chain;
pub mod circle;
pub mod cube;
pub mod interval;
pub mod learn;
pub mod mercer;
pub mod minimax;
pub mod potential;
mod radial;
pub mod ridge;
pub mod scales;

use rflab_core::Invalid;

/// Why an object of the paper cannot be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A parameter is outside its range, which the message gives.
    #[error("{0}")]
    Range(String),
    /// A factorisation or an iteration failed.
    #[error(transparent)]
    Dense(#[from] rflab_core::dense::Error),
}

impl From<Invalid> for Error {
    fn from(Invalid(rule): Invalid) -> Self {
        Self::Range(rule)
    }
}
