//! The error at any number of rows, predicted from the spectrum of m of them.
//!
//! For the population's eigenvalues μᵢ, let Nₖ(κ) = Σ (μᵢ/(μᵢ + κ))ᵏ, and let B(κ) be the noise plus the
//! squared bias of the penalty κ. With n rows and nλ = κ(n − N₁), the mean square error is
//!
//! B(κ) / (1 − N₂(κ)/n),
//!
//! by the formula of Bordelon, Canatar and Pehlevan. A sample's eigenvalues are not the population's, and
//! put in their place they give far too small an error. So the formula is inverted: with rᵢ = 1/(μᵢ + λ)
//! over the eigenvalues of K/m,
//!
//! κ = 1/mean r,   N₁ = Σ μᵢ rᵢ,   N₂ = m (1 − (mean r)²/mean r²),   B = (1 − N₂/m) · leave-one-out error².
//!
//! More rows than m need smaller κ than m rows can show. There N₁ and N₂ go on as κ^−p, and B as σ² + aκ^β.

use rflab_core::Threads;
use rflab_core::dense::{Eigen, Mat, apply, product};
use rflab_core::statistics::{Fit, mean, slope};

use crate::learn::Error;
use crate::learn::kernel::Kernel;
use crate::learn::sample::Sample;

/// The penalties run from 10 down to 1e-11, in this many steps a decade.
const STEPS_A_DECADE: i32 = 20;
/// p is fitted over this factor in κ, and β over this factor in N₁.
const WINDOWS: [f64; 2] = [8.0, 4.0];
/// Eigenvalues with a finite sum have p < 1.
const LARGEST_DECAY: f64 = 0.95;
/// β is tried in these steps, up to 2: ridge regression cannot use more smoothness.
const SOURCE_STEP: f64 = 0.05;

/// The population's curves at one κ.
#[derive(Clone, Copy)]
struct Point {
    kappa: f64,
    /// N₁ and N₂.
    dimensions: [f64; 2],
    /// B.
    floor: f64,
}

/// Local estimates of the exponents of KRR's Theorem 5.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exponents {
    /// p, for eigenvalues that fall as i^(−1/p).
    pub decay: f64,
    /// β, for a squared bias that falls as λ^β.
    pub source: f64,
    /// σ, the error that no number of rows removes, in the target's unit.
    pub noise: f64,
}

impl Exponents {
    /// The mean square error, less the noise, falls as n to minus this power.
    pub fn rate(&self) -> f64 {
        self.source / (self.source + self.decay)
    }
}

pub(super) struct Theory {
    /// m.
    size: f64,
    unit: f64,
    /// By falling penalty, down to the one with the least leave-one-out error.
    measured: Vec<Point>,
    /// The same as far as N₁ = m/2, and then continued by powers.
    continued: Vec<Point>,
    /// `None` if the fit has too few degrees of freedom to show a power.
    pub exponents: Option<Exponents>,
}

impl Theory {
    pub fn new(sample: &Sample, kernel: &Kernel, threads: Threads) -> Result<Self, Error> {
        let (mut measured, size) = (curves(sample, kernel, threads)?, sample.len() as f64);
        let best =
            (0..measured.len()).min_by(|&a, &b| measured[a].risk(size).total_cmp(&measured[b].risk(size)));
        measured.truncate(best.unwrap_or(0) + 1);
        let mut continued = measured.clone();
        continued.truncate(measured.partition_point(|point| point.dimensions[0] <= size / 2.0).max(1));
        let end = continued[continued.len() - 1];
        let laws = powers(&continued);
        if let Some((decay, source, [noise, bias])) = laws {
            continued.extend((1..=6 * STEPS_A_DECADE).map(|step| {
                let ratio = libm::exp10(-f64::from(step) / f64::from(STEPS_A_DECADE));
                Point {
                    kappa: end.kappa * ratio,
                    dimensions: end.dimensions.map(|dimension| dimension * libm::pow(ratio, -decay)),
                    floor: end.floor * (noise + bias * libm::pow(ratio, source)) / (noise + bias),
                }
            }));
        }
        let exponents = laws.map(|(decay, source, [noise, _])| Exponents {
            decay,
            source,
            noise: noise.sqrt() * sample.unit,
        });
        Ok(Self { size, unit: sample.unit, measured, continued, exponents })
    }

    /// The root mean square error with this many observations, at the best penalty.
    pub fn error(&self, count: f64) -> f64 {
        let least = |points: &[Point], count: f64| {
            points.iter().map(|point| point.risk(count)).fold(f64::INFINITY, f64::min)
        };
        let risk = if count <= self.size {
            least(&self.measured, count)
        } else {
            least(&self.measured, self.size) * least(&self.continued, count)
                / least(&self.continued, self.size)
        };
        risk.sqrt() * self.unit
    }

