//! Case 1 for p ≠ 2: u = exp(−|x|) lies in W^{s,p} for every s < 1 + 1/p.

use std::f64::consts::PI;

use anyhow::Result;
use rflab_core::dense::column;
use rflab_core::quadrature::Rule;
use rflab_features::{Approximant, Form, Law};
use rflab_figures::{Axis, Panel};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Profile, Table, Trials};

use crate::approximation::curve::Curve;
use crate::approximation::window::Window;
use crate::approximation::{check_sizes, hull};

/// Each norm, with 1 + 1/p.
const NORMS: [(&str, f64); 3] = [("L1", 2.0), ("L2", 1.5), ("L∞", 1.0)];

fn panels(low: f64, high: f64, count: usize, order: usize) -> Rule {
    Rule::gauss(order)
        .on_panels(&(0..=count).map(|k| low + (high - low) * k as f64 / count as f64).collect::<Vec<_>>())
}

pub fn start(steps: &[usize], seeds: usize, delta: f64, lab: &Lab) -> Result<Trials<[f64; 3]>> {
    check_sizes("kink_steps", steps)?;
    Ok(lab.trials("kink", steps, seeds, |&step, stream| {
        let window = Window::new(1, step, step as f64 / 4.0, None, delta)?;
        // The transform of u is 2/(1 + w²), and the cut falls smoothly from 1 at S/2 to 0 at S.
        let cut = |t: f64| if t <= 0.0 { 1.0 } else { (1.0 + (1.0 / (1.0 - t) - 1.0 / t).exp()).recip() };
        let spectrum = panels(0.0, window.band, step.div_ceil(4), 8);
        let smoothed = |x: &[f64]| {
            spectrum.integrate(|w| {
                2.0 * cut(2.0 * w / window.band - 1.0) * (w * x[0]).cos() / (PI * (1.0 + w * w))
            })
        };
        let sample = window.sampler().draw(Form::Phase, window.count, stream)?;
        let fit = Approximant::fit(&window.operator, sample, window.penalty, smoothed)?;

        let rule = panels(-1.0, 1.0, 2 * step.div_ceil(2), 6);
        let points = [&rule.nodes[..], &[0.0]].concat();
        let gaps: Vec<f64> = fit
            .values(column(&points))
            .iter()
            .zip(&points)
            .map(|(value, x)| (value - (-x.abs()).exp()).abs())
            .collect();
        let moment =
            |p: i32| gaps.iter().zip(&rule.weights).map(|(gap, weight)| weight * gap.powi(p)).sum::<f64>();
        Ok([moment(1), moment(2).sqrt(), gaps.iter().copied().fold(0.0, f64::max)])
    }))
}

pub fn reduce(
    mut findings: Findings,
    steps: &[usize],
    records: &[Vec<[f64; 3]>],
    profile: Profile,
) -> (Findings, Panel) {
    let mut panel = Panel::new("d = 1, one approximant of exp(−|x|)", Axis::log("J"), Axis::log("error"));
    let mut gaps = Vec::new();
    for (k, (name, limit)) in NORMS.into_iter().enumerate() {
        let curve = Curve::new(steps.iter().map(|&step| step as f64), records, |errors| errors[k]);
        gaps.push(curve.rate(Law::Algebraic, 1).map(|rate| rate - limit));
        panel = panel.series(curve.series(name, |j| j));
    }
    if profile != Profile::Quick {
        let statement = "exp(−|x|) in L¹, L² and L^∞: the exponent less 1 + 1/p";
        findings = findings
            .claim(
                Claim::paper(
                    "kink",
                    format!("{statement}, for the theorem with s = 1 + 1/p − 0.1"),
                    hull(gaps.clone()),
                )
                .at_least(-0.1),
            )
            .claim(Claim::sharper("kink-exponents", statement, hull(gaps)).near(0.0, 0.05));
    }
    let rows: Vec<_> = steps
        .iter()
        .zip(records)
        .flat_map(|(step, seeds)| seeds.iter().map(move |errors| (step, errors)))
        .collect();
    let table =
        Table::of("kink", "One row for each draw, with the errors of one approximant of exp(−|x|).", &rows)
            .exact("step", "J", |row| row.0)
            .number("l1_error", "the error in L¹", Accuracy::Digits(3), |row| row.1[0])
            .number("l2_error", "the error in L²", Accuracy::Digits(3), |row| row.1[1])
            .number("sup_error", "the largest error", Accuracy::Digits(3), |row| row.1[2]);
    (findings.table(table), panel)
}
