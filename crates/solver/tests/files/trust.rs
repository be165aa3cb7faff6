//! What the estimate must not miss, what it must not disown, and what a failure says.

use rflab_core::Activation;
use rflab_problem::geometry::{Domain, Shape};
use rflab_problem::{Condition, Datum, Diffusion, Field, Problem};
use rflab_solver::{Limit, Options, Plain, Shortfall, Solution, eigen, solve};

use crate::common::{BALL, DISC, ROD, SQUARE, assert_solved, error_of, file};

const UNIT: &str = "box = { min = [0], max = [1] }";
const EXACT: &str = "dirichlet = 'exact'";
const ZERO: &str = "dirichlet = 0";

fn solution(domain: &str, equation: &str, boundary: &str, tolerance: f64) -> Solution {
    solve(&file(domain, equation, boundary, "").problem, &Options::with_tolerance(tolerance)).unwrap()
}

#[test]
fn singular_ends_and_edges_are_accepted() {
    let radial = "dirichlet = 'exact'|on = 'domain.x_min';neumann = 0";
    let cases = [
        (UNIT, "source = '0.24*x^-1.4'", EXACT, "1 + x^0.6", 1e-8),
        (UNIT, "", EXACT, "1 + x^0.3", 1e-4),
        (UNIT, "", EXACT, "(1 - x)^0.75", 1e-6),
        (UNIT, "", EXACT, "x*log(x + 1e-300)", 1e-8),
        (ROD, "", EXACT, "cos(x) + max(x, 0)^1.5", 1e-8),
        (ROD, "", EXACT, "abs(x - 0.3)^1.7", 1e-6),
        (UNIT, "advection = ['-2/x'];source = 6", radial, "1 - x^2", 1e-8),
        (UNIT, "reaction = '2/x^2';source = 0", EXACT, "x^2", 1e-8),
        (ROD, "source = '(1 - cos(2*x))/x^2 - 2*(sin(x)/x)^2 + 2'", EXACT, "-x^2", 1e-8),
        (SQUARE, "", EXACT, "x^0.6", 1e-3),
    ];
    for (domain, equation, boundary, exact, tolerance) in cases {
        assert_solved(&file(domain, equation, boundary, exact), &Options::with_tolerance(tolerance), exact);
    }
}

/// Each is so weak that the solver may leave it unresolved. The error then peaks at its centre, and must be counted.
#[test]
fn faint_features_count_in_the_estimate() {
    const THIN_L: &str = "polygon = [[0, 0], [1, 0], [1, 0.15], [0.15, 0.15], [0.15, 1], [0, 1]]";
    let peak = |height: f64, depth: f64, width: f64| {
        let square = format!("((x - 0.61)^2 + (y - {depth})^2)/{width:e}^2");
        let source = format!("source = '4*{height:e}/(1 + {square})^2/{width:e}^2'");
        (source, format!("2 + x - {height:e}*log(1 + {square})"), [0.61, depth, 0.0])
    };
    let film = (
        "diffusion = '1/(1 + 1.9e-4*exp(-((x - 0.7)/9.54e-6)^2)/(9.54e-6*sqrt(pi)))';source = 0".to_owned(),
        "1 + x + 1.9e-4*erf((x - 0.7)/9.54e-6)/2".to_owned(),
        [0.69996, 0.0, 0.0],
    );
    let cases = [
        ("near a held side", SQUARE, peak(1.5e-5, 0.01, 1e-7), 1e-3),
        ("in a thin domain", THIN_L, peak(1.5e-5, 0.07, 1e-4), 1e-3),
        ("high only by its logarithm", THIN_L, peak(1e-4, 0.01, 1e-7), 1e-3),
        ("the tail of a film", UNIT, film, 3.3e-3),
    ];
    for (name, domain, (equation, exact, centre), tolerance) in cases {
        let file = file(domain, &equation, EXACT, &exact);
        let mut solution = solve(&file.problem, &Options::with_tolerance(tolerance)).unwrap();
        let error = solution.compare(&file.problem.domain, file.exact.as_ref().unwrap(), &[centre]).unwrap();
        assert!(solution.accuracy.shortfall.is_none(), "{name}: {error:e}, {:?}", solution.accuracy);
    }
}

