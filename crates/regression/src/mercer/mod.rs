//! Mercer eigenvalues of the kernels of [`crate::learn`], under any density on a box or on a sample.
//!
//! They are the eigenvalues of (T f)(x) = ∫ K(x, y) f(y) dν(y), for a probability measure ν, and sum to 1.
//! Under a density, each is computed at finer and finer resolutions until two agree.
//!
//! ```
//! use rflab_core::Threads;
//! use rflab_formula::{Formula, Variable};
//! use rflab_regression::learn::Profile;
//! use rflab_regression::mercer::Operator;
//!
//! let density = Formula::parse("x^2", &[Variable::X])?;
//! let operator = Operator { kernel: Profile::Laplace, length: 0.5, sides: &[(0.0, 1.0)], density: &density };
//! let values = operator.eigenvalues(2, 12, Threads::One)?;
//! assert_eq!(values[1].value.to_digits(values[1].digits()), "1.40972285865e-1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod density;
mod gaussian;
mod line;
mod matern;
mod partition;
mod polynomials;
mod rectangle;
mod sample;

use rflab_core::progress::{Stage, time_is_up};
use rflab_core::require;
use rflab_core::{Threads, Wide};
use rflab_formula::Formula;
pub use rflab_spectra::Confirmed;
pub use sample::{MOST_ROWS, of_sample};

use crate::Error;
use crate::learn::Profile;

/// What the last steps in doubles leave of any eigenvalue's relative error.
const ROUNDING: f64 = 2e-14;
/// The most length scales that a side may span, for a Matérn kernel on an interval and for the rest.
const WIDEST: [f64; 2] = [1e4, 400.0];
const NARROWEST: f64 = 1e-6;

/// A kernel, and a density on an interval or a rectangle.
#[derive(Clone, Copy)]
pub struct Operator<'a> {
    /// The kernel, as a function of the distance over `length`.
    pub kernel: Profile,
    /// The length scale L.
    pub length: f64,
    /// The ends of each side: one pair or two.
    pub sides: &'a [(f64, f64)],
    /// The density up to a factor, in x, or in x and y.
    pub density: &'a Formula,
}

impl Operator<'_> {
    /// The `count` largest eigenvalues, descending and with multiplicity, to `digits` digits if it can.
    pub fn eigenvalues(self, count: usize, digits: usize, threads: Threads) -> Result<Vec<Confirmed>, Error> {
        let Self { kernel, length, sides, .. } = self;
        check_length(length)?;
        require(
            matches!(sides.len(), 1 | 2),
            format_args!("the box must have 1 or 2 sides, and has {}", sides.len()),
        )?;
        let is_markov = sides.len() == 1 && kernel != Profile::Gaussian;
        let (most, widest) = if is_markov { (2000, WIDEST[0]) } else { (300, WIDEST[1]) };
        check_count(count, most)?;
        for &(low, high) in sides {
            require(
                low < high && (high - low).is_finite(),
                format_args!("the side {low}:{high} must have finite ends, with the lower one first"),
            )?;
            require(
                high - low >= 1e-9 * low.abs().max(high.abs()),
                format_args!("the side {low}:{high} is too short for its distance from 0; move it there"),
            )?;
            let width = (high - low) / length;
            require(
                (NARROWEST..=widest).contains(&width),
                format_args!(
                    "the side {low}:{high} spans {width:.3e} length scales, and may span {NARROWEST:e} to {widest}"
                ),
            )?;
        }

        let density = density::Density::new(self)?;
        if sides.len() == 2 {
            let moments = rectangle::Moments::new(&density, threads)?;
            let solve = |&degree: &usize, _: &[Confirmed], _: &[usize]| {
                moments.eigenvalues(self, degree, count, threads)
            };
            return refine(&rectangle::degrees(count), count, digits, moments.uncertainty, solve);
        }
        let line = line::Line::new(&density)?;
        refine(&[0, 1, 2, 3, 4], count, digits, line.uncertainty, |&level, before, pending| match is_markov {
            true => matern::eigenvalues(self, &line, level, before, pending, threads),
            false => gaussian::eigenvalues(self, &line, level, count, threads),
        })
    }
}

fn check_length(length: f64) -> Result<(), Error> {
    Ok(require(
        (1e-150..=1e150).contains(&length),
        format_args!("the length scale must lie between 1e-150 and 1e150, and is {length}"),
    )?)
}

fn check_count(count: usize, most: usize) -> Result<(), Error> {
    Ok(require(
        (1..=most).contains(&count),
        format_args!("the count must be from 1 to {most} here, and is {count}"),
    )?)
}

/// A value with a relative error. One that is not positive, or whose error is no number, has no digit.
fn confirmed(value: Wide, error: f64) -> Confirmed {
    let is_known = value > Wide::ZERO && error < 1.0;
    Confirmed { value, error: if is_known { error } else { 1.0 } }
}

/// Solves at each resolution in turn, until each value has had two that agree to `digits`.
///
/// `solve` gives each value with its rounding error, and may start from the values before, or keep those
/// whose indices are not pending. The density's `uncertainty` is a fraction of its mass.  It moves μᵢ by that
/// times eᵢ², which is taken to be i.
fn refine<L>(
    levels: &[L],
    count: usize,
    digits: usize,
    uncertainty: f64,
    solve: impl Fn(&L, &[Confirmed], &[usize]) -> Result<Vec<Confirmed>, Error>,
) -> Result<Vec<Confirmed>, Error> {
    let stage = Stage::new("resolutions", 0);
    let (mut best, mut pending) = (vec![confirmed(Wide::ZERO, 1.0); count], (0..count).collect::<Vec<_>>());
    let mut coarse = solve(&levels[0], &best, &pending)?;
    for (step, level) in levels[1..].iter().enumerate() {
        let fine = match solve(level, &coarse, &pending) {
            // A finer resolution is past a limit.
            Err(Error::Range(_)) if step > 0 => break,
            outcome => outcome?,
        };
        pending.retain(|&i| {
            let floor = ROUNDING + fine[i].error + uncertainty * (i + 1) as f64;
            let change = 2.0 * coarse[i].value.relative_distance(fine[i].value);
            best[i] = confirmed(fine[i].value, floor + change);
            best[i].digits() < digits && (change > floor || fine[i].value.is_zero())
        });
        stage.advance(1);
        if pending.is_empty() || time_is_up() {
            break;
        }
        coarse = fine;
    }
    Ok(best)
}