    /// Whether the fit uses over half as many degrees of freedom as there are rows. The powers are then
    /// fitted far from where they are used, and have missed by a factor 4.
    pub fn is_near_interpolation(&self) -> bool {
        self.measured.last().is_some_and(|point| point.dimensions[0] > self.size / 2.0)
    }
}

impl Point {
    fn risk(&self, count: f64) -> f64 {
        if self.dimensions[0] < count {
            self.floor / (1.0 - self.dimensions[1] / count)
        } else {
            f64::INFINITY
        }
    }
}

/// A point for each penalty, from one eigendecomposition. Each observation counts once.
fn curves(sample: &Sample, kernel: &Kernel, threads: Threads) -> Result<Vec<Point>, Error> {
    let (size, m) = (sample.len(), sample.len() as f64);
    let mut matrix = Mat::zeros(size, size);
    kernel.fill(&sample.points, 0, &sample.points, matrix.as_mut(), threads);
    let Eigen { values, vectors } = Eigen::new(matrix.as_ref()).map_err(|_| Error::Singular)?;
    let values: Vec<f64> = values.iter().map(|value| value.max(0.0) / m).collect();
    let steps = -STEPS_A_DECADE..=11 * STEPS_A_DECADE;
    let lambdas: Vec<f64> =
        steps.map(|step| libm::exp10(-f64::from(step) / f64::from(STEPS_A_DECADE))).collect();
    let resolvents = Mat::from_fn(size, lambdas.len(), |i, k| 1.0 / (values[i] + lambdas[k]));
    let parts = apply(vectors.transpose(), &(0..size).map(|i| sample.target(i)).collect::<Vec<_>>());
    let weighted = Mat::from_fn(size, lambdas.len(), |i, k| resolvents[(i, k)] * parts[i]);
    let alphas = product(vectors.as_ref(), weighted.as_ref(), threads);
    let squares = Mat::from_fn(size, size, |i, j| vectors[(i, j)] * vectors[(i, j)]);
    let diagonals = product(squares.as_ref(), resolvents.as_ref(), threads);
    let point = |k: usize| {
        let r = resolvents.col_as_slice(k);
        let (first, second) = (mean(r), r.iter().map(|r| r * r).sum::<f64>() / m);
        let error = (0..size).map(|i| (alphas[(i, k)] / diagonals[(i, k)]).powi(2)).sum::<f64>() / m;
        let dimensions =
            [values.iter().zip(r).map(|(mu, r)| mu * r).sum(), m * (1.0 - first * first / second)];
        Point { kappa: 1.0 / first, dimensions, floor: error * first * first / second }
    };
    Ok((0..lambdas.len()).map(point).collect())
}

/// p, β and (σ², a) from the last points, with κ = 1 at the very last.
fn powers(points: &[Point]) -> Option<(f64, f64, [f64; 2])> {
    let end = points.last()?;
    let window: Vec<&Point> =
        points.iter().filter(|point| point.dimensions[0] >= end.dimensions[0] / WINDOWS[1]).collect();
    let near = window.iter().filter(|point| point.kappa <= WINDOWS[0] * end.kappa);
    let decay = slope(near.map(|point| (-libm::log(point.kappa), libm::log(point.dimensions[0]))));
    // Least squares in the relative error, with σ² and a not negative: the best fit on each set of terms.
    let fits =
        (1..=40).flat_map(|step| [true, false].map(|has_noise| (f64::from(step) * SOURCE_STEP, has_noise)));
    let fit = |(source, has_noise): (f64, bool)| {
        let terms = |place: f64| {
            let point = window[(place as usize).min(window.len() - 1)];
            let both = [1.0, libm::pow(point.kappa / end.kappa, source)].map(|term| term / point.floor);
            both[usize::from(!has_noise)..].to_vec()
        };
        let Fit { coefficients, residual } =
            Fit::new((0..window.len()).map(|place| (place as f64, 1.0)), terms);
        let sizes = [if has_noise { coefficients[0] } else { 0.0 }, coefficients[coefficients.len() - 1]];
        sizes.iter().all(|&size| size >= 0.0).then_some((residual, source, sizes))
    };
    let (_, source, sizes) = fits.filter_map(fit).min_by(|a, b| a.0.total_cmp(&b.0))?;
    (end.dimensions[0] >= 1.0 && decay > 0.0).then_some((decay.min(LARGEST_DECAY), source, sizes))
}
