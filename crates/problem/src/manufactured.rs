//! The data that a known solution has, by exact differentiation.

use rflab_formula::{Formula, Variable};

use crate::{Field, Problem};

impl Problem {
    /// The source mass ∂u/∂t − div(A ∇u) + b·∇u + c u. Within a material, the solver derives it anew from the coefficients there.
    /// There is none if a coefficient is a closure.
    pub fn source_for(&self, u: &Formula) -> Option<Field> {
        let coordinates = &Variable::COORDINATES[..self.domain.dim()];
        let drift = self
            .advection
            .iter()
            .zip(coordinates)
            .map(|(b, &x)| Some(&b.to_formula()?.of_function(u) * &u.derivative(x)));
        let outflow = coordinates.iter().enumerate().map(|(i, &x)| Some(self.flux(u, i)?.derivative(x)));
        let lower = &drift.sum::<Option<Formula>>()? + &(&self.reaction.to_formula()?.of_function(u) * u);
        let lower = match u.uses(Variable::T) {
            true => &lower + &(&self.mass.to_formula()?.of_function(u) * &u.derivative(Variable::T)),
            false => lower,
        };
        Some(Field::from(&lower - &outflow.sum::<Option<Formula>>()?).derived_from(u))
    }

    /// Likewise (A ∇u)·n + α u, for a Neumann or a Robin condition.
    pub fn flux_for(&self, u: &Formula, alpha: &Field) -> Option<Field> {
        let normal = (0..self.domain.dim()).map(|i| Some(&self.flux(u, i)? * &Variable::NORMAL[i].into()));
        Some(
            Field::from(&normal.sum::<Option<Formula>>()? + &(&alpha.to_formula()?.of_function(u) * u))
                .derived_from(u),
        )
    }

    /// A component of A ∇u.
    fn flux(&self, u: &Formula, i: usize) -> Option<Formula> {
        let entry = |j: usize| self.diffusion.entry(i, j).map_or(Some(0.0.into()), Field::to_formula);
        (0..self.domain.dim())
            .map(|j| Some(&entry(j)?.of_function(u) * &u.derivative(Variable::COORDINATES[j])))
            .sum()
    }
}
