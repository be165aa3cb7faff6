//! Problem files: what they mean, the forms in which people save them, and their faults.

use rflab_input::problem::{MAX_BYTES, ProblemFile};

const PLATE: &str = r#"version = 1
[[domain]]
name = "plate"
box = { min = [0, 0], max = [2, 1] }
[[domain]]
name = "bore"
hole = true
ball = { center = [1, 0.5], radius = 0.2 }
[equation]
diffusion = [["1 + x^2", "y/4"], [0, 2]]
advection = [0, "y"]
reaction = 1
[exact]
u = "x*y^2"
[[boundary]]
neumann = "exact"
[[boundary]]
on = ["plate.x_min", "bore"]
dirichlet = "y"
[[boundary]]
on = "plate.x_max"
robin = { alpha = 2, value = "exact" }
[method]
tolerance = 1e-10
"#;

/// The source, and the boundary values on the bore, on the top and on the right.
fn data(text: &str) -> Vec<f64> {
    let problem = ProblemFile::parse("plate.toml", text).unwrap().problem;
    let ends = [[1.0, 0.7, 0.0], [0.5, 1.0, 0.0], [2.0, 0.5, 0.0]].map(|x| problem.domain.nearest(x));
    let values = ends.map(|end| problem.condition_value(end).unwrap());
    [&[problem.source.at([0.5, 0.25, 0.0])], &values[..]].concat()
}

#[test]
fn data_are_derived_from_the_exact_solution() {
    // A∇u = ((1 + x²) y² + x y²/2, 4xy), so f = −2xy² − y²/2 − 4x + 2xy² + xy².
    for (value, right) in data(PLATE).into_iter().zip([-2.0, 0.7, 2.0, 2.5]) {
        assert!((value - right).abs() < 1e-14, "{value} is not {right}");
    }
}

#[test]
fn saved_forms_give_the_same_problem() {
    let forms = [
        format!("\u{feff}{PLATE}"),
        PLATE.replace('\n', "\r\n"),
        PLATE.replace('\n', " \t\n\n"),
        PLATE.replace('"', "'"),
        PLATE
            .replace("[equation]", "[Equation]")
            .replace("reaction", "REACTION")
            .replace("\"exact\"", "\"Exact\""),
        PLATE.replace("0.2 }", "\"1/5\" }").replace("x^2", "X**2"),
    ];
    for form in forms {
        assert_eq!(data(&form), data(PLATE), "{form}");
    }
}

#[test]
fn faults_name_the_line_and_the_cause() {
    let shape = "box = { min = [0, 0], max = [2, 1] }";
    let cases = [
        ("version = 1", "version = 2", 1, "version 1"),
        ("reaction", "reacton", 12, "unknown key `reacton`"),
        ("reaction = 1", "reaction = 1\nReaction = 2", 12, "given twice"),
        ("reaction = 1", "reaction = 1,5", 12, "not valid TOML"),
        ("reaction = 1", "reaction = nan", 12, "not finite"),
        ("reaction = 1", "reaction = \"1/0\"", 12, "not finite"),
        ("reaction = 1", "reaction = \"z\"", 12, "`z` is unknown"),
        ("reaction = 1", "reaction = \"nx\"", 12, "`nx` is unknown"),
        ("[0, \"y\"]", "[0]", 11, "2 components"),
        (", [0, 2]]", "]", 10, "2 by 2"),
        ("radius = 0.2", "radius = 5", 4, "`plate` is covered by its holes"),
        ("radius = 0.2", "radius = -1", 8, "radius must be positive"),
        ("[1, 0.5]", "[5, 0.5]", 8, "lies outside `plate`"),
        ("[1, 0.5]", "[1, 0.5, 0]", 8, "3 coordinates"),
        (", radius = 0.2", "", 8, "needs `radius`"),
        ("hole = true\n", "", 5, "hole = true"),
        ("name = \"bore\"", "name = \"plate\"", 8, "name of two"),
        (shape, "polygon = [[0, 0], [2, 1], [2, 0], [0, 1]]", 4, "side 1 meets side 3"),
        (shape, "polygon = [[0, 0], [1, 0], [2, 0]]", 4, "touches itself"),
        (shape, "curve = { x = \"sin(2*t)\", y = \"sin(t)\" }", 4, "crosses"),
        (shape, "curve = { x = \"t\", y = \"sin(t)\" }", 4, "not closed"),
        (shape, "curve = { x = \"cos(t)^3\", y = \"sin(t)^3\" }", 4, "cusp"),
        (shape, "curve = { x = \"cos(2*t)\", y = \"sin(2*t)\" }", 4, "touches itself"),
        (shape, "curve = { x = \"abs(cos(t))\", y = \"sin(t)\" }", 4, "not a smooth"),
        ("\"plate.x_max\"", "\"plate.right\"", 21, "`plate.right`; the pieces are `plate.x_min`"),
        ("dirichlet = \"y\"", "dirichlet = 1\nneumann = 0", 17, "exactly one"),
        ("[exact]\nu = \"x*y^2\"", "\n", 16, "needs a table [exact]"),
        ("1e-10", "0", 24, "tolerance"),
        ("tolerance = 1e-10", "plain = { activation = \"tanh\", count = 10000000, band = 1 }", 24, "`count`"),
    ];
    for (good, bad, line, cause) in cases {
        let error = ProblemFile::parse("plate.toml", &PLATE.replace(good, bad)).unwrap_err();
        assert!(error.line == Some(line) && error.cause.contains(cause), "{bad}: {error}");
    }
    let huge = ProblemFile::parse("huge.toml", &"#".repeat(MAX_BYTES + 1)).unwrap_err();
    assert!(huge.to_string().starts_with("huge.toml: it is larger"));
}

#[test]
fn a_fault_in_use_is_traced_to_its_formula() {
    let file = ProblemFile::parse("plate.toml", &PLATE.replace("reaction = 1", "reaction = \"log(x - 1)\""))
        .unwrap();
    let error = file.locate(&file.problem.interior_row([0.5, 0.5, 0.0]).unwrap_err());
    assert_eq!(error.to_string(), "plate.toml, line 12: the reaction is not finite at (0.5, 0.5)");
}
