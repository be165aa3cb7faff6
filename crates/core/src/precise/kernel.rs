//! Exact arithmetic on limbs, 32 numbers at a time.
//!
//! A number is Σ xₜ B⁻ᵗ with B = 2⁴⁸. Each limb is a whole number held in a double, at most B/2 by
//! modulus. Two fused multiply-adds split a product of limbs into a multiple of B and a rest, so
//! nothing is rounded, and every instruction set gives the same bits.

use std::array::from_fn;

/// How many numbers are worked on at once.
pub const LANES: usize = 32;
/// The lanes whose sums fit the vector registers together.
const STRIP: usize = 16;
pub(super) const LIMB_BITS: usize = 48;
pub(super) const BASE: f64 = (1u64 << LIMB_BITS) as f64;
/// The doubles within 8 B² of this are the multiples of B.
const OFFSET: f64 = 24.0 * BASE * BASE;
/// Products summed before a carry is taken out. Each is up to B²/4, so 32 could reach 8 B².
const RUN: usize = 30;

/// One limb of each of the numbers. Aligned, so that no vector load spans two cache lines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub(super) struct Limb<const N: usize = LANES>(pub [f64; N]);

impl Limb {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    fn strip_mut(&mut self, strip: usize) -> &mut [f64; STRIP] {
        &mut self.0.as_chunks_mut().0[strip]
    }
}

/// A limb of a factor: one for each lane, or one for all.
pub(super) trait Factor {
    fn strip(&self, strip: usize) -> [f64; STRIP];
    fn is_zero(&self) -> bool;
}

impl Factor for f64 {
    #[inline(always)]
    fn strip(&self, _: usize) -> [f64; STRIP] {
        [*self; STRIP]
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        *self == 0.0
    }
}

impl Factor for Limb {
    #[inline(always)]
    fn strip(&self, strip: usize) -> [f64; STRIP] {
        self.0.as_chunks().0[strip]
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        // Without the sign bit, and without a branch for each lane.
        self.0.iter().fold(0, |bits, limb| bits | limb.to_bits()) << 1 == 0
    }
}

/// The nearest whole number, for |x| < 2⁵¹.
#[inline(always)]
pub(super) fn nearest(x: f64) -> f64 {
    const SHIFT: f64 = (3u64 << 51) as f64;
    (x + SHIFT) - SHIFT
}

/// The exact sum high − OFFSET + low, of a limb and up to [`RUN`] products.
struct Sum {
    high: [f64; STRIP],
    low: [f64; STRIP],
}

impl Sum {
    #[inline(always)]
    fn of(low: [f64; STRIP]) -> Self {
        Self { high: [OFFSET; STRIP], low }
    }

    #[inline(always)]
    fn add_product(&mut self, a: [f64; STRIP], b: [f64; STRIP]) {
        for lane in 0..STRIP {
            let rounded = a[lane].mul_add(b[lane], self.high[lane]);
            self.low[lane] += a[lane].mul_add(b[lane], self.high[lane] - rounded);
            self.high[lane] = rounded;
        }
    }

    /// Adds `more`, and gives the result as a limb and a count of B.
    #[inline(always)]
    fn split(self, more: [f64; STRIP]) -> ([f64; STRIP], [f64; STRIP]) {
        let (mut limb, mut carry) = ([0.0; STRIP], [0.0; STRIP]);
        for lane in 0..STRIP {
            let low = self.low[lane] + more[lane];
            let rounded = self.high[lane] + low;
            limb[lane] = low - (rounded - self.high[lane]);
            carry[lane] = rounded.mul_add(1.0 / BASE, -OFFSET / BASE);
        }
        (limb, carry)
    }
}

/// y += factor · x, lane by lane.
#[inline(always)]
fn add_multiple(y: &mut [f64; STRIP], factor: f64, x: [f64; STRIP]) {
    for lane in 0..STRIP {
        y[lane] = factor.mul_add(x[lane], y[lane]);
    }
}

