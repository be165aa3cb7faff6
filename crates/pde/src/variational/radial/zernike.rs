//! The orthonormal polynomials of the unit disc and ball, and the coefficients of waves in them.
//!
//! Z = √(2n + d) rˡ Pₖ^(0, l + d/2 − 1)(2r² − 1) Yₗₘ has the degree n = l + 2k, and the coefficient of
//! exp(i w·x) is (2π)^(d/2) iⁿ √(2n + d) Jₙ₊d/₂(|w|) |w|^(−d/2) Yₗₘ(w/|w|). For the disc, see Born
//! and Wolf, *Principles of Optics*, Section 9.2.

use std::f64::consts::{FRAC_2_PI, PI, SQRT_2, TAU};

use rflab_core::dense::{Mat, MatRef};
use rflab_core::require;
use rflab_core::simd::{add_multiple, vectorised};
use rflab_core::special::spherical_bessel;

use crate::variational::Error;

/// Smaller coefficients are set to zero, since their squares would be subnormal and slow.
const NEGLIGIBLE: f64 = 1e-140;

/// The polynomials up to a degree. A column of coefficients holds the even or the odd ones, by
/// ascending degree: cosines are even and sines odd, and no radial operator couples the two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zernike {
    pub(super) dim: usize,
    pub(super) degree: usize,
    /// The highest frequency of waves and of Fourier balls.
    pub(super) cut_off: f64,
}

impl Zernike {
    /// All polynomials up to a degree, in 2 or 3 dimensions.
    pub fn new(dim: usize, degree: usize) -> Result<Self, Error> {
        require((2..=3).contains(&dim), "a disc or a ball has 2 or 3 dimensions")?;
        let most = if dim == 2 { 160 } else { 64 };
        require(
            (1..=most).contains(&degree),
            format_args!("the polynomials' degree {degree} must lie between 1 and {most}"),
        )?;
        Ok(Self { dim, degree, cut_off: 1.0 })
    }

    /// Enough polynomials for the waves with |w| ≤ `cut_off`, to about 1e-8.
    pub fn resolving(dim: usize, cut_off: f64) -> Result<Self, Error> {
        let most = if dim == 2 { 120.0 } else { 40.0 };
        require(
            (1.0..=most).contains(&cut_off),
            format_args!("the highest frequency must lie between 1 and {most}"),
        )?;
        // Past n = w, Jₙ(w) falls like Airy's function of (n − w)/w^(1/3).
        Ok(Self { cut_off, ..Self::new(dim, (cut_off + 7.0 * cut_off.cbrt()).ceil() as usize)? })
    }

    /// The dimension d.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The number of spherical harmonics of the degree l.
    pub fn multiplicity(&self, l: usize) -> usize {
        if self.dim == 3 { 2 * l + 1 } else { 1 + l.min(1) }
    }

    /// The number of radial functions that go with each of them.
    pub(super) fn radial_count(&self, l: usize) -> usize {
        1 + (self.degree - l) / 2
    }

    /// Each pair (n, l) of one parity, with the place of its first function in a column.
    pub(super) fn places(&self, parity: usize) -> impl Iterator<Item = (usize, usize, usize)> {
        let pairs =
            (parity..=self.degree).step_by(2).flat_map(move |n| (parity..=n).step_by(2).map(move |l| (n, l)));
        pairs.scan(0, |next, (n, l)| Some((n, l, std::mem::replace(next, *next + self.multiplicity(l)))))
    }

    /// The number of functions of one parity, up to a degree.
    pub(super) fn size(&self, parity: usize, degree: usize) -> usize {
        self.places(parity).filter(|&(n, ..)| n <= degree).map(|(_, l, _)| self.multiplicity(l)).sum()
    }

