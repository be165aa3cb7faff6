//! Figure 1: the frequency measures and the growing bands.
//!
//! **Statement.** Theorem 3.2 draws frequencies from one of four fixed measures, whose tail suits the
//! target. Theorem 3.4 draws them from a cube (−S, S)ᵈ that grows with J: S = J/4R for Sobolev and
//! stretched-exponential targets, and S = (J ln J)^(1/s)/4R for super-exponential ones, with R ≥ 1.
//!
//! **Set-up.** The paper's figure is a sketch. This one has the normalised densities in d = 1, on a linear
//! and on a logarithmic scale, and the two laws at R = 1. It makes no claim.

use anyhow::{Result, ensure};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Findings, Lab, Table};
use rflab_spectra::{Kernel, Measure};
use serde::Deserialize;

rflab_lab::experiment!(old "rfm-figure-1", "figure_1");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    measures: Vec<Measure>,
    reach: f64,
    points: u32,
    powers: Vec<f64>,
    largest_size: u32,
}

fn run(Settings { measures, reach, points, powers, largest_size }: &Settings, _: &Lab) -> Result<Findings> {
    ensure!(*reach > 0.0 && reach.is_finite(), "`reach` must be positive");
    ensure!(powers.iter().all(|&s| s > 1.0), "`powers` must be above 1");
    ensure!(*largest_size > 2, "`largest_size` must be above 2");
    let mut linear = Panel::new("(a) Measures of Theorem 3.2", Axis::linear("w"), Axis::linear("density"));
    let mut tails = Panel::new("Their tails", Axis::linear("w"), Axis::log("density"));
    let mut densities = vec![];
    for &measure in measures {
        let kernel = Kernel::new(measure, 1, 1.0)?;
        let half = (0..=*points)
            .map(|i| reach * f64::from(i) / f64::from(*points))
            .map(|w| (w, kernel.density(&[w])));
        let whole = half.clone().rev().map(|(w, density)| (-w, density)).chain(half.clone());
        linear = linear
            .series(Series::line(measure.to_string(), whole.filter(|point| point.0.abs() <= reach / 2.0)));
        tails = tails.series(Series::line(measure.to_string(), half.clone().filter(|point| point.1 > 1e-8)));
        densities.extend(half.map(|(w, density)| (measure, w, density)));
    }

    let mut growth = Panel::new("(b) Bands of Theorem 3.4", Axis::linear("J"), Axis::linear("band S"));
    let mut bands = vec![];
    for power in [None].into_iter().chain(powers.iter().map(Some)) {
        let law = power.map_or("J/4".into(), |s| format!("(J ln J)^(1/{s})/4"));
        let curve = (2..=*largest_size)
            .map(f64::from)
            .map(|j| (j, power.map_or(j, |s| (j * j.ln()).powf(s.recip())) / 4.0));
        growth = growth.series(Series::line(&law, curve.clone()));
        bands.extend(curve.map(|(j, band)| (law.clone(), j, band)));
    }
    Ok(Findings::new()
        .table(
            Table::of("densities", "one measure at one frequency", &densities)
                .exact("measure", "the measure", |row| row.0)
                .number("w", "the frequency", Digits(12), |row| row.1)
                .number("density", "its density in d = 1", Digits(10), |row| row.2),
        )
        .table(
            Table::of("bands", "one law at one size", &bands)
                .exact("law", "the law of the band", |row| &row.0)
                .exact("j", "the size J", |row| row.1)
                .number("band", "the band S", Digits(12), |row| row.2),
        )
        .figure(
            "The reference measures, fixed and growing.",
            Figure::new("RFM Figure 1").panel(linear).panel(tails).panel(growth),
        ))
}
