//! Linear problems in 4 to 20 dimensions, as in the method of Ming and Yu: one space of random features on
//! the whole domain, and one least-squares fit. The band and the law of the frequencies are found by trial.
//!
//! ```
//! use rflab_problem::high::{Problem, Solid};
//! use rflab_solver::{Options, high};
//!
//! let torsion = Problem { source: 1.0.into(), ..Problem::new(Solid::ball(&[0.0; 10], 1.0)?) };
//! let solution = high::solve(&torsion, &Options::default())?;
//! assert!((solution.evaluate(&[0.0; 10])[0] - 0.05).abs() < 1e-9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Module | Job |
//! | --- | --- |
//! | `system` | The problem on the cube or the unit ball, and points there. |
//! | `survey` | Encloses the data, and finds where they could hide a peak. |
//! | `features` | The waves, and the fit. |
//! | `laws` | The laws of their frequencies. |
//! | `search` | The largest value of a function. |
//! | `estimate` | The error, from barriers and residuals. |

mod estimate;
mod features;
mod laws;
mod search;
mod survey;
mod system;

use rflab_core::Threads;
use rflab_core::dense::Mat;
use rflab_core::progress::{Stage, time_is_up};
use rflab_core::random::Stream;
use rflab_formula::{Formula, MAX_DIM};
use rflab_problem::high::Problem;

use crate::norms::{norm, relative};
use crate::options::Options;
use crate::outcome::{Accuracy, Error, Limit, MAX_WAVES, Shortfall};
use crate::refine::Target;
use estimate::Barriers;
use features::{Features, Fit};
use laws::Law;
use search::largest;
use survey::Survey;
use system::{Site, Spread, System, localised};

/// The waves of the first trials. They take 50 ms each, and with fewer a law in 20 dimensions cannot be learnt.
const FIRST_WAVES: usize = 500;
/// The bands that are tried first. In five dimensions 0.5 suits a ridge, and 3.5 a Gaussian; each gives the other 1e-3.
const BANDS: [f64; 5] = [1.0, 2.0, 4.0, 0.5, 0.25];
/// While the widest band is the best, it is doubled up to this.
const WIDEST_BAND: f64 = 32.0;
/// With twice the waves, the band is tried at these multiples. The best grows with the degree that they span.
const NEXT_BANDS: [f64; 3] = [1.0, 1.4, 0.7];
/// The most rounds in which a law is learnt, and the factor that each must gain for another to follow.
const ROUNDS: usize = 6;
const LEAST_GAIN: f64 = 2.0;
/// A learnt law must beat the isotropic one by this factor, since it may stall later.
const PREFERENCE: f64 = 3.0;
/// The points inside and on the boundary by which trials are ranked, of each of two kinds.
const SCORED: usize = 200;
/// The largest space takes about ten seconds. It is not tried unless it could reach the tolerance by gaining this power
/// of what the last doubling did.
const HOPE: f64 = 2.5;
/// The rounding error of a sum of waves, over the norm of their coefficients and the size of u.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// An estimate under this that more waves do not lower is rounding.
const AT_ROUNDING: f64 = 1e-11;

/// A function on the solid, and how far it can be trusted.
pub struct Solution {
    /// Its estimate is of the largest error, over the largest |u|.
    pub accuracy: Accuracy,
    system: System,
    fit: Fit,
    landmarks: Vec<Site>,
    scale: f64,
    options: Options,
}

impl Solution {
    fn sites(&self, points: &[f64]) -> Vec<Site> {
        let site = |point: &[f64]| {
            let mut x = [0.0; MAX_DIM];
            x[..point.len()].copy_from_slice(&self.system.solid.local(point));
            Site { x, piece: self.system.interior() }
        };
        points.chunks_exact(self.system.dim()).map(site).collect()
    }

    /// u at points of the solid, whose coordinates follow one another. Outside it the values mean nothing.
    pub fn evaluate(&self, points: &[f64]) -> Vec<f64> {
        self.fit.values(&self.sites(points), self.options.threads)
    }

