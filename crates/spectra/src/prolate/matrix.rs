//! The prolate differential operator in the orthonormal Legendre basis, and first guesses at χ.

use std::f64::consts::{FRAC_2_PI, PI};
use std::ops::Range;

use rflab_core::special::complete_elliptic;

use rflab_core::double_double::DoubleDouble;

/// A vector is cut where it has fallen by e to this power.
const DECAY: f64 = 46.0;

/// The numbers aₖ = k/√(4k² − 1) of the recurrence x pₖ = aₖ₊₁ pₖ₊₁ + aₖ pₖ₋₁.
pub struct Recurrence(Vec<DoubleDouble>);

impl Recurrence {
    /// Enough for the functions with n < count. Past the degree √χ their coefficients fall like Airy's
    /// function, and like exp(−k²/2c) where χ is small.
    pub fn new(c: f64, count: usize) -> Self {
        let turning = estimate(c, count).sqrt();
        let margin = (15.0 * (c * c / turning).cbrt()).min(11.0 * c.sqrt());
        let coupling = |k: usize| {
            let k = k as f64;
            DoubleDouble::exact(k) / DoubleDouble::exact((4.0 * k * k - 1.0).abs()).sqrt()
        };
        Self((0..(turning + margin) as usize + 44).map(coupling).collect())
    }

    /// pₖ(x) for every degree.
    pub fn values(&self, x: f64) -> Vec<DoubleDouble> {
        let (mut previous, mut values) = (DoubleDouble::exact(0.0), vec![DoubleDouble::exact(0.5).sqrt()]);
        for (k, a) in self.0.windows(2).enumerate() {
            values.push((DoubleDouble::exact(x) * values[k] - a[0] * previous) / a[1]);
            previous = values[k];
        }
        values
    }

    /// pₖ(0) for even k, and pₖ′(0) for odd k.
    pub fn at_centre(&self) -> Vec<DoubleDouble> {
        let mut values = self.values(0.0);
        for k in (1..values.len()).step_by(2) {
            values[k] = DoubleDouble::exact(2.0 * k as f64 + 1.0) * self.0[k] * values[k - 1];
        }
        values
    }
}

/// The tridiagonal block of one parity: row i belongs to the degree 2i + parity.
pub struct Block {
    pub parity: usize,
    pub diagonal: Vec<DoubleDouble>,
    /// Entry i couples rows i and i + 1.
    pub beside: Vec<DoubleDouble>,
}

impl Block {
    /// The matrix of k(k + 1) + c²x².
    pub fn new(c: f64, Recurrence(a): &Recurrence, parity: usize) -> Self {
        let square = DoubleDouble::exact(c) * DoubleDouble::exact(c);
        let row = |k: usize| {
            let legendre = DoubleDouble::exact(k as f64 * (k as f64 + 1.0));
            (legendre + square * (a[k] * a[k] + a[k + 1] * a[k + 1]), square * a[k + 1] * a[k + 2])
        };
        let (diagonal, beside) = (parity..a.len() - 2).step_by(2).map(row).unzip();
        Self { parity, diagonal, beside }
    }

    /// The row at which the vector of ψₙ is about largest: the last with k(k + 1) ≤ χ.
    pub fn peak(&self, n: usize, chi: f64) -> usize {
        (((chi + 0.25).sqrt() - 0.5) as usize).max(n).saturating_sub(self.parity) / 2
    }

    /// The rows outside which the vectors of two eigenvalues, and of those between, are negligible.
    /// Each comes with its peak. `None` if the matrix is too small for them.
    pub fn window(
        &self,
        (lowest, first): (f64, usize),
        (highest, last): (f64, usize),
    ) -> Option<Range<usize>> {
        let fallen = |chi: f64| {
            let mut total = 0.0;
            move |&row: &usize| {
                let steepness = (self.diagonal[row].high - chi).abs() / (2.0 * self.beside[row].high);
                if steepness > 1.0 {
                    total += steepness.min(1e9).acosh();
                }
                total > DECAY
            }
        };
        let start = (0..first).rev().find(fallen(lowest)).unwrap_or(0);
        Some(start..(last + 1..self.diagonal.len()).find(fallen(highest))? + 1)
    }
}

/// χₙ to a small part of its distance from χₙ₊₂, by the Bohr–Sommerfeld rule
/// (2/π) ∫ √((χ − c²x²)/(1 − x²)) dx = n + ½, over the x > 0 at which the root is real.
pub fn estimate(c: f64, n: usize) -> f64 {
    let (target, square) = (n as f64 + 0.5, c * c);
    // The integral is convex in χ below c² and concave above, so Newton's method is monotone from these starts.
    let mut chi =
        if target < FRAC_2_PI * c { (2.0 * target * c).min(square) } else { (target * target).max(square) };
    for _ in 0..30 {
        let larger = chi.max(square);
        let rest = (1.0 - chi.min(square) / larger).max(1e-12);
        let (k, e) = complete_elliptic(rest.sqrt());
        let excess = FRAC_2_PI * larger.sqrt() * (if chi < square { e - rest * k } else { e }) - target;
        chi -= excess * PI * larger.sqrt() / k;
        if excess.abs() < 0.02 {
            break;
        }
    }
    let legendre = target * target - 0.25;
    (chi - 0.25).clamp(legendre, legendre + square)
}
