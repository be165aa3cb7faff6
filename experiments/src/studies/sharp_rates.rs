//! The sharp rates of Theorems 3.2 and 5.1: Widom's constants, and a conjecture.
//!
//! **Statement.** Theorem 3.2 bounds the error by exp(−cM) for analytic targets in d = 1, and by
//! exp(−cM ln M) for super-exponential and bandlimited ones. Theorem 5.1 bounds the singular values σₘ of a
//! collocation matrix with frequencies in `[−S, S]^d`. Neither says that its rate is the true one.
//!
//! **The error.** On (−1, 1), N = 3M ln(14M/δ) pairs of cosine and sine are drawn by leverage, among the nodes
//! of a Gauss rule, with δ = 0.1 and θ = 1/2. The penalty has the effective dimension M. The error is the worst
//! in L² over the kernel's unit ball, and is followed to 1e-100 at the `standard` profile. We claim that it
//! falls as the Kolmogorov width does, whose constants are Widom's. For the density exp(−2κ|w|), every local
//! slope −Δ ln error/ΔM is within 1% of (π/2) K(sech z)/K(tanh z), with z = π/2κ. For exp(−2κ|w|ᵃ) with
//! a > 1, the c of ln error = a₀ − bM − cM ln M is within 5% of 1 − 1/a, and for a band within 5% of 1. The
//! control fits c for the analytic class, which has no logarithm.
//!
//! **The singular values.** −Δu + u with Dirichlet rows is collocated at n Chebyshev points, with N pairs of
//! cosine and sine. Their frequencies are S times a grid of Chebyshev points too, which crowd towards the
//! edge of the band. In d = 1 we claim σₘ ≈ 8 √(nN) (S/4)^(m−1)/(m − 3)! to a factor 1.25, from a third to
//! five sixths of the spectrum.
//!
//! *Conjecture.* The largest σₘ/√(nN) over all frequencies in the cube is exp(−(1 + o(1)) p ln p), with
//! p = (d! m)^(1/d). Taylor's remainder shows that it is no larger; in d = 1, Theorem 5.1 is only exponential
//! in m. What is open is whether some frequencies attain this. For Chebyshev's, we fit the coefficient of
//! p ln p at the first singular value past the polynomials of each degree, and allow 1 ± 0.15. That is evidence
//! in d = 1 and 2, and no proof. These matrices are not random, so their two tolerances record what the sizes
//! reach. The control takes kⱼ = (j − ½)π, which lie in no fixed cube.

mod singular_values;

use std::f64::consts::LN_10;

use anyhow::Context;
use rflab_core::Wide;
use rflab_features::{Law, Modes, rates};
use rflab_lab::prelude::*;
use rflab_spectra::laws::DecayLaw;
use rflab_spectra::{Kernel, Measure};

use super::{DELTA, RidgeProblem};
use crate::approximation::laws::{self, Exponent, L2_ERROR};
use crate::approximation::{LEAST_SHARE, admissible_count, check_sizes};

experiment!("rfm-sharp-rates", "sharp_rates");

/// The modes past the largest M. Where the widths fall by e^(−1/2) a step, the last has a share under 0.01.
const SPARE_MODES: usize = 12;
const SLOPE_TOLERANCE: f64 = 0.01;
const LOGARITHM_TOLERANCE: f64 = 0.05;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    seeds: usize,
    classes: Vec<Class>,
    matrix_seeds: usize,
    matrices: Vec<singular_values::Setting>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Class {
    measure: Measure,
    sizes: Vec<usize>,
}

#[derive(Record)]
struct Case {
    /// The measure, whose kernel's unit ball is the class.
    measure: Measure,
    /// The effective dimension M.
    size: usize,
    /// The number N of pairs of cosine and sine.
    features: usize,
    /// The least worst error of any space of dimension M.
    #[column(digits = 3)]
    width: Wide,
    /// Widom's constant for −ln width: the factor of M, or of M ln M.
    #[column(digits = 6)]
    widom: f64,
    #[column(skip)]
    problem: RidgeProblem,
}

