//! Readers of what users write: formulas, problem files and tables.

pub mod formula;
pub mod matrix;
pub mod problem;
pub mod table;