/// y += factor · x for a factor of 0 or ±1. The limbs of y may be a few times too large before, and are not after.
#[inline(always)]
pub(super) fn add(y: &mut [Limb], factor: f64, x: &[Limb]) {
    let mut carry = Limb::ZERO;
    for (place, limb) in y.iter_mut().enumerate().rev() {
        let term = x.get(place).unwrap_or(&Limb::ZERO);
        let per_base = if place == 0 { 0.0 } else { 1.0 / BASE };
        for lane in 0..LANES {
            let total = factor.mul_add(term.0[lane], limb.0[lane]) + carry.0[lane];
            carry.0[lane] = nearest(total * per_base);
            limb.0[lane] = carry.0[lane].mul_add(-BASE, total);
        }
    }
}

/// y += a b / B^shift. One more limb is computed as a guard, and each product left out beyond it costs a
/// quarter of a unit of y's last limb at most.
#[inline(always)]
pub(super) fn add_product<A: Factor>(y: &mut [Limb], mut a: &[A], mut b: &[Limb], mut shift: usize) {
    while !a.is_empty() && a[0].is_zero() {
        (a, shift) = (&a[1..], shift + 1);
    }
    while !b.is_empty() && b[0].is_zero() {
        (b, shift) = (&b[1..], shift + 1);
    }
    while !a.is_empty() && !b.is_empty() && shift <= y.len() {
        let (run, rest) = a.split_at(RUN.min(a.len()));
        for strip in 0..LANES / STRIP {
            let mut carry = [0.0; STRIP];
            for place in (0..=y.len().min(shift + run.len() + b.len() - 2)).rev() {
                let mut sum = Sum::of(y.get(place).unwrap_or(&Limb::ZERO).strip(strip));
                // The terms aᵢ bⱼ with i + j = reach − 1.
                let reach = (place + 1).saturating_sub(shift);
                let first = reach.saturating_sub(b.len());
                for (a, b) in run[first..].iter().zip(b[..reach - first].iter().rev()) {
                    sum.add_product(a.strip(strip), b.strip(strip));
                }
                let limb;
                (limb, carry) = sum.split(carry);
                if let Some(own) = y.get_mut(place) {
                    *own.strip_mut(strip) = limb;
                }
            }
            add_multiple(y[0].strip_mut(strip), BASE, carry);
        }
        (a, shift) = (rest, shift + RUN);
    }
}

/// Several blocks b₁, b₂, … of numbers without a whole part, laid out for [`Self::add_combination`].
pub(super) struct Packed {
    count: usize,
    /// For each strip: the last limb of every block, then the limb before it, and so on.
    strips: [Vec<Limb<STRIP>>; LANES / STRIP],
}

impl Packed {
    /// Each block has the limbs from place 1 to `length`.
    pub fn new(blocks: &[&[Limb]], length: usize) -> Self {
        let strips = from_fn(|strip| {
            let mut limbs = Vec::with_capacity(blocks.len() * length);
            for place in (0..length).rev() {
                limbs.extend(blocks.iter().map(|block| Limb(block[place].strip(strip))));
            }
            limbs
        });
        Self { count: blocks.len(), strips }
    }

    /// y += Σ aₛ bₛ, for a y of `length` limbs, with the error of an [`add_product`] for each term. `a` holds
    /// the first limb of every factor, then the second, and so on. So each limb of y is one inner product.
    #[inline(always)]
    pub fn add_combination(&self, y: &mut [Limb], a: &[f64]) {
        for (strip, b) in self.strips.iter().enumerate() {
            // What the places so far carry into this one, and into the one before it.
            let (mut carry, mut further) = ([0.0; STRIP], [0.0; STRIP]);
            for place in (1..=y.len()).rev() {
                let terms = place * self.count;
                let (mut a, mut b) = (&a[..terms], &b[b.len() - terms..]);
                let mut limb = y.get(place).unwrap_or(&Limb::ZERO).strip(strip);
                let mut more = std::mem::replace(&mut carry, std::mem::take(&mut further));
                loop {
                    let (mut sum, run) = (Sum::of(limb), RUN.min(a.len()));
                    for (&a, b) in a[..run].iter().zip(b) {
                        sum.add_product([a; STRIP], b.0);
                    }
                    let count;
                    (limb, count) = sum.split(std::mem::take(&mut more));
                    add_multiple(&mut carry, 1.0, count);
                    (a, b) = (&a[run..], &b[run..]);
                    if a.is_empty() {
                        break;
                    }
                    // The counts of many runs would not fit a double.
                    let excess;
                    (carry, excess) = Sum::of(carry).split([0.0; STRIP]);
                    add_multiple(&mut further, 1.0, excess);
                }
                if let Some(own) = y.get_mut(place) {
                    *own.strip_mut(strip) = limb;
                }
            }
            add_multiple(&mut carry, BASE, further);
            add_multiple(y[0].strip_mut(strip), 1.0, carry);
        }
    }
}

