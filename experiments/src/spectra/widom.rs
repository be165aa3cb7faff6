//! Widom's laws for the decay of a kernel's eigenvalues.
//!
//! **Statement.** The proof of Proposition B.2 quotes the leading term of −ln λⱼ. On (−R, R) it is
//! 2s ln j for the density (1 + w²)⁻ˢ. For the density exp(−2κ|w|ᵃ) it is 2κ(πj/2R)ᵃ if a < 1,
//! πj K(sech z)/K(tanh z) with z = πR/2κ if a = 1, and (2 − 2/a) j ln j if a > 1. For a uniform density
//! it is 2j ln j. The proof uses that every smaller constant gives an upper bound.
//!
//! **Set-up.** Nothing is random. The leading J eigenvalues of each kernel are computed to 12 digits,
//! down to 10⁻³⁰⁰ and less. The constant is fitted on J/2ᵈ ≤ j ≤ J together with the next terms of the
//! expansion. Its interval reaches the fit that three quarters of the eigenvalues give.

use std::f64::consts::PI;

use anyhow::{Context, Result, ensure};
use rflab_core::Wide;
use rflab_core::special::complete_elliptic;
use rflab_core::statistics::Estimate;
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_spectra::laws::{DecayLaw, Shape};
use rflab_spectra::{Kernel, Measure};
use serde::{Deserialize, Serialize};

rflab_lab::experiment!(old "rfm-widom", "widom");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    cases: Vec<Case>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    kernel: Kernel,
    count: usize,
    tolerance: f64,
}

struct Outcome<'a> {
    case: &'a Case,
    law: DecayLaw,
    constant: f64,
    fitted: Estimate,
    eigenvalues: Vec<Wide>,
}

fn run(Settings { cases }: &Settings, lab: &Lab) -> Result<Findings> {
    ensure!(cases.iter().all(|case| case.count >= 20), "`count` must be at least 20");
    let spectra = lab.each("spectra", cases, |case| super::eigenvalues(&case.kernel, case.count, 12));
    let mut outcomes = vec![];
    for (case, eigenvalues) in cases.iter().zip(spectra.flat()?) {
        let law = DecayLaw::of(&case.kernel);
        let constant = law.constant.with_context(|| format!("no constant is known for: {}", case.kernel))?;
        let [fitted, earlier] = [case.count, case.count * 3 / 4].map(|count| law.fit(&eigenvalues[..count]));
        outcomes.push(Outcome { case, law, constant, fitted: super::spanning(fitted, earlier), eigenvalues });
    }

    let least = super::least(outcomes.iter().map(|each| each.fitted.map(|x| x / each.constant)));
    let statement = "the bound holds with 0.95 of Widom's constant: the least fitted constant over his";
    let mut claims = vec![Claim::paper("smaller-constant", statement, least).at_least(0.95)];
    for (number, Outcome { case, law, constant, fitted, eigenvalues }) in (1..).zip(&outcomes) {
        let Case { kernel, tolerance, .. } = case;
        let statement = format!("the fitted constant is Widom's to {}%, for {kernel}", 100.0 * tolerance);
        claims.push(
            Claim::sharper(format!("constant-{number}"), statement, *fitted)
                .near(*constant, tolerance * constant),
        );
        if let Measure::Exponential { kappa, a: 1.0 } = kernel.measure() {
            let z = PI * kernel.radius() / (2.0 * kappa);
            let by_parameter = |m: f64| complete_elliptic((1.0 - m).max(1e-300).sqrt()).0;
            let wrong = PI * by_parameter(z.cosh().recip()) / by_parameter(z.tanh());
            let statement = format!("the same with K as a function of the parameter k², for {kernel}");
            claims.push(
                Claim::control(format!("parameter-{number}"), statement, *fitted)
                    .near(wrong, tolerance * wrong),
            );
        }
        if number == outcomes.len() {
            let floor = eigenvalues[0] * f64::EPSILON;
            let in_doubles: Vec<Wide> = eigenvalues.iter().map(|&value| value + floor).collect();
            let statement = "the same for the last kernel, from eigenvalues that end in a double's rounding";
            claims.push(
                Claim::control("doubles", statement, Estimate::within(law.fit(&in_doubles), 1e-9))
                    .near(*constant, tolerance * constant),
            );
        }
    }

    let panel = |title: &str, belongs: fn(Shape) -> bool| {
        let index = if belongs(Shape::Algebraic) { Axis::log("j") } else { Axis::linear("j") };
        let members = outcomes.iter().filter(|each| belongs(each.law.shape)).enumerate();
        members.fold(
            Panel::new(title, index, Axis::log10("λⱼ")),
            |panel, (colour, Outcome { case, law, eigenvalues, .. })| {
                let measured = (1..).zip(eigenvalues).map(|(j, value)| (f64::from(j), value.log10()));
                let leading = (1..=case.count).filter_map(|j| Some((j as f64, law.eigenvalue(j)?.log10())));
                panel
                    .series(Series::line(case.kernel.to_string(), measured).colour(colour))
                    .series(Series::law("", leading).colour(colour))
            },
        )
    };
    let figure = Figure::new("Eigenvalues, and the leading terms of Widom's laws dashed")
        .panel(panel("Algebraic", |shape| shape == Shape::Algebraic))
        .panel(panel("Stretched exponential", |shape| matches!(shape, Shape::Stretched(_))))
        .panel(panel("Geometric", |shape| shape == Shape::Geometric))
        .panel(panel("Like exp(−c j ln j)", |shape| shape == Shape::Factorial));

    let rows: Vec<_> = outcomes
        .iter()
        .flat_map(|each| (1..).zip(&each.eigenvalues).map(|(j, &value)| (each.case.kernel, j, value)))
        .collect();
    Ok(Findings::new()
        .table(
            Table::of("constants", "the law of one kernel", &outcomes)
                .exact("kernel", "the measure and the cube", |row| row.case.kernel)
                .exact("count", "the number J of eigenvalues", |row| row.case.count)
                .number("widom", "the constant of the leading term of −ln λ", Digits(12), |row| {
                    row.constant
                })
                .number("fitted", "the constant fitted on J/2^d ≤ j ≤ J", Digits(6), |row| {
                    row.fitted.value
                }),
        )
        .table(
            Table::of("eigenvalues", "one eigenvalue of one kernel", &rows)
                .exact("kernel", "the measure and the cube", |row| row.0)
                .exact("j", "the index", |row| row.1)
                .wide("eigenvalue", "the eigenvalue", 12, |row| row.2),
        )
        .figure(
            "The four kinds of decay. The next term of the last is linear in j, and still large at j = 100.",
            figure.columns(2),
        )
        .claims(claims))
}
