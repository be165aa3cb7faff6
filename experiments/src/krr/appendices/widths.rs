//! C.2 with its step (61), and E.3: bounds whose constants are hidden.

use rflab_core::Threads;
use rflab_lab::prelude::*;
use rflab_regression::circle::Circle;

use super::inequalities::Case;
use crate::krr::laws::{RESOLUTION, exponent, exponents};

const UNIFORM: Circle = Circle { k: 0, s: 1.0 };

/// Bounds on the squared Gelfand width of order n.
#[derive(Record, Serialize, Deserialize)]
struct Width {
    /// The codimension.
    n: f64,
    /// λ_min of the kernel matrix on 2n equally spaced points.
    #[column(digits = 6)]
    least_eigenvalue: f64,
    /// Σ κⱼ over |j| > n/2. The functions without the n lowest waves show that the squared width is no more.
    #[column(digits = 6)]
    upper_bound: f64,
}

/// The effective dimension for one λ.
#[derive(Record, Serialize, Deserialize)]
struct Dimension {
    /// The penalty.
    lambda: f64,
    /// N(λ).
    #[column(digits = 3)]
    effective_dimension: f64,
}

/// The least eigenvalue of the kernel matrix on an even number of equally spaced points.
///
/// The matrix is circulant, and its highest wave collects κ at the odd multiples of half that number.
fn least_eigenvalue(points: f64) -> f64 {
    const TERMS: u32 = 20_000;
    let head: f64 = (0..TERMS).rev().map(|i| UNIFORM.symbol(points * (f64::from(i) + 0.5))).sum();
    2.0 * points * (head + UNIFORM.symbol(points * f64::from(TERMS)) * f64::from(TERMS))
}

fn width(n: f64) -> Width {
    let edge = UNIFORM.symbol(n / 2.0);
    let upper_bound = UNIFORM.symbol_sum(|mu| if mu < edge { mu } else { 0.0 });
    Width { n, least_eigenvalue: least_eigenvalue(2.0 * n), upper_bound }
}

pub fn lower_bound(lab: &mut Lab) -> Result<Panel> {
    let rows = lab.each("widths", [()], |()| Ok([33.0, 65.0, 129.0, 257.0, 513.0].map(width)))?;
    let excess = |bound: fn(&Width) -> f64| {
        exponent(&rows, |row| (row.n, bound(row) / (row.n * UNIFORM.symbol(row.n))))
    };
    lab.about("Lemma C.2");
    let statement = "the exponent of a lower bound on the squared width, over n κₙ";
    lab.paper("c-2", statement, excess(|row| row.least_eigenvalue))
        .at_least(-RESOLUTION)
        .stand_in("the width in L², κₙ", excess(|row| UNIFORM.symbol(row.n)));
    lab.summary("The squared width lies between two bounds of order n κₙ.");

    lab.about("Step (61)");
    let over_upper = |factor: f64| rows.every(|row| factor * row.least_eigenvalue / row.upper_bound);
    let statement = "its lower bound 2 λ_min over a proven upper bound on the squared width, for each n";
    lab.paper("step-61", statement, over_upper(2.0)).at_most(1.0).expecting(Verdict::Refuted);
    lab.corrected("step-61-halved", "the same with λ_min / 2", over_upper(0.5)).at_most(1.0).bound();
    lab.summary("It has 2 for 1/2. The factor goes into the constant of Lemma C.2.");

    let y = Axis::linear("$n$ × squared width").range(0.0, 11.0);
    Ok(Panel::new("C.2 and step (61)", Axis::log("codimension $n$"), y)
        .series(rows.series("lower bound, as printed", |row| row.n, |row| 2.0 * row.n * row.least_eigenvalue))
        .series(rows.series("lower bound, repaired", |row| row.n, |row| 0.5 * row.n * row.least_eigenvalue))
        .series(Series::bound("upper bound", rows.iter().map(|row| (row.n, row.n * row.upper_bound)))))
}

fn dimensions(case: &Case, count: usize) -> Result<[Dimension; 4]> {
    let (values, constant) = (case.circle().eigenvalues(count, Threads::One)?, case.circle().weyl_constant());
    Ok([1e-1, 1e-2, 1e-3, 1e-4].map(|lambda| {
        // The eigenvalues beyond follow Weyl's law C/i², whose terms have this integral.
        let reach = (constant / lambda).sqrt();
        let tail = reach * libm::atan(reach / (count as f64 + 0.5));
        Dimension {
            lambda,
            effective_dimension: values.iter().map(|mu| mu / (mu + lambda)).sum::<f64>() + tail,
        }
    }))
}

pub fn effective_dimension(cases: &[Case], count: usize, lab: &mut Lab) -> Result<Panel> {
    let rows = lab.each("dimensions", cases.to_vec(), |case| dimensions(case, count))?;
    let bound = |row: &Row<Case, Dimension>| {
        row.lambda.powf(-row.case.psi_power / row.case.circle().growth_exponent())
    };
    let ratio = |row: &Row<Case, Dimension>| row.effective_dimension / bound(row);
    lab.about("Lemma E.3");
    let statement = "the exponent in 1/λ of N(λ) over s⁻¹(1/ψ′(λ)), for each measure";
    lab.paper("e-3", statement, exponents(&rows, |row| (1.0 / row.lambda, ratio(row))))
        .at_most(0.0)
        .stand_in(
            "the trivial bound 1/λ",
            exponents(&rows, |row| (1.0 / row.lambda, 1.0 / (row.lambda * bound(row)))),
        );
    lab.summary("The effective dimension grows more slowly than its bound.");

    let y = Axis::log(r"$N(\lambda) / s^{-1}(1/\psi^{1+\epsilon}(\lambda))$");
    let panel = Panel::new(r"E.3: bounded as $\lambda$ falls", Axis::log(r"penalty $\lambda$"), y);
    Ok(rows.plot(panel, |row| format!("$k = {}$", row.case.k), |row| row.lambda, ratio))
}

#[test]
fn the_least_eigenvalue_is_that_of_the_dense_matrix() {
    use std::f64::consts::{PI, TAU};

    use rflab_core::dense::{Mat, eigenvalues};
    let gram = Mat::from_fn(10, 10, |i, j| PI * (PI - TAU * i.abs_diff(j) as f64 / 10.0).cosh() / PI.sinh());
    assert!((least_eigenvalue(10.0) / eigenvalues(gram.as_ref()).unwrap()[9] - 1.0).abs() < 1e-9);
}
