//! The Gaussian kernel on an interval, whose eigenvalues fall faster than any exponential.
//!
//! The kernel is entire, so Nyström's method on the Gauss rule of the measure ν itself converges with a few
//! more nodes than eigenvalues, whatever the density. The rule comes from Stieltjes' procedure in doubles:
//! rounding a node or a weight changes each eigenvalue by a small part of itself. Only the matrix and its
//! elimination need as many bits as the last eigenvalue is small.

use std::f64::consts::LOG2_E;

use rflab_core::dense::{Mat, eigenvalues as symmetric_eigenvalues};
use rflab_core::precise::{Elementary, Fixed, LANES, Precision, SingularValues, singular_values};
use rflab_core::quadrature::Rule;
use rflab_core::require;
use rflab_core::simd::dot;
use rflab_core::{Threads, Wide};

use super::line::Line;
use super::partition::Partition;
use super::polynomials::{SLIVER, split, with_chebyshev_edges};
use super::{Confirmed, Operator, confirmed};
use crate::Error;

/// Nodes for each length scale of the side. The kernel's spectrum reaches rounding at the frequency 8.6/L,
/// and N nodes integrate the frequency 4N/width.
const NODES_PER_LENGTH: f64 = 2.2;
/// Bits beyond those of the last eigenvalue's size: 50 for its digits, and the rest for the elimination.
const GUARD_BITS: f64 = 72.0;
/// The most that the cube of the nodes times the square of the bits may be: about a minute's work.
const MOST_WORK: f64 = 4e15;

/// The recurrence x pₖ = βₖ pₖ₋₁ + αₖ pₖ + βₖ₊₁ pₖ₊₁ of a measure's orthonormal polynomials, with β₀ = 0.
struct Jacobi {
    alphas: Vec<f64>,
    betas: Vec<f64>,
}

impl Jacobi {
    fn new(measure: &Rule, size: usize) -> Self {
        let mut present: Vec<f64> = measure.weights.iter().map(|weight| weight.sqrt()).collect();
        let (mut before, mut jacobi) =
            (vec![0.0; present.len()], Self { alphas: Vec::new(), betas: vec![0.0] });
        for k in 0..size {
            for ((next, value), x) in before.iter_mut().zip(&present).zip(&measure.nodes) {
                *next = x * value - jacobi.betas[k] * *next;
            }
            let alpha = dot(&before, &present);
            before.iter_mut().zip(&present).for_each(|(next, value)| *next -= alpha * value);
            let beta = dot(&before, &before).sqrt();
            before.iter_mut().for_each(|next| *next /= beta);
            std::mem::swap(&mut before, &mut present);
            jacobi.alphas.push(alpha);
            jacobi.betas.push(beta);
        }
        jacobi
    }

    /// A better node, and the square root of its weight, from the twisted factorisation of J − node. That
    /// keeps the relative accuracy of a tiny weight, which a dense eigenvector would lose.
    fn node(&self, node: f64) -> (f64, f64) {
        let (Self { alphas, betas }, size) = (self, self.alphas.len());
        let nonzero = |pivot: f64| if pivot == 0.0 { 1e-30 * betas[1] } else { pivot };
        let (mut down, mut up) = (vec![f64::INFINITY; size + 1], vec![f64::INFINITY; size + 1]);
        for (k, l) in (0..size).zip((0..size).rev()) {
            down[k + 1] = nonzero(alphas[k] - node - betas[k].powi(2) / down[k]);
            up[l] = nonzero(alphas[l] - node - betas[l + 1].powi(2) / up[l + 1]);
        }
        let residual = |k: usize| down[k + 1] + up[k] - (alphas[k] - node);
        let twist = (0..size).min_by(|&a, &b| residual(a).abs().total_cmp(&residual(b).abs())).unwrap_or(0);
        let mut vector = vec![1.0; size];
        (0..twist).rev().for_each(|k| vector[k] = -betas[k + 1] * vector[k + 1] / down[k + 1]);
        (twist + 1..size).for_each(|k| vector[k] = -betas[k] * vector[k - 1] / up[k]);
        let square = dot(&vector, &vector);
        (node + residual(twist) / square, vector[0].abs() / square.sqrt())
    }

