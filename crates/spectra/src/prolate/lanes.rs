//! Numbers for a group of eigenvalues at once, in one double each or in two.
//!
//! Everything is inlined, so that it compiles to vector instructions inside `simd::vectorised`.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// How many eigenvalues make a group: enough to hide the latency of a division.
pub const WIDTH: usize = 16;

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

/// One double for each eigenvalue of a group.
#[derive(Clone, Copy, Debug)]
pub struct Lanes(pub [f64; WIDTH]);

impl Lanes {
    #[inline(always)]
    pub fn from_fn(entry: impl Fn(usize) -> f64) -> Self {
        let mut result = [0.0; WIDTH];
        for (lane, place) in result.iter_mut().enumerate() {
            *place = entry(lane);
        }
        Self(result)
    }

    #[inline(always)]
    pub fn all(value: f64) -> Self {
        Self([value; WIDTH])
    }
}

macro_rules! lanewise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(#[inline(always)] |lane| self.0[lane].$method(other.0[lane]))
            }
        }
    )*};
}
lanewise!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Lanes {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::from_fn(|lane| -self.0[lane])
    }
}

impl Field for Lanes {
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self::from_fn(
            #[inline(always)]
            |lane| self.0[lane].mul_add(factor.0[lane], term.0[lane]),
        )
    }
}

/// The unevaluated sum high + low, good to about 31 digits (Dekker, 1971).
#[derive(Clone, Copy, Debug)]
pub struct DoubleDouble<T = f64> {
    pub high: T,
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
    pub fn exact(high: f64) -> Self {
        Self { high, low: 0.0 }
    }

    pub fn sqrt(self) -> Self {
        let root = self.high.sqrt();
        Self::join(root, (root.mul_add(-root, self.high) + self.low) / (2.0 * root))
    }
}

impl DoubleDouble<Lanes> {
    pub fn lane(self, lane: usize) -> DoubleDouble {
        DoubleDouble { high: self.high.0[lane], low: self.low.0[lane] }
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

/// A number in each lane, at either precision.
pub trait Group: Field {
    /// From each lane's own value.
    fn gather(value: impl Fn(usize) -> DoubleDouble) -> Self;
    /// The nearest doubles.
    fn rounded(self) -> Lanes;
    /// This where the mask is positive, and `other` elsewhere.
    fn where_positive(self, mask: Lanes, other: Self) -> Self;

    /// The same value in every lane.
    #[inline(always)]
    fn spread(value: DoubleDouble) -> Self {
        Self::gather(|_| value)
    }
}

impl Group for Lanes {
    #[inline(always)]
    fn gather(value: impl Fn(usize) -> DoubleDouble) -> Self {
        Self::from_fn(|lane| value(lane).high)
    }

    #[inline(always)]
    fn rounded(self) -> Lanes {
        self
    }

    #[inline(always)]
    fn where_positive(self, mask: Lanes, other: Self) -> Self {
        Self::from_fn(|lane| {
            let (this, that) = (self.0[lane], other.0[lane]);
            if mask.0[lane] > 0.0 { this } else { that }
        })
    }
}

impl Group for DoubleDouble<Lanes> {
    #[inline(always)]
    fn gather(value: impl Fn(usize) -> DoubleDouble) -> Self {
        Self { high: Lanes::gather(&value), low: Lanes::from_fn(|lane| value(lane).low) }
    }

    #[inline(always)]
    fn rounded(self) -> Lanes {
        self.high
    }

    #[inline(always)]
    fn where_positive(self, mask: Lanes, other: Self) -> Self {
        Self {
            high: self.high.where_positive(mask, other.high),
            low: self.low.where_positive(mask, other.low),
        }
    }
}
