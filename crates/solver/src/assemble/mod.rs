//! The rows of the weighted least-squares problem.
//!
//! Each patch has rows for the equation and for the boundary conditions. Each interface has unknown values of u
//! and of its flux, and both of its patches have rows that match those. A row is divided by its size on a typical
//! function of size 1, and by the root of the count of its kind, so the sum of squares is a sum of mean squares
//! that has the units of u².

mod cells;
mod collocation;
mod interface;
mod patch;
mod rows;

use rflab_core::Threads;

pub use cells::dirichlet_distance;
pub use interface::Interface;
pub use patch::Patch;
pub use rows::{Rows, Site};

use crate::equation::Equation;
use crate::survey::Survey;

/// What stays the same through all levels of one solve.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub equation: &'a Equation,
    pub survey: &'a Survey,
    pub seed: u64,
    pub threads: Threads,
}
