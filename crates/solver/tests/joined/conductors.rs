//! Diffusions that depend on u, at corners, in materials and in time.

use rflab_solver::{Options, Shortfall, evolve, solve};

use crate::common::{L_SHAPE, SQUARE, assert_solved, file};

const PLATE: &str = "box = { min = [0, 0], max = [2, 1] }";
const HELD_ENDS: &str = "neumann = 0|on = 'domain.x_min';dirichlet = 0|on = 'domain.x_max';dirichlet = 2";
/// Harmonic on the L, with its re-entrant corner's singularity.
const SINGULAR: &str = "((x - 1)^2 + (y - 1)^2)^(1/3)*cos(2/3*atan2(y - x, 2 - x - y))";

#[test]
fn a_reentrant_corner_is_solved_to_ten_digits_with_any_condition() {
    let exact = format!("asinh(0.3 + 2*{SINGULAR})");
    let others = [
        "",
        "|on = 'domain.1';neumann = 'exact'",
        "|on = 'domain.1';robin = { alpha = 'u^2', value = 'exact' }",
    ];
    for (diffusion, others) in
        ["'cosh(u)'", "[['2*cosh(u)', 0], [0, 'cosh(u)*2']]", "'cosh(u)/7'"].into_iter().zip(others)
    {
        let boundaries =
            format!("dirichlet = 'exact'{others}|on = ['domain.3', 'domain.4'];dirichlet = 'asinh(0.3)'");
        let file = file(L_SHAPE, &format!("diffusion = {diffusion};source = 0"), &boundaries, &exact);
        assert_solved(&file, &Options::with_tolerance(1e-10), diffusion);
    }
}

#[test]
fn materials_with_different_laws_agree_with_finite_elements() {
    let equation = "diffusion = '1 + u^2';[[material]];name = 'core';box = { min = [0.7, 0.3], max = [1.2, 0.7] };\
                    diffusion = '0.2*exp(-u/2)'";
    let quantities = "[[quantity]];name = 'a';integral = 'u';over = 'core';[[quantity]];name = 'b';integral = 'ux^2 + uy^2'";
    let problem = file(PLATE, equation, &format!("{HELD_ENDS};{quantities}"), "").problem;
    let solution = solve(&problem, &Options::with_tolerance(1e-5)).unwrap();
    assert_eq!(solution.accuracy.shortfall, None);
    // NGSolve at order 13, on a mesh graded towards the corners. Order 11 has the same nine digits.
    let right = [([0.3, 0.5], 0.510_276_116), ([0.9, 0.5], 1.243_376_677), ([0.71, 0.31], 1.006_078_795)];
    for ([x, y], right) in right {
        assert!(
            (solution.evaluate(&[[x, y, 0.0]]).unwrap()[0] - right).abs()
                < 2.0 * solution.accuracy.estimate + 1e-8
        );
    }
    for (found, right) in solution.quantities.iter().zip([0.264_993_003_8, 2.672_953_251]) {
        assert!((found.value - right).abs() < found.estimate + 1e-9, "{found:?}");
    }
}

#[test]
fn values_gradients_and_fluxes_are_those_of_u() {
    // u + u²/2 = 4x.
    let quantities = "[[quantity]];name = 'a';integral = 'flux*u';over = 'domain.x_max';\
                      [[quantity]];name = 'b';value = 'ux';at = [0.375, 0.5];[[quantity]];name = 'c';integral = 'u'";
    let boundaries = format!("{HELD_ENDS};{quantities}");
    let solution =
        solve(&file(SQUARE, "diffusion = '1 + u'", &boundaries, "").problem, &Options::default()).unwrap();
    assert_eq!(solution.accuracy.shortfall, None);
    for (found, right) in solution.quantities.iter().zip([8.0, 2.0, 7.0 / 6.0]) {
        assert!((found.value - right).abs() <= found.estimate, "{found:?}");
    }
    assert!((solution.gradient(&[[0.375, 0.2, 0.0]]).unwrap()[0][0] - 2.0).abs() < 1e-8);
}

#[test]
fn a_sink_that_the_conductor_cannot_feed_has_no_solution() {
    // u + u²/2 is at least −½, and the centre would need −0.0737 times the sink.
    let [fed, starved] = [6.7, 6.9].map(|sink| {
        let equation = format!("diffusion = '1 + u';source = -{sink}");
        solve(&file(SQUARE, &equation, "dirichlet = 0", "").problem, &Options::with_tolerance(1e-6)).unwrap()
    });
    assert_eq!((fed.accuracy.shortfall, starved.accuracy.shortfall), (None, Some(Shortfall::NoSolution)));
    let (u, w) = (fed.evaluate(&[[0.5, 0.5, 0.0]]).unwrap()[0], -6.7 * 0.073_671_353_281_513_8f64);
    assert!((u + 1.0 - (1.0 + 2.0 * w).sqrt()).abs() < fed.accuracy.estimate);
}

#[test]
fn a_reentrant_corner_evolves() {
    // The mass makes the potential sinh u follow the heat equation.
    let exact = format!("asinh({SINGULAR} + exp(-2*t)*sin(x)*cos(y))");
    let rest = "dirichlet = 'exact';[initial];u = 'exact';[time];end = 0.3";
    let file = file(L_SHAPE, "diffusion = 'cosh(u)';mass = 'cosh(u)';source = 0", rest, &exact);
    let history = evolve(&file.problem, 0.3, &[0.3], &Options::with_tolerance(1e-4)).unwrap();
    assert_eq!(history.accuracy.shortfall, None);
    let exact = file.exact.unwrap().to_formula().unwrap();
    let exact = exact.substituted(|own| (own == rflab_formula::Variable::T).then(|| 0.3.into()));
    for x in [[0.999, 0.999, 0.0], [0.5, 1.5, 0.0], [1.7, 0.2, 0.0]] {
        assert!(
            (history.snapshots[0].evaluate(&[x]).unwrap()[0] - exact.at(x)).abs() < history.accuracy.estimate
        );
    }
}
