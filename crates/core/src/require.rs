//! Checks of a caller's parameters.

use std::fmt::Display;

/// The rule that a parameter broke. Each crate's error converts from it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

/// Fails with the rule unless it holds. A rule from `format_args!` is written out only then.
pub fn require(holds: bool, rule: impl Display) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid(rule.to_string())) }
}
