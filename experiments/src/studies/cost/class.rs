//! The analytic ball in one dimension d, and the ways to draw and fit features for it.

use std::fmt;

use rflab_features::{Ball, Features, Form, Modes, Polynomials, Sampler, Span};
use rflab_lab::prelude::*;
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure, Penalty};

use crate::approximation::{LEAST_SHARE, admissible_count, check_sizes};
use crate::studies::{DELTA, RidgeProblem, THETA};

const MEASURE: Measure = Measure::Exponential { kappa: 2.0, a: 1.0 };
/// Least squares drops the singular values under this fraction of the first.
const CUT_OFF: f64 = 1e-15;
/// Doubles give the modes to 1e-16, so the effective dimension stops at the last width above this.
const LEAST_WIDTH: f64 = 1e-13;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub dim: usize,
    resolution: Resolution,
    pub pairs: Vec<usize>,
    pub sizes: Vec<usize>,
    pub band_pairs: Vec<usize>,
    pub oversampled_size: usize,
}

impl Setting {
    pub fn operator(&self) -> Result<KernelOperator> {
        ensure!((1..=2).contains(&self.dim), "`dim` must be 1 or 2");
        ensure!(self.oversampled_size >= 4, "`oversampled_size` must be at least 4");
        check_sizes("pairs", &self.pairs)?;
        check_sizes("sizes", &self.sizes)?;
        Ok(KernelOperator::new(Kernel::new(MEASURE, self.dim, 1.0)?, &self.resolution)?)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Band,
    Leverage,
    Plain,
    Ridge,
}

impl Method {
    pub fn name(self) -> &'static str {
        ["uniform band", "leverage sampling", "plain sampling", "the paper's ridge"][self as usize]
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

pub struct Class<'a> {
    pub setting: &'a Setting,
    pub operator: &'a KernelOperator,
    modes: Modes,
    /// Polynomials that hold every feature, and the ball in them.
    space: Polynomials,
    ball: Ball<'a>,
    /// The largest effective dimension that doubles resolve.
    most_size: usize,
    /// Each effective dimension that least squares draws with, and its sampler.
    leverages: Vec<(usize, Sampler<'a>)>,
    plain: Sampler<'a>,
}

impl<'a> Class<'a> {
    pub fn new(setting: &'a Setting, operator: &'a KernelOperator) -> Result<Self> {
        let modes = Modes::of(operator);
        let most_size = modes.widths().partition_point(|width| width.to_f64() > LEAST_WIDTH);
        ensure!(
            setting.sizes.iter().chain([&setting.oversampled_size]).all(|&size| size <= most_size),
            "in d = {}, doubles resolve `sizes` and `oversampled_size` up to {most_size}",
            setting.dim
        );
        let sizes = setting.pairs.iter().map(|pairs| most_size.min(2 * pairs));
        let sizes = sizes.chain([setting.oversampled_size]).unique().collect_vec();
        let penalties: Vec<Penalty> =
            sizes.iter().map(|&size| modes.penalty(size as f64, THETA)).try_collect()?;
        let edges = &setting.resolution.edges;
        let space =
            Polynomials::new(operator, Span::degree(edges[edges.len() - 1] * (setting.dim as f64).sqrt()));
        Ok(Self {
            setting,
            operator,
            modes,
            ball: space.from_modes(operator, &Ball::source(operator.eigenvalues(), 1.0)),
            space,
            most_size,
            leverages: sizes.into_iter().zip(Sampler::leverages(operator, &penalties)).collect(),
            plain: Sampler::plain(operator, penalties[0]),
        })
    }

    fn case(&'a self, method: Method, pairs: usize, source: Source<'a>) -> Case<'a> {
        let (dim, unknowns) = (self.setting.dim, 2 * pairs);
        Case { dim, method, unknowns, size: None, lambda: None, band_factor: None, source, class: self }
    }

    /// Frequencies that are uniform in the band `factor` · n^(1/d).
    pub fn band(&'a self, factor: f64, pairs: usize) -> Case<'a> {
        let band = factor * (2.0 * pairs as f64).powf(1.0 / self.setting.dim as f64);
        Case { band_factor: Some(factor), ..self.case(Method::Band, pairs, Source::Band(band)) }
    }

    /// Frequencies by leverage, for twice one of `pairs` or for `oversampled_size`.
    pub fn leverage(&'a self, size: usize, pairs: usize) -> Case<'a> {
        let size = size.min(self.most_size);
        let (_, sampler) =
            self.leverages.iter().find(|each| each.0 == size).expect("its sampler was prepared");
        let lambda = Some(sampler.penalty().lambda());
        Case { size: Some(size), lambda, ..self.case(Method::Leverage, pairs, Source::Sampler(sampler)) }
    }

    pub fn plain(&'a self, pairs: usize) -> Case<'a> {
        self.case(Method::Plain, pairs, Source::Sampler(&self.plain))
    }

    /// The ridge problem, with the paper's N unless another is given.
    pub fn ridge(&'a self, size: usize, pairs: Option<usize>) -> Result<Case<'a>> {
        let problem = RidgeProblem::new(&self.modes, size, LEAST_SHARE)?;
        let (lambda, pairs) =
            (Some(problem.penalty.lambda()), pairs.unwrap_or(admissible_count(size, DELTA)));
        Ok(Case { size: Some(size), lambda, ..self.case(Method::Ridge, pairs, Source::Ridge(problem)) })
    }
}

enum Source<'a> {
    Band(f64),
    Sampler(&'a Sampler<'a>),
    Ridge(RidgeProblem),
}

#[derive(Record)]
pub struct Case<'a> {
    /// The dimension d.
    pub dim: usize,
    /// How the features are drawn. All but the ridge's are fitted by least squares.
    pub method: Method,
    /// The number n = 2N of unknowns.
    pub unknowns: usize,
    /// The effective dimension M of the leverage density.
    pub size: Option<usize>,
    /// Its penalty λ.
    #[column(digits = 2)]
    pub lambda: Option<f64>,
    /// The band S over n^(1/d).
    pub band_factor: Option<f64>,
    #[column(skip)]
    source: Source<'a>,
    #[column(skip)]
    class: &'a Class<'a>,
}

/// One row for each draw of features.
#[derive(Record, Serialize, Deserialize)]
pub struct Worst {
    /// The worst L² error over the kernel's unit ball.
    #[column(digits = 2, floor = 1e-12)]
    pub error: f64,
}

impl Case<'_> {
    pub fn measure(&self, stream: &mut Stream) -> Result<[Worst; 1]> {
        let pairs = self.unknowns / 2;
        let features = match &self.source {
            Source::Band(band) => Features::uniform(Form::CosSin, self.dim, *band, pairs, stream),
            Source::Sampler(sampler) => sampler.draw(Form::CosSin, pairs, stream)?.features,
            Source::Ridge(problem) => {
                return Ok([Worst { error: problem.error(problem.leverage(), pairs, stream)?.to_f64() }]);
            }
        };
        let Class { space, ball, .. } = self.class;
        Ok([Worst { error: Span::new(&features, 1.0, CUT_OFF)?.errors(space, ball)?.radius()? }])
    }
}
