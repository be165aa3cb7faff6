//! Lemmas 2 and F.1: the range of the Mercer operator.
//!
//! **Statement.** With ψ = t^α, Assumption `8*` holds exactly if the Hʳ norm of T f is equivalent to
//! the L²(ν) norm of f's projection onto Hʳ. On the circle r = 1/2α + k(1 − α)/α (Lemma 2). On a domain
//! in ℝᵈ with s(n) = n^γ, it is r = (d/2)(1 + γ(1 − α)/α) (Lemma F.1).
//!
//! **Set-up.** Nothing is random. Each f is a cosine of frequency m, which lies in Hʳ. Both lemmas are
//! false as printed. The repair takes the dual norm of Hʳ for the L² norm, and on the circle F.1's r
//! with the true γ: see the errata. It is tested by finding, among five α, the one at which the norms
//! are equivalent, and comparing it with the one at which the measured s(n) meets `8*`. For F.1 the domain
//! is (0, 1) with the uniform measure and the kernel exp(−|x − y|), which meets `8*` with α = 1/2, so
//! r = 1. There T f comes from quadrature, and the dual norm from a boundary value problem. Each
//! control keeps α and r, and takes a smoother kernel, which misses `8*`.

use rflab_core::statistics::Fit;
use rflab_lab::prelude::*;
use rflab_regression::circle::{Circle, Mercer};
use rflab_regression::interval::{self, Norms};

use super::laws::{Model, RESOLUTION, doublings, exponent, exponents};

experiment!("krr-lemma-2", "lemma_2");

/// Cells of the interval's quadrature, for each unit of the frequency.
const CELLS: usize = 64;
/// The values of (1 − α)/α, over the one that Assumption 8* should ask for.
const ODDS: [f64; 5] = [2.0, 1.5, 1.0, 0.75, 0.5];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    circles: Vec<Model>,
    circle_frequency: usize,
    interval_frequency: usize,
    eigenfunctions: usize,
}

#[derive(Clone, Copy, Record)]
struct Case {
    #[column(flatten)]
    model: Model,
    /// The lemma whose formula gives r.
    lemma: &'static str,
    /// The power α of ψ.
    #[column(digits = 4)]
    alpha: f64,
    /// The Sobolev order r.
    #[column(digits = 4)]
    r: f64,
    #[column(skip)]
    is_sharp: bool,
}

#[derive(Record)]
struct Line {
    /// The kernel on (0, 1), at the distance t.
    kernel: &'static str,
    #[column(skip)]
    profile: fn(f64) -> f64,
}

/// The norms of one cosine f.
#[derive(Record, Serialize, Deserialize)]
struct Wave {
    /// Its frequency.
    m: f64,
    /// ‖f‖ in L²(ν).
    #[column(digits = 3)]
    plain: f64,
    /// ‖T f‖ in Hʳ.
    #[column(digits = 3)]
    image: f64,
    /// The supremum of ⟨g, f⟩_ν over the unit ball of Hʳ.
    #[column(digits = 3)]
    dual: f64,
}

/// The two sides of Assumption 8*, for one n.
#[derive(Record, Serialize, Deserialize)]
struct Growth {
    /// The number of eigenfunctions.
    n: f64,
    /// s(n).
    #[column(digits = 3)]
    growth: f64,
    /// n κₙ / s(n), the argument of ψ.
    #[column(digits = 3)]
    argument: f64,
}

fn cases(model: Model) -> impl Iterator<Item = Case> {
    let true_gamma = model.circle().growth_exponent();
    let lemmas = [("F.1", true_gamma), ("2", f64::from(2 * model.k + 1))];
    iproduct!(lemmas, ODDS).map(move |((lemma, gamma), factor)| {
        let odds = factor * (2.0 * model.s - 1.0) / true_gamma;
        Case {
            model,
            lemma,
            alpha: 1.0 / (1.0 + odds),
            r: (1.0 + gamma * odds) / 2.0,
            is_sharp: factor == 1.0,
        }
    })
}

