//! `rflab learning-curve`.

use anyhow::Result;
use rflab_core::Threads;
use rflab_figures::{Axis, Figure, Panel, Series, verbatim};
use rflab_lab::process::say;
use rflab_lab::{rounded, significant};
use rflab_regression::learn::curve::{Curve, Size, learning_curve};
use rflab_regression::learn::{Fitted, Frame};

use super::account;
use super::inputs::{Inputs, Prepared};
use crate::output::Output;
use crate::plot::Plot;

pub const HELP: &str = "\
The table is read and tuned as by `rflab fit`. Then rows are drawn at random, and the error is measured on the \
others: rmse is over all draws, and rmse_low and rmse_high are the 10% and 90% quantiles of single draws. predicted \
comes from the kernel's spectrum and the target's coefficients, and goes on to 8 times the table's rows.

Example:
  rflab learning-curve examples/data/oscillator.csv --target amplitude --plot curve.svg";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        self.inputs.fit(|prepared, frame, fitted| self.measure(prepared, frame, fitted))
    }

    fn measure(&self, prepared: &Prepared, frame: &Frame, fitted: &Fitted) -> Result<()> {
        let keeps_penalty = prepared.options.lambda.is_some();
        let curve = learning_curve(frame, fitted, keeps_penalty, Threads::All)?;
        account::tell(prepared, frame, fitted);
        say(format_args!(
            "the fit of all rows has the options {}",
            account::repeating_options(prepared, fitted)
        ));
        remark(&curve);
        let cells = |size: &Size| {
            let [error, low, high] = size
                .measured
                .map_or([const { String::new() }; 3], |all| all.map(|value| significant(value, 4)));
            [size.rows.to_string(), error, low, high, significant(size.predicted, 4)]
        };
        self.output
            .write(&["rows", "rmse", "rmse_low", "rmse_high", "predicted"], curve.sizes.iter().map(cells))?;
        self.plot.write(|| Ok(figure(&curve, &fitted.model.target)))
    }
}

fn remark(curve: &Curve) {
    let rows = curve.spectrum_rows;
    match curve.exponents {
        Some(found) => say(format_args!(
            "local exponents at {rows} rows: decay p = {:.2}, source β = {:.2}. For them, KRR's Theorem 5 gives the \
             rate β/(β + p) = {:.2}: the mean square error, less that of a noise of about {}, falls as n^−{2:.2}",
            found.decay,
            found.source,
            found.rate(),
            rounded(found.noise, 2),
        )),
        None => say("note: the fit has too few degrees of freedom to show a decay or a source exponent"),
    }
    if curve.is_unsafe {
        say(format_args!(
            "warning: the prediction beyond {rows} rows is unsafe, and may be off by a factor of 4 or more: \
             the fit uses over half as many degrees of freedom as it has rows"
        ));
    }
    say(
        "note: the prediction keeps these lengths, so it cannot foresee a finer scale that more rows would show",
    );
}

fn figure(curve: &Curve, target: &str) -> Figure {
    let measured = || curve.sizes.iter().filter_map(|size| Some((size.rows as f64, size.measured?)));
    let predicted = |size: &Size| (size.rows as f64, size.predicted);
    let within = curve.sizes.partition_point(|size| size.rows <= curve.spectrum_rows);
    let continued = if curve.is_unsafe { "continued by powers (unsafe)" } else { "continued by powers" };
    let title = curve.exponents.map_or(String::new(), |found| {
        format!(
            r"$p = {:.2}$, $\beta = {:.2}$, rate $\beta/(\beta + p) = {:.2}$",
            found.decay,
            found.source,
            found.rate()
        )
    });
    let panel = Panel::new(title, Axis::log("training rows $n$"), Axis::log("RMS error on held-out rows"))
        .series(
            Series::dots(
                "measured, with 10% to 90% of the draws",
                measured().map(|(rows, all)| (rows, all[0])),
            )
            .band(measured().map(|(rows, [_, low, high])| (rows, low, high))),
        )
        .series(
            Series::line("predicted from the spectrum", curve.sizes[..within].iter().map(predicted))
                .colour(1),
        )
        .series(
            Series::law(continued, curve.sizes[within.saturating_sub(1)..].iter().map(predicted)).colour(1),
        );
    Figure::new(format!("Learning curve of {}", verbatim(target))).panel(panel)
}
