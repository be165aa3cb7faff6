//! B.1, B.2, C.1, E.1 and E.2: inequalities whose constants are explicit.

use anyhow::{Result, ensure};
use rflab_core::random::Stream;
use rflab_core::statistics::{Estimate, largest};
use rflab_figures::{Axis, Panel, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Table};
use rflab_regression::circle::{Circle, Mercer};
use rflab_regression::scales::{Index, squared_bias, squared_norm};
use serde::{Deserialize, Serialize};

/// Each step's name, whether it is the paper's, and what its left side is.
const STEPS: [(&str, bool, &str); 7] = [
    ("B.1", true, "the worst squared bias in L²"),
    ("B.2", true, "the worst squared bias at a point"),
    ("C.1", true, "the largest tail Σ μᵢ eᵢ² from the first μₙ ≤ λ on, which bounds the squared width,"),
    ("E.1", true, "the ψ′-norm of drawn functions"),
    ("E.2", true, "the largest leverage"),
    ("B.1-saturated", false, "B.1's left side for φ = t^2.5, which breaks Assumption 2,"),
    ("E.1-convex", false, "E.1's left side for ψ′ = t^−0.5, which breaks concavity,"),
];
const LAMBDAS: [f64; 7] = [1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4];

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub k: u32,
    phi_power: f64,
    pub psi_power: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    k: u32,
    lambda: f64,
    /// Left side over right side, in the order of `STEPS`.
    ratios: [f64; 7],
}

impl Case {
    pub fn circle(self) -> Circle {
        Circle { k: self.k, s: 1.0 }
    }

    pub fn ratios(self, count: usize, draws: usize, stream: &mut Stream) -> Result<Vec<Row>> {
        let pairs = Mercer::new(self.circle(), count)?;
        let (alpha, mus) = (self.circle().embedding_exponent(), &pairs.values);
        let is_admissible = alpha < self.psi_power && self.psi_power < self.phi_power && self.phi_power < 1.0;
        ensure!(
            is_admissible,
            "for k = {}, Assumption 1 needs {alpha} < `psi_power` < `phi_power` < 1",
            self.k
        );
        let (phi, psi) = (Index::power(self.phi_power), Index::power(self.psi_power));
        let embedding = pairs.supremum(|_, mu| psi.at(mu));
        let row = |lambda: f64| {
            let bias =
                |phi: Index| largest(mus.iter().map(|&mu| squared_bias(mu, lambda, phi))) / phi.at(lambda);
            let first = mus.partition_point(|&mu| mu > lambda).clamp(1, count - 1);
            let tail = pairs.supremum(|i, mu| if i > first { mu } else { 0.0 });
            let [concave, convex] = interpolation(&mus[..=first], [psi.power, -0.5], draws, stream);
            let ratios = [
                bias(phi),
                pairs.supremum(|_, mu| squared_bias(mu, lambda, phi)) * psi.at(lambda)
                    / (embedding * phi.at(lambda)),
                tail * psi.at(mus[first]) / (embedding * mus[first]),
                concave,
                pairs.supremum(|_, mu| mu / (mu + lambda)) * psi.at(lambda) / embedding,
                bias(Index::power(2.5)),
                convex,
            ];
            Row { k: self.k, lambda, ratios }
        };
        Ok(LAMBDAS.map(row).to_vec())
    }
}

/// The largest ratio in E.1 for two powers ψ′, over random functions with these eigenvalues.
fn interpolation(mus: &[f64], powers: [f64; 2], draws: usize, stream: &mut Stream) -> [f64; 2] {
    let mut worst = [0.0; 2];
    for _ in 0..draws {
        // E.1 is an equality at each eigenfunction. The first and two later ones come close to that.
        let mut later = || mus[1 + stream.index(mus.len() - 1)];
        let chosen = [mus[0], later(), later()];
        let coefficients = chosen.map(|mu| mu.sqrt() * stream.between(0.1, 1.0));
        let norm = |power: f64| squared_norm(&coefficients, &chosen, |mu| libm::pow(mu, power));
        for (worst, power) in worst.iter_mut().zip(powers) {
            *worst =
                largest([*worst, norm(power) / norm(1.0) / libm::pow(norm(0.0) / norm(1.0), 1.0 - power)]);
        }
    }
    worst
}

pub fn reduce(findings: Findings, rows: &[Row]) -> (Findings, Panel) {
    let mut table =
        Table::of("inequalities", "Left sides over right sides, for one measure and one λ.", rows)
            .exact("k", "half the order of the density's zero", |row| row.k)
            .exact("lambda", "the penalty; E.1 draws from the eigenfunctions down to this level", |row| {
                row.lambda
            });
    let mut panel = Panel::new(
        "Explicit inequalities, worst over the measures",
        Axis::log("λ"),
        Axis::log("left side / right side"),
    );
    let mut claims = Vec::new();
    for (step, (label, is_paper, left)) in STEPS.into_iter().enumerate() {
        let name = label.to_lowercase().replace('.', "-");
        let worst = |lambda: Option<f64>| {
            largest(
                rows.iter()
                    .filter(|row| lambda.is_none_or(|only| only == row.lambda))
                    .map(|row| row.ratios[step]),
            )
        };
        let (statement, measured) =
            (format!("{label}: {left} over its bound, at worst"), Estimate::relative(worst(None), 1e-8));
        claims.push(
            if is_paper {
                Claim::paper(&name, statement, measured)
            } else {
                Claim::control(&name, statement, measured)
            }
            .at_most(1.0),
        );
        table = table.number(&name.replace('-', "_"), &format!("the ratio in {label}"), Digits(3), |row| {
            row.ratios[step]
        });
        if is_paper {
            panel = panel.series(Series::dots(label, LAMBDAS.map(|lambda| (lambda, worst(Some(lambda))))));
        }
    }
    (
        findings.claims(claims).table(table),
        panel.series(Series::law("bound", LAMBDAS.map(|lambda| (lambda, 1.0)))),
    )
}
