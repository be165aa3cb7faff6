//! How far long work has come, and whether its time is up.
//!
//! Work keeps a [`Stage`] alive while it runs, and asks [`time_is_up`] between its steps. Nothing is
//! printed here and no clock is read: a program shows [`stages`], and calls [`set_time_is_up`].
//! The state is the whole process's.
//!
//! ```
//! use rflab_core::progress::{self, Stage};
//!
//! let stage = Stage::new("terms", 100);
//! let mut sum = 0.0;
//! for n in (1..=100).take_while(|_| !progress::time_is_up()) {
//!     sum += 1.0 / f64::from(n);
//!     stage.advance(1);
//! }
//! stage.describe(format!("sum {sum:.2}"));
//! assert_eq!(progress::stages()[0].to_string(), "terms 100/100 (sum 5.19)");
//! ```

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

static TIME_IS_UP: AtomicBool = AtomicBool::new(false);
static CUT_SHORT: AtomicBool = AtomicBool::new(false);
static STAGES_BEGUN: AtomicU64 = AtomicU64::new(0);
static RUNNING: Mutex<BTreeMap<u64, Progress>> = Mutex::new(BTreeMap::new());

/// Whether to stop, with the best result so far. Ask only where the work would otherwise go on.
pub fn time_is_up() -> bool {
    let is_up = TIME_IS_UP.load(Relaxed);
    if is_up {
        CUT_SHORT.store(true, Relaxed);
    }
    is_up
}

/// Tells all work to stop, or lets it run again.
pub fn set_time_is_up(is_up: bool) {
    CUT_SHORT.store(false, Relaxed);
    TIME_IS_UP.store(is_up, Relaxed);
}

/// Whether some work has asked, and learnt that its time is up.
pub fn was_cut_short() -> bool {
    CUT_SHORT.load(Relaxed)
}

/// The stages that are running, the oldest first.
pub fn stages() -> Vec<Progress> {
    running().values().cloned().collect()
}

fn running() -> MutexGuard<'static, BTreeMap<u64, Progress>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How far one stage is.
#[derive(Clone, Debug)]
pub struct Progress {
    /// What the steps are.
    pub name: &'static str,
    /// The steps taken.
    pub done: usize,
    /// The steps expected, or 0 if that is not known.
    pub steps: usize,
    /// What has been reached, in a few words.
    pub detail: String,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.done, self.steps) {
            (0, 0) => write!(f, "{}", self.name),
            (done, 0) => write!(f, "{} {done}", self.name),
            (done, steps) => write!(f, "{} {done}/{steps}", self.name),
        }?;
        if self.detail.is_empty() { Ok(()) } else { write!(f, " ({})", self.detail) }
    }
}

/// A piece of work, which is among the [`stages`] until it is dropped.
///
/// Each call takes a lock, so a step should last some microseconds at least.
#[derive(Debug)]
#[must_use = "a stage ends when it is dropped"]
pub struct Stage(u64);

impl Stage {
    /// Begins a stage of this many steps; 0 if their number is not known.
    pub fn new(name: &'static str, steps: usize) -> Self {
        let number = STAGES_BEGUN.fetch_add(1, Relaxed);
        running().insert(number, Progress { name, done: 0, steps, detail: String::new() });
        Self(number)
    }

    /// Counts steps as taken.
    pub fn advance(&self, steps: usize) {
        running().entry(self.0).and_modify(|progress| progress.done += steps);
    }

    /// Expects this many more steps.
    pub fn add_steps(&self, steps: usize) {
        running().entry(self.0).and_modify(|progress| progress.steps += steps);
    }

    /// Says what has been reached, such as the present error.
    pub fn describe(&self, detail: impl Into<String>) {
        let detail = detail.into();
        running().entry(self.0).and_modify(|progress| progress.detail = detail);
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        running().remove(&self.0);
    }
}
