//! Quasi-optimality for one smooth solution.

use rflab_core::dense::Mat;
use rflab_lab::prelude::*;
use rflab_pde::variational::{Factor, Polynomials, StrongForm};

use super::conditions::{MATCHED, Setting};
use super::constants::{Constants, Operator};
use crate::pde::models::{ball, solution};
use crate::pde::spaces::{self, Family, ROUNDING};

/// One row for each space and setting.
#[derive(Record, Serialize, Deserialize)]
pub struct Errors {
    /// The number N of features.
    features: usize,
    #[column(flatten)]
    setting: Setting,
    /// The error in H^r, modulo the null space.
    #[column(digits = 3, floor = 1e-8)]
    error: f64,
    /// The best approximation's error in H².
    #[column(digits = 3, floor = 1e-8)]
    best_error: f64,
    /// The error in H^r with the null space left in.
    #[column(digits = 1, floor = 1e-8)]
    with_null_space: f64,
}

pub fn trials<'a>(lab: &mut Lab, families: &'a [Family], seeds: usize) -> Result<Rows<&'a Family, Errors>> {
    spaces::check(families)?;
    let (disc, u) = (ball(2)?, solution());
    let constant = Polynomials::new(&disc, 0);
    let grids = lab.prepare(families, |family| family.grid(&disc, &[&u]))?;
    let forms = lab.prepare(iproduct!(&grids, MATCHED), |(grid, setting)| {
        Ok(StrongForm::new(&u.solving(&setting.problem()?)?, grid, setting.s, 1.0)?)
    })?;
    lab.trials("errors", families, seeds, |family, stream| {
        let place = families.iter().position(|other| other.form == family.form).expect("it is one of them");
        let (grid, forms) = (&grids[place], &forms[place * MATCHED.len()..][..MATCHED.len()]);
        // The spaces are nested, so the norms on the largest serve all.
        let (spaces, mut rows) = (family.draw(stream).collect_vec(), Vec::new());
        let (_, all) = &spaces[spaces.len() - 1];
        // With the constant first, a norm modulo constants is a corner of the same triangle.
        let norms = Factor::sobolev(grid, &[&constant, all, &u]);
        let norms = [norms.each_ref().map(|norm| norm.without(1)), norms.map(|norm| norm.modulo(1))];
        let losses = StrongForm::losses(forms, all);
        for &(count, ref features) in &spaces {
            let places = all.places_of_first(count);
            let with_target = [&places[..], &[all.size()]].concat();
            let in_h2 = norms[0][2].on(&with_target);
            let best_error = in_h2.error(&in_h2.nearest(features.size()))?;
            for ((setting, form), loss) in MATCHED.into_iter().zip(forms).zip(&losses) {
                let mut found = Mat::zeros(all.size(), 1);
                for (&j, value) in
                    places.iter().zip(form.minimise(&loss.on(&with_target), features).coefficients)
                {
                    found[(j, 0)] = value;
                }
                let modulo = |nullity: usize| {
                    let [low, high] = setting.neighbours().map(|order| norms[nullity][order].error(&found));
                    anyhow::Ok((low? * high?).sqrt())
                };
                let (error, with_null_space) = (modulo(setting.nullity())?, modulo(0)?);
                rows.push(Errors { features: count, setting, error, best_error, with_null_space });
            }
        }
        Ok(rows)
    })
}

/// Gives the largest ratio of an error to the best, in words.
pub fn claim(lab: &mut Lab, rows: &Rows<&Family, Errors>, constants: &Rows<Operator, Constants>) -> String {
    let constant = |row: &Errors| {
        let own = constants.filter(|other| other.case.operator == "general" && other.setting == row.setting);
        own.largest(|other| other.stability * other.continuity)
    };
    let best = |row: &Errors| row.best_error.max(ROUNDING);
    let over_bound = |error: fn(&Errors) -> f64| rows.every(|row| error(row) / (constant(row) * best(row)));
    let statement =
        "in every space and setting, the H^r error / (C × the best H² error), with C measured on polynomials";
    lab.paper("quasi-optimal", statement, over_bound(|row| row.error))
        .at_most(1.0)
        .stand_in("half the best error's digits", over_bound(|row| row.best_error.sqrt()));
    lab.control(
        "null-space-kept",
        "the same ratio, with the null space left in the error",
        over_bound(|row| row.with_null_space),
    )
    .at_most(1.0);

    let ratio = rounded_up(rows.largest(|row| row.error / best(row)), 2);
    let last = rows.filter(|row| row.case.counts.last() == Some(&row.features));
    lab.remark(format!(
        "The error is at most {ratio} times the best, where C is {}. The largest spaces reach {}. If errors under 1e-8 \
         are taken as they are, rounding raises that ratio to {}.",
        rows.every(|row| constant(row)).span(2),
        rounded(last.largest(|row| row.error), 1),
        rounded(rows.largest(|row| row.error / row.best_error), 2),
    ));
    let figure = rows.by_case().into_iter().flat_map(|rows| {
        let panel = |y: Axis| Panel::new(rows.case().title(), Axis::log("features $N$"), y);
        let (label, count) =
            (|row: &Row<_, Errors>| row.setting.label(), |row: &Row<_, Errors>| row.features as f64);
        let medians = |panel: Panel, y: &dyn Fn(&Errors) -> f64| {
            let line = |own: &Rows<_, Errors>| {
                let sizes = own.group_by(count);
                Series::dots(
                    label(&own[0]),
                    sizes.iter().map(|same| (count(&same[0]), same.median(|row| y(row)))),
                )
            };
            rows.group_by(label).iter().map(line).fold(panel, Panel::series)
        };
        let across = |value: &dyn Fn(&Rows<_, Errors>) -> f64| {
            rows.group_by(count).iter().map(|same| (count(&same[0]), value(same))).collect_vec()
        };
        [
            medians(panel(Axis::log(r"$\|u - u_N\|_{H^r}$")), &|row| row.error).series(Series::law(
                "best error in $H^2$",
                across(&|same| same.median(|row| row.best_error)),
            )),
            medians(panel(Axis::log(r"error / ($C \times$ best error)").range(0.02, 1.5)), &|row| {
                row.error / (constant(row) * best(row))
            })
            .series(Series::bound("Theorem 4.2", across(&|_| 1.0))),
        ]
    });
    let caption = "The strong form's errors on the disc, and their ratios to the bound: medians over the seeds. The ratio \
                   takes the best error to be at least 1e-8, where rounding begins, and so drops for the largest spaces.";
    lab.figure(caption, panels(figure).columns(2));
    ratio
}
