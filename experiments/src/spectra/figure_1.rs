//! Figure 1: the frequency measures and the growing bands.
//!
//! **Statement.** Theorem 3.2 draws frequencies from one of four fixed measures τ, whose tail suits the
//! target, weighted by their leverage. Theorem 3.4 draws them from a cube (−S, S)ᵈ that grows with J:
//! S = J/4R for Sobolev and stretched-exponential targets, and S = (J ln J)^(1/s)/4R for super-exponential
//! ones, with R ≥ 1.
//!
//! **Set-up.** The paper's figure is a sketch. This one has the normalised densities in d = 1, the
//! densities that leverage sampling draws from at one effective dimension M, and the two laws at R = 1.
//! It makes no claim.

use rflab_core::Threads;
use rflab_lab::prelude::*;
use rflab_spectra::{Kernel, Measure, Penalty};

experiment!("rfm-figure-1", "figure_1");

/// The least density on the axis of the tails.
const LEAST_SHOWN: f64 = 1e-12;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    measures: Vec<Measure>,
    reach: f64,
    points: u32,
    dimension: f64,
    powers: Vec<f64>,
    largest_size: u32,
}

#[derive(Record)]
struct Case {
    /// The measure.
    measure: Measure,
}

/// One measure at one frequency, in d = 1.
#[derive(Record, Serialize, Deserialize)]
struct Density {
    /// The frequency.
    #[column(digits = 12)]
    w: f64,
    /// The density of the measure.
    #[column(digits = 10)]
    density: f64,
    /// The density that leverage sampling draws from.
    #[column(digits = 3)]
    leverage_density: f64,
}

/// One law at one size.
#[derive(Record)]
struct Band {
    /// The s of a super-exponential target; empty for the law J/4.
    s: Option<f64>,
    /// The size J.
    j: u32,
    /// The band S.
    #[column(digits = 12)]
    band: f64,
}

fn densities(
    measure: Measure,
    &Settings { reach, points, dimension, .. }: &Settings,
) -> Result<Vec<Density>> {
    let kernel = Kernel::new(measure, 1, 1.0)?;
    let lambda = kernel.penalties_for_dimensions(&[dimension], (0.0, 1.0), 4, Threads::One)?[0].value;
    let frequencies = (0..=points).map(|i| vec![reach * f64::from(i) / f64::from(points)]).collect_vec();
    let leverages = kernel.leverage(Penalty::new(lambda, 0.0, 1.0)?, &frequencies, 4, Threads::One)?;
    let row = |(w, leverage): (&Vec<f64>, &rflab_spectra::operator::Leverage<_>)| {
        let (density, leverage) = (kernel.density(w), leverage.sum().value.to_f64());
        Density { w: w[0], density, leverage_density: density * leverage / dimension }
    };
    Ok(frequencies.iter().zip(&leverages).map(row).collect())
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let &Settings { ref measures, reach, dimension, ref powers, largest_size, .. } = settings;
    ensure!(reach > 0.0, "`reach` must be positive");
    ensure!(powers.iter().all(|&s| s > 1.0), "`powers` must be above 1");
    ensure!(largest_size > 2, "`largest_size` must be above 2");
    let cases = measures.iter().map(|&measure| Case { measure });
    let rows = lab.each("densities", cases, |case| densities(case.measure, settings))?;
    let band = |(s, j): (Option<f64>, u32)| {
        let size = f64::from(j);
        Band { s, j, band: s.map_or(size, |s| (size * size.ln()).powf(s.recip())) / 4.0 }
    };
    let laws = [None].into_iter().chain(powers.iter().copied().map(Some));
    let bands = iproduct!(laws, 2..=largest_size).map(band).collect_vec();
    lab.table("bands", &bands);
    lab.summary("It is a sketch, and is redrawn to scale.");

    let panel = |title: String, y: Axis, value: fn(&Density) -> f64| {
        rows.by_case().iter().fold(Panel::new(title, Axis::linear("frequency $w$"), y), |panel, rows| {
            let half = rows.iter().map(|row| (row.w, value(row)));
            let whole = half.clone().rev().map(|(w, y)| (-w, y)).chain(half);
            panel.series(Series::line(super::density_label(rows.case().measure), whole))
        })
    };
    let mut growth =
        Panel::new("(d) The bands of Theorem 3.4", Axis::linear("$J$"), Axis::linear("band $S$"));
    for (colour, law) in (measures.len()..).zip(bands.chunk_by(|a, b| a.s == b.s)) {
        let label = law[0].s.map_or("$J/4$".into(), |s| format!(r"$(J \ln J)^{{1/{s}}}/4$"));
        let points = law.iter().map(|row| (f64::from(row.j), row.band));
        growth = growth.series(Series::line(label, points).colour(colour));
    }
    let tails = Axis::log("density").range(LEAST_SHOWN, 1.0);
    let figure = panels([
        panel("(a) The measures of Theorem 3.2".into(), Axis::linear("density"), |row| row.density),
        // A density of 0 leaves the frame at its foot.
        panel("(b) Their tails".into(), tails, |row| row.density.max(LEAST_SHOWN / 10.0)),
        panel(format!("(c) Weighted by leverage, $M = {dimension}$"), Axis::linear("density"), |row| {
            row.leverage_density
        }),
        growth,
    ]);
    lab.figure("The reference measures, fixed and growing. Leverage spreads the draws over a band.", figure);
    Ok(())
}
