//! White noise with the wavenumbers of the operator's own waves.
//!
//! It is a sum of cosines that are orthonormal on a box, with normal coefficients. So its product with any function
//! of norm 1 that has no higher wavenumbers is a standard normal number. One such sum covers the domain. Where the
//! waves are far shorter, as in a narrow well, patches get sums of their own, times a bubble that joins them smoothly.

use std::f64::consts::PI;

use rflab_core::Threads;
use rflab_core::dense::{Mat, product};
use rflab_core::random::Stream;
use rflab_problem::Row;
use rflab_problem::geometry::{Bounds, Point, distance};

use crate::assemble::{Patch, Rows, Setup};
use crate::functional::Functional;
use crate::norms::norm;

/// The independent draws. Each divides the chance of missing a mode by about twenty, and costs a right side.
pub const DRAWS: usize = 4;
/// The most cosines along one axis. The size limit allows about half as many half waves across a square.
const MOST_COSINES: usize = 96;
/// The sum on the domain may have this many times the typical wavenumber, and this many more over the domain's radius.
/// With more, patches would have to resolve waves that u does not have. With less, more patches need noise of their own.
/// The typical one is the squared mean of the roots: in NIST's oscillatory problem, one corner rules any higher mean.
const GLOBAL_WAVENUMBER: (f64, f64) = (2.0, 4.0);
/// The power of the bubble of a patch's own noise. At 1, the patches of NIST's oscillatory problem cannot fit its kinks where
/// a corner of one meets a side of another. A higher one excites the modes near those sides less.
const PATCH_BUBBLE: i32 = 2;

pub struct Noise {
    global: Series,
    /// For each patch.
    local: Vec<Option<Series>>,
    /// The largest of the patches'.
    pub wavenumber: f64,
}

impl Noise {
    /// `None` if the reaction and α are nowhere negative and there is no null space: the maximum principle then holds.
    pub fn new(Setup { equation, seed, .. }: Setup, patches: &[&Patch], rows: &[[Rows; 2]]) -> Option<Self> {
        let wavenumbers: Vec<_> = patches.iter().zip(rows).map(wavenumber).collect();
        let wavenumber = wavenumbers.iter().copied().fold(0.0, f64::max);
        if wavenumber == 0.0 && equation.pin.is_none() {
            return None;
        }
        let (bounds, radius) = (equation.domain.bounds(), equation.radius());
        let volume =
            |patch: &&Patch| patch.region.bounds.half_widths()[..equation.dim()].iter().product::<f64>();
        let roots = patches.iter().zip(&wavenumbers).map(|(patch, own)| own.sqrt() * volume(patch));
        let mean = (roots.sum::<f64>() / patches.iter().map(volume).sum::<f64>()).powi(2);
        let most = (GLOBAL_WAVENUMBER.0 * mean + GLOBAL_WAVENUMBER.1 / radius)
            .min((MOST_COSINES - 1) as f64 * PI / (2.0 * radius));
        let series = |bounds, wavenumber, bubble, label: &str| {
            Series::new(bounds, wavenumber, bubble, &mut Stream::new(seed, &["noise", label]))
        };
        let local = |(patch, &own): (&&Patch, &f64)| {
            (own > most).then(|| series(patch.region.bounds, own, PATCH_BUBBLE, &patch.id.to_string()))
        };
        Some(Self {
            // No smooth function fits a source that does not vanish at an edge.
            global: series(bounds, wavenumber.min(most), i32::from(equation.has_edges()), "domain"),
            local: patches.iter().zip(&wavenumbers).map(local).collect(),
            wavenumber,
        })
    }

    /// The draws at the points of some rows of a patch, in columns.
    pub fn at(&self, patch: usize, rows: &Rows) -> Mat<f64> {
        let points: Vec<_> = rows.functionals.iter().map(|own| own.x).collect();
        self.local[patch].iter().fold(self.global.at(&points), |sum, own| sum + own.at(&points))
    }
}

/// The largest √(−c/a) of a patch, or −α/a on its boundary. A well with functions of its own is too weak to confine
/// a mode, so within it that is taken as at most one over the patch's radius.
fn wavenumber((patch, [interior, boundary]): (&&Patch, &[Rows; 2])) -> f64 {
    let squares = |row: Row| {
        (0..3).filter(move |&i| row.hessian[i][i] < 0.0).map(move |i| row.value / row.hessian[i][i])
    };
    let at = |&Functional { x, row, .. }: &Functional| {
        let own = squares(row).fold(0.0, f64::max).sqrt();
        let mut peaks = patch.space.radial.iter().map(|functions| &functions.peak);
        if peaks.any(|peak| peak.strength > 0.0 && distance(x, peak.center) < peak.core) {
            own.min(1.0 / patch.region.bounds.radius())
        } else {
            own
        }
    };
    let inside = interior.functionals.iter().map(at).fold(0.0, f64::max);
    let robin = boundary.functionals.iter().filter(|own| own.row.value < 0.0);
    robin.map(|own| -own.row.value / norm(own.row.gradient)).fold(inside, f64::max)
}

