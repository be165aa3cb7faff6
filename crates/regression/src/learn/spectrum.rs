//! The measured Mercer spectrum of a kernel under the data's own distribution.

use rflab_core::statistics::slope;

/// The leading eigenvalues of the kernel matrix divided by n.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    /// Descending; those that the centres resolve to about 20% or better.
    pub eigenvalues: Vec<f64>,
}

impl Spectrum {
    /// From the eigenvalues of a low-rank matrix. What it leaves out of the kernel's diagonal,
    /// `residual`, lowers each of them by about `residual` over the rank.
    pub(super) fn new(eigenvalues: &[f64], rows: usize, residual: f64) -> Self {
        let floor = (10.0 * residual / eigenvalues.len() as f64).max(1e-12);
        Self {
            eigenvalues: eigenvalues
                .iter()
                .map(|value| value / rows as f64)
                .take_while(|&value| value > floor)
                .collect(),
        }
    }

    /// The power q of the best fit μᵢ ≈ C i^−q over the last three quarters of the eigenvalues, with
    /// the first and last i. `None` if there are fewer than four.
    pub fn decay(&self) -> Option<(f64, [usize; 2])> {
        let last = self.eigenvalues.len();
        let points = (last / 4..=last).map(|i| (libm::log(i as f64), libm::log(self.eigenvalues[i - 1])));
        (last >= 4).then(|| (-slope(points), [last / 4, last]))
    }
}
