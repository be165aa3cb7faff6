//! Independent trials, on threads, with checkpoints and shards.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use rflab_core::progress::Stage;
use rflab_core::random::Stream;
use serde_json::Value;

use crate::checkpoint::Checkpoint;

/// One of `count` processes that share the trials of a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

/// What unwinds a shard's experiment.
struct ShardDone;

/// Ends a shard's work on an experiment, when that first reads rows which other shards compute.
/// Unwinding prints nothing, and spares each reduction a `Result` that only a shard would need.
pub(crate) fn leave_shard() -> ! {
    panic::resume_unwind(Box::new(ShardDone))
}

/// Runs an experiment to its end, or until it leaves its shard.
pub(crate) fn until_shard_is_done(experiment: impl FnOnce() -> Result<()>) -> Result<()> {
    panic::catch_unwind(AssertUnwindSafe(experiment))
        .unwrap_or_else(|cause| if cause.is::<ShardDone>() { Ok(()) } else { panic::resume_unwind(cause) })
}

/// Runs the trials of one experiment.
pub(crate) struct Runner {
    pub experiment: &'static str,
    pub seed: u64,
    pub shard: Option<Shard>,
    pub checkpoint: Checkpoint,
    pub progress: Arc<Stage>,
    /// Trials met so far, so that small tables are still dealt evenly among shards.
    pub dealt: usize,
}

impl Runner {
    /// Each trial's records, by case and then by repetition; `None` if some are another shard's.
    ///
    /// A trial's stream comes from the seed, the experiment, the table, the case and the repetition.
    pub fn run(
        &mut self,
        table: &str,
        cases: &[String],
        seeds: usize,
        trial: &(dyn Fn(usize, &mut Stream) -> Result<Value> + Sync),
    ) -> Result<Option<Vec<Value>>> {
        ensure!(seeds > 0, "the trials of {table} need at least one seed");
        let repeated = cases.iter().duplicates().join("; ");
        ensure!(repeated.is_empty(), "the settings give {table} a case twice: {repeated}");
        let (first, count) = (self.dealt, cases.len() * seeds);
        self.dealt += count;
        self.progress.add_steps(count);
        let one = |place: usize| -> Result<Option<Value>> {
            let key = format!("{table} ({}) {}", cases[place / seeds], place % seeds);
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
        let outcomes: Vec<_> = (0..count)
            .into_par_iter()
            .with_max_len(1)
            .map(one)
            .inspect(|_| self.progress.advance(1))
            .collect();
        Ok(outcomes.into_iter().collect::<Result<Vec<_>>>()?.into_iter().collect())
    }
}
