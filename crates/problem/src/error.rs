//! What makes a problem unfit.

use std::fmt;

use crate::geometry::{Point, describe};

/// One of a problem's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Datum {
    /// A, or its divergence.
    Diffusion,
    /// b.
    Advection,
    /// c.
    Reaction,
    /// f.
    Source,
    /// The weight of an eigenvalue.
    Mass,
    /// The α of the Robin condition on this piece.
    Alpha(usize),
    /// The right side of the condition on this piece.
    BoundaryValue(usize),
}

impl fmt::Display for Datum {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Diffusion => "the diffusion or its derivative",
            Self::Advection => "the advection",
            Self::Reaction => "the reaction",
            Self::Source => "the source",
            Self::Mass => "the mass",
            Self::Alpha(_) => "the Robin condition's alpha",
            Self::BoundaryValue(_) => "the boundary value",
        })
    }
}

/// Why a problem cannot be posed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("no piece of the boundary is named `{name}`; the pieces are {}", listed(known))]
    UnknownPiece { name: String, known: Vec<String> },
    #[error("the piece `{0}` of the boundary has no condition")]
    NoCondition(String),
    #[error(
        "the diffusion varies, so it needs its derivative: a list of {dim} components of the gradient, or of a matrix's divergence"
    )]
    NoDivergence { dim: usize },
    #[error("{datum} is not finite at {}", describe(*x, *dim))]
    NotFinite { datum: Datum, x: Point, dim: usize },
    #[error("the problem is not elliptic: the diffusion is not positive definite at {}", describe(*x, *dim))]
    NotElliptic { x: Point, dim: usize },
    #[error("the mass is not positive at {}", describe(*x, *dim))]
    MassNotPositive { x: Point, dim: usize },
    #[error("the point {} is not on the boundary", describe(*x, *dim))]
    OffBoundary { x: Point, dim: usize },
}

fn listed(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(12).map(|name| format!("`{name}`")).collect();
    shown.join(", ") + if names.len() > shown.len() { " and so on" } else { "" }
}
