//! Chooses the length and the penalty by leave-one-out errors.
//!
//! On few rows a wildly swinging fit can have a small error by luck, so there the marginal likelihood
//! has a say too.
//!
//! Low-rank fits survey the lengths. Where the last fit is exact, exact fits then polish the choice;
//! elsewhere the rank is doubled while that helps. A subsample keeps the ridge nλ, not λ: the ridge is
//! the ratio of noise to signal, which does not depend on the number of rows.

mod geometry;
mod ladder;
mod polish;
mod simplex;
mod survey;

use std::cell::RefCell;

use rflab_core::Threads;

use super::kernel::Kernel;
use super::low_rank::LowRank;
use super::sample::Sample;
use super::spectrum::Spectrum;
use super::{Error, Options, Progress, Score, Solution};

/// The rank of the first survey.
const FIRST_RANK: usize = 256;
/// λ lies between these powers of ten. Below, rounding errors would decide.
const DECADES: [i32; 2] = [-13, 2];
const STEPS_A_DECADE: i32 = 3;
/// The strongest penalty wins among those whose losses are this close: it is the safest on new rows.
const TIE: f64 = 1.002;

/// Up to this many observations the likelihood counts as much as the error; beyond, it fades as 1/n.
const FEW: f64 = 300.0;

/// The kind of fit that a trial made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stage {
    /// The most centres that it could take; `None` for an exact fit.
    pub rank: Option<usize>,
    /// The rows that it fitted.
    pub rows: usize,
}

/// One length and penalty that the search tried.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// How it was fitted.
    pub stage: Stage,
    /// The length scale.
    pub length: f64,
    /// The penalty, as it would be for all the rows.
    pub lambda: f64,
    /// The root mean square of the leave-one-out errors.
    pub error: f64,
    /// What the search minimises: the error, blended with the likelihood.
    loss: f64,
}

impl Trial {
    /// The first of those with the least loss.
    fn best(trials: impl Iterator<Item = Self>) -> Self {
        trials.min_by(|a, b| a.loss.total_cmp(&b.loss)).expect("a search makes a trial")
    }
}

/// What tuning measured.
#[derive(Clone, Debug)]
pub struct Tuning {
    /// The root mean square of the chosen model's leave-one-out errors, in the target's unit. `None` if
    /// there is one distinct row.
    pub error: Option<f64>,
    /// The number of rows that were left out in turn for that figure.
    pub validated_rows: usize,
    /// N(λ) = Σ μᵢ / (μᵢ + λ), over the eigenvalues of the fitted kernel matrix divided by n.
    pub effective_dimension: f64,
    /// The leading μᵢ.
    pub spectrum: Spectrum,
    /// Whether neighbouring rows predict one another clearly better than the model does.
    pub misses_detail: bool,
    /// Every trial, in order.
    pub trials: Vec<Trial>,
}

pub(super) struct Search<'a> {
    sample: &'a Sample,
    options: &'a Options,
    threads: Threads,
    progress: Progress<'a>,
    /// The unit of the sample's targets.
    unit: f64,
    rows: f64,
    lambdas: Vec<f64>,
    trials: RefCell<Vec<Trial>>,
}

impl<'a> Search<'a> {
    pub fn new(
        sample: &'a Sample,
        unit: f64,
        options: &'a Options,
        threads: Threads,
        progress: Progress<'a>,
    ) -> Self {
        let steps = (DECADES[0] * STEPS_A_DECADE..=DECADES[1] * STEPS_A_DECADE).rev();
        let grid = steps.map(|step| rounded(libm::exp10(f64::from(step) / f64::from(STEPS_A_DECADE))));
        let lambdas = options.lambda.map_or_else(|| grid.collect(), |lambda| vec![lambda]);
        Self {
            sample,
            options,
            threads,
            progress,
            unit,
            rows: sample.rows(),
            lambdas,
            trials: RefCell::default(),
        }
    }

    pub fn run(self, exact: bool) -> Result<(Solution, Tuning), Error> {
        if exact { polish::run(self) } else { ladder::run(self) }
    }

    fn kernel(&self, length: f64) -> Kernel {
        Kernel { profile: self.options.kernel, length }
    }

    fn record(&self, stage: Stage, length: f64, lambda: f64, score: Score) -> Trial {
        let share = FEW / (FEW + FEW.max(self.sample.len() as f64));
        let loss = (libm::pow(score.error, 1.0 - share) * libm::pow(score.surprise, share)).sqrt();
        let loss = if loss.is_nan() { f64::INFINITY } else { loss };
        let trial = Trial { stage, length, lambda, error: score.error.sqrt() * self.unit, loss };
        self.trials.borrow_mut().push(trial);
        trial
    }

    /// Scores every penalty. Returns the chosen one with its score, and the fit's spectrum.
    fn sweep(&self, fit: &LowRank, stage: Stage) -> Result<(Trial, Score, Spectrum), Error> {
        let length = fit.centres.kernel.length;
        (self.progress)(&format!("trying length {length:.3} with {} centres", fit.centres.points.nrows()));
        let ridges: Vec<f64> = self.lambdas.iter().map(|lambda| lambda * self.rows).collect();
        let sweep = fit.sweep(&ridges, self.threads)?;
        let record = |(&lambda, &score)| self.record(stage, length, lambda, score);
        let trials: Vec<Trial> = self.lambdas.iter().zip(&sweep.scores).map(record).collect();
        let least = Trial::best(trials.iter().copied()).loss;
        let chosen = trials.iter().position(|trial| trial.loss <= TIE * least).unwrap_or(0);
        let spectrum = Spectrum::new(&sweep.eigenvalues, stage.rows, fit.centres.residual);
        Ok((trials[chosen], sweep.scores[chosen], spectrum))
    }

    fn finish(self, score: Score, spectrum: Spectrum, misses_detail: bool) -> Tuning {
        Tuning {
            error: (self.sample.len() > 1).then(|| score.error.sqrt() * self.unit),
            validated_rows: score.rows as usize,
            effective_dimension: score.dimension,
            spectrum,
            misses_detail,
            trials: self.trials.into_inner(),
        }
    }
}

/// To three digits, so that the choice can be typed back in as options.
fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
