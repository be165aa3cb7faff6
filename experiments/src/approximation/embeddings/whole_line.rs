//! Proposition B.4, which is about the whole line: the norm on a wide interval tends to it.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use rflab_core::statistics::Estimate;
use rflab_features::{Ball, Polynomials};
use rflab_figures::{Axis, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table, Trials};
use rflab_spectra::Measure;

use super::operator;

/// The targets' bandwidths, as shares of the kernel's. The last is a control.
const SHARES: [f64; 3] = [1.0, 0.5, 1.1];
/// The rounding error of a ratio.
const ACCURACY: f64 = 1e-8;

/// For S = 1, the RKHS norm on (−R, R) of F = sinc²(σx/2), over ‖F‖/√π on the line.
pub fn start(radii: &[f64], lab: &Lab) -> Result<Trials<[f64; 3]>> {
    ensure!(radii.iter().all(|radius| (1.0..=256.0).contains(radius)), "`radii` must lie between 1 and 256");
    Ok(lab.each("whole line", radii, |&radius| {
        let operator = operator(Measure::Uniform { band: 1.0 }, radius, 1.0)?;
        let space = Polynomials::new(&operator, 2 * operator.basis().degree() + 1);
        // Beyond these modes, rounding would count for more than the function.
        let weights: Vec<f64> = operator
            .eigenvalues()
            .iter()
            .map(|&mu| if mu > 1e-18 { mu.sqrt().recip() } else { 0.0 })
            .collect();
        Ok(SHARES.map(|share| {
            let values: Vec<f64> =
                space.nodes().iter().map(|x| share * x / 2.0).map(|t| (t.sin() / t).powi(2)).collect();
            let modes = space.to_modes(&operator, &Ball::single(&space.interpolate(&values)));
            modes.weighted(weights.clone()).matrix().norm_l2() / (4.0 * PI / (3.0 * share) / PI).sqrt()
        }))
    }))
}

pub fn reduce(radii: &[f64], ratios: &[[f64; 3]]) -> (Findings, Panel) {
    let last = ratios[ratios.len() - 1];
    let largest = ratios.iter().flat_map(|ratios| [ratios[0], ratios[1]]).fold(0.0, f64::max);
    let rows: Vec<_> = radii
        .iter()
        .zip(ratios)
        .flat_map(|(radius, ratios)| SHARES.iter().zip(ratios).map(move |each| (radius, each)))
        .collect();
    let statement = "the RKHS norm on an interval, in the modes above 1e-18, over (S/π)^(1/2) ‖F‖";
    let findings = Findings::new()
        .claim(
            Claim::paper(
                "b-4",
                format!("B.4: {statement}, at its largest"),
                Estimate::within(largest, ACCURACY),
            )
            .at_most(1.0),
        )
        .claim(
            Claim::sharper(
                "b-4-limit",
                "B.4: the same on the widest interval, at its least",
                Estimate::within(last[0].min(last[1]), ACCURACY),
            )
            .near(1.0, 0.005),
        )
        .claim(
            Claim::control(
                "b-4-wider",
                format!("B.4: {statement}, for a band that is 10% too wide"),
                Estimate::relative(last[2], 1e-3),
            )
            .at_most(1.0),
        )
        .table(
            Table::of("whole-line", "One row for each interval and target of B.4.", &rows)
                .exact("radius", "the half width R of the interval, for S = 1", |row| row.0)
                .exact("band", "the target's bandwidth", |row| row.1.0)
                .number("ratio", statement, Accuracy::Digits(5), |row| *row.1.1),
        );
    let series = |k: usize| {
        Series::dots(
            format!("bandwidth {} S", SHARES[k]),
            radii.iter().zip(ratios).map(|(&radius, ratios)| (radius, 1.0 - ratios[k])),
        )
    };
    let panel = Panel::new(
        "B.4: the norm on (−R, R) tends to that on ℝ",
        Axis::log("S R"),
        Axis::log("1 − their ratio"),
    );
    (findings, panel.series(series(0)).series(series(1)))
}
