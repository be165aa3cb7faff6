//! Lemma 3.6: smoothness in space gives decay of the Fourier transform.
//!
//! **Statement.** A function of the Gevrey class s > 1 has an extension whose transform, times
//! exp(κ|w|^(1/s)), is square integrable for some κ > 0 (i). For a function that is analytic and square
//! integrable in the strip of half width ρ, the same holds with exp(κ|w|) for every κ < ρ (ii).
//!
//! **Set-up.** These are examples in d = 1, not a test of every function. The Gevrey ones are the bumps
//! exp(−(2 − 2x)⁻ᵏ − (2 + 2x)⁻ᵏ), with s = 1 + 1/k, whose rate a saddle point gives. The analytic ones have
//! their nearest poles at ±iρ. Each transform is followed down to 1e-12. The weighted norm converges if
//! the last quarter of that range adds less to it than the quarter before.

use std::f64::consts::{FRAC_PI_2, LN_10};

use anyhow::{Result, ensure};
use rflab_features::decay::Tail;
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Table};
use serde::{Deserialize, Serialize};

use super::range;

rflab_lab::experiment!(old "rfm-lemma-3-6", "lemma_3_6");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    gevrey_orders: Vec<f64>,
    strips: Vec<f64>,
    points: usize,
}

#[derive(Clone, Copy, Serialize)]
enum Example {
    Bump {
        s: f64,
    },
    Sech {
        rho: f64,
    },
    Poles {
        rho: f64,
    },
    /// Three continuous derivatives and no more, held against the weight of s = 2.
    Spline,
}

impl Example {
    fn label(self) -> String {
        match self {
            Self::Bump { s } => format!("bump, s = {s}"),
            Self::Sech { rho } => format!("sech(πx/2ρ), ρ = {rho}"),
            Self::Poles { rho } => format!("exp(−x²)/(ρ² + x²), ρ = {rho}"),
            Self::Spline => "control: (1 − x²)⁴".into(),
        }
    }

    fn value(self, x: f64) -> f64 {
        match self {
            Self::Bump { .. } | Self::Spline if x.abs() >= 1.0 => 0.0,
            Self::Bump { s } => {
                (-[2.0 - 2.0 * x, 2.0 + 2.0 * x].iter().map(|gap| gap.powf(1.0 / (1.0 - s))).sum::<f64>())
                    .exp()
            }
            Self::Spline => (1.0 - x * x).powi(4),
            Self::Sech { rho } => (FRAC_PI_2 * x / rho).cosh().recip(),
            Self::Poles { rho } => (-x * x).exp() / (rho * rho + x * x),
        }
    }

