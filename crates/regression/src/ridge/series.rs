//! The fit for any s, as a Fourier series: (G + λ/κ) a = b, with a Toeplitz G, by conjugate gradients.
//!
//! The two sets of targets travel as the real and the imaginary part of one.

use rflab_core::dense;
use rflab_core::fourier::Complex;
use rflab_core::statistics::smallest;

use super::sums::{Gram, Waves};
use super::{Points, Torus};
use crate::{Error, require};

/// The kernel is cut where κ is λ over this. The fit keeps less than that share of any wave beyond.
const CUT: f64 = 500.0;
const MOST_WAVES: f64 = 1e6;
const TOLERANCE: f64 = 1e-7;
const MOST_STEPS: usize = 5000;

pub(super) fn fit(
    torus: Torus,
    points: &Points,
    targets: &[[f64; 2]],
    lambdas: &[f64],
    side: usize,
) -> Result<Vec<Vec<[f64; 2]>>, Error> {
    let Torus { circle, dim } = torus;
    let top = libm::pow(CUT / smallest(lambdas.iter().copied()), 0.5 / circle.s).ceil();
    require((2.0 * top).powi(dim as i32) <= MOST_WAVES, || {
        format!(
            "with {circle} the fit needs frequencies up to {top}, which is more than {MOST_WAVES} waves; \
             raise s or the penalty"
        )
    })?;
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
        let solution = conjugate_gradients(|x| gram.apply(waves, x), &penalties, &sides)?;
        Ok(waves.values(&solution, side).iter().map(|value| [value.re, value.im]).collect())
    };
    lambdas.iter().map(fit).collect()
}

/// Solves (G + diag(penalties)) x = b. The preconditioner takes G for the identity, as it is for
/// many uniform points.
fn conjugate_gradients(
    gram: impl Fn(&[Complex]) -> Vec<Complex>,
    penalties: &[f64],
    b: &[Complex],
) -> Result<Vec<Complex>, Error> {
    let inner = |x: &[Complex], y: &[Complex]| x.iter().zip(y).map(|(x, y)| (x.conj() * y).re).sum::<f64>();
    let precondition =
        |r: &[Complex]| r.iter().zip(penalties).map(|(r, p)| r / (1.0 + p)).collect::<Vec<_>>();
    let (mut solution, mut residual, mut direction) =
        (vec![Complex::ZERO; b.len()], b.to_vec(), precondition(b));
    let mut size = inner(&residual, &direction);
    let goal = TOLERANCE * TOLERANCE * size;
    for _ in 0..MOST_STEPS {
        if size <= goal {
            return Ok(solution);
        }
        let mut image = gram(&direction);
        image.iter_mut().zip(&direction).zip(penalties).for_each(|((image, d), p)| *image += d * p);
        let step = size / inner(&direction, &image);
        solution.iter_mut().zip(&direction).for_each(|(x, d)| *x += d * step);
        residual.iter_mut().zip(&image).for_each(|(r, image)| *r -= image * step);
        let next = precondition(&residual);
        let before = std::mem::replace(&mut size, inner(&residual, &next));
        direction.iter_mut().zip(next).for_each(|(d, next)| *d = next + *d * (size / before));
    }
    Err(dense::Error::NoConvergence.into())
}
