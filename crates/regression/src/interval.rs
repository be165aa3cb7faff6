//! Lemma F.1's setting on a domain that is not periodic: (0, 1), with the uniform measure.
//!
//! The trace of H¹(ℝ) there has the norm ‖g‖² = ∫ (g′² + g²) + g(0)² + g(1)², that of the best extension.

use std::f64::consts::PI;

use rflab_core::simd::{dot, vectorised};

use crate::chain::Chain;

/// The three norms that Lemmas 2 and F.1 are about, for one function f.
#[derive(Clone, Copy, Debug)]
pub struct Norms {
    /// ‖f‖ in L²(ν).
    pub plain: f64,
    /// ‖T f‖ in Hʳ.
    pub image: f64,
    /// The supremum of ⟨g, f⟩_ν over the unit ball of Hʳ.
    pub dual: f64,
}

/// The norms of f = cos mπx with r = 1, for a kernel that is a function of the distance.
///
/// T f comes from the trapezoidal rule on `cells` cells, and the dual norm from a Robin problem.
pub fn norms_of_wave(kernel: impl Fn(f64) -> f64, m: u32, cells: usize) -> Norms {
    let step = 1.0 / cells as f64;
    let weight = |i: usize| if i == 0 || i == cells { step / 2.0 } else { step };
    let wave: Vec<f64> = (0..=cells).map(|i| libm::cos(f64::from(m) * PI * i as f64 * step)).collect();
    let loads: Vec<f64> = wave.iter().enumerate().map(|(i, f)| weight(i) * f).collect();
    let pairing = |values: &[f64]| values.iter().zip(&loads).map(|(value, load)| value * load).sum::<f64>();

    let profile: Vec<f64> = (0..=2 * cells).map(|i| kernel(i.abs_diff(cells) as f64 * step)).collect();
    let row = |i: usize| {
        vectorised(
            #[inline(always)]
            || dot(&profile[cells - i..][..=cells], &loads),
        )
    };
    let image: Vec<f64> = (0..=cells).map(row).collect();

    let leaks: Vec<f64> =
        (0..=cells).map(|i| weight(i) + f64::from(u8::from(i == 0 || i == cells))).collect();
    let slopes: f64 = image.windows(2).map(|pair| (pair[1] - pair[0]).powi(2) / step).sum();
    let values: f64 = image.iter().zip(&leaks).map(|(value, leak)| leak * value * value).sum();
    let mut representer: Vec<[f64; 1]> = loads.iter().map(|&load| [load]).collect();
    Chain::new(vec![step; cells], leaks).solve(&mut representer);
    Norms {
        plain: pairing(&wave).sqrt(),
        image: (slopes + values).sqrt(),
        dual: pairing(representer.as_flattened()).sqrt(),
    }
}
