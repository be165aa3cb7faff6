//! Propositions B.4, B.7 and B.8: the kernel's scale among Fourier and Sobolev spaces.
//!
//! **Statement.** The RKHS of the uniform measure is the space of bandlimited functions, with the norm
//! (S/π)^(d/2) ‖F‖ (B.4). The Fourier class of weight exp(κ|w|ᵃ) lies in ℋ^σ of the kernel with the rate κ̄,
//! for σ = κ/κ̄ (B.7). For a Sobolev kernel of order s, ℋ^(ν/s) is H^ν with an equivalent norm. For the
//! other kernels, every ℋ^θ with θ > 0 lies in every Sobolev space (B.8).
//!
//! **Set-up.** Nothing is random, and d = 1. Each embedding is restricted to the first m eigenfunctions,
//! and its operator norm is followed as m grows. It is bounded if the increments add up, so we compare
//! the last increment with the first value; an index beyond the proposition's makes it the larger. This
//! tells a power of m from no growth, but could not see a logarithm. For B.7 the interpolation in the
//! proof gives the constant. For B.4 we take F = sinc²(Sx/2), whose norm is known, and widen the domain
//! until it stands for the whole line.

mod whole_line;

use std::f64::consts::{PI, TAU};

use rflab_core::dense::singular_values;
use rflab_features::{Ball, Integrability, Norm, Polynomials, Sobolev};
use rflab_lab::prelude::*;
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure};

use super::{check_sizes, laws, typeset};

experiment!("rfm-embeddings", "embeddings");

const STRONG: [Sobolev; 3] = [
    Sobolev::hilbert(1.5),
    Sobolev { t: 1.0, p: Integrability::Infinite },
    Sobolev { t: 2.0, p: Integrability::One },
];

/// The rounding error of an operator norm.
const ROUNDING: f64 = 1e-4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    kernels: Vec<Case>,
    radii: Vec<f64>,
    bands: Vec<f64>,
}

#[derive(Record, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The kernel's measure.
    measure: Measure,
    /// The frequency at which it is cut.
    cut_off: f64,
    #[column(skip)]
    modes: Vec<usize>,
}

/// One row for each embedding and number of modes.
#[derive(Record, Serialize, Deserialize)]
struct Embedding {
    /// The statement.
    proposition: String,
    /// Its two spaces, each with its index.
    embedding: String,
    /// Whether the paper claims it. The others are controls.
    claimed: bool,
    /// The number m of modes.
    modes: usize,
    /// The operator norm on the first m modes; for B.7, over the proof's constant.
    #[column(digits = 3)]
    norm: f64,
}

type Norms<'a> = Rows<&'a Case, Embedding>;

#[derive(Record)]
struct Band {
    /// The bandwidth S.
    band: f64,
}

