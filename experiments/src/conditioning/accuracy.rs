//! Accuracy against conditioning: the coefficients, not the condition number, stop doubles.
//!
//! **Statement.** The paper ends on a trade-off: one mechanism gives features their spectral accuracy, and their
//! matrices' ill-conditioning. It does not say what that costs in floating point.
//!
//! **Set-up.** −Δu + u with Dirichlet rows is collocated on a Chebyshev grid in (−1, 1)^d, as in Section 5, with
//! uniform frequencies. Each least-squares system is solved exactly, at hundreds of bits, and in doubles, by
//! an SVD that drops the singular values under 1e-15 of the first. Errors are the largest on a second grid.
//! With t = x + y/2, the solutions are 1/(2 + t), which has a pole, and the wave sin(2t + 1). They share their
//! matrices, but the wave needs far smaller coefficients α.
//!
//! *The trade-off* is that the exact error falls like a power of the condition number. The claim asks for a power
//! of 1/10; an error of N^(−1/2) gives less. Its control is the solution |t|³, which is not smooth.
//!
//! *What stops doubles.* With ε = 2.2e-16, a sum with coefficients α is rounded by about ε|α|. We claim two bounds,
//! each to three decades. From above, a backward stable solver does as well as any α allows: its error is at most
//! the least of (exact error + ε|α|) over this system and the smaller ones. The stand-in is the usual fear, with
//! ε · cond in place of ε|α|. The control solves the normal equations, which is not backward stable. From below,
//! its error is at least the exact error plus ε|α̂|, for the α̂ that it returns. The stand-in is no rounding at all.
//! Neither is an equality to three decades: each fails on its other side in some draws.

mod system;

use rflab_core::statistics::{slope, smallest};
use rflab_lab::prelude::*;

use super::family::features_title;
use system::{Case, Setting, Solution, Solved};

experiment!("rfm-conditioning-and-accuracy", "accuracy");

/// The least power of the condition number that counts as a trade-off.
const LEAST_POWER: f64 = 0.1;
/// The decades by which the error in doubles may pass a bound, which has no constant.
const DECADES: f64 = 3.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    systems: Vec<Setting>,
    seeds: usize,
}

type Systems<'a> = Rows<Case<'a>, Solved>;

/// The rows of each draw and solution, by ascending size.
fn ladders<'a>(rows: &Systems<'a>) -> Vec<Systems<'a>> {
    rows.by_trial().iter().flat_map(|trial| trial.group_by(|row| row.solution)).collect()
}

