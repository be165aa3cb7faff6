//! Runs experiments from their options to their files.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, FromArgMatches};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::checkpoint::Checkpoint;
use crate::manifest::{Contents, Files, Run, StoredFigure, StoredTable};
use crate::process::{Pool, Status, say, with_progress};
use crate::report::Outline;
use crate::settings::Overrides;
use crate::trials::{Shard, ShardDone};
use crate::{Experiment, Findings, Lab, Profile, Sheet, claim, files, store};

/// The options of `rflab reproduce` and of each experiment's binary.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// How large a run to make
    #[arg(long, value_enum, default_value = "standard", ignore_case = true)]
    profile: Profile,
    /// The seed of all random draws
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// A TOML file whose keys replace those of the built-in settings
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Write DIR/results/ and DIR/figures/
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// Write each figure as PNG too
    #[arg(long)]
    png: bool,
    /// Only run share I of N of the trials (from 0), into checkpoints; a run without this joins them
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<Shard>,
}

fn parse_shard(text: &str) -> Result<Shard> {
    let (index, count) = text.split_once('/').context("write it as I/N, such as 0/4")?;
    let shard = Shard { index: index.parse()?, count: count.parse()? };
    ensure!(shard.index < shard.count, "I counts from 0, and must be under N");
    Ok(shard)
}

/// The whole of an experiment's binary.
pub fn main(experiment: &Experiment, outline: &Outline) -> ExitCode {
    #[derive(clap::Parser)]
    #[command(version)]
    struct Arguments {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        pool: Pool,
    }
    let command = (Arguments::command().name(experiment.name).about(experiment.title()))
        .after_help(format!("Example:\n  {} --profile quick --out trial", experiment.name));
    let Arguments { options, pool } =
        Arguments::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit());
    pool.run(|| reproduce(&[experiment], outline, &options))
}

/// Runs experiments side by side, and stores each as it ends. One that fails does not stop the others.
pub fn reproduce(experiments: &[&Experiment], outline: &Outline, options: &Options) -> Result<Status> {
    let names: Vec<&str> = outline.experiments().chain(experiments.iter().map(|each| each.name)).collect();
    let overrides = options.settings.as_ref().map(|path| Overrides::read(path, &names)).transpose()?;
    let settings = overrides.unwrap_or_default().apply(experiments, options.profile)?;
    let program =
        std::env::current_exe().and_then(std::fs::read).context("cannot read this program's file")?;
    let program = files::sha256(&program);

    let outcomes: Vec<Result<bool>> = with_progress("trials", |progress| {
        progress.set_length(0);
        let session = Session { outline, options, program, progress, store: Mutex::new(()) };
        let one = |(each, settings): (&&Experiment, _)| session.run(each, settings).context(each.name);
        experiments.par_iter().zip(&settings).with_max_len(1).map(one).collect()
    });
    let as_expected = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
    if options.shard.is_none() {
        store::close(&options.out);
        experiments.iter().for_each(|each| Checkpoint::clear(&options.out, each.name));
    }
    Ok(if as_expected.contains(&false) { Status::Differs } else { Status::Done })
}

struct Session<'a> {
    outline: &'a Outline,
    options: &'a Options,
    program: String,
    progress: &'a ProgressBar,
    store: Mutex<()>,
}

impl Session<'_> {
    /// Runs and stores one experiment, and tells whether every verdict is the expected one.
    fn run(&self, experiment: &Experiment, settings: &toml::Table) -> Result<bool> {
        let (&Options { profile, seed, shard, ref out, .. }, name) = (self.options, experiment.name);
        let started = Instant::now();
        let key = files::sha256(format!("{} {} {seed} {settings}", self.program, profile.name()).as_bytes());
        let checkpoint = Checkpoint::open(out, name, &key)?;
        let progress = self.progress.clone();
        let lab = Lab { experiment: name, profile, seed, shard, checkpoint, progress, dealt: 0.into() };
        let findings = match experiment.steps.run(settings, &lab) {
            Err(error) if !error.is::<ShardDone>() => return Err(error),
            Ok(findings) if shard.is_none() => findings,
            _ => return Ok(true),
        };

        let (run, files) = self.render(experiment, settings, findings)?;
        let claims = Sheet::parse(&files[&format!("results/{name}/claims.csv")])?;
        let turn = self.store.lock();
        store::publish(out, self.outline, run, files)?;
        drop(turn);

        let surprises: Vec<_> = claims
            .rows
            .iter()
            .filter(|row| claims.cell(row, "verdict") != claims.cell(row, "expected"))
            .collect();
        self.progress.suspend(|| {
            let (count, seconds) = (claims.rows.len(), started.elapsed().as_secs_f64());
            say(format_args!(
                "{name}: {} of {count} verdicts as expected, {seconds:.1} s",
                count - surprises.len()
            ));
            for row in &surprises {
                let [claim, verdict, expected, low, high, least, most] = [
                    "claim",
                    "verdict",
                    "expected",
                    "measured_low",
                    "measured_high",
                    "allowed_low",
                    "allowed_high",
                ]
                .map(|column| claims.cell(row, column));
                say(format_args!(
                    "  {claim} is {verdict}, not {expected}: measured [{low}, {high}], allowed [{least}, \
                     {most}]"
                ));
            }
        });
        Ok(surprises.is_empty())
    }

    fn render(
        &self,
        experiment: &Experiment,
        settings: &toml::Table,
        findings: Findings,
    ) -> Result<(Run, Files)> {
        let (&Options { profile, seed, png, .. }, name) = (self.options, experiment.name);
        let (mut files, mut tables, mut figures) = (Files::new(), Vec::new(), Vec::new());
        for table in findings.tables.into_iter().chain([claim::table(&findings.claims, name, profile, seed)?])
        {
            let file = format!("results/{name}/{}.csv", table.name);
            ensure!(
                files.insert(file.clone(), table.csv()?).is_none(),
                "two tables are named {}",
                table.name
            );
            tables.push(StoredTable { file, meaning: table.meaning, columns: table.columns });
        }
        for each in findings.figures {
            let stem = format!("figures/{name}{}", each.suffix);
            let file = format!("{stem}.svg");
            ensure!(
                files.insert(file.clone(), each.figure.svg()?.into()).is_none(),
                "two figures are named {stem}"
            );
            if png {
                files.insert(format!("{stem}.png"), each.figure.png()?);
            }
            figures.push(StoredFigure { file, caption: each.caption });
        }
        let run = Run {
            experiment: name.into(),
            title: experiment.title(),
            description: experiment.description(),
            module: experiment.module.into(),
            program_version: env!("CARGO_PKG_VERSION").into(),
            profile,
            seed,
            settings: serde_json::to_value(settings)?,
            headlines: findings.headlines,
            remarks: findings.remarks,
            figures,
            contents: Contents::new(tables, &files),
        };
        Ok((run, files))
    }
}
