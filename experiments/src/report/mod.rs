//! What the report says of the papers: their statements, and the layout of their tables.

mod krr;
mod rfm;
mod table_1;
mod table_2;

use rflab_lab::report::Outline;

/// The outline of the report.
pub static OUTLINE: Outline = Outline {
    papers: &[rfm::RFM, krr::KRR],
    tables: &[("table-1", table_1::rates), ("table-2", table_2::constants)],
    figures: &["rfm-theorem-3-2", "rfm-theorem-5-1", "krr-theorem-5"],
};
