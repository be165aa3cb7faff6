//! Features on the circle, for a kernel of finite rank whose eigenpairs are known exactly.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2, TAU};

use rflab_core::dense::Mat;
use rflab_core::elementary::sin_cos_in_place;
use rflab_core::random::Stream;
use rflab_core::require;
use rflab_core::simd::{dot, vectorised};

use crate::{Empirical, Result};

/// The features φ(x, v) = Σ √μₖ eₖ(x) eₖ(v), with μₖ = (1 + k²)^(−order) and v uniform.
///
/// The modes eₖ are 1, then √2 cos kx and then √2 sin kx for k up to a highest one. All features
/// have the same leverage, so the uniform density is the leverage density.
#[derive(Clone, Debug)]
pub struct Circle {
    highest: usize,
    eigenvalues: Vec<f64>,
}

impl Circle {
    /// The model with 2 · `highest` + 1 modes.
    pub fn new(order: f64, highest: usize) -> Result<Self> {
        require(order > 0.5 && order <= 8.0, "the order on the circle must be above 1/2 and at most 8")?;
        require((1..=2048).contains(&highest), "the highest mode on the circle must be from 1 to 2048")?;
        let eigenvalues =
            (0..=highest).chain(1..=highest).map(|k| (1.0 + (k * k) as f64).powf(-order)).collect();
        Ok(Self { highest, eigenvalues })
    }

    /// The eigenvalue of each mode.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// Draws pairs (v, 1/q(v)), from the density q that is 1 + `tilt` on one half of the circle and
    /// 1 − `tilt` on the other. Then d_max = d/(1 − `tilt`).
    pub fn draw(count: usize, tilt: f64, stream: &mut Stream) -> Vec<(f64, f64)> {
        let point = |_| {
            let (start, density) =
                if 2.0 * stream.uniform() < 1.0 + tilt { (0.0, 1.0 + tilt) } else { (0.5, 1.0 - tilt) };
            (TAU * stream.between(start, start + 0.5), density.recip())
        };
        (0..count).map(point).collect()
    }

    /// Φ: the modes of each weighted feature, in a column.
    pub fn features(&self, points: &[(f64, f64)]) -> Mat<f64> {
        Mat::from_fn(self.eigenvalues.len(), points.len(), |mode, j| {
            let ((v, weight), (k, is_sine)) = (points[j], self.wave(mode));
            let value = if is_sine { (k as f64 * v).sin() } else { (k as f64 * v).cos() };
            value * (weight * self.eigenvalues[mode]).sqrt() * if k == 0 { 1.0 } else { SQRT_2 }
        })
    }

    /// Σ̂ for these points. Products of modes are sums of modes, so it takes only their means.
    pub fn empirical(&self, points: &[(f64, f64)]) -> Empirical {
        let weights: Vec<f64> = points.iter().map(|point| point.1 / points.len() as f64).collect();
        let (mut sines, mut cosines) = (vec![0.0; points.len()], vec![0.0; points.len()]);
        let means = |k: usize| {
            sines.iter_mut().zip(points).for_each(|(angle, point)| *angle = k as f64 * point.0);
            sin_cos_in_place(&mut sines, &mut cosines);
            vectorised(
                #[inline(always)]
                || (dot(&cosines, &weights), dot(&sines, &weights)),
            )
        };
        let (cos, sin): (Vec<f64>, Vec<f64>) = (0..=2 * self.highest).map(means).unzip();
        let size = self.eigenvalues.len();
        let gram = Mat::from_fn(size, size, |i, j| {
            // Cosines stand before sines, so the second wave is a cosine if either is.
            let ((k, first_is_sine), (m, second_is_sine)) = (self.wave(i.max(j)), self.wave(i.min(j)));
            let (sum, gap) = (k + m, k.abs_diff(m));
            let mean = match (first_is_sine, second_is_sine) {
                (false, _) => cos[gap] + cos[sum],
                (true, true) => cos[gap] - cos[sum],
                (true, false) => sin[sum] + if k < m { -sin[gap] } else { sin[gap] },
            };
            [k, m].iter().fold(mean, |mean, &k| if k == 0 { mean * FRAC_1_SQRT_2 } else { mean })
        });
        let eigenvalues = self.eigenvalues.iter().map(|&mu| mu.into()).collect();
        Empirical { eigenvalues, blocks: vec![(0..size, gram)] }
    }

    /// A mode's wave number, and whether it is a sine.
    fn wave(&self, mode: usize) -> (usize, bool) {
        if mode > self.highest { (mode - self.highest, true) } else { (mode, false) }
    }
}
