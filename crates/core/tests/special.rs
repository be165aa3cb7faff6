//! Special functions against mpmath at 40 digits.

use rflab_core::special::{
    complete_elliptic, elliptic_ratio, hurwitz_zeta, legendre, ln_gamma_ratio, spherical_bessel,
    spherical_neumann,
};

#[track_caller]
fn assert_close(found: f64, exact: f64) {
    assert!((found / exact - 1.0).abs() < 2e-14, "{found:e} against {exact:e}");
}

#[test]
fn spherical_bessel_functions_keep_their_digits_on_both_sides_of_the_turning_point() {
    let table = spherical_bessel(60, &[0.01, std::f64::consts::PI, -37.5, 1e6, 0.0]);
    assert_close(table[(0, 1)], 0.0033333000001190475);
    assert_close(table[(0, 60)], 1.1852096944667984e-221);
    assert_close(table[(1, 1)], std::f64::consts::FRAC_1_PI);
    assert_close(table[(1, 60)], 7.679944694054736e-72);
    assert_close(table[(2, 1)], 0.026280460679122146);
    assert_close(table[(2, 60)], 7.99894980931183e-10);
    assert_close(table[(3, 1)], -9.367524775266469e-07);
    assert_close(table[(3, 60)], -3.482786610064158e-07);
    assert_eq!((table[(4, 0)], table[(4, 1)]), (1.0, 0.0));
    assert_close(spherical_neumann(30, &[41.0])[(0, 30)], -0.027024839737020034);
}

#[test]
fn the_others_match() {
    assert_close(legendre(-0.9999).nth(301).unwrap(), 6.3727247980668125);
    assert_close(complete_elliptic(0.5).0, 2.1565156474996434);
    assert_close(complete_elliptic(0.5).1, 1.2110560275684594);
    assert_close(elliptic_ratio(0.01), 3.814290101212406);
    assert_close(elliptic_ratio(1.5), 0.7163306299340444);
    assert_close(elliptic_ratio(30.0), 0.051177427897970286);
    assert_close(hurwitz_zeta(1.02, 1.0), 50.578670041015556);
    assert_close(hurwitz_zeta(7.5, 300.0), 1.2316787119675052e-17);
    assert_close(ln_gamma_ratio(1000.0, -1.5), -10.359756667300047);
}
