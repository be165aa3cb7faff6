//! The lowest eigenvalues, as the largest of the solution operator that the factored tree gives.

mod arnoldi;
mod modes;
mod search;
mod shift;

use rflab_problem::Problem;
use rflab_problem::geometry::Point;

use crate::approximation::{Approximation, Outside};
use crate::assemble::Setup;
use crate::equation::Equation;
use crate::method;
use crate::norms::relative;
use crate::options::Options;
use crate::outcome::{Accuracy, Error, MAX_EIGENVALUES, Shortfall, TRUSTED};
use crate::refine::{Outcome, Study};
use crate::survey::Survey;
use modes::Mode;
use search::Search;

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
    /// The centre of each patch. They crowd where the solver found narrow features, and may lie outside the domain.
    pub fn centres(&self) -> Vec<Point> {
        self.approximation.centres()
    }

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
    let mut equation = Equation::of_eigenfunctions(problem)?;
    let survey = Survey::of(&equation)?;
    let (mut top, mut reshifts);
    ((equation.shift, top), reshifts) = (shift::guess(&equation, &survey, count + 1)?, 0);
    let outcome = loop {
        let setup =
            Setup { equation: &equation, survey: &survey, seed: options.seed, threads: options.threads };
        let mut search = Search::new(setup, count, options.tolerance, top);
        let mut outcome = method::run(setup, options, &mut search)?;
        if outcome.shortfall.is_none() || !search.has_given_up() {
            break outcome;
        }
        outcome.shortfall = Some(Shortfall::Iteration);
        // The iteration is slow where the shift is far above what the lowest eigenvalue needs.
        let excess = 0.96 * (outcome.level.found[0].value + equation.shift);
        if reshifts == MAX_RESHIFTS || !(excess > 0.0 && excess.is_finite()) {
            break outcome;
        }
        top = (search.target().highest_eigenvalue - excess).max(0.05 * excess);
        (equation.shift, reshifts) = (equation.shift - excess, reshifts + 1);
    };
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
    Ok(Spectrum { eigenvalues, accuracy: approximation.accuracy(estimate, shortfall), approximation })
}
