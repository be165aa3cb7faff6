//! How far the sample covariance operator is from the true one, in the norm of the paper's Lemma B.3.

use std::f64::consts::TAU;

use rflab_core::fourier::Complex;
use rflab_core::krylov::extreme_eigenvalues;
use rflab_core::require;

use super::sums::{Gram, Waves};
use crate::Error;
use crate::circle::Circle;

/// Waves are kept until κ is λ over this. Each one beyond has a weight below its inverse.
const CUT: f64 = 1000.0;

/// ‖(C + λ)^(−1/2) (C − C_D) (C + λ)^(−1/2)‖ for the uniform measure, whose C is diagonal in the waves.
pub fn covariance_deviation(s: f64, lambda: f64, points: Vec<f64>) -> Result<f64, Error> {
    let circle = Circle { k: 0, s };
    circle.check()?;
    let top = libm::pow(CUT / lambda, 0.5 / s).ceil();
    require(
        (1.0..=1e5).contains(&top),
        format_args!("λ = {lambda} needs {top} frequencies, past the limit of 100000"),
    )?;
    require(points.iter().all(|x| (0.0..=TAU).contains(x)), "the points must lie in [0, 2π]")?;
    let waves = Waves { dim: 1, top: top as usize };
    let [means] = waves.doubled().means(&vec![points], |_| [Complex::ONE]);
    let mut gram = Gram::new(waves, &means);
    gram.density.iter_mut().for_each(|density| *density -= 1.0);
    let root = |[_, j]: [i64; 2]| (1.0 + lambda / circle.symbol(j as f64)).sqrt().recip();
    let roots: Vec<f64> = waves.frequencies().map(root).collect();
    let mut operator = |x: &[f64], y: &mut [f64]| {
        let scaled: Vec<Complex> =
            x.chunks(2).zip(&roots).map(|(x, root)| Complex::new(x[0], x[1]) * root).collect();
        for ((y, image), root) in y.chunks_mut(2).zip(gram.apply(waves, &scaled)).zip(&roots) {
            y.copy_from_slice(&[image.re * root, image.im * root]);
        }
    };
    let [least, most] = extreme_eigenvalues(2 * roots.len(), &mut operator, 1e-4)?;
    Ok(most.value.max(-least.value))
}
