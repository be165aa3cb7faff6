//! Proposition B.4, which is about the whole line: the norm on a wide interval tends to it.

use std::f64::consts::PI;

use rflab_features::{Ball, Polynomials};
use rflab_lab::prelude::*;
use rflab_spectra::Measure;

use super::operator;

/// The targets' bandwidths, where the kernel's is 1. The last is a control.
const BANDS: [f64; 3] = [1.0, 0.5, 1.1];
/// Under this eigenvalue, rounding would count for more than the function.
const LEAST_EIGENVALUE: f64 = 1e-18;
/// The rounding error of a ratio.
const ROUNDING: f64 = 1e-8;

#[derive(Record)]
struct Interval {
    /// The half width R of the interval, for S = 1.
    radius: f64,
}

/// One row for each interval and target F = sinc²(σx/2).
#[derive(Record, Serialize, Deserialize)]
struct Restriction {
    /// The target's bandwidth σ.
    band: f64,
    /// Its RKHS norm on the interval, in the modes above 1e-18, over (S/π)^(1/2) ‖F‖.
    #[column(digits = 5)]
    ratio: f64,
}

fn measure(&Interval { radius }: &Interval) -> Result<[Restriction; 3]> {
    let operator = operator(Measure::Uniform { band: 1.0 }, radius, 1.0)?;
    let space = Polynomials::new(&operator, 2 * operator.basis().degree() + 1);
    let weight = |&mu: &f64| if mu > LEAST_EIGENVALUE { mu.sqrt().recip() } else { 0.0 };
    Ok(BANDS.map(|band| {
        let values =
            space.nodes().iter().map(|x| band * x / 2.0).map(|t| (t.sin() / t).powi(2)).collect_vec();
        let modes = space.to_modes(&operator, &Ball::single(&space.interpolate(&values)));
        let norm = modes.weighted(operator.eigenvalues().iter().map(weight).collect()).matrix().norm_l2();
        let squared_l2_norm = 4.0 * PI / (3.0 * band);
        Restriction { band, ratio: norm / (squared_l2_norm / PI).sqrt() }
    }))
}

pub fn run(radii: &[f64], lab: &mut Lab) -> Result<()> {
    ensure!(radii.iter().all(|radius| (1.0..=256.0).contains(radius)), "`radii` must lie between 1 and 256");
    let rows = lab.each("whole-line", radii.iter().map(|&radius| Interval { radius }), measure)?;
    let (inside, widest) = (rows.filter(|row| row.band <= 1.0), rows.largest(|row| row.case.radius));
    let on_widest = |rows: &Rows<Interval, Restriction>| {
        rows.filter(|row| row.case.radius == widest).every(|row| row.ratio)
    };

    lab.about("Proposition B.4");
    let what = "the RKHS norm on an interval, in the modes above 1e-18, over (S/π)^(1/2) ‖F‖";
    lab.paper("b-4", format!("{what}, on every interval"), inside.every(|row| row.ratio))
        .at_most(1.0 + ROUNDING)
        .bound();
    lab.sharper("b-4-limit", "the same on the widest interval", on_widest(&inside)).at_least(0.995).bound();
    let wider = on_widest(&rows.filter(|row| row.band > 1.0));
    lab.control("b-4-wider", format!("{what}, for a band that is 10% too wide"), wider)
        .at_most(1.0 + ROUNDING);
    lab.summary(format!(
        "For two functions in d = 1, the RKHS norm on (−R, R) rises to the stated one: at SR = {widest} it is within {} of it.",
        rounded_up(1.0 - on_widest(&inside).hull().low, 1)
    ));

    let axes =
        Panel::new("", Axis::log("$SR$"), Axis::log("1 − (norm on the interval) / (norm on the line)"));
    let label = |row: &Row<Interval, Restriction>| format!("target of bandwidth $σ/S = {}$", row.band);
    lab.further_figure(
        "b-4",
        "Proposition B.4. The RKHS norm of a bandlimited function on (−R, R) tends to the stated norm on the whole line.",
        panels([inside.plot(axes, label, |row| row.case.radius, |row| 1.0 - row.ratio)]),
    );
    Ok(())
}
