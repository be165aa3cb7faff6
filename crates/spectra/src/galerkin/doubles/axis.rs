//! The basis along one axis: Legendre polynomials, and a few boundary layers of much higher degree.
//!
//! Eigenfunctions of a rough kernel are singular at the boundary, so their Legendre coefficients fall
//! only like a power of the degree. But those coefficients are smooth in its logarithm, and a few
//! vectors span them.

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef, PivotedQr, product};
use rflab_core::special::{legendre, spherical_bessel, spherical_neumann};

use super::rule::FrequencyRule;
use crate::Result;
use crate::galerkin::plan::Plan;

/// How many frequencies are expanded at a time.
const CHUNK: usize = 64;

/// An orthonormal basis of the functions of one parity on (−1, 1).
pub struct AxisBasis {
    parity: usize,
    pub polynomials: usize,
    /// The Legendre coefficients of the other functions, from the first degree after the polynomials on.
    layers: Mat<f64>,
}

impl AxisBasis {
    /// The layers also span what the polynomials miss of the waves of these frequencies.
    pub fn new(plan: &Plan, parity: usize, frequencies: &[f64]) -> Result<Self> {
        let below = |degree: usize| (degree + 1 - parity) / 2;
        let (polynomials, length) = (below(plan.degree), below(plan.top) - below(plan.degree));
        let mut basis = Self { parity, polynomials, layers: Mat::zeros(length, 0) };
        if plan.layers == 0 {
            return Ok(basis);
        }
        let waves = basis.coefficients(spherical_bessel(plan.top, frequencies).as_ref());
        let mut spanning = Mat::from_fn(length, plan.layers + frequencies.len(), |i, k| {
            k.checked_sub(plan.layers).map_or(0.0, |wave| waves[(wave, polynomials + i)])
        });
        let span = (length as f64 / polynomials as f64).ln_1p();
        for (i, row) in spanning.row_iter_mut().enumerate() {
            let place = (i as f64 / polynomials as f64).ln_1p();
            let values = legendre(2.0 * place / span - 1.0).take(plan.layers);
            row.iter_mut().zip(values).for_each(|(entry, value)| *entry = value * (-place).exp());
        }
        let qr = PivotedQr::new(spanning, Threads::One)?;
        basis.layers = qr.q(qr.rank(1e-14));
        Ok(basis)
    }

    pub fn size(&self) -> usize {
        self.polynomials + self.layers.ncols()
    }

    /// Row i holds the coefficients of cos(uᵢx), or of sin(uᵢx), given the table of jₙ(uᵢ).
    pub fn waves(&self, table: MatRef<f64>) -> Mat<f64> {
        let mut waves = self.coefficients(table);
        let layers = product(waves.get(.., self.polynomials..), self.layers.as_ref(), Threads::One);
        waves.get_mut(.., self.polynomials..self.size()).copy_from(layers);
        waves.get(.., ..self.size()).to_owned()
    }

    fn coefficients(&self, table: MatRef<f64>) -> Mat<f64> {
        let mut waves = Mat::zeros(table.nrows(), self.polynomials + self.layers.nrows());
        for k in 0..waves.ncols() {
            let n = 2 * k + self.parity;
            let scale = (4.0 * n as f64 + 2.0).sqrt() * if k % 2 == 0 { 1.0 } else { -1.0 };
            waves
                .col_as_slice_mut(k)
                .iter_mut()
                .zip(table.col(n).iter())
                .for_each(|(entry, j)| *entry = scale * j);
        }
        waves
    }
}

/// A square root of the rule in each basis: a row for each weight of the first kind and then of the
/// second, with the node that it belongs to. The weights count u and −u.
pub fn weighted_waves(
    bases: &[AxisBasis; 2],
    rule: &FrequencyRule,
    top: usize,
    threads: Threads,
) -> ([Mat<f64>; 2], Vec<usize>) {
    let (count, skipped) = (rule.nodes.len(), rule.nodes.len() - rule.second_kind.len());
    let first =
        rule.nodes.chunks(CHUNK).map(|nodes| (nodes, spherical_bessel as fn(usize, &[f64]) -> Mat<f64>));
    let chunks: Vec<_> = first
        .chain(rule.nodes[skipped..].chunks(CHUNK).map(|nodes| (nodes, spherical_neumann as _)))
        .collect();
    let parts = threads.map(chunks.len(), |chunk| {
        let (nodes, tabulate) = chunks[chunk];
        let table = tabulate(top, nodes);
        bases.each_ref().map(|basis| basis.waves(table.as_ref()))
    });
    let roots: Vec<f64> =
        rule.first_kind.iter().chain(&rule.second_kind).map(|weight| (2.0 * weight).sqrt()).collect();
    let rows = [0, 1].map(|parity| {
        let rows: Vec<_> = parts.iter().flat_map(|part| part[parity].row_iter()).collect();
        Mat::from_fn(rows.len(), bases[parity].size(), |i, k| roots[i] * rows[i][k])
    });
    (rows, (0..count).chain(skipped..count).collect())
}
