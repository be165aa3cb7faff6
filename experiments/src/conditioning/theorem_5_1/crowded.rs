//! Very many tanh features in one dimension, against a heuristic law for the fall of ln σₘ.

use std::f64::consts::FRAC_PI_2;

use rflab_core::dense;
use rflab_core::special::elliptic_ratio;
use rflab_core::statistics::slope;
use rflab_features::{Features, Form};
use rflab_lab::prelude::*;
use rflab_pde::collocation::{Collocation, FeatureMatrix, model_problem};

/// Enough for the polynomials that the fitted values stand for, up to degree 60 or so.
const POINTS: usize = 256;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    features: usize,
    bands: Vec<f64>,
}

#[derive(Record)]
pub struct Case {
    /// The number of tanh features.
    features: usize,
    /// The band S.
    band: f64,
}

/// One row for each band and seed, in d = 1.
#[derive(Record, Serialize, Deserialize)]
pub struct Fall {
    /// The fall of ln sigma with m, for 1e-11 < sigma / sigma_1 < 1e-3.
    #[column(digits = 4)]
    fall: f64,
    /// The heuristic (pi/2) K(sech S) / K(tanh S).
    #[column(digits = 6)]
    predicted: f64,
}

pub fn trials(lab: &mut Lab, settings: &Settings, seeds: usize) -> Result<Rows<Case, Fall>> {
    let cases = settings.bands.iter().map(|&band| Case { features: settings.features, band });
    lab.trials("crowded", cases, seeds, |&Case { features, band }, stream| {
        ensure!((0.5..=4.0).contains(&band), "the `crowded` bands must lie between 0.5 and 4");
        let features = Features::uniform(Form::Tanh, 1, band, features, stream);
        let points = Collocation::draw(&model_problem(1)?, POINTS, stream)?;
        let values = dense::singular_values(FeatureMatrix::new(&points, &features).in_doubles().as_ref())?;
        // The law is for the leading values, so doubles serve: the fit keeps well above their rounding.
        let fitted = (0..).zip(&values).filter(|&(_, value)| (1e-11..1e-3).contains(&(value / values[0])));
        let fall = slope(fitted.map(|(m, value)| (f64::from(m), -value.ln())));
        Ok([Fall { fall, predicted: FRAC_PI_2 * elliptic_ratio(band) }])
    })
}

pub fn report(lab: &mut Lab, rows: &Rows<Case, Fall>) {
    let ratios = |rows: &Rows<Case, Fall>| Estimate::mean(&rows.values(|row| row.fall / row.predicted));
    let missed =
        rows.by_case().iter().map(ratios).filter(|ratio| ratio.high < 1.0 || ratio.low > 1.0).count();
    lab.remark(format!(
        "With {} tanh features, the fall of ln σₘ is {} times the heuristic law's. That law lies outside the 95% interval \
         for {missed} of {} bands.",
        rows.case().features,
        rows.in_each_case(ratios).span(2),
        rows.by_case().len(),
    ));
}
