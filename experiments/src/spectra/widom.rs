//! Widom's laws for the decay of a kernel's eigenvalues.
//!
//! **Statement.** The proof of Proposition B.2 quotes the leading term of −ln λⱼ. On (−R, R) it is
//! 2s ln j for the density (1 + w²)⁻ˢ. For the density exp(−2κ|w|ᵃ) it is 2κ(πj/2R)ᵃ if a < 1,
//! πj K(sech z)/K(tanh z) with z = πR/2κ if a = 1, and (2 − 2/a) j ln j if a > 1. For a uniform density
//! it is 2j ln j. The proof uses that every smaller constant gives an upper bound.
//!
//! **Set-up.** Nothing is random. The leading J eigenvalues of each kernel are computed to 12 digits,
//! down to 10⁻³⁰⁰ and less. The constant is fitted on J/2ᵈ ≤ j ≤ J together with the next terms of the
//! expansion. Its interval reaches the fit that three quarters of the eigenvalues give. The paper's claim
//! is read to 5% for every kernel. The closer agreement of each has a tolerance from the settings, which
//! records what the fit reaches and is no prediction. The control takes each kernel's eigenvalues
//! as doubles would give them, with a floor at their rounding.

use anyhow::Context;
use rflab_core::Wide;
use rflab_lab::prelude::*;
use rflab_spectra::Kernel;
use rflab_spectra::laws::{DecayLaw, Shape};

experiment!("rfm-widom", "widom");

/// How far under Widom's constant the "smaller constant" of the proof is taken.
const SMALLER: f64 = 0.95;
/// The stand-in has this part of every −ln λⱼ.
const SLOWER: f64 = 0.9;

/// A panel's title, the leading term of its laws, and which laws it shows.
type Family = (&'static str, &'static str, fn(Shape) -> bool);

const FAMILIES: [Family; 4] = [
    ("Algebraic", r"$\ln j$", |shape| shape == Shape::Algebraic),
    ("Stretched exponential", "$j^a$", |shape| matches!(shape, Shape::Stretched(_))),
    ("Geometric", "$j$", |shape| shape == Shape::Geometric),
    ("Super-exponential", r"$j \ln j$", |shape| shape == Shape::Factorial),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    cases: Vec<Case>,
}

#[derive(Clone, Copy, Record, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The measure and the cube.
    kernel: Kernel,
    /// The number J of eigenvalues.
    count: usize,
    #[column(skip)]
    tolerance: f64,
}

/// One eigenvalue of one kernel.
#[derive(Record, Serialize, Deserialize)]
struct Eigenvalue {
    /// The index.
    j: usize,
    /// The eigenvalue.
    #[column(digits = 12)]
    eigenvalue: Wide,
}

/// The law of one kernel.
#[derive(Record)]
struct Constant {
    #[column(flatten)]
    case: Case,
    /// The constant of the leading term of −ln λ.
    #[column(digits = 12)]
    widom: f64,
    /// The constant fitted on J/2^d ≤ j ≤ J.
    #[column(digits = 6)]
    fitted: Estimate,
}

/// The fitted constant of one kernel's eigenvalues after a change.
fn fitted(rows: &Rows<Case, Eigenvalue>, change: impl Fn(Wide) -> Wide) -> Estimate {
    let eigenvalues = rows.iter().map(|row| change(row.eigenvalue)).collect_vec();
    super::settling(rows.len(), |count| DecayLaw::of(&rows.case().kernel).fit(&eigenvalues[..count]))
}

