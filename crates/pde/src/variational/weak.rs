//! The bilinear form and the load of RFM (4.6), on grid functions.
//!
//! a(u, v) = ∫ A∇u·∇v + (b·∇u + c u) v + ∮ α u v, and F(v) = ∫ f v + ∮ g v. Features cannot vanish on
//! the boundary, so a Dirichlet piece takes the symmetric terms of Nitsche's method. Its penalty
//! comes from the grid's trace inequality, and keeps the form coercive on every grid function.

use std::cell::LazyCell;
use std::sync::Arc;

use rflab_core::Threads;
use rflab_core::dense::{self, Mat, MatMut, MatRef, add_lower_product, add_product};

use super::columns::{combine, set_combination};
use super::{Error, Galerkin, Grid};
use crate::geometry::{Point, dot};
use crate::problem::{self, Condition, Datum, Matrix, Problem};

/// The forms of one problem, on one grid.
#[derive(Clone, Debug)]
pub struct WeakForm<'a> {
    pub(super) grid: &'a Grid,
    nodes: Vec<Coefficients>,
    /// a(u, v) is the sum over these of a part of v, times a combination of the parts of u.
    terms: Vec<(Part, Combination)>,
    /// F(v) is this combination of the parts of v, summed over the nodes.
    load: Combination,
    pub(super) symmetric: bool,
    pub(super) free_constant: bool,
}

/// Parts of a function, each with a factor for each of its nodes. Those whose factors all vanish are left out.
type Combination = Vec<(Part, Vec<f64>)>;

fn combination(terms: impl IntoIterator<Item = (Part, Vec<f64>)>) -> Combination {
    terms.into_iter().filter(|(_, factors)| factors.iter().any(|&factor| factor != 0.0)).collect()
}

#[derive(Clone, Debug)]
struct Coefficients {
    diffusion: Matrix,
    advection: Point,
    reaction: f64,
}

/// What the forms read of a grid function.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Value,
    /// Along an axis.
    Derivative(usize),
    /// On a face.
    Trace(usize),
    /// (A∇u)·n on a face.
    Flux(usize),
}

/// Each [`Part`] of some grid functions. A trace or a flux is empty unless the form reads it.
#[derive(Clone, Debug)]
pub(super) struct Jets<'a> {
    pub values: &'a Mat<f64>,
    gradient: Arc<[Mat<f64>]>,
    traces: Vec<Mat<f64>>,
    fluxes: Vec<Mat<f64>>,
}

