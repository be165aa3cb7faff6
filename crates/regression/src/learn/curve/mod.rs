//! A learning curve: the error on held-out rows against the number of training rows.
//!
//! The kernel and its lengths are those of a fit of all rows. At each size, rows are drawn at random, the
//! penalty is tuned on them alone, and the error is measured on other rows. `theory` predicts that error.

mod theory;

use rflab_core::Threads;
use rflab_core::progress::{Stage, time_is_up};
use rflab_core::random::Stream;
use rflab_core::statistics::{largest, quantile, smallest};

pub use theory::Exponents;
use theory::Theory;

use super::exact::Exact;
use super::kernel::{Kernel, points};
use super::root::{Root, target_errors};
use super::sample::{Encoded, Sample, root_mean_square};
use super::solve::{Freedom, solve, walk};
use super::{Error, Fitted, Frame, column};

/// The fewest distinct rows that a curve is made of.
pub const FEWEST_ROWS: usize = 20;
/// The most training rows that are measured.
pub const MOST_MEASURED: usize = 32768;
/// The smallest training set; and the largest, as a fraction of the rows.
const SMALLEST: usize = 8;
const TRAINED: f64 = 0.8;
/// The sizes halve this often from the largest, and double this often from the number of rows.
const HALVINGS: usize = 6;
const DOUBLINGS: usize = 3;
/// The most rows whose spectrum is taken. The cost is cubic.
const SPECTRUM_ROWS: usize = 1500;
/// The most rows that one draw holds out.
const HELD_OUT: usize = 4000;
/// A size is drawn until this many rows have been fitted, within these bounds on the draws.
const FITTED_ROWS: usize = 8000;
const DRAWS: [usize; 2] = [3, 32];
/// Up to this size, each draw tunes the penalty by its leave-one-out error.
const TUNED_ROWS: usize = 1000;

/// One size.
#[derive(Clone, Debug, PartialEq)]
pub struct Size {
    /// The number of distinct training rows.
    pub rows: usize,
    /// The root mean square error over all draws, and the 10% and 90% quantiles of single draws' errors.
    /// `None` where there are too few rows to measure it.
    pub measured: Option<[f64; 3]>,
    /// The root mean square error that the spectrum predicts.
    pub predicted: f64,
}

/// A learning curve.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    /// By rising number of rows.
    pub sizes: Vec<Size>,
    /// The rows whose spectrum was taken. Up to there the prediction needs no power law.
    pub spectrum_rows: usize,
    /// The powers that continue it, if the data show any.
    pub exponents: Option<Exponents>,
    /// Whether the prediction beyond `spectrum_rows` may be far off, as the fit nearly interpolates.
    pub is_unsafe: bool,
}

/// The curve of a fit's kernel. If `keeps_penalty`, every size has the fit's λ.
///
/// # Panics
///
/// It may if `fitted` is no fit of this frame.
pub fn learning_curve(
    frame: &Frame,
    fitted: &Fitted,
    keeps_penalty: bool,
    threads: Threads,
) -> Result<Curve, Error> {
    let (model, seed) = (&fitted.model, fitted.options.seed);
    let (mut sample, kernel) =
        (Encoded::new(frame, &fitted.options).sample, column::kernel(model.kernel, &model.columns));
    let count = sample.len();
    if count < FEWEST_ROWS || sample.observed.iter().all(|&y| y == sample.observed[0]) {
        let need = format!("{FEWEST_ROWS} distinct rows, and a target that varies");
        return Err(Error::Options(format!(
            "a learning curve needs {need}; the number of such rows is {count}"
        )));
    }
    sample.weights.fill(1.0);
    let pilot = sample.head(SPECTRUM_ROWS).centred();
    let theory = Theory::new(&pilot, &kernel, threads)?;
    let fixed = keeps_penalty.then_some(model.lambda);
    let noise = model.lambda * count as f64;
    let trial = Trial { sample: &sample, kernel: &kernel, noise, fixed, seed };
    // The theory is of what the kernel fits. The target's errors are taken to be in proportion to its root's.
    let mut ratio = 1.0;
    if pilot.has_roots {
        let left_out = Exact::new(&pilot, &kernel, noise, threads)?.leave_one_out(threads);
        let errors = target_errors(Root::of(&pilot, &left_out.errors), &pilot, &left_out.errors);
        ratio = root_mean_square(&errors, &pilot.weights) / left_out.error(&pilot);
    }
    let predicted = |rows: usize| ratio * theory.error(rows as f64);

    let most = ((TRAINED * count as f64) as usize).min(MOST_MEASURED);
    let halved = (0..=HALVINGS).rev().map(|halvings| most >> halvings).filter(|&rows| rows >= SMALLEST);
    let stage = Stage::new("measuring", halved.clone().count());
    let mut sizes = Vec::new();
    for rows in halved {
        let measured = if time_is_up() { None } else { Some(trial.measure(rows, threads)?) };
        sizes.push(Size { rows, measured, predicted: predicted(rows) });
        stage.advance(1);
    }
    let beyond = (0..=DOUBLINGS).map(|doublings| count << doublings);
    sizes.extend(beyond.map(|rows| Size { rows, measured: None, predicted: predicted(rows) }));
    Ok(Curve {
        sizes,
        spectrum_rows: pilot.len(),
        exponents: theory.exponents.map(|found| Exponents { noise: ratio * found.noise, ..found }),
        is_unsafe: theory.is_near_interpolation(),
    })
}

