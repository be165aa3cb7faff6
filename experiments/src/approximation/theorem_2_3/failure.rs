//! How often the bounds fail at one λ: with far too few features, and with as many as each δ asks for.

use anyhow::Result;
use rflab_core::statistics::Estimate;
use rflab_features::Circle;
use rflab_figures::{Axis, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table, Trials};

use super::{Settings, count, fails};

/// Numbers of features below that of (2.7), in quarters of d(λ).
const QUARTERS: [usize; 9] = [1, 2, 3, 4, 6, 8, 12, 16, 32];

pub struct Failures {
    counts: Vec<usize>,
    trials: Trials<bool>,
}

impl Failures {
    pub fn start(settings: &Settings, lab: &Lab) -> Result<Self> {
        let (size, indices) = (settings.sizes[0], settings.indices[0]);
        let circle = Circle::new(settings.order, settings.highest.min(2 * size))?;
        let lambda = indices.penalty(&circle, size)?.lambda();
        let few = QUARTERS.map(|quarters| (quarters * size).div_ceil(4));
        let counts: Vec<usize> =
            few.into_iter().chain(settings.deltas.iter().map(|&delta| count(size, delta))).collect();
        let trials = lab.trials("failures", &counts, settings.failure_seeds, |&count, stream| {
            let empirical = circle.empirical(&Circle::draw(count, 0.0, stream));
            Ok(fails(indices.over_bounds(&circle, &empirical, lambda, 1.0)?))
        });
        Ok(Self { counts, trials })
    }

    pub fn reduce(self, settings: &Settings) -> Result<(Findings, Panel)> {
        let chances = self.trials.records()?.into_iter().map(Estimate::probability);
        let rows: Vec<(usize, Estimate)> = self.counts.into_iter().zip(chances).collect();
        let admissible = || settings.deltas.iter().zip(&rows[QUARTERS.len()..]);
        let fails = "a bound fails with probability at most δ";
        let claims = admissible().map(|(&delta, row)| {
            let statement = format!("with the N of δ = {delta}, {fails}");
            Claim::paper(format!("delta-{delta}"), statement, row.1).at_most(delta)
        });
        let control = Claim::control("starved", format!("with N = d(λ)/4, {fails}"), rows[0].1);
        let three = Accuracy::Decimals(3);
        let table = Table::of("failures", "One row for each number of features, at one penalty.", &rows)
            .exact("features", "N", |row| row.0)
            .number("probability", "the share of draws in which a bound fails", three, |row| row.1.value)
            .number("probability_high", "the upper end of its 95% interval", three, |row| row.1.high);

        let title = format!("Failure of the bounds at d(λ) = {}", settings.sizes[0]);
        let measured = Series::dots(
            "measured, with its 95% interval",
            rows.iter().map(|row| (row.0 as f64, row.1.value)),
        );
        let panel = Panel::new(title, Axis::log("features N"), Axis::linear("probability"))
            .series(measured.band(rows.iter().map(|row| (row.0 as f64, row.1.low, row.1.high))))
            .series(Series::scatter(
                "δ, at the N of (2.7)",
                admissible().map(|(&delta, row)| (row.0 as f64, delta)),
            ));
        Ok((Findings::new().claims(claims).claim(control.at_most(settings.delta)).table(table), panel))
    }
}
