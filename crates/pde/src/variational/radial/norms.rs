//! Norms that no rotation changes, and the eigenvalues of a radial operator.

use rflab_core::Threads;
use rflab_core::dense::{self, Mat, solve_lower};
use rflab_core::quadrature::Rule;
use rflab_core::special::legendre;
use rflab_core::statistics::largest;

use super::Zernike;
use crate::variational::{Error, Factor};

/// Gauss nodes beyond those that polynomial integrands need, for a smooth coefficient.
const SPARE_NODES: usize = 12;

/// A norm on the polynomials: one triangle for each angular degree.
#[derive(Clone, Debug)]
pub struct Norm {
    pub(super) basis: Zernike,
    pub(super) blocks: Vec<Factor>,
}

impl Norm {
    /// The supremum of this norm over another, on the polynomials up to a degree.
    pub fn largest_ratio(&self, other: &Self, degree: usize) -> Result<f64, Error> {
        let ratio = |(l, (own, other)): (usize, (&Factor, &Factor))| {
            let count = own.triangle().ncols().min(1 + (degree - l) / 2);
            own.leading(count).largest_ratio(&other.leading(count))
        };
        let ratios = self.blocks.iter().zip(&other.blocks).take(degree + 1).enumerate().map(ratio);
        Ok(largest(ratios.collect::<Result<Vec<_>, _>>()?))
    }

    /// As [`Factor::half_way_to`].
    pub fn half_way_to(&self, stronger: &Self) -> Result<Self, Error> {
        let blocks = self.blocks.iter().zip(&stronger.blocks).map(|(own, other)| own.half_way_to(other));
        Ok(Self { basis: self.basis, blocks: blocks.collect::<Result<_, _>>()? })
    }
}

/// A function f(r) Y of the angular degree l, at one radius.
struct Jet {
    r: f64,
    /// l (l + d − 2), the eigenvalue of −Δ on the sphere.
    mu: f64,
    f: [f64; 3],
}

impl Zernike {
    /// The norm whose square is ∫ |inside|² r^(d−1) dr + boundary², for each harmonic.
    fn norm<const TERMS: usize>(
        &self,
        inside: impl Fn(Jet) -> [f64; TERMS],
        boundary: impl Fn(Jet) -> f64,
    ) -> Norm {
        let rule = Rule::gauss(self.degree + SPARE_NODES).on(0.0, 1.0);
        let block = |l: usize| {
            let mu = (l * (l + self.dim - 2)) as f64;
            let mut rows = Mat::zeros(1 + TERMS * rule.nodes.len(), self.radial_count(l));
            for (k, f) in self.radial(l, 1.0).into_iter().enumerate() {
                rows[(0, k)] = boundary(Jet { r: 1.0, mu, f });
            }
            for (node, (r, weight)) in rule.iter().enumerate() {
                let root = (weight * r.powi(self.dim as i32 - 1)).sqrt();
                for (k, f) in self.radial(l, r).into_iter().enumerate() {
                    let entries = &mut rows.col_as_slice_mut(k)[1 + TERMS * node..];
                    entries
                        .iter_mut()
                        .zip(inside(Jet { r, mu, f }))
                        .for_each(|(entry, term)| *entry = root * term);
                }
            }
            Factor::of_matrix(rows.as_ref())
        };
        Norm { basis: *self, blocks: (0..=self.degree).map(block).collect() }
    }

    /// The norm of L², H¹ or, for any higher order, H². It counts every entry of the Hessian.
    pub fn sobolev_norm(&self, order: usize) -> Norm {
        let across = (self.dim - 1) as f64;
        let terms = |Jet { r, mu, f: [value, slope, bend] }| {
            // The Hessian's parts: radial, mixed, and the trace and the rest of the tangential one.
            let (over, shear) = (value / (r * r), mu * (across - 1.0) * (mu / across - 1.0));
            let terms = [
                (0, value),
                (1, slope),
                (1, mu.sqrt() * value / r),
                (2, bend),
                (2, (2.0 * mu).sqrt() * (slope / r - over)),
                (2, across.sqrt() * (slope / r - mu * over / across)),
                (2, shear.abs().sqrt() * over),
            ];
            terms.map(|(derivatives, term)| if derivatives <= order { term } else { 0.0 })
        };
        self.norm(terms, |_| 0.0)
    }

    /// The root of the form (4.6), ∫ a |∇u|² + c u², for positive functions a and c of the radius.
    pub fn energy_norm(&self, a: impl Fn(f64) -> f64, c: impl Fn(f64) -> f64) -> Norm {
        let terms = |Jet { r, mu, f }| [a(r).sqrt() * f[1], (a(r) * mu / (r * r) + c(r)).sqrt() * f[0]];
        self.norm(terms, |_| 0.0)
    }

    /// The root of the loss (4.2) with γ = 1, for L = 1 − Δ and B = g₁ ∂/∂n + g₂ in Hˢ of the sphere.
    pub fn loss(&self, [g1, g2]: [f64; 2], s: f64) -> Norm {
        let across = (self.dim - 1) as f64;
        self.norm(
            |Jet { r, mu, f }| [(1.0 + mu / (r * r)) * f[0] - across * f[1] / r - f[2]],
            |Jet { mu, f, .. }| (1.0 + mu).powf(s / 2.0) * (g1 * f[1] + g2 * f[0]),
        )
    }
}

/// The lowest Neumann eigenvalues of −Δ + c(r) on the unit disc or ball, for the angular degree l.
///
/// It is Rayleigh and Ritz's method for rˡ times polynomials in r, which unlike [`Zernike`]'s have
/// the odd powers too. So it converges spectrally if c is a positive, smooth function of r.
pub fn neumann_eigenvalues(dim: usize, l: usize, c: impl Fn(f64) -> f64) -> Result<[f64; 3], Error> {
    const TERMS: usize = 24;
    let (rule, order) = (Rule::gauss(2 * TERMS + l).on(0.0, 1.0), l as f64);
    let nodes = rule.nodes.len();
    let (mut mass, mut energy) = (Mat::zeros(TERMS, nodes), Mat::zeros(2 * nodes, TERMS));
    for (i, (r, weight)) in rule.iter().enumerate() {
        let root = (weight * r.powi(dim as i32 - 1)).sqrt() * r.powi(l as i32);
        let potential = order * (order + dim as f64 - 2.0) / (r * r) + c(r);
        // Pₙ′ is the sum of (2m + 1) Pₘ over the lower m of the other parity.
        let mut sums = [0.0; 2];
        for (n, value) in legendre(2.0 * r - 1.0).take(TERMS).enumerate() {
            let scale = ((2 * n + 1) as f64).sqrt();
            mass[(n, i)] = root * value;
            energy[(2 * i, n)] = root * potential.sqrt() * value;
            energy[(2 * i + 1, n)] = root * (2.0 * scale * sums[1 - n % 2] + order * value / r);
            sums[n % 2] += scale * value;
        }
    }
    solve_lower(Factor::of_matrix(energy.as_ref()).triangle().transpose(), mass.as_mut(), Threads::One);
    let values = dense::singular_values(mass.as_ref())?;
    Ok([0, 1, 2].map(|k| values[k].powi(-2)))
}
