//! The two blocks of Σ on an interval, in the Legendre basis, at any precision.

mod complex;
mod gamma;
mod moments;
mod ray;
mod waves;

use rflab_core::precise::{Big, Fixed, GradedRows, LANES, Precision, singular_values};
use rflab_core::progress::{Stage, time_is_up};
use rflab_core::{Threads, Wide};

use self::waves::waves;
use super::Projections;
use super::plan::Plan;
use crate::Kernel;

/// The diagonal is raised to this many bits above the rounding errors, so that every pivot is positive.
const CLEARANCE: i32 = 24;
/// The bits of a wave below the root of the least pivot: those of a double, and some for rounding.
const WAVE_MARGIN: usize = 72;

/// The even and the odd block.
pub struct Blocks {
    /// Column n holds the rows of its parity, over the entry (0, 0). Those above the diagonal are void.
    columns: Vec<Vec<Fixed>>,
    scale: Wide,
    bits: usize,
}

impl Blocks {
    /// The entries are 2R √((2m + 1)(2n + 1)) J(m, n), with J(m, n) = ∫ jₘ(Rw) jₙ(Rw) dτ(w). Applying
    /// jₙ₋₁ + jₙ₊₁ = (2n + 1) jₙ/u to either factor gives each column of J from the two before it.
    pub fn new(kernel: &Kernel, plan: &Plan, threads: Threads) -> Self {
        let (size, precision) = (plan.degree, Precision::bits(plan.bits + 12));
        let (moments, lacking) = moments::moments(kernel, 2 * size + 2, precision.get(), threads);
        let signed =
            |l: usize| if l.div_ceil(2).is_multiple_of(2) { moments[l].clone() } else { -&moments[l] };
        let first = signed(0) + signed(1);
        let (unit, odd) = (Big::new(1.0, first.bits()) / &first, |m: usize| (2 * m + 1) as f64);
        // A function of 2m + 1 for each m under a count, and for some more that fill the last block.
        let of_odd = |count: usize, function: &dyn Fn(&Fixed) -> Fixed| {
            [0, 1].map(|parity| -> Vec<Fixed> {
                let block = |first: usize| (0..LANES).map(move |lane| odd(first + 2 * lane).into());
                (parity..count)
                    .step_by(2 * LANES)
                    .map(|m| function(&Fixed::new(block(m), precision)))
                    .collect()
            })
        };
        let inverses = of_odd(2 * size + 1, &|odd| precision.div(&Fixed::splat(1.0, precision), odd));
        let roots = of_odd(size, &|odd| precision.sqrt(odd));
        // Even rows start as column 0 and odd rows as column −1; each step overwrites the older column.
        let mut rows = [0, 1].map(|parity| -> Vec<Fixed> {
            let sum = |m: usize| (signed(m.saturating_sub(1)) + signed(m + 1)) * &unit;
            let sums = Fixed::column(&(parity..=2 * size).step_by(2).map(sum).collect::<Vec<_>>(), precision);
            sums.iter().zip(&inverses[parity]).map(|(sum, inverse)| precision.mul(sum, inverse)).collect()
        });

        let (mut columns, zero) = (vec![], Fixed::new([], precision));
        for n in 0..size {
            let (own, other) = (n % 2, 1 - n % 2);
            let root = roots[own][n / 2 / LANES].broadcast(n / 2 % LANES);
            let scaled = |block: usize| match block < n / 2 / LANES {
                true => zero.clone(),
                false => precision.mul(&precision.mul(&rows[own][block], &roots[own][block]), &root),
            };
            columns.push((0..roots[own].len()).map(scaled).collect());
            for block in n / 2 / LANES..=(size - n / 2 - 1) / LANES {
                let at = |block: Option<usize>| block.and_then(|block| rows[own].get(block)).unwrap_or(&zero);
                let here = at(Some(block));
                let beside = if own == 0 {
                    here.window(at(Some(block + 1)), 1)
                } else {
                    at(block.checked_sub(1)).window(here, LANES - 1)
                };
                let mean = precision.mul(&(beside + here), &inverses[other][block]);
                rows[other][block] = (-&rows[other][block]).plus(odd(n), &mean);
            }
        }
        Self { columns, scale: first.to_wide() * lacking * (2.0 * kernel.radius), bits: plan.bits }
    }

