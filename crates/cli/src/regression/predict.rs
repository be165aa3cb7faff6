//! `rflab predict`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rflab_core::Threads;
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_input::table::{MAX_BYTES, Table};
use rflab_lab::files;
use rflab_lab::process::with_progress;
use rflab_regression::learn::Model;
use serde::Deserialize;

use super::MAX_ROWS;
use crate::output::Output;
use crate::plot::Plot;

pub const HELP: &str = "\
Columns are matched by name, in any order and letter case. Other columns are ignored.

Example:
  rflab fit examples/data/oscillator.csv --target amplitude --model oscillator.json
  rflab predict oscillator.json examples/data/oscillator-new.csv";

/// The most predictions that a figure shows.
const PLOTTED: usize = 2000;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model that `rflab fit` wrote
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// A table with the model's columns
    #[arg(value_name = "NEW.csv")]
    data: PathBuf,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let model = load(&self.model)?;
        let names: Vec<&str> = model.columns.iter().map(|column| column.name.as_str()).collect();
        let table = Table::read(&self.data, &names, MAX_ROWS)?;
        let columns = table.number_columns(&names)?;
        let predictions = with_progress("predicting", |_| model.predict(&columns, Threads::All))?;
        self.output.write(&["prediction"], predictions.iter().map(|&value| [files::shortest(value)]))?;
        self.plot.write(|| {
            let step = predictions.len().div_ceil(PLOTTED);
            let panel = |(name, column): (&&str, &&[f64])| {
                let points = column.iter().copied().zip(predictions.iter().copied()).step_by(step);
                let axes = (Axis::linear(*name), Axis::linear(&model.target));
                Panel::new("", axes.0, axes.1).series(Series::scatter("prediction", points))
            };
            let panels = names.iter().zip(&columns).take(Figure::MOST_PANELS).map(panel);
            Ok(panels.fold(Figure::new("Predictions against each column"), Figure::panel))
        })
    }
}

fn load(path: &Path) -> Result<Model> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let (name, size) = (path.display(), std::fs::metadata(path).map_or(0, |file| file.len()));
    ensure!(size <= MAX_BYTES, "{name} is larger than the limit of {} GiB", MAX_BYTES >> 30);
    let text = files::read(path)?;
    let not_a_model = || format!("{name} is not a model that `rflab fit` wrote");
    let Versioned { version } = serde_json::from_str(&text).with_context(not_a_model)?;
    if version != Model::VERSION {
        bail!("{name} has format version {version}, and this program reads version {}", Model::VERSION);
    }
    let model: Model = serde_json::from_str(&text).with_context(not_a_model)?;
    model.check().with_context(not_a_model)?;
    Ok(model)
}
