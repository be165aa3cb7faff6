//! Power laws, as the experiments on KRR measure, claim and draw them.

use anyhow::{Result, ensure};
use rflab_core::statistics::{Estimate, largest, median, slope, smallest};
use rflab_figures::{Axis, Panel, Series};
use rflab_lab::old::{Claim, Verdict};
use rflab_regression::circle::Circle;

/// A printed ≍ fixes an exponent. Finite sizes cannot, so every such claim is read to one decimal.
const RESOLUTION: f64 = 0.05;

/// The claim that an exponent is this one, to one decimal.
pub fn asymptotic(claim: Claim, exponent: f64) -> Claim {
    claim.near(exponent, RESOLUTION)
}

/// The verdict on a statement that holds for the uniform measure alone.
pub fn only_uniform(circle: Circle) -> Verdict {
    if circle.k == 0 { Verdict::Confirmed } else { Verdict::Refuted }
}

/// A circle as part of a claim's name.
pub fn tag(Circle { k, s }: Circle) -> String {
    format!("k{k}-s{s}").replace('.', "-")
}

/// Five sizes that double up to `top`, all even.
pub fn doublings(top: usize) -> Result<Vec<usize>> {
    ensure!(
        top >= 64 && top.is_power_of_two(),
        "the largest size must be a power of two from 64 on, not {top}"
    );
    Ok((0..5).rev().map(|halvings| top >> halvings).collect())
}

/// The least-squares slope in log-log.
pub fn log_slope(points: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    slope(points.into_iter().map(|(x, y)| (libm::log(x), libm::log(y))))
}

/// The slope in log-log between the last two of three or more rows. Its distance from the limit is
/// taken to be the change from the slope before, as it is if the slopes converge like 1/x.
pub fn exponent<Row>(rows: &[Row], point: impl Fn(&Row) -> (f64, f64)) -> Estimate {
    let [before, last] = [3, 2].map(|back| log_slope(rows[rows.len() - back..][..2].iter().map(&point)));
    Estimate::within(last, last - before)
}

/// One interval that holds all of these, for a claim about every one of them.
pub fn hull(estimates: impl IntoIterator<Item = Estimate>) -> Estimate {
    let all: Vec<Estimate> = estimates.into_iter().collect();
    Estimate {
        value: median(&all.iter().map(|each| each.value).collect::<Vec<_>>()),
        low: smallest(all.iter().map(|each| each.low)),
        high: largest(all.iter().map(|each| each.high)),
    }
}

/// A log-log panel with a curve for each group of rows.
pub fn curves<Row>(
    [title, x, y]: [&str; 3],
    groups: &[Vec<Row>],
    label: impl Fn(&Row) -> String,
    point: impl Fn(&Row) -> (f64, f64),
) -> Panel {
    let curve = |rows: &Vec<Row>| Series::dots(label(&rows[0]), rows.iter().map(&point));
    groups.iter().map(curve).fold(Panel::new(title, Axis::log(x), Axis::log(y)), Panel::series)
}
