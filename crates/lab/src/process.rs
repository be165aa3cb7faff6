//! What `rflab` and the experiments' binaries share: threads, messages and exit statuses.

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

/// How a command ended, if its input was good. An error ends it with status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Status 0.
    Done = 0,
    /// Status 1: a verdict is not the expected one, or results differ from those compared with.
    Differs = 1,
    /// Status 3: the accuracy asked for was not reached, and the best result was written.
    Inaccurate = 3,
}

/// The `--threads` option.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Pool {
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Pool {
    /// Runs a command on a pool of these threads, and turns its outcome into an exit status.
    pub fn run(self, command: impl FnOnce() -> Result<Status>) -> ExitCode {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        match builder.use_current_thread().build_global().map_err(Into::into).and_then(|()| command()) {
            Ok(status) => ExitCode::from(status as u8),
            Err(error) => {
                say(format_args!("error: {error:#}"));
                ExitCode::from(2)
            }
        }
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if nobody listens.
pub fn say(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(anyhow::Error::new(error).context("cannot write to standard output"))
        }
        _ => Ok(()),
    }
}

/// Runs `work` under a progress bar, which shows on a terminal only. `work` may set its length.
pub fn with_progress<T>(message: &str, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let style =
        ProgressStyle::with_template("{spinner} {elapsed:>4} {bar:30} {msg}").expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style).with_message(message.to_owned());
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    let result = work(&bar);
    bar.finish_and_clear();
    result
}
