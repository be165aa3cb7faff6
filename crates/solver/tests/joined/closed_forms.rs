//! One problem of each kind.

use std::f64::consts::{PI, TAU};

use rflab_input::problem::ProblemFile;
use rflab_solver::{Options, Shortfall, eigen, solve};

use crate::common::{BALL, DISC, ROD, SQUARE, assert_solved, file};

const EXACT: &str = "dirichlet = 'exact'";

/// A problem with a `[[quantity]]` for each entry.
fn asking(domains: &str, equation: &str, boundaries: &str, quantities: &[(&str, f64)]) -> ProblemFile {
    let entry = |(k, own): (usize, &(&str, f64))| format!(";[[quantity]];name = 'q{k}';{}", own.0);
    file(
        domains,
        equation,
        &format!("{boundaries}{}", quantities.iter().enumerate().map(entry).collect::<String>()),
        "",
    )
}

#[track_caller]
fn assert_quantities(domains: &str, equation: &str, boundaries: &str, quantities: &[(&str, f64)]) {
    let solution =
        solve(&asking(domains, equation, boundaries, quantities).problem, &Options::with_tolerance(1e-7))
            .unwrap();
    assert_eq!(solution.accuracy.shortfall, None, "{:?}", solution.quantities);
    for (found, (text, right)) in solution.quantities.iter().zip(quantities) {
        assert!((found.value - right).abs() <= found.estimate, "{text}: {found:?} is not {right}");
        assert!(found.estimate <= 1e-3 * right.abs(), "{text}: {found:?}");
    }
}

#[track_caller]
fn assert_eigenvalues(file: &ProblemFile, tolerance: f64, right: &[f64]) {
    let spectrum = eigen(&file.problem, right.len(), &Options::with_tolerance(tolerance)).unwrap();
    assert_eq!(spectrum.accuracy.shortfall, None);
    let unit = right.iter().find(|own| **own != 0.0).unwrap();
    for (found, right) in spectrum.eigenvalues.iter().zip(right) {
        assert!((found.value - right).abs() <= found.estimate * right.max(*unit), "{found:?} is not {right}");
    }
}

#[test]
fn the_torsion_of_a_half_disc_has_saint_venants_rigidity_and_stress() {
    let quantities = [
        ("integral = '2*u'", PI / 2.0 - 4.0 / PI),
        ("integral = 'ux^2 + uy^2'", PI / 2.0 - 4.0 / PI),
        ("value = 'uy';at = [0, 0]", 8.0 / (3.0 * PI)),
        ("value = 'flux';at = [0, 0]", -8.0 / (3.0 * PI)),
        ("integral = '-flux';over = 'domain'", PI),
    ];
    assert_quantities(
        "polygon = [[-1, 0], [1, 0], { through = [0, 1] }]",
        "source = 2",
        "dirichlet = 0",
        &quantities,
    );
}

#[test]
fn integrals_miss_no_feature_of_their_formula() {
    let quantities = [
        ("integral = 'u*exp(-((x - 0.3)^2 + (y - 0.6)^2)/1e-8)'", 0.3 * PI * 1e-8),
        ("integral = 'u*(x > 0.7)'", 0.255),
        ("integral = 'u*((x - 0.4)^2 + (y - 0.5)^2 < 0.04)'", 0.016 * PI),
        ("integral = 'u*exp(-((x - 0.3)/1e-5)^2)';over = 'domain.y_min'", 0.3e-5 * PI.sqrt()),
    ];
    assert_quantities(SQUARE, "", "dirichlet = 'x'", &quantities);
}

#[test]
fn a_flux_that_is_infinite_at_a_corner_is_integrated() {
    // u = Im √z, whose stream function is Re √z.
    let boundaries =
        "dirichlet = 'sin(atan2(abs(y), x)/2)'|on = 'domain.1';neumann = 0|on = 'domain.2';dirichlet = 0";
    let quantities = [("integral = 'flux';over = 'domain.2'", -1.0), ("integral = 'ux^2 + uy^2'", PI / 4.0)];
    assert_quantities(
        "polygon = [[-1, 0], [0, 0], [1, 0], { through = [0, 1] }]",
        "",
        boundaries,
        &quantities,
    );
}

