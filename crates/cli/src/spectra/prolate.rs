//! `rflab prolate`.

use anyhow::{Result, ensure};
use rflab_core::Threads;
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::process::Status;
use rflab_spectra::{Confirmed, Prolate};

use crate::digits::Digits;
use crate::output::Output;
use crate::plot::Plot;

pub const EXAMPLE: &str = "\
μₙ is the eigenvalue of the kernel sin(c(x-y))/(π(x-y)) on (-1,1), and χₙ that of the differential
operator. ψₙ has unit norm on (-1,1), and near 0 the sign of the Legendre polynomial Pₙ.

Example:
  rflab prolate --c 10 --count 30
  rflab prolate --c 10 --count 4 --at -0.5,0,0.5,1";

/// The most rows of values.
const MAX_ROWS: usize = 5_000_000;
/// A figure shows this many of the last functions, at this many points.
const CURVES: usize = 6;
const CURVE_POINTS: u32 = 600;

#[derive(clap::Args)]
pub struct Arguments {
    /// The band: half the width of the interval times half the width of the frequencies, in radians
    #[arg(long)]
    c: f64,
    /// How many functions, from n = 0
    #[arg(long, value_name = "N")]
    count: usize,
    /// Print ψₙ at these points of [-1,1], in place of the eigenvalues
    #[arg(long, value_name = "X,X...", value_delimiter = ',', allow_hyphen_values = true)]
    at: Vec<f64>,
    #[command(flatten)]
    digits: Digits,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: Plot,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let Self { c, count, ref at, digits, .. } = self;
        ensure!(
            count.saturating_mul(at.len()) <= MAX_ROWS,
            "--count times the number of points must be at most {MAX_ROWS}"
        );
        let functions = Prolate::sequence(c, count, at, Threads::All)?;
        if at.is_empty() {
            let row = |(n, function): (usize, &Prolate)| {
                let [chi, mu] = [function.chi.into(), function.mu]
                    .map(|value| Confirmed { value, error: Prolate::error(c, n) });
                [n.to_string(), digits.value(chi), digits.value(mu), digits.logarithm(mu)]
            };
            self.output.write(&["n", "chi", "mu", "log10_mu"], functions.iter().enumerate().map(row))?;
            self.plot.write(|| Ok(eigenvalue_figure(c, &functions)))?;
        } else {
            // One more decimal than digits, so that rounding costs a tenth of the stated error.
            let decimals = digits.wanted() + 1;
            let rows = functions.iter().enumerate().flat_map(|(n, function)| {
                at.iter().zip(&function.values).map(move |(x, &psi)| {
                    let psi = if psi.abs() < 0.5 * 0.1_f64.powi(decimals as i32) { 0.0 } else { psi };
                    [n.to_string(), x.to_string(), format!("{psi:.decimals$}")]
                })
            });
            self.output.write(&["n", "x", "psi"], rows)?;
            self.plot.write(|| function_figure(c, functions.len(), at, &functions))?;
        }
        Ok(Status::Done)
    }
}

fn eigenvalue_figure(c: f64, functions: &[Prolate]) -> Figure {
    let curve = |value: fn(&Prolate) -> f64| {
        Series::line("", functions.iter().enumerate().map(|(n, function)| (n as f64, value(function))))
    };
    Figure::new(format!("Prolate eigenvalues, $c = {c}$"))
        .panel(
            Panel::new("Plateau and plunge", Axis::linear("index $n$"), Axis::linear("$μ_n$"))
                .series(curve(|f| f.mu.to_f64())),
        )
        .panel(
            Panel::new("Tail", Axis::linear("index $n$"), Axis::log10("$μ_n$"))
                .series(curve(|f| f.mu.log10())),
        )
}

/// Whole curves if a few hundred points resolve them, with the values that were asked for as markers.
fn function_figure(c: f64, count: usize, at: &[f64], functions: &[Prolate]) -> Result<Figure> {
    let grid: Vec<f64> =
        (0..=CURVE_POINTS).map(|i| f64::from(2 * i) / f64::from(CURVE_POINTS) - 1.0).collect();
    let curves =
        if count <= 100 && c <= 1e3 { Prolate::sequence(c, count, &grid, Threads::All)? } else { vec![] };
    let mut panel = Panel::new("", Axis::linear("$x$"), Axis::linear("$ψ_n(x)$"));
    for (colour, n) in (count.saturating_sub(CURVES)..count).enumerate() {
        let points = |x: &[f64], function: &Prolate| {
            x.iter().copied().zip(function.values.clone()).collect::<Vec<_>>()
        };
        if let Some(curve) = curves.get(n) {
            panel = panel.series(Series::line("", points(&grid, curve)).colour(colour));
        }
        panel = panel.series(Series::scatter(format!("$n = {n}$"), points(at, &functions[n])).colour(colour));
    }
    Ok(Figure::new(format!("Prolate functions, $c = {c}$")).panel(panel))
}