    /// The radial functions of the angular degree l at r > 0, each with its first two derivatives.
    pub(super) fn radial(&self, l: usize, r: f64) -> Vec<[f64; 3]> {
        let (order, beta) = (l as f64, l as f64 + self.dim as f64 / 2.0 - 1.0);
        let power = r.powi(l as i32);
        let (mut last, mut now) =
            ([0.0; 3], [power, order * power / r, order * (order - 1.0) * power / (r * r)]);
        let step = |k: usize| {
            let scaled = now.map(|entry| entry * ((2 * l + 4 * k + self.dim) as f64).sqrt());
            // Jacobi's recurrence Pₖ₊₁ = (a t + b) Pₖ − c Pₖ₋₁, differentiated along t = 2r² − 1.
            let (k, sum) = (k as f64, 2.0 * k as f64 + beta);
            let divisor = 2.0 * (k + 1.0) * (k + beta + 1.0);
            let a = (sum + 1.0) * (sum + 2.0) / divisor;
            let (b, c) = match k {
                0.0 => (-beta / 2.0, 0.0),
                _ => (
                    -(sum + 1.0) * beta * beta / (divisor * sum),
                    2.0 * k * (k + beta) * (sum + 2.0) / (divisor * sum),
                ),
            };
            let factor = a * (2.0 * r * r - 1.0) + b;
            let chain = [0.0, 4.0 * a * r * now[0], a * (8.0 * r * now[1] + 4.0 * now[0])];
            (last, now) = (now, [0, 1, 2].map(|i| factor * now[i] + chain[i] - c * last[i]));
            scaled
        };
        (0..self.radial_count(l)).map(step).collect()
    }

    /// Entry (i, n) is the real iⁿ or iⁿ⁻¹, times √(2n + d) Jₙ₊d/₂(wᵢ) wᵢ^(−d/2).
    pub(super) fn transforms(&self, moduli: &[f64]) -> Mat<f64> {
        let spherical = (self.dim == 3).then(|| spherical_bessel(self.degree + 1, moduli));
        Mat::from_fn(moduli.len(), self.degree + 1, |i, n| {
            let bessel = match &spherical {
                Some(table) => FRAC_2_PI.sqrt() * table[(i, n + 1)],
                None => libm::jn(n as i32 + 1, moduli[i]),
            };
            let value = ((2 * n + self.dim) as f64).sqrt() * bessel / moduli[i];
            if value.abs() < NEGLIGIBLE {
                0.0
            } else if n % 4 < 2 {
                value
            } else {
                -value
            }
        })
    }

    /// The coefficients up to a degree of the cosines and of the sines, for the nonzero frequencies in the rows.
    pub(super) fn waves(&self, frequencies: MatRef<f64>, degree: usize) -> [Mat<f64>; 2] {
        let moduli: Vec<f64> = frequencies.row_iter().map(|w| w.norm_l2()).collect();
        let (transforms, scale) = (self.transforms(&moduli), TAU.powf(self.dim as f64 / 2.0));
        let mut waves = [0, 1].map(|parity| Mat::zeros(self.size(parity, degree), moduli.len()));
        for (j, w) in frequencies.row_iter().enumerate() {
            let harmonics = harmonics(&w.iter().map(|entry| entry / moduli[j]).collect::<Vec<_>>(), degree);
            for (parity, waves) in waves.iter_mut().enumerate() {
                for (n, l, place) in self.places(parity).take_while(|&(n, ..)| n <= degree) {
                    for (entry, harmonic) in waves.col_as_slice_mut(j)[place..].iter_mut().zip(&harmonics[l])
                    {
                        *entry = scale * transforms[(j, n)] * harmonic;
                    }
                }
            }
        }
        waves
    }

