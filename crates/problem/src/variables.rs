//! Data that depend on the solution or on the time.

use rflab_formula::{Formula, Variable};

use crate::{Condition, Error, Field, Problem};

impl Field {
    /// Whether it is a formula in this variable.
    pub fn uses(&self, variable: Variable) -> bool {
        self.formula().is_some_and(|formula| formula.uses(variable))
    }

    /// Whether it is a formula in u or its gradient.
    pub fn uses_solution(&self) -> bool {
        self.formula().is_some_and(Formula::uses_solution)
    }
}

impl Condition {
    /// The right side, and α if there is one.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        let alpha = if let Self::Robin { alpha, .. } = self { Some(alpha) } else { None };
        alpha.into_iter().chain([self.value()])
    }

    fn fields_mut(&mut self) -> Vec<&mut Field> {
        match self {
            Self::Dirichlet(value) | Self::Neumann(value) => vec![value],
            Self::Robin { alpha, value } => vec![alpha, value],
        }
    }
}

impl Problem {
    /// Sets the initial state, or the first guess.
    pub fn with_initial(self, initial: impl Into<Field>) -> Self {
        Self { initial: initial.into(), ..self }
    }

    /// The data of the equation, of its materials and of its conditions, and the initial state.
    pub fn data(&self) -> impl Iterator<Item = &Field> {
        self.all_fields().chain(self.conditions.iter().flatten().flat_map(Condition::fields))
    }

    /// Whether a datum depends on u or its gradient.
    pub fn is_nonlinear(&self) -> bool {
        self.data().any(Field::uses_solution)
    }

    /// Checks that no datum depends on the solution or on the time.
    pub fn check_linear(&self) -> Result<(), Error> {
        let varies = |field: &Field| field.uses_solution() || field.uses(Variable::T);
        if self.data().any(varies) { Err(Error::OnlySolve("formulas in `u` or `t`")) } else { Ok(()) }
    }

    /// The same problem, with this change to each formula of [`Self::data`].
    pub fn map_formulas(mut self, change: impl Fn(&Formula) -> Formula) -> Self {
        let change = |field: &Field| field.formula().map_or_else(|| field.clone(), |own| change(own).into());
        self.map_fields(change);
        let in_materials = self.materials.iter_mut().flat_map(|own| {
            let diffusion = own.diffusion.iter_mut().flat_map(|own| own.fields_mut());
            let others = [&mut own.reaction, &mut own.source, &mut own.mass].into_iter().flatten();
            diffusion.chain(own.advection.iter_mut().flatten()).chain(others)
        });
        let in_conditions = self.conditions.iter_mut().flatten().flat_map(Condition::fields_mut);
        in_materials.chain(in_conditions).for_each(|field| *field = change(field));
        self
    }

    /// Replaces the condition on the piece at this place in [`Domain::pieces`](crate::geometry::Domain::pieces).
    ///
    /// # Panics
    /// If there is no such piece.
    pub fn set_condition(&mut self, piece: usize, condition: Condition) {
        self.conditions[piece] = Some(condition);
    }
}