    /// Likewise ∇u. The estimate does not cover it.
    pub fn gradient(&self, points: &[f64]) -> Vec<Vec<f64>> {
        let (sites, half) = (self.sites(points), self.system.solid.half_widths());
        let at = |i: usize| {
            self.fit.derivatives(&sites[i].x, &mut []).iter().zip(half).map(|own| own.0 / own.1).collect()
        };
        self.options.threads.map(sites.len(), at)
    }

    /// The largest error against a known solution that a search finds, from these points too, over the largest |u|. An
    /// error above the estimate takes its place, and is a shortfall.
    pub fn compare(&mut self, exact: &Formula, points: &[f64]) -> f64 {
        let exact = localised(&self.system.solid, self.system.interior(), exact);
        let errors = |sites: &[Site]| {
            let pairs = self
                .fit
                .values(sites, self.options.threads)
                .into_iter()
                .zip(self.system.evaluate(&exact, sites));
            Ok(pairs.map(|(u, right)| if right.is_finite() { (u - right).abs() } else { 0.0 }).collect())
        };
        let (starts, mut stream) =
            ([self.sites(points), self.landmarks.clone()].concat(), Stream::new(0, &["compare"]));
        let error =
            relative(largest(&self.system, true, &starts, &errors, &mut stream).unwrap_or(0.0), self.scale);
        if error > self.accuracy.estimate + ROUNDING {
            let reason = self.accuracy.shortfall.unwrap_or(Shortfall::ContradictedSomewhere { error });
            (self.accuracy.estimate, self.accuracy.shortfall) = (error, Some(reason));
        }
        error
    }
}

/// Solves the problem to the tolerance, or as well as it can: see [`Accuracy::shortfall`].
pub fn solve(problem: &Problem, options: &Options) -> Result<Solution, Error> {
    options.check()?;
    if options.plain.is_some() || !problem.is_complete() {
        return Err(if problem.is_complete() { Error::PlainIsLow } else { Error::Incomplete });
    }
    let (system, mut stream) = (System::of(problem), Stream::new(options.seed, &["survey"]));
    let is_free = system.relations.iter().all(|own| own.operator.value.constant() == Some(0.0));
    if is_free {
        return Err(Error::FreeLevel);
    }
    let Survey { unenclosed, landmarks } = Survey::of(&system, &mut stream)?;
    let (is_even, barriers) =
        (system.symmetries(&mut stream)?, Barriers::of(&system, &landmarks, &mut stream)?);
    let kinds = [
        (true, Spread::Arcsine),
        (true, Spread::Central),
        (false, Spread::Arcsine),
        (false, Spread::Vertices),
    ];
    let scored =
        kinds.map(|(is_inside, spread)| system.draw(SCORED, is_inside, spread, &mut stream)).concat();
    let influences = match &barriers {
        Some(barriers) => barriers.influences(&system, &scored),
        None => features::weights(&system.rows(&scored)?),
    };
    let void = unenclosed
        .map(|datum| Shortfall::Unenclosed { datum })
        .or(barriers.is_none().then_some(Shortfall::NoBarrier));
    let mut search = Search {
        system: &system,
        barriers: barriers.as_ref().filter(|_| void.is_none()),
        landmarks: &landmarks,
        is_even,
        scored,
        influences,
        stream,
        threads: options.threads,
        tolerance: Target::new(options.tolerance).accepted,
        stage: Stage::new("trial spaces", 0),
        best: None,
    };
    let reason = search.run()?;
    let Some(Judged { fit, estimate, scale }) = search.best else { unreachable!("the last trial is judged") };
    let shortfall = void.or((estimate > search.tolerance).then_some(reason));
    if !scale.is_finite() {
        return Err(Error::Overflow);
    }
    let accuracy =
        Accuracy { estimate, shortfall, features: fit.features.columns(), patches: 1, is_sampled: false };
    Ok(Solution { accuracy, system, fit, landmarks, scale, options: *options })
}

