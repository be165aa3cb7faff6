//! Proposition 3.7: four descriptions of a Gelfand–Shilov class.
//!
//! **Statement.** For s > 1 and q = s/(s − 1), these are equivalent: (i) sup |x^μ f^(ν)| is at most
//! C h^(μ+ν) (μ!)^(1/q) (ν!)^(1/s); (ii) exp(a|x|^q) f and exp(κ|w|ˢ) times its transform are square
//! integrable; (iii) |f^(ν)| is at most C A^ν (ν!)^(1/s) exp(−a|x|^q); (iv) the functions of (ii)
//! are bounded.
//!
//! **Set-up.** These are examples in d = 1, not a proof of equivalence. Each f = exp(−x^q) is held against
//! the class of each q, with constants that leave a margin around those of that class's own example.
//! A description holds if its weighted quantity falls at the end of the range of x, w or ν. All four
//! must hold for the function's own class, and all four must fail for every other.

use std::f64::consts::{FRAC_PI_2, LN_10};

use anyhow::{Result, ensure};
use libm::lgamma;
use rflab_core::statistics::{Fit, largest};
use rflab_features::decay::{Tail, ln_derivatives};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table};
use serde::{Deserialize, Serialize};

use super::range;

rflab_lab::experiment!(old "rfm-proposition-3-7", "proposition_3_7");

/// The spatial rate a of every description.
const SPATIAL_RATE: f64 = 0.25;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    powers: Vec<usize>,
    order: usize,
    points: usize,
}

/// The s and c of the decay exp(−c wˢ) of the transform of exp(−x^q), from its saddle point.
fn saddle(q: f64) -> (f64, f64) {
    let s = q / (q - 1.0);
    (s, (q - 1.0) * q.powf(-s) * (FRAC_PI_2 / (q - 1.0)).sin())
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// For each class, log₁₀ of the growth in each description.
    growths: Vec<[f64; 4]>,
    exponent: f64,
    rate: f64,
    /// The fitted power of ν! in sup |f^(ν)|.
    factorial_power: f64,
    envelope: Vec<(f64, f64)>,
    suprema: Vec<f64>,
}

