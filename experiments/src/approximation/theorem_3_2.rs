//! Theorem 3.2 and Table 1: rates for measures that suit the target's regularity.
//!
//! **Statement.** Draw N ≥ 3M ln(14M/δ) Fourier features by leverage, from a measure whose density
//! decays as the targets' squared transforms do. With probability at least 1 − δ, every target in the
//! class's unit ball is then approximated to M^(−(s−t)/d) in the Sobolev case, to exp(−c M^(1/(sd))) in
//! the stretched-exponential case, and to exp(−c M^(1/d) ln M) in the super-exponential and
//! bandlimited cases. One draw serves the whole ball, and one approximant serves every norm.
//!
//! **Set-up.** The domain is (−1, 1)ᵈ for d = 1, 2, 3, with both representations and the same classes in
//! each dimension. The analytic class also runs on the unit disc, and on a cross with re-entrant corners.
//! The error is the worst over the kernel's unit ball, an operator norm. The penalty is
//! the least that the proof allows, with the effective dimension M; the printed penalty is run apart.
//! Frequencies are drawn among the nodes of a Gauss rule for the measure, and modes that add under 0.01
//! to M are left out. Each law's power of L_N = N/ln(N/δ) is fitted freely. It must tell d from d ± 1,
//! or a Sobolev order s from s ± 1/2, so a faster law would miss its range as a slower one would.

mod class;
mod domains;
mod figures;
mod printed_penalty;
mod sampling;
mod study;
mod uniformity;

use rflab_core::Wide;
use rflab_features::{Density, Form, Law, Ridge, rates};
use rflab_lab::prelude::*;

use self::class::{Case, Class, Prepared};
use super::laws::{self, Exponent, Run, TableRow};
use super::{CONSTANT, FORMS, MOST_DEVIATION, check_delta, claim_bound, trials_with_own_seeds};

experiment!("rfm-theorem-3-2", "theorem_3_2");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    delta: f64,
    classes: Vec<Class>,
    /// For d = 1, 2 and 3.
    seeds: [usize; 3],
    event_seeds: usize,
    studies: Vec<study::Study>,
    domain_classes: Vec<Class>,
}

/// One row for each draw of features, with its worst cases over the kernel's unit ball.
#[derive(Record, Serialize, Deserialize)]
struct Worst {
    /// The error in L².
    #[column(digits = 3)]
    error: Wide,
    /// The least such error of any space of dimension M: the Kolmogorov width.
    #[column(digits = 3)]
    width: Wide,
    /// The error over its bound in (B.9), 16 λ^(1/(2(1−θ))).
    #[column(digits = 3)]
    error_over_bound: f64,
    /// √N |α|, which (B.9) bounds by 16.
    #[column(digits = 3)]
    coefficients: f64,
    /// The left side of (A.2).
    #[column(digits = 2)]
    deviation: f64,
}

