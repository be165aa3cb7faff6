//! Runs a formula's steps on enclosures.
//!
//! A *switch* is a step that chooses a branch by the sign of its *switching function*: `abs`, `sign`,
//! `floor`, `min`, `max`, a comparison, `if`, or `atan2` at its cut. Where that sign is certain on the box,
//! the one branch is followed. Otherwise the switch *cuts* the box, and the result holds both branches.

use std::f64::consts::{FRAC_PI_2, PI};

use super::strip::Strip;
use super::{Enclosure, Interval, union};
use crate::function::{Function, Shape, sign};
use crate::tape::{Operator, Slot, Step, Tape};
use crate::{Formula, Variable, Variables};

/// A switch that may cut a box.
#[derive(Clone, Copy, Debug)]
pub struct Switch {
    /// Its switching function on the box. The formula changes its branch where this changes its sign.
    pub function: Enclosure,
    difference: Difference,
}

/// A switching function: one step, less another if there is one, less a number.
#[derive(Clone, Copy, Debug)]
struct Difference(Slot, Option<Slot>, f64);

impl Formula {
    /// Bounds on the formula from bounds on its variables, and the switches that may cut the box.
    pub fn enclose(&self, variables: &Variables<Enclosure>) -> (Enclosure, Vec<Switch>) {
        self.enclose_with(|variable| {
            variables.get(variable.place()).copied().unwrap_or(Interval::ENTIRE.into())
        })
    }

    /// The same, from bounds on any variables.
    pub fn enclose_with(&self, variables: impl Fn(Variable) -> Enclosure) -> (Enclosure, Vec<Switch>) {
        let mut run =
            Run { values: Vec::with_capacity(self.0.len()), origins: Vec::new(), switches: Vec::new() };
        for &step in &self.0 {
            let value = match step {
                Step::Number(bits) => f64::from_bits(bits).into(),
                Step::Variable(variable) => variables(variable),
                Step::Call(function, a) => run.call(function, a),
                Step::Binary(operator, a, b) => run.binary(operator, a, b),
                Step::If(condition, a, b) => run.choose(condition, a, b),
            };
            run.origins.push(run.origin(step, value));
            run.values.push(value);
        }
        let result = run.values[self.0.len() - 1];
        let matters = |(bit, switch)| (result.switches >> bit & 1 == 1u64).then_some(switch);
        (
            Enclosure { switches: 0, ..result },
            run.switches.into_iter().enumerate().filter_map(matters).collect(),
        )
    }

    /// The switching function of a switch that [`Self::enclose`] gave for this formula.
    ///
    /// # Panics
    /// May panic if the switch is another formula's.
    pub fn switching_function(&self, switch: &Switch) -> Self {
        let (Difference(a, b, level), mut tape) = (switch.difference, Tape::default());
        let slots = tape.copy(self, None);
        let subtrahend = b.map_or_else(|| tape.number(level), |b| slots[b]);
        let difference = tape.simplified(Operator::Subtract, slots[a], subtrahend);
        tape.formula(difference)
    }
}

struct Run {
    values: Vec<Enclosure>,
    /// For each step: the first step that it equals on this box, but for this sign.
    origins: Vec<(Slot, f64)>,
    switches: Vec<Switch>,
}

/// What a switch does where it changes its branch.
#[derive(Clone, Copy)]
enum Change {
    Kink,
    /// A jump of these signs, as the switching function rises.
    Jump(Interval),
}

const RISE: Change = Change::Jump(Interval { low: 0.0, high: f64::INFINITY });
const FALL: Change = Change::Jump(Interval { low: f64::NEG_INFINITY, high: 0.0 });

