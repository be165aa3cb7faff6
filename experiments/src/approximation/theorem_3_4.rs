//! Theorem 3.4 and Table 1: rates for uniform measures on growing cubes.
//!
//! **Statement.** Sample as in Proposition 3.3, with the bandwidth S = J/4, or (J ln J)^(1/s)/4 for
//! super-exponential targets. With probability at least 1 − δ, every target in the unit ball is then
//! approximated to J^(−(s−t)) in the Sobolev case, to exp(−c J^(1/s)) in the stretched-exponential case,
//! and to exp(−c J ln J) in the super-exponential case, in all admissible norms at once.
//!
//! **Set-up.** We use the proof's approximant: cut the target's spectrum at S, and solve the ridge
//! problem for what is left, with λ raised to 1e-12 where (3.4) is smaller. Errors are the worst over
//! the ball, in d = 1 and 2 and for both representations. In d = 2 one draw serves all classes that have
//! S = J/4, and N grows so fast that S reaches only 7. The bandlimited row of Table 1 keeps S fixed.
//! For p ≠ 2 in the Sobolev case the target is exp(−|x|), with a smooth cut between S/2 and S.

mod case;
mod kink;

use anyhow::Result;
use rflab_core::statistics::Estimate;
use rflab_features::{Form, Law};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Profile, Table};
use rflab_spectra::Measure;
use serde::Deserialize;

use self::case::{Case, Record};
use super::curve::Curve;
use super::table_1::{self, Row, claim_name, look};
use super::{FORMS, check_delta, hull, range};

rflab_lab::experiment!(old "rfm-theorem-3-4", "theorem_3_4");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    delta: f64,
    cases: Vec<Case>,
    kink_steps: Vec<usize>,
    kink_seeds: usize,
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let &Settings { delta, ref cases, ref kink_steps, kink_seeds } = settings;
    check_delta(delta)?;
    let trials = cases.iter().map(|case| case.start(delta, lab)).collect::<Result<Vec<_>>>()?;
    let frozen = cases[0].start_frozen(delta, lab)?;
    let kinks = kink::start(kink_steps, kink_seeds, delta, lab)?;
    let records = trials.into_iter().map(|trials| trials.records()).collect::<Result<Vec<_>>>()?;

    let (mut findings, mut figure) = (Findings::new(), Figure::new("RFM Theorem 3.4"));
    let (mut rows, mut errors) = (Vec::new(), Vec::new());
    for (case, records) in cases.iter().zip(&records) {
        let (dim, by_form) = (case.dim, || FORMS.into_iter().zip(records.chunks(case.steps.len())));
        let counts = [&records[0], &records[records.len() - 1]].map(|seeds| seeds[0].count);
        let step = |size: f64| size.powf(1.0 / dim as f64);
        let x = if case.targets.iter().all(|&target| Law::of(target) == Law::Algebraic) {
            Axis::log("J")
        } else {
            Axis::linear("J")
        };
        let mut panel = Panel::new(format!("d = {dim}, {}", case.rule()), x, Axis::log("worst L² error"));
        for (k, &target) in case.targets.iter().enumerate() {
            let curve = |records, norm: usize| {
                Curve::new(case.sizes(), records, |record: &Record| record.errors[k][norm])
            };
            let promised = if let Measure::Sobolev { s } = target { Some(s / dim as f64) } else { None };
            rows.extend(
                by_form()
                    .map(|(form, records)| Row::new(target, dim, form, curve(records, 0), promised, counts)),
            );
            if promised.is_some() {
                let [first, last] =
                    [0, case.steps.len() - 1].map(|j| records[j][0].errors[k][0] / records[j][0].bounds[k]);
                findings = findings.remark(format!(
                    "{target}, d = {dim}: the error goes from {first:.2} to {last:.2} of the proof's bound \
                     as J grows, which holds the fitted exponent away from its limit."
                ));
            }
            let (name, colour) = look(target);
            let bounds = case.steps.iter().zip(records).map(|(&j, seeds)| (j as f64, seeds[0].bounds[k]));
            panel = panel
                .series(curve(&records[..case.steps.len()], 0).series(name, step).colour(colour))
                .series(Series::law("", bounds).colour(colour));
            if lab.profile() != Profile::Quick {
                let rates = |norm| {
                    hull(by_form().map(|(_, records)| curve(records, norm).rate(Law::of(target), dim)))
                };
                findings = findings.claims(claims(
                    case,
                    target,
                    &(0..case.norms.len()).map(rates).collect::<Vec<_>>(),
                ));
            }
            for (form, records) in by_form() {
                for (step, seeds) in case.steps.iter().zip(records) {
                    let error = |(n, norm)| Worst {
                        case,
                        target,
                        form,
                        step: *step,
                        norm: format!("{norm}"),
                        first: &seeds[0],
                        k,
                        range: range(seeds.iter().map(|record| record.errors[k][n])),
                    };
                    errors
                        .extend(case.norms.iter().enumerate().map(|(n, norm): (usize, _)| error((n, norm))));
                }
            }
        }
        figure = figure.panel(panel.series(Series::law("the proof's bound", [])));
    }
    let (findings, panel) = kink::reduce(findings, kink_steps, &kinks.records()?, lab.profile());
    let failed = records
        .iter()
        .flatten()
        .flatten()
        .map(|record| record.errors.iter().zip(&record.bounds).any(|(errors, bound)| errors[0] > *bound));
    let last_bound = records[0][records[0].len() - 1][0].bounds[0];
    let frozen = range(frozen.flat()?.iter().map(|record| record.errors[0][0] / last_bound));
    let others: Vec<String> = rows
        .iter()
        .filter(|row| !row.is_best() && row.form == Form::CosSin)
        .map(|row| format!("{} in d = {}", row.class, row.dim))
        .collect();
    let exceptions = if others.is_empty() {
        String::new()
    } else {
        format!(" A rival fits better for {}.", others.join("; "))
    };
    Ok(findings
        .claim(
            Claim::paper(
                "bound",
                "the L² error passes the proof's bound, the Fourier weight at S plus 16 λ (S/π)^(d/2), with \
                 probability at most δ",
                Estimate::probability(failed),
            )
            .at_most(delta),
        )
        .claim(
            Claim::control(
                "frozen",
                "with S frozen at its first value, the error at the last J is within that bound",
                frozen,
            )
            .at_most(1.0),
        )
        .remark(format!(
            "The printed law is the best of the four in {} of {} rows.{exceptions}",
            rows.iter().filter(|row| row.is_best()).count(),
            rows.len()
        ))
        .table(table_1::table("3.4", &rows))
        .table(table(&errors))
        .figure(
            "The worst errors against J. The cut at S decides them, so they hardly vary between draws.",
            figure.panel(panel),
        ))
}

