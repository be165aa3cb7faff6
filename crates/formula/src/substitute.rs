//! Formulas in a solution and its derivatives.

use crate::function::Shape;
use crate::tape::{self, Operator, Slot, Step, Tape};
use crate::variable::LETTERED;
use crate::{Formula, Point, Variable};

impl Formula {
    /// Whether the variable stands in it.
    pub fn uses(&self, variable: Variable) -> bool {
        self.0.contains(&Step::Variable(variable))
    }

    /// Whether u or a component of its gradient stands in it.
    pub fn uses_solution(&self) -> bool {
        Variable::SOLUTION.into_iter().any(|variable| self.uses(variable))
    }

    /// Whether it may jump as this variable changes, which its derivative would not show.
    pub fn may_jump_with(&self, variable: Variable) -> bool {
        let mut depends: Vec<bool> = Vec::with_capacity(self.0.len());
        self.0.iter().any(|&step| {
            let mut own = step == Step::Variable(variable);
            step.with_operands(|operand| {
                own |= depends[operand];
                operand
            });
            depends.push(own);
            match step {
                Step::If(condition, ..) => depends[condition],
                Step::Binary(Operator::Less | Operator::LessOrEqual | Operator::Atan2, ..) => own,
                Step::Call(function, _) => {
                    own && matches!(function.definition().shape, Shape::Sign | Shape::Floor)
                }
                _ => false,
            }
        })
    }

    /// If it is a function of this variable alone times one of the others, as written: that first factor.
    pub fn factor_in(&self, variable: Variable) -> Option<Self> {
        // Whether each step depends on the variable, and on any other.
        let mut depends: Vec<[bool; 2]> = Vec::with_capacity(self.0.len());
        let mut tape = Tape::default();
        let slots = tape.copy(self, None);
        let mut factors: Vec<Option<Slot>> = Vec::with_capacity(self.0.len());
        for (&step, &slot) in self.0.iter().zip(&slots) {
            let mut own =
                [true, false].map(|is_it| matches!(step, Step::Variable(own) if (own == variable) == is_it));
            step.with_operands(|operand| {
                own = [0, 1].map(|k| own[k] || depends[operand][k]);
                operand
            });
            depends.push(own);
            factors.push(match (own, step) {
                ([false, _], _) => Some(tape.number(1.0)),
                (_, Step::Binary(operator @ (Operator::Multiply | Operator::Divide), a, b)) => {
                    factors[a].zip(factors[b]).map(|(a, b)| tape.simplified(operator, a, b))
                }
                ([true, false], _) => Some(slot),
                _ => None,
            });
        }
        factors[self.0.len() - 1].map(|slot| tape.formula(slot))
    }

    /// The formula itself, the terms of each sum in it, and the arguments of its functions, quotients and powers. A
    /// peak of the whole is an extreme of one of these.
    pub fn terms_and_arguments(&self) -> Vec<Self> {
        let is_sum =
            |slot: Slot| matches!(self.0[slot], Step::Binary(Operator::Add | Operator::Subtract, ..));
        let mut slots = vec![self.0.len() - 1];
        for &step in &self.0 {
            match step {
                Step::Binary(Operator::Add | Operator::Subtract, a, b) => {
                    slots.extend([a, b].into_iter().filter(|&own| !is_sum(own)))
                }
                Step::Call(_, a) | Step::Binary(Operator::Divide, _, a) => slots.push(a),
                Step::Binary(Operator::Power, a, b) => slots.extend([a, b]),
                _ => {}
            }
        }
        slots.sort_unstable();
        slots.dedup();
        slots.into_iter().map(|slot| tape::extract(&self.0, slot)).collect()
    }

    /// The same formula, with another in place of each variable for which `replacement` has one.
    pub fn substituted(&self, replacement: impl Fn(Variable) -> Option<Self>) -> Self {
        self.rewritten(|tape, _, step| match step {
            Step::Variable(variable) => replacement(variable).map(|own| tape.append(&own)),
            _ => None,
        })
    }

    /// The same formula, with this function in place of u, and its derivatives in place of the gradient.
    pub fn of_function(&self, u: &Self) -> Self {
        if !self.uses_solution() {
            return self.clone();
        }
        self.substituted(|variable| match Variable::GRADIENT.iter().position(|&own| own == variable) {
            Some(axis) => Some(u.derivative(Variable::COORDINATES[axis])),
            None => (variable == Variable::U).then(|| u.clone()),
        })
    }

    /// The value where these variables, of at most three dimensions, have these values, and the others are zero.
    pub fn with_values(&self, values: impl IntoIterator<Item = (Variable, f64)>) -> f64 {
        let mut all = [0.0; LETTERED.len()];
        values.into_iter().for_each(|(variable, value)| all[variable.place()] = value);
        tape::run(&self.0, &all)
    }

    /// The value at a point with this normal, for these values of [`Variable::SOLUTION`].
    pub fn of_solution(&self, [x, y, z]: Point, [nx, ny, nz]: Point, [u, ux, uy, uz, flux]: [f64; 5]) -> f64 {
        tape::run(&self.0, &[x, y, z, nx, ny, nz, 0.0, u, ux, uy, uz, flux])
    }

    /// Whether it may choose a branch by the value of one of [`Variable::SOLUTION`].
    pub fn switches_on_solution(&self) -> bool {
        !self.enclose(&[0.5.into(); 7]).1.is_empty()
    }

    /// The same formula, with these numbers in place of [`Variable::SOLUTION`].
    pub fn with_solution(&self, values: [f64; 5]) -> Self {
        self.rewritten(|tape, _, step| {
            let place = Variable::SOLUTION.iter().position(|&own| step == Step::Variable(own));
            place.map(|place| tape.number(values[place]))
        })
    }

    /// A copy in which `change` may replace steps. It gets a step's old slot, and the step on its new operands.
    pub(crate) fn rewritten(&self, change: impl Fn(&mut Tape, Slot, Step) -> Option<Slot>) -> Self {
        let (mut tape, mut moved) = (Tape::default(), Vec::<Slot>::new());
        for (slot, step) in self.0.iter().enumerate() {
            let step = step.with_operands(|operand| moved[operand]);
            moved.push(change(&mut tape, slot, step).unwrap_or_else(|| match step {
                Step::Binary(operator, a, b) => tape.simplified(operator, a, b),
                _ => tape.record(step),
            }));
        }
        tape.formula(moved[moved.len() - 1])
    }
}