/// A fit, and its largest residuals on some fresh points, as errors.
#[derive(Clone)]
struct Trial {
    law: Law,
    band: f64,
    fit: Fit,
    score: f64,
}

fn better(a: Trial, b: Trial) -> Trial {
    if b.score < a.score { b } else { a }
}

struct Judged {
    fit: Fit,
    estimate: f64,
    scale: f64,
}

struct Search<'a> {
    system: &'a System,
    /// With none, no estimate holds.
    barriers: Option<&'a Barriers>,
    landmarks: &'a [Site],
    is_even: Vec<bool>,
    /// Inside, and then as many on the boundary.
    scored: Vec<Site>,
    influences: Vec<f64>,
    stream: Stream,
    threads: Threads,
    tolerance: f64,
    stage: Stage,
    best: Option<Judged>,
}

impl Search<'_> {
    fn estimate(&self) -> f64 {
        self.best.as_ref().map_or(f64::INFINITY, |own| own.estimate)
    }

    fn is_done(&self) -> bool {
        self.estimate() <= self.tolerance || time_is_up()
    }

    /// Takes the estimate of a fit, and keeps the fit if that is the least.
    fn judge(&mut self, fit: &Fit) -> Result<(), Error> {
        if self.best.as_ref().is_some_and(|own| own.fit.coefficients == fit.coefficients) {
            return Ok(());
        }
        let Self { system, threads, .. } = *self;
        let sizes = |sites: &[Site]| {
            Ok(fit.values(sites, threads).into_iter().map(|own| relative(own.abs(), 1.0)).collect())
        };
        let scale = largest(system, true, self.landmarks, &sizes, &mut self.stream)?;
        let error =
            self.barriers.map(|own| own.error(system, fit, self.landmarks, &mut self.stream, threads));
        let error = error.unwrap_or(Ok(f64::INFINITY))? + ROUNDING * scale + f64::EPSILON * fit.bulk();
        let estimate = relative(error, (scale - error).max(0.0)).min(1.0 + relative(error, scale));
        if estimate <= self.estimate() {
            self.stage.describe(format!("estimate {estimate:.1e} with {} features", fit.features.columns()));
            self.best = Some(Judged { fit: fit.clone(), estimate, scale });
        }
        Ok(())
    }

    fn trial(&mut self, law: &Law, band: f64, waves: usize) -> Result<Trial, Error> {
        let frequencies = law.draw(self.system.dim(), waves, band, &mut self.stream);
        let features = Features::new(&self.is_even, frequencies, &mut self.stream);
        let fit = features.fit(self.system, &mut self.stream, self.threads)?;
        let residuals = fit.residuals(self.system, &self.scored, self.threads)?;
        let errors: Vec<_> =
            residuals.iter().zip(&self.influences).map(|own| relative(own.0 * own.1, 1.0)).collect();
        let (inside, outside) = errors.split_at(errors.len() / 2);
        let score = outside.iter().copied().fold(0.0, f64::max)
            + norm(inside.iter().copied()) / (inside.len() as f64).sqrt();
        let size = self.size(&fit);
        if score <= self.tolerance * size / 2.0 {
            self.judge(&fit)?;
        }
        self.stage.advance(1);
        Ok(Trial { law: law.clone(), band, fit, score })
    }

    /// The best of the trials with these bands.
    fn best_of(&mut self, law: &Law, bands: &[f64], waves: usize) -> Result<Trial, Error> {
        let mut best = self.trial(law, bands[0], waves)?;
        for &band in &bands[1..] {
            if !self.is_done() {
                best = better(best, self.trial(law, band, waves)?);
            }
        }
        Ok(best)
    }

    /// The best trial with the first number of waves, after the band has been widened for as long as that helps.
    fn widened(&mut self, law: &Law, bands: &[f64]) -> Result<Trial, Error> {
        let (mut best, mut widest) =
            (self.best_of(law, bands, FIRST_WAVES)?, bands.iter().copied().fold(0.0, f64::max));
        while best.band == widest && widest < WIDEST_BAND && !self.is_done() {
            widest *= 2.0;
            best = better(best, self.trial(law, widest, FIRST_WAVES)?);
        }
        Ok(best)
    }

    /// Learns a law of this kind from a trial, and then from its own trials for as long as they gain.
    fn learn(&mut self, kind: &Law, mut last: Trial) -> Result<Trial, Error> {
        for _ in 0..ROUNDS {
            if self.is_done() {
                break;
            }
            let law = kind.learnt(self.system, &last.fit, &mut self.stream);
            let next = self.best_of(&law, &[last.band, 2.0 * last.band], FIRST_WAVES)?;
            let has_gained = LEAST_GAIN * next.score < last.score;
            last = better(last, next);
            if !has_gained {
                break;
            }
        }
        Ok(last)
    }

    /// Tries laws and bands, and then ever more waves. Gives the reason that holds if the tolerance is not reached.
    fn run(&mut self) -> Result<Shortfall, Error> {
        let isotropic = self.widened(&Law::Isotropic, &BANDS)?;
        let mut adapted = self.learn(&Law::Stretched(Mat::new()), isotropic.clone())?;
        for (kind, bands) in [(Law::Axes, [2.0, 4.0]), (Law::pairs(self.system.dim()), [1.0, 2.0])] {
            if !self.is_done() && self.system.dim() > 1 {
                let first = self.widened(&kind, &bands)?;
                adapted = better(
                    adapted,
                    if matches!(kind, Law::Axes) { first } else { self.learn(&kind, first)? },
                );
            }
        }
        let (mut fallback, mut waves) = (isotropic.band, FIRST_WAVES);
        let mut last = if PREFERENCE * adapted.score < isotropic.score { adapted } else { isotropic };
        let (mut gain, mut trend) = (f64::INFINITY, 1.0);
        let reason = loop {
            if self.is_done() {
                break Shortfall::TimeLimit;
            }
            waves *= 2;
            if waves == MAX_WAVES {
                self.judge(&last.fit)?;
            }
            let is_hopeless = waves == MAX_WAVES && self.estimate() > self.tolerance * gain.powf(HOPE);
            if gain < LEAST_GAIN && self.estimate().min(last.score / self.size(&last.fit)) < AT_ROUNDING {
                break Shortfall::Rounding;
            } else if waves > MAX_WAVES || is_hopeless || self.barriers.is_none() && waves > 2 * FIRST_WAVES {
                break Shortfall::SizeLimit { limit: Limit::Waves, place: None };
            }
            let law = last.law.learnt(self.system, &last.fit, &mut self.stream);
            let multiples = match waves {
                MAX_WAVES => vec![f64::sqrt(trend)],
                _ if 2 * waves == MAX_WAVES => {
                    vec![1.0, if trend < 1.0 { NEXT_BANDS[2] } else { NEXT_BANDS[1] }]
                }
                _ => NEXT_BANDS.to_vec(),
            };
            let mut next =
                self.best_of(&law, &multiples.iter().map(|own| own * last.band).collect::<Vec<_>>(), waves)?;
            trend = next.band / last.band;
            let has_stalled = PREFERENCE * next.score > last.score && !matches!(law, Law::Isotropic);
            if has_stalled && waves < MAX_WAVES && !self.is_done() {
                fallback *= NEXT_BANDS[1].sqrt();
                next = better(next, self.trial(&Law::Isotropic, fallback, waves)?);
            }
            gain = last.score / next.score;
            last = better(last, next);
        };
        if self.estimate() > self.tolerance {
            self.judge(&last.fit)?;
        }
        Ok(reason)
    }

    /// The largest |u| on the scored points.
    fn size(&self, fit: &Fit) -> f64 {
        fit.values(&self.scored, self.threads).into_iter().fold(0.0, |size, own| own.abs().max(size))
    }
}
