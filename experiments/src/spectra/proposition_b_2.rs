//! Proposition B.2: the effective dimension of the four measures.
//!
//! **Statement.** The effective dimension d(λ; θ, γ) is at most M, for large M, at λ = c exp(−P(M)).
//! For a Sobolev measure P = (2s(1 − θ)/d) ln M. For the density exp(−2κ|w|ᵃ) with a ≤ 1, P is the rate
//! (B.2) times M^(a/d). For a > 1 and for a uniform measure, P = (1 − θ) κ̄ d A ln A, where A is a fixed
//! multiple of M^(1/d), and κ̄ is below 2 − 2/a or 2.
//!
//! **Set-up.** Nothing is random. Solve d(λ) = M on the whole spectrum, and let E(M) = −ln λ. The
//! factor c is not given, so only growth can be tested: E must grow at least as fast as P between each
//! two sizes, with every rate at its supremum.

use anyhow::{Result, ensure};
use rflab_core::Threads;
use rflab_core::statistics::Estimate;
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::Accuracy::{Decimals, Digits};
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_spectra::constants::{stretched_rate, upsilon_exponent};
use rflab_spectra::laws::DecayLaw;
use rflab_spectra::{Confirmed, Kernel, Measure};
use serde::{Deserialize, Serialize};

use super::{greatest, least};

rflab_lab::experiment!(old "rfm-proposition-b-2", "proposition_b_2");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    cases: Vec<Case>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    kernel: Kernel,
    theta: f64,
    gamma: f64,
    sizes: Vec<f64>,
}

impl Case {
    /// The proposition's case, and its exponent P(M).
    fn paper(&self, m: f64) -> (usize, f64) {
        let Self { kernel, theta, gamma, .. } = *self;
        let (dim, d) = (kernel.dim(), kernel.dim() as f64);
        match kernel.measure() {
            Measure::Sobolev { s } => (1, 2.0 * s * (1.0 - theta) / d * (m / kernel.trace()).ln()),
            Measure::Exponential { kappa, a: a @ ..=1.0 } => {
                (2, stretched_rate(dim, a.recip(), kappa, kernel.radius(), theta) * m.powf(a / d))
            }
            Measure::Exponential { a, .. } => (3, upsilon_exponent(dim, 2.0 - 2.0 / a, theta, gamma, m)),
            Measure::Uniform { .. } => (4, upsilon_exponent(dim, 2.0, theta, gamma, m)),
        }
    }
}

struct Row<'a> {
    case: &'a Case,
    number: usize,
    m: f64,
    paper: f64,
    penalty: Confirmed,
}

/// The growth of an exponent over that of E, between two sizes.
fn share(pair: &[Row], exponent: impl Fn(&Row) -> f64) -> Estimate {
    let growth = (pair[0].penalty.value / pair[1].penalty.value).ln();
    Estimate::within(growth, pair[0].penalty.error + pair[1].penalty.error)
        .map(|growth| (exponent(&pair[1]) - exponent(&pair[0])) / growth)
}

