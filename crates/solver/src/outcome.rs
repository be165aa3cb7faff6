//! How a solve can fall short, or fail.

use std::fmt;

use rflab_formula::Variable;
use rflab_problem::Datum;
use rflab_problem::geometry::{Point, describe};

use crate::options::InvalidOption;

/// The most trial functions, over all patches.
pub const MAX_FEATURES: usize = 100_000;
/// Likewise where the data break along a curve that no subdomain follows. The error then falls only like the square of their
/// number, and these take about five seconds.
pub const MAX_FEATURES_AT_BREAK: usize = 25_000;
/// The most bytes of the factors. With the rest, a solve stays under 2 GB.
pub const MAX_MEMORY: f64 = 1.6e9;
/// The most eigenvalues of one call.
pub const MAX_EIGENVALUES: usize = 200;
/// The most waves in more than three dimensions.
pub const MAX_WAVES: usize = 4000;
/// The most output times of an evolving problem.
pub const MAX_TIMES: usize = 5000;
/// The work of all its runs, in about nanoseconds of one thread.
pub const MAX_STEPPING: f64 = 1e11;
/// Above this, an estimate says only that no digit is known to be right.
pub const TRUSTED: f64 = 1e-2;

/// The loosest tolerance that is aimed for. Coarser levels have little margin in their estimates.
pub const LOOSEST: f64 = 1e-3;
/// The most levels. Halving a patch down to rounding takes about 40.
pub const MAX_LEVELS: usize = 80;
/// The floating-point operations of factoring, after which no further level is started.
pub const MAX_WORK: f64 = 5e11;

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
    /// Whether a datum or a curve is a closure without an enclosure. It was then only sampled, and the
    /// estimate does not cover a narrow feature that the samples and the landmarks miss.
    pub is_sampled: bool,
}

/// A point of the domain, for a message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// The point.
    pub x: Point,
    /// The number of its coordinates.
    pub dim: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&describe(self.x, self.dim))
    }
}

fn largest_residual(place: &Option<Place>) -> String {
    place.map_or_else(String::new, |place| format!("; the residual is largest near {place}"))
}

/// A point with any number of coordinates.
fn listed(x: &[f64]) -> String {
    let each: Vec<_> = x.iter().map(|&own| describe([own; 3], 1).replace(['(', ')'], "")).collect();
    format!("({})", each.join(", "))
}

/// A number to the digits that its uncertainty leaves: two to five.
fn to_uncertainty(value: f64, uncertainty: f64) -> f64 {
    let decimals = ((value / uncertainty).log10() - 1.0).clamp(1.0, 4.0) as usize;
    format!("{value:.decimals$e}").parse().unwrap_or(value)
}

