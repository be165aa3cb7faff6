//! Further tries at looser tolerances, so that a tighter one gives no worse a result.
//!
//! A tight tolerance spends the features on weak features, high degrees and thin patches. It may then meet a limit, or
//! rounding, before it has the digits that a looser one would give.

use rflab_core::progress::time_is_up;
use rflab_problem::Problem;

use crate::options::Options;
use crate::outcome::{Accuracy, Error, LOOSEST, Limit, Shortfall};

/// The tolerances of further tries lie this factor apart: after a stall, and after a size limit, where each takes long.
/// With a larger one, a looser tolerance may give that much better a result; with a smaller one, more are tried.
const STEPS: [f64; 2] = [3.0, 10.0];
/// The tries in a row that may fail: on a line, where they are cheap, and elsewhere. Near rounding, one tolerance may be
/// missed and a tighter one reached. More only take longer.
const MISSES: [usize; 2] = [3, 1];

/// Runs at the tolerance. If that falls short, looser ones are tried for as long as they are reached. The best result is
/// kept, with the first one's reason.
pub fn best_of<T>(
    problem: &Problem,
    options: &Options,
    mut run: impl FnMut(&Options) -> Result<T, Error>,
    accuracy: fn(&mut T) -> &mut Accuracy,
) -> Result<T, Error> {
    let (mut best, dim) = (run(options)?, problem.domain.dim());
    let Accuracy { estimate: mut least, shortfall, .. } = *accuracy(&mut best);
    let step = match shortfall {
        // With no digit, every tolerance refines alike.
        Some(Shortfall::Stalled { .. }) if dim > 1 && least >= 1.0 => return Ok(best),
        Some(Shortfall::SizeLimit { limit: Limit::Features | Limit::Work | Limit::Memory, .. }) => STEPS[1],
        Some(Shortfall::Rounding | Shortfall::Stalled { .. } | Shortfall::IllConditioned { .. })
        | Some(Shortfall::SizeLimit { limit: Limit::Thinnest | Limit::Levels | Limit::Patches(_), .. }) => {
            STEPS[0]
        }
        Some(Shortfall::Probe | Shortfall::Unresolved { .. }) if dim == 1 => STEPS[0],
        _ => return Ok(best),
    };
    let (mut tolerance, mut misses) = (LOOSEST.min(least / step), 0);
    while tolerance > options.tolerance && misses < MISSES[usize::from(dim > 1)] && !time_is_up() {
        let Ok(mut looser) = run(&Options { tolerance, ..*options }) else { break };
        let estimate = accuracy(&mut looser).estimate;
        misses = if estimate <= tolerance { 0 } else { misses + 1 };
        tolerance = tolerance.min(estimate) / step;
        if estimate < least {
            // It may be better than it was asked to be. Its quantities were judged by its own tolerance.
            let own = &mut accuracy(&mut looser).shortfall;
            if own.is_some() || estimate > options.tolerance || !problem.quantities().is_empty() {
                *own = shortfall;
            }
            (best, least) = (looser, estimate);
        }
    }
    Ok(best)
}
