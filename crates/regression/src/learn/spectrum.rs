//! The measured Mercer spectrum of a kernel under the data's own distribution.

use rflab_core::Threads;
use rflab_core::statistics::slope;

use super::Error;
use super::centres::{Budget, Centres};
use super::kernel::Kernel;
use super::nystrom::Nystrom;
use super::sample::Sample;

/// The least and the most centres. Between them, the cost is a small part of the fit's.
const RANKS: [usize; 2] = [128, 384];

/// The leading eigenvalues of the kernel matrix divided by n.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    /// Descending; those that the centres resolve to about 20% or better.
    pub eigenvalues: Vec<f64>,
}

impl Spectrum {
    /// From a Nyström approximation. What it leaves out of the kernel's diagonal lowers each eigenvalue
    /// by about that residual over the rank.
    pub(super) fn measure(
        sample: &Sample,
        kernel: &Kernel,
        seed: u64,
        threads: Threads,
    ) -> Result<Self, Error> {
        let budget = Budget::rank((sample.len() / 4).clamp(RANKS[0], RANKS[1]));
        let fit = Nystrom::new(sample, Centres::draw(sample, kernel, budget, seed, threads), threads);
        let (values, rows) = (fit.eigenvalues()?, sample.rows());
        let floor = (10.0 * fit.centres.residual / values.len() as f64).max(1e-12);
        Ok(Self {
            eigenvalues: values.iter().map(|value| value / rows).take_while(|&value| value > floor).collect(),
        })
    }

    /// The power q of the best fit μᵢ ≈ C i^−q over the last three quarters of the eigenvalues, with
    /// the first and last i. `None` if there are fewer than four.
    pub fn decay(&self) -> Option<(f64, [usize; 2])> {
        let last = self.eigenvalues.len();
        let points = (last / 4..=last).map(|i| (libm::log(i as f64), libm::log(self.eigenvalues[i - 1])));
        (last >= 4).then(|| (-slope(points), [last / 4, last]))
    }
}
