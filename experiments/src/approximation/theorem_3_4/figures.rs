//! The three answers to the theorem, side by side.

use rflab_features::Law;
use rflab_lab::prelude::*;
use rflab_spectra::Measure;

use super::case::{Case, Worst};
use super::{Errors, ROUNDING, by_class};
use crate::approximation::laws::{self, Exponent, L2_ERROR};

/// `rows` are those in L², for pairs of cosine and sine.
pub fn draw(lab: &mut Lab, rows: &Errors) {
    let classes = by_class(rows);
    // A bandlimited class has no tail, so its error is the ridge part.
    let with_tail =
        classes.iter().filter(|class| !matches!(class[0].target, Measure::Uniform { .. })).collect_vec();
    if !with_tail.is_empty() {
        lab.figure(
            "The proof's approximant and least squares from the span of the same features, on the axes where the printed \
             law is straight. The proof's error is its Fourier tail. Least squares is left out under 1e-13, where rounding \
             takes over.",
            panels(with_tail.into_iter().map(approximants)).columns(4),
        );
    }
    lab.further_figure(
        "ridge",
        "The ridge part, which alone depends on the features, with the printed N and λ. It follows λ, and so falls at \
         twice the rate of (3.6).",
        panels(rows.group_by(|row| row.case.window.dim).iter().map(ridge_parts)),
    );
}

fn step(row: &Row<Case, Worst>) -> f64 {
    row.case.window.step as f64
}

fn approximants(class: &Errors) -> Panel {
    let (target, power) = (class[0].target, Exponent::new(class[0].target, 1).printed());
    let law = Law::of(target);
    let x = |row: &Row<Case, Worst>| if law == Law::Super { step(row) * step(row).ln() } else { step(row) };
    let (axis, rate) = match target {
        Measure::Exponential { kappa, a } if a > 1.0 => (Axis::linear(r"$J \ln J$"), -kappa / 4f64.powf(a)),
        Measure::Exponential { kappa, a } => (Axis::power("$J$", a), -kappa / 4f64.powf(a)),
        _ => (Axis::log("$J$"), -power),
    };
    let resolved = class.filter(|row| row.least_squares.is_some_and(|error| error > ROUNDING / 100.0));
    Panel::new(
        format!("$d = {}$: {}", class.case().window.dim, laws::label(target)),
        axis,
        Axis::log(L2_ERROR),
    )
    .series(class.series("the proof's approximant", x, |row| row.error.to_f64()))
    .series(resolved.series("least squares, in doubles", x, |row| row.least_squares.unwrap_or(f64::NAN)))
    .series(Series::slope("slope of the Fourier weight at $S_J$", rate))
}

/// One curve for each rule of the bandwidth, up to twice the J at which the first of them ends.
fn ridge_parts(rows: &Errors) -> Panel {
    let rule = |row: &Row<Case, Worst>| match row.target {
        Measure::Uniform { band } => format!("$S = {band}$"),
        Measure::Exponential { a, .. } if a > 1.0 => format!(r"$S = (J \ln J)^{{1/{a}}}/4$"),
        _ => "$S = J/4$".into(),
    };
    let rules = rows.group_by(rule);
    let last = rules.iter().map(|rows| rows.largest(step)).fold(f64::INFINITY, f64::min);
    let axes =
        Panel::new(format!("$d = {}$", rows.case().window.dim), Axis::linear("$J$"), Axis::log10(L2_ERROR));
    rules.iter().enumerate().fold(axes, |panel, (k, rows)| {
        let shown = rows.filter(|row| step(row) <= (2.0 * last).max(rows.smallest(step)));
        let bounds = shown.iter().map(|row| (step(row), row.case.window.rate(0.0).log10()));
        panel.series(shown.series(rule(&rows[0]), step, |row| row.ridge.log10()).colour(k)).series(
            Series::bound("(3.6), with the constant 1", bounds.sorted_by(|a, b| a.0.total_cmp(&b.0)).dedup())
                .colour(k),
        )
    })
}
