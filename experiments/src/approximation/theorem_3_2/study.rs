//! One draw of features, measured on several balls and in several norms.

use anyhow::Context;
use rflab_features::{Ball, Density, Form, Integrability, Modes, Norm, Polynomials, Ridge, Sobolev};
use rflab_lab::prelude::*;
use rflab_spectra::operator::KernelOperator;
use rflab_spectra::{Measure, Penalty};

use super::class::Class;
use crate::approximation::admissible_count;

/// The modes that are kept for each of the largest M. The operator's last modes are those that its
/// polynomials do not resolve, and would inflate the errors in H².
const MODES_FOR_EACH_SIZE: usize = 4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Study {
    pub class: Class,
    /// The targets' s or κ, as fractions σ of the measure's.
    shares: Vec<f64>,
    norms: Vec<Sobolev>,
}

impl Study {
    pub fn operator(&self) -> Result<KernelOperator> {
        let in_range = |&share: &f64| self.class.theta < share && share <= 1.0;
        ensure!(self.shares.iter().all(in_range), "`shares` lie above θ and up to 1");
        ensure!(self.norms[0] == Sobolev::hilbert(0.0), "the first of `norms` must be L²");
        let is_hilbert = |norm: &Sobolev| norm.p == Integrability::Two;
        ensure!(self.class.dim < 3 || self.norms.iter().all(is_hilbert), "in d = 3, `norms` need p = 2");
        self.class.operator().with_context(|| self.class.place())
    }

    fn targets(&self, share: f64) -> Measure {
        // Rounded, so that it prints as it would be typed.
        let part = |whole: f64| (share * whole * 1e9).round() / 1e9;
        match self.class.measure {
            Measure::Sobolev { s } => Measure::Sobolev { s: part(s) },
            Measure::Exponential { kappa, a } => Measure::Exponential { kappa: part(kappa), a },
            uniform @ Measure::Uniform { .. } => uniform,
        }
    }
}

/// How the worst member of a ball of modes is found in one norm.
enum Meter {
    /// A square map whose Euclidean norm is the Hilbert norm, with the widths of each ball in it.
    Hilbert {
        map: Ball<'static>,
        widths: Vec<Vec<f64>>,
    },
    Other(Norm),
}

/// A study with its modes, balls and norms.
pub struct Prepared<'a> {
    pub class: &'a Class,
    operator: &'a KernelOperator,
    modes: Modes,
    /// From modes to polynomials.
    functions: Ball<'a>,
    balls: Vec<(Measure, Ball<'static>)>,
    meters: Vec<(Sobolev, Meter)>,
}

#[derive(Record)]
pub struct Case<'a> {
    /// The measure of the features.
    pub measure: Measure,
    /// The dimension d.
    pub dim: usize,
    /// The index θ of the regression norm.
    theta: f64,
    /// The effective dimension M.
    pub size: usize,
    /// The number N of cosine and sine pairs.
    pub features: usize,
    /// How they are drawn: by leverage, or plainly from the measure.
    pub sampling: &'static str,
    #[column(skip)]
    penalty: Penalty,
    #[column(skip)]
    pub study: &'a Prepared<'a>,
}

#[derive(Record, Serialize, Deserialize)]
pub struct Worst {
    /// The ball of targets, with the paper's norm.
    pub target: Measure,
    /// The norm of the error.
    pub norm: Sobolev,
    /// The worst error.
    #[column(digits = 2, floor = 1e-11)]
    pub error: f64,
    /// The error over the least that a space of dimension M can have for this ball and this Hilbert norm.
    #[column(digits = 2)]
    pub over_width: Option<f64>,
    /// The worst √N |α| over the ball.
    #[column(digits = 2)]
    pub coefficients: f64,
}

impl<'a> Prepared<'a> {
    pub fn new(study: &'a Study, operator: &'a KernelOperator) -> Result<Self> {
        let modes = Modes::of(operator).leading(MODES_FOR_EACH_SIZE * study.class.largest_size());
        let space = Polynomials::new(operator, 0);
        let functions = modes.functions(operator, &space);
        let ball = |&share: &f64| {
            let target = study.targets(share);
            Ok((target, modes.fourier_ball(operator, |w| target.profile(w).sqrt())?))
        };
        let balls: Vec<(Measure, Ball)> = study.shares.iter().map(ball).collect::<Result<_>>()?;
        let mut meters = Vec::new();
        for &space_of_errors in &study.norms {
            let norm = Norm::new(&space, space_of_errors)?;
            let meter = if space_of_errors.p == Integrability::Two {
                let map = norm.image(&functions).compressed()?;
                let widths =
                    balls.iter().map(|(_, ball)| ball.through(map.clone()).widths()).try_collect()?;
                Meter::Hilbert { map, widths }
            } else {
                Meter::Other(norm)
            };
            meters.push((space_of_errors, meter));
        }
        Ok(Self { class: &study.class, operator, modes, functions, balls, meters })
    }

    pub fn case(&'a self, size: usize, sampling: &'static str, delta: f64) -> Result<Case<'a>> {
        let &Class { measure, dim, theta, .. } = self.class;
        let penalty = self.operator.penalty_for_dimension(size as f64, theta, 1.0 - theta)?;
        Ok(Case {
            measure,
            dim,
            theta,
            size,
            features: admissible_count(size, delta),
            sampling,
            penalty,
            study: self,
        })
    }
}

/// One draw and one ridge problem, for every ball and every norm.
pub fn measure(case: &Case, stream: &mut Stream) -> Result<Vec<Worst>> {
    let Prepared { modes, functions, balls, meters, .. } = case.study;
    let density = if case.sampling == "plain" { Density::Plain } else { Density::Leverage(case.penalty) };
    let empirical = modes.draw(density, Form::CosSin, case.features, stream)?.empirical();
    let ridge = Ridge::new(&empirical, case.penalty)?;
    let mut records = Vec::new();
    for (k, (target, ball)) in balls.iter().enumerate() {
        let (errors, coefficients) = (ridge.errors(ball), ridge.worst_coefficients(ball)?);
        for (norm, meter) in meters {
            let (error, width) = match meter {
                Meter::Hilbert { map, widths } => {
                    (errors.through(map.clone()).radius()?, Some(widths[k][case.size]))
                }
                Meter::Other(norm) => (norm.worst(&errors.through(functions.clone()))?, None),
            };
            let over_width = width.map(|width| error / width);
            records.push(Worst { target: *target, norm: *norm, error, over_width, coefficients });
        }
    }
    Ok(records)
}
