//! How a solve can fall short, or fail.

use rflab_problem::geometry::{Point, describe};

use crate::options::InvalidOption;

/// The most trial functions, over all patches.
pub const MAX_FEATURES: usize = 80_000;
/// The most eigenvalues of one call.
pub const MAX_EIGENVALUES: usize = 200;
/// Above this, an estimate says only that no digit is known to be right.
pub const TRUSTED: f64 = 1e-2;

/// How far a result can be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// The estimate of the relative error. It is never NaN, and above 0.01 it means "no correct digits".
    pub estimate: f64,
    /// `None` if the estimate is within the tolerance, and else why it is not.
    pub shortfall: Option<Shortfall>,
    /// The number of trial functions.
    pub features: usize,
    /// The number of patches that hold them.
    pub patches: usize,
}

/// Why the tolerance was not reached.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Shortfall {
    #[error("the residual is down to rounding")]
    Rounding,
    #[error(
        "the problem is at or near a resonance, or otherwise ill-conditioned: it magnifies rounding {stability:.0e} times"
    )]
    IllConditioned { stability: f64 },
    #[error("the solver reached its size limit")]
    SizeLimit,
    #[error("the time limit was reached")]
    TimeLimit,
    #[error("refinement has stopped helping: the data may be singular, or noisy from rounding")]
    Stalled,
    #[error(
        "the eigenvalues lie too close together, or too many may be complex, for the iteration to tell them apart"
    )]
    Iteration,
    #[error("the plain method makes one solve, with the features that it was given")]
    Plain,
    #[error("the diffusion jumps near {}, and only jumps across a line x = c or y = c in one or two dimensions are solved", describe(*x, *dim))]
    DiffusionJumps { x: Point, dim: usize },
    #[error("an independent count has {counted} eigenvalues under {level:.6e}, and {found} were found")]
    Miscounted { found: usize, counted: usize, level: f64 },
    #[error("no grid within the size limit could count the eigenvalues, so one may have been skipped")]
    Uncounted,
}

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Problem(#[from] rflab_problem::Error),
    #[error(transparent)]
    Option(#[from] InvalidOption),
    #[error(
        "the data admit no solution: with flux conditions alone, the source must balance the boundary flux, and it is too high by the constant {excess:.3e}"
    )]
    Incompatible { excess: f64 },
    #[error("the domain has too many sides, or is too thin, for the solver's size limit")]
    TooLarge,
    #[error("the count of eigenvalues must be from 1 to {MAX_EIGENVALUES}")]
    Count,
    #[error("there are too few features for this many eigenvalues")]
    TooFewFeatures,
    #[error("the solution is too large for doubles; scale the source and the boundary values down")]
    Overflow,
    #[error("the data are too large or too small for doubles: {0}")]
    Arithmetic(#[from] rflab_core::dense::Error),
}
