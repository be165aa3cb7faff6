//! Exact sampling from τ or from the leverage density (2.6), by rejection.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef, product};
use rflab_core::random::Stream;
use rflab_core::require;
use rflab_spectra::operator::{KernelOperator, Leverage};
use rflab_spectra::{Penalty, required_features};

use crate::batch::{BATCH, Batch, Member};
use crate::empirical::Accumulator;
use crate::envelope::Envelope;
use crate::{Empirical, Error, Features, Form, Result};

/// Factors on the envelope, for peaks inside its cells. If a proposal finds the density above the
/// envelope, the draw starts again with the next.
const MARGINS: [f64; 4] = [1.15, 2.0, 5.0, 25.0];
pub(crate) const MOST_FEATURES: usize = 100_000_000;

/// Features drawn from q dτ.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The features, without their weights.
    pub features: Features,
    /// q at each feature. Problem (2.4) weights a feature by q^(−1/2).
    pub densities: Vec<f64>,
}

/// Draws Fourier features for an operator. Like the operator, it holds τ to the cube of its grid.
#[derive(Clone, Debug)]
pub struct Sampler<'a> {
    operator: &'a KernelOperator,
    envelope: Envelope,
    /// The filter r(μ) of leverage sampling; none for τ itself.
    filter: Option<Vec<f64>>,
    penalty: Penalty,
    dimension: f64,
}

impl<'a> Sampler<'a> {
    /// Draws from q* dτ, with q* = ℓ/d(λ).
    pub fn leverage(operator: &'a KernelOperator, penalty: Penalty) -> Self {
        Self::leverages(operator, &[penalty]).remove(0)
    }

    /// [`Self::leverage`] for several penalties, in about the time of one.
    pub fn leverages(operator: &'a KernelOperator, penalties: &[Penalty]) -> Vec<Self> {
        let filters: Vec<Vec<f64>> = penalties.iter().map(|&penalty| operator.filter(penalty)).collect();
        let squares =
            Mat::from_fn(operator.basis().size(), filters.len(), |mode, k| filters[k][mode].powi(2));
        let envelopes = Envelope::over(operator.grid(), |frequencies| {
            let mut modes = operator.wave_modes(frequencies);
            (0..modes.ncols())
                .for_each(|mode| modes.col_as_slice_mut(mode).iter_mut().for_each(|x| *x *= *x));
            let (leverages, tau) =
                (product(modes.as_ref(), squares.as_ref(), Threads::One), tau(operator, frequencies));
            leverages
                .col_iter()
                .map(|column| column.iter().zip(&tau).map(|(l, tau)| l * tau).collect())
                .collect()
        });
        let sampler = |((&penalty, filter), envelope)| Self::new(operator, penalty, Some(filter), envelope);
        penalties.iter().zip(filters).zip(envelopes).map(sampler).collect()
    }

    /// Draws from τ, so that q = 1. The penalty serves [`Self::admissible_count`] alone.
    pub fn plain(operator: &'a KernelOperator, penalty: Penalty) -> Self {
        let envelope =
            Envelope::over(operator.grid(), |frequencies| vec![tau(operator, frequencies)]).remove(0);
        Self::new(operator, penalty, None, envelope)
    }

    fn new(
        operator: &'a KernelOperator,
        penalty: Penalty,
        filter: Option<Vec<f64>>,
        envelope: Envelope,
    ) -> Self {
        Self { operator, envelope, filter, penalty, dimension: operator.effective_dimension(penalty) }
    }

