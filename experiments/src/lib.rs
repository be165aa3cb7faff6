//! One numerical experiment for each theorem of two papers.
//!
//! - RFM: Ming and Yu, *Spectral Convergence of Random Feature Method in Multiple Dimensions*.
//! - KRR: Talwai and Simchi-Levi, *Optimal Learning Rates for Kernel Ridge Regression with a Fourier
//!   Capacity Condition*.
//!
//! Each experiment has a module, a settings file and a binary. The module's doc comment gives the
//! statement and the set-up.
//!
//! ```
//! let names: Vec<_> = rflab_experiments::all().iter().map(|experiment| experiment.name).collect();
//! assert!(names.contains(&"rfm-appendix-e"));
//! ```

pub mod approximation;
pub mod conditioning;
pub mod krr;
pub mod pde;
mod report;
pub mod spectra;
pub mod studies;

use std::process::ExitCode;

pub use report::OUTLINE;
use rflab_lab::Experiment;

/// Every experiment, in the papers' order.
pub fn all() -> Vec<&'static Experiment> {
    let mut all =
        [approximation::ALL, conditioning::ALL, krr::ALL, pde::ALL, spectra::ALL, studies::ALL].concat();
    all.sort_by_key(|experiment| OUTLINE.position(experiment.name));
    all
}

/// The whole of an experiment's binary.
pub fn main(experiment: &Experiment) -> ExitCode {
    rflab_lab::main(experiment, &OUTLINE)
}
