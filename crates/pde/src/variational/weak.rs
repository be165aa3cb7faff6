//! The bilinear form and the load of RFM (4.6), on grid functions.
//!
//! a(u, v) = ∫ A∇u·∇v + (b·∇u + c u) v + ∮ α u v, and F(v) = ∫ f v + ∮ g v. Features cannot vanish on
//! the boundary, so a Dirichlet piece takes the symmetric terms of Nitsche's method. Its penalty
//! comes from the grid's trace inequality, and keeps the form coercive on every grid function.

use rflab_core::Threads;
use rflab_core::dense::{self, Mat, add_product};

use super::columns::combine;
use super::{Error, Galerkin, Grid};
use crate::geometry::{Point, dot};
use crate::problem::{self, Condition, Datum, Matrix, Problem};

const STRIP: usize = 48;

/// The forms of one problem, on one grid.
#[derive(Clone, Debug)]
pub struct WeakForm<'a> {
    pub(super) grid: &'a Grid,
    nodes: Vec<Coefficients>,
    boundary: Vec<Vec<BoundaryTerm>>,
    /// What F multiplies each part of a test function's [`Jets`] by.
    load: Jets,
    pub(super) symmetric: bool,
    pub(super) free_constant: bool,
}

#[derive(Clone, Debug)]
struct Coefficients {
    diffusion: Matrix,
    advection: Point,
    reaction: f64,
}

/// A node of the boundary adds `mass` u v − `coupling` (u ∂v + v ∂u) to the form, ∂ being the flux.
#[derive(Clone, Copy, Debug)]
struct BoundaryTerm {
    mass: f64,
    coupling: f64,
}

/// All that the forms read of grid functions: the values, each derivative, and for each face the
/// trace and the flux.
#[derive(Clone, Debug)]
pub(super) struct Jets(Vec<Mat<f64>>);

impl Jets {
    /// Entry (i, j) pairs function i of these with function j of the others.
    pub fn against(&self, others: &Self) -> Mat<f64> {
        let mut sum = Mat::zeros(self.0[0].ncols(), others.0[0].ncols());
        for (left, right) in self.0.iter().zip(&others.0) {
            add_product(sum.as_mut(), 1.0, left.transpose(), right.as_ref(), Threads::One);
        }
        sum
    }
}

impl<'a> WeakForm<'a> {
    /// The grid must be on the problem's domain, and resolve the trial functions and the flux A∇u.
    pub fn new(problem: &Problem, grid: &'a Grid) -> Result<Self, Error> {
        let (dim, size, weights) = (grid.dim(), grid.points().len(), grid.weights());
        let nodes: Vec<_> =
            grid.points().iter().map(|&x| Coefficients::at(problem, x)).collect::<Result<_, _>>()?;
        let sources: Vec<_> =
            grid.points().iter().map(|&x| problem.source_at(x)).collect::<Result<_, _>>()?;
        let mut load = vec![Mat::from_fn(size, 1, |i, _| weights[i] * sources[i])];
        load.extend((0..dim).map(|_| Mat::zeros(size, 1)));

        // |A∇v|² ≤ tr A · A∇v·∇v, for a symmetric A.
        let slack = Mat::from_fn(size, 1, |i, _| {
            (0..dim).map(|k| nodes[i].diffusion[k][k]).sum::<f64>() / weights[i]
        });
        let mut boundary = Vec::new();
        for face in grid.faces() {
            let constants = face.trace_constants(&slack);
            let (mut terms, mut by_trace, mut by_flux) = (Vec::new(), Vec::new(), Vec::new());
            for (i, (&node, &weight)) in face.nodes.iter().zip(&face.weights).enumerate() {
                let (term, by_value) = match problem.condition(node.piece)? {
                    Condition::Dirichlet(_) => {
                        let mass = 2.0 * grid.faces().len() as f64 * weight * weight * constants[(i, 0)];
                        (BoundaryTerm { mass, coupling: weight }, mass)
                    }
                    _ => (
                        BoundaryTerm { mass: weight * problem.condition_row(node)?.value, coupling: 0.0 },
                        weight,
                    ),
                };
                let value = problem.condition_value(node)?;
                terms.push(term);
                by_trace.push(by_value * value);
                by_flux.push(-term.coupling * value);
            }
            boundary.push(terms);
            load.extend([by_trace, by_flux].map(|column| dense::column(&column).to_owned()));
        }
        let symmetric = nodes.iter().all(Coefficients::is_symmetric);
        Ok(Self {
            grid,
            nodes,
            boundary,
            load: Jets(load),
            symmetric,
            free_constant: leaves_a_constant(problem, grid)?,
        })
    }

    /// The Galerkin system on the span of these grid functions, which should be orthonormal.
    pub fn on<'b>(&'b self, basis: &'b Mat<f64>) -> Galerkin<'b> {
        Galerkin::new(self, basis)
    }

    /// Entry (i, j) is a(uⱼ, uᵢ).
    pub fn matrix(&self, functions: &Mat<f64>) -> Mat<f64> {
        self.stiffness(&self.jets(functions))
    }

