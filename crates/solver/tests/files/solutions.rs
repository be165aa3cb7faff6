//! The solver on problem files whose solutions are known from elsewhere.

use crate::common::{BALL, DISC, L_SHAPE, ROD, SQUARE, assert_solved, error_of, file};
use rflab_core::Activation;
use rflab_solver::{Options, Plain, Shortfall, solve};

const EXACT: &str = "dirichlet = 'exact'";
const ZERO: &str = "dirichlet = 0";
/// An L with its re-entrant corner at the origin.
const WEDGE: &str = "polygon = [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]";
const ANNULUS: &str = "ball = { center = [0, 0], radius = 1 }|ball = { center = [0, 0], radius = 0.25 }";

#[test]
fn the_tolerance_is_kept_from_1e_3_to_1e_12() {
    let problems = [
        (ROD, "reaction = -30", EXACT, "1/(1 + 25*x^2)"),
        (
            SQUARE,
            "diffusion = '2 + x*y';advection = ['y', 1]",
            "robin = { alpha = 3, value = 'exact' }",
            "sin(3*x + y)",
        ),
        (ANNULUS, "source = 1", ZERO, "(1 - x^2 - y^2)/4 + 15/64*log(x^2 + y^2)/log(16)"),
        (WEDGE, "source = 0", EXACT, "(x^2 + y^2)^(1/3) * sin(2/3*atan2(-x - y, y - x) + pi/2)"),
    ];
    for (domain, equation, boundary, exact) in problems {
        for digits in 3..=12 {
            assert_solved(
                &file(domain, equation, boundary, exact),
                &Options::with_tolerance(10f64.powi(-digits)),
                exact,
            );
        }
    }
}

#[test]
fn layers_peaks_kinks_and_jumps_are_resolved() {
    let shell = format!("{BALL}|ball = {{ center = [0, 0, 0], radius = 0.4 }}");
    let problems = [
        (ROD, "diffusion = 1e-5;advection = [1];source = 1", EXACT, "x - exp((x - 1)/1e-5)"),
        (ROD, "diffusion = 1e-8;reaction = 1;source = 1", ZERO, "1 - exp(1e4*(x - 1)) - exp(-1e4*(x + 1))"),
        (ROD, "diffusion = 1e-5;advection = ['-x'];source = 0", EXACT, "erf(x/sqrt(2e-5))"),
        (ROD, "source = 'sign(x)'", EXACT, "-x*abs(x)/2"),
        (ROD, "diffusion = '2 + sign(x - 0.3)';source = 0", EXACT, "(x - 0.3)/(2 + sign(x - 0.3))"),
        (ROD, "", EXACT, "abs(x - 0.4)^2.5"),
        (ROD, "", EXACT, "x + exp(-1e8*(x - 0.37)^2)"),
        (ROD, "reaction = -1e6;source = 0", EXACT, "sin(1000*x)"),
        (
            "box = { min = [0], max = [3] }|box = { min = [1], max = [2] }",
            "source = 2",
            ZERO,
            "(0.25 - (abs(x - 1.5) - 1)^2)",
        ),
        (SQUARE, "", EXACT, "sin(x) + exp(-1e6*((x - 0.4)^2 + (y - 0.55)^2))"),
        (SQUARE, "diffusion = 0.001;advection = [1, 0]", EXACT, "sin(pi*y)*(x - exp((x - 1)/0.001))"),
        (DISC, "reaction = -400;source = 0", EXACT, "sin(12*x + 16*y)"),
        (&shell, "reaction = 4;source = 0", EXACT, "exp(-2*sqrt(x^2 + y^2 + z^2))/sqrt(x^2 + y^2 + z^2)"),
    ];
    for (domain, equation, boundary, exact) in problems {
        assert_solved(&file(domain, equation, boundary, exact), &Options::default(), exact);
    }
}

