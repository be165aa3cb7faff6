//! How many features one effective dimension really needs.

use rflab_core::statistics::median;
use rflab_lab::prelude::*;

use super::class::{Case, Class, Worst};
use crate::approximation::{CONSTANT, claim_bound};
use crate::studies::DELTA;

/// N in quarters of M. Least squares takes the first three, past which it soon meets the rounding.
const QUARTERS: [usize; 5] = [2, 3, 4, 8, 16];

pub struct Oversampled<'a> {
    ridge: Rows<Case<'a>, Worst>,
    least_squares: Rows<Case<'a>, Worst>,
}

fn pairs(size: usize, quarters: usize) -> usize {
    (quarters * size).div_ceil(4)
}

pub fn trials<'a>(
    lab: &mut Lab,
    classes: &'a [Class<'a>],
    seeds: usize,
    ridge_seeds: usize,
) -> Result<Oversampled<'a>> {
    let (mut ridge, mut least_squares) = (Vec::new(), Vec::new());
    for class in classes {
        let size = class.setting.oversampled_size;
        let counts = QUARTERS.map(|quarters| pairs(size, quarters));
        for count in counts.into_iter().map(Some).chain([None]) {
            ridge.push(class.ridge(size, count)?);
        }
        least_squares.extend(counts[..3].iter().map(|&count| class.leverage(size, count)));
    }
    Ok(Oversampled {
        ridge: lab.trials("oversampled-ridge", ridge, ridge_seeds, Case::measure)?,
        least_squares: lab.trials("oversampled-least-squares", least_squares, seeds, Case::measure)?,
    })
}

fn over_lambda(row: &Row<Case, Worst>) -> f64 {
    row.error / row.case.lambda.unwrap_or(f64::NAN)
}

fn over_size(row: &Row<Case, Worst>) -> f64 {
    row.case.size.map_or(f64::NAN, |size| (row.case.unknowns / 2) as f64 / size as f64)
}

fn at<'a>(rows: &Rows<Case<'a>, Worst>, quarters: usize) -> Rows<Case<'a>, Worst> {
    rows.filter(|row| row.case.size.is_some_and(|size| row.case.unknowns == 2 * pairs(size, quarters)))
}

fn medians(rows: &Rows<Case, Worst>) -> Measured {
    rows.in_each_case(|case| {
        Estimate::bootstrap(&case.values(over_lambda), |draws| {
            median(&draws.iter().map(|&&ratio| ratio).collect_vec())
        })
    })
}

pub fn report(lab: &mut Lab, Oversampled { ridge, least_squares }: &Oversampled) {
    // Condition (2.7) asks for over 18M features at every M ≥ 4.
    let printed = ridge.filter(|row| over_size(row) > 5.0);
    let event = "the ridge's error with the paper's N exceeds 16λ";
    claim_bound(lab, ("bound", event), &printed, |row| over_lambda(row) / CONSTANT, DELTA);
    let exceeds = at(ridge, 2).probability(|row| over_lambda(row) > CONSTANT);
    lab.control("too-few", "with N = M/2, the probability that the error exceeds 16λ", exceeds)
        .at_most(DELTA);

    let fourfold = medians(&at(ridge, 16));
    lab.sharper("fourfold", "with N = 4M, the ridge's median error over λ, in each d", &fourfold)
        .at_most(4.0)
        .bound();
    let fitted = medians(&at(least_squares, 3));
    lab.sharper(
        "least-squares",
        "with N = 3M/4, the median error of least squares over λ, in each d",
        &fitted,
    )
    .at_most(1.0)
    .stand_in("the ridge with that N", medians(&at(ridge, 3)));
    lab.summary(format!(
        "The ridge's median error is {} λ with the paper's N, which is {} M here. It is {} λ with N = 4M, and {} λ with \
         N = M. Least squares leaves {} λ with N = 3M/4.",
        medians(&printed).span(2),
        printed.every(over_size).span(2),
        fourfold.span(2),
        medians(&at(ridge, 4)).span(2),
        fitted.span(1),
    ));

    let panel = |rows: &Rows<Case, Worst>| {
        let (dim, size) = (rows.case().dim, rows.case().size.unwrap_or(0));
        let ends = [rows.smallest(over_size), rows.largest(over_size)];
        Panel::new(
            format!("$d = {dim}$, $M = {size}$"),
            Axis::log("$N/M$"),
            Axis::log("worst $L^2$ error $/λ$"),
        )
        .series(rows.series("ridge", over_size, over_lambda))
        .series(least_squares.filter(|row| row.case.dim == dim).series(
            "least squares",
            over_size,
            over_lambda,
        ))
        .series(Series::bound("the bound (B.9)", ends.map(|ratio| (ratio, CONSTANT))))
    };
    lab.further_figure(
        "oversampling",
        "Features drawn by leverage at one M. The last point has the paper's N. Medians over the seeds, with their ranges.",
        panels(ridge.group_by(|row| row.case.dim).iter().map(panel)),
    );
}
