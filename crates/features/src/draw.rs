//! Features that are drawn among the nodes of [`Modes`], with no rejection.
//!
//! The leverage density (2.6) is the mixture Σⱼ hⱼ ψⱼ² dτ/Σⱼ hⱼ, where hⱼ is the share of mode j in the
//! effective dimension. So a mode is drawn first, and then a node from its ψ² dτ: for a product
//! measure one axis at a time, which serves in any dimension.

use std::f64::consts::SQRT_2;

use rflab_core::Threads;
use rflab_core::dense::{Mat, add_gram, mirror_lower};
use rflab_core::random::Stream;
use rflab_core::require;
use rflab_spectra::Penalty;
use rflab_spectra::operator::Leverage;

use crate::sampler::{MOST_FEATURES, phase};
use crate::{Empirical, Features, Form, Modes, Result, Sample};

/// How many features are added to Σ̂ at a time.
const CHUNK: usize = 384;

/// The density q of the features, with respect to τ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Density {
    /// The leverage density (2.6) of this penalty.
    Leverage(Penalty),
    /// q = 1.
    Plain,
}

/// A frequency: a node for each factor of the modes, and one bit for each coordinate that is negated.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Frequency {
    nodes: Vec<usize>,
    negated: u32,
}

/// Independent features. Those with equal frequencies stand together.
#[derive(Clone, Debug)]
pub struct Draw<'a> {
    modes: &'a Modes,
    form: Form,
    /// Each frequency with its phase.
    features: Vec<(Frequency, f64)>,
    /// hⱼ/Σh, from which q follows. Without them, q is taken to be 1.
    mixture: Option<Vec<f64>>,
}

/// A distribution on 0, 1, …, by its running sums.
struct Discrete(Vec<f64>);

impl Discrete {
    fn new(masses: impl Iterator<Item = f64>) -> Self {
        let running = |sum: &mut f64, mass: f64| {
            *sum += mass;
            Some(*sum)
        };
        Self(masses.scan(0.0, running).collect())
    }

    fn total(&self) -> f64 {
        self.0[self.0.len() - 1]
    }

    fn draw(&self, stream: &mut Stream) -> usize {
        let mass = stream.uniform() * self.total();
        self.0.partition_point(|&sum| sum <= mass).min(self.0.len() - 1)
    }
}

impl Modes {
    /// Draws `count` features. The leverage is that of the kernel which has these modes alone.
    pub fn draw(&self, density: Density, form: Form, count: usize, stream: &mut Stream) -> Result<Draw<'_>> {
        require(form != Form::Tanh, "a kernel's features are Fourier features, not tanh")?;
        require((1..=MOST_FEATURES / 10).contains(&count), "the number of features must be from 1 to 10⁷")?;
        let mixture = match density {
            Density::Plain => None,
            Density::Leverage(penalty) => {
                let total = penalty.effective_dimension(&self.eigenvalues());
                require(total.is_normal(), "the penalty leaves no density to draw from")?;
                Some(self.modes.iter().map(|mode| penalty.share(mode.eigenvalue).to_f64() / total).collect())
            }
        };
        let (distributions, components) = self.components(mixture.as_deref());
        let component = Discrete::new(components.iter().map(|component| component.mass));
        let feature = |_| {
            let Component { factors, leverage, .. } = &components[component.draw(stream)];
            let nodes = factors.iter().map(|&factor| distributions[factor].draw(stream)).collect();
            // w and −w give the same features, so the first coordinate stays positive.
            let negated = (stream.index(1 << (self.kernel().dim() - 1)) << 1) as u32;
            (Frequency { nodes, negated }, if form == Form::Phase { phase(*leverage, stream) } else { 0.0 })
        };
        let mut features: Vec<(Frequency, f64)> = (0..count).map(feature).collect();
        features.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Draw { modes: self, form, features, mixture })
    }

    /// The density as a mixture of products of some distributions on the nodes.
    fn components(&self, mixture: Option<&[f64]>) -> (Vec<Discrete>, Vec<Component>) {
        let (values, factors) = (&self.table.values, self.modes[0].rows.len());
        let of_parity = |odd: bool| Leverage { cos: f64::from(!odd), sin: f64::from(odd) };
        let Some(mixture) = mixture else {
            let leverage = Leverage { cos: 0.5, sin: 0.5 };
            let tau = Discrete::new(self.table.chances.iter().copied());
            return (vec![tau], vec![Component { mass: 1.0, factors: vec![0; factors], leverage }]);
        };
        let modes = || self.modes.iter().zip(mixture);
        if factors > 1 {
            let squares = values.row_iter().map(|row| Discrete::new(row.iter().map(|value| value * value)));
            let components = modes().map(|(mode, &mass)| Component {
                mass,
                factors: mode.rows.clone(),
                leverage: of_parity(mode.is_odd()),
            });
            return (squares.collect(), components.collect());
        }
        // With one factor the modes of each parity are summed first, since the nodes are many.
        let summed = [false, true].map(|odd| {
            let own: Vec<_> =
                modes().filter(|each| each.0.is_odd() == odd).map(|(mode, &h)| (mode.rows[0], h)).collect();
            let at = |column: &[f64]| own.iter().map(|&(row, h)| h * column[row] * column[row]).sum();
            Discrete::new((0..values.ncols()).map(|k| at(values.col_as_slice(k))))
        });
        let component =
            |k: usize| Component { mass: summed[k].total(), factors: vec![k], leverage: of_parity(k == 1) };
        let components = (0..2).map(component).collect();
        (summed.into(), components)
    }
}

