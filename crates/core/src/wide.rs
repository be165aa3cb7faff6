//! A double with an exponent that does not run out.

use std::cmp::Ordering;
use std::f64::consts::{LN_2, LOG10_2};
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What the doubles `LN_2` and `LOG10_2` leave out.
const LN_2_REST: f64 = 2.319_046_813_846_299_6e-17;
const LOG10_2_REST: f64 = -2.803_728_127_785_170_4e-18;

/// mantissa · 2^exponent: sixteen digits at any size. The mantissa is zero, or in [½, 1) by modulus.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wide {
    mantissa: f64,
    exponent: i64,
}

impl Wide {
    /// Zero.
    pub const ZERO: Self = Self { mantissa: 0.0, exponent: 0 };
    /// One.
    pub const ONE: Self = Self { mantissa: 0.5, exponent: 1 };

    /// value · 2^exponent.
    #[inline]
    pub fn new(value: f64, exponent: i64) -> Self {
        let (mantissa, shift) = libm::frexp(value);
        if mantissa == 0.0 { Self::ZERO } else { Self { mantissa, exponent: exponent + i64::from(shift) } }
    }

    /// e^x.
    pub fn exp(x: f64) -> Self {
        if x == f64::NEG_INFINITY {
            return Self::ZERO;
        }
        let twos = (x / LN_2).round();
        Self::new((twos.mul_add(-LN_2, x) - twos * LN_2_REST).exp(), twos as i64)
    }

    /// The e for which the modulus lies in [2^(e−1), 2^e).
    pub fn exponent(self) -> i64 {
        self.exponent
    }

    /// The nearest double: zero or infinite outside the range of doubles.
    #[inline]
    pub fn to_f64(self) -> f64 {
        libm::scalbn(self.mantissa, self.exponent.clamp(-4000, 4000) as i32)
    }

    /// Whether this is exactly zero.
    pub fn is_zero(self) -> bool {
        self.mantissa == 0.0
    }

    /// Whether this is neither infinite nor NaN.
    pub fn is_finite(self) -> bool {
        self.mantissa.is_finite()
    }

    /// The modulus.
    pub fn abs(self) -> Self {
        Self { mantissa: self.mantissa.abs(), ..self }
    }

    /// The natural logarithm.
    pub fn ln(self) -> f64 {
        // Near 1 the two terms below would cancel.
        if self.exponent.abs() < 1000 {
            self.to_f64().ln()
        } else {
            self.mantissa.ln() + self.exponent as f64 * LN_2
        }
    }

    /// The decimal logarithm.
    pub fn log10(self) -> f64 {
        self.ln() / std::f64::consts::LN_10
    }

    /// The square root.
    pub fn sqrt(self) -> Self {
        let odd = self.exponent.rem_euclid(2);
        Self::new((self.mantissa * (1 + odd) as f64).sqrt(), self.exponent.div_euclid(2))
    }

    /// A whole power, by repeated squaring.
    pub fn powi(self, power: u32) -> Self {
        (0..u32::BITS - power.leading_zeros()).rev().fold(Self::ONE, |value, bit| {
            if power >> bit & 1 == 1 { value * value * self } else { value * value }
        })
    }

    /// A real power of a positive number.
    pub fn powf(self, power: f64) -> Self {
        if self.is_zero() {
            return Self::from(0f64.powf(power));
        }
        let exponent = self.exponent as f64;
        let whole = (exponent * power).round();
        Self::new(exponent.mul_add(power, -whole).exp2(), whole as i64)
            * Self::exp(power * self.mantissa.ln())
    }

    /// |self − other| / |other|, and zero if the two are equal.
    pub fn relative_distance(self, other: Self) -> f64 {
        if self == other { 0.0 } else { ((self - other) / other).abs().to_f64() }
    }

    /// The order of the values, for sorting.
    pub fn total_cmp(&self, other: &Self) -> Ordering {
        (*self - *other).mantissa.total_cmp(&0.0)
    }

    /// Scientific notation with this many significant digits and the true exponent: `1.25e-450`.
    pub fn to_digits(self, digits: usize) -> String {
        let decimals = digits.saturating_sub(1);
        if self.is_zero() {
            return "0".into();
        }
        if self.exponent.abs() < 1000 || !self.is_finite() {
            return format!("{:.decimals$e}", self.to_f64());
        }
        let tens = (self.exponent as f64 * LOG10_2).round() as i64;
        let text = format!("{:.decimals$e}", self.mantissa * two_over_ten(self.exponent, tens));
        let (mantissa, shift) = text.split_once('e').expect("scientific notation has an exponent");
        format!("{mantissa}e{}", tens + shift.parse::<i64>().expect("an exponent is a whole number"))
    }
}

/// 2^twos / 10^tens, for a quotient near 1. The logarithms cancel, so log₁₀2 has two parts.
fn two_over_ten(twos: i64, tens: i64) -> f64 {
    let twos = twos as f64;
    10f64.powf(twos.mul_add(LOG10_2, -(tens as f64)) + twos * LOG10_2_REST)
}

impl FromStr for Wide {
    type Err = std::num::ParseFloatError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let far = text
            .split_once(['e', 'E'])
            .and_then(|(mantissa, tens)| Some((mantissa, tens.parse::<i32>().ok()?)));
        match far {
            Some((mantissa, tens)) if tens.unsigned_abs() > 290 => {
                let twos = (f64::from(tens) / LOG10_2).round() as i64;
                Ok(Self::new(mantissa.parse::<f64>()? / two_over_ten(twos, tens.into()), twos))
            }
            _ => text.parse::<f64>().map(Self::from),
        }
    }
}

impl From<f64> for Wide {
    #[inline]
    fn from(value: f64) -> Self {
        Self::new(value, 0)
    }
}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (*self - *other).mantissa.partial_cmp(&0.0)
    }
}

impl Neg for Wide {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(-self.mantissa, self.exponent)
    }
}

impl<T: Into<Wide>> Add<T> for Wide {
    type Output = Self;
    fn add(self, other: T) -> Self {
        let other = other.into();
        let self_leads = other.is_zero() || (!self.is_zero() && self.exponent >= other.exponent);
        let (large, small) = if self_leads { (self, other) } else { (other, self) };
        let aligned = Self { exponent: small.exponent - large.exponent, ..small }.to_f64();
        Self::new(large.mantissa + aligned, large.exponent)
    }
}

impl<T: Into<Wide>> Sub<T> for Wide {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Wide>> Mul<T> for Wide {
    type Output = Self;
    #[inline]
    fn mul(self, other: T) -> Self {
        let other = other.into();
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl<T: Into<Wide>> Div<T> for Wide {
    type Output = Self;
    #[inline]
    fn div(self, other: T) -> Self {
        let other = other.into();
        Self::new(self.mantissa / other.mantissa, self.exponent - other.exponent)
    }
}

impl std::iter::Sum for Wide {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl std::iter::Product for Wide {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::ONE, Mul::mul)
    }
}
