//! A toy experiment, whose trials count themselves, through the whole of `reproduce`.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use clap::Parser;
use rflab_core::Wide;
use rflab_core::statistics::Estimate;
use rflab_lab::process::Status;
use rflab_lab::report::Outline;
use rflab_lab::{Accuracy, Claim, Findings, Lab, Options, Sheet, Table, Verdict};

rflab_lab::experiment!("toy", "toy");

static TRIALS_RUN: AtomicUsize = AtomicUsize::new(0);

#[derive(serde::Deserialize)]
struct Settings {
    seeds: usize,
    scale: f64,
}

fn run(&Settings { seeds, scale }: &Settings, lab: &Lab) -> Result<Findings> {
    let trials = lab.trials("draws", &[()], seeds, |(), stream| {
        TRIALS_RUN.fetch_add(1, Ordering::Relaxed);
        Ok(stream.uniform())
    });
    let mean = Estimate::mean(&trials.flat()?);
    let table = Table::of("numbers", "One row.", &[()])
        .number("digits", "", Accuracy::Digits(3), |()| 12345.0 / scale)
        .number("decimals", "", Accuracy::Decimals(2), |()| -0.001)
        .number("noisy", "", Accuracy::DigitsAbove(6, 1e-15), |()| 1.23456e-13)
        .wide("tiny", "", 4, |()| Wide::new(1.0, -2000));
    let close =
        Claim::paper("close", "", Estimate::exact(1.000_000_2)).at_most(1.0).expecting(Verdict::Refuted);
    Ok(Findings::new().table(table).claim(Claim::paper("mean", "", mean).near(0.5, 0.4)).claim(close))
}

fn reproduce(out: &Path, arguments: &[&str]) -> (Result<Status>, usize) {
    #[derive(Parser)]
    struct Arguments {
        #[command(flatten)]
        options: Options,
    }
    let options =
        Arguments::parse_from([&["toy", "--out", out.to_str().unwrap()], arguments].concat()).options;
    let status = rflab_lab::reproduce(&[&EXPERIMENT], &Outline { papers: &[], tables: &[] }, &options);
    (status, TRIALS_RUN.swap(0, Ordering::Relaxed))
}

#[test]
fn finished_trials_are_reused_and_numbers_are_printed_as_far_as_they_hold() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path();
    assert_eq!(reproduce(out, &["--shard", "1/4"]).1, 10);
    assert_eq!(reproduce(out, &["--shard", "1/4", "--seed", "2"]).1, 10);
    let (status, trials) = reproduce(out, &[]);
    assert_eq!((status.unwrap(), trials), (Status::Done, 30));
    assert!(!out.join(".rflab-checkpoints").exists());

    let numbers = Sheet::read(&out.join("results/toy/numbers.csv")).unwrap();
    assert_eq!(numbers.rows, [["1.23e4", "0.00", "1.23e-13", "8.710e-603", "-602.060"]]);
    let claims = Sheet::read(&out.join("results/claims.csv")).unwrap();
    assert_eq!(claims.cell(&claims.rows[1], "measured_low"), "1.0000002");

    let error = reproduce(out, &["--profile", "full"]).0.unwrap_err();
    assert!(format!("{error:#}").contains("row 1, column digits: the measurement is not a finite number"));
}

#[test]
fn the_verdict_rule_has_three_outcomes_and_no_way_round_it() {
    let verdict =
        |low, high| Claim::paper("", "", Estimate { value: low, low, high }).between(1.0, 2.0).verdict().ok();
    assert_eq!(verdict(1.0, 2.0), Some(Verdict::Confirmed));
    assert_eq!([verdict(0.0, 0.9), verdict(2.1, 3.0)], [Some(Verdict::Refuted); 2]);
    assert_eq!([verdict(0.5, 1.0), verdict(0.0, 3.0)], [Some(Verdict::Inconclusive); 2]);
    assert_eq!(verdict(f64::NAN, 1.5), None);
    assert!(Claim::paper("", "", Estimate::exact(1.0)).verdict().is_err());
}
