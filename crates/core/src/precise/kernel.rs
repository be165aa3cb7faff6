//! Exact arithmetic on limbs, 32 numbers at a time.
//!
//! A number is Σ xₜ B⁻ᵗ with B = 2²⁴. Each limb is a whole number held in a double, at most B/2 by
//! modulus; limb 0 may be a few times that. Products and their sums stay under 2⁵³, so nothing is
//! rounded, and every instruction set gives the same bits.

use std::array::from_fn;

/// How many numbers are worked on at once.
pub const LANES: usize = 32;
pub(super) const LIMB_BITS: usize = 24;
pub(super) const BASE: f64 = (1 << LIMB_BITS) as f64;
/// Products summed before a carry is taken out. Twice as many would reach 2⁵³.
const RUN: usize = 64;

/// One limb of each of the numbers. Aligned, so that no vector load spans two cache lines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub(super) struct Limb(pub [f64; LANES]);

impl Limb {
    pub const ZERO: Self = Self([0.0; LANES]);
}

/// A limb of a factor: one for each lane, or one for all.
pub(super) trait Factor {
    fn lane(&self, lane: usize) -> f64;
}

impl Factor for f64 {
    #[inline(always)]
    fn lane(&self, _: usize) -> f64 {
        *self
    }
}

impl Factor for Limb {
    #[inline(always)]
    fn lane(&self, lane: usize) -> f64 {
        self.0[lane]
    }
}

/// The nearest whole number, for |x| < 2⁵¹.
#[inline(always)]
pub(super) fn nearest(x: f64) -> f64 {
    const SHIFT: f64 = (3u64 << 51) as f64;
    (x + SHIFT) - SHIFT
}

/// limb += sum, and the multiples of B move from it into `carry`, whose old count it takes in.
#[inline(always)]
fn settle(limb: &mut Limb, sum: Limb, carry: &mut Limb) {
    for lane in 0..LANES {
        let total = limb.0[lane] + sum.0[lane] + carry.0[lane];
        carry.0[lane] = nearest(total * (1.0 / BASE));
        limb.0[lane] = carry.0[lane].mul_add(-BASE, total);
    }
}

/// Σ aᵢ bⱼ over i + j = place.
#[inline(always)]
fn convolve<A: Factor>(a: &[A], b: &[Limb], place: usize) -> Limb {
    let mut sum = Limb::ZERO;
    for i in (place + 1).saturating_sub(b.len())..a.len().min(place + 1) {
        let (a, b) = (&a[i], &b[place - i]);
        for lane in 0..LANES {
            sum.0[lane] = a.lane(lane).mul_add(b.0[lane], sum.0[lane]);
        }
    }
    sum
}

/// y += a b. One more limb is computed as a guard, and each product left out beyond it costs a
/// quarter of a unit of y's last limb at most.
#[inline(always)]
pub(super) fn add_product<A: Factor>(y: &mut [Limb], a: &[A], b: &[Limb]) {
    for (shift, a) in (0..=y.len()).step_by(RUN).zip(a.chunks(RUN)) {
        let (mut guard, mut carry) = (Limb::ZERO, Limb::ZERO);
        settle(&mut guard, convolve(a, b, y.len() - shift), &mut carry);
        for place in (1..y.len()).rev() {
            let a = if place < shift { &[] } else { a };
            settle(&mut y[place], convolve(a, b, place.saturating_sub(shift)), &mut carry);
        }
        let top = convolve(if shift == 0 { a } else { &[] }, b, 0);
        for lane in 0..LANES {
            y[0].0[lane] += top.0[lane] + carry.0[lane];
        }
    }
}

/// The numbers as doubles, from their first `count` limbs.
#[inline(always)]
pub(super) fn leading(x: &[Limb], count: usize) -> [f64; LANES] {
    let mut value = [0.0_f64; LANES];
    for limb in x[..count.min(x.len())].iter().rev() {
        for (value, limb) in value.iter_mut().zip(limb.0) {
            *value = value.mul_add(1.0 / BASE, limb);
        }
    }
    value
}

/// `length` limbs of x / d by long division, for |d| ≥ 0.4 and |x / d| ≤ B/2.
#[inline(always)]
pub(super) fn quotient(x: &[Limb], divisor: &[Limb], length: usize) -> Vec<Limb> {
    // The remainder moves one place to the right at each step, and its finished limbs are left behind.
    let mut remainder = x.to_vec();
    remainder.resize(x.len().max(length + 1), Limb::ZERO);
    let inverse = leading(divisor, 4).map(f64::recip);
    let mut digits = Vec::with_capacity(length);
    for place in 0..length {
        let rest = &mut remainder[place..];
        let estimate = leading(rest, 4);
        let digit = Limb(from_fn(|lane| nearest(estimate[lane] * inverse[lane])));
        add_product(rest, &[Limb(digit.0.map(|digit| -digit))], divisor);
        rest[1].0 = from_fn(|lane| rest[0].0[lane].mul_add(BASE, rest[1].0[lane]));
        digits.push(digit);
    }
    digits
}