/// The numbers as doubles, from their first `count` limbs.
#[inline(always)]
pub(super) fn leading(x: &[Limb], count: usize) -> [f64; LANES] {
    let mut value = [0.0_f64; LANES];
    for limb in x[..count.min(x.len())].iter().rev() {
        for (value, limb) in value.iter_mut().zip(&limb.0) {
            *value = *value * (1.0 / BASE) + limb;
        }
    }
    value
}

/// `length` limbs of x / d by long division, for 1/64 ≤ |d| ≤ B/2 and |x / d| ≤ B/2.
#[inline(always)]
pub(super) fn quotient(x: &[Limb], divisor: &[Limb], length: usize) -> Vec<Limb> {
    // The remainder moves one place to the right at each step. A digit times the divisor reaches into the
    // place before the digit's, so the remainder starts with one more limb.
    let mut remainder = Vec::with_capacity(length + 2);
    remainder.push(Limb::ZERO);
    remainder.extend(x.iter().take(length + 1));
    remainder.resize(length + 2, Limb::ZERO);
    let mut inverse = leading(divisor, 3);
    inverse.iter_mut().for_each(|value| *value = BASE / *value);
    let mut digits = vec![Limb::ZERO; length];
    for (place, digit) in digits.iter_mut().enumerate() {
        let (estimate, mut negated) = (leading(&remainder[place..], 4), Limb::ZERO);
        for lane in 0..LANES {
            digit.0[lane] = nearest(estimate[lane] * inverse[lane]);
            negated.0[lane] = -digit.0[lane];
        }
        add_product(&mut remainder[place..], &[negated], divisor, 1);
    }
    // The rounding of an estimate can take the next digit a little past B/2.
    add(&mut digits, 0.0, &[]);
    digits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::precise::{Big, Fixed};

    /// Every limb is ±B/2 or just under it, so every sum is as large as it can be.
    #[test]
    fn sums_of_the_largest_limbs_stay_exact() {
        let value =
            |limbs: &[Limb], lane: usize| Fixed(limbs.to_vec()).sum_of(lane..lane + 1) + Big::new(0.0, 8000);
        let largest = Limb(from_fn(|lane| (BASE / 2.0 - (lane / 2) as f64) * [1.0, -1.0][lane % 2]));
        for (length, count) in [(3, 16), (12, 16), (70, 2)] {
            let (mut a, b) = (vec![BASE / 2.0; length], vec![largest; length]);
            // The sum of the products must fit the first limb.
            a[0] /= count as f64;
            let (mut packed, mut singly) = (b.clone(), b.clone());
            let interleaved: Vec<f64> = a.iter().flat_map(|&limb| vec![limb; count]).collect();
            Packed::new(&vec![&b[..]; count], length).add_combination(&mut packed, &interleaved);
            (0..count).for_each(|_| add_product(&mut singly, &a, &b, 1));
            let factor = value(&a.iter().map(|&limb| Limb([limb; LANES])).collect::<Vec<_>>(), 0);
            for (sum, lane) in
                [&packed, &singly].into_iter().flat_map(|sum| (0..LANES).map(move |lane| (sum, lane)))
            {
                let exact = value(&b, lane) * (&factor * (count as f64 / BASE) + 1.0);
                let units = (value(sum, lane) - exact).scaled(((length - 1) * LIMB_BITS) as i32).to_f64();
                assert!(units.abs() <= (count * (length + 2)) as f64 / 4.0, "{length} limbs: {units}");
            }
        }
    }
}
