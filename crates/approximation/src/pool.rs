//! Tanh features, sampled by their leverage.
//!
//! RFM's density (2.6) suits any features: ℓ(v) = ⟨φᵥ, (Σ + λ)⁻¹ φᵥ⟩, with Σ the mean of φᵥ ⊗ φᵥ in L². For
//! tanh, Σ has no closed form. So many candidates stand in for the measure, and a Gauss rule for L². If A has a
//! weighted candidate in each row and A = U S Vᵀ, then Σ ≈ AᵀA, and candidate j has the chance
//! Σᵢ Uⱼᵢ² sᵢ²/(sᵢ² + λ), over the effective dimension.
//!
//! Plain candidates would lack the rare steep features that leverage favours. They are drawn from the Fourier
//! features' leverage density q, and weighted by 1/q.

use rflab_core::dense::{Mat, Svd};
use rflab_core::quadrature::Rule;
use rflab_core::random::Stream;
use rflab_features::{Features, Form, Sample};

use crate::Result;
use crate::sampling::penalty;

/// Candidates for each feature that is drawn, and the least and the most of them. Two seeds then share few.
const CANDIDATES: (usize, [usize; 2]) = (32, [2048, 16384]);
/// The largest effective dimension. The time grows like its square, and is a few seconds here.
const MOST_DIMENSION: f64 = 200.0;
/// Nodes for each effective dimension, and the least number of them.
const NODES: (f64, f64) = (4.0, 64.0);

#[derive(Clone, Debug)]
pub(crate) struct Pool {
    candidates: Features,
    /// Each candidate's share of the effective dimension.
    leverages: Vec<f64>,
    pub effective_dimension: f64,
}

impl Pool {
    /// The number of candidates for draws of `count` features.
    pub fn size(count: usize) -> usize {
        (CANDIDATES.0 * count).clamp(CANDIDATES.1[0], CANDIDATES.1[1])
    }

    /// For the cube of this radius, and this effective dimension if it can be had.
    pub fn new(Sample { features, densities }: Sample, radius: f64, dimension: f64) -> Result<Self> {
        let (dim, dimension) = (features.frequencies().ncols(), dimension.min(MOST_DIMENSION));
        let side = (NODES.0 * dimension).max(NODES.1).powf(1.0 / dim as f64).ceil() as usize;
        let (rule, nodes) = (Rule::gauss(side), side.pow(dim as u32));
        let along = |node: usize, axis: usize| node / side.pow(axis as u32) % side;
        let points = Mat::from_fn(nodes, dim, |node, axis| radius * rule.nodes[along(node, axis)]);
        let weight = |node: usize| (0..dim).map(|axis| rule.weights[along(node, axis)]).product();
        let weights: Vec<f64> = (0..nodes).map(weight).collect();
        let values = features.at(points.as_ref()).values();
        let entry = |j: usize, node: usize| values[(node, j)] * (weights[node] / densities[j]).sqrt();
        let svd = Svd::new(Mat::from_fn(densities.len(), nodes, entry).as_ref())?;

        let eigenvalues: Vec<f64> = svd.values.iter().map(|value| (value / svd.values[0]).powi(2)).collect();
        let (penalty, mut leverages) = (penalty(&eigenvalues, dimension)?, vec![0.0; densities.len()]);
        for (vector, &eigenvalue) in svd.left.col_iter().zip(&eigenvalues) {
            let share = penalty.share(eigenvalue.into()).to_f64();
            leverages.iter_mut().zip(vector.iter()).for_each(|(sum, entry)| *sum += share * entry * entry);
        }
        Ok(Self { candidates: features, effective_dimension: leverages.iter().sum(), leverages })
    }

    /// Draws without replacement: each candidate waits an exponential time, at the rate of its leverage.
    pub fn draw(&self, count: usize, stream: &mut Stream) -> Features {
        let wait = |leverage: &f64| -(-stream.uniform()).ln_1p() / leverage;
        let waits: Vec<f64> = self.leverages.iter().map(wait).collect();
        let mut order: Vec<usize> = (0..waits.len()).collect();
        order.sort_by(|&a, &b| waits[a].total_cmp(&waits[b]));
        let (frequencies, biases) = (self.candidates.frequencies(), self.candidates.biases());
        let chosen = Mat::from_fn(count, frequencies.ncols(), |j, axis| frequencies[(order[j], axis)]);
        Features::new(Form::Tanh, chosen, order[..count].iter().map(|&j| biases[j]).collect())
    }
}
