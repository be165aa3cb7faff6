//! `rflab mercer`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::ArgGroup;
use rflab_core::progress::Stage;
use rflab_core::{Threads, Wide};
use rflab_figures::{Axis, Figure, Panel, Series, verbatim};
use rflab_input::formula::{Formula, Variable};
use rflab_input::table::Table;
use rflab_lab::process::{Status, ending_at_time_limit, ending_before_first_result, say};
use rflab_regression::circle::Circle;
use rflab_regression::learn::Profile;
use rflab_regression::mercer::{Confirmed, MOST_ROWS, Operator, of_sample};

use super::profiles;
use crate::digits::Digits;
use crate::output::Output;
use crate::plot::Plot;

pub const HELP: &str = "\
The eigenvalues are those of the kernel under a probability measure. For --kernel they sum to 1, and only
confirmed digits are printed. In two dimensions, a density that is not smooth may confirm fewer than 12.

With --k and --s the kernel is Σ (1 + j²)^-S exp(ij(x − y)) over all integers j, on the circle, and the
density is proportional to |1 − exp(ix)|^(2K).

Example:
  rflab mercer --kernel matern32 --length-scale 0.4 --box -1:1 --density \"abs(x - 0.3)\" --count 50
  rflab mercer --kernel laplace --length-scale 0.5 --box 0:1,0:1 --count 20 --digits 6 --plot mercer.svg
  rflab mercer --k 1 --s 1 --count 8";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(group(ArgGroup::new("measure").required(true).args(["sides", "sample", "k"])))]
pub struct Arguments {
    /// A kernel of `fit`
    #[arg(long, ignore_case = true, value_parser = profiles(), requires = "length_scale", conflicts_with = "k")]
    kernel: Option<Profile>,
    /// Its length, in the units of the box or of the sample's columns
    #[arg(long, value_name = "L", requires = "kernel", conflicts_with = "k")]
    length_scale: Option<f64>,
    /// The interval, or the rectangle's two sides
    #[arg(long = "box", value_name = "A:B[,A:B]", requires = "kernel", allow_hyphen_values = true)]
    sides: Option<String>,
    /// The density on the box, in x and y, up to a factor [default: 1]
    #[arg(long, value_name = "FORMULA", conflicts_with_all = ["sample", "k"], allow_hyphen_values = true)]
    density: Option<String>,
    /// A table whose rows are the points of the measure
    #[arg(long, value_name = "DATA.csv", requires = "kernel")]
    sample: Option<PathBuf>,
    /// The sample's columns, which are not scaled [default: every named column]
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with_all = ["sides", "k"])]
    columns: Vec<String>,
    /// On the circle: half the order of the density's zero, from 0 (uniform) to 32
    #[arg(long, requires = "s")]
    k: Option<u32>,
    /// On the circle: the kernel's Sobolev order, above 1/2
    #[arg(long, requires = "k", conflicts_with = "kernel")]
    s: Option<f64>,
    /// How many eigenvalues, from the largest
    #[arg(long, value_name = "N")]
    count: usize,
    #[command(flatten)]
    digits: Digits,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
}

