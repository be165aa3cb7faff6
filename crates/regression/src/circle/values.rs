//! Mercer eigenvalues to twelve digits, however small.
//!
//! On cosines, and on sines, multiplying by (2 sin(x/2))² is BᵀB for a bidiagonal difference matrix B.
//! So T is the product diag(κ) (BᵀB)ᵏ / C(2k, k). Alternating signs make every factor positive.

use std::f64::consts::SQRT_2;

use rflab_core::Threads;
use rflab_core::require;

use super::Circle;
use super::bidiagonal::{Bidiagonal, reduce};
use crate::Error;

/// The least κⱼ that the reduction is given, with room for its intermediate values.
const SMALLEST_SYMBOL: f64 = 1e-250;
/// The most that k times the square of the top frequency may be: less than a minute's work.
const MOST_WORK: f64 = 3e9;

impl Circle {
    /// The most eigenvalues that can be asked for.
    pub const MOST_EIGENVALUES: usize = 20_000;

    /// The `count` largest eigenvalues of T, descending, with multiplicity.
    pub fn eigenvalues(self, count: usize, threads: Threads) -> Result<Vec<f64>, Error> {
        self.check()?;
        let most = Self::MOST_EIGENVALUES;
        require(
            (1..=most).contains(&count),
            format_args!("the count must be from 1 to {most}, and is {count}"),
        )?;
        let top = self.top_frequency(count);
        require(
            self.symbol(top as f64) >= SMALLEST_SYMBOL,
            format_args!(
                "{self} with {count} eigenvalues needs Fourier coefficients below the limit of \
                 {SMALLEST_SYMBOL:e}; lower s or the count"
            ),
        )?;
        require(
            f64::from(self.k) * (top as f64).powi(2) <= MOST_WORK,
            format_args!(
                "{self} with {count} eigenvalues needs J = {top} frequencies, and k J² is past the limit of \
                 {MOST_WORK:e}; lower k or the count"
            ),
        )?;
        // The two parities interlace, so each gives about half.
        let each = |first| self.of_parity(first, top, (count / 2 + 2 + self.k as usize).min(top), threads);
        let mut values = threads.map(2, each).concat();
        values.sort_by(|a, b| b.total_cmp(a));
        values.truncate(count);
        Ok(values)
    }

    /// Those of the cosines (frequencies from 0) or of the sines (from 1).
    fn of_parity(self, first: usize, top: usize, count: usize, threads: Threads) -> Vec<f64> {
        let symbols: Vec<f64> = (first..=top).map(|j| self.symbol(j as f64)).collect();
        if self.k == 0 {
            return symbols;
        }
        // Each factor is halved, and the peak restores the scale: it is 4ᵏ / C(2k, k).
        let halves = vec![0.5; symbols.len()];
        let mut difference = Bidiagonal { is_lower: first == 1, diagonal: halves.clone(), beside: halves };
        difference.beside[symbols.len() - 1] = 0.0;
        if first == 0 {
            difference.diagonal[0] *= SQRT_2;
        }
        let pair = [difference.clone().transposed(), difference];
        let mut factors: Vec<Bidiagonal> = pair.iter().cycle().take(2 * self.k as usize).cloned().collect();
        factors[0].scale_rows(&symbols);
        let values = reduce(factors).eigenvalues(count, threads);
        values.into_iter().map(|value| value * self.peak()).collect()
    }
}
