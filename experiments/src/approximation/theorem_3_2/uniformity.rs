//! The twofold uniformity: one draw for several balls, and one approximant in several norms.

use anyhow::{Result, ensure};
use rflab_core::statistics::Estimate;
use rflab_features::{Form, Law, Norm, Polynomials, Ridge, Sobolev};
use rflab_figures::{Axis, Figure, Panel};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Profile, Table, Trials};
use rflab_spectra::Measure;
use serde::Deserialize;

use super::class::Class;
use crate::approximation::curve::Curve;
use crate::approximation::hull;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Study {
    class: Class,
    /// The targets' s or κ, as shares σ of the measure's.
    shares: Vec<f64>,
    norms: Vec<Sobolev>,
}

/// For each ball, the worst √N |α| and then the worst error in each norm.
type Record = Vec<Vec<f64>>;

impl Study {
    fn targets(&self, share: f64) -> Measure {
        // Rounded, so that it prints as it would be typed.
        let part = |whole: f64| (share * whole * 1e12).round() / 1e12;
        match self.class.measure {
            Measure::Sobolev { s } => Measure::Sobolev { s: part(s) },
            Measure::Exponential { kappa, a } => Measure::Exponential { kappa: part(kappa), a },
            uniform @ Measure::Uniform { .. } => uniform,
        }
    }

    pub fn start(&self, delta: f64, seeds: usize, lab: &Lab) -> Result<Trials<Record>> {
        ensure!(self.class.dim == 1, "`studies` are in d = 1");
        ensure!(
            self.shares.iter().all(|&share| self.class.theta < share && share <= 1.0),
            "`shares` lie above θ and up to 1"
        );
        ensure!(self.norms[0] == Sobolev::hilbert(0.0), "the first of `norms` must be L²");
        let operator = self.class.operator()?;
        let (samplers, space) = (self.class.samplers(&operator)?, Polynomials::new(&operator, 0));
        let norms = self.norms.iter().map(|&norm| Norm::new(&space, norm)).collect::<Result<Vec<_>, _>>()?;
        let ball = |&share: &f64| {
            space.fourier_ball(operator.grid().axis(), |w| self.targets(share).profile(w).sqrt())
        };
        let balls: Vec<_> = self.shares.iter().map(|share| space.to_modes(&operator, &ball(share))).collect();
        let sizes: Vec<usize> = (0..samplers.len()).collect();
        Ok(lab.trials(&format!("uniformity, {}", self.class), &sizes, seeds, |&k, stream| {
            let empirical =
                samplers[k].empirical(Form::CosSin, samplers[k].admissible_count(delta), stream)?;
            let ridge = Ridge::new(&empirical, samplers[k].penalty())?;
            let worst = |ball| {
                let errors = space.from_modes(&operator, &ridge.errors(ball));
                [ridge.worst_coefficients(ball)]
                    .into_iter()
                    .chain(norms.iter().map(|norm| norm.worst(&errors)))
                    .collect()
            };
            Ok(balls.iter().map(worst).collect::<Result<Record, _>>()?)
        }))
    }