/// One row for each draw of features.
#[derive(Record, Serialize, Deserialize)]
struct Worst {
    /// The worst L² error over the kernel's unit ball.
    #[column(digits = 3)]
    error: Wide,
}

fn cases(&Class { measure, ref sizes }: &Class) -> Result<Vec<Case>> {
    check_sizes("sizes", sizes)?;
    ensure!(sizes.len() >= 5, "`sizes` must hold at least five sizes");
    let falls_fast = matches!(Law::of(measure), Law::Exponential | Law::Super);
    ensure!(falls_fast, "a class must be analytic, super-exponential or bandlimited, unlike: {measure}");
    let (kernel, count) = (Kernel::new(measure, 1, 1.0)?, sizes[sizes.len() - 1] + SPARE_MODES);
    // A width is the root of an eigenvalue.
    let widom = DecayLaw::of(&kernel).constant.context("Widom's constant is not known")? / 2.0;
    let modes = Modes::precise(&kernel, count)?;
    let widths = modes.widths();
    let case = |&size: &usize| {
        let problem = RidgeProblem::new(&modes, size, LEAST_SHARE)?;
        ensure!(problem.modes.eigenvalues().len() < count, "the widths fall too slowly for: {measure}");
        let features = admissible_count(size, DELTA);
        Ok(Case { measure, size, features, width: widths[size], widom, problem })
    };
    sizes.iter().map(case).collect()
}

fn errors(rows: &Rows<Case, Worst>) -> Curve {
    rows.curve_of_logs(|row| row.case.size as f64, |row| row.error.ln())
}

/// −Δ ln error/ΔM between each two neighbouring sizes.
fn local_slopes(errors: &Curve) -> Vec<Estimate> {
    let slope = |k: usize| errors.estimate(|at| (at[k - 1].1 - at[k].1) / (at[k].0 - at[k - 1].0));
    (1..errors.sizes().len()).map(slope).collect()
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let cases = lab.prepare(&settings.classes, cases)?.into_iter().flatten();
    let rows = lab.trials("errors", cases, settings.seeds, |Case { problem, features, .. }, stream| {
        Ok([Worst { error: problem.error(problem.leverage(), *features, stream)? }])
    })?;
    let spectra = singular_values::trials(lab, &settings.matrices, settings.matrix_seeds)?;

    lab.about("Theorem 3.2");
    let classes = rows.group_by(|row| row.case.measure);
    let mut found = Vec::new();
    for class in &classes {
        claim_exponent(lab, class);
        let is_analytic = Law::of(class.case().measure) == Law::Exponential;
        found.push(if is_analytic { claim_slope(lab, class) } else { claim_logarithm(lab, class) });
    }
    let deepest = rounded(rows.smallest(|row| row.error.log10()).ceil(), 3);
    lab.summary(format!("Down to errors under 1e{deepest} in d = 1, {}.", found.join("; ")));
    let over_widths =
        rows.in_each_case(|case| Estimate::exact(case.median(|row| (row.error / row.case.width).to_f64())));
    lab.remark(format!("The median error is {} times the width.", over_widths.span(2)));
    figure(lab, &classes);

    lab.about("Theorem 5.1");
    singular_values::report(lab, &spectra);
    Ok(())
}

/// Table 1's law, by the fit and the range that `rfm-theorem-3-2` has for it.
fn claim_exponent(lab: &mut Lab, class: &Rows<Case, Worst>) {
    let measure = class.case().measure;
    let errors =
        class.curve_of_logs(|row| rates::reduced_count(row.case.features, DELTA), |row| row.error.ln());
    let exponent = Exponent::new(measure, 1);
    let statement = format!("{}: the power of L_N in the law, fitted freely", laws::name(measure));
    let claim = lab.paper(format!("exponent-{}", laws::slug(measure)), statement, exponent.measured(&errors));
    exponent.hold_to_printed(claim, &errors, DELTA);
}

