//! Lemma 6: bias and variance at any penalty.
//!
//! **Statement.** With probability 1 − 3δ, the error at any λ is at most a constant times the sum of a
//! bias term and a sampling term (19). As printed, both terms carry the factor `‖f*‖_φ`.
//!
//! **Set-up.** The circle has the uniform measure and s = 1, and the noise is Gaussian with variance 1.
//! One target is multiplied by c → 0. For each λ and c, the 1 − 3δ quantile of the error is divided by
//! each bound, with constant 1. At c = 0 the printed bound is 0, but the fit of pure noise is not. The
//! repaired bound is what the proof of Lemma B.3 gives up to (52), for n above its threshold: see the errata.
//! The control has Cauchy noise, against Assumption 5.

use rflab_core::statistics::quantile;
use rflab_lab::prelude::*;
use rflab_regression::circle::Circle;
use rflab_regression::ridge::{Errors, Target, Task, Torus};
use rflab_regression::scales::Index;

use super::appendices::threshold;
use super::laws::{RESOLUTION, difference};

experiment!("krr-lemma-6", "lemma_6");

const TORUS: Torus = Torus { circle: Circle { k: 0, s: 1.0 }, dim: 1 };
const OCTAVES: usize = 12;
const SCALES: [f64; 6] = [1.0, 1e-1, 1e-2, 1e-3, 1e-4, 0.0];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    n: usize,
    lambdas: Vec<f64>,
    phi_power: f64,
    psi_power: f64,
    delta: f64,
    seeds: usize,
}

#[derive(Record)]
struct Noise {
    /// The distribution of the noise.
    noise: &'static str,
    #[column(skip)]
    draw: fn(&mut Stream) -> f64,
}

#[derive(Serialize, Deserialize)]
struct Fit {
    lambda: f64,
    scale: f64,
    error: f64,
}

/// The error and its bounds, for one noise, one λ and one multiple of the target.
#[derive(Record)]
struct Bounds {
    /// The distribution of the noise.
    noise: &'static str,
    /// The penalty.
    lambda: f64,
    /// The least n of Lemma B.3 for it.
    #[column(digits = 3)]
    threshold: f64,
    /// The factor c of the target.
    scale: f64,
    /// The 1 − 3δ quantile of the L² error.
    #[column(digits = 4)]
    error: Estimate,
    /// (19), with constant 1.
    #[column(digits = 4)]
    printed_bound: f64,
    /// The repaired bound, with constant 1.
    #[column(digits = 4)]
    corrected_bound: f64,
}