    /// `rates` has the fitted constants, in the order of a record.
    fn claims(&self, name: &str, rates: &[Vec<Estimate>]) -> Vec<Claim> {
        let class = &self.class;
        // Each error's rate, with the rate that the theorem promises for L², and the norm's order.
        let errors = || {
            self.shares.iter().zip(rates).flat_map(|(&share, rates)| {
                self.norms
                    .iter()
                    .zip(&rates[1..])
                    .map(move |(norm, rate)| (*rate, class.promised(self.targets(share)), norm.t))
            })
        };
        if let Measure::Sobolev { s } = class.measure {
            let gaps = hull(errors().map(|(rate, promised, t)| rate.map(|rate| rate - (promised - t))));
            let growths = hull(
                self.shares
                    .iter()
                    .zip(rates)
                    .map(|(share, rates)| rates[0].map(|rate| -rate - (1.0 - share) * s)),
            );
            return vec![
                Claim::sharper(
                    format!("uniform-{name}"),
                    format!(
                        "{class}: on one draw, the exponent of every ball Hˢ in every norm Hᵗ, less s − t"
                    ),
                    gaps,
                )
                .near(0.0, 0.15),
                Claim::sharper(
                    format!("coefficients-{name}"),
                    format!("{class}: the exponent at which √N |α| grows, less s̄ − s"),
                    growths,
                )
                .near(0.0, 0.15),
            ];
        }
        // The rate in L² of the first ball, per unit of σ, sets the scale of all the others.
        let unit = rates[0][1].value / self.shares[0];
        let scaled = self.shares.iter().zip(rates).flat_map(|(share, rates)| {
            rates[1..].iter().map(move |rate| rate.map(|rate| rate / (share * unit)))
        });
        let growths = hull(
            self.shares
                .iter()
                .zip(rates)
                .map(|(share, rates)| rates[0].map(|rate| -rate / unit - (1.0 - share))),
        );
        let promised = hull(errors().map(|(rate, promised, _)| rate.map(|rate| rate / promised)));
        vec![
            Claim::paper(
                format!("uniform-{name}"),
                format!("{class}: on one draw, the rate of every ball in every norm, over a_e of Table 2"),
                promised,
            )
            .at_least(1.0),
            Claim::sharper(
                format!("norms-{name}"),
                format!("{class}: the same rates, over σ times that of the kernel's ball in L²"),
                hull(scaled),
            )
            .between(0.55, 1.1),
            Claim::sharper(
                format!("coefficients-{name}"),
                format!("{class}: the rate at which √N |α| grows, in the same unit, less 1 − σ"),
                growths,
            )
            .near(0.0, 0.07),
        ]
    }
}

pub fn reduce(
    mut findings: Findings,
    studies: &[Study],
    trials: Vec<Trials<Record>>,
    profile: Profile,
) -> Result<Findings> {
    let (mut figure, mut rows) =
        (Figure::new("One draw for every ball, and one approximant for every norm"), Vec::new());
    for (number, (study, trials)) in studies.iter().zip(trials).enumerate() {
        let (records, class, law) = (trials.records()?, &study.class, Law::of(study.class.measure));
        let names: Vec<String> =
            ["√N |α|".into()].into_iter().chain(study.norms.iter().map(Sobolev::to_string)).collect();
        let mut rates = Vec::new();
        for (ball, &share) in study.shares.iter().enumerate() {
            let x = if law == Law::Algebraic { Axis::log("size M") } else { Axis::linear("size M") };
            let mut panel = Panel::new(
                format!("Targets: {}", study.targets(share)),
                x,
                Axis::log("worst case over the ball"),
            );
            let curves: Vec<Curve> = (0..names.len())
                .map(|k| Curve::new(class.sizes(), &records, |record| record[ball][k]))
                .collect();
            rates.push(curves.iter().map(|curve| curve.rate(law, 1)).collect::<Vec<_>>());
            for ((name, curve), rate) in names.iter().zip(&curves).zip(&rates[ball]) {
                panel = panel.series(curve.series(name, |m| m));
                rows.push((class.measure, study.targets(share), name.clone(), *rate, curve.last()));
            }
            figure = figure.panel(panel);
        }
        if profile != Profile::Quick {
            findings = findings.claims(study.claims(&(number + 1).to_string(), &rates));
        }
    }
    let two = Accuracy::Decimals(2);
    Ok(findings
        .table(
            Table::of("uniformity", "One row for each ball and norm, all from the same draws.", &rows)
                .exact("measure", "the measure of the features", |row| row.0)
                .exact("target", "the ball of targets, with the paper's norm", |row| row.1)
                .exact("quantity", "the norm of the error, or the coefficients", |row| &row.2)
                .number("constant", "the fitted c of the printed law; negative for growth", two, |row| {
                    row.3.value
                })
                .number("constant_low", "the lower end of its 95% interval", two, |row| row.3.low)
                .number("constant_high", "the upper end of its 95% interval", two, |row| row.3.high)
                .number(
                    "last",
                    "the worst case at the largest size, as a geometric mean",
                    Accuracy::DigitsAbove(2, 1e-11),
                    |row| row.4,
                ),
        )
        .further_figure(
            "uniformity",
            "Panels with the same kind of target share their draws. Rougher targets converge more slowly, \
             and need larger coefficients.",
            figure,
        ))
}
