//! What the report says of the papers: their statements, and the layout of their tables.

mod krr;
mod rfm;
mod table_1;
mod table_2;

use rflab_lab::report::Outline;

/// The outline of the report.
pub static OUTLINE: Outline = Outline {
    papers: &[rfm::RFM, krr::KRR],
    notation: "**Symbols.** d is the dimension, N the number of features, δ the chance of failure, L_N = N/ln(N/δ), and \
               M the effective dimension at the penalty λ. A class has the order s, and the decay κ or the band S. γ is a \
               fitted power, σₘ a feature matrix's m-th singular value, and α its coefficients. In KRR, n is the number of \
               points, μᵢ an eigenvalue, s the kernel's order, φ the target's smoothness, and 2k the order of the density's \
               zero.",
    tables: &[("table-1", table_1::rates), ("table-2", table_2::constants)],
    figures: &["rfm-theorem-3-2", "rfm-theorem-5-1", "krr-theorem-5"],
};
