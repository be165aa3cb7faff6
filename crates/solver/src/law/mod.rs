//! Equations whose data depend on u or on t, as the loops of `nonlinear` and `evolving` need them.
//!
//! Each row of such a problem is a function F(x, t, u, ∇u, ∇²u, ∂u/∂t) that must vanish. The pipeline sees only
//! linear equations: the survey one with frozen data, and all later steps the linearisation about an iterate.
//!
//! | Module | Job |
//! | --- | --- |
//! | `frozen` | The data at some values of u and t, for the survey. |
//! | `potential` | Kirchhoff's transform of a problem, where its diffusion allows one. |
//! | `tangent` | The linearisation about an iterate that can be replaced. |
//! | `sites` | F at the points of a tree's rows, and the simplified Newton step. |
//! | `levels` | Narrow features and jumps of the formulas, as functions of u and its gradient. |

mod frozen;
mod levels;
mod potential;
mod sites;
mod tangent;

use rflab_formula::{Formula, Variable};
use rflab_problem::{Condition, Field, Problem, Row, Subproblem};

pub use frozen::{cover_on_box, mean_over, survey_blind};
pub use levels::Levels;
pub use sites::{Moment, Sites};
pub use tangent::Tangent;

use crate::equation::Kirchhoff;
use crate::functional::Kind;
use crate::outcome::Error;

/// The *jet* of u: its value and its derivatives. The others of this module name them by their places here. With a
/// transform the derivatives are those of the potential, which is the unknown, and the value is still u.
pub const JET: [Variable; 10] = {
    use Variable::{U, Ux, Uxx, Uxy, Uxz, Uy, Uyy, Uyz, Uz, Uzz};
    [U, Ux, Uy, Uz, Uxx, Uxy, Uyy, Uxz, Uyz, Uzz]
};
/// The axes of its second derivatives.
const PAIRS: [(usize, usize); 6] = [(0, 0), (0, 1), (1, 1), (0, 2), (1, 2), (2, 2)];

/// A row, with this coefficient for one part of the jet.
fn with_coefficient(mut row: Row, part: usize, value: f64) -> Row {
    match part {
        0 => row.value = value,
        1..=3 => row.gradient[part - 1] = value,
        _ => {
            let (i, j) = PAIRS[part - 4];
            let entry = if i == j { value } else { value / 2.0 };
            (row.hessian[i][j], row.hessian[j][i]) = (entry, entry);
        }
    }
    row
}

fn coefficient(row: &Row, part: usize) -> f64 {
    match part {
        0 => row.value,
        1..=3 => row.gradient[part - 1],
        _ => {
            let (i, j) = PAIRS[part - 4];
            if i == j { row.hessian[i][i] } else { 2.0 * row.hessian[i][j] }
        }
    }
}

/// Whether a formula depends on more than the place and the normal.
fn varies(formula: &Formula) -> bool {
    JET.into_iter().chain([Variable::T, Variable::Ut, Variable::W]).any(|variable| formula.uses(variable))
}

/// A formula where ∂u/∂t = 0.
fn at_rest(formula: &Formula) -> Formula {
    formula.substituted(|variable| (variable == Variable::Ut).then(|| 0.0.into()))
}

/// One F. Its terms that are linear, with coefficients of the place alone, are in the factors and need no evaluation.
pub struct Relation {
    pub formula: Formula,
    /// u itself, and the other parts of the jet whose coefficients vary.
    pub parts: Vec<usize>,
    /// F, with zero for all other parts.
    pub rest: Formula,
    /// The s of the transform.
    factor: Formula,
}

impl Relation {
    fn new(formula: Formula, factor: &Formula) -> Self {
        let is_needed = |&part: &usize| {
            part == 0 || formula.may_jump_with(JET[part]) || varies(&formula.derivative(JET[part]))
        };
        let parts: Vec<_> = (0..JET.len()).filter(is_needed).collect();
        let is_other = |variable| (0..JET.len()).any(|part| JET[part] == variable && !parts.contains(&part));
        let rest = formula.substituted(|variable| is_other(variable).then(|| 0.0.into()));
        Self { formula, parts, rest, factor: factor.clone() }
    }

    /// The derivative in the unknown that goes with u, or with ∂u/∂t.
    fn slope(&self, variable: Variable) -> Formula {
        &self.formula.derivative(variable) / &self.factor
    }

    /// Whether its linearisation is the same for all u and t, but for its right side.
    pub fn has_fixed_row(&self) -> bool {
        self.has_fixed_row_at_rest() && !varies(&self.slope(Variable::Ut))
    }

    /// The same, for a steady state.
    fn has_fixed_row_at_rest(&self) -> bool {
        self.parts == [0]
            && !self.formula.may_jump_with(Variable::U)
            && !varies(&at_rest(&self.slope(Variable::U)))
    }

    /// Whether its linearisation at rest depends on the iterate.
    fn is_nonlinear(&self) -> bool {
        self.parts != [0] || at_rest(&self.slope(Variable::U)).uses_solution()
    }

    /// The right side of its linearisation: F′(u) u − F(u).
    fn right_side(&self) -> Formula {
        let term = |&part: &usize| match part {
            0 if self.factor.constant().is_none() => {
                &(&self.rest.derivative(Variable::U) / &self.factor) * &Variable::W.into()
            }
            _ => &self.rest.derivative(JET[part]) * &JET[part].into(),
        };
        &self.parts.iter().map(term).sum::<Formula>() - &self.rest
    }
}

