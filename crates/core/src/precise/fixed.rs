//! Blocks of numbers in fixed point.

use std::array::from_fn;
use std::cell::RefCell;
use std::ops::{Add, Neg, Sub};

use super::Big;
use super::kernel::{self, BASE, LANES, LIMB_BITS, Limb, nearest};
use crate::Wide;
use crate::simd::vectorised;

/// The bits before the point. With these, a product's whole part fits its first limb.
pub(super) const WHOLE_BITS: i32 = 23;
/// Precisions rise in steps of half a limb. So some guard bits often cost no further limb.
const STEP_BITS: usize = LIMB_BITS / 2;

/// [`LANES`] numbers under 2²³ by modulus, each with the same number of bits after the point.
///
/// Sums are exact. A [`Precision`] does the other operations.
#[derive(Debug, PartialEq)]
pub struct Fixed(pub(super) Vec<Limb>);

thread_local! {
    /// The buffers of the last few numbers dropped. An aligned allocation costs as much as a short product.
    static SPARE: RefCell<Vec<Vec<Limb>>> = const { RefCell::new(Vec::new()) };
}

impl Drop for Fixed {
    fn drop(&mut self) {
        let mut limbs = std::mem::take(&mut self.0);
        limbs.clear();
        // A thread that is ending has no store any more, and the buffer is just freed.
        let _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < 16 && limbs.capacity() > 0 {
                spare.push(limbs);
            }
        });
    }
}

impl Clone for Fixed {
    fn clone(&self) -> Self {
        Self::of(self.0.iter().copied())
    }
}

impl Fixed {
    pub(super) fn of(limbs: impl IntoIterator<Item = Limb>) -> Self {
        let mut buffer = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        buffer.extend(limbs);
        Self(buffer)
    }

    /// These numbers exactly, or as far as the precision reaches. Lanes that are left over hold zero.
    ///
    /// # Panics
    /// If a value is 2²³ or more in size, or there are more values than lanes.
    pub fn new(values: impl IntoIterator<Item = Wide>, precision: Precision) -> Self {
        let mut number = Self::of([Limb::ZERO]);
        let limbs = &mut number.0;
        for (lane, value) in values.into_iter().enumerate().filter(|(_, value)| !value.is_zero()) {
            assert!(value.exponent() <= WHOLE_BITS.into(), "a fixed-point number must be under 2^23");
            let mut place = (-value.exponent()).max(0) as usize / LIMB_BITS;
            let mut rest = (value * Wide::new(1.0, (place * LIMB_BITS) as i64)).to_f64();
            while rest != 0.0 && place < precision.limbs() {
                limbs.resize(limbs.len().max(place + 1), Limb::ZERO);
                limbs[place].0[lane] = nearest(rest);
                rest = (rest - nearest(rest)) * BASE;
                place += 1;
            }
        }
        number
    }

    /// One number in every lane.
    pub fn splat(value: impl Into<Wide>, precision: Precision) -> Self {
        Self::new([value.into()], precision).broadcast(0)
    }

    /// A column of big floats, in blocks. The last block is padded with zeros.
    pub fn column(values: &[Big], precision: Precision) -> Vec<Self> {
        let block = |values: &[Big]| {
            let mut limbs = vec![Limb::ZERO; precision.limbs()];
            for (lane, value) in values.iter().enumerate() {
                limbs.iter_mut().enumerate().for_each(|(place, limb)| limb.0[lane] = value.limb(place));
            }
            // Those limbs are up to B, and this balances them.
            Self(limbs).plus(0.0, &Self(Vec::new()))
        };
        values.chunks(LANES).map(block).collect()
    }

    /// The number of one lane, in every lane.
    pub fn broadcast(&self, lane: usize) -> Self {
        Self::of(self.0.iter().map(|limb| Limb([limb.0[lane]; LANES])))
    }

    /// The number of one lane, to sixteen digits.
    pub fn get(&self, lane: usize) -> Wide {
        let first = self.0.iter().position(|limb| limb.0[lane] != 0.0).unwrap_or(0);
        let value = self.0[first..].iter().take(3).rev().fold(0.0, |rest, limb| rest / BASE + limb.0[lane]);
        Wide::new(value, -((first * LIMB_BITS) as i64))
    }

