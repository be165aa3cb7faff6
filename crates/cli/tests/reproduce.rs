//! `rflab reproduce` and `compare`: the same bytes however a run was made, and no harm to other files.

mod common;

use std::process::Stdio;

use common::{Outcome, Scratch, column, files_under};

const RUN: &str = "reproduce rfm-theorem-5-2 --profile quick";
const TABLE: &str = "results/rfm-theorem-5-2/condition-numbers.csv";

#[track_caller]
fn assert_same(scratch: &Scratch, left: &str, right: &str) {
    let (left, right) = (files_under(&scratch.path(left)), files_under(&scratch.path(right)));
    assert_eq!(left.keys().collect::<Vec<_>>(), right.keys().collect::<Vec<_>>());
    assert_eq!(left.iter().find(|(path, bytes)| right[*path] != **bytes).map(|(path, _)| path), None);
}

/// Starts a run, and kills it once a trial has been saved.
fn interrupt(scratch: &Scratch, arguments: &str, out: &str) {
    let mut child = scratch
        .command(&format!("{arguments} --out {out} --threads 1"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let folder = scratch.path(out).join(".rflab-checkpoints/rfm-theorem-5-2");
    while !(folder.exists() && files_under(&folder).values().any(|log| !log.is_empty())) {
        assert!(child.try_wait().unwrap().is_none(), "the run ended before it was interrupted");
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn threads_shards_interruptions_and_earlier_runs_leave_no_trace() {
    let scratch = Scratch::new();
    scratch.run(&format!("{RUN} --out whole --threads 2")).done();

    for shard in 0..3 {
        scratch.run(&format!("{RUN} --out shards --shard {shard}/3")).done();
    }
    assert!(!scratch.path("shards/results").exists());
    scratch.run(&format!("{RUN} --out shards --threads 1")).done();
    assert_same(&scratch, "whole", "shards");

    interrupt(&scratch, RUN, "resumed");
    scratch.run(&format!("{RUN} --out resumed")).done();
    assert_same(&scratch, "whole", "resumed");

    scratch.run(&format!("{RUN} --out stale --seed 2")).done();
    std::fs::remove_dir_all(scratch.path("stale/results")).unwrap();
    scratch.run(&format!("{RUN} --out stale --seed 3")).done();
    scratch.run(&format!("{RUN} --out stale")).done();
    assert_same(&scratch, "whole", "stale");
}

#[test]
fn one_experiment_keeps_the_results_of_the_others() {
    let scratch = Scratch::new();
    scratch.run(&format!("{RUN} rfm-appendix-e --out together")).done();
    scratch.run("reproduce rfm-appendix-e --profile quick --out apart").done();
    scratch.run(&format!("{RUN} --out apart")).done();
    assert_same(&scratch, "together", "apart");
    let names: Vec<String> = column(&scratch.read("apart/results/claims.csv"), "experiment");
    assert_eq!((names[0].as_str(), names[names.len() - 1].as_str()), ("rfm-theorem-5-2", "rfm-appendix-e"));
}

#[test]
fn files_that_it_did_not_write_are_left_alone() {
    let scratch = Scratch::new();
    for (folder, name) in
        ["results/README.md", "results/index.json", "figures/rfm-theorem-5-2.svg", TABLE].iter().enumerate()
    {
        scratch.write(format!("{folder}/{name}"), "mine");
        scratch.run(&format!("{RUN} --out {folder}")).ends(2, &[name]);
        assert_eq!(scratch.read(format!("{folder}/{name}")), "mine");
        assert!(!scratch.path(format!("{folder}/results/claims.csv")).exists());
    }
    scratch.write("results/rfm-theorem-5-2/notes.txt", "mine");
    scratch.run(RUN).done();
    scratch.write(TABLE, "edited");
    scratch.run(&format!("{RUN} --seed 2")).ends(2, &[TABLE]);
    assert_eq!(
        (scratch.read(TABLE), scratch.read("results/rfm-theorem-5-2/notes.txt")),
        ("edited".into(), "mine".into())
    );
    scratch.run(&format!("{RUN} --out {TABLE}")).ends(2, &["cannot write"]);
}

#[test]
fn compare_holds_a_column_to_its_accuracy_and_names_the_cell() {
    let scratch = Scratch::new();
    scratch.run(&format!("{RUN} --out a")).done();
    scratch.run(&format!("{RUN} --out b")).done();
    let text = scratch.read(format!("b/{TABLE}"));
    let cell = &column::<String>(&text, "condition")[1];
    let value: f64 = cell.parse().unwrap();
    let unit = 10f64.powf(value.log10().floor() - 10.0);
    for (units, status, parts) in [(1.0, 0, &["agree"][..]), (3.0, 1, &[TABLE, "line 3", "column condition"])]
    {
        scratch
            .write(format!("b/{TABLE}"), text.replacen(cell, &format!("{:.10e}", value + units * unit), 1));
        scratch.run("compare a b/results").ends(status, parts);
    }
    scratch.run(&format!("{RUN} --out c --seed 2")).done();
    scratch.run("compare a c").ends(1, &["seed: 1 against 2"]);
    scratch.run("compare a nowhere").ends(2, &["nowhere"]);
}

#[test]
fn bad_settings_name_their_file_line_and_cause() {
    let scratch = Scratch::new();
    for (text, cause) in [
        ("seedz = 3", "unknown setting `seedz`"),
        ("seeds = \"many\"", "many"),
        ("seeds = 0", "at least 1"),
        ("seeds = 1000000000", "limit"),
        ("sizes = []", "empty"),
        ("bands = { tanh = nan }", "finite"),
        ("version = 2", "version"),
        ("seeds =", "line 2"),
    ] {
        scratch.write("s.toml", format!("# mine\n{text}\n"));
        scratch.run(&format!("{RUN} --settings s.toml")).ends(2, &["s.toml", "line 2", cause]);
    }
    scratch.run("reproduce rfm-theorem-9").ends(2, &["rfm-theorem-9"]);
    assert!(!scratch.path("results").exists());

    scratch.write(
        "s.toml",
        "\u{feff}Seeds = 9\r\n[rfm-theorem-5-2.quick]\r\nseeds = 30\r\n[full]\r\nseeds = 2\r\n",
    );
    scratch.run(&format!("{RUN} --settings s.toml")).done();
    assert!(scratch.read("results/rfm-theorem-5-2/run.json").contains("\"seeds\": 30"));
}

#[test]
fn a_verdict_that_is_not_the_expected_one_gives_status_1() {
    // With a band this wide, 64 columns are not yet ill-conditioned.
    let scratch = Scratch::new();
    scratch.write("s.toml", "bands = { fourier = 1000.0 }");
    scratch.run(&format!("{RUN} --settings s.toml")).ends(1, &["power-fourier-d1", "but expected confirmed"]);
    assert!(scratch.read("results/README.md").contains("A verdict is not the expected one"));
    assert!(scratch.read("results/rfm-theorem-5-2/README.md").contains("but expected confirmed"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_none() {
    let scratch = Scratch::new();
    scratch.run("list --out /dev/full").ends(2, &["/dev/full"]);
    Outcome::of(scratch.command("list").stdout(std::fs::File::create("/dev/full").unwrap()))
        .ends(2, &["standard output"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Outcome::of(scratch.command("list").stdout(writer)).done().stderr, "");
}
