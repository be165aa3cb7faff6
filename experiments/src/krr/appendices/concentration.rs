//! The concentration step of B.3: ‖(C + λ)^(−1/2) (C − C_D) (C + λ)^(−1/2)‖ ≤ 2/3.

use std::f64::consts::E;

use anyhow::{Result, ensure};
use rflab_core::statistics::{Estimate, largest, median};
use rflab_figures::{Axis, Panel, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Table, Trials};
use rflab_regression::circle::Circle;
use rflab_regression::ridge::covariance_deviation;
use serde::{Deserialize, Serialize};

const CIRCLE: Circle = Circle { k: 0, s: 1.0 };
const BOUND: f64 = 2.0 / 3.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    lambdas: Vec<f64>,
    psi_power: f64,
    delta: f64,
    seeds: usize,
}

#[derive(Serialize)]
pub struct Sample {
    lambda: f64,
    n: usize,
}

impl Settings {
    /// For each λ: half as many points as the effective dimension, the proof's threshold, and their geometric mean.
    pub fn trials(&self, lab: &Lab) -> Result<(Vec<Sample>, Trials<f64>)> {
        ensure!(
            (0.55..=0.8).contains(&self.psi_power),
            "the concentration's `psi_power` must lie between 0.55 and 0.8"
        );
        ensure!((1e-4..0.4).contains(&self.delta), "`delta` must lie between 0.0001 and 0.4");
        ensure!(
            self.lambdas.iter().all(|lambda| (1e-5..=0.3).contains(lambda)),
            "`lambdas` must lie between 1e-5 and 0.3"
        );
        let embedding = CIRCLE.symbol_sum(|mu| libm::pow(mu, self.psi_power));
        let sizes = |&lambda: &f64| {
            let dimension = CIRCLE.symbol_sum(|mu| mu / (mu + lambda));
            let logarithms = -libm::log(self.delta) * libm::log(2.0 * E * dimension * (1.0 + lambda));
            let threshold = 8.0 * logarithms * embedding / libm::pow(lambda, self.psi_power);
            [dimension / 2.0, (dimension * threshold / 2.0).sqrt(), threshold]
                .map(|n| Sample { lambda, n: n.ceil() as usize })
        };
        let samples: Vec<Sample> = self.lambdas.iter().flat_map(sizes).collect();
        let trials = lab.trials("concentration", &samples, self.seeds, |sample, stream| {
            Ok(covariance_deviation(CIRCLE.s, sample.lambda, CIRCLE.draw(sample.n, stream))?)
        });
        Ok((samples, trials))
    }

    pub fn reduce(
        &self,
        findings: Findings,
        samples: &[Sample],
        deviations: &[Vec<f64>],
    ) -> (Findings, Panel) {
        let at = |place: usize| deviations.iter().skip(place).step_by(3);
        let failures = |place: usize| {
            let chances =
                at(place).map(|norms| Estimate::probability(norms.iter().map(|&norm| norm > BOUND)));
            crate::krr::laws::hull(chances)
        };
        let claims = [
            Claim::paper(
                "b-3",
                "B.3: at the threshold for n, the chance that the deviation exceeds 2/3, for every λ",
                failures(2),
            ),
            Claim::control(
                "b-3-few-points",
                "the same with half as many points as the effective dimension",
                failures(0),
            ),
        ];
        let rows: Vec<(&Sample, &Vec<f64>)> = samples.iter().zip(deviations).collect();
        let table = Table::of(
            "concentration",
            "The weighted deviation of the sample covariance, for one λ and one n.",
            &rows,
        )
        .exact("lambda", "the penalty", |row| row.0.lambda)
        .exact("n", "the number of points; the last for each λ is the proof's threshold", |row| row.0.n)
        .number("median", "the median over seeds", Digits(2), |row| median(row.1))
        .number("largest", "the largest over seeds", Digits(2), |row| largest(row.1.iter().copied()));
        let curve = |rows: &[(&Sample, &Vec<f64>)]| {
            Series::dots(
                format!("λ = {}", rows[0].0.lambda),
                rows.iter().map(|row| (row.0.n as f64, median(row.1))),
            )
        };
        let panel = Panel::new(
            "B.3, up to its threshold for n",
            Axis::log("points n"),
            Axis::log("median deviation"),
        );
        let panel = rows
            .chunks(3)
            .map(curve)
            .fold(panel, Panel::series)
            .series(Series::law("2/3", samples.iter().map(|sample| (sample.n as f64, BOUND))));
        let worst = largest(at(2).flatten().copied());
        let findings = findings.claims(claims.map(|claim| claim.at_most(2.0 * self.delta))).table(table);
        (
            findings.remark(format!(
                "At B.3's threshold the largest deviation is {worst:.2}, where 2/3 is allowed."
            )),
            panel,
        )
    }
}
