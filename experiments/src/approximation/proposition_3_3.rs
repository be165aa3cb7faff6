//! Proposition 3.3: bandlimited targets, as the bandwidth grows.
//!
//! **Statement.** Let U have its spectrum in the cube of half width S, and let J ≥ 2S. Draw
//! N ≥ 6Jᵈ ln(28Jᵈ/δ) features by leverage from the uniform measure on that cube, with the penalty
//! (3.4). With probability at least 1 − δ, the ridge solution is within a constant times
//! (1 + dS²)^((2t+d+1)/4) J^(−1/2) (1 + S)^(a/2) (S/J)^(aJ) ‖U‖ of U in every Sobolev norm of order t (3.6),
//! and its coefficients are at most 16 N^(−1/2) (S/π)^(d/2) ‖U‖ (3.7).
//!
//! **Set-up.** The domain is (−1, 1)ᵈ for d = 1, 2, 3, with a = 1/2, S = J/4, both representations, and 1
//! for the constant of (3.4). Every quantity is the worst over all U of norm 1. The constant of (3.6) is
//! hidden, so we test that the error falls at least as fast as its right side, and we test the explicit
//! bound in ℋ^(1/2) from which the proof derives it.

use anyhow::{Result, ensure};
use rflab_core::statistics::Estimate;
use rflab_features::{Ball, Form, Integrability, Law, Norm, Polynomials, Ridge, Sampler, Sobolev};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table};
use serde::{Deserialize, Serialize};

use super::curve::Curve;
use super::window::Window;
use super::{FORMS, check_delta, check_sizes, hull, pairs, range};

rflab_lab::experiment!(old "rfm-proposition-3-3", "proposition_3_3");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    delta: f64,
    band_share: f64,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    dim: usize,
    steps: Vec<usize>,
    degree: usize,
    seeds: usize,
}

impl Case {
    /// L² comes first. The norms with p ≠ 2 need fine grids, which d = 3 has no time for.
    fn norms(&self) -> Vec<Sobolev> {
        let others =
            [Sobolev { t: 0.0, p: Integrability::Infinite }, Sobolev { t: 1.0, p: Integrability::One }];
        [0.0, 1.0, 2.0]
            .map(Sobolev::hilbert)
            .into_iter()
            .chain(others.into_iter().filter(|_| self.dim < 3))
            .collect()
    }
}

#[derive(Serialize, Deserialize)]
struct Record {
    errors: Vec<f64>,
    /// The right side of (3.6) in each norm, without its constant.
    bounds: Vec<f64>,
    /// The L² error over λ (S/π)^(d/2).
    constant: f64,
    /// The error in ℋ^(1/2) and the coefficients, each over its bound.
    ratios: [f64; 2],
}

