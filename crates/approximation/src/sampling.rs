//! Features drawn from a kernel's measure, on a grid of frequencies that is chosen to suit their number.

use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_core::require;
use rflab_features::rates::{total_degree, weyl_frequency};
use rflab_features::{Features, Form, Sample, Sampler};
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure, Penalty};

use crate::pool::Pool;
use crate::{MAX_COLUMNS, Result};

/// For each dimension, the largest coordinate of a frequency, times the radius. A heavy tail is cut there,
/// since one fast feature would set the number of nodes for all.
const MAX_REACH: [f64; 3] = [1000.0, 60.0, 16.0];
/// Doubles resolve the eigenvalues down to this share of the largest.
const RESOLVED: f64 = 1e-26;
/// Plain features are drawn this many at a time, so that a larger count begins with the same ones.
const CHUNK: usize = 32;
/// Plain sampling leaves out a tail of about this mass.
const TAIL: f64 = 1e-6;

/// The density of the frequencies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// The kernel's measure τ.
    Plain,
    /// The leverage density (2.6) of RFM, for θ = 0 and an effective dimension of half the number of
    /// functions: N for Fourier features, and N/2 for tanh. With no functions to spare, random gaps between
    /// the frequencies would set the error.
    Leverage,
}

/// What a number of features is drawn from.
#[derive(Clone, Debug)]
pub struct Source {
    operator: KernelOperator,
    penalty: Option<Penalty>,
    /// What tanh features are picked from, by their leverage.
    pool: Option<Pool>,
    form: Form,
    count: usize,
}

impl Source {
    /// Prepares draws of `count` features.
    pub fn new(kernel: Kernel, sampling: Sampling, form: Form, count: usize) -> Result<Self> {
        let (dim, radius) = (kernel.dim(), kernel.radius());
        require(dim <= 3, format_args!("the dimension must be 1, 2 or 3, and is {dim}"))?;
        require((1..=MAX_COLUMNS).contains(&count), format_args!("a count is from 1 to {MAX_COLUMNS}"))?;
        require(form != Form::Phase, "Fourier features must be pairs with no phase")?;
        let (limit, size) = (MAX_REACH[dim - 1] / radius, wanted_dimension(form, count));
        let too_fast =
            format!("in d = {dim} the frequencies times the radius may reach {}", MAX_REACH[dim - 1]);
        let band = if let Measure::Uniform { band } = kernel.measure() { Some(band) } else { None };
        require(band.is_none_or(|band| band <= limit), format_args!("{too_fast}: narrow the band"))?;
        let extent = |tail: f64| band.unwrap_or_else(|| extent(&kernel, tail, limit));

        let resolution = if sampling == Sampling::Plain {
            // Only the grid matters, which bounds the density for the rejection method.
            let halvings = (0..if band.is_some() { 1 } else { 12 }).rev();
            let top = extent(TAIL);
            let edges = [0.0].into_iter().chain(halvings.map(|k| top / f64::from(k).exp2())).collect();
            Resolution { edges, order: [16, 8, 4][dim - 1], degree: 3 }
        } else {
            // The leverage is spread up to Weyl's frequency, and falls like τ beyond it.
            let beyond = [4.0, 2.0, 1.5][dim - 1] * weyl_frequency(size, dim) / radius;
            let top = band.unwrap_or_else(|| extent(RESOLVED).min(beyond.max(extent(0.1))));
            let mut resolution = Resolution::up_to(&kernel, top);
            if dim > 1 {
                // A density needs few digits, and the cost grows like the cube of the polynomials' number.
                let needed = (1.2 * total_degree(size, dim)).max(top * radius) as usize + 6;
                resolution.degree = resolution.degree.min(needed);
                let panels = (top * radius / 6.0).ceil() as usize + if band.is_some() { 0 } else { 2 };
                resolution.edges.drain(1..resolution.edges.len().saturating_sub(panels).max(1));
                resolution.order = (resolution.degree / 2 + 4).div_ceil(panels).max([8, 5][dim - 2]);
            }
            resolution
        };
        let operator = KernelOperator::new(kernel, &resolution)?;
        let mut source = Self { operator, penalty: None, pool: None, form, count };
        require(source.mass() >= 0.5, format_args!("{too_fast}, and most of this measure lies beyond"))?;
        if sampling == Sampling::Leverage {
            source.penalty = Some(penalty(source.operator.eigenvalues(), size)?);
            if form == Form::Tanh {
                let mut stream = Stream::new(0, &["approximate", "pool"]);
                let candidates = source.sample(&source.sampler()?, Pool::size(count), &mut stream)?;
                source.pool = Some(Pool::new(candidates, radius, size)?);
            }
        }
        Ok(source)
    }

