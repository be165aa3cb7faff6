//! Theorem 2.3: the ridge error in the interpolation scale.
//!
//! **Statement.** Fit a target in the unit ball of ℋˢ by ridge regression in ℋ^θ, on N features that
//! meet condition (2.7). With probability at least 1 − δ, every such target has an error in ℋᵖ of at
//! most 16 λ^((s − p̄)/(2(1 − θ))), where p̄ = max(p, 2θ − 1), and coefficients with √N |β| at most
//! 16 λ^((s − 1)/(2(1 − θ))). Part 1 has p ≤ θ, and also allows a λ below the critical penalty ς.
//! Part 2 has p ≥ θ, and asks for more features.
//!
//! **Set-up.** The features live on the circle, with the exact eigenvalues (1 + k²)⁻⁴, so nothing is
//! discretised. For each size M, λ has the effective dimension M and N is the least that (2.7) allows.
//! Errors and coefficients are operator norms: the worst over the whole ball.

mod failure;

use anyhow::{Result, ensure};
use rflab_core::statistics::Estimate;
use rflab_features::{Ball, Circle, Empirical, Law, Ridge};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Profile, Table};
use rflab_spectra::{Penalty, required_features};
use serde::{Deserialize, Serialize};

use self::failure::Failures;
use super::curve::Curve;
use super::{check_delta, check_sizes, hull, pairs, range};

rflab_lab::experiment!(old "rfm-theorem-2-3", "theorem_2_3");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    order: f64,
    highest: usize,
    indices: Vec<Indices>,
    sizes: Vec<usize>,
    delta: f64,
    seeds: usize,
    deltas: Vec<f64>,
    failure_seeds: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Indices {
    s: f64,
    theta: f64,
    p: f64,
}

impl Indices {
    fn penalty(self, circle: &Circle, size: usize) -> Result<Penalty> {
        Ok(Penalty::for_dimension(
            circle.eigenvalues(),
            size as f64,
            self.theta,
            1.0 - self.theta.max(self.p),
        )?)
    }

    /// The power of λ that the gap between two indices is worth.
    fn power(self, gap: f64) -> f64 {
        gap / (2.0 * (1.0 - self.theta))
    }

    fn error_power(self) -> f64 {
        self.power(self.s - self.p.max(2.0 * self.theta - 1.0))
    }

    /// The worst error and coefficients at λ = `share` · ς, each over its bound. Here ‖Σ‖ = 1.
    fn over_bounds(
        self,
        circle: &Circle,
        empirical: &Empirical,
        critical: f64,
        share: f64,
    ) -> Result<[f64; 2]> {
        let (mu, lambda) = (circle.eigenvalues(), share * critical);
        let ridge = Ridge::new(empirical, Penalty::new(lambda, self.theta, 1.0)?)?;
        let ball = Ball::source(mu, self.s);
        let error =
            ridge.errors(&ball).weighted(mu.iter().map(|mu| mu.powf(-self.p / 2.0)).collect()).radius()?;
        let size = lambda.powf(self.power(self.s - 1.0)) * share.powf(-self.power(self.s - self.theta));
        Ok([
            error / (16.0 * critical.powf(self.error_power())),
            ridge.worst_coefficients(&ball)? / (16.0 * size),
        ])
    }
}

#[derive(Serialize, Deserialize)]
struct Record {
    lambda: f64,
    ratios: [f64; 2],
    /// The same at λ = ς/100, in part 1.
    below: Option<[f64; 2]>,
}

fn count(size: usize, delta: f64) -> usize {
    required_features(size as f64, size as f64, delta).ceil() as usize
}

