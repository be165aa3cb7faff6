//! Propositions B.4, B.7 and B.8: the kernel's scale among Fourier and Sobolev spaces.
//!
//! **Statement.** The RKHS of the uniform measure is the space of bandlimited functions, with the norm
//! (S/π)^(d/2) ‖F‖ (B.4). The Fourier class of weight exp(κ|w|ᵃ) lies in ℋ^σ of the kernel with the rate κ̄,
//! for σ = κ/κ̄ (B.7). For a Sobolev kernel of order s, ℋ^(ν/s) is H^ν with an equivalent norm. For the
//! other kernels, every ℋ^θ with θ > 0 lies in every Sobolev space (B.8).
//!
//! **Set-up.** Nothing is random, and d = 1. Each embedding is restricted to the first m eigenfunctions,
//! and its operator norm is followed as m grows. It is bounded if the increments add up, so we compare
//! the last increment with the first value; an index that is too bold makes it the larger. This tells
//! a power of m from no growth, but could not see a logarithm. For B.7 the
//! interpolation in the proof gives the constant. For B.4 we take F = sinc²(Sx/2), whose norm is known,
//! and widen the domain until it stands for the whole line.

mod whole_line;

use std::f64::consts::{PI, TAU};

use anyhow::{Result, ensure};
use rflab_core::dense::singular_values;
use rflab_core::statistics::Estimate;
use rflab_features::{Ball, Integrability, Norm, Polynomials, Sobolev};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table};
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure};
use serde::{Deserialize, Serialize};

use super::{check_sizes, range};

rflab_lab::experiment!(old "rfm-embeddings", "embeddings");

const STRONG: [Sobolev; 3] = [
    Sobolev::hilbert(1.5),
    Sobolev { t: 1.0, p: Integrability::Infinite },
    Sobolev { t: 2.0, p: Integrability::One },
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    kernels: Vec<Case>,
    radii: Vec<f64>,
    bands: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    measure: Measure,
    cut_off: f64,
    modes: Vec<usize>,
}

/// One embedding, with its norm on each number of modes.
#[derive(Serialize, Deserialize)]
struct Embedding {
    part: String,
    label: String,
    /// Whether the paper claims it. The others are controls.
    claimed: bool,
    norms: Vec<f64>,
}

fn operator(measure: Measure, radius: f64, cut_off: f64) -> Result<KernelOperator> {
    let kernel = Kernel::new(measure, 1, radius)?;
    Ok(KernelOperator::new(kernel, &Resolution::up_to(&kernel, cut_off))?)
}

