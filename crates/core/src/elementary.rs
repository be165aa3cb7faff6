//! Sine, cosine, exponential, tanh and logarithm in forms that vectorise, to about one ulp.
//!
//! The functions of one number have no branch, and belong in a loop inside [`vectorised`]: elsewhere
//! each fused multiply-add is a call. The functions of slices choose the instructions themselves.
//! Every instruction set gives the same bits.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E};

use crate::simd::vectorised;

/// The largest |x| that [`sin_cos`] takes.
pub const LARGEST_ANGLE: f64 = 1e12;

/// 1.5 · 2⁵²: adding it rounds to an integer, which then stands in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

// Chebyshev interpolants, lowest power first, of what each function has beyond its first terms.
const SINE: [f64; 6] = [
    -0.16666666666666666,
    0.008333333333330943,
    -0.0001984126983674939,
    2.755731609779019e-06,
    -2.505113085272846e-08,
    1.5918057823536977e-10,
];
const COSINE: [f64; 6] = [
    0.041666666666666664,
    -0.0013888888888887393,
    2.4801587298759943e-05,
    -2.755731726875062e-07,
    2.0876145647648735e-09,
    -1.1382587713671896e-11,
];
const EXPONENTIAL: [f64; 10] = [
    0.5000000000000001,
    0.16666666666666669,
    0.04166666666662413,
    0.008333333333330006,
    0.0013888888917212188,
    0.00019841269863250495,
    2.4801521298328772e-05,
    2.755726821061043e-06,
    2.762008731597295e-07,
    2.5100489180890874e-08,
];
const TANGENT: [f64; 11] = [
    -0.3333333333333332,
    0.13333333333326658,
    -0.05396825396139557,
    0.021869488260559115,
    -0.008863229830925709,
    0.0035920589774734554,
    -0.001455309297534642,
    0.0005874372860094378,
    -0.00023077616269519792,
    7.959955735264732e-05,
    -1.724487449484396e-05,
];
const LOGARITHM: [f64; 7] = [
    0.666666666666667,
    0.3999999999989931,
    0.2857142862606338,
    0.22222211120449298,
    0.18182890170313973,
    0.15331686868638383,
    0.14616878919030277,
];
/// What π/2 and ln 2 have beyond their nearest doubles.
const HALF_PI_REST: [f64; 2] = [6.123233995736766e-17, -1.4973849048591698e-33];
const LN_2_REST: f64 = 2.3190468138462996e-17;

#[inline(always)]
fn horner<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    let mut sum = coefficients[N - 1];
    for k in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[k]);
    }
    sum
}

/// (sin x, cos x) for |x| ≤ [`LARGEST_ANGLE`], and NaN beyond.
#[inline(always)]
pub fn sin_cos(x: f64) -> (f64, f64) {
    let shifted = x.mul_add(FRAC_2_PI, ROUNDER);
    let (quadrant, k) = (shifted.to_bits(), shifted - ROUNDER);
    // x − kπ/2 = r + tail. The first difference is exact.
    let head = if x.abs() <= LARGEST_ANGLE { k.mul_add(-FRAC_PI_2, x) } else { f64::NAN };
    let middle = k * HALF_PI_REST[0];
    let r = head - middle;
    let tail = k.mul_add(-HALF_PI_REST[1], k.mul_add(-HALF_PI_REST[0], middle) + ((head - r) - middle));
    let z = r * r;
    let sine = r + (r * z).mul_add(horner(&SINE, z), tail);
    let cosine = 1.0 + z.mul_add(z.mul_add(horner(&COSINE, z), -0.5), -r * tail);
    let (sine, cosine) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    let signed = |value: f64, quadrant: u64| f64::from_bits(value.to_bits() ^ ((quadrant & 2) << 62));
    (signed(sine, quadrant), signed(cosine, quadrant.wrapping_add(1)))
}

/// eˣ as (m, k + `ROUNDER` in bits), where eˣ = m · 2ᵏ.
#[inline(always)]
fn exp_parts(x: f64) -> (f64, u64) {
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let k = shifted - ROUNDER;
    let r = k.mul_add(-LN_2_REST, k.mul_add(-LN_2, x));
    (r.mul_add(r.mul_add(horner(&EXPONENTIAL, r), 1.0), 1.0), shifted.to_bits())
}

/// 2ᵏ, for the k in the low twelve bits.
#[inline(always)]
fn power_of_two(k: u64) -> f64 {
    f64::from_bits(k.wrapping_add(1023) << 52)
}

