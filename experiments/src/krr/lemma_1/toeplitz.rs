//! Lemma A.1: the Toeplitz form of |1 − z|²ᵏ on a sampled bump.

use std::f64::consts::PI;

use anyhow::Result;
use rflab_figures::Panel;
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Table};
use rflab_regression::circle::difference_form;

use crate::krr::laws::{asymptotic, curves, doublings, exponent, hull};

#[derive(Clone)]
struct Row {
    shape: &'static str,
    k: u32,
    n: f64,
    /// n²ᵏ times the form.
    scaled: f64,
}

fn bump(x: f64) -> f64 {
    libm::exp(-1.0 / (1.0 - (2.0 * x / PI - 1.0).powi(2)).max(0.0))
}

fn rows(shape: &'static str, f: fn(f64) -> f64, k: u32, sizes: &[usize]) -> Vec<Row> {
    let row = |&size: &usize| {
        let n = size as f64;
        let samples: Vec<f64> = (1..=size).map(|m| f(m as f64 * PI / n) / n.sqrt()).collect();
        Row { shape, k, n, scaled: difference_form(k, &samples) * n.powi(2 * k as i32) }
    };
    sizes.iter().map(row).collect()
}

pub fn reduce(findings: Findings, samples: usize) -> Result<(Findings, Panel)> {
    let sizes = doublings(samples)?;
    let groups =
        [rows("bump", bump, 1, &sizes), rows("bump", bump, 2, &sizes), rows("sine", libm::sin, 2, &sizes)];
    let point = |row: &Row| (row.n, row.scaled);
    let [first, second, sine] = groups.each_ref().map(|rows| exponent(rows, point));
    let claims = [
        Claim::paper(
            "toeplitz",
            "A.1, k = 1 and 2: n^2k times the form of a smooth bump has the exponent 0",
            hull([first, second]),
        ),
        Claim::control(
            "toeplitz-sine",
            "the same for k = 2 and the sine, which is not smooth at the ends",
            sine,
        ),
    ];
    let all = groups.concat();
    let table = Table::of("toeplitz", "The Toeplitz form of one sampled function.", &all)
        .exact("shape", "the function on (0, π)", |row| row.shape)
        .exact("k", "half the order of the symbol's zero", |row| row.k)
        .exact("n", "the number of samples", |row| row.n)
        .number("scaled_form", "n^2k times the form", Digits(6), |row| row.scaled);
    let panel = curves(
        ["Lemma A.1", "samples n", "form × n²ᵏ"],
        &groups,
        |row| format!("{}, k = {}", row.shape, row.k),
        point,
    );
    Ok((findings.claims(claims.map(|claim| asymptotic(claim, 0.0))).table(table), panel))
}
