//! RFM Section 4: boundary value and eigenvalue problems, and the remedies that close Section 5.

mod balls;
mod models;
pub mod remedies;
mod spaces;
pub mod theorem_4_2;
pub mod theorem_4_3;
pub mod theorem_4_5;

use rflab_lab::Experiment;

pub(crate) static ALL: &[&Experiment] =
    &[&theorem_4_2::EXPERIMENT, &theorem_4_3::EXPERIMENT, &theorem_4_5::EXPERIMENT, &remedies::EXPERIMENT];
