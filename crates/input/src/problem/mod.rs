//! The problem file: a domain, an equation, boundary conditions and a method, in TOML.

mod boundary;
mod document;
mod domain;
mod equation;
mod method;
mod parameters;

use std::path::Path;

use document::{Document, Value};
use equation::Equation;
pub use parameters::MAX_PARAMETERS;
use rflab_pde::problem::{self, Datum, Field, Problem};
use rflab_pde::solver::{self, Options};

/// The largest problem file that is read.
pub const MAX_BYTES: usize = 1 << 20;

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
    /// `[method]`, with defaults for what it leaves out.
    pub options: Options,
    name: String,
    lines: Vec<(Datum, usize)>,
}

impl ProblemFile {
    /// Reads and checks a file. The path `-` names standard input.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::read_with(path, &[])
    }

    /// As [`Self::read`], where each of these parameters has this formula in place of the file's.
    pub fn read_with(path: &Path, replacements: &[(String, String)]) -> Result<Self, Error> {
        let located = |rflab_text::Error { file, line, cause }| Error { file, line, cause };
        let text = rflab_text::Text::read(path, MAX_BYTES as u64).map_err(located)?;
        Self::parse_with(&text.name.clone(), &text.whole().map_err(located)?, replacements)
    }

    /// Checks the text of a file. `name` stands for it in messages.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::parse_with(name, text, &[])
    }

    fn parse_with(name: &str, text: &str, replacements: &[(String, String)]) -> Result<Self, Error> {
        const KEYS: [&str; 7] =
            ["version", "parameters", "domain", "equation", "boundary", "exact", "method"];
        let mut document = Document::parse(name, text)?;
        let [_, parameters, ..] = document.root().keys(KEYS)?;
        document.parameters = parameters::read(name, parameters, replacements)?;
        let [version, _, domain, equation, boundary, exact, method] = document.root().keys(KEYS)?;
        if let Some(version) = version.filter(|version| version.number().ok() != Some(1.0)) {
            return Err(version.error("this program reads version 1"));
        }
        let missing = || Error { file: name.into(), line: None, cause: "there is no [[domain]]".into() };
        let domain = domain::read(domain.ok_or_else(missing)?)?;
        let mut lines = Vec::new();
        let equation = Equation::read(equation, exact, domain.dim(), &mut lines)?;
        let mut problem = equation.problem(domain);
        for entry in boundary.iter().flat_map(Value::one_or_more) {
            problem = boundary::apply(entry, problem, &equation, &mut lines)?;
        }
        let options = method.map_or(Ok(Options::default()), method::read)?;
        Ok(Self { problem, exact: equation.exact.map(Field::from), options, name: name.into(), lines })
    }

    /// A fault that showed while the problem was used, with the line of the formula that has it.
    pub fn locate(&self, error: &problem::Error) -> Error {
        let datum = match error {
            problem::Error::NotFinite { datum, .. } => Some(*datum),
            problem::Error::NotElliptic { .. } => Some(Datum::Diffusion),
            problem::Error::MassNotPositive { .. } => Some(Datum::Mass),
            _ => None,
        };
        let line = self.lines.iter().rev().find(|(own, _)| Some(*own) == datum).map(|(_, line)| *line);
        Error { file: self.name.clone(), line, cause: error.to_string() }
    }

    /// As [`Self::locate`], for any reason why the solver gave no result.
    pub fn locate_failure(&self, error: &solver::Error) -> Error {
        match error {
            solver::Error::Problem(error) => self.locate(error),
            other => Error { file: self.name.clone(), line: None, cause: other.to_string() },
        }
    }
}
