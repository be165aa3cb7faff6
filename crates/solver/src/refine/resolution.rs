//! The degree and the frequency that a region needs.

use rflab_core::random::Stream;

use crate::region::Region;
use crate::setting::{Goal, Setting};
use crate::space::Resolution;
use rflab_problem::geometry::Point;
use rflab_problem::{Error, Row};

/// The frequencies of a region, times its half-width.
#[derive(Clone, Copy, Debug)]
pub struct Frequencies {
    /// That of the operator's own waves, which the solution is sure to have.
    pub wavenumber: f64,
    /// The root mean square of the source's.
    source: f64,
    /// Whether the source is confined to a small part of the region.
    peaked: bool,
}

impl Frequencies {
    pub fn of(setting: &Setting, region: &Region) -> Result<Self, Error> {
        let count = if setting.varying_data().is_empty() { 1 } else { 100 };
        let points = region.inside(setting, count, false, &mut Stream::new(0, &["frequencies"]));
        let (half, dim) = (region.bounds.half_widths(), setting.dim());
        let top = if let Goal::Eigenvalues { top, .. } = setting.goal { top } else { 0.0 };
        let (mut wavenumber, mut values, mut slopes) = (0.0f64, Vec::new(), Vec::new());
        for x in points {
            let Row { value, hessian, .. } = setting.operator(x)?;
            let reach = (0..dim).map(|i| half[i] * half[i] / -hessian[i][i]).fold(0.0, f64::max);
            wavenumber = wavenumber.max(((top - value) * reach).sqrt());
            let source = setting.source(x)?;
            for axis in 0..dim {
                let near: Point =
                    std::array::from_fn(|i| x[i] + if i == axis { 1e-5 * half[i] } else { 0.0 });
                slopes.push((setting.source(near).unwrap_or(source) - source) / 1e-5);
            }
            values.push(source);
        }
        let (size, mean) = (super::norm(&values), values.iter().sum::<f64>() / values.len() as f64);
        values.iter_mut().for_each(|value| *value -= mean);
        let spread = super::norm(&values).max(1e-8 * size).max(f64::MIN_POSITIVE);
        let peaked = values.iter().any(|value| value.abs() > 0.4 * spread);
        Ok(Self { wavenumber, source: super::norm(&slopes) / spread, peaked })
    }

    /// The frequency to start with. A source far beyond the size limit is more likely rounding noise.
    pub fn expected(&self) -> f64 {
        self.wavenumber.max(if self.peaked || self.source > 1e3 { 0.0 } else { self.source })
    }

    /// In the tail of a peak the source is negligible but its frequency is high, so that is capped.
    pub fn resolution(&self, degree: usize, sources: usize) -> Resolution {
        let plausible = !self.peaked && degree_for(self.source, 1e-3) <= degree;
        let source = if plausible { self.source } else { self.source.min(0.3 * degree as f64) };
        Resolution { degree, frequency: source.max(self.wavenumber), sources }
    }
}

/// The degree at which the Chebyshev coefficients Jₙ(k) of a wave fall to this size, by Kapteyn's bound.
pub fn degree_for(frequency: f64, accuracy: f64) -> usize {
    let frequency = if frequency > 2.0 { frequency.min(1e6) } else { 2.0 };
    let is_small = |&degree: &usize| {
        let (n, z) = (degree as f64, frequency / degree as f64);
        let root = (1.0 - z * z).sqrt();
        n * (root + (z / (1.0 + root)).ln()) - 0.5 * (6.0 * n * root).ln() <= accuracy.max(1e-15).ln()
    };
    (frequency as usize + 3..).find(is_small).unwrap_or(usize::MAX)
}
