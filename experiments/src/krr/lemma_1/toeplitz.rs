//! Lemma A.1: the Toeplitz form of |1 − z|²ᵏ on a sampled bump, and the quotient that it bounds.

use std::f64::consts::PI;

use rflab_core::dense::{Mat, singular_values};
use rflab_lab::prelude::*;
use rflab_regression::circle::Circle;

use crate::krr::laws::{RESOLUTION, doublings, exponents};

#[derive(Record)]
struct Case {
    /// The function on (0, π).
    shape: &'static str,
    #[column(skip)]
    function: fn(f64) -> f64,
    /// Half the order of the symbol's zero.
    k: u32,
}

/// The Toeplitz form of one sampled function.
#[derive(Record, Serialize, Deserialize)]
struct Form {
    /// The number of samples.
    n: f64,
    /// n^2k times the form.
    #[column(digits = 6)]
    scaled_form: f64,
}

fn bump(x: f64) -> f64 {
    libm::exp(-1.0 / (1.0 - (2.0 * x / PI - 1.0).powi(2)).max(0.0))
}

/// The k-th differences of a sequence that is padded with zeros. Their squares sum to the Toeplitz
/// form, and cancel half as many digits as the matrix would.
fn differences(k: u32, sequence: &[f64]) -> Vec<f64> {
    let mut values = sequence.to_vec();
    for _ in 0..k {
        values.push(0.0);
        (1..values.len()).rev().for_each(|i| values[i] -= values[i - 1]);
    }
    values
}

/// The least ‖p‖²_ν / ‖p‖²_K over p in span(1, z, …, z^degree): what the proof of Lemma 1 finds.
pub fn least_quotient(circle: Circle, degree: usize) -> Result<f64> {
    let stencil = differences(circle.k, &[1.0]);
    let roots = (0..=degree).map(|j| circle.symbol(j as f64).sqrt()).collect_vec();
    let entry = |i: usize, j: usize| stencil.get(i.wrapping_sub(j)).map_or(0.0, |c| c * roots[j]);
    let least = singular_values(Mat::from_fn(degree + stencil.len(), degree + 1, entry).as_ref())?[degree];
    Ok(least * least * circle.peak() / 4f64.powi(circle.k as i32))
}

fn form(case: &Case, size: usize) -> Form {
    let n = size as f64;
    let samples = (1..=size).map(|m| (case.function)(m as f64 * PI / n) / n.sqrt()).collect_vec();
    let form: f64 = differences(case.k, &samples).iter().map(|value| value * value).sum();
    Form { n, scaled_form: form * n.powi(2 * case.k as i32) }
}

pub fn run(samples: usize, lab: &mut Lab) -> Result<Panel> {
    let sizes = doublings(samples)?;
    let cases = [
        Case { shape: "bump", function: bump, k: 1 },
        Case { shape: "bump", function: bump, k: 2 },
        Case { shape: "sine", function: libm::sin, k: 2 },
    ];
    let rows = lab.each("toeplitz", cases, |case| Ok(sizes.iter().map(|&n| form(case, n)).collect_vec()))?;
    let [bumps, sine] = ["bump", "sine"].map(|shape| rows.filter(|row| row.case.shape == shape));
    let point = |row: &Row<Case, Form>| (row.n, row.scaled_form);

    lab.about("Lemma A.1");
    let statement = "k = 1 and 2: the exponent of n^2k times the form of a smooth bump";
    lab.paper("toeplitz", statement, exponents(&bumps, point))
        .near(0.0, RESOLUTION)
        .stand_in("the form n^(1−2k)", exponents(&bumps, |row| (row.n, row.n)));
    let statement = "the same for k = 2 and the sine, which is not smooth at the ends";
    lab.control("toeplitz-sine", statement, exponents(&sine, point)).near(0.0, RESOLUTION);
    lab.summary("A smooth bump has a form of order n^(−2k), for k = 1 and 2; a sine does not.");

    let panel =
        Panel::new("Lemma A.1 asks for level lines", Axis::log("samples $n$"), Axis::log("$n^{2k}$ × form"));
    let label = |row: &Row<Case, Form>| format!("{}, $k = {}$", row.case.shape, row.case.k);
    Ok(rows.plot(panel, label, |row| row.n, |row| row.scaled_form))
}

#[test]
fn the_forms_meet_closed_forms() {
    assert_eq!(differences(2, &[1.0, 1.0]), [1.0, -1.0, -1.0, 1.0]);
    let quotient = least_quotient(Circle { k: 1, s: 1.0 }, 1).unwrap();
    assert!((quotient - (3.0 - 3f64.sqrt()) / 4.0).abs() < 1e-14);
}
