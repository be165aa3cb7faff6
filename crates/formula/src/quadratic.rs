//! Switches that change their branch on a line, a circle or another quadric, as `if(sqrt(x^2 + y^2) < 1, a, b)` does.

use crate::function::Shape;
use crate::tape::{self, Operator, Slot, Step};
use crate::{Formula, Point, Variable};

/// The relative rounding of a quadratic's terms, after the few operations that make them.
const ROUNDING: f64 = 1e-13;
/// The most branches of one step that are followed. A square or a diamond has four, and each is a curve across the domain.
const MOST_BRANCHES: usize = 8;

/// constant + linear · y + y · (square y), where y is the offset from some origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "they are the terms above")]
pub struct Quadratic {
    pub constant: f64,
    pub linear: Point,
    /// It is symmetric.
    pub square: [Point; 3],
}

impl Quadratic {
    /// This one, plus a multiple of another.
    fn plus(self, factor: f64, other: Self) -> Self {
        let add = |a: Point, b: Point| std::array::from_fn(|i| a[i] + factor * b[i]);
        Self {
            constant: self.constant + factor * other.constant,
            linear: add(self.linear, other.linear),
            square: std::array::from_fn(|i| add(self.square[i], other.square[i])),
        }
    }

    fn of(constant: f64) -> Self {
        Self { constant, ..Self::default() }
    }

    /// Whether it grows in each direction of two or three coordinates, and is nowhere negative but for rounding.
    fn is_definite(&self) -> bool {
        let (mut rest, mut axes) = (*self, 0);
        for i in (0..3).filter(|&i| self.square[i] != [0.0; 3] || self.linear[i] != 0.0) {
            // Completing the square.
            let (row, half) = (rest.square[i], rest.linear[i] / 2.0);
            if row[i] <= ROUNDING * self.square[i][i].abs() {
                return false;
            }
            let (linear, square) = (row.map(|own| 2.0 * half * own), row.map(|a| row.map(|b| a * b)));
            (rest, axes) =
                (rest.plus(-1.0 / row[i], Self { constant: half * half, linear, square }), axes + 1);
        }
        axes > 1 && rest.constant >= -ROUNDING * self.constant.abs()
    }

    /// Whether it has no terms of the second degree.
    pub fn is_linear(&self) -> bool {
        self.square == [[0.0; 3]; 3]
    }
}

/// A step's value: a quadratic, plus a multiple of the square root of another.
#[derive(Clone, Copy)]
struct Form {
    plain: Quadratic,
    root: Option<(f64, Quadratic)>,
}

impl Form {
    fn of(plain: Quadratic) -> Self {
        Self { plain, root: None }
    }

    fn number(self) -> Option<f64> {
        (self.root.is_none() && self.plain == Quadratic::of(self.plain.constant))
            .then_some(self.plain.constant)
    }

    fn plus(self, factor: f64, other: Self) -> Option<Self> {
        let root = match (self.root, other.root) {
            (Some(_), Some(_)) => return None,
            (own, other) => own.or(other.map(|(multiple, under)| (factor * multiple, under))),
        };
        Some(Self { plain: self.plain.plus(factor, other.plain), root })
    }

    fn scaled(self, factor: f64) -> Option<Self> {
        Self::of(Quadratic::default()).plus(factor, self)
    }

    fn times(self, other: Self) -> Option<Self> {
        let (a, b, zero) = (self.plain, other.plain, Quadratic::default());
        match (self.number(), other.number(), self.root, other.root) {
            (Some(factor), ..) => other.scaled(factor),
            (_, Some(factor), ..) => self.scaled(factor),
            (.., None, None) if a.is_linear() && b.is_linear() => Some(Self::of(Quadratic {
                constant: a.constant * b.constant,
                linear: std::array::from_fn(|i| a.constant * b.linear[i] + b.constant * a.linear[i]),
                square: [0, 1, 2].map(|i| {
                    [0, 1, 2].map(|j| (a.linear[i] * b.linear[j] + a.linear[j] * b.linear[i]) / 2.0)
                }),
            })),
            (.., Some((p, under)), Some((q, same))) if under == same && a == zero && b == zero => {
                Some(Self::of(zero.plus(p * q, under)))
            }
            _ => None,
        }
    }

    fn sqrt(self) -> Option<Self> {
        self.root.is_none().then_some(Self { plain: Quadratic::default(), root: Some((1.0, self.plain)) })
    }

    /// A quadratic that vanishes where this does.
    fn zeros(self) -> Option<Quadratic> {
        let Some((multiple, under)) = self.root else { return Some(self.plain) };
        let level = -Self::of(self.plain).number()? / multiple;
        (level > 0.0).then(|| under.plus(-level, Quadratic::of(level)))
    }
}

