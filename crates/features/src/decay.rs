//! How fast a function of one variable, its Fourier transform and its derivatives decay or grow.

use std::f64::consts::PI;

use rflab_core::fourier::{Complex, Fft};
use rflab_core::require;
use rflab_core::statistics::{Fit, largest};

use crate::Result;

/// A transform is trusted down to this fraction of its largest value.
const FLOOR: f64 = 1e-12;

/// The pairs (t, ln |g(t)|) on an even grid of t > 0.
#[derive(Clone, Debug)]
pub struct Tail(pub Vec<(f64, f64)>);

/// The fit ln |g(t)| = b − power · ln t − rate · t^exponent.
#[derive(Clone, Copy, Debug)]
pub struct Decay {
    /// The exponent of t.
    pub exponent: f64,
    /// The factor of t^exponent.
    pub rate: f64,
    /// The algebraic factor's power.
    pub power: f64,
}

impl Tail {
    /// ∫ f(x) exp(−iwx) dx by the trapezoidal rule on `count` points of (−reach, reach), for w up to
    /// where it sinks into rounding noise.
    pub fn of_transform(f: impl Fn(f64) -> f64, reach: f64, count: usize) -> Result<Self> {
        require((1 << 8..=1 << 24).contains(&count), "a transform takes from 2⁸ to 2²⁴ points")?;
        let step = 2.0 * reach / count as f64;
        let mut values: Vec<Complex> =
            (0..count).map(|i| (step * f(i as f64 * step - reach)).into()).collect();
        Fft::new(count).forward(&mut values);
        let sizes: Vec<f64> = values[..count / 2].iter().map(|value| value.norm()).collect();
        let floor = FLOOR * largest(sizes.iter().copied());
        let last = sizes.iter().rposition(|&size| size > floor).unwrap_or(0);
        require(last < count / 4, "the transform has not decayed on this grid: take more points")?;
        require(last >= 64, "the transform decays within a few samples: take a longer reach")?;
        Ok(Self((1..=last).map(|k| (k as f64 * PI / reach, sizes[k].ln())).collect()))
    }

    /// The local maxima, or every point if the tail does not oscillate.
    pub fn envelope(&self) -> Vec<(f64, f64)> {
        let is_peak = |three: &&[(f64, f64)]| three[1].1 > three[0].1.max(three[2].1);
        let peaks: Vec<_> = self.0.windows(3).filter(is_peak).map(|three| three[1]).collect();
        if peaks.len() > 8 { peaks } else { self.0.clone() }
    }

    /// Fits the envelope beyond a fraction of its length, with an exponent between 0.2 and 3.
    ///
    /// # Panics
    ///
    /// If the tail is empty.
    pub fn decay(&self, from_share: f64) -> Decay {
        let start = from_share * self.0[self.0.len() - 1].0;
        let points: Vec<_> = self.envelope().into_iter().filter(|point| point.0 >= start).collect();
        let fit = |exponent: f64| Fit::new(points.iter().copied(), |t| [1.0, -t.ln(), -t.powf(exponent)]);
        let (mut low, mut high) = (0.2, 3.0);
        while high - low > 1e-6 {
            let third = (high - low) / 3.0;
            if fit(low + third).residual < fit(high - third).residual { high -= third } else { low += third }
        }
        let coefficients = fit(low).coefficients;
        Decay { exponent: low, rate: coefficients[2], power: coefficients[1] }
    }

    /// log₁₀ of the L² norm of exp(κ tᵃ) g on the last quarter of the grid, over that on the quarter
    /// before, and the same for the supremum. Both are negative where the weighted tail dies out.
    pub fn growth(&self, kappa: f64, a: f64) -> [f64; 2] {
        let quarter = self.0.len() / 4;
        let [before, last] = [2, 1].map(|from_end| {
            let part = &self.0[self.0.len() - from_end * quarter..][..quarter];
            let logs: Vec<f64> = part.iter().map(|(t, ln)| ln + kappa * t.powf(a)).collect();
            let top = largest(logs.iter().copied());
            [top + logs.iter().map(|ln| (2.0 * (ln - top)).exp()).sum::<f64>().ln() / 2.0, top]
        });
        [0, 1].map(|norm| (last[norm] - before[norm]) / std::f64::consts::LN_10)
    }
}

/// ln |f⁽ⁿ⁾(x)| for n = 0 to `highest`, where f = exp(−x^q).
///
/// The Taylor coefficients at x follow from f′ = −q x^(q−1) f, which loses no digits as a sum of
/// the terms of the derivative's polynomial would.
pub fn ln_derivatives(q: usize, x: f64, highest: usize) -> Vec<f64> {
    // The Taylor coefficients of −q x^(q−1).
    let mut binomial = -(q as f64);
    let slope = |k: usize| {
        let term = binomial * x.powi((q - 1 - k) as i32);
        binomial *= (q - 1 - k) as f64 / (k + 1) as f64;
        term
    };
    let (slope, mut taylor): (Vec<f64>, _) = ((0..q).map(slope).collect(), vec![1.0]);
    for n in 1..=highest {
        taylor.push(slope.iter().zip(taylor.iter().rev()).map(|(a, b)| a * b).sum::<f64>() / n as f64);
    }
    (1..)
        .zip(taylor)
        .map(|(n, term)| term.abs().ln() + libm::lgamma(f64::from(n)) - x.powi(q as i32))
        .collect()
}
