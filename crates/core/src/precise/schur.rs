//! Gaussian elimination with complete pivoting, in fixed point.
//!
//! A copy in doubles chooses the pivots. So the steps of a batch need only their own rows and columns at
//! full precision, and the rest of the matrix takes them all in one pass.

use super::kernel::{self, BASE, LANES, LIMB_BITS, Limb, Packed};
use super::{Fixed, Precision};
use crate::simd::vectorised;
use crate::{Threads, Wide};

/// The largest entry stays in this range, in units of the first limb in use. Below it that limb is zero
/// throughout, and above it the limbs of a scaled row could pass B/2.
const PEAKS: std::ops::Range<f64> = 1.0 / 32.0..BASE / 16.0;
/// Multipliers are divided by this and rows multiplied, so that a multiplier has no whole part.
const SCALE: f64 = 4.0;
/// A batch ends when the entries have fallen by this factor. The doubles then still have four digits.
const FALL: f64 = 1.0 / (1 << 30) as f64;
/// The limbs of the multipliers that one block of rows has in a batch. They stay in the nearest cache.
const BATCH_LIMBS: usize = 192;
/// In a longer batch, the rows and columns of the pivots take more time than the one pass saves.
const MOST_STEPS: usize = 16;
/// The columns that take their turns on one block of multipliers.
const GROUP: usize = 16;
/// A pass with fewer products of limbs than this is not worth a second thread.
const PARALLEL_WORK: usize = 20_000;

/// A pivot, with its columns of X and Y in A = X D Yᵀ.
pub(super) struct Pivot {
    pub left: Vec<f64>,
    pub value: Wide,
    pub right: Vec<f64>,
}

/// What is left to eliminate. The first `done` rows and columns are eliminated, and zero.
pub(super) struct Schur {
    columns: Vec<Column>,
    /// Row i is the matrix's row `row_order[i]`.
    row_order: Vec<usize>,
    done: usize,
    limbs: usize,
    /// The entries were halved this many times.
    shift: usize,
    /// The leading limbs that are zero in every entry, and are skipped.
    spent: usize,
    /// The steps that the blocks have not yet taken.
    batch: Vec<Step>,
    /// The largest modulus at the start of the batch.
    first_peak: f64,
    threads: Threads,
}

struct Column {
    index: usize,
    blocks: Vec<Fixed>,
    /// The entries after every step so far, and their largest modulus, in units of the first limb in use.
    doubles: Vec<Limb>,
    peak: f64,
}

/// Adds multipliers · rowᵀ. The blocks of eliminated rows and columns are empty.
struct Step {
    /// The pivot's column over the pivot and over [`SCALE`], from the first limb after the point.
    multipliers: Vec<Fixed>,
    /// The pivot's row times −[`SCALE`], from the first limb in use.
    row: Vec<Fixed>,
}

impl Column {
    /// Changes the doubles of each block from `first` on, and finds their peak.
    #[inline(always)]
    fn update_doubles(&mut self, first: usize, change: impl Fn(usize, &Fixed, &mut Limb)) {
        let mut peaks = [0.0_f64; LANES];
        for (index, (block, doubles)) in self.blocks.iter().zip(&mut self.doubles).enumerate().skip(first) {
            change(index, block, doubles);
            for (peak, value) in peaks.iter_mut().zip(&doubles.0) {
                *peak = if value.abs() > *peak { value.abs() } else { *peak };
            }
        }
        // Positive doubles are ordered like their bits, and whole numbers have a vector maximum.
        self.peak = f64::from_bits(peaks.iter().fold(0, |most, peak| most.max(peak.to_bits())));
    }

    fn refresh_doubles(&mut self, first: usize, spent: usize) {
        vectorised(
            #[inline(always)]
            || {
                self.update_doubles(
                    first,
                    #[inline(always)]
                    |_, block, doubles| doubles.0 = kernel::leading(&block.0[spent..], 2),
                )
            },
        );
    }
}

/// Takes out number i, from the limb at `place`. Number `first` moves into its lane, and leaves a zero.
fn take_limb(blocks: &mut [Fixed], i: usize, first: usize, place: usize) -> f64 {
    let moved = std::mem::take(&mut blocks[first / LANES].0[place].0[first % LANES]);
    if i == first { moved } else { std::mem::replace(&mut blocks[i / LANES].0[place].0[i % LANES], moved) }
}

/// [`take_limb`] at every place.
fn take(blocks: &mut [Fixed], i: usize, first: usize) -> Vec<f64> {
    (0..blocks[i / LANES].0.len()).map(|place| take_limb(blocks, i, first, place)).collect()
}

