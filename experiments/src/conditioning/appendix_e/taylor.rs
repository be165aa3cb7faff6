//! Lemmas E.3 and E.4: Taylor remainders of low-frequency features.

use std::f64::consts::{FRAC_PI_2, PI};

use rflab_core::statistics::{Fit, largest, slope};
use rflab_lab::prelude::*;

use super::remainders::{cosine_series, remainder_norm, tanh_series};

#[derive(Record)]
pub struct Case {
    /// The dimension d.
    dim: usize,
}

/// One row for each dimension and degree.
#[derive(Record, Serialize, Deserialize)]
pub struct Ratios {
    /// The degree T of the Taylor polynomial.
    degree: usize,
    /// The worst remainder of a wave over the bound of E.3.
    #[column(digits = 8)]
    wave_ratio: f64,
    /// The same for frequencies up to twice the lemma's limit.
    #[column(digits = 8)]
    wave_control: f64,
    /// The worst remainder of a tanh over the bound of E.4.
    #[column(digits = 8)]
    tanh_ratio: f64,
    /// The same for tanh(2z), whose poles are twice as near.
    #[column(digits = 3)]
    tanh_control: f64,
}

pub fn trials(lab: &mut Lab, dims: &[usize], highest: usize) -> Result<Rows<Case, Ratios>> {
    let waves = [0.0, FRAC_PI_2].map(|phase| cosine_series(phase, highest));
    let tanhs = (0..=40).map(|i| tanh_series(f64::from(i * i) / 800.0, highest)).collect_vec();
    let steeper = [(0..).zip(&tanhs[0]).map(|(n, term)| term * 2f64.powi(n)).collect_vec()];
    lab.each("taylor", dims.iter().map(|&dim| Case { dim }), |&Case { dim }| {
        let root = (dim as f64).sqrt();
        let ratios = |degree: usize| {
            let worst = |features: &[Vec<f64>], limit: f64, bound: &dyn Fn(f64) -> f64| {
                let frequencies =
                    [0.5 * limit, limit].into_iter().flat_map(|k| [(k, vec![k]), (k, vec![k / root; dim])]);
                largest(
                    frequencies
                        .map(|(size, k)| remainder_norm(features, degree, &k) / (size * size * bound(size))),
                )
            };
            let power = degree as i32 - 1;
            let for_waves = |_: f64| 0.5f64.powi(power) / libm::tgamma(degree as f64);
            let for_tanh = |size: f64| (7.0 * root * size / 8.0).powi(power);
            Ratios {
                degree,
                wave_ratio: worst(&waves, 0.5 / root, &for_waves),
                wave_control: worst(&waves, 1.0 / root, &for_waves),
                tanh_ratio: worst(&tanhs, 4.0 / (7.0 * root), &for_tanh),
                tanh_control: worst(&steeper, 4.0 / (7.0 * root), &for_tanh),
            }
        };
        Ok((2..=highest).map(ratios).collect_vec())
    })
}

pub fn claim(lab: &mut Lab, rows: &Rows<Case, Ratios>) -> [Panel; 2] {
    type Value = fn(&Ratios) -> f64;
    let dim = |rows: &Rows<Case, Ratios>| rows.case().dim as f64;
    let with_factorial: Value = |row| row.wave_ratio * row.degree as f64;

    lab.about("Lemma E.3");
    let over_constant = |ratio: Value| {
        rows.in_each_case(|rows| {
            Estimate::relative(rows.largest(|row| ratio(row)) / (dim(rows) * 0.5f64.exp()), 1e-8)
        })
    };
    let statement = "the largest remainder / (the bound × the proof's constant d√e)";
    lab.paper("e3", format!("in every dimension, {statement}"), over_constant(|row| row.wave_ratio))
        .at_most(1.0)
        .stand_in("a remainder T times as large", over_constant(with_factorial));
    lab.control(
        "e3-high-frequency",
        format!("for |k| up to 1/√d, {statement}"),
        over_constant(|row| row.wave_control),
    )
    .at_most(1.0);
    let last = |ratio: Value| {
        rows.in_each_case(|rows| Estimate::relative(ratio(&rows[rows.len() - 1]) * dim(rows), 1e-8))
    };
    lab.sharper(
        "e3-sharp",
        "in every dimension, d × remainder / bound at the highest degree",
        last(|row| row.wave_ratio),
    )
    .near(1.0, 0.01)
    .stand_in("a remainder T times as large", last(with_factorial));
    lab.summary(format!(
        "The bound is sharp in T: at the highest degree, the remainder is {}/d times it.",
        last(|row| row.wave_ratio).span(3)
    ));

    lab.about("Lemma E.4");
    let late = |rows: &Rows<Case, Ratios>, ratio: Value| {
        rows[rows.len() / 2..].iter().map(|row| (row.degree as f64, ratio(row).ln())).collect_vec()
    };
    let growth = |ratio: Value| rows.in_each_case(|rows| Estimate::within(slope(late(rows, ratio)), 1e-6));
    let base = |ratio: Value| {
        rows.in_each_case(|rows| {
            Estimate::within(Fit::new(late(rows, ratio), |t| [1.0, t, t.ln()]).coefficients[1].exp(), 1e-6)
        })
    };
    let (rival, slower): (_, Value) =
        ("a remainder (7/4)^T times as large", |row| row.tanh_ratio * 1.75f64.powi(row.degree as i32));
    let statement = "the slope of ln(remainder / bound) in T";
    lab.paper("e4", format!("in every dimension, {statement}"), growth(|row| row.tanh_ratio))
        .at_most(0.0)
        .stand_in(rival, growth(slower));
    lab.control("e4-nearer-poles", format!("for tanh(2z), {statement}"), growth(|row| row.tanh_control))
        .at_most(0.0);
    lab.sharper(
        "e4-poles",
        "the factor by which remainder / bound falls with each degree, against the 16/(7π) of the poles",
        base(|row| row.tanh_ratio),
    )
    .near(16.0 / (7.0 * PI), 0.02)
    .stand_in("the bound itself", base(|_| 1.0));
    lab.summary(format!(
        "The remainder falls faster than the bound, by a factor of {} for each degree.",
        base(|row| row.tanh_ratio).span(2)
    ));

    let panel = |title: &str, ratio: Value| {
        let panel = Panel::new(title, Axis::linear("degree $T$"), Axis::log("remainder / bound"));
        let line = |(colour, rows): (usize, &Rows<Case, Ratios>)| {
            Series::line(
                format!("$d = {}$", dim(rows)),
                rows.iter().map(|row| (row.degree as f64, ratio(row))),
            )
            .colour(colour)
        };
        rows.by_case().iter().enumerate().map(line).fold(panel, Panel::series)
    };
    let from_poles = |degree: f64| degree * degree * (16.0 / (7.0 * PI)).powf(degree);
    let poles = late(&rows.by_case()[0], |row| row.tanh_ratio).into_iter().map(|(t, _)| (t, from_poles(t)));
    let constant = |(colour, rows): (usize, &Rows<Case, Ratios>)| {
        Series::bound(r"$d\sqrt{e}$", rows.iter().map(|row| (row.degree as f64, dim(rows) * 0.5f64.exp())))
            .colour(colour)
    };
    [
        rows.by_case()
            .iter()
            .enumerate()
            .map(constant)
            .fold(panel("E.3: a wave", |row| row.wave_ratio), Panel::series),
        panel("E.4: a tanh", |row| row.tanh_ratio)
            .series(Series::law(r"$T^2 (16/7\pi)^T$, from the poles", poles)),
    ]
}
