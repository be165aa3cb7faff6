//! The problem file: a domain, an equation, boundary conditions and a method, in TOML.

mod boundary;
mod document;
mod domain;
mod equation;
mod high;
mod method;
mod parameters;
mod quantity;
mod shape;

use std::path::Path;

use document::{Document, Value};
pub use high::HighFile;
pub use parameters::MAX_PARAMETERS;
use rflab_pde::problem::{self, Datum, Field, Problem};
use rflab_pde::solver::{self, Options};

use crate::formula::{Formula, Variable};

/// The largest problem file that is read.
pub const MAX_BYTES: usize = 1 << 20;

/// The tables of a file.
const KEYS: [&str; 11] = [
    "version",
    "parameters",
    "domain",
    "material",
    "equation",
    "boundary",
    "quantity",
    "exact",
    "method",
    "initial",
    "time",
];

/// A fault in a problem file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {cause}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct Error {
    /// The file's name.
    pub file: String,
    /// The line, from 1, if the fault has one.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

/// What a problem file says.
#[derive(Clone, Debug)]
pub struct ProblemFile {
    /// The problem. A piece of boundary without a condition is an error only once it is used.
    pub problem: Problem,
    /// The solution, if `[exact]` gives it.
    pub exact: Option<Field>,
    /// The end of the time, if the problem evolves.
    pub end: Option<f64>,
    /// `[method]`, with defaults for what it leaves out.
    pub options: Options,
    name: String,
    lines: Vec<Line>,
}

/// Where the file gives a datum, for the whole domain or for a material.
#[derive(Clone, Copy, Debug)]
struct Line {
    datum: Datum,
    material: Option<usize>,
    line: usize,
}

/// A problem file of any dimension.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one, and it is taken apart at once")]
pub enum AnyFile {
    /// With up to three coordinates.
    Low(ProblemFile),
    /// With more.
    High(HighFile),
}

impl AnyFile {
    /// As [`ProblemFile::read_with`].
    pub fn read_with(path: &Path, replacements: &[(String, String)]) -> Result<Self, Error> {
        let (name, text) = read_text(path)?;
        Self::of(&name, &document(&name, &text, replacements)?)
    }

    /// As [`ProblemFile::parse`].
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::of(name, &document(name, text, &[])?)
    }

    fn of(name: &str, document: &Document) -> Result<Self, Error> {
        match high::shape(document) {
            Some(_) => HighFile::of(name, document).map(Self::High),
            None => ProblemFile::of(name, document).map(Self::Low),
        }
    }
}

/// What messages call a file, and its text.
fn read_text(path: &Path) -> Result<(String, String), Error> {
    let located = |rflab_text::Error { file, line, cause }| Error { file, line, cause };
    let text = rflab_text::Text::read(path, MAX_BYTES as u64).map_err(located)?;
    Ok((text.name.clone(), text.whole().map_err(located)?))
}

/// The TOML of a file in a known version, with its parameters.
fn document<'a>(
    name: &'a str,
    text: &'a str,
    replacements: &[(String, String)],
) -> Result<Document<'a>, Error> {
    let mut document = Document::parse(name, text)?;
    let [_, parameters, .., time] = document.root().keys(KEYS)?;
    (document.parameters, document.evolves) =
        (parameters::read(name, parameters, replacements)?, time.is_some());
    let [version, ..] = document.root().keys(KEYS)?;
    if let Some(version) = version.filter(|version| version.number().ok() != Some(1.0)) {
        return Err(version.error("this program reads version 1"));
    }
    Ok(document)
}

