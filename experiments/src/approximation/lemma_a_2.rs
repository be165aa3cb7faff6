//! Lemmas A.1 and A.2: concentration of the empirical operator.
//!
//! **Statement.** If N meets condition (2.7), then with probability at least 1 − δ the deviation
//! ‖r(Σ)(Σ̂ − Σ)r(Σ)‖ is at most 15/16, and then ‖(Σ^(1−θ) + λ)ᵃ (Σ̃ + λ)⁻ᵃ‖ ≤ 16ᵃ for 0 ≤ a ≤ 1/2
//! (A.2). The ridge error and the coefficients are at most two norms of the resolvent of Σ̃ (A.1).
//!
//! **Set-up.** The features live on the circle, for a kernel of finite rank with the exact eigenvalues
//! (1 + k²)⁻⁴; the experiment of Theorem 3.2 repeats Lemma A.2 on Fourier features. The number of features
//! runs from an eighth to sixteen times that of (2.7), which shows how sharp it is. One density q is
//! uneven, so that d_max exceeds d(λ). For Lemma A.1 the left sides come from (2.4) as a least-squares
//! problem in the N coefficients, and the right sides from the eigenpairs of Σ̃.

use rflab_features::Circle;
use rflab_features::resolvent::Resolvent;
use rflab_lab::prelude::*;
use rflab_spectra::{Penalty, required_features};

use super::{MOST_DEVIATION, check_delta, claim_bound};

experiment!("rfm-lemma-a-2", "lemma_a_2");

/// The numbers of features, as multiples of that of (2.7).
const MULTIPLES: [f64; 9] = [0.125, 0.2, 0.33, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
/// The control's density is 1 ± this, so that d_max is 50 times d(λ).
const VERY_UNEVEN: f64 = 0.98;
/// The rounding error of either side of Lemma A.1.
const ROUNDING: f64 = 1e-6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    order: f64,
    highest: usize,
    size: f64,
    delta: f64,
    samplings: Vec<Sampling>,
    seeds: usize,
    reduction_seeds: usize,
}

#[derive(Clone, Copy, PartialEq, Record, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sampling {
    /// The index θ of the regression norm.
    theta: f64,
    /// The power γ of the filter.
    gamma: f64,
    /// The density q is 1 plus this on half of the circle, and 1 less this on the rest.
    tilt: f64,
}

#[derive(Clone, Copy, Record)]
struct Case {
    #[column(flatten)]
    sampling: Sampling,
    /// N over that of (2.7).
    #[column(name = "share")]
    multiple: f64,
    /// The number N of features.
    features: usize,
    #[column(skip)]
    penalty: Penalty,
}

/// One row for each sampling and number of features.
#[derive(Record)]
struct Deviations {
    #[column(flatten)]
    case: Case,
    /// The median of the left side of (A.2).
    #[column(digits = 3)]
    deviation: f64,
    /// The fraction of the draws in which it exceeds 15/16.
    #[column(decimals = 3)]
    probability: Estimate,
}

/// One row for each draw, with both sides of Lemma A.1.
#[derive(Record, Serialize, Deserialize)]
struct Reduction {
    /// The index s of the targets.
    #[column(decimals = 6)]
    s: f64,
    /// The index p of the error's norm.
    #[column(decimals = 6)]
    p: f64,
    /// The first left side over its right side.
    #[column(digits = 6)]
    error_over_bound: f64,
    /// The second left side over its right side.
    #[column(digits = 6)]
    coefficients_over_bound: f64,
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let &Settings { size, delta, ref samplings, seeds, .. } = settings;
    check_delta(delta)?;
    let admissible = |each: &Sampling| each.gamma <= 1.0 - each.theta && (0.0..=0.9).contains(&each.tilt);
    ensure!(samplings.iter().all(admissible), "`samplings` need γ ≤ 1 − θ and a `tilt` from 0 to 0.9");
    let circle = Circle::new(settings.order, settings.highest)?;
    let cases = |multiples: &[f64]| -> Result<Vec<Case>> {
        let case = |(&sampling, &multiple): (&Sampling, &f64)| {
            let features =
                (multiple * required_features(size / (1.0 - sampling.tilt), size, delta)).ceil() as usize;
            let penalty = Penalty::for_dimension(circle.eigenvalues(), size, sampling.theta, sampling.gamma)?;
            Ok(Case { sampling, multiple, features, penalty })
        };
        iproduct!(samplings, multiples).map(case).collect()
    };
    let draw = |case: &Case, stream: &mut Stream| Circle::draw(case.features, case.sampling.tilt, stream);
    let deviation = |case: &Case, stream: &mut Stream| {
        Ok([circle.empirical(&draw(case, stream)).deviation(case.penalty)?])
    };
    let resolvent = |case: &Case, stream: &mut Stream| {
        Resolvent::new(circle.eigenvalues(), circle.features(&draw(case, stream)).as_ref(), case.penalty)
    };

