//! A target that is no smoother than its Hilbert scale at any length.

use rflab_core::elementary::cos_in_place;
use rflab_core::require;
use rflab_core::simd::vectorised;

use super::{Points, Torus};
use crate::Error;
use crate::scales::Index;

const BLOCK: usize = 512;

/// f* = Σₗ √φ(κ) Πₐ √2 cos(2ˡ xₐ), with κ at that wave's frequency.
///
/// Under the uniform measure each octave l adds 1 to ‖f*‖²_φ.
pub struct Target {
    amplitudes: Vec<f64>,
}

impl Target {
    /// The sum over l < `octaves`.
    pub fn new(torus: Torus, phi: Index, octaves: usize) -> Result<Self, Error> {
        torus.check()?;
        let (dim, most) = (torus.dim as f64, 20 / torus.dim);
        require(
            (1..=most).contains(&octaves),
            format_args!("a target has 1 to {most} octaves in dimension {dim}, not {octaves}"),
        )?;
        let amplitude =
            |l: usize| (dim.exp2() * phi.at(torus.circle.symbol(dim.sqrt() * (l as f64).exp2()))).sqrt();
        Ok(Self { amplitudes: (0..octaves).map(amplitude).collect() })
    }

    pub(super) fn octaves(&self) -> usize {
        self.amplitudes.len()
    }

    /// Its values, by the doubling formula for the cosine. Octave l so errs by 4ˡ roundings at most.
    ///
    /// # Panics
    ///
    /// If `points` has no coordinate, or the second is shorter than the first.
    pub fn at(&self, points: &Points) -> Vec<f64> {
        let mut values = vec![0.0; points[0].len()];
        for (block, sums) in values.chunks_mut(BLOCK).enumerate() {
            // A missing second coordinate has the cosine 1, which doubling keeps.
            let mut cosines = [[1.0; BLOCK]; 2];
            for (cosines, axis) in cosines.iter_mut().zip(points) {
                cosines[..sums.len()].copy_from_slice(&axis[block * BLOCK..][..sums.len()]);
                cos_in_place(cosines);
            }
            let [first, second] = &mut cosines;
            vectorised(
                #[inline(always)]
                || {
                    for amplitude in &self.amplitudes {
                        for ((sum, a), b) in sums.iter_mut().zip(first.iter_mut()).zip(second.iter_mut()) {
                            *sum += amplitude * *a * *b;
                            (*a, *b) = (2.0 * *a * *a - 1.0, 2.0 * *b * *b - 1.0);
                        }
                    }
                },
            );
        }
        values
    }
}
