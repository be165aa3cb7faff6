//! `[parameters]`: names for numbers and formulas.

use super::Error;
use super::document::Value;
use crate::formula::{Formula, MAX_DIM, Variable, is_free_name};

/// The most parameters of one file.
pub const MAX_PARAMETERS: usize = 1000;

/// Each parameter in the file's order. `replacements` has names, with formulas that stand in for the file's.
pub(super) fn read(
    file: &str,
    table: Option<Value>,
    replacements: &[(String, String)],
) -> Result<Vec<(String, Formula)>, Error> {
    let entries = table.map_or(Ok(Vec::new()), |table| table.entries())?;
    let is_same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
    let without_line = |cause: String| Error { file: file.into(), line: None, cause };
    if let Some((name, _)) =
        replacements.iter().find(|own| !entries.iter().any(|entry| is_same(entry.0, &own.0)))
    {
        let known: Vec<_> = entries.iter().take(20).map(|entry| format!("`{:.40}`", entry.0)).collect();
        let known = if known.is_empty() {
            "it has no [parameters]".into()
        } else {
            format!("its parameters are {}", known.join(", "))
        };
        return Err(without_line(format!("there is no parameter `{name:.40}` to set; {known}")));
    }
    let mut parameters: Vec<(String, Formula)> = Vec::new();
    for (name, value) in entries {
        if parameters.len() == MAX_PARAMETERS {
            return Err(value.error(format!("there are more parameters than the limit of {MAX_PARAMETERS}")));
        }
        if !is_free_name(name) {
            let name = name.escape_debug().to_string();
            return Err(value.error(format!(
                "`{name:.40}` cannot name a parameter: take a letter followed by letters, digits and `_`, which in \
                 any letter case is no variable, constant or function of formulas"
            )));
        }
        if let Some((other, _)) = parameters.iter().find(|own| is_same(&own.0, name)) {
            return Err(value.error(format!(
                "`{name:.40}` and `{other:.40}` are one name, as letter case does not count"
            )));
        }
        // A parameter may take the name of a solution's variable or of a further axis, which later parameters then cannot use.
        let is_free = |own: &Variable| !parameters.iter().any(|other| is_same(&other.0, &own.name()));
        let further = (3..MAX_DIM).flat_map(|axis| [Variable::coordinate(axis), Variable::normal(axis)]);
        let optional = Variable::SOLUTION.into_iter().chain(further).filter(is_free);
        let variables: Vec<_> = Variable::ALL.into_iter().chain(optional).collect();
        let formula = match replacements.iter().rfind(|own| is_same(&own.0, name)) {
            None => value.formula_with(&variables, &parameters)?,
            Some((_, text)) => match Formula::parse_with(text, &variables, &parameters) {
                Ok(formula) if formula.constant().is_none_or(f64::is_finite) => formula,
                Ok(_) => return Err(without_line(format!("the value set for `{name}` is not finite"))),
                Err(error) => return Err(without_line(format!("the value set for `{name}`, {error}"))),
            },
        };
        parameters.push((name.to_owned(), formula));
    }
    Ok(parameters)
}