fn embeddings(&Case { measure, cut_off, ref modes }: &Case) -> Result<Vec<Embedding>> {
    check_sizes("modes", modes)?;
    ensure!((1.0..=2000.0).contains(&cut_off), "`cut_off` must lie between 1 and 2000");
    let operator = operator(measure, 1.0, cut_off)?;
    let (mu, sorted, space) =
        (operator.eigenvalues(), operator.sorted_eigenvalues(), Polynomials::new(&operator, 0));
    ensure!(
        sorted.get(modes[modes.len() - 1]).is_some_and(|&mu| mu > 1e-24),
        "{measure}: so many modes are lost in rounding"
    );
    // Σ^power on the first m modes, and 0 on the others.
    let leading = |m: usize, power: f64| {
        mu.iter().map(|&mu| if mu > sorted[m] { mu.powf(power) } else { 0.0 }).collect::<Vec<_>>()
    };
    let ball = |m: usize, index: f64| {
        space.from_modes(&operator, &Ball::source(mu, 0.0).weighted(leading(m, index / 2.0)))
    };
    let mut all = Vec::new();
    let mut follow =
        |part: &str, label: String, claimed, norm: &dyn Fn(usize) -> Result<f64>| -> Result<()> {
            all.push(Embedding {
                part: part.into(),
                label,
                claimed,
                norms: modes.iter().map(|&m| norm(m)).collect::<Result<_>>()?,
            });
            Ok(())
        };
    if let Measure::Sobolev { s } = measure {
        for (nu, index, claimed) in
            [(s / 4.0, 0.25, true), (s / 2.0, 0.5, true), (s, 1.0, true), (s, 0.5, false)]
        {
            let norm = Norm::new(&space, Sobolev::hilbert(nu))?;
            follow("B.8(1)", format!("ℋ^{index} → H^{nu}"), claimed, &|m| {
                Ok(norm.worst(&ball(m, index))?)
            })?;
            if claimed {
                follow("B.8(1)", format!("H^{nu} → ℋ^{index}"), true, &|m| {
                    Ok(singular_values(norm.image(&ball(m, index)).matrix().as_ref())?[m - 1].recip())
                })?;
            }
        }
        return Ok(all);
    }
    let part = if matches!(measure, Measure::Uniform { .. }) { "B.8(3)" } else { "B.8(2)" };
    for (norm, index) in STRONG.map(|norm| (norm, 0.5)).into_iter().chain([(STRONG[0], 0.0)]) {
        let prepared = Norm::new(&space, norm)?;
        follow(part, format!("ℋ^{index} → {norm}"), index > 0.0, &|m| {
            Ok(prepared.worst(&ball(m, index))?)
        })?;
    }
    if let Measure::Exponential { kappa, a } = measure {
        for (share, index) in [(0.25, 0.25), (0.5, 0.5), (0.75, 0.75), (0.5, 0.75)] {
            let weight = Measure::Exponential { kappa: share * kappa, a };
            let class = space.to_modes(
                &operator,
                &space.fourier_ball(operator.grid().axis(), |w| weight.profile(w).sqrt()),
            );
            let constant = (operator.density(&[0.0]) * TAU).powf(-index / 2.0);
            follow("B.7", format!("ℱ(σ = {share}) → ℋ^{index}"), share == index, &|m| {
                Ok(class.weighted(leading(m, -index / 2.0)).radius()? / constant)
            })?;
        }
    }
    Ok(all)
}

/// The norm of ℋ^(1/2) → H¹ for the uniform measure, over the factor of B.8(3) with ℓ = 1.
fn over_band_factor(band: f64) -> Result<f64> {
    let operator = operator(Measure::Uniform { band }, 1.0, band)?;
    let space = Polynomials::new(&operator, 0);
    let ball = space.from_modes(&operator, &Ball::source(operator.eigenvalues(), 0.5));
    Ok(Norm::new(&space, Sobolev::hilbert(1.0))?.worst(&ball)? / ((PI / band).powf(0.25) * band.hypot(1.0)))
}

