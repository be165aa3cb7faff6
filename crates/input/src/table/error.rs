//! Messages about tables.

use super::MAX_BYTES;

/// What is wrong with a table, and where: the message names the file, and the line and column if any.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(super) fn new(message: String) -> Self {
        Self(message)
    }

    pub(super) fn at_line(file: &str, line: u64, problem: impl std::fmt::Display) -> Self {
        Self(format!("{file}, line {line}: {problem}"))
    }

    pub(super) fn unreadable(file: &str, cause: &dyn std::error::Error) -> Self {
        Self(format!("cannot read {file}: {cause}"))
    }

    pub(super) fn not_text(file: &str, line: u64) -> Self {
        Self::at_line(file, line, "this is not UTF-8 text; save the file as \"CSV UTF-8\"")
    }

    pub(super) fn too_large(file: &str) -> Self {
        Self(format!("{file} is larger than the limit of {} GiB", MAX_BYTES >> 30))
    }
}

/// A user's text for a message: in quotes, cut short, and with control characters escaped.
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
