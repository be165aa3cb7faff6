//! `rflab fit`.

use std::path::PathBuf;

use anyhow::Result;
use rflab_lab::files;
use rflab_lab::process::say;
use rflab_lab::significant;
use rflab_regression::learn::{Fitted, Frame, Tuning};

use super::account;
use super::figure;
use super::inputs::{Inputs, Prepared};
use crate::output::Output;
use crate::plot::Plot;

pub const HELP: &str = "\
It minimises (1/n) Σ (y − f(x))² + λ‖f‖²; scikit-learn's alpha is nλ. Columns may hold numbers, text, dates or \
truth values, and cells may be missing. With no options it chooses the kernel, a length for each column and the \
penalty, and sets aside ids, sentinels and outliers. With both --length-scale and --lambda, it chooses nothing.

Example:
  rflab fit examples/data/oscillator.csv --target amplitude --model oscillator.json --plot tuning.svg";

/// Longer options than this are printed in the table alone.
const SHOWN_OPTIONS: usize = 20_000;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// Where to save the model
    #[arg(long, value_name = "MODEL.json")]
    model: PathBuf,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        self.inputs.fit(|prepared, frame, fitted| self.save(prepared, frame, fitted))
    }

    fn save(&self, prepared: &Prepared, frame: &Frame, fitted: &Fitted) -> Result<()> {
        let mut json = serde_json::to_vec(&fitted.model)?;
        json.push(b'\n');
        files::replace(&self.model, &json)?;

        account::tell(prepared, frame, fitted);
        remark(fitted);
        let options = account::repeating_options(prepared, fitted);
        if fitted.tuning.is_some() {
            let shown = if options.len() > SHOWN_OPTIONS { "see the column \"options\"" } else { &options };
            say(format_args!("to repeat this fit: {shown}"));
        }
        let summary = summary(fitted, fitted.options.rows(frame).len(), options);
        let (header, row): (Vec<&str>, Vec<String>) = summary.into_iter().unzip();
        self.output.write(&header, [row])?;
        self.plot.write(|| figure::of(fitted, frame))
    }
}

/// Says what a user would not expect of the solver.
fn remark(fitted: &Fitted) {
    if let Some(omitted) = fitted.omitted_dimension {
        let lack = match omitted.round() {
            0.0 => "it has all but a fraction of the exact fit's degrees of freedom".to_owned(),
            _ => format!("the exact fit has up to about {:.0} more degrees of freedom", omitted.ceil()),
        };
        let centres = fitted.model.centres.len();
        say(format_args!("note: this is a low-rank fit on {centres} centres, by Nyström's method; {lack}"));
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
fn summary(fitted: &Fitted, rows: usize, options: String) -> [(&'static str, String); 13] {
    let model = &fitted.model;
    let tuned =
        |cell: &dyn Fn(&Tuning) -> Option<String>| fitted.tuning.as_ref().and_then(cell).unwrap_or_default();
    [
        ("kernel", model.kernel.name().to_owned()),
        ("length_scale", account::lengths(&fitted.options.length_scale)),
        ("lambda", format!("{:e}", model.lambda)),
        ("rows", rows.to_string()),
        ("solver", if fitted.omitted_dimension.is_some() { "low-rank" } else { "exact" }.to_owned()),
        ("centres", model.centres.len().to_string()),
        ("validation_rmse", tuned(&|tuning| Some(significant(tuning.error?, 4)))),
        ("validated_rows", tuned(&|tuning| Some(tuning.validated_rows.to_string()))),
        ("effective_dimension", tuned(&|tuning| Some(significant(tuning.effective_dimension, 4)))),
        ("spectrum_size", tuned(&|tuning| Some(tuning.spectrum.eigenvalues.len().to_string()))),
        ("spectrum_decay", tuned(&|tuning| Some(significant(tuning.spectrum.decay()?.0, 2)))),
        ("target_std", tuned(&|tuning| Some(significant(tuning.spread, 4)))),
        ("options", options),
    ]
}
