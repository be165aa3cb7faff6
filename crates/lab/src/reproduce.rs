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
use crate::claims_table::ClaimRow;
use crate::lab::Findings;
use crate::process::{Pool, Status, say, with_progress};
use crate::render::{Inputs, render};
use crate::report::Outline;
use crate::settings::Overrides;
use crate::trials::{Runner, Shard, until_shard_is_done};
use crate::{Experiment, Lab, Profile, files, store};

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
        let runner = Runner { experiment: name, seed, shard, checkpoint, progress, dealt: 0 };
        let statement = self.outline.first_statement(name).into();
        let mut lab = Lab { profile, runner, statement, findings: Findings::default() };
        until_shard_is_done(|| experiment.steps.run(settings, &mut lab))?;
        if shard.is_some() {
            return Ok(true);
        }

        let inputs =
            Inputs { experiment, outline: self.outline, profile, seed, settings, png: self.options.png };
        let (run, files, claims) = render(&inputs, lab.findings)?;
        let turn = self.store.lock();
        store::publish(out, self.outline, run, files)?;
        drop(turn);

        let surprises: Vec<_> = claims.iter().filter(|claim| !claim.is_as_expected()).collect();
        self.progress.suspend(|| {
            let (count, seconds) = (claims.len(), started.elapsed().as_secs_f64());
            say(format_args!(
                "{name}: {} of {count} verdicts as expected, {seconds:.1} s",
                count - surprises.len()
            ));
            for ClaimRow {
                claim,
                verdict,
                expected,
                measured_low,
                measured_high,
                allowed_low,
                allowed_high,
                ..
            } in &surprises
            {
                say(format_args!(
                    "  {claim} is {verdict}, but expected {expected}: measured [{measured_low}, \
                     {measured_high}], allowed [{allowed_low}, {allowed_high}]"
                ));
            }
        });
        Ok(surprises.is_empty())
    }
}
