//! Proposition B.2: the effective dimension of the four measures.
//!
//! **Statement.** The effective dimension d(λ; θ, γ) is at most M, for large M, at λ = c exp(−P(M)).
//! For a Sobolev measure P = (2s(1 − θ)/d) ln M. For the density exp(−2κ|w|ᵃ) with a ≤ 1, P is the rate
//! (B.2) times M^(a/d). For a > 1 and for a uniform measure, P = (1 − θ) κ̄ d A ln A, where A is a fixed
//! multiple of M^(1/d), and κ̄ is below 2 − 2/a or 2.
//!
//! **Set-up.** Nothing is random. Solve d(λ) = M on the whole spectrum, and let E(M) = −ln λ. The
//! factor c is not given, so only growth can be tested: between each two sizes, ΔP/ΔE must be at most 1,
//! with every rate at its supremum. The control keeps the P of the first Sobolev measure, and takes E from
//! one with a heavier tail.

use anyhow::Context;
use rflab_core::Threads;
use rflab_lab::prelude::*;
use rflab_spectra::constants::{stretched_rate, upsilon_exponent};
use rflab_spectra::{Kernel, Measure};

experiment!("rfm-proposition-b-2", "proposition_b_2");

const CASES: [&str; 4] = ["Sobolev", "exponential, $a ≤ 1$", "exponential, $a > 1$", "uniform"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    cases: Vec<Case>,
}

#[derive(Clone, Record, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The measure and the cube.
    kernel: Kernel,
    /// θ.
    theta: f64,
    /// γ.
    gamma: f64,
    #[column(skip)]
    sizes: Vec<f64>,
}

/// One kernel at one effective dimension.
#[derive(Record, Serialize, Deserialize)]
struct Exponent {
    /// The case of the proposition.
    #[column(name = "case")]
    number: usize,
    /// The effective dimension M.
    m: f64,
    /// P(M), with the rates at their supremum.
    #[column(digits = 12)]
    paper_exponent: f64,
    /// E(M) = −ln λ, where d(λ) = M.
    #[column(decimals = 2)]
    measured_exponent: f64,
    /// An estimate of the error of E(M).
    #[column(decimals = 2)]
    error: f64,
}

impl Case {
    /// The proposition's case, and its exponent P(M).
    fn paper(&self, m: f64) -> (usize, f64) {
        let Self { kernel, theta, gamma, .. } = *self;
        let (dim, d) = (kernel.dim(), kernel.dim() as f64);
        match kernel.measure() {
            Measure::Sobolev { s } => (1, 2.0 * s * (1.0 - theta) / d * (m / kernel.trace()).ln()),
            Measure::Exponential { kappa, a: a @ ..=1.0 } => {
                (2, stretched_rate(dim, a.recip(), kappa, kernel.radius(), theta) * m.powf(a / d))
            }
            Measure::Exponential { a, .. } => (3, upsilon_exponent(dim, 2.0 - 2.0 / a, theta, gamma, m)),
            Measure::Uniform { .. } => (4, upsilon_exponent(dim, 2.0, theta, gamma, m)),
        }
    }

    /// E at each size, beside the P of `assumed`.
    fn exponents(&self, assumed: &Self) -> Result<Vec<Exponent>> {
        let Self { kernel, theta, gamma, sizes } = self;
        let found = kernel.penalties_for_dimensions(sizes, (*theta, *gamma), 4, Threads::One)?;
        ensure!(
            found.iter().all(|lambda| lambda.digits() > 0),
            "no digit of λ can be confirmed for: {kernel}"
        );
        let row = |(&m, lambda): (&f64, &rflab_spectra::Confirmed)| {
            let (number, paper_exponent) = assumed.paper(m);
            Exponent { number, m, paper_exponent, measured_exponent: -lambda.value.ln(), error: lambda.error }
        };
        Ok(sizes.iter().zip(&found).map(row).collect())
    }

    /// A Sobolev case with s a quarter of the way down to d/2γ, where the dimension becomes infinite.
    fn with_heavier_tail(&self) -> Option<Self> {
        let (Measure::Sobolev { s }, dim) = (self.kernel.measure(), self.kernel.dim()) else { return None };
        let s = 0.75 * s + 0.25 * dim as f64 / (2.0 * self.gamma);
        Some(Self {
            kernel: Kernel::new(Measure::Sobolev { s }, dim, self.kernel.radius()).ok()?,
            ..self.clone()
        })
    }
}

/// ΔP/ΔE between each two sizes of one case, with the larger size.
fn growth(rows: &Rows<Case, Exponent>) -> impl Iterator<Item = (f64, Estimate)> {
    rows.iter().tuple_windows().map(|(from, to)| {
        let measured = Estimate::within(to.measured_exponent - from.measured_exponent, from.error + to.error);
        (to.m, measured.map(|growth| (to.paper_exponent - from.paper_exponent) / growth))
    })
}

fn panel(title: &str, rows: &Rows<Case, Exponent>) -> Panel {
    let title = format!("{title}; $d = {}$", rows.case().kernel.dim());
    let empty = Panel::new(title, Axis::log("$M$"), Axis::linear("$ΔP/ΔE$"));
    rows.by_case().iter().fold(empty, |panel, rows| {
        let Case { kernel, theta, .. } = rows.case();
        let label = format!("{}, $θ = {theta}$", super::density_label(kernel.measure()));
        panel.series(Series::dots(label, growth(rows).map(|(m, ratio)| (m, ratio.value))))
    })
}

fn run(Settings { cases }: &Settings, lab: &mut Lab) -> Result<()> {
    for Case { theta, gamma, sizes, .. } in cases {
        ensure!(sizes.len() > 1 && sizes.is_sorted_by(|a, b| a < b), "`sizes` needs two or more that ascend");
        ensure!(theta + gamma <= 1.0, "the proposition needs γ ≤ 1 − θ");
    }
    let (sobolev, heavier) = (cases.iter().find_map(|case| Some((case, case.with_heavier_tail()?))))
        .context("`cases` needs a Sobolev kernel")?;
    let rows = lab.each("exponents", cases.iter().cloned(), |case| case.exponents(case))?;
    let control = lab.each("control", [heavier], |case| case.exponents(sobolev))?;

    let ratios = |rows: &Rows<Case, Exponent>| -> Measured {
        rows.by_case().iter().flat_map(growth).map(|(_, ratio)| ratio).collect()
    };
    let (mut plots, mut reached) = (Vec::new(), Vec::new());
    for (number, name) in (1..).zip(CASES) {
        let own = rows.filter(|row| row.number == number);
        if own.is_empty() {
            continue;
        }
        lab.paper(
            format!("case-{number}"),
            format!("case {number}: ΔP/ΔE between each two sizes"),
            ratios(&own),
        )
        .at_most(1.0)
        .bound();
        reached.push(format!("{:.0}% in case {number}", 100.0 * ratios(&own).hull().high));

        let by_dimension = own.group_by(|row| row.case.kernel.dim());
        plots.extend(by_dimension.iter().map(|rows| panel(&format!("({number}) {name}"), rows)));
    }
    lab.control("heavier-tail", "case 1: the same with E from a smaller s than P assumes", ratios(&control))
        .at_most(1.0);
    lab.summary(format!("Its exponent has at most this part of the true growth: {}.", reached.join(", ")));
    let caption =
        "The growth of the proposition's exponent P, over that of the measured one E. It must be at most 1.";
    lab.figure(caption, panels(plots).columns(4));
    Ok(())
}