/// One term of the density.
struct Component {
    mass: f64,
    /// The distribution of each factor's node.
    factors: Vec<usize>,
    /// How the phase is drawn.
    leverage: Leverage,
}

impl Draw<'_> {
    /// The same features without their weights q^(−1/2), which breaks the method.
    #[must_use]
    pub fn unweighted(self) -> Self {
        Self { mixture: None, ..self }
    }

    /// The empirical operator Σ̂.
    pub fn empirical(&self) -> Empirical {
        let (size, even) = (self.modes.modes.len(), self.even_size());
        let split = if self.form == Form::Phase { size } else { even };
        let ranges = [0..split, split..size].into_iter().filter(|range| !range.is_empty());
        let mut blocks: Vec<_> =
            ranges.map(|range| (range.clone(), Mat::zeros(range.len(), range.len()))).collect();
        let (mut wave, mut columns) = (vec![0.0; size], Mat::zeros(size, 2 * CHUNK));
        for groups in self.groups().collect::<Vec<_>>().chunks(CHUNK) {
            let mut filled = 0;
            for group in groups {
                let leverage = self.expand(&group[0].0, &mut wave);
                for [cos, sin] in self.merged(group, leverage) {
                    let column = columns.col_as_slice_mut(filled);
                    column[..even].iter_mut().zip(&wave).for_each(|(entry, value)| *entry = cos * value);
                    column[even..]
                        .iter_mut()
                        .zip(&wave[even..])
                        .for_each(|(entry, value)| *entry = sin * value);
                    filled += 1;
                }
            }
            for (range, block) in &mut blocks {
                let rows = columns.submatrix(range.start, 0, range.len(), filled).transpose();
                add_gram(block.as_mut(), 1.0 / self.features.len() as f64, rows, Threads::One);
            }
        }
        blocks.iter_mut().for_each(|(_, block)| mirror_lower(block.as_mut()));
        Empirical { eigenvalues: self.modes.eigenvalues(), blocks }
    }

    /// The features themselves, with q at each.
    pub fn sample(&self) -> Sample {
        let mut wave = vec![0.0; self.modes.modes.len()];
        let density = |(frequency, bias): &(Frequency, f64)| {
            self.chance(self.expand(frequency, &mut wave), *bias) / self.plain_chance(frequency)
        };
        let biases = self.features.iter().map(|feature| feature.1).collect();
        Sample {
            features: Features::new(
                self.form,
                self.coordinates(&self.features.iter().collect::<Vec<_>>()),
                biases,
            ),
            densities: self.features.iter().map(density).collect(),
        }
    }

    /// A pair of cosine and sine for each distinct frequency. They span what the drawn pairs span.
    pub fn distinct_pairs(&self) -> Features {
        let distinct: Vec<_> = self.groups().map(|group| &group[0]).collect();
        Features::new(Form::CosSin, self.coordinates(&distinct), vec![0.0; distinct.len()])
    }

    fn groups(&self) -> impl Iterator<Item = &[(Frequency, f64)]> {
        self.features.chunk_by(|a, b| a.0 == b.0)
    }

    fn even_size(&self) -> usize {
        self.modes.modes.partition_point(|mode| !mode.is_odd())
    }

    fn coordinates(&self, features: &[&(Frequency, f64)]) -> Mat<f64> {
        let nodes = &self.modes.table.nodes;
        Mat::from_fn(features.len(), self.modes.kernel().dim(), |i, axis| {
            let (frequency, width) = (&features[i].0, nodes.ncols());
            let size = nodes[(frequency.nodes[axis / width], axis % width)];
            if frequency.negated >> axis & 1 == 1 { -size } else { size }
        })
    }

    /// The probability of a frequency's nodes under τ.
    fn plain_chance(&self, frequency: &Frequency) -> f64 {
        frequency.nodes.iter().map(|&node| self.modes.table.chances[node]).product()
    }

    /// Writes each ψⱼ √τ at a frequency, and gives qτ there in its parts for the cosine and the sine.
    fn expand(&self, frequency: &Frequency, wave: &mut [f64]) -> Leverage {
        let columns: Vec<&[f64]> =
            frequency.nodes.iter().map(|&node| self.modes.table.values.col_as_slice(node)).collect();
        for (value, mode) in wave.iter_mut().zip(&self.modes.modes) {
            let is_negated = (mode.odd_axes & frequency.negated).count_ones() % 2 == 1;
            let sign = if is_negated { -mode.sign } else { mode.sign };
            *value =
                mode.rows.iter().zip(&columns).fold(sign, |product, (&row, column)| product * column[row]);
        }
        let Some(mixture) = &self.mixture else {
            let half = self.plain_chance(frequency) / 2.0;
            return Leverage { cos: half, sin: half };
        };
        let even = self.even_size();
        let sum = |wave: &[f64], mixture: &[f64]| {
            wave.iter().zip(mixture).map(|(value, h)| h * value * value).sum()
        };
        Leverage { cos: sum(&wave[..even], mixture), sin: sum(&wave[even..], &mixture[even..]) }
    }

    /// qτ for one feature.
    fn chance(&self, leverage: Leverage, bias: f64) -> f64 {
        if self.form == Form::Phase { leverage.at_phase(bias) } else { leverage.total() }
    }

    /// One or two combinations of cosine and sine that add to Σ̂ what all the weighted features of one
    /// frequency do. For phases they are the Cholesky factor of a 2 × 2 sum.
    fn merged(&self, group: &[(Frequency, f64)], leverage: Leverage) -> Vec<[f64; 2]> {
        if self.form == Form::CosSin {
            return vec![[(group.len() as f64 / self.chance(leverage, 0.0)).sqrt(); 2]];
        }
        let weighted = |&(_, bias): &(Frequency, f64)| {
            [bias.cos(), -bias.sin()].map(|part| SQRT_2 * part / self.chance(leverage, bias).sqrt())
        };
        let features: Vec<[f64; 2]> = group.iter().map(weighted).collect();
        if features.len() <= 2 {
            return features;
        }
        let sum = |i: usize, j: usize| features.iter().map(|feature| feature[i] * feature[j]).sum::<f64>();
        let (first, mixed) = (sum(0, 0).sqrt(), sum(0, 1) / sum(0, 0).sqrt());
        vec![[first, mixed], [0.0, (sum(1, 1) - mixed * mixed).max(0.0).sqrt()]]
    }
}
