//! Reads a formula by recursive descent.
//!
//! ```text
//! formula = sum [("<" | "<=" | ">" | ">=") sum]
//! sum     = product {("+" | "-") product}
//! product = signed {("*" | "/") signed}
//! signed  = ("+" | "-") signed | atom [("^" | "**") signed]
//! atom    = number | name | name "(" formula {"," formula} ")" | "(" formula ")"
//! ```

use std::f64::consts::{E, PI};

use crate::function::Function;
use crate::tape::{Operator, Slot, Step, Tape};
use crate::variable::LETTERED;
use crate::{Formula, MAX_DIM, Variable};

/// The most characters of a formula.
pub const MAX_LENGTH: usize = 20_000;
/// The deepest nesting of brackets, signs and powers.
pub const MAX_DEPTH: usize = 200;

const CONSTANTS: [(&str, f64); 3] = [("pi", PI), ("π", PI), ("e", E)];

const OF_TWO: [(&str, Operator); 5] = [
    ("atan2", Operator::Atan2),
    ("arctan2", Operator::Atan2),
    ("min", Operator::Min),
    ("max", Operator::Max),
    ("pow", Operator::Power),
];

/// Each comparison, with its operator and whether its sides are to be exchanged. Longer symbols come first.
const COMPARISONS: [(&str, Operator, bool); 6] = [
    ("<=", Operator::LessOrEqual, false),
    ("≤", Operator::LessOrEqual, false),
    (">=", Operator::LessOrEqual, true),
    ("≥", Operator::LessOrEqual, true),
    ("<", Operator::Less, false),
    (">", Operator::Less, true),
];

/// Why a formula cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at character {character} of the formula: {cause}")]
pub struct Error {
    /// The place, from 1.
    pub character: usize,
    /// What is wrong there.
    pub cause: String,
}

