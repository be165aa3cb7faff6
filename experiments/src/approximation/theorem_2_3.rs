//! Theorem 2.3: the ridge error in the interpolation scale.
//!
//! **Statement.** Fit a target in the unit ball of ℋˢ by ridge regression in ℋ^θ, on N features that
//! meet condition (2.7). With probability at least 1 − δ, every such target has an error in ℋᵖ of at
//! most 16 λ^((s − p̄)/(2(1 − θ))) ‖Σ‖^((p̄ − p)/2), where p̄ = max(p, 2θ − 1), and coefficients with √N |β| at
//! most 16 λ^((s − 1)/(2(1 − θ))). Part 1 has p ≤ θ, and also allows a λ below the critical penalty ς.
//! Part 2 has p ≥ θ, and asks for more features.
//!
//! **Set-up.** There are two kernels. One is on the circle, with finite rank and the exact eigenvalues
//! (1 + k²)⁻⁴; all its features have the same leverage, so q = 1. The other is analytic on an interval,
//! with ‖Σ‖ ≠ 1 and Fourier features, whose importance weights span many decades. For each size M, λ has
//! the effective dimension M for that kernel, and N is the least that (2.7) allows. Errors and
//! coefficients are operator norms: the worst over the whole ball.

mod model;

use rflab_core::statistics::slope;
use rflab_features::Circle;
use rflab_lab::Claim;
use rflab_lab::prelude::*;
use rflab_spectra::Kernel;

use self::model::{Case, Indices, Model, Worst};
use super::{CONSTANT, admissible_count, check_delta, check_sizes, claim_bound};

experiment!("rfm-theorem-2-3", "theorem_2_3");

/// A fitted power of λ agrees with the theorem's within this. The built-in triples have powers from 0.25
/// to 1, so it is at most a fifth of one.
const TOLERANCE: f64 = 0.05;
/// Numbers of features below that of (2.7), as multiples of d(λ).
const MULTIPLES: [f64; 8] = [0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 8.0];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    order: f64,
    highest: usize,
    sizes: Vec<usize>,
    fourier_kernel: Kernel,
    fourier_sizes: Vec<usize>,
    indices: Vec<Indices>,
    delta: f64,
    seeds: usize,
    event_seeds: usize,
    deltas: Vec<f64>,
    failure_seeds: usize,
}

/// One row for each number of features, at one penalty on the circle.
#[derive(Record)]
struct Failures {
    /// The number N of features.
    features: usize,
    /// The fraction of the draws in which a bound fails.
    #[column(decimals = 3)]
    probability: Estimate,
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let &Settings { ref indices, ref sizes, ref fourier_sizes, ref deltas, delta, .. } = settings;
    ensure!(indices.iter().all(Indices::is_admissible), "`indices` need 0 ≤ θ ≤ s ≤ 1, p < s and θ < 1");
    check_sizes("sizes", sizes)?;
    check_sizes("fourier_sizes", fourier_sizes)?;
    deltas.iter().chain([&delta]).try_for_each(|&delta| check_delta(delta))?;
    let circle = Model::Circle(Circle::new(settings.order, settings.highest)?);
    let fourier = Model::fourier(&settings.fourier_kernel, fourier_sizes[fourier_sizes.len() - 1])?;
    let models = [(&circle, sizes), (&fourier, fourier_sizes)];

    let cases = iproduct!(models, indices).flat_map(|((model, sizes), &indices)| {
        sizes.iter().map(move |&size| model.case(indices, size, delta))
    });
    let rows = lab.trials("ratios", cases.collect::<Result<Vec<_>>>()?, settings.seeds, Case::measure)?;
    // A probability needs many draws, so it is bounded at the first size.
    let cases =
        iproduct!(models, indices).map(|((model, sizes), &indices)| model.case(indices, sizes[0], delta));
    let events =
        lab.trials("events", cases.collect::<Result<Vec<_>>>()?, settings.event_seeds, Case::measure)?;
    let plain = lab.trials("plain", [fourier.plain_case(delta)?], settings.event_seeds, Case::measure)?;
    let small = Model::Circle(Circle::new(settings.order, settings.highest.min(2 * sizes[0]))?);
    let admissible = |&delta: &f64| admissible_count(sizes[0], delta);
    let counts = MULTIPLES.iter().map(|multiple| (multiple * sizes[0] as f64).ceil() as usize);
    let cases = counts.chain(deltas.iter().map(admissible)).sorted().dedup();
    let cases = cases.map(|features| Ok(Case { features, ..small.case(indices[0], sizes[0], delta)? }));
    let few = lab.unlisted_trials(
        "failures",
        cases.collect::<Result<Vec<_>>>()?,
        settings.failure_seeds,
        Case::measure,
    )?;

    for (name, part) in [
        ("part-1", events.filter(|row| row.case.indices.p <= row.case.indices.theta)),
        ("part-2", events.filter(|row| row.case.indices.p >= row.case.indices.theta)),
    ] {
        if !part.is_empty() {
            claim_bound(
                lab,
                (name, "the error or the coefficients exceed their bound"),
                &part,
                |row| row.over_bounds(),
                delta,
            );
        }
    }
    for &delta in deltas.iter().filter(|&&other| other != delta) {
        let (name, rows) =
            (format!("delta-{delta}"), few.filter(|row| row.case.features == admissible(&delta)));
        claim_bound(
            lab,
            (&name, &format!("a bound fails, with the N of δ = {delta}")),
            &rows,
            |row| row.over_bounds(),
            delta,
        );
    }
    let kernels = rows.group_by(|row| row.case.kernel);
    let gaps: Measured = kernels.iter().map(|rows| claim_powers(lab, rows)).collect();
    let constants = rows.every(|row| CONSTANT * row.over_bounds());
    lab.sharper("constant", "in every draw, the constant that the bounds need in place of 16", &constants)
        .at_most(4.0)
        .bound();
    let statement = "with q = 1 for the Fourier features, and d in place of d_max in (2.7), the probability that a bound fails";
    lab.control("plain", statement, plain.probability(|row| row.over_bounds() > 1.0)).at_most(delta);

