//! One numerical experiment for each theorem of two papers.

pub mod approximation;
pub mod conditioning;
pub mod krr;
pub mod pde;
pub mod spectra;
