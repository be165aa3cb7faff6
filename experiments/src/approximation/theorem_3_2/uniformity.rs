//! The twofold uniformity: one draw for several balls, and one approximant in several norms.
//!
//! In d = 1 the sizes can decide the law of each ball in each norm. In d = 2 and 3 they cannot, so there
//! each error is held against the width of its own ball in its own norm: the least error of any space of
//! dimension M. The features span more than M functions, so they may do a little better.

use rflab_features::{Law, rates};
use rflab_lab::prelude::*;
use rflab_spectra::Measure;

use super::study::{Case, Prepared, Study, Worst, measure};
use crate::approximation::laws::{self, Exponent};
use crate::approximation::{trials_with_own_seeds, typeset};

/// In d > 1 an error may be this many times its width. It was set on one draw for each size, which gave
/// 0.6 to 4.1 with leverage sampling and at least 13 without.
const MOST_OVER_WIDTH: f64 = 5.0;

pub fn run(studies: &[Study], seeds: [usize; 3], delta: f64, lab: &mut Lab) -> Result<()> {
    let operators = lab.prepare(studies, Study::operator)?;
    let studies =
        lab.prepare(studies.iter().zip(&operators), |(study, operator)| Prepared::new(study, operator))?;
    let mut cases = Vec::new();
    for study in &studies {
        for &size in &study.class.sizes {
            cases.push(study.case(size, "leverage", delta)?);
        }
        if study.class.dim > 1 {
            cases.push(study.case(study.class.largest_size(), "plain", delta)?);
        }
    }
    let all = trials_with_own_seeds(lab, "uniformity", cases, |case| case.study.class.seeds(seeds), measure)?;
    let rows = all.filter(|row| row.case.sampling == "leverage");
    let (line, higher) = (rows.filter(|row| row.case.dim == 1), rows.filter(|row| row.case.dim > 1));

    for study in line.group_by(|row| std::ptr::from_ref(row.case.study)) {
        claim_laws(lab, &study, delta);
    }
    let over_widths =
        |rows: &Rows<Case, Worst>| rows.iter().filter_map(|row| row.over_width).collect::<Measured>();
    for rows in all.filter(|row| row.case.dim > 1).group_by(|row| row.case.dim) {
        let dim = rows.case().dim;
        let [leverage, plain] =
            ["leverage", "plain"].map(|how| over_widths(&rows.filter(|row| row.case.sampling == how)));
        let what = "the error of every ball in every Hilbert norm, over its width in that norm";
        lab.sharper(format!("uniform-d{dim}"), format!("d = {dim}: in every draw, {what}"), &leverage)
            .at_most(MOST_OVER_WIDTH)
            .bound();
        lab.control(
            format!("uniform-plain-d{dim}"),
            format!("d = {dim}: with plain sampling, {what}"),
            &plain,
        )
        .at_most(MOST_OVER_WIDTH)
        .needs(Standard);
        lab.remark(format!(
            "In d = {dim}, at these sizes, one draw and one linear map give {} times the width, for every ball and \
             norm at once. Plain sampling gives {} times at the largest size.",
            leverage.span(2),
            plain.span(2)
        ));
    }
    if !line.is_empty() {
        lab.remark(format!(
            "In d = 1, where the sizes reach further, the errors are {} times the widths. A ball with κ < κ̄ may \
             converge at a lower rate than its widths, so no constant serves all sizes.",
            over_widths(&line).span(2)
        ));
        lab.further_figure(
            "uniformity",
            "One draw for every ball, and one approximant for every norm, in d = 1. The panels of a row share their \
             draws. Rougher targets converge more slowly, by the same law.",
            panels(by_ball(&line).iter().map(|ball| errors_panel(ball, delta))).columns(2),
        );
    }
    if !higher.is_empty() {
        lab.further_figure(
            "widths",
            "The same in more dimensions: each error over the least that any space of dimension M can have for that \
             ball in that norm. Medians over the seeds, with their ranges.",
            panels(by_ball(&higher).iter().map(widths_panel)).columns(4),
        );
    }
    Ok(())
}

fn by_ball<'a>(rows: &Rows<Case<'a>, Worst>) -> Vec<Rows<Case<'a>, Worst>> {
    rows.group_by(|row| (std::ptr::from_ref(row.case.study), row.target))
}