/// Of a rising sequence. It is near 0 if the sequence has settled, and above 1 if it grows like a power.
fn last_increment(norms: &[f64]) -> f64 {
    ((norms[norms.len() - 1] - norms[norms.len() - 2]) / norms[0]).max(0.0)
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let Settings { kernels, radii, bands } = settings;
    ensure!(
        bands.len() > 1 && bands.iter().all(|band| (0.1..=256.0).contains(band)),
        "`bands` needs two values between 0.1 and 256"
    );
    let (trials, factors) = (
        lab.each("embeddings", kernels, embeddings),
        lab.each("bands", bands, |&band| over_band_factor(band)),
    );
    let line = whole_line::start(radii, lab)?;
    let (records, factors) = (trials.flat()?, factors.flat()?);
    let (mut findings, panel) = whole_line::reduce(radii, &line.flat()?);

    let mut figure = Figure::new("RFM Propositions B.4, B.7 and B.8").panel(panel);
    let all: Vec<(&Case, &Embedding)> = kernels
        .iter()
        .zip(&records)
        .flat_map(|(case, all)| all.iter().map(move |each| (case, each)))
        .collect();
    for group in all.chunk_by(|a, b| a.0.measure == b.0.measure && a.1.part == b.1.part) {
        let y =
            if group[0].1.part == "B.7" { "norm over the proof's constant" } else { "norm of the embedding" };
        let panel = Panel::new(
            format!("{}: {}", group[0].1.part, group[0].0.measure),
            Axis::linear("modes m"),
            Axis::log(y),
        );
        figure = figure.panel(group.iter().fold(panel, |panel, (case, each)| {
            let points = case.modes.iter().map(|&m| m as f64).zip(each.norms.clone());
            panel.series(if each.claimed {
                Series::dots(&each.label, points)
            } else {
                Series::law(format!("control: {}", each.label), points)
            })
        }));
    }
    for (part, name) in [("B.7", "b-7"), ("B.8(1)", "b-8-1"), ("B.8(2)", "b-8-2"), ("B.8(3)", "b-8-3")] {
        let over = |claimed: bool, pick: fn(&[f64]) -> f64| {
            let chosen = all.iter().filter(|(_, each)| each.part == part && each.claimed == claimed);
            range(chosen.map(|(_, each)| pick(&each.norms)))
        };
        let (what, pick, most): (_, fn(&[f64]) -> f64, _) = match part {
            "B.7" => {
                ("the norm over the proof's constant, up to rounding", |norms| norms[norms.len() - 1], 1.0001)
            }
            _ => ("the last increment of the norm over its first value", last_increment, 1.0),
        };
        if all.iter().any(|(_, each)| each.part == part) {
            let factor = over(true, |norms| norms[norms.len() - 1] / norms[norms.len() - 2]).high;
            let bold = format!("{part}: {what}, for an index that is too bold");
            findings = findings
                .claim(Claim::paper(name, format!("{part}: {what}"), over(true, pick)).at_most(most))
                .claim(Claim::control(format!("{name}-bold"), bold, over(false, pick)).at_most(most))
                .remark(format!(
                    "{part}: the last step in m raises a norm by a factor of at most {factor:.3}."
                ));
        }
    }
    let without: Vec<f64> =
        bands.iter().zip(&factors).map(|(band, factor)| factor * band.hypot(1.0)).collect();
    let by_band_statement =
        "B.8(3): as S grows, the last increment of the constant of ℋ^(1/2) → H¹ over its first value";
    let [stated, without] = [&factors, &without].map(|norms| Estimate::within(last_increment(norms), 1e-3));
    let rows: Vec<_> = all
        .iter()
        .flat_map(|(case, each)| case.modes.iter().zip(&each.norms).map(move |point| (case, each, point)))
        .collect();
    let by_band: Vec<_> = bands.iter().zip(&factors).collect();
    Ok(findings
        .claim(Claim::paper("b-8-3-band", by_band_statement, stated).at_most(1.0))
        .claim(
            Claim::control("b-8-3-no-factor", format!("{by_band_statement}, with ℓ = 0"), without)
                .at_most(1.0),
        )
        .table(
            Table::of("norms", "One row for each embedding and number of modes.", &rows)
                .exact("proposition", "the statement", |row| &row.1.part)
                .exact("measure", "the kernel's measure", |row| row.0.measure)
                .exact("embedding", "its two spaces, each with its index", |row| &row.1.label)
                .exact("claimed", "false for a control", |row| row.1.claimed)
                .exact("modes", "m", |row| row.2.0)
                .number(
                    "norm",
                    "the operator norm on the first m modes; for B.7, over the proof's constant",
                    Accuracy::Digits(3),
                    |row| *row.2.1,
                ),
        )
        .table(
            Table::of("bands", "One row for each bandwidth of B.8(3).", &by_band)
                .exact("band", "S", |row| row.0)
                .number(
                    "constant",
                    "the norm of ℋ^(1/2) → H¹ over (π/S)^(1/4) √(1 + S²)",
                    Accuracy::Digits(3),
                    |row| *row.1,
                ),
        )
        .figure(
            "The norm of each claimed embedding levels off as modes are added, slowly in the Sobolev case. \
             Each control keeps growing.",
            figure,
        ))
}
