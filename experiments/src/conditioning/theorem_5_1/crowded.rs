//! Very many tanh features in one dimension, where the fall of ln σₘ has a limit in closed form.

use anyhow::ensure;
use rflab_core::dense;
use rflab_core::statistics::{Estimate, slope};
use rflab_features::{Features, Form};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table, Trials};
use rflab_pde::collocation::laws::crowded_tanh_rate;
use rflab_pde::collocation::{Collocation, FeatureMatrix, model_problem};
use serde::Deserialize;

/// Enough for the polynomials that the fitted values stand for, up to degree 60 or so.
const POINTS: usize = 256;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    features: usize,
    bands: Vec<f64>,
}

pub fn trials(Settings { features, bands }: &Settings, seeds: usize, lab: &Lab) -> Trials<f64> {
    lab.trials("crowded", bands, seeds, |&band, stream| {
        ensure!((0.5..=4.0).contains(&band), "the `crowded` bands must lie between 0.5 and 4");
        let features = Features::uniform(Form::Tanh, 1, band, *features, stream);
        let points = Collocation::draw(&model_problem(1)?, POINTS, stream)?;
        let values = dense::singular_values(FeatureMatrix::new(&points, &features).in_doubles().as_ref())?;
        // The law is for the leading values, so doubles serve: the fit keeps well above their rounding.
        let fitted = (0..).zip(&values).filter(|&(_, value)| (1e-11..1e-3).contains(&(value / values[0])));
        Ok(slope(fitted.map(|(m, value)| (f64::from(m), -value.ln()))))
    })
}

pub fn reduce(findings: Findings, Settings { features, bands }: &Settings, falls: &[Vec<f64>]) -> Findings {
    let rows: Vec<_> = bands.iter().zip(falls).map(|(&band, falls)| (band, Estimate::mean(falls))).collect();
    let table = Table::of("crowded", "One row for each band of very many tanh features, in d = 1.", &rows)
        .exact("band", "the band S", |row| row.0)
        .number(
            "fall",
            "the mean fall of ln sigma with m, for 1e-11 < sigma / sigma_1 < 1e-3",
            Accuracy::Digits(4),
            |row| row.1.value,
        )
        .number("predicted", "(pi/2) K(sech S) / K(tanh S)", Accuracy::Digits(6), |row| {
            crowded_tanh_rate(row.0)
        });
    findings.table(table).claims(rows.iter().map(|&(band, fall)| {
        let statement = format!(
            "{features} tanh features, d = 1, S = {band}: ln σ falls by (π/2) K(sech S)/K(tanh S) a step, \
             to 10%"
        );
        Claim::sharper(format!("crowded-s{band}"), statement, fall)
            .near(crowded_tanh_rate(band), 0.1 * crowded_tanh_rate(band))
    }))
}
