//! The automatic solver.