fn run(Settings { cases }: &Settings, lab: &mut Lab) -> Result<()> {
    ensure!(cases.iter().all(|case| case.count >= 20), "`count` must be at least 20");
    let limit = |Case { kernel, .. }: &Case| {
        DecayLaw::of(kernel).constant.with_context(|| format!("no constant is known for: {kernel}"))
    };
    let limits: Vec<f64> = cases.iter().map(limit).try_collect()?;
    let rows = lab.each("eigenvalues", cases.iter().copied(), |case| {
        let eigenvalues = super::eigenvalues(&case.kernel, case.count, 12)?;
        Ok((1..).zip(eigenvalues).map(|(j, eigenvalue)| Eigenvalue { j, eigenvalue }))
    })?;

    let spectra = rows.by_case().into_iter().zip(limits).collect_vec();
    let over_widom = |change: &dyn Fn(&Rows<Case, Eigenvalue>, Wide) -> Wide| -> Measured {
        spectra
            .iter()
            .map(|(rows, widom)| fitted(rows, |value| change(rows, value)).map(|x| x / widom))
            .collect()
    };
    let (measured, slower) = (over_widom(&|_, value| value), "a decay 10% slower");
    lab.paper("smaller-constant", "the fitted constant over Widom's, for every kernel", &measured)
        .predicted(1.0)
        .at_least(SMALLER)
        .stand_in(slower, over_widom(&|_, value| value.powf(SLOWER)));
    let in_doubles = over_widom(&|rows, value| value + rows[0].eigenvalue * f64::EPSILON);
    lab.control("doubles", "the same for eigenvalues that end in a double's rounding", in_doubles)
        .at_least(SMALLER);
    let mut constants = Vec::new();
    for (number, &(ref rows, widom)) in (1..).zip(&spectra) {
        let constant = Constant { case: *rows.case(), widom, fitted: fitted(rows, |value| value) };
        let statement = format!("the fitted constant, for {}", constant.case.kernel);
        lab.sharper(format!("constant-{number}"), statement, constant.fitted)
            .near(widom, constant.case.tolerance * widom)
            .stand_in(slower, fitted(rows, |value| value.powf(SLOWER)));
        constants.push(constant);
    }
    lab.table("constants", constants);
    lab.summary(format!(
        "For {} kernels the fitted constant is {} times Widom's.",
        cases.len(),
        measured.span(4)
    ));

    let panel = |title: &str, term: &str, belongs: fn(Shape) -> bool| {
        let mut panel = Panel::new(
            title,
            Axis::linear(format!("Widom's constant × {term}")),
            Axis::linear(r"$-\ln λ_j$"),
        );
        let mut longest = None;
        for (rows, widom) in
            spectra.iter().filter(|(rows, _)| belongs(DecayLaw::of(&rows.case().kernel).shape))
        {
            let Case { kernel, count, .. } = *rows.case();
            let leading = |j: usize| widom * DecayLaw::of(&kernel).terms(j as f64)[0];
            let points = rows.iter().map(|row| (leading(row.j), -row.eigenvalue.ln()));
            panel = panel.series(Series::line(super::kernel_label(&kernel), points));
            longest = Some(leading(count).max(longest.unwrap_or(0.0)));
        }
        longest.map(|end| panel.series(Series::law("slope 1", [(0.0, 0.0), (end, end)])))
    };
    let plots = FAMILIES.map(|(title, term, belongs)| panel(title, term, belongs));
    let caption = "Each law is a line of slope 1. In the last panel the next term, which is linear in j, is still large.";
    lab.figure(caption, panels(plots.into_iter().flatten()));

    let fits = FAMILIES.iter().filter_map(|(title, _, belongs)| {
        let own = spectra.iter().filter(|(rows, _)| belongs(DecayLaw::of(&rows.case().kernel).shape));
        let series = own.map(|(rows, widom)| {
            let (kernel, eigenvalues) =
                (rows.case().kernel, rows.iter().map(|row| row.eigenvalue).collect_vec());
            let miss = |count: usize| (DecayLaw::of(&kernel).fit(&eigenvalues[..count]) / widom - 1.0).abs();
            let counts = (4..=8).map(|eighths| eighths * rows.len() / 8);
            Series::dots(super::kernel_label(&kernel), counts.map(|count| (count as f64, miss(count))))
        });
        let series = series.collect_vec();
        let empty = Panel::new(*title, Axis::log("eigenvalues $J$ in the fit"), Axis::log("relative gap"));
        (!series.is_empty()).then(|| series.into_iter().fold(empty, Panel::series))
    });
    let caption = format!(
        "The gap between the fitted constant and Widom's, with the next terms in the fit. A constant {:.0}% under \
         his would refute the law.",
        100.0 * (1.0 - SMALLER)
    );
    lab.further_figure("fits", caption, panels(fits));
    Ok(())
}
