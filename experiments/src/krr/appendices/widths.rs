//! C.2 with its step (61), and E.3: bounds whose constants are hidden.

use anyhow::Result;
use rflab_core::Threads;
use rflab_core::statistics::Estimate;
use rflab_figures::{Axis, Panel, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Table, Verdict};
use rflab_regression::circle::Circle;

use super::inequalities::Case;
use crate::krr::laws::{asymptotic, curves, exponent, hull};

const UNIFORM: Circle = Circle { k: 0, s: 1.0 };

struct Width {
    n: f64,
    /// The least eigenvalue of the kernel matrix on 2n points.
    least: f64,
    /// Σ κⱼ over |j| > n/2. It is at least cₙ², as the functions without the n lowest waves show.
    ceiling: f64,
}

#[derive(Clone)]
struct Dimension {
    case: Case,
    lambda: f64,
    value: f64,
}

fn width(n: usize) -> Width {
    let edge = UNIFORM.symbol(n as f64 / 2.0);
    let ceiling = UNIFORM.symbol_sum(|mu| if mu < edge { mu } else { 0.0 });
    Width { n: n as f64, least: UNIFORM.least_gram_eigenvalue(2 * n), ceiling }
}

fn dimensions(case: Case, count: usize) -> Result<Vec<Dimension>> {
    let (values, constant) = (case.circle().eigenvalues(count, Threads::One)?, case.circle().weyl_constant());
    let dimension = |lambda: f64| {
        // The eigenvalues beyond follow Weyl's law C/i², whose terms have this integral.
        let reach = (constant / lambda).sqrt();
        let tail = reach * libm::atan(reach / (count as f64 + 0.5));
        Dimension { case, lambda, value: values.iter().map(|mu| mu / (mu + lambda)).sum::<f64>() + tail }
    };
    Ok([1e-1, 1e-2, 1e-3, 1e-4].map(dimension).to_vec())
}

pub fn reduce(findings: Findings, cases: &[Case], count: usize) -> Result<(Findings, [Panel; 2])> {
    let widths = [33, 65, 129, 257, 513].map(width);
    let groups = cases.iter().map(|&case| dimensions(case, count)).collect::<Result<Vec<_>>>()?;
    let over_ceiling = |factor: f64| {
        hull(widths.iter().map(|width| Estimate::relative(factor * width.least / width.ceiling, 1e-6)))
    };
    let floor = exponent(&widths, |width| (width.n, width.least / (width.n * UNIFORM.symbol(width.n))));
    // N(λ) over s⁻¹(1/ψ′(λ)), where that is λ to the minus `power`.
    let excess = |power: &dyn Fn(Case) -> f64| {
        hull(groups.iter().map(|rows| {
            exponent(rows, |row| (1.0 / row.lambda, row.value * row.lambda.powf(power(row.case))))
        }))
    };
    let claims = [
        asymptotic(
            Claim::paper(
                "c-2",
                "C.2: the floor under the squared width is of order n κₙ: the exponent of their ratio",
                floor,
            ),
            0.0,
        ),
        Claim::paper(
            "step-61",
            "(61): the squared width is at least 2 λ_min; that floor over a proven ceiling, for every n",
            over_ceiling(2.0),
        )
        .at_most(1.0)
        .expecting(Verdict::Refuted),
        Claim::corrected("step-61-halved", "the same with λ_min / 2", over_ceiling(0.5)).at_most(1.0),
        Claim::paper(
            "e-3",
            "E.3: the exponent in 1/λ of N(λ) over s⁻¹(1/ψ′(λ)), for every measure",
            excess(&|case| case.psi_power / case.circle().growth_exponent()),
        )
        .at_most(0.0),
        Claim::control(
            "e-3-fast-growth",
            "the same with s(n) squared",
            excess(&|case| case.psi_power / case.circle().growth_exponent() / 2.0),
        )
        .at_most(0.0),
    ];

    let all = groups.concat();
    let width_table = Table::of("widths", "Bounds on the squared Gelfand width of order n.", &widths)
        .exact("n", "the codimension", |width| width.n)
        .number(
            "least_eigenvalue",
            "λ_min of the kernel matrix on 2n equally spaced points",
            Digits(6),
            |width| width.least,
        )
        .number(
            "ceiling",
            "the sum of κⱼ over |j| > n/2, which the squared width cannot exceed",
            Digits(6),
            |width| width.ceiling,
        );
    let dimension_table = Table::of("dimensions", "The effective dimension for one measure and one λ.", &all)
        .exact("k", "half the order of the density's zero", |row| row.case.k)
        .exact("lambda", "the penalty", |row| row.lambda)
        .number("effective_dimension", "N(λ)", Digits(3), |row| row.value);
    let scaled =
        |value: &dyn Fn(&Width) -> f64| widths.each_ref().map(|width| (width.n, width.n * value(width)));
    let width_panel = Panel::new(
        "C.2: a floor cannot pass the ceiling",
        Axis::log("n"),
        Axis::linear("n × squared width").range(0.0, 11.0),
    )
    .series(Series::dots("floor as printed", scaled(&|width| 2.0 * width.least)))
    .series(Series::dots("floor corrected", scaled(&|width| width.least / 2.0)))
    .series(Series::law("ceiling", scaled(&|width| width.ceiling)));
    let dimension_panel = curves(
        ["E.3", "λ", "effective dimension"],
        &groups,
        |row| format!("k = {}", row.case.k),
        |row| (row.lambda, row.value),
    )
    .series(Series::law("1/√λ", groups[0].iter().map(|row| (row.lambda, row.lambda.sqrt().recip()))));
    Ok((findings.claims(claims).table(width_table).table(dimension_table), [width_panel, dimension_panel]))
}