#[test]
fn an_infinite_quantity_is_a_shortfall() {
    let lid = "dirichlet = 0|on = 'domain.y_max';dirichlet = 1";
    let corner = "polygon = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]";
    let cases = [
        (SQUARE, "", lid, "integral = 'flux';over = 'domain.y_max'"),
        (corner, "source = 1", "dirichlet = 0", "value = 'ux';at = [1, 1]"),
    ];
    for (domain, equation, boundaries, quantity) in cases {
        let solution = solve(
            &asking(domain, equation, boundaries, &[(quantity, 0.0)]).problem,
            &Options::with_tolerance(1e-4),
        );
        assert_eq!(
            solution.unwrap().accuracy.shortfall,
            Some(Shortfall::Quantity { number: 0 }),
            "{quantity}"
        );
    }
}

#[test]
fn materials_in_series_add_their_resistances() {
    let ends = "neumann = 0|on = 'domain.x_min';dirichlet = 0|on = 'domain.x_max';dirichlet = 1";
    for contrast in [1e-6, 7.0, 1e6] {
        for (domain, slab) in [
            ("box = { min = [0], max = [1] }", "min = [0.2], max = [0.5]"),
            (SQUARE, "min = [0.2, -1], max = [0.5, 1]"),
        ] {
            let material = format!("[[material]];name = 'slab';box = {{ {slab} }};diffusion = {contrast:?}");
            let heat = 1.0 / (0.7 + 0.3 / contrast);
            let mean = ("integral = 'u/0.3';over = 'slab'", heat * (0.2 + 0.15 / contrast));
            let quantities = [mean, ("integral = 'flux';over = 'domain.x_max'", heat)];
            assert_quantities(domain, &material, ends, &quantities[..if contrast < 1.0 { 1 } else { 2 }]);
        }
    }
}

#[test]
fn a_later_material_overrides_only_the_keys_that_it_has() {
    let materials = "[[material]];box = { min = [-2], max = [2] };diffusion = 4;source = 5;\
                     [[material]];box = { min = [-1], max = [1] };source = 8";
    assert_solved(&file(ROD, materials, "dirichlet = 0", "1 - x^2"), &Options::default(), "overlap");
}

#[test]
fn inclusions_are_solved_as_materials_and_as_formulas() {
    // 9 (r² − ¼) outside and r² − ¼ inside have the same flux. The source and the flux data are derived.
    let exact = "(x^2 + y^2 - 0.25)*if(x^2 + y^2 < 0.25, 1, 9)*exp(x)";
    for equation in [
        "[[material]];ball = { center = [0, 0], radius = 0.5 };diffusion = 9",
        "diffusion = '5 - 4*sign(sqrt(x^2 + y^2) - 0.5)'",
    ] {
        let boundaries = "dirichlet = 'exact'|on = 'domain.y_min';neumann = 'exact'";
        assert_solved(&file(SQUARE, equation, boundaries, exact), &Options::default(), equation);
    }
    let sphere = "source = 0;[[material]];ball = { center = [0, 0, 0], radius = 0.5 };diffusion = 4";
    let exact = "z*(1 - 0.5*if(x^2 + y^2 + z^2 < 0.25, 1, 0.125/(x^2 + y^2 + z^2)^1.5))";
    assert_solved(&file(BALL, sphere, EXACT, exact), &Options::with_tolerance(1e-6), "sphere");
}

#[test]
fn a_slit_has_two_faces() {
    let slit = "polygon = [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [1, -1], [1, 0]]";
    let boundaries = "dirichlet = 'exact'|on = 'domain.1';dirichlet = 0|on = 'domain.7';neumann = 0";
    let file = file(slit, "source = 0", boundaries, "(x^2 + y^2)^0.125*sin((pi + atan2(-y, -x))/4)");
    let solution = solve(&file.problem, &Options::with_tolerance(1e-7)).unwrap();
    let points = [[0.5, 1e-9, 0.0], [0.5, -1e-9, 0.0], [-1e-6, 0.0, 0.0], [0.3, -0.8, 0.0]];
    assert_eq!(solution.accuracy.shortfall, None);
    for (u, x) in solution.evaluate(&points).unwrap().into_iter().zip(points) {
        assert!((u - file.exact.as_ref().unwrap().at(x)).abs() <= solution.accuracy.estimate, "{u} at {x:?}");
    }
}

#[test]
fn a_cell_that_is_periodic_both_ways_has_a_solution_of_mean_zero() {
    let wave = file(SQUARE, "", "periodic = true", "sin(2*pi*x + 1)*cos(2*pi*y)");
    assert_solved(&wave, &Options::with_tolerance(1e-7), "torus");
    assert_eigenvalues(&wave, 1e-5, &[0.0, TAU * TAU, TAU * TAU, TAU * TAU, TAU * TAU]);
}

