//! Digits that two resolutions agree on. Every decision to stop refining is taken here.

use rflab_core::Wide;
use rflab_core::progress::{Stage, time_is_up};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};
use crate::galerkin::Arithmetic;

/// The most digits that are ever claimed.
pub const MAX_DIGITS: usize = 12;
/// The levels of resolution that are tried.
const LEVELS: usize = 9;
/// A level at least halves the error, so the change would bound it. This allows for less.
const SAFETY: f64 = 2.0;

/// A value with an estimate of its relative error, which is 1 if no digit is known.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confirmed {
    /// The value at the finest resolution.
    pub value: Wide,
    /// Twice its distance from the value at the resolution before, plus the errors that both share.
    pub error: f64,
}

impl Confirmed {
    /// A value of which no digit is known.
    pub const UNKNOWN: Self = Self { value: Wide::ZERO, error: 1.0 };

    pub(crate) fn new(value: Wide, error: f64) -> Self {
        if value.is_finite() { Self { value, error: error.min(1.0) } } else { Self::UNKNOWN }
    }

    /// The significant digits that are right, the last to one unit; [`MAX_DIGITS`] at most.
    pub fn digits(&self) -> usize {
        ((-(2.0 * self.error).log10()) as usize).min(MAX_DIGITS)
    }
}

pub(crate) fn check_digits(digits: usize) -> Result<()> {
    require((1..=MAX_DIGITS).contains(&digits), "digits", digits as f64, format!("from 1 to {MAX_DIGITS}"))
}

/// How the results of one level relate.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Results {
    /// Each has its own error.
    Separate,
    /// Errors grow along the list, so one that is smaller than those before it is luck.
    Ordered,
}

/// Refines in each arithmetic in turn until the digits are confirmed, and gives the best outcome.
///
/// `solve` gives the results of a level, with the errors that a comparison of levels would not show,
/// or `None` if that level is past the limits. `job` names the work for the message if all are.
pub(crate) fn confirm(
    job: &str,
    arithmetics: &[Arithmetic],
    (digits, kind): (usize, Results),
    solve: impl Fn(Arithmetic, usize) -> Result<Option<Vec<Confirmed>>>,
) -> Result<Vec<Confirmed>> {
    let score =
        |results: &[Confirmed]| results.iter().map(|result| result.digits().min(digits)).sum::<usize>();
    let mut best: Option<Vec<Confirmed>> = None;
    let stage = Stage::new("comparisons of resolutions", 0);
    for &arithmetic in arithmetics {
        let outcome = refine(digits, kind, &stage, |level| {
            // A level that the time limit cut short may be wrong, and counts as past the limits.
            let results = (!time_is_up()).then(|| solve(arithmetic, level));
            results.filter(|_| !time_is_up()).unwrap_or(Ok(None))
        })?;
        best = best.into_iter().chain(outcome).max_by_key(|results| score(results));
        if best.as_ref().is_some_and(|results| score(results) == digits * results.len()) {
            break;
        }
    }
    best.ok_or_else(|| {
        if time_is_up() {
            Error::OutOfTime(job.into())
        } else {
            Error::TooLarge(format!("{job} would take more time and memory than the limits allow"))
        }
    })
}

fn refine(
    digits: usize,
    kind: Results,
    stage: &Stage,
    solve: impl Fn(usize) -> Result<Option<Vec<Confirmed>>>,
) -> Result<Option<Vec<Confirmed>>> {
    // The finer of the first two comes first, so that a job past the limits is refused at once.
    let Some(mut fine) = solve(1)? else { return Ok(None) };
    let Some(mut coarse) = solve(0)? else { return Ok(None) };
    let (mut last_change, mut stalls) = (f64::INFINITY, 0);
    for level in 2.. {
        let distance = |(old, new): (&Confirmed, &Confirmed)| SAFETY * old.value.relative_distance(new.value);
        let mut changes: Vec<f64> = coarse.iter().zip(&fine).map(|pair| distance(pair).min(1.0)).collect();
        for index in (1..changes.len()).filter(|_| kind == Results::Ordered) {
            changes[index] = changes[index].max(changes[index - 1]);
        }
        let pairs = || fine.iter().zip(&changes);
        let results: Vec<_> =
            pairs().map(|(new, change)| Confirmed::new(new.value, new.error + change)).collect();
        let least = results.iter().map(Confirmed::digits).min().unwrap_or(0);
        stage.advance(1);
        stage.describe(format!("{} of {digits} digits", least.min(digits)));

        // Refining helps only those whose error is mostly the change, and only while that falls.
        let open = pairs()
            .zip(&results)
            .filter(|((new, change), result)| result.digits() < digits && **change > new.error);
        let change = open.fold(0.0, |most: f64, ((_, &change), _)| most.max(change));
        stalls = if change < 1e-4 && change > 0.6 * last_change { stalls + 1 } else { 0 };
        let next = if change == 0.0 || stalls == 2 || level == LEVELS { None } else { solve(level)? };
        let Some(next) = next else { return Ok(Some(results)) };
        (coarse, fine, last_change) = (fine, next, change);
    }
    unreachable!("the last level returns")
}
