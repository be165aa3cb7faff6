//! Enclosures of a function on a box, and on a complex neighbourhood of the box.
//!
//! If f is analytic in the Bernstein ellipse with ρ = 2 about each side of the box, and within M of a
//! constant there, then its Chebyshev interpolant of degree n errs by about 4M·2⁻ⁿ (Trefethen,
//! *Approximation Theory and Approximation Practice*, Theorem 8.2). So a bound on M shows that f has no
//! feature much narrower than the box, and the overestimation of interval arithmetic costs only its logarithm.
//!
//! `interval` bounds real values, `strip` complex ones, and `switch` runs a formula's steps on both.

mod interval;
mod strip;
mod switch;

use std::ops::{Add, Div, Mul, Neg, Sub};

pub use interval::Interval;
use strip::Strip;
pub use switch::Switch;

/// The half-axes of the Bernstein ellipse with ρ = 2, over the half-width of its interval.
const ELLIPSE: [f64; 2] = [1.25, 0.75];
/// With a larger imaginary part in their argument, exp, sin and their like are what makes a bound large. It only
/// chooses the axis to bisect: a poor choice takes more boxes.
const STEEP: f64 = 2.0;

/// A set of the box's axes.
pub type Axes = [bool; 3];

fn union(a: Axes, b: Axes) -> Axes {
    std::array::from_fn(|axis| a[axis] || b[axis])
}

/// Bounds on a function of up to three coordinates, on a box. Arithmetic on them bounds the result.
///
/// ```
/// use rflab_formula::{Enclosure, Interval};
///
/// let x = Enclosure::coordinate(0, Interval::new(0.0, 1.0));
/// let needle = (-((x - 0.37) / 1e-9).square()).exp();
/// assert!(needle.range().contains(1.0) && needle.variation() > 1e100);
/// assert!((x * x + x.sin()).variation() < 5.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Enclosure {
    range: Interval,
    /// The value at the box's centre, for the mean-value form.
    center: Interval,
    /// Each partial derivative, times the box's half-width. A jump counts as an infinite slope.
    gradient: [Interval; 3],
    /// Where a switch cuts the box, this holds the continuations of all branches.
    strip: Strip,
    /// The axes on which the function depends.
    axes: Axes,
    /// Those along which the arguments of its steep or singular steps change most.
    steep_axes: Axes,
    /// Those on which its singular steps depend.
    singular_axes: Axes,
    /// A bit for each switch that cuts the box and matters to this function.
    switches: u64,
}

impl Enclosure {
    /// The coordinate along this axis, of which there are three, on a box with this side.
    ///
    /// # Panics
    /// If the axis is above 2.
    pub fn coordinate(axis: usize, side: Interval) -> Self {
        if side.width() == 0.0 {
            return side.into();
        }
        let half = (Interval::from(side.high) - side.low.into()) * 0.5.into();
        let center = half + side.low.into();
        let strip = Strip::new(center + Interval::symmetric(ELLIPSE[0] * half.high), ELLIPSE[1] * half.high);
        let mut coordinate = Self { center, strip, ..side.into() };
        (coordinate.gradient[axis], coordinate.axes[axis]) = (half, true);
        coordinate
    }

    /// Holds every value on the box, wherever the function has one.
    pub fn range(&self) -> Interval {
        self.range
    }

    /// The most by which the function differs from a constant on the box's complex neighbourhood.
    /// It is infinite if the function may have a pole or a branch point there.
    pub fn variation(&self) -> f64 {
        self.strip.variation()
    }

    /// The axes on which the function depends.
    pub fn axes(&self) -> Axes {
        self.axes
    }

    /// The axes along which a shorter box would lower the variation most.
    pub fn axes_to_bisect(&self) -> Axes {
        if self.steep_axes == [false; 3] { self.steepest_axes() } else { self.steep_axes }
    }

    /// The axes on which the places of its poles and branch points depend.
    pub fn singular_axes(&self) -> Axes {
        self.singular_axes
    }

