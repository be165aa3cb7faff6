//! `solve` and `eigen`, as a user runs them.

mod common;

use common::{Scratch, column, files_under, repository};

const PROBLEMS: &str = "crates/cli/tests/data/problems";
const TRIANGLE: &str = "[[domain]]\npolygon = [[0, 0], [1, 0], [0, 1]]\n[[boundary]]\ndirichlet = \"x*y\"\n";

fn names(folder: &str) -> Vec<String> {
    let paths = files_under(&repository(folder)).into_keys().map(|path| path.display().to_string());
    paths
        .filter_map(|path| Some(path.strip_suffix(".toml")?.to_owned()))
        .filter(|name| !name.contains('/'))
        .collect()
}

#[test]
fn reference_problems_keep_error_below_estimate_below_tolerance() {
    let scratch = Scratch::with(PROBLEMS, ".");
    assert_eq!(names(PROBLEMS).len(), 14);
    for name in names(PROBLEMS) {
        let is_eigen = name.starts_with("eigen");
        let values = if is_eigen { "eigenvalue" } else { "u" };
        let right: Vec<f64> = column(&scratch.read(format!("{name}.csv")), values);
        let task = if is_eigen {
            format!("eigen --count {}", right.len())
        } else {
            format!("solve --at {name}.csv")
        };
        let outcome = scratch.run(&format!("{task} {name}.toml --report report.json --threads 1")).done();
        let (found, report) = (outcome.column::<f64>(values), scratch.report());
        let estimate = report["error_estimate"].as_f64().unwrap();
        assert!(report["converged"] == true && estimate <= report["tolerance"].as_f64().unwrap(), "{name}");
        assert_eq!(found.len(), right.len());
        // Where the listed points miss the largest |u|, the boundary values give it.
        let largest = match name.as_str() {
            "l-shape" => 4.0,
            "spike" | "ends-of-a-rectangle" => 1.0,
            _ => right.iter().fold(0.0, |largest: f64, value| largest.max(value.abs())),
        };
        for (k, (found, value)) in found.iter().zip(&right).enumerate() {
            let first = right.iter().find(|value| **value != 0.0).unwrap();
            let allowed = if is_eigen {
                outcome.column::<f64>("error_estimate")[k] * value.max(*first)
            } else {
                estimate * largest
            };
            assert!((found - value).abs() <= allowed, "{name}: {found} is not {value}");
        }
    }
}

#[test]
fn the_gallery_shows_every_example() {
    let gallery = std::fs::read_to_string(repository("docs/gallery.md")).unwrap();
    for name in names("examples") {
        assert!(gallery.contains(&format!(" examples/{name}.toml ")), "{name} is not run");
        assert!(
            gallery.contains(&format!("(gallery/{name}.svg)"))
                && repository(&format!("docs/gallery/{name}.svg")).exists()
        );
    }
}

#[test]
fn points_on_the_boundary_count_and_points_outside_are_named() {
    let scratch = Scratch::new();
    scratch.write("triangle.toml", TRIANGLE);
    scratch.write("on.csv", "x,y\n0.9,0.1\n1,0\n");
    let u: Vec<f64> = scratch.run("solve triangle.toml --at on.csv").done().column("u");
    assert!((u[0] - 0.09).abs() < 1e-9 && u[1].abs() < 1e-9, "{u:?}");

    scratch.write("off.csv", "x,y\n0.9,0.1\n1,0\n2,2\n");
    let refused = scratch
        .run("solve triangle.toml --at off.csv")
        .ends(2, &["off.csv, line 4 (row 3)", "(2, 2) is outside"]);
    assert_eq!(refused.stdout, "");
}

#[test]
fn bad_problems_get_status_2_and_the_place() {
    let scratch = Scratch::new();
    let cases = [
        ("[equation]\nsource = \"sqrt(x - 0.5)\"", "line 6: the source is not finite at"),
        ("[equation]\nreaction = \"1/(x - 0.25)\"", "line 6: the reaction is not finite at (0.25,"),
        ("[equation]\ndiffusion = \"x - 0.2\"", "line 6: the problem is not elliptic"),
        ("[equation]\ndiffusion = [[1, 2], [2, 1]]", "line 6: the problem is not elliptic"),
        ("[[boundary]]\non = \"domain.3\"\ndirichlet = \"1/x\"", "line 7: the boundary value is not finite"),
        ("[[boundary]]\nneumann = 1", "the data admit no solution"),
    ];
    for (addition, message) in cases {
        scratch.write("bad.toml", format!("{TRIANGLE}{addition}"));
        assert_eq!(scratch.run("solve bad.toml").ends(2, &["bad.toml", message]).stdout, "");
    }
    scratch.write("open.toml", TRIANGLE.replace("dirichlet", "on = \"domain.1\"\ndirichlet"));
    scratch.run("eigen open.toml --count 1").ends(2, &["`domain.2` of the boundary has no condition"]);
    scratch.write("good.toml", TRIANGLE);
    scratch.run("solve good.toml --tolerance nan").ends(2, &["tolerance"]);
    scratch.run("eigen good.toml --count 201").ends(2, &["--count"]);
    scratch.run("solve missing.toml").ends(2, &["missing.toml: cannot be read"]);
}

