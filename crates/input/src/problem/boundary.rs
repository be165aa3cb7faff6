//! `[[boundary]]`.

use rflab_pde::problem::{Condition, Datum, Problem};

use super::Error;
use super::document::Value;
use super::equation::Equation;
use crate::formula::{Formula, Variable};

/// Sets one entry's condition, and notes its line.
pub(super) fn apply(
    entry: Value,
    mut problem: Problem,
    equation: &Equation,
    lines: &mut Vec<(Datum, usize)>,
) -> Result<Problem, Error> {
    let dim = problem.domain.dim();
    let variables = [&Variable::COORDINATES[..dim], &Variable::NORMAL[..dim]].concat();
    let right_side = |value: Value, derive: &dyn Fn(&Formula) -> Formula| match &equation.exact {
        _ if !value.is_word("exact") => value.formula(&variables),
        Some(u) => Ok(derive(u)),
        None => Err(value.error("\"exact\" needs a table [exact] with the solution `u`")),
    };
    let [on, dirichlet, neumann, robin] = entry.keys(["on", "dirichlet", "neumann", "robin"])?;
    let (place, alpha, value) = match (dirichlet, neumann, robin) {
        (Some(value), None, None) => (value, None, right_side(value, &Formula::clone)?),
        (None, Some(value), None) => (value, None, right_side(value, &|u| equation.normal_flux(u))?),
        (None, None, Some(table)) => {
            let [alpha, value] = table.required(["alpha", "value"])?;
            let alpha = alpha.formula(&variables)?;
            let value = right_side(value, &|u| &equation.normal_flux(u) + &(&alpha * u))?;
            (table, Some(alpha), value)
        }
        _ => {
            return Err(entry.error("a [[boundary]] takes exactly one of `dirichlet`, `neumann` and `robin`"));
        }
    };
    let condition = match &alpha {
        Some(alpha) => Condition::robin(alpha.clone(), value.clone()),
        None if dirichlet.is_some() => Condition::dirichlet(value.clone()),
        None => Condition::neumann(value.clone()),
    };

    let mut pieces = Vec::new();
    match on {
        None => {
            pieces.extend(0..problem.domain.pieces().len());
            problem = problem.with_boundary(condition);
        }
        Some(on) => {
            for name in on.one_or_more() {
                pieces.extend(problem.domain.pieces_named(name.text()?));
                problem = problem
                    .with_condition(name.text()?, condition.clone())
                    .map_err(|error| name.error(error))?;
            }
            pieces.sort_unstable();
            pieces.dedup();
            if pieces.is_empty() {
                return Err(on.must_be("a name, or a list of one name or more"));
            }
        }
    }
    let line = place.line();
    for piece in pieces {
        lines.extend([(Datum::Alpha(piece), line), (Datum::BoundaryValue(piece), line)]);
    }
    Ok(problem)
}
