//! Eigenvalues against closed forms and published values.

use std::f64::consts::PI;

use crate::common::{BALL, DISC, L_SHAPE, ROD, SQUARE, file};
use rflab_solver::{Options, eigen};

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
fn no_well_is_passed_over() {
    let interval = |low: f64, high: f64| format!("box = {{ min = [{low}], max = [{high}] }}");
    // Morse's levels are −(3 − n − ½)², on any long interval.
    assert_spectrum(
        [&interval(-3.0, 2000.0), "reaction = '9*(exp(-2*x) - 2*exp(-x))'", ZERO],
        &[-6.25, -2.25, -0.25],
        0.0,
        1e-8,
    );
    assert_spectrum(
        [&interval(-1e3, 1e3), "diffusion = 0.5;reaction = 'x^2/2'", ZERO],
        &[0.5, 1.5, 2.5],
        0.0,
        1e-8,
    );
    // The first is that of the sech² well, with x² as a perturbation.
    let far_well = "reaction = 'x^2 - 2e6*sech((x - 8)/1e-3)^2'";
    assert_spectrum(
        [&interval(-10.0, 10.0), far_well, ZERO],
        &[-999_935.999_999_177_5, 1.0, 3.0],
        1e-12,
        1e-6,
    );
    let hydrogen: Vec<_> = (1..=8).map(|n| -1.0 / f64::from(n * n)).collect();
    assert_spectrum([&interval(0.0, 2000.0), "reaction = '-2/x'", ZERO], &hydrogen, 0.0, 1e-8);
    let plane = "box = { min = [-300, -200], max = [500, 400] }";
    assert_spectrum([plane, "reaction = 'x^2 + y^2'", ZERO], &[2.0, 4.0, 4.0], 0.0, 1e-5);
}

#[test]
fn a_strong_drift_is_symmetrised() {
    let waves = [1.0, 4.0, 9.0].map(|k| k * PI * PI);
    assert_spectrum([ROD, "advection = [500]", ZERO], &waves.map(|k| 62_500.0 + k / 4.0), 0.0, 1e-10);
    assert_spectrum([ROD, "advection = [80]", "neumann = 0"], &[0.0, 1600.0 + waves[0] / 4.0], 0.0, 1e-8);
    let moved: Vec<_> = of_box(&[1.0, 1.0], 3).iter().map(|value| value + 2500.0).collect();
    assert_spectrum([SQUARE, "advection = [60, -80]", ZERO], &moved, 0.0, 1e-9);
    // Ornstein and Uhlenbeck's process.
    assert_spectrum([ROD, "advection = ['400*x']", "neumann = 0"], &[0.0, 400.0, 800.0], 0.0, 1e-8);
}

#[test]
fn a_singular_drift_is_counted_as_it_stands() {
    // The disc's radial modes: the squares of the zeros of J₀.
    let boundary = "dirichlet = 0|on = 'domain.x_min';neumann = 0";
    let radial = [5.783_185_962_946_784, 30.471_262_343_662_087];
    assert_spectrum(["box = { min = [0], max = [1] }", "advection = ['-1/x']", boundary], &radial, 0.0, 1e-8);
}

#[test]
fn modes_bound_to_a_curved_boundary_pass_though_no_grid_separates_them() {
    // −k², where k Iₘ′(k) = 30 Iₘ(k).
    let right = [-930.508_628_727_763, -929.474_114_380_808, -929.474_114_380_808];
    assert_spectrum([DISC, "", "robin = { alpha = -30, value = 0 }"], &right, 1e-12, 1e-4);
}

#[test]
fn a_slanted_diffusion_with_flux_conditions_is_counted() {
    let problem =
        file(SQUARE, "diffusion = [[1, 0.95], [0.95, 1]];reaction = 'x'", "neumann = 0", "").problem;
    let spectrum = eigen(&problem, 4, &Options::with_tolerance(1e-3)).unwrap();
    assert!(spectrum.accuracy.shortfall.is_none() && spectrum.is_counted);
}

