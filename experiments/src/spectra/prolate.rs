//! Prolate eigenvalues and the bound (B.17).
//!
//! **Statement.** The eigenvalues μₙ of the kernel sin(c(x − y))/(π(x − y)) on (−1, 1) are at most
//! (2c/π)(c/n)²ⁿ for n ≥ 1. The paper derives this from a bound of Osipov, Rokhlin and Xiao,
//! μₙ ≤ (c/2π) ν² with ν = √π cⁿ n!²/((2n)! Γ(n + 3/2)).
//!
//! **Set-up.** Nothing is random. Every μₙ is computed to 12 digits, through the plateau near 1, the
//! plunge and far into the tail. The control puts the eigenvalues of the band 2c under the bound for c.
//! Two classical laws describe the rest of the curve: it passes ½ at n + ½ = 2c/π (Landau), and the
//! plunge from 1 − ε to ε widens by (2/π²) ln((1 − ε)/ε) for each unit of ln c (Landau and Widom).

use std::f64::consts::{FRAC_2_PI, LN_10, PI};

use anyhow::Context;
use rflab_core::statistics::slope;
use rflab_core::{Threads, Wide};
use rflab_lab::prelude::*;
use rflab_spectra::Prolate;
use rflab_spectra::bounds::{ln_prolate_bound, ln_sharp_prolate_bound};

experiment!("rfm-prolate", "prolate");

/// The plunge runs from 1 − ε to ε.
const EPSILON: f64 = 0.01;
/// Under this band there is no plateau to draw.
const LEAST_PLATEAU: f64 = 5.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    bands: Vec<f64>,
    tail: usize,
    plunge_bands: Vec<f64>,
}

#[derive(Record)]
struct Band {
    /// The band.
    c: f64,
}

/// One prolate eigenvalue.
#[derive(Record, Serialize, Deserialize)]
struct Eigenvalue {
    /// The index.
    n: usize,
    /// The eigenvalue.
    #[column(digits = 12)]
    mu: Wide,
    /// log10 of μ over the right side of (B.17).
    #[column(decimals = 6)]
    log10_over_b17: f64,
    /// log10 of μ over the bound of Osipov, Rokhlin and Xiao.
    #[column(decimals = 8)]
    log10_over_sharp: f64,
    /// log10 of the eigenvalue of the band 2c over the right side of (B.17).
    #[column(decimals = 6)]
    log10_control: f64,
}

/// The plunge at one band.
#[derive(Record, Serialize, Deserialize)]
struct Plunge {
    /// The n + ½ at which μ passes ½.
    #[column(decimals = 6)]
    middle: f64,
    /// The range of n in which μ falls from 0.99 to 0.01.
    #[column(decimals = 6)]
    width: f64,
}

/// The number of eigenvalues on the plateau, 2c/π. The solver refuses a band far under the cap.
fn plateau(c: f64) -> usize {
    (FRAC_2_PI * c).min(1e6) as usize
}

fn concentrations(c: f64, count: usize) -> Result<Vec<Wide>> {
    Ok(Prolate::sequence(c, count, &[], Threads::One)?.iter().map(|function| function.mu).collect())
}

fn eigenvalues(c: f64, count: usize) -> Result<Vec<Eigenvalue>> {
    let (mu, wider) = (concentrations(c, count)?, concentrations(2.0 * c, count)?);
    let row = |n: usize| Eigenvalue {
        n,
        mu: mu[n],
        log10_over_b17: (mu[n].ln() - ln_prolate_bound(c, n)) / LN_10,
        log10_over_sharp: (mu[n].ln() - ln_sharp_prolate_bound(c, n)) / LN_10,
        log10_control: (wider[n].ln() - ln_prolate_bound(c, n)) / LN_10,
    };
    Ok((1..count).map(row).collect())
}

/// Levels are crossed where the interpolant of ln(μ/(1 − μ)) crosses them.
fn plunge(c: f64) -> Result<Plunge> {
    let mu = concentrations(c, plateau(c) + 30)?.iter().map(|mu| mu.to_f64()).collect_vec();
    let odds = |mu: f64| (mu / (1.0 - mu)).ln();
    let crossing = |level: f64| {
        let n = mu
            .windows(2)
            .position(|pair| pair[0] >= level && pair[1] < level)
            .context("there is no plunge")?;
        anyhow::Ok(n as f64 + 0.5 + (odds(mu[n]) - odds(level)) / (odds(mu[n]) - odds(mu[n + 1])))
    };
    Ok(Plunge { middle: crossing(0.5)?, width: crossing(EPSILON)? - crossing(1.0 - EPSILON)? })
}