/// The value is that of the square's solution less a double sine series, summed to 400 terms an axis.
#[test]
fn the_barrier_bounds_the_error_at_the_edges_of_a_cube() {
    let cube = solution("box = { min = [0, 0, 0], max = [1, 1, 1] }", "source = 1", ZERO, 1e-2);
    let values = cube.evaluate(&[[0.5; 3], [0.0; 3], [0.0, 0.0, 0.5], [0.01, 0.0, 0.5]]).unwrap();
    let error =
        values[1..].iter().map(|u| u.abs()).fold((values[0] - 0.056_212_8).abs(), f64::max) / 0.056_212_8;
    let estimate = cube.accuracy.estimate;
    assert!(
        cube.accuracy.shortfall.is_none() && error <= estimate && estimate < 20.0 * error,
        "{error}, {estimate}"
    );
}

#[test]
fn a_mode_that_the_data_do_not_excite_is_still_noticed() {
    let basins = "diffusion = 0.003;advection = ['-10*x*(x^2 - 0.25)*(x^2 - 0.8)'];source = 1e-20";
    let cases = [
        (UNIT, "reaction = '-(2*pi)^2'", ZERO),
        (UNIT, "reaction = '-(37*pi)^2';source = '-(37*pi)^2'", "dirichlet = 1"),
        (UNIT, "", "robin = { alpha = -2, value = 0 }"),
        (SQUARE, "reaction = '-5*pi^2'", ZERO),
        (ROD, basins, "dirichlet = 1"),
        (ROD, "diffusion = 0.005;advection = ['x']", "dirichlet = 1"),
    ];
    for (domain, equation, boundary) in cases {
        let accuracy = solution(domain, equation, boundary, 1e-6).accuracy;
        let is_named =
            matches!(accuracy.shortfall, Some(Shortfall::Probe | Shortfall::IllConditioned { .. }));
        assert!(is_named && accuracy.estimate > 1e-2, "{equation}: {accuracy:?}");
    }
    // The same problems are solved away from their resonances.
    assert_eq!(solution(UNIT, "reaction = -40", ZERO, 1e-6).accuracy.shortfall, None);
    assert_eq!(solution(SQUARE, "reaction = -50", ZERO, 1e-6).accuracy.shortfall, None);
}

#[test]
fn plain_features_that_lack_the_operators_waves_do_not_pass() {
    let problem = file(UNIT, "reaction = -888264.39;source = -888264.39", "dirichlet = 1", "").problem;
    let plain = Some(Plain { activation: Activation::Fourier, count: 30, band: 10.0 });
    let accuracy = solve(&problem, &Options { plain, ..Options::with_tolerance(1e-4) }).unwrap().accuracy;
    assert_eq!(accuracy.shortfall, Some(Shortfall::Probe));
}

#[test]
fn a_failure_names_its_reason_and_its_place() {
    let reason =
        |domain, equation, boundary| solution(domain, equation, boundary, 1e-3).accuracy.shortfall.unwrap();
    let unresolved = [
        (UNIT, "source = '1 + 1e20*exp(-((x - 0.37)/1e-20)^2)'", ZERO, Datum::Source),
        (UNIT, "diffusion = 'if(abs(x - 0.37) < 1e-17, 1e-17, 1)'", "dirichlet = 'x'", Datum::Diffusion),
        (UNIT, "reaction = '1e20*exp(-((x - 0.37)/1e-20)^2)'", "dirichlet = 1", Datum::Reaction),
    ];
    for (domain, equation, boundary, expected) in unresolved {
        let found = reason(domain, equation, boundary);
        let is_named = matches!(found, Shortfall::Unresolved { datum, place } if datum == expected && (place.x[0] - 0.37).abs() < 1e-9);
        assert!(is_named, "{equation}: {found}");
    }
    let centre = reason(UNIT, "advection = ['-2/x']", "dirichlet = 1|on = 'domain.x_min';neumann = 1");
    assert!(matches!(centre, Shortfall::SingularBoundary { place } if place.x[0] == 0.0), "{centre}");
    let waves = reason(SQUARE, "reaction = -1e8;source = 1", ZERO);
    assert!(matches!(waves, Shortfall::SizeLimit { limit: Limit::Features, .. }), "{waves}");
}