    fn size(&self, parity: usize) -> usize {
        (self.columns.len() + 1 - parity) / 2
    }

    /// The block and the lane of an entry.
    fn entry(&self, parity: usize, i: usize, j: usize) -> (&Fixed, usize) {
        (&self.columns[2 * i.min(j) + parity][i.max(j) / LANES], i.max(j) % LANES)
    }

    /// The eigenvalues of a block that lie above its rounding errors.
    pub fn eigenvalues(&self, parity: usize) -> Vec<Wide> {
        let (size, precision) = (self.size(parity), Precision::bits(self.bits));
        let column = |j: usize| {
            let block = |start: usize| {
                Fixed::gather((start..size.min(start + LANES)).map(|i| self.entry(parity, i, j)))
            };
            (0..size).step_by(LANES).map(block).collect()
        };
        let found = singular_values((0..size).map(column).collect(), precision, Threads::One);
        found.values.iter().filter(|&&value| value > found.noise).map(|&value| value * self.scale).collect()
    }

    /// The modes of a block, for the waves of these frequencies u = Rw. The waves go through Cholesky's
    /// elimination too, so that their small parts are not lost. There are none if [`time_is_up`].
    pub fn project(&self, parity: usize, frequencies: &[f64]) -> Projections {
        let size = self.size(parity);
        let big = |(block, lane): (&Fixed, usize)| block.sum_of(lane..lane + 1);
        let mut lower: Vec<Vec<Big>> =
            (0..size).map(|i| (0..=i).map(|j| big(self.entry(parity, i, j))).collect()).collect();
        // What is left of a wave falls like the root of the pivot, so it needs half the bits.
        let precision = Precision::bits(self.bits / 2 + WAVE_MARGIN);
        let mut waves = waves(frequencies, (parity..self.columns.len()).step_by(2), precision);
        let floor = Big::new(1.0, self.bits).scaled(CLEARANCE - self.bits as i32);
        lower.iter_mut().enumerate().for_each(|(i, row)| row[i] = &row[i] + &floor);
        let mut left: Vec<usize> = (0..size).collect();
        let (mut factor, mut combinations) = (GradedRows::default(), vec![vec![]; frequencies.len()]);
        let stage = Stage::new("pivots", size);
        while let Some(&k) =
            left.iter().max_by(|&&i, &&j| lower[i][i].to_wide().total_cmp(&lower[j][j].to_wide()))
        {
            if time_is_up() {
                return Projections::new();
            }
            stage.advance(1);
            let pivot = lower[k][k].clone();
            left.retain(|&i| i != k);
            let column: Vec<Big> = left.iter().map(|&i| lower[i.max(k)][i.min(k)].clone()).collect();
            let mut row: Vec<f64> = (0..size).map(|i| f64::from(i == k)).collect();
            let pivot_wave = std::mem::take(&mut waves[k]);
            for (place, &i) in left.iter().enumerate() {
                let multiplier = &column[place] / &pivot;
                for (&j, entry) in left[..=place].iter().zip(&column) {
                    lower[i][j] = &lower[i][j] - &multiplier * entry;
                }
                let negated = Fixed::column(&[-&multiplier], precision)[0].broadcast(0);
                let blocks = std::mem::take(&mut waves[i]).into_iter().zip(&pivot_wave);
                waves[i] = blocks.map(|(own, other)| precision.mul_add(&negated, other, own)).collect();
                row[i] = multiplier.to_f64();
            }
            let scale = (pivot.to_wide() * self.scale).sqrt();
            factor.scales.push(scale);
            factor.rows.push(row);
            for (j, parts) in combinations.iter_mut().enumerate() {
                parts.push(pivot_wave[j / LANES].get(j % LANES) / scale);
            }
        }
        factor.project(&combinations, Threads::One)
    }
}
