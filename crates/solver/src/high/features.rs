//! One space of random waves on the whole solid, and the least-squares fit in it.
//!
//! The columns are 1, each xᵢ and xᵢ², and the waves cos(w·x + φ). Where the problem is its own mirror image along some
//! axes, a wave is averaged over those reflections: it gets a factor cos(wᵢxᵢ) for each, and they leave its phase.

use std::f64::consts::TAU;

use rflab_core::Threads;
use rflab_core::dense::staged::qr_update;
use rflab_core::dense::{Mat, solve_upper};
use rflab_core::elementary::{cos_in_place, sin_cos_in_place};
use rflab_core::random::Stream;
use rflab_core::simd::{add_multiple, vectorised};
use rflab_formula::MAX_DIM;

use super::system::{Rows, Site, Spread, System};
use crate::norms::norm;
use crate::outcome::Error;

/// The rows inside and on the boundary, for each column. With fewer, the residual peaks between them.
const ROWS: [f64; 2] = [1.0, 1.5];
/// One point in this many moves towards where the phase of some wave is extreme. Without them, waves that are adapted
/// to a ridge stop at 1e-8.
const MOVED: usize = 5;
/// The second and the first derivative of a typical error of size 1. Larger ones move the residual into the equation.
const TYPICAL: [f64; 2] = [10.0, 3.0];
/// Tikhonov's penalty on each coefficient, relative to its column, in place of a decision on the rank.
const RIDGE: f64 = 1e-15;
/// The rows that are factored together, which bounds the memory, and those that are evaluated together, which keeps
/// them in the cache.
const FACTORED: usize = 2048;
const EVALUATED: usize = 256;

pub type Frequency = [f64; MAX_DIM];

#[derive(Clone, Debug)]
pub struct Features {
    /// For each axis, whether the functions are even along it.
    pub is_even: Vec<bool>,
    /// Each frequency, with its phase.
    waves: Vec<(Frequency, f64)>,
}

/// A function in such a space.
#[derive(Clone, Debug)]
pub struct Fit {
    pub features: Features,
    pub coefficients: Vec<f64>,
}

impl Features {
    pub fn new(is_even: &[bool], frequencies: Vec<Frequency>, stream: &mut Stream) -> Self {
        let wave = |w: Frequency| {
            let has_phase = is_even.iter().zip(w).any(|(is_even, w)| !is_even && w != 0.0);
            (w, f64::from(has_phase) * TAU * stream.uniform())
        };
        Self { is_even: is_even.to_vec(), waves: frequencies.into_iter().map(wave).collect() }
    }

    fn monomials(&self) -> usize {
        1 + 2 * self.is_even.len()
    }

    pub fn columns(&self) -> usize {
        self.monomials() + self.waves.len()
    }

    /// Each row's value on one function.
    fn column(&self, column: usize, rows: &Rows) -> Vec<f64> {
        let (dim, count) = (self.is_even.len(), rows.value.len());
        if column >= self.monomials() {
            return self.wave(&self.waves[column - self.monomials()], rows);
        }
        let Some(axis) = column.checked_sub(1).map(|own| own % dim) else { return rows.value.clone() };
        let (x, slope) = (&rows.x[axis], |i: usize| rows.gradient[axis].get(i).copied().unwrap_or(0.0));
        if column <= dim {
            return (0..count).map(|i| rows.value[i] * x[i] + slope(i)).collect();
        }
        let mut values: Vec<_> = (0..count).map(|i| (rows.value[i] * x[i] + 2.0 * slope(i)) * x[i]).collect();
        for (coefficients, terms) in &rows.second {
            let own = terms.iter().filter(|own| (own.0, own.1) == (axis, axis));
            add_multiple(&mut values, 2.0 * own.map(|own| own.2).sum::<f64>(), coefficients);
        }
        values
    }