    /// The mass of τ on the cube of frequencies that is drawn from.
    pub fn mass(&self) -> f64 {
        let zero = vec![0.0; self.operator.kernel().dim()];
        self.operator.kernel().density(&zero) / self.operator.density(&zero)
    }

    /// The effective dimension of leverage sampling, where doubles or a limit keep it under the one that is wanted.
    pub fn saturated_dimension(&self) -> Option<f64> {
        let size = match &self.pool {
            Some(pool) => pool.effective_dimension,
            None => self.operator.effective_dimension(self.penalty?),
        };
        (size + 0.25 < wanted_dimension(self.form, self.count)).then_some(size)
    }

    /// The features of each seed. Plain ones begin with those that the seed gives for any smaller count.
    pub fn draw(&self, seeds: impl Iterator<Item = u64>) -> Result<Vec<Features>> {
        let streams = seeds.map(|seed| Stream::new(seed, &["approximate"]));
        if let Some(pool) = &self.pool {
            return Ok(streams.map(|mut stream| pool.draw(self.count, &mut stream)).collect());
        }
        let sampler = self.sampler()?;
        streams.map(|mut stream| Ok(self.sample(&sampler, self.count, &mut stream)?.features)).collect()
    }

    fn sampler(&self) -> Result<Sampler<'_>> {
        Ok(match self.penalty {
            Some(penalty) => Sampler::leverage(&self.operator, penalty),
            None => Sampler::plain(&self.operator, Penalty::new(1.0, 0.0, 1.0)?),
        })
    }

    /// The bias of a tanh feature is R times a coordinate of another frequency.
    fn sample(&self, sampler: &Sampler, count: usize, stream: &mut Stream) -> Result<Sample> {
        let (kernel, is_tanh) = (self.operator.kernel(), self.form == Form::Tanh);
        let each = if is_tanh { 2 } else { 1 };
        let chunks = (0..(each * count).div_ceil(CHUNK)).map(|_| sampler.draw(Form::CosSin, CHUNK, stream));
        let chunks = chunks.collect::<rflab_features::Result<Vec<_>>>()?;
        let frequency = |i: usize, axis: usize| chunks[i / CHUNK].features.frequencies()[(i % CHUNK, axis)];
        let bias = |j: usize| if is_tanh { kernel.radius() * frequency(2 * j + 1, 0) } else { 0.0 };
        let density =
            |j: usize| (each * j..each * (j + 1)).map(|i| chunks[i / CHUNK].densities[i % CHUNK]).product();
        let frequencies = Mat::from_fn(count, kernel.dim(), |j, axis| frequency(each * j, axis));
        Ok(Sample {
            features: Features::new(self.form, frequencies, (0..count).map(bias).collect()),
            densities: (0..count).map(density).collect(),
        })
    }
}

fn wanted_dimension(form: Form, count: usize) -> f64 {
    count as f64 * if form == Form::Tanh { 0.5 } else { 1.0 }
}

/// The penalty with this effective dimension, or with as large a one as doubles resolve.
pub(crate) fn penalty(eigenvalues: &[f64], dimension: f64) -> Result<Penalty> {
    let least = RESOLVED * eigenvalues.iter().copied().fold(0.0, f64::max);
    let resolved = eigenvalues.iter().filter(|&&value| value > least).count() as f64;
    Ok(Penalty::for_dimension(eigenvalues, dimension.min(resolved - 0.5), 0.0, 1.0)?)
}

/// The |w|, up to `limit`, beyond which the density of ln |w| is under `tail` times its peak.
fn extent(kernel: &Kernel, tail: f64, limit: f64) -> f64 {
    let sizes = || (0..1000).map(|step| limit * 0.95_f64.powi(step));
    let density = |size: f64| kernel.measure().profile(&[size]) * (size / limit).powi(kernel.dim() as i32);
    let peak = sizes().map(density).fold(0.0, f64::max);
    sizes().find(|&size| density(size) >= tail * peak).unwrap_or(limit)
}
