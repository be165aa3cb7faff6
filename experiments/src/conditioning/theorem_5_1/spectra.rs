//! Whole spectra, beside the paper's bound, our prediction, and what doubles find.

use rflab_core::statistics::{largest, mean};
use rflab_core::{Wide, dense};
use rflab_lab::prelude::*;
use rflab_pde::collocation::FeatureMatrix;

use super::{Case, Matrix};
use crate::conditioning::family::Family;

/// An SVD in doubles errs by about this fraction of σ₁.
const ROUNDING: f64 = 1e-14;

#[derive(Serialize, Deserialize)]
pub struct Spectrum {
    exact: Vec<Wide>,
    predicted: Option<Vec<Wide>>,
    doubles: Vec<f64>,
}

impl Spectrum {
    pub fn new(matrix: &FeatureMatrix, exact: Vec<Wide>) -> Result<Self> {
        let doubles = dense::singular_values(matrix.in_doubles().as_ref())?;
        Ok(Self { predicted: matrix.predicted(exact[0])?, exact, doubles })
    }

    /// The largest distance from the prediction, as a percentage of all the decades that σ falls by.
    fn miss(&self) -> Option<f64> {
        let misses =
            self.exact.iter().zip(self.predicted.as_ref()?).map(|(&value, &law)| (value / law).ln().abs());
        Some(100.0 * largest(misses) / (self.exact[0] / self.exact[self.exact.len() - 1]).ln())
    }

    fn percentage_in_doubles(&self) -> f64 {
        100.0 * self.exact.iter().filter(|&&value| value > self.exact[0] * ROUNDING).count() as f64
            / self.exact.len() as f64
    }
}

/// One row for each singular value of the first seed's largest matrices.
#[derive(Record)]
struct Sigma {
    #[column(flatten)]
    family: Family,
    /// The number 2N of columns.
    columns: usize,
    /// The index, from 1.
    m: usize,
    /// The singular value.
    #[column(digits = 12)]
    sigma: Wide,
    /// The decimal logarithm of our heuristic prediction, where there is one.
    #[column(decimals = 1)]
    log10_predicted: Option<f64>,
    /// The paper's bound on sigma / sigma_1, scaled to start at 1.
    #[column(digits = 6)]
    bound: f64,
    /// The ratio sigma / sigma_1 from an SVD in doubles: rounding noise under 1e-14.
    #[column(digits = 6, floor = 1e-14)]
    ratio_in_doubles: f64,
}

/// The paper's bound over its value at m = 4, where M = 0.5 and its exponent is about zero.
pub fn bound(family: &Family, m: usize) -> f64 {
    (-family.rate() * (family.growth(m.max(4) as f64) - family.growth(4.0))).exp()
}

fn sigmas(row: &Row<Case, Matrix>) -> Vec<Sigma> {
    let Some(Spectrum { exact, predicted, doubles }) = &row.spectrum else { return Vec::new() };
    let sigma = |index: usize| Sigma {
        family: row.case.family,
        columns: row.columns,
        m: index + 1,
        sigma: exact[index],
        log10_predicted: predicted.as_ref().and_then(|values| values.get(index)).map(|value| value.log10()),
        bound: bound(&row.case.family, index + 1),
        ratio_in_doubles: doubles[index] / doubles[0],
    };
    (0..exact.len()).map(sigma).collect()
}

/// From the largest matrix of each trial.
pub(super) fn report(lab: &mut Lab, rows: &Rows<Case, Matrix>) {
    let drawn = rows.filter(|row| row.case.family != Family::CONTROL);
    let misses: Measured = drawn.iter().filter_map(|row| row.spectrum.as_ref()?.miss()).collect();
    if misses.hull().value.is_finite() {
        lab.remark(format!(
            "The heuristic prediction's worst miss is {}% of the decades that a spectrum falls by.",
            misses.span(2)
        ));
    }
    let on_lines =
        drawn.iter().filter(|row| row.case.family.dim == 1).filter_map(|row| row.spectrum.as_ref());
    let resolved = on_lines.map(Spectrum::percentage_in_doubles).collect_vec();
    if !resolved.is_empty() {
        lab.remark(format!(
            "In one dimension, doubles resolve {:.0}% of the singular values.",
            mean(&resolved)
        ));
    }

    let first = rows.filter(|row| row.repetition == 0);
    lab.table("singular-values", first.iter().flat_map(sigmas));
    let caption = "The first seed's largest matrices, on an axis of m^(1/d). The paper's bound is scaled to start at 1, and \
                   hardly falls. The last values of a finite matrix fall faster than the law, for both activations. \
                   Arcsine frequencies crowd towards the band's edge, the control's band grows with N, and our heuristic \
                   is no claim.";
    lab.figure(caption, panels(first.group_by(|row| row.case.family.name()).iter().map(panel)));
}

fn panel(rows: &Rows<Case, Matrix>) -> Panel {
    let family = rows.case().family;
    let mut panel =
        family.panel(Axis::power("index $m$", 1.0 / family.dim as f64), Axis::log10(r"$\sigma_m/\sigma_1$"));
    for (colour, row) in rows.iter().enumerate() {
        let sigmas = sigmas(row);
        let over_first = |sigma: &Sigma, log10: f64| (sigma.m as f64, log10 - sigmas[0].sigma.log10());
        let measured = sigmas.iter().map(|sigma| over_first(sigma, sigma.sigma.log10()));
        panel = panel.series(Series::line(row.case.family.label(), measured).colour(colour));
        let predicted =
            sigmas.iter().filter_map(|sigma| Some(over_first(sigma, sigma.log10_predicted?))).collect_vec();
        if !predicted.is_empty() && row.case.family != Family::CONTROL {
            panel = panel.series(Series::law("our heuristic", predicted).colour(colour));
        }
    }
    let indices = || 1..=rows[0].columns;
    panel
        .series(Series::bound("Theorem 5.1", indices().map(|m| (m as f64, bound(&family, m).log10()))))
        .series(Series::law(r"$\epsilon$ of doubles", indices().map(|m| (m as f64, f64::EPSILON.log10()))))
}