    /// The factors are taken one by one, by the product rule: the row on the product so far is multiplied by the next,
    /// and gains the term in which that one is differentiated.
    fn wave(&self, (w, phase): &(Frequency, f64), rows: &Rows) -> Vec<f64> {
        let count = rows.value.len();
        let axes = || (0..self.is_even.len()).filter(|&axis| w[axis] != 0.0);
        vectorised(
            #[inline(always)]
            || {
                let (mut result, mut product) = (rows.value.clone(), vec![1.0; count]);
                for (coefficients, terms) in &rows.second {
                    add_multiple(
                        &mut result,
                        -terms.iter().map(|&(i, j, own)| own * w[i] * w[j]).sum::<f64>(),
                        coefficients,
                    );
                }
                let (mut angles, mut slopes, mut cosines) =
                    (vec![*phase; count], vec![0.0; count], vec![0.0; count]);
                let mut multiply = |angles: &mut [f64], slopes: Option<&[f64]>| {
                    match slopes {
                        Some(_) => sin_cos_in_place(angles, &mut cosines),
                        None => {
                            cosines.copy_from_slice(angles);
                            cos_in_place(&mut cosines);
                        }
                    }
                    result.iter_mut().zip(&cosines).for_each(|(own, cos)| *own *= cos);
                    for (((own, product), slope), sin) in
                        result.iter_mut().zip(&product).zip(slopes.unwrap_or(&[])).zip(&*angles)
                    {
                        *own -= product * slope * sin;
                    }
                    product.iter_mut().zip(&cosines).for_each(|(own, cos)| *own *= cos);
                };
                let (mut has_phase, mut has_slopes) = (false, false);
                for axis in axes().filter(|&axis| !self.is_even[axis]) {
                    add_multiple(&mut angles, w[axis], &rows.x[axis]);
                    if !rows.gradient[axis].is_empty() {
                        add_multiple(&mut slopes, w[axis], &rows.gradient[axis]);
                        has_slopes = true;
                    }
                    has_phase = true;
                }
                if has_phase {
                    multiply(&mut angles, has_slopes.then_some(&slopes));
                }
                for axis in axes().filter(|&axis| self.is_even[axis]) {
                    angles.iter_mut().zip(&rows.x[axis]).for_each(|(own, x)| *own = w[axis] * x);
                    slopes.iter_mut().zip(&rows.gradient[axis]).for_each(|(own, b)| *own = w[axis] * b);
                    multiply(&mut angles, (!rows.gradient[axis].is_empty()).then_some(&slopes));
                }
                result
            },
        )
    }

    fn sites(&self, system: &System, stream: &mut Stream) -> Vec<Site> {
        let mut all = Vec::new();
        for (is_inside, share) in [true, false].into_iter().zip(ROWS) {
            let mut sites =
                system.draw((share * self.columns() as f64) as usize, is_inside, Spread::Arcsine, stream);
            let moved = sites.len() / MOVED;
            for site in &mut sites[..moved] {
                let (w, share) = (self.waves[stream.index(self.waves.len())].0, stream.uniform().sqrt());
                let (length, sign) = (norm(w), stream.sign());
                let far = |w: f64| {
                    if system.solid.is_ball() { w / length } else { w.signum() * f64::from(w != 0.0) }
                };
                site.x =
                    std::array::from_fn(|axis| share * sign * far(w[axis]) + (1.0 - share) * site.x[axis]);
                *site = system.project(*site);
            }
            all.extend(sites);
        }
        stream.shuffle(&mut all);
        all
    }

    /// The least-squares solution, on points of its own.
    pub fn fit(self, system: &System, stream: &mut Stream, threads: Threads) -> Result<Fit, Error> {
        let (sites, size) = (self.sites(system, stream), self.columns());
        let mut triangle = Mat::zeros(size + 1, size + 1);
        // The data are scaled, so that their squares neither overflow nor vanish.
        let mut unit = 1.0;
        for (number, chunk) in sites.chunks(sites.len().div_ceil(sites.len().div_ceil(FACTORED))).enumerate()
        {
            let rows = system.rows(chunk)?;
            let weights = weights(&rows);
            let mut matrix = Mat::<f64>::zeros(chunk.len(), size + 1);
            let columns = matrix.col_iter_mut().filter_map(|own| own.try_as_col_major_mut());
            let mut columns: Vec<_> = columns.map(|own| own.as_slice_mut()).collect();
            threads.for_each(&mut columns, |j, column| {
                let values = if j < size { self.column(j, &rows) } else { rows.data.clone() };
                column
                    .iter_mut()
                    .zip(values)
                    .zip(&weights)
                    .for_each(|((own, value), weight)| *own = value * weight);
            });
            if number == 0 {
                let share = (sites.len() as f64 / chunk.len() as f64).sqrt();
                (0..size).for_each(|j| triangle[(j, j)] = RIDGE * (share * matrix.col(j).norm_l2()).max(1.0));
                unit = Some(matrix.col(size).norm_max()).filter(|own| own.is_normal()).unwrap_or(1.0);
            }
            matrix.col_as_slice_mut(size).iter_mut().for_each(|own| *own /= unit);
            qr_update(triangle.as_mut(), matrix, threads);
        }
        let mut coefficients = triangle.submatrix(0, size, size, 1).to_owned();
        solve_upper(triangle.submatrix(0, 0, size, size), coefficients.as_mut(), Threads::One);
        Ok(Fit {
            features: self,
            coefficients: coefficients.col_as_slice(0).iter().map(|own| own * unit).collect(),
        })
    }
}

