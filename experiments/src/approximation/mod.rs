//! RFM Sections 2 and 3: approximation by random features.

pub mod embeddings;
pub(crate) mod laws;
pub mod lemma_3_6;
pub mod lemma_a_2;
pub mod proposition_3_3;
pub mod proposition_3_7;
pub mod theorem_2_3;
pub mod theorem_3_2;
pub mod theorem_3_4;
mod window;

use rflab_core::Wide;
use rflab_features::{Form, Integrability, Sobolev};
use rflab_lab::Experiment;
use rflab_lab::prelude::*;
use rflab_spectra::required_features;
use serde::de::DeserializeOwned;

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
/// The constant of Theorem 2.3, which Theorem 3.2 and Proposition 3.3 inherit.
pub(crate) const CONSTANT: f64 = 16.0;
/// The most that Lemma A.2 allows its deviation.
const MOST_DEVIATION: f64 = 15.0 / 16.0;
/// A draw leaves out the modes that add less than this to the effective dimension.
pub(crate) const LEAST_SHARE: f64 = 0.01;
/// Where the sampling condition is broken, the ridge problem's condition number nears ‖Σ‖^(1−θ)/λ.
/// Doubles can factor it up to this.
const MOST_CONDITION: f64 = 1e11;

fn check_delta(delta: f64) -> Result<()> {
    ensure!((1e-12..1.0).contains(&delta), "`delta` must be at least 1e-12 and below 1");
    Ok(())
}

/// Refuses sizes that are too few to fit a law to, or out of order.
pub(crate) fn check_sizes(key: &str, sizes: &[usize]) -> Result<()> {
    let ascend = sizes.len() >= 3 && sizes[0] >= 2 && sizes.is_sorted_by(|a, b| a < b);
    ensure!(ascend, "`{key}` must hold at least three sizes that ascend from 2 or more");
    Ok(())
}

/// The least N that (2.7) allows for leverage sampling at the effective dimension M.
pub(crate) fn admissible_count(size: usize, delta: f64) -> usize {
    required_features(size as f64, size as f64, delta).ceil() as usize
}

/// The largest effective dimension that keeps to [`MOST_CONDITION`], from the descending √μ.
fn largest_size_for_controls(widths: &[Wide], theta: f64) -> usize {
    let is_within = |&width: &Wide| (widths[0] / width).powf(2.0 - 2.0 * theta).to_f64() <= MOST_CONDITION;
    widths.partition_point(is_within).saturating_sub(1).max(2)
}

/// Claims, for each case apart, that a quantity exceeds its bound with probability at most δ. `ratio` is
/// the quantity over its bound. The claim is informative if values five times larger would break it.
pub(crate) fn claim_bound<C, R>(
    lab: &mut Lab,
    (name, event): (&str, &str),
    rows: &Rows<C, R>,
    ratio: impl Fn(&Row<C, R>) -> f64,
    delta: f64,
) {
    lab.paper(
        name,
        format!("in each setting, the probability that {event}"),
        rows.probability(|row| ratio(row) > 1.0),
    )
    .at_most(delta)
    .stand_in("values 5 times larger", rows.probability(|row| 5.0 * ratio(row) > 1.0));
}

/// One row for each case, each draw of features and each thing that is measured on it.
#[derive(Record)]
struct Listed<C: Record, R: Record> {
    #[column(flatten)]
    case: C,
    /// The repetition of the case, from 0.
    repetition: usize,
    #[column(flatten)]
    record: R,
}

/// [`Lab::trials`] for cases that each have their own number of seeds. It reads its rows.
fn trials_with_own_seeds<C, R, I>(
    lab: &mut Lab,
    name: &str,
    cases: impl IntoIterator<Item = C>,
    seeds: impl Fn(&C) -> usize,
    trial: impl Fn(&C, &mut Stream) -> Result<I> + Sync,
) -> Result<Rows<C, R>>
where
    C: Record + Sync,
    R: Record + Serialize + DeserializeOwned,
    I: IntoIterator<Item = R>,
{
    let mut parts = Vec::new();
    for (seeds, cases) in &cases.into_iter().chunk_by(seeds) {
        parts.push(lab.unlisted_trials(&format!("{name}-{}", parts.len()), cases, seeds, &trial)?);
    }
    let rows: Rows<C, R> = parts.iter().flat_map(|part| part.iter().cloned()).collect();
    lab.table(
        name,
        rows.iter().map(|row| Listed { case: &*row.case, repetition: row.repetition, record: &**row }),
    );
    Ok(rows)
}

/// A Sobolev space in a figure's mathematics.
fn typeset(Sobolev { t, p }: Sobolev) -> String {
    let power = ["1", "2", "∞"][p as usize];
    match p {
        _ if t == 0.0 => format!("L^{{{power}}}"),
        Integrability::Two => format!("H^{{{t}}}"),
        _ => format!("W^{{{t},{power}}}"),
    }
}
