//! Eigenvalues of a product of positive bidiagonal matrices, each to a small relative error.
//!
//! Similarities take the product to a lower factor times an upper one, as in Koev, *Accurate
//! Eigenvalues and SVDs of Totally Nonnegative Matrices*. No step subtracts, so no digit cancels.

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

    /// Rewrites B E as E′ B′ for each E = (i, x), the identity with x at (i + 1, i). E′ has the new x,
    /// and lies one row further down if B is lower.
    fn pass<'a>(&mut self, bulges: impl Iterator<Item = (usize, &'a mut f64)>) {
        let (grown, other) = if self.is_lower {
            (&mut self.beside[..], &self.diagonal[1..])
        } else {
            (&mut self.diagonal[..], &self.beside[..])
        };
        for (i, x) in bulges {
            let (old, next) = (grown[i], grown[i + 1]);
            let new = old + *x * other[i];
            let fraction = next / new;
            (grown[i], grown[i + 1], *x) = (new, fraction * old, *x * fraction);
        }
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
    let mut bulges = Vec::with_capacity(last);
    for round in 0..last {
        bulges.push(std::mem::take(&mut factors[0].beside[round]) / factors[0].diagonal[round]);
        let mut youngest = round;
        for factor in factors.iter_mut().rev() {
            let alive = last.saturating_sub(youngest).div_ceil(stride).min(round + 1);
            let rows = (0..alive).rev().map(|age| youngest + age * stride);
            factor.pass(rows.zip(&mut bulges[round + 1 - alive..]));
            youngest += usize::from(factor.is_lower);
        }
    }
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
