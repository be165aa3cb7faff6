//! Quasi-optimality for one smooth solution, and the pointwise part of Lemma D.2.

use anyhow::{Result, ensure};
use rflab_core::dense::{Mat, column};
use rflab_core::random::Stream;
use rflab_core::statistics::{largest, smallest};
use rflab_figures::{Axis, Panel};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Profile, Table, Trials};
use rflab_pde::variational::{Factor, Polynomials, StrongForm};
use serde::{Deserialize, Serialize};

use super::conditions::{MATCHED, Setting};
use super::constants::Constants;
use crate::pde::models::{ball, solution};
use crate::pde::spaces::{self, Family, range, spread};

/// The sum of the bounds on the coefficients of L and of the Dirichlet operator, on the disc.
const COEFFICIENT_BOUND: f64 = (2.5 + 0.5 + 1.5) + (1.0 + 1.0) + 2.0 + 1.0;

/// Smaller errors are set by the rounding of large coefficients, which the theorem knows nothing of.
const CLEAR: f64 = 1e-8;

#[derive(Serialize, Deserialize)]
pub struct Errors {
    count: usize,
    best: f64,
    /// For each setting in turn, modulo its null space.
    errors: Vec<f64>,
    /// For Neumann data, with the constants left in.
    with_constants: f64,
    /// The largest ratio of Lemma D.2 (2), in the smallest space alone.
    pointwise: Option<f64>,
}

pub fn trials(families: &[Family], seeds: usize, lab: &Lab) -> Result<Trials<Vec<Errors>>> {
    spaces::check(families)?;
    let (disc, u) = (ball(2)?, solution());
    let grids: Vec<_> = families.iter().map(|family| family.grid(&disc, &[&u])).collect::<Result<_>>()?;
    let constant = Polynomials::new(&disc, 0);
    let trial = |&(place, family): &(usize, &Family), stream: &mut Stream| {
        let grid = &grids[place];
        let form =
            |setting: &Setting| Ok(StrongForm::new(&u.solving(&setting.problem()?)?, grid, setting.s, 1.0)?);
        let forms: Vec<_> = MATCHED.iter().map(form).collect::<Result<_>>()?;
        let errors = |(count, features)| {
            // With the constant first, a norm modulo constants is a corner of the same triangle.
            let norms = Factor::sobolev(grid, &[&constant, &features, &u]);
            let norms = [norms.each_ref().map(|norm| norm.without(1)), norms.map(|norm| norm.modulo(1))];
            let solve = |form: &StrongForm| column(&form.solve(&features).coefficients).to_owned();
            let solutions: Vec<Mat<f64>> = forms.iter().map(solve).collect();
            let error = |(setting, found): (&Setting, &Mat<f64>)| {
                let [low, high] =
                    setting.neighbours().map(|order| norms[setting.nullity()][order].error(found));
                Ok((low? * high?).sqrt())
            };
            let in_h2 = &norms[0][2];
            Ok(Errors {
                count,
                best: in_h2.error(&in_h2.nearest(solutions[0].nrows()))?,
                errors: MATCHED.iter().zip(&solutions).map(error).collect::<Result<_>>()?,
                with_constants: in_h2.error(&solutions[MATCHED.len() - 1])?,
                pointwise: (count == family.counts[0]).then(|| largest(forms[0].pointwise_ratios(&features))),
            })
        };
        family.draw(stream).map(errors).collect()
    };
    Ok(lab.trials("solutions", &families.iter().enumerate().collect::<Vec<_>>(), seeds, trial))
}

