//! The search for the kernel, its lengths and the noise.
//!
//! 1. Scan one length for all coordinates, in octaves from the size of the data to their spacing.
//! 2. From the best, descend in every length and the noise.
//! 3. If neighbours along one axis have like errors, scan that length alone: it may have a short scale.
//! 4. Try a smoother kernel, or else rougher ones, and keep the likeliest.

use rflab_core::Threads;
use rflab_core::progress::time_is_up;
use rflab_core::statistics::{median, smallest};

use super::blocks::{local_errors, partition, widths};
use super::likelihood::Likelihood;
use super::space::{Choice, Space};
use crate::learn::kernel::{Kernel, Profile, point};
use crate::learn::sample::{Sample, root_mean_square};
use crate::learn::{Error, Options};

/// The most observations in a block of the likelihood. Its cost is cubic in this.
const BLOCK: usize = 400;
/// The likelihood has at least this many blocks, or else all; and one for every so many observations.
const BLOCKS: (usize, usize) = (3, 1500);
/// The noise-to-signal ratios g that a scan tries. The gradient in ln g vanishes with g, so a descent
/// that starts far too low stays there.
const NOISES: [f64; 3] = [1e-5, 0.01, 0.5];
/// Observations whose nearest neighbour is looked up.
const PROBES: usize = 64;
/// Neighbours' errors are alike if their correlation is this many standard errors.
const CORRELATED: f64 = 4.0;

/// The end of a search.
pub struct Found {
    pub choice: Choice,
    /// Each observation's leave-one-out error, within its neighbourhood.
    pub errors: Vec<f64>,
}

pub struct Search<'a> {
    pub space: &'a Space,
    pub options: &'a Options,
    pub threads: Threads,
}

impl Search<'_> {
    pub fn run(&self, sample: &Sample) -> Result<Found, Error> {
        let (space, has_lengths) = (self.space, !self.options.length_scale.is_empty());
        let given = self.options.kernel.or(has_lengths.then(Profile::default));
        let origin = space.origin(given.unwrap_or(Profile::Matern52));
        if space.groups() == 0 || sample.len() < 3 || (0..sample.len()).all(|i| sample.target(i) == 0.0) {
            return self.validated(sample, origin);
        }
        let (all, even): (Vec<usize>, _) = ((0..space.groups()).collect(), space.kernel(&origin));
        let mut blocks = blocks(sample, &even);
        let start = self.likelihood(&blocks[..blocks.len().min(2)]).scan(
            &origin,
            &all,
            octaves(sample, &even),
            &NOISES,
        );
        let mut found = self.validated(sample, self.likelihood(&blocks).descend(start, f64::INFINITY))?;

        if let Some(group) = self.short_scale(sample, &found.errors).filter(|_| !has_lengths && !time_is_up())
        {
            let mut along = space.kernel(&found.choice);
            space
                .varying_axes()
                .filter(|axis| axis.1 != group)
                .for_each(|(place, _)| along.axes[place].rate = 0.0);
            let slices = self::blocks(sample, &along);
            let start =
                self.likelihood(&slices).scan(&found.choice, &[group], octaves(sample, &along), &NOISES);
            let shorter = self.validated(sample, self.likelihood(&slices).descend(start, f64::INFINITY))?;
            if root_mean_square(&shorter.errors, &sample.weights)
                < root_mean_square(&found.errors, &sample.weights)
            {
                (found, blocks) = (shorter, slices);
            }
        }
        if given.is_some() {
            return Ok(found);
        }

        let mut best = found.choice.clone();
        for profiles in [&[Profile::Gaussian][..], &[Profile::Matern32, Profile::Laplace]] {
            for &profile in profiles.iter().take_while(|_| !time_is_up()) {
                // A smoother kernel needs shorter lengths, and may take far more for noise.
                let octaves = match profile {
                    Profile::Gaussian => [0.5, 1.5],
                    Profile::Laplace => [-1.5, -3.5],
                    _ => [-0.5, -1.5],
                };
                let noises = [0.0, 1e-4, 0.01].map(|least| space.noise(&best).max(least));
                let start = Choice { profile, ..best.clone() };
                let start = self.likelihood(&blocks[..1]).scan(&start, &all, octaves.into_iter(), &noises);
                let rival = self.likelihood(&blocks).descend(start, best.loss);
                if rival.loss >= best.loss {
                    break;
                }
                best = rival;
            }
            if best.profile != found.choice.profile {
                return self.validated(sample, best);
            }
        }
        Ok(found)
    }

    fn likelihood<'a>(&'a self, blocks: &'a [Sample]) -> Likelihood<'a> {
        Likelihood { space: self.space, blocks, threads: self.threads }
    }

    fn validated(&self, sample: &Sample, choice: Choice) -> Result<Found, Error> {
        Ok(Found { errors: self.errors(sample, &choice)?, choice })
    }

    pub fn errors(&self, sample: &Sample, choice: &Choice) -> Result<Vec<f64>, Error> {
        local_errors(sample, &self.space.kernel(choice), self.space.ridge(choice), self.threads)
    }

    /// The group along which the errors of successive observations are most correlated, if that is significant.
    fn short_scale(&self, sample: &Sample, errors: &[f64]) -> Option<usize> {
        let errors: Vec<f64> = errors.iter().map(|error| error / sample.unit).collect();
        let variance: f64 = errors.iter().map(|error| error * error).sum();
        let correlation = |(place, group): (usize, usize)| {
            let (x, mut order): (_, Vec<usize>) =
                (sample.points.col_as_slice(place), (0..sample.len()).collect());
            order.sort_by(|&a, &b| x[a].total_cmp(&x[b]));
            let untied = order.windows(2).filter(|pair| x[pair[0]] != x[pair[1]]);
            (untied.map(|pair| errors[pair[0]] * errors[pair[1]]).sum::<f64>() / variance, group)
        };
        let (largest, group) =
            self.space.varying_axes().map(correlation).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (self.space.groups() > 1 && largest > CORRELATED / (sample.len() as f64).sqrt()).then_some(group)
    }
}

/// Some neighbourhoods, spread evenly over the data.
fn blocks(sample: &Sample, kernel: &Kernel) -> Vec<Sample> {
    let parts = partition(sample, kernel, BLOCK);
    let count = (sample.len() / BLOCKS.1).max(BLOCKS.0).min(parts.len());
    (0..count).map(|block| sample.select(&parts[(2 * block + 1) * parts.len() / (2 * count)])).collect()
}

/// How often the kernel's lengths halve: from four times the typical distance between two observations,
/// down to the median distance between neighbours.
fn octaves(sample: &Sample, kernel: &Kernel) -> impl Iterator<Item = f64> + use<> {
    let spread = widths(sample, kernel, &(0..sample.len()).collect::<Vec<_>>()).iter().sum::<f64>().sqrt();
    let mut squares = vec![0.0; sample.len()];
    let nearest = |probe: usize| {
        kernel.squares(&sample.points, 0, &point(&sample.points, probe), &mut squares);
        smallest(squares.iter().copied().filter(|&square| square > 0.0)).sqrt()
    };
    let spacing = median(&(0..sample.len().min(PROBES)).map(nearest).collect::<Vec<_>>());
    let first = -libm::log2(4.0 * spread.max(spacing)).round();
    let count = (1.0 - libm::log2(spacing) - first).ceil().clamp(1.0, 24.0) as i32;
    (0..count).map(move |octave| first + f64::from(octave)).filter(|octave| octave.is_finite())
}
