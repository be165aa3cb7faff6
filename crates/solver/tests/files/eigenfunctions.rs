//! Eigenfunctions against closed forms.

use std::f64::consts::PI;

use rflab_problem::geometry::Point;
use rflab_solver::{Options, eigen};

use crate::common::{DISC, ROD, SQUARE, file};

const ZERO: &str = "dirichlet = 0";

fn modes([domain, equation, boundary]: [&str; 3], count: usize, points: &[Point]) -> Vec<Vec<f64>> {
    let spectrum =
        eigen(&file(domain, equation, boundary, "").problem, count, &Options::with_tolerance(1e-9)).unwrap();
    let values = spectrum.normalised(points).unwrap();
    assert!(spectrum.accuracy.shortfall.is_none() && !spectrum.gave_unresolved_functions(), "{equation}");
    values
}

#[test]
fn they_are_normalised_by_the_mass_and_have_their_drift_again() {
    let points = [-0.9, -0.3, 0.4, 0.95].map(|x| [x, 0.0, 0.0]);
    let assert_first = |equation: &str, boundary: &str, right: &dyn Fn(f64) -> f64| {
        for (value, [x, ..]) in modes([ROD, equation, boundary], 1, &points)[0].iter().zip(points) {
            assert!((value - right(x)).abs() < 1e-6, "{equation} at {x}: {value} is not {}", right(x));
        }
    };
    assert_first("mass = 4", ZERO, &|x| (PI * x / 2.0).cos() / 2.0);
    let square = 40f64.sinh() * PI * PI / (40.0 * (1600.0 + PI * PI));
    assert_first("advection = [40]", ZERO, &|x| (20.0 * x).exp() * (PI * x / 2.0).cos() / square.sqrt());
    // The constants solve these. In the second, v = exp(−25 x²) falls under its own error.
    assert_first("advection = ['3*x']", "neumann = 0", &|_| 0.5f64.sqrt());
    assert_first("advection = ['100*x']", "neumann = 0", &|_| 0.5f64.sqrt());
}

#[test]
fn those_of_a_repeated_eigenvalue_are_orthonormal() {
    // The sum of their squares is then the same in any basis.
    let (x, y) = (0.3, 0.15);
    let values = modes([SQUARE, "", ZERO], 3, &[[x, y, 0.0]]);
    let mode = |m: f64, n: f64| 2.0 * (m * PI * x).sin() * (n * PI * y).sin();
    assert!((values[0][0] - mode(1.0, 1.0)).abs() < 1e-7);
    assert!((values[1][0].hypot(values[2][0]) - mode(1.0, 2.0).hypot(mode(2.0, 1.0))).abs() < 1e-7);
}

#[test]
fn a_pair_has_the_real_and_imaginary_parts_of_the_first() {
    // The function is J₁(jr) exp(iθ), so a quarter turn multiplies it by i.
    let values = modes([DISC, "advection = ['-5*y', '5*x']", ZERO], 3, &[[0.5, 0.0, 0.0], [0.0, 0.5, 0.0]]);
    assert!((values[1][1] + values[2][0]).abs() < 1e-7 && (values[2][1] - values[1][0]).abs() < 1e-7);
    // J₁(j/2) / (√π |J₂(j)|), for the first zero j of J₁.
    assert!((values[1][0].hypot(values[2][0]) - 0.813_485_082).abs() < 1e-6);
}
