//! Eigenvectors of a tridiagonal block by twisted factorisation, for a group of eigenvalues at once.
//!
//! The entry at the twist is 1, and the others follow from ratios that are computed inwards from both
//! ends. So each entry has a small relative error, the first too, which is as small as √μ.

use std::ops::Range;

use rflab_core::Wide;
use rflab_core::double_double::DoubleDouble;

use super::lanes::{Group, Lanes, WIDTH};
use super::matrix::Block;

/// The vectors at given shifts.
pub struct Twisted<'a, T> {
    block: &'a Block,
    twists: [usize; WIDTH],
    rows: Range<usize>,
    /// Each entry over its neighbour on the side of the twist, from the first of `rows` on.
    ratios: Vec<T>,
}

/// What a factorisation tells about its shifts.
pub struct Outcome {
    /// The Rayleigh quotient less the shift.
    pub correction: Lanes,
    /// The sign changes of the vector. At an eigenvalue they number the eigenvalues below it.
    pub below: Lanes,
}

impl<'a, T: Group> Twisted<'a, T> {
    /// The twists must ascend, and lie in `rows`.
    pub fn new(block: &'a Block, twists: [usize; WIDTH], rows: Range<usize>) -> Self {
        let ratios = vec![T::spread(DoubleDouble::exact(0.0)); rows.len()];
        Self { block, twists, rows, ratios }
    }

    /// Computes the ratios at these shifts.
    #[inline(always)]
    pub fn factor(&mut self, shifts: T) -> Outcome {
        let (zero, one) = (Lanes::all(0.0), Lanes::all(1.0));
        let mut pivot_at_twist = T::gather(|lane| self.block.diagonal[self.twists[lane]]) - shifts;
        let (mut norm, mut below) = (one, zero);
        for side in self.sides() {
            let (mut carry, mut squares) = (T::spread(DoubleDouble::exact(0.0)), zero);
            for step in 0..side.steps {
                let (row, active) = side.row(step);
                let coupling = T::spread(self.block.beside[row - usize::from(side.downwards)]);
                let ratio = coupling / (shifts - T::spread(self.block.diagonal[row]) - carry);
                carry = (coupling * ratio).where_positive(active, carry);
                let rounded = ratio.rounded();
                squares = ((squares + one) * rounded * rounded).where_positive(active, squares);
                below = below + one.where_positive(rounded, zero).where_positive(active, zero);
                let stored = &mut self.ratios[row - self.rows.start];
                *stored = ratio.where_positive(active, *stored);
            }
            (pivot_at_twist, norm) = (pivot_at_twist + carry, norm + squares);
        }
        Outcome { correction: pivot_at_twist.rounded() / norm, below }
    }

    /// Σ vᵢ · values[2i + parity] over some rows around the twists, by Horner's rule from both ends.
    #[inline(always)]
    pub fn combine(&self, values: &[DoubleDouble], rows: &Range<usize>) -> T {
        self.horner(
            rows,
            #[inline(always)]
            |row| values[2 * row + self.block.parity],
            #[inline(always)]
            |ratio| ratio,
        )
    }

    /// Σ vᵢ² over some rows around the twists.
    #[inline(always)]
    pub fn squared_norm(&self, rows: &Range<usize>) -> T {
        self.horner(
            rows,
            #[inline(always)]
            |_| DoubleDouble::exact(1.0),
            #[inline(always)]
            |ratio| ratio * ratio,
        )
    }

    /// The entry in the first of the rows.
    #[inline(always)]
    pub fn first_entries(&self) -> [Wide; WIDTH] {
        const EXPONENT: u64 = 0x7ff << 52;
        let [side, _] = self.sides();
        let (mut mantissas, mut exponents) = (Lanes::all(1.0), [0i64; WIDTH]);
        for (step, ratio) in self.ratios[..side.steps].iter().enumerate() {
            mantissas = (mantissas * ratio.rounded()).where_positive(side.row(step).1, mantissas);
            for (mantissa, exponent) in mantissas.0.iter_mut().zip(&mut exponents) {
                let bits = mantissa.to_bits();
                *exponent = exponent.wrapping_add(((bits & EXPONENT) >> 52) as i64 - 1023);
                *mantissa = f64::from_bits(bits & !EXPONENT | 1f64.to_bits());
            }
        }
        std::array::from_fn(|lane| Wide::new(mantissas.0[lane], exponents[lane]))
    }

    #[inline(always)]
    fn horner(
        &self,
        rows: &Range<usize>,
        value: impl Fn(usize) -> DoubleDouble,
        power: impl Fn(T) -> T,
    ) -> T {
        let mut total = T::gather(|lane| value(self.twists[lane]));
        for side in Side::both(&self.twists, rows) {
            let mut sum = T::spread(DoubleDouble::exact(0.0));
            for step in 0..side.steps {
                let (row, active) = side.row(step);
                let ratio = power(self.ratios[row - self.rows.start]);
                sum = ((sum + T::spread(value(row))) * ratio).where_positive(active, sum);
            }
            total = total + sum;
        }
        total
    }

    #[inline(always)]
    fn sides(&self) -> [Side; 2] {
        Side::both(&self.twists, &self.rows)
    }
}

/// The way from one end of the rows to the farthest twist.
struct Side {
    end: usize,
    downwards: bool,
    steps: usize,
    distances: Lanes,
}

impl Side {
    #[inline(always)]
    fn both(twists: &[usize; WIDTH], rows: &Range<usize>) -> [Self; 2] {
        [(rows.start, false, twists[WIDTH - 1]), (rows.end - 1, true, twists[0])].map(
            |(end, downwards, far)| {
                let distances = Lanes::from_fn(|lane| twists[lane].abs_diff(end) as f64);
                Self { end, downwards, steps: far.abs_diff(end), distances }
            },
        )
    }

    /// The row after so many steps, and a mask that is positive in the lanes still short of their twist.
    #[inline(always)]
    fn row(&self, step: usize) -> (usize, Lanes) {
        let row = if self.downwards { self.end - step } else { self.end + step };
        (row, self.distances - Lanes::all(step as f64))
    }
}