    /// Goes by strips of columns, which stay in the cache. Of a symmetric form it computes one half.
    pub(super) fn stiffness(&self, Jets(jets): &Jets) -> Mat<f64> {
        let size = jets[0].ncols();
        let mut sum = Mat::zeros(size, size);
        for start in (0..size).step_by(STRIP) {
            let (columns, top) = (start..size.min(start + STRIP), if self.symmetric { start } else { 0 });
            let strip = Jets(jets.iter().map(|part| part.get(.., columns.clone()).to_owned()).collect());
            for (tests, weighed) in jets.iter().zip(self.weigh(&strip).0) {
                let tests = tests.get(.., top..).transpose();
                add_product(sum.get_mut(top.., columns.clone()), 1.0, tests, weighed.as_ref(), Threads::One);
            }
        }
        if self.symmetric {
            dense::mirror_lower(sum.as_mut());
        }
        sum
    }

    /// √a(u, u): the largest over the combinations of the columns whose squared weights add up to 1.
    pub fn energy_norm(&self, functions: &Mat<f64>) -> Result<f64, Error> {
        Ok(dense::eigenvalues(self.matrix(functions).as_ref())?[0].max(0.0).sqrt())
    }

    pub(super) fn load(&self, tests: &Jets) -> Mat<f64> {
        tests.against(&self.load)
    }

    pub(super) fn jets(&self, values: &Mat<f64>) -> Jets {
        let gradient = self.grid.gradient(values);
        let mut flux = None;
        let mut on_faces = Vec::new();
        for (face, boundary) in self.grid.faces().iter().zip(&self.boundary) {
            on_faces.push(face.trace(values));
            on_faces.push(if boundary[0].coupling == 0.0 {
                Mat::zeros(boundary.len(), values.ncols())
            } else {
                let flux: &Vec<_> = flux.get_or_insert_with(|| self.flux(&gradient, |_| 1.0));
                let traces: Vec<_> = flux.iter().map(|component| face.trace(component)).collect();
                combine(&traces, |node, k| face.nodes[node].normal[k])
            });
        }
        Jets([values.clone()].into_iter().chain(gradient).chain(on_faces).collect())
    }

    /// What a(u, v) multiplies each part of the jets of v by, given those of u.
    pub(super) fn weigh(&self, Jets(jets): &Jets) -> Jets {
        let (weights, (inside, on_faces)) = (self.grid.weights(), jets.split_at(1 + self.grid.dim()));
        let lower_order = |i: usize, k: usize| match k.checked_sub(1) {
            None => weights[i] * self.nodes[i].reaction,
            Some(axis) => weights[i] * self.nodes[i].advection[axis],
        };
        let mut parts = vec![combine(inside, lower_order)];
        parts.extend(self.flux(&inside[1..], |i| weights[i]));
        for (pair, boundary) in on_faces.chunks(2).zip(&self.boundary) {
            parts.push(combine(pair, |i, k| [boundary[i].mass, -boundary[i].coupling][k]));
            parts.push(combine(&pair[..1], |i, _| -boundary[i].coupling));
        }
        Jets(parts)
    }

    /// The components of A∇u, times a factor at each node.
    fn flux(&self, gradient: &[Mat<f64>], factor: impl Fn(usize) -> f64) -> Vec<Mat<f64>> {
        let component = |row: usize| combine(gradient, |i, k| factor(i) * self.nodes[i].diffusion[row][k]);
        (0..gradient.len()).map(component).collect()
    }
}

impl Coefficients {
    /// Reads no derivative of A, which the weak form does not need.
    fn at(problem: &Problem, x: Point) -> Result<Self, Error> {
        let (advection, reaction) = (problem.advection.each_ref().map(|b| b.at(x)), problem.reaction.at(x));
        for (value, datum) in [(dot(advection, advection), Datum::Advection), (reaction, Datum::Reaction)] {
            if !value.is_finite() {
                return Err(problem::Error::NotFinite { datum, x, dim: problem.domain.dim() }.into());
            }
        }
        Ok(Self { diffusion: problem.diffusion_at(x)?, advection, reaction })
    }

    fn is_symmetric(&self) -> bool {
        let a = &self.diffusion;
        let mirrored = |(i, j): (usize, usize)| (a[i][j] - a[j][i]).abs() <= 1e-14 * (a[i][i] + a[j][j]);
        self.advection == [0.0; 3] && [(0, 1), (0, 2), (1, 2)].into_iter().all(mirrored)
    }
}

/// Whether constants solve the problem with zero data. Data that then admit no solution are an
/// error, unless advection hides the condition that they must meet.
pub(super) fn leaves_a_constant(problem: &Problem, grid: &Grid) -> Result<bool, Error> {
    let mut terms = Vec::new();
    for face in grid.faces() {
        for (&node, weight) in face.nodes.iter().zip(&face.weights) {
            if problem.condition_row(node)?.value != 0.0 {
                return Ok(false);
            }
            terms.push(weight * problem.condition_value(node)?);
        }
    }
    let mut advects = false;
    for (&x, weight) in grid.points().iter().zip(grid.weights()) {
        let Coefficients { advection, reaction, .. } = Coefficients::at(problem, x)?;
        if reaction != 0.0 {
            return Ok(false);
        }
        advects |= advection != [0.0; 3];
        terms.push(weight * problem.source_at(x)?);
    }
    let (excess, size) =
        terms.iter().fold((0.0, 0.0), |(sum, size), term: &f64| (sum + term, size + term.abs()));
    if advects || f64::abs(excess) <= 1e-8 * size { Ok(true) } else { Err(Error::Incompatible(excess)) }
}
