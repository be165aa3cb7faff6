//! Theorem 3.2 in four to ten dimensions: where the power 1/d can be seen, and where it cannot.
//!
//! **Statement.** For super-exponential and bandlimited targets, N features that are drawn by leverage have
//! the error exp(−c L_N^(1/d) ln L_N), with L_N = N/ln(N/δ), in every dimension d.
//!
//! **Set-up.** The domain is (−1, 1)ᵈ. A Gaussian or a uniform measure is a product, and so are its kernel's
//! modes. A mode is drawn by its share of the effective dimension M, and then each coordinate of the frequency
//! among the nodes of a Gauss rule: that is the leverage density, with no rejection. There are N = 3M ln(14M/δ)
//! pairs of cosine and sine, with δ = 0.1 and θ = 1/2. M runs through the numbers of polynomials of degree
//! 1, 2, …, where shells of modes end. The error is the worst in L² over the kernel's unit ball. Modes whose
//! share is under `least_share` are left out of the draw and of the error.
//!
//! *The power.* γ is fitted freely in ln error = a − c L_N^γ ln L_N. A claim needs five sizes, and asks that γd
//! lie between 1/√2 and √2. That tells d from d/2 and 2d, but not from d ± 1. With fewer sizes γ is only listed.
//! Draws are costly, and with two seeds an interval is no more than their range.
//!
//! *Where it cannot be seen*, two claims stand apart. The features' error is at most 12 times the Kolmogorov
//! width, the least error of any space of dimension M; the control draws only N = M/2. And the widths, counted from
//! degree 10 to 40, have γd within 15% of 1. That concerns the kernel, and no features are drawn for it.

mod widths;

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use rflab_core::Wide;
use rflab_features::{Density, Modes, rates};
use rflab_lab::prelude::*;
use rflab_spectra::{Kernel, Measure};

use self::widths::{Line, Widths};
use super::{DELTA, RidgeProblem, polynomial_count};
use crate::approximation::{admissible_count, laws};

experiment!("rfm-dimensions", "dimensions");

/// A fit has three parameters, and should have two sizes to spare.
const FEWEST_SIZES: usize = 5;
const MOST_WIDTHS: f64 = 12.0;
/// The largest M. A draw there may take minutes and a gigabyte.
const MOST_SIZE: f64 = 1100.0;
/// The width, over the first, whose cost in unknowns is reported.
const GOAL: f64 = 1e-4;

const LEVERAGE: &str = "leverage";
const PLAIN: &str = "plain";
const FEW: &str = "N = M/2";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    measures: Vec<Measure>,
    least_share: f64,
    seeds: usize,
    cubes: Vec<Cube>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Cube {
    dim: usize,
    degree: usize,
}

#[derive(Clone, Record)]
struct Case {
    /// The measure, whose kernel's unit ball is the class.
    measure: Measure,
    /// The dimension d.
    dim: usize,
    /// The effective dimension M.
    size: usize,
    /// How the features are drawn: by leverage, from the measure itself, or by leverage with N = M/2.
    sampling: &'static str,
    /// The number N of pairs of cosine and sine.
    features: usize,
    /// The part of M that belongs to the modes that are left out.
    #[column(decimals = 2)]
    left_out: f64,
    /// The least worst error of any space of dimension M, over the ball's radius.
    #[column(digits = 3)]
    width: f64,
    #[column(skip)]
    radius: Wide,
    #[column(skip)]
    problem: RidgeProblem,
}

/// One row for each draw of features.
#[derive(Record, Serialize, Deserialize)]
struct Worst {
    /// The worst L² error over the kernel's unit ball, over the ball's radius in L².
    #[column(digits = 3)]
    error: f64,
}

/// One row for each measure and dimension.
#[derive(Record)]
struct Power {
    /// The measure.
    measure: Measure,
    /// The dimension d.
    dim: usize,
    /// The number of sizes that features were drawn for.
    sizes: usize,
    /// γd for the features' error against L_N. The theorem has 1.
    #[column(decimals = 2)]
    features: Estimate,
    /// γd for the counted widths against M.
    #[column(decimals = 2)]
    widths: f64,
    /// The least dimension of a space whose worst error is 1e-4 of the ball's radius.
    #[column(digits = 2)]
    unknowns: f64,
}

