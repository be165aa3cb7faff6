//! What the report says of the papers: their statements, and the layout of their tables.

mod statements;
mod tables;

use rflab_lab::report::Outline;

/// The outline of the report.
pub static OUTLINE: Outline = Outline {
    papers: &[statements::RFM, statements::KRR],
    tables: &[("table-1", tables::rates), ("table-2", tables::constants)],
};
