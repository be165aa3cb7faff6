//! Derivatives by the chain rule. At a kink or a jump they are those of the smooth parts.
//!
//! A factor that is exactly zero wins over an infinite one, so that max(x, 0)^1.5 has derivatives for x < 0.

use crate::function::Function;
use crate::tape::Operator::{
    Add, Atan2, Chain, Divide, Less, LessOrEqual, Max, Min, Multiply, Power, Subtract,
};
use crate::tape::{Operator, Slot, Step, Tape};
use crate::{Formula, Variable};

impl Formula {
    /// The partial derivative. Its length is a bounded multiple of this formula's.
    pub fn derivative(&self, variable: Variable) -> Self {
        let mut tape = Tape::default();
        let values = tape.copy(self, None);
        let mut slopes: Vec<Slot> = Vec::with_capacity(values.len());
        for (&step, &value) in self.0.iter().zip(&values) {
            slopes.push(match step {
                Step::Number(_) => tape.number(0.0),
                Step::Variable(own) => tape.number(f64::from(own == variable)),
                Step::Call(function, a) => {
                    let outer = tape.copy(function.derivative(), Some(values[a]));
                    let outer = outer[outer.len() - 1];
                    tape.simplified(Chain, outer, slopes[a])
                }
                Step::Binary(operator, a, b) => {
                    binary(&mut tape, operator, value, [values[a], slopes[a]], [values[b], slopes[b]])
                }
                Step::If(_, a, b) if slopes[a] == slopes[b] => slopes[a],
                Step::If(condition, a, b) => tape.record(Step::If(values[condition], slopes[a], slopes[b])),
            });
        }
        tape.formula(slopes[slopes.len() - 1])
    }
}

fn binary(tape: &mut Tape, operator: Operator, value: Slot, [a, da]: [Slot; 2], [b, db]: [Slot; 2]) -> Slot {
    let (one, half) = (tape.number(1.0), tape.number(0.5));
    let combine = |tape: &mut Tape, outer, [p, q]: [Slot; 2], [r, s]: [Slot; 2]| {
        let (left, right) = (tape.simplified(Chain, p, q), tape.simplified(Chain, r, s));
        tape.simplified(outer, left, right)
    };
    match operator {
        Add | Subtract => tape.simplified(operator, da, db),
        Less | LessOrEqual => tape.number(0.0),
        Multiply | Chain => combine(tape, Add, [da, b], [a, db]),
        Divide => {
            let numerator = combine(tape, Subtract, [da, one], [value, db]);
            tape.simplified(Divide, numerator, b)
        }
        Power => {
            let lowered = tape.simplified(Subtract, b, one);
            let power = tape.simplified(Power, a, lowered);
            let log = tape.record(Step::Call(Function::named("log").expect("log is defined"), a));
            let (by_base, by_exponent) =
                (tape.simplified(Chain, b, power), tape.simplified(Chain, value, log));
            combine(tape, Add, [by_base, da], [by_exponent, db])
        }
        Atan2 => {
            let (numerator, square) =
                (combine(tape, Subtract, [b, da], [a, db]), combine(tape, Add, [a, a], [b, b]));
            tape.simplified(Divide, numerator, square)
        }
        Min | Max => {
            let lead = if operator == Max {
                tape.simplified(Subtract, a, b)
            } else {
                tape.simplified(Subtract, b, a)
            };
            let sign = tape.record(Step::Call(Function::named("sign").expect("sign is defined"), lead));
            let tilt = tape.simplified(Chain, sign, half);
            let (first, second) = (tape.simplified(Add, half, tilt), tape.simplified(Subtract, half, tilt));
            combine(tape, Add, [first, da], [second, db])
        }
    }
}
