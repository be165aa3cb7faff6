//! What `rflab` and the experiments' binaries share: threads, the time limit, messages and exit statuses.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use rflab_core::progress;

use crate::watch;
pub use crate::watch::{ending_at_time_limit, ending_before_first_result};

/// Just under the 32 MiB up to which glibc adapts.
const LARGE_BLOCK: usize = 31 << 20;

/// How a command ended, if its input was good. An error ends it with status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Status 0.
    Done = 0,
    /// Status 1: a verdict is not the expected one, or results differ from those compared with.
    Differs = 1,
    /// Status 3: the accuracy asked for was not reached, or time was up, and the best result was written.
    Inaccurate = 3,
}

/// The options `--threads` and `--time-limit`.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Pool {
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// End the work after about this long, with the best result so far and status 3
    #[arg(long, global = true, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
}

fn parse_seconds(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().filter(|&seconds: &f64| seconds >= 0.0);
    let seconds = seconds.context("give a number of seconds, such as 90 or 0.5")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

impl Pool {
    /// Runs a command on a pool of these threads, and turns its outcome into an exit status.
    pub fn run(self, command: impl FnOnce() -> Result<Status>) -> ExitCode {
        // Once glibc has freed so large a block, it keeps smaller ones for reuse: see M_MMAP_THRESHOLD in
        // mallopt(3). Otherwise each matrix of a loop gets new pages, which takes a twentieth of some runs.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(LARGE_BLOCK)));
        let builder = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        let pool = builder.use_current_thread().build_global().map_err(Into::into);
        let outcome = pool.and_then(|()| watch::during(self.time_limit, command));
        if let Err(error) = &outcome {
            say(format_args!("error: {error:#}"));
        }
        if progress::was_cut_short() {
            let result =
                if outcome.is_ok() { "this is the best result so far" } else { "there is no result yet" };
            say(format_args!("warning: the time limit was reached, and {result}"));
            return ExitCode::from(Status::Inaccurate as u8);
        }
        ExitCode::from(outcome.map_or(2, |status| status as u8))
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if nobody listens.
pub fn say(message: impl Display) {
    let _ = watch::without_bar(|| writeln!(std::io::stderr(), "{message}"));
}

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match watch::without_bar(|| stdout.write_all(bytes).and_then(|()| stdout.flush())) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write to standard output"))
        }
        _ => Ok(()),
    }
}