struct Trial<'a> {
    sample: &'a Sample,
    kernel: &'a Kernel,
    /// nλ of the fit of all rows, from which tuning starts.
    noise: f64,
    fixed: Option<f64>,
    seed: u64,
}

impl Trial<'_> {
    fn measure(&self, rows: usize, threads: Threads) -> Result<[f64; 3], Error> {
        let draws = (FITTED_ROWS / rows).clamp(DRAWS[0], DRAWS[1]);
        let errors = if rows <= TUNED_ROWS {
            threads.map(draws, |draw| self.error(rows, draw, Threads::One))
        } else {
            (0..draws).map(|draw| self.error(rows, draw, threads)).collect()
        };
        let errors = errors.into_iter().collect::<Result<Vec<f64>, Error>>()?;
        let error = root_mean_square(&errors, &vec![1.0; draws]);
        // One wild draw can carry the mean past the quantile.
        Ok([error, smallest([error, quantile(&errors, 0.1)]), largest([error, quantile(&errors, 0.9)])])
    }

    /// The held-out error of one draw.
    fn error(&self, rows: usize, draw: usize, threads: Threads) -> Result<f64, Error> {
        let mut order: Vec<usize> = (0..self.sample.len()).collect();
        Stream::new(self.seed, &["learning curve", &rows.to_string(), &draw.to_string()]).shuffle(&mut order);
        let train = self.sample.select(&order[..rows]).centred();
        let test = self.sample.select(&order[rows..order.len().min(rows + HELD_OUT)]);
        let lambda = self.fixed.unwrap_or(self.noise / rows as f64);
        let (centres, coefficients, left_out) = if rows <= TUNED_ROWS && self.fixed.is_none() {
            let (_, (fit, left_out)) = walk(lambda, |lambda| {
                let fit = Exact::new(&train, self.kernel, lambda * rows as f64, threads)?;
                let left_out = fit.leave_one_out(threads);
                Ok((left_out.error(&train), (fit, left_out)))
            })?;
            let coefficients = fit.coefficients().iter().map(|alpha| alpha * train.unit).collect();
            (points(&train.points), coefficients, Some(left_out))
        } else {
            let (validates, is_free) = (train.has_roots, self.fixed.is_none());
            let free = Freedom { is_tuned: true, validates, lengths: false, lambda: is_free, centres: None };
            let solution = solve(&train, self.kernel, lambda, free, self.seed, threads)?;
            (solution.centres, solution.coefficients, solution.left_out)
        };
        let sums = self.kernel.sum(&test.points, &centres, &coefficients);
        let errors: Vec<f64> =
            test.observed.iter().zip(sums).map(|(y, sum)| y - train.intercept() - sum).collect();
        let root = left_out.and_then(|left_out| Root::of(&train, &left_out.errors));
        Ok(root_mean_square(&target_errors(root, &test, &errors), &test.weights))
    }
}
