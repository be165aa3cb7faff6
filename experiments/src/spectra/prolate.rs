//! Prolate eigenvalues and the bound (B.17).
//!
//! **Statement.** The eigenvalues μₙ of the kernel sin(c(x − y))/(π(x − y)) on (−1, 1) are at most
//! (2c/π)(c/n)²ⁿ for n ≥ 1. The paper derives this from a bound of Osipov, Rokhlin and Xiao,
//! μₙ ≤ (c/2π) ν² with ν = √π cⁿ n!²/((2n)! Γ(n + 3/2)).
//!
//! **Set-up.** Nothing is random. Every μₙ is computed to 12 digits, through the plateau near 1, the
//! plunge and far into the tail. Two classical laws describe the rest of the curve: it passes ½ at
//! n + ½ = 2c/π (Landau), and the plunge from 1 − ε to ε widens by (2/π²) ln((1 − ε)/ε) for each unit
//! of ln c (Landau and Widom).

use std::f64::consts::{FRAC_2_PI, LN_2, LN_10, PI};

use anyhow::{Context, Result, ensure};
use rflab_core::statistics::{Estimate, largest, slope};
use rflab_core::{Threads, Wide};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::Accuracy::Decimals;
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_spectra::Prolate;
use rflab_spectra::bounds::{ln_prolate_bound, ln_sharp_prolate_bound};
use serde::Deserialize;

rflab_lab::experiment!(old "rfm-prolate", "prolate");

/// The plunge runs from 1 − ε to ε.
const EPSILON: f64 = 0.01;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    bands: Vec<f64>,
    tail: usize,
    plunge_bands: Vec<f64>,
}

struct Row {
    c: f64,
    n: usize,
    mu: Wide,
    /// The logarithms of μ over each bound.
    plain: f64,
    sharp: f64,
}

fn concentrations(c: f64, beyond: usize) -> Result<Vec<Wide>> {
    let count = (FRAC_2_PI * c).min(1e6) as usize + beyond;
    Ok(Prolate::sequence(c, count, &[], Threads::One)?.iter().map(|function| function.mu).collect())
}

