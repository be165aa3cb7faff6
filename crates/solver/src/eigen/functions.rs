//! The eigenfunctions of the problem as it was stated.

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Mat, add_gram, mirror_lower, solve_lower};
use rflab_core::random::Stream;
use rflab_problem::geometry::{Point, difference, dot};

use super::inverse::peak;
use crate::approximation::{Approximation, BATCH, Outside};
use crate::boundary_value::Solution;
use crate::equation::Equation;
use crate::quadrature::{DENSITIES, MAX_NODES, nodes};

/// The points of each patch at which a peak is looked for.
const PEAK_SAMPLES: usize = 400;
/// Integrals of products have settled if two rules agree to this. It is far under what a picture or a table needs.
const SETTLED: f64 = 1e-10;

/// The ψ of u = exp(ψ/2) v.
#[derive(Clone, Debug)]
pub enum Potential {
    Linear { gradient: Point, origin: Point },
    Solved(Box<Solution>),
}

#[derive(Clone, Debug)]
pub struct Functions {
    /// The functions v of each slice.
    approximations: Vec<Approximation>,
    potential: Option<Potential>,
    /// For each function: the logarithm of the peak of exp(ψ/2) v, and its sign.
    peaks: Vec<(f64, f64)>,
    /// The most by which an error in a v grows in its u, if both have the peak 1.
    pub amplification: f64,
}

impl Functions {
    /// The first `count` functions. With a potential, they are all real.
    pub fn new(
        equation: &Equation,
        approximations: Vec<Approximation>,
        potential: Option<Potential>,
        count: usize,
    ) -> Self {
        let mut functions =
            Self { approximations, potential, peaks: vec![(0.0, 1.0); count], amplification: 1.0 };
        if functions.potential.is_none() {
            return functions;
        }
        let mut stream = Stream::new(0, &["peaks"]);
        let locals = functions.approximations.iter().flat_map(|own| &own.locals);
        let points = locals.flat_map(|local| local.region.graded_points(equation, PEAK_SAMPLES, &mut stream));
        let points: Vec<_> =
            points.map(|x| equation.global(x)).filter(|&x| equation.problem.domain.contains(x)).collect();
        if let (Ok(values), Ok(exponents)) = (functions.unscaled(&points), functions.exponents(&points)) {
            let highest = exponents.iter().copied().fold(f64::MIN, f64::max);
            for (values, own) in values.iter().zip(&mut functions.peaks) {
                let logs =
                    values.iter().zip(&exponents).map(|(v, exponent)| (v.abs().ln() + exponent, v.signum()));
                *own = logs.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(*own);
                functions.amplification = functions.amplification.max((highest - own.0).exp());
            }
        }
        functions
    }

    fn unscaled(&self, points: &[Point]) -> Result<Vec<Vec<f64>>, Outside> {
        let slices =
            self.approximations.iter().map(|own| own.evaluate(points)).collect::<Result<Vec<_>, _>>()?;
        Ok(slices.into_iter().flatten().take(self.peaks.len()).collect())
    }

    /// ψ/2.
    fn exponents(&self, points: &[Point]) -> Result<Vec<f64>, Outside> {
        Ok(match &self.potential {
            None => vec![0.0; points.len()],
            Some(Potential::Linear { gradient, origin }) => {
                points.iter().map(|&x| dot(*gradient, difference(x, *origin)) / 2.0).collect()
            }
            Some(Potential::Solved(solution)) => {
                solution.evaluate(points)?.into_iter().map(|psi| psi / 2.0).collect()
            }
        })
    }

    /// Each function at these points, with its peak near +1.
    pub fn evaluate(&self, points: &[Point]) -> Result<Vec<Vec<f64>>, Outside> {
        let mut values = self.unscaled(points)?;
        if self.potential.is_some() {
            let exponents = self.exponents(points)?;
            for (values, (log, sign)) in values.iter_mut().zip(&self.peaks) {
                values
                    .iter_mut()
                    .zip(&exponents)
                    .for_each(|(v, exponent)| *v = sign * v.signum() * (v.abs().ln() + exponent - log).exp());
            }
        }
        Ok(values)
    }

