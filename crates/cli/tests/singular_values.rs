//! `rflab singular-values` against independent values, on singular matrices, and on bad files.

mod common;

use common::{Outcome, Scratch, column, repository};
use rflab_core::Wide;

fn scratch() -> Scratch {
    let scratch = Scratch::with("crates/cli/tests/data/matrices", "");
    for name in ["interval.toml", "square.toml"] {
        scratch.write(name, std::fs::read(repository("examples/matrix").join(name)).unwrap());
    }
    scratch
}

fn run(scratch: &Scratch, problem: &str, activation: &str, features: &str, points: &str) -> Outcome {
    scratch.write("f.csv", features);
    scratch.write("p.csv", points);
    scratch
        .run(&format!("singular-values {problem} --activation {activation} --features f.csv --points p.csv"))
}

#[test]
fn every_printed_digit_matches_the_references_on_any_thread_count() {
    let scratch = scratch();
    let models =
        [("fourier_d1", "interval.toml"), ("tanh_d1", "interval.toml"), ("fourier_d2", "square.toml")];
    let variable = ["fourier_d1_robin", "tanh_d2_mixed", "fourier_d3_mixed"]
        .map(|name| (name, format!("{name}/problem.toml")));
    for (name, problem) in
        models.map(|(name, problem)| (name, problem.to_owned())).into_iter().chain(variable)
    {
        let activation = name.split('_').next().unwrap();
        let files = format!("--features {name}/features.csv --points {name}/points.csv");
        let command = format!("singular-values {problem} --activation {activation} {files}");
        let exact: Vec<Wide> = column(&scratch.read(format!("{name}/sigma.csv")), "sigma");
        for (digits, unit) in [(12, 1e-11), (4, 1e-3)] {
            let outcome = scratch.run(&format!("{command} --digits {digits} --threads 1")).done();
            let found: Vec<Wide> = outcome.column("sigma");
            assert_eq!(found.len(), exact.len());
            for ((found, logarithm), exact) in
                found.iter().zip(outcome.column::<f64>("log10_sigma")).zip(&exact)
            {
                assert!(found.relative_distance(*exact) < 0.51 * unit, "{name}: {found:?}");
                assert!((logarithm - exact.log10()).abs() < 0.52 * unit, "{name}: {logarithm}");
            }
            assert_eq!(
                outcome.stdout,
                scratch.run(&format!("{command} --digits {digits} --threads 2")).stdout
            );
        }
    }
}

#[test]
fn values_far_under_the_range_of_doubles_match_a_closed_form() {
    // At x = 0 and h, the Dirichlet rows are (1, 0) and (cos kh, sin kh): σ₂ = √2 |sin(kh/2)|.
    let scratch = scratch();
    scratch
        .write("tiny.toml", "[[domain]]\nbox = { min = [0], max = [1e-29] }\n[[boundary]]\ndirichlet = 0\n");
    let outcome =
        run(&scratch, "tiny.toml", "fourier", "k1\n3e-300\n", "x1,kind\n0,boundary\n1e-29,boundary\n").done();
    assert_eq!(outcome.column::<String>("sigma"), ["1.41421356237e0", "2.12132034356e-329"]);
}

#[test]
fn exactly_singular_matrices_are_reported_and_nearly_singular_ones_are_not() {
    let scratch = scratch();
    let points = scratch.read("fourier_d1/points.csv");
    let zeros =
        |outcome: Outcome| outcome.column::<Wide>("sigma").iter().filter(|sigma| sigma.is_zero()).count();
    for (activation, rows, count, cause) in [
        ("fourier", "1,\n2,\n1,", 2, "line 4 repeats that on line 2"),
        ("fourier", "1,\n-1,\n3,", 2, "lines 2 and 3 are a pair k and -k"),
        ("fourier", "1,\n0,", 1, "line 3 has the frequency zero"),
        ("tanh", "0.3,0.1\n-0.3,-0.1\n1,1", 1, "a pair k and -k"),
        ("tanh", "0,0.5\n0,0.7\n1,1", 1, "line 3 has the frequency zero"),
        ("tanh", "0,0", 1, "its rank is 0"),
        ("tanh", "0,0.5\n0.3,0.1\n-0.3,0.1", 0, ""),
        ("fourier", "1,\n1.0000000000000002,\n1e-200,", 0, ""),
        ("tanh", "1,300\n2,300\n3,300", 0, ""),
    ] {
        let outcome = run(&scratch, "interval.toml", activation, &format!("k1,bias\n{rows}\n"), &points);
        assert_eq!(zeros(outcome.ends(0, &[cause])), count, "{rows}");
    }
    // On the line y = 0, two frequencies of one length and one k1 cannot be told apart.
    let line: String = (1..9).map(|i| format!("0.{i},0,interior\n")).collect();
    let outcome =
        run(&scratch, "square.toml", "fourier", "k1,k2\n1,2\n1,-2\n2,1\n", &format!("x1,x2,kind\n{line}"));
    assert_eq!(zeros(outcome.ends(0, &["exactly singular: its rank is 4"])), 2);
}

#[test]
fn drawn_matrices_depend_on_the_seed_alone() {
    let scratch = scratch();
    let draw = |options| {
        scratch
            .run(&format!("singular-values square.toml --activation tanh --count 150 --band 1 {options}"))
            .done()
    };
    assert_eq!(draw("--seed 4 --threads 1").stdout, draw("--seed 4 --threads 2 --plot s.svg").stdout);
    assert_ne!(draw("--seed 4").stdout, draw("--seed 5").stdout);
    assert!(scratch.read("s.svg").contains("singular value"));
}

#[test]
fn bad_files_are_refused_with_the_file_the_line_and_the_cause() {
    let scratch = scratch();
    let (features, points) = ("k1,bias\n1,\n2,\n", "x1,kind\n0,interior\n1,boundary\n");
    for (activation, features, points, parts) in [
        ("fourier", "k1,bias\n1,\ntwo,\n", points, ["f.csv", "line 3", "two"]),
        ("fourier", "k1,bias\n1,\nnan,\n", points, ["f.csv", "line 3", "k1"]),
        ("fourier", "k1,bias\n1,0.5\n", points, ["f.csv", "line 2", "no bias"]),
        ("fourier", "k1,k2\n1,2\n", points, ["f.csv", "k2", "dimension is only 1"]),
        ("tanh", features, points, ["f.csv", "line 2", "bias"]),
        ("fourier", features, "x1,kind\n0,interior\n0.5,edge\n", ["p.csv", "line 3", "edge"]),
        ("fourier", features, "x1,kind\n0,interior\n2,interior\n", ["p.csv", "line 3", "outside"]),
        ("fourier", features, "x1,kind\n0.5,boundary\n", ["p.csv", "line 2", "boundary"]),
    ] {
        assert_eq!(run(&scratch, "interval.toml", activation, features, points).ends(2, &parts).stdout, "");
    }
    scratch
        .run("singular-values interval.toml --activation fourier --features f.csv --out ./f.csv")
        .ends(2, &["twice"]);
    assert_eq!(scratch.read("f.csv"), features);
    scratch.write("typo.toml", scratch.read("interval.toml").replace("reaction", "reactoin"));
    run(&scratch, "typo.toml", "fourier", features, points).ends(2, &["typo.toml", "line 8", "reactoin"]);
    scratch
        .run("singular-values interval.toml --activation fourier --count 2000 --band 1")
        .ends(2, &["limit"]);
    scratch
        .run("singular-values interval.toml --activation fourier --count 2 --band -1")
        .ends(2, &["--band"]);
}
