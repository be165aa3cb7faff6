//! Runs experiments from their options to their files.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, FromArgMatches};
use itertools::Itertools;
use rayon::prelude::*;
use rflab_core::progress::Stage;

use crate::checkpoint::Checkpoint;
use crate::claims_table::ClaimRow;
use crate::lab::Findings;
use crate::process::{Pool, Status, ending_at_time_limit, say};
use crate::render::{Inputs, render};
use crate::report::Outline;
use crate::settings::Overrides;
use crate::store::Store;
use crate::trials::{Runner, Shard, until_shard_is_done};
use crate::{Experiment, Lab, Profile, files, watch};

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
    /// Replace results of the full profile by those of a smaller one
    #[arg(long)]
    force: bool,
    /// Only check the names, the settings and the folder
    #[arg(long)]
    dry_run: bool,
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
    let names: Vec<&str> = experiments.iter().map(|each| each.name).collect();
    let pngs = options.check_folder(outline, &names)?;
    if options.dry_run {
        return Ok(Status::Done);
    }

    let program =
        std::env::current_exe().and_then(std::fs::read).context("cannot read this program's file")?;
    let (program, progress) = (files::sha256(&program), Arc::new(Stage::new("trials", 0)));
    let ended = AtomicUsize::new(0);
    let session = Session { outline, options, program, progress };
    let one = |((each, settings), &png): ((&&Experiment, _), _)| {
        let outcome = session.run(each, settings, png).context(each.name);
        let ended = ended.fetch_add(1, Ordering::Relaxed) + 1;
        session.progress.describe(format!("{ended} of {} experiments done", experiments.len()));
        outcome
    };
    let remark = "finished experiments and trials are saved, and the same command goes on from there";
    let outcomes: Vec<Result<bool>> = ending_at_time_limit(remark, || {
        experiments.par_iter().zip(&settings).zip(&pngs).with_max_len(1).map(one).collect()
    });
    let as_expected = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
    if options.shard.is_none() {
        for (name, settings) in names.iter().zip(&settings) {
            Checkpoint::clear(&options.out, name, &session.key(settings));
        }
    }
    Ok(if as_expected.contains(&false) { Status::Differs } else { Status::Done })
}

impl Options {
    /// Refuses a folder that these experiments could not be stored in. Tells of each whether to draw PNGs:
    /// those of an earlier run are drawn again, so that none is lost or left out of date.
    fn check_folder(&self, outline: &Outline, names: &[&str]) -> Result<Vec<bool>> {
        ensure!(
            !files::is_standard_stream(&self.out),
            "--out must name a folder here, and - is standard output"
        );
        let store = Store::open(&self.out, outline)?;
        names.iter().try_for_each(|name| self.check_profile(&store, name))?;
        store.check(names, self.png)?;
        let is_larger = |stored: Profile| stored as u8 > self.profile as u8;
        let larger = names.iter().filter_map(|name| store.profile(name).filter(|&stored| is_larger(stored)));
        for (profile, count) in
            larger.map(Profile::name).sorted().dedup_with_count().map(|(n, name)| (name, n))
        {
            let (own, out) = (self.profile.name(), self.out.display());
            say(format_args!(
                "note: {own} results will replace the {profile} ones of {count} of the experiments in {out}"
            ));
        }
        Ok(names.iter().map(|name| self.png || store.has_png(name)).collect())
    }

    fn check_profile(&self, store: &Store, name: &str) -> Result<()> {
        ensure!(
            self.force || self.profile == Profile::Full || store.profile(name) != Some(Profile::Full),
            "{} holds full results of {name}; choose another --out, or add --force to replace them by {} ones",
            self.out.display(),
            self.profile.name()
        );
        Ok(())
    }
}

struct Session<'a> {
    outline: &'a Outline,
    options: &'a Options,
    /// The hash of this program's file.
    program: String,
    progress: Arc<Stage>,
}

impl Session<'_> {
    /// The key of an experiment's checkpoints.
    fn key(&self, settings: &toml::Table) -> String {
        let Options { profile, seed, .. } = self.options;
        files::sha256(format!("{} {} {seed} {settings}", self.program, profile.name()).as_bytes())
    }

    /// Runs and stores one experiment, and tells whether every verdict is the expected one.
    fn run(&self, experiment: &Experiment, settings: &toml::Table, png: bool) -> Result<bool> {
        let (&Options { profile, seed, shard, ref out, .. }, name) = (self.options, experiment.name);
        let started = Instant::now();
        let checkpoint = Checkpoint::open(out, name, &self.key(settings))?;
        let progress = self.progress.clone();
        let runner = Runner { experiment: name, seed, shard, checkpoint, progress, dealt: 0 };
        let statement = self.outline.first_statement(name).into();
        let mut lab = Lab { profile, runner, statement, findings: Findings::default() };
        until_shard_is_done(|| experiment.steps.run(settings, &mut lab))?;
        if shard.is_some() {
            return Ok(true);
        }

        let inputs = Inputs { experiment, outline: self.outline, profile, seed, settings, png };
        let (run, files, claims) = render(&inputs, lab.findings)?;
        watch::uninterrupted(|| {
            // Another run may have written here since this one began.
            let store = Store::open(out, self.outline)?;
            self.options.check_profile(&store, name)?;
            store.publish(run, files)
        })?;

        let surprises: Vec<_> = claims.iter().filter(|claim| !claim.is_as_expected()).collect();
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
        Ok(surprises.is_empty())
    }
}