fn prepare(line: &Line, Cube { dim, degree }: Cube, least_share: f64) -> Result<(Vec<Case>, Widths)> {
    let measure = line.measure;
    ensure!((2..=16).contains(&dim), "`dim` must be from 2 to 16");
    let largest = polynomial_count(degree, dim);
    ensure!(degree >= 3 && largest <= MOST_SIZE, "`degree` must be at least 3, and give M ≤ {MOST_SIZE}");
    // The penalty depends on the tail of small shares, which lengthens with d.
    let modes = Modes::precise(&Kernel::new(measure, dim, 1.0)?, largest as usize * dim * dim)?;
    let (listed, counted) = (modes.widths(), Widths::new(line, dim)?);
    let mut cases = Vec::new();
    for p in 1..=degree {
        let size = polynomial_count(p, dim) as usize;
        let (problem, width) = (RidgeProblem::new(&modes, size, least_share)?, listed[size] / listed[0]);
        ensure!(counted.agrees(size, width.ln()), "the counted widths are not the listed ones");
        let case = Case {
            measure,
            dim,
            size,
            sampling: LEVERAGE,
            features: admissible_count(size, DELTA),
            left_out: 1.0 - problem.penalty.effective_dimension(&problem.modes.eigenvalues()) / size as f64,
            width: width.to_f64(),
            radius: listed[0],
            problem,
        };
        cases.push(Case { sampling: FEW, features: size.div_ceil(2), ..case.clone() });
        // The largest size costs more than all the rest, so plain sampling stops short of it.
        if p == degree - 1 {
            cases.push(Case { sampling: PLAIN, ..case.clone() });
        }
        cases.push(case);
    }
    Ok((cases, counted))
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let &Settings { ref measures, least_share, seeds, ref cubes } = settings;
    ensure!((1e-3..=0.1).contains(&least_share), "`least_share` must lie between 0.001 and 0.1");
    let lines = lab.prepare(measures.iter().copied(), Line::new)?;
    let prepared = lab.prepare(iproduct!(&lines, cubes), |(line, &cube)| prepare(line, cube, least_share))?;
    let (cases, counted): (Vec<_>, Vec<_>) = prepared.into_iter().unzip();
    let rows = lab.trials("errors", cases.into_iter().flatten(), seeds, |case, stream| {
        let density = if case.sampling == PLAIN { Density::Plain } else { case.problem.leverage() };
        Ok([Worst { error: (case.problem.error(density, case.features, stream)? / case.radius).to_f64() }])
    })?;

    lab.about("Theorem 3.2");
    let drawn = rows.filter(|row| row.case.sampling == LEVERAGE);
    let classes = drawn.group_by(|row| (row.case.measure, row.case.dim));
    let powers =
        classes.iter().zip(&counted).map(|(class, widths)| claim_power(lab, class, widths)).collect_vec();
    let of_widths: Measured = powers.iter().map(|power| power.widths).collect();
    let rivals: Measured = cubes.iter().map(|cube| widths::power_of_law(cube.dim, 2 * cube.dim)).collect();
    lab.sharper("counted-widths", "γd for the counted widths, for each measure and dimension", &of_widths)
        .near(1.0, 0.15)
        .stand_in("the law of 2d", rivals);

    let over_widths = |rows: &Rows<Case, Worst>| {
        rows.in_each_case(|case| Estimate::exact(case.median(|row| row.error / row.case.width)))
    };
    lab.sharper("near-the-width", "in each setting, the median error over the width", over_widths(&drawn))
        .at_most(MOST_WIDTHS)
        .bound();
    let few = rows.filter(|row| row.case.sampling == FEW);
    lab.control("no-oversampling", "the same with N = M/2", over_widths(&few)).at_most(MOST_WIDTHS);

    let listed = |decided: bool| {
        let own = powers.iter().filter(|power| (power.sizes >= FEWEST_SIZES) == decided);
        let by_dim = own.into_group_map_by(|power| power.dim).into_iter().sorted_by_key(|group| group.0);
        let span =
            |group: Vec<&Power>| group.iter().map(|power| power.features.value).collect::<Measured>().span(2);
        by_dim.map(|(dim, group)| format!("{} in d = {dim}", span(group))).join(", ")
    };
    if !listed(true).is_empty() {
        lab.summary(format!("The features' error has γd = {}, where the theorem has 1.", listed(true)));
    }
    if !listed(false).is_empty() {
        lab.remark(format!(
            "Where fewer than five shells of modes are within reach, the features cannot show 1/d: γd is {}.",
            listed(false)
        ));
    }
    lab.remark(format!(
        "In all settings the error is {} times the width, and the counted widths have γd = {}. The modes that are left \
         out hold up to {}% of M.",
        over_widths(&drawn).span(2),
        of_widths.span(3),
        rounded_up(100.0 * drawn.largest(|row| row.case.left_out), 2),
    ));
    compare_sampling(lab, &rows, &powers);
    figure(lab, &drawn, &powers);
    lab.table("powers", powers);
    Ok(())
}

