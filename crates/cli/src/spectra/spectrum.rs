//! `rflab spectrum`.

use anyhow::Result;
use rflab_core::{Threads, Wide};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::process::{Status, ending_before_first_result};
use rflab_regression::learn::Profile;
use rflab_spectra::Confirmed;
use rflab_spectra::laws::{DecayLaw, Shape};

use super::kernel::KernelOptions;
use crate::digits::Digits;
use crate::output::Output;
use crate::plot::Plot;
use crate::regression::profiles;

pub const EXAMPLE: &str = "\
The kernel has k(0) = 1 and acts with the Lebesgue measure, so the eigenvalues sum to (2R)^d. They are
repeated by multiplicity. log10_law is the leading term of Weyl's or Widom's law, and digits counts the
digits that two resolutions confirm.

Example:
  rflab spectrum --measure exponential --kappa 0.5 --a 2 --count 100
  rflab spectrum --kernel matern32 --length-scale 0.5 --count 20
  rflab spectrum --measure sobolev --s 2 --dim 2 --count 20 --plot spectrum.svg";

#[derive(clap::Args)]
#[command(mut_arg("measure", |measure| measure.required(false).required_unless_present("profile")))]
pub struct Arguments {
    #[command(flatten)]
    kernel: KernelOptions,
    /// A kernel of `fit`, in place of --measure
    #[arg(long = "kernel", value_name = "KERNEL", ignore_case = true, value_parser = profiles())]
    #[arg(requires = "length_scale", conflicts_with_all = ["measure", "s", "kappa", "a", "band"])]
    profile: Option<Profile>,
    /// Its length
    #[arg(long, value_name = "L", requires = "profile", conflicts_with = "measure")]
    length_scale: Option<f64>,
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

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let (named, digits) = (self.profile.zip(self.length_scale), self.digits);
        let (kernel, factor) = match named {
            Some((profile, length)) => self.kernel.of_profile(profile, length)?,
            None => (self.kernel.kernel()?, Wide::ONE),
        };
        let eigenvalues =
            ending_before_first_result(|| kernel.eigenvalues(self.count, digits.wanted(), Threads::All))?;
        let law = DecayLaw::of(&kernel);
        let by_law = |j: usize| law.eigenvalue(j).map(|value| (value * factor).log10());
        let scaled = |each: &Confirmed| Confirmed { value: each.value * factor, ..*each };
        let numbered = || (1..).zip(eigenvalues.iter().map(scaled));
        let row = |(j, eigenvalue): (usize, Confirmed)| {
            let by_law = by_law(j).map_or(String::new(), |log10| format!("{log10:.6}"));
            [
                j.to_string(),
                digits.value(eigenvalue),
                digits.logarithm(eigenvalue),
                by_law,
                digits.of(eigenvalue).to_string(),
            ]
        };
        self.output
            .write(&["j", "eigenvalue", "log10_eigenvalue", "log10_law", "digits"], numbered().map(row))?;
        self.plot.write(|| {
            let known = numbered().filter(|(_, eigenvalue)| eigenvalue.digits() > 0);
            // On these axes the law is straight, but for a factor ln j.
            let root = (kernel.dim() as f64).recip();
            let index = match law.shape {
                Shape::Algebraic => Axis::log("index $j$"),
                Shape::Stretched(a) => power_axis(a * root),
                Shape::Geometric | Shape::Factorial => power_axis(root),
            };
            let mut panel = Panel::new("", index, Axis::log10("$λ_j$")).series(Series::line(
                "eigenvalues",
                known.map(|(j, eigenvalue)| (j as f64, eigenvalue.value.log10())),
            ));
            if law.constant.is_some() {
                let points = numbered().filter_map(|(j, _)| Some((j as f64, by_law(j)?)));
                panel = panel.series(Series::law("leading term of the law", points));
            }
            let title = |(profile, length): (Profile, f64)| {
                format!("{}, $L = {length}$, {}", profile.name(), self.kernel.cube())
            };
            Ok(Figure::new(named.map_or(super::kernel::title(&kernel), title)).panel(panel))
        })?;
        Ok(digits.status(eigenvalues))
    }
}

fn power_axis(exponent: f64) -> Axis {
    let power = (exponent * 1e3).round() / 1e3;
    let scale = if power == 1.0 { String::new() } else { format!(", spaced as $j^{{{power}}}$") };
    Axis::power(format!("index $j${scale}"), exponent)
}
