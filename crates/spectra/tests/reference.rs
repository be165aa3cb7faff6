//! Every reference row of eigenvalues, leverage and constants.

mod common;

use common::{Row, rows};
use rflab_core::{Threads, Wide};
use rflab_spectra::constants::{Rates, stretched_rate, upsilon_exponent, upsilon_factor};
use rflab_spectra::{Confirmed, Kernel, Measure, Penalty};

fn kernel(row: &Row) -> Kernel {
    let measure = match row.0["measure"] {
        "sobolev" => Measure::Sobolev { s: row.number("s") },
        "exponential" => Measure::Exponential { kappa: row.number("kappa"), a: row.number("a") },
        _ => Measure::Uniform { band: row.number("band") },
    };
    Kernel::new(measure, row.number("dim") as usize, row.number("radius")).unwrap()
}

/// Twelve digits are claimed, and the true error is within the estimate.
fn check(found: Confirmed, row: &Row, column: &str) {
    let error = found.value.relative_distance(row.wide(column));
    assert_eq!(found.digits(), 12, "{column} of {:?}: {found:?}", row.0);
    assert!(error <= found.error + 0.1_f64.powf(row.number("digits")), "{column} of {:?}: {error:e}", row.0);
}

#[test]
fn eigenvalues() {
    for rows in rows(include_str!("data/spectrum.csv")).chunk_by(|a, b| kernel(a) == kernel(b)) {
        let found = kernel(&rows[0]).eigenvalues(rows.len(), 12, Threads::One).unwrap();
        found.into_iter().zip(rows).for_each(|(found, row)| check(found, row, "eigenvalue"));
    }
}

#[test]
fn leverage_and_effective_dimension() {
    let same = |a: &Row, b: &Row| kernel(a) == kernel(b) && a.0["lambda"] == b.0["lambda"];
    for rows in rows(include_str!("data/leverage.csv")).chunk_by(same) {
        let (kernel, penalty) = (kernel(&rows[0]), Penalty::new(rows[0].wide("lambda"), 0.0, 1.0).unwrap());
        check(
            kernel.effective_dimension(penalty, 12, Threads::One).unwrap(),
            &rows[0],
            "effective_dimension",
        );
        let frequencies: Vec<_> = rows.iter().map(|row| vec![row.number("w")]).collect();
        for (found, row) in kernel.leverage(penalty, &frequencies, 12, Threads::One).unwrap().iter().zip(rows)
        {
            check(found.sum(), row, "leverage");
            check(found.cos, row, "leverage_cos");
            check(found.sin, row, "leverage_sin");
        }
        let target = rows[0].number("effective_dimension");
        let inverse = kernel.penalties_for_dimensions(&[target], (0.0, 1.0), 10, Threads::One).unwrap()[0];
        let error = inverse.value.relative_distance(penalty.wide_lambda());
        assert!(inverse.digits() >= 10 && error <= inverse.error, "{:?}: {inverse:?}, {error:e}", rows[0].0);
    }
}

#[test]
fn other_filters() {
    for row in rows(include_str!("data/filters.csv")) {
        let penalty = Penalty::new(row.wide("lambda"), row.number("theta"), row.number("gamma")).unwrap();
        check(
            kernel(&row).effective_dimension(penalty, 12, Threads::One).unwrap(),
            &row,
            "effective_dimension",
        );
        let found = kernel(&row).leverage(penalty, &[vec![row.number("w")]], 12, Threads::One).unwrap()[0];
        check(found.cos, &row, "leverage_cos");
        check(found.sin, &row, "leverage_sin");
    }
}

fn assert_close(found: f64, row: &Row, column: &str) {
    assert!(
        Wide::from(found).relative_distance(row.wide(column)) < 1e-14,
        "{column} of {:?}: {found}",
        row.0
    );
}

#[test]
fn table_2() {
    for row in rows(include_str!("data/table-2.csv")) {
        let (dim, get) = (row.number("dim") as usize, |column| row.number(column));
        let Rates { a_lambda, a_e, a_c } = match row.0["case"] {
            "2" => Rates::stretched_exponential(dim, get("s"), get("kappa"), get("kappa_bar"), get("radius")),
            "3" => Rates::super_exponential(dim, get("s"), get("kappa"), get("kappa_bar")),
            _ => Rates::bandlimited(dim),
        };
        for (found, column) in [(a_lambda, "a_lambda"), (a_e, "a_e"), (a_c, "a_c")] {
            assert_close(found, &row, column);
        }
    }
}

#[test]
fn proposition_b_2() {
    for row in rows(include_str!("data/proposition-b2.csv")).iter().filter(|row| row.0["case"] != "1") {
        let (dim, get) = (row.number("dim") as usize, |column| row.number(column));
        if row.0["case"] == "2" {
            assert_close(
                stretched_rate(dim, get("s"), get("kappa"), get("radius"), get("theta")),
                row,
                "constant",
            );
        } else {
            assert_close(upsilon_factor(dim, get("kappa_bar"), get("gamma")), row, "constant");
            assert_close(
                upsilon_exponent(dim, get("kappa_bar"), get("theta"), get("gamma"), get("m")),
                row,
                "exponent",
            );
        }
    }
}
