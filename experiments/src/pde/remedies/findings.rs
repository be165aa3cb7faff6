//! The claims, tables and figure of the remedies.

use rflab_core::statistics::Estimate;
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Profile, Table};

use super::Method::{self, Filtering, LocalQr, Partition, Plain, Schwarz, Sketch, WrongSketch};
use super::Outcome;
use crate::pde::spaces::range;

/// A name, what it means, and how it is read off.
type Quantity = (&'static str, &'static str, fn(&Outcome) -> f64);

const CONDITION: Quantity = ("condition", "the condition number", Outcome::condition);
const STEPS: Quantity = ("steps", "the number of LSQR steps", Outcome::steps);
const ERROR: Quantity = ("error", "the error that LSQR reaches", Outcome::error);

pub(super) fn reduce(runs: &[Vec<Outcome>], profile: Profile) -> Findings {
    let lowers = |role: fn(String, String, _) -> Claim,
                  method: Method,
                  base: Method,
                  (stem, what, value): Quantity| {
        let ratio = range(runs.iter().map(|run| value(&run[method as usize]) / value(&run[base as usize])));
        // Rounding alone moves LSQR's path by a few per cent.
        let ratio = Estimate { low: 0.95 * ratio.low, high: 1.05 * ratio.high, ..ratio };
        let statement =
            format!("{} lowers {what}: its ratio to that of {} is below 1", method.name(), base.name());
        role(format!("{}-{stem}", method.name()), statement, ratio).at_most(1.0)
    };
    let mut claims = vec![
        lowers(Claim::paper, Partition, Plain, CONDITION),
        lowers(Claim::paper, LocalQr, Partition, CONDITION),
        lowers(Claim::paper, Schwarz, Partition, CONDITION),
        lowers(Claim::paper, Schwarz, Partition, STEPS),
        lowers(Claim::paper, Sketch, Plain, CONDITION),
        lowers(Claim::paper, Sketch, Plain, STEPS),
        lowers(Claim::paper, Sketch, Plain, ERROR),
        lowers(Claim::control, WrongSketch, Plain, ERROR),
    ];
    if profile != Profile::Quick {
        claims.extend([
            lowers(Claim::paper, Filtering, Partition, CONDITION),
            lowers(Claim::paper, LocalQr, Partition, ERROR),
            lowers(Claim::paper, Schwarz, Partition, ERROR),
        ]);
    }
    let typical = |method: Method, value: fn(&Outcome) -> f64| {
        range(runs.iter().map(|run| value(&run[method as usize]))).value
    };
    let remark = format!(
        "A better condition number need not mean a smaller error. With the same frequencies, LSQR reaches \
         {:.0e} on the plain system and {:.0e} on the partition's, and a direct solve {:.0e} and {:.0e}. \
         The preconditioners bring LSQR to {:.0e} (Schwarz, {:.0} steps) and {:.0e} (sketch, {:.0} steps).",
        typical(Plain, Outcome::error),
        typical(Partition, Outcome::error),
        typical(Plain, |outcome| outcome.direct_error),
        typical(Partition, |outcome| outcome.direct_error),
        typical(Schwarz, Outcome::error),
        typical(Schwarz, Outcome::steps),
        typical(Sketch, Outcome::error),
        typical(Sketch, Outcome::steps),
    );
    with_first_draw(Findings::new().claims(claims).table(methods(runs)).remark(remark), &runs[0])
}

/// Ranks and LSQR's path depend on rounding, so they have few digits.
fn methods(runs: &[Vec<Outcome>]) -> Table {
    let rows: Vec<_> =
        runs.iter().enumerate().flat_map(|(k, run)| run.iter().map(move |outcome| (k, outcome))).collect();
    let (count, error) = (Accuracy::Digits(2), Accuracy::DigitsAbove(1, 1e-10));
    Table::of("methods", "One row for each seed and method.", &rows)
        .exact("repetition", "which draw", |row| row.0)
        .exact("method", "the method", |row| row.1.method.name())
        .number("columns", "the number of unknowns", count, |row| row.1.columns as f64)
        .number("rank", "the number of singular values above 1e-14 of the largest", count, |row| {
            row.1.singular_values.len() as f64
        })
        .number("condition_number", "the condition number, or 1e14 if it is larger", count, |row| {
            row.1.condition()
        })
        .number("steps", "the number of LSQR steps", count, |row| row.1.steps())
        .exact("converged", "whether LSQR met its tolerance", |row| row.1.converged)
        .number("lsqr_error", "the relative L² error that LSQR reaches", error, |row| row.1.error())
        .number("direct_error", "the relative L² error of a direct solve", error, |row| row.1.direct_error)
        .into()
}

fn with_first_draw(findings: Findings, run: &[Outcome]) -> Findings {
    let mut spectra = Panel::new("Singular values", Axis::linear("m"), Axis::log("σₘ / σ₁"));
    let mut descents = Panel::new("LSQR", Axis::log("steps"), Axis::log("relative error in L²"));
    let (mut values, mut steps) = (Vec::new(), Vec::new());
    for Outcome { method, singular_values, history, .. } in run {
        let name = method.name();
        spectra =
            spectra.series(Series::line(name, (1..).map(f64::from).zip(singular_values.iter().copied())));
        descents =
            descents.series(Series::line(name, history.iter().map(|&(step, error)| (step as f64, error))));
        values.extend((1..).zip(singular_values).map(|(m, &sigma)| (name, m, sigma)));
        steps.extend(history.iter().map(|&(step, error)| (name, step, error)));
    }
    let values = Table::of(
        "singular-values",
        "One row for each method and singular value, in the first draw.",
        &values,
    )
    .exact("method", "the method", |row| row.0)
    .exact("m", "the place of the singular value, from 1", |row| row.1)
    .number("sigma", "the singular value over the largest", Accuracy::DigitsAbove(2, 1e-14), |row| row.2);
    let steps = Table::of("lsqr", "One row for each method and watched step, in the first draw.", &steps)
        .exact("method", "the method", |row| row.0)
        .number("step", "the number of LSQR steps", Accuracy::Digits(2), |row| row.1 as f64)
        .number("error", "the relative L² error", Accuracy::DigitsAbove(1, 1e-10), |row| row.2);
    let figure = Figure::new("Remedies for ill-conditioning").panel(spectra).panel(descents);
    findings
        .table(values)
        .table(steps)
        .figure("The singular values and LSQR's errors, in the first draw.", figure)
}