fn measure(case: &Case, stream: &mut Stream) -> Result<[Worst; 1]> {
    let draw = case.draw(stream)?;
    let empirical =
        if case.density == Density::Plain { draw.empirical() } else { draw.empirical_in_singles() };
    let ridge = Ridge::new(&empirical, case.penalty)?;
    let error = ridge.worst_source_error(1.0, 0.0)?;
    Ok([Worst {
        error,
        width: case.prepared.widths[case.size],
        error_over_bound: (error / case.bound()).to_f64(),
        coefficients: ridge.worst_source_coefficients(1.0)?.to_f64(),
        deviation: empirical.deviation(case.penalty)?,
    }])
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let &Settings { delta, seeds, event_seeds, .. } = settings;
    check_delta(delta)?;
    let classes = lab.prepare(&settings.classes, Prepared::new)?;

    // A probability needs many draws, so it is bounded at the middle size of each class.
    let cases = iproduct!(&classes, FORMS).map(|(class, form)| class.case(class.middle_size(), form, delta));
    let events = lab.trials("events", cases.collect::<Result<Vec<_>>>()?, event_seeds, measure)?;
    let cases = iproduct!(&classes, FORMS)
        .flat_map(|(class, form)| class.class.sizes.iter().map(move |&size| class.case(size, form, delta)));
    let cases = cases.collect::<Result<Vec<_>>>()?;
    let rows = trials_with_own_seeds(lab, "errors", cases, |case| case.prepared.class.seeds(seeds), measure)?;

    let (mut table, mut confirmed) = (Vec::new(), Vec::new());
    for class in rows.group_by(|row| std::ptr::from_ref(row.case.prepared)) {
        let forms = class.group_by(|row| row.case.representation);
        let fits: Vec<TableRow> = forms.iter().map(|rows| fit(rows, delta)).try_collect()?;
        if fits[0].decidable {
            confirmed.push(laws::claim_exponent(
                lab,
                &fits.iter().collect_vec(),
                &errors(&forms[0], delta),
                delta,
            )?);
            claim_logarithm(lab, &forms[0], &fits);
        }
        table.extend(fits);
    }
    laws::remark_on_undecidable(lab, &table);

    let over_bounds = |row: &Row<Case, Worst>| row.error_over_bound.max(row.coefficients / CONSTANT);
    claim_bound(
        lab,
        ("bounds", "the error or √N |α| exceeds its bound in (B.9)"),
        &events,
        over_bounds,
        delta,
    );
    let constants = rows.every(|row| CONSTANT * over_bounds(row));
    lab.sharper("constant", "in every draw, the constant that (B.9) needs in place of 16", &constants)
        .at_most(4.0)
        .bound();

    let over_widths =
        rows.in_each_case(|case| Estimate::exact(case.median(|row| (row.error / row.width).to_f64())));
    lab.remark(format!(
        "The median error is {} times the least that any space of dimension M can have. The draw has N = 3M ln(14M/δ) \
         frequencies, so this is no comparison at equal cost.",
        over_widths.span(2)
    ));
    figures::draw(lab, &rows, delta);
    lab.table("table-1", &table);

    let printed_fall = printed_penalty::run(&classes, seeds[0], delta, lab)?;
    conclude(lab, &table, &confirmed, printed_fall);
    if !settings.domain_classes.is_empty() {
        domains::run(&settings.domain_classes, seeds[1], delta, lab)?;
    }
    uniformity::run(&settings.studies, seeds, delta, lab)?;
    sampling::run(&classes, seeds[0], delta, lab)?;
    lab.about("Lemma A.2");
    let event = ("event", "the deviation of Fourier features exceeds 15/16");
    claim_bound(lab, event, &events, |row| row.deviation / MOST_DEVIATION, delta);
    Ok(())
}

/// The errors against L_N.
fn errors(rows: &Rows<Case, Worst>, delta: f64) -> Curve {
    rows.curve_of_logs(|row| rates::reduced_count(row.case.features, delta), |row| row.error.ln())
}

/// The errors against the total degree n = (d! M)^(1/d), in which the logarithm is fitted.
fn errors_by_degree(rows: &Rows<Case, Worst>) -> Curve {
    rows.curve_of_logs(|row| rates::total_degree(row.case.size as f64, row.case.dim), |row| row.error.ln())
}

/// Table 1's row for one class in one representation.
fn fit(rows: &Rows<Case, Worst>, delta: f64) -> Result<TableRow> {
    let (class, ends) = (rows.case().prepared.class, [&rows[0].case, &rows[rows.len() - 1].case]);
    let law = Law::of(class.measure);
    let bound = |&size: &usize| Some(-class.rates(class.measure)?.a_e * law.scale(size as f64, class.dim));
    TableRow::new(Run {
        theorem: "3.2",
        exponent: Exponent::new(class.measure, class.dim),
        form: rows.case().representation,
        errors: &errors(rows, delta),
        delta,
        counts: ends.map(|case| case.features),
        frequencies: ends.map(|case| rates::weyl_frequency(case.size as f64, class.dim)),
        promised: class.sizes.iter().map(bound).collect(),
        logarithm: matches!(law, Law::Exponential | Law::Super)
            .then(|| laws::over_windows(&errors_by_degree(rows), rates::logarithm)),
    })
}

