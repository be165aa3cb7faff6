//! What release 0.1.0 wrote still opens.

mod common;

use std::path::Path;

use common::{Scratch, column, files_under};
use rflab_input::problem::ProblemFile;

fn released() -> Scratch {
    Scratch::with("crates/cli/tests/data/released", ".")
}

#[test]
fn models_predict_the_same() {
    let scratch = released();
    for name in ["low-rank", "raw-matern", "tuned"] {
        let then: Vec<f64> = column(&scratch.read(format!("models/{name}.csv")), "prediction");
        scratch.write("marked.json", format!("\u{feff}{}", scratch.read(format!("models/{name}.json"))));
        for model in [&format!("models/{name}.json"), "marked.json"] {
            let now: Vec<f64> =
                scratch.run(&format!("predict {model} models/new.csv")).done().column("prediction");
            assert!(
                now.len() == then.len() && now.iter().zip(&then).all(|(a, b)| (a - b).abs() < 1e-9),
                "{name}"
            );
        }
    }
}

#[test]
fn settings_are_accepted_at_every_profile() {
    let scratch = released();
    let mut refused = Vec::new();
    for file in files_under(&scratch.path("settings")).keys() {
        let name = file.file_stem().map(Path::new).unwrap().display();
        for profile in ["quick", "standard", "full"] {
            let outcome = scratch.run(&format!(
                "reproduce {name} --settings settings/{name}.toml --profile {profile} --dry-run"
            ));
            refused.extend(
                (outcome.status != Some(0)).then(|| format!("{name}, {profile}: {}", outcome.stderr)),
            );
        }
    }
    assert!(refused.is_empty(), "{}", refused.concat());
}

#[test]
fn results_are_compared_and_updated() {
    let (scratch, kept) = (released(), "run/results/rfm-lemma-b-9");
    let before = files_under(&scratch.path(kept));
    scratch.run("compare run run/results").ends(0, &["agree"]);
    scratch.run("reproduce krr-lemma-2 --profile quick --seed 2 --out run").done();
    assert_eq!(files_under(&scratch.path(kept)), before);
    assert!(scratch.read("run/results/claims.csv").contains("rfm-lemma-b-9"));

    scratch.run("reproduce rfm-lemma-b-9 --profile quick --seed 2 --out run").done();
    scratch.run("reproduce krr-lemma-2 rfm-lemma-b-9 --profile quick --seed 2 --out fresh").done();
    assert!(files_under(&scratch.path("run")) == files_under(&scratch.path("fresh")));
}

#[test]
fn problem_files_are_read() {
    let scratch = released();
    for file in files_under(&scratch.path("problems")).keys() {
        ProblemFile::read(&scratch.path("problems").join(file)).unwrap();
    }
}
