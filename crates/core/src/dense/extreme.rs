//! A few eigenvalues at one end of a symmetric matrix's spectrum, to about 1e-15 of the largest.
//!
//! Reflections make the matrix tridiagonal. Bisection then finds the values, and inverse iteration their
//! vectors (Parlett, *The Symmetric Eigenvalue Problem*, Chapters 3, 4 and 7).

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;

use super::qr::apply_reflections;
use super::{Eigen, Error, Mat, MatRef, normalised_lower};
use crate::gram_schmidt::Orthonormal;
use crate::random::Stream;
use crate::simd::vectorised;

/// From a bracket of length 4, these reach a tenth of the rounding.
const HALVINGS: usize = 58;
/// A shift stands this far under its eigenvalue, and so lifts all vectors of a multiple one alike.
const OFFSET: f64 = 4.0 * f64::EPSILON;
/// Each step divides another eigenvector's part by its distance over [`OFFSET`].
const STEPS: usize = 3;

/// Qᵀ A Q / scale, whose norm is under 2.
struct Tridiagonal {
    diagonal: Vec<f64>,
    /// Entry i links rows i − 1 and i. The first is 0.
    beside: Vec<f64>,
    scale: f64,
    reflections: Mat<f64>,
    coefficients: Mat<f64>,
}

impl Tridiagonal {
    fn new(a: MatRef<f64>) -> Result<Self, Error> {
        let (size, (mut reflections, scale)) = (a.nrows(), normalised_lower(a)?);
        let mut coefficients = Mat::zeros(recommended_block_size::<f64>(size, size), size - 1);
        let mut scratch =
            MemBuffer::new(tridiag_in_place_scratch::<f64>(size, faer::Par::Seq, Default::default()));
        let stack = MemStack::new(&mut scratch);
        tridiag_in_place(
            reflections.as_mut(),
            coefficients.as_mut(),
            faer::Par::Seq,
            stack,
            Default::default(),
        );
        let diagonal = (0..size).map(|i| reflections[(i, i)]).collect();
        let beside = (0..size).map(|i| if i == 0 { 0.0 } else { reflections[(i, i - 1)] }).collect();
        Ok(Self { diagonal, beside, scale, reflections, coefficients })
    }

    /// The eigenvalues at these places from the lowest. As many lie under x as T − x has negative pivots.
    fn values(&self, places: std::ops::Range<usize>) -> Vec<f64> {
        // All are bisected together, so that their divisions overlap.
        let (mut middles, mut step) = (vec![0.0; places.len()], 2.0);
        vectorised(
            #[inline(always)]
            || {
                for _ in 0..HALVINGS {
                    let mut counts = vec![(1.0, 0); middles.len()];
                    for (diagonal, beside) in self.diagonal.iter().zip(&self.beside) {
                        for ((pivot, under), x) in counts.iter_mut().zip(&middles) {
                            let next = diagonal - x - beside * beside / *pivot;
                            *pivot = if next == 0.0 { f64::MIN_POSITIVE } else { next };
                            *under += usize::from(next < 0.0);
                        }
                    }
                    step /= 2.0;
                    for ((x, (_, under)), place) in middles.iter_mut().zip(counts).zip(places.clone()) {
                        *x += if under > place { -step } else { step };
                    }
                }
            },
        );
        middles
    }

    /// Replaces x by (T − shift)⁻¹ x, by Gaussian elimination with row pivoting.
    fn solve(&self, shift: f64, x: &mut [f64]) {
        let size = x.len();
        let beside = |i: usize| self.beside.get(i).copied().unwrap_or(0.0);
        // Each row of the triangle, from its diagonal on.
        let mut rows = vec![[self.diagonal[0] - shift, beside(1), 0.0]];
        for i in 1..size {
            let mut below = [beside(i), self.diagonal[i] - shift, beside(i + 1)];
            let above = &mut rows[i - 1];
            if below[0].abs() > above[0].abs() {
                std::mem::swap(above, &mut below);
                x.swap(i - 1, i);
            }
            let factor = if below[0] == 0.0 { 0.0 } else { below[0] / above[0] };
            x[i] -= factor * x[i - 1];
            let next = [below[1] - factor * above[1], below[2] - factor * above[2], 0.0];
            rows.push(next);
        }
        let mut later = [0.0; 2];
        for (entry, [pivot, first, second]) in x.iter_mut().zip(rows).rev() {
            *entry = (*entry - first * later[0] - second * later[1])
                / pivot.abs().max(f64::EPSILON).copysign(pivot);
            later = [*entry, later[0]];
        }
    }
}

impl Eigen {
    /// The lowest `count` eigenpairs of a symmetric A, given by its lower triangle. They too descend.
    ///
    /// # Panics
    /// If A is empty, or has fewer.
    pub fn lowest(a: MatRef<f64>, count: usize) -> Result<Self, Error> {
        assert!(count.max(1) <= a.nrows(), "a matrix has as many eigenvalues as rows");
        let (size, matrix) = (a.nrows(), Tridiagonal::new(a)?);
        let (values, mut found) = (matrix.values(0..count), Orthonormal::default());
        let mut stream = Stream::new(0, &["inverse iteration"]);
        for value in &values {
            found.push((0..size).map(|_| stream.between(-1.0, 1.0)).collect());
            for _ in 0..STEPS {
                let mut vector = found.0.pop().expect("one was just added");
                matrix.solve(value - OFFSET, &mut vector);
                found.push(vector);
            }
        }
        let mut vectors = Mat::from_fn(size, count, |i, j| found.0[count - 1 - j][i]);
        let reflections = matrix.reflections.get(1.., ..size - 1);
        apply_reflections(reflections, matrix.coefficients.as_ref(), vectors.get_mut(1.., ..));
        Ok(Self { values: values.iter().rev().map(|value| value * matrix.scale).collect(), vectors })
    }
}

/// The largest eigenvalue of a symmetric A, given by its lower triangle.
///
/// # Panics
/// If A is empty.
pub fn largest_eigenvalue(a: MatRef<f64>) -> Result<f64, Error> {
    let (size, matrix) = (a.nrows(), Tridiagonal::new(a)?);
    let is_zero = matrix.diagonal.iter().chain(&matrix.beside).all(|&entry| entry == 0.0);
    Ok(if is_zero { 0.0 } else { matrix.values(size - 1..size)[0] * matrix.scale })
}