/// A limit on the size of a solve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Limit {
    #[error("{MAX_FEATURES} features")]
    Features,
    #[error("{MAX_FEATURES_AT_BREAK} features for data that jump or kink along a curve")]
    CurvedBreak,
    #[error("{} GB of factors", MAX_MEMORY / 1e9)]
    Memory,
    #[error("{MAX_WORK:e} operations")]
    Work,
    #[error("{MAX_LEVELS} refinements")]
    Levels,
    #[error("{0} patches")]
    Patches(usize),
    #[error("one patch in three dimensions")]
    OnePatch,
    #[error("patches no thinner than 1e-12 of their coordinates")]
    Thinnest,
    #[error("about two minutes' work on steps in time")]
    Steps,
    #[error("{MAX_WAVES} waves, or saw that they would not do")]
    Waves,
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
    #[error("the solver reached its size limit of {limit}{}", largest_residual(place))]
    SizeLimit { limit: Limit, place: Option<Place> },
    #[error("the time limit was reached")]
    TimeLimit,
    #[error(
        "refinement has stopped helping, as when a formula loses digits or u is singular{}",
        largest_residual(place)
    )]
    Stalled { place: Option<Place> },
    #[error(
        "a test source could not be solved for: the problem is at or near a resonance, or otherwise too ill-conditioned for these features"
    )]
    Probe,
    #[error(
        "{datum} could not be resolved near {place}: it is too singular or too narrow there, for this tolerance"
    )]
    Unresolved { datum: Datum, place: Place },
    #[error(
        "the coefficients are so singular at {place} that no condition but `neumann = 0` can be met there"
    )]
    SingularBoundary { place: Place },
    #[error(
        "the error against the exact solution is {error:.1e} at {place}, which is above the estimate: that function may not solve the problem"
    )]
    Contradicted { error: f64, place: Place },
    #[error(
        "a point lies so near the jump of the boundary values at {place} that the rounding of that place changes u"
    )]
    NearJump { place: Place },
    #[error(
        "the eigenvalues lie too close together, or too many may be complex, for the iteration to tell them apart"
    )]
    Iteration,
    #[error(
        "the estimate of quantity {} is too large: it may be infinite, or zero but for rounding, or too sensitive to u",
        number + 1
    )]
    Quantity { number: usize },
    #[error("the plain method makes one solve, with the features that it was given")]
    Plain,
    #[error("the diffusion jumps near {}, across a curve that the solver cannot follow: state that part as a material", describe(*x, *dim))]
    DiffusionJumps { x: Point, dim: usize },
    #[error("an independent count has {counted} eigenvalues under {level:.6e}, and {found} were found")]
    Miscounted { found: usize, counted: usize, level: f64 },
    #[error("the eigenvalues could not be counted within the size limits, so one may have been skipped")]
    Uncounted,
    #[error(
        "Newton's method found no solution from the first guess: there may be none, as past a fold, or another `[initial] u` may lead to one"
    )]
    NoSolution,
    #[error(
        "no solution could be shown to lie near this function: the problem is at or near a fold or a bifurcation"
    )]
    Kantorovich,
    #[error(
        "a formula jumps where `{}` passes {level:.6}, and the solver cannot follow that place: smooth the step, as with tanh",
        variable.name()
    )]
    JumpsWithSolution { variable: Variable, level: f64 },
    #[error(
        "a formula changes within so narrow a band of u, or of its gradient, that the points may have missed it"
    )]
    NarrowBand,
    #[error(
        "{datum} could not be enclosed: in this many dimensions it must be smooth, with nothing narrow, or points could miss what it does"
    )]
    Unenclosed { datum: Datum },
    #[error(
        "no maximum principle could be shown, and in this many dimensions the estimate needs one: the reaction or an alpha may be too negative"
    )]
    NoBarrier,
    #[error(
        "the error against the exact solution is {error:.1e}, which is above the estimate: that function may not solve the problem"
    )]
    ContradictedSomewhere { error: f64 },
    #[error("u blows up near t = {}, or grows too fast there to be followed", to_uncertainty(*time, *uncertainty))]
    BlowUp { time: f64, uncertainty: f64 },
    #[error(
        "no step from t = {time:.6e} could be solved: u may blow up, or leave the range in which the formulas have values and the diffusion is positive"
    )]
    Step { time: f64 },
    #[error(
        "{datum} could not be resolved in time near t = {time:.6e}: it is too singular or too brief, or its jump moves"
    )]
    UnresolvedInTime { datum: Datum, time: f64 },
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
    #[error("a nonlinear or an evolving problem needs numbers or formulas for its data, and no closure")]
    Closure,
    #[error("a formula uses `t`, so the problem must evolve")]
    Steady,
    #[error("the end of the time must be positive and finite")]
    End,
    #[error("the time {time} is not between 0 and the end, {end}")]
    Time { time: f64, end: f64 },
    #[error("there are more output times than the limit of {MAX_TIMES}")]
    TooManyTimes,
    #[error(
        "an evolving problem has one or two dimensions; a body of revolution can be stated in its meridian plane"
    )]
    EvolvingSolid,
    #[error(
        "with more than three coordinates there is no `plain`: the solver is that method, and finds its band"
    )]
    PlainIsLow,
    #[error("the lists of the problem are not as long as its solid calls for")]
    Incomplete,
    #[error("{datum} is not finite at {}", listed(x))]
    NotFiniteAt { datum: Datum, x: Vec<f64> },
    #[error("the problem is not elliptic: the diffusion is not positive definite at {}", listed(x))]
    NotEllipticAt { x: Vec<f64> },
    #[error("`plain` makes one linear solve, so it takes no nonlinear or evolving problem")]
    PlainIsLinear,
    #[error(
        "with flux conditions alone, and no `u` in the source or the reaction, u is fixed only up to a constant, which only a linear problem in up to three dimensions may leave free: give u on some piece of the boundary"
    )]
    FreeLevel,
    #[error("{0}, for the `[initial] u` (0 by default) or for a u that followed from it")]
    AtIterate(rflab_problem::Error),
    #[error("the data are too large or too small for doubles: {0}")]
    Arithmetic(#[from] rflab_core::dense::Error),
}

impl Error {
    /// The same error, where the data were taken of an iterate.
    pub(crate) fn at_iterate(self) -> Self {
        if let Self::Problem(error) = self { Self::AtIterate(error) } else { self }
    }
}