    let (gap, constant) =
        (rounded_up(gaps.hull().high.max(-gaps.hull().low), 1), rounded_up(constants.hull().high, 2));
    lab.summary(format!(
        "For two kernels and {} triples (s, θ, p), the error has the theorem's power of λ within {gap}, saturation included. \
         The constant 16 could be {constant}.",
        indices.len()
    ));
    lab.overview(
        "two kernels; ridge in ℋ^θ",
        "16 λ^((s−p̄)/(2−2θ))",
        format!("that power within {gap}; 16 could be {constant}"),
    );

    let failures = few
        .by_case()
        .iter()
        .map(|rows| Failures {
            features: rows.case().features,
            probability: rows.probability(|row| row.over_bounds() > 1.0).hull(),
        })
        .collect_vec();
    lab.table("failures", &failures);
    lab.figure(
        "Left: the fitted power of λ in the worst error against the theorem's, for each triple (s, θ, p). Middle: the \
         constant that the bounds need, as a median over all triples and seeds, with its range. Right: the bounds fail \
         only far below the N of (2.7).",
        panels([powers_panel(&kernels), constants_panel(&rows), failures_panel(&failures, sizes[0], deltas)]),
    );
    Ok(())
}

/// Claims the power of λ for each triple of indices, and gives the fitted ones less the theorem's.
fn claim_powers(lab: &mut Lab, rows: &Rows<Case, Worst>) -> Measured {
    let (kernel, triples) = (rows.case().kernel, rows.group_by(|row| row.case.indices));
    let gaps = |ln_error: &dyn Fn(&Row<Case, Worst>) -> f64| -> Measured {
        let gap = |rows: &Rows<Case, Worst>| {
            let errors = rows.curve_of_logs(|row| row.case.lambda.ln(), ln_error);
            errors.estimate(|points| slope(points.iter().copied()) - rows.case().indices.error_power())
        };
        triples.iter().map(gap).collect()
    };
    let measured = gaps(&|row| row.error.ln());
    let statement = format!(
        "{kernel}: for every triple of indices, the fitted power of λ in the error, less the theorem's"
    );
    // On the circle λ spans few decades, so that the slow drift of the constant shows in the power.
    let on_circle = |claim: &mut Claim| {
        if kernel == "circle" {
            claim.may_be_inconclusive().needs(Standard);
        }
    };
    let monte_carlo = gaps(&|row| -0.5 * (row.case.features as f64).ln());
    let claim = lab.paper(format!("powers-{kernel}"), &statement, &measured);
    on_circle(claim.predicted(0.0).at_least(-TOLERANCE).stand_in("N^(−1/2)", monte_carlo));
    let unsaturated = gaps(&|row| row.case.indices.unsaturated_power() * row.case.lambda.ln());
    let claim = lab.sharper(format!("sharp-{kernel}"), statement + ", from above", &measured);
    on_circle(claim.predicted(0.0).at_most(TOLERANCE).stand_in("no saturation for p < 2θ − 1", unsaturated));
    measured
}

fn label(case: &Case) -> String {
    if case.kernel == "circle" { "on the circle" } else { "Fourier features" }.into()
}

fn powers_panel(kernels: &[Rows<Case, Worst>]) -> Panel {
    let axes = Panel::new("", Axis::linear(r"$(s - \bar{p})/(2 - 2θ)$"), Axis::linear("fitted power of $λ$"));
    let point = |rows: &Rows<Case, Worst>| {
        let errors = rows.curve_of_logs(|row| row.case.lambda.ln(), |row| row.error.ln());
        (rows.case().indices.error_power(), slope(errors.points()))
    };
    let series = |rows: &Rows<Case, Worst>| {
        Series::scatter(label(rows.case()), rows.group_by(|row| row.case.indices).iter().map(point))
    };
    kernels
        .iter()
        .map(series)
        .fold(axes, Panel::series)
        .series(Series::law("the theorem", [(0.0, 0.0), (1.0, 1.0)]))
}

fn constants_panel(rows: &Rows<Case, Worst>) -> Panel {
    let size = |row: &Row<Case, Worst>| row.case.size as f64;
    let axes = Panel::new("", Axis::linear("size $M = d(λ)$"), Axis::log("constant needed"));
    rows.plot(axes, |row| label(&row.case), size, |row| CONSTANT * row.over_bounds()).series(Series::bound(
        "the theorem's 16",
        [rows.smallest(size), rows.largest(size)].map(|size| (size, CONSTANT)),
    ))
}

fn failures_panel(failures: &[Failures], size: usize, deltas: &[f64]) -> Panel {
    let measured = Series::dots(
        "measured, with its 95% interval",
        failures.iter().map(|row| (row.features as f64, row.probability.value)),
    );
    let allowed = deltas.iter().map(|&delta| (admissible_count(size, delta) as f64, delta));
    Panel::new(
        format!("On the circle, $M = {size}$"),
        Axis::log("features $N$"),
        Axis::linear("probability that a bound fails"),
    )
    .series(
        measured.band(
            failures.iter().map(|row| (row.features as f64, row.probability.low, row.probability.high)),
        ),
    )
    .series(Series::scatter("$δ$, at the $N$ of (2.7)", allowed))
}
