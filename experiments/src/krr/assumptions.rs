//! Assumptions 1, 4 and `8*`, and Corollary 2.1: the eigenvalue sandwich.
//!
//! **Statement.** The scale of ψ^(1+ε) consists of bounded functions (1). The sum of the first n squared
//! eigenfunctions has a supremum of order s(n), which grows regularly (4). The index function is sharp:
//! ψ(n κₙ / s(n)) ≍ 1/s(n) (`8*`). Then, up to the ε, ψ(μₙ) s(n) is bounded above and below (Corollary 2.1).
//!
//! **Set-up.** Nothing is random. On the circle with ν_k and κⱼ = (1 + j²)^(−s), the least power
//! ψ = t^α that meets Assumption 1 has α = (2k + 1)/(2k + 2s). It is measured as the growth of the
//! leverage at the density's zero. Suprema are over 400 points that crowd towards that zero. An
//! exponent is the slope over the last doubling, and is read to one decimal. For k ≥ 1 this ψ misses
//! `8*`, so there the sandwich is our claim and not the paper's. The controls keep ψ = √t, and change
//! the measure so that Assumption 1 fails, or the kernel so that `8*` does.

use rflab_core::dense::Mat;
use rflab_lab::prelude::*;
use rflab_regression::circle::{Circle, Mercer};

use super::laws::{Model, RESOLUTION, doublings, exponents};

experiment!("krr-assumptions", "assumptions");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    circles: Vec<Model>,
    count: usize,
}

#[derive(Record)]
struct Case {
    #[column(flatten)]
    model: Model,
    /// The power α of ψ.
    #[column(digits = 4)]
    alpha: f64,
}

/// The first n eigenpairs of one kernel and measure.
#[derive(Record, Serialize, Deserialize)]
struct Growth {
    /// The number of eigenfunctions.
    n: f64,
    /// μₙ.
    #[column(digits = 4)]
    eigenvalue: f64,
    /// s(n), the largest sum of their squares.
    #[column(digits = 3)]
    growth: f64,
    /// ψ(n κₙ / s(n)) s(n), which Assumption 8* keeps bounded above and below.
    #[column(digits = 3)]
    sharpness: f64,
    /// ψ(μₙ) s(n).
    #[column(digits = 3)]
    sandwich: f64,
}

/// The leverage at the density's zero, for one penalty.
#[derive(Record, Serialize, Deserialize)]
struct Leverage {
    /// The penalty λ.
    #[column(digits = 4)]
    lambda: f64,
    /// Σ μᵢ eᵢ(0)² / (μᵢ + λ).
    #[column(digits = 2)]
    leverage: f64,
}

fn growth(case: &Case, count: usize) -> Result<Vec<Growth>> {
    let (circle, psi) = (case.model.circle(), |t: f64| t.powf(case.alpha));
    let sizes = doublings(Mercer::resolved(circle, count))?;
    let pairs = Mercer::new(circle, sizes[4])?;
    let row = |size: usize| {
        let (n, eigenvalue, growth) = (size as f64, pairs.values[size - 1], pairs.growth(size));
        let sharpness = psi(n * circle.symbol(n) / growth) * growth;
        Growth { n, eigenvalue, growth, sharpness, sandwich: psi(eigenvalue) * growth }
    };
    Ok(sizes.into_iter().map(row).collect())
}

/// 1ᵀ (moments + λ/κ)⁻¹ 1 with the frequencies up to `top`, by elimination in the band.
fn leverage_at_zero(circle: Circle, lambda: f64, top: usize) -> f64 {
    let width = circle.k as usize + 1;
    let moments = (0..width).map(|j| circle.moment(j as i64)).collect_vec();
    // The window holds what earlier rows have taken from the next ones.
    let (mut window, mut sides, mut sum) = (Mat::<f64>::zeros(width, width), vec![0.0; width], 0.0);
    for j in -(top as i64)..=top as i64 {
        let column = (0..width).map(|i| moments[i] - window[(i, 0)]).collect_vec();
        let (pivot, side) = (column[0] + lambda / circle.symbol(j as f64), 1.0 - sides[0]);
        sum += side * side / pivot;
        for i in 1..width {
            sides[i - 1] = sides[i] + column[i] * side / pivot;
            (1..=i).for_each(|l| window[(i - 1, l - 1)] = window[(i, l)] + column[i] * column[l] / pivot);
        }
    }
    sum
}

fn leverages(case: &Case) -> Result<[Leverage; 3]> {
    // λ = r^(2k+2s) resolves the length r. Rounding errors grow like r^(−2k).
    let (circle, k) = (case.model.circle(), f64::from(case.model.k));
    let finest = 1e-12_f64.powf(0.5 / k).max(1.0 / 256.0);
    Ok([4.0 * finest, 2.0 * finest, finest].map(|r| {
        let lambda = r.powf(2.0 * (k + circle.s));
        Leverage { lambda, leverage: leverage_at_zero(circle, lambda, (128.0 / r) as usize) }
    }))
}

