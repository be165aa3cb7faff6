//! Lemma 6: bias and variance at any penalty.
//!
//! **Statement.** With probability 1 − 3δ, the error at any λ is at most a constant times the sum of a
//! bias term and a sampling term (19). As printed, both terms carry the factor `‖f*‖_φ`.
//!
//! **Set-up.** The circle has the uniform measure and s = 1, and the noise is Gaussian with variance 1.
//! One target is multiplied by c → 0. The 1 − 3δ quantile of the error is divided by each bound, with
//! constant 1. At c = 0 the printed bound is 0, but the fit of pure noise is not. The corrected bound is
//! what the proof of Lemma B.3 gives up to (52), where the noise terms lack that factor: see the errata.

use anyhow::{Result, ensure};
use rflab_core::statistics::{Estimate, largest, quantile, smallest};
use rflab_figures::Figure;
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Table, Verdict};
use rflab_regression::circle::Circle;
use rflab_regression::ridge::{Errors, Target, Task, Torus};
use rflab_regression::scales::Index;
use serde::Deserialize;

use super::laws::{curves, log_slope};

rflab_lab::experiment!(old "krr-lemma-6", "lemma_6");

const TORUS: Torus = Torus { circle: Circle { k: 0, s: 1.0 }, dim: 1 };
const OCTAVES: usize = 12;
const SCALES: [f64; 5] = [1.0, 1e-1, 1e-2, 1e-3, 1e-4];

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

/// The bounds for one λ and one multiple of the target.
#[derive(Clone)]
struct Row {
    place: usize,
    lambda: f64,
    scale: f64,
    printed: f64,
    corrected: f64,
    /// The corrected bound, had the effective dimension been 1.
    flat: f64,
}

fn bounds(settings: &Settings) -> Vec<Vec<Row>> {
    let (n, delta) = (settings.n as f64, settings.delta);
    let embedding = TORUS.circle.symbol_sum(|mu| mu.powf(settings.psi_power));
    let rows = |(place, &lambda): (usize, &f64)| {
        let (phi, psi) = (lambda.powf(settings.phi_power), lambda.powf(settings.psi_power));
        let dimension = TORUS.circle.symbol_sum(|mu| mu / (mu + lambda));
        let row = |scale: f64| {
            let norm = scale * (OCTAVES as f64).sqrt();
            // Here s(n) = n, so s⁻¹(1/ψ) = 1/ψ.
            let printed = norm * (embedding * (2.0 / delta).ln() / n * (1.0 / n + phi + 1.0) / psi).sqrt();
            let sampling = |dimension: f64| {
                -delta.ln() * ((dimension + embedding * (norm * norm * phi + 1.0 / n) / psi) / n).sqrt()
            };
            let bias = norm * phi.sqrt();
            Row {
                place,
                lambda,
                scale,
                printed: bias + printed,
                corrected: bias + sampling(dimension),
                flat: bias + sampling(1.0),
            }
        };
        SCALES.map(row).to_vec()
    };
    settings.lambdas.iter().enumerate().map(rows).collect()
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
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
    let records: Vec<Vec<Errors>> =
        lab.trials("errors", &[n], *seeds, |n, stream| Ok(task.errors(**n, 1.0, lambdas, stream)?)).flat()?;

    let error = |sample: &[&Vec<Errors>], place: usize, scale: f64| {
        quantile(
            &sample.iter().map(|errors| errors[place].risk(scale).sqrt()).collect::<Vec<_>>(),
            1.0 - 3.0 * delta,
        )
    };
    let groups = bounds(settings);
    let (rows, all) = (groups.concat(), records.iter().collect::<Vec<_>>());
    let worst = |bound: fn(&Row) -> f64| {
        Estimate::bootstrap(&records, |sample| {
            largest(rows.iter().map(|row| error(sample, row.place, row.scale) / bound(row)))
        })
    };
    let growth = Estimate::bootstrap(&records, |sample| {
        let slope = |rows: &Vec<Row>| {
            log_slope(
                rows[2..]
                    .iter()
                    .map(|row| (1.0 / row.scale, error(sample, row.place, row.scale) / row.printed)),
            )
        };
        smallest(groups.iter().map(slope))
    });
    let of_noise = Estimate::bootstrap(&records, |sample| {
        smallest((0..lambdas.len()).map(|place| error(sample, place, 0.0)))
    });
    let claims = [
        Claim::paper(
            "zero-target",
            "for the target 0, (19) makes the error 0: its 1 − 3δ quantile, least over λ",
            of_noise,
        )
        .at_most(0.0)
        .expecting(Verdict::Refuted),
        Claim::paper(
            "small-target",
            "error over (19) stays bounded as c → 0: its slope in 1/c, least over λ",
            growth,
        )
        .at_most(0.0)
        .expecting(Verdict::Refuted),
        Claim::corrected(
            "noise-apart",
            "error over the bound whose noise terms lack the target's norm, largest over c and λ",
            worst(|row| row.corrected),
        )
        .at_most(1.0),
        Claim::control(
            "no-dimension",
            "the same with 1 in place of the effective dimension",
            worst(|row| row.flat),
        )
        .at_most(1.0),
    ];

    let measured = |row: &Row| error(&all, row.place, row.scale);
    let table =
        Table::of("bounds", "The error and its bounds, for one λ and one multiple of the target.", &rows)
            .exact("lambda", "the penalty", |row| row.lambda)
            .exact("scale", "the factor c of the target", |row| row.scale)
            .number("error", "the 1 − 3δ quantile of the L² error", Digits(4), measured)
            .number("printed_bound", "(19), with constant 1", Digits(4), |row| row.printed)
            .number("corrected_bound", "the corrected bound, with constant 1", Digits(4), |row| {
                row.corrected
            });
    let panel = |title, bound: fn(&Row) -> f64| {
        curves(
            [title, "factor c of the target", "error / bound"],
            &groups,
            |row| format!("λ = {}", row.lambda),
            |row| (row.scale, measured(row) / bound(row)),
        )
    };
    let figure = Figure::new("KRR Lemma 6")
        .panel(panel("As printed", |row| row.printed))
        .panel(panel("Corrected", |row| row.corrected));
    Ok(Findings::new()
        .claims(claims)
        .table(table)
        .figure("As the target shrinks, the printed bound shrinks with it, but the error does not.", figure))
}
