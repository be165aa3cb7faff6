//! The paper's example: a Sobolev kernel on the circle, under a measure whose density has a zero.
//!
//! The kernel is K(x, y) = Σⱼ κⱼ exp(ij(x − y)), with κⱼ = (1 + j²)⁻ˢ. The probability measure ν_k has
//! the density w = (2 sin(x/2))²ᵏ / C(2k, k) against dx/2π. The Mercer operator is T f = ∫ K(·, y) f(y) dν(y).

mod bidiagonal;
mod pairs;
mod tridiagonal;
mod values;

use std::f64::consts::{PI, TAU};
use std::fmt::Display;

pub use pairs::Mercer;
use rflab_core::elementary::sin_in_place;
use rflab_core::quadrature::Rule;
use rflab_core::random::Stream;
use rflab_core::require;
use serde::{Deserialize, Serialize};

use crate::Error;

/// A kernel and a measure on [0, 2π).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Circle {
    /// Half the order of the density's zero; 0 gives the uniform measure.
    pub k: u32,
    /// The kernel's Sobolev order, above 1/2.
    pub s: f64,
}

impl Display for Circle {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "k = {}, s = {}", self.k, self.s)
    }
}

impl Circle {
    /// The largest k.
    pub const MOST_K: u32 = 32;

    /// Whether k and s are in range.
    pub fn check(self) -> Result<(), Error> {
        let Self { k, s } = self;
        require(k <= Self::MOST_K, format_args!("k = {k} is past the limit of {}", Self::MOST_K))?;
        Ok(require(
            s > 0.5 && s.is_finite(),
            format_args!("s must be above 1/2 for the kernel to be finite, and is {s}"),
        )?)
    }

    /// κⱼ, for any real frequency.
    pub fn symbol(self, frequency: f64) -> f64 {
        libm::pow(1.0 + frequency * frequency, -self.s)
    }

    /// Σⱼ f(κⱼ) over all integers j, for an f that ends as a power. The tail is that power's integral.
    pub fn symbol_sum(self, f: impl Fn(f64) -> f64) -> f64 {
        const TOP: f64 = 32768.0;
        let term = |j: f64| f(self.symbol(j));
        let head: f64 = (1..TOP as u32).rev().map(|j| term(j.into())).sum();
        let power = libm::log2(term(TOP) / term(2.0 * TOP));
        let tail = if power.is_finite() { term(TOP) * (TOP / (power - 1.0) + 0.5) } else { 0.0 };
        term(0.0) + 2.0 * (head + tail)
    }

    /// The density's largest value, 4ᵏ / C(2k, k).
    pub fn peak(self) -> f64 {
        (1..=self.k).map(|i| f64::from(2 * i) / f64::from(2 * i - 1)).product()
    }

    /// w(x).
    pub fn density(self, x: f64) -> f64 {
        self.peak() * libm::sin(x / 2.0).powi(2 * self.k as i32)
    }

    /// tⱼ = ∫ exp(ijx) dν = (−1)ʲ C(2k, k + j) / C(2k, k).
    pub fn moment(self, j: i64) -> f64 {
        let (k, j) = (f64::from(self.k), j.unsigned_abs());
        if j > self.k.into() { 0.0 } else { (1..=j).map(|i| (i as f64 - 1.0 - k) / (k + i as f64)).product() }
    }

    /// The least measure of a ball of radius r ≤ π, which is that of the ball at 0.
    pub fn least_ball(self, radius: f64) -> f64 {
        Rule::gauss(40).on(0.0, radius).integrate(|x| self.density(x)) / PI
    }

    /// The limit of i²ˢ μᵢ by Weyl's formula, ((1/π) ∫ w^(1/2s) dx)²ˢ.
    pub fn weyl_constant(self) -> f64 {
        self.peak() * libm::pow(2.0 * self.weyl_mean(), 2.0 * self.s)
    }

    /// The mean of |sin|^(k/s).
    fn weyl_mean(self) -> f64 {
        let q = f64::from(self.k) / self.s;
        libm::tgamma((q + 1.0) / 2.0) / (PI.sqrt() * libm::tgamma(q / 2.0 + 1.0))
    }

    /// α* = (2k + 1)/(2k + 2s): the scale of t^α consists of bounded functions for α > α*, and for no α < α*.
    pub fn embedding_exponent(self) -> f64 {
        f64::from(2 * self.k + 1) / (f64::from(2 * self.k) + 2.0 * self.s)
    }

    /// The γ of s(n) ≍ n^γ, as measured: s (2k + 1)/(k + s).
    pub fn growth_exponent(self) -> f64 {
        2.0 * self.s * self.embedding_exponent()
    }

    /// Independent draws from ν, by rejection.
    pub fn draw(self, count: usize, stream: &mut Stream) -> Vec<f64> {
        if self.k == 0 {
            return (0..count).map(|_| TAU * stream.uniform()).collect();
        }
        const BATCH: usize = 512;
        let (mut points, mut kept) = (vec![0.0; count + BATCH], 0);
        while kept < count {
            let halves: [f64; BATCH] = std::array::from_fn(|_| PI * stream.uniform());
            let mut sines = halves;
            sin_in_place(&mut sines);
            for (half, sine) in halves.iter().zip(sines) {
                points[kept] = 2.0 * half;
                kept += usize::from(stream.uniform() < (0..self.k).fold(1.0, |power, _| power * sine * sine));
            }
        }
        points.truncate(count);
        points
    }

    /// The frequency beyond which the first `count` eigenfunctions have no part above about 1e-10.
    ///
    /// They oscillate up to the frequency j₀ at which the peak times κ falls to the last eigenvalue,
    /// here Weyl's with a margin. From there on, each step costs a factor exp(2 arcosh (κ_j₀/κⱼ)^(1/2k)).
    fn top_frequency(self, count: usize) -> usize {
        let k = f64::from(self.k);
        let turning = (count as f64 + 2.0) / (2.0 * self.weyl_mean()) + k + 1.0;
        let (mut top, mut decay) = (turning.ceil(), 0.0);
        while decay < 24.0 {
            top += 1.0;
            decay += 2.0
                * libm::acosh(libm::pow((1.0 + top * top) / (1.0 + turning * turning), self.s / (2.0 * k)));
        }
        (top + k) as usize
    }
}
