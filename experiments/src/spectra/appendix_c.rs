//! Lemmas C.1 to C.4: three series and two constants.
//!
//! **Statement.** Each lemma bounds Σ xⱼ/(xⱼ + λ). For xⱼ = Cj⁻ˢ the bound is (C/λ)^(1/s) (2s − 1)/(s − 1)
//! (C.1). For xⱼ = exp(−κ|j|₁^(1/s)) on d indices and λ ≤ exp(−max(κ, 1)) it is 2 (sd ln(1/λ)/κ)^(sd), with 3
//! for 2 if d = 1 (C.2). For xⱼ = exp(−κ Σ jₚ ln jₚ) and λ = (M/d)^(−κM) with M ≥ d it is
//! ((1/κ + 3/2) eM/d)ᵈ (C.3). Both 1/(1 − 2^−κ) and 1/(1 − (1 + 1/2κ)^−κ) are at most 2 max(1/κ, 2) (C.4).
//!
//! **Set-up.** Nothing is random. Each series is summed with its tail, on a grid that reaches the edges
//! of the lemma's hypotheses. The controls step over those edges: a λ near 1 in C.2, and M < d in C.3.

use std::f64::consts::E;

use rflab_core::statistics::largest;
use rflab_lab::prelude::*;
use rflab_spectra::bounds::{algebraic_series, factorial_series, stretched_series};

experiment!("rfm-appendix-c", "appendix_c");

/// Each lemma, with what its size is.
const LEMMAS: [(&str, &str); 4] =
    [("C.1", "$(C/λ)^{1/s}$"), ("C.2", r"$\ln(1/λ)/\max(κ, 1)$"), ("C.3", "$M/d$"), ("C.4", "$κ$")];
/// C.2 and C.3 assume a size of at least 1. Their controls have this one.
const CONTROL_SIZE: f64 = 0.01;
/// The relative error of a sum with its tail.
const SUM_ERROR: f64 = 1e-10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    dims: Vec<usize>,
    algebraic_powers: Vec<f64>,
    stretched_powers: Vec<f64>,
    rates: Vec<f64>,
    sizes: Vec<f64>,
}

#[derive(Clone, Copy, Record)]
struct Case {
    /// The lemma.
    lemma: &'static str,
    /// Whether its hypotheses hold.
    admissible: bool,
    /// The number d of indices.
    dim: Option<usize>,
    /// The power s.
    s: Option<f64>,
    /// The rate κ of C.2 and C.3.
    kappa: Option<f64>,
    /// (C/λ)^(1/s), ln(1/λ)/max(κ, 1), M/d or κ, by lemma.
    #[column(digits = 12)]
    size: f64,
}

/// One lemma at one point of its grid.
#[derive(Record, Serialize, Deserialize)]
struct Sides {
    /// The left side; for C.4 the larger one.
    #[column(digits = 10)]
    left: f64,
    /// The right side.
    #[column(digits = 10)]
    right: f64,
}

fn sides(&Case { lemma, dim, s, kappa, size, .. }: &Case) -> Sides {
    let (dim, s, kappa) = (dim.unwrap_or(1), s.unwrap_or(1.0), kappa.unwrap_or(size));
    let d = dim as f64;
    let (left, right) = match lemma {
        "C.1" => (algebraic_series(s, size), (2.0 * s - 1.0) / (s - 1.0) * size),
        "C.2" => {
            let (depth, factor) = (size * kappa.max(1.0), if dim == 1 { 3.0 } else { 2.0 });
            (stretched_series(dim, s, kappa, depth), factor * (s * d * depth / kappa).powf(s * d))
        }
        "C.3" => {
            let depth = kappa * d * size * size.ln();
            (factorial_series(dim, kappa, depth), ((kappa.recip() + 1.5) * E * size).powf(d))
        }
        _ => {
            let geometric_sum = |base: f64| -(-kappa * base.ln()).exp_m1().recip();
            (largest([2.0, 1.0 + 0.5 / kappa].map(geometric_sum)), 2.0 * kappa.recip().max(2.0))
        }
    };
    Sides { left, right }
}

fn grid(Settings { dims, algebraic_powers, stretched_powers, rates, sizes }: &Settings) -> Result<Vec<Case>> {
    let within = |values: &[f64], low, high| values.iter().all(|value| (low..=high).contains(value));
    ensure!(dims.iter().all(|&dim| dim <= 3), "`dims` may hold 1, 2 and 3");
    ensure!(within(algebraic_powers, 1.001, 10.0), "`algebraic_powers` must lie between 1.001 and 10");
    ensure!(within(stretched_powers, 1.0, 2.5), "`stretched_powers` must lie between 1 and 2.5");
    ensure!(within(rates, 0.1, 1.999), "`rates` must lie between 0.1 and 1.999");
    ensure!(within(sizes, 1.0, 100.0), "`sizes` must lie between 1 and 100");

    let at = |lemma, size| Case { lemma, admissible: true, dim: None, s: None, kappa: None, size };
    let both_ways = sizes.iter().flat_map(|&size| [size, size.recip()]).sorted_by(f64::total_cmp).dedup();
    let first =
        iproduct!(both_ways, algebraic_powers).map(|(size, &s)| Case { s: Some(s), ..at("C.1", size) });
    let third =
        iproduct!([&CONTROL_SIZE].into_iter().chain(sizes), dims, rates).map(|(&size, &dim, &kappa)| Case {
            admissible: size >= 1.0,
            dim: Some(dim),
            kappa: Some(kappa),
            ..at("C.3", size)
        });
    let second = iproduct!(third.clone(), stretched_powers).map(|(case, &s)| Case {
        lemma: "C.2",
        s: Some(s),
        ..case
    });
    let fourth = (-40..=40).map(|k| at("C.4", (f64::from(k) / 4.0).exp2()));
    Ok(first.chain(second).chain(third).chain(fourth).collect())
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let rows = lab.each("sides", grid(settings)?, |case| Ok([sides(case)]))?;

    let quotient = |row: &Row<Case, Sides>| row.left / row.right;
    let worst = |rows: &Rows<Case, Sides>| Estimate::relative(rows.largest(quotient), SUM_ERROR);
    let mut plots = Vec::new();
    for (lemma, size) in LEMMAS {
        let own =
            |admissible| rows.filter(|row| row.case.lemma == lemma && row.case.admissible == admissible);
        let (inside, outside, key) = (own(true), own(false), lemma.to_lowercase().replace('.', "-"));
        lab.about(&format!("Lemma {lemma}"));
        lab.paper(&key, format!("Lemma {lemma}: the largest left side over its right side"), worst(&inside))
            .at_most(1.0)
            .bound();
        if !outside.is_empty() {
            let statement = format!("Lemma {lemma}: the same at the size {CONTROL_SIZE}, where it needs 1");
            lab.control(key + "-too-small", statement, worst(&outside)).at_most(1.0);
        }
        let fraction = rounded(worst(&inside).value, 2);
        lab.summary(format!("On {} points the left side reaches {fraction} of the right.", inside.len()));

        let by_size = inside.group_by(|row| row.case.size);
        let largest = by_size.iter().map(|rows| (rows.case().size, rows.largest(quotient)));
        plots.push(
            Panel::new(format!("Lemma {lemma}"), Axis::log(size), Axis::log("left side / right side"))
                .series(Series::dots("the largest on the grid", largest.clone()))
                .series(Series::bound("the lemma", largest.map(|(size, _)| (size, 1.0)))),
        );
    }
    lab.figure("How near each series comes to its bound.", panels(plots));
    Ok(())
}
