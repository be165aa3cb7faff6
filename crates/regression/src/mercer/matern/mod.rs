//! Matérn kernels on an interval, in doubles, to twelve digits however small the eigenvalue.
//!
//! With x in units of L/√(2ν) and m = ν + ½, the kernel's norm is local:
//!
//! ```text
//! ‖f‖²_K = sᵀ Σ⁻¹ s + (1/q) ∫ ((1 + D)ᵐ f)²,
//! ```
//!
//! where s = (f, f′, …, f^(m−1)) at the left end, Σ is its covariance, and q = 2, 4 or 16/3. By Sylvester's
//! law of inertia, as many eigenvalues exceed μ as the form ‖f‖²_K − ‖f‖²_ν/μ has negative pivots. On finite
//! elements those come from one sweep, a discrete Riccati equation (Wittrick and Williams, *A general
//! algorithm for computing natural frequencies of elastic structures*, 1971), and bisection finds each
//! eigenvalue. The unknowns of an element are s at its left end and the Legendre coefficients of f^(m), so
//! no difference of values cancels on a short one. Time grows as the count times the elements.

mod sweep;

use std::array::from_fn;
use std::f64::consts::PI;

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Eigen, Mat, MatRef, add_product, gram, product, solve_lower};
use rflab_core::double_double::DoubleDouble;
use sweep::{Element, LANES, LEAST, bisect};

use super::line::{Line, Mesh};
use super::partition::Partition;
use super::polynomials::{PANEL, SLIVER, legendre, split};
use super::{Confirmed, Operator, confirmed};
use crate::Error;

/// An element spans this many radians of the last eigenfunction. With 9 coefficients, that errs by 1e-15.
const RADIANS: f64 = 2.2;
/// The elements of a panel at the first level, which resolve the density itself.
const LEAST_PIECES: f64 = 4.0;
/// The first level that is swept in double-double numbers.
const PRECISE_LEVEL: usize = 2;

/// The polynomials of an element of width 1.
struct Basis {
    order: usize,
    /// The nodes, and then the right end.
    points: Vec<f64>,
    /// For r = 0 to m, the r-fold integrals of the Legendre polynomials at those points.
    integrals: Vec<Mat<f64>>,
}

fn factorial(n: usize) -> f64 {
    (1..=n).product::<usize>() as f64
}

impl Basis {
    fn new(order: usize, coefficients: usize) -> Self {
        let rule = PANEL.on(0.0, 1.0);
        let points = [&rule.nodes[..], &[1.0]].concat();
        let inside = |t: &f64| legendre(&rule.nodes.iter().map(|u| t * u).collect::<Vec<_>>(), coefficients);
        let inside: Vec<Mat<f64>> = points.iter().map(inside).collect();
        // Cauchy's formula for repeated integration.
        let integral = |r: usize| {
            Mat::from_fn(points.len(), coefficients, |point, i| {
                let terms = rule.iter().zip(inside[point].col_as_slice(i));
                let sum: f64 =
                    terms.map(|((u, weight), value)| weight * (1.0 - u).powi(r as i32 - 1) * value).sum();
                points[point].powi(r as i32) * sum / factorial(r - 1)
            })
        };
        let integrals =
            [legendre(&points, coefficients)].into_iter().chain((1..=order).map(integral)).collect();
        Self { order, points, integrals }
    }

    /// f^(j) at the points of an element of this width, with a column for each unknown.
    fn derivative(&self, j: usize, width: f64) -> Mat<f64> {
        let (m, integrals) = (self.order, &self.integrals[self.order - j]);
        let scale = width.powi((m - j) as i32) / width.sqrt();
        Mat::from_fn(self.points.len(), m + integrals.ncols(), |point, unknown| match unknown {
            _ if unknown >= m => scale * integrals[(point, unknown - m)],
            _ if unknown >= j => {
                (width * self.points[point]).powi((unknown - j) as i32) / factorial(unknown - j)
            }
            _ => 0.0,
        })
    }