    /// The integrals of mass uᵢ uⱼ, for the functions of one slice, by rules that grow until they agree.
    fn gram(
        &self,
        equation: &Equation,
        tips: &[Point],
        slice: usize,
        columns: std::ops::Range<usize>,
    ) -> Mat<f64> {
        let (size, unit) = (columns.len(), equation.radius().powi(equation.dim() as i32));
        let mut gram = Mat::<f64>::zeros(size, size);
        for density in DENSITIES {
            let (mut next, mut count) = (Mat::zeros(size, size), 0);
            for local in &self.approximations[slice].locals {
                let nodes = nodes(equation, tips, local, density)
                    .into_iter()
                    .map(|(x, weight)| (equation.global(x), weight));
                let nodes: Vec<_> = nodes.filter(|node| equation.problem.domain.contains(node.0)).collect();
                count += nodes.len();
                for nodes in nodes.chunks(BATCH) {
                    let Ok(values) = self.evaluate(&nodes.iter().map(|node| node.0).collect::<Vec<_>>())
                    else {
                        continue;
                    };
                    let roots: Vec<_> = nodes
                        .iter()
                        .map(|&(x, weight)| (weight * unit * equation.problem.mass.at(x)).sqrt())
                        .collect();
                    let rows =
                        Mat::from_fn(nodes.len(), size, |i, j| roots[i] * values[columns.start + j][i]);
                    add_gram(next.as_mut(), 1.0, rows.as_ref(), Threads::One);
                }
            }
            let change = peak((0..size).map(|j| gram[(j, j)] / next[(j, j)] - 1.0)).abs();
            gram = next;
            if change <= SETTLED || count > MAX_NODES / 4 {
                break;
            }
        }
        mirror_lower(gram.as_mut());
        gram
    }

    /// The lower triangle L for which L⁻¹u is normalised.
    pub fn normaliser(&self, equation: &Equation, tips: &[Point], groups: &[Group]) -> Mat<f64> {
        let count = self.peaks.len();
        let (mut gram, mut start) = (Mat::zeros(count, count), 0);
        for (slice, own) in self.approximations.iter().enumerate() {
            let size = own.locals[0].coefficients.ncols().min(count - start);
            gram.submatrix_mut(start, start, size, size).copy_from(self.gram(
                equation,
                tips,
                slice,
                start..start + size,
            ));
            start += size;
        }
        let (mut lower, mut start) = (Mat::zeros(count, count), 0);
        for &Group { size, is_complex } in groups {
            let block = gram.submatrix(start, start, size, size);
            let trace: f64 = (0..size).map(|j| block[(j, j)]).sum();
            let diagonal = Mat::from_fn(size, size, |i, j| {
                f64::from(i == j) * if is_complex { trace } else { block[(j, j)] }.sqrt()
            });
            let factor = Cholesky::new(block.to_owned(), Threads::One).ok().filter(|_| !is_complex);
            lower
                .submatrix_mut(start, start, size, size)
                .copy_from(factor.as_ref().map_or(diagonal.as_ref(), Cholesky::lower));
            start += size;
        }
        lower
    }

    /// Each function at these points, after a [`Self::normaliser`].
    pub fn normalised(&self, lower: &Mat<f64>, points: &[Point]) -> Result<Vec<Vec<f64>>, Outside> {
        let values = self.evaluate(points)?;
        let mut matrix = Mat::from_fn(points.len(), values.len(), |i, j| values[j][i]);
        solve_lower(lower.as_ref(), matrix.transpose_mut(), Threads::One);
        Ok((0..values.len()).map(|j| matrix.col_as_slice(j).to_vec()).collect())
    }
}

/// The functions of one repeated eigenvalue, or the two parts of a complex one.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub size: usize,
    pub is_complex: bool,
}
