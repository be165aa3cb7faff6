//! Theorem 5: the learning rate of kernel ridge regression.
//!
//! **Statement.** Let the target lie in the Hilbert scale of φ, and choose λₙ by
//! φ(λ) / s⁻¹(1/ψ^(1+ε)(λ)) = 1/n. Then the squared error is at most a constant times φ(λₙ), with high
//! probability. For φ = t^β and a kernel of order s in dimension d, that tends to n^(−β/(β + d/2s)) as ε → 0.
//!
//! **Set-up.** The domain is the circle or the torus, under ν_k. The target has one cosine in each
//! octave, so it is no smoother than φ at any length. The noise is Gaussian, with variance 1. Clean
//! values and noise are fitted apart, which gives the bias and the variance. The paper's claim takes an
//! ε for which φ/ψ^(1+ε) still rises; the sharper ones take ε = 0. Under ν_1 the rule is given the measured
//! s(n), and Assumption `8*` fails, which the paper says that this bound does not need.

mod cases;

use anyhow::{Result, ensure};
use rflab_core::statistics::{Estimate, largest, mean};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Profile, Table};
use serde::Deserialize;

use super::laws::log_slope;
use cases::{BIAS, Case, PAPER_RISK, Plan, RISK, Record, VARIANCE};

rflab_lab::experiment!(old "krr-theorem-5", "theorem_5");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    cases: Vec<Case>,
    seeds: usize,
    /// How far a slope may be from the sharp one.
    band: f64,
}

fn mean_at(records: &[&Record], size: usize, part: usize) -> f64 {
    mean(&records.iter().map(|record| record[size][part]).collect::<Vec<_>>())
}

/// The slope in n of the mean of one part of the error.
fn rate(plan: &Plan, records: &[Record], part: usize) -> Estimate {
    Estimate::bootstrap(records, |sample| {
        log_slope(plan.sizes.iter().enumerate().map(|(i, &n)| (n as f64, mean_at(sample, i, part))))
    })
}

fn claims(plan: &Plan, records: &[Record], band: f64, profile: Profile) -> Vec<Claim> {
    let (name, [sharp, printed]) = (&plan.name, plan.bound_slopes());
    if let Some((statement, part)) = plan.control {
        return vec![Claim::control(name, statement, rate(plan, records, part)).near(sharp, band)];
    }
    let bound =
        format!("{name}, ε = {:.2}: the slope of the risk in n is at most that of φ(λₙ)", plan.epsilon);
    let bound =
        Claim::paper(name, bound, rate(plan, records, PAPER_RISK)).predicted(printed).at_most(printed);
    let sharper = [("bias", BIAS), ("variance", VARIANCE)].map(|(word, part)| {
        let statement = format!("{name}, ε = 0: the slope of the {word} is that of φ(λₙ)");
        Claim::sharper(format!("{name}-{word}"), statement, rate(plan, records, part)).near(sharp, band)
    });
    [bound].into_iter().chain(sharper.into_iter().filter(|_| profile != Profile::Quick)).collect()
}

fn panel(plan: &Plan, records: &[Record]) -> Panel {
    let all: Vec<&Record> = records.iter().collect();
    let sizes = || plan.sizes.iter().map(|&n| n as f64).enumerate();
    let curve = |(label, part)| Series::dots(label, sizes().map(|(i, n)| (n, mean_at(&all, i, part))));
    let title = if plan.control.is_some() { format!("control: {}", plan.name) } else { plan.name.clone() };
    let panel = Panel::new(title, Axis::log("points n"), Axis::log("squared error"));
    let panel = [("risk", RISK), ("bias", BIAS), ("variance", VARIANCE)]
        .map(curve)
        .into_iter()
        .fold(panel, Panel::series);
    panel.series(Series::law("φ(λₙ)", sizes().map(|(i, n)| (n, plan.bound(i)[0]))))
}

fn run(Settings { cases, seeds, band }: &Settings, lab: &Lab) -> Result<Findings> {
    let plans = cases::plans(cases)?;
    ensure!(
        plans.len() <= Figure::MOST_PANELS && *seeds >= 5,
        "there must be 5 seeds at least, and {} cases and controls at most",
        Figure::MOST_PANELS
    );
    let records = lab.trials("errors", &plans, *seeds, Plan::trial).records()?;
    let runs = || plans.iter().zip(&records);

    let rows: Vec<(&Plan, usize, Vec<&Record>)> = runs()
        .flat_map(|(plan, records)| (0..plan.sizes.len()).map(move |i| (plan, i, records.iter().collect())))
        .collect();
    let part = |part: usize| move |(_, i, records): &(&Plan, usize, Vec<&Record>)| mean_at(records, *i, part);
    let table = Table::of("errors", "Mean squared errors in L²(ν), for one case and one n.", &rows)
        .exact("case", "the case or the control", |row| &row.0.name)
        .exact("n", "the number of points", |row| row.0.sizes[row.1])
        .number("lambda", "λₙ for ε = 0", Digits(6), |row| row.0.lambdas[row.1][0])
        .number("bound", "φ(λₙ) for ε = 0", Digits(6), |row| row.0.bound(row.1)[0])
        .number("risk", "the squared error", Digits(4), part(RISK))
        .number("bias", "the squared error of the fit to clean values", Digits(4), part(BIAS))
        .number("variance", "the squared norm of the fit to the noise", Digits(4), part(VARIANCE))
        .number("epsilon_bound", "φ(λₙ) for the case's ε > 0", Digits(6), |row| row.0.bound(row.1)[1])
        .number("epsilon_risk", "the squared error with that λₙ", Digits(4), part(PAPER_RISK));
    let constant = largest(
        rows.iter().filter(|row| row.0.control.is_none()).map(|row| part(RISK)(row) / row.0.bound(row.1)[0]),
    );
    let (first, found) = (&plans[0], rate(&plans[0], &records[0], RISK).value);
    let figure = runs()
        .map(|(plan, records)| panel(plan, records))
        .fold(Figure::new("KRR Theorem 5, with ε = 0"), Figure::panel);
    Ok(Findings::new()
        .claims(runs().flat_map(|(plan, records)| claims(plan, records, *band, lab.profile())))
        .remark(format!("With ε = 0 the mean risk is at most {constant:.1} φ(λₙ), over all cases and sizes."))
        .headline(format!(
            "In the {} case of KRR's Theorem 5 the risk falls with exponent {found:.3}, where the paper's \
             rate has {:.3}.",
            first.name,
            first.bound_slopes()[0]
        ))
        .table(table)
        .figure("Bias and variance both follow φ(λₙ). In each control, one of them leaves it.", figure))
}