/// The law of each ball in each norm, and for Sobolev balls that of the coefficients.
fn claim_laws(lab: &mut Lab, rows: &Rows<Case, Worst>, delta: f64) {
    let class = rows.case().study.class;
    let frequencies =
        [class.sizes[0], class.largest_size()].map(|size| rates::weyl_frequency(size as f64, 1));
    if !Exponent::new(class.measure, 1).is_decidable(class.sizes.len(), frequencies) {
        return;
    }
    let (name, slug) = (laws::name(class.measure), laws::slug(class.measure));
    let size = |row: &Row<Case, Worst>| rates::reduced_count(row.case.features, delta);
    let (mut gaps, mut rivals) = (Vec::new(), Vec::new());
    for rows in rows.group_by(|row| (row.target, row.norm)) {
        let exponent = Exponent { class: rows[0].target, dim: 1, order: rows[0].norm.t };
        let (errors, gap) = (rows.curve(size, |row| row.error), |value: f64| value - exponent.printed());
        gaps.push(exponent.measured(&errors).map(gap));
        rivals.push(exponent.nearest_rival(&errors).1.map(gap));
    }
    let exponent = Exponent::new(class.measure, 1);
    let statement = format!(
        "{name}, d = 1: on one draw, the power of L_N for every ball in every norm, less the printed one"
    );
    // Only the lower end is the theorem's: a strong norm adds a power of M, which raises a free exponent.
    let claim = lab
        .paper(format!("uniform-{slug}"), statement, gaps.into_iter().collect::<Measured>())
        .predicted(0.0)
        .at_least(exponent.allowed()[0] - exponent.printed())
        .stand_in(
            exponent.nearest_rival(&rows.curve(size, |row| row.error)).0,
            rivals.into_iter().collect::<Measured>(),
        );

    if let Measure::Sobolev { s: bar } = class.measure {
        claim.may_be_inconclusive();
        let excess = |rows: &Rows<Case, Worst>| {
            let Measure::Sobolev { s } = rows[0].target else { return None };
            Some(exponent.measured(&rows.curve(size, |row| row.coefficients)).map(|power| -power - (bar - s)))
        };
        let excesses: Measured = by_ball(rows).iter().filter_map(excess).collect();
        let statement =
            format!("{name}, d = 1: for every ball, the power of L_N at which √N |α| grows, less s̄ − s");
        lab.paper(format!("coefficients-{slug}"), statement, &excesses)
            .predicted(0.0)
            .at_most(rates::SOBOLEV_TOLERANCE)
            .stand_in("half an order more", excesses.map(|excess| excess + 0.5))
            .may_be_inconclusive();
    }
}

/// The ball, and the parameter of the measure that the features come from.
fn title(rows: &Rows<Case, Worst>) -> String {
    let measure = match rows.case().measure {
        Measure::Sobolev { s } => format!(r"; $\bar{{s}} = {s}$"),
        Measure::Exponential { kappa, .. } => format!(r"; $\bar{{κ}} = {kappa}$"),
        Measure::Uniform { .. } => String::new(),
    };
    format!("{}{measure}", laws::label(rows[0].target))
}

fn errors_panel(ball: &Rows<Case, Worst>, delta: f64) -> Panel {
    let (target, size) =
        (ball[0].target, |row: &Row<Case, Worst>| rates::reduced_count(row.case.features, delta));
    let is_algebraic = Law::of(target) == Law::Algebraic;
    let x = if is_algebraic {
        Axis::log("$L_N$")
    } else {
        Axis::power("$L_N$", Exponent::new(target, 1).printed())
    };
    let mut panel = Panel::new(title(ball), x, Axis::log(r"worst $\|u - u_N\|$"));
    for (k, rows) in ball.group_by(|row| row.norm).iter().enumerate() {
        let norm = rows[0].norm;
        panel = panel.series(rows.series(format!("in ${}$", typeset(norm)), size, |row| row.error).colour(k));
        if is_algebraic {
            let power = Exponent { class: target, dim: 1, order: norm.t }.printed();
            panel = panel.series(Series::slope("$L_N^{-(s-t)}$", -power).colour(k));
        }
    }
    panel
}

fn widths_panel(ball: &Rows<Case, Worst>) -> Panel {
    let (dim, size) = (ball.case().dim, |row: &Row<Case, Worst>| row.case.size as f64);
    let axes = Panel::new(
        format!("$d = {dim}$: {}", title(ball)),
        Axis::linear("size $M$"),
        Axis::log("error / width").range(0.4, 8.0),
    );
    ball.filter(|row| row.over_width.is_some())
        .plot(
            axes,
            |row| format!("in ${}$", typeset(row.norm)),
            size,
            |row| row.over_width.unwrap_or(f64::NAN),
        )
        .series(Series::bound(
            "allowed",
            [ball.smallest(size), ball.largest(size)].map(|size| (size, MOST_OVER_WIDTH)),
        ))
}
