//! Any of the kernels on a rectangle, by projecting it on products of Legendre polynomials.
//!
//! With the projected kernel G = L Lᵀ and the polynomials' Gram matrix M under ν, the eigenvalues are those
//! of Lᵀ M L. G does not see the density, and M sees it only through its moments. In doubles that is right
//! to about 1e-15 of the first eigenvalue. A wide Gaussian kernel falls far below that, and takes the
//! graded factor of [`graded`] in place of L.

mod graded;

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Mat, MatRef, apply, eigenvalues, product};
use rflab_core::progress::Stage;
use rflab_core::quadrature::Rule;
use rflab_core::statistics::largest;

use super::density::Density;
use super::partition::{Partition, uncertainty};
use super::polynomials::{legendre, with_chebyshev_edges};
use super::{Confirmed, Operator, confirmed};
use crate::Error;
use crate::learn::Profile;

/// The most polynomials along a side. The matrices then have 2304 rows, and take a few seconds.
const MOST_DEGREE: usize = 48;
/// The points that survey a slice at one x, and the slices that survey the rectangle.
const SURVEY: [usize; 2] = [1024, 256];
/// A Gaussian kernel is graded if no side spans more length scales than this.
const GRADED_WIDTH: f64 = 5.0;

/// The numbers of polynomials to try. Each step gains at least the factor 1.5 on an error like p⁻³.
pub fn degrees(count: usize) -> Vec<usize> {
    let least = (2 * count.isqrt() + 6).next_multiple_of(8).min(MOST_DEGREE - 16);
    (least..=MOST_DEGREE).step_by(8).collect()
}

/// The measure's Legendre moments, with each side carried to (0, 1).
pub struct Moments {
    values: Mat<f64>,
    /// The fraction of the mass that the quadrature may miss.
    pub uncertainty: f64,
}

/// A rule that integrates a resolved function times any polynomial of the moments.
fn fine_rule(partition: &Partition) -> Rule {
    partition.rule(&with_chebyshev_edges(&partition.edges, MOST_DEGREE / 4))
}

fn on_unit_side(nodes: &[f64], (low, high): (f64, f64)) -> Vec<f64> {
    nodes.iter().map(|x| (x - low) / (high - low)).collect()
}

impl Moments {
    /// Integrates along y and then along x, on panels of its own for each slice, so a kink may be curved.
    pub fn new(density: &Density, threads: Threads) -> Result<Self, Error> {
        let _stage = Stage::new("integrating the density", 0);
        let (across, along) = (density.operator.sides[0], density.operator.sides[1]);
        let height = along.1 - along.0;
        let [survey, fine_survey] = [SURVEY[0], 4 * SURVEY[0]].map(|count| density.survey(1, count));
        let slice = |x: f64, survey: &[f64]| Partition::new(|y| density.at([x, y]), along, survey);
        // A slice's mass alone could be smooth in x where its shape is not, so the weight varies along it.
        let marginal = |survey: &[f64]| {
            let weighted =
                |x| Ok(slice(x, survey)?.measure.integrate(|y| libm::exp((y - along.0) / height)) / height);
            Partition::new(weighted, across, &density.survey(0, SURVEY[1]))
        };
        let outer = marginal(&survey)?;
        // The tip of a region can slip between a slice's points. A finer survey tells how much that is.
        let finer =
            if outer.peaks.len() > 16 { marginal(&fine_survey)?.integral() } else { outer.integral() };
        let missed = 2.0 * (finer - outer.integral()).abs() + outer.unresolved;

        let rule = fine_rule(&outer);
        let slices = threads.map(rule.nodes.len(), |i| {
            let (x, partition) = (rule.nodes[i], slice(rule.nodes[i], &survey)?);
            let inner = fine_rule(&partition);
            let masses = inner.iter().map(|(y, weight)| Ok(rule.weights[i] * weight * density.at([x, y])?));
            let masses = masses.collect::<Result<Vec<f64>, Error>>()?;
            let polynomials = legendre(&on_unit_side(&inner.nodes, along), 2 * MOST_DEGREE);
            Ok((apply(polynomials.transpose(), &masses), rule.weights[i] * partition.unresolved))
        });
        let slices = slices.into_iter().collect::<Result<Vec<_>, Error>>()?;
        let mass: f64 = slices.iter().map(|slice| slice.0[0]).sum();
        let unresolved = slices.iter().map(|slice| slice.1).sum::<f64>() + missed * height;
        let by_slice = Mat::from_fn(slices.len(), 2 * MOST_DEGREE, |i, l| slices[i].0[l] / mass);
        let polynomials = legendre(&on_unit_side(&rule.nodes, across), 2 * MOST_DEGREE);
        let uncertainty = uncertainty(unresolved, mass)?;
        Ok(Self { values: product(polynomials.transpose(), by_slice.as_ref(), threads), uncertainty })
    }