/// The norms of cos mx, from the Fourier coefficients of its product with the density.
fn on_circle(circle: Circle, m: u32, order: f64) -> Norms {
    let (m, reach) = (i64::from(m), i64::from(circle.k));
    let norm = |weight: &dyn Fn(f64) -> f64| {
        let term = |j: i64| ((circle.moment(j - m) + circle.moment(j + m)) / 2.0).powi(2) * weight(j as f64);
        (-m - reach..=m + reach).filter(|j| (j.abs() - m).abs() <= reach).map(term).sum::<f64>().sqrt()
    };
    let sobolev = |j: f64| libm::pow(1.0 + j * j, order);
    Norms {
        plain: ((1.0 + circle.moment(2 * m)) / 2.0).sqrt(),
        image: norm(&|j| sobolev(j) * circle.symbol(j).powi(2)),
        dual: norm(&|j| 1.0 / sobolev(j)),
    }
}

fn waves(top: usize, norms: impl Fn(u32) -> Norms) -> Result<Vec<Wave>> {
    let wave = |m: usize| {
        let Norms { plain, image, dual } = norms(m as u32);
        Wave { m: m as f64, plain, image, dual }
    };
    Ok(doublings(top)?.into_iter().map(wave).collect())
}

fn growth(model: &Model, count: usize) -> Result<Vec<Growth>> {
    let sizes = doublings(Mercer::resolved(model.circle(), count))?;
    let pairs = Mercer::new(model.circle(), sizes[4])?;
    let row = |(n, growth): (f64, f64)| Growth { n, growth, argument: n * model.circle().symbol(n) / growth };
    Ok(sizes.into_iter().map(|n| (n as f64, pairs.growth(n))).map(row).collect())
}

fn printed<C>(row: &Row<C, Wave>) -> (f64, f64) {
    (row.m, row.image / row.plain)
}

fn repaired<C>(row: &Row<C, Wave>) -> (f64, f64) {
    (row.m, row.image / row.dual)
}

