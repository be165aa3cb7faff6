//! The singular values of X D Yᵀ in doubles, where D spans any range and X and Y are well conditioned.
//!
//! Two QR steps bring it near to diagonal, and one-sided Jacobi rotations finish. Each vector keeps
//! its power of two apart, so the scales are never formed.

use crate::gram_schmidt::{normalise, orthogonalise};
use crate::progress::Stage;
use crate::simd::{add_multiple, dot, vectorised};
use crate::{Threads, Wide};

/// Vectors are rotated in groups of this many, which stay in the cache.
const GROUP: usize = 32;
/// Fewer entries than this are not worth a second thread.
const PARALLEL_ENTRIES: usize = 50_000;
/// Jacobi's method converges quadratically, and takes 3 to 7 sweeps.
const MOST_SWEEPS: usize = 40;

/// The singular values of Σₖ scalesₖ · leftₖ rightₖᵀ, descending, to about 1e-14 of each.
///
/// The scales must fall in modulus, or nearly so, as the pivots of complete pivoting do.
pub fn graded_singular_values(
    left: Vec<Vec<f64>>,
    scales: &[Wide],
    right: &[Vec<f64>],
    threads: Threads,
) -> Vec<Wide> {
    let count = scales.len();
    let threads =
        if count * left.first().map_or(0, Vec::len) < PARALLEL_ENTRIES { Threads::One } else { threads };
    let exponents: Vec<i64> = scales.iter().map(|scale| scale.exponent()).collect();

    // X = Q R, and row i of R D Yᵀ is 2^exponents[i] · rows[i].
    let triangle = triangular_factor(left, threads);
    let rows = threads.map(count, |i| {
        let mut row = vec![0.0; right[i].len()];
        let weights = (i..count).map(|k| (scales[k] * Wide::new(triangle[i][k], -exponents[i])).to_f64());
        for (weight, y) in weights.zip(&right[i..]).filter(|(weight, _)| weight.abs() > NEGLIGIBLE) {
            vectorised(
                #[inline(always)]
                || add_multiple(&mut row, weight, y),
            );
        }
        row
    });

    let scales = exponents.iter().map(|&exponent| Wide::new(1.0, exponent)).collect();
    GradedRows { scales, rows }.project(&[], threads).into_iter().map(|(value, _)| value).collect()
}

/// The matrix whose row k is `scales[k] · rows[k]`. The rows are well conditioned, and the scales fall.
#[derive(Clone, Debug, Default)]
pub struct GradedRows {
    /// The scale of each row.
    pub scales: Vec<Wide>,
    /// The rows without their scales.
    pub rows: Vec<Vec<f64>>,
}

impl GradedRows {
    /// Each singular value, descending, with the inner products of its right singular vector and some
    /// vectors. Each of those is given by its coefficients in the scaled rows.
    ///
    /// The vectors turn with the rotations, so a tiny product keeps the digits that a product with the
    /// finished singular vector would lose.
    pub fn project(self, combinations: &[Vec<Wide>], threads: Threads) -> Vec<(Wide, Vec<Wide>)> {
        let Self { scales, rows } = self;
        // The rows are Rᵀ Qᵀ. The columns of the scaled Rᵀ couple only as strongly as their scales are close.
        let column = |(mut entries, own): (Vec<f64>, &Wide)| {
            let along = |combination: &Vec<Wide>| {
                entries
                    .iter()
                    .zip(&scales)
                    .zip(combination)
                    .map(|((&entry, &scale), &part)| part * scale * entry)
                    .sum()
            };
            let (passengers, exponent) = (combinations.iter().map(along).collect(), own.exponent());
            for (entry, &scale) in entries.iter_mut().zip(&scales) {
                *entry = Some((scale * Wide::new(*entry, -exponent)).to_f64())
                    .filter(|x| x.abs() > NEGLIGIBLE)
                    .unwrap_or(0.0);
            }
            Scaled { square: dot(&entries, &entries), entries, exponent, passengers }
        };
        let mut vectors: Vec<Scaled> =
            triangular_factor(rows, threads).into_iter().zip(&scales).map(column).collect();
        let stage = Stage::new("Jacobi sweeps", 0);
        (0..MOST_SWEEPS).inspect(|_| stage.advance(1)).find(|_| !sweep(&mut vectors, threads));

        let mut values: Vec<_> =
            vectors.into_iter().map(|v| (Wide::new(v.square.sqrt(), v.exponent), v.passengers)).collect();
        values.sort_by(|a, b| b.0.total_cmp(&a.0));
        values
    }
}

