//! RFM Sections 2 and 3: approximation by random features.

use rflab_lab::Experiment;

pub(crate) static ALL: &[&Experiment] = &[];