fn measure(power: usize, settings: &Settings) -> Result<Record> {
    let (q, order) = (power as f64, settings.order);
    let transform = Tail::of_transform(|x| (-x.powi(power as i32)).exp(), 256.0, 1 << 16)?;
    // The grid reaches past the peak of every x^μ f^(ν).
    let reach = (4.0 * order as f64).powf(q.recip());
    let grid: Vec<f64> = (1..=settings.points).map(|i| reach * i as f64 / settings.points as f64).collect();
    let derivatives: Vec<Vec<f64>> = grid.iter().map(|&x| ln_derivatives(power, x, order)).collect();
    let values = Tail(grid.iter().zip(&derivatives).map(|(&x, ln)| (x, ln[0])).collect());
    let supremum = |nu: usize, weight: &dyn Fn(f64) -> f64| {
        largest(grid.iter().zip(&derivatives).map(|(&x, ln)| ln[nu] + weight(x)))
    };
    let ln_factorial = |n: usize| lgamma(n as f64 + 1.0);

    let against = |&class: &usize| {
        let (q, (s, c)) = (class as f64, saddle(class as f64));
        // One constant h in (i) is as good as one for each index, and two leave less slack.
        let (ln_moment, ln_derivative) = (-(q * SPATIAL_RATE).ln() / q, 1.25_f64.ln() - (c * s).ln() / s);
        let allowed = |mu: usize, nu: usize| {
            mu as f64 * ln_moment + ln_factorial(mu) / q + nu as f64 * ln_derivative + ln_factorial(nu) / s
        };
        let mixed = |n: usize| {
            let term = |mu: usize| supremum(n - mu, &|x| mu as f64 * x.ln()) - allowed(mu, n - mu);
            largest((0..=4).map(|quarters| term(quarters * n / 4)))
        };
        let weighted = |n: usize| supremum(n, &|x| SPATIAL_RATE * x.powf(q)) - allowed(0, n);
        let growth = |term: &dyn Fn(usize) -> f64| (term(order) - term(3 * order / 4)) / LN_10;
        let (space, frequency) = (values.growth(SPATIAL_RATE, q), transform.growth(0.9 * c, s));
        // Description (iii) includes ν = 0, which is the spatial half of (iv).
        [
            growth(&mixed),
            space[0].max(frequency[0]),
            growth(&weighted).max(space[1]),
            space[1].max(frequency[1]),
        ]
    };
    let suprema: Vec<f64> = (0..=order).map(|nu| supremum(nu, &|_| 0.0)).collect();
    let late = (order / 6..=order).map(|nu| (nu as f64, suprema[nu]));
    let (decay, envelope) = (transform.decay(0.2), transform.envelope());
    Ok(Record {
        growths: settings.powers.iter().map(against).collect(),
        exponent: decay.exponent,
        rate: decay.rate,
        factorial_power: Fit::new(late, |n| [lgamma(n + 1.0), n, n.ln(), 1.0]).coefficients[0],
        envelope: envelope.iter().copied().step_by(envelope.len().div_ceil(24)).collect(),
        suprema,
    })
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let powers = &settings.powers;
    let even = powers.iter().all(|&q| q.is_multiple_of(2) && (2..=6).contains(&q));
    ensure!(
        even && powers.len() > 1 && powers.is_sorted_by(|a, b| a < b),
        "`powers` needs two or more of 2, 4 and 6, ascending"
    );
    ensure!((80..=240).contains(&settings.order), "`order` must lie between 80 and 240");
    ensure!(settings.points >= 1000, "`points` must be at least 1000");
    let records = lab.each("examples", powers, |&power| measure(power, settings)).flat()?;
    let examples: Vec<(f64, &Record)> = powers.iter().map(|&q| q as f64).zip(&records).collect();
    let rows: Vec<_> = examples
        .iter()
        .flat_map(|(q, record)| {
            powers.iter().zip(&record.growths).map(move |(&class, growths)| (*q, class as f64, growths))
        })
        .collect();

    let mut findings = Findings::new();
    let mut table = Table::of(
        "descriptions",
        "One row for each function and class; a description holds where its growth is negative.",
        &rows,
    )
    .exact("power", "the q of the function exp(−x^q)", |row| row.0)
    .exact("class_power", "the q of the class", |row| row.1);
    for (k, name) in ["i", "ii", "iii", "iv"].into_iter().enumerate() {
        let growth = |own: bool| range(rows.iter().filter(|row| (row.0 == row.1) == own).map(|row| row.2[k]));
        let what =
            format!("({name}): log₁₀ of the weighted quantity's growth over the last quarter of its range");
        findings = findings
            .claim(
                Claim::paper(name, format!("{what}, in the function's own class"), growth(true)).at_most(0.0),
            )
            .claim(
                Claim::control(
                    format!("{name}-other"),
                    format!("{what}, in the other classes"),
                    growth(false),
                )
                .at_most(0.0),
            );
        table = table.number(&format!("growth_{name}"), &what, Accuracy::Digits(3), |row| row.2[k]);
    }
    let mut transforms =
        Panel::new("The transform of exp(−x^q)", Axis::linear("frequency w"), Axis::log10("envelope"));
    let mut derivatives = Panel::new("Its derivatives", Axis::linear("order ν"), Axis::log10("sup |f^(ν)|"));
    for (k, &(q, record)) in examples.iter().enumerate() {
        let ((s, c), label, last) = (saddle(q), format!("q = {q}"), record.suprema.len() - 1);
        let through = |points: Vec<(f64, f64)>, end: f64| {
            let shift = end - points[points.len() - 1].1;
            Series::law("", points.into_iter().map(move |(t, ln)| (t, (ln + shift) / LN_10))).colour(k)
        };
        let decay =
            record.envelope.iter().map(|&(w, _)| (w, -c * w.powf(s) - (1.0 - s / 2.0) * w.ln())).collect();
        transforms = transforms
            .series(Series::scatter(&label, record.envelope.iter().map(|&(w, ln)| (w, ln / LN_10))))
            .series(through(decay, record.envelope[record.envelope.len() - 1].1));
        let growth =
            (0..=last).map(|n| n as f64).map(|n| (n, (lgamma(n + 1.0) - n * (c * s).ln()) / s)).collect();
        let suprema = record.suprema.iter().enumerate().step_by(6).map(|(n, ln)| (n as f64, ln / LN_10));
        derivatives =
            derivatives.series(Series::scatter(label, suprema)).series(through(growth, record.suprema[last]));
    }
    let over = |pick: fn((f64, f64), &Record) -> f64| {
        range(examples.iter().map(|(q, record)| pick(saddle(*q), record)))
    };
    let [transforms, derivatives] =
        [transforms, derivatives].map(|panel| panel.series(Series::law("the law of s = q/(q − 1)", [])));
    let three = Accuracy::Decimals(3);
    Ok(findings
        .claim(
            Claim::sharper(
                "exponent",
                "the fitted power of w in the transform's exponent, less s",
                over(|(s, _), record| record.exponent - s),
            )
            .near(0.0, 0.02),
        )
        .claim(
            Claim::sharper(
                "rate",
                "the fitted rate over that of the saddle point",
                over(|(_, c), record| record.rate / c),
            )
            .near(1.0, 0.05),
        )
        .claim(
            Claim::sharper(
                "factorial",
                "the fitted power of ν! in the derivatives, less 1/s",
                over(|(s, _), record| record.factorial_power - 1.0 / s),
            )
            .near(0.0, 0.02),
        )
        .table(table)
        .table(
            Table::of("fits", "One row for each function exp(−x^q).", &examples)
                .exact("power", "q", |row| row.0)
                .number("exponent", "the fitted s in exp(−c w^s)", three, |row| row.1.exponent)
                .number("rate", "the fitted c", three, |row| row.1.rate)
                .number("factorial_power", "the fitted power of ν! in sup |f^(ν)|", three, |row| {
                    row.1.factorial_power
                }),
        )
        .figure(
            "The faster a function decays, the more slowly its transform does, and the faster its \
             derivatives grow.",
            Figure::new("RFM Proposition 3.7").panel(transforms).panel(derivatives),
        ))
}
