//! The distances between which a length scale can matter.

use rflab_core::simd::vectorised;
use rflab_core::statistics::{mean, median};

use crate::learn::kernel::{point, squared_distances};
use crate::learn::sample::{Sample, moments};

/// Observations whose nearest neighbour is looked up.
const PROBES: usize = 1000;

pub(super) struct Geometry {
    /// The root mean square distance between two points, or 1 if they all coincide.
    pub spread: f64,
    /// The median distance to the nearest other point.
    pub spacing: f64,
    /// Half the mean square by which neighbours' targets differ. It is above the noise's variance,
    /// so a fit that errs by more has missed fine detail.
    pub roughness: f64,
}

impl Geometry {
    pub fn of(sample: &Sample) -> Self {
        let deviations = (0..sample.points.ncols()).map(|axis| moments(sample.points.col_as_slice(axis)).1);
        let spread = Some(deviations.fold(0.0, f64::hypot) * 2f64.sqrt()).filter(|&d| d > 0.0).unwrap_or(1.0);
        let mut squares = vec![0.0; sample.len()];
        let (distances, jumps): (Vec<f64>, Vec<f64>) = (0..sample.len().min(PROBES))
            .filter_map(|row| {
                vectorised(
                    #[inline(always)]
                    || {
                        squared_distances(
                            &sample.points,
                            0,
                            &point(&sample.points, row),
                            spread,
                            &mut squares,
                        )
                    },
                );
                let mut nearest = (f64::INFINITY, row);
                for (other, &square) in squares.iter().enumerate() {
                    if square < nearest.0 && square > 0.0 {
                        nearest = (square, other);
                    }
                }
                let jump = sample.targets[row] - sample.targets[nearest.1];
                nearest.0.is_finite().then(|| (nearest.0.sqrt() * spread, jump * jump / 2.0))
            })
            .unzip();
        if distances.is_empty() {
            return Self { spread, spacing: spread, roughness: f64::INFINITY };
        }
        Self { spread, spacing: median(&distances), roughness: mean(&jumps) }
    }
}
