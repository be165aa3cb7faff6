//! `rflab fit`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rflab_core::{Threads, Wide};
use rflab_input::table::Table;
use rflab_lab::files;
use rflab_lab::process::{say, with_progress};
use rflab_regression::learn::{self, Data, Fitted, Options, Profile};

use super::{MAX_ROWS, figure};
use crate::output::Output;
use crate::plot::Plot;

pub const HELP: &str = "\
It minimises (1/n) Σ (y − f(x))² + λ‖f‖²; scikit-learn's alpha is nλ. The solve is exact up to 8000 distinct \
                        rows. Beyond, it uses up to 4096 centres that are drawn by leverage.

Example:
  rflab fit examples/data/oscillator.csv --target amplitude --model oscillator.json --plot tuning.svg";

const MAX_COLUMNS: usize = 2000;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// A table with a header and one observation in each row
    #[arg(value_name = "DATA.csv")]
    data: PathBuf,
    /// The column to predict
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// Where to save the model
    #[arg(long, value_name = "MODEL.json")]
    model: PathBuf,
    /// The columns to predict from [default: every other named column]
    #[arg(long, value_name = "A,B...", value_delimiter = ',')]
    columns: Vec<String>,
    /// The kernel's shape
    #[arg(long, default_value = "gaussian", ignore_case = true, value_parser = profiles())]
    kernel: Profile,
    /// The kernel's length, in standard deviations unless --raw [default: by leave-one-out]
    #[arg(long, value_name = "L")]
    length_scale: Option<f64>,
    /// The penalty [default: by leave-one-out]
    #[arg(long, value_name = "X")]
    lambda: Option<f64>,
    /// Neither standardise the columns nor centre the target
    #[arg(long)]
    raw: bool,
    /// Decides the subsamples and the centres
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
}

pub(crate) fn profiles() -> impl TypedValueParser<Value = Profile> {
    let named =
        |name: String| Profile::ALL.into_iter().find(|profile| name.eq_ignore_ascii_case(profile.name()));
    PossibleValuesParser::new(Profile::ALL.map(Profile::name))
        .map(move |name| named(name).unwrap_or_default())
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let required: Vec<&str> = self.columns.iter().chain([&self.target]).map(String::as_str).collect();
        let table = Table::read(&self.data, &required, MAX_ROWS)?;
        let data = self.data(&table)?;
        let Self { kernel, length_scale, lambda, raw, seed, .. } = self;
        let options = Options { kernel, length_scale, lambda, raw, seed };
        let fitted = with_progress("fitting", |bar| {
            learn::fit(&data, &options, Threads::All, &|step| bar.set_message(step.to_owned()))
        });
        let fitted = fitted.map_err(|error| match &error {
            learn::Error::Value { column, row, .. } => anyhow!(table.cell_error(*row, column, &error)),
            _ => error.into(),
        })?;

        let mut json = serde_json::to_vec(&fitted.model)?;
        json.push(b'\n');
        files::replace(&self.model, &json)?;
        remark(&fitted);
        let (header, row): (Vec<&str>, Vec<String>) = summary(&fitted, table.rows()).into_iter().unzip();
        self.output.write(&header, [row])?;
        self.plot.write(|| figure::of(&fitted, &data))
    }

    fn data<'a>(&self, table: &'a Table) -> Result<Data<'a>> {
        let (file, target) = (self.data.display(), table.spelling(&self.target)?);
        let names: Vec<&str> = match &self.columns[..] {
            [] => table.names().filter(|&name| name != target).collect(),
            chosen => chosen.iter().map(|name| table.spelling(name)).collect::<Result<_, _>>()?,
        };
        ensure!(!names.is_empty(), "{file} has no column to predict from, besides the target {target:?}");
        ensure!(
            names.len() <= MAX_COLUMNS,
            "{file}: {} columns are past the limit of {MAX_COLUMNS}; choose some with --columns",
            names.len()
        );
        ensure!(!names.contains(&target), "--columns has the target {target:?}, which would predict itself");
        if self.columns.is_empty() && table.unnamed() > 0 {
            say(format_args!("note: {file} has a column with no name, which is left out"));
        }
        let target = (target, table.numbers(target)?);
        match table.number_columns(&names) {
            Ok(columns) => Ok(Data { columns: names.into_iter().zip(columns).collect(), target }),
            Err(error) if self.columns.is_empty() => {
                bail!("{error}\nTo leave a column out, name the others with --columns.")
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// Says what a user would not expect.
fn remark(fitted: &Fitted) {
    for column in fitted.model.columns.iter().filter(|column| column.factor == 0.0) {
        say(format_args!("note: column {:?} is constant, and has no effect", column.name));
    }
    if let Some(omitted) = fitted.omitted_dimension {
        say(format_args!(
            "note: this is a low-rank fit on {} leverage-sampled centres, as there are more than {} \
             distinct rows; the exact fit has up to about {:.0} more degrees of freedom",
            fitted.model.centres.len(),
            learn::EXACT_ROWS,
            omitted.ceil()
        ));
    }
    if fitted.tuning.as_ref().is_some_and(|tuning| tuning.spectrum.decay().is_none()) {
        say("note: fewer than four eigenvalues were resolved, so the spectrum's decay is left empty");
    }
    if fitted.tuning.as_ref().is_some_and(|tuning| tuning.misses_detail) {
        say("warning: neighbouring rows predict each other better than this model does; the data have \
             finer detail than its centres can follow, so fit smaller regions one by one");
    }
}

/// The columns of the printed row. Those that only tuning measures are otherwise empty.
fn summary(fitted: &Fitted, rows: usize) -> [(&'static str, String); 11] {
    let (model, tuning) = (&fitted.model, fitted.tuning.as_ref());
    let rounded = |value: Option<f64>, digits| {
        let short = value.and_then(|value| Wide::from(value).to_digits(digits).parse::<f64>().ok());
        short.map_or(String::new(), files::shortest)
    };
    [
        ("kernel", model.kernel.name().to_owned()),
        ("length_scale", files::shortest(model.length_scale)),
        ("lambda", format!("{:e}", model.lambda)),
        ("rows", rows.to_string()),
        ("solver", if fitted.omitted_dimension.is_some() { "low-rank" } else { "exact" }.to_owned()),
        ("centres", model.centres.len().to_string()),
        ("validation_rmse", rounded(tuning.and_then(|tuning| tuning.error), 4)),
        ("validated_rows", tuning.map_or(String::new(), |tuning| tuning.validated_rows.to_string())),
        ("effective_dimension", rounded(tuning.map(|tuning| tuning.effective_dimension), 4)),
        (
            "spectrum_size",
            tuning.map_or(String::new(), |tuning| tuning.spectrum.eigenvalues.len().to_string()),
        ),
        (
            "spectrum_decay",
            rounded(tuning.and_then(|tuning| tuning.spectrum.decay()).map(|decay| decay.0), 2),
        ),
    ]
}
