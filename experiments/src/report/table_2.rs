//! RFM's Table 2: its formulas, their values, and what the spectra allow.

use anyhow::Result;
use rflab_lab::Sheet;
use rflab_lab::prelude::Itertools;
use rflab_lab::report::{Cell, Exhibit};

use crate::spectra::table_2::{Case, Entry};

pub fn constants(sheet: &Sheet) -> Result<Vec<Exhibit>> {
    let rows = sheet.columns_of::<Case>()?.into_iter().zip(sheet.typed::<Entry>()?).collect_vec();
    Ok(vec![values(&rows), slopes(&rows)])
}

fn heads(symbols: &[(&str, &str)]) -> impl Iterator<Item = Cell> {
    ["Case".into()].into_iter().chain(symbols.iter().map(|(plain, latex)| Cell::math(plain, latex)))
}

fn setting(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

/// Three significant digits, with no exponent.
fn decimal(value: Option<f64>) -> String {
    match value {
        None => String::new(),
        Some(0.0) => "0".into(),
        Some(value) => format!("{value:.0$}", (2.0 - value.log10().floor()).max(0.0) as usize),
    }
}

fn values(rows: &[(Case, Entry)]) -> Exhibit {
    let row = |(given, entry): &(Case, Entry)| {
        let settings =
            [given.s, given.kappa, given.kappa_bar, given.radius.or(entry.band), entry.sigma].map(setting);
        let rates = [entry.b, Some(entry.a_lambda), Some(entry.a_e), Some(entry.a_c)].map(decimal);
        let case = [format!("({})", given.case), given.dim.to_string()];
        case.into_iter().chain(settings).chain(rates).map(Cell::from).collect()
    };
    let symbols = [
        ("d", "d"),
        ("s", "s"),
        ("κ", r"\kappa"),
        ("κ̄", r"\bar\kappa"),
        ("R,S", "R,S"),
        ("σ", r"\sigma"),
        ("b₂,b₃", "b_2,b_3"),
        ("a_λ", r"a_\lambda"),
        ("a_e", "a_e"),
        ("a_c", "a_c"),
    ];
    let math = Cell::math;
    let caption =
        Cell::from("Case (2) is stretched-exponential, (3) super-exponential and (4) bandlimited. With ")
            .then(math("σ=κ/κ̄", r"\sigma=\kappa/\bar\kappa"))
            .then(", the rate ")
            .then(math("a_λ", r"a_\lambda"))
            .then(" is ")
            .then(math("b₂/2", "b_2/2"))
            .then(", ")
            .then(math("(1−σ/2)(1−1/s)b₃/2", r"(1-\sigma/2)(1-1/s)b_3/2"))
            .then(" or ")
            .then(math("2^(1−1/d)/(28e)", "2^{1-1/d}/(28e)"))
            .then(" by case; ")
            .then(math("a_e=3σa_λ/(8−4σ)", r"a_e=3\sigma a_\lambda/(8-4\sigma)"))
            .then(" and ")
            .then(math("a_c=(1−σ)a_λ/(2−σ)", r"a_c=(1-\sigma)a_\lambda/(2-\sigma)"))
            .then(".");
    let (header, rows) = (heads(&symbols).collect(), rows.iter().map(row).collect());
    Exhibit { title: "Table 2 of RFM, evaluated".into(), caption, header, rows }
}

fn slopes(rows: &[(Case, Entry)]) -> Exhibit {
    let row = |(given, entry): &(Case, Entry)| {
        let cells = [
            format!("({})", given.case),
            given.dim.to_string(),
            setting(given.s),
            decimal(entry.limit_a_e),
            entry.limit_a_e.map_or(String::new(), |limit| format!("{:.0}", limit / entry.a_e)),
            given.count.to_string(),
            decimal(Some(entry.measured_a_e)),
            decimal(Some(entry.measured_a_lambda)),
            entry.measured_a_c.map_or(String::new(), |rate| format!("{:.2}", rate.max(0.0))),
        ];
        cells.map(Cell::from).into()
    };
    let symbols = [
        ("d", "d"),
        ("s", "s"),
        ("limit", r"\mathrm{limit}"),
        ("limit/a_e", r"\mathrm{limit}/a_e"),
        ("M", "M"),
    ];
    let caption = Cell::from(
        "The same rows, for the best possible space, whose rate tends to Widom's limit where that is known. The last \
         three columns are slopes against ",
    )
    .then(Cell::math("M^(1/(sd))", "M^{1/(sd)}"))
    .then(" in case (2), else ")
    .then(Cell::math("M^(1/d) ln M", r"M^{1/d}\log M"))
    .then(", near that size only. They take the least admissible penalty, not the printed one, so ")
    .then(Cell::math("a_c", "a_c"))
    .then(" does not bound the coefficients here.");
    let header = heads(&symbols).chain(["error", "penalty", "coefficients"].map(Cell::from)).collect();
    Exhibit {
        title: "Table 2 of RFM, and what is possible".into(),
        caption,
        header,
        rows: rows.iter().map(row).collect(),
    }
}
