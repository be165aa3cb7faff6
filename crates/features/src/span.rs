//! Least squares in L² from the span of Fourier features, as doubles can find it.

use std::sync::Arc;

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef, PivotedQr, Svd, add_product, product};
use rflab_core::require;
use rflab_core::statistics::largest;
use rflab_spectra::operator::LegendreBasis;

use crate::{Ball, Features, Form, Polynomials, Result};

/// The functions that a truncated SVD of the features keeps.
///
/// The exact span is far larger: its other directions need coefficients beyond the reach of doubles.
#[derive(Clone, Debug)]
pub struct Span {
    basis: LegendreBasis,
    /// Orthonormal columns of Legendre coefficients.
    vectors: Arc<Mat<f64>>,
}

impl Span {
    /// The span on (−`radius`, `radius`)ᵈ, without the singular values under `cut_off` times the largest.
    pub fn new(features: &Features, radius: f64, cut_off: f64) -> Result<Self> {
        let (frequencies, biases) = (features.frequencies(), features.biases());
        require(features.form() != Form::Tanh && !biases.is_empty(), "a span needs some Fourier features")?;
        let fastest = radius * largest(frequencies.row_iter().map(|w| w.norm_l2()));
        let basis = LegendreBasis::new(frequencies.ncols(), Self::degree(fastest), radius);
        let (mut waves, even, size) = (basis.waves(frequencies), basis.even_size(), basis.size());
        // A pair spans its cosine and its sine, whatever the bias, so the parities are factored apart.
        let split = if features.form() == Form::Phase { size } else { even };
        if features.form() == Form::Phase {
            for (mut wave, bias) in waves.row_iter_mut().zip(biases) {
                (0..size).for_each(|j| wave[j] *= if j < even { bias.cos() } else { -bias.sin() });
            }
        }
        let mut parts = Vec::new();
        for range in [0..split, split..size].into_iter().filter(|range| !range.is_empty()) {
            let mut rows = waves.subcols(range.start, range.len()).to_owned();
            // The left singular vectors are not needed, so many features are first reduced to a triangle.
            if rows.nrows() > rows.ncols() {
                rows = PivotedQr::new(rows, Threads::One)?.r_in_original_order();
            }
            parts.push((range.start, Svd::new(rows.as_ref())?));
        }
        let least = cut_off * largest(parts.iter().map(|(_, svd)| svd.values[0]));
        let rank = |svd: &Svd| svd.values.partition_point(|&value| value > least);
        let (mut vectors, mut filled) = (Mat::zeros(size, parts.iter().map(|part| rank(&part.1)).sum()), 0);
        for (start, svd) in &parts {
            let kept = svd.right.subcols(0, rank(svd));
            vectors.submatrix_mut(*start, filled, kept.nrows(), kept.ncols()).copy_from(kept);
            filled += kept.ncols();
        }
        Ok(Self { basis, vectors: vectors.into() })
    }

    /// The degree that holds every wave with R|w| up to `fastest` to rounding.
    pub fn degree(fastest: f64) -> usize {
        (fastest + 10.0 * fastest.cbrt() + 8.0) as usize
    }

    /// The number of functions that are kept: the numerical rank.
    pub fn rank(&self) -> usize {
        self.vectors.ncols()
    }

    /// What the L² projection leaves of a ball of polynomials, to about 1e-15 of its radius.
    ///
    /// # Panics
    ///
    /// If the targets are no polynomials of `space`.
    pub fn errors<'a>(&self, space: &Polynomials, targets: &Ball<'a>) -> Result<Ball<'a>> {
        require(space.axis.degree() >= self.basis.degree(), "the polynomials cannot hold the features")?;
        let (places, vectors) = (space.places(&self.basis), self.vectors.clone());
        let leave = move |arrays: MatRef<f64>| {
            let mut inside = Mat::from_fn(places.len(), arrays.ncols(), |i, j| arrays[(places[i], j)]);
            let along = product(vectors.transpose(), inside.as_ref(), Threads::One);
            add_product(inside.as_mut(), -1.0, Mat::as_ref(&vectors), along.as_ref(), Threads::One);
            let mut rest = arrays.to_owned();
            places.iter().enumerate().for_each(|(i, &place)| rest.row_mut(place).copy_from(inside.row(i)));
            rest
        };
        Ok(targets.then(space.size(), leave.clone(), leave))
    }
}