#[test]
fn a_varying_mass_weights_the_eigenvalue() {
    // Euler's equation −u″ = λu/x² on (1, e) has λ = ¼ + (kπ)².
    let right = [1.0, 4.0, 9.0].map(|k| 0.25 + k * PI * PI);
    assert_spectrum(["box = { min = [1], max = ['e'] }", "mass = '1/x^2'", ZERO], &right, 0.0, 1e-10);
}

#[test]
fn complex_eigenvalues_are_found_by_their_real_parts() {
    // A rigid rotation adds i m ω to the disc's eigenvalue with the angular order m.
    let disc = [
        (5.783_185_962_946_784, 0.0),
        (14.681_970_642_123_893, 1.0),
        (14.681_970_642_123_893, -1.0),
        (26.374_616_427_163_39, 2.0),
    ];
    for rate in [3.0, 60.0] {
        let rotating = file(DISC, &format!("advection = ['-{rate}*y', '{rate}*x']"), ZERO, "").problem;
        let spectrum = eigen(&rotating, 4, &Options::default()).unwrap();
        assert_eq!((spectrum.accuracy.shortfall, spectrum.is_counted), (None, true));
        for (found, (real, order)) in spectrum.eigenvalues.iter().zip(disc) {
            let error = (found.value - real).hypot(found.imaginary - order * rate);
            assert!(
                error <= found.estimate * f64::hypot(real, order * rate) && found.estimate <= 1e-8,
                "{found:?}"
            );
        }
    }
}

#[test]
fn a_vortex_with_no_curl_is_not_taken_for_a_gradient() {
    // The angular velocity 3/r² gives the first pair of the annulus an imaginary part between 3/4 and 3.
    let annulus = "ball = { center = [0, 0], radius = 2 }|ball = { center = [0, 0], radius = 1 }";
    let vortex = file(annulus, "advection = ['-3*y/(x^2 + y^2)', '3*x/(x^2 + y^2)']", ZERO, "").problem;
    let spectrum = eigen(&vortex, 2, &Options::with_tolerance(1e-3)).unwrap();
    assert!(
        spectrum.accuracy.shortfall.is_none() && (0.75..3.0).contains(&spectrum.eigenvalues[1].imaginary)
    );
}

#[test]
fn eigenvalues_too_close_for_a_grid_are_counted_again() {
    let strip = file("box = { min = [0, 0], max = [300, 1] }", "", ZERO, "").problem;
    let spectrum = eigen(&strip, 3, &Options::default()).unwrap();
    assert_eq!((spectrum.accuracy.shortfall, spectrum.is_counted), (None, true));
    for (found, k) in spectrum.eigenvalues.iter().zip([1.0, 2.0, 3.0]) {
        let right = PI * PI * (1.0 + k * k / 9e4);
        assert!((found.value - right).abs() <= found.estimate * right, "{found:?}");
    }
}

/// The well is made for the mode exp(−√(1 + r²/w²)), whose eigenvalue is −1/w². A rotation about it leaves that mode alone.
#[test]
fn a_narrow_well_far_out_in_the_plane_binds_its_mode() {
    let root = "sqrt(1 + 1e4*((x - 0.5)^2 + (y - 0.3)^2))";
    let well = format!("reaction = '-1e4*(1/{root} + 1/{root}^2 + 1/{root}^3)'");
    for flow in ["", ";advection = ['0.3 - y', 'x - 0.5']"] {
        let spectrum =
            eigen(&file(DISC, &format!("{well}{flow}"), ZERO, "").problem, 1, &Options::with_tolerance(1e-6))
                .unwrap();
        let found = spectrum.eigenvalues[0];
        assert!(
            spectrum.accuracy.shortfall.is_none() && (found.value + 1e4).abs() <= 1e4 * found.estimate,
            "{found:?}"
        );
    }
}
