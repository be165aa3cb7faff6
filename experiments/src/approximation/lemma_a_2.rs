//! Lemmas A.1 and A.2: concentration of the empirical operator.
//!
//! **Statement.** If N meets condition (2.7), then with probability at least 1 − δ the deviation
//! ‖r(Σ)(Σ̂ − Σ)r(Σ)‖ is at most 15/16, and then ‖(Σ^(1−θ) + λ)ᵃ (Σ̃ + λ)⁻ᵃ‖ ≤ 16ᵃ for 0 ≤ a ≤ 1/2
//! (A.2). The ridge error and the coefficients are at most two norms of the resolvent of Σ̃ (A.1).
//!
//! **Set-up.** The features live on the circle, with the exact eigenvalues (1 + k²)⁻⁴. The number of
//! features runs from an eighth to sixteen times that of (2.7), which shows how sharp it is. One
//! density is uneven, so that its weights matter. For Lemma A.1 the left sides come from (2.4) as a
//! least-squares problem in the N coefficients, and the right sides from the eigenpairs of Σ̃.

use anyhow::{Result, ensure};
use rflab_core::statistics::{Estimate, median};
use rflab_features::resolvent::Resolvent;
use rflab_features::{Circle, Law};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table};
use rflab_spectra::{Penalty, required_features};
use serde::{Deserialize, Serialize};

use super::curve::Curve;
use super::{check_delta, hull, pairs, range};

rflab_lab::experiment!(old "rfm-lemma-a-2", "lemma_a_2");

