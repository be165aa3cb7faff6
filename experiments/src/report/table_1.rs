//! RFM's Table 1, with the measurements beside the printed entries.

use anyhow::Result;
use rflab_lab::Sheet;
use rflab_lab::report::{Cell, Exhibit};

/// A row of Table 1: the class and its law as `table-1.csv` names them, then its cells as printed.
/// Each formula is in plain characters and in LaTeX.
struct Class {
    key: [&'static str; 2],
    name: &'static str,
    formulas: [[&'static str; 2]; 3],
}

const LINEAR_BAND: [&str; 2] = ["J/(4R)", r"J/(4R_*)"];
const FACTORIAL_RATE: [&str; 2] = ["exp(−c L^(1/d) ln L)", r"\exp(-cL_N^{1/d}\log L_N)"];

const CLASSES: [Class; 5] = [
    Class {
        key: ["sobolev", "algebraic"],
        name: "Sobolev",
        formulas: [
            ["L^(−c), c = s/d", r"L_N^{-c},\ c=s/d"],
            ["(1 + |w|²)^(−s̄)", r"(1+|w|^2)^{-\bar s}"],
            LINEAR_BAND,
        ],
    },
    Class {
        key: ["stretched-exponential", "stretched-exponential"],
        name: "Stretched exponential",
        formulas: [
            ["exp(−c L^(1/(sd)))", r"\exp(-cL_N^{1/(sd)})"],
            ["exp(−2κ̄ |w|^(1/s))", r"\exp(-2\bar\kappa|w|^{1/s})"],
            LINEAR_BAND,
        ],
    },
    Class {
        key: ["stretched-exponential", "exponential"],
        name: "The same with s = 1 (analytic)",
        formulas: [
            ["exp(−c L^(1/d))", r"\exp(-cL_N^{1/d})"],
            ["exp(−2κ̄ |w|)", r"\exp(-2\bar\kappa|w|)"],
            LINEAR_BAND,
        ],
    },
    Class {
        key: ["super-exponential", "super-exponential"],
        name: "Super-exponential",
        formulas: [
            FACTORIAL_RATE,
            ["exp(−2κ̄ |w|^s)", r"\exp(-2\bar\kappa|w|^s)"],
            ["(J ln J)^(1/s)/(4R)", r"(J\log J)^{1/s}/(4R_*)"],
        ],
    },
    Class {
        key: ["bandlimited", "super-exponential"],
        name: "Bandlimited",
        formulas: [FACTORIAL_RATE, ["1 on (−S, S)^d", r"\mathbf 1_{Q_S}(w)"], ["S", "S"]],
    },
];

/// Table 1.
pub fn rates(sheet: &Sheet) -> Result<Vec<Exhibit>> {
    let row = |class: &Class| {
        let of_class = [("target_class", class.key[0]), ("paper_law", class.key[1])];
        let rows: Vec<_> = sheet.matching(&of_class).collect();
        let constant = |theorem: &str, dim: &str| {
            let wanted = [("theorem", theorem), ("dim", dim), ("representation", "cos-sin")];
            let row =
                rows.iter().find(|row| wanted.iter().all(|(column, cell)| sheet.cell(row, column) == *cell));
            row.map_or(String::new(), |row| match sheet.cell(row, "paper_constant") {
                "" => sheet.cell(row, "constant").into(),
                promised => format!("{} ({promised})", sheet.cell(row, "constant")),
            })
        };
        let best = rows.iter().filter(|row| sheet.cell(row, "best_law") == class.key[1]).count();
        let printed = class.formulas.map(|[plain, latex]| Cell::math(plain, latex));
        let measured = FITS.map(|(theorem, dim)| constant(theorem, dim).into());
        [class.name.into()]
            .into_iter()
            .chain(printed)
            .chain([format!("{best} of {}", rows.len()).into()])
            .chain(measured)
            .collect()
    };
    let heads = [
        "Target class",
        "Rate",
        "Measure in Theorem 3.2",
        "Bandwidth in Theorem 3.4",
        "Printed law fits best",
    ];
    let fits = FITS.map(|(theorem, dim)| {
        Cell::math("c", "c")
            .then(format!(", {theorem}, "))
            .then(Cell::math(&format!("d = {dim}"), &format!("d={dim}")))
    });
    Ok(vec![Exhibit {
        title: "Table 1 of RFM, measured".into(),
        caption: Cell::from("The first four columns are the paper's, with ")
            .then(Cell::math("L = N/ln(N/δ)", r"L_N=N/\log(N/\delta)"))
            .then(". Each printed law was fitted to the worst ")
            .then(Cell::math("L²", "L^2"))
            .then(
                " error over its class, beside three rivals, in each theorem, dimension and representation. \
                 The last columns give its fitted constant for cosine and sine features, against ",
            )
            .then(Cell::math("M or J^d", r"M\ \mathrm{or}\ J^d"))
            .then(", with the constant that the paper promises in brackets."),
        header: heads.map(Cell::from).into_iter().chain(fits).collect(),
        rows: CLASSES.iter().map(row).collect(),
    }])
}

/// The theorems and dimensions whose fitted constants Table 1 shows.
const FITS: [(&str, &str); 5] = [("3.2", "1"), ("3.2", "2"), ("3.2", "3"), ("3.4", "1"), ("3.4", "2")];