    /// The a and c of the decay exp(−c wᵃ).
    fn law(self) -> (f64, f64) {
        match self {
            Self::Spline => Self::Bump { s: 2.0 }.law(),
            Self::Bump { s } => {
                let k = 1.0 / (s - 1.0);
                (1.0 / s, s * (k / k.exp2()).powf(1.0 / (k + 1.0)) * (FRAC_PI_2 / s).cos())
            }
            Self::Sech { rho } | Self::Poles { rho } => (1.0, rho),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Record {
    exponent: f64,
    rate: f64,
    /// With κ at 0.9 and at 1.2 times the predicted rate.
    growths: [f64; 2],
    envelope: Vec<(f64, f64)>,
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let &Settings { ref gevrey_orders, ref strips, points } = settings;
    ensure!(
        gevrey_orders.iter().all(|s| (1.2..=3.0).contains(s)),
        "`gevrey_orders` must lie between 1.2 and 3"
    );
    ensure!(strips.iter().all(|rho| (0.1..=2.0).contains(rho)), "`strips` must lie between 0.1 and 2");
    let mut examples: Vec<Example> = gevrey_orders.iter().map(|&s| Example::Bump { s }).collect();
    examples.push(Example::Spline);
    examples.extend(strips.iter().flat_map(|&rho| [Example::Sech { rho }, Example::Poles { rho }]));
    let records = lab.each("transforms", &examples, |&example| {
        let (a, c) = example.law();
        let tail = Tail::of_transform(|x| example.value(x), if a < 1.0 { 16.0 } else { 64.0 }, points)?;
        let (decay, envelope) = (tail.decay(if a < 1.0 { 0.05 } else { 0.5 }), tail.envelope());
        let envelope =
            envelope.iter().step_by(envelope.len().div_ceil(100)).map(|&(w, ln)| (w, ln / LN_10)).collect();
        Ok(Record {
            exponent: decay.exponent,
            rate: decay.rate,
            growths: [0.9, 1.2].map(|share| tail.growth(share * c, a)[0]),
            envelope,
        })
    });
    let rows: Vec<(Example, Record)> = examples.into_iter().zip(records.flat()?).collect();
    let (gevrey, analytic) = rows.split_at(gevrey_orders.len() + 1);
    let (spline, bumps) = (&gevrey[gevrey.len() - 1..], &gevrey[..gevrey.len() - 1]);

    let growth = |rows: &[(Example, Record)], k: usize| range(rows.iter().map(|row| row.1.growths[k]));
    let fitted = |pick: fn(&(Example, Record)) -> f64| range(bumps.iter().chain(analytic).map(pick));
    let panel = |title: &str, x: &str, rows: &[(Example, Record)]| {
        let panel = rows.iter().fold(
            Panel::new(title, Axis::linear(x), Axis::log10("|transform|")),
            |panel, (example, record)| {
                let (a, c) = example.law();
                panel.series(Series::line(
                    example.label(),
                    record.envelope.iter().map(|&(w, size)| (c * w.powf(a), size)),
                ))
            },
        );
        panel.series(Series::law("slope of exp(−x)", [0.0, 26.0].map(|x| (x, -x / LN_10))))
    };
    let what = "log₁₀ of the weighted norm's growth over the last quarter";
    let three = Accuracy::Decimals(3);
    Ok(Findings::new()
        .claim(
            Claim::paper(
                "gevrey",
                format!("(i): {what}, for κ at 0.9 of each bump's rate"),
                growth(bumps, 0),
            )
            .at_most(0.0),
        )
        .claim(
            Claim::paper("analytic", format!("(ii): {what}, for κ = 0.9ρ"), growth(analytic, 0)).at_most(0.0),
        )
        .claim(
            Claim::sharper(
                "exponents",
                "the fitted power of w in the exponent, less 1/s",
                fitted(|row| row.1.exponent - row.0.law().0),
            )
            .near(0.0, 0.02),
        )
        .claim(
            Claim::sharper(
                "rates",
                "the fitted rate over that of the saddle point or the pole",
                fitted(|row| row.1.rate / row.0.law().1),
            )
            .near(1.0, 0.05),
        )
        .claim(
            Claim::control(
                "finite-smoothness",
                format!("{what}, for a function with three derivatives"),
                growth(spline, 0),
            )
            .at_most(0.0),
        )
        .claim(
            Claim::control("beyond-the-strip", format!("{what}, for κ = 1.2ρ"), growth(analytic, 1))
                .at_most(0.0),
        )
        .table(
            Table::of(
                "decay",
                "One row for each example, with the fit of exp(−c w^a) w^(−g) to its transform.",
                &rows,
            )
            .exact("example", "the function", |row| row.0.label())
            .number("predicted_exponent", "the a of its class", three, |row| row.0.law().0)
            .number("exponent", "the fitted a", Accuracy::Decimals(2), |row| row.1.exponent)
            .number("predicted_rate", "the c of its saddle point or pole", three, |row| row.0.law().1)
            .number("rate", "the fitted c", Accuracy::Decimals(2), |row| row.1.rate)
            .number("growth", &format!("{what}, for κ = 0.9c"), three, |row| row.1.growths[0])
            .number("growth_beyond", "the same for κ = 1.2c", three, |row| row.1.growths[1]),
        )
        .figure(
            "The envelope of each transform against its predicted exponent. A function of finite smoothness \
             bends away.",
            Figure::new("RFM Lemma 3.6")
                .panel(panel("(i) Gevrey functions", "x = c w^(1/s)", gevrey))
                .panel(panel("(ii) Analytic functions", "x = ρ w", analytic)),
        ))
}
