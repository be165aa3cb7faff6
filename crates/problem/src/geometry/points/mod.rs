//! Points in a domain and on its boundary: on grids, or spread evenly at random.

mod grid;
mod lattice;
mod surface;

pub use grid::Grid;
pub use lattice::{direction, in_set, lattice, strata};