    /// Whether the function never falls along this axis, or never rises.
    pub fn is_monotone(&self, axis: usize) -> bool {
        let slope = self.gradient[axis];
        self.axes[axis] && self.variation().is_finite() && (slope.low >= 0.0 || slope.high <= 0.0)
    }

    fn steepest_axes(&self) -> Axes {
        let changes = self.gradient.map(Interval::magnitude);
        let most = changes.into_iter().fold(0.0, f64::max);
        std::array::from_fn(|axis| self.axes[axis] && changes[axis] >= most / 2.0)
    }

    /// Whether the function is constant between its switches.
    fn is_piecewise_constant(&self) -> bool {
        self.strip.imaginary == 0.0
    }

    /// A function of both, with these bounds.
    fn combined(
        self,
        other: Self,
        [range, center]: [Interval; 2],
        gradient: [Interval; 3],
        strip: Strip,
    ) -> Self {
        Self {
            range,
            center,
            gradient,
            strip,
            axes: union(self.axes, other.axes),
            steep_axes: union(self.steep_axes, other.steep_axes),
            singular_axes: union(self.singular_axes, other.singular_axes),
            switches: self.switches | other.switches,
        }
    }

    /// g(self), from g on intervals, the range of g′, and the image of the strip.
    fn composed(self, image: impl Fn(Interval) -> Interval, slope: Interval, strip: Strip) -> Self {
        let range = image(self.range);
        // The far tail of a peak or a front is constant in doubles, whatever lies off the real axis.
        if range.width() <= 8.0 * f64::EPSILON * range.mignitude() + f64::MIN_POSITIVE {
            return range.into();
        }
        let mut result = Self {
            range,
            center: image(self.center),
            gradient: self.gradient.map(|own| own * slope),
            strip: if self.is_piecewise_constant() { Strip::new(range, 0.0) } else { strip },
            ..self
        };
        if result.variation().is_finite() {
            result.singular_axes = [false; 3];
        } else if self.singular_axes == [false; 3] {
            result.singular_axes = self.axes;
            result.steep_axes = union(self.steep_axes, self.steepest_axes());
        }
        result
    }

    /// As [`Self::composed`], for a g that grows exponentially off the real axis, or along it.
    fn composed_steeply(self, image: impl Fn(Interval) -> Interval, slope: Interval, strip: Strip) -> Self {
        let mut result = self.composed(image, slope, strip);
        if (STEEP..f64::INFINITY).contains(&self.strip.imaginary) && !result.is_piecewise_constant() {
            result.steep_axes = union(result.steep_axes, self.steepest_axes());
        }
        result
    }

    /// The square, which is narrower than the product with itself.
    pub fn square(self) -> Self {
        self.composed(Interval::square, self.range * 2.0.into(), self.strip.square())
    }

    /// A constant power.
    pub fn powf(self, exponent: f64) -> Self {
        match exponent {
            0.0 => 1.0.into(),
            1.0 => self,
            2.0 => self.square(),
            _ => {
                let has_pole = exponent < 0.0 && self.range.contains(0.0);
                let slope = if has_pole {
                    Interval::ENTIRE
                } else {
                    self.range.powf(exponent - 1.0) * exponent.into()
                };
                self.composed(|range| range.powf(exponent), slope, self.strip.powf(exponent))
            }
        }
    }

    /// The square root.
    pub fn sqrt(self) -> Self {
        self.powf(0.5)
    }

    /// The exponential.
    pub fn exp(self) -> Self {
        let image = |range: Interval| range.map(f64::exp);
        self.composed_steeply(image, image(self.range), self.strip.exp())
    }

    /// The natural logarithm.
    pub fn ln(self) -> Self {
        self.composed(Interval::ln, self.range.powf(-1.0), self.strip.ln())
    }

    /// The sine.
    pub fn sin(self) -> Self {
        let real = self.strip.real;
        self.composed_steeply(Interval::sin, self.range.cos(), self.strip.wave(real.sin(), real.cos()))
    }

