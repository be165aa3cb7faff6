//! Case 1 for p ≠ 2, on three functions whose k-th derivative jumps at 0.
//!
//! Each lies in W^{s,p} for every s < k + 1/p. Its spectrum is cut smoothly between S/2 and S, and the
//! approximant is summed from its coefficients. The frequencies come from the continuous density.

use std::f64::consts::PI;

use rflab_core::dense::column;
use rflab_core::quadrature::Rule;
use rflab_core::statistics::largest;
use rflab_features::{Approximant, Form, Integrability, Sampler, Sobolev, rates};
use rflab_lab::prelude::*;
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Measure, Penalty};

use crate::approximation::laws::Exponent;
use crate::approximation::window::Window;
use crate::approximation::{check_sizes, typeset};

/// Coefficients in doubles need a λ of at least this, where (3.4) is smaller.
const LEAST_PENALTY: f64 = 1e-12;
/// That penalty leaves an error of about 2e-10. At this J the least error to be measured is ten times as large.
const MOST_STEP: usize = 1024;

struct Example {
    /// The order k of the derivative that jumps.
    order: usize,
    label: &'static str,
    value: fn(f64) -> f64,
    /// The function is the integral of this over w > 0, over π.
    wave: fn(f64, f64) -> f64,
}

const EXAMPLES: [Example; 3] = [
    Example {
        order: 1,
        label: "$e^{-|x|}$",
        value: |x| (-x.abs()).exp(),
        wave: |w, x| 2.0 * (w * x).cos() / (1.0 + w * w),
    },
    Example {
        order: 2,
        label: "$x e^{-|x|}$",
        value: |x| x * (-x.abs()).exp(),
        wave: |w, x| 4.0 * w * (w * x).sin() / (1.0 + w * w).powi(2),
    },
    Example {
        order: 3,
        label: "$(1 + |x|) e^{-|x|}$",
        value: |x| (1.0 + x.abs()) * (-x.abs()).exp(),
        wave: |w, x| 4.0 * (w * x).cos() / (1.0 + w * w).powi(2),
    },
];

/// One row for each draw of features, function and norm.
#[derive(Record, Serialize, Deserialize)]
pub struct Gap {
    /// The order k of the derivative that jumps.
    order: usize,
    /// The norm of the error.
    norm: Sobolev,
    /// The error of the one approximant.
    #[column(digits = 3, floor = 1e-10)]
    error: f64,
}

impl Gap {
    /// The function's Sobolev order in this norm, k + 1/p.
    fn smoothness(&self) -> f64 {
        self.order as f64 + [1.0, 0.5, 0.0][self.norm.p as usize]
    }
}

fn panels_on(low: f64, high: f64, count: usize, order: usize) -> Rule {
    Rule::gauss(order)
        .on_panels(&(0..=count).map(|k| low + (high - low) * k as f64 / count as f64).collect_vec())
}

pub fn measure(steps: &[usize], seeds: usize, delta: f64, lab: &mut Lab) -> Result<Rows<Window, Gap>> {
    check_sizes("kink_steps", steps)?;
    ensure!(
        steps.iter().all(|&step| step <= MOST_STEP),
        "past {MOST_STEP}, rounding sets the errors of `kink_steps`"
    );
    let windows: Vec<Window> =
        steps.iter().map(|&step| Window::new(1, step, step as f64 / 4.0, delta)).try_collect()?;
    lab.trials("kink", windows, seeds, |&window, stream| {
        let (kernel, band) = (window.kernel()?, window.bandwidth);
        let operator = KernelOperator::new(kernel, &Resolution::up_to(&kernel, band))?;
        let penalty = Penalty::new(window.lambda().to_f64().max(LEAST_PENALTY), 0.5, 0.5)?;
        let sample = Sampler::leverage(&operator, penalty).draw(Form::Phase, window.features, stream)?;
        // It falls from 1 at t = 0 to 0 at t = 1, with all its derivatives continuous.
        let cut = |t: f64| if t <= 0.0 { 1.0 } else { (1.0 + (1.0 / (1.0 - t) - 1.0 / t).exp()).recip() };
        let (spectrum, rule) = (
            panels_on(0.0, band, window.step.div_ceil(4), 8),
            panels_on(-1.0, 1.0, 2 * window.step.div_ceil(4), 6),
        );
        let points = [&rule.nodes[..], &[0.0]].concat();
        let mut records = Vec::new();
        for Example { order, value, wave, .. } in EXAMPLES {
            let smoothed = |x: &[f64]| spectrum.integrate(|w| cut(2.0 * w / band - 1.0) * wave(w, x[0])) / PI;
            let values =
                Approximant::fit(&operator, sample.clone(), penalty, smoothed)?.values(column(&points));
            let gaps = values.iter().zip(&points).map(|(found, &x)| (found - value(x)).abs()).collect_vec();
            let moment = |p: i32| {
                gaps.iter().zip(&rule.weights).map(|(gap, weight)| weight * gap.powi(p)).sum::<f64>()
            };
            let errors = [
                (Integrability::One, moment(1)),
                (Integrability::Two, moment(2).sqrt()),
                (Integrability::Infinite, largest(gaps.iter().copied())),
            ];
            records.extend(errors.map(|(p, error)| Gap { order, norm: Sobolev { t: 0.0, p }, error }));
        }
        Ok(records)
    })
}

pub fn claim(lab: &mut Lab, rows: &Rows<Window, Gap>) {
    let bandwidths = [&rows[0], &rows[rows.len() - 1]].map(|row| row.case.bandwidth);
    let (mut gaps, mut rivals) = (Vec::new(), Vec::new());
    for rows in rows.group_by(|row| (row.order, row.norm)) {
        let exponent = Exponent::new(Measure::Sobolev { s: rows[0].smoothness() }, 1);
        let errors = rows.curve(|row| row.case.step as f64, |row| row.error);
        if !exponent.is_decidable(errors.sizes().len(), bandwidths) {
            return;
        }
        gaps.push(exponent.measured(&errors).map(|power| power - exponent.printed()));
        rivals.push(exponent.nearest_rival(&errors).1.map(|power| power - exponent.printed()));
    }
    let statement = "three functions with a jump in the k-th derivative, in L¹, L² and L^∞: the power of 1/J, less k + 1/p";
    lab.paper("kink", statement, gaps.into_iter().collect::<Measured>())
        .near(0.0, rates::SOBOLEV_TOLERANCE)
        .stand_in("half an order less", rivals.into_iter().collect::<Measured>());
}

pub fn draw(lab: &mut Lab, rows: &Rows<Window, Gap>) {
    let panel = |(example, rows): (&Example, Rows<Window, Gap>)| {
        let title = format!("{}, $k = {}$", example.label, example.order);
        let axes = Panel::new(title, Axis::log("$J$"), Axis::log(r"$\|u - u_N\|$"));
        rows.group_by(|row| row.norm).iter().enumerate().fold(axes, |panel, (k, rows)| {
            let label = format!("in ${}$", typeset(rows[0].norm));
            panel
                .series(rows.series(label, |row| row.case.step as f64, |row| row.error).colour(k))
                .series(Series::slope("$J^{-(k+1/p)}$", -rows[0].smoothness()).colour(k))
        })
    };
    lab.further_figure(
        "kink",
        "One approximant in three norms, for functions whose k-th derivative jumps, in d = 1.",
        panels(EXAMPLES.iter().zip(rows.group_by(|row| row.order)).map(panel)),
    );
}
