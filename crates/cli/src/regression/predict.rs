//! `rflab predict`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rflab_core::Threads;
use rflab_input::table::Table;
use rflab_input::values::{self, Dates};
use rflab_lab::files;
use rflab_lab::process::{ending_at_time_limit, say};
use rflab_lab::{rounded, significant};
use rflab_regression::learn::{Column, Kind, Model, Predictions, Values};

use super::account::{counted, lines};
use super::inputs::DateOrder;
use super::{MAX_ROWS, figure};
use crate::output::Output;
use crate::plot::Plot;

pub const HELP: &str = "\
Columns are matched by name, in any order and letter case. Other columns are ignored, but if the target's is \
among them, the error on it is reported. There is a row out for each row in.

Example:
  rflab fit examples/data/oscillator.csv --target amplitude --model oscillator.json
  rflab predict oscillator.json examples/data/oscillator-new.csv --details";

#[derive(clap::Args)]
pub struct Arguments {
    /// A model that `rflab fit` wrote
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// A table with the model's columns
    #[arg(value_name = "NEW.csv")]
    data: PathBuf,
    /// Add std, the standard deviation of a new observation's error, and outside, 1 beyond the training data
    #[arg(long)]
    details: bool,
    #[command(flatten)]
    dates: DateOrder,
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
        table.notes().iter().for_each(say);
        let columns =
            model.columns.iter().map(|column| self.read(&table, column)).collect::<Result<Vec<_>>>()?;
        let columns: Vec<&Values> = columns.iter().collect();
        let evaluate = || model.evaluate(&columns, self.details, Threads::All);
        let predictions = ending_at_time_limit("there are no predictions yet", evaluate)?;
        let is_outside = warn(&table, &model, &predictions);
        if self.details && predictions.deviations.is_none() {
            say(
                "warning: std is left empty, as this model lacks what it needs, like all of format version 1; fit it again",
            );
        }
        if table.has(&model.target) {
            report_error(&table, &model.target, &predictions);
        }

        let header = &["prediction", "std", "outside"][..if self.details { 3 } else { 1 }];
        let (found, is_outside) = (&predictions, &is_outside);
        let cell = |row: usize, column: usize| match column {
            0 => files::shortest(found.values[row]),
            1 => found.deviations.as_ref().map_or(String::new(), |all| significant(all[row], 4)),
            _ => u8::from(is_outside[row]).to_string(),
        };
        let cells = |row: Option<usize>| {
            (0..header.len()).map(move |column| row.map_or(String::new(), |row| cell(row, column)))
        };
        self.output.write(header, table.rows_in_place().map(cells))?;
        self.plot.write(|| Ok(figure::predictions(&model, &columns, &predictions.values)))
    }

    /// A column of the new table, read as the model's was.
    fn read<'a>(&self, table: &'a Table, Column { name, kind, .. }: &Column) -> Result<Values<'a>> {
        Ok(match kind {
            Kind::Number => Values::Numbers(values::numbers(table, name)?),
            Kind::Text { .. } => Values::Text(values::text(table, name)?),
            Kind::Date { is_day_first } => {
                let Dates { days, is_day_first } =
                    values::dates(table, name, self.dates.is_day_first().or(*is_day_first))?;
                if let Some(is_day_first) = is_day_first {
                    let first = if is_day_first { "day" } else { "month" };
                    say(format_args!("note: the dates of {name:?} are read with the {first} first"));
                }
                Values::Dates { days, is_day_first }
            }
        })
    }
}

fn load(path: &Path) -> Result<Model> {
    let model = Model::from_json(&files::read(path)?);
    model.with_context(|| {
        format!("{} is not a model that this `rflab fit` could have written", path.display())
    })
}

/// Names the rows that are outside the training data, column by column. Returns whether each row is.
fn warn(table: &Table, model: &Model, predictions: &Predictions) -> Vec<bool> {
    let mut is_outside = vec![false; table.rows()];
    let counters = model.fallback.as_ref().map_or(&[][..], |fallback| &fallback.counters);
    for (place, (column, rows)) in model.columns.iter().zip(&predictions.outside).enumerate() {
        rows.iter().for_each(|&row| is_outside[row] = true);
        let [low, high] = column.range.map(files::shortest);
        let cause = match column.kind {
            _ if rows.is_empty() => continue,
            _ if counters.iter().any(|counter| counter.0 == place) => {
                format!("is a counter beyond {low} to {high}, so the fit without it predicts")
            }
            Kind::Text { .. } => "has a category that the fit has not seen".to_owned(),
            Kind::Date { .. } => "is missing, or beyond the fitted dates".to_owned(),
            Kind::Number => format!("is missing, or beyond the fitted {low} to {high}"),
        };
        let (count, lines) = (counted(rows.len(), "row"), lines(table, rows));
        say(format_args!(
            "warning: outside the training data, in {count}: {:?} {cause} ({lines})",
            column.name
        ));
    }
    is_outside
}

/// The test error, on the rows that have a target. A target that cannot be read does not stop predictions.
fn report_error(table: &Table, target: &str, predictions: &Predictions) {
    let observed = match values::numbers(table, target) {
        Ok(observed) => observed,
        Err(error) => return say(format_args!("note: there is no test error: {error}")),
    };
    let errors = || observed.iter().zip(&predictions.values).map(|(y, value)| (y - value).abs());
    let count = errors().filter(|error| !error.is_nan()).count();
    if count == 0 {
        return;
    }
    let error = errors().filter(|error| !error.is_nan()).fold(0.0, f64::hypot) / (count as f64).sqrt();
    let coverage = predictions.deviations.as_ref().map_or(String::new(), |deviations| {
        let within = errors().zip(deviations).filter(|&(error, deviation)| error <= 2.0 * deviation).count();
        format!("; {:.0}% of the errors are within two std", 100.0 * within as f64 / count as f64)
    });
    say(format_args!(
        "the test error (RMSE) on {target:?} is {}, over {}{coverage}",
        rounded(error, 4),
        counted(count, "row")
    ));
}