/// Each of these stops at a coarse level, where the trial space is too poor to show the Green's function.
#[test]
fn small_unresolved_features_are_within_the_estimate() {
    let bump = "1e-4/(1 + ((x - 0.0548)^2 + (y - 0.6075)^2)/4e-5) + cos(x + y)";
    let problems = [
        (ROD, "diffusion = 1e-8;reaction = 1", "0.0145/(1 + ((x - 0.457)/1e-4)^2) + cos(x)"),
        (ROD, "diffusion = 0.0014;advection = [-1]", "6e-4*exp(-(x + 1)/0.0014) + cos(x)"),
        (SQUARE, "diffusion = 4e-5;reaction = 1", bump),
    ];
    for (domain, equation, exact) in problems {
        for tolerance in [1e-2, 2e-3, 4e-4] {
            assert_solved(&file(domain, equation, EXACT, exact), &Options::with_tolerance(tolerance), exact);
        }
    }
    let front = file(ROD, "diffusion = '2 + tanh(1e7*x)';source = 0", EXACT, "x/(2 + sign(x))");
    assert!(error_of(&front, &Options::with_tolerance(1e-5)).0 < 1e-5);
}

#[test]
fn a_feature_is_found_however_it_is_written() {
    let value = |domain, equation: &str, boundary, x: f64| {
        let solution =
            solve(&file(domain, equation, boundary, "").problem, &Options::with_tolerance(1e-3)).unwrap();
        assert_eq!(solution.accuracy.shortfall, None, "{equation}");
        solution.evaluate(&[[x, 0.0, 0.0]]).unwrap()[0]
    };
    // Unit sources, seen from afar. At r = 0.3, the disc's Green's function from the centre is −ln(0.3)/2π.
    let green = -0.3f64.ln() / std::f64::consts::TAU;
    let cases = [
        (DISC, "source = 'exp(-1e5*(x - 0.3)^2)*exp(-1e5*y^2)*1e5/pi'", ZERO, 0.0, green),
        (
            DISC,
            "source = '(1 + sign(0.01 - abs(x - 0.3)))*(1 + sign(0.01 - abs(y)))/16e-4'",
            ZERO,
            0.0,
            green,
        ),
        (ROD, "source = '1e4*(floor(x/2 + 0.0001) - floor(x/2))/2'", ZERO, 0.5, 0.25),
        // A layer of resistance 0.1, whose formula is all rounding near its ends.
        (
            ROD,
            "diffusion = '1 - 0.9999*(1 - sign(x^2 - 0.80001*x + 0.160004))/2'",
            "dirichlet = 'x'",
            0.0,
            2.0 / 2.1 - 1.0,
        ),
    ];
    for (domain, equation, boundary, x, right) in cases {
        assert!((value(domain, equation, boundary, x) - right).abs() < 1e-3, "{equation}");
    }
}

#[test]
fn a_jump_in_the_boundary_values_is_resolved() {
    let problem = file(DISC, "", "dirichlet = 'sign(y)'", "").problem;
    let points = [[0.0, 0.5, 0.0], [0.999, 0.001, 0.0], [-0.99, -0.1, 0.0]];
    let solution = solve(&problem, &Options::with_tolerance(1e-10)).unwrap();
    for ([x, y, _], u) in points.into_iter().zip(solution.evaluate(&points).unwrap()) {
        let right = std::f64::consts::FRAC_2_PI * (2.0 * y).atan2(1.0 - x * x - y * y);
        assert!(solution.accuracy.shortfall.is_none() && (u - right).abs() < 1e-10);
    }
}