fn run(Settings { bands, tail, plunge_bands }: &Settings, lab: &mut Lab) -> Result<()> {
    ensure!(*tail >= 2, "`tail` must be at least 2");
    let has_slope = plunge_bands.len() > 1 && plunge_bands.iter().all(|&c| c >= 10.0);
    ensure!(has_slope, "`plunge_bands` needs two or more, from 10 on");
    let cases = |bands: &[f64]| bands.iter().map(|&c| Band { c }).collect_vec();
    let rows = lab.each("eigenvalues", cases(bands), |&Band { c }| eigenvalues(c, plateau(c) + tail))?;
    let plunges = lab.each("plunges", cases(plunge_bands), |&Band { c }| Ok([plunge(c)?]))?;

    // The logarithms are large and cancel, so their rounding is the error.
    let error = 5e-13 + 4e-15 * rows.largest(|row| -row.mu.log10());
    let worst = |log10: fn(&Eigenvalue) -> f64| Estimate::within(rows.largest(|row| log10(row)), error);
    let quotient = |log10| worst(log10).map(|x| 10f64.powf(x));
    let (plain, sharp) = (quotient(|row| row.log10_over_b17), quotient(|row| row.log10_over_sharp));
    lab.about("Bound (B.17)");
    lab.paper("b-17", "the largest μₙ over (2c/π)(c/n)²ⁿ", plain).at_most(1.0).bound();
    lab.control(
        "wider-band",
        "log10 of that quotient, with the μₙ of the band 2c",
        worst(|row| row.log10_control),
    )
    .at_most(0.0);
    lab.summary(format!(
        "It is never nearer to μₙ than a factor {:.1}, and lies up to {} decades above it.",
        (10.0 / plain.value).floor() / 10.0,
        worst(|row| -row.log10_over_b17).value.ceil()
    ));
    lab.about("The bound quoted for (B.17)");
    lab.paper("sharp-bound", "the largest μₙ over (c/2π)ν²", sharp).at_most(1.0).bound();
    lab.summary(format!("It is attained in the tail, where μₙ reaches {:.6} of it.", sharp.value));

    let offset = plunges.every(|row| row.middle - FRAC_2_PI * row.case.c);
    lab.sharper("plateau", "the n + ½ at which μ passes ½, less 2c/π", &offset)
        .near(0.0, 0.1)
        .stand_in("a plateau with one more eigenvalue", offset.map(|x| x + 1.0));
    let widening = |width: &dyn Fn(&Row<Band, Plunge>) -> f64| {
        Estimate::within(slope(plunges.iter().map(|row| (row.case.c.ln(), width(row)))), 1e-9)
    };
    let law = 2.0 / (PI * PI) * ((1.0 - EPSILON) / EPSILON).ln();
    let by_root = |row: &Row<Band, Plunge>| plunges[0].width * (row.case.c / plunges.case().c).sqrt();
    lab.sharper(
        "plunge",
        "the plunge's width grows with ln c as Landau and Widom give",
        widening(&|row| row.width),
    )
    .near(law, 0.05 * law)
    .stand_in("a width that grows like √c", widening(&by_root));

    lab.figure("Prolate eigenvalues, and how near they come to the two bounds.", figure(&rows));
    Ok(())
}

fn figure(rows: &Rows<Band, Eigenvalue>) -> Figure {
    let scaled_index = Axis::linear("$(n + 1/2)/(2c/π)$").range(0.0, 2.0);
    let mut shape = Panel::new("Plateau and plunge", scaled_index, Axis::linear("$μ_n$"));
    let mut plain = Panel::new("Against (B.17)", Axis::log("$n$"), Axis::log10("$μ_n$ / bound"));
    let mut sharp = Panel::new("Against the quoted bound", Axis::log("$n$"), Axis::linear("$μ_n$ / bound"));
    for (colour, own) in rows.by_case().iter().enumerate() {
        let c = own.case().c;
        let line = |point: &dyn Fn(&Eigenvalue) -> (f64, f64)| {
            Series::line(format!("$c = {c}$"), own.iter().map(|row| point(row))).colour(colour)
        };
        if c >= LEAST_PLATEAU {
            shape = shape.series(line(&|row| ((row.n as f64 + 0.5) / (FRAC_2_PI * c), row.mu.to_f64())));
        }
        plain = plain.series(line(&|row| (row.n as f64, row.log10_over_b17)));
        sharp = sharp.series(line(&|row| (row.n as f64, 10f64.powf(row.log10_over_sharp))));
    }
    let level = |y: f64| Series::bound("the bound", [1.0, rows.largest(|row| row.n as f64)].map(|n| (n, y)));
    let plain = plain.series(level(0.0));
    panels([shape, plain, sharp.series(level(1.0))])
}
