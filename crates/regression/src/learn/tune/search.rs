//! The search for the kernel, its lengths and the noise.
//!
//! 1. Scan one length for all coordinates, in octaves from the size of the data to their spacing.
//! 2. From the best, descend in every length and the noise.
//! 3. If neighbours along one axis, or in the plane of two, have like errors, scan those lengths alone.
//! 4. Try a smoother kernel, or else rougher ones, and keep the likeliest.

use rflab_core::Threads;
use rflab_core::progress::time_is_up;
use rflab_core::statistics::{median, smallest};

use super::blocks::{local_errors, partition, widths};
use super::likelihood::Likelihood;
use super::short_scale::short_scale;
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

        let is_free = !has_lengths && space.groups() > 1 && !time_is_up();
        if let Some(groups) = is_free.then(|| short_scale(sample, space, &found)).flatten() {
            let mut start = found.choice.clone();
            groups.iter().for_each(|&group| start.parameters[group] = 0.0);
            let mut along = space.kernel(&start);
            let others = space.varying_axes().filter(|axis| !groups.contains(&axis.1));
            others.for_each(|(place, _)| along.axes[place].rate = 0.0);
            let slices = self::blocks(sample, &along);
            let start = self.likelihood(&slices).scan(&start, &groups, octaves(sample, &along), &NOISES);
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
