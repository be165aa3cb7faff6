//! The concentration step of B.3: ‖(C + λ)^(−1/2) (C − C_D) (C + λ)^(−1/2)‖ ≤ 2/3.

use std::f64::consts::E;

use rflab_lab::prelude::*;
use rflab_regression::circle::Circle;
use rflab_regression::ridge::covariance_deviation;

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

#[derive(Record)]
pub struct Sample {
    /// The penalty.
    lambda: f64,
    /// few: half the effective dimension. threshold: the proof's. between: their geometric mean.
    size: &'static str,
    /// The number of points.
    n: usize,
}

/// One sample.
#[derive(Record, Serialize, Deserialize)]
pub struct Deviation {
    /// The weighted deviation of its covariance.
    #[column(digits = 2)]
    deviation: f64,
}

fn effective_dimension(lambda: f64) -> f64 {
    CIRCLE.symbol_sum(|mu| mu / (mu + lambda))
}

/// The least n of B.3, for s = 1 and the uniform measure: 8 log(1/δ) A² log(2e N(λ)(1 + λ)) / ψ′(λ).
pub fn threshold(lambda: f64, psi_power: f64, delta: f64) -> f64 {
    let logarithms = -libm::log(delta) * libm::log(2.0 * E * effective_dimension(lambda) * (1.0 + lambda));
    8.0 * logarithms * CIRCLE.symbol_sum(|mu| libm::pow(mu / lambda, psi_power))
}

impl Settings {
    pub fn measure(&self, lab: &mut Lab) -> Result<Rows<Sample, Deviation>> {
        let &Self { ref lambdas, psi_power, delta, seeds } = self;
        ensure!(
            (0.55..=0.8).contains(&psi_power),
            "the concentration's `psi_power` must lie between 0.55 and 0.8"
        );
        ensure!((1e-4..0.4).contains(&delta), "`delta` must lie between 0.0001 and 0.4");
        ensure!(
            lambdas.iter().all(|lambda| (1e-5..=0.3).contains(lambda)),
            "`lambdas` must lie between 1e-5 and 0.3"
        );
        let samples = lambdas.iter().flat_map(|&lambda| {
            let (few, enough) = (effective_dimension(lambda) / 2.0, threshold(lambda, psi_power, delta));
            [("few", few), ("between", (few * enough).sqrt()), ("threshold", enough)]
                .map(|(size, n)| Sample { lambda, size, n: n.ceil() as usize })
        });
        lab.trials("concentration", samples, seeds, |sample, stream| {
            Ok([Deviation {
                deviation: covariance_deviation(CIRCLE.s, sample.lambda, CIRCLE.draw(sample.n, stream))?,
            }])
        })
    }

    pub fn claim(&self, rows: &Rows<Sample, Deviation>, lab: &mut Lab) -> Panel {
        let [few, enough] = ["few", "threshold"].map(|size| rows.filter(|row| row.case.size == size));
        lab.about("Lemma B.3");
        let statement = "at the threshold for n, the probability that the deviation exceeds 2/3, for each λ";
        lab.paper("b-3", statement, enough.probability(|row| row.deviation > BOUND))
            .at_most(2.0 * self.delta)
            .stand_in("deviations 5 times larger", enough.probability(|row| 5.0 * row.deviation > BOUND));
        let statement = "the same with half as many points as the effective dimension";
        lab.control("b-3-few-points", statement, few.probability(|row| row.deviation > BOUND))
            .at_most(2.0 * self.delta);
        lab.summary(format!(
            "Only its concentration step is tested: at its threshold for n the deviation is {} at most, where 2/3 is allowed.",
            rounded(enough.largest(|row| row.deviation), 2)
        ));

        let n = |row: &Row<Sample, Deviation>| row.case.n as f64;
        let panel = Panel::new("B.3", Axis::log("points $n$"), Axis::log("deviation of the covariance"));
        rows.plot(panel, |row| format!(r"$\lambda = {}$", row.case.lambda), n, |row| row.deviation)
            .series(Series::bound("bound", [rows.smallest(n), rows.largest(n)].map(|n| (n, BOUND))))
    }
}
