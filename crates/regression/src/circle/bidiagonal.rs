//! Eigenvalues of a product of positive bidiagonal matrices, each to a small relative error.
//!
//! Similarities take the product to a lower factor times an upper one, as in Koev, *Accurate
//! Eigenvalues and SVDs of Totally Nonnegative Matrices*. No step subtracts, so no digit cancels.

use rflab_core::simd::vectorised;

use super::tridiagonal::Tridiagonal;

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

    /// Rewrites B E as E′ B′ for each E = (i, x), the identity with x at (i + 1, i), from the lowest up. E′
    /// has the new x, and lies one row further down if B is lower. The rows i are `stride` apart from `first`.
    #[inline(always)]
    fn pass(&mut self, first: usize, stride: usize, bulges: &mut [f64], scratch: &mut [f64]) {
        let (grown, other) = if self.is_lower {
            (&mut self.beside[first..], &self.diagonal[first + 1..])
        } else {
            (&mut self.diagonal[first..], &self.beside[first..])
        };
        let grow = |old: f64, x: f64, other: f64| old + x * other;
        let shrink = |next: f64, [old, new]: [f64; 2], x: &mut f64| {
            let fraction = next / new;
            *x *= fraction;
            fraction * old
        };
        if stride > 1 {
            for (i, x) in (0..).step_by(stride).zip(bulges) {
                let (old, new) = (grown[i], grow(grown[i], *x, other[i]));
                (grown[i], grown[i + 1]) = (new, shrink(grown[i + 1], [old, new], x));
            }
            return;
        }
        // Each entry grows before it shrinks. So all may grow first, and both loops vectorise.
        let count = bulges.len();
        let (news, shrunk) = scratch[..2 * count + 1].split_at_mut(count + 1);
        for (((new, &old), &x), &other) in news.iter_mut().zip(&*grown).zip(&*bulges).zip(other) {
            *new = grow(old, x, other);
        }
        news[count] = grown[count];
        for ((((shrunk, x), &old), &new), &next) in
            shrunk.iter_mut().zip(bulges).zip(&*grown).zip(&*news).zip(&news[1..])
        {
            *shrunk = shrink(next, [old, new], x);
        }
        grown[0] = news[0];
        grown[1..=count].copy_from_slice(shrunk);
    }

    /// Multiplies by a diagonal matrix from the left.
    pub fn scale_rows(&mut self, factors: &[f64]) {
        self.diagonal.iter_mut().zip(factors).for_each(|(entry, factor)| *entry *= factor);
        let rows = &factors[usize::from(self.is_lower)..];
        self.beside.iter_mut().zip(rows).for_each(|(entry, factor)| *entry *= factor);
    }
}

fn lowers(factors: &[Bidiagonal]) -> usize {
    factors.iter().filter(|factor| factor.is_lower).count()
}

/// Removes the first lower factor. Each of its entries goes round the product until it drops off the end.
fn remove_lower(factors: &mut Vec<Bidiagonal>) {
    let first = factors.iter().position(|factor| factor.is_lower).expect("there is a lower factor");
    factors.rotate_left(first);
    let (last, stride) = (factors[0].diagonal.len() - 1, lowers(factors) - 1);
    // One entry starts in each round and follows the others, so that their divisions overlap.
    let (mut bulges, mut scratch) = (vec![0.0; last], vec![0.0; 2 * last + 1]);
    vectorised(
        #[inline(always)]
        || {
            for round in 0..last {
                // The youngest comes first.
                let bulges = &mut bulges[last - 1 - round..];
                bulges[0] = std::mem::take(&mut factors[0].beside[round]) / factors[0].diagonal[round];
                let mut youngest = round;
                for factor in factors.iter_mut().rev() {
                    let alive = last.saturating_sub(youngest).div_ceil(stride).min(round + 1);
                    if alive == 0 {
                        break;
                    }
                    factor.pass(youngest, stride, &mut bulges[..alive], &mut scratch);
                    youngest += usize::from(factor.is_lower);
                }
            }
        },
    );
    let diagonal = factors.remove(0).diagonal;
    factors[0].scale_rows(&diagonal);
}

/// A product L U with the eigenvalues of these factors' product. There is at least one of each kind.
pub(super) fn reduce(mut factors: Vec<Bidiagonal>) -> Tridiagonal {
    for _ in 0..2 {
        while lowers(&factors) > 1 {
            remove_lower(&mut factors);
        }
        factors = factors.into_iter().rev().map(Bidiagonal::transposed).collect();
    }
    let [a, b] = [&factors[0], &factors[1]];
    Tridiagonal::new(
        (0..a.diagonal.len()).map(|i| (a.diagonal[i] * b.diagonal[i], a.beside[i] * b.beside[i])).collect(),
    )
}
