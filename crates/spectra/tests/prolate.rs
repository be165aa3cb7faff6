//! Prolate functions against published values, high precision and their defining properties.

mod common;

use std::f64::consts::PI;

use rflab_core::quadrature::Rule;
use rflab_core::random::Stream;
use rflab_core::{Threads, Wide};
use rflab_spectra::Prolate;

fn sequence(c: f64, count: usize, points: &[f64]) -> Vec<Prolate> {
    Prolate::sequence(c, count, points, Threads::One).unwrap_or_else(|error| panic!("{c}, {count}: {error}"))
}

fn last(c: f64, n: usize, points: &[f64]) -> Prolate {
    sequence(c, n + 1, points).pop().unwrap()
}

#[test]
fn every_reference_row_is_met() {
    for rows in common::rows(include_str!("data/prolate.csv")).chunk_by(|a, b| a.0["c"] == b.0["c"]) {
        let c = rows[0].number("c");
        for (n, (found, row)) in sequence(c, rows.len(), &[]).iter().zip(rows).enumerate() {
            assert!((found.chi / row.number("chi") - 1.0).abs() < 1e-15, "χ at c = {c}, n = {n}");
            assert!(found.mu.relative_distance(row.wide("mu")) < 1e-14, "μ at c = {c}, n = {n}");
        }
    }
}

/// From Chebfun's `tests/misc/test_pswf.m`, whose functions have the squared norm 1/(n + ½).
#[test]
fn values_match_chebfun() {
    let cases = [
        (0, 1.0, 0.0, 1.053_221_995_207_094_8),
        (4, PI, 0.5, -0.335_179_227_182_413),
        (33, 33.0, 0.9, -0.005_959_162_025_821_166),
        (100, 1.0, 0.0, 0.079_588_252_262_137_7),
    ];
    for (n, c, x, expected) in cases {
        let found = last(c, n, &[x]).values[0] / (n as f64 + 0.5).sqrt();
        assert!((found - expected).abs() < 2e-15, "n = {n}: {found}");
    }
}

/// SciPy's `pro_cv` aborts or gives NaN on the first three; the last overflows an index of 32 bits.
#[test]
fn the_expansion_grows_with_the_input() {
    let cases = [
        (300.0, 0, 299.249372379314),
        (500.0, 180, 162252.321253661),
        (10.0, 200, 40250.0080850193),
        (1.0, 50000, 2500050000.5),
    ];
    for (c, n, chi) in cases {
        assert!((last(c, n, &[]).chi / chi - 1.0).abs() < 1e-14, "c = {c}, n = {n}");
    }
    assert!(Prolate::sequence(1e10, 1, &[], Threads::One).is_err());
}

#[test]
fn tiny_concentrations_are_not_rounding_noise() {
    for (c, n, mu) in [
        (4.0 * PI, 20, "2.38503220930e-16"),
        (4.0 * PI, 30, "1.83475031278e-34"),
        (10.0, 200, "3.77793032946e-590"),
    ] {
        assert!(last(c, n, &[]).mu.relative_distance(mu.parse().unwrap()) < 5e-12, "c = {c}, n = {n}");
    }
}

#[test]
fn the_ends_of_the_range_follow_their_expansions() {
    let c = Prolate::MAX_BAND;
    for (n, found) in sequence(c, 6, &[]).iter().enumerate() {
        let q = 2.0 * n as f64 + 1.0;
        let expansion = c * q - (q * q + 5.0) / 8.0 - q * (q * q + 11.0) / (64.0 * c);
        assert!((found.chi / expansion - 1.0).abs() < 1e-14 && found.mu.relative_distance(Wide::ONE) < 1e-14);
    }
    let tiny = sequence(1e-100, 2, &[]);
    assert!((tiny[0].chi * 3e200 - 1.0).abs() < 1e-15);
    assert!(tiny[1].mu.relative_distance(Wide::from(1e-100).powi(3) * (2.0 / (9.0 * PI))) < 1e-14);
}

#[test]
fn concentrations_descend_and_sum_to_the_trace() {
    let mut stream = Stream::new(1, &["prolate"]);
    for _ in 0..300 {
        let c = stream.between(-4.0, 7.0).exp();
        let functions = sequence(c, (2.0 * c / PI) as usize + 40 + stream.index(50), &[]);
        let trace: f64 = functions.iter().rev().map(|function| function.mu.to_f64()).sum();
        assert!((trace * PI / (2.0 * c) - 1.0).abs() < 1e-14, "c = {c}");
        let ordered = |a: &Prolate, b: &Prolate| a.chi < b.chi && b.mu < a.mu * (1.0 + 1e-13);
        assert!(functions.is_sorted_by(ordered), "c = {c}");
    }
}

#[test]
fn functions_are_orthonormal() {
    let rule = Rule::gauss(200);
    let functions = sequence(77.7, 70, &rule.nodes);
    for (m, first) in functions.iter().enumerate() {
        for (n, second) in functions.iter().enumerate() {
            let product: f64 = (0..200).map(|i| rule.weights[i] * first.values[i] * second.values[i]).sum();
            assert!((product - f64::from(m == n)).abs() < 1e-13, "{m}, {n}");
        }
    }
}
