//! `fit`, `predict` and `mercer`, as a user runs them.

mod common;

use common::{Scratch, column};

const FIT: &str = "fit data.csv --target y --model model.json";

fn with_references() -> Scratch {
    Scratch::with("crates/cli/tests/data/regression", "")
}

#[test]
fn saved_models_give_the_predictions_of_a_dense_solve() {
    let scratch = with_references();
    for (name, length, lambda) in [("friedman", 0.8, 1e-4), ("timestamps", 15.0, 1e-6)] {
        let options = format!("--raw --kernel gaussian --length-scale {length} --lambda {lambda}");
        let fit = scratch.run(&format!("fit {name}.train.csv --target y --model m.json {options}")).done();
        assert_eq!(fit.column::<String>("solver"), ["exact"]);
        let found: Vec<f64> =
            scratch.run(&format!("predict m.json {name}.new.csv")).done().column("prediction");
        let expected: Vec<f64> = column(&scratch.read(format!("{name}.expected.csv")), "prediction");
        assert_eq!(found.len(), expected.len());
        assert!(
            found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-10),
            "{name}"
        );
    }
}

#[test]
fn on_real_data_the_defaults_match_a_grid_search() {
    // GridSearchCV of scikit-learn's KernelRidge on this split: 5 folds, 6 alphas, 7 gammas, scaled and centred.
    const GRID_SEARCH: f64 = 53.266;
    let scratch = with_references();
    let text = scratch.read("diabetes.csv");
    let lines: Vec<&str> = text.lines().collect();
    scratch.write("train.csv", lines[..=330].join("\n"));
    scratch.write("test.csv", [&lines[..1], &lines[331..]].concat().join("\n"));
    scratch.run("fit train.csv --target target --model m.json").done();
    let found: Vec<f64> = scratch.run("predict m.json test.csv").done().column("prediction");
    let observed: Vec<f64> = column(&scratch.read("test.csv"), "target");
    let squares: f64 = found.iter().zip(&observed).map(|(found, y)| (found - y).powi(2)).sum();
    assert!((squares / observed.len() as f64).sqrt() < 1.03 * GRID_SEARCH);
}

#[test]
fn the_printed_choice_gives_the_same_model_again() {
    let scratch = with_references();
    let tuned = scratch.run("fit friedman.train.csv --target y --model a.json --plot a.svg").done();
    let [kernel, length, lambda] =
        ["kernel", "length_scale", "lambda"].map(|name| tuned.column::<String>(name).remove(0));
    assert!(
        ["validation_rmse", "effective_dimension", "spectrum_decay"]
            .iter()
            .all(|name| tuned.column::<f64>(name)[0] > 0.0)
    );
    scratch
        .run(&format!(
            "fit friedman.train.csv --target y --model b.json --kernel {kernel} --length-scale {length} --lambda {lambda}"
        ))
        .done();
    assert!(scratch.read("a.json") == scratch.read("b.json"));
    assert!(scratch.read("a.svg").contains("leave-one-out") && scratch.read("a.svg").contains("Spectrum"));
}

#[test]
fn a_spreadsheets_export_gives_the_clean_files_predictions() {
    let scratch = Scratch::new();
    let predictions = |data: &str, new: &str| {
        scratch.write("data.csv", data);
        scratch.write("new.csv", new);
        scratch.run(FIT).done();
        scratch.run("predict model.json new.csv").done().stdout
    };
    let clean = predictions("a,b,y\n0.5,1,2\n1.5,3,2.5\n2,2,4\n3,0,5.25\n", "a,b\n1,1.5\n");
    let export = "\u{feff}Run 7;;\r\n;;\r\nA ;B;Y\r\n3;0;5,25\r\n0,5;1;2\r\n;;\r\n1,5;3;2,5\r\n2;2;4\r\n";
    assert_eq!(predictions(export, "note\tb\ta\nfirst\t1.5\t1\n"), clean);
}