/// Fits the power for one measure and dimension, and claims it if there are enough sizes.
fn claim_power(lab: &mut Lab, class: &Rows<Case, Worst>, widths: &Widths) -> Power {
    let (measure, dim) = (class.case().measure, class.case().dim);
    let errors = class.curve(|row| rates::reduced_count(row.case.features, DELTA), |row| row.error);
    let fit = |points: &[(f64, f64)]| dim as f64 * rates::free_exponent_with_logarithm(points);
    let rival = |ln_law: &dyn Fn(f64) -> f64| {
        Estimate::exact(fit(&errors.sizes().iter().map(|&size| (size, ln_law(size))).collect_vec()))
    };
    let (sizes, features) = (errors.sizes().len(), errors.estimate(fit));
    if sizes >= FEWEST_SIZES {
        let statement = format!("{}, d = {dim}: γd for the features' error", laws::name(measure));
        lab.paper(format!("power-{}-d{dim}", laws::slug(measure)), statement, features)
            .predicted(1.0)
            .between(FRAC_1_SQRT_2, SQRT_2)
            .stand_in("the law of 2d", rival(&|size| -size.powf(0.5 / dim as f64) * size.ln()))
            .stand_in("N^(−1/2)", rival(&|size| laws::monte_carlo(size, DELTA)));
    }
    Power { measure, dim, sizes, features, widths: widths.power(), unknowns: widths.unknowns(GOAL) }
}

/// What the leverage density and the oversampling gain in each dimension, at the last size but one.
fn compare_sampling(lab: &mut Lab, rows: &Rows<Case, Worst>, powers: &[Power]) {
    let compared = rows
        .group_by(|row| (row.case.measure, row.case.dim, row.case.size))
        .into_iter()
        .filter(|same| same.iter().any(|row| row.case.sampling == PLAIN))
        .collect_vec();
    let loss = |sampling: &str, dim: usize| {
        let ratio = |same: &Rows<Case, Worst>| {
            let median = |sampling| same.filter(|row| row.case.sampling == sampling).median(|row| row.error);
            median(sampling) / median(LEVERAGE)
        };
        compared.iter().filter(|same| same.case().dim == dim).map(ratio).collect::<Measured>().span(2)
    };
    let dims = powers.iter().map(|power| power.dim).sorted().dedup().collect_vec();
    let losses =
        |sampling| dims.iter().map(|&dim| format!("{} in d = {dim}", loss(sampling, dim))).join(", ");
    lab.remark(format!(
        "At the last size but one, plain sampling from the measure multiplies the error by {}. Drawing only N = M/2 \
         multiplies it by {}.",
        losses(PLAIN),
        losses(FEW)
    ));
    let highest = dims[dims.len() - 1];
    let unknowns: Measured =
        powers.iter().filter(|power| power.dim == highest).map(|power| power.unknowns).collect();
    lab.advice(format!(
        "In d = {highest}, four digits for a Gaussian or bandlimited class take {} unknowns even in the best space. At \
         the one small size compared there, plain sampling has {} times the error of leverage sampling.",
        unknowns.span(2),
        loss(PLAIN, highest)
    ));
}

fn figure(lab: &mut Lab, drawn: &Rows<Case, Worst>, powers: &[Power]) {
    let of_measure = |rows: &Rows<Case, Worst>| {
        let mut panel = Panel::new(
            laws::label(rows.case().measure),
            Axis::log("effective dimension $M$"),
            Axis::log("worst $L^2$ error / radius"),
        );
        for (colour, rows) in rows.group_by(|row| row.case.dim).iter().enumerate() {
            let label = format!("$d = {}$", rows.case().dim);
            let widths = rows.iter().map(|row| (row.case.size as f64, row.case.width)).dedup();
            panel = panel
                .series(rows.series(label, |row| row.case.size as f64, |row| row.error).colour(colour))
                .series(Series::law("the width", widths).colour(colour));
        }
        panel
    };
    let points = |keep: fn(&Power) -> bool, value: fn(&Power) -> f64| {
        powers.iter().filter(|power| keep(power)).map(|power| (power.dim as f64, value(power))).collect_vec()
    };
    let measured = [
        (
            "features, five sizes or more",
            points(|power| power.sizes >= FEWEST_SIZES, |power| power.features.value),
        ),
        ("features, fewer sizes", points(|power| power.sizes < FEWEST_SIZES, |power| power.features.value)),
        ("counted widths", points(|_| true, |power| power.widths)),
    ];
    let mut fitted = Panel::new("The fitted power", Axis::linear("dimension $d$"), Axis::linear("$γd$"));
    let first_free = powers.iter().unique_by(|power| power.dim).count();
    for (colour, (label, points)) in (first_free..).zip(measured).filter(|each| !each.1.1.is_empty()) {
        fitted = fitted.series(Series::scatter(label, points).colour(colour));
    }
    let ends = [drawn.smallest(|row| row.case.dim as f64), drawn.largest(|row| row.case.dim as f64)];
    let fitted = fitted.series(Series::bound("Theorem 3.2", ends.map(|dim| (dim, 1.0))));
    lab.figure(
        "Errors of random features, as medians over the seeds, beside the widths. The last panel has the fitted power \
         for each measure: the higher d is, the fewer shells of modes are within reach of a draw.",
        panels(drawn.group_by(|row| row.case.measure).iter().map(of_measure).chain([fitted])),
    );
}
