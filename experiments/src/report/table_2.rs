//! RFM's Table 2, with the measurements beside the printed entries.

use anyhow::Result;
use rflab_lab::Sheet;
use rflab_lab::report::{Cell, Exhibit};

/// Table 2.
pub fn constants(sheet: &Sheet) -> Result<Vec<Exhibit>> {
    let parameters = [
        ("dim", "d", "d"),
        ("s", "s", "s"),
        ("kappa", "κ", r"\kappa"),
        ("kappa_bar", "κ̄", r"\bar\kappa"),
        ("radius", "R", "R"),
    ];
    let rates = [
        ("a_lambda", "a_λ", r"a_\lambda"),
        ("a_e", "a_e", "a_e"),
        ("a_c", "a_c", "a_c"),
        ("measured_a_e", "measured a_e", r"\mathrm{measured}\ a_e"),
    ];
    let row = |row: &Vec<String>| {
        let number = |column| sheet.cell(row, column).parse().unwrap_or(f64::NAN);
        let given = parameters.map(|(column, ..)| sheet.cell(row, column).to_owned());
        let rounded = rates.map(|(column, ..)| rflab_lab::significant(number(column), 4));
        let looseness = format!("{:.0}", number("measured_a_e") / number("a_e"));
        [format!("({})", sheet.cell(row, "case"))]
            .into_iter()
            .chain(given)
            .chain(rounded)
            .chain([looseness])
            .map(Cell::from)
            .collect()
    };
    let symbols = parameters.into_iter().chain(rates).map(|(_, plain, latex)| Cell::math(plain, latex));
    Ok(vec![Exhibit {
        title: "Table 2 of RFM, evaluated and measured".into(),
        caption: "The admissible rates of the penalty, the error and the coefficients in Theorem 3.2. \
                  Beside them stand the measured rate of the best space of the same dimension, and how many \
                  times larger that is."
            .into(),
        header: ["Case".into()].into_iter().chain(symbols).chain(["Ratio".into()]).collect(),
        rows: sheet.rows.iter().map(row).collect(),
    }])
}