#[test]
fn a_missed_tolerance_gets_status_3_with_the_best_result() {
    let scratch = Scratch::new();
    scratch.write("triangle.toml", TRIANGLE);
    let outcome =
        scratch.run("solve triangle.toml --tolerance 1e-17 --report report.json").ends(3, &["rounding"]);
    assert_eq!(outcome.column::<f64>("u").len(), 41 * 42 / 2);
    assert!(
        scratch.report()["converged"] == false
            && scratch.report()["error_estimate"].as_f64().unwrap() < 1e-11
    );

    scratch.write("resonant.toml", format!("{TRIANGLE}[equation]\nreaction = \"-5*pi^2\"\nsource = 1"));
    scratch
        .run("solve resonant.toml --tolerance 0.5 --report report.json")
        .ends(3, &["no correct digits", "resonance"]);
    assert!(scratch.report()["error_estimate"].as_f64().unwrap() >= 1.0);
}

#[test]
fn the_report_has_the_true_error_and_tells_of_a_free_constant() {
    let scratch = Scratch::new();
    scratch
        .write("free.toml", format!("{TRIANGLE}[[boundary]]\nneumann = \"exact\"\n[exact]\nu = \"5 + x^3\""));
    let outcome = scratch.run("solve free.toml --report report.json").ends(0, &["mean zero", "true error"]);
    let report = scratch.report();
    assert!(
        report["mean_zero"] == true
            && report["error"].as_f64().unwrap() <= report["error_estimate"].as_f64().unwrap()
    );
    // x³ has the mean 1/10 on the triangle.
    let rows = outcome.column::<f64>("x").into_iter().zip(outcome.column::<f64>("u"));
    assert!(rows.into_iter().all(|(x, u)| (u - (x.powi(3) - 0.1)).abs() < 1e-8));
}

#[test]
fn threads_do_not_change_a_byte() {
    let scratch = Scratch::with("examples", ".");
    for task in [
        "solve plate.toml --tolerance 1e-6",
        "eigen flower.toml --count 2 --tolerance 1e-3",
        "solve shell.toml",
    ] {
        let [one, three] =
            [1, 3].map(|threads| scratch.run(&format!("{task} --threads {threads}")).done().stdout);
        assert!(one == three, "{task}");
    }
}

#[test]
fn parameters_can_be_set_and_the_gradient_is_written() {
    let scratch = Scratch::new();
    let parameters = "[parameters]\nSide = 1\nk = \"2*side\"\nr2 = \"x^2 + y^2\"\n";
    let rest = "[[domain]]\nball = { center = [0, 0], radius = \"side\" }\n[equation]\nsource = \"-2*k\"\n\
                [[boundary]]\ndirichlet = \"k*r2/2\"";
    scratch.write("bowl.toml", format!("{parameters}{rest}"));
    scratch.write("at.csv", "x,y\n2,-1\n");
    let outcome = scratch.run("solve bowl.toml --set side=3 --at at.csv --gradient").done();
    for (name, right) in [("u", 15.0), ("ux", 12.0), ("uy", -6.0)] {
        assert!((outcome.column::<f64>(name)[0] - right).abs() < 1e-6, "{name}");
    }
    scratch.run("solve bowl.toml --set sid=3").ends(2, &["no parameter `sid`", "`Side`, `k`, `r2`"]);
    scratch.run("solve bowl.toml --set side=x").ends(2, &["line 6", "`Side` depends on `x`"]);
    scratch.run("solve bowl.toml --set side=k").ends(2, &["the value set for `Side`", "`k` is unknown"]);
    for (addition, message) in
        [("E = 2", "`E` cannot name a parameter"), ("K = 2", "`K` and `k` are one name")]
    {
        scratch.write("bad.toml", format!("{parameters}{addition}\n{rest}"));
        scratch.run("solve bad.toml").ends(2, &["line 5", message]);
    }
}

#[test]
fn the_gradient_is_left_empty_at_a_reentrant_corner() {
    let scratch = Scratch::new();
    let outline = "[[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]";
    scratch.write("l.toml", format!("[[domain]]\npolygon = {outline}\n[[boundary]]\ndirichlet = \"x\""));
    scratch.write("at.csv", "x,y\n1,1\n2,0\n");
    let outcome = scratch.run("solve l.toml --at at.csv --gradient").ends(0, &["left empty"]);
    let slopes = outcome.column::<String>("ux");
    assert!(slopes[0].is_empty() && (slopes[1].parse::<f64>().unwrap() - 1.0).abs() < 1e-5, "{slopes:?}");
}

#[test]
fn eigen_writes_normalised_modes_and_says_that_they_were_counted() {
    let scratch = Scratch::new();
    let string = "[[domain]]\nbox = { min = [0], max = [\"pi\"] }\n[[boundary]]\ndirichlet = 0\n[equation]\n";
    scratch.write("string.toml", format!("{string}mass = \"2/pi\""));
    let outcome = scratch.run("eigen string.toml --count 2 --modes modes.csv --report report.json").done();
    assert!((outcome.column::<f64>("eigenvalue")[1] - std::f64::consts::TAU).abs() < 1e-7);
    assert!(outcome.column::<f64>("imaginary") == [0.0; 2] && scratch.report()["counted"] == true);
    let [x, u] = ["x", "u1"].map(|name| column::<f64>(&scratch.read("modes.csv"), name));
    assert!(x.len() == 201 && x.iter().zip(u).all(|(x, u)| (u - x.sin()).abs() < 1e-7));

    scratch.write("bad.toml", format!("{string}mass = \"x - 1\""));
    scratch.run("eigen bad.toml --count 1").ends(2, &["line 6: the mass is not positive"]);
}
