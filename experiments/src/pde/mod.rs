//! RFM Section 4: boundary value and eigenvalue problems.

use rflab_lab::Experiment;

pub(crate) static ALL: &[&Experiment] = &[];
