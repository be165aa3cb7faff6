//! One level's eigenpairs, and their errors.

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef, least_squares, product};
use rflab_core::fourier::Complex;
use rflab_core::random::Stream;

use super::arnoldi::{Arnoldi, Ritz};
use super::modes::{Mode, modes};
use crate::refine::{Level, norm, relative};
use crate::setting::{Goal, Setting};
use crate::system::{Forcing, Misfit, Node};
use crate::{Error, Options};

pub struct Search {
    count: usize,
    block: usize,
    /// The levels in a row on which the iteration ran out of steps.
    failures: usize,
}

impl Search {
    pub fn new(count: usize, dim: usize) -> Self {
        Self { count, block: [2, 4, 6][dim - 1].max(count / 6).min(count + 1), failures: 0 }
    }

    /// Whether the iteration is what fails, so that a richer space would not help.
    pub fn has_given_up(&self) -> bool {
        self.failures >= 2
    }

    /// One more mode than wanted is found, to show that none lies lower than the last.
    pub fn level(&mut self, setting: &mut Setting, tree: &Node) -> Result<Level<Vec<Mode>>, Error> {
        let (patches, threads) = (tree.patches(), setting.options.threads);
        if patches.iter().map(|patch| patch.columns()).sum::<usize>() < self.count + 2 {
            return Err(Error::TooFewFeatures);
        }
        let vectors = Vectors(patches.iter().map(|patch| patch.root_volumes(setting)).collect());
        let respond = |x: MatRef<f64>| tree.respond(&vectors.split(x, -1), threads);
        let operator = |x: MatRef<f64>| vectors.join(&tree.own_values(&respond(x), threads));
        let Ritz { values, right, left, action, converged } =
            self.iterate(setting, vectors.size(), operator)?;
        self.failures = if converged { 0 } else { self.failures + 1 };
        let shifted =
            least_squares(action, Mat::identity(values.len(), values.len()).as_ref(), 0.0, Threads::One)?;
        let coefficients =
            tree.coefficients(respond(product(right.as_ref(), shifted.as_ref(), threads).as_ref()));
        let misfits = tree.misfits(setting, &coefficients, Forcing::Eigenvalues(shifted.as_ref()))?;

        // If ℓ is a left eigenvector with ℓ(u) = 1, the relative error of the shifted eigenvalue is ℓ
        // of the error in solving for u. That is at most the gain of ℓ times the residual.
        let left = vectors.split(left.as_ref(), 1);
        let functional = |i: usize| {
            (0, product(patches[i].values_at_own_points(threads).transpose(), left[i].as_ref(), threads))
        };
        let gains = tree.gains(threads.map(patches.len(), functional));
        let errors = gains
            .iter()
            .enumerate()
            .map(|(k, gain)| 2.0 * gain * residual(&misfits, k) + 50.0 * f64::EPSILON);
        let modes = modes(setting, self.count, values.iter().map(Complex::inv).zip(errors));

        let mut level = self.rank(modes, &misfits, &coefficients);
        if values.iter().any(|value| value.re < 0.0) {
            // The shift was too small, so a lower eigenvalue may have been missed.
            level.estimate = f64::INFINITY;
        }
        if let Goal::Eigenvalues { shift, top } = &mut setting.goal
            && level.estimate < 0.1
        {
            *top = level.found[self.count - 1].value + *shift;
        }
        Ok(level)
    }

