//! `fit` and `predict` on tables as they come.

mod common;

use std::process::Command;

use common::{Outcome, RFLAB, Scratch, column, repository};

/// The number after some words of the messages.
fn number_after(outcome: &Outcome, words: &str) -> f64 {
    let rest = outcome.stderr.split(words).nth(1).unwrap_or_else(|| panic!("{}", outcome.stderr));
    rest.split([',', '%', ' ']).next().unwrap().parse().unwrap()
}

/// Fits `train.csv`, and checks that the printed options give the same bytes through a shell.
fn fit_and_repeat(scratch: &Scratch, target: &str) -> Outcome {
    let shell = |rest: &str| {
        let line = format!("\"$0\" fit train.csv --target '{target}' {rest}");
        Outcome::of(Command::new("sh").args(["-c", &line, RFLAB]).current_dir(scratch.path(""))).done()
    };
    let tuned = shell("--model model.json --threads 3");
    let options = tuned.column::<String>("options").remove(0);
    assert!(tuned.stderr.contains(&options));
    shell(&format!("--model again.json --threads 1 {options}"));
    assert!(scratch.read("model.json") == scratch.read("again.json"), "{options}");
    tuned
}

#[test]
fn real_tables_are_fitted_as_well_as_by_a_gaussian_process() {
    // The test errors of the peer in benchmarks/regression_tables.py, with scikit-learn 1.9.
    let data = "crates/cli/tests/data/regression";
    let (mut covered, mut rows) = (0, 0);
    for (train, test, target, peer) in [
        (
            "examples/data/penguins.csv".into(),
            "examples/data/penguins-new.csv".into(),
            "Body Mass (g)",
            303.5,
        ),
        (
            format!("{data}/concrete.train.csv"),
            format!("{data}/concrete.test.csv"),
            "compressive_strength",
            5.523,
        ),
        (
            format!("{data}/seattle-weather.train.csv"),
            format!("{data}/seattle-weather.test.csv"),
            "temp_max",
            2.994,
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write("train.csv", std::fs::read(repository(&train)).unwrap());
        scratch.write("test.csv", std::fs::read(repository(&test)).unwrap());
        fit_and_repeat(&scratch, target);
        let predicted = scratch.run("predict model.json test.csv --details").done();
        let (found, deviations) = (predicted.column::<f64>("prediction"), predicted.column::<f64>("std"));
        let observed: Vec<f64> = column(&scratch.read("test.csv"), target);
        let errors = || found.iter().zip(&observed).map(|(found, y)| (found - y).abs());
        let error = (errors().map(|error| error * error).sum::<f64>() / found.len() as f64).sqrt();
        let within = errors().zip(deviations).filter(|(error, std)| *error < 2.0 * std).count();
        assert!(error < 1.03 * peer, "{target}: {error}");
        assert!(100 * within >= 90 * found.len(), "{target}: {within}");
        (covered, rows) = (covered + within, rows + found.len());
        assert!((number_after(&predicted, &format!("{target:?} is ")) / error - 1.0).abs() < 1e-3);
    }
    // One table may have no large error: all 120 penguins are covered.
    assert!(100 * covered <= 99 * rows, "{covered} of {rows}");
}

#[test]
fn a_long_tail_is_fitted_by_its_root_unless_that_is_overruled() {
    let scratch = Scratch::new();
    let row = |i: u32| {
        let x = f64::from(i) / 100.0;
        format!("{x},{}\n", (4.0 * x + 0.2 * f64::from(i * i).sin()).exp())
    };
    scratch.write("train.csv", format!("x,y\n{}", (0..100).map(row).collect::<String>()));
    let tuned = fit_and_repeat(&scratch, "y");
    assert!(tuned.stderr.contains("square root of \"y\"") && tuned.stderr.contains("--transform sqrt"));
    let plain = scratch.run("fit train.csv --target y --model m.json --transform none").done();
    assert!(!plain.stderr.contains("sqrt"));
    scratch.write("train.csv", "x,y\n1,4\n2,-1\n");
    scratch.run("fit train.csv --target y --model m.json --transform sqrt").ends(2, &["line 3", "negative"]);
}

#[test]
fn all_that_is_set_aside_is_named_and_can_be_repeated() {
    let row = |i: usize| {
        let (load, day, wet) = ((i * 37 % 101) as f64 / 100.0, i * 11 % 28 + 1, i.is_multiple_of(3));
        let y = (5.0 * load).sin() + f64::from(wet) + 0.3 * (i % 2) as f64 + 0.02 * ((i * i) as f64).sin();
        let (load, y) = match i {
            10 => ("-999".into(), "0.5".into()),
            20 => (load.to_string(), "70".into()),
            30 => (load.to_string(), "NA".into()),
            _ => (load.to_string(), y.to_string()),
        };
        format!("{i},it's no {i},{},{day}/3/2024,{wet},{load},{y},\n", 7 + i % 2)
    };
    let scratch = Scratch::new();
    let header = "id,remark,site_id,day,wet,\"load, kN\",y,spare\n".to_owned();
    scratch.write("train.csv", (0..120).map(row).fold(header, |text, row| text + &row));
    fit_and_repeat(&scratch, "y").ends(
        0,
        &[
            "\"id\" is left out, as it is an id",
            "\"remark\" is left out",
            "\"spare\" is left out, as it has no value",
            "\"site_id\" holds text, of 2 categories",
            "\"day\" holds dates, with the day first",
            "\"wet\" holds truth values",
            "-999 in \"load, kN\" is taken for a missing value, in line 12",
            "no target: line 32",
            "outlier",
            " 22",
            "the target's standard deviation",
        ],
    );
    scratch
        .run("fit train.csv --target y --model m.json --columns id,wet")
        .ends(0, &["\"id\" holds numbers"]);
    scratch.run("fit train.csv --target y --model m.json --columns day").ends(0, &["no skill"]);
}

#[test]
fn predictions_stay_beside_their_rows_and_warn_outside_the_data() {
    let scratch = Scratch::new();
    let row = |i: usize| format!("{},{},{}\n", i as f64 / 4.0, ["old", "new"][i % 2], i as f64 / 2.0 + 1.0);
    scratch.write("data.csv", (0..=40).map(row).fold("x,kind,y\n".to_owned(), |text, row| text + &row));
    scratch.run("fit data.csv --target y --model m.json").done();
    scratch.write("new.csv", "kind,x\nOLD,3.1\n,\nold,100\nother,3\nnew,NA\nnew,7\n");
    let outcome = scratch.run("predict m.json new.csv --details --plot p.svg").ends(
        0,
        &[
            "\"x\" is missing, or beyond the fitted 0 to 10 (lines 4, 6)",
            "\"kind\" has a category that",
            "(line 5)",
        ],
    );
    assert_eq!(outcome.column::<String>("outside"), ["0", "", "1", "1", "1", "0"]);
    let found: Vec<String> = scratch.run("predict m.json new.csv").done().column("prediction");
    let value = |row: usize| found[row].parse::<f64>().unwrap();
    assert!(found[1].is_empty() && (value(0) - 7.2).abs() < 1e-3 && (value(5) - 15.0).abs() < 1e-3);
}

#[test]
fn a_learning_curve_is_predicted_and_goes_on_past_the_data() {
    let scratch = Scratch::with("crates/cli/tests/data/regression", "");
    let command = "learning-curve concrete.train.csv --target compressive_strength";
    let outcome =
        scratch.run(&format!("{command} --plot c.svg --threads 3")).ends(0, &["decay p = ", "Theorem 5"]);
    assert_eq!(outcome.stdout, scratch.run(&format!("{command} --threads 1")).done().stdout);
    let (measured, predicted) = (outcome.column::<String>("rmse"), outcome.column::<f64>("predicted"));
    let miss = |(measured, predicted): (&String, &f64)| {
        Some((predicted / measured.parse::<f64>().ok()? - 1.0).abs())
    };
    let misses: Vec<f64> = measured.iter().zip(&predicted).filter_map(miss).collect();
    assert!(misses.len() == 7 && rflab_core::statistics::median(&misses) < 0.15, "{misses:?}");
    assert!(predicted.len() == 11 && predicted.is_sorted_by(|a, b| a >= b));

    scratch.write("few.csv", "x,y\n1,2\n2,3\n");
    scratch.run("learning-curve few.csv --target y").ends(2, &["20 distinct rows"]);
}
