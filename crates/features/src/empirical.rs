//! The empirical operator Σ̂ = N⁻¹ Σⱼ q(vⱼ)⁻¹ φⱼ ⊗ φⱼ, whose mean is Σ.

use std::ops::Range;

use rflab_core::dense::{Mat, MatRef, add_gram, add_product, column, mirror_lower};
use rflab_core::krylov::extreme_eigenvalues;
use rflab_core::require;
use rflab_core::{Threads, Wide};
use rflab_spectra::Penalty;
use rflab_spectra::operator::KernelOperator;

use crate::batch::{BATCH, Batch};
use crate::{Form, Result, Sample};

/// Σ̂, held in the modes of Σ as G = Σ^(−1/2) Σ̂ Σ^(−1/2), whose mean is the identity.
///
/// Pairs of cosine and sine couple no even mode with an odd one, so their G has two blocks. It is
/// the real part of the G of the complex features exp(iw·x).
#[derive(Clone, Debug)]
pub struct Empirical {
    pub(crate) eigenvalues: Vec<Wide>,
    pub(crate) blocks: Vec<(Range<usize>, Mat<f64>)>,
}

impl Empirical {
    /// The operator of given features. Pairs of cosine and sine must have no bias.
    pub fn of(operator: &KernelOperator, sample: &Sample) -> Result<Self> {
        let (features, count) = (&sample.features, sample.densities.len());
        let unbiased =
            || features.form() == Form::CosSin && features.biases().iter().all(|&bias| bias == 0.0);
        require(
            features.form() == Form::Phase || unbiased(),
            "the features must be those of (3.1) or (3.3)",
        )?;
        require(
            features.frequencies().ncols() == operator.basis().dim(),
            "the features have another dimension",
        )?;
        let positive = sample.densities.iter().all(|&density| density > 0.0);
        require(positive && count == features.biases().len(), "each feature needs a positive density")?;
        let mut sum = Accumulator::new(operator, features.form(), count);
        Batch::all(operator, sample).for_each(|batch| sum.add(batch));
        Ok(sum.finish())
    }

    /// G X.
    pub(crate) fn times(&self, x: MatRef<f64>) -> Mat<f64> {
        let mut result = Mat::zeros(x.nrows(), x.ncols());
        for (range, block) in &self.blocks {
            let (start, size) = (range.start, range.len());
            add_product(
                result.subrows_mut(start, size),
                1.0,
                block.as_ref(),
                x.subrows(start, size),
                Threads::One,
            );
        }
        result
    }

    /// ‖r(Σ)(Σ̂ − Σ)r(Σ)‖, the left side of (A.2), to three digits.
    pub fn deviation(&self, penalty: Penalty) -> Result<f64> {
        let roots: Vec<f64> = self.eigenvalues.iter().map(|&mu| penalty.share(mu).to_f64().sqrt()).collect();
        let mut deviate = |x: &[f64], y: &mut [f64]| {
            let scaled: Vec<f64> = x.iter().zip(&roots).map(|(x, root)| x * root).collect();
            let image = self.times(column(&scaled));
            for (i, image) in image.col_as_slice(0).iter().enumerate() {
                y[i] = roots[i] * (image - scaled[i]);
            }
        };
        let [smallest, largest] = extreme_eigenvalues(roots.len(), &mut deviate, 1e-3)?;
        Ok(largest.value.max(-smallest.value))
    }
}

/// Sums features into Σ̂, several batches at a time, since each product passes over all of Σ̂.
pub(crate) struct Accumulator {
    /// The lower triangle of Σ̂ so far.
    sum: Empirical,
    waiting: Mat<f64>,
    filled: usize,
    form: Form,
    even_size: usize,
    count: usize,
}

impl Accumulator {
    /// Expects `count` features in all.
    pub fn new(operator: &KernelOperator, form: Form, count: usize) -> Self {
        let (even_size, size) = (operator.basis().even_size(), operator.basis().size());
        let split = if form == Form::Phase { size } else { even_size };
        let ranges = [0..split, split..size].into_iter().filter(|range| !range.is_empty());
        let blocks = ranges.map(|range| (range.clone(), Mat::zeros(range.len(), range.len()))).collect();
        let eigenvalues = operator.eigenvalues().iter().map(|&mu| mu.into()).collect();
        let sum = Empirical { eigenvalues, blocks };
        Self { sum, waiting: Mat::zeros(count.min(5 * BATCH + 8), size), filled: 0, form, even_size, count }
    }

    pub fn add(&mut self, batch: Batch) {
        if self.filled + batch.members.len() > self.waiting.nrows() {
            self.flush();
        }
        batch.write_weighted(self.form, self.even_size, &mut self.waiting, self.filled);
        self.filled += batch.members.len();
    }

    fn flush(&mut self) {
        for (range, block) in &mut self.sum.blocks {
            let rows = self.waiting.submatrix(0, range.start, self.filled, range.len());
            add_gram(block.as_mut(), 1.0 / self.count as f64, rows, Threads::One);
        }
        self.filled = 0;
    }

    pub fn finish(mut self) -> Empirical {
        self.flush();
        for (range, block) in &mut self.sum.blocks {
            let scales: Vec<f64> =
                self.sum.eigenvalues[range.clone()].iter().map(|mu| mu.sqrt().to_f64().recip()).collect();
            scale_lower(block, &scales);
            mirror_lower(block.as_mut());
        }
        self.sum
    }
}

/// Replaces the lower triangle of A by that of D A D.
pub(crate) fn scale_lower(a: &mut Mat<f64>, diagonal: &[f64]) {
    for (j, right) in diagonal.iter().enumerate() {
        a.col_as_slice_mut(j)[j..]
            .iter_mut()
            .zip(&diagonal[j..])
            .for_each(|(entry, left)| *entry *= left * right);
    }
}