/// Claims the analytic class's slope, and says what it is.
fn claim_slope(lab: &mut Lab, class: &Rows<Case, Worst>) -> String {
    let (&Case { measure, widom, .. }, errors) = (class.case(), errors(class));
    let (name, slug) = (laws::name(measure), laws::slug(measure));
    let slopes: Measured = local_slopes(&errors).into_iter().collect();
    let slower: Measured = local_slopes(&errors.following(|m| -0.95 * widom * m)).into_iter().collect();
    lab.sharper(format!("slope-{slug}"), format!("{name}: every local slope −Δ ln error/ΔM"), &slopes)
        .near(widom, SLOPE_TOLERANCE * widom)
        .stand_in("a decay 5% slower", slower);
    let statement = format!("{name}: the factor c of M ln M, against the Gaussian class's 1/2");
    lab.control(format!("no-logarithm-{slug}"), statement, laws::over_windows(&errors, rates::logarithm))
        .near(0.5, LOGARITHM_TOLERANCE * 0.5);
    lab.advice(format!(
        "Widom's constant predicts the size that an accuracy needs: in d = 1 ({name}), each unit of M gains {} digits, \
         for a predicted {}.",
        slopes.map(|slope| slope / LN_10).span(4),
        rounded(widom / LN_10, 4)
    ));
    format!("the local slope is {} for Widom's {} ({name})", slopes.span(4), rounded(widom, 4))
}

/// Claims the factor of M ln M, and says what it is.
fn claim_logarithm(lab: &mut Lab, class: &Rows<Case, Worst>) -> String {
    let (&Case { measure, widom, .. }, errors) = (class.case(), errors(class));
    let (name, factor) = (laws::name(measure), laws::over_windows(&errors, rates::logarithm));
    lab.sharper(
        format!("logarithm-{}", laws::slug(measure)),
        format!("{name}: the factor c of M ln M"),
        factor,
    )
    .near(widom, LOGARITHM_TOLERANCE * widom)
    .stand_in("an exponential law", laws::over_windows(&errors.following(|m| -m), rates::logarithm))
    .needs(Standard);
    format!("the factor of M ln M is {:.2} for Widom's {widom:.2} ({name})", factor.value)
}

fn figure(lab: &mut Lab, classes: &[Rows<Case, Worst>]) {
    let size = "effective dimension $M$";
    let mut depths = Panel::new("The error", Axis::linear(size), Axis::log10(L2_ERROR));
    let mut slopes = Panel::new("Its local slope", Axis::log(size), Axis::linear(r"$-Δ \ln$ error $/ΔM$"));
    for class in classes {
        let (&Case { measure, widom, .. }, errors) = (class.case(), errors(class));
        let (label, colour) = (laws::label(measure), laws::colour(measure));
        let widths = class.iter().map(|row| (row.case.size as f64, row.case.width.log10())).dedup();
        depths = depths
            .series(class.series(&label, |row| row.case.size as f64, |row| row.error.log10()).colour(colour))
            .series(Series::law("the width", widths).colour(colour));

        let middles = errors.sizes().iter().tuple_windows().map(|(a, b)| (a + b) / 2.0);
        let measured = middles.zip(local_slopes(&errors).iter().map(|slope| slope.value)).collect_vec();
        let (last, at_last) = measured[measured.len() - 1];
        let is_analytic = Law::of(measure) == Law::Exponential;
        let law = |m: f64| if is_analytic { widom } else { at_last + widom * (m / last).ln() };
        slopes = slopes
            .series(Series::law("Widom's law", measured.iter().map(|&(m, _)| (m, law(m)))).colour(colour))
            .series(Series::scatter(&label, measured).colour(colour));
    }
    lab.figure(
        "Random features in d = 1 follow the width. For the analytic class the local slope is Widom's constant, with \
         nothing fitted. For the others it rises like c ln M, with Widom's c; that line is drawn through the last point.",
        panels([depths, slopes]),
    );
}