/// A sum of cosines on a box.
struct Series {
    bounds: Bounds,
    counts: [usize; 3],
    /// The power of the bubble that multiplies it.
    bubble: i32,
    /// The half periods along the last two axes, for each line of coefficients.
    lines: Vec<[usize; 2]>,
    /// A row for each number of half periods along the first axis, and a column for each line of each draw.
    coefficients: Mat<f64>,
}

impl Series {
    fn new(bounds: Bounds, wavenumber: f64, bubble: i32, stream: &mut Stream) -> Self {
        let half = bounds.half_widths();
        // One half period is always there, so that a mode which is odd on the box is excited.
        let reach = half.map(|half| (2.0 * wavenumber * half / PI).clamp(1.0, (MOST_COSINES - 1) as f64));
        let counts = std::array::from_fn(|axis| if half[axis] > 0.0 { 1 + reach[axis] as usize } else { 1 });
        let length = |axis: usize, periods: usize| match (half[axis], periods) {
            (0.0, _) => 1.0,
            (half, 0) => (2.0 * half).sqrt(),
            (half, _) => half.sqrt(),
        };
        let left = |[m, n]: [usize; 2]| 1.0 - (m as f64 / reach[1]).powi(2) - (n as f64 / reach[2]).powi(2);
        let pairs = (0..counts[1]).flat_map(|m| (0..counts[2]).map(move |n| [m, n]));
        let lines: Vec<_> = pairs.filter(|&line| left(line) >= 0.0).collect();
        let coefficients = Mat::from_fn(counts[0], lines.len() * DRAWS, |l, column| {
            let [m, n] = lines[column / DRAWS];
            let is_within = l as f64 <= reach[0] * left([m, n]).sqrt();
            if is_within { stream.normal() / (length(0, l) * length(1, m) * length(2, n)) } else { 0.0 }
        });
        Self { bounds, counts, bubble, lines, coefficients }
    }

    /// A row for each point, and a column for each draw.
    fn at(&self, points: &[Point]) -> Mat<f64> {
        let mut bubbles = vec![1.0; points.len()];
        let cosines = [0, 1, 2].map(|axis| {
            let mut own = Mat::<f64>::ones(points.len(), self.counts[axis]);
            for (i, x) in points.iter().enumerate().filter(|_| self.counts[axis] > 1) {
                let fraction =
                    (x[axis] - self.bounds.min[axis]) / (self.bounds.max[axis] - self.bounds.min[axis]);
                own[(i, 1)] = (PI * fraction).cos();
                bubbles[i] *= (4.0 * fraction * (1.0 - fraction)).powi(self.bubble);
            }
            for m in 2..self.counts[axis] {
                let terms =
                    own.col_as_slice(1).iter().zip(own.col_as_slice(m - 1)).zip(own.col_as_slice(m - 2));
                let next: Vec<_> = terms.map(|((first, last), before)| 2.0 * first * last - before).collect();
                own.col_as_slice_mut(m).copy_from_slice(&next);
            }
            own
        });
        let sums = product(cosines[0].as_ref(), self.coefficients.as_ref(), Threads::One);
        let mut draws = Mat::zeros(points.len(), DRAWS);
        for (k, &[m, n]) in self.lines.iter().enumerate() {
            let across = cosines[1].col_as_slice(m).iter().zip(cosines[2].col_as_slice(n)).zip(&bubbles);
            let factors: Vec<_> = across.map(|((y, z), bubble)| y * z * bubble).collect();
            for draw in 0..DRAWS {
                let terms = factors.iter().zip(sums.col_as_slice(k * DRAWS + draw));
                draws.col_as_slice_mut(draw).iter_mut().zip(terms).for_each(|(sum, (a, b))| *sum += a * b);
            }
        }
        draws
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mode_within_the_band_has_about_unit_variance() {
        const STEPS: usize = 24;
        let bounds = Bounds { min: [0.0; 3], max: [2.0, 0.5, 0.0] };
        let mode = |[x, y, _]: Point| 2.0 * (1.5 * PI * x).sin() * (2.0 * PI * y).sin();
        let points = (0..STEPS * STEPS)
            .map(|k| bounds.at([k / STEPS, k % STEPS, 0].map(|j| (j as f64 + 0.5) / STEPS as f64)));
        let (points, mut squares) = (points.collect::<Vec<_>>(), Vec::new());
        for seed in 0..100 {
            let values = Series::new(bounds, 20.0, 0, &mut Stream::new(seed, &[])).at(&points);
            let product = |draw| {
                points.iter().zip(values.col_as_slice(draw)).map(|(&x, value)| value * mode(x)).sum::<f64>()
                    / (STEPS * STEPS) as f64
            };
            squares.extend((0..DRAWS).map(|draw| product(draw).powi(2)));
        }
        let variance = squares.iter().sum::<f64>() / squares.len() as f64;
        assert!((variance - 1.0).abs() < 0.2, "{variance}");
    }
}
