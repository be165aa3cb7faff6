//! Random feature methods for elliptic boundary value and eigenvalue problems.

pub mod collocation;
pub mod geometry;
pub mod problem;
pub mod solver;
pub mod variational;
