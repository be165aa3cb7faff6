//! The best approximation in L² of a formula on a cube, from the span of Fourier or tanh features.
//!
//! ```
//! use rflab_approximation::{Arithmetic, Target};
//! use rflab_core::random::Stream;
//! use rflab_features::{Features, Form};
//! use rflab_formula::{Formula, Variable};
//!
//! let target = Target::new(Formula::parse("1/(2 + x)", &[Variable::X])?, 1, 1.0)?;
//! let features = Features::uniform(Form::CosSin, 1, 4.0, 30, &mut Stream::new(1, &[]));
//! let best = target.approximate(&features, Arithmetic::Exact)?;
//! assert!(best.error_l2.value.log10() < -30.0 && best.error_l2.digits >= 6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The integrals are Gauss rules whose nodes and weights are doubles. That serves errors of any smallness:
//! the functions are evaluated precisely at the rounded nodes, so the rounding changes the norm of each
//! combination by a tiny part of that norm itself.

mod columns;
mod doubles;
mod exact;
mod kinks;
mod law;
mod norms;
mod pool;
mod refinement;
mod rule;
mod sampling;
mod target;

pub use law::{Trend, Undecided};
pub use refinement::{Approximation, Arithmetic, Measured};
pub use sampling::{Sampling, Source};
pub use target::Target;

/// The most functions in a span. A Fourier feature gives two.
pub const MAX_COLUMNS: usize = 4000;
/// The most bits of an exact fit.
pub const MAX_BITS: usize = 12_000;

use rflab_core::Invalid;

/// Why there is no approximation.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// An argument is outside its range.
    #[error("{0}")]
    Invalid(String),
    /// The formula has no value at a place, or grows without bound there.
    #[error("the formula is not finite at or near {0}")]
    NotFinite(String),
    /// The matrix would pass the limit on memory.
    #[error(
        "the integrals need more points than fit in memory: use fewer features, lower frequencies, or a \
         formula with fewer narrow peaks and singular places"
    )]
    TooLarge,
    /// The features are too nearly dependent.
    #[error("the exact fit needs more than {MAX_BITS} bits: use fewer features, or ones that differ more")]
    Precision,
    /// The time limit came first.
    #[error("the time was up before the fit was done")]
    OutOfTime,
    /// Features could not be drawn.
    #[error(transparent)]
    Features(#[from] rflab_features::Error),
    /// A kernel's operator could not be formed.
    #[error(transparent)]
    Spectra(#[from] rflab_spectra::Error),
    /// A factorisation failed.
    #[error(transparent)]
    Dense(#[from] rflab_core::dense::Error),
}

/// A value, or an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl From<Invalid> for Error {
    fn from(Invalid(rule): Invalid) -> Self {
        Self::Invalid(rule)
    }
}

fn check_time() -> Result<()> {
    if rflab_core::progress::time_is_up() { Err(Error::OutOfTime) } else { Ok(()) }
}
