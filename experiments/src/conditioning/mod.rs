//! RFM Section 5: singular values and condition numbers.

pub mod appendix_e;

use rflab_lab::Experiment;

pub(crate) static ALL: &[&Experiment] = &[&appendix_e::EXPERIMENT];
