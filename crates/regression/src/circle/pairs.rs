//! Mercer eigenpairs in doubles, by Galerkin's method on cosines and on sines.

use std::f64::consts::{PI, SQRT_2};

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Eigen, Mat, product, solve_lower, solve_upper};
use rflab_core::elementary::{cos_in_place, sin_in_place};
use rflab_core::require;
use rflab_core::statistics::largest;

use super::Circle;
use crate::Error;

/// Points at which a supremum is sought: 0, and a geometric ladder up to π, as peaks narrow towards 0.
const PROBES: usize = 400;
const MOST_FREQUENCIES: usize = 8000;

/// The leading eigenpairs (μᵢ, eᵢ) of T, with the eᵢ orthonormal in L²(ν).
pub struct Mercer {
    /// The μᵢ, descending.
    pub values: Vec<f64>,
    /// For each pair, its parity (0 for cosines, 1 for sines) and its column there.
    places: Vec<(usize, usize)>,
    /// For each parity, the coefficients of 1, √2 cos x, … or of √2 sin x, √2 sin 2x, ….
    coefficients: [Mat<f64>; 2],
    /// eᵢ(x)² at the probes, with a row for each probe.
    squares: Mat<f64>,
}

impl Mercer {
    /// `count`, halved until doubles resolve that many eigenfunctions, or down to 64.
    pub fn resolved(circle: Circle, mut count: usize) -> usize {
        while count > 64 && circle.symbol(count as f64 / 2.0) < 1e-11 {
            count /= 2;
        }
        count
    }

    /// The first `count` pairs of the circle's kernel.
    pub fn new(circle: Circle, count: usize) -> Result<Self, Error> {
        Self::with_contrast(circle, 0.0, count)
    }

    /// The same, with (contrast/2π) ∫ cos x f′² added to ‖f‖²_K. For s = 1 that norm is then
    /// (1/2π) ∫ a f′² + f² with a = 1 + contrast · cos x, and its kernel is not radial.
    pub fn with_contrast(circle: Circle, contrast: f64, count: usize) -> Result<Self, Error> {
        circle.check()?;
        require(contrast.abs() <= 0.9, format_args!("the contrast must be within ±0.9, and is {contrast}"))?;
        let widening = ((1.0 + contrast.abs()) / (1.0 - contrast.abs())).sqrt();
        let top = circle.top_frequency((count as f64 * widening) as usize) + 20;
        require(
            count > 0 && top <= MOST_FREQUENCIES,
            format_args!(
                "{count} eigenfunctions need {top} frequencies, and from 1 to {MOST_FREQUENCIES} are allowed"
            ),
        )?;
        let kept = (count / 2 + 2 + circle.k as usize).min(top);
        let (even, odd) = (parity(circle, contrast, 0, top, kept)?, parity(circle, contrast, 1, top, kept)?);
        let value = |&(first, column): &(usize, usize)| [&even.0, &odd.0][first][column];
        let mut places: Vec<(usize, usize)> =
            (0..kept).flat_map(|column| [(0, column), (1, column)]).collect();
        places.sort_by(|a, b| value(b).total_cmp(&value(a)));
        places.truncate(count);
        let values: Vec<f64> = places.iter().map(value).collect();
        require(
            values[count - 1] > 1e-13 * values[0],
            format_args!(
                "with {circle}, eigenfunction {count} is lost in rounding errors; lower s or the count"
            ),
        )?;
        let mut pairs = Self { values, places, coefficients: [even.1, odd.1], squares: Mat::new() };
        let ladder = (1..PROBES).map(|i| PI * libm::pow(3e-5, (i - 1) as f64 / (PROBES - 2) as f64));
        let at_probes = pairs.functions_at(&ladder.chain([0.0]).collect::<Vec<_>>());
        pairs.squares = Mat::from_fn(PROBES, count, |probe, i| at_probes[(probe, i)].powi(2));
        Ok(pairs)
    }

    /// eᵢ(x), with a row for each point and a column for each function.
    pub fn functions_at(&self, points: &[f64]) -> Mat<f64> {
        let sums = [0, 1].map(|first| {
            let coefficients = self.coefficients[first].as_ref();
            let mut waves =
                Mat::from_fn(points.len(), coefficients.nrows(), |i, j| (j + first) as f64 * points[i]);
            for j in 0..waves.ncols() {
                let column = waves.col_as_slice_mut(j);
                [cos_in_place, sin_in_place][first](column);
                column.iter_mut().for_each(|wave| *wave *= amplitude(j + first));
            }
            product(waves.as_ref(), coefficients, Threads::One)
        });
        Mat::from_fn(points.len(), self.places.len(), |point, i| {
            sums[self.places[i].0][(point, self.places[i].1)]
        })
    }

    /// supₓ Σᵢ weight(i, μᵢ) eᵢ(x)², with i from 1.
    pub fn supremum(&self, weight: impl Fn(usize, f64) -> f64) -> f64 {
        let weights: Vec<f64> = self.values.iter().enumerate().map(|(i, &mu)| weight(i + 1, mu)).collect();
        largest(rflab_core::dense::apply(self.squares.as_ref(), &weights))
    }

    /// The growth function of Assumption 4: s(n) = supₓ Σ_{i ≤ n} eᵢ(x)².
    pub fn growth(&self, n: usize) -> f64 {
        self.supremum(|i, _| f64::from(u8::from(i <= n)))
    }
}

fn amplitude(frequency: usize) -> f64 {
    if frequency == 0 { 1.0 } else { SQRT_2 }
}

/// Solves mass · v = μ energy · v for the waves from frequency `first` on, and keeps the leading pairs.
fn parity(
    circle: Circle,
    contrast: f64,
    first: usize,
    top: usize,
    kept: usize,
) -> Result<(Vec<f64>, Mat<f64>), Error> {
    let (size, sign) = (top + 1 - first, [1.0, -1.0][first]);
    let energy = Mat::from_fn(size, size, |j, l| match j.abs_diff(l) {
        0 => 1.0 / circle.symbol((j + first) as f64),
        1 => contrast / 2.0 * ((j + first) * (l + first)) as f64,
        _ => 0.0,
    });
    let mut mass = Mat::from_fn(size, size, |j, l| {
        let (j, l) = (j + first, l + first);
        let moments = circle.moment(j as i64 - l as i64) + sign * circle.moment((j + l) as i64);
        amplitude(j) * amplitude(l) / 2.0 * moments
    });
    let factor = Cholesky::new(energy, Threads::One)?;
    solve_lower(factor.lower(), mass.as_mut(), Threads::One);
    solve_lower(factor.lower(), mass.as_mut().transpose_mut(), Threads::One);
    let Eigen { mut values, vectors } = Eigen::new(mass.as_ref())?;
    values.truncate(kept);
    let mut coefficients = Mat::from_fn(size, kept, |j, i| vectors[(j, i)] / values[i].abs().sqrt());
    solve_upper(factor.lower().transpose(), coefficients.as_mut(), Threads::One);
    Ok((values, coefficients))
}
