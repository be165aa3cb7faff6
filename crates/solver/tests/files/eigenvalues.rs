//! Eigenvalues against closed forms and published values.

use std::f64::consts::PI;

use crate::common::{BALL, DISC, L_SHAPE, SQUARE, file};
use rflab_solver::{Options, Shortfall, eigen};

const ZERO: &str = "dirichlet = 0";

/// Asserts error ≤ estimate ≤ tolerance, where the right values have the relative error `doubt`.
#[track_caller]
fn assert_spectrum([domain, equation, boundary]: [&str; 3], right: &[f64], doubt: f64, tolerance: f64) {
    let spectrum = eigen(
        &file(domain, equation, boundary, "").problem,
        right.len(),
        &Options::with_tolerance(tolerance),
    )
    .unwrap();
    assert_eq!(
        (spectrum.accuracy.shortfall, spectrum.eigenvalues.len()),
        (None, right.len()),
        "{domain} at {tolerance:e}"
    );
    for (found, &value) in spectrum.eigenvalues.iter().zip(right) {
        let unit = if value == 0.0 { right[1] } else { value.abs() };
        let holds =
            (found.value - value).abs() <= (found.estimate + doubt) * unit && found.estimate <= tolerance;
        assert!(holds, "{domain} at {tolerance:e}: {found:?} is not {value}");
    }
}

/// The lowest Dirichlet eigenvalues of a box with these sides.
fn of_box(sides: &[f64], count: usize) -> Vec<f64> {
    let mut values = vec![0.0];
    for side in sides {
        values = values
            .iter()
            .flat_map(|sum| (1..=60).map(move |m| sum + (f64::from(m) * PI / side).powi(2)))
            .collect();
    }
    values.sort_by(f64::total_cmp);
    values[..count].to_vec()
}

#[test]
fn the_tolerance_is_kept_from_1e_3_to_1e_12() {
    // The squares of zeros of Bessel functions.
    let disc = [5.783_185_962_946_784, 14.681_970_642_123_893, 14.681_970_642_123_893, 26.374_616_427_163_39];
    for tolerance in (3..=12).map(|digits| 10f64.powi(-digits)) {
        assert_spectrum([DISC, "", ZERO], &disc, 0.0, tolerance);
        assert_spectrum([SQUARE, "", ZERO], &of_box(&[1.0, 1.0], 6), 0.0, tolerance);
    }
}

#[test]
fn repeated_and_nearly_repeated_eigenvalues_all_appear() {
    assert_spectrum([SQUARE, "", ZERO], &of_box(&[1.0, 1.0], 50), 0.0, 1e-8);
    assert_spectrum(
        ["box = { min = [0, 0], max = [1, 1.000001] }", "", ZERO],
        &of_box(&[1.0, 1.000_001], 6),
        0.0,
        1e-10,
    );
    assert_spectrum(["box = { min = [0, 0], max = [30, 1] }", "", ZERO], &of_box(&[30.0, 1.0], 5), 0.0, 1e-8);
    assert_spectrum(
        ["box = { min = [0, 0, 0], max = [1, 1, 1] }", "", ZERO],
        &of_box(&[1.0; 3], 18),
        0.0,
        1e-3,
    );
    let rods = "box = { min = [0], max = [7] }|box = { min = [1], max = [2] }|box = { min = [3], max = [4] \
                }|box = { min = [5], max = [6] }";
    assert_spectrum([rods, "", ZERO], &[1.0, 1.0, 1.0, 1.0, 4.0, 4.0].map(|k| k * PI * PI), 0.0, 1e-10);
    // The first zero of j₁ is 4.493409457909064.
    assert_spectrum(
        [BALL, "", ZERO],
        &[PI, 4.493_409_457_909_064, 4.493_409_457_909_064].map(|k| k * k),
        0.0,
        1e-6,
    );
}

#[test]
fn corners_agree_with_published_values() {
    // By the method of particular solutions.
    assert_spectrum(
        [L_SHAPE, "", "neumann = 0"],
        &[0.0, 1.475_621_823_972_4, 3.534_031_366_79, PI * PI, PI * PI],
        2e-12,
        1e-8,
    );
    // Driscoll, Eigenmodes of isospectral drums, SIAM Review 39(1), 1997.
    let drum = "polygon = [[-1, -1], [1, -1], [1, -3], [3, -1], [3, 1], [-1, 1], [-1, 3], [-3, 1]]";
    assert_spectrum([drum, "", ZERO], &[2.537_943_999_80, 3.655_509_713_52, 5.175_559_356_22], 4e-12, 1e-8);
}

#[test]
fn reaction_advection_and_robin_conditions_move_the_spectrum() {
    let moved = |by: f64| of_box(&[1.0, 1.0], 4).iter().map(|value| value + by).collect::<Vec<_>>();
    assert_spectrum([SQUARE, "reaction = -100", ZERO], &moved(-100.0), 0.0, 1e-8);
    assert_spectrum([SQUARE, "advection = [20, 0]", ZERO], &moved(100.0), 0.0, 1e-7);
    let odd: Vec<_> = (0..10).map(|k| f64::from(2 * k + 1)).collect();
    assert_spectrum(["box = { min = [-10], max = [10] }", "reaction = 'x^2'", ZERO], &odd, 0.0, 1e-10);
    assert_spectrum(
        ["box = { min = [0], max = [80] }", "reaction = '-2/x'", ZERO],
        &[-1.0, -0.25],
        0.0,
        1e-8,
    );
    // Pöschl and Teller's well binds two modes.
    let well = "reaction = '-6e4/cosh(100*(x - 0.3))^2'";
    assert_spectrum(["box = { min = [-1], max = [1] }", well, ZERO], &[-4e4, -1e4], 0.0, 1e-8);
    // Each end binds exp(−30 x), and the two are exp(−60) apart.
    assert_spectrum(
        ["box = { min = [0], max = [2] }", "", "robin = { alpha = -30, value = 0 }"],
        &[-900.0; 2],
        0.0,
        1e-8,
    );
}

#[test]
fn a_complex_eigenvalue_is_not_passed_off_as_real() {
    let rotating = file(DISC, "advection = ['-3*y', '3*x']", ZERO, "").problem;
    let shortfall = eigen(&rotating, 3, &Options::default()).unwrap().accuracy.shortfall;
    assert!(
        matches!(shortfall, Some(Shortfall::Complex { number: 2, imaginary }) if (imaginary - 3.0).abs() < 1e-6)
    );
}