#[test]
fn eigenvalues_with_axes_materials_and_arcs() {
    assert_eigenvalues(&file(ROD, "diffusion = '1 - x^2'", "neumann = 0", ""), 1e-8, &[0.0, 2.0, 6.0, 12.0]);
    // With the same impedance on both sides, waves pass as on a string of length 1 + 1/2.
    let string = file(
        ROD,
        "[[material]];box = { min = [0], max = [1] };diffusion = 2;mass = 0.5",
        "dirichlet = 0",
        "",
    );
    assert_eigenvalues(&string, 1e-8, &[1.0, 4.0, 9.0].map(|square| square * (PI / 1.5).powi(2)));
    // A crack along a radius leaves the Bessel function of order ½, whose first zero is π.
    let cracked = file(&format!("{DISC}|polygon = [[0, 0], [2, 0]]"), "", "dirichlet = 0", "");
    assert_eigenvalues(&cracked, 1e-6, &[PI * PI, 3.831_705_970_207_512_f64.powi(2)]);
}

#[test]
fn edges_in_space_are_solved() {
    // Turned six ways, the cube with one hot face sums to 1.
    let (cube, hot) =
        ("box = { min = [0, 0, 0], max = [1, 1, 1] }", "dirichlet = 0|on = 'domain.z_max';dirichlet = 1");
    let solution = solve(&file(cube, "", hot, "").problem, &Options::with_tolerance(1e-4)).unwrap();
    assert_eq!(solution.accuracy.shortfall, None);
    assert!((solution.evaluate(&[[0.5; 3]]).unwrap()[0] - 1.0 / 6.0).abs() <= solution.accuracy.estimate);

    let wedge = "polygon = [[0, 0], [1, 0], { through = [-1, 0] }, [0, -1]];z = [0, 1]";
    let exact = "(x^2 + y^2)^(1/3)*sin((atan2(-x - y, y - x) + 0.75*pi)*2/3)*(1 + z)";
    assert_solved(&file(wedge, "source = 0", EXACT, exact), &Options::with_tolerance(1e-3), "wedge");
}

#[test]
fn an_extruded_tube_and_a_slab_of_two_layers_have_their_conductances() {
    let tube = "ball = { center = [0, 0], radius = 1 };z = [0, 2]|name = 'bore';ball = { center = [0, 0], radius = 0.5 };z = [-1, 3]";
    let ends = "neumann = 0|on = 'domain.z_min';dirichlet = 0|on = 'domain.z_max';dirichlet = 1";
    let heat = "integral = 'flux';over = 'domain.z_max'";
    assert_quantities(
        tube,
        "",
        ends,
        &[(heat, 0.375 * PI), ("integral = 'u'", 0.75 * PI), ("integral = 'u';over = 'bore'", PI)],
    );
    let layer = "[[material]];box = { min = [-1, -1, 0.5], max = [2, 2, 2] };diffusion = 3";
    assert_quantities("box = { min = [0, 0, 0], max = [1, 1, 1] }", layer, ends, &[(heat, 1.5)]);
}

#[test]
fn singular_data_and_fronts_take_one_patch_or_two() {
    let cases = [
        "x^0.6",
        "cos(y) + if(x > 0.6*y, (x - 0.6*y)^1.5, 0)",
        "exp(x)*((x - 0.3)^2 + (y - 0.6)^2)^0.15",
        "atan(1000*(sqrt((x + 0.05)^2 + (y + 0.05)^2) - 0.7))",
    ];
    for exact in cases {
        let accuracy = assert_solved(&file(SQUARE, "", EXACT, exact), &Options::with_tolerance(1e-7), exact);
        assert!(accuracy.patches <= 2, "{exact}: {accuracy:?}");
    }
}

#[test]
fn the_heat_of_singular_and_narrow_sources_leaves_through_the_boundary() {
    let heat = "integral = '-flux';over = 'domain'";
    assert_quantities(SQUARE, "source = '1/sqrt(x^2 + y^2)'", "dirichlet = 0", &[(heat, 2.0 * 1f64.asinh())]);
    // Where this ridge meets the sides, their values do not suit it.
    let ridge = "source = '1e3*exp(-(1e3*(x + 0.5*y - 0.7))^2)'";
    assert_quantities(SQUARE, ridge, "dirichlet = 0", &[(heat, PI.sqrt())]);
    let rim = "source = '1/sqrt(1 - x^2 - y^2)'";
    assert_quantities(DISC, rim, "dirichlet = 0", &[(heat, TAU), ("integral = 'u'", PI / 6.0)]);
}

