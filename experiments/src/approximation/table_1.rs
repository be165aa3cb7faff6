//! The rows of the measured Table 1, which Theorems 3.2 and 3.4 both give.

use rflab_core::statistics::Estimate;
use rflab_features::{Form, Law};
use rflab_lab::old::{Accuracy, Table};
use rflab_spectra::Measure;

use super::WORST_CASE;
use super::curve::Curve;

/// The worst L² error of one class, in one dimension and representation, against the size.
pub(super) struct Row {
    pub class: Measure,
    pub dim: usize,
    pub form: Form,
    pub curve: Curve,
    /// The c that the paper promises, where it gives one.
    pub promised: Option<f64>,
    /// The fewest and the most features.
    pub counts: [usize; 2],
    pub law: Law,
    pub rate: Estimate,
    pub lead: Estimate,
}

impl Row {
    pub fn new(
        class: Measure,
        dim: usize,
        form: Form,
        curve: Curve,
        promised: Option<f64>,
        counts: [usize; 2],
    ) -> Self {
        let law = Law::of(class);
        let (rate, lead) = (curve.rate(law, dim), curve.lead(law, dim));
        Self { class, dim, form, curve, promised, counts, law, rate, lead }
    }

    pub fn is_best(&self) -> bool {
        self.curve.best(self.law, self.dim) == self.law
    }
}

/// A class's name in a legend, and its colour.
pub(super) fn look(class: Measure) -> (&'static str, usize) {
    match (class, Law::of(class)) {
        (Measure::Uniform { .. }, _) => ("bandlimited", 4),
        (_, Law::Algebraic) => ("Sobolev", 0),
        (_, Law::Stretched(_)) => ("stretched exponential", 1),
        (_, Law::Exponential) => ("analytic", 2),
        (_, Law::Super) => ("super-exponential", 3),
    }
}

/// The end of the name of a claim about a class.
pub(super) fn claim_name(class: Measure, dim: usize) -> String {
    let parameters = match class {
        Measure::Sobolev { s } => format!("{s}"),
        Measure::Exponential { kappa, a } => format!("{kappa}-{a}"),
        Measure::Uniform { band } => format!("{band}"),
    };
    format!("{}-{parameters}-d{dim}", target_class(class))
}

fn target_class(class: Measure) -> &'static str {
    match class {
        Measure::Sobolev { .. } => "sobolev",
        Measure::Exponential { a, .. } if a <= 1.0 => "stretched-exponential",
        Measure::Exponential { .. } => "super-exponential",
        Measure::Uniform { .. } => "bandlimited",
    }
}

pub(super) fn table(theorem: &str, rows: &[Row]) -> Table {
    let meaning = "One row for each class, dimension and representation: the fit of ln(error) = b − c g(M).";
    let (three, two) = (Accuracy::Digits(3), Accuracy::Digits(2));
    Table::of("table-1", meaning, rows)
        .exact("theorem", "3.2, or 3.4 with M = J^d", |_| theorem)
        .exact("target_class", "the row of the paper's table", |row| target_class(row.class))
        .exact("target", "the class's parameters; a is the power of |w| in its Fourier weight", |row| {
            row.class
        })
        .exact("dim", "the dimension d", |row| row.dim)
        .exact("representation", "phase or cos-sin", |row| row.form)
        .exact("paper_law", "the printed law: g = ln M, M^(a/d), M^(1/d) or M^(1/d) ln M", |row| {
            row.law.name()
        })
        .exact("best_law", "the one of these four that leaves the least residual", |row| {
            row.curve.best(row.law, row.dim).name()
        })
        .number("paper_constant", "the c that the paper promises: s/d, or a_e of Table 2", three, |row| {
            row.promised
        })
        .number("constant", "the fitted c of the printed law", three, |row| row.rate.value)
        .number("constant_low", "the lower end of its 95% interval", three, |row| row.rate.low)
        .number("constant_high", "the upper end of its 95% interval", three, |row| row.rate.high)
        .number("lead", "the best rival's residual over that of the printed law", two, |row| row.lead.value)
        .number("lead_low", "the lower end of its 95% interval", two, |row| row.lead.low)
        .number("lead_high", "the upper end of its 95% interval", two, |row| row.lead.high)
        .exact("fewest_features", "the smallest N of the fit", |row| row.counts[0])
        .exact("most_features", "the largest N of the fit", |row| row.counts[1])
        .number("last_error", "the worst L² error there, as a geometric mean over seeds", WORST_CASE, |row| {
            row.curve.last()
        })
        .into()
}
