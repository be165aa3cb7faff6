//! What every experiment must have, in its source and in the committed results.

use std::collections::BTreeSet;
use std::path::Path;

use rflab_experiments::{OUTLINE, all};
use rflab_lab::{Profile, Sheet};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[test]
fn the_coverage_table_the_binaries_and_the_experiments_have_the_same_names() {
    let names: BTreeSet<String> = all().iter().map(|experiment| experiment.name.into()).collect();
    assert_eq!(names, OUTLINE.experiments().map(String::from).collect());
    let binaries = Path::new(ROOT).join("experiments/src/bin").read_dir().unwrap();
    assert_eq!(
        names,
        binaries.map(|entry| entry.unwrap().path().file_stem().unwrap().to_str().unwrap().into()).collect()
    );
}

#[test]
fn every_profile_of_every_experiment_has_valid_settings() {
    for experiment in all() {
        for profile in [Profile::Quick, Profile::Standard, Profile::Full] {
            experiment.default_settings(profile).unwrap();
        }
    }
}

#[test]
fn each_committed_experiment_tests_the_paper_and_refutes_a_control() {
    let claims = Sheet::read(&Path::new(ROOT).join("results/claims.csv")).unwrap();
    for name in all().iter().map(|experiment| experiment.name) {
        assert!(Path::new(ROOT).join(format!("figures/{name}.svg")).exists(), "{name} has no figure");
        let count = |role, verdict| {
            claims.matching(&[("experiment", name), ("role", role), ("verdict", verdict)]).count()
        };
        let decided = |role| count(role, "confirmed") + count(role, "refuted");
        let is_tested = decided("paper") + decided("hypothesis") > 0 && count("control", "refuted") > 0;
        assert_eq!(is_tested, name != "rfm-figure-1", "{name}");
    }
    for row in &claims.rows {
        assert_eq!(claims.cell(row, "verdict"), claims.cell(row, "expected"), "{row:?}");
        assert_eq!(claims.cell(row, "profile"), "standard");
    }
}