/// The values are NGSolve 6.2's, at order 12 on meshes graded towards the corners. Beside each is a
/// bound on its change from order 10 on a coarser grading.
#[test]
fn plain_data_agree_with_finite_elements() {
    let holed = format!("{SQUARE}|box = {{ min = [0.3, 0.4], max = [0.6, 0.6] }}");
    let (near_corner, middle) = ([0.98, 0.99, 0.0], [0.5, 0.5, 0.0]);
    let matrix =
        "diffusion = [['2 + x', '0.3*y'], ['0.3*y', 1]];advection = [1, 0];reaction = 'x';source = 1";
    let mixed = |sides: &str| format!("{ZERO}|on = [{sides}];neumann = 0");
    let cases = [
        (L_SHAPE, matrix, ZERO, middle, 0.075_949_437_841_6, 2e-12),
        (
            L_SHAPE,
            "diffusion = [[3, 1], [1, 1]];source = 1",
            &mixed("'domain.1', 'domain.3'"),
            middle,
            0.116_243_22,
            2e-8,
        ),
        (
            L_SHAPE,
            "diffusion = [[1, -0.5], [0.5, 1]];source = 1",
            &mixed("'domain.2', 'domain.3', 'domain.5'"),
            middle,
            0.152_747_205_56,
            4e-11,
        ),
        (L_SHAPE, "source = 1", "robin = { alpha = 3, value = 0 }", near_corner, 0.217_527_508_835, 7e-12),
        (L_SHAPE, "reaction = -60;source = 1", ZERO, near_corner, 0.013_759_605_698, 2e-11),
        (L_SHAPE, "source = 'x - 5/6'", "neumann = 0", middle, -0.112_052_666_899_66, 1e-14),
        (&holed, "source = 1", ZERO, [0.2, 0.2, 0.0], 0.018_689_006_841, 1e-13),
        (
            SQUARE,
            "diffusion = '2 + sign(x - 0.5)';source = 1",
            ZERO,
            [0.51, 0.02, 0.0],
            0.003_204_527_907,
            5e-12,
        ),
    ];
    for (domain, equation, boundary, x, right, doubt) in cases {
        let solution = solve(&file(domain, equation, boundary, "").problem, &Options::default()).unwrap();
        let error = (solution.evaluate(&[x]).unwrap()[0] - right).abs();
        assert!(
            solution.accuracy.shortfall.is_none() && error <= doubt + 1e-8 * right.abs().max(0.02),
            "{equation}: {error:e}"
        );
    }
}

/// Chen and Sun, pyRFM, J. Numer. Methods Comput. Appl. 47(2), 2026: the best entries of Tables 1 and 2.
#[test]
fn published_errors_are_beaten_tenfold_with_a_quarter_of_the_features() {
    let g = |t| format!("(1.5*cos(pi*{t} + 2*pi/5) + 2*cos(2*pi*{t} - pi/5))");
    let h = |t| format!("(1.5*cos(2*pi*{t} + 4*pi/5) + 2*cos(4*pi*{t} - 2*pi/5))");
    let tables = [
        (
            "box = { min = [0], max = [8] }",
            "reaction = -4",
            "sin(3*pi*x + 3*pi/20)*cos(2*pi*x + pi/10) + 2".to_owned(),
            8.55e-10,
            800,
        ),
        (SQUARE, "", format!("-{}*{}/2 - {}*{}/2", g("x"), g("y"), h("x"), h("y")), 1.94e-9, 2700),
    ];
    for (domain, equation, exact, error, features) in tables {
        let accuracy = assert_solved(
            &file(domain, equation, EXACT, &exact),
            &Options::with_tolerance(error / 10.0),
            &exact,
        );
        assert!(4 * accuracy.features <= features, "{accuracy:?}");
    }
}

#[test]
fn units_origin_and_orientation_do_not_matter() {
    let torsion = |unit: f64, origin: f64, backwards: bool| {
        let mut vertices = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]];
        if backwards {
            vertices.reverse();
        }
        let domain = format!("polygon = {:?}", vertices.map(|vertex| vertex.map(|x| origin + unit * x)));
        let problem =
            file(&domain, &format!("diffusion = {:?};reaction = 3;source = 1", unit * unit), ZERO, "")
                .problem;
        let solution = solve(&problem, &Options::default()).unwrap();
        assert_eq!(solution.accuracy.shortfall, None);
        solution.evaluate(&[[origin + unit * 0.75, origin + unit * 0.5, 0.0]]).unwrap()[0]
    };
    for (unit, origin, backwards) in [(1e-9, 0.0, false), (1e7, -3e7, true), (0.5, 1e9, true)] {
        assert!((torsion(unit, origin, backwards) / torsion(1.0, 0.0, false) - 1.0).abs() < 2e-8);
    }
}