/// The factor ln M, which alone tells the last two classes from the analytic one.
fn claim_logarithm(lab: &mut Lab, rows: &Rows<Case, Worst>, fits: &[TableRow]) {
    let class = rows.case().prepared.class;
    let (law @ (Law::Exponential | Law::Super), Some(printed)) =
        (Law::of(class.measure), class.rates(class.measure))
    else {
        return;
    };
    let (dim, name, slug) = (class.dim, laws::name(class.measure), laws::slug(class.measure));
    let measured: Measured = fits.iter().filter_map(|fit| fit.logarithm).collect();
    let degrees = errors_by_degree(rows);
    let of_rival = |c: f64| {
        Estimate::exact(rates::logarithm(
            &degrees.sizes().iter().map(|&n| (n, -n - c * n * n.ln())).collect_vec(),
        ))
    };
    let what = format!("{name}, d = {dim}: c in ln error = a − bn − c n ln n, with n = (d! M)^(1/d)");
    if law == Law::Exponential {
        // Half way to the c = 1/2 of the Gaussian class.
        let claim = lab.sharper(format!("no-logarithm-{slug}-d{dim}"), what, measured).near(0.0, 0.25);
        laws::in_dimension(claim.stand_in("the Gaussian class's law", of_rival(0.5)), dim);
        return;
    }
    // M^(1/d) ln M is d n ln n/(d!)^(1/d), less a multiple of n.
    let least = printed.a_e * dim as f64 / rates::total_degree(1.0, dim);
    let claim =
        lab.paper(format!("logarithm-{slug}-d{dim}"), format!("{what}, against a_e of Table 2"), &measured);
    laws::in_dimension(claim.at_least(least).stand_in("the analytic class's law", of_rival(0.0)), dim);
    // Sizes that doubles can reach leave c up to 17% from its limit.
    if dim == 1 && class.has_any_depth() {
        let limit = class.widom_logarithm();
        lab.sharper(format!("widom-{slug}"), format!("{what}, against its limit in Widom's law"), measured)
            .near(limit, 0.1 * limit)
            .stand_in("the analytic class's law", of_rival(0.0))
            .needs(Standard);
    }
}

fn conclude(lab: &mut Lab, table: &[TableRow], confirmed: &[bool], printed_fall: Option<f64>) {
    let pairs = || table.iter().filter(|row| row.representation == Form::CosSin);
    let (agree, cases) = (confirmed.iter().filter(|&&holds| holds).count(), pairs().count());
    let rest = if agree < cases { ", and the sizes cannot decide the rest" } else { "" };
    let tally =
        format!("fitted freely, the power of L_N is the printed one in {agree} of {cases} cases{rest}");
    lab.summary(format!("With leverage sampling and the least admissible penalty, {tally}."));
    let analytic = pairs().filter(|row| Law::of(row.target) == Law::Exponential).collect_vec();
    if !analytic.is_empty() {
        let exponent = |own: &&TableRow| {
            let mut forms = table.iter().filter(|row| (row.target, row.dim) == (own.target, own.dim));
            let doubt = if forms.all(|row| row.verdict == Verdict::Confirmed) { "" } else { " (undecided)" };
            format!("{:.2}{doubt}", own.exponent.value)
        };
        let exponents = analytic.iter().map(exponent).join(", ");
        let dims = analytic.iter().map(|row| row.dim).join(", ");
        lab.overview(
            format!(
                "{} classes, d = {dims}; leverage sampling",
                pairs().map(|row| laws::name(row.target)).unique().count()
            ),
            "analytic class: exp(−c L_N^(1/d))",
            format!("powers {exponents}; {agree} of {cases} laws decided"),
        );
        let printed = printed_fall.map_or(String::new(), |fall| {
            format!(
                " With its printed penalty, no class's error falls by more than {} times at these sizes.",
                rounded_up(fall, 2)
            )
        });
        lab.headline(format!(
            "With leverage sampling and the least admissible penalty, the worst L² error over analytic targets falls \
             like exp(−c L_N^γ), with γ = {exponents} in d = {dims}. Theorem 3.2 has 1/d.{printed}"
        ));
    }
}