#[test]
fn an_exact_solution_that_is_none_contradicts_the_estimate() {
    for (exact, is_solution) in [("abs(x - 0.3)", false), ("abs(x - 0.3)^3", true)] {
        let file = file(UNIT, "", EXACT, exact);
        let mut solution = solve(&file.problem, &Options::default()).unwrap();
        let error = solution.compare(&file.problem.domain, file.exact.as_ref().unwrap(), &[]).unwrap();
        assert_eq!(matches!(solution.accuracy.shortfall, Some(Shortfall::Contradicted { .. })), !is_solution);
        assert!(error <= solution.accuracy.estimate && (is_solution || (error - 0.6).abs() < 1e-3));
    }
}

#[test]
fn a_point_beside_a_jump_of_the_boundary_values_has_fewer_digits() {
    let mut solution = solution(DISC, "", "dirichlet = 'sign(y)'", 1e-8);
    solution.allow_for_jumps(&[[1.0, 0.0, 0.0], [0.999, 0.0, 0.0]]);
    assert_eq!(solution.accuracy.shortfall, None);
    solution.allow_for_jumps(&[[1.0 - 1e-11, 0.0, 0.0]]);
    assert!(matches!(solution.accuracy.shortfall, Some(Shortfall::NearJump { .. })));
}

#[test]
fn a_closure_says_that_it_was_only_sampled() {
    const WIDTH: f64 = 1e-7;
    let rod = Problem::new(Domain::of(Shape::Box { min: vec![0.0], max: vec![1.0] }).unwrap());
    let height = 1.0 / (WIDTH * std::f64::consts::PI.sqrt());
    let load = Field::new(move |[x, ..]| height * (-((x - 0.4) / WIDTH).powi(2)).exp());
    let enclosed =
        load.clone().with_enclosure(move |[x, ..], _| (-((x - 0.4) / WIDTH).square()).exp() * height);
    let at_middle = |problem: Problem| {
        let solution = solve(&problem, &Options::with_tolerance(1e-6)).unwrap();
        assert_eq!(solution.accuracy.shortfall, None);
        (solution.evaluate(&[[0.5, 0.0, 0.0]]).unwrap()[0], solution.accuracy.is_sampled)
    };
    let held = rod.clone().with_boundary(Condition::dirichlet(0.0));
    let mut hinted = held.clone().with_source(load);
    hinted.landmarks.push([0.4, 0.0, 0.0]);
    let layers =
        Diffusion::isotropic(Field::new(|[x, ..]| if x < 0.25 { 1.0 / 3.0 } else { 1.0 }), vec![0.0.into()]);
    let layered = held
        .clone()
        .with_diffusion(layers)
        .with_condition("domain.x_max", Condition::dirichlet(1.0))
        .unwrap();
    for (problem, right, is_sampled) in
        [(hinted, 0.2, true), (held.with_source(enclosed), 0.2, false), (layered, 2.0 / 3.0, true)]
    {
        let found = at_middle(problem);
        assert!((found.0 - right).abs() < 1e-6 && found.1 == is_sampled, "{found:?} for {right}");
    }
}

