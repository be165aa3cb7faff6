//! The theorem with the penalty that it prints: λ = c_λ exp(−a_λ g(M)) and θ = 1/2, from Table 2.

use rflab_core::Wide;
use rflab_features::{Form, Law};
use rflab_lab::prelude::*;
use rflab_spectra::Penalty;

use super::class::{Case, Prepared};
use super::{Worst, measure};
use crate::approximation::admissible_count;

/// The seeds are those of d = 1, up to this many: the errors fall little, but the draws keep few modes.
const MOST_SEEDS: usize = 12;

/// Gives the most that any class's error falls by.
pub fn run(classes: &[Prepared], seeds: usize, delta: f64, lab: &mut Lab) -> Result<Option<f64>> {
    let mut cases = Vec::new();
    for prepared in classes {
        let class = prepared.class;
        let Some(rates) = class.rates(class.measure) else { continue };
        let scale = |size: usize| Law::of(class.measure).scale(size as f64, class.dim);
        // The paper leaves c_λ open. This is the least that is admissible at the first size.
        let first = prepared.modes.penalty(class.sizes[0] as f64, 0.5)?.wide_lambda();
        for &size in &class.sizes {
            let lambda = first * Wide::exp(rates.a_lambda * (scale(class.sizes[0]) - scale(size)));
            cases.push(prepared.case_at(size, Penalty::new(lambda, 0.5, 0.5)?, Form::CosSin, delta));
        }
    }
    let rows = lab.trials("printed-penalty", cases, seeds.min(MOST_SEEDS), measure)?;

    for rows in rows.group_by(|row| row.case.dim) {
        let (dim, classes) = (rows.case().dim, rows.group_by(|row| row.case.measure));
        let over_a_e = |of: &dyn Fn(Curve) -> Curve| -> Measured {
            let rate = |rows: &Rows<Case, Worst>| {
                let (class, errors) = (
                    rows.case().prepared.class,
                    rows.curve_of_logs(|row| row.case.size as f64, |row| row.error.ln()),
                );
                let (law, a_e) = (Law::of(class.measure), class.rates(class.measure)?.a_e);
                Some(of(errors).estimate(|points| law.fit(points.iter().copied(), dim).coefficients[1] / a_e))
            };
            classes.iter().filter_map(rate).collect()
        };
        let monte_carlo = |errors: Curve| {
            errors.following(|size| -0.5 * (admissible_count(size as usize, delta) as f64).ln())
        };
        let (measured, statement) = (
            over_a_e(&|errors| errors),
            format!("d = {dim}: with the printed penalty, each class's rate over a_e of Table 2"),
        );
        let claim = lab.paper(format!("printed-penalty-d{dim}"), statement, measured);
        claim.at_least(1.0).stand_in("N^(−1/2)", over_a_e(&monte_carlo));
        // The whole fall of the error may be no more than its scatter.
        claim.may_be_inconclusive().needs(Standard);
    }
    if rows.is_empty() {
        return Ok(None);
    }
    let falls = rows
        .group_by(|row| (row.case.measure, row.case.dim))
        .into_iter()
        .map(|rows| {
            let points = rows.curve_of_logs(|row| row.case.size as f64, |row| row.error.ln()).points();
            (points[0].1 - points[points.len() - 1].1).exp()
        })
        .collect::<Measured>();
    lab.remark(format!(
            "The printed penalty falls far more slowly than the least admissible one, and the error follows it: over \
             all the sizes, it falls by a factor of only {}.",
            falls.span(2)));
    Ok(Some(falls.hull().high))
}
