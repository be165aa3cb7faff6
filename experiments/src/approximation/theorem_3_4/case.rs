//! Classes of targets that share one rule for the bandwidth, and so one draw of features.

use rflab_core::Wide;
use rflab_core::quadrature::Rule;
use rflab_features::{Ball, Form, Norm, Polynomials, Ridge, Sobolev, Span};
use rflab_lab::prelude::*;
use rflab_spectra::{Kernel, Measure};

use super::L2;
use crate::approximation::check_sizes;
use crate::approximation::window::{Sampling, Window};

/// Least squares drops the singular values under this fraction of the largest.
const CUT_OFF: f64 = 1e-14;
/// A Fourier weight must stay above this, since its square must be a double.
const LEAST_WEIGHT: f64 = 1e-140;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Classes {
    dim: usize,
    /// Each ball's Fourier weight is the inverse root of this measure's density.
    pub targets: Vec<Measure>,
    steps: Vec<usize>,
    norms: Vec<Sobolev>,
    pub seeds: usize,
}

/// The paper's S_J for a class.
fn bandwidth(target: Measure, step: usize) -> f64 {
    let j = step as f64;
    match target {
        Measure::Uniform { band } => band,
        Measure::Exponential { a, .. } if a > 1.0 => (j * j.ln()).powf(a.recip()) / 4.0,
        _ => j / 4.0,
    }
}

/// What a wave just beyond the cut at S can weigh in a target of norm 1, in a norm of order t.
pub fn weight(target: Measure, bandwidth: f64, t: f64) -> f64 {
    target.profile(&[bandwidth.next_up()]).sqrt() * bandwidth.hypot(1.0).powf(t)
}

impl Classes {
    pub fn prepare(&self, delta: f64, lab: &Lab) -> Result<Vec<Step<'_>>> {
        check_sizes("steps", &self.steps)?;
        ensure!((1..=2).contains(&self.dim), "`dim` may be 1 or 2");
        ensure!(self.norms[0] == L2, "the first of `norms` must be L²");
        let last = self.steps[self.steps.len() - 1];
        for &target in &self.targets {
            Kernel::new(target, self.dim, 1.0)?;
            let band = bandwidth(target, last);
            ensure!(
                band == bandwidth(self.targets[0], last),
                "the targets of one case must share their bandwidth"
            );
            ensure!(
                target.profile(&[band]).sqrt() > LEAST_WEIGHT,
                "{target}: at J = {last} the error is under 1e-140"
            );
        }
        let window = |step: usize| Window::new(self.dim, step, bandwidth(self.targets[0], step), delta);
        let windows: Vec<Window> = self.steps.iter().map(|&step| window(step)).try_collect()?;
        lab.prepare(windows, |window| Step::new(self, window, &self.targets, &self.norms))
    }

    /// The first target in L², with a bandwidth that starts as the paper's and then grows only like √J.
    pub fn prepare_with_slow_band(&self, delta: f64, lab: &Lab) -> Result<Vec<Step<'_>>> {
        let band = |step: usize| {
            bandwidth(self.targets[0], self.steps[0]) * (step as f64 / self.steps[0] as f64).sqrt()
        };
        lab.prepare(&self.steps, |&step| {
            Step::new(self, Window::new(self.dim, step, band(step), delta)?, &self.targets[..1], &[L2])
        })
    }
}

/// One step J, with all that no draw changes.
pub struct Step<'a> {
    pub classes: &'a Classes,
    sampling: Sampling,
    space: Polynomials,
    /// From modes to polynomials.
    functions: Ball<'static>,
    norms: Vec<(Sobolev, Norm)>,
    targets: Vec<Target>,
}

struct Target {
    class: Measure,
    ball: Ball<'static>,
    /// The worst Fourier tail in each norm.
    tails: Vec<f64>,
}

impl<'a> Step<'a> {
    fn new(classes: &'a Classes, window: Window, targets: &[Measure], norms: &[Sobolev]) -> Result<Self> {
        let (sampling, band, rule) = (window.prepare()?, window.bandwidth, frequencies(window.bandwidth));
        let reach = rule.nodes[rule.nodes.len() - 1];
        let degree = ((reach + 4.0 * reach.cbrt()) as usize).max(sampling.degree());
        let space = Polynomials::on_cube(window.dim, 1.0, degree);
        let norms: Vec<_> =
            norms.iter().map(|&norm| Ok((norm, Norm::new(&space, norm)?))).collect::<Result<_>>()?;
        let target = |&class: &Measure| {
            // Over the weight at S, so that no square underflows.
            let unit = weight(class, band, 0.0);
            let beyond = |w: &[f64]| {
                if w.iter().any(|w| w.abs() > band) { class.profile(w).sqrt() / unit } else { 0.0 }
            };
            let beyond = (unit > 0.0).then(|| space.fourier_ball(&rule, beyond));
            let tail = |(_, norm): &(Sobolev, Norm)| {
                Ok(beyond.as_ref().map_or(Ok(0.0), |ball| norm.worst(ball))? * unit)
            };
            let tails = norms.iter().map(tail).collect::<Result<_>>()?;
            Ok(Target { class, ball: space.fourier_ball(&rule, |w| class.profile(w).sqrt()), tails })
        };
        let targets = targets.iter().map(target).collect::<Result<_>>()?;
        Ok(Self {
            classes,
            functions: sampling.modes.prolate_functions(&space)?,
            sampling,
            space,
            norms,
            targets,
        })
    }

