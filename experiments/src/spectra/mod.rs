//! RFM Appendices B and C: spectra of kernel operators.

use rflab_lab::Experiment;

pub(crate) static ALL: &[&Experiment] = &[];
