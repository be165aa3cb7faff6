//! Table 2: the admissible rates of Theorem 3.2, beside the best possible.
//!
//! **Statement.** In cases 2 to 4 of Theorem 3.2 the penalty may fall like exp(−a_λ g(M)), the error then
//! falls like exp(−a_e g(M)), and the coefficients grow at most like exp(a_c g(M)). Here g is M^(1/(sd)) in
//! case 2, and M^(1/d) ln M in cases 3 and 4. The table gives one explicit choice of the three constants.
//!
//! **Set-up.** Nothing is random. The ball of targets is the unit ball of the kernel with the target's
//! decay κ, so the best space of dimension M has the error √λ_(M+1): its rate is `measured_a_e`, which no
//! method can beat. The penalty with effective dimension M falls like λ_M^(1−θ) for the measure's κ̄, with
//! θ = κ/2κ̄: its rate is `measured_a_lambda`. Both are fitted on the later half of the eigenvalues. In
//! d = 1 the fit has the next terms of Widom's law and gives the limit; in d > 1 it has a constant alone,
//! and gives the rate at these sizes. Cases 3 and 4 are measured on (−1, 1)ᵈ.

use anyhow::{Result, bail, ensure};
use rflab_core::statistics::{Estimate, largest, slope};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_spectra::constants::Rates;
use rflab_spectra::laws::DecayLaw;
use rflab_spectra::{Kernel, Measure};
use serde::{Deserialize, Serialize};

use super::{greatest, least, optional};

rflab_lab::experiment!(old "rfm-table-2", "table_2");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    band: f64,
    rows: Vec<Case>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    case: u8,
    dim: usize,
    s: Option<f64>,
    kappa: Option<f64>,
    kappa_bar: Option<f64>,
    radius: Option<f64>,
    count: usize,
}

impl Case {
    /// The admissible rates, the measures of the target and of the features, and θ.
    fn parts(&self, band: f64) -> Result<(Rates, [Measure; 2], f64)> {
        let pair = |a: f64, kappas: [f64; 2]| kappas.map(|kappa| Measure::Exponential { kappa, a });
        Ok(
            match (
                self.case,
                self.s,
                self.kappa.zip(self.kappa_bar).filter(|(kappa, bar)| kappa <= bar),
                self.radius,
            ) {
                (2, Some(s @ 1.0..), Some((kappa, bar)), Some(radius)) => (
                    Rates::stretched_exponential(self.dim, s, kappa, bar, radius),
                    pair(s.recip(), [kappa, bar]),
                    kappa / bar / 2.0,
                ),
                (3, Some(s), Some((kappa, bar)), None) if s > 1.0 => (
                    Rates::super_exponential(self.dim, s, kappa, bar),
                    pair(s, [kappa, bar]),
                    kappa / bar / 2.0,
                ),
                (4, None, None, None) => (Rates::bandlimited(self.dim), [Measure::Uniform { band }; 2], 0.5),
                _ => bail!(
                    "case 2 needs s ≥ 1, kappa ≤ kappa_bar and radius; case 3 needs s > 1 and kappa ≤ \
                     kappa_bar; case 4 takes none"
                ),
            },
        )
    }

    /// The rate of −ln λ_M against g(M), from all eigenvalues and from three quarters, and Widom's limit.
    fn rates(&self, measure: Measure) -> Result<([f64; 2], Option<f64>)> {
        let kernel = Kernel::new(measure, self.dim, self.radius.unwrap_or(1.0))?;
        let (law, eigenvalues) = (DecayLaw::of(&kernel), super::eigenvalues(&kernel, self.count, 5)?);
        // The law's shape n ln n, with n = M^(1/d), is g/d.
        let scale = if self.case == 2 { 1.0 } else { (self.dim as f64).recip() };
        let fit = |count: usize| match self.dim {
            1 => law.fit(&eigenvalues[..count]),
            _ => slope((count / 2..=count).map(|j| (law.terms(j as f64)[0], -eigenvalues[j - 1].ln()))),
        };
        Ok((
            [self.count, self.count * 3 / 4].map(|count| scale * fit(count)),
            law.constant.map(|limit| scale * limit),
        ))
    }
}

struct Row<'a> {
    case: &'a Case,
    paper: Rates,
    a_lambda: Estimate,
    a_e: Estimate,
    limit: Option<f64>,
}