/// eˣ, for every x.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // Far tails skip the scaling, since an underflow is slow on some processors.
    let vanishes = x < -746.0;
    let capped = if x > 710.0 { 710.0 } else { x };
    let (mantissa, k) = exp_parts(if vanishes { 0.0 } else { capped });
    // Two factors, because 2ᵏ itself may be no double.
    let value = mantissa * power_of_two(k >> 1) * power_of_two(k.wrapping_sub(k >> 1));
    if vanishes { 0.0 } else { value }
}

/// tanh x, for every x.
#[inline(always)]
pub fn tanh(x: f64) -> f64 {
    let size = if x.abs() > 20.0 { 20.0 } else { x.abs() };
    let z = size * size;
    let near = (size * z).mul_add(horner(&TANGENT, z), size);
    let (mantissa, k) = exp_parts(2.0 * size);
    let far = 1.0 - 2.0 / mantissa.mul_add(power_of_two(k), 1.0);
    (if size < 0.625 { near } else { far }).copysign(x)
}

/// ln x, for every x.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    let (normal, bias) = if x < f64::MIN_POSITIVE { (x * power_of_two(54), 1077.0) } else { (x, 1023.0) };
    // x = 2ᵏ (1 + f), with 1 + f between 1/√2 and √2.
    let moved = normal.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let k = f64::from_bits(ROUNDER.to_bits() | (moved >> 52)) - (ROUNDER + bias);
    let f = f64::from_bits((moved & (u64::MAX >> 12)).wrapping_add(FRAC_1_SQRT_2.to_bits())) - 1.0;
    // ln(1 + f) = 2 artanh s, and 2s = f − sf.
    let s = f / (2.0 + f);
    let z = s * s;
    let value = k.mul_add(LN_2, f + s.mul_add(z.mul_add(horner(&LOGARITHM, z), -f), k * LN_2_REST));
    let at_edge = if x == 0.0 { f64::NEG_INFINITY } else { x };
    let special = if x < 0.0 { f64::NAN } else { at_edge };
    if x > 0.0 && x < f64::INFINITY { value } else { special }
}

/// Replaces each value by its image under a function that is inlined into vector code.
macro_rules! replace_each {
    ($values:expr, |$x:ident| $image:expr) => {
        vectorised(
            #[inline(always)]
            || {
                for value in $values {
                    let $x = *value;
                    *value = $image;
                }
            },
        )
    };
}

fn are_moderate(angles: &[f64]) -> bool {
    vectorised(
        #[inline(always)]
        || angles.iter().fold(true, |all, x| all & (x.abs() <= LARGEST_ANGLE)),
    )
}

fn sin_cos_of_any(x: f64) -> (f64, f64) {
    if x.abs() <= LARGEST_ANGLE { sin_cos(x) } else { libm::sincos(x) }
}

/// Replaces each x, of any size, by sin x.
pub fn sin_in_place(values: &mut [f64]) {
    if are_moderate(values) {
        replace_each!(values, |x| sin_cos(x).0);
    } else {
        values.iter_mut().for_each(|x| *x = sin_cos_of_any(*x).0);
    }
}

/// Replaces each x, of any size, by cos x.
pub fn cos_in_place(values: &mut [f64]) {
    if are_moderate(values) {
        replace_each!(values, |x| sin_cos(x).1);
    } else {
        values.iter_mut().for_each(|x| *x = sin_cos_of_any(*x).1);
    }
}

/// Replaces each x, of any size, by sin x, and writes cos x to `cosines`.
///
/// # Panics
/// If the lengths differ.
pub fn sin_cos_in_place(values: &mut [f64], cosines: &mut [f64]) {
    assert_eq!(values.len(), cosines.len());
    if are_moderate(values) {
        vectorised(
            #[inline(always)]
            || {
                for (x, cosine) in values.iter_mut().zip(cosines) {
                    (*x, *cosine) = sin_cos(*x);
                }
            },
        );
    } else {
        values.iter_mut().zip(cosines).for_each(|(x, cosine)| (*x, *cosine) = sin_cos_of_any(*x));
    }
}

/// Replaces each x by eˣ.
pub fn exp_in_place(values: &mut [f64]) {
    replace_each!(values, |x| exp(x));
}

/// Replaces each x by tanh x.
pub fn tanh_in_place(values: &mut [f64]) {
    replace_each!(values, |x| tanh(x));
}

/// Replaces each x by ln x.
pub fn ln_in_place(values: &mut [f64]) {
    replace_each!(values, |x| ln(x));
}
