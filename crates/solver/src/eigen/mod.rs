//! The lowest eigenvalues, as the largest of the solution operator that the factored tree gives.

mod arnoldi;
mod modes;
mod search;
mod shift;

use modes::Mode;
use search::Search;

use super::approximation::{Approximation, Outside};
use super::refine::{Outcome, adapt, relative};
use super::setting::{Goal, Setting};
use super::{Accuracy, Error, MAX_EIGENVALUES, Options, Shortfall, TRUSTED};
use rflab_problem::Problem;
use rflab_problem::geometry::Point;

/// How often the shift may be lowered.
const MAX_RESHIFTS: usize = 3;

/// An eigenvalue, and the estimate of its error over its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eigenvalue {
    /// The eigenvalue, or its real part.
    pub value: f64,
    /// For an eigenvalue that is zero, the error is divided by the first one that is not.
    pub estimate: f64,
}

/// The lowest eigenvalues with their functions.
#[derive(Clone, Debug)]
pub struct Spectrum {
    /// Ascending, and repeated by multiplicity.
    pub eigenvalues: Vec<Eigenvalue>,
    /// Its estimate is the largest of theirs.
    pub accuracy: Accuracy,
    approximation: Approximation,
}

impl Spectrum {
    /// Each eigenfunction at points of the closed domain, scaled so that its peak is near +1.
    pub fn evaluate(&self, points: &[Point]) -> Result<Vec<Vec<f64>>, Outside> {
        self.approximation.evaluate(points)
    }
}

/// The `count` lowest eigenvalues of the problem's operator, with zero in place of its boundary values.
pub fn eigen(problem: &Problem, count: usize, options: &Options) -> Result<Spectrum, Error> {
    options.check()?;
    if !(1..=MAX_EIGENVALUES).contains(&count) {
        return Err(Error::Count);
    }
    let mut setting = Setting::new(problem, *options, Goal::Eigenvalues { shift: 0.0, top: 0.0 })?;
    setting.goal = shift::goal(&setting, count + 1)?;
    let mut outcome = attempt(&mut setting, count)?;
    for _ in 0..MAX_RESHIFTS {
        let (Some(Shortfall::Iteration), Goal::Eigenvalues { shift, top }) =
            (outcome.shortfall, setting.goal)
        else {
            break;
        };
        // The iteration is slow where the shift is far above what the lowest eigenvalue needs.
        let excess = 0.96 * (outcome.level.found[0].value + shift);
        if !(excess > 0.0 && excess.is_finite()) {
            break;
        }
        setting.goal = Goal::Eigenvalues { shift: shift - excess, top: (top - excess).max(0.05 * excess) };
        outcome = attempt(&mut setting, count)?;
    }
    let Outcome { level, approximation, shortfall } = outcome;

    let complex =
        level.found.iter().position(|mode| mode.imaginary > mode.error).filter(|_| level.estimate < TRUSTED);
    let shortfall = complex
        .map(|k| Shortfall::Complex { number: k + 1, imaginary: level.found[k].imaginary })
        .or(shortfall);
    let eigenvalue = |mode: &Mode| {
        let error = mode.error + if mode.imaginary > mode.error { mode.imaginary } else { 0.0 };
        let estimate = if level.estimate.is_infinite() { f64::INFINITY } else { relative(error, mode.unit) };
        Eigenvalue { value: mode.value, estimate }
    };
    let eigenvalues: Vec<_> = level.found.iter().map(eigenvalue).collect();
    let estimate = eigenvalues.iter().map(|own| own.estimate).fold(0.0, f64::max);
    let estimate = if shortfall.is_some() { estimate.max(level.estimate) } else { estimate };
    Ok(Spectrum { eigenvalues, accuracy: Accuracy::new(&approximation, estimate, shortfall), approximation })
}

fn attempt(setting: &mut Setting, count: usize) -> Result<Outcome<Vec<Mode>>, Error> {
    let mut search = Search::new(count, setting.dim());
    let outcome = adapt(setting, |setting, tree| search.level(setting, tree))?;
    let shortfall =
        outcome.shortfall.map(|own| if search.has_given_up() { Shortfall::Iteration } else { own });
    Ok(Outcome { shortfall, ..outcome })
}