    /// Sorts and scales the wanted modes. Each patch gets the residual of the mode that it harms most.
    fn rank(&self, modes: Vec<Mode>, misfits: &[Vec<Misfit>], coefficients: &[Mat<f64>]) -> Level<Vec<Mode>> {
        let larger = |peak: f64, value: f64| if value.abs() > peak.abs() { value } else { peak };
        let peak = |k: usize| misfits.iter().flat_map(|own| own[k].range).fold(0.0, larger);
        let estimates: Vec<_> = modes.iter().map(|mode| relative(mode.error, mode.unit)).collect();
        let harms: Vec<_> = (0..modes.len()).map(|k| relative(estimates[k], residual(misfits, k))).collect();
        let gain = (0..modes.len()).map(|k| harms[k] * peak(k).abs()).fold(f64::MIN_POSITIVE, f64::max);
        let worst = |own: &Vec<Misfit>| {
            own.iter().zip(&harms).map(|(own, harm)| relative(own.norm * harm, gain)).fold(0.0, f64::max)
        };
        let estimate = estimates.iter().copied().fold(0.0, f64::max);

        let mut order: Vec<_> = (0..self.count).map(|k| (k, peak(k))).collect();
        order.sort_by(|a, b| modes[a.0].value.total_cmp(&modes[b.0].value));
        let scaled =
            |own: &Mat<f64>| Mat::from_fn(own.nrows(), self.count, |i, j| own[(i, order[j].0)] / order[j].1);
        let found: Vec<_> = order.iter().map(|&(k, _)| modes[k]).collect();
        Level {
            coefficients: coefficients.iter().map(scaled).collect(),
            residuals: misfits.iter().map(worst).collect(),
            scale: 1.0,
            gain,
            estimate,
            decided: self.has_given_up()
                || estimate < 1e-4 && found.iter().any(|mode| mode.imaginary > 100.0 * mode.error),
            found,
        }
    }

    /// A block of b vectors finds at most b copies of an eigenvalue, so it grows until it finds fewer.
    fn iterate(
        &mut self,
        setting: &Setting,
        size: usize,
        operator: impl Fn(MatRef<f64>) -> Mat<f64>,
    ) -> Result<Ritz, Error> {
        let (Options { tolerance, seed, threads, .. }, count) = (setting.options, self.count + 1);
        loop {
            // A loose tolerance must not end the iteration before a neighbour has had time to show.
            let arnoldi =
                Arnoldi { size, count, block: self.block, tolerance: (1e-3 * tolerance).min(1e-9), threads };
            let ritz = arnoldi.run(&operator, &mut Stream::new(seed, &["start"]))?;
            if ritz.values.len() < count {
                return Err(Error::TooFewFeatures);
            }
            let is_cluster = |run: &[Complex]| run[run.len() - 1].norm() > (1.0 - 1e-4) * run[0].norm();
            if !ritz.values[..self.count - 1].windows(self.block).any(is_cluster) || 4 * self.block > size {
                return Ok(ritz);
            }
            self.block = (2 * self.block).min(count);
        }
    }
}

/// The norm of one mode's residual, over all patches.
fn residual(misfits: &[Vec<Misfit>], mode: usize) -> f64 {
    norm(&misfits.iter().map(|own| own[mode].norm).collect::<Vec<_>>())
}

/// Values at all patches' points as one vector, weighted so that its norm is close to that of L².
struct Vectors(Vec<Vec<f64>>);

impl Vectors {
    fn size(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// The patches' parts, times this power of the weights.
    fn split(&self, mut vectors: MatRef<f64>, power: i32) -> Vec<Mat<f64>> {
        let part = |weights: &Vec<f64>| {
            let own;
            (own, vectors) = vectors.split_at_row(weights.len());
            Mat::from_fn(weights.len(), own.ncols(), |i, j| {
                if power < 0 { own[(i, j)] / weights[i] } else { own[(i, j)] * weights[i] }
            })
        };
        self.0.iter().map(part).collect()
    }

    fn join(&self, parts: &[Mat<f64>]) -> Mat<f64> {
        let mut vectors = Mat::zeros(self.size(), parts[0].ncols());
        for j in 0..vectors.ncols() {
            let entries = parts
                .iter()
                .zip(&self.0)
                .flat_map(|(part, weights)| part.col_as_slice(j).iter().zip(weights));
            vectors
                .col_as_slice_mut(j)
                .iter_mut()
                .zip(entries)
                .for_each(|(entry, (value, weight))| *entry = value * weight);
        }
        vectors
    }
}
