//! Singular values of any smallness: one elimination in fixed point, and the rest in doubles.
//!
//! Complete pivoting gives A = X D Yᵀ with X and Y well conditioned. Rounding them to doubles then
//! changes each singular value by a small part of itself (Demmel and others, *Computing the singular
//! value decomposition with high relative accuracy*, 1999).

use super::kernel::{self, LANES, LIMB_BITS, Limb};
use super::{Fixed, Precision, graded_singular_values};
use crate::progress::{Stage, time_is_up};
use crate::simd::vectorised;
use crate::{Threads, Wide};

/// A pivot under this many units of the last limb may be rounding error alone.
const LEAST_PIVOT: f64 = 4096.0;
/// Entries may err by this many units of their last limb.
const ENTRY_ERROR: f64 = 256.0;
/// What the steps in doubles leave.
const MOST_DIGITS: usize = 13;
/// A step with fewer products of limbs than this is not worth a second thread.
const PARALLEL_WORK: usize = 20_000;

/// The singular values that one precision resolves.
#[derive(Clone, Debug)]
pub struct SingularValues {
    /// Descending. Those that are left out are under `noise`.
    pub values: Vec<Wide>,
    /// A bound on the absolute error that the precision leaves in each.
    pub noise: Wide,
}

impl SingularValues {
    /// The correct digits of the value at this index, from 0; 13 at most.
    pub fn digits(&self, index: usize) -> usize {
        self.values.get(index).map_or(0, |&value| ((value / self.noise).log10() as usize).min(MOST_DIGITS))
    }
}

/// The singular values of a matrix, given as columns of equally many blocks.
///
/// A value keeps 12 digits if it is above 2^(65 − bits) or so, so scale the entries to about 1. They
/// may err by 256 units of the last bit. The singular values of a positive semidefinite matrix are
/// its eigenvalues. If [`time_is_up`], the elimination ends early, and the noise covers what is left.
pub fn singular_values(columns: Vec<Vec<Fixed>>, precision: Precision, threads: Threads) -> SingularValues {
    let mut rest = Schur::new(columns, precision);
    let (mut left, mut pivots, mut right) = (Vec::new(), Vec::new(), Vec::new());
    let size = ((rest.row_order.len() * rest.width) as f64).sqrt();
    let stage = Stage::new("pivots", rest.width.min(rest.row_order.len()));
    stage.describe(format!("{} bits", precision.get()));
    let neglected = loop {
        let Some((column, peak)) = rest.choose_column() else { break Wide::ZERO };
        if rest.at_last_limb() && peak < LEAST_PIVOT || !pivots.is_empty() && time_is_up() {
            break rest.unit() * peak;
        }
        let (x, pivot, y) = rest.eliminate(column, threads);
        left.push(x);
        pivots.push(pivot);
        right.push(y);
        stage.advance(1);
    };
    // Each step adds a quarter of a unit for each limb at most, and these errors add up like a random walk.
    let rounding = Wide::new(
        ENTRY_ERROR + (pivots.len() as f64).sqrt() * rest.limbs as f64 / 4.0,
        -(precision.get() as i64),
    );
    SingularValues {
        values: graded_singular_values(left, &pivots, &right, threads),
        noise: (rounding + neglected) * size,
    }
}

/// What is left to eliminate.
struct Schur {
    columns: Vec<Column>,
    width: usize,
    /// Row i is the matrix's row `row_order[i]`. The first `done` are eliminated, and zero.
    row_order: Vec<usize>,
    done: usize,
    limbs: usize,
    /// The leading limbs that are zero in every entry, and are skipped.
    spent: usize,
}

struct Column {
    index: usize,
    blocks: Vec<Fixed>,
    /// The largest modulus, in units of the first limb that is not spent.
    peak: f64,
}

impl Column {
    #[inline(always)]
    fn find_peak(&mut self, first_block: usize, spent: usize) {
        let mut peaks = [0.0_f64; LANES];
        for block in &self.blocks[first_block..] {
            for (peak, value) in peaks.iter_mut().zip(kernel::leading(&block.0[spent..], 2)) {
                *peak = if value.abs() > *peak { value.abs() } else { *peak };
            }
        }
        // Positive doubles are ordered like their bits, and whole numbers have a vector maximum.
        self.peak = f64::from_bits(peaks.iter().fold(0, |most, peak| most.max(peak.to_bits())));
    }

    fn swap_rows(&mut self, i: usize, j: usize, spent: usize) {
        for place in spent..self.blocks[0].0.len() {
            let kept = self.blocks[i / LANES].0[place].0[i % LANES];
            self.blocks[i / LANES].0[place].0[i % LANES] = self.blocks[j / LANES].0[place].0[j % LANES];
            self.blocks[j / LANES].0[place].0[j % LANES] = kept;
        }
    }
}

