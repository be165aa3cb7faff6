//! The automatic solver.

mod options;

pub use options::{Activation, InvalidOption, Options, Plain};
