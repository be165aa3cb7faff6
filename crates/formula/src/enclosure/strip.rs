//! Bounds on an analytic function's values on a complex neighbourhood of a box.
//!
//! The function is real on the box, so its values are symmetric about the real axis. Each formula
//! below follows from writing the function of x + iy in its real and imaginary parts.

use std::f64::consts::{FRAC_PI_2, PI};
use std::ops::{Add, Mul, Neg};

use super::interval::{Interval, times};

/// The values lie in `real` + i[−`imaginary`, `imaginary`], and outside a disc about zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Strip {
    pub real: Interval,
    /// Infinite if the function may have a pole or a branch point. Zero if it is constant.
    pub imaginary: f64,
    /// The least modulus. It shows that 1 + exp(z) has no zero for large z, where the rectangle holds zero.
    least: f64,
}

impl Strip {
    pub const UNBOUNDED: Self = Self { real: Interval::ENTIRE, imaginary: f64::INFINITY, least: 0.0 };

    pub fn new(real: Interval, imaginary: f64) -> Self {
        let imaginary = if imaginary.is_nan() { f64::INFINITY } else { imaginary };
        Self { real, imaginary, least: real.mignitude() }
    }

    fn with_least(self, least: f64) -> Self {
        Self { least: self.least.max(least), ..self }
    }

    /// The largest modulus.
    pub fn size(self) -> f64 {
        let (real, imaginary) = (self.real.magnitude(), self.imaginary);
        let larger = real.max(imaginary);
        if larger == 0.0 || larger.is_infinite() {
            return larger;
        }
        larger * (1.0 + (real.min(imaginary) / larger).powi(2)).sqrt()
    }

    /// The most by which a value differs from the middle one.
    pub fn variation(self) -> f64 {
        self.real.width() / 2.0 + self.imaginary
    }

    pub fn hull(self, other: Self) -> Self {
        Self {
            real: self.real.hull(other.real),
            imaginary: self.imaginary.max(other.imaginary),
            least: self.least.min(other.least),
        }
    }

    /// The image under a function with this image of the real part, and at most this slope on the strip.
    pub fn by_slope(self, real: Interval, slope: f64) -> Self {
        let reach = times(self.imaginary, slope);
        Self::new(real + Interval::symmetric(reach), reach)
    }

    pub fn square(self) -> Self {
        let real = self.real.square() - Interval::new(0.0, self.imaginary * self.imaginary);
        Self::new(real, 2.0 * times(self.real.magnitude(), self.imaginary))
            .with_least(self.least * self.least)
    }

    pub fn exp(self) -> Self {
        let moduli = self.real.map(f64::exp);
        polar(moduli, self.imaginary).with_least(moduli.low)
    }

    pub fn ln(self) -> Self {
        if self.real.low <= 0.0 {
            return Self::UNBOUNDED;
        }
        Self::new(Interval::new(self.least, self.size()).ln(), self.argument())
    }

    pub fn powf(self, exponent: f64) -> Self {
        let is_whole = exponent.fract() == 0.0;
        let is_analytic =
            is_whole && exponent >= 0.0 || self.least > 0.0 && (is_whole || self.real.high > 0.0);
        if !is_analytic {
            return Self::UNBOUNDED;
        }
        let moduli = Interval::new(self.least, self.size()).powf(exponent);
        let angle = if self.real.mignitude() > 0.0 { exponent.abs() * self.argument() } else { PI };
        let power = polar(moduli, angle).with_least(moduli.low);
        if self.real.high < 0.0 && exponent.rem_euclid(2.0) == 1.0 { -power } else { power }
    }

    /// The largest angle with the real axis.
    fn argument(self) -> f64 {
        self.imaginary.atan2(self.real.mignitude())
    }

    /// The image under sin or cos, from the images of the real part under it and under its derivative.
    pub fn wave(self, own: Interval, slope: Interval) -> Self {
        let real = own * Interval::new(1.0, self.imaginary.cosh());
        Self::new(real, times(slope.magnitude(), self.imaginary.sinh()))
    }

    pub fn sinh(self) -> Self {
        let rectangle = self.hyperbolic(self.real.map(f64::sinh), self.real.magnitude().cosh());
        rectangle.with_least(self.real.mignitude().sinh())
    }

    pub fn cosh(self) -> Self {
        let rectangle = self.hyperbolic(self.real.abs().map(f64::cosh), self.real.magnitude().sinh());
        rectangle.with_least(self.least_cosh())
    }

    fn hyperbolic(self, own: Interval, slope: f64) -> Self {
        Self::new(polar(own, self.imaginary).real, times(slope, self.imaginary.min(1.0)))
    }

    pub fn tanh(self) -> Self {
        self.by_slope(self.real.map(f64::tanh), self.least_cosh().powi(-2))
    }

    /// From |cosh(x + iy)|² = sinh²x + cos²y.
    fn least_cosh(self) -> f64 {
        let cosine = if self.imaginary < FRAC_PI_2 { self.imaginary.cos() } else { 0.0 };
        self.real.mignitude().sinh().hypot(cosine)
    }
}

/// The numbers r exp(iθ), for r among the moduli and |θ| at most the angle.
fn polar(moduli: Interval, angle: f64) -> Strip {
    Strip::new(moduli * Interval::new(angle.min(PI).cos(), 1.0), times(moduli.high, angle.min(1.0)))
}

impl Neg for Strip {
    type Output = Self;
    fn neg(self) -> Self {
        Self { real: -self.real, ..self }
    }
}

impl Add for Strip {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let lead = |a: Self, b: Self| a.least - (b.real.magnitude() + b.imaginary);
        Self::new(self.real + other.real, self.imaginary + other.imaginary)
            .with_least(lead(self, other).max(lead(other, self)))
    }
}

impl Mul for Strip {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let real = self.real * other.real - Interval::symmetric(times(self.imaginary, other.imaginary));
        let imaginary =
            times(self.real.magnitude(), other.imaginary) + times(other.real.magnitude(), self.imaginary);
        Self::new(real, imaginary).with_least(times(self.least, other.least))
    }
}