pub fn reduce(
    mut findings: Findings,
    families: &[Family],
    records: &[Vec<Vec<Errors>>],
    constants: &[Constants],
    lab: &Lab,
) -> Result<(Findings, Vec<Panel>)> {
    let spaces = spaces::rows(families, records);
    let last = || records.iter().flatten().filter_map(|run| run.last());
    let bounds = MATCHED.map(|setting| {
        largest(
            constants.iter().filter(|row| row.setting == setting).map(|row| row.stability * row.continuity),
        )
    });
    let clear = || spaces.iter().map(|row| row.2).filter(|errors| errors.best > CLEAR);
    ensure!(clear().count() > 0, "`counts` needs a smaller space, whose error is above {CLEAR:e}");
    let ratios = |k: usize| clear().map(move |errors| errors.errors[k] / errors.best);
    for (k, setting) in MATCHED.into_iter().enumerate() {
        let statement = format!("{}: H^r error / best H² error is at most the proof's C", setting.label());
        let bound = (bounds[k] * 100.0).floor() / 100.0;
        findings = findings
            .claim(Claim::paper(setting.name("quasi-optimal"), statement, range(ratios(k))).at_most(bound));
    }
    let (ratio, pointwise) =
        (range((0..MATCHED.len()).flat_map(ratios)), spaces.iter().filter_map(|row| row.2.pointwise));
    findings = findings.claims([
        Claim::sharper("ratio", "in every setting, H^r error / best H² error is at most 2", ratio)
            .at_most(2.0),
        Claim::paper(
            "d2-pointwise",
            "for each feature, (sup |Lv| + sup |Bv|) / its W²,∞ norm is at most the sum of the \
             coefficients' bounds",
            range(pointwise),
        )
        .at_most(COEFFICIENT_BOUND),
        Claim::control(
            "constants-kept",
            "Neumann, not modulo constants: H² error / best H² error is at most C in the largest spaces",
            range(last().map(|e| e.with_constants / e.best)),
        )
        .at_most(bounds[MATCHED.len() - 1].ceil()),
    ]);
    if lab.profile() != Profile::Quick {
        let errors = range(last().flat_map(|e| e.errors.iter().copied()));
        let statement = "in every setting the largest spaces reach 1e-9, in H² where r = 2";
        findings = findings.claim(Claim::sharper("accuracy", statement, errors).at_most(1e-9));
    }

    let rows: Vec<_> = spaces.iter().flat_map(|space| (0..MATCHED.len()).map(move |k| (space, k))).collect();
    let accuracy = Accuracy::DigitsAbove(3, CLEAR);
    let table = Table::of("errors", "One row for each form, seed, size and setting.", &rows)
        .exact("form", "the form of the features", |(space, _)| space.0.name())
        .exact("repetition", "which draw", |(space, _)| space.1)
        .exact("features", "the number N of features", |(space, _)| space.2.count)
        .exact("condition", "the boundary condition", |&(_, k)| MATCHED[k].condition())
        .exact("s", "the order of the boundary norm", |&(_, k)| MATCHED[k].s)
        .exact("r", "the order of the error's norm", |&(_, k)| MATCHED[k].r)
        .number("error", "the error in H^r, modulo the null space", accuracy, |&(space, k)| space.2.errors[k])
        .number("best_error", "the best approximation's error in H²", accuracy, |(space, _)| space.2.best);
    let panels = families.iter().zip(records).flat_map(|(family, runs)| {
        let panel = |axis: &str, value: fn(&Errors, usize) -> f64| {
            let panel =
                Panel::new(format!("{} features", family.name()), Axis::log("features N"), Axis::log(axis));
            let series =
                |k: usize| spread(MATCHED[k].label(), runs.iter().flatten().map(|e| (e.count, value(e, k))));
            (0..MATCHED.len()).map(series).fold(panel, Panel::series)
        };
        [
            panel("error in Hʳ", |e, k| e.errors[k]),
            panel("error / best H² error", |e, k| e.errors[k] / e.best),
        ]
    });
    let remark = format!(
        "The error is at most {:.2} times the best, where the proof's C is {:.1} to {:.1}. Under 1e-8, \
         where rounding sets both errors, the ratio reaches {:.0}.",
        ratio.high,
        smallest(bounds),
        largest(bounds),
        largest(spaces.iter().flat_map(|(.., e)| e.errors.iter().map(|error| error / e.best)))
    );
    Ok((findings.table(table).remark(remark), panels.collect()))
}
