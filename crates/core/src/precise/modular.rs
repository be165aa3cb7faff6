//! Exact ranks, by arithmetic modulo a prime.
//!
//! No precision can tell a singular value of zero from a smaller one yet. But doubles are dyadic
//! fractions, so for z made of them every e^z or e^{iz} is a power of one transcendental number. A
//! matrix of rational functions of these has the rank that it has for almost any number in its place,
//! and that holds in a large finite field too. The rank found so is never too high, and is too low
//! by a coincidence whose chance is about the matrix's size in 2⁶⁰.

use std::ops::{Add, Mul, Sub};

use crate::Threads;

/// The prime 4 · ORDER + 1. So −1 has a square root, and fourth powers have an odd prime order.
const PRIME: u64 = 4 * ORDER + 1;
const ORDER: u64 = 1_152_921_504_606_846_577;

/// A whole number modulo `M`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Residue<const M: u64>(u64);

/// The field that ranks are taken in.
pub type Element = Residue<PRIME>;
/// The z of [`Element::exp`].
pub type Exponent = Residue<ORDER>;

impl<const M: u64> Residue<M> {
    fn pow(self, power: u64) -> Self {
        (0..u64::BITS - power.leading_zeros()).rev().fold(Self(1), |value, bit| {
            if power >> bit & 1 == 1 { value * value * self } else { value * value }
        })
    }

    /// 1 / self, and zero for zero.
    pub fn inverse(self) -> Self {
        self.pow(M - 2)
    }
}

impl Element {
    /// A square root of −1: 2 is no square modulo a prime of the form 8k + 5.
    pub fn i() -> Self {
        Self(2).pow(ORDER)
    }

    /// What stands for e^z, or for e^{iz}: the power of an arbitrary fourth power.
    pub fn exp(z: Exponent) -> Self {
        Self(0x0243_F6A8_885A_308D).pow(4 * z.0)
    }
}

/// A finite double, exactly.
impl<const M: u64> From<f64> for Residue<M> {
    fn from(value: f64) -> Self {
        let (mantissa, exponent) = libm::frexp(value);
        let twos = i64::from(exponent) - 53;
        let base = if twos < 0 { Self(M.div_ceil(2)) } else { Self(2) };
        let modulus = Self(libm::scalbn(mantissa.abs(), 53) as u64) * base.pow(twos.unsigned_abs());
        if value < 0.0 { Self(0) - modulus } else { modulus }
    }
}

impl<const M: u64> Add for Residue<M> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self((self.0 + other.0) % M)
    }
}

impl<const M: u64> Sub for Residue<M> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self((self.0 + M - other.0) % M)
    }
}

impl<const M: u64> Mul for Residue<M> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self((u128::from(self.0) * u128::from(other.0) % u128::from(M)) as u64)
    }
}

/// The rank of a matrix, given as columns.
pub fn rank(mut columns: Vec<Vec<Element>>, threads: Threads) -> usize {
    let mut rank = 0;
    while let Some(chosen) = columns.pop() {
        let Some(row) = chosen.iter().position(|entry| entry.0 != 0) else { continue };
        rank += 1;
        let inverse = chosen[row].inverse();
        threads.for_each(&mut columns, |_, column| {
            let factor = column[row] * inverse;
            column
                .iter_mut()
                .zip(&chosen)
                .skip(row)
                .for_each(|(entry, &along)| *entry = *entry - factor * along);
        });
    }
    rank
}
