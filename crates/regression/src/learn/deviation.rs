//! The standard deviation of a new observation's error.
//!
//! The fit is the mean of a Gaussian process with the covariance s² K and the noise variance s² g, so
//!
//! std(x)² = s² (1 + g − k(x)ᵀA⁻¹k(x)),   A = K + g.
//!
//! The amplitude s² is the mean square of the leave-one-out errors, each over its own deviation, with two
//! allowances. That mean is uncertain, most of all for few rows and heavy tails, and too small an s loses more
//! coverage than too large a one gains: so it is raised by its standard error. And the errors are hopeful,
//! since the lengths were chosen on the same rows: for p parameters and n observations, s² grows by the
//! factor 1 + 3p/n. In a Nyström fit each of the m centres stands for n/m rows.

use rflab_core::Threads;
use rflab_core::dense::{Mat, solve_lower};
use serde::{Deserialize, Serialize};

use super::column::{self, Column};
use super::kernel::Kernel;
use super::sample::{Sample, root_mean_square};
use super::triangle::Triangle;
use super::{Error, MOST_CENTRES, Model};

/// The observations on which a Nyström fit's amplitude is measured, to about 2%.
const CALIBRATED: usize = 2048;

/// Akaike's value is 2, for parameters that the data determine well. On 180 splits of 18 public tables, 95.1%
/// of new errors were then within two deviations, and under 90% in 12 splits; with 3, 95.5% and 8 splits.
const OPTIMISM: f64 = 3.0;

/// What a model keeps for its standard deviations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Posterior {
    /// The number of rows that each centre stands for.
    pub weights: Vec<f64>,
    /// The noise-to-signal ratio g of one observation.
    pub noise: f64,
    /// s. For an exact fit it is `None`, and follows from the coefficients.
    pub amplitude: Option<f64>,
}

/// The factor by which tuning makes a leave-one-out error too small.
pub(super) fn optimism(columns: &[Column], observations: usize) -> f64 {
    let varying = columns.iter().filter(|column| !column.is_constant());
    let mut lengths: Vec<f64> =
        varying.flat_map(|column| &column.coordinates).map(|own| own.length).collect();
    // One length for all is one parameter, and the penalty is another.
    if lengths.iter().all(|&length| length == lengths[0]) {
        lengths.truncate(1);
    }
    (1.0 + OPTIMISM * (lengths.len() + 1) as f64 / observations as f64).sqrt()
}

/// s before the allowance for tuning, from the leave-one-out errors over their deviations for s = 1.
fn cautious_amplitude(ratios: &[f64], weights: &[f64]) -> f64 {
    let size = root_mean_square(ratios, weights).max(f64::MIN_POSITIVE);
    let excesses: Vec<f64> = ratios.iter().map(|ratio| (ratio / size).powi(2) - 1.0).collect();
    size * (1.0 + root_mean_square(&excesses, weights) / (ratios.len() as f64).sqrt()).sqrt()
}

impl Posterior {
    /// For a model of this sample. `errors` are those of a Nyström fit, and `None` for an exact one.
    pub(super) fn new(
        model: &Model,
        sample: &Sample,
        errors: Option<&[f64]>,
        threads: Threads,
    ) -> Result<Self, Error> {
        let (rows, count) = (sample.rows(), model.centres.len());
        let noise = model.lambda * sample.len() as f64;
        let Some(errors) = errors else {
            return Ok(Self { weights: sample.weights.clone(), noise, amplitude: None });
        };
        let mut posterior = Self { weights: vec![rows / count as f64; count], noise, amplitude: Some(1.0) };
        let head = sample.head(CALIBRATED);
        let deviations = Deviation::new(model, &posterior, threads)?.at(&head.points);
        let ratios: Vec<f64> =
            errors.iter().zip(deviations).map(|(error, deviation)| error / deviation).collect();
        posterior.amplitude =
            Some(cautious_amplitude(&ratios, &head.weights) * optimism(&model.columns, sample.len()));
        Ok(posterior)
    }

    pub(super) fn suits(&self, model: &Model) -> bool {
        self.weights.len() == model.centres.len()
            && (1..=MOST_CENTRES).contains(&self.weights.len())
            && self.weights.iter().chain([&self.noise]).all(|&value| value > 0.0)
    }
}

/// A model's standard deviation, ready to be evaluated.
pub(super) struct Deviation {
    kernel: Kernel,
    centres: Mat<f64>,
    factor: Triangle,
    noise: f64,
    amplitude: f64,
}

impl Deviation {
    pub fn new(model: &Model, posterior: &Posterior, threads: Threads) -> Result<Self, Error> {
        let (kernel, Posterior { weights, noise, amplitude }) =
            (column::kernel(model.kernel, &model.columns), posterior);
        let centres = Mat::from_fn(weights.len(), kernel.axes.len(), |i, axis| model.centres[i][axis]);
        let ridge = model.lambda * weights.iter().sum::<f64>();
        let factor =
            Triangle::factor(&centres, &kernel, ridge, weights, threads).map_err(|_| Error::Singular)?;
        let amplitude = amplitude.unwrap_or_else(|| {
            // The error αᵢ / (A⁻¹)ᵢᵢ has the variance s² / (A⁻¹)ᵢᵢ.
            let pairs = model.coefficients.iter().zip(factor.inverse_diagonal(threads));
            let ratios: Vec<f64> = pairs.map(|(alpha, inverse)| alpha / inverse.sqrt()).collect();
            cautious_amplitude(&ratios, &vec![1.0; ratios.len()]) * optimism(&model.columns, ratios.len())
        });
        Ok(Self { kernel, centres, factor, noise: *noise, amplitude })
    }

    pub fn at(&self, points: &Mat<f64>) -> Vec<f64> {
        let mut cross = Mat::zeros(self.centres.nrows(), points.nrows());
        self.kernel.fill(&self.centres, 0, points, cross.as_mut(), Threads::One);
        solve_lower(self.factor.lower(), cross.as_mut(), Threads::One);
        let unexplained = cross.col_iter().map(|column| (1.0 - column.squared_norm_l2()).max(0.0));
        unexplained.map(|variance| self.amplitude * (variance + self.noise).sqrt()).collect()
    }
}
