//! A function's value with its first two derivatives, which arithmetic carries along.

use std::ops::{Add, Mul};

use rflab_problem::geometry::{Point, along, dot};
use rflab_problem::{Matrix, Row};

#[derive(Clone, Copy, Debug, Default)]
pub struct Jet {
    pub value: f64,
    pub gradient: Point,
    pub hessian: Matrix,
}

impl Jet {
    #[inline]
    pub fn linear(value: f64, gradient: Point) -> Self {
        Self { value, gradient, ..Self::default() }
    }

    #[inline]
    pub fn constant(value: f64) -> Self {
        Self { value, ..Self::default() }
    }

    /// A function of it, from that function's value and derivatives there.
    #[inline]
    pub fn through(self, [value, slope, curvature]: [f64; 3]) -> Self {
        let (scaled, gradient) = (self * slope, self.gradient);
        Self {
            value,
            hessian: [0, 1, 2].map(|i| along(scaled.hessian[i], curvature * gradient[i], gradient)),
            ..scaled
        }
    }

    #[inline]
    pub fn powf(self, exponent: f64) -> Self {
        let power = self.value.powf(exponent);
        self.through([
            power,
            exponent * power / self.value,
            exponent * (exponent - 1.0) * power / self.value / self.value,
        ])
    }

    #[inline]
    pub fn ln(self) -> Self {
        self.through([self.value.ln(), 1.0 / self.value, -1.0 / self.value / self.value])
    }

    #[inline]
    pub fn atan(self) -> Self {
        let slope = 1.0 / (1.0 + self.value * self.value);
        self.through([self.value.atan(), slope, -2.0 * self.value * slope * slope])
    }

    /// The first Chebyshev polynomials of it.
    pub fn chebyshev(self, count: usize) -> Vec<Self> {
        let mut all = vec![Self::constant(1.0), self];
        (2..count).for_each(|k| all.push(all[k - 1] * self * 2.0 + all[k - 2] * -1.0));
        all.truncate(count);
        all
    }

    /// A row's terms in the first and second derivatives, on it.
    #[inline]
    pub fn derivatives_in(&self, row: &Row) -> f64 {
        dot(row.gradient, self.gradient) + (0..3).map(|i| dot(row.hessian[i], self.hessian[i])).sum::<f64>()
    }

    /// The whole row, on it.
    #[inline]
    pub fn in_row(&self, row: &Row) -> f64 {
        row.value * self.value + self.derivatives_in(row)
    }

    /// The row v ↦ row(self · v).
    #[inline]
    pub fn as_factor_in(&self, row: &Row) -> Row {
        let scaled = row.scaled(self.value);
        Row {
            value: self.in_row(row),
            gradient: along(scaled.gradient, 2.0, row.hessian.map(|line| dot(line, self.gradient))),
            ..scaled
        }
    }
}

impl Add for Jet {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            gradient: along(self.gradient, 1.0, other.gradient),
            hessian: [0, 1, 2].map(|i| along(self.hessian[i], 1.0, other.hessian[i])),
        }
    }
}

impl Mul<f64> for Jet {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        let scale = |line: Point| line.map(|entry| factor * entry);
        Self { value: factor * self.value, gradient: scale(self.gradient), hessian: self.hessian.map(scale) }
    }
}

impl Mul for Jet {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        let (sum, [a, b]) = (self * other.value + other * self.value, [self.gradient, other.gradient]);
        let hessian = [0, 1, 2].map(|i| along(along(sum.hessian[i], a[i], b), b[i], a));
        Self { value: self.value * other.value, hessian, ..sum }
    }
}
