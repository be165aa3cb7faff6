//! Eigenvalues of a product of positive bidiagonal matrices, each to a small relative error.
//!
//! Similarities take the product to a lower factor times an upper one, as in Koev, *Accurate
//! Eigenvalues and SVDs of Totally Nonnegative Matrices*. No step subtracts, so no digit cancels.

use rflab_core::Threads;
use rflab_core::simd::vectorised;

/// Eigenvalues that are bisected together: enough to hide the latency of a division.
const LANES: usize = 32;

#[derive(Clone)]
pub(super) struct Bidiagonal {
    pub is_lower: bool,
    pub diagonal: Vec<f64>,
    /// Entry i links rows i and i + 1. The last one is 0.
    pub beside: Vec<f64>,
}

impl Bidiagonal {
    pub fn transposed(mut self) -> Self {
        self.is_lower = !self.is_lower;
        self
    }

    /// Rewrites B E as E′ B′, where E = (i, x) is the identity with x at (i + 1, i).
    #[inline(always)]
    fn pass(&mut self, (i, x): (usize, f64)) -> (usize, f64) {
        let grown = if self.is_lower { &mut self.beside } else { &mut self.diagonal };
        let (old, next) = (grown[i], grown[i + 1]);
        let new = old + x * if self.is_lower { self.diagonal[i + 1] } else { self.beside[i] };
        let (grown, share) = (if self.is_lower { &mut self.beside } else { &mut self.diagonal }, next / new);
        (grown[i], grown[i + 1]) = (new, share * old);
        (i + usize::from(self.is_lower), x * share)
    }

    /// Multiplies by a diagonal matrix from the left.
    pub fn scale_rows(&mut self, factors: &[f64]) {
        self.diagonal.iter_mut().zip(factors).for_each(|(entry, factor)| *entry *= factor);
        let rows = &factors[usize::from(self.is_lower)..];
        self.beside.iter_mut().zip(rows).for_each(|(entry, factor)| *entry *= factor);
    }
}

/// Removes the first lower factor. Each of its entries goes round the product until it drops off the end.
fn remove_lower(factors: &mut Vec<Bidiagonal>) {
    let first = factors.iter().position(|factor| factor.is_lower).expect("there is a lower factor");
    factors.rotate_left(first);
    let last = factors[0].diagonal.len() - 1;
    for start in 0..last {
        let mut bulge = (start, std::mem::take(&mut factors[0].beside[start]) / factors[0].diagonal[start]);
        'chase: loop {
            for factor in factors.iter_mut().rev() {
                bulge = factor.pass(bulge);
                if bulge.0 == last || bulge.1 == 0.0 {
                    break 'chase;
                }
            }
        }
    }
    let diagonal = factors.remove(0).diagonal;
    factors[0].scale_rows(&diagonal);
}

/// A product L U, in Rutishauser's variables: (q, e) are the products of the factors' entries.
pub(super) struct Tridiagonal(Vec<(f64, f64)>);

impl Tridiagonal {
    /// The product has at least one factor of each kind.
    pub fn similar_to(mut factors: Vec<Bidiagonal>) -> Self {
        for _ in 0..2 {
            while factors.iter().filter(|factor| factor.is_lower).count() > 1 {
                remove_lower(&mut factors);
            }
            factors = factors.into_iter().rev().map(Bidiagonal::transposed).collect();
        }
        let [a, b] = [&factors[0], &factors[1]];
        Self(
            (0..a.diagonal.len())
                .map(|i| (a.diagonal[i] * b.diagonal[i], a.beside[i] * b.beside[i]))
                .collect(),
        )
    }

    /// The `count` largest eigenvalues, descending.
    pub fn eigenvalues(&self, count: usize, threads: Threads) -> Vec<f64> {
        let mut values = threads.map(count.div_ceil(LANES), |block| self.bisect(block * LANES)).concat();
        values.truncate(count);
        values
    }

    /// Bisects on the bits of positive doubles, which are in the order of their values.
    fn bisect(&self, first: usize) -> [f64; LANES] {
        let trace: f64 = self.0.iter().map(|(q, e)| q + e).sum();
        let (mut low, mut high) = ([f64::MIN_POSITIVE.to_bits(); LANES], [(2.0 * trace).to_bits(); LANES]);
        for _ in 0..62 {
            let middle: [u64; LANES] = std::array::from_fn(|lane| low[lane].midpoint(high[lane]));
            let above = self.count_above(middle.map(f64::from_bits));
            for lane in 0..LANES {
                (if above[lane] > (first + lane) as f64 { &mut low } else { &mut high })[lane] = middle[lane];
            }
        }
        high.map(f64::from_bits)
    }

    /// The positive pivots of L U − shift, by the differential stationary qd transform.
    fn count_above(&self, shifts: [f64; LANES]) -> [f64; LANES] {
        vectorised(
            #[inline(always)]
            || {
                let (mut counts, mut carried) = ([0.0; LANES], shifts.map(|shift| -shift));
                for &(q, e) in &self.0 {
                    for lane in 0..LANES {
                        let pivot = q + carried[lane];
                        counts[lane] += if pivot >= 0.0 { 1.0 } else { 0.0 };
                        // After a zero pivot this is ∞/∞, whose limit is 1.
                        let ratio = carried[lane] / pivot;
                        carried[lane] = if ratio.is_nan() { e } else { ratio * e } - shifts[lane];
                    }
                }
                counts
            },
        )
    }
}
