//! What makes a problem unfit.

use std::fmt;

use crate::geometry::{self, Point, Undivided, describe};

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
    /// The initial state, or the first guess.
    Initial,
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
            Self::Initial => "the initial u",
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
    #[error(transparent)]
    Material(geometry::Error),
    #[error(transparent)]
    Undivided(#[from] Undivided),
    #[error("periodic sides are two opposite sides of the outer box, such as `NAME.x_min` and `NAME.x_max`")]
    NotOpposite,
    #[error("only `solve` and `eigen` take {0}")]
    OnlySolver(&'static str),
    #[error("only `solve` takes {0}")]
    OnlySolve(&'static str),
    #[error("no material or piece of the boundary is named `{name}`; they are {}", listed(known))]
    UnknownPlace { name: String, known: Vec<String> },
    #[error("an integral is over materials or over pieces of the boundary, and not over both")]
    MixedPlaces,
    #[error("the quantity `{0}` uses the normal or `flux`, so it must be taken on the boundary")]
    NoNormal(String),
    #[error("the point {} is outside the domain", describe(*x, *dim))]
    Outside { x: Point, dim: usize },
    #[error("two quantities are named `{0}`")]
    RepeatedQuantity(String),
    #[error("there are more quantities than the limit of {}", crate::MAX_QUANTITIES)]
    TooManyQuantities,
}

fn listed(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(12).map(|name| format!("`{name}`")).collect();
    shown.join(", ") + if names.len() > shown.len() { " and so on" } else { "" }
}
