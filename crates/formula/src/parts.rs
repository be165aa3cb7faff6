//! The parts of a formula on which it may depend steeply, or by a power that is no polynomial.

use crate::function::{Function, Shape};
use crate::tape::{self, Operator, Slot, Step};
use crate::{Formula, Point, Variable};

/// Exponents that differ from a whole number, or by one, to this accuracy are taken to do so exactly.
const WHOLE: f64 = 1e-12;
/// Points in no special position, at scales far apart, so that a shift shows in any units.
const GENERIC: [Point; 5] = [
    [0.0731, -0.2918, 0.1547],
    [-1.3291, 0.6127, 2.2183],
    [4.17e-9, 7.73e-9, -2.39e-9],
    [-3.1e-31, -8.3e-31, 5.9e-31],
    [6.29e8, -1.81e8, -9.37e8],
];
/// The rounding of a ratio of two quadratics.
const SAME_RATIO: f64 = 1e-14;

/// A formula as a function of the place and of one of its own parts.
#[derive(Clone, Debug)]
pub struct Composition {
    /// The part.
    pub inner: Formula,
    outer: Formula,
}

impl Composition {
    /// The formula at x, with this value in place of the part.
    pub fn at(&self, x: Point, inner: f64) -> f64 {
        self.outer.of_solution(x, [0.0; 3], [inner, 0.0, 0.0, 0.0, 0.0])
    }
}

/// How a formula behaves where a part of it vanishes: as a sum of powers of that part, times other functions.
#[derive(Clone, Debug)]
pub struct Powers {
    /// The part. It vanishes where a quadratic does.
    pub base: Formula,
    /// The exponents. Of those that differ by whole numbers, only the least is here.
    pub exponents: Vec<f64>,
    /// Whether the logarithm of the base is a factor of some terms.
    pub has_logarithm: bool,
    /// The formula, and what each of its steps is. There are none if the powers are arguments of other functions.
    terms: Option<(Formula, Vec<Expansion>)>,
}

/// What one step is, in terms of the base.
#[derive(Clone, Debug, PartialEq)]
enum Expansion {
    /// Neither a number nor a power.
    Regular,
    Number,
    /// A number times this power of the base, or of its modulus or its positive part if it `is_switched`.
    Power {
        exponent: f64,
        is_switched: bool,
    },
    Logarithm,
    /// A sum of these powers, times regular steps.
    Sum(Vec<f64>),
}

impl Expansion {
    fn exponents(&self) -> Vec<f64> {
        match self {
            Self::Power { exponent, .. } => vec![*exponent],
            Self::Sum(exponents) => exponents.clone(),
            _ => vec![0.0],
        }
    }

    /// Whether it may be other than analytic where the base vanishes, apart from a switch.
    fn is_singular(&self) -> bool {
        match self {
            Self::Power { exponent, .. } => *exponent < 0.0 || !is_whole(*exponent),
            own => matches!(own, Self::Logarithm | Self::Sum(_)),
        }
    }

    fn sum(exponents: impl IntoIterator<Item = f64>) -> Self {
        let mut least = Vec::<f64>::new();
        for exponent in exponents {
            match least.iter_mut().find(|own| is_whole(**own - exponent)) {
                Some(own) => *own = own.min(exponent),
                None => least.push(exponent),
            }
        }
        Self::Sum(least)
    }
}

fn is_whole(number: f64) -> bool {
    (number - number.round()).abs() < WHOLE
}

/// For a root or another constant power: its operand and its exponent.
fn power(steps: &[Step], step: Step) -> Option<(Slot, f64)> {
    match step {
        Step::Call(function, a) if function.definition().name == "sqrt" => Some((a, 0.5)),
        Step::Call(function, a) if function.definition().name == "cbrt" => Some((a, 1.0 / 3.0)),
        Step::Binary(Operator::Power, a, b) => Some((a, steps[b].number()?)),
        _ => None,
    }
}

fn logarithm(step: Step) -> Option<Slot> {
    let Step::Call(function, a) = step else { return None };
    ["log", "log2", "log10"].contains(&function.definition().name).then_some(a)
}

/// For a modulus, or a positive or a negative part: its operand.
fn folded(steps: &[Step], step: Step) -> Option<Slot> {
    match step {
        Step::Call(function, a) if matches!(function.definition().shape, Shape::Abs) => Some(a),
        Step::Binary(Operator::Min | Operator::Max, a, b) if steps[b].number() == Some(0.0) => Some(a),
        Step::Binary(Operator::Min | Operator::Max, a, b) if steps[a].number() == Some(0.0) => Some(b),
        _ => None,
    }
}

