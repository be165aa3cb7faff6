//! The figures of `rflab fit` and `rflab predict`.

use anyhow::Result;
use rflab_core::Threads;
use rflab_core::statistics::{largest, smallest};
use rflab_figures::{Axis, Figure, Panel, Series, verbatim};
use rflab_regression::learn::{self, Column, Fitted, Frame, Kind, Model, Tuning, Values};

/// The most rows that are drawn.
const PLOTTED: usize = 2000;
/// Points on the curve of a single input.
const CURVE_POINTS: usize = 1000;

/// The fit beside its data and, after tuning, the validation curves and the spectrum.
pub fn of(fitted: &Fitted, frame: &Frame) -> Result<Figure> {
    let model = &fitted.model;
    let title =
        format!("Kernel ridge regression of {} ({} kernel)", verbatim(&model.target), model.kernel.name());
    let rows = fitted.options.rows(frame);
    let rows: Vec<usize> = rows.iter().copied().step_by(rows.len().div_ceil(PLOTTED)).collect();
    let inputs = frame.columns.iter().filter(|own| model.columns.iter().any(|column| column.name == own.0));
    let inputs: Vec<&Values> = inputs.map(|own| &own.1).collect();
    let mut figure = Figure::new(title).panel(match (&model.columns[..], &inputs[..]) {
        ([column], [values]) if !values.numbers().is_empty() && !column.is_constant() => {
            curve(model, &rows, values.numbers(), frame.target.1)?
        }
        _ => agreement(fitted, &rows, &inputs, frame.target.1)?,
    });
    if let Some(tuning) = &fitted.tuning {
        let ([by_length, by_penalty], count) = learn::validation_curves(frame, fitted, Threads::All);
        let by_penalty =
            by_penalty.into_iter().map(|(factor, error)| (factor * model.lambda, error)).collect();
        figure = figure
            .panel(spectrum(model, tuning))
            .panel(validation("the lengths", "factor on every length", by_length, 1.0, count))
            .panel(validation("the penalty", r"penalty $\lambda$", by_penalty, model.lambda, count))
            .columns(2);
    }
    Ok(figure)
}

/// A column's axis, and where a value stands on it. Dates are drawn in years.
fn axis(column: &Column) -> (Axis, fn(f64) -> f64) {
    match column.kind {
        Kind::Date { .. } => {
            (Axis::linear(verbatim(&column.name) + " (year)"), |days| 1970.0 + days / 365.2425)
        }
        _ => (Axis::linear(verbatim(&column.name)), |value| value),
    }
}

/// The function of a single input, over its data, with two standard deviations.
fn curve(model: &Model, rows: &[usize], inputs: &[f64], observed: &[f64]) -> Result<Panel> {
    let column = &model.columns[0];
    let ([low, high], (axis, place)) = (column.range, axis(column));
    let grid: Vec<f64> =
        (0..=CURVE_POINTS).map(|i| low + (high - low) * i as f64 / CURVE_POINTS as f64).collect();
    let found = model.evaluate(&[&Values::Numbers(grid[..].into())], true, Threads::All)?;
    let fit = || grid.iter().map(|&x| place(x)).zip(found.values.iter().copied());
    let band =
        fit().zip(found.deviations.iter().flatten()).map(|((x, y), std)| (x, y - 2.0 * std, y + 2.0 * std));
    let known = rows.iter().filter(|&&row| (low..=high).contains(&inputs[row]));
    Ok(Panel::new("The fit and its data", axis, Axis::linear(verbatim(&model.target)))
        .series(Series::scatter("fitted rows", known.map(|&row| (place(inputs[row]), observed[row]))))
        .series(Series::line("fit, with two standard deviations", fit()).band(band)))
}

/// Predicted against observed: with each row left out where that is known, and otherwise as fitted.
fn agreement(fitted: &Fitted, rows: &[usize], inputs: &[&Values], observed: &[f64]) -> Result<Panel> {
    let (title, points): (_, Vec<(f64, f64)>) = if let Some(Tuning { errors, .. }) = &fitted.tuning {
        let points = errors.iter().take(PLOTTED).map(|&(row, error)| (observed[row], observed[row] - error));
        ("Each row, predicted from the others", points.collect())
    } else {
        let thinned: Vec<Values> = inputs.iter().map(|values| values.select(rows)).collect();
        let found = fitted.model.evaluate(&thinned.iter().collect::<Vec<_>>(), false, Threads::All)?;
        ("The fit at its own rows", rows.iter().map(|&row| observed[row]).zip(found.values).collect())
    };
    let ends = [smallest(points.iter().map(|point| point.0)), largest(points.iter().map(|point| point.0))];
    Ok(Panel::new(title, Axis::linear("observed"), Axis::linear("predicted"))
        .series(Series::scatter(format!("{} rows", points.len()), points))
        .series(Series::law("equality", ends.map(|end| (end, end)))))
}

fn validation(what: &str, label: &str, points: Vec<(f64, f64)>, chosen: f64, rows: usize) -> Panel {
    let chosen = points.iter().copied().find(|point| point.0 == chosen);
    Panel::new(format!("Validation: {what}"), Axis::log(label), Axis::log("leave-one-out RMS error"))
        .series(Series::line(format!("exact fits of {rows} rows"), points))
        .series(Series::scatter("chosen by the likelihood", chosen).colour(1))
}

fn spectrum(model: &Model, tuning: &Tuning) -> Panel {
    let values = &tuning.spectrum.eigenvalues;
    let title = format!("Spectrum: effective dimension {:.1}", tuning.effective_dimension);
    let panel = Panel::new(title, Axis::log("index $i$"), Axis::log("eigenvalue of $K/n$"))
        .series(Series::dots("measured", (1..).map(f64::from).zip(values.iter().copied())))
        .series(Series::line(
            r"penalty $\lambda$",
            [1.0, values.len().max(2) as f64].map(|i| (i, model.lambda)),
        ));
    let law = tuning.spectrum.decay().map(|(power, [first, last])| {
        let middle = (first + last) / 2;
        let at = |i: usize| (i as f64, values[middle - 1] * (middle as f64 / i as f64).powf(power));
        Series::law(format!("$i^{{-{power:.1}}}$"), [at(first), at(last)])
    });
    law.into_iter().fold(panel, Panel::series)
}

/// The predictions against each column of numbers or dates, or against the row if there is none.
pub fn predictions(model: &Model, columns: &[&Values], predictions: &[f64]) -> Figure {
    let panel = |axis: Axis, places: &mut dyn Iterator<Item = f64>| {
        let points = places.zip(predictions.iter().copied()).step_by(predictions.len().div_ceil(PLOTTED));
        Panel::new("", axis, Axis::linear(verbatim(&model.target)))
            .series(Series::scatter("prediction", points.filter(|point| !point.0.is_nan())))
    };
    let measured = model.columns.iter().zip(columns).filter(|(_, values)| !values.numbers().is_empty());
    let against = |(column, values): (&Column, &&Values)| {
        let (axis, place) = axis(column);
        panel(axis, &mut values.numbers().iter().map(|&value| place(value)))
    };
    let mut panels: Vec<Panel> = measured.take(Figure::MOST_PANELS).map(against).collect();
    if panels.is_empty() {
        panels.push(panel(Axis::linear("row"), &mut (1..).map(f64::from)));
    }
    panels.into_iter().fold(Figure::new("Predictions against each column"), Figure::panel)
}
