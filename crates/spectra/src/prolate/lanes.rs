//! Numbers for a group of eigenvalues at once, in one double each or in two.
//!
//! Everything is inlined, so that it compiles to vector instructions inside `simd::vectorised`.

use std::ops::{Add, Div, Mul, Neg, Sub};

use rflab_core::double_double::{DoubleDouble, Field};

/// How many eigenvalues make a group: enough to hide the latency of a division.
pub const WIDTH: usize = 16;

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