/// Whatever tolerance is reached, each tighter one gives at least that, though it meets rounding or a limit.
#[test]
fn a_tighter_tolerance_never_gives_a_worse_result() {
    let cases = [
        (UNIT, "", "1 + x^0.3"),
        (UNIT, "", "abs(x - 0.3)^1.7"),
        (UNIT, "", "x + exp(-((x - 0.37)/1e-7)^2)"),
        (UNIT, "reaction = '-(20*pi + 1e-4)^2'", "sin((20*pi + 1e-4)*x)"),
        (UNIT, "diffusion = 1e-6;advection = [1]", "x + exp(1e6*(x - 1))"),
        (DISC, "", "exp(x)*sin(2*y)"),
    ];
    for (domain, equation, exact) in cases {
        let (file, mut reached, mut has_failed) =
            (file(domain, equation, EXACT, exact), f64::INFINITY, false);
        for tolerance in (1..=8).map(|step| 0.01f64.powi(step)) {
            let (error, accuracy) = error_of(&file, &Options::with_tolerance(tolerance));
            assert!(
                error <= accuracy.estimate && accuracy.estimate <= reached,
                "{exact} at {tolerance:e}: {accuracy:?}"
            );
            reached = if accuracy.shortfall.is_none() { tolerance } else { reached };
            has_failed |= accuracy.shortfall.is_some();
        }
        assert!(has_failed && reached <= 1e-4, "{exact}");
    }
}

#[test]
fn layers_that_the_data_do_not_show_are_found() {
    let strip = "box = { min = [-1, 0], max = [1, 1] }";
    let cases = [
        (ROD, "diffusion = 1e-8;advection = ['-x'];source = 0", "erf(x/sqrt(2e-8))"),
        (UNIT, "diffusion = 1e-8;advection = ['-x'];source = 0", "erf(x/sqrt(2e-8))"),
        (strip, "diffusion = 1e-5;advection = ['-x', 0];source = 0", "erf(x/sqrt(2e-5))"),
        (UNIT, "diffusion = 'sqrt(x)';source = 0", "sqrt(x)"),
    ];
    for (domain, equation, exact) in cases {
        assert_solved(&file(domain, equation, EXACT, exact), &Options::with_tolerance(1e-5), exact);
    }
}

#[test]
fn a_flux_cannot_hide_at_a_vertex() {
    let boundary = "dirichlet = 0|on = 'domain.x_min';neumann = 0|on = 'domain.y_min';neumann = '1 + 1e20*exp(-x/1e-20)'";
    let found = solution(SQUARE, "", boundary, 1e-3).accuracy.shortfall;
    assert!(matches!(found, Some(Shortfall::Unresolved { datum: Datum::BoundaryValue(_), .. })), "{found:?}");
}

/// With α = −1000 all along a half plane, the spectrum starts at −1e6. Walls at the window's ends would add (100π)² to that.
#[test]
fn a_narrow_window_of_negative_alpha_binds_its_mode() {
    let boundary =
        "dirichlet = 0|on = 'domain.y_min';robin = { alpha = '-1e3*(abs(x - 0.3) < 5e-3)', value = 0 }";
    let spectrum = eigen(&file(SQUARE, "", boundary, "").problem, 1, &Options::with_tolerance(1e-3)).unwrap();
    assert_eq!(spectrum.accuracy.shortfall, None);
    assert!((-1e6..-0.9e6).contains(&spectrum.eigenvalues[0].value), "{:?}", spectrum.eigenvalues);
}

/// A narrow trap holds the weight ∫ exp(20 exp(−t²)) dx = 3.92e4, which leaks through the conductance 1/0.3 + 1/0.7.
#[test]
fn a_small_eigenvalue_is_not_written_as_zero() {
    let trap = "advection = ['1e9*(x - 0.3)*exp(-((x - 0.3)/2e-4)^2)']";
    let lowest =
        eigen(&file(UNIT, trap, ZERO, "").problem, 2, &Options::with_tolerance(1e-3)).unwrap().eigenvalues[0];
    assert!(
        (lowest.value / 1.21e-4 - 1.0).abs() < lowest.estimate.max(0.01) && lowest.value > 0.0,
        "{lowest:?}"
    );
}

