//! Messages about tables.

/// What is wrong with a table, and where: the message names the file, and the line and column if any.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(super) String);

impl Error {
    pub(super) fn at_line(file: &str, line: usize, problem: impl std::fmt::Display) -> Self {
        Self(format!("{file}, line {line}: {problem}"))
    }

    pub(super) fn not_text(file: &str, line: usize) -> Self {
        Self::at_line(file, line, "this is not UTF-8 text; save the file as \"CSV UTF-8\"")
    }
}

impl From<rflab_text::Error> for Error {
    fn from(error: rflab_text::Error) -> Self {
        Self(error.to_string())
    }
}

/// A user's text for a message: in quotes, cut short, and with control characters escaped.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
