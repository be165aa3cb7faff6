//! Interval arithmetic with outward rounding (Moore, Kearfott and Cloud, *Introduction to Interval Analysis*).
//!
//! An exact zero stays exact, so that a sign which is certain stays certain. Underflow is taken for zero.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::ops::{Add, Mul, Neg, Sub};

/// The relative error allowed to a library's elementary function. Theirs are within two units in the last place.
const LIBRARY_ERROR: f64 = 4.0 * f64::EPSILON;

/// The real numbers from `low` to `high`. Either end may be infinite, and neither is NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// All real numbers.
    pub const ENTIRE: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
    /// Zero alone.
    pub const ZERO: Self = Self { low: 0.0, high: 0.0 };

    /// The numbers between two, in either order. A NaN gives all numbers.
    pub fn new(a: f64, b: f64) -> Self {
        if a.is_nan() || b.is_nan() {
            return Self::ENTIRE;
        }
        Self { low: a.min(b).min(f64::MAX), high: a.max(b).max(f64::MIN) }
    }

    /// The numbers within this distance of zero.
    pub fn symmetric(radius: f64) -> Self {
        Self::new(-radius, radius)
    }

    /// high − low.
    pub fn width(self) -> f64 {
        self.high - self.low
    }

    /// The largest modulus.
    pub fn magnitude(self) -> f64 {
        self.high.max(-self.low)
    }

    /// The least modulus.
    pub fn mignitude(self) -> f64 {
        self.low.max(-self.high).max(0.0)
    }

    /// Whether x lies in it.
    pub fn contains(self, x: f64) -> bool {
        self.low <= x && x <= self.high
    }

    /// The smallest interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// What the two have in common, if anything.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (low <= high).then_some(Self { low, high })
    }

    /// The moduli.
    pub fn abs(self) -> Self {
        Self { low: self.mignitude(), high: self.magnitude() }
    }

    /// The squares, which are fewer than the products with itself.
    pub fn square(self) -> Self {
        self.abs() * self.abs()
    }

    fn widened(self, relative: f64) -> Self {
        Self {
            low: self.low * (1.0 - relative.copysign(self.low)),
            high: self.high * (1.0 + relative.copysign(self.high)),
        }
    }

    /// The image under a monotone function.
    pub(super) fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let low = function(self.low);
        Self::new(low, if self.low == self.high { low } else { function(self.high) }).widened(LIBRARY_ERROR)
    }

    /// The image of the part that lies in the function's domain.
    pub(super) fn map_within(self, domain: Self, function: impl Fn(f64) -> f64) -> Self {
        // Adding zero turns −0 into 0, where 1/x and its like have their pole's other side.
        self.intersection(domain).map_or(Self::ENTIRE, |part| part.map(|x| function(x + 0.0)))
    }

    pub(super) fn ln(self) -> Self {
        self.map_within(Self::new(0.0, f64::INFINITY), f64::ln)
    }

    pub(super) fn powf(self, exponent: f64) -> Self {
        let of_moduli = |moduli: Self| {
            let positive = Self::new(0.0, f64::INFINITY);
            match exponent {
                0.5 => moduli.map_within(positive, f64::sqrt),
                -0.5 => moduli.map_within(positive, |x| 1.0 / x.sqrt()),
                -1.0 => moduli.map_within(positive, f64::recip),
                -2.0 => moduli.map_within(positive, |x| (1.0 / x).powi(2)),
                _ => moduli.map_within(positive, |x| x.powf(exponent)),
            }
        };
        match exponent.rem_euclid(2.0) {
            0.0 => of_moduli(self.abs()),
            1.0 if self.high <= 0.0 && self.low < 0.0 => -of_moduli(-self),
            1.0 if self.low < 0.0 => of_moduli(self).hull(-of_moduli(-self)),
            _ => of_moduli(self),
        }
    }

    pub(super) fn sin(self) -> Self {
        self.wave(f64::sin, FRAC_PI_2)
    }

    pub(super) fn cos(self) -> Self {
        self.wave(f64::cos, 0.0)
    }

    /// The image under a sinusoid of period 2π that has a maximum at `crest`.
    fn wave(self, function: fn(f64) -> f64, crest: f64) -> Self {
        if self.width() >= TAU {
            return Self::symmetric(1.0);
        }
        let passes = |phase: f64| {
            let turns = Self::new((self.low - phase) / TAU, (self.high - phase) / TAU).widened(LIBRARY_ERROR);
            self.low < self.high && turns.low.ceil() <= turns.high
        };
        let ends = self.map(function);
        Self {
            low: if passes(crest + PI) { -1.0 } else { ends.low.max(-1.0) },
            high: if passes(crest) { 1.0 } else { ends.high.min(1.0) },
        }
    }
}

impl From<f64> for Interval {
    fn from(x: f64) -> Self {
        Self::new(x, x)
    }
}

impl Neg for Interval {
    type Output = Self;
    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

/// The greatest double that is at most a + b, by Knuth's error-free sum.
fn sum_rounded_down(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let part = sum - a;
    let error = (a - (sum - part)) + (b - part);
    if error < 0.0 { sum.next_down() } else { sum.min(f64::MAX) }
}

impl Add for Interval {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { low: sum_rounded_down(self.low, other.low), high: -sum_rounded_down(-self.high, -other.high) }
    }
}

impl Sub for Interval {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

/// A product in which zero wins over infinity.
pub(super) fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

impl Mul for Interval {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        if self == Self::ZERO || other == Self::ZERO {
            return Self::ZERO;
        }
        let [a, b, c, d] = [
            times(self.low, other.low),
            times(self.low, other.high),
            times(self.high, other.low),
            times(self.high, other.high),
        ];
        let product = Self::new(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
        let is_unit = |factor: Self| factor.low == factor.high && factor.low.abs() == 1.0;
        if is_unit(self) || is_unit(other) { product } else { product.widened(f64::EPSILON) }
    }
}
