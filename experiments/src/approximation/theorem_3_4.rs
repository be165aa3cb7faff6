//! Theorem 3.4 and Table 1: rates for uniform measures on growing cubes.
//!
//! **Statement.** Sample as in Proposition 3.3, with the bandwidth S = J/4, or (J ln J)^(1/s)/4 for
//! super-exponential targets. With probability at least 1 − δ, every target in the unit ball is then
//! approximated to J^(−(s−t)) in the Sobolev case, to exp(−c J^(1/s)) in the stretched-exponential case,
//! and to exp(−c J ln J) in the super-exponential case, in all admissible norms at once.
//!
//! **Set-up.** N, S and λ are as printed, in d = 1 and 2, and errors are the worst over the uncut ball.
//! The proof's approximant cuts the target's spectrum at S, and solves the ridge problem for what is
//! left. So its error has two parts: the Fourier tail, which no feature enters, and the ridge part, which
//! alone tests them. We take the root of their sum of squares, an upper bound that is exact where one
//! part is negligible. Beside it stands least squares from the span of the same features, in doubles.
//! Exponents are judged by Theorem 3.2's rules. The bandlimited row of Table 1 keeps S fixed. For p ≠ 2
//! the Sobolev case has three examples, whose approximants are computed in doubles.

mod case;
mod figures;
mod kink;

use rflab_core::statistics::slope;
use rflab_features::{Form, Sobolev, rates};
use rflab_lab::prelude::*;
use rflab_spectra::Measure;

use self::case::{Case, Classes, Step, Worst};
use super::laws::{self, Exponent, Run, TableRow};
use super::{FORMS, check_delta, claim_bound, trials_with_own_seeds};

experiment!("rfm-theorem-3-4", "theorem_3_4");

const L2: Sobolev = Sobolev::hilbert(0.0);
/// A law in a stronger norm is judged only if the weight at S, with that norm's power of S, falls by this
/// factor. Before that the power hides the law.
const LEAST_FALL: f64 = 100.0;
/// Least squares in doubles is compared only where the proof's error is above this.
const ROUNDING: f64 = 1e-11;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    delta: f64,
    cases: Vec<Classes>,
    event_seeds: usize,
    kink_steps: Vec<usize>,
    kink_seeds: usize,
}

type Errors<'a> = Rows<Case<'a>, Worst>;

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let &Settings { delta, event_seeds, .. } = settings;
    check_delta(delta)?;
    let steps: Vec<Vec<Step>> =
        settings.cases.iter().map(|classes| classes.prepare(delta, lab)).try_collect()?;
    let slow =
        match settings.cases.iter().find(|classes| !matches!(classes.targets[0], Measure::Uniform { .. })) {
            Some(classes) => classes.prepare_with_slow_band(delta, lab)?,
            None => Vec::new(),
        };

    // A probability needs many draws, so it is bounded at the first step, where the features matter most.
    let cases = iproduct!(&steps, FORMS).map(|(steps, form)| steps[0].case(form));
    let events = lab.trials("events", cases, event_seeds, Case::in_l2)?;
    let slow = lab.trials("slow-band", slow.iter().map(|step| step.case(Form::CosSin)), 1, Case::in_l2)?;
    let kinks = kink::measure(&settings.kink_steps, settings.kink_seeds, delta, lab)?;
    let cases = iproduct!(steps.iter().flatten(), FORMS).map(|(step, form)| step.case(form));
    let rows =
        trials_with_own_seeds(lab, "errors", cases, |case| case.step.classes.seeds, Case::in_every_norm)?;

    let (mut table, mut confirmed) = (Vec::new(), Vec::new());
    for class in by_class(&rows) {
        let forms = class.filter(|row| row.norm == L2).group_by(|row| row.case.representation);
        let fits: Vec<TableRow> = forms.iter().map(|rows| fit(rows, delta)).try_collect()?;
        if fits[0].decidable {
            confirmed.push(laws::claim_exponent(
                lab,
                &fits.iter().collect_vec(),
                &errors(&forms[0], delta),
                delta,
            )?);
        }
        table.extend(fits);
    }
    claim_other_norms(lab, &rows, delta);
    kink::claim(lab, &kinks);
    let event = (
        "bound",
        "the L² error exceeds the proof's bound: the weight at S, plus 16 √λ ‖Σ‖^(1/4) (S/π)^(d/2)",
    );
    claim_bound(lab, event, &events, |row| (row.error / row.bound).to_f64(), delta);
    claim_features(lab, &rows);
    if let Some(rows) = by_class(&slow).first() {
        let exponent = Exponent::new(rows[0].target, rows.case().window.dim);
        let statement =
            format!("{}: with S growing like √J, the power of L_N in the law", laws::name(exponent.class));
        let [least, most] = exponent.allowed();
        lab.control("slow-band", statement, exponent.measured(&errors(rows, delta))).between(least, most);
    }

    laws::remark_on_undecidable(lab, &table);
    let (agree, cases) = (confirmed.iter().filter(|&&holds| holds).count(), table.len() / FORMS.len());
    lab.summary(format!(
        "The proof's approximant has the printed power of L_N in {agree} of {cases} cases{}. Where it has a \
         Fourier tail, that is nearly all of its error; the features' own part falls exponentially or faster.",
        if agree < cases { ", and the sizes cannot decide the rest" } else { "" }
    ));
    lab.overview(
        format!("uniform measure, d = {}", table.iter().map(|row| row.dim).unique().join(", ")),
        "the laws of Theorem 3.2",
        format!("{agree} of {cases} laws decided; the Fourier tail sets the error"),
    );
    lab.table("table-1", &table);
    figures::draw(lab, &rows.filter(|row| row.norm == L2 && row.case.representation == Form::CosSin));
    kink::draw(lab, &kinks);
    Ok(())
}

