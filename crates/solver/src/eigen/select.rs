//! Which Ritz values have to converge, so that the lowest eigenvalues can be shown to be complete.
//!
//! All eigenvalues here have the shift taken away. The Ritz values are their inverses.

use rflab_core::fourier::Complex;
use rflab_core::krylov::Request;

/// The list ends at the first gap of this relative width, by dimension, or else at the widest. A grid's cost grows
/// as the gap narrows, and the solver's with each further eigenvalue.
const WIDE_GAP: [f64; 3] = [0.003, 0.04, 0.12];
/// Gaps are looked for among this many eigenvalues past those wanted, by dimension, and a tenth of their number. With
/// fewer, a cluster hides the gap; each one more has to converge.
const FURTHER: [usize; 3] = [4, 5, 10];
/// The relative residual of the value after the list, which only shows where the gap ends: this fraction of the
/// gap, within bounds. It may be the edge of a dense cluster, where convergence is slow.
const ROUGH: (f64, [f64; 2]) = (0.2, [3e-3, 5e-2]);
/// That of a value which only has to be told from those wanted, at most. Looser ones may be sorted wrongly, and tighter
/// ones take more steps.
const LOOSE: f64 = 1e-5;
/// Such a value's residual is also at most this fraction of its relative distance from them.
const OF_DISTANCE: f64 = 1e-3;

/// A bound on the imaginary parts, from the numerical range: |Im λ| ≤ √(βE) + sE, where E = ∫ A∇u·∇ū.
#[derive(Clone, Copy, Debug)]
pub struct Parabola {
    /// The largest b·A⁻¹b / mass.
    pub beta: f64,
    /// The size s of the diffusion's skew part, relative to its symmetric part.
    pub skew: f64,
    /// E is at most `slope` times the real part's height above `vertex`.
    pub slope: f64,
    pub vertex: f64,
}

impl Parabola {
    /// Every eigenvalue whose real part is from zero to this lies within the radius.
    fn radius(&self, real: f64) -> f64 {
        let energy = self.slope * (real - self.vertex).max(0.0);
        real.hypot((self.beta * energy).sqrt() + self.skew * energy)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Rule {
    /// The spectrum is real, and will be counted at a gap.
    UpToGap {
        /// Eigenvalues under this belong to earlier slices.
        floor: f64,
        /// The list has at least this many.
        least: usize,
        /// Gaps are relative to the height above this level.
        bottom: f64,
        dim: usize,
    },
    /// It may be complex, and all of it in a disc is found.
    WithinDisc(Parabola),
}

impl Rule {
    /// What to ask of these Ritz values. The `wanted` lowest need this residual.
    pub fn requests(&self, inverses: &[Complex], wanted: usize, tolerance: f64) -> Vec<Request> {
        let mut values: Vec<_> =
            inverses.iter().map(Complex::inv).enumerate().filter(|own| own.1.is_finite()).collect();
        values.sort_by(|a, b| a.1.norm().total_cmp(&b.1.norm()));
        let by_real_part = |a: &(usize, Complex), b: &(usize, Complex)| a.1.re.total_cmp(&b.1.re);
        let listed = match *self {
            Self::UpToGap { floor, least, bottom, dim } => {
                values.retain(|own| own.1.re > floor);
                let further = values
                    .iter()
                    .skip(least)
                    .filter(|own| own.1.re > 0.0)
                    .take(FURTHER[dim - 1] + least / 10);
                values = values.iter().take(least).chain(further).copied().collect();
                values.sort_by(by_real_part);
                let gap = |count: usize| {
                    (values[count].1.re - values[count - 1].1.re) / (values[count].1.re - bottom).abs()
                };
                let wide = (least..values.len()).find(|&count| gap(count) >= WIDE_GAP[dim - 1]);
                // With no wide gap the count may fail, and one more eigenvalue is then the only guard.
                let widest = || (least + 1..values.len()).max_by(|&a, &b| gap(a).total_cmp(&gap(b)));
                let listed = wide.or_else(widest).unwrap_or(least);
                values.truncate(listed + 1);
                listed
            }
            Self::WithinDisc(parabola) => {
                let is_complete = |&count: &usize| {
                    let mut reals: Vec<_> = values[..count].iter().map(|own| own.1.re).collect();
                    let last = *reals.select_nth_unstable_by(wanted - 1, f64::total_cmp).1;
                    // The principal eigenvalue is real, and has the least real part (Krein and Rutman).
                    wanted == 1 || values[count - 1].1.norm() > parabola.radius(last)
                };
                values.truncate((wanted + 1..values.len()).find(is_complete).unwrap_or(usize::MAX));
                values.sort_by(by_real_part);
                wanted + 1
            }
        };
        let last = values.get(wanted - 1).map_or(0.0, |own| own.1.re);
        let request = |(k, &(index, value)): (usize, &(usize, Complex))| {
            let tolerance = match self {
                Self::UpToGap { .. } if k >= listed => {
                    (ROUGH.0 * (value.re - values[k - 1].1.re) / value.norm()).max(ROUGH.1[0]).min(ROUGH.1[1])
                }
                _ => (OF_DISTANCE * (value.re - last) / value.norm()).min(LOOSE).max(tolerance),
            };
            Request { index, tolerance, has_vectors: k < listed }
        };
        values.iter().enumerate().map(request).collect()
    }
}
