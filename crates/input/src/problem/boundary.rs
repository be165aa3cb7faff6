//! `[[boundary]]`.

use rflab_pde::problem::{Condition, Datum, Field, Problem};

use super::document::Value;
use super::{Error, Line};
use crate::formula::{Formula, Variable};

/// Sets one entry's condition, and notes its line.
pub(super) fn apply(
    entry: Value,
    mut problem: Problem,
    exact: Option<&Formula>,
    lines: &mut Vec<Line>,
) -> Result<Problem, Error> {
    let dim = problem.domain.dim();
    let variables = [&Variable::COORDINATES[..dim], &Variable::NORMAL[..dim]].concat();
    let right_side = |value: Value, derive: &dyn Fn(&Formula) -> Option<Field>| match value.is_word("exact") {
        false => value.datum(&variables, &[Variable::U]).map(Field::from),
        true => exact
            .and_then(derive)
            .ok_or_else(|| value.error("\"exact\" needs a table [exact] with the solution `u`")),
    };
    let [on, dirichlet, neumann, robin, periodic] =
        entry.keys(["on", "dirichlet", "neumann", "robin", "periodic"])?;
    let is_periodic = periodic.map_or(Ok(false), |periodic| periodic.flag())?;
    let (place, condition) = match (dirichlet, neumann, robin, is_periodic) {
        (Some(value), None, None, false) => {
            (value, Condition::Dirichlet(right_side(value, &|u| Some(u.clone().into()))?))
        }
        (None, Some(value), None, false) => {
            (value, Condition::Neumann(right_side(value, &|u| problem.flux_for(u, &Field::default()))?))
        }
        (None, None, Some(table), false) => {
            let [alpha, value] = table.required(["alpha", "value"])?;
            let alpha = Field::from(alpha.datum(&variables, &[Variable::U])?);
            (table, Condition::Robin { value: right_side(value, &|u| problem.flux_for(u, &alpha))?, alpha })
        }
        (None, None, None, true) => {
            let outer = problem.domain.parts()[0].name.clone();
            let names = on.map_or(Ok(vec![outer.as_str()]), |on| on.names())?;
            return problem.with_periodic(&names).map_err(|error| on.unwrap_or(entry).error(error));
        }
        _ => {
            return Err(entry.error(
                "a [[boundary]] takes exactly one of `dirichlet`, `neumann`, `robin` and `periodic = true`",
            ));
        }
    };

    let mut pieces = Vec::new();
    match on {
        None => {
            pieces.extend(0..problem.domain.pieces().len());
            problem = problem.with_boundary(condition);
        }
        Some(on) => {
            for (name, value) in on.names()?.into_iter().zip(on.one_or_more()) {
                pieces.extend(problem.domain.pieces_named(name));
                problem =
                    problem.with_condition(name, condition.clone()).map_err(|error| value.error(error))?;
            }
            pieces.sort_unstable();
            pieces.dedup();
        }
    }
    let (line, data) = (
        place.line(),
        pieces.into_iter().flat_map(|piece| [Datum::Alpha(piece), Datum::BoundaryValue(piece)]),
    );
    lines.extend(data.map(|datum| Line { datum, material: None, line }));
    Ok(problem)
}