impl Schur {
    fn new(columns: Vec<Vec<Fixed>>, Precision { limbs }: Precision) -> Self {
        let (width, rows) = (columns.len(), columns.first().map_or(0, Vec::len) * LANES);
        let mut columns: Vec<_> = columns
            .into_iter()
            .enumerate()
            .map(|(index, blocks)| Column { index, blocks, peak: 0.0 })
            .collect();
        columns
            .iter_mut()
            .flat_map(|column| &mut column.blocks)
            .for_each(|block| block.0.resize(limbs, Limb::ZERO));
        let mut schur = Self { columns, width, row_order: (0..rows).collect(), done: 0, limbs, spent: 0 };
        schur.find_peaks();
        schur
    }

    fn at_last_limb(&self) -> bool {
        self.spent + 1 == self.limbs
    }

    fn unit(&self) -> Wide {
        Wide::new(1.0, -((self.spent * LIMB_BITS) as i64))
    }

    fn find_peaks(&mut self) {
        vectorised(
            #[inline(always)]
            || {
                for column in &mut self.columns {
                    column.find_peak(self.done / LANES, self.spent);
                }
            },
        );
    }

    /// The column with the largest entry, and that entry. Limbs that have become zero are dropped first.
    fn choose_column(&mut self) -> Option<(usize, f64)> {
        loop {
            let peaks = self.columns.iter().map(|column| column.peak).enumerate();
            let (column, peak) =
                peaks.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| self.done < self.row_order.len())?;
            if peak >= 0.49 || self.at_last_limb() {
                return Some((column, peak));
            }
            self.spent += 1;
            self.find_peaks();
        }
    }

    /// Pivots on the largest entry of a column, and gives a column of X, the pivot and a column of Y.
    fn eliminate(&mut self, column: usize, threads: Threads) -> (Vec<f64>, Wide, Vec<f64>) {
        let (spent, target, first_block) = (self.spent, self.done, self.done / LANES);
        let mut chosen = self.columns.swap_remove(column);
        let entries = chosen.blocks.iter().flat_map(|block| kernel::leading(&block.0[spent..], 2));
        let row = entries.map(f64::abs).position(|entry| entry == chosen.peak).expect("the peak is an entry");
        chosen.swap_rows(target, row, spent);
        self.row_order.swap(target, row);

        let live = |block: &Fixed| Fixed(block.0[spent..].to_vec());
        let pivot = live(&chosen.blocks[first_block]).broadcast(target % LANES);
        let length = self.limbs - spent;
        // The pivot row reaches B/2, so the multipliers need one limb more than the entries.
        let divide = |block: usize| {
            Precision { limbs: length + 1 }.div(&live(&chosen.blocks[first_block + block]), &pivot)
        };
        let blocks = chosen.blocks.len() - first_block;
        let threads = if self.columns.len() * blocks * length * length < PARALLEL_WORK {
            Threads::One
        } else {
            threads
        };
        let multipliers = threads.map(blocks, divide);

        threads.for_each(&mut self.columns, |_, column| column.swap_rows(target, row, spent));
        let in_pivot_row = |column: &Column| -> Vec<f64> {
            column.blocks[first_block].0[spent..].iter().map(|limb| -limb.0[target % LANES]).collect()
        };
        let pivot_row: Vec<_> = self.columns.iter().map(in_pivot_row).collect();
        threads.for_each(&mut self.columns, |index, column| {
            vectorised(
                #[inline(always)]
                || {
                    for (block, multiplier) in column.blocks[first_block..].iter_mut().zip(&multipliers) {
                        kernel::add_product(&mut block.0[spent..], &pivot_row[index], &multiplier.0);
                    }
                    column.find_peak(first_block, spent);
                },
            );
        });
        self.done += 1;

        let pivot = kernel::leading(&pivot.0, 4)[0];
        let (mut x, mut y) = (vec![0.0; self.row_order.len()], vec![0.0; self.width]);
        let values = multipliers.iter().flat_map(|block| kernel::leading(&block.0, 4));
        self.row_order[first_block * LANES..].iter().zip(values).for_each(|(&row, value)| x[row] = value);
        y[chosen.index] = 1.0;
        for (column, limbs) in self.columns.iter().zip(&pivot_row) {
            y[column.index] =
                -limbs.iter().take(4).rev().fold(0.0, |rest, limb| rest / kernel::BASE + limb) / pivot;
        }
        (x, self.unit() * pivot, y)
    }
}
