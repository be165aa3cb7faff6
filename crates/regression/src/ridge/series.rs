//! The fit for any s, as a Fourier series: (G + λ/κ) a = b, with a Toeplitz G, by conjugate gradients.
//!
//! The two sets of targets travel as the real and the imaginary part of one.

use rflab_core::fourier::Complex;
use rflab_core::krylov::{Stop, conjugate_gradients};
use rflab_core::require;
use rflab_core::statistics::smallest;

use super::sums::{Gram, Waves};
use super::{Points, Torus};
use crate::Error;

/// The kernel is cut where κ is λ over this. The fit keeps less than that fraction of any wave beyond.
const CUT: f64 = 500.0;
const MOST_WAVES: f64 = 1e6;
const STOP: Stop = Stop { tolerance: 1e-7, most_steps: 5000 };

pub(super) fn fit(
    torus: Torus,
    points: &Points,
    targets: &[[f64; 2]],
    lambdas: &[f64],
    side: usize,
) -> Result<Vec<Vec<[f64; 2]>>, Error> {
    let Torus { circle, dim } = torus;
    let top = libm::pow(CUT / smallest(lambdas.iter().copied()), 0.5 / circle.s).ceil();
    require(
        (2.0 * top).powi(dim as i32) <= MOST_WAVES,
        format_args!(
            "with {circle} the fit needs frequencies up to {top}, which is more than {MOST_WAVES} waves; \
             raise s or the penalty"
        ),
    )?;
    let waves = Waves { dim, top: top as usize };
    let [plain, weighted] =
        waves.doubled().means(points, |i| [Complex::ONE, Complex::new(targets[i][0], targets[i][1])]);
    let is_kept = |(_, j): &(Complex, [i64; 2])| j.iter().all(|j| j.abs() <= top as i64);
    let sides: Vec<Complex> = weighted
        .into_iter()
        .zip(waves.doubled().frequencies())
        .filter(is_kept)
        .map(|(mean, _)| mean)
        .collect();
    let gram = Gram::new(waves, &plain);
    let symbols: Vec<f64> =
        waves.frequencies().map(|[a, b]| circle.symbol(((a * a + b * b) as f64).sqrt())).collect();
    let fit = |lambda: &f64| {
        let penalties: Vec<f64> = symbols.iter().map(|symbol| lambda / symbol).collect();
        let apply = |x: &[Complex]| {
            let mut image = gram.apply(waves, x);
            image.iter_mut().zip(x).zip(&penalties).for_each(|((image, x), penalty)| *image += x * penalty);
            image
        };
        // The preconditioner takes G for the identity, as it is for many uniform points.
        let diagonal: Vec<f64> = penalties.iter().map(|penalty| 1.0 + penalty).collect();
        let solution = conjugate_gradients(apply, &diagonal, &sides, STOP)?;
        Ok(waves.values(&solution, side).iter().map(|value| [value.re, value.im]).collect())
    };
    lambdas.iter().map(fit).collect()
}
