//! Sine, cosine, exponential and tanh in fixed point.
//!
//! Tables take the leading bits of the argument, by e^(a + b) = e^a e^b. The rest of it, and the tables'
//! own entries, go through a Taylor series at a halved argument, and then doublings.

use std::array::from_fn;
use std::sync::OnceLock;

use super::kernel::{self, LANES, Limb};
use super::{Fixed, Precision};
use crate::Wide;

/// The bits that one table takes. Its entries are the products of two blocks, lane by lane and across.
const TABLE_BITS: usize = 2 * LANES.ilog2() as usize;
/// A third table would cost about as much as the terms of the series that it saves.
const TABLES: usize = 2;

/// The functions of z = x · 2^twos, for |x| ≤ 1. The argument comes scaled so that z may be of any size.
///
/// The results are right to the precision, if x is right to [`Elementary::working`].
#[derive(Clone, Debug)]
pub struct Elementary {
    working: Precision,
    twos: usize,
    /// The series is summed at |z| ≤ 2^−halvings, or lower.
    halvings: usize,
    inverse_factorials: Vec<Fixed>,
    real: OnceLock<[Table<1>; TABLES]>,
    imaginary: OnceLock<[Table<2>; TABLES]>,
}

/// e^z for N = 1; and for N = 2 the real and the imaginary part of e^(iz).
type Power<const N: usize> = [Fixed; N];

/// The limbs of each part of some powers. Those of one number stand together, to be read in one piece.
#[derive(Clone, Debug)]
struct Table<const N: usize>([Vec<f64>; N]);

impl<const N: usize> Table<N> {
    fn new(blocks: impl Iterator<Item = Power<N>>, limbs: usize) -> Self {
        let mut parts = from_fn(|_| Vec::with_capacity(limbs << TABLE_BITS));
        for mut block in blocks {
            for (numbers, part) in parts.iter_mut().zip(&mut block) {
                part.0.resize(limbs, Limb::ZERO);
                (0..LANES).for_each(|lane| numbers.extend(part.0.iter().map(|limb| limb.0[lane])));
            }
        }
        Self(parts)
    }

    /// The entry of each lane's index.
    fn at(&self, indices: &[usize; LANES]) -> Power<N> {
        self.0.each_ref().map(|numbers| {
            let limbs = numbers.len() >> TABLE_BITS;
            let mut part = Fixed::of(std::iter::repeat_n(Limb::ZERO, limbs));
            for (lane, index) in indices.iter().enumerate() {
                let number = &numbers[index * limbs..][..limbs];
                part.0.iter_mut().zip(number).for_each(|(limb, &value)| limb.0[lane] = value);
            }
            part
        })
    }
}

impl Elementary {
    /// Prepares the series for one precision and one scale of the argument.
    pub fn new(precision: Precision, twos: usize) -> Self {
        // This balances the terms, which shorten as they fall, against the doublings.
        let halvings = (precision.get() / 24).isqrt().max(2);
        // Each doubling doubles the error. The products of tables, and tanh, need a few bits more.
        let working = Precision::bits(precision.get() + twos + halvings + 8);
        let mut inverse_factorials = vec![Fixed::splat(1.0, working)];
        for n in 1..terms(working, halvings) {
            let enough = Precision::bits(working.get().saturating_sub(n * halvings));
            inverse_factorials.push(enough.div(&inverse_factorials[n - 1], &Fixed::splat(n as f64, working)));
        }
        Self {
            working,
            twos,
            halvings,
            inverse_factorials,
            real: OnceLock::new(),
            imaginary: OnceLock::new(),
        }
    }

    /// The precision that the argument needs.
    pub fn working(&self) -> Precision {
        self.working
    }

    /// sin z and cos z.
    pub fn sin_cos(&self, x: &Fixed) -> (Fixed, Fixed) {
        let opposite = -&x.signs();
        let [cos, sin] = self.by_tables(&self.imaginary, self.working.mul(&opposite, x));
        (self.working.mul(&opposite, &sin), cos)
    }

    /// e^z, for z ≤ 0.
    pub fn exp(&self, x: &Fixed) -> Fixed {
        let [value] = self.by_tables(&self.real, x.clone());
        value
    }

    /// tanh z.
    pub fn tanh(&self, x: &Fixed) -> Fixed {
        let (working, one, signs) = (self.working, &self.inverse_factorials[0], x.signs());
        let decay = self.exp(&-&working.mul(&signs, x));
        // tanh |z| = 2/(1 + e^(−2|z|)) − 1.
        working.div(&(signs.clone() + &signs), &working.mul_add(&decay, &decay, one.clone())) - &signs
    }