#[test]
fn peaks_take_few_features() {
    let cases = [
        (SQUARE, "", "exp(-1e8*((x - 0.51)^2 + (y - 0.117)^2))", 1e-8),
        (SQUARE, "diffusion = '1 + x*y';reaction = 9", "log(1e-8 + (x - 0.4)^2 + (y - 0.55)^2)", 1e-6),
        (BALL, "", "1/sqrt(1 + 1e6*((x - 0.3)^2 + y^2 + z^2))", 1e-6),
    ];
    for (domain, equation, exact, tolerance) in cases {
        let accuracy =
            assert_solved(&file(domain, equation, EXACT, exact), &Options::with_tolerance(tolerance), exact);
        assert!(accuracy.features < 1200, "{exact}: {accuracy:?}");
    }
}

#[test]
fn an_eigenvalue_owns_up_to_a_coefficient_that_cannot_be_resolved() {
    let needle = "1e20*exp(-((x - 0.37)/1e-20)^2)";
    for (equation, expected) in
        [(format!("reaction = '{needle}'"), Datum::Reaction), (format!("mass = '1 + {needle}'"), Datum::Mass)]
    {
        let accuracy =
            eigen(&file(UNIT, &equation, ZERO, "").problem, 1, &Options::default()).unwrap().accuracy;
        let is_named =
            matches!(accuracy.shortfall, Some(Shortfall::Unresolved { datum, .. }) if datum == expected);
        assert!(is_named && accuracy.estimate > 0.1, "{equation}: {accuracy:?}");
    }
}

#[test]
fn just_before_its_fold_bratus_problem_ends_on_the_branch_of_its_first_guess() {
    // The fold is at θ = 4.7987146, and the upper branch lies some 5e-4 away.
    for seed in 0..200 {
        let theta = 4.7982 - 5e-6 * seed as f64;
        let source = format!("source = '{theta}^2/(2*cosh({theta}/4)^2)*exp(u)'");
        let exact = format!("2*log(cosh({theta}/4)/cosh({theta}*(x - 0.5)/2))");
        let problem = file("box = { min = [0], max = [1] }", &source, "dirichlet = 0", &exact);
        assert_solved(&problem, &Options { seed, ..Options::with_tolerance(1e-4) }, "Bratu");
    }
}

#[test]
fn two_runs_do_not_pass_a_pulse_by_agreeing_after_it() {
    // The place of the pulse decides how the errors of its steps cancel. At the end alone, about one in 150 errs alike in both runs.
    for number in 0..400 {
        let (center, tolerance) = (0.3 + 1e-3 * f64::from(number), 10f64.powi(-4 - number % 3));
        let source = format!("source = '1e-5/(1e-6 + (t - {center})^2)'");
        let problem =
            file("box = { min = [0], max = [1] }", &source, "neumann = 0;[initial];u = 1;[time];end = 1", "")
                .problem;
        let history =
            rflab_solver::evolve(&problem, 1.0, &[1.0], &Options::with_tolerance(tolerance)).unwrap();
        let right = 1.0 + 1e-2 * ((1e3 * (1.0 - center)).atan() + (1e3 * center).atan());
        let error = (history.snapshots[0].evaluate(&[[0.5, 0.0, 0.0]]).unwrap()[0] / right - 1.0).abs();
        assert!(
            history.accuracy.shortfall.is_none() && error <= history.accuracy.estimate,
            "{center}: {error:e}"
        );
    }
}

#[test]
fn a_long_strip_with_a_source_that_varies_is_solved() {
    // Far from the ends, u = cos(kx) (1 − cosh(k (y − ½))/cosh(k/2))/k². Its largest size is under 1/8.
    let strip =
        solution("box = { min = [0, 0], max = [1000, 1] }", "source = 'cos(x/100)'", "dirichlet = 0", 1e-8);
    let right = 4.0f64.cos() * 2.0 * 0.0025f64.sinh().powi(2) / 0.005f64.cosh() * 1e4;
    assert_eq!(strip.accuracy.shortfall, None);
    assert!(
        (strip.evaluate(&[[400.0, 0.5, 0.0]]).unwrap()[0] - right).abs() <= strip.accuracy.estimate / 8.0
    );
}