    let deviations = lab.unlisted_trials("deviation", cases(&MULTIPLES)?, seeds, deviation)?;
    let (first, features) = (cases(&[1.0])?[0], required_features(size, size, delta).ceil() as usize);
    let uneven = Case { sampling: Sampling { tilt: VERY_UNEVEN, ..first.sampling }, features, ..first };
    let uneven = lab.unlisted_trials("uneven", [uneven], seeds, deviation)?;
    let comparisons = lab.unlisted_trials("comparison", cases(&[1.0])?, seeds, |case, stream| {
        let resolvent = resolvent(case, stream)?;
        Ok([resolvent.comparison(0.25)? / 2.0, resolvent.comparison(0.5)? / 4.0])
    })?;
    // Lemma A.1 holds for any features, so a few will do.
    let reductions =
        lab.trials("reductions", cases(&[0.125])?, settings.reduction_seeds, |case, stream| {
            let (resolvent, theta) = (resolvent(case, stream)?, case.sampling.theta);
            let (s, p) = (stream.between(theta, 1.0), stream.between(0.0, theta));
            let (left, right) = (resolvent.minimised(s, p)?, resolvent.bounds(s, p)?);
            Ok([Reduction {
                s,
                p,
                error_over_bound: left[0] / right[0],
                coefficients_over_bound: left[1] / right[1],
            }])
        })?;

    lab.about("Lemma A.1");
    let (errors, coefficients) =
        (reductions.every(|row| row.error_over_bound), reductions.every(|row| row.coefficients_over_bound));
    lab.paper("reduction-error", "in every draw, the error over its bound, up to rounding", &errors)
        .at_most(1.0 + ROUNDING)
        .bound();
    lab.paper("reduction-coefficients", "in every draw, the coefficients over their bound", &coefficients)
        .at_most(1.0)
        .bound();
    lab.sharper("reduction-equality", "the first bound is an equality", errors)
        .at_least(1.0 - ROUNDING)
        .bound();
    lab.summary(format!(
        "The first bound is an equality, and the coefficients reach {} of theirs.",
        coefficients.span(2)
    ));

    lab.about("Lemma A.2");
    let exceeds = |row: &Row<Case, f64>| **row > MOST_DEVIATION;
    let admitted = deviations.filter(|row| row.case.multiple == 1.0);
    claim_bound(
        lab,
        ("deviation", "the deviation exceeds 15/16 under (2.7)"),
        &admitted,
        |row| **row / MOST_DEVIATION,
        delta,
    );
    claim_bound(
        lab,
        ("comparison", "the resolvent norm exceeds 16ᵃ under (2.7), for a = 1/4 or 1/2"),
        &comparisons,
        |row| **row,
        delta,
    );
    let multiple = |row: &Row<Case, f64>| row.case.multiple;
    let beyond = deviations.filter(|row| row.case.multiple >= 1.0).group_by(|row| row.case.sampling);
    let curves = beyond.iter().map(|rows| rows.curve(multiple, |row| **row)).collect_vec();
    let slower: Measured = curves.iter().map(|curve| curve.following(|n| -0.25 * n.ln()).power()).collect();
    lab.sharper(
        "square-root",
        "the power of N in the deviation, for each sampling",
        curves.iter().map(Curve::power).collect::<Measured>(),
    )
    .near(-0.5, 0.1)
    .stand_in("N^(−1/4)", slower);
    let eighth = deviations.filter(|row| row.case.multiple == MULTIPLES[0]).probability(exceeds);
    lab.control(
        "eighth",
        "with an eighth of the N of (2.7), the probability that the deviation exceeds 15/16",
        eighth,
    )
    .at_most(delta);
    lab.control(
        "uneven",
        "the same probability for a very uneven q, with d in place of d_max in (2.7)",
        uneven.probability(exceeds),
    )
    .at_most(delta);

    let reduce = |rows: &Rows<Case, f64>| Deviations {
        case: *rows.case(),
        deviation: rows.median(|row| **row),
        probability: rows.probability(exceeds).hull(),
    };
    let table = deviations.by_case().iter().map(reduce).collect_vec();
    let too_few = table
        .iter()
        .filter(|row| row.probability.value > delta)
        .map(|row| row.case.multiple)
        .fold(0.0, f64::max);
    lab.summary(format!(
        "Under (2.7) the deviation is typically {}, against 15/16. It exceeded that in over δ of the draws only with {too_few} \
         times as many features, or fewer.",
        admitted.in_each_case(|rows| Estimate::exact(rows.median(|row| **row))).span(2)
    ));
    lab.remark(format!("The resolvent norm reaches {:.2} of its bound.", comparisons.largest(|row| **row)));
    lab.table("deviations", &table);
    lab.figure(
        "The deviation, as a median over the seeds, falls like 1/√N. It stays under 15/16 well before N reaches the value of (2.7).",
        figure(&table, delta),
    );
    Ok(())
}

fn figure(table: &[Deviations], delta: f64) -> Figure {
    let panel = |y: Axis, value: fn(&Deviations) -> f64, bound: f64| {
        let axes = Panel::new("", Axis::log("$N$ over that of (2.7)"), y);
        let panel = table.chunk_by(|a, b| a.case.sampling == b.case.sampling).fold(axes, |panel, rows| {
            let Sampling { theta, gamma, tilt } = rows[0].case.sampling;
            let density = if tilt == 0.0 { "1".into() } else { format!("1 ± {tilt}") };
            let label = format!("$θ = {theta}$, $γ = {gamma}$, $q = {density}$");
            panel.series(Series::dots(label, rows.iter().map(|row| (row.case.multiple, value(row)))))
        });
        panel.series(Series::bound(
            "allowed by the lemma",
            [1.0, MULTIPLES[MULTIPLES.len() - 1]].map(|x| (x, bound)),
        ))
    };
    let deviation = Axis::log(r"$\|r(Σ)(\hat{Σ} - Σ)r(Σ)\|$");
    panels([
        panel(deviation, |row| row.deviation, MOST_DEVIATION).series(Series::slope("$N^{-1/2}$", -0.5)),
        panel(Axis::linear("probability that it exceeds 15/16"), |row| row.probability.value, delta),
    ])
}