/// The sides of `A:B[,A:B]`, whose ends may be formulas such as `2*pi`.
fn parse_sides(text: &str) -> Result<Vec<(f64, f64)>> {
    let end = |end: &str| Formula::parse(end, &[]).ok()?.constant();
    let side = |side: &str| {
        let ends = side.split_once(':').and_then(|(low, high)| end(low).zip(end(high)));
        ends.with_context(|| {
            format!("--box: `{side}` is no side; write two numbers with a colon, as in 0:1 or -1:1,0:2")
        })
    };
    text.split(',').map(side).collect()
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        match (self.kernel.zip(self.length_scale), &self.sides, &self.sample, self.k.zip(self.s)) {
            (Some((kernel, length)), Some(sides), ..) => self.under_density(kernel, length, sides),
            (Some((kernel, length)), _, Some(path), _) => self.on_sample(kernel, length, path),
            (.., Some((k, s))) => self.on_circle(Circle { k, s }),
            _ => bail!("give --kernel and --length-scale with --box or --sample, or give --k and --s"),
        }
    }

    fn under_density(&self, kernel: Profile, length: f64, text: &str) -> Result<Status> {
        let (sides, formula, digits) =
            (parse_sides(text)?, self.density.as_deref().unwrap_or("1"), self.digits);
        let density =
            Formula::parse(formula, &Variable::COORDINATES[..sides.len().min(2)]).context("--density")?;
        let operator = Operator { kernel, length, sides: &sides, density: &density };
        let values =
            ending_before_first_result(|| operator.eigenvalues(self.count, digits.wanted(), Threads::All))?;
        let row = |(i, &value): (u32, &Confirmed)| {
            [i.to_string(), digits.value(value), digits.of(value).to_string()]
        };
        self.output.write(&["i", "eigenvalue", "digits"], (1..).zip(&values).map(row))?;
        self.plot.write(|| {
            Ok(figure(kernel, length, &format!("density {formula} on {text}"), Some(sides.len()), &values))
        })?;
        Ok(digits.status(values))
    }

    fn on_sample(&self, kernel: Profile, length: f64, path: &Path) -> Result<Status> {
        let given: Vec<&str> = self.columns.iter().map(|name| name.trim()).collect();
        let table = Table::read(path, &given, MOST_ROWS)?;
        table.notes().iter().for_each(say);
        let columns = if given.is_empty() {
            let all: Vec<&str> = table.names().collect();
            table
                .number_columns(&all)
                .context("reading every column as a coordinate, since --columns names none")?
        } else {
            table.number_columns(&given)?
        };
        let values = ending_before_first_result(|| {
            of_sample(kernel, length, &columns, self.count, self.digits.wanted(), Threads::All)
        })?;
        let row = |(i, &value): (u32, &Confirmed)| [i.to_string(), self.digits.value(value)];
        self.output.write(&["i", "eigenvalue"], (1..).zip(&values).map(row))?;
        self.plot.write(|| {
            Ok(figure(kernel, length, &format!("a sample of {} rows", table.rows()), None, &values))
        })?;
        // Doubles give a sample's small eigenvalues fewer digits as a matter of course, so only none is a shortfall.
        let lost = values.iter().filter(|value| value.digits() == 0).count();
        if lost == 0 {
            return Ok(Status::Done);
        }
        say(format_args!(
            "warning: {lost} of the values have no confirmed digit, and are left empty. Rounding hides those under 1e-14 of the first."
        ));
        Ok(Status::Inaccurate)
    }

    fn on_circle(&self, circle: Circle) -> Result<Status> {
        let values = ending_at_time_limit("there is no result yet", || {
            let _stage = Stage::new("eigenvalues", 0);
            circle.eigenvalues(self.count, Threads::All)
        })?;
        let row =
            |(i, &value): (u32, &f64)| [i.to_string(), Wide::from(value).to_digits(self.digits.wanted())];
        self.output.write(&["i", "eigenvalue"], (1..).zip(&values).map(row))?;
        self.plot.write(|| {
            let law =
                [1.0, values.len() as f64].map(|i| (i, circle.weyl_constant() * i.powf(-2.0 * circle.s)));
            let title = format!("$k = {}$, $s = {}$", circle.k, circle.s);
            let panel = Panel::new(title, Axis::log("index $i$"), Axis::log(r"eigenvalue $\mu_i$"))
                .series(Series::line("computed", (1..).map(f64::from).zip(values.iter().copied())))
                .series(Series::law("Weyl's law", law));
            Ok(Figure::new("Mercer eigenvalues on the circle").panel(panel))
        })?;
        Ok(Status::Done)
    }
}

/// A Matérn kernel's spectrum is straight in log-log, with the slope −1 − 2ν/d where the measure has a density.
fn figure(kernel: Profile, length: f64, measure: &str, dim: Option<usize>, values: &[Confirmed]) -> Figure {
    let known = (1..).map(f64::from).zip(values).filter(|(_, value)| value.digits() > 0);
    let is_matern = kernel.smoothness().is_finite();
    let index = if is_matern { Axis::log("index $i$") } else { Axis::linear("index $i$") };
    let mut panel = Panel::new(verbatim(measure), index, Axis::log10(r"eigenvalue $\mu_i$"))
        .series(Series::line("computed", known.map(|(i, known)| (i, known.value.log10()))));
    if let Some(dim) = dim.filter(|_| is_matern) {
        let power = -1.0 - 2.0 * kernel.smoothness() / dim as f64;
        panel = panel.series(Series::slope(format!("Weyl's law, $i^{{{power}}}$"), power));
    }
    Figure::new(format!("Mercer eigenvalues: {}, $L = {length}$", kernel.name())).panel(panel)
}
