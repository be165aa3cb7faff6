//! Every singular value of a feature matrix, with the precision chosen automatically.

use std::f64::consts::{FRAC_PI_2, LOG2_10};

use rflab_core::precise::{self, LANES, Precision};
use rflab_core::progress::{Stage, time_is_up};
use rflab_core::statistics::{largest, mean};
use rflab_core::{Threads, Wide};

use super::predictors::ellipse_parameter;
use super::{Activation, FeatureMatrix};
use crate::geometry::{Bounds, dot};

/// The most columns that a matrix may have.
pub const MAX_COLUMNS: usize = 5000;
/// The most rows that a matrix may have.
pub const MAX_ROWS: usize = 100_000;
const MAX_BYTES: f64 = 4e9;
/// Rows × columns × their minimum × p (p + 600), at p bits; the 600 is for moving the limbs through
/// memory. This is some ten minutes on one thread.
const MAX_WORK: f64 = 4e16;
const MAX_BITS: usize = 60_000;
/// The bits that rounding in the elimination takes.
const GUARD_BITS: f64 = 20.0;

/// A matrix that is past the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a matrix of {rows} rows and {columns} columns at about {bits} bits is past the limit of {MAX_ROWS} \
     rows, {MAX_COLUMNS} columns, {MAX_BITS} bits, 4 GB and ten minutes of work; use fewer features or \
     points"
)]
pub struct TooLarge {
    rows: usize,
    columns: usize,
    bits: usize,
}

/// The singular values of a matrix, as many as its shorter side.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    /// Descending.
    pub values: Vec<Wide>,
    /// The correct digits of each: those asked for, unless a limit stopped the precision from rising.
    pub digits: Vec<usize>,
    /// The values from this index on are exactly zero.
    pub rank: usize,
    /// The precision that was used.
    pub bits: usize,
}

impl FeatureMatrix<'_> {
    /// Every singular value, however small, to this many digits (13 at most). If [`time_is_up`], the
    /// smaller ones have fewer digits, or none.
    pub fn singular_values(&self, digits: usize, threads: Threads) -> Result<Spectrum, TooLarge> {
        let (count, digits) = (self.rows().min(self.columns()), digits.min(13));
        let margin = GUARD_BITS + (digits + 1) as f64 * LOG2_10;
        let mut precision = self.within_limits(self.expected_range(count) + margin)?;
        let (mut rank, mut rank_is_known, mut last_found) = (count, false, None);
        let (stage, mut earlier) = (Stage::new("singular values", count), None);
        loop {
            let Some((columns, scale)) = self.entries(precision, threads, time_is_up) else {
                let (values, digits) = (vec![Wide::ZERO; count], vec![0; count]);
                return Ok(earlier.unwrap_or(Spectrum { values, digits, rank, bits: precision.get() }));
            };
            let found = precise::singular_values(columns, precision, threads);
            // A digit to spare keeps the rounding of the last printed one right.
            let resolved =
                (0..count).take_while(|&index| found.digits(index) >= (digits + 1).min(13)).count();
            stage.advance(resolved.saturating_sub(last_found.unwrap_or(0)));
            if resolved < rank
                && !time_is_up()
                && !rank_is_known
                && (last_found == Some(resolved) || !self.dependences().is_empty())
            {
                (rank, rank_is_known) = (self.rank(threads).max(resolved), true);
            }
            // The bits needed grow a little faster than the index. If every value showed, they are known.
            let bits = precision.get() as f64;
            let wanted = match found
                .values
                .get(rank.saturating_sub(1))
                .filter(|_| found.digits(rank.saturating_sub(1)) > 0)
            {
                Some(_) => bits + margin - GUARD_BITS,
                None if last_found == Some(resolved) => 2.0 * bits,
                None => bits * (1.2 * rank as f64 / resolved.max(1) as f64).min(4.0),
            };
            let value = |index: usize| {
                found.values.get(index).filter(|_| index < rank).map_or(Wide::ZERO, |&v| v * scale)
            };
            let right = |index: usize| {
                if index < resolved || index >= rank { digits } else { found.digits(index).saturating_sub(1) }
            };
            let (values, digits) = (0..count).map(|index| (value(index), right(index))).unzip();
            let spectrum = Spectrum { values, digits, rank, bits: precision.get() };
            match self.within_limits(wanted) {
                Ok(higher) if resolved < rank && !time_is_up() => {
                    (precision, last_found, earlier) = (higher, Some(resolved), Some(spectrum));
                }
                // A pass that was cut short may know less than the one before.
                _ => return Ok(earlier.filter(|_| Some(resolved) < last_found).unwrap_or(spectrum)),
            }
        }
    }

    fn within_limits(&self, bits: f64) -> Result<Precision, TooLarge> {
        let (rows, columns) = (self.rows(), self.columns());
        let precision = Precision::bits(bits.min(1e9) as usize);
        let (entries, bits) = ((rows.next_multiple_of(LANES) * columns) as f64, precision.get());
        let work = entries * rows.min(columns).max(100) as f64 * bits as f64 * (bits as f64 + 600.0);
        let fits = rows <= MAX_ROWS && columns <= MAX_COLUMNS && bits <= MAX_BITS;
        // The elimination keeps each entry as a double too.
        if fits && entries * (precision.bytes() + size_of::<f64>()) as f64 <= MAX_BYTES && work <= MAX_WORK {
            Ok(precision)
        } else {
            Err(TooLarge { rows, columns, bits })
        }
    }

    /// A guess of log₂(σ₁/σ_count). The features resemble polynomials up to some degree, and each
    /// degree costs what the next term of their Chebyshev series falls by.
    fn expected_range(&self, count: usize) -> f64 {
        let dim = self.at.dim;
        let polynomials = |degree: usize| (1..=dim).fold(1, |product, i| product * (degree + i) / i);
        let degree = (0..).find(|&degree| polynomials(degree) >= count).unwrap_or(0) as f64;
        let bounds = Bounds::around(self.at.sites.iter().map(|site| site.x));
        let reaches = self
            .ridges
            .iter()
            .map(|&(k, bias)| (dot(k.map(f64::abs), bounds.half_widths()), dot(k, bounds.center()) + bias));
        let range: f64 = match self.activation {
            Activation::Fourier => {
                let band = largest(reaches.map(|(reach, _)| reach)) / dim as f64;
                (1..=degree as usize).map(|p| (4.0 * p as f64 / band).log2()).sum::<f64>().max(0.0)
                    + 0.9 * degree
            }
            Activation::Tanh => {
                let steps: Vec<f64> = (reaches.filter(|&(reach, _)| reach > 0.0))
                    .map(|(reach, middle)| ellipse_parameter(middle / reach, FRAC_PI_2 / reach).log2())
                    .collect();
                degree * (mean(&steps) + 0.3 + 0.7 * (dim - 1) as f64)
            }
        };
        if range.is_finite() { range } else { 0.0 }
    }
}
