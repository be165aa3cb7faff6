//! Spectra of kernel operators to full relative accuracy.
//!
//! A [`Kernel`] is a probability measure of frequencies and a cube. It gives the eigenvalues of its
//! integral operator Σ, the effective dimension and the leverage function, each as a [`Confirmed`] value
//! that knows its digits, however small it is. [`Prolate`] has the functions of the uniform measure, and
//! [`laws`] the rates of decay. [`operator`] is Σ in doubles with its eigenvectors, for sampling features.
//!
//! RFM is Ming and Yu, *Spectral Convergence of Random Feature Method in Multiple Dimensions*.
//!
//! ```
//! use rflab_core::Threads;
//! use rflab_spectra::{Kernel, Measure, Penalty};
//!
//! // The kernel exp(−r²/4) on (−1, 1).
//! let kernel = Kernel::new(Measure::Exponential { kappa: 0.5, a: 2.0 }, 1, 1.0)?;
//! let last = kernel.eigenvalues(100, 12, Threads::One)?[99];
//! assert_eq!(last.value.to_digits(last.digits()), "1.02699965545e-245");
//!
//! let dimension = kernel.effective_dimension(Penalty::new(1e-30, 0.0, 1.0)?, 12, Threads::One)?;
//! assert_eq!(dimension.value.to_digits(dimension.digits()), "1.77688572608e1");
//! # Ok::<(), rflab_spectra::Error>(())
//! ```

pub mod bounds;
mod confirm;
pub mod constants;
mod dimension;
mod error;
mod galerkin;
pub mod laws;
mod leverage;
mod measure;
pub mod operator;
mod penalty;
mod prolate;
mod singular;
mod spectrum;

pub use confirm::{Confirmed, MAX_DIGITS};
pub use error::{Error, Result};
pub use measure::{Kernel, Measure};
pub use penalty::{Penalty, required_features};
pub use prolate::Prolate;
pub use singular::SingularSystem;
