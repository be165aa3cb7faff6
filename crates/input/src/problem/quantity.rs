//! `[[quantity]]`.

use rflab_pde::geometry::point;
use rflab_pde::problem::{Over, Problem, Quantity};

use super::Error;
use super::document::Value;
use crate::formula::Variable;

/// Adds one entry. If the problem evolves, it is taken at this end of the time.
pub(super) fn add(entry: Value, problem: Problem, end: Option<f64>) -> Result<Problem, Error> {
    let [name, integral, value, over, at] = entry.keys(["name", "integral", "value", "over", "at"])?;
    let (name, dim) =
        (name.ok_or_else(|| entry.error("a [[quantity]] needs a `name`"))?.text()?, problem.domain.dim());
    // A spreadsheet would run a cell that starts with `=` or another sign.
    if !name.starts_with(char::is_alphanumeric) {
        return Err(entry.error("the `name` of a [[quantity]] must start with a letter or a digit"));
    }
    let (text, over) = match (integral, value, over, at) {
        (Some(text), None, None, None) => (text, Over::Domain),
        (Some(text), None, Some(over), None) => {
            (text, problem.over(&over.names()?).map_err(|error| over.error(error))?)
        }
        (None, Some(text), None, Some(at)) => match at.numbers()? {
            x if x.len() == dim => (text, Over::Point(point(&x))),
            _ => return Err(at.must_be(format!("a list of {dim} coordinates"))),
        },
        _ => {
            return Err(entry
                .error("a [[quantity]] takes `integral`, perhaps with `over`, or else `value` with `at`"));
        }
    };
    let solution = [&Variable::SOLUTION[..=dim], &[Variable::Flux]].concat();
    let time = Vec::from_iter(end.map(|_| Variable::T));
    let formula =
        text.formula(&[&Variable::COORDINATES[..dim], &solution, &Variable::NORMAL[..dim], &time].concat())?;
    let formula = match end.filter(|_| formula.uses(Variable::T)) {
        Some(end) => formula.substituted(|variable| (variable == Variable::T).then(|| end.into())),
        None => formula,
    };
    if let Some(own) = solution.iter().find(|own| formula.uses(**own) && text.has_parameter(&own.name())) {
        return Err(text
            .error(format!("`{}` is the solution's here, so give the parameter another name", own.name())));
    }
    problem
        .with_quantity(Quantity { name: name.into(), formula, over })
        .map_err(|error| at.unwrap_or(text).error(error))
}