impl Run {
    /// A switch that follows one branch hands on its operand, which may cancel later, as in x + abs(x).
    fn origin(&self, step: Step, value: Enclosure) -> (Slot, f64) {
        let candidates = match step {
            Step::Call(function, a) if matches!(function.definition().shape, Shape::Abs) => {
                vec![(a, 1.0), (a, -1.0)]
            }
            Step::Binary(Operator::Min | Operator::Max, a, b) | Step::If(_, a, b) => vec![(a, 1.0), (b, 1.0)],
            _ => Vec::new(),
        };
        let is_handed_on = |&(slot, sign): &(Slot, f64)| {
            value == if sign > 0.0 { self.values[slot] } else { -self.values[slot] }
        };
        match candidates.into_iter().filter(is_handed_on).collect::<Vec<_>>()[..] {
            [(slot, sign)] => (self.origins[slot].0, sign * self.origins[slot].1),
            _ => (self.values.len(), 1.0),
        }
    }

    fn call(&mut self, function: Function, a: Slot) -> Enclosure {
        let (x, at_zero) = (self.values[a], Difference(a, None, 0.0));
        let Interval { low, high } = x.range;
        match function.definition().shape {
            Shape::Analytic(enclose) => enclose(x),
            Shape::Monotone(..) => monotone(function, x),
            Shape::Abs if low >= 0.0 => x,
            Shape::Abs if high <= 0.0 => -x,
            Shape::Abs => {
                let both = self.cut(at_zero, Change::Kink, x, -x);
                Enclosure { range: x.range.abs(), center: x.center.abs(), ..both }
            }
            Shape::Sign if sign(low) == sign(high) => sign(low).into(),
            Shape::Sign => self.cut(at_zero, RISE, sign(low).into(), sign(high).into()),
            Shape::Floor if low.floor() == high.floor() => low.floor().into(),
            Shape::Floor => {
                let both = self.cut(
                    Difference(a, None, high.floor()),
                    RISE,
                    low.floor().into(),
                    high.floor().into(),
                );
                if high.floor() - low.floor() > 1.0 { singular(both, x) } else { both }
            }
        }
    }

    fn binary(&mut self, operator: Operator, a: Slot, b: Slot) -> Enclosure {
        let (x, y, difference) = (self.values[a], self.values[b], Difference(a, Some(b), 0.0));
        match operator {
            Operator::Add if self.origins[a] == (self.origins[b].0, -self.origins[b].1) => 0.0.into(),
            Operator::Subtract if self.origins[a] == self.origins[b] => 0.0.into(),
            Operator::Add => x + y,
            Operator::Subtract => x - y,
            Operator::Multiply | Operator::Chain if a == b => x.square(),
            Operator::Multiply | Operator::Chain => x * y,
            Operator::Divide => x / y,
            Operator::Power if y.range.width() == 0.0 => x.powf(y.range.low),
            Operator::Power if x.range.low < 0.0 => singular(x.combined_blindly(y, Interval::ENTIRE), x),
            Operator::Power => (y * x.ln()).exp(),
            Operator::Atan2 => self.atan2(a, b),
            Operator::Min | Operator::Max => {
                let (lead, is_max) = ((x - y).range, operator == Operator::Max);
                if lead.low >= 0.0 || lead.high <= 0.0 {
                    return if (lead.low >= 0.0) == is_max { x } else { y };
                }
                let pick = if is_max { f64::max } else { f64::min };
                let range = Interval::new(pick(x.range.low, y.range.low), pick(x.range.high, y.range.high));
                Enclosure { range, ..self.cut(difference, Change::Kink, x, y) }
            }
            Operator::Less | Operator::LessOrEqual => {
                let lead = (x - y).range;
                match [lead.low, lead.high].map(|lead| operator.apply(lead, 0.0)) {
                    [first, second] if first == second => first.into(),
                    _ => self.cut(difference, FALL, 1.0.into(), 0.0.into()),
                }
            }
        }
    }

    fn choose(&mut self, condition: Slot, a: Slot, b: Slot) -> Enclosure {
        let (range, x, y) = (self.values[condition].range, self.values[a], self.values[b]);
        match range {
            Interval::ZERO => y,
            _ if !range.contains(0.0) => x,
            _ => self.cut(Difference(condition, None, 0.0), Change::Jump(Interval::ENTIRE), x, y),
        }
    }

