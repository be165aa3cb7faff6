//! RFM Section 5: singular values and condition numbers.

pub mod accuracy;
pub mod appendix_e;
mod family;
mod laws;
pub mod theorem_5_1;
pub mod theorem_5_2;

use rflab_lab::Experiment;

pub(crate) static ALL: &[&Experiment] =
    &[&theorem_5_1::EXPERIMENT, &theorem_5_2::EXPERIMENT, &appendix_e::EXPERIMENT, &accuracy::EXPERIMENT];