/// blocks += factor · others / B, from block `first` on.
fn add_multiple(blocks: &mut [Fixed], factor: &[f64], others: &[Fixed], first: usize) {
    vectorised(
        #[inline(always)]
        || {
            for (block, other) in blocks.iter_mut().zip(others).skip(first) {
                kernel::add_product(&mut block.0, factor, &other.0, 1);
            }
        },
    );
}

/// The numbers of some blocks as doubles. An empty block has zeros.
fn in_doubles(blocks: &[Fixed]) -> Vec<Limb> {
    blocks.iter().map(|block| Limb(kernel::leading(&block.0, 3))).collect()
}

impl Schur {
    pub fn new(columns: Vec<Vec<Fixed>>, precision: Precision, threads: Threads) -> Self {
        let (limbs, row_order) =
            (precision.limbs(), (0..columns.first().map_or(0, Vec::len) * LANES).collect());
        // The entries move down until their last bit ends a limb. Their first limbs then empty sooner.
        let shift = Precision::of_limbs(limbs).get() - precision.get();
        let factor = Fixed::splat(Wide::new(1.0, -(shift as i64)), precision);
        let column = |(index, mut blocks): (usize, Vec<Fixed>)| {
            for block in &mut blocks {
                if shift > 0 {
                    *block = precision.mul(&factor, block);
                }
                block.0.resize(limbs, Limb::ZERO);
            }
            Column { index, doubles: vec![Limb::ZERO; blocks.len()], blocks, peak: 0.0 }
        };
        let columns = columns.into_iter().enumerate().map(column).collect();
        let mut schur = Self {
            columns,
            row_order,
            done: 0,
            limbs,
            shift,
            spent: 0,
            batch: Vec::new(),
            first_peak: 0.0,
            threads,
        };
        schur.skip_limbs(0);
        schur
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.row_order.len(), self.columns.len())
    }

    fn unit(&self) -> Wide {
        Wide::new(1.0, self.shift as i64 - (self.spent * LIMB_BITS) as i64)
    }

    /// The column with the largest entry, and that entry's modulus.
    fn longest(&self) -> (usize, f64) {
        let peaks = self.columns.iter().map(|column| column.peak).enumerate().skip(self.done);
        let longest = peaks.max_by(|a, b| a.1.total_cmp(&b.1));
        longest.filter(|_| self.done < self.row_order.len()).unwrap_or((0, 0.0))
    }

    /// The threads for a pass that has this many products of limbs for each block.
    fn threads_for(&self, products: usize) -> Threads {
        let blocks = (self.columns.len() - self.done) * (self.row_order.len() - self.done) / LANES;
        if blocks * products < PARALLEL_WORK { Threads::One } else { self.threads }
    }

    /// The largest modulus that is left, to three digits or more.
    pub fn peak(&mut self) -> Wide {
        let (peak, most_steps) = (self.longest().1, BATCH_LIMBS / (self.limbs - self.spent));
        let goes_on = (1..most_steps.clamp(2, MOST_STEPS)).contains(&self.batch.len())
            && PEAKS.contains(&peak)
            && peak > FALL * self.first_peak;
        if !goes_on {
            self.finish_batch();
            self.start_batch();
        }
        self.unit() * self.longest().1
    }

    /// Brings the peak into [`PEAKS`], if there are limbs left to drop.
    fn start_batch(&mut self) {
        loop {
            self.first_peak = self.longest().1;
            if self.first_peak >= PEAKS.end {
                self.skip_limbs(self.spent - 1);
            } else if self.first_peak < PEAKS.start && self.spent + 1 < self.limbs {
                self.skip_limbs(self.spent + 1);
            } else {
                return;
            }
        }
    }

    fn skip_limbs(&mut self, spent: usize) {
        self.spent = spent;
        let (first, threads) = (self.done / LANES, self.threads_for(1));
        threads.for_each(&mut self.columns[self.done..], |_, column| column.refresh_doubles(first, spent));
    }

    /// Applies the steps of the batch to every entry that is left, and takes fresh doubles.
    fn finish_batch(&mut self) {
        let batch = std::mem::take(&mut self.batch);
        if batch.is_empty() {
            return;
        }
        let (first, spent, length) = (self.done / LANES, self.spent, self.limbs - self.spent);
        let threads = self.threads_for(batch.len() * length * length);
        let pack = |block: usize| {
            Packed::new(&batch.iter().map(|step| &step.multipliers[block].0[..]).collect::<Vec<_>>(), length)
        };
        let packed: Vec<Packed> = (first..self.row_order.len() / LANES).map(pack).collect();
        let mut groups: Vec<_> = self.columns[self.done..].chunks_mut(GROUP).collect();
        threads.for_each(&mut groups, |group, columns| {
            let mut factors = Vec::with_capacity(columns.len() * length * batch.len());
            for j in (self.done + group * GROUP..).take(columns.len()) {
                for place in 0..length {
                    factors.extend(batch.iter().map(|step| step.row[j / LANES].0[place].0[j % LANES]));
                }
            }
            vectorised(
                #[inline(always)]
                || {
                    for (block, multipliers) in (first..).zip(&packed) {
                        for (column, factors) in columns.iter_mut().zip(factors.chunks(length * batch.len()))
                        {
                            multipliers.add_combination(&mut column.blocks[block].0[spent..], factors);
                        }
                    }
                },
            );
            columns.iter_mut().for_each(|column| column.refresh_doubles(first, spent));
        });
    }

    /// Pivots on the entry that [`Self::peak`] has found, which must be far above the rounding errors.
    pub fn eliminate(&mut self) -> Pivot {
        let mut column = self.take_column(self.longest().0);
        let moduli = in_doubles(&column).into_iter().flat_map(|block| block.0).map(f64::abs);
        let (i, _) = moduli.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).expect("a row is left");
        let pivot =
            Fixed(take(&mut column, i, self.done).into_iter().map(|limb| Limb([limb; LANES])).collect());
        let row = self.take_row(i);

        // The row reaches B/2, so the multipliers need one limb more than the entries, and 1/pivot two.
        let [fine, finer] = [1, 2].map(|more| Precision::of_limbs(pivot.0.len() + more));
        let inverse = finer.div(&Fixed::splat(1.0 / SCALE, finer), &pivot);
        let multiplier = |block: &Fixed| match block.0.is_empty() {
            true => Fixed(Vec::new()),
            false => Fixed(fine.mul(block, &inverse).0[1..].to_vec()),
        };
        let multipliers: Vec<Fixed> = column.iter().map(multiplier).collect();

        let (value, mut left, along) =
            (kernel::leading(&pivot.0, 3)[0], in_doubles(&multipliers), in_doubles(&row));
        left.iter_mut().flat_map(|block| &mut block.0).for_each(|entry| *entry *= SCALE / BASE);
        let (done, (rows, columns)) = (self.done, self.shape());
        let mut result =
            Pivot { left: vec![0.0; rows], value: self.unit() * value, right: vec![0.0; columns] };
        (result.left[self.row_order[done]], result.right[self.columns[done].index]) = (1.0, 1.0);
        for i in done + 1..rows {
            result.left[self.row_order[i]] = left[i / LANES].0[i % LANES];
        }
        for j in done + 1..columns {
            result.right[self.columns[j].index] = along[j / LANES].0[j % LANES] / value;
        }

        self.threads_for(1).for_each(&mut self.columns[done + 1..], |later, column| {
            let factor = -along[(done + 1 + later) / LANES].0[(done + 1 + later) % LANES];
            column.doubles[i / LANES].0[i % LANES] = column.doubles[done / LANES].0[done % LANES];
            column.doubles[done / LANES].0[done % LANES] = 0.0;
            vectorised(
                #[inline(always)]
                || {
                    column.update_doubles(
                        done / LANES,
                        #[inline(always)]
                        |block, _, doubles| crate::simd::add_multiple(&mut doubles.0, factor, &left[block].0),
                    )
                },
            );
        });
        let scaled = |block: &Fixed| Fixed(Vec::new()).plus(-SCALE, block);
        self.batch.push(Step { multipliers, row: row.iter().map(scaled).collect() });
        self.done += 1;
        result
    }

    /// Takes out a column, after every step so far.
    fn take_column(&mut self, j: usize) -> Vec<Fixed> {
        let first = self.done / LANES;
        self.columns.swap(self.done, j);
        let mut column = std::mem::take(&mut self.columns[self.done].blocks);
        for (index, block) in column.iter_mut().enumerate() {
            block.0.drain(..if index < first { self.limbs } else { self.spent });
        }
        for step in &mut self.batch {
            add_multiple(&mut column, &take(&mut step.row, j, self.done), &step.multipliers, first);
        }
        column
    }

    /// Takes a row out of the columns after the pivot's, after every step so far.
    fn take_row(&mut self, i: usize) -> Vec<Fixed> {
        let (first, length) = (self.done / LANES, self.limbs - self.spent);
        self.row_order.swap(self.done, i);
        let block = |index: usize| Fixed(vec![Limb::ZERO; if index < first { 0 } else { length }]);
        let mut row: Vec<Fixed> = (0..self.columns.len().div_ceil(LANES)).map(block).collect();
        for (j, column) in self.columns.iter_mut().enumerate().skip(self.done + 1) {
            for (place, limb) in (self.spent..).zip(&mut row[j / LANES].0) {
                limb.0[j % LANES] = take_limb(&mut column.blocks, i, self.done, place);
            }
        }
        for step in &mut self.batch {
            add_multiple(&mut row, &take(&mut step.multipliers, i, self.done), &step.row, first);
        }
        row
    }
}
