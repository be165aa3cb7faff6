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

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

fn sheet(path: &str) -> Sheet {
    Sheet::read(&Path::new(ROOT).join(path)).unwrap()
}

#[test]
fn each_committed_experiment_decides_most_of_its_claims_and_refutes_a_control() {
    let claims = sheet("results/claims.csv");
    for name in all().iter().map(|experiment| experiment.name) {
        assert!(Path::new(ROOT).join(format!("figures/{name}.svg")).exists(), "{name} has no figure");
        let count = |column, cell| claims.matching(&[("experiment", name), (column, cell)]).count();
        assert_eq!(count("role", "control") > 0, name != "rfm-figure-1", "{name}");
        assert!(4 * count("verdict", "inconclusive") <= count("profile", "standard"), "{name}");
        assert!(!read(&format!("results/{name}/README.md")).contains("not the expected one"), "{name}");
    }
    assert_eq!(claims.matching(&[("profile", "standard")]).count(), claims.rows.len());
}

#[test]
fn each_main_theorem_has_an_informative_claim_and_each_statement_a_summary() {
    let statements = sheet("results/statements.csv");
    let rfm = ["2.3", "3.2", "3.4", "4.2", "4.3", "4.5", "5.1", "5.2"].map(|number| ("RFM", number));
    for (paper, number) in rfm.into_iter().chain([("KRR", "5")]) {
        let name = format!("Theorem {number}");
        let wanted = [("paper", paper), ("statement", &name), ("finding", "supported")];
        assert_eq!(statements.matching(&wanted).count(), 1, "{paper} {name}");
    }
    assert_eq!(statements.matching(&[("summary", "")]).next(), None);
}

#[test]
fn the_report_is_one_page_and_the_readme_quotes_it() {
    let report = read("results/README.md");
    let words = report.split_whitespace().count();
    assert!(words <= 2000, "{words} words");

    let readme = read("README.md");
    let section = readme.split("\n## ").find(|section| section.starts_with("Findings")).unwrap();
    let findings: Vec<_> = section.split("\n- ").skip(1).collect();
    assert!(!findings.is_empty());
    for finding in findings {
        let sentence = finding.split("\n\n").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(report.contains(&sentence), "the report does not say: {sentence}");
    }
}