/// `rates` has the fitted constant in each norm, L² first.
fn claims(case: &Case, target: Measure, rates: &[Estimate]) -> Vec<Claim> {
    let (dim, law) = (case.dim, Law::of(target));
    let (name, place) = (claim_name(target, dim), format!("{target}, d = {dim}"));
    let weights =
        case.sizes().zip(&case.steps).map(|(size, &step)| (size, case.weight_at_cut(target, step).ln()));
    let of_weight = law.fit(weights, dim).coefficients[1];
    let mut claims = Vec::new();
    match target {
        Measure::Exponential { .. } => {
            let statement = format!(
                "{place}: the rate in every norm over that of the Fourier weight at S, of which (B.22) \
                 promises half"
            );
            claims.push(
                Claim::paper(
                    format!("rate-{name}"),
                    statement,
                    hull(rates.iter().copied()).map(|rate| rate / of_weight),
                )
                .at_least(0.5),
            );
        }
        Measure::Sobolev { s } if dim == 1 => {
            let gaps = rates.iter().zip(&case.norms).map(|(rate, norm)| rate.map(|rate| rate / (s - norm.t)));
            claims.push(
                Claim::sharper(
                    format!("rate-{name}"),
                    format!("{place}: the exponent in every norm, over s − t"),
                    hull(gaps),
                )
                .near(1.0, 0.1),
            );
        }
        _ => {}
    }
    if dim == 1 && matches!(target, Measure::Exponential { .. }) {
        let statement = format!("{place}: the rate in L² over that of the Fourier weight at S");
        claims.push(
            Claim::sharper(format!("weight-{name}"), statement, rates[0].map(|rate| rate / of_weight))
                .near(1.0, 0.1),
        );
    }
    claims
}

/// The worst errors of one class at one step, in one norm.
struct Worst<'a> {
    case: &'a Case,
    target: Measure,
    form: Form,
    step: usize,
    norm: String,
    first: &'a Record,
    /// The class's place among the targets of the case.
    k: usize,
    range: Estimate,
}

fn table(errors: &[Worst]) -> Table {
    let accuracy = Accuracy::DigitsAbove(3, 1e-11);
    Table::of("errors", "One row for each class, step, representation and norm.", errors)
        .exact("target", "the ball of targets, with the paper's norm", |row| row.target)
        .exact("dim", "the dimension d", |row| row.case.dim)
        .exact("representation", "phase or cos-sin", |row| row.form)
        .exact("step", "J", |row| row.step)
        .number("bandwidth", "S", Accuracy::Digits(6), |row| row.case.band(row.step))
        .exact("features", "the N of (3.5)", |row| row.first.count)
        .exact("norm", "the norm of the error", |row| &row.norm)
        .number("error", "the worst error, as a median over seeds", accuracy, |row| row.range.value)
        .number("error_high", "its greatest value", accuracy, |row| row.range.high)
        .number("l2_bound", "the proof's bound on the L² error", Accuracy::Digits(6), |row| {
            row.first.bounds[row.k]
        })
        .into()
}
