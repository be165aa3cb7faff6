//! Theorem 7: no algorithm learns faster.
//!
//! **Statement.** As printed, there is one distribution on which every algorithm has a squared error of
//! order φ(λₙ) at least, with ε = 0. The quantifiers must be the other way round, as they are in the
//! proof: for every algorithm and n there is such a distribution. The errata argue that; this tests the rate.
//!
//! **Set-up.** The circle has the uniform measure, and the noise is Gaussian with variance 1. Targets are
//! drawn from Pinsker's prior, whose mean of `‖f*‖²_φ` is 1. Under it no algorithm's mean risk is below
//! a floor Rₙ that has a closed form. Three algorithms are run against that floor, and a fourth that is
//! given half the noise. The theorem's probability and its bound on the target's height are not tested.

use anyhow::{Result, ensure};
use rflab_core::statistics::{Estimate, mean};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_regression::circle::Circle;
use rflab_regression::minimax::{Prior, Risks};
use rflab_regression::scales::{Index, penalty};
use serde::Deserialize;

use super::laws::log_slope;

rflab_lab::experiment!(old "krr-theorem-7", "theorem_7");

type Algorithm = (&'static str, &'static str, fn(&Risks) -> f64);
const ALGORITHMS: [Algorithm; 4] = [
    ("ridge", "ridge regression", |risks| risks.ridge),
    ("filter", "Pinsker's filter", |risks| risks.filter),
    ("projection", "a truncated Fourier series", |risks| risks.projection),
    ("favoured", "ridge with half the noise", |risks| risks.favoured),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    s: f64,
    phi: Index,
    sizes: Vec<usize>,
    seeds: usize,
}

fn run(&Settings { s, phi, ref sizes, seeds }: &Settings, lab: &Lab) -> Result<Findings> {
    ensure!(sizes.len() > 1 && sizes.is_sorted_by(|a, b| a < b), "`sizes` must ascend, and be two at least");
    ensure!(seeds >= 20, "a mean risk needs 20 `seeds` at least");
    let alpha = Circle { k: 0, s }.embedding_exponent();
    let priors = sizes.iter().map(|&n| Prior::new(s, phi, n)).collect::<Result<Vec<_>, _>>()?;
    ensure!(alpha < phi.power && phi.power < 1.0, "Assumption 1 needs a power of φ between {alpha} and 1");
    let trial = |_: &(), stream: &mut _| {
        Ok(priors.iter().map(|prior| prior.risks(stream)).collect::<Result<Vec<_>, _>>()?)
    };
    let records = lab.trials("risks", &[()], seeds, trial).flat()?;

    let places: Vec<usize> = (0..sizes.len()).collect();
    let rate = |i: usize| phi.at(penalty(sizes[i] as f64, |t| phi.at(t), |t| t.powf(alpha), |m| m));
    let along = |value: &dyn Fn(usize) -> f64| {
        places.iter().map(|&i| (sizes[i] as f64, value(i))).collect::<Vec<_>>()
    };
    let ratio = |risks: &[Risks], i: usize, (.., risk): Algorithm| risk(&risks[i]) / priors[i].floor();
    let at_size = |i: usize, algorithm| {
        Estimate::mean(&records.iter().map(|risks| ratio(risks, i, algorithm)).collect::<Vec<_>>())
    };
    let pooled = |algorithm| {
        let of_seed = |risks: &Vec<Risks>| {
            mean(&places.iter().map(|&i| ratio(risks, i, algorithm)).collect::<Vec<_>>())
        };
        Estimate::mean(&records.iter().map(of_seed).collect::<Vec<_>>())
    };

    // The floor is nearly attained, so an interval cannot be told from 1 itself. The theorem hides its constant.
    let above_floor = |algorithm @ (name, words, _): Algorithm| {
        let role = if name == "favoured" { Claim::control } else { Claim::corrected };
        role(
            name,
            format!("on targets drawn anew for each n, the mean risk of {words} is at least 0.9 Rₙ"),
            pooled(algorithm),
        )
        .at_least(0.9)
    };
    let floor_slope = Estimate::within(log_slope(along(&|i| priors[i].floor() / rate(i))), 1e-9);
    let findings = Findings::new()
        .claim(
            Claim::paper(
                "rate",
                "the floor Rₙ falls no faster than φ(λₙ): the slope of their ratio in n",
                floor_slope,
            )
            .at_least(0.0),
        )
        .claims(ALGORITHMS.map(above_floor))
        .claim(
            Claim::sharper(
                "ridge-is-near",
                "ridge regression is within 25% of the floor",
                pooled(ALGORITHMS[0]),
            )
            .at_most(1.25),
        );

    let mut table = Table::of("risks", "The floor and the mean risks, for one n.", &places)
        .exact("n", "the number of points", |&i| sizes[i])
        .number("rate", "φ(λₙ) for ε = 0", Digits(6), |&i| rate(i))
        .number("floor", "Rₙ", Digits(6), |&i| priors[i].floor());
    let mut ratios =
        Panel::new("Algorithms against the floor", Axis::log("points n"), Axis::linear("mean risk / Rₙ"));
    for algorithm @ (name, words, _) in ALGORITHMS {
        let means: Vec<Estimate> = places.iter().map(|&i| at_size(i, algorithm)).collect();
        table = table
            .number(name, &format!("the mean risk of {words}, over Rₙ"), Digits(4), |&i| means[i].value);
        let band = sizes.iter().zip(&means).map(|(&n, mean)| (n as f64, mean.low, mean.high));
        ratios = ratios.series(Series::dots(words, along(&|i| means[i].value)).band(band));
    }
    let floors =
        Panel::new("The floor has the theorem's rate", Axis::log("points n"), Axis::log("squared error"))
            .series(Series::dots("Rₙ", along(&|i| priors[i].floor())))
            .series(Series::law("φ(λₙ)", along(&rate)));
    let figure = Figure::new("KRR Theorem 7")
        .panel(floors)
        .panel(ratios.series(Series::law("floor", along(&|_| 1.0))));
    let last = sizes.len() - 1;
    Ok(findings
        .remark(format!(
            "At n = {} the floor is {:.2} φ(λₙ).",
            sizes[last],
            priors[last].floor() / rate(last)
        ))
        .table(table)
        .figure(
            "Only the algorithm that is given less noise gets under the floor. Bands are 95% intervals.",
            figure,
        ))
}
