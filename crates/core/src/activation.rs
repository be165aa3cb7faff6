//! The kinds of random feature.

/// A kind of feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// cos(w·x) and sin(w·x).
    Fourier,
    /// tanh(w·x + bias).
    Tanh,
}

impl Activation {
    /// The functions that one frequency gives.
    pub fn columns(self) -> usize {
        if self == Self::Fourier { 2 } else { 1 }
    }
}