    /// The power of z, for x ≤ 0.
    fn by_tables<const N: usize>(&self, tables: &OnceLock<[Table<N>; TABLES]>, mut x: Fixed) -> Power<N> {
        // Rounding must take no index too high: what is left of x would turn positive.
        const JUST_UNDER_ONE: f64 = 1.0 - 16.0 * f64::EPSILON;
        let mut level = 0;
        let entries = tables.get_or_init(|| from_fn(|level| self.table(level))).each_ref().map(|table| {
            level += 1;
            let steps = (1 << (level * TABLE_BITS)) as f64;
            let index = |x: f64| ((-x * steps * JUST_UNDER_ONE) as usize).min((1 << TABLE_BITS) - 1);
            let indices = kernel::leading(&x.0, 3).map(index);
            let taken = Limb(indices.map(|index| index as f64 * (kernel::BASE / steps)));
            x = Fixed::of([Limb::ZERO, taken]) + &x;
            table.at(&indices)
        });
        let rest = self.by_series(&x, TABLES * TABLE_BITS);
        entries.iter().fold(rest, |power, entry| self.product(&power, entry))
    }

    /// Entry j is the power at x = −j · 2^(−(level + 1) · TABLE_BITS).
    fn table<const N: usize>(&self, level: usize) -> Table<N> {
        let [coarse, fine]: [Power<N>; 2] = [0, TABLE_BITS / 2].map(|finer| {
            let zeros = level * TABLE_BITS + finer;
            let x = (0..LANES).map(|lane| Wide::new(-(lane as f64) / LANES as f64, -(zeros as i64)));
            self.by_series(&Fixed::new(x, self.working), zeros)
        });
        let block = |lane: usize| self.product(&coarse.each_ref().map(|part| part.broadcast(lane)), &fine);
        Table::new((0..LANES).map(block), self.working.limbs())
    }

    /// The power of z, for |x| ≤ 2^−zeros.
    fn by_series<const N: usize>(&self, x: &Fixed, zeros: usize) -> Power<N> {
        let (working, doublings) = (self.working, (self.twos + self.halvings).saturating_sub(zeros));
        let twos = self.twos as i64 - doublings as i64;
        let small = match twos {
            0.. => Fixed::of([]).plus((1 << twos) as f64, x),
            _ => working.mul(x, &Fixed::splat(Wide::new(1.0, twos), working)),
        };
        // The series of e^z, or the even and the odd terms of that of e^(iz).
        let variable = if N == 1 { small.clone() } else { -&working.mul(&small, &small) };
        let part = |first: usize| {
            let sum = self.series(&variable, first, N, (zeros as i64 - twos) as usize);
            if first == 0 { sum } else { working.mul(&small, &sum) }
        };
        (0..doublings).fold(from_fn(part), |power, _| self.product(&power, &power))
    }

    /// Σ yᵏ / (first + k · step)!, by Horner's rule, for |y| ≤ 2^(−step · halvings). An inner sum is
    /// multiplied by a high power of a small number, and so needs fewer limbs.
    fn series(&self, y: &Fixed, first: usize, step: usize, halvings: usize) -> Fixed {
        let coefficients = &self.inverse_factorials[..terms(self.working, halvings)];
        let terms = coefficients.iter().enumerate().skip(first).step_by(step).rev();
        terms.fold(Fixed::of([Limb::ZERO]), |sum, (n, coefficient)| {
            let enough = Precision::bits(self.working.get().saturating_sub(n * halvings));
            enough.mul_add(y, &sum, enough.cut(coefficient))
        })
    }

    fn product<const N: usize>(&self, left: &Power<N>, right: &Power<N>) -> Power<N> {
        let working = self.working;
        let ([a, b], [c, d]) = (&left[..], &right[..]) else {
            return from_fn(|_| working.mul(&left[0], &right[0]));
        };
        // Gauss's three products for (a + ib)(c + id).
        let shared = working.mul(c, &(a.clone() + b));
        from_fn(|part| match part {
            0 => working.mul_add(b, &(-c - d), shared.clone()),
            _ => working.mul_add(a, &(d.clone() - c), shared.clone()),
        })
    }
}

/// How many terms of the exponential series reach the precision at |z| ≤ 2^−halvings.
fn terms(precision: Precision, halvings: usize) -> usize {
    let (mut count, mut bits) = (0_usize, 0);
    while bits <= precision.get() {
        count += 1;
        bits += halvings + count.ilog2() as usize;
    }
    count
}