    /// The angle, as the arctangent of the quotient whose denominator keeps farther from zero.
    fn atan2(&mut self, a: Slot, b: Slot) -> Enclosure {
        let (y, x) = (self.values[a], self.values[b]);
        let atan = |ratio| monotone(Function::named("atan").expect("atan is defined"), ratio);
        let rounded = |angle: f64| Enclosure::from(Interval::from(angle).map(|angle| angle));
        if y.range.mignitude() > x.range.mignitude() {
            rounded(FRAC_PI_2.copysign(y.range.low)) - atan(x / y)
        } else if x.range.low > 0.0 {
            atan(y / x)
        } else if x.range.high >= 0.0 {
            singular(
                y.combined_blindly(x, rounded(PI).range.hull(rounded(-PI).range)),
                x.square() + y.square(),
            )
        } else if y.range.low >= 0.0 || y.range.high < 0.0 {
            atan(y / x) + rounded(if y.range.low >= 0.0 { PI } else { -PI })
        } else {
            atan(y / x) + self.cut(Difference(a, None, 0.0), RISE, rounded(-PI), rounded(PI))
        }
    }

    /// The hull of two branches, with their switch noted.
    fn cut(&mut self, difference: Difference, change: Change, a: Enclosure, b: Enclosure) -> Enclosure {
        let Difference(first, second, level) = difference;
        let function = self.values[first] - second.map_or(level.into(), |slot| self.values[slot]);
        let gradient = std::array::from_fn(|axis| {
            let smooth = a.gradient[axis].hull(b.gradient[axis]);
            if let Change::Jump(signs) = change { smooth + signs * function.gradient[axis] } else { smooth }
        });
        let both =
            a.combined(b, [a.range.hull(b.range), a.center.hull(b.center)], gradient, a.strip.hull(b.strip));
        let axes = union(both.axes, function.axes);
        let mut both = Enclosure { axes, switches: both.switches | function.switches, ..both };
        // A condition that is constant between other switches changes only where they do.
        if function.is_piecewise_constant() && function.switches != 0 {
            return both;
        }
        // One surface may be spelt twice, as in abs(x - y)*sign(y - x).
        let is_same = |known: &Switch| {
            let numbers = |own: Enclosure| (own.range, own.center, own.gradient);
            [known.function, -known.function].map(numbers).contains(&numbers(function))
        };
        let bit = self.switches.iter().position(is_same).unwrap_or(self.switches.len());
        if bit >= u64::BITS as usize {
            return singular(both, function);
        }
        self.switches.extend((bit == self.switches.len()).then_some(Switch { function, difference }));
        both.switches |= 1 << bit;
        both
    }
}

impl Enclosure {
    /// A function of both, of which only the range is known.
    fn combined_blindly(self, other: Self, range: Interval) -> Self {
        let axes = union(self.axes, other.axes);
        let gradient = axes.map(|depends| if depends { Interval::ENTIRE } else { Interval::ZERO });
        self.combined(other, [range; 2], gradient, Strip::UNBOUNDED)
    }
}

/// The value, marked as not analytic on account of `cause`.
fn singular(value: Enclosure, cause: Enclosure) -> Enclosure {
    Enclosure {
        strip: Strip::UNBOUNDED,
        steep_axes: union(value.steep_axes, cause.steepest_axes()),
        singular_axes: union(value.singular_axes, cause.axes),
        ..value
    }
}

fn monotone(function: Function, x: Enclosure) -> Enclosure {
    let definition = function.definition();
    let domain = if let Shape::Monotone(low, high) = definition.shape {
        Interval::new(low, high)
    } else {
        Interval::ENTIRE
    };
    x.monotone(definition.value, domain, function.derivative().enclose(&[x; 7]).0)
}
