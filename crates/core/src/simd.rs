//! Vector instructions, chosen at run time.

use multiversion::multiversion;

/// Runs `work` compiled for the widest vector instructions that this processor has.
///
/// Only inlined code is compiled so: mark the closure and all that it calls `#[inline(always)]`.
/// Rust never reorders arithmetic, so every instruction set gives the same bits.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+avx2+fma", "x86_64+avx2+fma"))]
pub fn vectorised<R, F: FnOnce() -> R>(work: F) -> R {
    work()
}

/// The inner product, summed in a fixed order that vectorises. Call it inside [`vectorised`].
///
/// # Panics
/// If the lengths differ.
#[inline(always)]
pub fn dot(x: &[f64], y: &[f64]) -> f64 {
    sum_over(
        x,
        y,
        #[inline(always)]
        |x, y| x * y,
    )
}

/// [`dot`], in an order that suits a few dozen terms too.
#[inline(always)]
pub(crate) fn short_dot(x: &[f64], y: &[f64]) -> f64 {
    if x.len() >= 128 {
        return dot(x, y);
    }
    let ((x_blocks, x_rest), (y_blocks, y_rest)) = (x.as_chunks::<4>(), y.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (x, y) in x_blocks.iter().zip(y_blocks) {
        for lane in 0..4 {
            sums[lane] += x[lane] * y[lane];
        }
    }
    x_rest.iter().zip(y_rest).fold(0.0, |sum, (x, y)| sum + x * y)
        + ((sums[0] + sums[2]) + (sums[1] + sums[3]))
}

/// y += factor · x. Call it inside [`vectorised`].
#[inline(always)]
pub fn add_multiple(y: &mut [f64], factor: f64, x: &[f64]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y += factor * x;
    }
}

/// Σ term(xᵢ, yᵢ), in the order of [`dot`].
///
/// # Panics
/// If the lengths differ.
#[inline(always)]
pub fn sum_over(x: &[f64], y: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    assert_eq!(x.len(), y.len());
    let ((x_blocks, x_rest), (y_blocks, y_rest)) = (x.as_chunks::<16>(), y.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (x, y) in x_blocks.iter().zip(y_blocks) {
        for lane in 0..16 {
            sums[lane] += term(x[lane], y[lane]);
        }
    }
    // Without this the compiler shapes the loop above after the sums below, in narrow registers.
    let mut sums = std::hint::black_box(sums);
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            sums[lane] += sums[lane + half];
        }
    }
    x_rest.iter().zip(y_rest).fold(sums[0], |sum, (&x, &y)| sum + term(x, y))
}