#[test]
fn a_needle_in_the_factor_of_a_power_is_not_missed() {
    let source = "source = '(1 + 1e8*exp(-1e8*((x - 0.25)^2 + (y - 0.6)^2)))/sqrt(x)'";
    let file = asking(SQUARE, source, "dirichlet = 0", &[("integral = '-flux';over = 'domain'", 0.0)]);
    let solution = solve(&file.problem, &Options::with_tolerance(1e-4)).unwrap();
    assert_eq!(solution.accuracy.shortfall, None);
    assert!((solution.quantities[0].value - 2.0 - TAU).abs() < 1e-3, "{:?}", solution.quantities);
}

#[test]
fn an_angle_that_is_mended_beyond_the_cut_of_atan2_leaves_no_doubt() {
    let exact = "(x^2 + y^2)^(1/3)*sin(2/3*if(atan2(y, x) < -1, atan2(y, x) + 2*pi, atan2(y, x)))";
    let l_shape = "polygon = [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]";
    assert_solved(&file(l_shape, "source = 0", EXACT, exact), &Options::default(), exact);
}

#[test]
fn a_thin_coat_and_a_square_that_a_formula_spells_out_are_materials() {
    // In a checkerboard, the conductance is the geometric mean (Keller, J. Math. Phys. 5, 1964).
    let ends = "neumann = 0|on = 'domain.x_min';dirichlet = 0|on = 'domain.x_max';dirichlet = 1";
    let board = "diffusion = 'if(max(x, y) < 0.5, 9, if(min(x, y) > 0.5, 9, 1))'";
    assert_quantities(SQUARE, board, ends, &[("integral = 'flux';over = 'domain.x_max'", 3.0)]);
    let coat = "source = 1;[[material]];ball = { center = [0, 0], radius = 0.501 };diffusion = 1e-3;\
                [[material]];ball = { center = [0, 0], radius = 0.5 };diffusion = 1";
    let centre = (1.0 + 999.0 * (0.501f64.powi(2) - 0.25)) / 4.0;
    assert_quantities(DISC, coat, "dirichlet = 0", &[("value = 'u';at = [0, 0]", centre)]);
}

#[test]
fn bad_geometry_is_refused_with_its_place() {
    let periodic =
        "[[boundary]];dirichlet = 0;[[boundary]];on = ['domain.x_min', 'domain.x_max'];periodic = true";
    let cases = [
        (
            "polygon = [[0, 0], [1, 0], { through = [2, 0] }]".to_owned(),
            "line 2: `domain` has no arc for side 2",
        ),
        ("polygon = [{ through = [2, 0] }, [0, 0], [1, 0]]".into(), "must follow a vertex"),
        ("polygon = [[0, 0], [4, 0], [4, 1], { through = [2, -0.5] }, [0, 1]]".into(), "side 1 meets side 3"),
        ("polygon = [[0, 0], [1, 0], [2, 0], [1, 0], [1, 1]]".into(), "side 2 meets side 3"),
        (format!("{SQUARE};[[material]];polygon = [[0, 0], [1, 1]]"), "line 4: `material1` must have 3"),
        (
            format!("{SQUARE};[[boundary]];on = 'domain.x_min';periodic = true"),
            "line 4: periodic sides are two opposite",
        ),
        (
            format!(
                "{SQUARE};[[domain]];hole = true;ball = {{ center = [0, 0.5], radius = 0.1 }};{periodic}"
            ),
            "nothing lies opposite",
        ),
        (
            format!(
                "{BALL};[[material]];ball = {{ center = [1, 0, 0], radius = 0.5 }};[[boundary]];dirichlet = 0"
            ),
            "nested or apart",
        ),
        (
            format!("{SQUARE};[[quantity]];name = 'a';integral = 'flux'"),
            "line 5: the quantity `a` uses the normal",
        ),
        (
            format!("{SQUARE};[[quantity]];name = 'a';value = 'u';at = [2, 0]"),
            "line 6: the point (2, 0) is outside",
        ),
    ];
    for (text, wanted) in cases {
        let file = ProblemFile::parse("bad.toml", &format!("[[domain]];{text}").replace(';', "\n"));
        let error = file.map_or_else(
            |error| error,
            |file| file.locate_failure(&solve(&file.problem, &file.options).unwrap_err()),
        );
        assert!(error.to_string().contains(wanted), "{error}");
    }
}