    /// The Gauss rule: each node, with the square root of its weight.
    fn rule(&self) -> Result<Vec<(f64, f64)>, Error> {
        let size = self.alphas.len();
        let matrix = Mat::from_fn(size, size, |i, j| match i.wrapping_sub(j) {
            0 => self.alphas[i],
            1 => self.betas[i],
            _ => 0.0,
        });
        Ok(symmetric_eigenvalues(matrix.as_ref())?
            .into_iter()
            .map(|node| self.node(self.node(node).0))
            .collect())
    }

    /// About log₂(1/μ) for the last eigenvalue: for a narrow measure, μₖ₊₁ ≈ (β₁ ⋯ βₖ)²/k!.
    fn bits_of(&self, count: usize) -> f64 {
        let product: f64 = (1..count).map(|k| (k as f64 / self.betas[k].powi(2)).ln().max(0.0)).sum();
        LOG2_E * (product + (2.0 * self.betas[count].powi(2)).min(count as f64 / 2.0))
    }
}

/// The eigenvalues of √(wᵢ wⱼ) exp(−(xᵢ − xⱼ)²/2).
fn nystrom(rule: &[(f64, f64)], precision: Precision, threads: Threads) -> SingularValues {
    // Fixed point wants differences under 1, so the nodes are halved a few times.
    let halvings = Wide::from(rule[0].0 - rule[rule.len() - 1].0).exponent().max(1);
    let elementary = Elementary::new(precision, 2 * halvings as usize - 1);
    let working = elementary.working();
    let pairs: Vec<[usize; 2]> = (0..rule.len()).flat_map(|i| (0..=i).map(move |j| [i, j])).collect();
    let triangle = threads.map(pairs.len().div_ceil(LANES), |block| {
        let own = || pairs[block * LANES..].iter().take(LANES);
        let [x, y] = [0, 1]
            .map(|side| Fixed::new(own().map(|pair| Wide::new(rule[pair[side]].0, -halvings)), working));
        let [a, b] = [0, 1].map(|side| Fixed::new(own().map(|pair| rule[pair[side]].1.into()), working));
        let difference = x - &y;
        precision.mul(&working.mul(&a, &b), &elementary.exp(&-&working.mul(&difference, &difference)))
    });
    let entry = |i: usize, j: usize| {
        let place = i.max(j) * (i.max(j) + 1) / 2 + i.min(j);
        (&triangle[place / LANES], place % LANES)
    };
    let column = |j: usize| {
        let block = |first: usize| Fixed::gather((first..rule.len().min(first + LANES)).map(|i| entry(i, j)));
        (0..rule.len()).step_by(LANES).map(block).collect()
    };
    singular_values((0..rule.len()).map(column).collect(), precision, threads)
}

pub fn eigenvalues(
    operator: Operator,
    line: &Line,
    level: usize,
    count: usize,
    threads: Threads,
) -> Result<Vec<Confirmed>, Error> {
    let (length, whole) = (operator.length, operator.sides[0].1 - operator.sides[0].0);
    let size =
        count + ((8.0 + NODES_PER_LENGTH * whole / length) * libm::pow(1.3, level as f64)).ceil() as usize;
    // A panel's rule integrates the density times the square of a polynomial with 5 zeros in it.
    let refine = |partition: &Partition| {
        let edges = with_chebyshev_edges(&partition.edges, size.div_ceil(5));
        split(&edges, |place| if edges[place + 1] - edges[place] > SLIVER * whole { 1 << level } else { 1 })
    };
    let mut measure = line.mesh(refine)?.measure;
    let centre = measure.integrate(|x| x);
    measure.nodes.iter_mut().for_each(|x| *x = (*x - centre) / length);

    let jacobi = Jacobi::new(&measure, size);
    let (rule, mut bits) = (jacobi.rule()?, GUARD_BITS + jacobi.bits_of(count));
    loop {
        require(
            (size as f64).powi(3) * bits * bits <= MOST_WORK && bits <= 20_000.0,
            format_args!(
                "{count} eigenvalues need {size} nodes with {bits:.0} bits, which is past the limit; lower the count"
            ),
        )?;
        let spectrum = nystrom(&rule, Precision::bits(bits as usize), threads);
        if spectrum.digits(count - 1) >= 13 {
            let known = |&value: &Wide| confirmed(value, (spectrum.noise / value).to_f64());
            return Ok(spectrum.values[..count].iter().map(known).collect());
        }
        bits *= 1.4;
    }
}
