//! Ridge regression on the circle and on the torus, in time proportional to the number of points.
//!
//! Each fit takes two sets of targets at once, such as clean values and noise: ridge regression is
//! linear, so the first gives its bias and the second its variance.

mod concentration;
mod ring;
mod series;
mod sums;
mod target;

use std::f64::consts::TAU;

pub use concentration::covariance_deviation;
use rflab_core::random::Stream;
use rflab_core::require;
use serde::{Deserialize, Serialize};
pub(crate) use sums::Waves;
pub use target::Target;

use crate::Error;
use crate::circle::Circle;

/// A product of one or two circles. In two, κⱼ = (1 + |j|²)⁻ˢ and both coordinates follow ν_k.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Torus {
    /// The kernel's order, and the measure of each coordinate.
    pub circle: Circle,
    /// 1 or 2.
    pub dim: usize,
}

/// Points of a torus, as one list for each coordinate. The first list ascends.
pub type Points = Vec<Vec<f64>>;

impl Torus {
    /// Whether the kernel is finite, and the dimension is 1 or 2.
    pub fn check(self) -> Result<(), Error> {
        self.circle.check()?;
        let (dim, s) = (self.dim, self.circle.s);
        Ok(require(
            dim == 1 || dim == 2 && s > 1.0,
            format_args!("the dimension must be 1, or 2 with s > 1; it is {dim}, with s = {s}"),
        )?)
    }

    /// Independent draws from the measure.
    ///
    /// # Panics
    ///
    /// It may if the torus fails [`Self::check`].
    pub fn draw(self, count: usize, stream: &mut Stream) -> Points {
        let mut points: Points = (0..self.dim).map(|_| self.circle.draw(count, stream)).collect();
        // The coordinates are independent, so sorting one of them alone keeps the distribution.
        points[0].sort_unstable_by_key(|x| x.to_bits());
        points
    }

    /// The grid with `side` equal steps in each coordinate, the last one running fastest.
    pub fn grid(self, side: usize) -> Points {
        let coordinate = |axis: usize| {
            let stride = side.pow((self.dim - 1 - axis) as u32);
            (0..side.pow(self.dim as u32)).map(|i| (i / stride % side) as f64 * TAU / side as f64).collect()
        };
        (0..self.dim).map(coordinate).collect()
    }

    /// The weights with which that grid integrates against the measure.
    pub fn weights(self, side: usize) -> Vec<f64> {
        let line: Vec<f64> =
            (0..side).map(|i| self.circle.density(i as f64 * TAU / side as f64) / side as f64).collect();
        (1..self.dim)
            .fold(line.clone(), |rows, _| rows.iter().flat_map(|a| line.iter().map(move |b| a * b)).collect())
    }

    /// For each λ, the minimisers of (1/n) Σ (yᵢ − f(xᵢ))² + λ‖f‖²_K on the grid of this side.
    ///
    /// It is exact on the circle with s = 1. Elsewhere the kernel is cut where κ falls to λ/500.
    ///
    /// # Panics
    ///
    /// It may if `points` lacks a coordinate of some target, or `side` is 0.
    pub fn fit(
        self,
        points: &Points,
        targets: &[[f64; 2]],
        lambdas: &[f64],
        side: usize,
    ) -> Result<Vec<Vec<[f64; 2]>>, Error> {
        self.check()?;
        require(
            !targets.is_empty() && lambdas.iter().all(|&lambda| lambda > 0.0),
            "a fit needs a point, and a positive penalty",
        )?;
        if self.dim == 1 && self.circle.s == 1.0 {
            Ok(ring::fit(&points[0], targets, lambdas, side))
        } else {
            series::fit(self, points, targets, lambdas, side)
        }
    }
}

/// Learning one target from noisy values, with the errors measured in L²(ν).
pub struct Task {
    torus: Torus,
    target: Target,
    side: usize,
    truth: Vec<f64>,
    weights: Vec<f64>,
}

/// The error of a fit is b + v, where b comes from the clean values and v from the noise.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Errors {
    /// ‖b‖².
    pub bias: f64,
    /// ‖v‖².
    pub variance: f64,
    /// ⟨b, v⟩.
    pub cross: f64,
}

impl Errors {
    /// The squared error, had the target been multiplied by `scale`.
    pub fn risk(self, scale: f64) -> f64 {
        scale * scale * self.bias + 2.0 * scale * self.cross + self.variance
    }
}

impl Task {
    /// Prepares a grid with four points to the target's shortest wave.
    ///
    /// # Panics
    ///
    /// It may if the torus fails [`Torus::check`].
    pub fn new(torus: Torus, target: Target) -> Self {
        let side = 2 << target.octaves();
        Self { torus, side, truth: target.at(&torus.grid(side)), weights: torus.weights(side), target }
    }

    /// Draws n points and their noise, such as [`Stream::normal`], and fits them with each λ.
    pub fn errors(
        &self,
        n: usize,
        noise: fn(&mut Stream) -> f64,
        lambdas: &[f64],
        stream: &mut Stream,
    ) -> Result<Vec<Errors>, Error> {
        let points = self.torus.draw(n, stream);
        let targets: Vec<[f64; 2]> =
            self.target.at(&points).into_iter().map(|y| [y, noise(stream)]).collect();
        let measure = |fit: Vec<[f64; 2]>| {
            let mut sums = Errors { bias: 0.0, variance: 0.0, cross: 0.0 };
            for (([clean, noisy], truth), weight) in fit.into_iter().zip(&self.truth).zip(&self.weights) {
                sums.bias += weight * (clean - truth).powi(2);
                sums.variance += weight * noisy * noisy;
                sums.cross += weight * (clean - truth) * noisy;
            }
            sums
        };
        Ok(self.torus.fit(&points, &targets, lambdas, self.side)?.into_iter().map(measure).collect())
    }
}