/// Parts of a vector under this are dropped, before they turn subnormal and slow.
const NEGLIGIBLE: f64 = 1e-40;

/// The rows of R in (the vectors as columns) = Q R, by modified Gram–Schmidt.
fn triangular_factor(vectors: Vec<Vec<f64>>, threads: Threads) -> Vec<Vec<f64>> {
    let count = vectors.len();
    // Each vector, with its column of R so far.
    let mut columns: Vec<(Vec<f64>, Vec<f64>)> =
        vectors.into_iter().map(|v| (v, Vec::with_capacity(count))).collect();
    let project = |basis: &[(Vec<f64>, Vec<f64>)], (vector, parts): &mut (Vec<f64>, Vec<f64>)| {
        orthogonalise(vector, basis.iter().map(|(unit, _)| unit), |part| parts.push(part));
    };
    for start in (0..count).step_by(GROUP) {
        let (group, later) = columns[start..].split_at_mut(GROUP.min(count - start));
        for next in 0..group.len() {
            let (basis, rest) = group.split_at_mut(next);
            project(basis, &mut rest[0]);
            let (vector, parts) = &mut rest[0];
            parts.push(normalise(vector));
        }
        threads.for_each(later, |_, column| project(group, column));
    }
    (0..count)
        .map(|i| columns.iter().map(|(_, parts)| parts.get(i).copied().unwrap_or(0.0)).collect())
        .collect()
}

/// 2^exponent · entries.
struct Scaled {
    entries: Vec<f64>,
    exponent: i64,
    /// |entries|².
    square: f64,
    /// Numbers that are rotated along, at their true size.
    passengers: Vec<Wide>,
}

/// Meets every pair once, and tells whether any was rotated. Pairs of groups on one antidiagonal
/// share no vector, so threads can take them in any order.
fn sweep(vectors: &mut [Scaled], threads: Threads) -> bool {
    let mut groups: Vec<&mut [Scaled]> = vectors.chunks_mut(GROUP).collect();
    let mut rotated = false;
    for sum in 0..2 * groups.len() {
        let (low, high) = ((sum + 1).saturating_sub(groups.len()), groups.len().min(sum + 1));
        let mut ends = groups[low..high].iter_mut();
        let mut pairs: Vec<_> =
            std::iter::from_fn(|| Some((ends.next()?, ends.next_back(), false))).collect();
        threads.for_each(&mut pairs, |_, (first, second, rotated)| {
            vectorised(
                #[inline(always)]
                || {
                    for next in 1..=first.len() {
                        let (earlier, later) = first.split_at_mut(next);
                        for other in second.as_mut().map_or(later, |second| &mut second[..]) {
                            *rotated |= rotate(&mut earlier[next - 1], other);
                        }
                    }
                },
            );
        });
        rotated |= pairs.iter().any(|pair| pair.2);
    }
    rotated
}

/// Makes two vectors orthogonal, unless that would change neither norm by 1e-17 of itself.
/// Passengers feel the angle itself and not its square, so with them every rotation counts.
#[inline(always)]
fn rotate(u: &mut Scaled, v: &mut Scaled) -> bool {
    // After the second QR step, vectors whose scales differ by 2⁶⁰ are orthogonal to rounding.
    let shift = v.exponent - u.exponent;
    if shift < -60 {
        return false;
    }
    let ratio = f64::from_bits(((1023 + 2 * shift) as u64) << 52);
    let (inner, gap) = (dot(&u.entries, &v.entries), ratio * v.square - u.square);
    let cosine_squared = inner * inner / (u.square * v.square);
    let keeps_norms = cosine_squared * (ratio * v.square + u.square) <= 1e-17 * gap.abs();
    if cosine_squared <= 1e-30 || keeps_norms && u.passengers.is_empty() {
        return false;
    }
    // The tangent is τ √ratio, and √ratio is the quotient of the scales.
    let zeta = gap / (2.0 * inner);
    let tau = zeta.signum() / (zeta.abs() + (ratio + zeta * zeta).sqrt());
    let cosine = 1.0 / (1.0 + tau * tau * ratio).sqrt();
    for (x, y) in u.entries.iter_mut().zip(&mut v.entries) {
        (*x, *y) = (cosine * (*x - tau * ratio * *y), cosine * (*y + tau * *x));
    }
    for (x, y) in u.passengers.iter_mut().zip(&mut v.passengers) {
        let tangent = Wide::new(tau, shift);
        (*x, *y) = ((*x - tangent * *y) * cosine, (*y + tangent * *x) * cosine);
    }
    (u.square, v.square) = (dot(&u.entries, &u.entries), dot(&v.entries, &v.entries));
    true
}
