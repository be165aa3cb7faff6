//! The middle step of an experiment: independent trials, on threads, with checkpoints and shards.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use rayon::prelude::*;
use rflab_core::random::Stream;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Profile;
use crate::checkpoint::Checkpoint;

/// One of `count` processes that share the trials of a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

/// What ends a shard's run when it reaches the reduction, which needs the other shards' records.
#[derive(Debug)]
pub(crate) struct ShardDone;

impl std::fmt::Display for ShardDone {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "other shards have trials left")
    }
}

impl std::error::Error for ShardDone {}

/// What an experiment is given to run its trials with.
pub struct Lab {
    pub(crate) experiment: &'static str,
    pub(crate) profile: Profile,
    pub(crate) seed: u64,
    pub(crate) shard: Option<Shard>,
    pub(crate) checkpoint: Checkpoint,
    pub(crate) progress: ProgressBar,
    /// Trials met so far, so that small batches are still dealt evenly among shards.
    pub(crate) dealt: AtomicUsize,
}

impl Lab {
    /// The profile. A claim that `Quick`'s sizes cannot decide is left out of it.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// Runs `trial` once for each case and each of `seeds` repetitions, each on one thread.
    ///
    /// A trial's stream comes from the seed, the experiment, `batch`, the case as JSON and the
    /// repetition. So a case is small, and prepared data are captured, or skipped by serde. A record
    /// is small too, and finite. Start every batch before asking any for its [`Trials::records`]: a
    /// shard stops at the first that it asks for.
    pub fn trials<Case: Serialize + Sync, Record: Serialize>(
        &self,
        batch: &str,
        cases: &[Case],
        seeds: usize,
        trial: impl Fn(&Case, &mut Stream) -> Result<Record> + Sync,
    ) -> Trials<Record> {
        let keys: serde_json::Result<Vec<String>> = cases.iter().map(serde_json::to_string).collect();
        let erased =
            |case: usize, stream: &mut Stream| Ok(serde_json::to_value(trial(&cases[case], stream)?)?);
        let values = keys.map_err(Into::into).and_then(|keys| self.run(batch, &keys, seeds, &erased));
        Trials { values, seeds, record: PhantomData }
    }

    /// Runs `work` once for each case, like [`Lab::trials`], where nothing is random.
    pub fn each<Case: Serialize + Sync, Record: Serialize>(
        &self,
        batch: &str,
        cases: &[Case],
        work: impl Fn(&Case) -> Result<Record> + Sync,
    ) -> Trials<Record> {
        self.trials(batch, cases, 1, |case, _| work(case))
    }

    fn run(
        &self,
        batch: &str,
        cases: &[String],
        seeds: usize,
        trial: &(dyn Fn(usize, &mut Stream) -> Result<Value> + Sync),
    ) -> Result<Vec<Value>> {
        anyhow::ensure!(seeds > 0, "the trials of {batch} need at least one seed");
        let count = cases.len() * seeds;
        let first = self.dealt.fetch_add(count, Ordering::Relaxed);
        self.progress.inc_length(count as u64);
        let one = |place: usize| -> Result<Option<Value>> {
            let key = format!("{batch} {} {}", cases[place / seeds], place % seeds);
            if let Some(record) = self.checkpoint.finished(&key) {
                return Ok(Some(record.clone()));
            }
            if self.shard.is_some_and(|shard| (first + place) % shard.count != shard.index) {
                return Ok(None);
            }
            let record = trial(place / seeds, &mut Stream::new(self.seed, &[self.experiment, &key]))
                .with_context(|| format!("trial {key}"))?;
            self.checkpoint.save(&key, &record)?;
            Ok(Some(record))
        };
        let outcomes: Vec<_> =
            (0..count).into_par_iter().with_max_len(1).map(one).inspect(|_| self.progress.inc(1)).collect();
        let records: Option<Vec<Value>> =
            outcomes.into_iter().collect::<Result<Vec<_>>>()?.into_iter().collect();
        records.filter(|_| self.shard.is_none()).ok_or_else(|| ShardDone.into())
    }
}

/// The outcome of a batch of trials.
#[must_use]
pub struct Trials<Record> {
    values: Result<Vec<Value>>,
    seeds: usize,
    record: PhantomData<Record>,
}

impl<Record: DeserializeOwned> Trials<Record> {
    /// The records, by case and then by repetition.
    pub fn records(self) -> Result<Vec<Vec<Record>>> {
        let seeds = self.seeds;
        let mut records = self.flat()?.into_iter();
        Ok((0..records.len() / seeds).map(|_| records.by_ref().take(seeds).collect()).collect())
    }

    /// The records in one list: after [`Lab::each`], one for each case.
    pub fn flat(self) -> Result<Vec<Record>> {
        // Fresh records pass through JSON too, so that a resumed run cannot differ from an unbroken one.
        let records = self.values?.into_iter().map(serde_json::from_value).collect::<Result<_, _>>();
        records.context("a trial gave a number that is not finite")
    }
}