#[test]
fn the_plain_method_makes_one_solve() {
    let problem = file(SQUARE, "", EXACT, "sin(2*x + y)");
    let options = |activation, count, band| Options {
        plain: Some(Plain { activation, count, band }),
        ..Options::with_tolerance(1e-6)
    };
    assert_eq!(assert_solved(&problem, &options(Activation::Fourier, 100, 4.0), "Fourier").features, 200);
    assert_eq!(assert_solved(&problem, &options(Activation::Tanh, 300, 1.5), "tanh").features, 300);
    let (error, accuracy) = error_of(&problem, &options(Activation::Tanh, 40, 1.0));
    assert!(accuracy.shortfall == Some(Shortfall::Plain) && 1e-6 < error && error <= accuracy.estimate);
}

#[test]
fn what_cannot_be_solved_never_passes() {
    let cases = [
        (ROD, "reaction = '-pi^2/4';source = 1", ZERO, "resonance"),
        (SQUARE, "reaction = '0*x';source = 1", "neumann = 0", "resonance"),
        (SQUARE, "diffusion = '2 + sign(x^3 + y^2 - 0.3)'", "dirichlet = 'x'", "the diffusion jumps"),
        (SQUARE, "reaction = -1e8;source = 1", ZERO, "size limit"),
        (ROD, "source = '1/(x + 1)^3'", ZERO, ""),
        // u = x fits these data, but so does x + 1 − exp(−(x + 1)/0.001), to 800 digits.
        (
            ROD,
            "diffusion = 0.001;advection = [-1];source = -1",
            "dirichlet = 'x'|on = 'domain.x_max';neumann = 1",
            "ill-conditioned",
        ),
    ];
    for (domain, equation, boundary, reason) in cases {
        let solution =
            solve(&file(domain, equation, boundary, "").problem, &Options::with_tolerance(1e-3)).unwrap();
        assert!(
            solution.accuracy.shortfall.is_some_and(|own| own.to_string().contains(reason)),
            "{equation}: {:?}",
            solution.accuracy
        );
    }
    let unbalanced = file(SQUARE, "source = 'cos(pi*x) + 1e-6'", "neumann = 0", "").problem;
    assert!(
        solve(&unbalanced, &Options::with_tolerance(1e-3)).unwrap_err().to_string().contains("no solution")
    );
}

#[test]
fn huge_and_tiny_data_keep_their_estimate() {
    let estimate = |source: &str| {
        solve(&file(SQUARE, source, ZERO, "").problem, &Options::default()).unwrap().accuracy.estimate
    };
    for source in ["source = 1e200", "source = 1e-200"] {
        assert!((estimate(source) / estimate("source = 1") - 1.0).abs() < 0.1);
    }
}

#[test]
fn the_layers_beside_a_reentrant_corner_are_resolved() {
    let problem = file(WEDGE, "reaction = 1e4;source = 1e4", ZERO, "").problem;
    let solution = solve(&problem, &Options::with_tolerance(1e-6)).unwrap();
    assert_eq!(solution.accuracy.shortfall, None);
    // Far from the corners, u = 1 − exp(−100 · depth).
    let u = solution.evaluate(&[[0.5, 0.01, 0.0], [-0.01, -0.5, 0.0]]).unwrap();
    assert!(u.iter().all(|u| (u + (-1f64).exp_m1()).abs() < 1e-6), "{u:?}");
}

#[test]
fn a_diffusion_that_depends_on_u_agrees_with_its_kirchhoff_transform_at_a_reentrant_corner() {
    let points = [[-0.3, 0.3, 0.0], [-1e-2, 1e-2, 0.0], [-1e-4, -2e-4, 0.0], [0.6, 0.2, 0.0]];
    // The term in x keeps the solver from making that transform itself.
    let [u, w] = [("1 + u/2 + 0*x*u", 1e-4), ("1", 1e-8)].map(|(diffusion, tolerance)| {
        let problem = file(WEDGE, &format!("diffusion = '{diffusion}';source = 5"), ZERO, "").problem;
        let solution = solve(&problem, &Options::with_tolerance(tolerance)).unwrap();
        assert_eq!(solution.accuracy.shortfall, None);
        solution.evaluate(&points).unwrap()
    });
    assert!(u.iter().zip(&w).all(|(u, w)| (u + u * u / 4.0 - w).abs() < 5e-5), "{u:?} and {w:?}");
}