fn by_class<'a>(rows: &Errors<'a>) -> Vec<Errors<'a>> {
    rows.group_by(|row| (std::ptr::from_ref(row.case.step.classes), row.target))
}

/// The errors of the proof's approximant against L_N.
fn errors(rows: &Errors, delta: f64) -> Curve {
    rows.curve_of_logs(|row| rates::reduced_count(row.case.window.features, delta), |row| row.error.ln())
}

fn bandwidths(rows: &Errors) -> [f64; 2] {
    [&rows[0], &rows[rows.len() - 1]].map(|row| row.case.window.bandwidth)
}

/// Table 1's row for one class in one representation.
fn fit(rows: &Errors, delta: f64) -> Result<TableRow> {
    TableRow::new(Run {
        theorem: "3.4",
        exponent: Exponent::new(rows[0].target, rows.case().window.dim),
        form: rows.case().representation,
        errors: &errors(rows, delta),
        delta,
        counts: [&rows[0], &rows[rows.len() - 1]].map(|row| row.case.window.features),
        frequencies: bandwidths(rows),
        promised: None,
        logarithm: None,
    })
}

/// The same approximants in every other norm, wherever the sizes can decide the law.
fn claim_other_norms(lab: &mut Lab, rows: &Errors, delta: f64) {
    for rows in rows.filter(|row| row.norm != L2).group_by(|row| row.case.window.dim) {
        let (dim, mut undecidable) = (rows.case().window.dim, Vec::new());
        let (mut margins, mut rivals) = (Vec::new(), Vec::new());
        for rows in
            by_class(&rows).iter().flat_map(|class| class.group_by(|row| (row.norm, row.case.representation)))
        {
            let (exponent, errors) =
                (Exponent { class: rows[0].target, dim, order: rows[0].norm.t }, errors(&rows, delta));
            let [first, last] =
                bandwidths(&rows).map(|band| case::weight(exponent.class, band, exponent.order));
            let shows = match exponent.class {
                Measure::Sobolev { s } => exponent.order < s,
                _ => first >= LEAST_FALL * last,
            };
            if shows && exponent.is_decidable(errors.sizes().len(), bandwidths(&rows)) {
                let margin = |value: f64| value - exponent.allowed()[0];
                margins.push(exponent.measured(&errors).map(margin));
                rivals.push(exponent.nearest_rival(&errors).1.map(margin));
            } else {
                undecidable.push(format!("{} in {}", laws::name(exponent.class), rows[0].norm));
            }
        }
        if !margins.is_empty() {
            // Only the lower end is the theorem's: a strong norm adds a power of S, which raises a free exponent.
            let statement = format!(
                "d = {dim}: in every other norm, the power of L_N less the least that agrees with the law"
            );
            let claim =
                lab.paper(format!("norms-d{dim}"), statement, margins.into_iter().collect::<Measured>());
            let rivals: Measured = rivals.into_iter().collect();
            laws::in_dimension(
                claim.at_least(0.0).stand_in("half an order less, or the law of d + 1", rivals),
                dim,
            );
        }
        if !undecidable.is_empty() {
            lab.remark(format!(
                "In d = {dim} the bandwidths are too few or too small to decide the law for {}.",
                undecidable.iter().unique().join("; ")
            ));
        }
    }
}

/// What depends on the features: the ridge part, and least squares from their span.
fn claim_features(lab: &mut Lab, rows: &Errors) {
    let (in_l2, step) =
        (rows.filter(|row| row.norm == L2), |row: &Row<Case, Worst>| row.case.window.step as f64);
    let rate = |ln_error: fn(&Row<Case, Worst>) -> f64| -> Measured {
        let groups =
            in_l2.group_by(|row| (std::ptr::from_ref(row.case.step.classes), row.case.representation));
        let over_bound =
            |rows: &Errors| rows.curve_of_logs(step, |row| ln_error(row) - row.case.window.rate(0.0).ln());
        groups.iter().map(|rows| over_bound(rows).estimate(|points| -slope(points.iter().copied()))).collect()
    };
    let statement = "for every rule of the bandwidth, the rate in J at which the ridge part falls below the right side of (3.6)";
    lab.paper("ridge-part", statement, rate(|row| row.ridge.ln()))
        .at_least(0.0)
        .stand_in("N^(−1/2)", rate(|row| -0.5 * (row.case.window.features as f64).ln()));

    let above_rounding = in_l2.iter().filter(|row| row.error.to_f64() > ROUNDING);
    let ratios: Measured =
        above_rounding.filter_map(|row| Some(row.least_squares? / row.error.to_f64())).collect();
    let statement = "in every draw, the error of least squares in doubles over that of the proof's approximant, above 1e-11";
    lab.sharper("least-squares", statement, &ratios).at_most(1.0).bound();
    for class in by_class(&in_l2.filter(|row| row.rank.is_some())) {
        let (Measure::Sobolev { s }, dim, last) =
            (class[0].target, class.case().window.dim, &class[class.len() - 1])
        else {
            continue;
        };
        let by_rank =
            |row: &Row<Case, Worst>| Some(row.least_squares? * (row.rank? as f64).powf(s / dim as f64));
        lab.remark(format!(
            "{}, d = {dim}: in doubles the span follows its numerical rank r, and not J. Its error is {} times r^(−s/d). \
             At J = {}, doubles keep {} of the {} functions.",
            laws::name(class[0].target),
            class.iter().filter_map(by_rank).collect::<Measured>().span(2),
            last.case.window.step,
            last.rank.unwrap_or(0),
            2 * last.case.window.features,
        ));
    }
}
