//! The widths of a product kernel's ball, counted where they are too many to list.
//!
//! −ln of a width is a sum over the axes, so its histogram is the d-fold convolution of that in d = 1.

use std::ops::RangeInclusive;

use rflab_features::{Modes, rates};
use rflab_lab::prelude::*;
use rflab_spectra::{Kernel, Measure};

use crate::studies::polynomial_count;

/// The total degrees at which the power is fitted.
const DEGREES: RangeInclusive<usize> = 10..=40;
/// The modes in d = 1. The last must lie below every product of the highest degree.
const LINE_MODES: usize = 44;
/// The histogram's step in ln width. Each axis is rounded by at most half of it.
const STEP: f64 = 0.02;

/// The widths of one measure in d = 1.
pub struct Line {
    pub measure: Measure,
    /// −ln of each over the first, in steps.
    bins: Vec<usize>,
}

impl Line {
    pub fn new(measure: Measure) -> Result<Self> {
        ensure!(measure.is_product(), "a measure must be Gaussian or uniform, unlike: {measure}");
        let widths = Modes::precise(&Kernel::new(measure, 1, 1.0)?, LINE_MODES)?.widths();
        let bins = widths.iter().map(|&width| ((widths[0] / width).ln() / STEP).round() as usize).collect();
        Ok(Self { measure, bins })
    }
}

pub struct Widths {
    dim: usize,
    /// Entry k counts the widths that are at least exp(−k `STEP`) times the first.
    counts: Vec<f64>,
}

impl Widths {
    pub fn new(Line { measure, bins }: &Line, dim: usize) -> Result<Self> {
        // Convolution commutes with running sums, so start from those of a single width in bin 0.
        let mut counts = vec![1.0; bins[bins.len() - 1] + 1];
        for _ in 0..dim {
            let mut next = vec![0.0; counts.len()];
            for &bin in bins {
                next[bin..].iter_mut().zip(&counts).for_each(|(sum, count)| *sum += count);
            }
            counts = next;
        }
        let reaches = counts[counts.len() - 1] > polynomial_count(*DEGREES.end(), dim);
        ensure!(reaches, "the widths cannot be counted to degree {} for: {measure}", DEGREES.end());
        Ok(Self { dim, counts })
    }

    /// ln of the width for spaces of this dimension, over the first.
    fn ln_width(&self, size: f64) -> f64 {
        -STEP * self.counts.partition_point(|&count| count <= size) as f64
    }

    /// Whether a width that was listed, given by the same logarithm, is the counted one up to the rounding.
    pub fn agrees(&self, size: usize, ln_width: f64) -> bool {
        (self.ln_width(size as f64) - ln_width).abs() <= self.dim as f64 * STEP / 2.0
    }

    /// The least dimension of a space whose error is under this part of the first width.
    pub fn unknowns(&self, goal: f64) -> f64 {
        self.counts[((-goal.ln() / STEP) as usize).min(self.counts.len() - 1)]
    }

    /// γd in ln width = a − c M^γ ln M.
    pub fn power(&self) -> f64 {
        power(self.dim, |size| self.ln_width(size))
    }
}

/// What the fit in `dim` dimensions gives for the law of `other` dimensions.
pub fn power_of_law(dim: usize, other: usize) -> f64 {
    power(dim, |size| -size.powf(1.0 / other as f64) * size.ln())
}

fn power(dim: usize, ln_width: impl Fn(f64) -> f64) -> f64 {
    let sizes = DEGREES.map(|degree| polynomial_count(degree, dim));
    dim as f64 * rates::free_exponent_with_logarithm(&sizes.map(|size| (size, ln_width(size))).collect_vec())
}
