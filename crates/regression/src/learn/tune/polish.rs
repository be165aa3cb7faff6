//! Tuning that ends in an exact fit.

use std::f64::consts::{LN_10, SQRT_2};

use super::geometry::Geometry;
use super::survey::{OCTAVES, Survey};
use super::{DECADES, FIRST_RANK, Search, Stage, Trial, Tuning, rounded, simplex};
use crate::learn::centres::Budget;
use crate::learn::exact::Exact;
use crate::learn::low_rank::LowRank;
use crate::learn::sample::Sample;
use crate::learn::{Error, Score, Solution};

/// The simplex search fits all observations up to this number, and beyond it this share of them.
const WHOLE: usize = 1200;
const SHARE: f64 = 0.42;
const SIMPLEX_FITS: usize = 16;
/// Losses within this factor count as about equal.
const CLOSE: f64 = 1.02;
/// The factors on the length and the penalty in a step towards a finer fit.
const FINER: [f64; 2] = [0.83, 0.5];
/// A spectrum of fewer values than this is measured again, with more centres.
const FEW_EIGENVALUES: f64 = 40.0;
/// The ridge of a start that the survey could not reach: a signal of three times the noise.
const FIRST_RIDGE: f64 = 0.1;

pub(super) fn run(search: Search) -> Result<(Solution, Tuning), Error> {
    let (sample, geometry) = (search.sample, Geometry::of(search.sample));
    let mut survey = Survey::new(&search, sample, &geometry, FIRST_RANK);
    survey.scan(geometry.spread * OCTAVES[1].exp2())?;
    survey.descend(&[2.0, SQRT_2])?;
    let (Trial { length, lambda, .. }, fit) = if sample.len() <= FIRST_RANK {
        survey.descend(&[SQRT_2.sqrt()])?;
        search.exact(sample, survey.best().length, survey.best().lambda, sample.len())
    } else {
        final_round(&search, polished(&search, &survey, &geometry), survey.best())
    };
    let fit = fit.ok_or(Error::Singular)?;
    let score = fit.leave_one_out(sample.len(), search.threads);
    let solution = Solution {
        length,
        lambda,
        centres: sample.points.clone(),
        coefficients: fit.coefficients().to_vec(),
        omitted: None,
    };
    drop(fit);
    let measure = |rank| {
        LowRank::new(
            sample,
            search.kernel(length),
            Budget { rank, residual: 0.0 },
            search.options.seed,
            search.threads,
        )
        .spectrum()
    };
    let mut spectrum = measure(FIRST_RANK)?;
    if (spectrum.eigenvalues.len() as f64) < score.dimension.min(FEW_EIGENVALUES) {
        spectrum = measure(3 * FIRST_RANK)?;
    }
    Ok((solution, search.finish(score, spectrum, false)))
}

/// Fits all rows with the subsample's choice, and with one or two rivals.
fn final_round<'a>(search: &Search<'a>, polished: Trial, surveyed: Trial) -> (Trial, Option<Exact<'a>>) {
    let sample = search.sample;
    let fit = |length, lambda| search.exact(sample, length, lambda, WHOLE.max(sample.len() / 2));
    let better = |a: (Trial, _), b: (Trial, _)| if b.0.loss < a.0.loss { b } else { a };
    let mut best = fit(polished.length, polished.lambda);
    if surveyed.loss < best.0.loss * CLOSE || sample.len() <= WHOLE {
        return better(best, fit(surveyed.length, surveyed.lambda));
    }
    // The survey lacked centres, so the subsample may well have lacked rows for a finer fit.
    for _ in 0..2 {
        let before = best.0;
        best = better(
            best,
            fit(before.length * FINER[0], (before.lambda * FINER[1]).max(libm::exp10(DECADES[0].into()))),
        );
        if best.0.loss * CLOSE > before.loss {
            break;
        }
    }
    best
}

/// The best of a simplex search with exact fits, which starts from the survey or from below it.
fn polished(search: &Search, survey: &Survey, geometry: &Geometry) -> Trial {
    let part = search.sample.head(WHOLE.max((SHARE * search.sample.len() as f64) as usize));
    let fit = |length: f64, lambda: f64| search.exact(&part, length, lambda, part.len()).0;
    let best = survey.best();
    let mut trials = vec![fit(best.length, best.lambda)];
    let mut steps = Vec::new();
    if search.options.length_scale.is_none() {
        // A longer kernel needs a weaker penalty, so the valley of good choices runs aslant.
        steps.push([-0.4, if search.options.lambda.is_none() { 1.2 } else { 0.0 }]);
        let mut length = (2.0 * survey.shortest()).min(best.length / 2.0);
        while length > geometry.spacing.max(geometry.spread * OCTAVES[0].exp2()) {
            trials.push(fit(length, FIRST_RIDGE / search.rows));
            length /= 3.0;
        }
    }
    if search.options.lambda.is_none() {
        steps.push([0.0, -1.5]);
    }
    let start = Trial::best(trials.iter().copied());
    let [least, most] = DECADES.map(|decade| f64::from(decade) * LN_10);
    let longest = geometry.spread * OCTAVES[2].exp2();
    let vertex = ([start.length.ln(), start.lambda.ln()], start.loss.ln());
    simplex::minimise(vertex, &steps, 5e-4, SIMPLEX_FITS, |[length, lambda]| {
        trials.push(fit(libm::exp(length).min(longest), libm::exp(lambda.clamp(least, most))));
        trials[trials.len() - 1].loss.ln()
    });
    Trial::best(trials.into_iter())
}

impl Search<'_> {
    /// One exact fit, scored on its last `validated` observations. What the user gave stays as given.
    fn exact<'s>(
        &self,
        part: &'s Sample,
        length: f64,
        lambda: f64,
        validated: usize,
    ) -> (Trial, Option<Exact<'s>>) {
        let length = self.options.length_scale.unwrap_or_else(|| rounded(length));
        let lambda = self.options.lambda.unwrap_or_else(|| rounded(lambda));
        let stage = Stage { rank: None, rows: part.rows() as usize };
        (self.progress)(&format!("trying length {length:.3} on {} rows", stage.rows));
        let fit = Exact::new(part, self.kernel(length), lambda * self.rows, self.threads).ok();
        let failed = Score { error: f64::INFINITY, surprise: f64::INFINITY, dimension: 0.0, rows: 0.0 };
        let score = fit.as_ref().map_or(failed, |fit| fit.leave_one_out(validated, self.threads));
        (self.record(stage, length, lambda, score), fit)
    }
}