impl Formula {
    /// Each switch that changes its branch only where some quadratics vanish: a number for it, and those quadratics about
    /// `origin`. There are several if it depends on other switches, as `abs(x) + abs(y) < 1` does.
    pub fn quadratic_switches(&self, origin: Point) -> Vec<(usize, Vec<Quadratic>)> {
        let forms = self.forms(origin);
        let zeros = |step: Step| {
            let (a, b) = switch(step)?;
            let all = b.map_or(forms[a].clone(), |b| pairs(&forms[a], &forms[b], |a, b| a.plus(-1.0, b)));
            all.into_iter().map(Form::zeros).collect::<Option<Vec<_>>>().filter(|own| !own.is_empty())
        };
        self.0.iter().enumerate().filter_map(|(slot, &step)| Some((slot, zeros(step)?))).collect()
    }

    /// Whether it is a quadratic, plus a multiple of the root of one that vanishes at no more than a point. It is then
    /// smooth, but for the tip of a cone. `origin` should lie near that.
    pub fn is_conic(&self, origin: Point) -> bool {
        matches!(self.forms(origin).pop().as_deref(), Some([own]) if own.root.is_none_or(|root| root.1.is_definite()))
    }

    /// For each step, whether it has one branch, varies, and vanishes where a quadratic does.
    pub(crate) fn quadrics(&self) -> Vec<bool> {
        let is_quadric =
            |own: Vec<Form>| matches!(own[..], [own] if own.number().is_none() && own.zeros().is_some());
        self.forms([0.0; 3]).into_iter().map(is_quadric).collect()
    }

    fn forms(&self, origin: Point) -> Vec<Vec<Form>> {
        let mut forms = Vec::new();
        self.0.iter().for_each(|&step| forms.push(branches(step, &forms, origin)));
        forms
    }

    /// The same formula, in which the switches with these numbers keep the branch that they have at x.
    pub fn on_branches(&self, switches: &[usize], x: Point) -> Self {
        let value = |slot: Slot| tape::run(&self.0[..=slot], &x);
        self.rewritten(|tape, slot, step| {
            let (a, b) = switch(self.0[slot]).filter(|_| switches.contains(&slot))?;
            let is_below = value(a) < b.map_or(0.0, value);
            Some(match step {
                Step::Call(function, a) if matches!(function.definition().shape, Shape::Abs) => {
                    let sign = tape.number(if is_below { -1.0 } else { 1.0 });
                    tape.simplified(Operator::Multiply, sign, a)
                }
                Step::Binary(operator @ (Operator::Min | Operator::Max), a, b) => {
                    if is_below == (operator == Operator::Min) { a } else { b }
                }
                _ => tape.number(value(slot)),
            })
        })
    }
}

/// For a switch: the step, less another if there is one, by whose sign it chooses.
fn switch(step: Step) -> Option<(Slot, Option<Slot>)> {
    use Operator::{Less, LessOrEqual, Max, Min};
    match step {
        Step::Call(function, a) if matches!(function.definition().shape, Shape::Abs | Shape::Sign) => {
            Some((a, None))
        }
        Step::Binary(Less | LessOrEqual | Min | Max, a, b) => Some((a, Some(b))),
        _ => None,
    }
}

/// An operation on each pair of branches. There are none if it fails on one, or if they are too many.
fn pairs(a: &[Form], b: &[Form], operation: impl Fn(Form, Form) -> Option<Form>) -> Vec<Form> {
    let all = a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b))).map(|(a, b)| operation(a, b));
    all.collect::<Option<Vec<_>>>().filter(|own| own.len() <= MOST_BRANCHES).unwrap_or_default()
}

/// The form of each branch of a step, from those of the steps before it. There are none if one has no form.
fn branches(step: Step, forms: &[Vec<Form>], origin: Point) -> Vec<Form> {
    let number = |value: f64| Form::of(Quadratic::of(value));
    match step {
        Step::Number(bits) => vec![number(f64::from_bits(bits))],
        Step::Variable(variable) => {
            let linear = Variable::COORDINATES.map(|own| f64::from(own == variable));
            let axis = linear.iter().position(|&own| own == 1.0);
            Vec::from_iter(axis.map(|axis| Form::of(Quadratic { linear, ..Quadratic::of(origin[axis]) })))
        }
        Step::Call(function, a) => match function.definition().name {
            "sqrt" => pairs(&forms[a], &[number(1.0)], |a, _| a.sqrt()),
            "abs" => pairs(&forms[a], &[1.0, -1.0].map(number), Form::times),
            _ => Vec::new(),
        },
        Step::Binary(Operator::Min | Operator::Max, a, b)
            if !(forms[a].is_empty() || forms[b].is_empty()) =>
        {
            pairs(&[&forms[a][..], &forms[b]].concat(), &[number(1.0)], Form::times)
        }
        Step::Binary(operator, a, b) => pairs(&forms[a], &forms[b], |a, b| match operator {
            Operator::Add => a.plus(1.0, b),
            Operator::Subtract => a.plus(-1.0, b),
            Operator::Multiply | Operator::Chain => a.times(b),
            Operator::Divide => a.scaled(1.0 / b.number()?),
            Operator::Power if b.number() == Some(0.5) => a.sqrt(),
            _ => None,
        }),
        Step::If(..) => Vec::new(),
    }
}