    /// The operator.
    pub fn operator(&self) -> &'a KernelOperator {
        self.operator
    }

    /// The penalty.
    pub fn penalty(&self) -> Penalty {
        self.penalty
    }

    /// The least N that meets condition (2.7), in either form, for the chance of failure δ.
    pub fn admissible_count(&self, delta: f64) -> usize {
        // Under τ a phase feature has at most twice the leverage of its pair.
        let plain = || 2.0 * self.operator.max_dimension(self.penalty, |_| 1.0);
        let max_dimension = if self.filter.is_some() { self.dimension } else { plain() };
        required_features(max_dimension, self.dimension, delta).ceil() as usize
    }

    /// Draws `count` independent features.
    pub fn draw(&self, form: Form, count: usize, stream: &mut Stream) -> Result<Sample> {
        let add = |(frequencies, kept): &mut (Vec<f64>, Vec<Member>), batch: Batch| {
            frequencies.extend(batch.members.iter().flat_map(|kept| batch.frequencies.row(kept.row).iter()));
            kept.extend(batch.members);
        };
        let (frequencies, kept) = self.fold(form, count, stream, Default::default, add)?;
        let frequencies =
            MatRef::from_row_major_slice(&frequencies, count, self.operator.basis().dim()).to_owned();
        let (biases, densities) = kept.iter().map(|kept| (kept.bias, kept.density)).unzip();
        Ok(Sample { features: Features::new(form, frequencies, biases), densities })
    }

    /// The empirical operator of the features that [`Self::draw`] would give. They are not kept, so
    /// the memory does not grow with `count`.
    pub fn empirical(&self, form: Form, count: usize, stream: &mut Stream) -> Result<Empirical> {
        let zero = || Accumulator::new(self.operator, form, count);
        Ok(self.fold(form, count, stream, zero, Accumulator::add)?.finish())
    }

    fn fold<Sum>(
        &self,
        form: Form,
        count: usize,
        stream: &mut Stream,
        zero: impl Fn() -> Sum,
        add: impl Fn(&mut Sum, Batch),
    ) -> Result<Sum> {
        require(form != Form::Tanh, "a kernel's features are Fourier features, not tanh")?;
        require((1..=MOST_FEATURES).contains(&count), "the number of features must be from 1 to 10⁸")?;
        require(self.envelope.has_mass(), "the penalty leaves no density to draw from")?;
        'draw: for margin in MARGINS {
            let (mut sum, mut missing) = (zero(), count);
            while missing > 0 {
                let Some(mut batch) = self.batch(form, BATCH.min(missing * 4 / 3 + 8), margin, stream) else {
                    continue 'draw;
                };
                batch.members.truncate(missing);
                missing -= batch.members.len();
                add(&mut sum, batch);
            }
            return Ok(sum);
        }
        Err(Error::Invalid("the frequency grid is too coarse for the density: use more panels".into()))
    }

    /// Makes proposals and judges them. Gives nothing if the density exceeds the envelope.
    fn batch(&self, form: Form, proposals: usize, margin: f64, stream: &mut Stream) -> Option<Batch> {
        let dim = self.operator.basis().dim();
        let mut drawn = vec![0.0; proposals * dim];
        let heights: Vec<f64> =
            drawn.chunks_mut(dim).map(|w| margin * self.envelope.propose(w, stream)).collect();
        let frequencies = MatRef::from_row_major_slice(&drawn, proposals, dim).to_owned();
        let waves = self.operator.wave_modes(frequencies.as_ref());
        let (leverages, total) = match &self.filter {
            Some(filter) => (self.operator.leverage_of_modes(filter, waves.as_ref()), self.dimension),
            None => (vec![Leverage { cos: 0.5, sin: 0.5 }; proposals], 1.0),
        };
        let mut kept = Vec::new();
        for (row, (w, leverage)) in drawn.chunks(dim).zip(leverages).enumerate() {
            let chance = self.operator.density(w) * leverage.total() / heights[row];
            if chance > 1.0 {
                return None;
            }
            let bias = if form == Form::Phase { phase(leverage, stream) } else { 0.0 };
            if stream.uniform() < chance {
                let leverage = if form == Form::Phase { leverage.at_phase(bias) } else { leverage.total() };
                kept.push(Member { row, bias, density: leverage / total });
            }
        }
        Some(Batch { frequencies, waves, members: kept })
    }
}

fn tau(operator: &KernelOperator, frequencies: MatRef<f64>) -> Vec<f64> {
    frequencies.row_iter().map(|w| operator.density(&w.iter().copied().collect::<Vec<_>>())).collect()
}

/// Draws b in (0, π) with density ∝ ℓ_cos cos² b + ℓ_sin sin² b.
pub(crate) fn phase(leverage: Leverage, stream: &mut Stream) -> f64 {
    // One coordinate of a uniform point of the disc is cos b, for b with density ∝ sin² b.
    let angle = libm::acos(stream.uniform().sqrt() * libm::cos(TAU * stream.uniform()));
    if stream.uniform() * leverage.total() < leverage.cos { (angle + FRAC_PI_2) % PI } else { angle }
}
