//! KRR: learning rates of kernel ridge regression.

use rflab_lab::Experiment;

pub(crate) static ALL: &[&Experiment] = &[];