    /// The cosine.
    pub fn cos(self) -> Self {
        let real = self.strip.real;
        self.composed_steeply(Interval::cos, -self.range.sin(), self.strip.wave(real.cos(), real.sin()))
    }

    /// The hyperbolic sine.
    pub fn sinh(self) -> Self {
        self.composed_steeply(
            |range| range.map(f64::sinh),
            self.range.abs().map(f64::cosh),
            self.strip.sinh(),
        )
    }

    /// The hyperbolic cosine.
    pub fn cosh(self) -> Self {
        self.composed_steeply(
            |range| range.abs().map(f64::cosh),
            self.range.map(f64::sinh),
            self.strip.cosh(),
        )
    }

    /// The hyperbolic tangent.
    pub fn tanh(self) -> Self {
        let slope = self.range.abs().map(|x| x.cosh().powi(-2));
        self.composed(|range| range.map(f64::tanh), slope, self.strip.tanh())
    }

    /// The real cube root.
    pub(crate) fn cbrt(self) -> Self {
        let root =
            if self.range.high < 0.0 { -(-self.strip).powf(1.0 / 3.0) } else { self.strip.powf(1.0 / 3.0) };
        let slope = self.range.map(f64::cbrt).powf(-2.0) * Interval::from(3.0).powf(-1.0);
        self.composed(|range| range.map(f64::cbrt), slope, root)
    }

    /// g(self), for a g that is monotone on its domain and has this derivative at self.
    fn monotone(self, function: fn(f64) -> f64, domain: Interval, derivative: Self) -> Self {
        let image = |range: Interval| range.map_within(domain, function);
        let strip = self.strip.by_slope(image(self.strip.real), derivative.strip.size());
        let mut result = self.composed(image, derivative.range, strip);
        if !result.is_piecewise_constant() {
            result.steep_axes = union(result.steep_axes, derivative.steep_axes);
        }
        result
    }
}

/// A constant that is known to lie in this interval.
impl From<Interval> for Enclosure {
    fn from(range: Interval) -> Self {
        Self {
            range,
            center: range,
            gradient: [Interval::ZERO; 3],
            strip: Strip::new(range, 0.0),
            axes: [false; 3],
            steep_axes: [false; 3],
            singular_axes: [false; 3],
            switches: 0,
        }
    }
}

impl From<f64> for Enclosure {
    fn from(value: f64) -> Self {
        Interval::from(value).into()
    }
}

impl Neg for Enclosure {
    type Output = Self;
    fn neg(self) -> Self {
        let gradient = self.gradient.map(Neg::neg);
        Self { range: -self.range, center: -self.center, gradient, strip: -self.strip, ..self }
    }
}

impl<T: Into<Self>> Add<T> for Enclosure {
    type Output = Self;
    fn add(self, other: T) -> Self {
        let other: Self = other.into();
        let (range, center) = (self.range + other.range, self.center + other.center);
        let gradient: [Interval; 3] = std::array::from_fn(|axis| self.gradient[axis] + other.gradient[axis]);
        // The mean-value form sees terms cancel, as they do in a polynomial that is written out.
        let mean_value =
            gradient.iter().fold(center, |sum, slope| sum + Interval::symmetric(slope.magnitude()));
        let range = range.intersection(mean_value).unwrap_or(range);
        self.combined(other, [range, center], gradient, self.strip + other.strip)
    }
}

impl<T: Into<Self>> Sub<T> for Enclosure {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Self>> Mul<T> for Enclosure {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let other: Self = other.into();
        if self.range == Interval::ZERO || other.range == Interval::ZERO {
            return 0.0.into();
        }
        let gradient =
            std::array::from_fn(|axis| self.gradient[axis] * other.range + other.gradient[axis] * self.range);
        let values = [self.range * other.range, self.center * other.center];
        self.combined(other, values, gradient, self.strip * other.strip)
    }
}

impl<T: Into<Self>> Div<T> for Enclosure {
    type Output = Self;
    fn div(self, other: T) -> Self {
        self.mul(other.into().powf(-1.0))
    }
}