#[test]
fn bad_data_are_named_and_leave_the_old_model() {
    let scratch = Scratch::new();
    scratch.write("model.json", "old");
    for (data, options, parts) in [
        ("a,y\n1,2\n2x,3\n", "", &["data.csv, line 3 (row 2), column \"a\"", "\"2x\"", "--exclude"][..]),
        ("a,y\n1,2\n2,high\n", "", &["line 3 (row 2), column \"y\"", "\"high\""]),
        ("a,y\n01/02/2024,2\n03/02/2024,3\n", "", &["line 2", "\"01/02/2024\"", "--dates dmy"]),
        ("a,y\n1,NA\n", "", &["has no value"]),
        ("a,b,y\n1,2,3\n", "--length-scale 1,2,3", &["3 lengths", "\"b\""]),
        ("a,y\n1,2\n", "--exclude b", &["no column \"b\""]),
        ("a,y\n1,2\n", "--derive year(a)", &["\"a\"", "\"year\""]),
        ("a,y\n1,2\n", "--derive a", &["MAP(COLUMN)"]),
        ("a,y\n1,2\n", "--skip-rows 2", &["rows are 1 to 1"]),
        ("a,y\n1,2\n", "--counter a", &["neither left out nor a counter"]),
        ("a,z\n1,2\n", "", &["no column \"y\"", "\"a\", \"z\""]),
        ("a,y\n1e200,2\n", "", &["line 2 (row 1), column \"a\"", "limit"]),
        ("y\n1\n", "", &["no column to predict from"]),
        ("a,y\n1,2\n", "--columns a,Y", &["predict itself"]),
        ("a,y\n1,2\n", "--columns a,A", &["are one column"]),
        ("a,y\n1,2\n", "--lambda -1", &["λ must be a positive number"]),
        ("a,y\n1,2\n", "--length-scale nan", &["length scale"]),
    ] {
        scratch.write("data.csv", data);
        scratch.run(&format!("{FIT} {options}")).ends(2, parts);
    }
    scratch.run("fit data.csv --target y --model ./data.csv").ends(2, &["would be replaced"]);
    assert_eq!((scratch.read("model.json"), scratch.read("data.csv")), ("old".into(), "a,y\n1,2\n".into()));
}

#[test]
fn bad_models_and_missing_columns_are_named() {
    let scratch = Scratch::new();
    scratch.write("data.csv", "a,b,y\n1,5,2\n2,5,3\n");
    scratch.run(&format!("{FIT} --plot fit.png")).ends(0, &["\"b\" is constant"]);
    scratch.write("new.csv", "a,c\n1,2\n");
    scratch.run("predict model.json new.csv").ends(2, &["new.csv, line 1", "no column \"b\""]);

    let model = scratch.read("model.json");
    for (text, part) in [
        (model.replace("\"version\":2", "\"version\":3"), "format version 3"),
        (model.replace("\"coefficients\":[", "\"coefficients\":[1,"), "one length"),
        (model[..40].to_owned(), "not a model"),
    ] {
        scratch.write("bad.json", text);
        scratch.run("predict bad.json data.csv").ends(2, &["bad.json", part]);
    }
}

#[test]
fn a_low_rank_fit_says_so() {
    let scratch = Scratch::new();
    scratch
        .write("data.csv", (0..9000).fold("a,y\n".to_owned(), |text, i| text + &format!("{i},{}\n", i % 7)));
    let fit = scratch.run(&format!("{FIT} --length-scale 1 --lambda 1e-3")).ends(0, &["low-rank fit on"]);
    assert_eq!(fit.column::<String>("solver"), ["low-rank"]);
}

#[test]
fn mercer_prints_twelve_digits() {
    let scratch = Scratch::new();
    let outcome = scratch.run("mercer --k 1 --s 40 --count 300 --plot mercer.svg").done();
    // Confirmed by the inertia of a banded matrix at 1500 bits.
    assert_eq!(outcome.stdout.lines().last(), Some("300,4.17966535803e-175"));
    scratch.run("mercer --k 1 --s 0.5 --count 3").ends(2, &["above 1/2"]);
    scratch.run("mercer --k 1 --s 1 --count 20001").ends(2, &["20000"]);
}