    /// −1 in the lanes that are negative, and 1 in the others. Under 2⁻⁷² either may come.
    pub fn signs(&self) -> Self {
        Self::of([Limb(kernel::leading(&self.0, 3).map(f64::signum))])
    }

    /// self + factor · other exactly, for a whole factor up to 2²³.
    pub fn plus(mut self, factor: f64, other: &Self) -> Self {
        self.0.resize(self.0.len().max(other.0.len()), Limb::ZERO);
        vectorised(
            #[inline(always)]
            || match factor.abs() <= 1.0 {
                true => kernel::add(&mut self.0, factor, &other.0),
                false => kernel::add_product(&mut self.0, &[factor], &other.0, 0),
            },
        );
        self
    }
}

impl Add<&Fixed> for Fixed {
    type Output = Self;
    fn add(self, other: &Self) -> Self {
        self.plus(1.0, other)
    }
}

impl Sub<&Fixed> for Fixed {
    type Output = Self;
    fn sub(self, other: &Self) -> Self {
        self.plus(-1.0, other)
    }
}

impl Neg for &Fixed {
    type Output = Fixed;
    fn neg(self) -> Fixed {
        Fixed::of(self.0.iter().map(|limb| Limb(from_fn(|lane| -limb.0[lane]))))
    }
}

/// How many bits follow the point. Each operation errs by a few units of the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precision {
    bits: usize,
}

impl Precision {
    /// At least this many bits.
    pub fn bits(bits: usize) -> Self {
        Self { bits: bits.next_multiple_of(STEP_BITS) }
    }

    pub(super) fn of_limbs(limbs: usize) -> Self {
        Self { bits: (limbs - 1) * LIMB_BITS }
    }

    pub(super) fn limbs(self) -> usize {
        1 + self.bits.div_ceil(LIMB_BITS)
    }

    /// The number of bits.
    pub fn get(self) -> usize {
        self.bits
    }

    /// The memory of one number.
    pub fn bytes(self) -> usize {
        self.limbs() * size_of::<f64>()
    }

    /// a b.
    pub fn mul(self, a: &Fixed, b: &Fixed) -> Fixed {
        self.mul_add(a, b, Fixed::of([]))
    }

    /// a b + c.
    pub fn mul_add(self, a: &Fixed, b: &Fixed, mut c: Fixed) -> Fixed {
        // A short exact number, such as a product of doubles, stays short and cheap.
        let length = c.0.len().max(a.0.len() + b.0.len() - 1).min(self.limbs());
        c.0.resize(length, Limb::ZERO);
        vectorised(
            #[inline(always)]
            || kernel::add_product(&mut c.0, &a.0, &b.0, 0),
        );
        c
    }

    /// a / b, for |b| ≥ 0.4 in every lane.
    pub fn div(self, a: &Fixed, b: &Fixed) -> Fixed {
        Fixed(vectorised(
            #[inline(always)]
            || kernel::quotient(&a.0, &b.0, self.limbs()),
        ))
    }

    /// √a, for 1 ≤ a < 2²³ in every lane.
    pub fn sqrt(self, a: &Fixed) -> Fixed {
        // Newton's steps r += r (1 − a r²)/2 towards 1/√a double the bits. An error in r² grows by a.
        let fine = Self::of_limbs(self.limbs() + 1);
        let (negated, one, half) = (-a, Fixed::splat(1.0, fine), Fixed::splat(0.5, fine));
        let start = Fixed::new(kernel::leading(&a.0, 3).map(|a| a.sqrt().recip().into()), fine);
        let inverse = (0..fine.limbs().next_power_of_two().ilog2()).fold(start, |r, _| {
            let defect = fine.mul_add(&fine.mul(&negated, &r), &r, one.clone());
            fine.mul_add(&fine.mul(&half, &r), &defect, r)
        });
        self.mul(a, &inverse)
    }

    /// a, cut to this precision.
    pub fn cut(self, a: &Fixed) -> Fixed {
        Fixed::of(a.0.iter().take(self.limbs()).copied())
    }
}
