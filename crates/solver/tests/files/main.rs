//! The whole solver, on problem files.

mod closures;
mod common;
mod eigenfunctions;
mod eigenvalues;
mod hostile_spectra;
mod random_problems;
mod solutions;
mod trust;
