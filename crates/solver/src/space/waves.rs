//! Random features: plane waves, or the tanh ridges of the plain method.

use rflab_core::Activation;
use rflab_core::elementary::{sin_cos, tanh};
use rflab_core::random::Stream;
use rflab_core::simd::vectorised;
use rflab_problem::geometry::{Bounds, Point, difference, dot};

use super::{Basis, Resolution, gather};
use crate::functional::Functional;
use crate::options::Plain;
use crate::sampling::{direction, lattice, strata};

/// The density of frequencies grows like (distance to the rim)^(1/this − 1). At 1 they are uniform, and the
/// fastest waves are fitted worst; at 2, which is Chebyshev's law, the middle of the band is thin.
const RIM_EXPONENT: f64 = 1.5;
/// The pairs of axes, each once.
const PAIRS: [(usize, usize); 6] = [(0, 0), (0, 1), (1, 1), (0, 2), (1, 2), (2, 2)];

/// The number of polynomials up to this degree.
pub fn polynomials(dim: usize, degree: usize) -> usize {
    (1..=dim).fold(1, |count, k| count * (degree + k) / k)
}

/// The least degree with at least this many polynomials.
pub fn degree_of(dim: usize, count: usize) -> usize {
    (1..).find(|&degree| polynomials(dim, degree) >= count).unwrap_or(1)
}

#[derive(Debug)]
pub struct Waves {
    dim: usize,
    bounds: Bounds,
    activation: Activation,
    /// Each frequency, with its bias.
    features: Vec<(Point, f64)>,
    /// Whether polynomials up to degree 2, the limit of slow waves, are included. Waves give them
    /// only by cancellation, which would cost a small patch its digits.
    quadratics: bool,
}

impl Waves {
    /// Frequencies in an ellipsoid that matches the bounds. Like the leverage, they favour its rim.
    pub fn stratified(dim: usize, bounds: Bounds, resolution: Resolution, stream: &mut Stream) -> Self {
        let (count, half) = ((polynomials(dim, resolution.degree) - 1).div_ceil(2), bounds.half_widths());
        let frequency = |(fraction, [turn, height, _]): (f64, Point)| {
            let length =
                resolution.band() * (1.0 - (1.0 - fraction).powf(RIM_EXPONENT)).powf(1.0 / dim as f64);
            let unit = direction(dim, turn / 2.0, height);
            (std::array::from_fn(|axis| if axis < dim { length * unit[axis] / half[axis] } else { 0.0 }), 0.0)
        };
        let features = strata(count, stream).zip(lattice(dim - 1, stream)).map(frequency).collect();
        Self { dim, bounds, activation: Activation::Fourier, features, quadratics: true }
    }

    /// Independent uniform frequencies. A ridge's bias puts it through a uniform point of the bounds.
    pub fn independent(
        dim: usize,
        bounds: Bounds,
        Plain { activation, count, band }: Plain,
        stream: &mut Stream,
    ) -> Self {
        let mut feature = || {
            let w: Point =
                std::array::from_fn(|axis| f64::from(axis < dim) * band * stream.between(-1.0, 1.0));
            (w, dot(w, bounds.half_widths().map(|half| stream.between(-half, half))))
        };
        let features = (0..count).map(|_| feature()).collect();
        Self { dim, bounds, activation, features, quadratics: false }
    }

    fn monomials(&self) -> usize {
        if self.quadratics { polynomials(self.dim, 2) } else { 0 }
    }

    fn fill_monomials(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        let (linear, quadratic) = columns.split_at_mut(self.dim + 1);
        let (center, half) = (self.bounds.center(), self.bounds.half_widths());
        for (i, Functional { x, row, .. }) in functionals.iter().enumerate() {
            let y = difference(*x, center);
            let first = |axis: usize| row.value * y[axis] + row.gradient[axis];
            linear[0][i] = row.value;
            for (axis, column) in linear[1..].iter_mut().enumerate() {
                column[i] = first(axis) / half[axis];
            }
            for (column, (a, b)) in quadratic.iter_mut().zip(PAIRS) {
                column[i] = (first(a) * y[b] + row.gradient[b] * y[a] + 2.0 * row.hessian[a][b])
                    / (half[a] * half[b]);
            }
        }
    }

    /// `TERMS` is the number of pairs of `DIM` axes.
    fn fill_features<const DIM: usize, const TERMS: usize>(
        &self,
        functionals: &[Functional],
        columns: &mut [&mut [f64]],
    ) {
        let (center, value) = (self.bounds.center(), gather(functionals, |functional| functional.row.value));
        let place: [_; DIM] =
            std::array::from_fn(|axis| gather(functionals, |functional| functional.x[axis] - center[axis]));
        let gradient: [_; DIM] =
            std::array::from_fn(|axis| gather(functionals, |functional| functional.row.gradient[axis]));
        let hessian: [_; TERMS] = std::array::from_fn(|k| {
            gather(functionals, |functional| functional.row.hessian[PAIRS[k].0][PAIRS[k].1])
        });
        let count = functionals.len();
        let [mut phase, mut first, mut second] = [(); 3].map(|()| vec![0.0; count]);
        let width = columns.len() / self.features.len();
        vectorised(
            #[inline(always)]
            || {
                for ((w, bias), columns) in self.features.iter().zip(columns.chunks_mut(width)) {
                    let linear: [f64; DIM] = std::array::from_fn(|axis| w[axis]);
                    let square = std::array::from_fn(|k| PAIRS[k])
                        .map(|(a, b)| w[a] * w[b] * if a == b { 1.0 } else { 2.0 });
                    combine(&mut phase, *bias, &place, linear);
                    combine(&mut first, 0.0, &gradient, linear);
                    combine(&mut second, 0.0, &hessian, square);
                    let (phase, value, first, second) =
                        (&phase[..count], &value[..count], &first[..count], &second[..count]);
                    if let [cosines, sines] = columns {
                        let (cosines, sines) = (&mut cosines[..count], &mut sines[..count]);
                        for i in 0..count {
                            let ((sin, cos), even) = (sin_cos(phase[i]), value[i] - second[i]);
                            (cosines[i], sines[i]) =
                                (even * cos - first[i] * sin, even * sin + first[i] * cos);
                        }
                    } else {
                        for (i, entry) in columns[0][..count].iter_mut().enumerate() {
                            let t = tanh(phase[i]);
                            *entry = value[i] * t + (1.0 - t * t) * (first[i] - 2.0 * t * second[i]);
                        }
                    }
                }
            },
        );
    }
}

/// sum = start + Σ factors[k] · terms[k].
#[inline(always)]
fn combine<const COUNT: usize>(
    sum: &mut [f64],
    start: f64,
    terms: &[Vec<f64>; COUNT],
    factors: [f64; COUNT],
) {
    let terms: [&[f64]; COUNT] = std::array::from_fn(|k| &terms[k][..sum.len()]);
    for (i, entry) in sum.iter_mut().enumerate() {
        let mut total = start;
        for k in 0..COUNT {
            total = factors[k].mul_add(terms[k][i], total);
        }
        *entry = total;
    }
}

impl Basis for Waves {
    fn columns(&self) -> usize {
        self.monomials() + self.features.len() * self.activation.columns()
    }

    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        let (monomials, features) = columns.split_at_mut(self.monomials());
        if self.quadratics {
            self.fill_monomials(functionals, monomials);
        }
        match self.dim {
            _ if self.features.is_empty() => {}
            1 => self.fill_features::<1, 1>(functionals, features),
            2 => self.fill_features::<2, 3>(functionals, features),
            _ => self.fill_features::<3, 6>(functionals, features),
        }
    }
}