/// One row for each bandwidth of B.8(3).
#[derive(Record, Serialize, Deserialize)]
struct Constant {
    /// The norm of ℋ^(1/2) → H¹ over (π/S)^(1/4) √(1 + S²).
    #[column(digits = 3)]
    constant: f64,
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
    let mut follow = |part: &str, name: String, claimed, norm: &dyn Fn(usize) -> Result<f64>| -> Result<()> {
        for &modes in modes {
            all.push(Embedding {
                proposition: part.into(),
                embedding: name.clone(),
                claimed,
                modes,
                norm: norm(modes)?,
            });
        }
        Ok(())
    };
    if let Measure::Sobolev { s } = measure {
        for (nu, index, claimed) in
            [(s / 4.0, 0.25, true), (s / 2.0, 0.5, true), (s, 1.0, true), (s, 0.5, false)]
        {
            let norm = Norm::new(&space, Sobolev::hilbert(nu))?;
            follow("B.8(1)", format!("ℋ^{{{index}}} → H^{{{nu}}}"), claimed, &|m| {
                Ok(norm.worst(&ball(m, index))?)
            })?;
            if claimed {
                follow("B.8(1)", format!("H^{{{nu}}} → ℋ^{{{index}}}"), true, &|m| {
                    Ok(singular_values(norm.image(&ball(m, index)).matrix().as_ref())?[m - 1].recip())
                })?;
            }
        }
        return Ok(all);
    }
    let part = if matches!(measure, Measure::Uniform { .. }) { "B.8(3)" } else { "B.8(2)" };
    for (norm, index) in STRONG.map(|norm| (norm, 0.5)).into_iter().chain([(STRONG[0], 0.0)]) {
        let prepared = Norm::new(&space, norm)?;
        follow(part, format!("ℋ^{{{index}}} → {}", typeset(norm)), index > 0.0, &|m| {
            Ok(prepared.worst(&ball(m, index))?)
        })?;
    }
    if let Measure::Exponential { kappa, a } = measure {
        for (sigma, index) in [(0.25, 0.25), (0.5, 0.5), (0.75, 0.75), (0.5, 0.75)] {
            let weight = Measure::Exponential { kappa: sigma * kappa, a };
            let class = space.to_modes(
                &operator,
                &space.fourier_ball(operator.grid().axis(), |w| weight.profile(w).sqrt()),
            );
            let constant = (operator.density(&[0.0]) * TAU).powf(-index / 2.0);
            follow("B.7", format!("ℱ_{{σ = {sigma}}} → ℋ^{{{index}}}"), sigma == index, &|m| {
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

fn by_embedding<'a>(rows: &Norms<'a>) -> Vec<Norms<'a>> {
    rows.group_by(|row| (row.case.measure, row.case.cut_off, row.embedding.clone()))
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let Settings { kernels, radii, bands } = settings;
    let in_range = bands.len() > 1 && bands.iter().all(|band| (0.1..=256.0).contains(band));
    ensure!(in_range, "`bands` needs two values between 0.1 and 256");
    let rows = lab.each("norms", kernels, |case| embeddings(case))?;
    let bands = bands.iter().map(|&band| Band { band });
    let constants =
        lab.each("bands", bands, |case| Ok([Constant { constant: over_band_factor(case.band)? }]))?;
    whole_line::run(radii, lab)?;

    lab.about("Proposition B.7");
    let last_norms = |claimed: bool| -> Measured {
        let chosen = by_embedding(&rows.filter(|row| row.proposition == "B.7" && row.claimed == claimed));
        chosen.iter().map(|rows| rows[rows.len() - 1].norm).collect()
    };
    if rows.iter().any(|row| row.proposition == "B.7") {
        let what = "the norm of each embedding over the proof's constant, up to rounding";
        lab.paper("b-7", what, last_norms(true)).at_most(1.0 + ROUNDING).bound();
        let beyond = Estimate::exact(last_norms(false).hull().low);
        let statement = format!("{what}, at its least, for an index above κ/κ̄");
        lab.control("b-7-higher-index", statement, beyond).at_most(1.0 + ROUNDING);
        lab.summary(format!(
            "In d = 1 the embeddings have {} times the norm that the proof allows.",
            last_norms(true).span(2)
        ));
    } else {
        lab.summary("No kernel of this run has an exponential density.");
    }

    lab.about("Proposition B.8");
    let parts = rows.filter(|row| row.proposition != "B.7");
    for part in parts.group_by(|row| row.proposition.clone()) {
        let increments = |claimed: bool, norm: fn(&Row<&Case, Embedding>) -> f64| -> Measured {
            let chosen = by_embedding(&part.filter(|row| row.claimed == claimed));
            chosen.iter().map(|rows| last_increment(&rows.values(norm))).collect()
        };
        let name = part[0].proposition.to_lowercase().replace(['.', '('], "-").replace(')', "");
        let what = format!(
            "{}: the last increment of each embedding's norm over its first value",
            part[0].proposition
        );
        lab.paper(&name, &what, increments(true, |row| row.norm))
            .at_most(1.0)
            .stand_in("growth like m, the loss of one derivative", increments(true, |row| row.modes as f64));
        let beyond = Estimate::exact(increments(false, |row| row.norm).hull().low);
        lab.control(
            format!("{name}-lower-index"),
            format!("{what}, at its least, from too low an index"),
            beyond,
        )
        .at_most(1.0);
    }
    let increment = |power: i32| {
        Estimate::exact(last_increment(
            &constants.values(|row| row.constant * row.case.band.hypot(1.0).powi(power)),
        ))
    };
    let statement =
        "B.8(3): as S grows, the last increment of the constant of ℋ^(1/2) → H¹ over its first value";
    lab.paper("b-8-3-band", statement, increment(0))
        .at_most(1.0)
        .stand_in("one more power of S", increment(1));
    let last_steps: Measured = by_embedding(&parts.filter(|row| row.claimed))
        .iter()
        .map(|rows| rows[rows.len() - 1].norm / rows[rows.len() - 2].norm)
        .collect();
    lab.summary(format!(
        "In d = 1 each embedding's norm levels off as modes are added: the last step multiplies it by at most {}. A \
         logarithmic growth could not be seen.",
        rounded_up(last_steps.hull().high, 3)
    ));

    let groups = rows.group_by(|row| (row.case.measure, row.proposition.clone()));
    let (fourier, sobolev): (Vec<_>, Vec<_>) = groups.iter().partition(|rows| rows[0].proposition == "B.7");
    lab.figure(
        "Proposition B.8. The norm of each claimed embedding levels off as modes are added, slowly in the Sobolev case. Each \
         control keeps growing.",
        panels(sobolev.into_iter().map(|rows| panel(rows, Axis::log("norm of the embedding")))),
    );
    let under_bound = |rows: &Norms| {
        let ends = [&rows[0], &rows[rows.len() - 1]].map(|row| (row.modes as f64, 1.0));
        panel(&rows.filter(|row| row.claimed), Axis::linear("norm over the proof's constant"))
            .series(Series::bound("the proof's constant", ends))
    };
    if !fourier.is_empty() {
        let caption =
            "Proposition B.7. With the index σ = κ/κ̄, the norm stays just under the proof's constant.";
        lab.further_figure("b-7", caption, panels(fourier.into_iter().map(under_bound)));
    }
    Ok(())
}

fn panel(rows: &Norms, y: Axis) -> Panel {
    let title = format!("{}: {}", rows[0].proposition, laws::label(rows.case().measure));
    let label = |row: &Row<&Case, Embedding>| {
        format!("{}${}$", if row.claimed { "" } else { "control: " }, row.embedding)
    };
    rows.plot(Panel::new(title, Axis::log("modes $m$"), y), label, |row| row.modes as f64, |row| row.norm)
}