    /// Multiplies a column of one parity by a block for each angular degree. Coefficients that the
    /// column lacks count as zero, and those that the image has no room for are dropped.
    pub(super) fn apply(&self, blocks: &[Mat<f64>], parity: usize) -> impl Fn(&[f64], &mut [f64]) {
        let mut starts = vec![Vec::new(); self.degree + 1];
        self.places(parity).for_each(|(_, l, place)| starts[l].push(place));
        move |column, image| {
            image.fill(0.0);
            // The sums of one harmonic stand together, so that a column of its block is added as a vector.
            let mut sums = vec![0.0; self.radial_count(0)];
            vectorised(
                #[inline(always)]
                || {
                    for (l, (starts, block)) in starts.iter().zip(blocks).enumerate() {
                        let [from, to] = [column.len(), image.len()]
                            .map(|size| &starts[..starts.partition_point(|&start| start < size)]);
                        let sums = &mut sums[..to.len()];
                        for harmonic in 0..self.multiplicity(l) {
                            sums.fill(0.0);
                            for (j, start) in from.iter().enumerate() {
                                add_multiple(sums, column[start + harmonic], block.col_as_slice(j));
                            }
                            to.iter().zip(&*sums).for_each(|(start, &sum)| image[start + harmonic] = sum);
                        }
                    }
                },
            );
        }
    }
}

/// The real orthonormal harmonics of each degree at a point of the circle or the sphere.
fn harmonics(point: &[f64], degree: usize) -> Vec<Vec<f64>> {
    let angle = point[1].atan2(point[0]);
    let around = |m: usize| {
        let (sin, cos) = (m as f64 * angle).sin_cos();
        if m == 0 { vec![1.0] } else { vec![SQRT_2 * cos, SQRT_2 * sin] }
    };
    let &[x, y, height] = point else {
        return (0..=degree).map(|l| around(l).iter().map(|value| value / TAU.sqrt()).collect()).collect();
    };
    // The normalised Legendre functions, upwards in l from l = m.
    let (mut table, mut diagonal) = (vec![Vec::new(); degree + 1], 0.5 / PI.sqrt());
    for m in 0..=degree {
        let (around, mut last, mut now) = (around(m), 0.0, diagonal);
        let coupling = |l: usize| ((l * l - m * m) as f64 / ((4 * l * l).max(2) - 1) as f64).sqrt();
        for (l, row) in table.iter_mut().enumerate().skip(m) {
            row.extend(around.iter().map(|value| value * now));
            (last, now) = (now, (height * now - coupling(l) * last) / coupling(l + 1));
        }
        diagonal *= x.hypot(y) * ((2 * m + 3) as f64 / (2 * m + 2) as f64).sqrt();
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_of_a_wave_sums_to_it() {
        let (w, x) = ([3.0, -4.0, 2.5], [0.3, 0.5, -0.6]);
        for dim in [2, 3] {
            let basis = Zernike::resolving(dim, 16.0).unwrap();
            let r = x[..dim].iter().map(|x| x * x).sum::<f64>().sqrt();
            let angular = harmonics(&x.map(|x| x / r)[..dim], basis.degree);
            let phase: f64 = (0..dim).map(|axis| w[axis] * x[axis]).sum();
            let waves = basis.waves(MatRef::from_row_major_slice(&w[..dim], 1, dim), basis.degree);
            // The wave along the ray through x, and its two derivatives in r.
            let exact = |parity: usize, order: usize| {
                (phase / r).powi(order as i32) * (phase + (order as f64 - parity as f64) * PI / 2.0).cos()
            };
            for (parity, order) in
                [0, 1].into_iter().flat_map(|parity| [0, 1, 2].map(|order| (parity, order)))
            {
                let term = |(n, l, place): (usize, usize, usize)| {
                    let coefficients = &waves[parity].col_as_slice(0)[place..];
                    let sum: f64 = coefficients.iter().zip(&angular[l]).map(|(c, y)| c * y).sum();
                    sum * basis.radial(l, r)[(n - l) / 2][order]
                };
                assert!((basis.places(parity).map(term).sum::<f64>() - exact(parity, order)).abs() < 1e-12);
            }
        }
    }
}
