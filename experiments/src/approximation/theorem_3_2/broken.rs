//! Three ways to break the theorem's sampling, in d = 1.

use anyhow::Result;
use rflab_core::statistics::Estimate;
use rflab_features::{Empirical, Form, Sampler};
use rflab_figures::{Axis, Figure, Panel};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table};
use rflab_spectra::Measure;

use super::class::{Class, Record};
use crate::approximation::curve::Curve;
use crate::approximation::range;
use crate::approximation::table_1::{Row, look};

pub struct Trials<'a> {
    plain: Vec<(&'a Class, rflab_lab::old::Trials<Record>)>,
    unweighted: rflab_lab::old::Trials<f64>,
    starved: rflab_lab::old::Trials<Record>,
    delta: f64,
}

impl<'a> Trials<'a> {
    pub fn start(
        classes: &'a [Class],
        samplers: &[Vec<Sampler>],
        delta: f64,
        seeds: usize,
        lab: &Lab,
    ) -> Self {
        let chosen: Vec<usize> = (0..classes.len()).filter(|&k| classes[k].dim == 1).collect();
        let plain = |&k: &usize| {
            let (samplers, sizes) = (&samplers[k], (0..samplers[k].len()).collect::<Vec<_>>());
            let plain = Sampler::plain(samplers[0].operator(), samplers[0].penalty());
            let trials = lab.trials(&format!("plain, {}", classes[k]), &sizes, seeds, |&m, stream| {
                Record::of(
                    &samplers[m],
                    &plain.empirical(Form::CosSin, samplers[m].admissible_count(delta), stream)?,
                )
            });
            (&classes[k], trials)
        };
        let last = |k: usize| &samplers[k][samplers[k].len() - 1];
        let unweighted = lab.trials("unweighted", &chosen, seeds, |&k, stream| {
            let mut sample = last(k).draw(Form::CosSin, last(k).admissible_count(delta), stream)?;
            sample.densities.fill(1.0);
            Ok(Empirical::of(last(k).operator(), &sample)?.deviation(last(k).penalty())?)
        });
        let starved = lab.trials("starved", &chosen, seeds, |&k, stream| {
            let count = classes[k].sizes[samplers[k].len() - 1].div_ceil(4);
            Record::of(last(k), &last(k).empirical(Form::CosSin, count, stream)?)
        });
        Self { plain: chosen.iter().map(plain).collect(), unweighted, starved, delta }
    }

    pub fn reduce(self, mut findings: Findings, rows: &[Row]) -> Result<Findings> {
        if self.plain.is_empty() {
            return Ok(findings);
        }
        let (mut figure, mut table, mut unbounded, mut losses) =
            (Figure::new("Leverage sampling against plain sampling, d = 1"), vec![], vec![], vec![]);
        let leveraged = rows.iter().filter(|row| row.dim == 1 && row.form == Form::CosSin);
        for ((class, trials), row) in self.plain.into_iter().zip(leveraged) {
            let records = trials.records()?;
            let curve = Curve::new(class.sizes(), &records, |record| record.error);
            let panel =
                Panel::new(look(class.measure).0, Axis::linear("size M"), Axis::log("worst L² error"));
            figure = figure.panel(
                panel
                    .series(row.curve.series("by leverage", |m| m))
                    .series(curve.series("from the measure itself", |m| m)),
            );
            losses.push(format!("{:.1e} ({})", curve.last() / row.curve.last(), look(class.measure).0));
            if !matches!(class.measure, Measure::Uniform { .. }) {
                unbounded.extend(records[records.len() - 1].iter().map(|record| record.scaled_error));
            }
            table.extend(
                class
                    .sizes
                    .iter()
                    .zip(&records)
                    .map(|(size, seeds)| (class, size, range(seeds.iter().map(|record| record.error)))),
            );
        }
        let control = |name: &str, statement: &str, values: &[f64], bound: f64| {
            let chance = Estimate::probability(values.iter().map(|&value| value > bound));
            Claim::control(name, format!("{statement} with probability at most δ"), chance)
                .at_most(self.delta)
        };
        let too_large = "the error passes 16 λ^(1/(2(1−θ)))";
        if !unbounded.is_empty() {
            let statement = format!("drawn from an unbounded measure itself, at the largest M, {too_large}");
            findings = findings.claim(control("plain", &statement, &unbounded, 16.0));
        }
        let starved: Vec<f64> = self.starved.flat()?.iter().map(|record| record.scaled_error).collect();
        let unweighted = "without the weights q^(−1/2), the deviation passes 15/16";
        let two = Accuracy::DigitsAbove(2, 1e-13);
        Ok(findings
            .claim(control("unweighted", unweighted, &self.unweighted.flat()?, 15.0 / 16.0))
            .claim(control("starved", &format!("with N = M/4, {too_large}"), &starved, 16.0))
            .remark(format!(
                "At the largest size in d = 1, plain sampling multiplies the error by {}.",
                losses.join(", ")
            ))
            .table(
                Table::of(
                    "plain",
                    "One row for each class and size, with features from the measure itself.",
                    &table,
                )
                .exact("measure", "the measure", |row| row.0.measure)
                .exact("size", "the effective dimension M", |row| row.1)
                .number("error", "the worst L² error, as a median over seeds", two, |row| row.2.value)
                .number("error_low", "its least value", two, |row| row.2.low)
                .number("error_high", "its greatest value", two, |row| row.2.high),
            )
            .further_figure(
                "plain",
                "With the same N and λ, plain sampling seldom draws the high frequencies that small errors \
                 need.",
                figure,
            ))
    }
}
