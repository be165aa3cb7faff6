//! Formulas in the coordinates, the normal, the parameter `t` and a solution `u`, with exact derivatives
//! and interval enclosures.
//!
//! ```
//! use rflab_formula::{Formula, Variable};
//!
//! let formula = Formula::parse("-x^2 + sin(pi*y)", &[Variable::X, Variable::Y])?;
//! assert_eq!(formula.at([3.0, 0.0, 0.0]), -9.0);
//! assert_eq!(formula.derivative(Variable::X).at([3.0, 0.0, 0.0]), -6.0);
//! # Ok::<(), rflab_formula::Error>(())
//! ```

mod batch;
mod derivative;
mod enclosure;
mod function;
mod parser;
mod parts;
mod precise;
mod quadratic;
mod substitute;
mod tape;
mod variable;

use std::ops::{Add, Div, Mul, Sub};

pub use enclosure::{Axes, Enclosure, Interval, Switch};
pub use parser::{Error, MAX_DEPTH, MAX_LENGTH, is_free_name};
pub use parts::{Composition, Powers};
pub use quadratic::Quadratic;
use tape::{Operator, Step, Tape};
pub use variable::{MAX_DIM, Variable, Variables};

/// Up to three coordinates, padded with zeros.
pub type Point = [f64; 3];

/// A formula as a list of steps, in which a repeated part is computed once. The last step is its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula(Vec<Step>);

impl Formula {
    /// Reads a formula in these variables.
    pub fn parse(text: &str, variables: &[Variable]) -> Result<Self, Error> {
        Self::parse_with(text, variables, &[])
    }

    /// Reads a formula in which these names, in any letter case, stand for other formulas.
    pub fn parse_with(
        text: &str,
        variables: &[Variable],
        parameters: &[(String, Self)],
    ) -> Result<Self, Error> {
        parser::parse(text, variables, parameters)
    }

    /// The value, if it depends on no variable.
    pub fn constant(&self) -> Option<f64> {
        self.0.last().and_then(Step::number)
    }

    /// The number of its steps, to which the time of an evaluation is proportional.
    pub fn steps(&self) -> usize {
        self.0.len()
    }

    /// The value at a point.
    pub fn at(&self, x: Point) -> f64 {
        self.on_boundary(x, [0.0; 3])
    }

    /// The value at a point of the boundary with this normal.
    pub fn on_boundary(&self, [x, y, z]: Point, [nx, ny, nz]: Point) -> f64 {
        tape::run(&self.0, &[x, y, z, nx, ny, nz, 0.0])
    }

    /// The value of a formula in `t`.
    pub fn at_parameter(&self, t: f64) -> f64 {
        tape::run(&self.0, &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, t])
    }

    /// The same formula, with this variable in place of each of its own.
    pub fn in_terms_of(&self, variable: Variable) -> Self {
        let mut tape = Tape::default();
        let variable = tape.record(Step::Variable(variable));
        let slots = tape.copy(self, Some(variable));
        tape.formula(slots[slots.len() - 1])
    }

    fn combine(&self, operator: Operator, other: &Self) -> Self {
        let mut tape = Tape::default();
        let (left, right) = (tape.append(self), tape.append(other));
        let result = tape.simplified(operator, left, right);
        tape.formula(result)
    }
}

impl From<f64> for Formula {
    fn from(value: f64) -> Self {
        Self(vec![Step::Number(value.to_bits())])
    }
}

impl From<Variable> for Formula {
    fn from(variable: Variable) -> Self {
        Self(vec![Step::Variable(variable)])
    }
}

impl Add for &Formula {
    type Output = Formula;
    fn add(self, other: Self) -> Formula {
        self.combine(Operator::Add, other)
    }
}

impl Sub for &Formula {
    type Output = Formula;
    fn sub(self, other: Self) -> Formula {
        self.combine(Operator::Subtract, other)
    }
}

impl Mul for &Formula {
    type Output = Formula;
    fn mul(self, other: Self) -> Formula {
        self.combine(Operator::Multiply, other)
    }
}

impl Div for &Formula {
    type Output = Formula;
    fn div(self, other: Self) -> Formula {
        self.combine(Operator::Divide, other)
    }
}

impl std::iter::Sum for Formula {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(0.0.into(), |sum, term| &sum + &term)
    }
}
