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
use rflab_core::statistics::Estimate;
use rflab_core::{Threads, Wide};
use rflab_lab::Experiment;
use rflab_spectra::{Kernel, Measure};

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

/// A measure's density, in a figure's markup.
fn density_label(measure: Measure) -> String {
    let factor = |value: f64| if value == 1.0 { String::new() } else { value.to_string() };
    match measure {
        Measure::Sobolev { s } => format!("$(1 + |w|^2)^{{-{s}}}$"),
        Measure::Exponential { kappa, a: 1.0 } => format!(r"$\exp(-{}|w|)$", factor(2.0 * kappa)),
        Measure::Exponential { kappa, a } => format!(r"$\exp(-{}|w|^{{{a}}})$", factor(2.0 * kappa)),
        Measure::Uniform { band } => format!("band $S = {band}$"),
    }
}

/// A kernel's density and cube, in a figure's markup.
fn kernel_label(kernel: &Kernel) -> String {
    format!("{}, $d = {}$, $R = {}$", density_label(kernel.measure()), kernel.dim(), kernel.radius())
}

/// A fit to `count` eigenvalues, with an interval that reaches the fit to three quarters of them.
fn settling(count: usize, fit: impl Fn(usize) -> f64) -> Estimate {
    let (value, earlier) = (fit(count), fit(count * 3 / 4));
    Estimate { value, low: value.min(earlier), high: value.max(earlier) }
}
