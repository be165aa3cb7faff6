//! Random Fourier and tanh features: sampling, ridge approximation and Sobolev norms.

mod set;

pub use set::{Features, Form, Jet};
