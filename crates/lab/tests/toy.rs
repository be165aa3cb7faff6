//! A toy experiment, whose trials count themselves, through the whole of `reproduce`.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Parser;
use rflab_core::Wide;
use rflab_lab::prelude::*;
use rflab_lab::process::Status;
use rflab_lab::report::Coverage::{By, Untested};
use rflab_lab::report::{Outline, Paper};
use rflab_lab::{Options, Sheet};

experiment!("toy", "toy");

const OUTLINE: Outline = Outline {
    papers: &[Paper {
        name: "TOY",
        citation: "",
        statements: &[
            ("Sharp", By("toy")),
            ("Loose", By("toy")),
            ("False", By("toy")),
            ("Open", By("toy")),
            ("Quoted", Untested("It is quoted.")),
        ],
        studies: &[],
    }],
    notation: "",
    tables: &[],
    figures: &[],
};

static TRIALS_RUN: AtomicUsize = AtomicUsize::new(0);

#[derive(Deserialize)]
struct Settings {
    seeds: usize,
    scale: f64,
}

#[derive(Record)]
struct Case {
    /// Where the draws start.
    least: f64,
}

/// One row for each draw.
#[derive(Record, Serialize, Deserialize)]
struct Draw {
    /// Uniform on an interval of length 1.
    #[column(decimals = 3)]
    value: f64,
}

/// One row.
#[derive(Record)]
struct Numbers {
    /// Digits.
    #[column(digits = 3)]
    digits: f64,
    /// Decimals.
    #[column(decimals = 2)]
    decimals: f64,
    /// Near the noise.
    #[column(digits = 6, floor = 1e-15)]
    noisy: f64,
    /// Beyond doubles.
    #[column(digits = 4)]
    tiny: Wide,
    /// Not measured.
    #[column(digits = 2)]
    absent: Option<Estimate>,
}

fn run(&Settings { seeds, scale }: &Settings, lab: &mut Lab) -> Result<()> {
    let draw = |case: &Case, stream: &mut Stream| {
        TRIALS_RUN.fetch_add(1, Ordering::Relaxed);
        Ok([Draw { value: case.least + stream.uniform() }])
    };
    let draws = lab.trials("draws", [Case { least: 0.0 }], seeds, draw)?;
    let shifted = lab.trials("shifted", [0.0, 1.0].map(|least| Case { least }), seeds / 2, draw)?;
    let tiny = Wide::new(1.0, -2000);
    let numbers =
        Numbers { digits: 12345.0 / scale, decimals: -0.001, noisy: 1.23456e-13, tiny, absent: None };
    lab.table("numbers", [numbers]);

    let mean = draws.bootstrap(|rows| rflab_core::statistics::mean(&rows.values(|row| row.value)));
    lab.paper("mean", "", mean).near(0.5 * scale, 0.4).stand_in("a shift", mean.map(|x| x + 1.0));
    lab.paper("later", "", Estimate::exact(f64::NAN)).at_most(1.0).needs(rflab_lab::Profile::Full);
    lab.summary("The mean is a half.");
    lab.about("Loose");
    lab.paper("loose", "", draws.every(|row| row.value)).at_most(100.0).bound();
    lab.about("False");
    lab.paper("close", "", Estimate::exact(1.000_000_2)).at_most(1.0).expecting(Verdict::Refuted);
    // Pooled, this chance would be a half.
    lab.paper("chance", "", shifted.probability(|row| row.value > 1.0))
        .at_most(0.7)
        .expecting(Verdict::Refuted);
    lab.about("Open");
    lab.paper("open", "", mean).at_most(mean.value).may_be_inconclusive();
    lab.sharper("ours", "", mean).at_most(1.0).bound();
    Ok(())
}

fn reproduce(out: &Path, arguments: &[&str]) -> (Result<Status>, usize) {
    #[derive(Parser)]
    struct Arguments {
        #[command(flatten)]
        options: Options,
    }
    let options =
        Arguments::parse_from([&["toy", "--out", out.to_str().unwrap()], arguments].concat()).options;
    let status = rflab_lab::reproduce(&[&EXPERIMENT], &OUTLINE, &options);
    (status, TRIALS_RUN.swap(0, Ordering::Relaxed))
}

#[test]
fn finished_trials_are_reused_and_numbers_are_printed_as_far_as_they_hold() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path();
    assert_eq!(reproduce(out, &["--shard", "1/4"]).1, 20);
    assert_eq!(reproduce(out, &["--shard", "1/4", "--seed", "2"]).1, 20);
    let (status, trials) = reproduce(out, &[]);
    assert_eq!((status.unwrap(), trials), (Status::Done, 60));
    // That run cleared its own checkpoints, and left those of the other seed.
    assert_eq!(reproduce(out, &["--shard", "1/4"]).1, 20);
    assert_eq!(reproduce(out, &["--shard", "1/4", "--seed", "2"]).1, 0);

    let numbers = Sheet::read(&out.join("results/toy/numbers.csv")).unwrap();
    assert_eq!(numbers.rows, [["1.23e4", "0.00", "1.23e-13", "8.710e-603", "-602.060", "", "", ""]]);
    let claims = Sheet::read(&out.join("results/claims.csv")).unwrap();
    let column = |sheet: &Sheet, name| sheet.rows.iter().map(|row| sheet.cell(row, name)).join(" ");
    assert_eq!(column(&claims, "claim"), "mean loose close chance open ours");
    assert_eq!(claims.cell(&claims.rows[2], "measured_low"), "1.0000002");
    assert_eq!(column(&claims, "informative"), "true false    true");
    assert_eq!(column(&claims, "cases_refuted"), "0 0 1 1 0 0");
    let statements = Sheet::read(&out.join("results/statements.csv")).unwrap();
    assert_eq!(column(&statements, "finding"), "supported consistent false-as-printed undecided not-tested");
    assert_eq!(statements.cell(&statements.rows[0], "summary"), "The mean is a half.");
    let shifted = Sheet::read(&out.join("results/toy/shifted.csv")).unwrap();
    assert_eq!((shifted.header.join(" "), shifted.rows.len()), ("least repetition value".into(), 40));

    let with_scale = |scale: f64| {
        let settings = out.join("settings.toml");
        std::fs::write(&settings, format!("scale = {scale:?}")).unwrap();
        reproduce(out, &["--settings", settings.to_str().unwrap()]).0
    };
    assert_eq!(with_scale(10.0).unwrap(), Status::Differs);
    for page in ["results/statements.csv", "results/toy/README.md"] {
        let text = std::fs::read_to_string(out.join(page)).unwrap();
        assert!(text.contains("not the expected one") && !text.contains("The mean is a half"));
    }
    let error = with_scale(0.0).unwrap_err();
    assert!(format!("{error:#}").contains("row 1, column digits: the measurement is not a finite number"));
}
