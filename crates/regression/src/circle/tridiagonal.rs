//! Eigenvalues of a lower times an upper positive bidiagonal matrix, each to a small relative error.

use std::ops::Range;

use rflab_core::Threads;
use rflab_core::simd::vectorised;

/// Eigenvalues that are sought together: enough to hide the latency of a division.
const LANES: usize = 32;
/// Newton's method converges quadratically, so after a relative step this small only rounding is left.
const SETTLED: f64 = 1e-10;
/// From this pass on a lane only bisects, which always ends.
const PATIENCE: usize = 30;
/// One in this many entries of the diagonal is probed first. Fewer leave wide brackets, and more cost a pass.
const RUNG: usize = 4;

/// Rows are left out once an eigenvector has fallen to this. Its eigenvalue then changes by the square.
const DECAYED: f64 = 1e-9;

pub(super) struct Tridiagonal {
    /// L U in Rutishauser's variables: (q, e) are the products of the two factors' entries.
    rows: Vec<(f64, f64)>,
    /// For each row of the symmetric form: the entry before its diagonal, and Gershgorin's bound on it and all later rows.
    tails: Vec<(f64, f64)>,
}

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

/// The root of 1/(x − root) + constant, from its values at two places. `near` is the newer one.
///
/// That is the form of the determinant's logarithmic derivative near an eigenvalue. Newton's method leaves the constant out.
fn pole([far, near]: [(f64, f64); 2]) -> f64 {
    // With d = near − root, in units of the newer shift: d (d + gap) = product.
    let (gap, newton) = (far.0 / near.0 - 1.0, 1.0 / near.1);
    let product = gap / (near.1 - far.1 * near.0 / far.0);
    let large = -(gap + (gap * gap + 4.0 * product).sqrt().copysign(gap)) / 2.0;
    let roots = [large, -product / large];
    near.0 * (1.0 - roots[usize::from((roots[1] - newton).abs() < (roots[0] - newton).abs())])
}

impl Tridiagonal {
    pub fn new(rows: Vec<(f64, f64)>) -> Self {
        let (mut tails, mut reach) = (vec![(0.0, 0.0); rows.len()], 0.0f64);
        let beside = |(q, e): (f64, f64)| q.sqrt() * e.sqrt();
        for (i, &row) in rows.iter().enumerate().rev() {
            let before = i.checked_sub(1).map_or((0.0, 0.0), |i| rows[i]);
            reach = reach.max(row.0 + before.1 + beside(before) + beside(row));
            tails[i] = (beside(before), reach);
        }
        Self { rows, tails }
    }

    /// The rows that matter to eigenvalues above this shift. Past Gershgorin's bound their vectors decay.
    fn leading(&self, shift: f64) -> &[(f64, f64)] {
        let (turning, mut size) = (self.tails.partition_point(|own| own.1 >= shift), 1.0);
        let decays = |(beside, reach): &&(f64, f64)| {
            size *= beside / (shift - reach + beside);
            size > DECAYED
        };
        &self.rows
            [..self.rows.len().min(turning + 1 + self.tails[turning..].iter().take_while(decays).count())]
    }

    /// The `count` largest eigenvalues, descending.
    pub fn eigenvalues(&self, count: usize, threads: Threads) -> Vec<f64> {
        let ladder = self.ladder();
        let block = |block: usize| self.block(block * LANES..count.min((block + 1) * LANES), &ladder);
        threads.map(count.div_ceil(LANES), block).concat()
    }

    /// Probes that descend through the whole spectrum. The diagonal's entries lie about as densely as the
    /// eigenvalues, so a few of them give every eigenvalue a narrow bracket.
    fn ladder(&self) -> Vec<Probe> {
        let mut shifts: Vec<f64> = self.rows.iter().map(|(q, e)| q + e).collect();
        let trace: f64 = shifts.iter().sum();
        shifts.sort_by(|a, b| b.total_cmp(a));
        let shifts: Vec<f64> = shifts.into_iter().step_by(RUNG).collect();
        let rungs = shifts.chunks(LANES).flat_map(|shifts| {
            let (counts, _) = self.probe(std::array::from_fn(|lane| shifts[lane % shifts.len()]));
            shifts.iter().zip(counts).map(|(&shift, count)| Probe { shift, above: count as usize })
        });
        let (top, bottom) = (
            Probe { shift: 2.0 * trace, above: 0 },
            Probe { shift: f64::MIN_POSITIVE, above: self.rows.len() },
        );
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
        // Each lane's last shift, with the logarithmic derivative there.
        let mut earlier = [(f64::NAN, f64::NAN); LANES];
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
                let latest = (shifts[lane], 1.0 / steps[lane]);
                let better = pole([std::mem::replace(&mut earlier[lane], latest), latest]);
                let is_within = |own: &f64| (low.shift..=high.shift).contains(own);
                let next =
                    [better, newton].into_iter().find(is_within).filter(|_| is_alone && passes < PATIENCE);
                if let Some(next) = next {
                    shifts[lane] = next;
                    found[lane] = (steps[lane].abs() < SETTLED && is_within(&newton)).then_some(newton);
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
        let rows = self.leading(shifts.into_iter().fold(f64::INFINITY, f64::min));
        vectorised(
            #[inline(always)]
            || {
                // `slopes` has the derivatives of `carried` in ln(shift), and `sums` those of ln det.
                let (mut carried, mut counts, mut sums) =
                    (shifts.map(|shift| -shift), [0.0; LANES], [0.0; LANES]);
                let mut slopes = carried;
                for &(q, e) in rows {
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
