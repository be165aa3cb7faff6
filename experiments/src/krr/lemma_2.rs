//! Lemmas 2 and F.1: the range of the Mercer operator.
//!
//! **Statement.** With ψ = t^α, Assumption `8*` holds exactly if the Hʳ norm of T f is equivalent to
//! the L²(ν) norm of f's projection onto Hʳ. On the circle r = 1/2α + k(1 − α)/α (Lemma 2); Lemma F.1
//! says the same of domains in ℝᵈ.
//!
//! **Set-up.** Nothing is random. Each f is a cosine of frequency m, which the projection keeps. On the
//! circle α is the power that meets `8*` with the proof's s(n) = n^(2k+1). For F.1 the domain is (0, 1)
//! with the uniform measure and the kernel exp(−|x − y|), which meets `8*` with α = 1/2, so r = 1.
//! There T f comes from quadrature, and the dual norm from a boundary value problem. Both lemmas are
//! false as printed, and true with the dual norm of Hʳ in place of the L² norm: see the errata.

use anyhow::Result;
use rflab_figures::Figure;
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Table, Verdict};
use rflab_regression::circle::{Circle, Norms};
use rflab_regression::interval;
use serde::{Deserialize, Serialize};

use super::laws::{asymptotic, curves, doublings, exponent, hull};

rflab_lab::experiment!(old "krr-lemma-2", "lemma_2");

/// Cells of the interval's quadrature, for each unit of the top frequency.
const CELLS: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    circles: Vec<Circle>,
    circle_frequency: usize,
    interval_frequency: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Row {
    case: String,
    m: f64,
    norms: Norms,
}

fn printed(row: &Row) -> (f64, f64) {
    (row.m, row.norms.image / row.norms.plain)
}

fn corrected(row: &Row) -> (f64, f64) {
    (row.m, row.norms.image / row.norms.dual)
}

fn rows(case: String, top: usize, norms: impl Fn(u32) -> Norms) -> Result<Vec<Row>> {
    Ok(doublings(top)?
        .into_iter()
        .map(|m| Row { case: case.clone(), m: m as f64, norms: norms(m as u32) })
        .collect())
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let on_circle = |circle: Circle, case: String, excess: f64| {
        circle.check()?;
        let alpha = circle.embedding_exponent();
        let order = 0.5 / alpha + f64::from(circle.k) * (1.0 - alpha) / alpha + excess;
        rows(case, settings.circle_frequency, |m| circle.norms_of_wave(m, order))
    };
    let top = settings.interval_frequency;
    let on_interval = |&smooth: &bool| {
        let kernel = |r: f64| if smooth { 1.0 + r } else { 1.0 } * libm::exp(-r);
        let case = if smooth { "control: interval, smoother kernel" } else { "interval" };
        rows(case.into(), top, |m| interval::norms_of_wave(kernel, m, CELLS * top))
    };
    let mut groups = lab.each("interval", &[false, true], on_interval).flat()?;
    groups.push(on_circle(settings.circles[0], "control: circle, r + 1/2".into(), 0.5)?);
    for &circle in &settings.circles {
        groups.push(on_circle(circle, circle.to_string(), 0.0)?);
    }

    let on_circles =
        |ratio: fn(&Row) -> (f64, f64)| hull(groups[3..].iter().map(|rows| exponent(rows, ratio)));
    let claims = [
        Claim::paper(
            "printed",
            "Lemma 2, in every case: ‖T f‖ in Hʳ over ‖f‖ in L²(ν) has the exponent 0 in m",
            on_circles(printed),
        )
        .expecting(Verdict::Refuted),
        Claim::corrected("dual", "the same with the dual norm of f, in every case", on_circles(corrected)),
        Claim::control(
            "dual-wrong-order",
            "the same with the dual norm, and r larger by 1/2",
            exponent(&groups[2], corrected),
        ),
        Claim::paper(
            "interval-printed",
            "Lemma F.1 on (0, 1): ‖T f‖ in H¹ over ‖f‖ in L² has the exponent 0 in m",
            exponent(&groups[0], printed),
        )
        .expecting(Verdict::Refuted),
        Claim::corrected(
            "interval-dual",
            "the same with the dual norm of f",
            exponent(&groups[0], corrected),
        ),
        Claim::control(
            "interval-smoother",
            "the same with the dual norm, and the kernel (1 + r) exp(−r), which misses 8* at α = 1/2",
            exponent(&groups[1], corrected),
        ),
    ];
    let all = groups.concat();
    let table = Table::of("norms", "The norms of one cosine.", &all)
        .exact("case", "the domain, the kernel and the measure", |row| &row.case)
        .exact("m", "the frequency", |row| row.m)
        .number("plain", "‖f‖ in L²(ν)", Digits(3), |row| row.norms.plain)
        .number("image", "‖T f‖ in Hʳ", Digits(3), |row| row.norms.image)
        .number("dual", "the supremum of ⟨g, f⟩ over the unit ball of Hʳ", Digits(3), |row| {
            row.norms.dual
        });
    let panel = |title, y, ratio: fn(&Row) -> (f64, f64)| {
        curves([title, "frequency m", y], &groups, |row| row.case.clone(), ratio)
    };
    let figure = Figure::new("KRR Lemmas 2 and F.1")
        .panel(panel("As printed", "‖T f‖ / L² norm of f", printed))
        .panel(panel("Corrected", "‖T f‖ / dual norm of f", corrected));
    let caption =
        "An equivalence of norms is a level line. With the dual norm, only the two controls leave it.";
    Ok(Findings::new()
        .claims(claims.map(|claim| asymptotic(claim, 0.0)))
        .table(table)
        .figure(caption, figure))
}
