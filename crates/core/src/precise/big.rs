//! A scalar of any precision. This is the only module that knows astro-float.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

use astro_float_num::{BigFloat, Consts, RoundingMode, WORD_BIT_SIZE};

use super::fixed::WHOLE_BITS;
use super::kernel::LIMB_BITS;
use crate::Wide;

const ROUND: RoundingMode = RoundingMode::ToEven;

thread_local! {
    static CONSTANTS: RefCell<Consts> = RefCell::new(Consts::new().expect("there is memory for a few constants"));
}

/// A floating-point number that carries its precision. A result has the larger one of its operands.
#[derive(Clone, Debug)]
pub struct Big {
    value: BigFloat,
    bits: usize,
}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> Self {
            self.with(CONSTANTS.with_borrow_mut(|constants| self.value.$name(self.bits, ROUND, constants)))
        }
    )*};
}

impl Big {
    /// A double, exactly, with at least this many bits for what follows.
    pub fn new(value: f64, bits: usize) -> Self {
        // astro-float halves a subnormal double, so it is given a normal multiple of it.
        if value.is_subnormal() {
            return Self::new(libm::scalbn(value, 64), bits).scaled(-64);
        }
        let bits = bits.max(1).next_multiple_of(64);
        Self { value: BigFloat::from_f64(value, bits), bits }
    }

    /// π.
    pub fn pi(bits: usize) -> Self {
        let zero = Self::new(0.0, bits);
        zero.with(CONSTANTS.with_borrow_mut(|constants| constants.pi(zero.bits, ROUND)))
    }

    /// The precision.
    pub fn bits(&self) -> usize {
        self.bits
    }

    fn with(&self, value: BigFloat) -> Self {
        Self { value, bits: self.bits }
    }

    functions! {
        /// e^x.
        exp,
        /// The natural logarithm.
        ln,
        /// The sine.
        sin,
        /// The cosine.
        cos,
        /// The inverse tangent.
        atan,
        /// The hyperbolic tangent.
        tanh
    }

    /// The square root.
    pub fn sqrt(&self) -> Self {
        self.with(self.value.sqrt(self.bits, ROUND))
    }

    /// The greatest whole number that is not above this.
    pub fn floor(&self) -> Self {
        self.with(self.value.floor())
    }

    /// A whole power.
    pub fn powi(&self, power: usize) -> Self {
        self.with(self.value.powi(power, self.bits, ROUND))
    }

    /// This times 2^twos, exactly.
    pub fn scaled(&self, twos: i32) -> Self {
        let mut value = self.value.clone();
        if let Some(exponent) = value.exponent().filter(|_| !value.is_zero()) {
            value.set_exponent(exponent + twos);
        }
        self.with(value)
    }

    /// The first sixteen digits.
    pub fn to_wide(&self) -> Wide {
        let Some(exponent) = self.value.exponent() else { return f64::NAN.into() };
        Wide::new(self.sign() * self.window(i64::from(exponent) - 64) as f64, i64::from(exponent) - 64)
    }

    /// The nearest double.
    pub fn to_f64(&self) -> f64 {
        self.to_wide().to_f64()
    }

    /// One limb of this number in fixed point, with the number's sign.
    pub(super) fn limb(&self, place: usize) -> f64 {
        let in_range = self.value.is_zero() || self.value.exponent().is_some_and(|twos| twos <= WHOLE_BITS);
        assert!(in_range, "a fixed-point number must be finite, and under 2^23");
        self.sign() * (self.window(-((place * LIMB_BITS) as i64)) % (1 << LIMB_BITS)) as f64
    }

    fn sign(&self) -> f64 {
        if self.value.is_negative() { -1.0 } else { 1.0 }
    }

    /// The 64 bits of the modulus from the one that stands for 2^lowest.
    fn window(&self, lowest: i64) -> u64 {
        let Some((words, _, _, exponent, _)) = self.value.as_raw_parts() else { return 0 };
        let width = WORD_BIT_SIZE as i64;
        let first = lowest - i64::from(exponent) + words.len() as i64 * width;
        let word = |index: i64| {
            usize::try_from(index).ok().and_then(|index| words.get(index)).map_or(0, |&w| u128::from(w))
        };
        let joined =
            (0..128 / width).fold(0, |bits, i| bits | word(first.div_euclid(width) + i) << (i * width));
        (joined >> first.rem_euclid(width)) as u64
    }
}

/// Each operator, on values and references, and with a double on the right.
macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator<&Big> for &Big {
            type Output = Big;
            fn $method(self, other: &Big) -> Big {
                let bits = self.bits.max(other.bits);
                Big { value: self.value.$method(&other.value, bits, ROUND), bits }
            }
        }

        impl $operator<Big> for &Big {
            type Output = Big;
            fn $method(self, other: Big) -> Big {
                self.$method(&other)
            }
        }

        impl $operator<f64> for &Big {
            type Output = Big;
            fn $method(self, other: f64) -> Big {
                self.$method(&Big::new(other, 64))
            }
        }

        operators!(@owned $operator $method: &Big, Big, f64);
    )*};
    (@owned $operator:ident $method:ident: $($other:ty),*) => {$(
        impl $operator<$other> for Big {
            type Output = Big;
            fn $method(self, other: $other) -> Big {
                (&self).$method(other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for &Big {
    type Output = Big;
    fn neg(self) -> Big {
        self.with(BigFloat::neg(&self.value))
    }
}

impl Neg for Big {
    type Output = Big;
    fn neg(self) -> Big {
        -&self
    }
}

impl PartialEq for Big {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl PartialOrd for Big {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}