/// The relations of one subdomain.
pub struct Law {
    /// With u and t in its formulas. Its diffusion and its gradients are those of the transform's potential.
    pub problem: Problem,
    pub transform: Kirchhoff,
    pub equation: Relation,
    /// For each piece of the boundary.
    pub conditions: Vec<Relation>,
    /// The components of A ∇u, and its part along the normal.
    fluxes: Vec<Formula>,
    flux: Relation,
    value: Relation,
    /// b·∇u, and c u − f.
    pub transport: Formula,
    pub kinetics: Formula,
}

impl Law {
    fn new(problem: &Problem) -> Result<Self, Error> {
        problem.check()?;
        let (problem, transform) =
            &potential::transformed(problem).unwrap_or_else(|| (problem.clone(), Kirchhoff::default()));
        let factor = &transform.factor();
        let (dim, u) = (problem.domain.dim(), Formula::from(Variable::U));
        let of = |field: &Field| field.to_formula().ok_or(Error::Closure);
        let along_gradient = |entry: &dyn Fn(usize) -> Result<Formula, Error>| {
            (0..dim).map(|j| Ok(&entry(j)? * &Variable::GRADIENT[j].into())).sum::<Result<Formula, Error>>()
        };
        let flux = |i: usize| along_gradient(&|j| problem.diffusion.entry(i, j).map_or(Ok(0.0.into()), of));
        let fluxes = (0..dim).map(flux).collect::<Result<Vec<_>, _>>()?;
        // The chain rule, through u and its gradient.
        let outflow = |(i, flux): (usize, &Formula)| {
            let by = |variable, slope: Variable| &flux.derivative(variable) * &slope.into();
            let by_gradient = (0..dim).map(|j| by(Variable::GRADIENT[j], Variable::HESSIAN[i][j]));
            let others = [flux.derivative(Variable::COORDINATES[i]), by(Variable::U, Variable::GRADIENT[i])];
            by_gradient.chain(others).sum::<Formula>()
        };
        let transport = along_gradient(&|j| of(&problem.advection[j]))?;
        let kinetics = &(&of(&problem.reaction)? * &u) - &of(&problem.source)?;
        let storage = &of(&problem.mass)? * &Variable::Ut.into();
        let equation =
            &(&(&storage + &transport) + &kinetics) - &fluxes.iter().enumerate().map(outflow).sum();
        let flux: Formula = fluxes.iter().zip(Variable::NORMAL).map(|(own, n)| own * &n.into()).sum();
        let condition = |piece: usize| {
            let condition = problem.condition(piece)?;
            let left = match condition {
                // Its row is that of the potential, to which its residual is mapped.
                Condition::Dirichlet(value) => return Ok(Relation::new(&u - &of(value)?, &1.0.into())),
                Condition::Neumann(_) => flux.clone(),
                Condition::Robin { alpha, .. } => &flux + &(&of(alpha)? * &u),
            };
            Ok(Relation::new(&left - &of(condition.value())?, factor))
        };
        of(&problem.initial)?;
        Ok(Self {
            problem: problem.clone(),
            transform: transform.clone(),
            equation: Relation::new(equation, factor),
            conditions: (0..problem.domain.pieces().len()).map(condition).collect::<Result<_, Error>>()?,
            fluxes,
            flux: Relation::new(flux, factor),
            value: Relation::new(u, factor),
            transport,
            kinetics,
        })
    }

    fn relation(&self, kind: Kind) -> &Relation {
        match kind {
            Kind::Equation => &self.equation,
            Kind::Dirichlet { piece } | Kind::Flux { piece } => &self.conditions[piece],
            Kind::InterfaceFlux { .. } => &self.flux,
            Kind::InterfaceValue { .. } | Kind::Evaluation => &self.value,
        }
    }

    fn relations(&self) -> impl Iterator<Item = &Relation> {
        self.conditions.iter().chain([&self.equation, &self.flux, &self.value])
    }

    /// Whether one factorisation serves for all u and t.
    pub fn has_fixed_rows(&self) -> bool {
        self.relations().all(Relation::has_fixed_row)
    }

    /// The initial state or the first guess, and its derivatives: a formula for each part of the jet.
    fn initial_jet(&self) -> Vec<Formula> {
        let u = self.problem.initial.to_formula().unwrap_or(f64::NAN.into());
        let factor = self.transform.factor().of_function(&u);
        let slopes = Variable::COORDINATES.map(|x| &factor * &u.derivative(x));
        let second = PAIRS.map(|(i, j)| slopes[i].derivative(Variable::COORDINATES[j]));
        [u].into_iter().chain(slopes).chain(second).collect()
    }
}

/// A problem, with the law of each of its subdomains.
pub struct Laws {
    pub problem: Problem,
    subproblems: Vec<Subproblem>,
    /// One alone, if the domain is not divided.
    pub parts: Vec<Law>,
}

impl Laws {
    pub fn of(problem: Problem) -> Result<Self, Error> {
        problem.check()?;
        let subproblems = problem.subproblems()?;
        let parts = match subproblems.is_empty() {
            true => vec![Law::new(&problem)?],
            false => subproblems.iter().map(|own| Law::new(&own.problem)).collect::<Result<_, _>>()?,
        };
        Ok(Self { problem, subproblems, parts })
    }

    pub fn on(&self, subdomain: Option<usize>) -> &Law {
        &self.parts[subdomain.unwrap_or(0)]
    }
}
