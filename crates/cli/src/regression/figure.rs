//! The figure of `rflab fit`.

use anyhow::Result;
use rflab_core::Threads;
use rflab_core::statistics::{largest, smallest};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_regression::learn::{Data, Fitted, Model, Stage, Trial, Tuning};

/// The most rows that are drawn against their fitted values.
const PLOTTED: usize = 1000;

/// The fitted values and, after tuning, the validation curves and the spectrum.
pub fn of(Fitted { model, tuning, .. }: &Fitted, data: &Data) -> Result<Figure> {
    let title = format!("Kernel ridge regression of {} ({} kernel)", model.target, model.kernel.name());
    let panels = tuning
        .iter()
        .flat_map(|tuning| [by_length(model, tuning), by_penalty(model, tuning), spectrum(model, tuning)]);
    Ok(panels.fold(Figure::new(title), Figure::panel).panel(agreement(model, data)?))
}

fn label(stage: Stage) -> String {
    match stage.rank.filter(|&rank| rank < stage.rows) {
        Some(rank) => format!("rank {rank}, {} rows", stage.rows),
        None => format!("exact, {} rows", stage.rows),
    }
}

fn validation(title: String, x: &str, chosen: Option<(f64, f64)>) -> Panel {
    Panel::new(title, Axis::log(x), Axis::log("leave-one-out RMS error"))
        .series(Series::scatter("chosen", chosen))
}

/// For each kind of fit, the least error found at each length.
fn by_length(model: &Model, tuning: &Tuning) -> Panel {
    let mut stages: Vec<Stage> = tuning.trials.iter().map(|trial| trial.stage).collect();
    stages.dedup();
    let curve = |stage: Stage| {
        let mut points: Vec<(f64, f64)> = (tuning.trials.iter().filter(|trial| trial.stage == stage))
            .map(|trial| (trial.length, trial.error))
            .collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        points.dedup_by_key(|point| point.0);
        // An exact trial has one penalty, which need not be the best for its length.
        if stage.rank.is_some() {
            Series::dots(label(stage), points)
        } else {
            Series::scatter(label(stage), points)
        }
    };
    let chosen = tuning.error.map(|error| (model.length_scale, error));
    stages
        .into_iter()
        .map(curve)
        .fold(validation("Validation: the length".into(), "length scale L", chosen), Panel::series)
}

/// The last sweep over the penalties among those nearest to the chosen length.
fn by_penalty(model: &Model, tuning: &Tuning) -> Panel {
    let distance = |sweep: &&[Trial]| (sweep[0].length / model.length_scale).ln().abs();
    let sweeps = tuning.trials.chunk_by(|a, b| (a.stage, a.length) == (b.stage, b.length));
    let nearest = sweeps
        .filter(|sweep| sweep[0].stage.rank.is_some())
        .rev()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let curve = |sweep: &[Trial]| {
        let label = format!("L = {:.3}, {}", sweep[0].length, label(sweep[0].stage));
        Series::line(label, sweep.iter().map(|trial| (trial.lambda, trial.error)))
    };
    let chosen = tuning.error.map(|error| (model.lambda, error));
    nearest
        .map(curve)
        .into_iter()
        .fold(validation("Validation: the penalty".into(), "penalty λ", chosen), Panel::series)
}

fn spectrum(model: &Model, tuning: &Tuning) -> Panel {
    let values = &tuning.spectrum.eigenvalues;
    let title = format!("Spectrum: effective dimension {:.1}", tuning.effective_dimension);
    let panel = Panel::new(title, Axis::log("index i"), Axis::log("eigenvalue of K/n"))
        .series(Series::dots("measured", (1..).map(f64::from).zip(values.iter().copied())))
        .series(Series::line("penalty λ", [1.0, values.len().max(2) as f64].map(|i| (i, model.lambda))));
    let law = tuning.spectrum.decay().map(|(power, [first, last])| {
        let middle = (first + last) / 2;
        let at = |i: usize| (i as f64, values[middle - 1] * (middle as f64 / i as f64).powf(power));
        Series::law(format!("slope −{power:.1}"), [at(first), at(last)])
    });
    law.into_iter().fold(panel, Panel::series)
}

fn agreement(model: &Model, data: &Data) -> Result<Panel> {
    let thinned =
        |values: &[f64]| values.iter().copied().step_by(values.len().div_ceil(PLOTTED)).collect::<Vec<_>>();
    let columns: Vec<Vec<f64>> = data.columns.iter().map(|column| thinned(column.1)).collect();
    let fitted = model.predict(&columns.iter().map(Vec::as_slice).collect::<Vec<_>>(), Threads::All)?;
    let observed = thinned(data.target.1);
    let ends = [smallest(observed.iter().copied()), largest(observed.iter().copied())];
    Ok(Panel::new("The fit at its own rows", Axis::linear("observed"), Axis::linear("fitted"))
        .series(Series::scatter(format!("{} rows", observed.len()), observed.into_iter().zip(fitted)))
        .series(Series::law("equality", ends.map(|end| (end, end)))))
}
