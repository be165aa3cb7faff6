//! RFM Section 3.1 and Appendices B and C: the spectra of kernels.

pub mod appendix_c;
pub mod figure_1;
pub mod lemma_3_1;
pub mod lemma_b_1;
pub mod lemma_b_9;
pub mod prolate;
pub mod proposition_b_2;
pub mod table_2;
pub mod widom;

use anyhow::{Result, ensure};
use rflab_core::statistics::{Estimate, smallest};
use rflab_core::{Threads, Wide};
use rflab_lab::Experiment;
use rflab_spectra::Kernel;

pub(crate) static ALL: &[&Experiment] = &[
    &appendix_c::EXPERIMENT,
    &figure_1::EXPERIMENT,
    &lemma_3_1::EXPERIMENT,
    &lemma_b_1::EXPERIMENT,
    &lemma_b_9::EXPERIMENT,
    &prolate::EXPERIMENT,
    &proposition_b_2::EXPERIMENT,
    &table_2::EXPERIMENT,
    &widom::EXPERIMENT,
];

/// The leading eigenvalues of a kernel. It is an error if they do not all have these digits.
fn eigenvalues(kernel: &Kernel, count: usize, digits: u8) -> Result<Vec<Wide>> {
    let found = kernel.eigenvalues(count, digits.into(), Threads::One)?;
    let confirmed = found.iter().all(|eigenvalue| eigenvalue.digits() >= digits.into());
    ensure!(confirmed, "{count} eigenvalues cannot be confirmed to {digits} digits for: {kernel}");
    Ok(found.iter().map(|eigenvalue| eigenvalue.value).collect())
}

/// A fitted constant, with an interval that reaches the one fitted on fewer eigenvalues.
fn spanning(value: f64, earlier: f64) -> Estimate {
    Estimate { value, low: value.min(earlier), high: value.max(earlier) }
}

/// The least of several measurements.
fn least(estimates: impl IntoIterator<Item = Estimate>) -> Estimate {
    let estimates: Vec<Estimate> = estimates.into_iter().collect();
    let of = |end: fn(&Estimate) -> f64| smallest(estimates.iter().map(end));
    Estimate { value: of(|x| x.value), low: of(|x| x.low), high: of(|x| x.high) }
}

/// The greatest of several measurements.
fn greatest(estimates: impl IntoIterator<Item = Estimate>) -> Estimate {
    least(estimates.into_iter().map(|estimate| estimate.map(|x| -x))).map(|x| -x)
}

/// The cell of a parameter that not every row has.
fn optional(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}
