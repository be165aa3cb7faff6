//! Eigenvalues of a lower times an upper positive bidiagonal matrix, each to a small relative error.

use std::ops::Range;

use rflab_core::Threads;
use rflab_core::simd::vectorised;

/// Eigenvalues that are sought together: enough to hide the latency of a division.
const LANES: usize = 32;
/// Newton's method converges quadratically, so after a relative step this small only rounding is left.
const SETTLED: f64 = 1e-11;
/// From this pass on a lane only bisects, which always ends.
const PATIENCE: usize = 30;
/// One in this many entries of the diagonal is probed first. Fewer leave wide brackets, and more cost a pass.
const RUNG: usize = 4;

/// L U in Rutishauser's variables: (q, e) are the products of the two factors' entries.
pub(super) struct Tridiagonal(pub Vec<(f64, f64)>);

/// A shift, with the number of eigenvalues above it.
#[derive(Clone, Copy)]
struct Probe {
    shift: f64,
    above: usize,
}

/// The next shift for one of these eigenvalues. Those that share a bracket cut it evenly, and positive doubles are
/// in the order of their bits.
fn cut([low, high]: [Probe; 2], index: usize, indices: &Range<usize>) -> f64 {
    let width = high.shift.to_bits() - low.shift.to_bits();
    let (first, end) = (high.above.clamp(indices.start, index), low.above.clamp(index + 1, indices.end));
    let part = (width / (end - first + 1) as u64).max(1);
    f64::from_bits(low.shift.to_bits() + (part * (end - index) as u64).min(width - 1))
}

impl Tridiagonal {
    /// The `count` largest eigenvalues, descending.
    pub fn eigenvalues(&self, count: usize, threads: Threads) -> Vec<f64> {
        let ladder = self.ladder();
        let block = |block: usize| self.block(block * LANES..count.min((block + 1) * LANES), &ladder);
        threads.map(count.div_ceil(LANES), block).concat()
    }

    /// Probes that descend through the whole spectrum. The diagonal's entries lie about as densely as the
    /// eigenvalues, so a few of them give every eigenvalue a narrow bracket.
    fn ladder(&self) -> Vec<Probe> {
        let mut shifts: Vec<f64> = self.0.iter().map(|(q, e)| q + e).collect();
        let trace: f64 = shifts.iter().sum();
        shifts.sort_by(|a, b| b.total_cmp(a));
        let shifts: Vec<f64> = shifts.into_iter().step_by(RUNG).collect();
        let rungs = shifts.chunks(LANES).flat_map(|shifts| {
            let (counts, _) = self.probe(std::array::from_fn(|lane| shifts[lane % shifts.len()]));
            shifts.iter().zip(counts).map(|(&shift, count)| Probe { shift, above: count as usize })
        });
        let (top, bottom) =
            (Probe { shift: 2.0 * trace, above: 0 }, Probe { shift: f64::MIN_POSITIVE, above: self.0.len() });
        [top].into_iter().chain(rungs).chain([bottom]).collect()
    }

    /// Each lane keeps a bracket, which every lane's probe narrows. Once that holds a single eigenvalue,
    /// Newton's method on the determinant finishes.
    fn block(&self, indices: Range<usize>, ladder: &[Probe]) -> Vec<f64> {
        let bracket = |index: usize| {
            let rung = ladder.partition_point(|probe| probe.above <= index);
            [ladder[rung], ladder[rung - 1]]
        };
        let (mut brackets, mut found) =
            (Vec::from_iter(indices.clone().map(bracket)), vec![None; indices.len()]);
        let (mut shifts, mut passes) = ([ladder[0].shift; LANES], 0);
        for ((shift, index), bracket) in shifts.iter_mut().zip(indices.clone()).zip(&brackets) {
            *shift = cut(*bracket, index, &indices);
        }
        while found.contains(&None) {
            let (counts, steps) = self.probe(shifts);
            passes += 1;
            let probes: [Probe; LANES] =
                std::array::from_fn(|lane| Probe { shift: shifts[lane], above: counts[lane] as usize });
            for (lane, index) in indices.clone().enumerate() {
                if found[lane].is_some() {
                    continue;
                }
                let [low, high] = &mut brackets[lane];
                for probe in probes {
                    if low.shift < probe.shift && probe.shift < high.shift {
                        *(if probe.above > index { &mut *low } else { &mut *high }) = probe;
                    }
                }
                let (newton, width) =
                    (shifts[lane] * (1.0 - steps[lane]), high.shift.to_bits() - low.shift.to_bits());
                let is_alone = (low.above, high.above) == (index + 1, index);
                if is_alone && passes < PATIENCE && (low.shift..=high.shift).contains(&newton) {
                    shifts[lane] = newton;
                    found[lane] = (steps[lane].abs() < SETTLED).then_some(newton);
                } else {
                    shifts[lane] = cut([*low, *high], index, &indices);
                    found[lane] = (width <= 1).then_some(high.shift);
                }
            }
        }
        found.into_iter().flatten().collect()
    }

    /// The number of positive pivots of L U − shift, by the differential stationary qd transform, and
    /// Newton's step over the shift. The step is not finite after a pivot that is zero.
    fn probe(&self, shifts: [f64; LANES]) -> ([f64; LANES], [f64; LANES]) {
        vectorised(
            #[inline(always)]
            || {
                // `slopes` has the derivatives of `carried` in ln(shift), and `sums` those of ln det.
                let (mut carried, mut counts, mut sums) =
                    (shifts.map(|shift| -shift), [0.0; LANES], [0.0; LANES]);
                let mut slopes = carried;
                for &(q, e) in &self.0 {
                    for lane in 0..LANES {
                        let inverse = 1.0 / (q + carried[lane]);
                        counts[lane] += if inverse > 0.0 { 1.0 } else { 0.0 };
                        let (ratio, slope) = (carried[lane] * inverse, slopes[lane] * inverse);
                        sums[lane] += slope;
                        slopes[lane] = slope * (q * inverse) * e - shifts[lane];
                        // After a zero pivot the ratio is ∞ · 0, whose limit is 1.
                        carried[lane] = if ratio.is_nan() { e } else { ratio * e } - shifts[lane];
                    }
                }
                (counts, sums.map(|sum| if sum.is_finite() { 1.0 / sum } else { f64::NAN }))
            },
        )
    }
}