/// The least of the exact error plus ε times an amplification, over a ladder's systems up to this size.
fn predicted(ladder: &Systems, columns: usize, amplification: fn(&Solved) -> f64) -> f64 {
    smallest(
        ladder
            .iter()
            .filter(|row| row.columns <= columns)
            .map(|row| row.error.to_f64() + f64::EPSILON * amplification(row)),
    )
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let cases = lab.prepare(&settings.systems, Case::new)?;
    let all = lab.trials("systems", cases, settings.seeds, Case::solve)?;
    let [smooth, rough] =
        [false, true].map(|is_rough| all.filter(|row| (row.solution == Solution::Kink) == is_rough));

    let powers = |rows: &Systems, ln_error: fn(&Solved) -> f64| -> Measured {
        ladders(rows)
            .iter()
            .map(|ladder| -slope(ladder.iter().map(|row| (row.condition.ln(), ln_error(row)))))
            .collect()
    };
    let (statement, exact) =
        ("the power of 1/cond in the exact error", powers(&smooth, |row| row.error.ln()));
    lab.paper("trade-off", format!("in every draw, for the pole and the wave, {statement}"), &exact)
        .at_least(LEAST_POWER)
        .stand_in("N^(−1/2)", powers(&smooth, |row| -0.5 * (row.columns as f64).ln()));
    lab.control(
        "rough-solution",
        format!("in every draw, for |t|³, {statement}"),
        powers(&rough, |row| row.error.ln()),
    )
    .at_least(LEAST_POWER);

    type Error = fn(&Systems, &Solved) -> f64;
    let decades = |error: Error, law: Error| -> Measured {
        let own = |ladder: &Systems| ladder.every(|row| (error(ladder, row) / law(ladder, row)).log10());
        ladders(&smooth).iter().map(own).collect()
    };
    let in_doubles: Error = |_, row| row.in_doubles;
    let by_condition: Error = |ladder, row| predicted(ladder, row.columns, |row| row.condition.to_f64());
    let attainable: Error = |ladder, row| predicted(ladder, row.columns, |row| row.coefficients.to_f64());
    let rounding: Error = |_, row| row.error.to_f64() + f64::EPSILON * row.coefficients_in_doubles;
    let (rival, statement) =
        ("an error set by ε · cond", "over the least of (exact error + ε|α|), in decades");
    lab.sharper(
        "attainable",
        format!("in every system, the error in doubles {statement}"),
        decades(in_doubles, attainable),
    )
    .at_most(DECADES)
    .stand_in(rival, decades(by_condition, attainable));
    lab.control(
        "normal-equations",
        format!("in every system, the error from the normal equations {statement}"),
        decades(|_, row| row.normal_equations, attainable),
    )
    .at_most(DECADES);
    lab.sharper(
        "rounding",
        "in every system, the error in doubles over (exact error + ε|α̂|), in decades",
        decades(in_doubles, rounding),
    )
    .predicted(0.0)
    .at_least(-DECADES)
    .stand_in("no rounding", decades(|_, row| row.error.to_f64().max(f64::MIN_POSITIVE), rounding));
    lab.remark(format!(
        "The error in doubles lies up to {} decades under the bound from above, and up to {} over that from below.",
        rounded_up(-decades(in_doubles, attainable).hull().low, 2),
        rounded_up(decades(in_doubles, rounding).hull().high, 2),
    ));

    let largest = smooth.filter(|row| row.case.sizes.last() == Some(&row.columns));
    let reached =
        |rows: &Systems, solution| rows.filter(|row| row.solution == solution).every(|row| row.in_doubles);
    let worst = |misses: &Measured| rounded_up(misses.map(f64::abs).hull().high, 2);
    lab.remark(format!(
        "The exact error falls like cond to the power −p, with p = {}. The computed coefficients give the error in doubles within \
         {} decades, where the condition number misses it by up to {}.",
        exact.span(2),
        worst(&decades(in_doubles, rounding)),
        worst(&decades(in_doubles, by_condition)),
    ));
    for rows in largest.by_case() {
        let family = rows.case().family;
        lab.remark(format!(
            "{}, S = {}, {} columns: cond is about 1e{:.0}, and doubles reach {} for the pole and {} for the wave.",
            family.title(),
            family.band,
            rows[0].columns,
            rows.median(|row| row.condition.log10()),
            rounded(reached(&rows, Solution::Pole).hull().value, 1),
            rounded(reached(&rows, Solution::Wave).hull().value, 1),
        ));
    }
    lab.advice(format!(
        "Watch the computed coefficients α, not the condition number. Doubles do no better than about 1e-16 |α|, yet \
         solved a wave to {} at condition numbers from 1e{:.0} to 1e{:.0}.",
        rounded_up(reached(&largest, Solution::Wave).hull().high, 1),
        largest.smallest(|row| row.condition.log10()),
        largest.largest(|row| row.condition.log10()),
    ));
    let caption = "The first draw of each system. Exact errors go on falling as cond grows, and leave the panels at the bottom. \
                   Doubles stop near where ε|α| meets the exact error, which for one matrix depends on the solution.";
    lab.figure(caption, panels(smooth.filter(|row| row.repetition == 0).by_case().iter().map(panel)));
    Ok(())
}

fn panel(rows: &Systems) -> Panel {
    let family = rows.case().family;
    let title = format!("{}, $d = {}$, $S = {}$", features_title(family.activation), family.dim, family.band);
    let errors = Axis::log10(r"$\|u - u_N\|_{L^\infty}$").range(-24.0, 2.0);
    let mut panel = Panel::new(title, Axis::log10("condition number"), errors);
    for (place, ladder) in ladders(rows).iter().enumerate() {
        let label = |what: &str| format!("{}: {what}", ladder[0].solution);
        let points = |y: fn(&Solved) -> f64| ladder.iter().map(move |row| (row.condition.log10(), y(row)));
        panel = panel
            .series(Series::dots(label("exact"), points(|row| row.error.log10())).colour(place))
            .series(Series::dots(label("in doubles"), points(|row| row.in_doubles.log10())).colour(2 + place))
            .series(
                Series::law(
                    label(r"$\epsilon |\alpha|$, exact $\alpha$"),
                    points(|row| (row.coefficients * f64::EPSILON).log10()),
                )
                .colour(place),
            );
    }
    let feared = rows.iter().filter(|row| row.solution == Solution::Pole).map(|row| row.condition.log10());
    panel.series(Series::bound(
        r"$\epsilon \cdot \mathrm{cond}$",
        feared.map(|log| (log, log + f64::EPSILON.log10())),
    ))
}
