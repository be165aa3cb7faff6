//! The laws from which frequencies are drawn, and how they are learnt from a fit.

use rflab_core::dense::{Mat, Svd};
use rflab_core::random::Stream;
use rflab_formula::MAX_DIM;

use super::features::{Fit, Frequency};
use super::system::{Spread, System};
use crate::norms::norm;

/// The points at which a fit's derivatives are sampled. A few for each dimension suffice.
const SAMPLES: usize = 100;

/// Each gives frequencies whose root mean square length is 1.
#[derive(Clone)]
pub enum Law {
    Isotropic,
    /// Gaussian, as this matrix times a standard normal vector. With the covariance of ∇u, it suits a function of a few
    /// directions.
    Stretched(Mat<f64>),
    /// In one coordinate, for a sum of functions of one.
    Axes,
    /// In two coordinates, for a sum of functions of two: each pair, with its share.
    Pairs(Vec<([usize; 2], f64)>),
}

impl Law {
    /// All pairs alike.
    pub fn pairs(dim: usize) -> Self {
        Self::Pairs((0..dim).flat_map(|i| (0..i).map(move |j| ([i, j], 1.0))).collect())
    }

    pub fn draw(&self, dim: usize, count: usize, band: f64, stream: &mut Stream) -> Vec<Frequency> {
        let (offset, mut shares) = (stream.uniform(), Vec::new());
        if let Self::Pairs(pairs) = self {
            shares.extend(pairs.iter().scan(0.0, |sum, own| {
                *sum += own.1;
                Some(*sum)
            }));
        }
        let frequency = |number: usize| {
            let mut w = [0.0; MAX_DIM];
            let mut spread = |axes: &[usize]| {
                axes.iter().for_each(|&i| w[i] = stream.normal() / (axes.len() as f64).sqrt())
            };
            match self {
                Self::Isotropic => spread(&Vec::from_iter(0..dim)),
                Self::Axes => spread(&[number % dim]),
                Self::Pairs(pairs) => {
                    let level = (number as f64 + offset) / count as f64 * shares[shares.len() - 1];
                    spread(&pairs[shares.partition_point(|&own| own < level).min(pairs.len() - 1)].0)
                }
                Self::Stretched(root) => {
                    for direction in root.col_iter() {
                        let length = stream.normal();
                        w.iter_mut().zip(direction.iter()).for_each(|(own, entry)| *own += length * entry);
                    }
                }
            }
            w.map(|own| band * own)
        };
        (0..count).map(frequency).collect()
    }

    /// The law of this kind that suits a fit. One that has nothing to learn stays as it is.
    pub fn learnt(&self, system: &System, fit: &Fit, stream: &mut Stream) -> Self {
        let (dim, sites) = (system.dim(), system.draw(SAMPLES, true, Spread::Uniform, stream));
        let learnt = match self {
            Self::Isotropic | Self::Axes => None,
            Self::Stretched(_) => {
                let gradients: Vec<_> = sites.iter().map(|site| fit.derivatives(&site.x, &mut [])).collect();
                Svd::new(Mat::from_fn(SAMPLES, dim, |k, i| gradients[k][i]).as_ref()).ok().and_then(|svd| {
                    let size = Some(norm(svd.values.iter().copied())).filter(|own| own.is_normal())?;
                    Some(Self::Stretched(Mat::from_fn(dim, dim, |i, j| {
                        svd.right[(i, j)] * svd.values[j] / size
                    })))
                })
            }
            Self::Pairs(pairs) => {
                let mut sizes = vec![0.0f64; dim * dim];
                for site in &sites {
                    let mut mixed = vec![0.0; dim * dim];
                    fit.derivatives(&site.x, &mut mixed);
                    sizes.iter_mut().zip(mixed).for_each(|(size, own)| *size = size.hypot(own));
                }
                let pairs = pairs.iter().map(|&([i, j], _)| ([i, j], sizes[i * dim + j]));
                norm(sizes.iter().copied()).is_normal().then(|| Self::Pairs(pairs.collect()))
            }
        };
        learnt.unwrap_or_else(|| self.clone())
    }
}