impl Jets<'_> {
    fn part(&self, part: Part) -> &Mat<f64> {
        match part {
            Part::Value => self.values,
            Part::Derivative(axis) => &self.gradient[axis],
            Part::Trace(face) => &self.traces[face],
            Part::Flux(face) => &self.fluxes[face],
        }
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
        let weighted =
            |factor: &dyn Fn(usize) -> f64| (0..size).map(|i| weights[i] * factor(i)).collect::<Vec<_>>();
        let along = |vector: &dyn Fn(&Coefficients) -> Point| -> Combination {
            (0..dim).map(|axis| (Part::Derivative(axis), weighted(&|i| vector(&nodes[i])[axis]))).collect()
        };
        let mut load = vec![(Part::Value, weighted(&|i| sources[i]))];
        let reaction = vec![(Part::Value, weighted(&|i| nodes[i].reaction))];
        let mut terms = vec![(Part::Value, [reaction, along(&|node| node.advection)].concat())];
        terms.extend((0..dim).map(|row| (Part::Derivative(row), along(&|node| node.diffusion[row]))));

        // |A∇v|² ≤ tr A · A∇v·∇v, for a symmetric A.
        let slack = Mat::from_fn(size, 1, |i, _| {
            (0..dim).map(|k| nodes[i].diffusion[k][k]).sum::<f64>() / weights[i]
        });
        for (place, face) in grid.faces().iter().enumerate() {
            let constants = face.trace_constants(&slack);
            // A node adds mass · u v + coupling · (u ∂v + v ∂u) to the form, ∂ being the flux.
            let [mut masses, mut couplings, mut by_trace, mut by_flux] = [(); 4].map(|()| Vec::new());
            for (i, (&node, &weight)) in face.nodes.iter().zip(&face.weights).enumerate() {
                let (mass, coupling, by_value) = match problem.condition(node.piece)? {
                    Condition::Dirichlet(_) => {
                        let mass = 2.0 * grid.faces().len() as f64 * weight * weight * constants[(i, 0)];
                        (mass, -weight, mass)
                    }
                    _ => (weight * problem.condition_row(node)?.value, 0.0, weight),
                };
                let value = problem.condition_value(node)?;
                masses.push(mass);
                couplings.push(coupling);
                by_trace.push(by_value * value);
                by_flux.push(coupling * value);
            }
            let (trace, flux) = (Part::Trace(place), Part::Flux(place));
            terms.push((trace, vec![(trace, masses), (flux, couplings.clone())]));
            terms.push((flux, vec![(trace, couplings)]));
            load.extend([(trace, by_trace), (flux, by_flux)]);
        }
        let terms = terms.into_iter().map(|(test, trial)| (test, combination(trial)));
        let symmetric = nodes.iter().all(Coefficients::is_symmetric);
        Ok(Self {
            grid,
            nodes,
            terms: terms.filter(|(_, trial)| !trial.is_empty()).collect(),
            load: combination(load),
            symmetric,
            free_constant: leaves_a_constant(problem, grid)?,
        })
    }

    /// The Galerkin system on the span of these grid functions, which should be orthonormal.
    pub fn on<'b>(&'b self, basis: &'b Mat<f64>) -> Galerkin<'b> {
        Galerkin::new(self, self.jets(basis))
    }

    /// Entry (i, j) is a(uⱼ, uᵢ).
    pub fn matrix(&self, functions: &Mat<f64>) -> Mat<f64> {
        self.stiffness(&self.jets(functions))
    }

    /// Of a symmetric form it computes one half.
    pub(super) fn stiffness(&self, jets: &Jets) -> Mat<f64> {
        if !self.symmetric {
            return self.pair(jets, jets, add_product);
        }
        let mut sum = self.pair(jets, jets, add_lower_product);
        dense::mirror_lower(sum.as_mut());
        sum
    }

    /// Entry (i, j) is a(uⱼ, vᵢ), where `add` adds a product.
    pub(super) fn pair(
        &self,
        v: &Jets,
        u: &Jets,
        add: fn(MatMut<f64>, f64, MatRef<f64>, MatRef<f64>, Threads),
    ) -> Mat<f64> {
        let (mut sum, mut weighed) = (Mat::zeros(v.values.ncols(), u.values.ncols()), Mat::new());
        for (test, trial) in &self.terms {
            set_combination(
                &mut weighed,
                &trial.iter().map(|(part, factors)| (u.part(*part), &factors[..])).collect::<Vec<_>>(),
            );
            add(sum.as_mut(), 1.0, v.part(*test).transpose(), weighed.as_ref(), Threads::One);
        }
        sum
    }

    /// √a(u, u): the largest over the combinations of the columns whose squared weights add up to 1.
    pub fn energy_norm(&self, functions: &Mat<f64>) -> Result<f64, Error> {
        Ok(dense::largest_eigenvalue(self.matrix(functions).as_ref())?.max(0.0).sqrt())
    }

    pub(super) fn load(&self, tests: &Jets) -> Mat<f64> {
        let mut sum = Mat::zeros(tests.values.ncols(), 1);
        for (part, factors) in &self.load {
            add_product(
                sum.as_mut(),
                1.0,
                tests.part(*part).transpose(),
                dense::column(factors),
                Threads::One,
            );
        }
        sum
    }

    pub(super) fn jets<'b>(&self, values: &'b Mat<f64>) -> Jets<'b> {
        let (gradient, unread) =
            (self.grid.gradient(values).into(), vec![Mat::new(); self.grid.faces().len()]);
        self.complete(Jets { values, gradient, traces: unread.clone(), fluxes: unread })
    }

    /// Another form's jets on the same grid, with the traces and the fluxes that this one reads.
    pub(super) fn complete<'b>(&self, mut jets: Jets<'b>) -> Jets<'b> {
        // A form that reads a part of u on the boundary reads that part of v too.
        let reads = |part: Part| {
            self.terms
                .iter()
                .map(|term| term.0)
                .chain(self.load.iter().map(|term| term.0))
                .any(|own| own == part)
        };
        let component = |row: usize| combine(&jets.gradient, |i, k| self.nodes[i].diffusion[row][k]);
        let field = LazyCell::new(|| (0..self.grid.dim()).map(component).collect::<Vec<_>>());
        for (place, face) in self.grid.faces().iter().enumerate() {
            if reads(Part::Trace(place)) && jets.traces[place].nrows() == 0 {
                jets.traces[place] = face.trace(jets.values);
            }
            if reads(Part::Flux(place)) {
                let traces: Vec<_> = field.iter().map(|component| face.trace(component)).collect();
                jets.fluxes[place] = combine(&traces, |node, k| face.nodes[node].normal[k]);
            }
        }
        jets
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