fn run(Settings { band, rows: cases }: &Settings, lab: &Lab) -> Result<Findings> {
    ensure!(cases.iter().all(|case| case.count >= 20), "`count` must be at least 20");
    ensure!(cases.iter().any(|case| case.dim == 1), "`rows` needs one in d = 1");
    let parts = cases.iter().map(|case| case.parts(*band)).collect::<Result<Vec<_>>>()?;
    let measured = lab.each("rates", cases, |case| {
        let [target, features] = case.parts(*band)?.1;
        let own = case.rates(target)?;
        Ok((own, if features == target { own.0 } else { case.rates(features)?.0 }))
    });
    let mut rows = vec![];
    for ((case, (paper, _, theta)), ((target, limit), features)) in
        cases.iter().zip(parts).zip(measured.flat()?)
    {
        let rate = |[all, earlier]: [f64; 2], power: f64| super::spanning(power * all, power * earlier);
        rows.push(Row {
            case,
            paper,
            a_lambda: rate(features, 1.0 - theta),
            a_e: rate(target, 0.5),
            limit: limit.map(|limit| limit / 2.0),
        });
    }
    let slack = |row: &Row| row.a_e.map(|rate| rate / row.paper.a_e);
    let (tightest, loosest) =
        (least(rows.iter().map(slack)), largest(rows.iter().map(|row| slack(row).value)));
    let penalty_slack = least(rows.iter().map(|row| row.a_lambda.map(|rate| rate / row.paper.a_lambda)));
    let on_line = || {
        rows.iter()
            .filter(|row| row.case.dim == 1)
            .filter_map(|row| row.limit.map(|limit| row.a_e.map(|rate| rate / limit)))
    };
    let (lowest, highest) = (least(on_line()), greatest(on_line()));

    let mut panel = Panel::new("", Axis::log("the paper's a_e"), Axis::log("the best possible a_e"));
    for case in 2..=4 {
        let points =
            rows.iter().filter(|row| row.case.case == case).map(|row| (row.paper.a_e, row.a_e.value));
        panel = panel.series(Series::scatter(format!("case {case}"), points));
    }
    panel = panel.series(Series::law("equal", [5e-4, 0.1].map(|rate| (rate, rate))));
    Ok(Findings::new()
        .table(
            Table::of("table-2", "one case of Theorem 3.2, at one choice of its parameters", &rows)
                .exact("case", "the case of the theorem", |row| row.case.case)
                .exact("dim", "the dimension d", |row| row.case.dim)
                .exact("s", "the s of the case", |row| optional(row.case.s))
                .exact("kappa", "the decay κ of the target", |row| optional(row.case.kappa))
                .exact("kappa_bar", "the decay κ̄ of the measure", |row| optional(row.case.kappa_bar))
                .exact("radius", "the half width R of the cube", |row| optional(row.case.radius))
                .number("a_lambda", "the admissible rate of the penalty", Digits(14), |row| {
                    row.paper.a_lambda
                })
                .number("a_e", "the admissible rate of the error", Digits(14), |row| row.paper.a_e)
                .number("a_c", "the admissible rate of the coefficients", Digits(14), |row| row.paper.a_c)
                .number(
                    "measured_a_e",
                    "the fitted rate of the best space of dimension M",
                    Digits(4),
                    |row| row.a_e.value,
                )
                .number(
                    "measured_a_lambda",
                    "the fitted rate of the penalty with effective dimension M",
                    Digits(4),
                    |row| row.a_lambda.value,
                )
                .number(
                    "limit_a_e",
                    "the limit of measured_a_e by Widom's law, where it is known",
                    Digits(12),
                    |row| row.limit,
                )
                .exact("count", "the number of eigenvalues behind the fits", |row| row.case.count),
        )
        .figure(
            "Each row of Table 2: the admissible rate of the error against the best possible.",
            Figure::new("RFM Table 2").panel(panel),
        )
        .claims([
            Claim::paper(
                "error-rate",
                "the best space's rate over a_e is at least 1, in every row",
                tightest,
            )
            .at_least(1.0),
            Claim::paper(
                "penalty-rate",
                "the measured rate of the penalty over a_λ is at least 1, in every row",
                penalty_slack,
            )
            .at_least(1.0),
            Claim::sharper(
                "widom",
                "in d = 1 the best space's rate over Widom's limit is 1, to 1%",
                Estimate { high: highest.high, ..lowest },
            )
            .near(1.0, 0.01),
            Claim::control(
                "beyond-widom",
                "in some row of d = 1, a rate 5% above Widom's limit is attained",
                highest,
            )
            .at_least(1.05),
        ])
        .headline(format!(
            "The error rates of RFM's Table 2 are admissible, and {:.0} to {loosest:.0} times below those \
             of the best approximation.",
            tightest.value
        )))
}