impl Formula {
    /// Each part that is squared or is the argument of a function, the innermost first.
    pub fn compositions(&self) -> impl Iterator<Item = Composition> {
        let argument = |step: &Step| match *step {
            Step::Call(function, a) if !matches!(function.definition().shape, Shape::Abs | Shape::Sign) => {
                Some(a)
            }
            Step::Binary(Operator::Multiply | Operator::Chain, a, b) if a == b => Some(a),
            _ => None,
        };
        let mut slots: Vec<_> = self.0.iter().filter_map(argument).collect();
        slots.sort_unstable();
        slots.dedup();
        let is_slanted = |inner: &Self| Variable::COORDINATES.iter().filter(|&&x| inner.uses(x)).count() > 1;
        slots.into_iter().filter_map(move |part| {
            let inner = Some(self.part(part)).filter(is_slanted)?;
            let outer = self
                .rewritten(|tape, slot, _| (slot == part).then(|| tape.record(Step::Variable(Variable::U))));
            Some(Composition { inner, outer })
        })
    }

    /// One for each part that is under a root, a logarithm or a fractional power, and vanishes where a quadratic does.
    pub fn powers(&self) -> impl Iterator<Item = Powers> {
        let (steps, is_quadric) = (&self.0[..], self.quadrics());
        let operand = |&step: &Step| {
            let root = power(steps, step).filter(|own| !is_whole(own.1)).map(|own| own.0);
            let inner =
                |&slot: &Slot| folded(steps, steps[slot]).or(power(steps, steps[slot]).map(|own| own.0));
            std::iter::successors(root.or(logarithm(step)), inner).find(|&slot| is_quadric[slot])
        };
        let mut bases: Vec<_> = steps.iter().filter_map(operand).collect();
        bases.sort_unstable();
        bases.dedup();
        let denominator =
            |step: &Step| if let Step::Binary(Operator::Divide, _, b) = *step { Some(b) } else { None };
        let mut denominators: Vec<_> = steps.iter().filter_map(denominator).collect();
        denominators.retain(|&slot| is_quadric[slot] && steps[slot].number().is_none());
        denominators.sort_unstable();
        denominators.dedup();
        bases.into_iter().map(move |base| {
            // The derivative of atan2(y, x) divides by a y² + x² of its own, which is the base in another spelling.
            let spellings = denominators.iter().copied().filter(|&slot| self.is_multiple(slot, base));
            self.expanded(base, &spellings.collect::<Vec<_>>())
        })
    }

    /// Whether one quadratic part is a positive multiple of another.
    fn is_multiple(&self, slot: Slot, other: Slot) -> bool {
        let parts = [slot, other].map(|own| tape::extract(&self.0, own));
        let [first, rest @ ..] = GENERIC.map(|x| parts[0].at(x) / parts[1].at(x));
        first > 0.0 && rest.iter().all(|ratio| (ratio / first - 1.0).abs() < SAME_RATIO)
    }

    /// The square root.
    pub fn root(&self) -> Self {
        self.combine(Operator::Power, &0.5.into())
    }

    fn part(&self, slot: Slot) -> Self {
        tape::extract(&self.0, slot).rewritten(|_, _, _| None)
    }

    fn expanded(&self, base: Slot, spellings: &[Slot]) -> Powers {
        use Expansion::{Logarithm, Number, Power, Regular};
        use Operator::{Add, Chain, Divide, Multiply, Subtract};
        let (mut all, mut is_linear) = (Vec::<Expansion>::new(), true);
        for (slot, &step) in self.0.iter().enumerate() {
            let mut operands = Vec::new();
            step.with_operands(|operand| {
                operands.push(&all[operand]);
                operand
            });
            let of = |slot: Slot| {
                if let Power { exponent, is_switched } = all[slot] {
                    Some((exponent, is_switched))
                } else {
                    None
                }
            };
            let factor = |slot: Slot| of(slot).or((all[slot] == Number).then_some((0.0, false)));
            let pure = match step {
                _ if slot == base || spellings.contains(&slot) => Some((1.0, false)),
                Step::Binary(operator @ (Multiply | Chain | Divide), a, b) => {
                    let sign = if operator == Divide { -1.0 } else { 1.0 };
                    factor(a).zip(factor(b)).map(|(a, b)| (a.0 + sign * b.0, a.1 || b.1))
                }
                _ => (power(&self.0, step).and_then(|(a, p)| of(a).map(|own| (own.0 * p, own.1))))
                    .or(folded(&self.0, step).and_then(of).map(|own| (own.0, true))),
            };
            let each = || operands.iter().flat_map(|own| own.exponents());
            let own = match (step, pure) {
                (Step::Number(_), _) => Number,
                (_, Some((exponent, is_switched))) => Power { exponent, is_switched },
                _ if logarithm(step).and_then(of).is_some() => Logarithm,
                (Step::Binary(Divide, a, b), _) if of(b).is_some() => {
                    Expansion::sum(all[a].exponents().into_iter().map(|own| own - all[b].exponents()[0]))
                }
                _ if !operands.iter().any(|own| own.is_singular()) => Regular,
                (Step::Binary(Add | Subtract, ..), _) => Expansion::sum(each()),
                (Step::If(condition, ..), _) if !all[condition].is_singular() => Expansion::sum(each()),
                (Step::Binary(Divide, a, b), _) if !all[b].is_singular() => {
                    Expansion::sum(all[a].exponents())
                }
                (Step::Binary(Multiply | Chain, a, b), _) => {
                    let [a, b] = [a, b].map(|own| all[own].exponents());
                    Expansion::sum(a.iter().flat_map(|a| b.iter().map(move |b| a + b)))
                }
                _ => {
                    is_linear = false;
                    Expansion::sum(each().chain([0.0]))
                }
            };
            all.push(own);
        }
        Powers {
            base: self.part(base),
            exponents: all[all.len() - 1].exponents(),
            has_logarithm: all.contains(&Logarithm),
            terms: is_linear.then(|| (self.clone(), all)),
        }
    }
}

