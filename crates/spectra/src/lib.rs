//! Spectra of kernel operators to full relative accuracy.

pub mod constants;
mod error;
mod measure;
pub mod operator;
mod penalty;
mod prolate;

pub use error::{Error, Result};
pub use measure::{Kernel, Measure};
pub use penalty::{Penalty, required_features};
pub use prolate::Prolate;
