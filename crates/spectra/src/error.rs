//! What can go wrong, and the checks that report it.

use rflab_core::dense;

/// Why a spectrum could not be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A parameter lies outside its range, or past a stated limit.
    #[error("{name} must be {range}, but is {}", format!("{value:?}").trim_end_matches(".0"))]
    OutOfRange {
        /// The parameter.
        name: &'static str,
        /// What it may be.
        range: String,
        /// What it is.
        value: f64,
    },
    /// The job would take more time or memory than the stated limits allow.
    #[error("{0}")]
    TooLarge(String),
    /// Time was up before two resolutions could be compared.
    #[error("no digit of {0} is confirmed yet")]
    OutOfTime(String),
    /// A factorisation failed.
    #[error(transparent)]
    Dense(#[from] dense::Error),
}

/// A value, or an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Refuses a value that is not finite, or for which `holds` is false.
pub(crate) fn require(holds: bool, name: &'static str, value: f64, range: impl ToString) -> Result<()> {
    if holds && value.is_finite() {
        Ok(())
    } else {
        Err(Error::OutOfRange { name, range: range.to_string(), value })
    }
}

pub(crate) fn require_positive(name: &'static str, value: f64) -> Result<()> {
    require(value > 0.0, name, value, "positive and finite")
}
