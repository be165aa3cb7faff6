//! The whole solver, on problem files.

mod closures;
mod common;
mod eigenvalues;
mod random_problems;
mod solutions;
