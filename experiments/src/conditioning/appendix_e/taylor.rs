//! Lemmas E.3 and E.4: Taylor remainders of low-frequency features.

use std::f64::consts::{FRAC_PI_2, PI};

use rflab_core::statistics::{Estimate, Fit, largest, slope};
use rflab_figures::{Axis, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table, Trials};
use rflab_pde::collocation::remainders::{cosine_series, remainder_norm, tanh_series};
use serde::{Deserialize, Serialize};

/// The worst remainder over its bound, for both kinds of feature.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ratios {
    dim: usize,
    degree: usize,
    wave: f64,
    tanh: f64,
}

pub fn trials(dims: &[usize], highest: usize, lab: &Lab) -> Trials<Vec<Ratios>> {
    lab.each("taylor", dims, |&dim| {
        let root = (dim as f64).sqrt();
        let waves = [0.0, FRAC_PI_2].map(|phase| cosine_series(phase, highest));
        let tanhs: Vec<_> = (0..=40).map(|i| tanh_series(f64::from(i * i) / 800.0, highest)).collect();
        let worst = |features: &[Vec<f64>], degree: usize, limit: f64, bound: &dyn Fn(f64) -> f64| {
            let frequencies =
                [0.5 * limit, limit].into_iter().flat_map(|k| [(k, vec![k]), (k, vec![k / root; dim])]);
            let worst_at =
                |k: &[f64]| largest(features.iter().map(|series| remainder_norm(series, degree, k)));
            largest(frequencies.map(|(size, k)| worst_at(&k) / (size * size * bound(size))))
        };
        let ratios = |degree: usize| {
            let power = degree as i32 - 1;
            let wave =
                worst(&waves, degree, 0.5 / root, &|_| 0.5f64.powi(power) / libm::tgamma(degree as f64));
            let tanh =
                worst(&tanhs, degree, 4.0 / (7.0 * root), &|size| (7.0 * root * size / 8.0).powi(power));
            Ratios { dim, degree, wave, tanh }
        };
        Ok((2..=highest).map(ratios).collect())
    })
}

pub fn reduce(mut findings: Findings, dims: &[usize], rows: &[Ratios]) -> (Findings, [Panel; 2]) {
    let table = Table::of("taylor", "One row for each dimension and degree.", rows)
        .exact("dim", "the dimension d", |r| r.dim)
        .exact("degree", "the degree T of the Taylor polynomial", |r| r.degree)
        .number(
            "wave_ratio",
            "the worst remainder of a wave over the bound of E.3",
            Accuracy::Digits(8),
            |r| r.wave,
        )
        .number(
            "tanh_ratio",
            "the worst remainder of a tanh over the bound of E.4",
            Accuracy::Digits(8),
            |r| r.tanh,
        );
    findings = findings.table(table);

    let mut waves = Panel::new("E.3: a wave", Axis::linear("degree T"), Axis::log("remainder / bound"));
    let mut tanhs = Panel::new("E.4: a tanh", Axis::linear("degree T"), Axis::log("remainder / bound"));
    for (colour, &dim) in dims.iter().enumerate() {
        let own: Vec<_> = rows.iter().filter(|row| row.dim == dim).collect();
        let points = |value: fn(&Ratios) -> f64| own.iter().map(move |row| (row.degree as f64, value(row)));
        let worst = |value| Estimate::relative(largest(points(value).map(|point| point.1)), 1e-8);
        let late = || points(|row| row.tanh.ln()).skip(own.len() / 2);
        let growth = Estimate::within(slope(late()), 1e-6);
        let base = Estimate::within(Fit::new(late(), |t| [1.0, t, t.ln()]).coefficients[1].exp(), 1e-6);
        let (last, constant) = (own[own.len() - 1].wave, dim as f64 * 0.5f64.exp());
        let (name, say) =
            (|stem| format!("{stem}-d{dim}"), |lemma, text| format!("{lemma}, d = {dim}: {text}"));
        findings = findings.claims([
            Claim::paper(
                name("e3"),
                say("E.3", "remainder / bound is at most the proof's d√e"),
                worst(|r| r.wave),
            )
            .at_most(constant),
            Claim::sharper(
                name("e3-sharp"),
                say("E.3", "remainder / bound ends at 1/d"),
                Estimate::relative(last, 1e-8),
            )
            .near(1.0 / dim as f64, 0.01 / dim as f64),
            Claim::control(
                name("e3-factorial"),
                say("E.3", "the same bound holds with T! for (T − 1)!"),
                worst(|r| r.wave * r.degree as f64),
            )
            .at_most(constant),
            Claim::paper(name("e4"), say("E.4", "ln(remainder / bound) does not grow with T"), growth)
                .at_most(0.0),
            Claim::sharper(
                name("e4-poles"),
                say("E.4", "remainder / bound falls by 16/(7π) a degree, as the poles ask"),
                base,
            )
            .near(16.0 / (7.0 * PI), 0.02),
            Claim::control(
                name("e4-base"),
                say("E.4", "it does not grow with 1/2 for 7/8 in the bound"),
                growth.map(|slope| slope + 1.75f64.ln()),
            )
            .at_most(0.0),
        ]);
        waves = waves.series(Series::dots(format!("d = {dim}"), points(|r| r.wave)).colour(colour)).series(
            Series::law(format!("{dim}√e"), points(|_| 0.0).map(|(t, _)| (t, constant))).colour(colour),
        );
        tanhs = tanhs.series(Series::dots(format!("d = {dim}"), points(|r| r.tanh)).colour(colour));
    }
    (findings, [waves, tanhs])
}
