//! No output destroys what was not named for it, streams stay streams, and bad paths are found first.

#![cfg(unix)]

mod common;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use common::{Outcome, RFLAB, Scratch, files_under};

const PROLATE: &str = "prolate --c 1 --count 2";
const FIT: &str = "fit examples/data/oscillator.csv --target amplitude --length-scale 1 --lambda 1e-3";
const SOLVE: &str = "solve examples/matrix/interval.toml";

fn scratch() -> Scratch {
    Scratch::with("examples", "examples")
}

/// Runs a line in which `$0` is the command.
fn shell(scratch: &Scratch, line: &str) -> Outcome {
    Outcome::of(Command::new("sh").args(["-c", line, RFLAB]).current_dir(scratch.path("")))
}

#[test]
fn an_open_stream_is_added_to_under_any_name() {
    let scratch = scratch();
    let table = scratch.run(PROLATE).done().stdout;
    symlink("/dev/stdout", scratch.path("link")).unwrap();
    for ending in
        ["/dev/stdout >>log", "- >>log", "link >>log", "log >>log", "/dev/stderr 2>>log", "/dev/fd/3 3>>log"]
    {
        scratch.write("log", "earlier\n");
        shell(&scratch, &format!("\"$0\" {PROLATE} --out {ending}")).done();
        assert_eq!(scratch.read("log"), format!("earlier\n{table}"), "{ending}");
    }
    shell(&scratch, &format!("\"$0\" {SOLVE} --report /dev/stdout >both")).done();
    assert!(scratch.read("both").contains("x,u\n") && scratch.read("both").contains("\"tolerance\""));
}

#[test]
fn a_dash_is_standard_input_or_output() {
    let scratch = scratch();
    scratch.run(&format!("{FIT} --model m.json")).done();
    let predictions = scratch.run("predict m.json examples/data/oscillator-new.csv").done().stdout;
    for line in [
        &format!("\"$0\" {FIT} --model - | \"$0\" predict - examples/data/oscillator-new.csv"),
        "cat examples/data/oscillator-new.csv | \"$0\" predict m.json -",
        "\"$0\" predict m.json /dev/stdin <examples/data/oscillator-new.csv",
    ] {
        assert_eq!(shell(&scratch, line).done().stdout, predictions, "{line}");
    }
    let piped = shell(&scratch, "\"$0\" solve - <examples/matrix/interval.toml").done();
    assert_eq!(piped.stdout, scratch.run(SOLVE).stdout);
    assert!(scratch.run(&format!("{PROLATE} --plot -")).ends(0, &["n,chi"]).stdout.contains("<svg"));
    scratch.run("predict - -").ends(2, &["standard input"]);
    scratch.run(&format!("{PROLATE} --plot - --out -")).ends(2, &["standard output"]);
    assert!(!scratch.path("-").exists());
}

#[test]
fn bad_destinations_are_refused_and_nothing_changes() {
    let scratch = scratch();
    scratch.write("d/locked.csv", "mine");
    fs::set_permissions(scratch.path("d/locked.csv"), fs::Permissions::from_mode(0o444)).unwrap();
    let before = files_under(&scratch.path(""));
    symlink("d", scratch.path("linked")).unwrap();
    for (options, cause) in [
        ("--model d/../m.json --out m.json", "named twice"),
        ("--model d/m.json --out linked/m.json", "named twice"),
        ("--model d/../examples/data/oscillator.csv", "named twice"),
        ("--model m.json --out d/locked.csv", "write-protected"),
        ("--model m.json --plot nowhere/fit.svg", "there is no folder"),
        ("--model m.json --out d", "names a folder"),
        ("--model m.json --out new/", "names a folder"),
    ] {
        scratch.run(&format!("{FIT} {options}")).ends(2, &[cause]);
    }
    shell(&scratch, "\"$0\" fit - --target y --model d/locked.csv <d/locked.csv").ends(2, &["named twice"]);
    fs::remove_file(scratch.path("linked")).unwrap();
    assert!(files_under(&scratch.path("")) == before);
}

#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
    let scratch = scratch();
    symlink("examples/table.csv", scratch.path("link")).unwrap();
    scratch.run(&format!("{PROLATE} --out link")).done();
    fs::set_permissions(scratch.path("link"), fs::Permissions::from_mode(0o640)).unwrap();
    scratch.run("list --out link").done();
    assert!(scratch.path("link").is_symlink() && scratch.read("examples/table.csv").starts_with("name,"));
    assert_eq!(fs::metadata(scratch.path("link")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn odd_input_gets_a_plain_message() {
    let scratch = scratch();
    scratch.run("predict /dev/zero examples/data/oscillator-new.csv").ends(2, &["/dev/zero", "not UTF-8"]);
    let negative =
        scratch.run("fit examples/data/oscillator.csv --target amplitude --model m.json --lambda -1e-3");
    assert!(!negative.ends(2, &["-0.001"]).stderr.contains("unexpected"));
    scratch.run("prolate --c 1 --count 200001").ends(2, &["is 200001\n"]);
    let wide = "singular-values examples/matrix/interval.toml --activation tanh --count 3 --band 1e308";
    scratch.run(wide).ends(2, &["is 1e308\n"]);
    scratch.write("at.csv", "x,z\n0.5,1\n");
    scratch.run(&format!("{SOLVE} --at at.csv")).ends(2, &["column \"z\"", "dimension is only 1"]);
    let equation = "[equation]\nsource = 1e308\ndiffusion = 1e-10";
    scratch.write(
        "p.toml",
        scratch.read("examples/matrix/interval.toml").replace("[equation]\nreaction = 1", equation),
    );
    scratch.run("solve p.toml").ends(2, &["too large"]);
    assert!(scratch.run("completions bash").done().stdout.contains("rfm-theorem-5-2"));
}
