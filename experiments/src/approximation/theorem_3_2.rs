//! Theorem 3.2 and Table 1: rates for measures that suit the target's regularity.
//!
//! **Statement.** Draw N ≥ 3M ln(14M/δ) Fourier features by leverage, from a measure whose density
//! decays as the targets' squared transforms do. With probability at least 1 − δ, every target in the
//! class's unit ball is then approximated to M^(−(s−t)/d) in the Sobolev case, to exp(−c M^(1/(sd))) in
//! the stretched-exponential case, and to exp(−c M^(1/d) ln M) in the super-exponential and
//! bandlimited cases. One draw serves the whole ball, and one approximant serves every norm.
//!
//! **Set-up.** The domain is (−1, 1)ᵈ for d = 1, 2, 3, with both representations. The penalty λ has the
//! effective dimension M, and the features come from the leverage density by rejection. The error is
//! the worst in L² over the kernel's unit ball, an operator norm. The printed law and its three rivals,
//! each with two parameters, are fitted over sizes that the settings fix. Measures with unbounded
//! support are cut to a cube of frequencies. A second part, in d = 1, holds each draw fixed and varies
//! the ball and the norm. A third draws from the measure itself, with the same N and λ.

mod broken;
mod class;
mod uniformity;

use anyhow::Result;
use rflab_core::Threads;
use rflab_core::statistics::Estimate;
use rflab_features::{Form, Sampler};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Profile, Table};
use rflab_spectra::required_features;
use serde::Deserialize;

use self::class::{Class, Record};
use super::curve::Curve;
use super::table_1::{self, Row, claim_name, look};
use super::{FORMS, WORST_CASE, check_delta, hull, pairs, range};

rflab_lab::experiment!(old "rfm-theorem-3-2", "theorem_3_2");

/// Errors scatter by about 5% between draws. Laws that differ by less than this, in the root mean
/// square of their logarithms, are not told apart reliably.
const LEAST_SEPARATION: f64 = 0.125;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    delta: f64,
    classes: Vec<Class>,
    /// For d = 1, 2 and 3.
    seeds: [usize; 3],
    studies: Vec<uniformity::Study>,
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let &Settings { delta, ref classes, seeds, ref studies } = settings;
    check_delta(delta)?;
    let operators =
        Threads::All.map(classes.len(), |k| classes[k].operator()).into_iter().collect::<Result<Vec<_>>>()?;
    let samplers = Threads::All.map(classes.len(), |k| classes[k].samplers(&operators[k]));
    let samplers: Vec<Vec<Sampler>> = samplers.into_iter().collect::<Result<_>>()?;

    let start = |(class, samplers): (&Class, &Vec<Sampler>)| {
        let cases = pairs(FORMS, &(0..samplers.len()).collect::<Vec<_>>());
        lab.trials(&class.to_string(), &cases, seeds[class.dim - 1], |&(form, k), stream| {
            Record::of(
                &samplers[k],
                &samplers[k].empirical(form, samplers[k].admissible_count(delta), stream)?,
            )
        })
    };
    let trials: Vec<_> = classes.iter().zip(&samplers).map(start).collect();
    let broken = broken::Trials::start(classes, &samplers, delta, seeds[0], lab);
    let uniform =
        studies.iter().map(|study| study.start(delta, seeds[0], lab)).collect::<Result<Vec<_>>>()?;
    let records = trials.into_iter().map(|trials| trials.records()).collect::<Result<Vec<_>>>()?;

    let (mut rows, mut trials) = (Vec::new(), Vec::new());
    for ((class, samplers), records) in classes.iter().zip(&samplers).zip(&records) {
        let (counts, widths): (Vec<_>, _) = (
            samplers.iter().map(|each| each.admissible_count(delta)).collect(),
            class.widths(samplers[0].operator()),
        );
        for (form, records) in FORMS.into_iter().zip(records.chunks(counts.len())) {
            let curve = Curve::new(class.sizes(), records, |record| record.error);
            rows.push(Row::new(
                class.measure,
                class.dim,
                form,
                curve,
                Some(class.promised(class.measure)),
                [counts[0], counts[counts.len() - 1]],
            ));
            for (k, seeds) in records.iter().enumerate() {
                let trial = |(seed, record)| Trial {
                    class,
                    form,
                    size: class.sizes[k],
                    count: counts[k],
                    width: widths[k],
                    seed,
                    record,
                };
                trials.extend(seeds.iter().enumerate().map(trial));
            }
        }
    }
    let findings = Findings::new().table(table_1::table("3.2", &rows)).table(table(&trials)).figure(
        "The worst L² error over each class, with pairs of cosine and sine. Bands span all seeds.",
        figure(&rows, delta),
    );
    let findings = broken.reduce(claims(findings, &rows, &trials, delta, lab.profile()), &rows)?;
    uniformity::reduce(findings, studies, uniform, lab.profile())
}

struct Trial<'a> {
    class: &'a Class,
    form: Form,
    size: usize,
    count: usize,
    width: f64,
    seed: usize,
    record: &'a Record,
}