    pub fn case(&self, representation: Form) -> Case<'_> {
        Case { first_target: self.targets[0].class, window: self.sampling.window, representation, step: self }
    }
}

/// A rule for the positive frequencies of an uncut ball. It is fine near 0 and just beyond S, where the
/// worst tail lies, and reaches 2.5 times past the degree of the polynomials that doubles find in the span.
fn frequencies(band: f64) -> Rule {
    let reach = 2.5 * (band + 5.0 * band.cbrt() + 8.0);
    let evenly =
        |from: f64, to: f64| (1..).map(move |k| from + 4.0 * f64::from(k)).take_while(move |&edge| edge < to);
    let inside = [0.0, 0.5, 1.5].into_iter().filter(|&edge| edge < band).chain(evenly(0.0, band));
    let layer = [0.0, 0.03125, 0.125, 0.5, 2.0].map(|offset| band + offset);
    Rule::gauss(8).on_panels(&inside.chain(layer).chain(evenly(band + 2.0, reach + 4.0)).collect_vec())
}

#[derive(Record)]
pub struct Case<'a> {
    /// The first of the balls that share this draw.
    first_target: Measure,
    #[column(flatten)]
    pub window: Window,
    /// The representation: phase or cos-sin.
    pub representation: Form,
    #[column(skip)]
    pub step: &'a Step<'a>,
}

/// One row for each draw of features, ball and norm.
#[derive(Record, Serialize, Deserialize)]
pub struct Worst {
    /// The ball of targets, with the paper's norm.
    pub target: Measure,
    /// The norm of the error.
    pub norm: Sobolev,
    /// The worst error of cutting the spectrum at S. No feature enters it.
    #[column(digits = 3)]
    pub tail: f64,
    /// The worst ridge error over the targets of band S and L² norm 1, which hold the cut ball.
    #[column(digits = 2)]
    pub ridge: Wide,
    /// The error of the proof's approximant: the root of the sum of their squares.
    #[column(digits = 2)]
    pub error: Wide,
    /// The proof's bound on that error in L².
    #[column(name = "l2_bound", digits = 4)]
    pub bound: Wide,
    /// The worst L² error of least squares from the span, in doubles, for cosine and sine pairs.
    #[column(digits = 2, floor = 1e-12)]
    pub least_squares: Option<f64>,
    /// The number of singular values of the features above 1e-14 of the largest.
    #[column(digits = 2)]
    pub rank: Option<usize>,
}

impl Case<'_> {
    /// The proof's approximant in L².
    pub fn in_l2(&self, stream: &mut Stream) -> Result<Vec<Worst>> {
        let draw = self.step.sampling.draw(self.representation, self.window.features, stream)?;
        self.approximants(&Ridge::new(&draw.empirical(), self.step.sampling.penalty)?, 1)
    }

    /// The proof's approximant in every norm, and least squares on the same features.
    pub fn in_every_norm(&self, stream: &mut Stream) -> Result<Vec<Worst>> {
        let Step { sampling, space, norms, targets, .. } = self.step;
        let draw = sampling.draw(self.representation, self.window.features, stream)?;
        let mut records =
            self.approximants(&Ridge::new(&draw.empirical(), sampling.penalty)?, norms.len())?;
        if self.representation == Form::CosSin {
            let span = Span::new(&draw.distinct_pairs(), 1.0, CUT_OFF)?;
            for (target, in_l2) in targets.iter().zip(&mut records) {
                in_l2.least_squares = Some(span.errors(space, &target.ball)?.radius()?);
                in_l2.rank = Some(span.rank());
            }
        }
        Ok(records)
    }

    /// By norm, for so many of the first, and then by target.
    fn approximants(&self, ridge: &Ridge, norm_count: usize) -> Result<Vec<Worst>> {
        let (Step { sampling, functions, norms, targets, .. }, window) = (self.step, self.window);
        let (scale, errors) = ridge.source_errors(1.0, 0.0);
        let ridge_bound = sampling.bound() * sampling.modes.widths()[0].sqrt() * window.radius();
        let mut records = Vec::new();
        for (k, (norm, prepared)) in norms.iter().enumerate().take(norm_count) {
            // The modes are orthonormal in L².
            let worst = if *norm == L2 {
                errors.radius()?
            } else {
                prepared.worst(&errors.through(functions.clone()))?
            };
            let ridge = scale * window.radius() * worst;
            records.extend(targets.iter().map(|target| Worst {
                target: target.class,
                norm: *norm,
                tail: target.tails[k],
                ridge,
                error: (ridge.powi(2) + Wide::from(target.tails[k]).powi(2)).sqrt(),
                bound: ridge_bound + weight(target.class, window.bandwidth, 0.0),
                least_squares: None,
                rank: None,
            }));
        }
        Ok(records)
    }
}
