//! `rflab mercer`.

use anyhow::Result;
use rflab_core::{Threads, Wide};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::process::with_progress;
use rflab_regression::circle::Circle;

use crate::digits::Digits;
use crate::output::Output;
use crate::plot::Plot;

pub const HELP: &str = "\
The kernel is Σ (1 + j²)^-S exp(ij(x − y)) over all integers j. The probability measure has a density \
                        proportional to |1 − exp(ix)|^(2K).

Example:
  rflab mercer --k 1 --s 1 --count 8";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// Half the order of the density's zero, from 0 (uniform) to 32
    #[arg(long)]
    k: u32,
    /// The kernel's Sobolev order, above 1/2
    #[arg(long)]
    s: f64,
    /// How many eigenvalues, up to 20000
    #[arg(long, value_name = "N")]
    count: usize,
    #[command(flatten)]
    digits: Digits,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let circle = Circle { k: self.k, s: self.s };
        let values = with_progress("eigenvalues", |_| circle.eigenvalues(self.count, Threads::All))?;
        let row =
            |(i, &value): (u32, &f64)| [i.to_string(), Wide::from(value).to_digits(self.digits.wanted())];
        self.output.write(&["i", "eigenvalue"], (1..).zip(&values).map(row))?;
        self.plot.write(|| {
            let law =
                [1.0, values.len() as f64].map(|i| (i, circle.weyl_constant() * i.powf(-2.0 * circle.s)));
            let panel = Panel::new(circle.to_string(), Axis::log("index i"), Axis::log("eigenvalue"))
                .series(Series::line("computed", (1..).map(f64::from).zip(values.iter().copied())))
                .series(Series::law("Weyl's law", law));
            Ok(Figure::new("Mercer eigenvalues on the circle").panel(panel))
        })
    }
}
