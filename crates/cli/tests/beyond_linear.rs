//! `solve` on problems that are nonlinear, that evolve, or that have many dimensions, as a user runs it.

mod common;

use std::f64::consts::PI;

use common::{Scratch, column};

const ROD: &str = "[[domain]]\nbox = { min = [0], max = [1] }\n";
const HELD: &str = "[[boundary]]\ndirichlet = 0\n";

fn estimate(scratch: &Scratch) -> f64 {
    scratch.report()["error_estimate"].as_f64().unwrap()
}

/// The benchmark's problems, whose files say where their values come from. The slow ones are left to it.
#[test]
fn reference_problems_keep_error_below_estimate() {
    let scratch = Scratch::with("benchmarks/problems", ".");
    for name in [
        "nonlinear-bratu-line",
        "nonlinear-bratu-square",
        "nonlinear-radiating-wall",
        "nonlinear-poisson-boltzmann",
        "nonlinear-pyrfm-quadratic",
        "evolving-heat-incompatible",
        "evolving-burgers",
        "evolving-pyrfm-heat",
        "high-ridge-10",
    ] {
        let text = scratch.read(format!("{name}.toml"));
        let header = |key: &str| -> f64 {
            text.lines().find_map(|line| line.strip_prefix(key)).unwrap().parse().unwrap()
        };
        let right: Vec<f64> = column(&scratch.read(format!("{name}.csv")), "u");
        let found: Vec<f64> = scratch
            .run(&format!("solve {name}.toml --at {name}.csv --report report.json"))
            .done()
            .column("u");
        let allowed = (estimate(&scratch) + header("# Reference error: ")) * header("# Scale: ");
        assert_eq!(found.len(), right.len());
        assert!(found.iter().zip(&right).all(|(found, right)| (found - right).abs() <= allowed), "{name}");
    }
}

/// The fold is at 3.513830719. The first guess picks one of the two solutions before it.
#[test]
fn bratus_problem_has_two_solutions_before_its_fold_and_none_after() {
    let scratch = Scratch::new();
    let bratu = format!("[parameters]\nc = 1\n{ROD}[equation]\nsource = \"c*exp(u)\"\n{HELD}");
    scratch.write("lower.toml", &bratu);
    scratch.write("upper.toml", format!("{bratu}[initial]\nu = \"16*x*(1 - x)\""));
    scratch.write("middle.csv", "x\n0.5\n");
    for (name, is_upper) in [("lower", false), ("upper", true)] {
        let u: f64 = scratch.run(&format!("solve {name}.toml --at middle.csv")).done().column("u")[0];
        // u(1/2) = 2 log cosh(s/4), where s = √(2c) cosh(s/4).
        let cosh = (u / 2.0).exp();
        assert!((4.0 * cosh.acosh() - 2f64.sqrt() * cosh).abs() < 1e-6 && (u > 1.2) == is_upper, "{u}");
    }
    scratch.run("solve lower.toml --set c=3.5138 --tolerance 1e-6").done();
    scratch.run("solve lower.toml --set c=3.5139 --tolerance 1e-3").ends(3, &["solution"]);
}

#[test]
fn each_output_time_gets_every_point() {
    let scratch = Scratch::new();
    scratch.write("heat.toml", format!("{ROD}{HELD}[initial]\nu = \"sin(pi*x)\"\n[time]\nend = 0.2"));
    scratch.write("at.csv", "x\n0.25\n0.5\n");
    let outcome = scratch.run("solve heat.toml --at at.csv --times 0,0.05,0.2 --report report.json").done();
    let [t, x, u] = ["t", "x", "u"].map(|name| outcome.column::<f64>(name));
    assert_eq!(t, [0.0, 0.0, 0.05, 0.05, 0.2, 0.2]);
    for row in 0..t.len() {
        let right = (PI * x[row]).sin() * (-PI * PI * t[row]).exp();
        assert!((u[row] - right).abs() <= estimate(&scratch), "row {row}");
    }
    assert!(scratch.report()["steps"].as_u64().unwrap() > 0);
    scratch.run("solve heat.toml --times 0.3").ends(2, &["0.3"]);
}

/// u′ = u² from u = 2 is 2/(1 − 2t).
#[test]
fn blow_up_gets_status_3_and_its_time() {
    let scratch = Scratch::new();
    let rest = "[equation]\nsource = \"u^2\"\n[[boundary]]\nneumann = 0\n[initial]\nu = 2\n[time]\nend = 1";
    scratch.write("runaway.toml", format!("{ROD}{rest}\n[method]\ntolerance = 1e-5"));
    let message = scratch.run("solve runaway.toml").ends(3, &["blows up"]).stderr;
    let time = message.split("t = ").nth(1).unwrap().split(|c: char| !c.is_ascii_digit() && c != '.').next();
    assert!((time.unwrap().trim_end_matches('.').parse::<f64>().unwrap() - 0.5).abs() < 1e-3, "{message}");
}

/// The torsion of the unit ball is (1 − r²)/2d.
#[test]
fn in_many_dimensions_smooth_data_are_solved_and_a_jump_is_not_passed() {
    let scratch = Scratch::new();
    let ball = |source: &str| {
        let center = ["0"; 12].join(", ");
        format!(
            "[[domain]]\nball = {{ center = [{center}], radius = 1 }}\n[equation]\nsource = \"{source}\"\n{HELD}"
        )
    };
    scratch.write("smooth.toml", ball("1"));
    let outcome = scratch.run("solve smooth.toml").done();
    let axes: Vec<Vec<f64>> = (1..=12).map(|axis| outcome.column(&format!("x{axis}"))).collect();
    for (row, u) in outcome.column::<f64>("u").into_iter().enumerate() {
        let square: f64 = axes.iter().map(|x| x[row] * x[row]).sum();
        assert!((24.0 * u - (1.0 - square)).abs() < 1e-8, "row {row}");
    }
    scratch.write("jump.toml", ball("1 + 1e6*(x1 > 0.99)"));
    scratch.run("solve jump.toml --tolerance 1e-3").ends(3, &["the source"]);
}

#[test]
fn what_is_out_of_scope_gets_status_2_and_its_name() {
    let scratch = Scratch::new();
    let (cube, time) =
        ("[[domain]]\nbox = { min = [0, 0, 0], max = [1, 1, 1] }\n", "[initial]\nu = 1\n[time]\nend = 1");
    scratch.write("solid.toml", format!("{cube}{HELD}{time}"));
    scratch.run("solve solid.toml").ends(2, &["solid.toml", "dimensions"]);
    scratch.write("nonlinear.toml", format!("{ROD}[equation]\nreaction = \"u^2\"\n{HELD}"));
    scratch.run("eigen nonlinear.toml --count 1").ends(2, &["nonlinear.toml", "linear"]);
    scratch.run("solve nonlinear.toml --times 1").ends(2, &["[time]"]);
}
