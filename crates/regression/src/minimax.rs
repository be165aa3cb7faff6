//! A floor under the risk of every algorithm, on the circle with the uniform measure.
//!
//! Draw f* = Σ θᵢ eᵢ with independent θᵢ ~ N(0, vᵢ), and add Gaussian noise of variance σ². The least
//! mean risk is E tr(1/v + ΦᵀΦ/σ²)⁻¹ with E ΦᵀΦ = n I, so by Jensen's inequality it is at least
//! Σ vᵢ / (1 + n vᵢ/σ²). Pinsker's vᵢ make that largest among priors with E ‖f*‖²_φ = 1.

use rflab_core::elementary::sin_cos_in_place;
use rflab_core::fourier::Complex;
use rflab_core::random::Stream;
use rflab_core::require;
use rflab_core::simd::vectorised;
use rflab_core::statistics::largest;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::circle::Circle;
use crate::ridge::{Torus, Waves};
use crate::scales::{Index, inverse, squared_bias};

/// Frequencies that a prior and the choice of λ take into account.
const FREQUENCIES: usize = 8192;
const BLOCK: usize = 256;

/// Pinsker's prior for n points, with σ = 1.
pub struct Prior {
    torus: Torus,
    n: usize,
    /// v for the frequencies 0, 1, …, as far as it is positive.
    variances: Vec<f64>,
    /// The λ whose worst risk over the unit ball is least, for exactly orthonormal columns of Φ.
    lambda: f64,
}

/// The squared errors of five algorithms on one draw.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Risks {
    /// Kernel ridge regression.
    pub ridge: f64,
    /// Empirical Fourier coefficients, each times v / (v + 1/n).
    pub filter: f64,
    /// Empirical Fourier coefficients, kept where v > 1/n.
    pub projection: f64,
    /// Ridge regression that is given half the noise, and so is not bound by the floor.
    pub half_noise: f64,
    /// The target itself, but for its five lowest coefficients, which are fitted to the residuals. An
    /// algorithm that is made for one target is not bound by the floor either.
    pub informed: f64,
}

/// Σ over j = 0, ±1, ±2, … of terms that are given for j ≥ 0.
fn two_sided(terms: impl Iterator<Item = f64>) -> f64 {
    terms.enumerate().map(|(j, term)| if j == 0 { term } else { 2.0 * term }).sum()
}

impl Prior {
    /// The prior on the unit ball of the scale φ, for the kernel of order s.
    pub fn new(s: f64, phi: Index, n: usize) -> Result<Self, Error> {
        let (torus, noise) = (Torus { circle: Circle { k: 0, s }, dim: 1 }, 1.0 / n as f64);
        torus.check()?;
        let symbols: Vec<f64> = (0..FREQUENCIES).map(|j| torus.circle.symbol(j as f64)).collect();
        let scales: Vec<f64> = symbols.iter().map(|&mu| phi.at(mu)).collect();
        let variances = |multiplier: f64| {
            scales.iter().map(move |scale| noise * (multiplier * scale.sqrt() - 1.0)).take_while(|&v| v > 0.0)
        };
        let multiplier = inverse(
            |multiplier| two_sided(variances(multiplier).zip(&scales).map(|(v, scale)| v / scale)),
            1.0,
        );
        let variances: Vec<f64> = variances(multiplier).collect();
        require(
            (1..=FREQUENCIES / 2).contains(&variances.len()),
            format_args!(
                "the prior for n = {n} must have from 1 to {} frequencies; raise s or φ's power",
                FREQUENCIES / 2
            ),
        )?;
        // The worst wave lies within the prior's band, or near it.
        let band = &symbols[..2 * variances.len()];
        let worst_risk = |lambda: f64| {
            let variance = two_sided(symbols.iter().map(|mu| (mu / (mu + lambda)).powi(2)));
            largest(band.iter().map(|&mu| squared_bias(mu, lambda, phi))) + noise * variance
        };
        let lambdas =
            band.iter().step_by(band.len().div_ceil(100)).map(|&lambda| (worst_risk(lambda), lambda));
        let lambda = lambdas.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |best| best.1);
        Ok(Self { torus, n, variances, lambda })
    }

    /// The floor Rₙ.
    pub fn floor(&self) -> f64 {
        two_sided(self.variances.iter().map(|v| v / (1.0 + self.n as f64 * v)))
    }

    /// Draws a target, the points and the noise, and runs each algorithm.
    pub fn risks(&self, stream: &mut Stream) -> Result<Risks, Error> {
        let draw = |(j, v): (usize, &f64)| match j {
            0 => Complex::from(v.sqrt() * stream.normal()),
            _ => Complex::new(stream.normal(), stream.normal()) * (v / 2.0).sqrt(),
        };
        let truth: Vec<Complex> = self.variances.iter().enumerate().map(draw).collect();
        let points = self.torus.draw(self.n, stream);
        let noisy = |clean: f64| {
            let noise = stream.normal();
            [clean + noise, clean + noise / 2.0]
        };
        let targets: Vec<[f64; 2]> = synthesise(&truth, &points[0]).into_iter().map(noisy).collect();

        let waves = Waves { dim: 1, top: truth.len() - 1 };
        let noise = |i: usize| 2.0 * (targets[i][0] - targets[i][1]);
        let [empirical, residual] = waves.means(&points, |i| [targets[i][0].into(), noise(i).into()]);
        let shrunk = |factor: fn(f64) -> f64| {
            let terms = empirical[waves.top..].iter().zip(&truth).zip(&self.variances);
            two_sided(
                terms.map(|((found, wanted), v)| (found * factor(self.n as f64 * v) - wanted).norm_sqr()),
            )
        };
        let side = (32 * truth.len()).next_power_of_two();
        let fit = self.torus.fit(&points, &targets, &[self.lambda], side)?.concat();
        let on_grid = synthesise(&truth, &self.torus.grid(side)[0]);
        let [ridge, half_noise] = [0, 1].map(|set| {
            fit.iter().zip(&on_grid).map(|(fit, f)| (fit[set] - f).powi(2)).sum::<f64>() / side as f64
        });
        Ok(Risks {
            ridge,
            filter: shrunk(|signal| signal / (1.0 + signal)),
            projection: shrunk(|signal| f64::from(u8::from(signal > 1.0))),
            half_noise,
            informed: two_sided(residual[waves.top..].iter().take(3).map(Complex::norm_sqr)),
        })
    }
}

/// c₀ + 2 Re Σ_{j ≥ 1} cⱼ exp(ijx), by Horner's rule.
fn synthesise(coefficients: &[Complex], points: &[f64]) -> Vec<f64> {
    let mut values = Vec::with_capacity(points.len());
    for block in points.chunks(BLOCK) {
        let [mut sines, mut cosines, mut real, mut imaginary] = [[0.0; BLOCK]; 4];
        sines[..block.len()].copy_from_slice(block);
        sin_cos_in_place(&mut sines, &mut cosines);
        vectorised(
            #[inline(always)]
            || {
                for c in coefficients.iter().rev() {
                    for i in 0..BLOCK {
                        let (a, b) = (real[i], imaginary[i]);
                        (real[i], imaginary[i]) =
                            (a * cosines[i] - b * sines[i] + c.re, a * sines[i] + b * cosines[i] + c.im);
                    }
                }
            },
        );
        values.extend(real[..block.len()].iter().map(|sum| 2.0 * sum - coefficients[0].re));
    }
    values
}
