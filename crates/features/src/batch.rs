//! A few features at a time, expanded in the modes of Σ.

use std::f64::consts::SQRT_2;

use rflab_core::dense::Mat;
use rflab_spectra::operator::KernelOperator;

use crate::{Form, Sample};

/// How many waves are expanded at a time: few enough to stay in the cache.
pub const BATCH: usize = 96;

/// A feature of a batch.
pub struct Member {
    /// The row of its frequency.
    pub row: usize,
    pub bias: f64,
    pub density: f64,
}

/// Frequencies with the modes of their waves, and the features that are made from some of them.
pub struct Batch {
    pub frequencies: Mat<f64>,
    pub waves: Mat<f64>,
    pub members: Vec<Member>,
}

impl Batch {
    /// All the features of a sample, in order.
    pub fn all(operator: &KernelOperator, sample: &Sample) -> impl Iterator<Item = Self> {
        let Sample { features, densities } = sample;
        (0..densities.len()).step_by(BATCH).map(move |start| {
            let count = BATCH.min(densities.len() - start);
            let frequencies = features.frequencies().subrows(start, count).to_owned();
            let member =
                |row| Member { row, bias: features.biases()[start + row], density: densities[start + row] };
            let waves = operator.wave_modes(frequencies.as_ref());
            Self { frequencies, waves, members: (0..count).map(member).collect() }
        })
    }

    /// Writes the modes of each q^(−1/2) φ into a row, from `first_row` on. For a pair, the
    /// `even_size` first modes are those of the cosine, and the others those of the sine.
    pub fn write_weighted(&self, form: Form, even_size: usize, rows: &mut Mat<f64>, first_row: usize) {
        let factors = |part: fn(f64) -> f64| -> Vec<(usize, f64)> {
            let factor = |bias: f64| if form == Form::Phase { SQRT_2 * part(bias) } else { 1.0 };
            self.members.iter().map(|each| (each.row, factor(each.bias) / each.density.sqrt())).collect()
        };
        let (even, odd) = (factors(f64::cos), factors(|bias| -bias.sin()));
        for mode in 0..self.waves.ncols() {
            let (factors, wave) =
                (if mode < even_size { &even } else { &odd }, self.waves.col_as_slice(mode));
            for (entry, &(row, factor)) in rows.col_as_slice_mut(mode)[first_row..].iter_mut().zip(factors) {
                *entry = factor * wave[row];
            }
        }
    }
}
