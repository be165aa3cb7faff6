//! The leverage function of a [`KernelOperator`], and the sampling condition (2.7).

use rflab_core::dense::MatRef;
use rflab_core::statistics::largest;

use super::KernelOperator;
use crate::error::{Result, require};
use crate::{Penalty, required_features};

/// How many frequencies are expanded at a time.
const CHUNK: usize = 256;

/// ℓ(w) = ‖r(Σ) e^(iw·x)‖², in its two parts. Its integral against τ is the effective dimension.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Leverage<T = f64> {
    /// ‖r(Σ) cos(w·x)‖².
    pub cos: T,
    /// ‖r(Σ) sin(w·x)‖².
    pub sin: T,
}

impl Leverage {
    /// The leverage of the pair of cosine and sine.
    pub fn total(self) -> f64 {
        self.cos + self.sin
    }

    /// The leverage of the feature √2 cos(w·x + b).
    pub fn at_phase(self, b: f64) -> f64 {
        2.0 * (b.cos().powi(2) * self.cos + b.sin().powi(2) * self.sin)
    }
}

impl KernelOperator {
    /// The leverage of each row of `frequencies`, for waves that the basis resolves.
    pub fn leverage(&self, penalty: Penalty, frequencies: MatRef<f64>) -> Vec<Leverage> {
        let filter = self.filter(penalty);
        let chunk = |start: usize| {
            let modes = self.wave_modes(frequencies.subrows(start, CHUNK.min(frequencies.nrows() - start)));
            self.leverage_of_modes(&filter, modes.as_ref())
        };
        (0..frequencies.nrows()).step_by(CHUNK).flat_map(chunk).collect()
    }

    /// The leverage of each row of [`Self::wave_modes`], given [`Self::filter`].
    pub fn leverage_of_modes(&self, filter: &[f64], modes: MatRef<f64>) -> Vec<Leverage> {
        let even = self.basis.even_size();
        let [cos, sin] = [0..even, even..filter.len()].map(|part| {
            let mut sums = vec![0.0; modes.nrows()];
            for mode in part {
                let column = modes.col(mode).iter();
                sums.iter_mut().zip(column).for_each(|(sum, entry)| *sum += (filter[mode] * entry).powi(2));
            }
            sums
        });
        cos.into_iter().zip(sin).map(|(cos, sin)| Leverage { cos, sin }).collect()
    }

    /// d_max = sup ℓ/q over the nodes of the grid, for pairs of cosine and sine drawn from q dτ.
    pub fn max_dimension(&self, penalty: Penalty, q: impl Fn(&[f64]) -> f64) -> f64 {
        let leverage = self.leverage(penalty, self.grid.nodes());
        let support = (0..self.grid.size()).filter(|&node| self.weights[node] > 0.0);
        largest(support.map(|node| leverage[node].total() / q(&self.grid.node(node))))
    }

    /// ς_N: the smallest penalty at which `count` features meet condition (2.7).
    ///
    /// `max_dimension` gives d_max at a penalty. For leverage sampling that is
    /// [`Self::effective_dimension`]; for a fixed density it is [`Self::max_dimension`].
    pub fn critical_penalty(
        &self,
        count: usize,
        delta: f64,
        (theta, gamma): (f64, f64),
        max_dimension: impl Fn(Penalty) -> f64,
    ) -> Result<Penalty> {
        require(delta > 0.0 && delta < 1.0, "delta", delta, "between 0 and 1")?;
        let required =
            |penalty| required_features(max_dimension(penalty), self.effective_dimension(penalty), delta);
        let lowest = Penalty::new(super::ROOT_FLOOR.powf(2.0 * (1.0 - theta)), theta, gamma)?;
        let most = required(lowest);
        let range = format!("positive and below {most:.0}, past which ς_N is lost in rounding");
        require(count > 0 && (count as f64) < most, "the number of features", count as f64, range)?;
        Ok(lowest.solve(|penalty| (required(penalty) / count as f64).ln()))
    }
}
