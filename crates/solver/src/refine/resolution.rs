//! The degree and the frequency that a region needs.

use rflab_core::random::Stream;
use rflab_problem::geometry::{Point, distance};
use rflab_problem::{Error, Row};

use crate::assemble::Setup;
use crate::equation::Well;
use crate::norms::norm;
use crate::region::Region;
use crate::sampling::degree_for;
use crate::space::Resolution;

/// The points at which varying data are looked at. A feature that they miss is left to the residuals.
const SAMPLES: usize = 100;
/// The step of the source's differences, in half-widths.
const STEP: f64 = 1e-5;
/// A source that varies by less than this fraction of its size is constant: its differences are rounding.
const LEAST_VARIATION: f64 = 1e-8;
/// A source is a peak if one sample has this fraction of the norm of all. For a wave that is about 0.14. With less, a
/// wave starts with too low a degree; with more, a peak starts with the frequency of its flanks.
const PEAKED: f64 = 0.4;
/// A source above this frequency is far beyond the size limit, and more likely rounding noise. With less, only the size
/// limit would be met later.
const NOISE: f64 = 1e3;
/// A source's frequency is believed if the degree resolves it this well, and else capped at a fraction of the degree.
/// Waves that are too fast converge late, and those that are too slow lose digits.
const PLAUSIBLE: f64 = 1e-3;
const CAPPED_FREQUENCY: f64 = 0.3;

/// The frequencies of a region, times its half-width.
#[derive(Clone, Copy, Debug)]
pub struct Frequencies {
    /// That of the operator's own waves, which the solution is sure to have.
    pub wavenumber: f64,
    /// Its mean over the region, in the sense that counts features.
    mean_wavenumber: f64,
    /// The root mean square of the source's.
    source: f64,
    /// Whether the source is confined to a small part of the region.
    peaked: bool,
}

impl Frequencies {
    /// For solutions of (L − λ)u = f, with λ up to `top`.
    pub fn of(Setup { equation, survey, .. }: Setup, region: &Region, top: f64) -> Result<Self, Error> {
        let count = if equation.varying_data().is_empty() { 1 } else { SAMPLES };
        let mut points = region.even_points(equation, count, &mut Stream::new(0, &["frequencies"]));
        let (half, dim) = (region.bounds.half_widths(), equation.dim());
        // Peaks, fronts and powers have functions of their own.
        let peaks: Vec<_> = survey.peaks_of(region, dim).collect();
        let is_clear = |x: &Point| {
            peaks.iter().all(|peak| distance(*x, peak.center) > peak.core)
                && !survey.is_on_profile(*x, region)
        };
        if points.iter().any(is_clear) {
            points.retain(is_clear);
        }
        let (mut wavenumber, mut values, mut slopes) = (0.0f64, Vec::new(), Vec::new());
        let (mut density, confined) = (0.0, equation.confinement.iter().sum::<f64>());
        // What the other axes take of a squared wavenumber is lost to each one, as in a long strip.
        let frequency = |squares: Point| {
            let along =
                |i: usize| (squares[i] - (confined - equation.confinement[i])).max(0.0).sqrt() * half[i];
            (0..dim).map(along).fold(0.0, f64::max)
        };
        for x in points {
            let Row { value, hessian, .. } = equation.operator(x)?;
            let energy = top * equation.problem.mass_at(equation.global(x))? - value;
            let own = frequency(std::array::from_fn(|i| energy / -hessian[i][i]));
            (wavenumber, density) = (wavenumber.max(own), density + own.powi(dim as i32));
            let source = equation.source(x)?;
            for axis in 0..dim {
                let near: Point =
                    std::array::from_fn(|i| x[i] + if i == axis { STEP * half[i] } else { 0.0 });
                slopes.push((equation.source(near).unwrap_or(source) - source) / STEP);
            }
            values.push(source);
        }
        let is_open = |Well { bounds, .. }: &&Well| {
            bounds.gap(&region.bounds) == 0.0
                && !peaks.iter().any(|peak| peak.explains(bounds, bounds.radius()))
                && !survey.is_on_profile(bounds.center(), region)
        };
        for well in equation.wells.iter().filter(is_open) {
            wavenumber = wavenumber.max(frequency([well.wavenumber.powi(2); 3]));
        }
        let mean_wavenumber = (density / values.len() as f64).powf(1.0 / dim as f64);
        let (size, mean) = (norm(values.iter().copied()), values.iter().sum::<f64>() / values.len() as f64);
        values.iter_mut().for_each(|value| *value -= mean);
        let spread = norm(values.iter().copied()).max(LEAST_VARIATION * size).max(f64::MIN_POSITIVE);
        let peaked = values.iter().any(|value| value.abs() > PEAKED * spread);
        Ok(Self { wavenumber, mean_wavenumber, source: norm(slopes) / spread, peaked })
    }

    /// The frequency to start with.
    pub fn expected(&self) -> f64 {
        self.wavenumber.max(if self.peaked || self.source > NOISE { 0.0 } else { self.source })
    }

    /// As [`Self::expected`], where a narrow well counts only by its size.
    pub fn mean(&self) -> f64 {
        Self { wavenumber: self.mean_wavenumber, ..*self }.expected()
    }

    /// In the tail of a peak the source is negligible but its frequency is high, so that is capped.
    pub fn resolution(&self, degree: usize, digits: usize) -> Resolution {
        let plausible = !self.peaked && degree_for(self.source, PLAUSIBLE) <= degree;
        let source = if plausible { self.source } else { self.source.min(CAPPED_FREQUENCY * degree as f64) };
        Resolution { degree, frequency: source.max(self.wavenumber), digits }
    }
}
