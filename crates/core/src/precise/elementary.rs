//! Sine, cosine, exponential and tanh in fixed point: a Taylor series at a halved argument, then doublings.

use super::{Fixed, Precision};
use crate::Wide;

/// The functions of z = x · 2^twos, for |x| ≤ 1. The argument comes scaled so that z may be of any size.
///
/// The results are right to the precision, if x is right to [`Elementary::working`].
#[derive(Clone, Debug)]
pub struct Elementary {
    working: Precision,
    /// The series is summed at |z| ≤ 2^−halvings.
    halvings: usize,
    doublings: usize,
    inverse_factorials: Vec<Fixed>,
}

impl Elementary {
    /// Prepares the series for one precision and one scale of the argument.
    pub fn new(precision: Precision, twos: usize) -> Self {
        // This balances the terms, which shorten as they fall, against the doublings.
        let halvings = (precision.get() / 12).isqrt().max(2);
        let doublings = twos + halvings;
        // Each doubling doubles the error, and tanh needs one more.
        let working = Precision::bits(precision.get() + doublings + 4);
        let mut inverse_factorials = vec![Fixed::splat(1.0, working)];
        let mut bits = 0.0;
        while bits < working.get() as f64 {
            let n = inverse_factorials.len();
            bits += halvings as f64 + (n as f64).log2();
            let enough = Precision::bits(working.get().saturating_sub(n * halvings));
            inverse_factorials.push(enough.div(&inverse_factorials[n - 1], &Fixed::splat(n as f64, working)));
        }
        Self { working, halvings, doublings, inverse_factorials }
    }

    /// The precision that the argument needs.
    pub fn working(&self) -> Precision {
        self.working
    }

    /// sin z and cos z.
    pub fn sin_cos(&self, x: &Fixed) -> (Fixed, Fixed) {
        let (working, small) = (self.working, self.halved(x));
        let square = -&working.mul(&small, &small);
        let (mut sin, mut cos) =
            (working.mul(&small, &self.series(&square, 1, 2)), self.series(&square, 0, 2));
        for _ in 0..self.doublings {
            // Squaring cos + i sin doubles its error; 2 cos² − 1 would quadruple it.
            let doubled = working.mul(&sin, &(cos.clone() + &cos));
            cos = working.mul(&(cos.clone() + &sin), &(cos - &sin));
            sin = doubled;
        }
        (sin, cos)
    }

    /// e^z, for z ≤ 0.
    pub fn exp(&self, x: &Fixed) -> Fixed {
        (0..self.doublings)
            .fold(self.series(&self.halved(x), 0, 1), |value, _| self.working.mul(&value, &value))
    }

    /// tanh z.
    pub fn tanh(&self, x: &Fixed) -> Fixed {
        let (working, one) = (self.working, &self.inverse_factorials[0]);
        let signs = x.signs();
        let decay = self.exp(&-&working.mul(&signs, x));
        let square = working.mul(&decay, &decay);
        working.div(&working.mul(&signs, &(one.clone() - &square)), &(square + one))
    }

    fn halved(&self, x: &Fixed) -> Fixed {
        self.working.mul(x, &Fixed::splat(Wide::new(1.0, -(self.halvings as i64)), self.working))
    }

    /// Σ yᵏ / (first + k · step)!, by Horner's rule. An inner sum is multiplied by a high power of
    /// a small number, and so needs fewer limbs.
    fn series(&self, y: &Fixed, first: usize, step: usize) -> Fixed {
        let terms = self.inverse_factorials.iter().enumerate().skip(first).step_by(step).rev();
        terms.fold(Fixed::new([], self.working), |sum, (n, coefficient)| {
            Precision::bits(self.working.get().saturating_sub(n * self.halvings)).mul_add(
                y,
                &sum,
                coefficient.clone(),
            )
        })
    }
}
