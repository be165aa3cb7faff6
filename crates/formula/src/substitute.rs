//! Formulas in a solution and its derivatives.

use crate::tape::{self, Slot, Step, Tape};
use crate::{Formula, Point, Variable};

impl Formula {
    /// Whether the variable stands in it.
    pub fn uses(&self, variable: Variable) -> bool {
        self.0.contains(&Step::Variable(variable))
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