fn run(Settings { circles, count }: &Settings, lab: &mut Lab) -> Result<()> {
    let cases = || circles.iter().map(|&model| Case { model, alpha: model.circle().embedding_exponent() });
    let broken = [Model { k: 1, s: 1.0 }, Model { k: 0, s: 1.5 }].map(|model| Case { model, alpha: 0.5 });
    let rows = lab.each("growth", cases(), |case| growth(case, *count))?;
    let controls = lab.each("controls", broken, |case| growth(case, 256))?;
    let leverage = lab.each("leverage", cases(), leverages)?;

    lab.about("Assumption 1");
    let excess = |value: fn(&Leverage) -> f64| {
        exponents(&leverage, |row| (1.0 / row.lambda, value(row) * row.lambda.powf(row.case.alpha)))
    };
    let statement = "the exponent in 1/λ of the leverage at 0, less α = (2k + 1)/(2k + 2s)";
    lab.hypothesis("embedding", statement, excess(|row| row.leverage))
        .near(0.0, RESOLUTION)
        .stand_in("the trivial bound 1/λ", excess(|row| 1.0 / row.lambda));
    lab.summary("Under ν_k the least power ψ that meets it has α = (2k + 1)/(2k + 2s).");

    lab.about("Assumption 4");
    let excess = |value: fn(&Row<Case, Growth>) -> f64| {
        exponents(&rows, |row| (row.n, value(row) / row.n.powf(row.case.model.circle().growth_exponent())))
    };
    let statement = "s(n) is a power: its exponent, less γ = s(2k + 1)/(k + s)";
    lab.hypothesis("growth", statement, excess(|row| row.growth)).near(0.0, RESOLUTION).stand_in(
        "n^(2k+1), from Lemma 1's proof",
        excess(|row| row.n.powi(2 * row.case.model.k as i32 + 1)),
    );
    lab.summary("It holds under ν_k, with s(n) ≍ n^γ and γ = s(2k + 1)/(k + s).");

    for group in rows.group_by(|row| row.case.model.k == 0) {
        let (suffix, measures, sharp, role) = match group.case().model.k {
            0 => ("", "k = 0", Verdict::Confirmed, Role::Paper),
            _ => ("-vanishing", "k ≥ 1", Verdict::Refuted, Role::Sharper),
        };
        lab.about("Assumption 8*");
        let statement =
            format!("{measures}, at the least α of Assumption 1: the exponent of ψ(n κₙ/s(n)) s(n)");
        lab.hypothesis(format!("sharp{suffix}"), statement, exponents(&group, |row| (row.n, row.sharpness)))
            .near(0.0, RESOLUTION)
            .expecting(sharp);
        lab.about("Corollary 2.1");
        let statement = format!("{measures}: the exponent of ψ(μₙ) s(n)");
        let steeper = exponents(&group, |row| (row.n, row.sandwich / row.n.powf(row.case.alpha)));
        lab.claim(
            role,
            format!("sandwich{suffix}"),
            statement,
            exponents(&group, |row| (row.n, row.sandwich)),
        )
        .near(0.0, RESOLUTION)
        .stand_in("eigenvalues μₙ/n", steeper);
    }
    let reasons =
        [("unbounded", "under ν_1, where Assumption 1"), ("blunt", "for s = 3/2, where Assumption 8*")];
    for (control, (name, reason)) in controls.by_case().iter().zip(reasons) {
        let statement = format!("the exponent of ψ(μₙ) s(n) for ψ = √t, {reason} fails");
        lab.control(name, statement, exponents(control, |row| (row.n, row.sandwich))).near(0.0, RESOLUTION);
    }
    lab.summary(format!(
        "ψ(μₙ) s(n) stays within {}, also under measures that miss Assumption 8*.",
        rows.every(|row| row.sandwich).span(2)
    ));
    lab.about("Assumption 8*");
    lab.summary(
        "The uniform measure meets it. Under ν_k with k ≥ 1, no power meets both it and Assumption 1.",
    );

    let panel = |title, y, value: fn(&Row<Case, Growth>) -> f64| {
        let panel = Panel::new(title, Axis::log("eigenfunctions $n$"), Axis::log(y));
        rows.plot(panel, |row| row.case.model.label(), |row| row.n, value)
    };
    let mut growths = panel("Assumption 4", "$s(n)$", |row| row.growth);
    for (colour, case) in rows.by_case().iter().enumerate() {
        let (gamma, last) = (case.case().model.circle().growth_exponent(), &case[4]);
        let law = case.iter().map(|row| (row.n, last.growth * (row.n / last.n).powf(gamma)));
        growths = growths.series(Series::law(r"$n^\gamma$", law).colour(colour));
    }
    let sharpness =
        panel("Assumption 8* asks for level lines", r"$\psi(n \kappa_n / s(n)) s(n)$", |row| row.sharpness);
    let sandwich = panel("So does Corollary 2.1", r"$\psi(\mu_n) s(n)$", |row| row.sandwich);
    lab.figure(
        "Only the uniform measure meets Assumption 8*, but the sandwich holds for every measure here.",
        panels([growths, sharpness, sandwich]),
    );
    Ok(())
}

#[test]
fn the_leverage_at_zero_is_the_sum_over_eigenfunctions() {
    let circle = Circle { k: 2, s: 2.0 };
    let pairs = Mercer::new(circle, 200).unwrap();
    let at_zero = pairs.functions_at(&[0.0]);
    let term =
        |i: usize, shift: f64| pairs.values[i] * at_zero[(0, i)].powi(2) / (0.01 + shift * pairs.values[i]);
    let sum = |shift: f64| (0..200).map(|i| term(i, shift)).sum::<f64>();
    // The later μᵢ are far below λ, and Σ μᵢ eᵢ(0)² is K(0, 0).
    let tail = circle.symbol_sum(|mu| mu) / 0.01 - sum(0.0);
    assert!((leverage_at_zero(circle, 0.01, 2000) / (sum(1.0) + tail) - 1.0).abs() < 1e-7);
}
