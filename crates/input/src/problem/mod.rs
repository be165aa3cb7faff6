//! The problem file.