    /// The Gram matrix under ν of the products of two sets of polynomials, given by their Legendre coefficients.
    fn gram(&self, coefficients: [MatRef<f64>; 2], threads: Threads) -> Mat<f64> {
        let degree = coefficients[0].nrows();
        let rule = Rule::gauss(2 * degree).on(0.0, 1.0);
        let values = legendre(&rule.nodes, 2 * degree);
        // The Legendre coefficients of the product of each two polynomials.
        let [first, second] = coefficients.map(|coefficients| {
            let own = product(values.subcols(0, degree), coefficients, threads);
            let pair = |i: usize, k: usize| rule.weights[i] * own[(i, k % degree)] * own[(i, k / degree)];
            product(values.transpose(), Mat::from_fn(2 * degree, degree * degree, pair).as_ref(), threads)
        });
        let moments = self.values.submatrix(0, 0, 2 * degree, 2 * degree);
        contract([first.as_ref(), second.as_ref()], moments, threads)
    }

    pub fn eigenvalues(
        &self,
        operator: Operator,
        degree: usize,
        count: usize,
        threads: Threads,
    ) -> Result<Vec<Confirmed>, Error> {
        let widths = [0, 1].map(|axis| (operator.sides[axis].1 - operator.sides[axis].0) / operator.length);
        if operator.kernel == Profile::Gaussian && largest(widths) <= GRADED_WIDTH {
            return Ok(graded::eigenvalues(self, widths, degree, count, threads));
        }
        let (kernel, identity) =
            (project(operator.kernel, widths, degree, threads), Mat::identity(degree, degree));
        let mass = self.gram([identity.as_ref(); 2], threads);
        // Rounding can leave G indefinite. The least shift that mends that is part of the error.
        let (size, mut shift) = (degree * degree, f64::EPSILON * kernel[(0, 0)]);
        let factor = loop {
            let shifted = Mat::from_fn(size, size, |i, j| kernel[(i, j)] + if i == j { shift } else { 0.0 });
            match Cholesky::new(shifted, threads) {
                Err(_) if shift < kernel[(0, 0)] => shift *= 4.0,
                outcome => break outcome?,
            }
        };
        let half = product(mass.as_ref(), factor.lower(), threads);
        let values = eigenvalues(product(factor.lower().transpose(), half.as_ref(), threads).as_ref())?;
        let noise = 2.0 * shift * largest((0..size).map(|i| mass[(i, i)])) + f64::EPSILON * values[0];
        Ok(values[..count].iter().map(|&mu| confirmed(mu.into(), noise / mu)).collect())
    }
}

/// The matrix with the entry Σ first[u, (a, b)] core[u, v] second[v, (c, d)] in row (a, c) and column (b, d).
fn contract([first, second]: [MatRef<f64>; 2], core: MatRef<f64>, threads: Threads) -> Mat<f64> {
    let sums = product(first.transpose(), product(core, second, threads).as_ref(), threads);
    let p = sums.nrows().isqrt();
    Mat::from_fn(p * p, p * p, |i, j| sums[(i % p + p * (j % p), i / p + p * (j / p))])
}

/// G = ∫∫ K(u, v) S(u) ⊗ S(v) du dv over the differences of the coordinates, where S(u) holds the integrals of
/// Pₐ(t + u) P_b(t) + Pₐ(t) P_b(t + u). The panels shrink towards the kernel's cusp at 0.
fn project(kernel: Profile, widths: [f64; 2], degree: usize, threads: Threads) -> Mat<f64> {
    let levels = 8 + largest(widths).log(4.0).max(0.0) as i32;
    let edges: Vec<f64> = [0.0].into_iter().chain((-levels..=0).map(|k| 4f64.powi(k))).collect();
    let (lags, inner) = (Rule::gauss(degree + 12).on_panels(&edges), Rule::gauss(degree));
    let correlations = threads.map(lags.nodes.len(), |i| {
        let (rule, lag) = (inner.on(0.0, 1.0 - lags.nodes[i]), lags.nodes[i]);
        let shifted = legendre(&rule.nodes.iter().map(|t| t + lag).collect::<Vec<_>>(), degree);
        let plain = legendre(&rule.nodes, degree);
        let weighted = Mat::from_fn(degree, degree, |t, b| lags.weights[i] * rule.weights[t] * plain[(t, b)]);
        product(shifted.transpose(), weighted.as_ref(), Threads::One)
    });
    let symmetric = Mat::from_fn(correlations.len(), degree * degree, |i, k| {
        correlations[i][(k % degree, k / degree)] + correlations[i][(k / degree, k % degree)]
    });
    let square =
        |i: usize, j: usize| (widths[0] * lags.nodes[i]).powi(2) + (widths[1] * lags.nodes[j]).powi(2);
    let mut values = Mat::from_fn(lags.nodes.len(), lags.nodes.len(), square);
    (0..values.ncols()).for_each(|j| kernel.apply(values.col_as_slice_mut(j)));
    contract([symmetric.as_ref(); 2], values.as_ref(), threads)
}
