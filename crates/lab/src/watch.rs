//! The thread that watches a command: it shows how far the work is, and keeps the time limit.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use rflab_core::progress::{self, Progress};

use crate::process::{Status, say};

/// The time between two frames of the bar. Work that ends sooner shows none.
const FRAME: Duration = Duration::from_millis(200);
/// The time between two lines, where standard error is no terminal.
const LINE: Duration = Duration::from_secs(10);

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);
static WRITING: Mutex<()> = Mutex::new(());
static ENDING: Mutex<Option<Ending>> = Mutex::new(None);

/// How the time limit ends the process.
#[derive(Clone, Copy)]
struct Ending {
    remark: &'static str,
    /// Whether it does so only until the work has a result.
    is_until_first_step: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work`, during which the time limit ends the process with this remark and status 3.
///
/// It is for work that has no partial result, or that saves its results as it goes. Such work is never
/// told that its time is up.
pub fn ending_at_time_limit<T>(remark: &'static str, work: impl FnOnce() -> T) -> T {
    with_ending(Ending { remark, is_until_first_step: false }, work)
}

/// Runs `work`, whose outermost stage counts its results. Before the first there is nothing to wait for,
/// so the time limit ends the process. After it, the work is told that its time is up.
pub fn ending_before_first_result<T>(work: impl FnOnce() -> T) -> T {
    with_ending(Ending { remark: "there is no result yet", is_until_first_step: true }, work)
}

fn with_ending<T>(ending: Ending, work: impl FnOnce() -> T) -> T {
    *lock(&ENDING) = Some(ending);
    if !ending.is_until_first_step && progress::time_is_up() {
        call_time(true);
    }
    let result = work();
    *lock(&ENDING) = None;
    result
}

/// Runs `write`, which the time limit does not interrupt.
pub(crate) fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
    let _turn = lock(&WRITING);
    write()
}

/// Runs `write` with the bar off the screen.
pub(crate) fn without_bar<T>(write: impl FnOnce() -> T) -> T {
    let mut bar = lock(&BAR);
    bar.take().inspect(ProgressBar::finish_and_clear);
    write()
}

/// Runs `work`, and watches it.
pub(crate) fn during<T>(limit: Option<Duration>, work: impl FnOnce() -> T) -> T {
    let (start, limit) = (Instant::now(), limit.unwrap_or(Duration::MAX));
    progress::set_time_is_up(limit.is_zero());
    let (working, ended) = mpsc::channel::<()>();
    let watch = move || {
        let (mut next_line, mut is_up) = (LINE, limit.is_zero());
        let pause = |is_up| if is_up { FRAME } else { FRAME.min(limit.saturating_sub(start.elapsed())) };
        while ended.recv_timeout(pause(is_up)) == Err(RecvTimeoutError::Timeout) {
            let elapsed = start.elapsed();
            if elapsed >= limit {
                call_time(is_up);
                is_up = true;
            }
            let stages = progress::stages();
            if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
                draw(&stages, elapsed);
            } else if elapsed >= next_line && !stages.is_empty() {
                say(summary(&stages, elapsed));
                next_line = elapsed + LINE;
            }
        }
        without_bar(|| ());
    };
    std::thread::scope(|scope| {
        let _working = working;
        scope.spawn(watch);
        work()
    })
}

fn call_time(again: bool) {
    let ending = lock(&ENDING);
    let has_no_result = || progress::stages().first().is_some_and(|stage| stage.done == 0);
    if let Some(Ending { remark, .. }) =
        ending.filter(|ending| !ending.is_until_first_step || has_no_result())
    {
        uninterrupted(|| {
            say(format_args!("warning: the time limit was reached; {remark}"));
            std::process::exit(Status::Inaccurate as i32)
        })
    } else if !again {
        progress::set_time_is_up(true);
    }
}

/// The oldest stage, which is the whole work, and the newest, which is what it does now.
fn summary(stages: &[Progress], elapsed: Duration) -> String {
    let shown = stages.iter().take(1).chain(stages.iter().skip(1).next_back());
    let shown: Vec<String> = shown.map(Progress::to_string).collect();
    format!("{} s: {}", elapsed.as_secs(), shown.join(", "))
}

fn draw(stages: &[Progress], elapsed: Duration) {
    if stages.is_empty() {
        return without_bar(|| ());
    }
    let mut bar = lock(&BAR);
    let bar = bar.get_or_insert_with(ProgressBar::no_length);
    let counted = stages.iter().find(|stage| stage.steps > 0);
    let template = if counted.is_some() { "{spinner} {bar:20} {wide_msg}" } else { "{spinner} {wide_msg}" };
    bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
    if let Some(stage) = counted {
        bar.set_length(stage.steps as u64);
        bar.set_position(stage.done as u64);
    }
    bar.set_message(summary(stages, elapsed));
    bar.tick();
}