fn claims(findings: Findings, rows: &[Row], trials: &[Trial], delta: f64, profile: Profile) -> Findings {
    let over = |pick: fn(&Trial) -> f64| range(trials.iter().map(pick));
    let failed =
        trials.iter().map(|trial| trial.record.scaled_error > 16.0 || trial.record.coefficients > 16.0);
    let (constants, widths) =
        (over(|trial| trial.record.scaled_error), over(|trial| trial.record.error / trial.width));
    let mut findings = findings
        .claim(
            Claim::paper(
                "bounds",
                "the error passes 16 λ^(1/(2(1−θ))), or √N |α| passes 16, with probability at most δ (B.9)",
                Estimate::probability(failed),
            )
            .at_most(delta),
        )
        .claim(
            Claim::paper(
                "event",
                "the deviation of Lemma A.2 passes 15/16 with probability at most δ",
                Estimate::probability(trials.iter().map(|trial| trial.record.deviation > 15.0 / 16.0)),
            )
            .at_most(delta),
        )
        .claim(
            Claim::sharper(
                "error-constant",
                "the worst error over λ^(1/(2(1−θ))), in every trial",
                constants,
            )
            .between(0.4, 3.0),
        )
        .claim(
            Claim::sharper(
                "coefficient-constant",
                "the worst √N |α|, in every trial",
                over(|trial| trial.record.coefficients),
            )
            .at_most(2.0),
        )
        .remark(format!(
            "The worst error is {:.1} to {:.1} times the least that any space of dimension M can have, and \
             {:.1} times in the median.",
            widths.low, widths.high, widths.value
        ));
    if profile == Profile::Quick {
        return findings;
    }
    let mut undecided = Vec::new();
    for both in rows.chunks(FORMS.len()) {
        let &Row { class, dim, law, promised, .. } = &both[0];
        let (name, place) = (claim_name(class, dim), format!("{class}, d = {dim}"));
        let statement = format!(
            "{place}: in both representations, the constant c of the {} law is at least the paper's",
            law.name()
        );
        let rate = Claim::paper(format!("rate-{name}"), statement, hull(both.iter().map(|row| row.rate)));
        findings = findings.claim(rate.at_least(promised.unwrap_or(0.0)));
        let pooled = Curve::pooled(both.iter().map(|row| &row.curve));
        if pooled.separation(law, dim) < LEAST_SEPARATION {
            undecided.push(place);
        } else {
            let statement = format!(
                "{place}: the best rival's residual over that of the printed law, over both representations"
            );
            findings = findings
                .claim(Claim::sharper(format!("law-{name}"), statement, pooled.lead(law, dim)).at_least(1.0));
        }
    }
    if !undecided.is_empty() {
        findings = findings.remark(format!(
            "These sizes cannot tell the printed law from its nearest rival, so Table 1 reports a winner \
             and no claim rests on it, for: {}.",
            undecided.join("; ")
        ));
    }
    findings.headline(format!(
        "With exact leverage sampling, the law printed in RFM's Table 1 fits the worst-case error better \
         than its three rivals in {} of {} cases of Theorem 3.2.",
        rows.iter().filter(|row| row.is_best()).count(),
        rows.len()
    ))
}

fn table(trials: &[Trial]) -> Table {
    Table::of("errors", "One row for each draw of features.", trials)
        .exact("measure", "the measure, whose kernel's unit ball is the class", |row| row.class.measure)
        .exact("dim", "the dimension d", |row| row.class.dim)
        .exact("representation", "phase or cos-sin", |row| row.form)
        .exact("size", "the effective dimension M", |row| row.size)
        .exact("features", "N", |row| row.count)
        .exact("trial", "the repetition", |row| row.seed)
        .number("error", "the worst L² error", WORST_CASE, |row| row.record.error)
        .number("width", "the least worst error of any space of dimension M", WORST_CASE, |row| row.width)
        .number("coefficients", "the worst √N |α|", Accuracy::Digits(3), |row| row.record.coefficients)
        .number("deviation", "the left side of (A.2)", Accuracy::Digits(2), |row| row.record.deviation)
        .into()
}

fn figure(rows: &[Row], delta: f64) -> Figure {
    let count = |size: f64| required_features(size, size, delta);
    let panel = |dim: usize| {
        let mut shown = rows.iter().filter(|row| row.dim == dim && row.form == Form::CosSin).peekable();
        shown.peek()?;
        let axes = Panel::new(
            format!("d = {dim}"),
            Axis::linear("features N"),
            Axis::log("worst L² error over the class"),
        );
        let panel = shown.fold(axes, |panel, row| {
            let (name, colour) = look(row.class);
            panel
                .series(row.curve.series(name, count).colour(colour))
                .series(row.curve.fitted(row.law, dim, count).colour(colour))
        });
        Some(panel.series(Series::law("the law of Table 1, fitted", [])))
    };
    (1..=3).filter_map(panel).fold(Figure::new("The laws of RFM's Table 1, measured"), Figure::panel)
}
