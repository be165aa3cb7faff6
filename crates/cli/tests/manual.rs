//! Every command that the manual and the help texts show runs, and every link leads somewhere.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Outcome, RFLAB, Scratch, files_under, repository};

fn pages(folder: &str) -> Vec<(PathBuf, String)> {
    let files = files_under(&repository(folder))
        .into_iter()
        .filter(|(path, _)| path.extension().is_some_and(|e| e == "md"));
    files.map(|(path, bytes)| (repository(folder).join(path), String::from_utf8(bytes).unwrap())).collect()
}

fn manual() -> Vec<(PathBuf, String)> {
    let readme = repository("README.md");
    [vec![(readme.clone(), std::fs::read_to_string(readme).unwrap())], pages("docs")].concat()
}

/// Runs the lines that start with `rflab` through a shell, in order, and counts them.
fn run_examples(text: &str) -> usize {
    let scratch = Scratch::with("examples", "examples");
    let path = format!("{}:{}", Path::new(RFLAB).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let joined = text.replace("\\\n", " ");
    let lines: Vec<_> = joined.lines().map(str::trim).filter(|line| line.starts_with("rflab ")).collect();
    for line in &lines {
        let outcome = Outcome::of(
            Command::new("sh").args(["-c", line]).env("PATH", &path).current_dir(scratch.path("")),
        );
        assert_eq!(outcome.status, Some(0), "{line}\n{}", outcome.stderr);
    }
    lines.len()
}

#[test]
fn the_commands_in_the_manual_run() {
    let blocks = |text: &str| {
        text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next()).collect::<String>()
    };
    assert!(manual().iter().map(|(_, text)| run_examples(&blocks(text))).sum::<usize>() > 20);
}

#[test]
fn every_command_has_an_example_that_runs() {
    let scratch = Scratch::new();
    let help = scratch.run("--help").done().stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    for name in listed.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help") {
        let help = scratch.run(&format!("{name} --help")).done().stdout;
        assert!(run_examples(help.split("Example").nth(1).unwrap_or_default()) > 0, "{name} has no example");
    }
}

#[test]
fn links_in_the_manual_and_the_report_lead_to_files() {
    for (page, text) in manual().into_iter().chain(pages("results")) {
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.starts_with("https://")) {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}

#[test]
fn every_package_holds_the_licences() {
    let crates = std::fs::read_dir(repository("crates")).unwrap().map(|entry| entry.unwrap().path());
    for package in crates.chain([repository("experiments")]) {
        for licence in ["LICENSE-MIT", "LICENSE-APACHE"] {
            assert!(package.join(licence).is_file(), "{} needs a link to {licence}", package.display());
        }
    }
}
