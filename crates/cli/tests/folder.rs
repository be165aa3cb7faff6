//! A run touches only what is its own in the folder of results, and believes nothing that has changed.

mod common;

use std::path::PathBuf;
use std::process::Stdio;

use common::{Scratch, files_under};

const ONE: &str = "reproduce rfm-lemma-3-1 --profile quick";
const OTHER: &str = "reproduce rfm-lemma-b-9 --profile quick";
const BOTH: &str = "reproduce rfm-lemma-3-1 rfm-lemma-b-9 --profile quick";

#[test]
fn checkpoints_of_other_runs_stay_and_changed_ones_are_not_used() {
    let (scratch, run) = (Scratch::new(), "reproduce rfm-theorem-5-2 --profile quick");
    scratch.run(&format!("{run} --seed 2 --shard 0/1")).done();
    let checkpoints = scratch.path(".rflab-checkpoints");
    let saved = files_under(&checkpoints);
    scratch.run(run).done();
    assert!(!saved.is_empty() && files_under(&checkpoints) == saved);

    scratch.write("plain", "");
    let permissions = |path: PathBuf| std::fs::metadata(path).unwrap().permissions();
    for (name, bytes) in saved {
        assert_eq!(permissions(checkpoints.join(&name)), permissions(scratch.path("plain")));
        let spoil = |line: &str| {
            let (key, record) = line.rsplit_once("\",").unwrap();
            format!("{key}\",{}\n", record.replace('3', "4"))
        };
        scratch.write(
            checkpoints.join(name),
            String::from_utf8(bytes).unwrap().lines().map(spoil).collect::<String>(),
        );
    }
    scratch.run(&format!("{run} --seed 2")).done();
    scratch.run(&format!("{run} --seed 2 --out fresh")).done();
    assert!(files_under(&scratch.path("results")) == files_under(&scratch.path("fresh/results")));
    assert!(!checkpoints.exists());
}

#[test]
fn larger_results_and_pictures_are_not_lost_in_silence() {
    // The results of release 0.1.0 have no checksum, so their profile can be changed here.
    let stored_as = |profile: &str| {
        let (scratch, path) =
            (Scratch::with("crates/cli/tests/data/released/run", "."), "results/rfm-lemma-b-9/run.json");
        scratch.write(path, scratch.read(path).replace("\"quick\"", &format!("{profile:?}")));
        scratch
    };
    stored_as("standard").run(OTHER).ends(0, &["replace the standard ones"]);
    let scratch = stored_as("full");
    let before = files_under(&scratch.path(""));
    scratch.run(BOTH).ends(2, &["full results of rfm-lemma-b-9", "--force"]);
    assert!(files_under(&scratch.path("")) == before);
    scratch.run(&format!("{OTHER} --force --png --seed 2")).done();

    scratch.run(OTHER).done();
    scratch.run(&format!("{OTHER} --png --out fresh")).done();
    let picture = |out: &str| std::fs::read(scratch.path(out).join("figures/rfm-lemma-b-9.png")).unwrap();
    assert!(picture(".") == picture("fresh"));
}

#[test]
fn a_changed_file_is_refused_before_any_work() {
    let scratch = Scratch::new();
    scratch.write("results/mystudy/run.json", "{\"version\": 7, \"experiment\": \"mystudy\"}");
    scratch.run(BOTH).done();
    for (path, command) in [
        ("results/rfm-lemma-3-1/claims.csv", OTHER),
        ("results/rfm-lemma-3-1/run.json", OTHER),
        ("figures/rfm-lemma-b-9.svg", BOTH),
        ("results/README.md", BOTH),
    ] {
        let text = scratch.read(path);
        scratch.write(
            path,
            text.replacen(" the ", " a ", 1).replacen("quick", "full", 1).replacen("<svg", "<svg ", 1),
        );
        let before = files_under(&scratch.path(""));
        scratch.run(&format!("{command} --seed 2")).ends(2, &[path, "not as rflab wrote it"]);
        assert!(files_under(&scratch.path("")) == before, "{path}");
        scratch.write(path, text);
    }
}

#[test]
fn runs_side_by_side_leave_what_one_run_would() {
    let scratch = Scratch::new();
    scratch.run(&format!("{BOTH} --out alone")).done();
    let start = |command: &str| {
        scratch.command(&format!("{command} --out beside")).stderr(Stdio::null()).spawn().unwrap()
    };
    for mut child in [ONE, OTHER, ONE, BOTH, OTHER, ONE].map(start) {
        assert!(child.wait().unwrap().success());
    }
    assert!(files_under(&scratch.path("alone")) == files_under(&scratch.path("beside")));
}
