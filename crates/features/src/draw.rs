//! Features that are drawn among the nodes of [`Modes`], with no rejection.
//!
//! The leverage density (2.6) is the mixture Σⱼ hⱼ ψⱼ² dτ/Σⱼ hⱼ, where hⱼ is the share of mode j in the
//! effective dimension. So a mode is drawn first, and then a node from its ψ² dτ: for a product
//! measure one axis at a time, which serves in any dimension.

use std::f64::consts::SQRT_2;

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatMut, MatRef, add_gram, add_gram_of_singles, mirror_lower};
use rflab_core::random::Stream;
use rflab_core::require;
use rflab_core::simd::{sum_over, vectorised};
use rflab_spectra::Penalty;
use rflab_spectra::operator::Leverage;

use crate::discrete::Discrete;
use crate::expansion::Expansion;
use crate::sampler::{MOST_FEATURES, phase};
use crate::{Empirical, Features, Form, Modes, Result, Sample};

/// How many features are added to Σ̂ at a time.
const CHUNK: usize = 768;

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
        let by_share = mixture.as_ref().map(|shares: &Vec<f64>| Discrete::new(shares.iter().copied()));
        let feature = |_| {
            let mode = by_share.as_ref().map(|shares| &self.modes[shares.draw(stream)]);
            let node =
                |factor: usize| self.table.distribution(mode.map(|mode| mode.rows[factor])).draw(stream);
            let nodes = (0..self.modes[0].rows.len()).map(node).collect();
            let sin = mode.map_or(0.5, |mode| f64::from(mode.is_odd()));
            let leverage = Leverage { cos: 1.0 - sin, sin };
            // w and −w give the same features, so the first coordinate stays positive.
            let negated = (stream.index(1 << (self.kernel().dim() - 1)) << 1) as u32;
            (Frequency { nodes, negated }, if form == Form::Phase { phase(leverage, stream) } else { 0.0 })
        };
        let mut features: Vec<(Frequency, f64)> = (0..count).map(feature).collect();
        features.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Draw { modes: self, form, features, mixture })
    }
}

impl Draw<'_> {
    /// The same features without their weights q^(−1/2), which breaks the method.
    #[must_use]
    pub fn unweighted(self) -> Self {
        Self { mixture: None, ..self }
    }

    /// The empirical operator Σ̂.
    pub fn empirical(&self) -> Empirical {
        let factor = 1.0 / self.features.len() as f64;
        self.summed(|entry| entry, |sum, rows| add_gram(sum, factor, rows, Threads::One), |sum| sum)
    }

    /// Σ̂ to about 1e-6 of its norm, in half the time. That keeps a ridge error's four digits on the event of
    /// Lemma A.2, where the condition number is at most 31. With fewer features it may not.
    pub fn empirical_in_singles(&self) -> Empirical {
        let factor = 1.0 / self.features.len() as f32;
        let widen = |sum: Mat<f32>| Mat::from_fn(sum.nrows(), sum.ncols(), |i, j| sum[(i, j)].into());
        self.summed(|entry| entry as f32, |sum, rows| add_gram_of_singles(sum, factor, rows), widen)
    }

    fn summed<T>(
        &self,
        round: impl Fn(f64) -> T,
        add: impl Fn(MatMut<T>, MatRef<T>),
        widen: impl Fn(Mat<T>) -> Mat<f64>,
    ) -> Empirical {
        let (size, even) = (self.modes.modes.len(), self.even_size());
        let split = if self.form == Form::Phase { size } else { even };
        let ranges = [0..split, split..size].into_iter().filter(|range| !range.is_empty());
        let mut blocks: Vec<_> = ranges
            .map(|range| (range.clone(), Mat::from_fn(range.len(), range.len(), |_, _| round(0.0))))
            .collect();
        let (mut expansion, mut entries) = (Expansion::new(self.modes), Vec::new());
        for groups in self.groups().collect::<Vec<_>>().chunks(CHUNK) {
            entries.clear();
            for group in groups {
                let wave = expansion.at(&group[0].0.nodes, group[0].0.negated);
                for [cos, sin] in self.merged(group, self.leverage(&group[0].0, wave)).into_iter().flatten() {
                    entries.extend(wave[..even].iter().map(|value| round(cos * value)));
                    entries.extend(wave[even..].iter().map(|value| round(sin * value)));
                }
            }
            let rows = MatRef::from_row_major_slice(&entries, entries.len() / size, size);
            for (range, block) in &mut blocks {
                add(block.as_mut(), rows.subcols(range.start, range.len()));
            }
        }
        let mut blocks: Vec<_> = blocks.into_iter().map(|(range, sum)| (range, widen(sum))).collect();
        blocks.iter_mut().for_each(|(_, block)| mirror_lower(block.as_mut()));
        Empirical { eigenvalues: self.modes.eigenvalues(), blocks }
    }

    /// The features themselves, with q at each.
    pub fn sample(&self) -> Sample {
        let mut expansion = Expansion::new(self.modes);
        let density = |(frequency, bias): &(Frequency, f64)| {
            let wave = expansion.at(&frequency.nodes, frequency.negated);
            self.chance(self.leverage(frequency, wave), *bias) / self.plain_chance(frequency)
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

    /// qτ at a frequency, in its parts for the cosine and the sine, from each ψⱼ √τ there.
    fn leverage(&self, frequency: &Frequency, wave: &[f64]) -> Leverage {
        let Some(mixture) = &self.mixture else {
            let half = self.plain_chance(frequency) / 2.0;
            return Leverage { cos: half, sin: half };
        };
        let even = self.even_size();
        let sum = |wave: &[f64], mixture: &[f64]| {
            vectorised(
                #[inline(always)]
                || sum_over(wave, mixture, |value, h| h * value * value),
            )
        };
        Leverage { cos: sum(&wave[..even], &mixture[..even]), sin: sum(&wave[even..], &mixture[even..]) }
    }

    /// qτ for one feature.
    fn chance(&self, leverage: Leverage, bias: f64) -> f64 {
        if self.form == Form::Phase { leverage.at_phase(bias) } else { leverage.total() }
    }

    /// One or two combinations of cosine and sine that add to Σ̂ what all the weighted features of one
    /// frequency do. For phases they are the Cholesky factor of a 2 × 2 sum.
    fn merged(&self, group: &[(Frequency, f64)], leverage: Leverage) -> [Option<[f64; 2]>; 2] {
        if self.form == Form::CosSin {
            return [Some([(group.len() as f64 / self.chance(leverage, 0.0)).sqrt(); 2]), None];
        }
        let weighted = |&(_, bias): &(Frequency, f64)| {
            [bias.cos(), -bias.sin()].map(|part| SQRT_2 * part / self.chance(leverage, bias).sqrt())
        };
        if group.len() <= 2 {
            return [0, 1].map(|i| group.get(i).map(weighted));
        }
        let features: Vec<[f64; 2]> = group.iter().map(weighted).collect();
        let sum = |i: usize, j: usize| features.iter().map(|feature| feature[i] * feature[j]).sum::<f64>();
        let (first, mixed) = (sum(0, 0).sqrt(), sum(0, 1) / sum(0, 0).sqrt());
        [[first, mixed], [0.0, (sum(1, 1) - mixed * mixed).max(0.0).sqrt()]].map(Some)
    }
}
