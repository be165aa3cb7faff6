//! Quadratic forms on the circle that need no eigenfunction.

use rflab_core::dense::{Mat, singular_values};

use super::Circle;
use crate::Error;

/// The k-th differences of a sequence that is padded with zeros.
fn differences(k: u32, sequence: &[f64]) -> Vec<f64> {
    let mut values = sequence.to_vec();
    for _ in 0..k {
        values.push(0.0);
        (1..values.len()).rev().for_each(|i| values[i] -= values[i - 1]);
    }
    values
}

/// ⟨v, T v⟩ for the Toeplitz matrix of |1 − z|²ᵏ. As ‖Δᵏv‖², it cancels half as many digits.
pub fn difference_form(k: u32, sequence: &[f64]) -> f64 {
    differences(k, sequence).iter().map(|value| value * value).sum()
}

/// The three norms that Lemmas 2 and F.1 are about, for one function f.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Norms {
    /// ‖f‖ in L²(ν).
    pub plain: f64,
    /// ‖T f‖ in Hʳ.
    pub image: f64,
    /// The supremum of ⟨g, f⟩_ν over the unit ball of Hʳ.
    pub dual: f64,
}

impl Circle {
    /// The least ‖p‖²_ν / ‖p‖²_K over p in span(1, z, …, z^degree): what the proof of Lemma 1 finds.
    pub fn least_quotient(self, degree: usize) -> Result<f64, Error> {
        let stencil = differences(self.k, &[1.0]);
        let roots: Vec<f64> = (0..=degree).map(|j| self.symbol(j as f64).sqrt()).collect();
        let entry = |i: usize, j: usize| stencil.get(i.wrapping_sub(j)).map_or(0.0, |c| c * roots[j]);
        let least =
            singular_values(Mat::from_fn(degree + stencil.len(), degree + 1, entry).as_ref())?[degree];
        Ok(least * least * self.peak() / 4f64.powi(self.k as i32))
    }

    /// The norms of f = cos mx, for the Sobolev order r.
    pub fn norms_of_wave(self, m: u32, order: f64) -> Norms {
        let (m, reach) = (i64::from(m), i64::from(m + self.k));
        let norm = |weight: &dyn Fn(f64) -> f64| {
            let term = |j: i64| ((self.moment(j - m) + self.moment(j + m)) / 2.0).powi(2) * weight(j as f64);
            (-reach..=reach).map(term).sum::<f64>().sqrt()
        };
        let sobolev = |j: f64| libm::pow(1.0 + j * j, order);
        Norms {
            plain: ((1.0 + self.moment(2 * m)) / 2.0).sqrt(),
            image: norm(&|j| sobolev(j) * self.symbol(j).powi(2)),
            dual: norm(&|j| 1.0 / sobolev(j)),
        }
    }

    /// ‖T1 − ∫ T1 dx/2π‖ / ‖T1‖ in L²(dx). It is 0 exactly if the constant is an eigenfunction.
    pub fn constant_defect(self) -> f64 {
        let term = |j: u32| 2.0 * (self.symbol(j.into()) * self.moment(j.into())).powi(2);
        let varying: f64 = (1..=self.k).map(term).sum();
        (varying / (1.0 + varying)).abs().sqrt()
    }

    /// Σ μᵢ eᵢ(0)² / (μᵢ + λ) = 1ᵀ (moments + λ/κ)⁻¹ 1, with the frequencies up to `top`.
    pub fn leverage_at_zero(self, lambda: f64, top: usize) -> f64 {
        let width = self.k as usize + 1;
        let moments: Vec<f64> = (0..width).map(|j| self.moment(j as i64)).collect();
        // Elimination in a band: the window holds what earlier rows have taken from the next ones.
        let (mut window, mut sides, mut sum) = (Mat::<f64>::zeros(width, width), vec![0.0; width], 0.0);
        for j in -(top as i64)..=top as i64 {
            let column: Vec<f64> = (0..width).map(|i| moments[i] - window[(i, 0)]).collect();
            let (pivot, side) = (column[0] + lambda / self.symbol(j as f64), 1.0 - sides[0]);
            sum += side * side / pivot;
            for i in 1..width {
                sides[i - 1] = sides[i] + column[i] * side / pivot;
                (1..=i).for_each(|l| window[(i - 1, l - 1)] = window[(i, l)] + column[i] * column[l] / pivot);
            }
        }
        sum
    }

    /// The least eigenvalue of the kernel matrix on an even number of equally spaced points.
    ///
    /// The matrix is circulant, and its highest wave collects κ at the odd multiples of half that number.
    pub fn least_gram_eigenvalue(self, points: usize) -> f64 {
        const TERMS: u32 = 20_000;
        let (size, power) = (points as f64, 2.0 * self.s);
        let head: f64 = (0..TERMS).rev().map(|i| self.symbol(size * (f64::from(i) + 0.5))).sum();
        let tail = self.symbol(size * f64::from(TERMS)) * f64::from(TERMS) / (power - 1.0);
        2.0 * size * (head + tail)
    }
}
