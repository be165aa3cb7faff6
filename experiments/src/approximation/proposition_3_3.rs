//! Proposition 3.3: bandlimited targets, as the bandwidth grows.
//!
//! **Statement.** Let U have its spectrum in the cube of half width S, and let J ≥ 2S. Draw
//! N ≥ 6Jᵈ ln(28Jᵈ/δ) features by leverage from the uniform measure on that cube, with the penalty
//! (3.4). With probability at least 1 − δ, the ridge solution is within a constant times
//! (1 + dS²)^((2t+d+1)/4) J^(−1/2) (1 + S)^(a/2) (S/J)^(aJ) ‖U‖ of U in every Sobolev norm of order t (3.6),
//! and its coefficients are at most 16 N^(−1/2) (S/π)^(d/2) ‖U‖ (3.7).
//!
//! **Set-up.** The domain is (−1, 1)ᵈ for d = 1, 2, 3, with a = 1/2, S = J/4, both representations, and 1
//! for the constant of (3.4). Frequencies are drawn among the nodes of a Gauss rule. Every quantity is the
//! worst over all U of norm 1. The constant of (3.6) is hidden, so we test that the error falls at least as
//! fast as its right side, and we test the explicit bound in ℋ^(1/2) from which the proof derives it.

use rflab_core::Wide;
use rflab_core::statistics::slope;
use rflab_features::{Ball, Form, Integrability, Norm, Polynomials, Ridge, Sobolev};
use rflab_lab::prelude::*;

use super::window::{Sampling, Window};
use super::{
    CONSTANT, FORMS, MOST_CONDITION, MOST_DEVIATION, check_delta, check_sizes, claim_bound,
    trials_with_own_seeds, typeset,
};

experiment!("rfm-proposition-3-3", "proposition_3_3");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    delta: f64,
    band_share: f64,
    cases: Vec<Steps>,
    event_seeds: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Steps {
    dim: usize,
    steps: Vec<usize>,
    degree: usize,
    seeds: usize,
}

/// One step J, with the norms of its modes.
struct Step<'a> {
    steps: &'a Steps,
    sampling: Sampling,
    functions: Ball<'static>,
    norms: Vec<(Sobolev, Norm)>,
}

impl<'a> Step<'a> {
    fn new(steps: &'a Steps, window: Window) -> Result<Self> {
        let &Steps { dim, degree, .. } = steps;
        ensure!(
            degree >= window.step + 6,
            "J = {} in d = {dim} needs a `degree` of J + 6 or more",
            window.step
        );
        ensure!(
            (degree as f64).powi(dim as i32) <= 1e5,
            "the `degree` {degree} is past the limit in d = {dim}"
        );
        let (sampling, space) = (window.prepare()?, Polynomials::on_cube(dim, 1.0, degree));
        // The norms with p ≠ 2 need fine grids, which d = 3 has no time for.
        let others =
            [Sobolev { t: 0.0, p: Integrability::Infinite }, Sobolev { t: 1.0, p: Integrability::One }];
        let norms =
            [0.0, 1.0, 2.0].map(Sobolev::hilbert).into_iter().chain(others.into_iter().filter(|_| dim < 3));
        let norms = norms.map(|norm| Ok((norm, Norm::new(&space, norm)?))).collect::<Result<_>>()?;
        Ok(Self { steps, functions: sampling.modes.prolate_functions(&space)?, sampling, norms })
    }

    fn case(&self, representation: Form) -> Case<'_> {
        Case { window: self.sampling.window, representation, step: self }
    }
}

#[derive(Record)]
struct Case<'a> {
    #[column(flatten)]
    window: Window,
    /// The representation: phase or cos-sin.
    representation: Form,
    #[column(skip)]
    step: &'a Step<'a>,
}

#[derive(Record, Serialize, Deserialize)]
struct Worst {
    /// The norm of the error.
    norm: Sobolev,
    /// The worst error.
    #[column(digits = 2)]
    error: Wide,
    /// The right side of (3.6), with the constant 1.
    #[column(digits = 6)]
    bound: Wide,
}

/// One row for each draw of features, with the bounds whose constants are explicit.
#[derive(Record, Serialize, Deserialize)]
struct Ratios {
    /// The error in ℋ^(1/2) over 16 √λ (S/π)^(d/2).
    #[column(digits = 3)]
    error_over_bound: f64,
    /// The left side of (3.7) over its right side.
    #[column(digits = 3)]
    coefficients_over_bound: f64,
    /// The left side of (A.2).
    #[column(digits = 2)]
    deviation: f64,
}

fn errors(case: &Case, stream: &mut Stream) -> Result<Vec<Worst>> {
    let (Step { sampling, functions, norms, .. }, window) = (case.step, case.window);
    let empirical = sampling.draw(case.representation, window.features, stream)?.empirical();
    let ridge = Ridge::new(&empirical, sampling.penalty)?;
    let (scale, errors) = ridge.source_errors(1.0, 0.0);
    let worst = |(norm, prepared): &(Sobolev, Norm)| {
        let error = scale * window.radius() * prepared.worst(&errors.through(functions.clone()))?;
        Ok(Worst { norm: *norm, error, bound: window.rate(norm.t) })
    };
    norms.iter().map(worst).collect()
}

