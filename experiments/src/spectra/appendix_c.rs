//! Lemmas C.1 to C.4: three series and two constants.
//!
//! **Statement.** Each lemma bounds Σ xⱼ/(xⱼ + λ). For xⱼ = Cj⁻ˢ the bound is (C/λ)^(1/s) (2s − 1)/(s − 1)
//! (C.1). For xⱼ = exp(−κ|j|₁^(1/s)) on d indices it is 2 (sd ln(1/λ)/κ)^(sd), with 3 for 2 if d = 1 (C.2).
//! For xⱼ = exp(−κ Σ jₚ ln jₚ) and λ = (M/d)^(−κM) it is ((1/κ + 3/2) eM/d)ᵈ (C.3). Both 1/(1 − 2^−κ) and
//! 1/(1 − (1 + 1/2κ)^−κ) are at most 2 max(1/κ, 2) (C.4).
//!
//! **Set-up.** Nothing is random. Each series is summed with its tail, on a grid that reaches the edges
//! of the lemma's hypotheses. Each control weakens its right side by one factor.

use std::f64::consts::E;

use anyhow::{Result, ensure};
use rflab_core::statistics::{Estimate, largest};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_spectra::bounds::{algebraic_series, factorial_series, stretched_series};
use serde::{Deserialize, Serialize};

use super::optional;

rflab_lab::experiment!(old "rfm-appendix-c", "appendix_c");

/// Each lemma's name, the meaning of its size, and its control.
const LEMMAS: [(&str, &str, &str); 4] = [
    ("C.1", "(C/λ)^(1/s)", "without the factor (2s − 1)/(s − 1)"),
    ("C.2", "ln(1/λ)/max(κ, 1)", "with the power sd − 1"),
    ("C.3", "M/d", "with the power d − 1"),
    ("C.4", "κ", "without the factor 2"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    dims: Vec<usize>,
    algebraic_powers: Vec<f64>,
    stretched_powers: Vec<f64>,
    rates: Vec<f64>,
    sizes: Vec<f64>,
}

#[derive(Clone, Copy, Serialize)]
struct Case {
    lemma: usize,
    dim: Option<usize>,
    s: Option<f64>,
    kappa: Option<f64>,
    size: f64,
}

/// The left side, the right side, and the control's right side.
fn sides(&Case { lemma, dim, s, kappa, size }: &Case) -> Result<[f64; 3]> {
    let (dim, s, kappa) = (dim.unwrap_or(1), s.unwrap_or(1.0), kappa.unwrap_or(size));
    let d = dim as f64;
    Ok(match lemma {
        0 => [algebraic_series(s, size), (2.0 * s - 1.0) / (s - 1.0) * size, size],
        1 => {
            let depth = size * kappa.max(1.0);
            let bound = |power: f64| (if dim == 1 { 3.0 } else { 2.0 }) * (s * d * depth / kappa).powf(power);
            [stretched_series(dim, s, kappa, depth), bound(s * d), bound(s * d - 1.0)]
        }
        2 => {
            let base = (kappa.recip() + 1.5) * E * size;
            [factorial_series(dim, kappa, kappa * d * size * size.ln()), base.powf(d), base.powf(d - 1.0)]
        }
        _ => {
            let left = largest([2.0, 1.0 + 0.5 / kappa].map(|base| -(-kappa * base.ln()).exp_m1().recip()));
            [left, 2.0 * kappa.recip().max(2.0), kappa.recip().max(2.0)]
        }
    })
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let Settings { dims, algebraic_powers, stretched_powers, rates, sizes } = settings;
    let within =
        |values: &[f64], low: f64, high: f64| values.iter().all(|value| (low..=high).contains(value));
    ensure!(dims.iter().all(|&dim| dim <= 3), "`dims` may hold 1, 2 and 3");
    ensure!(within(algebraic_powers, 1.001, 10.0), "`algebraic_powers` must lie between 1.001 and 10");
    ensure!(within(stretched_powers, 1.0, 2.5), "`stretched_powers` must lie between 1 and 2.5");
    ensure!(within(rates, 0.1, 1.999), "`rates` must lie between 0.1 and 1.999");
    ensure!(within(sizes, 1.0, 100.0), "`sizes` must lie between 1 and 100");

    let blank = Case { lemma: 3, dim: None, s: None, kappa: None, size: 1.0 };
    let mut cases: Vec<Case> =
        (-40..=40).map(|k| Case { size: (f64::from(k) / 4.0).exp2(), ..blank }).collect();
    for &size in sizes {
        for size in [size, size.recip()].into_iter().take(if size == 1.0 { 1 } else { 2 }) {
            cases.extend(algebraic_powers.iter().map(|&s| Case { lemma: 0, s: Some(s), size, ..blank }));
        }
        for (&dim, &kappa) in dims.iter().flat_map(|dim| rates.iter().map(move |kappa| (dim, kappa))) {
            let third = Case { lemma: 2, dim: Some(dim), s: None, kappa: Some(kappa), size };
            cases.extend(
                stretched_powers.iter().map(|&s| Case { lemma: 1, s: Some(s), ..third }).chain([third]),
            );
        }
    }
    cases.sort_by(|a, b| a.lemma.cmp(&b.lemma).then(a.size.total_cmp(&b.size)));
    let rows: Vec<(&Case, [f64; 3])> = cases.iter().zip(lab.each("sides", &cases, sides).flat()?).collect();

    let (mut findings, mut figure) = (Findings::new(), Figure::new("RFM Lemmas C.1 to C.4"));
    for ((name, size, control), own) in LEMMAS.iter().zip(rows.chunk_by(|a, b| a.0.lemma == b.0.lemma)) {
        let worst = |rows: &[(&Case, [f64; 3])], side: usize| {
            largest(rows.iter().map(|(_, sides)| sides[0] / sides[side]))
        };
        let (key, measured) =
            (name.to_lowercase().replace('.', "-"), |side| Estimate::relative(worst(own, side), 1e-10));
        findings = findings.claims([
            Claim::paper(
                &key,
                format!("Lemma {name}: the largest left side over its right side is at most 1"),
                measured(1),
            )
            .at_most(1.0),
            Claim::control(key + "-weakened", format!("the same holds {control}"), measured(2)).at_most(1.0),
        ]);
        let curve = |side| {
            own.chunk_by(|a, b| a.0.size == b.0.size).map(move |rows| (rows[0].0.size, worst(rows, side)))
        };
        let panel = Panel::new(format!("Lemma {name}"), Axis::log(*size), Axis::log("left over right"));
        let allowed = Series::law("allowed", curve(1).map(|(size, _)| (size, 1.0)));
        figure = figure.panel(
            panel
                .series(Series::line("as printed", curve(1)))
                .series(Series::line(*control, curve(2)))
                .series(allowed),
        );
    }
    Ok(findings
        .table(
            Table::of("sides", "one lemma at one point of its grid", &rows)
                .exact("lemma", "the lemma", |row| LEMMAS[row.0.lemma].0)
                .exact("dim", "the number d of indices", |row| optional(row.0.dim))
                .exact("s", "the power s", |row| optional(row.0.s))
                .exact("kappa", "the rate κ of C.2 and C.3", |row| optional(row.0.kappa))
                .number("size", "(C/λ)^(1/s), ln(1/λ)/max(κ, 1), M/d or κ, by lemma", Digits(12), |row| {
                    row.0.size
                })
                .number("left", "the left side; for C.4 the larger one", Digits(10), |row| row.1[0])
                .number("right", "the right side", Digits(10), |row| row.1[1]),
        )
        .figure("The worst quotient at each size.", figure.columns(2)))
}