impl Powers {
    /// The formula with each power held at the value that it has at x, so that it shows the features of their factors
    /// and of nothing else. It jumps where a modulus or a positive part had its kink.
    ///
    /// There is none if a power is the argument of another function, which may have features of its own.
    pub fn held_at(&self, x: Point) -> Option<Formula> {
        let (formula, all) = self.terms.as_ref()?;
        let base = all.iter().position(|own| matches!(own, Expansion::Power { .. }))?;
        let value = |slot: Slot| tape::run(&formula.0[..=slot], &x);
        let held = formula.rewritten(|tape, slot, step| {
            let (old, numerator) = match (formula.0[slot], step, &all[slot]) {
                (.., own @ (Expansion::Power { .. } | Expansion::Logarithm)) if own.is_singular() => {
                    (slot, None)
                }
                (Step::Binary(Operator::Divide, _, b), Step::Binary(_, a, _), Expansion::Sum(_))
                    if matches!(all[b], Expansion::Power { .. }) =>
                {
                    (b, Some(a))
                }
                _ => return None,
            };
            let mut own = tape.number(value(old));
            if matches!(all[old], Expansion::Power { is_switched: true, .. }) {
                let (base, two) = (tape.append(&formula.part(base)), tape.number(2.0));
                let sign = tape.record(Step::Call(Function::named("sign")?, base));
                let step = tape.simplified(Operator::Add, two, sign);
                own = tape.simplified(Operator::Multiply, own, step);
            }
            Some(numerator.map_or(own, |a| tape.simplified(Operator::Divide, a, own)))
        });
        let is_sound = |slot: usize| !all[slot].is_singular() || value(slot).is_finite();
        let is_power = |slot: &usize| matches!(all[*slot], Expansion::Power { .. } | Expansion::Logarithm);
        (0..all.len()).filter(is_power).all(|slot| is_sound(slot) && value(slot) != 0.0).then_some(held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Formula {
        Formula::parse(text, &Variable::COORDINATES).unwrap()
    }

    #[test]
    fn exponents_are_those_of_the_expansion() {
        let cases: [(&str, &[f64]); 5] = [
            ("exp(y)*abs(x - 2*y)^-0.4 + 1", &[-0.4, 0.0]),
            ("sin(y)/sqrt(x)/x", &[-1.5]),
            ("x/sqrt(x^2 + y^2)^0.6", &[-0.3]),
            ("(1 + sqrt(x))*x^-0.25", &[-0.25, 0.25]),
            ("exp(-sqrt(x^2 + y^2))", &[0.5, 0.0]),
        ];
        for (text, right) in cases {
            let all: Vec<_> = parse(text).powers().collect();
            assert!(all.len() == 1 && all[0].exponents == right, "{text}: {all:?}");
        }
    }

    #[test]
    fn holding_the_powers_keeps_the_features_of_their_factors() {
        let held = |text: &str| parse(text).powers().next().unwrap().held_at([0.25, 0.0, 0.0]);
        let needle = held("exp(-1e12*(x - 0.5)^2)/sqrt(x) + y/x^0.5/x").unwrap();
        assert_eq!([0.0, 0.5].map(|x| needle.at([x, 1.0, 0.0])), [8.0, 10.0]);
        assert!(held("exp(-1e12*(sqrt(x) - 0.5)^2)").is_none());
    }

    #[test]
    fn a_denominator_is_held_only_if_it_is_the_base_in_another_spelling() {
        let near_origin = |text: &str| {
            parse(text).powers().next().unwrap().held_at([1.0, 0.0, 0.0]).unwrap().at([1e-9, 0.0, 0.0])
        };
        assert_eq!(near_origin("sqrt(x^2 + y^2)/(2*y*y + 2*x*x)"), 0.5);
        assert!(near_origin("sqrt(x^2 + y^2)/(y*y + x*x + 1e-20)") > 1e17);
    }

    #[test]
    fn a_composition_gives_the_formula_at_its_own_part() {
        let (formula, x) = (parse("y*tanh(50*(x - y^2)) + sin(x)"), [0.3, 0.5, 0.0]);
        let all: Vec<_> = formula.compositions().collect();
        assert!(all.len() == 1 && all[0].at(x, all[0].inner.at(x)) == formula.at(x));
        assert_eq!(all[0].at(x, 0.0), 0.3f64.sin());
    }
}