fn ratios(case: &Case, stream: &mut Stream) -> Result<[Ratios; 1]> {
    let sampling = &case.step.sampling;
    let empirical = sampling.draw(case.representation, case.window.features, stream)?.empirical();
    let ridge = Ridge::new(&empirical, sampling.penalty)?;
    Ok([Ratios {
        error_over_bound: (ridge.worst_source_error(1.0, 0.5)? / sampling.bound()).to_f64(),
        coefficients_over_bound: ridge.worst_source_coefficients(1.0)?.to_f64() / CONSTANT,
        deviation: empirical.deviation(sampling.penalty)?,
    }])
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let &Settings { delta, band_share, event_seeds, .. } = settings;
    check_delta(delta)?;
    ensure!((0.01..=0.5).contains(&band_share), "`band_share` must lie between 0.01 and 0.5");
    let mut groups = Vec::new();
    for steps in &settings.cases {
        check_sizes("steps", &steps.steps)?;
        ensure!((1..=3).contains(&steps.dim), "`dim` may be 1, 2 or 3");
        let step = |&j: &usize| Step::new(steps, Window::new(steps.dim, j, band_share * j as f64, delta)?);
        groups.push(lab.prepare(&steps.steps, step)?);
    }

    // A probability needs many draws, so it is bounded at the middle step in each dimension.
    let cases = iproduct!(&groups, FORMS).map(|(steps, form)| steps[(steps.len() - 1) / 2].case(form));
    let events = lab.trials("events", cases, event_seeds, ratios)?;
    let in_doubles = |step: &&Step| step.sampling.window.lambda().to_f64() * MOST_CONDITION >= 1.0;
    let few = groups[0].iter().rfind(in_doubles).map(|step| {
        let size = step.sampling.penalty.effective_dimension(&step.sampling.modes.eigenvalues());
        Case {
            window: Window { features: size.ceil() as usize, ..step.sampling.window },
            ..step.case(Form::Phase)
        }
    });
    let few = lab.trials("no-oversampling", few, event_seeds, ratios)?;
    let cases = iproduct!(groups.iter().flatten(), FORMS).map(|(step, form)| step.case(form));
    let rows = trials_with_own_seeds(lab, "errors", cases, |case| case.step.steps.seeds, errors)?;

    let step = |row: &Row<Case, Worst>| row.case.window.step as f64;
    let by_dim = rows.group_by(|row| std::ptr::from_ref(row.case.step.steps));
    for (k, rows) in by_dim.iter().enumerate() {
        let gain = |ln_error: fn(&Row<Case, Worst>) -> f64| -> Measured {
            let curves = rows.group_by(|row| (row.norm, row.case.representation));
            let over_bound =
                |rows: &Rows<Case, Worst>| rows.curve_of_logs(step, |row| ln_error(row) - row.bound.ln());
            curves
                .iter()
                .map(|rows| over_bound(rows).estimate(|points| -slope(points.iter().copied())))
                .collect()
        };
        let dim = rows.case().window.dim;
        let statement = format!(
            "d = {dim}: in every norm, the rate in J at which the error falls below the right side of (3.6)"
        );
        lab.paper(format!("rate-{}", k + 1), statement, gain(|row| row.error.ln()))
            .at_least(0.0)
            .stand_in("N^(−1/2)", gain(|row| -0.5 * (row.case.window.features as f64).ln()));
    }
    let event = ("error", "the error in ℋ^(1/2) exceeds 16 √λ (S/π)^(d/2)");
    claim_bound(lab, event, &events, |row| row.error_over_bound, delta);
    claim_bound(
        lab,
        ("coefficients", "the coefficients exceed (3.7)"),
        &events,
        |row| row.coefficients_over_bound,
        delta,
    );

    let in_l2 = rows.filter(|row| row.norm == Sobolev::hilbert(0.0));
    let unit = |row: &Row<Case, Worst>| row.case.window.lambda() * row.case.window.radius();
    let constants = in_l2.every(|row| (row.error / unit(row)).to_f64());
    lab.sharper("error-constant", "in every draw, the L² error over λ (S/π)^(d/2)", &constants)
        .at_most(3.0)
        .bound();
    if !few.is_empty() {
        let statement =
            "with N = d(λ) in place of (3.5), the probability that the error in ℋ^(1/2) exceeds its bound";
        lab.control("no-oversampling", statement, few.probability(|row| row.error_over_bound > 1.0))
            .at_most(delta);
    }
    lab.summary(format!(
        "The L² error is {} times λ (S/π)^(d/2), so it falls at twice the rate of (3.6), which follows √λ.",
        constants.span(2)
    ));

    let panel = |rows: &Rows<Case, Worst>| {
        let axes = Panel::new(
            format!("$d = {}$", rows.case().window.dim),
            Axis::linear("$J$"),
            Axis::log10(r"worst $\|U - u_N\|$"),
        );
        let norms = rows.filter(|row| row.norm.p == Integrability::Two).group_by(|row| row.norm);
        norms.iter().enumerate().fold(axes, |panel, (k, rows)| {
            let bounds = rows.iter().map(|row| (step(row), row.bound.log10())).dedup();
            panel
                .series(
                    rows.series(format!("in ${}$", typeset(rows[0].norm)), step, |row| row.error.log10())
                        .colour(k),
                )
                .series(Series::bound("(3.6) in each norm, with the constant 1", bounds).colour(k))
        })
    };
    lab.figure(
        format!(
            "The worst error over all targets of norm 1 with the bandwidth S = {band_share} J. Medians over the seeds and \
             both representations, with their ranges."
        ),
        panels(by_dim.iter().map(panel)),
    );
    // The weights of a uniform measure are mild, and this is what would show their loss.
    lab.about("Lemma A.2");
    let event = ("event", "the deviation of these features exceeds 15/16");
    claim_bound(lab, event, &events, |row| row.deviation / MOST_DEVIATION, delta);
    Ok(())
}