const BOUND: f64 = 15.0 / 16.0;
/// The numbers of features, as shares of that of (2.7).
const SHARES: [f64; 10] = [0.125, 0.2, 0.25, 0.33, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
/// Where the share 1 stands among them.
const ADMISSIBLE: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    order: f64,
    highest: usize,
    size: f64,
    delta: f64,
    samplings: Vec<Sampling>,
    seeds: usize,
    reduction_seeds: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sampling {
    theta: f64,
    gamma: f64,
    tilt: f64,
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let &Settings { order, highest, size, delta, ref samplings, seeds, reduction_seeds } = settings;
    check_delta(delta)?;
    let admissible = |each: &Sampling| each.gamma <= 1.0 - each.theta && (0.0..=0.9).contains(&each.tilt);
    ensure!(samplings.iter().all(admissible), "`samplings` need γ ≤ 1 − θ and a tilt from 0 to 0.9");
    let circle = Circle::new(order, highest)?;
    let mu = circle.eigenvalues();
    let penalties = samplings
        .iter()
        .map(|each| Penalty::for_dimension(mu, size, each.theta, each.gamma))
        .collect::<Result<Vec<_>, _>>()?;
    let count =
        |tilt: f64, share: f64| (share * required_features(size / (1.0 - tilt), size, delta)).ceil() as usize;
    let draw = |k: usize, share, stream: &mut _| {
        Circle::draw(count(samplings[k].tilt, share), samplings[k].tilt, stream)
    };

    let each_sampling: Vec<usize> = (0..samplings.len()).collect();
    let cases = pairs(0..samplings.len(), &SHARES);
    let deviations = lab.trials("deviation", &cases, seeds, |&(k, share), stream| {
        Ok(circle.empirical(&draw(k, share, stream)).deviation(penalties[k])?)
    });
    let uneven = lab.trials("uneven", &[0.98], seeds, |&tilt, stream| {
        Ok(circle.empirical(&Circle::draw(count(0.0, 1.0), tilt, stream)).deviation(penalties[0])? > BOUND)
    });
    let comparisons = lab.trials("comparison", &each_sampling, seeds, |&k, stream| {
        let resolvent = Resolvent::new(mu, circle.features(&draw(k, 1.0, stream)).as_ref(), penalties[k])?;
        Ok([resolvent.comparison(0.25)? / 2.0, resolvent.comparison(0.5)? / 4.0])
    });
    // Lemma A.1 holds for any features, so a few will do.
    let reductions = lab.trials("reduction", &each_sampling, reduction_seeds, |&k, stream| {
        let points = Circle::draw(count(0.0, 0.25), samplings[k].tilt, stream);
        let resolvent = Resolvent::new(mu, circle.features(&points).as_ref(), penalties[k])?;
        let (s, p) = (stream.between(samplings[k].theta, 1.0), stream.between(0.0, samplings[k].theta));
        let (left, right) = (resolvent.minimised(s, p)?, resolvent.bounds(s, p)?);
        Ok([s, p, left[0] / right[0], left[1] / right[1]])
    });
    let (deviations, comparisons, reductions) =
        (deviations.records()?, comparisons.flat()?, reductions.flat()?);

    let chances: Vec<Estimate> =
        deviations.iter().map(|seeds| Estimate::probability(seeds.iter().map(|&x| x > BOUND))).collect();
    let at_share = |place: usize| chances.iter().skip(place).step_by(SHARES.len()).copied();
    let x = || Axis::log("N over that of (2.7)");
    let mut sizes = Panel::new("The deviation, over all seeds", x(), Axis::log("‖r(Σ)(Σ̂ − Σ)r(Σ)‖"));
    let mut failures = Panel::new("How often it passes 15/16", x(), Axis::linear("probability"));
    let mut slopes = Vec::new();
    for (k, Sampling { theta, gamma, tilt }) in samplings.iter().enumerate() {
        let (label, own) =
            (format!("θ = {theta}, γ = {gamma}, tilt {tilt}"), k * SHARES.len()..(k + 1) * SHARES.len());
        let (deviations, chances) = (&deviations[own.clone()], SHARES.iter().zip(&chances[own]));
        sizes = sizes.series(Curve::new(SHARES, deviations, |&x| x).series(&label, |share| share));
        failures =
            failures.series(Series::dots(label, chances.map(|(&share, chance)| (share, chance.value))));
        slopes.push(
            Curve::new(SHARES[ADMISSIBLE..].to_vec(), &deviations[ADMISSIBLE..], |&x| x)
                .rate(Law::Algebraic, 1),
        );
    }
    let level = |height: f64| Series::law("allowed by the lemma", [(1.0, height), (16.0, height)]);
    let enough = (0..=ADMISSIBLE)
        .find(|&place| at_share(place).all(|chance| chance.value <= delta))
        .map_or(1.0, |place| SHARES[place]);
    let rows: Vec<_> = cases
        .iter()
        .zip(&deviations)
        .zip(&chances)
        .map(|((&(k, share), seeds), chance)| (samplings[k], share, median(seeds), chance))
        .collect();
    let reduced = |k: usize| range(reductions.iter().map(|record| record[k]));
    Ok(Findings::new()
        .claim(
            Claim::paper(
                "deviation",
                "under (2.7) the deviation passes 15/16 with probability at most δ",
                hull(at_share(ADMISSIBLE)),
            )
            .at_most(delta),
        )
        .claim(
            Claim::paper(
                "comparison",
                "under (2.7) the resolvent norm passes 16ᵃ, for a = 1/4 or 1/2, with probability at most δ",
                Estimate::probability(
                    comparisons.iter().map(|ratios| ratios.iter().any(|&ratio| ratio > 1.0)),
                ),
            )
            .at_most(delta),
        )
        .claim(
            Claim::paper(
                "reduction-error",
                "Lemma A.1: the error over its bound is at most 1, up to rounding of 1e-6",
                reduced(2),
            )
            .at_most(1.0 + 1e-6),
        )
        .claim(
            Claim::paper(
                "reduction-coefficients",
                "Lemma A.1: the coefficients over their bound are at most 1",
                reduced(3),
            )
            .at_most(1.0),
        )
        .claim(
            Claim::sharper("reduction-equality", "the first bound of Lemma A.1 is an equality", reduced(2))
                .near(1.0, 1e-6),
        )
        .claim(
            Claim::sharper("square-root", "the power of 1/N at which the deviation falls", hull(slopes))
                .near(0.5, 0.1),
        )
        .claim(
            Claim::control(
                "starved",
                "with an eighth of the features, the first sampling still fails with probability at most δ",
                chances[0],
            )
            .at_most(delta),
        )
        .claim(
            Claim::control(
                "uneven",
                "a very uneven density, with d in place of d_max in (2.7), fails with probability at most δ",
                Estimate::probability(uneven.flat()?),
            )
            .at_most(delta),
        )
        .remark(format!(
            "At {enough} times the N of (2.7), the deviation already passes 15/16 in a share of at most δ \
             of the draws. The resolvent norm reaches {:.2} of its bound.",
            range(comparisons.iter().flatten().copied()).high
        ))
        .table(
            Table::of("deviations", "One row for each sampling and number of features.", &rows)
                .exact("theta", "the index of the regression norm", |row| row.0.theta)
                .exact("gamma", "the power of the filter", |row| row.0.gamma)
                .exact("tilt", "q is 1 + tilt on half of the circle, and 1 − tilt on the rest", |row| {
                    row.0.tilt
                })
                .exact("share", "N over that of (2.7)", |row| row.1)
                .exact("features", "N", |row| count(row.0.tilt, row.1))
                .number("deviation", "the median of the left side of (A.2)", Accuracy::Digits(3), |row| row.2)
                .number(
                    "probability",
                    "the share of draws in which it passes 15/16",
                    Accuracy::Decimals(3),
                    |row| row.3.value,
                )
                .number(
                    "probability_high",
                    "the upper end of its 95% interval",
                    Accuracy::Decimals(3),
                    |row| row.3.high,
                ),
        )
        .table(
            Table::of("reductions", "One row for each trial of Lemma A.1.", &reductions)
                .number("s", "the index of the targets", Accuracy::Decimals(6), |row| row[0])
                .number("p", "the index of the error norm", Accuracy::Decimals(6), |row| row[1])
                .number(
                    "error_over_bound",
                    "the first left side over its right side",
                    Accuracy::Digits(6),
                    |row| row[2],
                )
                .number(
                    "coefficients_over_bound",
                    "the second left side over its right side",
                    Accuracy::Digits(6),
                    |row| row[3],
                ),
        )
        .figure(
            "The deviation falls like 1/√N, and stays under 15/16 well before N reaches the value of (2.7).",
            Figure::new("RFM Lemma A.2")
                .panel(sizes.series(level(BOUND)))
                .panel(failures.series(level(delta))),
        ))
}