fn fails(ratios: [f64; 2]) -> bool {
    ratios.iter().any(|&ratio| ratio > 1.0)
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let &Settings { order, highest, ref indices, ref sizes, delta, seeds, ref deltas, .. } = settings;
    let admissible =
        |&Indices { s, theta, p }: &Indices| 0.0 <= theta && theta <= s && s <= 1.0 && p < s && theta < 1.0;
    ensure!(indices.iter().all(admissible), "`indices` need 0 ≤ θ ≤ s ≤ 1, p < s and θ < 1");
    check_sizes("sizes", sizes)?;
    deltas.iter().chain([&delta]).try_for_each(|&delta| check_delta(delta))?;
    let circle = Circle::new(order, highest)?;

    let cases = pairs(indices.iter().copied(), sizes);
    let trials = lab.trials("rates", &cases, seeds, |&(index, size), stream| {
        let lambda = index.penalty(&circle, size)?.lambda();
        let empirical = circle.empirical(&Circle::draw(count(size, delta), 0.0, stream));
        let at = |share| index.over_bounds(&circle, &empirical, lambda, share);
        Ok(Record {
            lambda,
            ratios: at(1.0)?,
            below: (index.p <= index.theta).then(|| at(0.01)).transpose()?,
        })
    });
    let failures = Failures::start(settings, lab)?;
    let records = trials.records()?;
    let (mut findings, chance_panel) = failures.reduce(settings)?;

    let rows: Vec<_> = cases
        .iter()
        .zip(&records)
        .flat_map(|(case, seeds)| seeds.iter().enumerate().map(move |seed| (case, seed)))
        .collect();
    let all = || rows.iter().map(|((index, _), (_, record))| (index, *record));
    let part = |first: bool| {
        let inside =
            all().filter(|(index, _)| if first { index.p <= index.theta } else { index.p >= index.theta });
        inside
            .map(|(_, record)| fails(record.ratios) || first && record.below.is_some_and(fails))
            .collect::<Vec<_>>()
    };
    for (name, failed) in
        [("1", part(true)), ("2", part(false))].into_iter().filter(|part| !part.1.is_empty())
    {
        let statement =
            format!("part {name}: the error or the coefficients pass their bound with probability at most δ");
        findings = findings.claim(
            Claim::paper(format!("part-{name}"), statement, Estimate::probability(failed)).at_most(delta),
        );
    }

    let mut rates = Panel::new("Worst error in ℋᵖ, by (s, θ, p)", Axis::log("penalty λ"), Axis::log("error"));
    let mut gaps = Vec::new();
    for (k, (index, records)) in indices.iter().zip(records.chunks(sizes.len())).enumerate() {
        let (Indices { s, theta, p }, power) = (*index, index.error_power());
        let lambdas = || records.iter().map(|seeds| seeds[0].lambda);
        let curve =
            Curve::new(lambdas(), records, |record| record.ratios[0] * 16.0 * record.lambda.powf(power));
        let exponent = curve.rate(Law::Algebraic, 1).map(|rate| -rate);
        gaps.push(exponent.map(|exponent| exponent - power));
        let law = Series::law("", lambdas().map(|lambda| (lambda, lambda.powf(power))));
        rates =
            rates.series(curve.series(format!("({s}, {theta}, {p})"), |lambda| lambda)).series(law.colour(k));
        if p < 2.0 * theta - 1.0 - 1e-9 {
            let statement = format!("at (s, θ, p) = ({s}, {theta}, {p}) the exponent of λ does not saturate");
            findings = findings.claim(
                Claim::control(format!("unsaturated-{k}"), statement, exponent)
                    .near(index.power(s - p), 0.05),
            );
        }
    }
    let [errors, coefficients] = [0, 1].map(|k| range(all().map(|(_, record)| record.ratios[k])));
    if lab.profile() != Profile::Quick {
        findings = findings.claim(
            Claim::sharper(
                "exponents",
                "each fitted exponent of λ, less the theorem's, saturation included",
                hull(gaps),
            )
            .near(0.0, 0.05),
        );
    }
    let three = Accuracy::Digits(3);
    Ok(findings
        .claim(
            Claim::sharper("error-constant", "the worst error over its bound, in every trial", errors)
                .between(0.02, 0.15),
        )
        .claim(
            Claim::sharper(
                "coefficient-constant",
                "the worst coefficients over their bound, in every trial",
                coefficients,
            )
            .between(0.02, 0.12),
        )
        .remark(format!(
            "The constant 16 could be {:.1} in every trial.",
            (160.0 * errors.high.max(coefficients.high)).ceil() / 10.0
        ))
        .table(
            Table::of("ratios", "One row for each trial.", &rows)
                .exact("s", "the index of the targets", |row| row.0.0.s)
                .exact("theta", "the index of the regression norm", |row| row.0.0.theta)
                .exact("p", "the index of the error norm", |row| row.0.0.p)
                .exact("size", "the effective dimension M", |row| row.0.1)
                .exact("features", "N", |row| count(row.0.1, delta))
                .exact("trial", "the repetition", |row| row.1.0)
                .number("lambda", "the penalty", Accuracy::Digits(6), |row| row.1.1.lambda)
                .number("error_over_bound", "the worst error over its bound", three, |row| row.1.1.ratios[0])
                .number("coefficients_over_bound", "the worst |β| over its bound", three, |row| {
                    row.1.1.ratios[1]
                })
                .number("error_over_bound_below", "the first ratio at λ/100, in part 1", three, |row| {
                    row.1.1.below.map(|r| r[0])
                })
                .number("coefficients_over_bound_below", "the second ratio at λ/100", three, |row| {
                    row.1.1.below.map(|r| r[1])
                }),
        )
        .figure(
            "Left: the worst errors, with the theorem's power of λ dashed and its constant 16 left out. \
             Right: the bounds fail only far below the N of (2.7).",
            Figure::new("RFM Theorem 2.3").panel(rates).panel(chance_panel),
        ))
}
