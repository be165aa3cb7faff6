//! `rflab leverage`.

use std::num::ParseFloatError;
use std::str::FromStr;

use anyhow::{Result, ensure};
use rflab_core::{Threads, Wide};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::process::{Status, ending_before_first_result};
use rflab_spectra::operator::Leverage;
use rflab_spectra::{Confirmed, Error, Penalty};

use super::kernel::KernelOptions;
use crate::digits::Digits;
use crate::output::Output;
use crate::plot::Plot;

pub const EXAMPLE: &str = "\
With r(x)² = x^(γ-1) (x^(1-θ) + λ)^(-γ/(1-θ)), the leverage of w is the squared norm of r(Σ) exp(iw·x),
and the sum of its parts for cos(w·x) and sin(w·x). Its mean over the measure is the effective dimension.

Example:
  rflab leverage --measure sobolev --s 2 --lambda 1e-6 --at 0,1,5,20,50
  rflab leverage --measure uniform --band 4 --dim 2 --lambda 1e-8 --theta 0.5 --gamma 0.5 --at 1:2,3:0";

/// The coordinates of a frequency.
#[derive(Clone)]
struct Frequency(Vec<f64>);

impl FromStr for Frequency {
    type Err = ParseFloatError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split(':').map(|part| part.trim().parse()).collect::<Result<_, _>>().map(Self)
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    kernel: KernelOptions,
    /// The penalty λ
    #[arg(long, value_name = "L", allow_hyphen_values = true)]
    lambda: Wide,
    /// The frequencies. In d > 1 write W1:W2:W3; a single number lies along the first axis
    #[arg(long, value_name = "W,W...", required = true, value_delimiter = ',', allow_hyphen_values = true)]
    at: Vec<Frequency>,
    /// The index θ of the norm, from 0 and below 1
    #[arg(long, value_name = "T", default_value_t = 0.0)]
    theta: f64,
    /// The power γ of the filter; ridge regression in the norm of index θ has 1 - θ
    #[arg(long, value_name = "G", default_value_t = 1.0)]
    gamma: f64,
    #[command(flatten)]
    digits: Digits,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let (kernel, digits) = (self.kernel.kernel()?, self.digits);
        let penalty = Penalty::new(self.lambda, self.theta, self.gamma)?;
        let labels: Vec<String> =
            self.at.iter().map(|w| w.0.iter().map(f64::to_string).collect::<Vec<_>>().join(":")).collect();
        kernel.check_penalty(penalty)?;
        let mut frequencies = vec![];
        for (Frequency(mut w), label) in self.at.into_iter().zip(&labels) {
            let dim = kernel.dim();
            ensure!(
                [1, dim].contains(&w.len()),
                "--at {label} has {} coordinates, but --dim is {dim}",
                w.len()
            );
            w.resize(dim, 0.0);
            frequencies.push(w);
        }
        let leverage = ending_before_first_result(|| {
            kernel.leverage(penalty, &frequencies, digits.wanted(), Threads::All)
        })?;
        let dimension = match kernel.effective_dimension(penalty, digits.wanted(), Threads::All) {
            Err(Error::OutOfTime(_)) => Confirmed::UNKNOWN,
            dimension => dimension?,
        };

        let row = |(label, parts): (String, &Leverage<Confirmed>)| {
            let values = [parts.sum(), dimension, parts.cos, parts.sin].map(|number| digits.value(number));
            [label].into_iter().chain(values).chain([digits.logarithm(parts.sum())])
        };
        let header =
            ["w", "leverage", "effective_dimension", "leverage_cos", "leverage_sin", "log10_leverage"];
        self.output.write(&header, labels.into_iter().zip(&leverage).map(row))?;
        self.plot.write(|| {
            let place =
                |w: &[f64]| if let [w] = w { *w } else { w.iter().map(|w| w * w).sum::<f64>().sqrt() };
            let known = frequencies.iter().zip(&leverage).filter(|(_, parts)| parts.sum().digits() > 0);
            let mut points: Vec<_> = known.map(|(w, parts)| (place(w), parts.sum().value.log10())).collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let across = Axis::linear(if kernel.dim() == 1 { "frequency $w$" } else { "frequency $|w|$" });
            let heading =
                format!("$λ = {}$, $θ = {}$, $γ = {}$", self.lambda.to_digits(3), self.theta, self.gamma);
            let panel = Panel::new(heading, across, Axis::log10("leverage")).series(Series::dots("", points));
            Ok(Figure::new(super::kernel::title(&kernel)).panel(panel))
        })?;
        Ok(digits
            .status(leverage.iter().flat_map(|parts| [parts.sum(), parts.cos, parts.sin]).chain([dimension])))
    }
}
