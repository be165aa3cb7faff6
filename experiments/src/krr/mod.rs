//! KRR: learning rates of kernel ridge regression.

pub mod appendices;
pub mod assumptions;
mod laws;
pub mod lemma_1;
pub mod lemma_2;
pub mod lemma_3;
pub mod lemma_4;
pub mod lemma_6;
pub mod theorem_5;
pub mod theorem_5_cube;
pub mod theorem_7;

use rflab_lab::Experiment;

pub(crate) static ALL: &[&Experiment] = &[
    &lemma_1::EXPERIMENT,
    &assumptions::EXPERIMENT,
    &lemma_2::EXPERIMENT,
    &lemma_3::EXPERIMENT,
    &lemma_4::EXPERIMENT,
    &theorem_5::EXPERIMENT,
    &theorem_5_cube::EXPERIMENT,
    &lemma_6::EXPERIMENT,
    &theorem_7::EXPERIMENT,
    &appendices::EXPERIMENT,
];