/// One over each row's size on a typical function of size 1.
pub fn weights(rows: &Rows) -> Vec<f64> {
    let sizes = rows.sizes().into_iter().zip(&rows.value);
    sizes
        .map(|([second, first], value)| 1.0 / (TYPICAL[0] * second + TYPICAL[1] * first + value.abs()))
        .collect()
}

impl Fit {
    fn applied(&self, rows: &Rows) -> Vec<f64> {
        let mut sums = vec![0.0; rows.value.len()];
        for (column, &coefficient) in self.coefficients.iter().enumerate() {
            add_multiple(&mut sums, coefficient, &self.features.column(column, rows));
        }
        sums
    }

    pub fn values(&self, sites: &[Site], threads: Threads) -> Vec<f64> {
        let chunks: Vec<_> = sites.chunks(EVALUATED).collect();
        threads
            .map(chunks.len(), |k| self.applied(&Rows::of_values(self.features.is_even.len(), chunks[k])))
            .concat()
    }

    /// The modulus of the residual at each site. It is infinite where it is NaN.
    pub fn residuals(&self, system: &System, sites: &[Site], threads: Threads) -> Result<Vec<f64>, Error> {
        let chunks: Vec<_> = sites.chunks(EVALUATED).collect();
        let of_chunk = |k: usize| {
            let rows = system.rows(chunks[k])?;
            let residuals =
                self.applied(&rows).into_iter().zip(&rows.data).map(|(left, right)| (left - right).abs());
            Ok(residuals.map(|own| if own.is_nan() { f64::INFINITY } else { own }).collect::<Vec<_>>())
        };
        Ok(threads.map(chunks.len(), of_chunk).into_iter().collect::<Result<Vec<_>, Error>>()?.concat())
    }

    /// The norm of its coefficients, to which its rounding error is proportional.
    pub fn bulk(&self) -> f64 {
        norm(self.coefficients.iter().copied())
    }

    /// The gradient at a point. If `mixed` has entries, it gets ∂ᵢ∂ⱼu at the place i·d + j, for each j < i.
    pub fn derivatives(&self, x: &[f64], mixed: &mut [f64]) -> Vec<f64> {
        let Features { is_even, waves } = &self.features;
        let (dim, c) = (is_even.len(), &self.coefficients);
        let mut gradient: Vec<_> = (0..dim).map(|i| c[1 + i] + 2.0 * x[i] * c[1 + dim + i]).collect();
        for ((w, phase), coefficient) in waves.iter().zip(&c[self.features.monomials()..]) {
            let (mut axes, mut angle) = (Vec::new(), *phase);
            for i in (0..dim).filter(|&i| w[i] != 0.0) {
                axes.push(i);
                angle += if is_even[i] { 0.0 } else { w[i] * x[i] };
            }
            // By logarithmic derivatives. No double is a zero of the cosine.
            let (shared, mut value, mut rates) = (angle.tan(), coefficient * angle.cos(), [0.0; MAX_DIM]);
            for &i in &axes {
                rates[i] = -w[i] * if is_even[i] { (w[i] * x[i]).tan() } else { shared };
                value *= if is_even[i] { (w[i] * x[i]).cos() } else { 1.0 };
            }
            for (k, &i) in axes.iter().enumerate() {
                gradient[i] += value * rates[i];
                for &j in axes[..k].iter().take(mixed.len()) {
                    mixed[i * dim + j] +=
                        value * if is_even[i] || is_even[j] { rates[i] * rates[j] } else { -w[i] * w[j] };
                }
            }
        }
        gradient
    }
}