/// Whether a parameter may have this name: a letter, and then letters, digits and `_`, with no meaning of its own.
pub fn is_free_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let taken = OF_TWO.iter().map(|own| own.0).chain(CONSTANTS.map(|own| own.0));
    name.starts_with(char::is_alphabetic)
        && name.chars().all(is_in_name)
        && Function::named(&lower).is_none()
        && Variable::ALL.iter().all(|own| own.name() != lower)
        && taken.chain(["if"]).all(|own| own != lower)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(crate) fn parse(
    text: &str,
    variables: &[Variable],
    parameters: &[(String, Formula)],
) -> Result<Formula, Error> {
    if text.chars().nth(MAX_LENGTH).is_some() {
        let cause = format!("it is longer than the limit of {MAX_LENGTH} characters");
        return Err(Error { character: MAX_LENGTH + 1, cause });
    }
    let mut parser = Parser {
        text,
        rest: text.trim_start(),
        variables,
        parameters,
        slots: vec![None; parameters.len()],
        depth: 0,
        tape: Tape::default(),
    };
    let value = parser.formula()?;
    if parser.rest.is_empty() {
        Ok(parser.tape.formula(value))
    } else {
        Err(parser.unexpected("an operator"))
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    variables: &'a [Variable],
    parameters: &'a [(String, Formula)],
    /// Those of the parameters that have been used.
    slots: Vec<Option<Slot>>,
    depth: usize,
    tape: Tape,
}

impl Parser<'_> {
    fn formula(&mut self) -> Result<Slot, Error> {
        let left = self.sum()?;
        let Some(&(_, operator, exchanged)) = COMPARISONS.iter().find(|(symbol, ..)| self.take(symbol))
        else {
            return Ok(left);
        };
        let right = self.sum()?;
        // Mathematics and most programming languages disagree on what a < x < b means.
        if COMPARISONS.iter().any(|(symbol, ..)| self.rest.starts_with(symbol)) {
            return Err(self.error("comparisons do not chain: for a < x < b write (a < x)*(x < b)".into()));
        }
        let [a, b] = if exchanged { [right, left] } else { [left, right] };
        Ok(self.tape.record(Step::Binary(operator, a, b)))
    }

    fn sum(&mut self) -> Result<Slot, Error> {
        self.chain(
            &[("+", Operator::Add), ("-", Operator::Subtract), ("−", Operator::Subtract)],
            Self::product,
        )
    }

    fn product(&mut self) -> Result<Slot, Error> {
        self.chain(&[("*", Operator::Multiply), ("/", Operator::Divide)], Self::signed)
    }

    fn chain(
        &mut self,
        operators: &[(&str, Operator)],
        operand: fn(&mut Self) -> Result<Slot, Error>,
    ) -> Result<Slot, Error> {
        let mut left = operand(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.take(symbol)) {
            let right = operand(self)?;
            left = self.tape.record(Step::Binary(operator, left, right));
        }
        Ok(left)
    }

    fn signed(&mut self) -> Result<Slot, Error> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.error(format!("it is nested deeper than the limit of {MAX_DEPTH}")));
        }
        let value = if self.take("+") {
            self.signed()?
        } else if self.take("-") || self.take("−") {
            let step = Step::Binary(Operator::Multiply, self.tape.number(-1.0), self.signed()?);
            self.tape.record(step)
        } else {
            let base = self.atom()?;
            if self.take("^") || self.take("**") {
                let step = Step::Binary(Operator::Power, base, self.signed()?);
                self.tape.record(step)
            } else {
                base
            }
        };
        self.depth -= 1;
        Ok(value)
    }

    fn atom(&mut self) -> Result<Slot, Error> {
        if self.take("(") {
            let value = self.formula()?;
            self.expect(")").map(|()| value)
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            self.number()
        } else if self.rest.starts_with(char::is_alphabetic) {
            self.name()
        } else {
            Err(self.unexpected("a number, a name or `(`"))
        }
    }

    fn number(&mut self) -> Result<Slot, Error> {
        let digits =
            |text: &str| text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').len();
        let mut end = digits(self.rest);
        if let Some(signed) = self.rest[end..].strip_prefix(['e', 'E']) {
            let exponent = signed.strip_prefix(['+', '-']).unwrap_or(signed);
            if digits(exponent) > 0 {
                end = self.rest.len() - exponent.len() + digits(exponent);
            }
        }
        let written = &self.rest[..end];
        let value = written.parse().ok().filter(|value: &f64| value.is_finite());
        let value = value.ok_or_else(|| self.error(format!("`{written:.40}` is not a finite number")))?;
        self.take(written);
        Ok(self.tape.number(value))
    }

    fn name(&mut self) -> Result<Slot, Error> {
        let end = self.rest.find(|c| !is_in_name(c)).unwrap_or(self.rest.len());
        let (written, name) = (&self.rest[..end], self.rest[..end].to_lowercase());
        let at_name = self.rest;
        self.take(written);
        let step = if let Some(function) = Function::named(&name) {
            Step::Call(function, self.arguments::<1>()?[0])
        } else if let Some(&(_, operator)) = OF_TWO.iter().find(|(own, _)| *own == name) {
            let [a, b] = self.arguments()?;
            Step::Binary(operator, a, b)
        } else if name == "if" {
            let [condition, a, b] = self.arguments()?;
            Step::If(condition, a, b)
        } else if let Some(&variable) = self.variables.iter().find(|own| own.name() == name) {
            Step::Variable(variable)
        } else if let Some((_, value)) = CONSTANTS.iter().find(|(own, _)| *own == name) {
            Step::Number(value.to_bits())
        } else if let Some(place) = self.parameters.iter().position(|own| own.0.to_lowercase() == name) {
            return self.parameter(place).map_err(|cause| {
                self.rest = at_name;
                self.error(cause)
            });
        } else if let Some(&variable) =
            self.variables.iter().find(|own| own.numbered().is_some_and(|own| own == name))
        {
            Step::Variable(variable)
        } else {
            let cause = self.unknown(written, self.rest.starts_with('('));
            self.rest = at_name;
            return Err(self.error(cause));
        };
        Ok(self.tape.record(step))
    }

    fn parameter(&mut self, place: usize) -> Result<Slot, String> {
        let (name, formula) = &self.parameters[place];
        if let Some(slot) = self.slots[place] {
            return Ok(slot);
        }
        for step in &formula.0 {
            if let Step::Variable(variable) = step
                && !self.variables.contains(variable)
            {
                return Err(format!("`{name:.40}` depends on `{}`, which is unknown here", variable.name()));
            }
        }
        match *self.slots[place].insert(self.tape.append(formula)) {
            slot if slot > MAX_LENGTH => {
                Err(format!("with `{name:.40}` written out, it has over {MAX_LENGTH} operations"))
            }
            slot => Ok(slot),
        }
    }

    fn arguments<const COUNT: usize>(&mut self) -> Result<[Slot; COUNT], Error> {
        let mut slots = [0; COUNT];
        for (slot, opening) in slots.iter_mut().zip(["(", ",", ","]) {
            self.expect(opening)?;
            *slot = self.formula()?;
        }
        self.expect(")").map(|()| slots)
    }

    /// Passes over the symbol, if it comes next.
    fn take(&mut self, symbol: &str) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<(), Error> {
        if self.take(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let Some(found) = self.rest.chars().next() else {
            return self.error(format!("it ends where {wanted} is expected"));
        };
        let hint = match found {
            ',' => " (decimals take a point)",
            _ if wanted != "`(`" && (found.is_alphanumeric() || found == '(') => " (a product needs `*`)",
            _ => "",
        };
        self.error(format!("{wanted} is expected, not `{}`{hint}", found.escape_debug()))
    }

    fn unknown(&self, name: &str, called: bool) -> String {
        let known: Vec<_> = if called {
            Function::names().chain(["atan2", "min", "max", "pow", "if"]).map(Into::into).collect()
        } else {
            // A parameter may use any coordinate, and all their names would bury the rest.
            let is_shown =
                |own: &&Variable| self.variables.len() <= 2 * MAX_DIM || own.place() < LETTERED.len();
            self.variables
                .iter()
                .filter(is_shown)
                .map(|variable| variable.name())
                .chain(["pi".into(), "e".into()])
                .chain(self.parameters.iter().take(20).map(|own| own.0.as_str().into()))
                .collect()
        };
        let kind = if called { "functions" } else { "names" };
        format!("`{name:.40}` is unknown here; the {kind} are {}", known.join(", "))
    }

    fn error(&self, cause: String) -> Error {
        Error { character: self.text[..self.text.len() - self.rest.len()].chars().count() + 1, cause }
    }
}
