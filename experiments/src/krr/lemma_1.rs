//! Lemmas 1 and A.1: the Mercer spectrum under a density with a zero.
//!
//! **Statement.** Take a kernel on the circle with Fourier coefficients κⱼ, and the measure ν_k whose
//! density vanishes like x^2k. If the Mercer eigenfunctions are polynomials, then μᵢ ≍ i κᵢ / s(i) with
//! s(i) ≍ i^(2k+1), so the zero steepens the spectrum by i^(−2k). Lemma A.1, a tool of the proof, says
//! that a sampled smooth bump has a Toeplitz form of order n^(−2k).
//!
//! **Set-up.** Nothing is random. The kernel has κⱼ = (1 + j²)^(−s), so the printed exponent is
//! −2s − 2k. An exponent is the slope over the last doubling of i, and is read to one decimal. For
//! k ≥ 1 the hypothesis cannot be met, and without it the conclusion is false: see the errata.

use anyhow::Result;
use rflab_core::Threads;
use rflab_core::statistics::{Estimate, largest};
use rflab_figures::{Figure, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Profile, Table};
use rflab_regression::circle::{Circle, Mercer};
use serde::{Deserialize, Serialize};

use super::laws::{asymptotic, curves, doublings, exponent, hull, only_uniform, tag};

mod toeplitz;

rflab_lab::experiment!(old "krr-lemma-1", "lemma_1");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    circles: Vec<Circle>,
    count: usize,
    bump_samples: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Row {
    circle: Circle,
    i: f64,
    eigenvalue: f64,
    /// The least Rayleigh quotient on the polynomials of degree below i, while doubles resolve it.
    minimum: Option<f64>,
}

impl Row {
    fn scaled(&self) -> f64 {
        self.eigenvalue * self.i.powf(2.0 * self.circle.s) / self.circle.weyl_constant()
    }

    fn printed(&self) -> f64 {
        -2.0 * (self.circle.s + f64::from(self.circle.k))
    }
}

fn measure(circle: Circle, count: usize) -> Result<(Vec<Row>, f64)> {
    let values = circle.eigenvalues(count, Threads::One)?;
    let row = |i: usize| {
        let resolved = i <= 512 && (i as f64).powf(circle.s + f64::from(circle.k)) < 1e11;
        let minimum = resolved.then(|| circle.least_quotient(i - 1)).transpose()?;
        Ok(Row { circle, i: i as f64, eigenvalue: values[i - 1], minimum })
    };
    let pairs = Mercer::new(circle, 4)?;
    let beyond = largest((1..=4).map(|i| pairs.share_beyond(i, i - 1)));
    Ok((doublings(count)?.into_iter().map(row).collect::<Result<_>>()?, beyond))
}

fn run(Settings { circles, count, bump_samples }: &Settings, lab: &Lab) -> Result<Findings> {
    let (spectra, shares): (Vec<Vec<Row>>, Vec<f64>) =
        lab.each("spectrum", circles, |&circle| measure(circle, *count)).flat()?.into_iter().unzip();
    let decay = |rows: &[Row]| exponent(rows, |row| (row.i, row.eigenvalue));
    let mut findings = Findings::new();
    for (rows, &share) in spectra.iter().zip(&shares) {
        let (circle, name) = (rows[0].circle, tag(rows[0].circle));
        let polynomials = format!(
            "{circle}: eᵢ has degree below i, for i ≤ 4 (largest share of its norm beyond, 0 up to rounding)"
        );
        let printed = Claim::paper(
            format!("printed-{name}"),
            format!("{circle}: the conclusion, that μᵢ has the exponent −2s − 2k"),
            decay(rows),
        );
        findings = findings.claims(
            [
                Claim::hypothesis(format!("polynomials-{name}"), polynomials, Estimate::within(share, 1e-10))
                    .at_most(1e-9),
                asymptotic(printed, rows[0].printed()),
            ]
            .map(|claim| claim.expecting(only_uniform(circle))),
        );
    }
    let excess = hull(spectra.iter().map(|rows| exponent(rows, |row| (row.i, row.scaled()))));
    findings = findings.claim(asymptotic(
        Claim::corrected("fourier-decay", "μᵢ ≍ κᵢ for every k: the exponent of i^2s μᵢ", excess),
        0.0,
    ));
    if lab.profile() != Profile::Quick {
        let constant = hull(spectra.iter().map(|rows| Estimate::relative(rows[4].scaled(), 1e-11)));
        findings = findings.claim(
            Claim::sharper(
                "weyl",
                "i^2s μᵢ over Weyl's constant ((1/π) ∫ w^(1/2s))^2s, at the last i",
                constant,
            )
            .near(1.0, 0.01),
        );
    }
    if let Some(rows) = spectra.iter().find(|rows| rows[0].circle.k > 0) {
        let (circle, found, printed) = (rows[0].circle, decay(rows).value, rows[0].printed());
        findings = findings.headline(format!(
            "KRR's example of a gap between the Fourier and Mercer spectra (Lemma 1) does not hold: its \
             hypothesis cannot be met, and with {circle} the eigenvalues fall with exponent {found:.2}, not \
             {printed}."
        ));
    }

    let (findings, bumps) = toeplitz::reduce(findings, *bump_samples)?;
    let (rows, label) = (spectra.concat(), |row: &Row| row.circle.to_string());
    let table = Table::of("eigenvalues", "One Mercer eigenvalue.", &rows)
        .exact("k", "half the order of the density's zero", |row| row.circle.k)
        .exact("s", "the kernel's Sobolev order", |row| row.circle.s)
        .exact("i", "the index, from 1", |row| row.i)
        .number("eigenvalue", "μᵢ", Digits(12), |row| row.eigenvalue)
        .number("over_weyl", "i^2s μᵢ over Weyl's constant", Digits(10), Row::scaled)
        .number(
            "proof_minimum",
            "the least Rayleigh quotient on polynomials of degree below i; empty where not resolved",
            Digits(4),
            |row| row.minimum,
        );
    let mut measured =
        curves(["Eigenvalues, and the printed law (dashed)", "index i", "μᵢ"], &spectra, label, |row| {
            (row.i, row.eigenvalue)
        });
    for (colour, rows) in spectra.iter().enumerate() {
        let law =
            rows.iter().map(|row| (row.i, rows[0].eigenvalue * (row.i / rows[0].i).powf(row.printed())));
        measured = measured.series(Series::law("", law).colour(colour));
    }
    let resolved = |rows: &Vec<Row>| rows.iter().filter(|row| row.minimum.is_some()).cloned().collect();
    let resolved: Vec<Vec<Row>> =
        spectra.iter().map(resolved).filter(|rows: &Vec<Row>| !rows.is_empty()).collect();
    let gap = curves(
        ["The proof's minimum is only a lower bound", "index i", "minimum / μᵢ"],
        &resolved,
        label,
        |row| (row.i, row.minimum.unwrap_or(f64::NAN) / row.eigenvalue),
    );
    let figure = Figure::new("KRR Lemmas 1 and A.1").panel(measured).panel(gap).panel(bumps);
    let caption =
        "The zero of the density steepens the quotient that the proof minimises, but not the spectrum.";
    Ok(findings.table(table).figure(caption, figure))
}
