//! The kinds of random feature.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A kind of feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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

impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}
