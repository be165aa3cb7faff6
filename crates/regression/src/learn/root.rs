//! A target that is fitted by its square root.
//!
//! Prices, counts and concentrations have a long upper tail, and err more where they are large. Their root
//! evens that out. The logarithm would do so too, but a fit of it can be wrong by orders of magnitude just
//! outside the data.
//!
//! If the root is m with a normal error of deviation s, the target has the mean m² + s², and the variance
//! 4m²s² + 2s⁴.

use serde::{Deserialize, Serialize};

use super::sample::{Sample, root_mean_square};

/// The way back from a fit of the target's square root.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Root {
    /// The mean square of the root's leave-one-out errors, which stands for s² in the mean.
    pub variance: f64,
}

impl Root {
    /// From the leave-one-out errors of a sample's first observations. `None` if the sample has no roots.
    pub(super) fn of(sample: &Sample, errors: &[f64]) -> Option<Self> {
        sample.has_roots.then(|| Self { variance: root_mean_square(errors, &sample.weights).powi(2) })
    }

    /// The target's mean, where its root is predicted to be `root`.
    pub(super) fn mean(self, root: f64) -> f64 {
        root.max(0.0).powi(2) + self.variance
    }

    /// The target's standard deviation there, given that of the root.
    pub(super) fn deviation(root: f64, deviation: f64) -> f64 {
        deviation * (2.0 * root.max(0.0)).hypot(std::f64::consts::SQRT_2 * deviation)
    }
}

/// The errors of a sample's first observations in the target's own unit, whether or not its root was fitted.
pub(super) fn target_errors(root: Option<Root>, sample: &Sample, errors: &[f64]) -> Vec<f64> {
    let restored = |(&error, &y): (&f64, &f64)| root.map_or(error, |root| y * y - root.mean(y - error));
    errors.iter().zip(&sample.observed).map(restored).collect()
}