fn measure(case: &Case, window: &Window, ridge: &Ridge) -> Result<Record> {
    let (mu, lambda, space) =
        (window.operator.eigenvalues(), window.penalty.lambda(), Polynomials::new(&window.operator, 0));
    let (j, s, d) = (window.step as f64, window.band, case.dim as f64);
    let ball = Ball::source(mu, 1.0);
    let in_polynomials = space.from_modes(&window.operator, &ridge.errors(&ball));
    let worst = |norm| Ok(window.radius * Norm::new(&space, norm)?.worst(&in_polynomials)?);
    let errors: Vec<f64> = case.norms().into_iter().map(worst).collect::<Result<_>>()?;
    let bound = |norm: Sobolev| {
        (1.0 + d * s * s).powf((2.0 * norm.t + d + 1.0) / 4.0) * (1.0 + s).powf(0.25) * (s / j).powf(j / 2.0)
            / j.sqrt()
    };
    let strong = ridge.errors(&ball).weighted(mu.iter().map(|mu| mu.powf(-0.25)).collect()).radius()?;
    Ok(Record {
        constant: errors[0] / (lambda * window.radius),
        bounds: case.norms().into_iter().map(bound).collect(),
        errors,
        ratios: [strong / (16.0 * lambda.sqrt()), ridge.worst_coefficients(&ball)? / 16.0],
    })
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let &Settings { delta, band_share, ref cases } = settings;
    check_delta(delta)?;
    ensure!((0.01..=0.5).contains(&band_share), "`band_share` must lie between 0.01 and 0.5");
    let mut batches = Vec::new();
    for case in cases {
        check_sizes("steps", &case.steps)?;
        let window =
            |&step: &usize| Window::new(case.dim, step, band_share * step as f64, Some(case.degree), delta);
        let windows: Vec<Window> = case.steps.iter().map(window).collect::<Result<_>>()?;
        ensure!(!windows.iter().any(Window::is_raised), "at the last of `steps`, λ is too small for doubles");
        let samplers: Vec<Sampler> = windows.iter().map(Window::sampler).collect();
        let trial = |k: usize, form, count, stream: &mut _| {
            measure(
                case,
                &windows[k],
                &Ridge::new(&samplers[k].empirical(form, count, stream)?, windows[k].penalty)?,
            )
        };
        let trials = lab.trials(
            &format!("d = {}", case.dim),
            &pairs(0..windows.len(), &FORMS),
            case.seeds,
            |&(k, form), stream| trial(k, form, windows[k].count, stream),
        );
        let starved = lab.trials(
            &format!("starved, d = {}", case.dim),
            &[windows.len() - 1],
            case.seeds,
            |&k, stream| {
                let count = (windows[k].operator.effective_dimension(windows[k].penalty) / 4.0).ceil();
                Ok(trial(k, Form::Phase, count as usize, stream)?.ratios[0])
            },
        );
        batches.push((windows.iter().map(|window| window.count).collect::<Vec<_>>(), trials, starved));
    }

    let (mut findings, mut figure) = (Findings::new(), Figure::new("RFM Proposition 3.3"));
    let (mut rows, mut starved_ratios) = (Vec::new(), Vec::new());
    for (case, (counts, trials, starved)) in cases.iter().zip(batches) {
        // Both representations count as seeds of one curve.
        let mut flat = trials.flat()?.into_iter();
        let records: Vec<Vec<Record>> =
            counts.iter().map(|_| flat.by_ref().take(FORMS.len() * case.seeds).collect()).collect();
        starved_ratios.extend(starved.flat()?);
        let (dim, steps) = (case.dim, || case.steps.iter().map(|&step| step as f64));
        let mut panel = Panel::new(format!("d = {dim}"), Axis::linear("J"), Axis::log("worst error"));
        let mut gains = Vec::new();
        for (k, norm) in case.norms().into_iter().enumerate() {
            panel = panel.series(
                Curve::new(steps(), &records, |record| record.errors[k]).series(norm.to_string(), |j| j),
            );
            gains.push(
                Curve::new(steps(), &records, |record| record.errors[k] / record.bounds[k])
                    .rate(Law::Exponential, 1),
            );
        }
        let bound = steps().zip(&records).map(|(j, seeds)| (j, seeds[0].bounds[0]));
        figure = figure.panel(panel.series(Series::law("(3.6) in L², constant 1", bound).colour(0)));
        let statement = format!(
            "d = {dim}: in every norm, the rate in J at which the error falls below the right side of (3.6)"
        );
        findings = findings.claim(Claim::paper(format!("rate-{dim}"), statement, hull(gains)).at_least(0.0));
        for ((step, count), seeds) in case.steps.iter().zip(counts).zip(records) {
            rows.extend(
                seeds
                    .into_iter()
                    .enumerate()
                    .map(|(k, record)| (case, step, count, FORMS[k / case.seeds], record)),
            );
        }
    }
    let fails = |k: usize| Estimate::probability(rows.iter().map(|row| row.4.ratios[k] > 1.0));
    let errors = pairs(&rows, &[0, 1, 2, 3, 4])
        .into_iter()
        .filter(|(row, k)| *k < row.4.errors.len())
        .collect::<Vec<_>>();
    Ok(findings
        .claim(
            Claim::paper(
                "error",
                "the error in ℋ^(1/2) passes 16 √λ (S/π)^(d/2) with probability at most δ",
                fails(0),
            )
            .at_most(delta),
        )
        .claim(
            Claim::paper(
                "coefficients",
                "the coefficients pass the bound (3.7) with probability at most δ",
                fails(1),
            )
            .at_most(delta),
        )
        .claim(
            Claim::sharper(
                "error-constant",
                "the L² error over λ (S/π)^(d/2), in every trial",
                range(rows.iter().map(|row| row.4.constant)),
            )
            .between(0.8, 1.6),
        )
        .claim(
            Claim::sharper(
                "coefficient-constant",
                "the coefficients over the bound (3.7), in every trial",
                range(rows.iter().map(|row| row.4.ratios[1])),
            )
            .between(0.05, 0.09),
        )
        .claim(
            Claim::control(
                "starved",
                "with N = d(λ)/4 the error in ℋ^(1/2) passes its bound with probability at most δ",
                Estimate::probability(starved_ratios.iter().map(|&ratio| ratio > 1.0)),
            )
            .at_most(delta),
        )
        .remark(
            "The right side of (3.6) falls like √λ, so an L² error that follows λ has twice the promised \
             rate.",
        )
        .table(
            Table::of("errors", "One row for each draw and norm.", &errors)
                .exact("dim", "the dimension d", |(row, _)| row.0.dim)
                .exact("step", "J", |(row, _)| row.1)
                .exact("features", "the N of (3.5)", |(row, _)| row.2)
                .exact("representation", "phase or cos-sin", |(row, _)| row.3)
                .exact("norm", "the norm of the error", |(row, k)| row.0.norms()[*k])
                .number("error", "the worst error", Accuracy::DigitsAbove(2, 1e-11), |(row, k)| {
                    row.4.errors[*k]
                })
                .number(
                    "bound",
                    "the right side of (3.6), with the constant 1",
                    Accuracy::Digits(6),
                    |(row, k)| row.4.bounds[*k],
                )
                .number(
                    "coefficients_over_bound",
                    "the left side of (3.7) over its right side",
                    Accuracy::Digits(3),
                    |(row, _)| row.4.ratios[1],
                ),
        )
        .figure("The worst error over all bandlimited targets of norm 1, for both representations.", figure))
}
