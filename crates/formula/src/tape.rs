//! The steps of a formula: how they are recorded, and how they are run.

use std::collections::HashMap;

use crate::function::Function;
use crate::{Formula, Variable};

/// A step's place in its list.
pub(crate) type Slot = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    /// The product of the chain rule, in which an exact zero wins over an infinity or a NaN.
    Chain,
    Divide,
    Power,
    Atan2,
    Min,
    Max,
    Less,
    LessOrEqual,
}

impl Operator {
    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Chain if a == 0.0 || b == 0.0 => 0.0,
            Self::Multiply | Self::Chain => a * b,
            Self::Divide => a / b,
            Self::Power => a.powf(b),
            Self::Atan2 => a.atan2(b),
            // Unlike `f64::min`, these keep a NaN, so that it is reported.
            Self::Min if a < b || a.is_nan() => a,
            Self::Max if a > b || a.is_nan() => a,
            Self::Min | Self::Max => b,
            Self::Less | Self::LessOrEqual if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Less => f64::from(a < b),
            Self::LessOrEqual => f64::from(a <= b),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    /// The bits of a double.
    Number(u64),
    Variable(Variable),
    Call(Function, Slot),
    Binary(Operator, Slot, Slot),
    /// The second if the first is not zero, and else the third.
    If(Slot, Slot, Slot),
}

impl Step {
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(bits) = self { Some(f64::from_bits(*bits)) } else { None }
    }

    pub fn with_operands(self, mut moved: impl FnMut(Slot) -> Slot) -> Self {
        match self {
            Self::Call(function, a) => Self::Call(function, moved(a)),
            Self::Binary(operator, a, b) => Self::Binary(operator, moved(a), moved(b)),
            Self::If(condition, a, b) => Self::If(moved(condition), moved(a), moved(b)),
            leaf => leaf,
        }
    }
}

/// The value of the last step.
pub(crate) fn run(steps: &[Step], variables: &[f64]) -> f64 {
    let run_in = |values: &mut [f64]| {
        for (slot, step) in steps.iter().enumerate() {
            values[slot] = match *step {
                Step::Number(bits) => f64::from_bits(bits),
                Step::Variable(variable) => variables.get(variable.place()).copied().unwrap_or(f64::NAN),
                Step::Call(function, a) => (function.definition().value)(values[a]),
                Step::Binary(operator, a, b) => operator.apply(values[a], values[b]),
                Step::If(condition, ..) if values[condition].is_nan() => f64::NAN,
                Step::If(condition, a, b) => values[if values[condition] == 0.0 { b } else { a }],
            };
        }
        values[steps.len() - 1]
    };
    // Clearing a long table takes longer than a short formula does.
    match steps.len() {
        ..=16 => run_in(&mut [0.0; 16]),
        17..=96 => run_in(&mut [0.0; 96]),
        count => run_in(&mut vec![0.0; count]),
    }
}

/// The formula of one step, without the steps that it does not need.
pub(crate) fn extract(steps: &[Step], last: Slot) -> Formula {
    let mut needed = vec![false; last + 1];
    needed[last] = true;
    for slot in (0..=last).rev() {
        if needed[slot] {
            steps[slot].with_operands(|operand| {
                needed[operand] = true;
                operand
            });
        }
    }
    let (mut kept, mut moved) = (Vec::new(), vec![0; last + 1]);
    for slot in (0..=last).filter(|&slot| needed[slot]) {
        moved[slot] = kept.len();
        kept.push(steps[slot].with_operands(|operand| moved[operand]));
    }
    Formula(kept)
}

/// Steps being recorded. Constants are folded, and a repeated step gets its earlier slot.
#[derive(Default)]
pub(crate) struct Tape {
    steps: Vec<Step>,
    slots: HashMap<Step, Slot>,
}

impl Tape {
    pub fn record(&mut self, step: Step) -> Slot {
        let step = match step {
            Step::Call(function, a) => {
                self.value(a).map_or(step, |a| number((function.definition().value)(a)))
            }
            Step::Binary(operator, a, b) => match (operator, self.value(a), self.value(b)) {
                (_, Some(a), Some(b)) => number(operator.apply(a, b)),
                (Operator::Power, _, Some(2.0)) => Step::Binary(Operator::Multiply, a, a),
                _ => step,
            },
            Step::If(condition, a, b) => match self.value(condition) {
                Some(value) if value.is_nan() => return condition,
                Some(value) => return if value == 0.0 { b } else { a },
                None => step,
            },
            leaf => leaf,
        };
        *self.slots.entry(step).or_insert_with(|| {
            self.steps.push(step);
            self.steps.len() - 1
        })
    }

    pub fn number(&mut self, value: f64) -> Slot {
        self.record(number(value))
    }

    pub fn value(&self, slot: Slot) -> Option<f64> {
        self.steps[slot].number()
    }

    /// Records an operation, less its zeros and ones. Users' own `0*log(x)` must not come here.
    pub fn simplified(&mut self, operator: Operator, a: Slot, b: Slot) -> Slot {
        use Operator::{Add, Chain, Divide, Multiply, Power, Subtract};
        let is_opposite = |a: Slot, b: Slot| matches!(self.steps[a], Step::Binary(Multiply, sign, own) if own == b && self.value(sign) == Some(-1.0));
        match (operator, self.value(a), self.value(b)) {
            // One branch of abs(f) + f is zero, which no enclosure of the two terms would show.
            (Add, ..) if is_opposite(a, b) || is_opposite(b, a) => self.number(0.0),
            (Subtract, ..) if a == b => self.number(0.0),
            (Add | Subtract, _, Some(0.0)) | (Multiply | Chain | Divide | Power, _, Some(1.0)) => a,
            (Multiply | Chain | Divide, Some(0.0), _) => a,
            (Add, Some(0.0), _) | (Multiply | Chain, Some(1.0), _) | (Multiply | Chain, _, Some(0.0)) => b,
            (Power, _, Some(0.0)) => self.number(1.0),
            _ => self.record(Step::Binary(operator, a, b)),
        }
    }

    /// Records a formula, and gives the slot of each of its steps. `x`, if given, replaces its variables.
    pub fn copy(&mut self, formula: &Formula, x: Option<Slot>) -> Vec<Slot> {
        let mut moved: Vec<Slot> = Vec::with_capacity(formula.0.len());
        for &step in &formula.0 {
            moved.push(match (step, x) {
                (Step::Variable(_), Some(x)) => x,
                _ => self.record(step.with_operands(|operand| moved[operand])),
            });
        }
        moved
    }

    /// Records a formula, and gives the slot of its value.
    pub fn append(&mut self, formula: &Formula) -> Slot {
        self.copy(formula, None)[formula.0.len() - 1]
    }

    pub fn formula(&self, last: Slot) -> Formula {
        extract(&self.steps, last)
    }
}

fn number(value: f64) -> Step {
    Step::Number(value.to_bits())
}
