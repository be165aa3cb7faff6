//! Sharp predictions of the singular values, in doubles. They are heuristic, and not in the paper.
//!
//! A wave is Σ (i k)^α x^α / α!. So the matrix is (rows of the monomials) · (monomials of the
//! frequencies) with a steep grading between the two, and its singular values are close to those
//! of the products of their triangular factors' diagonal blocks, degree by degree.

use std::f64::consts::FRAC_PI_2;

use rflab_core::dense::{self, Mat};
use rflab_core::fourier::Complex;
use rflab_core::gram_schmidt::Orthonormal;
use rflab_core::{Threads, Wide};

use super::points::Site;
use super::{Activation, FeatureMatrix};
use crate::geometry::Point;

/// The ρ > 1 of the ellipse with foci ±1 through x + iy. Polynomials converge like ρ⁻ⁿ up to a pole there.
pub(super) fn ellipse_parameter(x: f64, y: f64) -> f64 {
    let z = Complex::new(x.abs(), y);
    (z + (z - 1.0).sqrt() * (z + 1.0).sqrt()).norm()
}

impl FeatureMatrix<'_> {
    /// The predicted singular values, for the model problem on (−1, 1)^d, given the first.
    ///
    /// There is no prediction for tanh features beyond one dimension.
    pub fn predicted(&self, first: Wide) -> Result<Option<Vec<Wide>>, dense::Error> {
        Ok(match (self.activation, self.at.dim) {
            (Activation::Fourier, 1) => Some(self.by_orthogonal_polynomials(first)),
            (Activation::Fourier, _) => Some(self.by_degree_blocks()?),
            (Activation::Tanh, 1) => Some(self.by_poles(first)),
            (Activation::Tanh, _) => None,
        })
    }

    /// σₘ₊₁ = σₘ / ρₘ, where the ρ of the features' nearest poles ascend.
    fn by_poles(&self, first: Wide) -> Vec<Wide> {
        let parameter = |&([k, ..], bias): &(Point, f64)| ellipse_parameter(bias / k, FRAC_PI_2 / k.abs());
        let mut parameters: Vec<f64> = self.ridges.iter().map(parameter).collect();
        parameters.sort_by(f64::total_cmp);
        parameters.iter().scan(first, |value, &rho| Some(std::mem::replace(value, *value / rho))).collect()
    }

    /// σₚ₊₃ = hₚˣ hₚᵏ / p!, from the norms of the monic orthogonal polynomials on the interior points and
    /// on the frequencies ±k. The two boundary rows make the shift, and count as σ₁.
    fn by_orthogonal_polynomials(&self, first: Wide) -> Vec<Wide> {
        let interior: Vec<&Site> = self.at.sites.iter().filter(|site| site.boundary.is_none()).collect();
        let symbol = |k: Point| interior.first().map_or(1.0, |site| site.row.value - site.row.on_ridge(k)[2]);
        let on_points = monic_norms(interior.iter().map(|site| (site.x[0], 1.0)), self.columns() - 2);
        let nodes = self
            .ridges
            .iter()
            .flat_map(|&(k, _)| [k[0], -k[0]].map(|node| (node, symbol(k) * 0.5f64.sqrt())));
        let on_frequencies = monic_norms(nodes, self.columns() - 2);
        let factorial = |p: usize| Wide::exp(libm::lgamma(p as f64 + 1.0));
        let later =
            on_points.into_iter().zip(on_frequencies).enumerate().map(|(p, (x, k))| x * k / factorial(p));
        [first; 2].into_iter().chain(later).collect()
    }

    fn by_degree_blocks(&self) -> Result<Vec<Wide>, dense::Error> {
        let (mut of_rows, mut of_parity) =
            (Orthonormal::default(), [Orthonormal::default(), Orthonormal::default()]);
        let mut values = Vec::new();
        for degree in 0.. {
            let powers = powers_of_degree(self.at.dim, degree);
            let rows = powers
                .iter()
                .map(|&power| self.at.sites.iter().map(|site| apply_to_monomial(site, power)).collect());
            let coefficient = |k: Point, power: [i32; 3]| -> f64 {
                (0..3)
                    .map(|axis| k[axis].powi(power[axis]) / libm::tgamma(f64::from(power[axis] + 1)))
                    .product()
            };
            let frequencies =
                powers.iter().map(|&power| self.ridges.iter().map(|&(k, _)| coefficient(k, power)).collect());
            // Cosines have the even degrees and sines the odd ones.
            let (x, k) = (
                diagonal_block(&mut of_rows, rows),
                diagonal_block(&mut of_parity[degree as usize % 2], frequencies),
            );
            if x.nrows() == 0 || values.len() == self.columns() {
                break;
            }
            if k.nrows() > 0 {
                values.extend(dense::singular_values(
                    dense::product(x.as_ref(), k.transpose(), Threads::One).as_ref(),
                )?);
            }
        }
        values.sort_by(|a, b| b.total_cmp(a));
        Ok(values.into_iter().map(Wide::from).collect())
    }
}

/// The norms of the first monic orthogonal polynomials on nodes with the given roots of weights, by Arnoldi.
fn monic_norms(nodes: impl Iterator<Item = (f64, f64)>, count: usize) -> Vec<Wide> {
    let (nodes, mut next): (Vec<f64>, Vec<f64>) = nodes.unzip();
    let (mut basis, mut norm) = (Orthonormal::default(), Wide::ONE);
    let step = |degree: usize| {
        norm = norm * basis.push(std::mem::take(&mut next))[degree];
        next = basis.0[degree].iter().zip(&nodes).map(|(value, node)| value * node).collect();
        norm
    };
    (0..count.min(nodes.len())).map(step).collect()
}

/// Adds a block of vectors to a basis until the space is full, and gives the block of R on the diagonal.
fn diagonal_block(basis: &mut Orthonormal, block: impl Iterator<Item = Vec<f64>>) -> Mat<f64> {
    let old = basis.0.len();
    let columns: Vec<_> = block.map(|vector| basis.push(vector)).collect();
    Mat::from_fn(basis.0.len() - old, columns.len(), |i, j| columns[j].get(old + i).copied().unwrap_or(0.0))
}

fn powers_of_degree(dim: usize, degree: i32) -> Vec<[i32; 3]> {
    let all = (0..=degree).flat_map(|z| (0..=degree - z).map(move |y| [degree - y - z, y, z]));
    all.filter(|power| power[dim..].iter().all(|&each| each == 0)).collect()
}

fn apply_to_monomial(Site { x, row, .. }: &Site, power: [i32; 3]) -> f64 {
    let derivative = |axes: &[usize]| {
        let (mut power, mut factor) = (power, 1.0);
        for &axis in axes {
            factor *= f64::from(power[axis]);
            power[axis] = (power[axis] - 1).max(0);
        }
        factor * (0..3).map(|axis| x[axis].powi(power[axis])).product::<f64>()
    };
    let term = |coefficient: f64, axes: &[usize]| {
        if coefficient == 0.0 { 0.0 } else { coefficient * derivative(axes) }
    };
    let higher = |i: usize| {
        term(row.gradient[i], &[i]) + (0..3).map(|j| term(row.hessian[i][j], &[i, j])).sum::<f64>()
    };
    term(row.value, &[]) + (0..3).map(higher).sum::<f64>()
}