impl ProblemFile {
    /// Reads and checks a file. The path `-` names standard input.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::read_with(path, &[])
    }

    /// As [`Self::read`], where each of these parameters has this formula in place of the file's.
    pub fn read_with(path: &Path, replacements: &[(String, String)]) -> Result<Self, Error> {
        let (name, text) = read_text(path)?;
        Self::of(&name, &document(&name, &text, replacements)?)
    }

    /// Checks the text of a file. `name` stands for it in messages.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::of(name, &document(name, text, &[])?)
    }

    fn of(name: &str, document: &Document) -> Result<Self, Error> {
        if let Some(shape) = high::shape(document) {
            return Err(shape.error(problem::Error::OnlySolve("more than three coordinates")));
        }
        let [_, _, domain, material, equation, boundary, quantity, exact, method, initial, time] =
            document.root().keys(KEYS)?;
        let missing = || Error { file: name.into(), line: None, cause: "there is no [[domain]]".into() };
        let domain = domain::read(domain.ok_or_else(missing)?)?;
        let mut lines = Vec::new();
        let (mut problem, exact) = equation::read(equation, exact, domain, &mut lines)?;
        if let Some([u]) = initial.map(|table| table.required(["u"])).transpose()? {
            lines.push(Line { datum: Datum::Initial, material: None, line: u.line() });
            problem.initial = initial_state(u, exact.as_ref(), problem.domain.dim())?.into();
        }
        let end = time.map(|table| read_end(table, &problem, initial.is_some())).transpose()?;
        for entry in material.iter().flat_map(Value::one_or_more) {
            problem = equation::add_material(entry, problem, &mut lines)?;
        }
        for entry in boundary.iter().flat_map(Value::one_or_more) {
            problem = boundary::apply(entry, problem, exact.as_ref(), &mut lines)?;
        }
        for entry in quantity.iter().flat_map(Value::one_or_more) {
            problem = quantity::add(entry, problem, end)?;
        }
        let options = method.map_or(Ok(Options::default()), method::read)?;
        Ok(Self { problem, exact: exact.map(Field::from), end, options, name: name.into(), lines })
    }

    /// A fault that showed while the problem was used, with the line of the formula that has it.
    pub fn locate(&self, error: &problem::Error) -> Error {
        let found = match *error {
            problem::Error::NotFinite { datum, x, .. } => Some((datum, x)),
            problem::Error::NotElliptic { x, .. } => Some((Datum::Diffusion, x)),
            problem::Error::MassNotPositive { x, .. } => Some((Datum::Mass, x)),
            _ => None,
        };
        let line = found.and_then(|(datum, x)| {
            // A subproblem numbers the pieces in its own way.
            let piece = self
                .problem
                .subproblems()
                .is_ok_and(|own| !own.is_empty())
                .then(|| self.problem.domain.nearest(x).piece);
            let datum = match datum {
                Datum::Alpha(own) => Datum::Alpha(piece.unwrap_or(own)),
                Datum::BoundaryValue(own) => Datum::BoundaryValue(piece.unwrap_or(own)),
                other => other,
            };
            let holds = |own: &&Line| {
                own.material.is_none_or(|material| {
                    self.problem.materials().get(material).is_some_and(|own| own.shape.encloses(x))
                })
            };
            self.lines.iter().rev().filter(holds).find(|own| own.datum == datum).map(|own| own.line)
        });
        Error { file: self.name.clone(), line, cause: error.to_string() }
    }

    /// As [`Self::locate`], for any reason why the solver gave no result.
    pub fn locate_failure(&self, error: &solver::Error) -> Error {
        match error {
            solver::Error::Problem(error) => self.locate(error),
            solver::Error::AtIterate(cause) => Error { cause: error.to_string(), ..self.locate(cause) },
            other => Error { file: self.name.clone(), line: None, cause: other.to_string() },
        }
    }
}

/// `[initial] u`: a formula in the coordinates, or the known solution at t = 0.
fn initial_state(value: Value, exact: Option<&Formula>, dim: usize) -> Result<Formula, Error> {
    let formula = match (value.is_word("exact"), exact) {
        (false, _) => value.datum(&Variable::COORDINATES[..dim], &[])?,
        (true, Some(exact)) => exact.clone(),
        (true, None) => return Err(value.error("\"exact\" needs a table [exact] with the solution `u`")),
    };
    Ok(formula.substituted(|variable| (variable == Variable::T).then(|| 0.0.into())))
}

/// `[time] end`.
fn read_end(table: Value, problem: &Problem, has_initial: bool) -> Result<f64, Error> {
    let [end] = table.required(["end"])?;
    match end.number()? {
        _ if problem.domain.dim() > 2 => Err(table.error(solver::Error::EvolvingSolid)),
        _ if !has_initial => Err(table.error("[time] needs a table [initial] with the state `u` at t = 0")),
        value if (1e-100..=1e100).contains(&value) => Ok(value),
        _ => Err(end.must_be("positive, from 1e-100 to 1e100")),
    }
}