/// The n + ½ at which μ passes 1 − ε, ½ and ε, by interpolation of ln(μ/(1 − μ)).
fn crossings(c: f64) -> Result<[f64; 3]> {
    let mu: Vec<f64> = concentrations(c, 30)?.iter().map(|mu| mu.to_f64()).collect();
    let odds = |mu: f64| (mu / (1.0 - mu)).ln();
    let crossing = |level: f64| {
        let n = mu
            .windows(2)
            .position(|pair| pair[0] >= level && pair[1] < level)
            .context("there is no plunge")?;
        anyhow::Ok(n as f64 + 0.5 + (odds(mu[n]) - odds(level)) / (odds(mu[n]) - odds(mu[n + 1])))
    };
    Ok([crossing(1.0 - EPSILON)?, crossing(0.5)?, crossing(EPSILON)?])
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let Settings { bands, tail, plunge_bands } = settings;
    ensure!(*tail >= 2, "`tail` must be at least 2");
    ensure!(
        plunge_bands.len() > 1 && plunge_bands.iter().all(|&c| c >= 10.0),
        "`plunge_bands` needs two or more, from 10 on"
    );
    let spectra = lab.each("spectra", bands, |&c| concentrations(c, *tail));
    let plunges = lab.each("plunges", plunge_bands, |&c| crossings(c));

    let mut rows = vec![];
    for (&c, spectrum) in bands.iter().zip(spectra.flat()?) {
        rows.extend(spectrum.into_iter().enumerate().skip(1).map(|(n, mu)| Row {
            c,
            n,
            mu,
            plain: mu.ln() - ln_prolate_bound(c, n),
            sharp: mu.ln() - ln_sharp_prolate_bound(c, n),
        }));
    }
    let plunges: Vec<(f64, [f64; 3])> = plunge_bands.iter().copied().zip(plunges.flat()?).collect();
    // The logarithms are large and cancel, so their rounding is the error.
    let error = 1e-12 + 4e-15 * largest(rows.iter().map(|row| -row.mu.ln()));
    let worst = |ratio: fn(&Row) -> f64| Estimate::within(largest(rows.iter().map(ratio)), error);
    let (plain, sharp) = (worst(|row| row.plain).map(f64::exp), worst(|row| row.sharp).map(f64::exp));
    let halved = worst(|row| (row.plain + 2.0 * row.n as f64 * LN_2) / LN_10);
    let middle = largest(plunges.iter().map(|(c, places)| (places[1] - FRAC_2_PI * c).abs()));
    let widening = slope(plunges.iter().map(|(c, places)| (c.ln(), places[2] - places[0])));
    let law = 2.0 / (PI * PI) * ((1.0 - EPSILON) / EPSILON).ln();

    let mut shape =
        Panel::new("Plateau and plunge", Axis::linear("(n + ½)/(2c/π)").range(0.0, 2.0), Axis::linear("μₙ"));
    let mut tails = Panel::new("The tail, and (B.17) dashed", Axis::linear("n"), Axis::log10("μₙ"));
    let mut quotients =
        Panel::new("Against the sharp bound", Axis::log("n"), Axis::linear("μₙ over the bound"));
    for (colour, rows) in rows.chunk_by(|a, b| a.c == b.c).enumerate() {
        let (label, c) = (format!("c = {}", rows[0].c), rows[0].c);
        let along = |value: fn(&Row) -> f64| rows.iter().map(move |row| (row.n as f64, value(row)));
        let scaled = along(|row| row.mu.to_f64()).map(|(n, mu)| ((n + 0.5) / (FRAC_2_PI * c), mu));
        if c >= 5.0 {
            shape = shape.series(Series::line(&label, scaled.filter(|point| point.0 <= 2.0)).colour(colour));
        }
        let bound = along(|row| row.mu.log10() - row.plain / LN_10).filter(|point| point.1 <= 0.0);
        tails = tails
            .series(Series::line(&label, along(|row| row.mu.log10())).colour(colour))
            .series(Series::law("", bound).colour(colour));
        quotients = quotients.series(Series::line(label, along(|row| row.sharp.exp())).colour(colour));
    }

    Ok(Findings::new()
        .table(
            Table::of("eigenvalues", "one prolate eigenvalue", &rows)
                .exact("c", "the band", |row| row.c)
                .exact("n", "the index", |row| row.n)
                .wide("mu", "the eigenvalue", 12, |row| row.mu)
                .number("log10_over_b17", "log10 of μ over the right side of (B.17)", Decimals(6), |row| {
                    row.plain / LN_10
                })
                .number("log10_over_sharp", "log10 of μ over the sharp bound", Decimals(8), |row| {
                    row.sharp / LN_10
                }),
        )
        .table(
            Table::of("plunges", "the plunge at one band", &plunges)
                .exact("c", "the band", |row| row.0)
                .number("middle", "the n + ½ at which μ passes ½", Decimals(6), |row| row.1[1])
                .number("width", "the range of n in which μ falls from 0.99 to 0.01", Decimals(6), |row| {
                    row.1[2] - row.1[0]
                }),
        )
        .figure(
            "Prolate eigenvalues, beside the two bounds.",
            Figure::new("Prolate eigenvalues").panel(shape).panel(tails).panel(quotients),
        )
        .claims([
            Claim::paper("b-17", "the largest μₙ over (2c/π)(c/n)²ⁿ is at most 1", plain).at_most(1.0),
            Claim::paper("sharp-bound", "the largest μₙ over (c/2π)ν² is at most 1", sharp).at_most(1.0),
            Claim::sharper("attained", "that quotient comes within 0.1% of 1", sharp).at_least(0.999),
            Claim::sharper(
                "plateau",
                "μ passes ½ within 0.1 of n + ½ = 2c/π",
                Estimate::within(middle, 1e-9),
            )
            .at_most(0.1),
            Claim::sharper(
                "plunge",
                "the plunge widens with ln c as Landau and Widom give, to 5%",
                Estimate::within(widening, 1e-9),
            )
            .near(law, 0.05 * law),
            Claim::control(
                "halved",
                "with c/2n for c/n in (B.17), log10 of the largest quotient is at most 0",
                halved,
            )
            .at_most(0.0),
            Claim::control(
                "shaved",
                "with 0.99ν for ν, the largest quotient is at most 1",
                sharp.map(|x| x / 0.9801),
            )
            .at_most(1.0),
        ])
        .remark(format!(
            "(B.17) is never nearer to μₙ than a factor {:.1}, and lies up to {:.0} decades above it. The \
             bound before it is sharp.",
            plain.value.recip(),
            worst(|row| -row.plain / LN_10).value
        )))
}
