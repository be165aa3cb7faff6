//! RFM Sections 2 and 3: approximation by random features.

pub(crate) mod curve;
pub mod embeddings;
pub mod lemma_3_6;
pub mod lemma_a_2;
pub mod proposition_3_3;
pub mod proposition_3_7;
mod table_1;
pub mod theorem_2_3;
pub mod theorem_3_2;
pub mod theorem_3_4;
mod window;

use anyhow::{Result, ensure};
use rflab_core::statistics::Estimate;
use rflab_features::Form;
use rflab_lab::old::{Accuracy, Experiment};

pub(crate) static ALL: &[&Experiment] = &[
    &theorem_2_3::EXPERIMENT,
    &lemma_a_2::EXPERIMENT,
    &theorem_3_2::EXPERIMENT,
    &proposition_3_3::EXPERIMENT,
    &theorem_3_4::EXPERIMENT,
    &embeddings::EXPERIMENT,
    &lemma_3_6::EXPERIMENT,
    &proposition_3_7::EXPERIMENT,
];

/// The paper's two representations.
const FORMS: [Form; 2] = [Form::CosSin, Form::Phase];
/// The accuracy of a worst case in L², which Lanczos's method finds in doubles.
const WORST_CASE: Accuracy = Accuracy::DigitsAbove(3, 1e-13);

fn check_delta(delta: f64) -> Result<()> {
    ensure!((1e-12..1.0).contains(&delta), "`delta` must be at least 1e-12 and below 1");
    Ok(())
}

/// Refuses sizes that are too few to fit a law to, or out of order.
fn check_sizes(key: &str, sizes: &[usize]) -> Result<()> {
    let ascend = sizes.len() >= 3 && sizes[0] >= 2 && sizes.is_sorted_by(|a, b| a < b);
    ensure!(ascend, "`{key}` must hold at least three sizes that ascend from 2 or more");
    Ok(())
}

/// Each item with each other item.
fn pairs<A: Copy, B: Copy>(first: impl IntoIterator<Item = A>, second: &[B]) -> Vec<(A, B)> {
    first.into_iter().flat_map(|a| second.iter().map(move |&b| (a, b))).collect()
}

/// The median of some values, with their whole range.
fn range(values: impl IntoIterator<Item = f64>) -> Estimate {
    Estimate::range(&values.into_iter().collect::<Vec<_>>())
}

/// The median of some estimates, with an interval that holds all of theirs.
fn hull(estimates: impl IntoIterator<Item = Estimate>) -> Estimate {
    let all: Vec<Estimate> = estimates.into_iter().collect();
    Estimate {
        value: range(all.iter().map(|each| each.value)).value,
        ..range(all.iter().flat_map(|each| [each.low, each.high]))
    }
}
