//! Double-double numbers, of doubles or of the lanes of a vector.
//!
//! Everything is inlined, so that it compiles to vector instructions inside [`crate::simd::vectorised`].

use std::ops::{Add, Div, Mul, Neg, Sub};

/// The four operations.
pub trait Field:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// self · factor + term, rounded once where the type is a double.
    fn mul_add(self, factor: Self, term: Self) -> Self;
}

impl Field for f64 {
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        f64::mul_add(self, factor, term)
    }
}

/// The unevaluated sum high + low, good to about 31 digits (Dekker, 1971).
#[derive(Clone, Copy, Debug)]
pub struct DoubleDouble<T = f64> {
    /// The nearest double.
    pub high: T,
    /// The rest.
    pub low: T,
}

impl<T: Field> DoubleDouble<T> {
    /// The sum of two parts, of which the second is small.
    #[inline(always)]
    fn join(large: T, small: T) -> Self {
        let high = large + small;
        Self { high, low: small - (high - large) }
    }
}

impl DoubleDouble {
    /// A double, with no rest.
    #[inline(always)]
    pub fn exact(high: f64) -> Self {
        Self { high, low: 0.0 }
    }

    /// The square root.
    pub fn sqrt(self) -> Self {
        let root = self.high.sqrt();
        Self::join(root, (root.mul_add(-root, self.high) + self.low) / (2.0 * root))
    }
}

impl From<f64> for DoubleDouble {
    #[inline(always)]
    fn from(high: f64) -> Self {
        Self::exact(high)
    }
}

impl<T: Field> Add for DoubleDouble<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let sum = self.high + other.high;
        let taken = sum - self.high;
        Self::join(sum, (self.high - (sum - taken)) + (other.high - taken) + (self.low + other.low))
    }
}

impl<T: Field> Neg for DoubleDouble<T> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl<T: Field> Sub for DoubleDouble<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<T: Field> Mul for DoubleDouble<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = self.high * other.high;
        let rest = self.high.mul_add(other.high, -product);
        Self::join(product, self.low.mul_add(other.high, self.high.mul_add(other.low, rest)))
    }
}

impl<T: Field> Div for DoubleDouble<T> {
    type Output = Self;
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let quotient = self.high / other.high;
        let rest = (-quotient).mul_add(other.low, (-quotient).mul_add(other.high, self.high) + self.low);
        Self::join(quotient, rest / other.high)
    }
}

impl<T: Field> Field for DoubleDouble<T> {
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }
}
