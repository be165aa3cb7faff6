//! One least-squares problem over all patches, solved by QR up a tree and substitution down it.
//!
//! Each side that two patches share has unknown values of u and of its flux. A patch eliminates its
//! own coefficients, and each node above it the sides that only its two halves share.

mod front;
mod patch;
mod residual;
mod rows;
mod sides;
mod sweeps;
mod tree;

pub use patch::Patch;
pub use residual::{Forcing, Misfit};
pub use tree::Node;
