//! Which law of RFM's Table 1 some errors follow.
//!
//! ln error = a − c (nᵍ − 1)/g is fitted with g free, for n = N^(1/d). A law is named only if every g
//! that the data allow lies in that law's range.

use rflab_core::statistics::{Estimate, Fit, largest, mean, smallest};
use rflab_features::Law;
use rflab_features::rates::free_exponent;

/// Three parameters are fitted, also without the first or the last count, and one point must be to spare.
const LEAST_COUNTS: usize = 5;
/// Over a shorter range of n, a shift of n by a constant would pass for another law.
const LEAST_RANGE: f64 = 3.0;
/// A power law has g = 0 and an exponential g = 1. The super-exponential n ln n shows 1 + 1/ln n, which is
/// above 1.15 for every n that can be run. The gaps between the ranges name no law.
const ALGEBRAIC: (f64, f64) = (-0.3, 0.25);
const STRETCHED: (f64, f64) = (0.3, 0.75);
const EXPONENTIAL: (f64, f64) = (0.85, 1.12);
const SUPER: (f64, f64) = (1.15, f64::INFINITY);

/// The law that some errors follow.
#[derive(Clone, Debug)]
pub struct Trend {
    /// The law, as a function of the number of features.
    pub law: Law,
    /// Its b and c.
    pub fit: Fit,
    /// The free exponent g, over the resamples of the seeds and over three windows of the counts.
    pub exponent: Estimate,
}

/// Why no law is named.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Undecided {
    /// The counts are too few, or too close.
    #[error("it takes {LEAST_COUNTS} counts, of which the largest is {0} times the least or more")]
    Range(f64),
    /// The errors do not fall.
    #[error("the errors do not fall from each count to the next")]
    NoFall,
    /// The exponent's interval lies in no law's range.
    #[error(
        "in exp(-c n^g), with n = N^(1/d), they allow g from {0:.2} to {1:.2}, where 0 is algebraic and 1 \
         exponential"
    )]
    Exponent(f64, f64),
}

impl Trend {
    /// Takes ascending counts, and for each seed the natural logarithm of the error at each count.
    pub fn new(counts: &[usize], seeds: &[Vec<f64>], dim: usize) -> Result<Self, Undecided> {
        let (size, range) = (counts.len(), LEAST_RANGE.powi(dim as i32));
        if size < LEAST_COUNTS || (counts[size - 1] as f64) < range * counts[0] as f64 {
            return Err(Undecided::Range(range));
        }
        let means = |seeds: &[&Vec<f64>]| -> Vec<(f64, f64)> {
            let at = |i: usize| mean(&seeds.iter().map(|seed| seed[i]).collect::<Vec<_>>());
            (0..size).map(|i| (counts[i] as f64, at(i))).collect()
        };
        let points = means(&seeds.iter().collect::<Vec<_>>());
        if !points.is_sorted_by(|a, b| a.1 > b.1) {
            return Err(Undecided::NoFall);
        }
        let outer = size.div_ceil(5);
        let windows = [0..size, outer..size, 0..size - outer].map(|window| {
            Estimate::bootstrap(seeds, |seeds| dim as f64 * free_exponent(&means(seeds)[window.clone()]))
        });
        let (low, high) = (smallest(windows.map(|own| own.low)), largest(windows.map(|own| own.high)));
        let exponent = Estimate { value: windows[0].value, low, high };
        let laws = [
            (Law::Algebraic, ALGEBRAIC),
            (Law::Stretched(exponent.value), STRETCHED),
            (Law::Exponential, EXPONENTIAL),
            (Law::Super, SUPER),
        ];
        let found = laws.into_iter().find(|(_, range)| range.0 <= low && high <= range.1);
        let (law, _) = found.ok_or(Undecided::Exponent(low, high))?;
        Ok(Self { law, fit: law.fit(points, dim), exponent })
    }
}
