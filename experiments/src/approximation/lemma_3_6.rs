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

use rflab_features::decay::Tail;
use rflab_lab::prelude::*;

experiment!("rfm-lemma-3-6", "lemma_3_6");

/// The weights' κ, over the predicted rate: inside the lemma's range, and beyond it.
const INSIDE: f64 = 0.9;
const BEYOND: f64 = 1.2;
/// The rival decay, which is that of a function with three continuous derivatives.
const RIVAL: &str = "the decay w^(−5)";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    gevrey_orders: Vec<f64>,
    strips: Vec<f64>,
    points: usize,
}

#[derive(Clone, Copy)]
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
    /// In a figure's markup.
    fn label(self) -> String {
        match self {
            Self::Bump { s } => format!("bump, $s = {s}$"),
            Self::Sech { rho } => format!(r"$\sech(πx/2ρ)$, $ρ = {rho}$"),
            Self::Poles { rho } => format!(r"$\exp(-x^2)/(ρ^2 + x^2)$, $ρ = {rho}$"),
            Self::Spline => "control: $(1 - x^2)^4$".into(),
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

#[derive(Record)]
struct Case {
    /// The function.
    #[column(name = "example")]
    name: String,
    /// The a of its class.
    #[column(decimals = 3)]
    predicted_exponent: f64,
    /// The c of its saddle point or pole.
    #[column(decimals = 3)]
    predicted_rate: f64,
    #[column(skip)]
    example: Example,
}

/// One row for each example, with the fit of exp(−c wᵃ) w^(−g) to its transform.
#[derive(Record, Serialize, Deserialize)]
struct Transform {
    #[column(flatten)]
    decay: Decay,
    /// The same growth for κ = 1.2c.
    #[column(decimals = 3)]
    growth_beyond: f64,
    /// The same statistics for the rival decay, on the same frequencies.
    #[column(skip)]
    rival: Decay,
    #[column(skip)]
    envelope: Vec<(f64, f64)>,
}

#[derive(Record, Serialize, Deserialize)]
struct Decay {
    /// The fitted a.
    #[column(decimals = 2)]
    exponent: f64,
    /// The fitted c.
    #[column(decimals = 2)]
    rate: f64,
    /// The decimal logarithm of the weighted norm's growth over the last quarter, for κ = 0.9c.
    #[column(decimals = 3)]
    growth: f64,
}

fn measure(example: Example, points: usize) -> Result<[Transform; 1]> {
    let (a, c) = example.law();
    let tail = Tail::of_transform(|x| example.value(x), if a < 1.0 { 16.0 } else { 64.0 }, points)?;
    let decay = |tail: &Tail| {
        let fit = tail.decay(if a < 1.0 { 0.05 } else { 0.5 });
        Decay { exponent: fit.exponent, rate: fit.rate, growth: tail.growth(INSIDE * c, a)[0] }
    };
    let envelope = tail.envelope();
    Ok([Transform {
        decay: decay(&tail),
        growth_beyond: tail.growth(BEYOND * c, a)[0],
        rival: decay(&Tail(envelope.iter().map(|&(w, _)| (w, -5.0 * w.ln())).collect())),
        envelope: envelope.iter().step_by(envelope.len().div_ceil(100)).copied().collect(),
    }])
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let &Settings { ref gevrey_orders, ref strips, points } = settings;
    ensure!(
        gevrey_orders.iter().all(|s| (1.2..=3.0).contains(s)),
        "`gevrey_orders` must lie between 1.2 and 3"
    );
    ensure!(strips.iter().all(|rho| (0.1..=2.0).contains(rho)), "`strips` must lie between 0.1 and 2");
    let examples = (gevrey_orders.iter().map(|&s| Example::Bump { s }).chain([Example::Spline]))
        .chain(strips.iter().flat_map(|&rho| [Example::Sech { rho }, Example::Poles { rho }]));
    let cases = examples.map(|example| {
        let (name, (predicted_exponent, predicted_rate)) =
            (example.label().replace(['$', '\\'], ""), example.law());
        Case { name, predicted_exponent, predicted_rate, example }
    });
    let rows = lab.each("decay", cases, |case| measure(case.example, points))?;
    let is_spline = |row: &Row<Case, Transform>| matches!(row.case.example, Example::Spline);
    let (smooth, analytic) =
        (rows.filter(|row| !is_spline(row)), rows.filter(|row| row.case.predicted_exponent == 1.0));
    let bumps = smooth.filter(|row| row.case.predicted_exponent < 1.0);

    let what = "log₁₀ of the weighted norm's growth over the last quarter";
    for (name, statement, rows) in [
        ("gevrey", format!("(i): {what}, for κ at 0.9 of each bump's rate"), &bumps),
        ("analytic", format!("(ii): {what}, for κ = 0.9ρ"), &analytic),
    ] {
        lab.paper(name, statement, rows.every(|row| row.decay.growth))
            .at_most(0.0)
            .stand_in(RIVAL, rows.every(|row| row.rival.growth));
    }
    let exponents = smooth.every(|row| row.decay.exponent - row.case.predicted_exponent);
    lab.sharper("exponents", "the fitted power of w in the exponent, less 1/s", exponents)
        .near(0.0, 0.02)
        .stand_in(RIVAL, smooth.every(|row| row.rival.exponent - row.case.predicted_exponent));
    let rates = smooth.every(|row| row.decay.rate / row.case.predicted_rate);
    lab.sharper("rates", "the fitted rate over that of the saddle point or the pole", &rates)
        .near(1.0, 0.05)
        .stand_in(RIVAL, smooth.every(|row| row.rival.rate / row.case.predicted_rate));
    let spline = rows.filter(is_spline).every(|row| row.decay.growth);
    lab.control("finite-smoothness", format!("{what}, for a function with three derivatives"), spline)
        .at_most(0.0);
    let beyond = Estimate::exact(analytic.smallest(|row| row.growth_beyond));
    lab.control("beyond-the-strip", format!("{what}, for κ = 1.2ρ, at its least"), beyond).at_most(0.0);
    lab.summary(format!(
        "On {} examples in d = 1 the transform decays as stated, at {} times the rate of its saddle point or pole.",
        smooth.len(),
        rates.span(3)
    ));

    let panel = |title: &str, x: &str, rows: &Rows<Case, Transform>| {
        let axes = Panel::new(title, Axis::linear(x), Axis::log10(r"envelope of $|\hat{u}(w)|$"));
        rows.iter().fold(axes, |panel, row| {
            let (a, c) = row.case.example.law();
            let points = row.envelope.iter().map(|&(w, ln)| (c * w.powf(a), ln / LN_10));
            panel.series(Series::line(row.case.example.label(), points))
        })
    };
    let gevrey = rows.filter(|row| row.case.predicted_exponent < 1.0);
    lab.figure(
        "Each transform on the axes where its predicted decay is a straight line of the slope shown. A function of finite \
         smoothness bends away.",
        panels([
            panel("(i) Gevrey functions", "$c w^{1/s}$", &gevrey).series(Series::slope(r"$\exp(-c w^{1/s})$", -1.0)),
            panel("(ii) Analytic functions", "$ρ w$", &analytic).series(Series::slope(r"$\exp(-ρ w)$", -1.0)),
        ]),
    );
    Ok(())
}
