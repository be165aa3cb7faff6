//! Which law of RFM's Table 1 some errors follow.
//!
//! ln error = a − c (nᵍ − 1)/g is fitted with g free, for n = N^(1/d). A law is named only if every g
//! that the data allow lies in that law's range.

use std::ops::Range;

use rflab_core::statistics::{Estimate, Fit, largest, mean, smallest};
use rflab_features::Law;
use rflab_features::rates::free_exponent;

/// Three parameters are fitted, also without the first count.
const LEAST_COUNTS: usize = 4;
/// Over a shorter range of n, a shift of n by a constant would pass for another law.
const LEAST_RANGE: f64 = 3.0;
/// Fewer seeds than this do not show how far the errors scatter.
const LEAST_SEEDS: usize = 3;
/// Where the ranges of g begin and end, for the laws from the slowest. A power law has g = 0 and an
/// exponential g = 1, which an algebraic factor lowers: to 0.84 for √(1.1 + x). The super-exponential n ln n
/// shows 1 + 1/ln n, which is above 1.15 for every n that can be run.
const BOUNDS: [f64; 5] = [-0.4, 0.25, 0.8, 1.14, f64::INFINITY];

/// The law that some errors follow.
#[derive(Clone, Debug)]
pub struct Trend {
    /// The law, as a function of the number of features.
    pub law: Law,
    /// Its b and c.
    pub fit: Fit,
    /// The free exponent g, over the resamples of the seeds and over some windows of the counts.
    pub exponent: Estimate,
}

/// Why no law is named.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Undecided {
    /// The counts are too few, or too close.
    #[error("it takes {LEAST_COUNTS} counts, of which the largest is {0} times the least or more")]
    Range(f64),
    /// The errors do not fall.
    #[error("the errors do not fall from each count to the next")]
    NoFall,
    /// The exponent's interval lies in no single law's range.
    #[error(
        "in exp(-c n^g), with n = N^(1/d), the errors allow g from {low:.2} to {high:.2}, which leaves open: {}",
        open.join(", ")
    )]
    Exponent {
        /// The least g.
        low: f64,
        /// The largest g.
        high: f64,
        /// The names of the laws that are not ruled out, and of a fall that is slower than them all.
        open: Vec<&'static str>,
    },
}

impl Trend {
    /// Takes ascending counts, and for each seed the natural logarithm of the error at each count.
    ///
    /// # Panics
    ///
    /// If a seed lacks the error of a count.
    pub fn new(counts: &[f64], seeds: &[Vec<f64>], dim: usize) -> Result<Self, Undecided> {
        let (size, range) = (counts.len(), LEAST_RANGE.powi(dim as i32));
        if size < LEAST_COUNTS || counts[size - 1] < range * counts[0] {
            return Err(Undecided::Range(range));
        }
        let means = |seeds: &[&Vec<f64>]| -> Vec<(f64, f64)> {
            let at = |i: usize| mean(&seeds.iter().map(|seed| seed[i]).collect::<Vec<_>>());
            (0..size).map(|i| (counts[i], at(i))).collect()
        };
        let points = means(&seeds.iter().collect::<Vec<_>>());
        if !points.is_sorted_by(|a, b| a.1 > b.1) {
            return Err(Undecided::NoFall);
        }
        // The bootstrap of K seeds is too narrow, by about (K + 1)/(K − 1) against Student's interval.
        let widening = 1.0 + 2.0 / (seeds.len().max(LEAST_SEEDS) - 1) as f64;
        let within = |window: Range<usize>| {
            let exponent = |seeds: &[&Vec<f64>]| dim as f64 * free_exponent(&means(seeds)[window.clone()]);
            let estimate = Estimate::bootstrap(seeds, exponent);
            estimate.map(|g| estimate.value + widening * (g - estimate.value))
        };
        // A law must hold without the first counts too. With few seeds, a third window shows the scatter.
        let outer = size.div_ceil(5);
        let early = (seeds.len() < LEAST_SEEDS).then_some(0..size - outer);
        let windows: Vec<Estimate> = [0..size, outer..size].into_iter().chain(early).map(within).collect();
        let low = smallest(windows.iter().map(|own| own.low));
        let high = largest(windows.iter().map(|own| own.high));
        let exponent = Estimate { value: windows[0].value, low, high };

        let laws = Law::Stretched(exponent.value).with_rivals().into_iter().zip(BOUNDS.windows(2));
        let possible: Vec<Law> =
            laws.filter(|(_, ends)| ends[0] <= high && low < ends[1]).map(|own| own.0).collect();
        match possible[..] {
            [law] if low >= BOUNDS[0] => Ok(Self { law, fit: law.fit(points, dim), exponent }),
            _ => {
                let stall = (low < BOUNDS[0]).then_some("a stall");
                let open = stall.into_iter().chain(possible.into_iter().map(Law::name)).collect();
                Err(Undecided::Exponent { low, high, open })
            }
        }
    }
}