/// Each α of one lemma and model, with the exponent in m of ‖T f‖ over the dual norm.
fn against_alpha(rows: &Rows<Case, Wave>, model: Model, lemma: &str) -> Vec<(f64, f64)> {
    let own = rows.filter(|row| row.case.model == model && row.case.lemma == lemma);
    own.by_case().iter().map(|case| (case.case().alpha, exponent(case, repaired).value)).collect()
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let (models, top) = (&settings.circles, settings.interval_frequency);
    let measure =
        |case: &Case| waves(settings.circle_frequency, |m| on_circle(case.model.circle(), m, case.r));
    let growths = lab.each("growth", models.clone(), |model| growth(model, settings.eigenfunctions))?;
    let rows = lab.each("norms", models.iter().copied().flat_map(cases), measure)?;
    let smoother = |case: Case| Case { model: Model { s: case.model.s + 0.5, ..case.model }, ..case };
    let control = lab.each("control", cases(models[0]).find(|case| case.is_sharp).map(smoother), measure)?;
    let kernels = [
        Line { kernel: "exp(−t)", profile: |t| libm::exp(-t) },
        Line { kernel: "(1 + t) exp(−t)", profile: |t| (1.0 + t) * libm::exp(-t) },
    ];
    let lines = lab.each("interval", kernels, |line| {
        waves(top, |m| interval::norms_of_wave(line.profile, m, CELLS * m as usize))
    })?;

    lab.about("Lemma 2");
    let sharp = rows.filter(|row| row.case.is_sharp && row.case.lemma == "2");
    let statement = "where 8* holds: the exponent in m of ‖T f‖ in Hʳ over ‖f‖ in L²(ν)";
    lab.paper("printed", statement, exponents(&sharp, printed))
        .near(0.0, RESOLUTION)
        .expecting(Verdict::Refuted);
    let mismatch = |lemma: &str| {
        growths.in_each_case(|case| {
            // The exponent is linear in 1/α.
            let line = Fit::new(against_alpha(&rows, *case.case(), lemma), |alpha| [1.0, 1.0 / alpha]);
            let by_norms = -line.coefficients[1] / line.coefficients[0];
            exponent(case, |row| (row.argument, 1.0 / row.growth)).map(|by_growth| by_norms - by_growth)
        })
    };
    let statement =
        "with the dual norm and F.1's r: the α at which the norms are equivalent, less that of 8*";
    lab.corrected("dual", statement, mismatch("F.1"))
        .near(0.0, RESOLUTION)
        .stand_in("the dual norm with Lemma 2's own r", mismatch("2"));
    let statement = "a smoother kernel, which misses 8*: the exponent in m of ‖T f‖ over the dual norm";
    lab.control("smoother", statement, exponents(&control, repaired)).near(0.0, RESOLUTION);
    lab.summary(
        "Its norms are not equivalent. It holds with the dual norm, and for k ≥ 1 with Lemma F.1's r.",
    );

    lab.about("Lemma F.1");
    let [line, smooth] = &lines.by_case()[..] else { unreachable!("there are two kernels") };
    let statement = "on (0, 1): the exponent in m of ‖T f‖ in H¹ over ‖f‖ in L²";
    lab.paper("interval-printed", statement, exponent(line, printed))
        .near(0.0, RESOLUTION)
        .expecting(Verdict::Refuted);
    lab.corrected("interval-dual", "the same with the dual norm of f", exponent(line, repaired))
        .near(0.0, RESOLUTION)
        .stand_in("the L² norm", exponent(line, printed));
    let statement = "the same with the dual norm and the kernel (1 + t) exp(−t), which misses 8* at α = 1/2";
    lab.control("interval-smoother", statement, exponent(smooth, repaired)).near(0.0, RESOLUTION);
    lab.summary("On (0, 1) the ratio of its norms falls like 1/m for cos mπx. It holds with the dual norm.");

    let ratios =
        |title| Panel::new(title, Axis::log("frequency $m$"), Axis::log("$‖Tf‖_{H^r}$ / norm of $f$"));
    let uniform = sharp.filter(|row| row.case.model.k == models[0].k);
    let as_printed = uniform.plot(
        ratios("Lemma 2 as printed"),
        |row| row.case.model.label(),
        |row| row.m,
        |row| printed(row).1,
    );
    let shown =
        growths.by_case().into_iter().find_or_first(|case| case.case().k > 0).expect("there is a model");
    let (model, by_f1) = (*shown.case(), against_alpha(&rows, *shown.case(), "F.1"));
    let assumption = by_f1.iter().map(|&(alpha, _)| {
        (alpha, exponent(&shown, |row| (row.n, row.argument.powf(alpha) * row.growth)).value)
    });
    let title = format!("With the dual norm: {}", model.label());
    let roots =
        Panel::new(title, Axis::linear(r"power $\alpha$ of $\psi$"), Axis::linear("exponent of the ratio"))
            .series(Series::dots("sides of 8*", assumption))
            .series(Series::dots("norms, F.1's $r$", by_f1.clone()))
            .series(Series::dots("norms, Lemma 2's $r$", against_alpha(&rows, model, "2")))
            .series(Series::law("equivalence", by_f1.iter().map(|&(alpha, _)| (alpha, 0.0))));
    let on_line = ratios("Lemma F.1 on (0, 1)")
        .series(Series::dots("$L^2$ norm, as printed", line.iter().map(printed)))
        .series(Series::dots("dual norm", line.iter().map(repaired)))
        .series(Series::dots("control: smoother kernel", smooth.iter().map(repaired)));
    lab.figure(
        "An equivalence of norms is a level line on the left and right. In the middle, the repaired lemma and \
         Assumption 8* reach the exponent 0 at the same α.",
        panels([as_printed, roots, on_line]),
    );
    Ok(())
}

#[test]
fn the_norms_of_a_wave_meet_its_closed_form() {
    // Under ν_1, w cos 2x = cos 2x − (cos x + cos 3x)/2.
    let norms = on_circle(Circle { k: 1, s: 2.0 }, 2, 1.0);
    let sum = |power: i32| (2f64.powi(power) / 4.0 + 5f64.powi(power) + 10f64.powi(power) / 4.0) / 2.0;
    assert!((norms.dual.powi(2) - sum(-1)).abs() < 1e-15 && (norms.image.powi(2) - sum(-3)).abs() < 1e-15);
}
