//! Reproducible experiments: settings, trials, tables, claims and the report.

pub mod files;
pub mod process;