fn run(Settings { cases }: &Settings, lab: &Lab) -> Result<Findings> {
    for Case { theta, gamma, sizes, .. } in cases {
        ensure!(sizes.len() > 1 && sizes.is_sorted_by(|a, b| a < b), "`sizes` needs two or more that ascend");
        ensure!(theta + gamma <= 1.0, "the proposition needs γ ≤ 1 − θ");
    }
    let penalties = lab.each("penalties", cases, |Case { kernel, theta, gamma, sizes }| {
        let found = kernel.penalties_for_dimensions(sizes, (*theta, *gamma), 4, Threads::One)?;
        ensure!(
            found.iter().all(|penalty| penalty.digits() > 0),
            "no digit of λ can be confirmed for: {kernel}"
        );
        Ok(found)
    });
    let mut rows = vec![];
    for (case, penalties) in cases.iter().zip(penalties.flat()?) {
        rows.extend(case.sizes.iter().zip(penalties).map(|(&m, penalty)| {
            let (number, paper) = case.paper(m);
            Row { case, number, m, paper, penalty }
        }));
    }
    let curves: Vec<&[Row]> = rows.chunk_by(|a, b| std::ptr::eq(a.case, b.case)).collect();

    let (mut findings, mut figure) =
        (Findings::new(), Figure::new("RFM Proposition B.2: E(M), and the paper's P(M) dashed"));
    for (number, title) in (1..).zip(["Sobolev", "Exponential, a ≤ 1", "Exponential, a > 1", "Uniform"]) {
        let own: Vec<_> = curves.iter().filter(|curve| curve[0].number == number).collect();
        if own.is_empty() {
            continue;
        }
        let worst =
            greatest(own.iter().flat_map(|curve| curve.windows(2)).map(|pair| share(pair, |row| row.paper)));
        let statement =
            format!("case {number}: the growth of P over that of E is at most 1, between all sizes");
        findings = findings.claim(Claim::paper(format!("case-{number}"), statement, worst).at_most(1.0));
        findings = findings.remark(format!(
            "In case {number} the paper's exponent has at most {:.0}% of the true growth.",
            100.0 * worst.value
        ));
        let mut panel = Panel::new(format!("({number}) {title}"), Axis::log("M"), Axis::linear("−ln λ"));
        for (colour, curve) in own.iter().filter(|curve| curve[0].case.theta == 0.0).enumerate() {
            let measured = Series::dots(
                curve[0].case.kernel.to_string(),
                curve.iter().map(|row| (row.m, -row.penalty.value.ln())),
            );
            panel = panel
                .series(measured.colour(colour))
                .series(Series::law("", curve.iter().map(|row| (row.m, row.paper))).colour(colour));
        }
        figure = figure.panel(panel);
    }

    let last_pairs = || {
        curves.iter().filter(|curve| curve[0].case.kernel.dim() == 1).map(|curve| &curve[curve.len() - 2..])
    };
    let doubled = |row: &Row| {
        let law = DecayLaw::of(&row.case.kernel);
        2.0 * (1.0 - row.case.theta) * law.constant.unwrap_or(f64::NAN) * law.terms(row.m)[0]
    };
    ensure!(last_pairs().any(|pair| pair[0].number == 1), "`cases` needs a Sobolev kernel in d = 1");
    let sobolev =
        least(last_pairs().filter(|pair| pair[0].number == 1).map(|pair| share(pair, |row| row.paper)));
    let wrong = least(last_pairs().map(|pair| share(pair, doubled)));
    Ok(findings
        .claim(
            Claim::sharper("case-1-sharp", "case 1 is sharp: in d = 1 that share ends above 0.95", sobolev)
                .at_least(0.95),
        )
        .claim(
            Claim::control(
                "doubled",
                "with twice Widom's exponent for P, the share ends at 1 or less for some kernel in d = 1",
                wrong,
            )
            .at_most(1.0),
        )
        .table(
            Table::of("exponents", "one kernel at one effective dimension", &rows)
                .exact("case", "the case of the proposition", |row| row.number)
                .exact("kernel", "the measure and the cube", |row| row.case.kernel)
                .exact("theta", "θ", |row| row.case.theta)
                .exact("gamma", "γ", |row| row.case.gamma)
                .exact("m", "the effective dimension M", |row| row.m)
                .number("paper_exponent", "P(M), with the rates at their supremum", Digits(12), |row| {
                    row.paper
                })
                .number("measured_exponent", "E(M) = −ln λ, where d(λ) = M", Decimals(2), |row| {
                    -row.penalty.value.ln()
                })
                .number("error", "an estimate of the error of E(M)", Decimals(2), |row| row.penalty.error),
        )
        .figure("The penalty at which the effective dimension is M, for θ = 0 and γ = 1.", figure.columns(2)))
}