fn bounds(settings: &Settings, fits: &Rows<Noise, Fit>) -> Bounds {
    let (n, delta, Fit { lambda, scale, .. }) = (settings.n as f64, settings.delta, &*fits[0]);
    let (phi, psi) = (lambda.powf(settings.phi_power), lambda.powf(settings.psi_power));
    let embedding = TORUS.circle.symbol_sum(|mu| mu.powf(settings.psi_power));
    let dimension = TORUS.circle.symbol_sum(|mu| mu / (mu + lambda));
    // Each octave adds 1 to the squared norm. Here s(n) = n, so s⁻¹(1/ψ) = 1/ψ.
    let norm = scale * (OCTAVES as f64).sqrt();
    let printed = norm * (embedding * (2.0 / delta).ln() / n * (1.0 / n + phi + 1.0) / psi).sqrt();
    let corrected = -delta.ln() * ((dimension + embedding * (norm * norm * phi + 1.0 / n) / psi) / n).sqrt();
    let high_quantile =
        |errors: &[&f64]| quantile(&errors.iter().copied().copied().collect_vec(), 1.0 - 3.0 * delta);
    Bounds {
        noise: fits.case().noise,
        lambda: *lambda,
        threshold: threshold(*lambda, settings.psi_power, delta),
        scale: *scale,
        error: Estimate::bootstrap(&fits.values(|fit| fit.error), high_quantile),
        printed_bound: norm * phi.sqrt() + printed,
        corrected_bound: norm * phi.sqrt() + corrected,
    }
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let Settings { n, lambdas, phi_power, psi_power, delta, seeds } = settings;
    ensure!(
        0.5 < *psi_power && psi_power < phi_power && *phi_power < 1.0,
        "Assumption 1 needs 1/2 < `psi_power` < `phi_power` < 1"
    );
    ensure!(
        *seeds >= 20 && *n >= 1000,
        "a quantile needs 20 `seeds` at least, and the bounds an `n` of 1000"
    );
    ensure!((1e-4..0.3).contains(delta), "`delta` must lie between 0.0001 and 0.3");
    ensure!(
        lambdas.iter().all(|lambda| (1e-6..=1.0).contains(lambda)),
        "`lambdas` must lie between 1e-6 and 1"
    );
    let task = Task::new(TORUS, Target::new(TORUS, Index::power(*phi_power), OCTAVES)?);
    let noises = [
        Noise { noise: "Gaussian", draw: Stream::normal },
        Noise { noise: "Cauchy", draw: |stream| stream.normal() / stream.normal() },
    ];
    let fits = lab.unlisted_trials("errors", noises, *seeds, |noise, stream| {
        let errors = lambdas.iter().zip(task.errors(*n, noise.draw, lambdas, stream)?);
        let fit = |((&lambda, errors), scale): ((_, Errors), f64)| Fit {
            lambda,
            scale,
            error: errors.risk(scale).sqrt(),
        };
        Ok(iproduct!(errors, SCALES).map(fit).collect_vec())
    })?;
    let groups = fits.group_by(|fit| (fit.case.noise, fit.lambda, fit.scale));
    let rows = groups.iter().map(|fits| bounds(settings, fits)).collect_vec();
    let (gaussian, cauchy) = rows.split_at(rows.len() / 2);
    let by_lambda = || gaussian.chunks(SCALES.len());
    let over = |row: &Bounds, bound: f64| row.error.map(|error| error / bound);

    let of_noise: Measured = by_lambda().map(|rows| rows[5].error).collect();
    lab.paper(
        "zero-target",
        "for the target 0, (19) makes the error 0: its 1 − 3δ quantile, for each λ",
        of_noise,
    )
    .at_most(0.0)
    .expecting(Verdict::Refuted);
    let growth = by_lambda().map(|rows| {
        let [larger, smaller] = [&rows[3], &rows[4]].map(|row| over(row, row.printed_bound).map(f64::log10));
        difference(smaller, larger)
    });
    let statement = "the error over (19) stays bounded as c → 0: its exponent in 1/c, for each λ";
    lab.paper("small-target", statement, growth.collect::<Measured>())
        .at_most(RESOLUTION)
        .expecting(Verdict::Refuted);
    let repaired =
        |rows: &[Bounds]| rows.iter().map(|row| over(row, row.corrected_bound)).collect::<Measured>();
    let statement = "the error over the bound whose noise terms lack the target's norm, for each c and λ";
    lab.corrected("noise-apart", statement, repaired(gaussian)).at_most(1.0).bound();
    lab.control("cauchy", "the same with Cauchy noise", repaired(cauchy)).at_most(1.0);
    lab.summary("Its bound is 0 for the target 0, whose error is not. It holds with noise terms that lack the target's norm.");
    let below = by_lambda().filter(|rows| (*n as f64) < rows[0].threshold).count();
    lab.remark(format!(
        "The error is {} times the repaired bound. For {below} of the {} penalties, n is under B.3's threshold.",
        repaired(gaussian).span(2),
        lambdas.len()
    ));

    let panel = |title, bound: fn(&Bounds) -> f64| {
        let panel = Panel::new(title, Axis::log("factor $c$ of the target"), Axis::log("error / bound"));
        let series = |rows: &[Bounds]| {
            let points = rows[..5].iter().map(|row| (row.scale, row.error.value / bound(row)));
            Series::dots(format!(r"$\lambda = {:e}$", rows[0].lambda), points)
        };
        by_lambda().map(series).fold(panel, Panel::series)
    };
    let printed = panel("As printed", |row| row.printed_bound).series(Series::slope("$1/c$", -1.0));
    let repaired = panel("Repaired", |row| row.corrected_bound)
        .series(Series::bound("bound", [(1e-4, 1.0), (1.0, 1.0)]));
    let caption = format!(
        "As the target shrinks, the printed bound shrinks with it, but the error does not. Here n = {n}."
    );
    lab.figure(caption, panels([printed, repaired]));
    lab.table("bounds", &rows);
    Ok(())
}
