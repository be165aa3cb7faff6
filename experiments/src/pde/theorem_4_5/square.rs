//! The second eigenvalue of three operators on the square, and its eigenspace.

use std::f64::consts::PI;
use std::fmt;

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Mat, solve_lower};
use rflab_core::statistics::{largest, smallest};
use rflab_features::Features;
use rflab_lab::prelude::*;
use rflab_pde::problem::{Condition, Diffusion, Field, Problem};
use rflab_pde::variational::{Eigenpairs, Functions, Galerkin, Grid, Polynomials, WeakForm};

use super::count_near;
use crate::pde::models::square;
use crate::pde::spaces::Family;

/// The lowest discrete eigenvalues that are searched: twice as many as reach to the ones studied.
const SEARCHED: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Operator {
    Laplace,
    Simple,
    Double,
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Operator {
    /// By the symmetries of the coefficients.
    fn multiplicity(self) -> usize {
        if self == Self::Simple { 1 } else { 2 }
    }

    /// The lowest eigenpairs of its form, in the basis of a system of H¹'s form, which is Laplace's own.
    fn eigenpairs(self, form: &WeakForm, in_h1: &Galerkin, count: usize) -> Result<Eigenpairs> {
        Ok(if self == Self::Laplace { in_h1.eigenpairs(count) } else { in_h1.under(form).eigenpairs(count) }?)
    }

    fn problem(self) -> Result<Problem> {
        let problem = Problem::new(square()?).with_boundary(Condition::neumann(0.0));
        // A function of xy, with its derivative.
        let profile: fn(f64) -> [f64; 2] = match self {
            Self::Laplace => return Ok(problem.with_reaction(1.0)),
            Self::Simple => |t| [2.0 + t.sin(), t.cos()],
            Self::Double => |t| [2.0 + t * t, 2.0 * t],
        };
        let gradient = [1, 0].map(|other| Field::new(move |at| at[other] * profile(at[0] * at[1])[1]));
        let diffusion = Diffusion::isotropic(Field::new(move |[x, y, _]| profile(x * y)[0]), gradient.into());
        Ok(problem.with_diffusion(diffusion).with_reaction(Field::new(|[x, y, _]| 1.0 + x * x + y * y)))
    }
}

/// One row for each trial space and operator.
#[derive(Record, Serialize, Deserialize)]
pub struct Errors {
    /// The number N of features.
    pub features: usize,
    /// The operator: laplace, simple or double.
    pub operator: Operator,
    /// The reference value λ.
    #[column(digits = 13)]
    pub eigenvalue: f64,
    /// Its multiplicity q.
    pub multiplicity: usize,
    /// The number of discrete eigenvalues within half the gap around λ.
    pub found: usize,
    /// The distance η in H¹ of the eigenspace from the trial space.
    #[column(digits = 3, floor = 1e-7)]
    pub eta: f64,
    /// Its distance in H¹ from the span of the q discrete eigenfunctions.
    #[column(digits = 3, floor = 1e-7)]
    pub eigenspace_error: f64,
    /// The largest (λ_RF − λ)/λ of those q.
    #[column(digits = 3, floor = 1e-13)]
    pub eigenvalue_error: f64,
    /// The least.
    #[column(digits = 3, floor = 1e-13)]
    pub least_error: f64,
}

/// An eigenvalue, its neighbours, and a basis of its eigenspace that is orthonormal in H¹.
struct Reference<'a> {
    operator: Operator,
    form: WeakForm<'a>,
    value: f64,
    neighbours: [f64; 2],
    space: Mat<f64>,
}

pub struct Square<'a> {
    grid: &'a Grid,
    h1: WeakForm<'a>,
    references: Vec<Reference<'a>>,
}

/// A grid for these features, and for the polynomials of this degree.
pub fn grid(families: &[Family], degree: usize) -> Result<Grid> {
    ensure!((16..=64).contains(&degree), "`degree` must lie between 16 and 64");
    let (domain, mut nodes) = (square()?, degree + 3);
    for family in families {
        nodes = nodes.max(family.grid(&domain, &[])?.counts()[0]);
    }
    ensure!(nodes <= 150, "`band` needs {nodes} nodes along an axis, and the limit is 150");
    Ok(Grid::new(&domain, &[nodes; 2])?)
}

impl<'a> Square<'a> {
    pub fn new(lab: &Lab, grid: &'a Grid, operators: &[Operator], degree: usize) -> Result<Self> {
        let h1 = WeakForm::new(&Operator::Laplace.problem()?, grid)?;
        let polynomials = Polynomials::new(&square()?, degree).values(grid.points());
        let in_h1 = h1.on(&polynomials);
        let references = lab.prepare(operators, |&operator| {
            let (form, q) = (WeakForm::new(&operator.problem()?, grid)?, operator.multiplicity());
            let pairs = operator.eigenpairs(&form, &in_h1, q + 2)?;
            let mut space = in_h1.functions(&pairs.coordinates).subcols(1, q).to_owned();
            let gram = Cholesky::new(h1.matrix(&space), Threads::One)?;
            solve_lower(gram.lower(), space.as_mut().transpose_mut(), Threads::One);
            let value = if operator == Operator::Laplace { 1.0 + PI * PI / 4.0 } else { pairs.values[1] };
            Ok(Reference { operator, form, value, neighbours: [pairs.values[0], pairs.values[q + 1]], space })
        })?;
        Ok(Self { grid, h1, references })
    }

    /// A record for each operator.
    pub fn errors(&self, features: &Features) -> Result<Vec<Errors>> {
        let basis = self.grid.orthonormalise(features)?.values;
        let in_h1 = self.h1.on(&basis);
        let errors = |Reference { operator, form, value, neighbours, space }: &Reference| {
            let q = operator.multiplicity();
            let pairs = operator.eigenpairs(form, &in_h1, SEARCHED.min(basis.ncols()).max(q + 1))?;
            let discrete_space = in_h1.functions(&pairs.coordinates).subcols(1, q).to_owned();
            let errors = || pairs.values[1..=q].iter().map(|found| (found - value) / value);
            Ok(Errors {
                features: features.biases().len(),
                operator: *operator,
                eigenvalue: *value,
                multiplicity: q,
                found: count_near(&pairs.values, *value, *neighbours),
                eta: self.h1.energy_norm(&in_h1.remainders(space)?)?,
                eigenspace_error: self.h1.energy_norm(&self.h1.on(&discrete_space).remainders(space)?)?,
                eigenvalue_error: largest(errors()),
                least_error: smallest(errors()),
            })
        };
        self.references.iter().map(errors).collect()
    }
}