    /// `masses` are the measure's weights at the nodes.
    fn element(&self, width: f64, masses: &[f64]) -> Result<Element, Error> {
        let (m, nodes, one) = (self.order, masses.len(), Threads::One);
        let derivatives: Vec<Mat<f64>> = (0..=m).map(|j| self.derivative(j, width)).collect();
        let (outer, unknowns) = (2 * m, derivatives[0].ncols());
        let (inner, intensity) = (unknowns - outer, [2.0, 4.0, 16.0 / 3.0][m - 1]);
        let binomials: Vec<f64> = (0..=m).map(|j| factorial(m) / (factorial(j) * factorial(m - j))).collect();
        let whitened = Mat::from_fn(nodes, unknowns, |i, k| {
            let sum: f64 =
                binomials.iter().zip(&derivatives).map(|(binomial, values)| binomial * values[(i, k)]).sum();
            (width * PANEL.weights[i] / (2.0 * intensity)).sqrt() * sum
        });
        let mut energy = gram(whitened.as_ref(), one);
        // A row for each unknown, whose products are those of L²(ν).
        let mut values = Mat::from_fn(unknowns, nodes, |k, i| masses[i].sqrt() * derivatives[0][(i, k)]);

        // Make the inner unknowns orthonormal in the kernel's norm, and the outer ones orthogonal to them.
        let factor = Cholesky::new(energy.submatrix(outer, outer, inner, inner).to_owned(), one)?;
        let mut coupling = energy.submatrix(outer, 0, inner, outer).to_owned();
        let (mut outside, mut inside) = values.as_mut().split_at_row_mut(outer);
        solve_lower(factor.lower(), coupling.as_mut(), one);
        solve_lower(factor.lower(), inside.as_mut(), one);
        add_product(
            energy.submatrix_mut(0, 0, outer, outer),
            -1.0,
            coupling.transpose(),
            coupling.as_ref(),
            one,
        );
        add_product(outside.as_mut(), -1.0, coupling.transpose(), inside.as_ref(), one);
        let mass = gram(values.transpose(), one);
        let modes = Eigen::new(mass.submatrix(outer, outer, inner, inner))?;
        let products = product(modes.vectors.transpose(), mass.submatrix(outer, 0, inner, outer), one);

        let row = |matrix: MatRef<f64>, i: usize| from_fn(|k| if k < outer { matrix[(i, k)] } else { 0.0 });
        let form = |matrix: &Mat<f64>| from_fn(|i| row(matrix.as_ref(), i));
        Ok(Element {
            energy: form(&energy),
            mass: form(&mass),
            modes: (0..inner).map(|i| (modes.values[i], row(products.as_ref(), i))).collect(),
            transfer: from_fn(|j| row(derivatives[j.min(m)].as_ref(), nodes)),
        })
    }
}

/// The values `before`, with those of the `pending` indices found anew on the mesh of this level.
pub fn eigenvalues(
    operator: Operator,
    line: &Line,
    level: usize,
    before: &[Confirmed],
    pending: &[usize],
    threads: Threads,
) -> Result<Vec<Confirmed>, Error> {
    let nu = operator.kernel.smoothness();
    let (order, rate) = ((nu + 0.5) as usize, (2.0 * nu).sqrt() / operator.length);
    // By Weyl's law the last eigenfunction has as many half waves as its index, at a frequency
    // proportional to w^(1/2m).
    let root = |w: f64| libm::pow(w, 0.5 / order as f64);
    let phase = |partition: &Partition| -> f64 {
        let plain = PANEL.on_panels(&partition.edges).weights;
        partition.measure.weights.iter().zip(plain).map(|(mass, g)| g * root(mass / g)).sum()
    };
    let (integral, whole): (f64, _) =
        (line.partitions().map(phase).sum(), operator.sides[0].1 - operator.sides[0].0);
    let refine = |Partition { edges, peaks, .. }: &Partition| {
        split(edges, |place| {
            let width = edges[place + 1] - edges[place];
            let frequency = PI * (before.len() + order) as f64 * root(peaks[place]) / integral;
            let least = if width > SLIVER * whole { LEAST_PIECES } else { 0.0 };
            (libm::pow(1.4, level as f64) * least.max(width * frequency.max(rate) / RADIANS)).ceil() as usize
        })
    };
    let Mesh { widths, measure } = line.mesh(refine)?;

    let (basis, nodes) = (Basis::new(order, 9 + level), PANEL.nodes.len());
    let element = |i: usize| basis.element(rate * widths[i], &measure.weights[i * nodes..][..nodes]);
    let elements = threads.map(widths.len(), element).into_iter().collect::<Result<Vec<_>, _>>()?;
    let bisect = if level < PRECISE_LEVEL { bisect::<f64> } else { bisect::<DoubleDouble> };
    let batches: Vec<&[usize]> = pending.chunks(LANES).collect();
    let found =
        threads.map(batches.len(), |i| bisect(&elements, order, batches[i], &|j| before[j].value.to_f64()));
    let mut values = before.to_vec();
    for (&index, mu) in pending.iter().zip(found.concat()) {
        values[index] = confirmed(mu.into(), 2.0 * LEAST / mu);
    }
    Ok(values)
}
