//! RFM's Table 1: its printed entries, and the measured power of L_N in each law.

use anyhow::Result;
use rflab_features::Form;
use rflab_lab::Sheet;
use rflab_lab::prelude::{Deserialize, Itertools, Verdict};
use rflab_lab::report::{Cell, Exhibit};

const DIMENSIONS: [usize; 3] = [1, 2, 3];

/// A row of `table-1.csv`. Results of format 1 lack the optional columns.
#[derive(Deserialize)]
struct Fit {
    theorem: String,
    target_class: Class,
    target: String,
    dim: usize,
    representation: Form,
    fewest_features: usize,
    most_features: usize,
    exponent: Option<f64>,
    exponent_low: Option<f64>,
    exponent_high: Option<f64>,
    monte_carlo_exponent: Option<f64>,
    verdict: Option<Verdict>,
    logarithm: Option<f64>,
    logarithm_low: Option<f64>,
    logarithm_high: Option<f64>,
    s: Option<f64>,
    kappa: Option<f64>,
    band: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Class {
    Sobolev,
    StretchedExponential,
    SuperExponential,
    Bandlimited,
}

/// Table 1.
pub fn rates(sheet: &Sheet) -> Result<Vec<Exhibit>> {
    let (mut fits, phases): (Vec<Fit>, Vec<Fit>) = sheet
        .typed()?
        .into_iter()
        .filter(|fit: &Fit| fit.exponent.is_some())
        .partition(|fit| fit.representation == Form::CosSin);
    // The figures are those of cosine and sine pairs, but a law is confirmed only in both representations.
    for (fit, phase) in fits.iter_mut().zip(phases) {
        if fit.verdict == Some(Verdict::Confirmed) || phase.verdict == Some(Verdict::Refuted) {
            fit.verdict = phase.verdict;
        }
    }
    Ok([printed()].into_iter().chain((!fits.is_empty()).then(|| measured(&fits))).collect())
}

fn printed() -> Exhibit {
    let (linear, factorial) = (["J/4", "J/4"], ["exp(−cL^(1/d) ln L)", r"\exp(-cL^{1/d}\log L)"]);
    let rows = [
        ("Sobolev", [["L^(−(s−t)/d)", "L^{-(s-t)/d}"], ["(1+|w|²)^(−s̄)", r"(1+|w|^2)^{-\bar s}"], linear]),
        (
            "Stretched exp.",
            [
                ["exp(−cL^(1/(sd)))", r"\exp(-cL^{1/(sd)})"],
                ["exp(−2κ̄|w|^(1/s))", r"\exp(-2\bar\kappa|w|^{1/s})"],
                linear,
            ],
        ),
        (
            "Super-exponential",
            [
                factorial,
                ["exp(−2κ̄|w|^s)", r"\exp(-2\bar\kappa|w|^s)"],
                ["(J ln J)^(1/s)/4", r"(J\log J)^{1/s}/4"],
            ],
        ),
        ("Bandlimited", [factorial, ["1 on (−S,S)^d", r"\mathbf 1_{(-S,S)^d}"], ["S", "S"]]),
    ];
    let row = |(name, formulas): (&str, [[&str; 2]; 3])| {
        [name.into()].into_iter().chain(formulas.map(|[plain, latex]| Cell::math(plain, latex))).collect()
    };
    Exhibit {
        title: "Table 1 of RFM".into(),
        caption: Cell::from("The stretched-exponential class is Gevrey's, and analytic for ")
            .then(Cell::math("s = 1", "s=1"))
            .then(". Errors are in norms of order ")
            .then(Cell::math("t", "t"))
            .then(", on ")
            .then(Cell::math("(−1,1)^d", "(-1,1)^d"))
            .then(", with ")
            .then(Cell::math("L = L_N = N/ln(N/δ) ≍ J^d", r"L=L_N=N/\log(N/\delta)\asymp J^d"))
            .then("."),
        header: ["Class", "Rate", "Measure, Thm. 3.2", "Band, Thm. 3.4"].map(Cell::from).into(),
        rows: rows.map(row).into(),
    }
}

fn measured(fits: &[Fit]) -> Exhibit {
    let mut rows = Vec::new();
    for theorem in fits.iter().map(|fit| &fit.theorem).unique() {
        let own = || fits.iter().filter(move |fit| fit.theorem == *theorem);
        let range = |dim: usize| {
            let counts =
                own().filter(|fit| fit.dim == dim).flat_map(|fit| [fit.fewest_features, fit.most_features]);
            counts.minmax().into_option().map_or("".into(), |(low, high)| {
                Cell::math(&format!("{low}–{high}"), &format!(r"{low}\mbox{{--}}{high}"))
            })
        };
        let heading = Cell::from(format!("Theorem {theorem}, with ")).then(Cell::math("N", "N"));
        rows.push([heading, "".into()].into_iter().chain(DIMENSIONS.map(range)).collect());
        for first in own().unique_by(|fit| &fit.target) {
            let row = |name: Cell, printed: Cell, cell: fn(&Fit) -> Option<Cell>| -> Vec<Cell> {
                let at = |dim: usize| {
                    own().find(|fit| fit.target == first.target && fit.dim == dim).and_then(cell)
                };
                [name, printed]
                    .into_iter()
                    .chain(DIMENSIONS.map(|dim| at(dim).unwrap_or("".into())))
                    .collect()
            };
            rows.push(row(name(first), printed_exponent(first), |fit| {
                let cell = interval(fit.exponent?, fit.exponent_low?, fit.exponent_high?);
                Some(match fit.verdict? {
                    Verdict::Confirmed => cell,
                    Verdict::Inconclusive => cell.then("?"),
                    Verdict::Refuted => cell.then(" (refuted)"),
                })
            }));
            if first.logarithm.is_some() {
                let printed = if first.target_class == Class::StretchedExponential { "0" } else { ">0" };
                rows.push(row("its logarithm".into(), Cell::math(printed, printed), |fit| {
                    Some(interval(fit.logarithm?, fit.logarithm_low?, fit.logarithm_high?))
                }));
            }
        }
    }
    let spectral = fits.iter().filter(|fit| fit.target_class != Class::Sobolev);
    let rival = spectral.filter_map(|fit| fit.monte_carlo_exponent).map(f64::abs).reduce(f64::max);
    let mut caption = Cell::from("The power of ")
        .then(Cell::math("L", "L"))
        .then(" in each law, fitted freely to the worst ")
        .then(Cell::math("L²", "L^2"))
        .then(" error of cosine and sine features, with its interval. The logarithm is ")
        .then(Cell::math("c", "c"))
        .then(" in ")
        .then(Cell::math("exp(−bn − cn ln n), n = (d!M)^(1/d)", r"\exp(-bn-cn\log n),\ n=(d!\,M)^{1/d}"))
        .then(". Each power tells the printed law from that of the next dimension or half order, except where a \
             question mark says that the sizes cannot decide. The intervals leave out the bias of finite sizes. In \
             Theorem 3.4 the first three rows measure the Fourier tail beyond the band, which no feature enters.");
    if let Some(rival) = rival {
        let within = format!(" gives powers within {:.2} of 0 in the exponential laws.", rounded_up(rival));
        caption = caption.then(" The rate ").then(Cell::math("N^(−1/2)", "N^{-1/2}")).then(within);
    }
    let dimensions = DIMENSIONS.map(|dim| Cell::math(&format!("d={dim}"), &format!("d={dim}")));
    Exhibit {
        title: "Table 1 of RFM, measured".into(),
        caption,
        header: ["Class".into(), "Printed".into()].into_iter().chain(dimensions).collect(),
        rows,
    }
}

/// The class with its parameters.
fn name(fit: &Fit) -> Cell {
    let is_analytic = fit.target_class == Class::StretchedExponential && fit.s == Some(1.0);
    let word = match fit.target_class {
        Class::Sobolev => "Sobolev",
        Class::StretchedExponential if is_analytic => "Analytic",
        Class::StretchedExponential => "Gevrey",
        Class::SuperExponential => "Super-exp.",
        Class::Bandlimited => "Bandlimited",
    };
    let parameters =
        [("s", "s", fit.s.filter(|_| !is_analytic)), ("κ", r"\kappa", fit.kappa), ("S", "S", fit.band)];
    parameters.into_iter().fold(word.into(), |cell: Cell, (plain, latex, value)| match value.map(short) {
        Some(value) => {
            cell.then(", ").then(Cell::math(&format!("{plain}={value}"), &format!("{latex}{{=}}{value}")))
        }
        None => cell,
    })
}

/// s/d, 1/(sd) or 1/d, with the class's s.
fn printed_exponent(fit: &Fit) -> Cell {
    let formula = match (fit.target_class, fit.s) {
        (Class::Sobolev, Some(s)) => format!("{}/d", short(s)),
        (Class::StretchedExponential, Some(s)) if s != 1.0 => format!("1/({}d)", short(s)),
        _ => "1/d".into(),
    };
    Cell::math(&formula, &formula)
}

fn short(value: f64) -> f64 {
    (100.0 * value).round() / 100.0
}

fn rounded_up(value: f64) -> f64 {
    (100.0 * value - 1e-9).ceil().max(1.0) / 100.0
}

/// A value to two decimals, with a half width that holds the whole interval.
fn interval(value: f64, low: f64, high: f64) -> Cell {
    // Adding zero turns −0 into 0.
    let centre = short(value) + 0.0;
    let half = rounded_up((high - centre).max(centre - low));
    Cell::math(&format!("{centre:.2}±{half:.2}").replace('-', "−"), &format!(r"{centre:.2}{{\pm}}{half:.2}"))
}
