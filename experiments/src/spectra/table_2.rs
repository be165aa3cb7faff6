//! Table 2: the admissible rates of Theorem 3.2, beside the best possible.
//!
//! **Statement.** In cases 2 to 4 of Theorem 3.2 the penalty may fall like exp(−a_λ g(M)), the error then
//! falls like exp(−a_e g(M)), and the coefficients grow at most like exp(a_c g(M)). Here g is M^(1/(sd)) in
//! case 2, and M^(1/d) ln M in cases 3 and 4. The table gives one explicit choice of the three constants,
//! and does not call it sharp.
//!
//! **Set-up.** Nothing is random, and no feature is drawn: this is what the spectra allow. The ball of
//! targets is the unit ball of the kernel with the target's decay κ, so the best space of dimension M has the
//! error √λ_(M+1), the Kolmogorov width. The penalty with effective dimension M falls like λ_M^(1−θ) for the
//! measure's κ̄, with θ = σ/2 and σ = κ/κ̄. At that penalty the ridge's coefficients are at most
//! max λⱼ^((1+σ)/2)/(λⱼ + λ_M). The three rates are slopes against g(M), over the later half of the
//! eigenvalues. They belong to these sizes. The limit of the first follows from Widom's laws where they give
//! it, and in d = 1 a fit with his next terms is held to it. The control takes a Sobolev ball for the class.

use anyhow::bail;
use rflab_core::Wide;
use rflab_core::statistics::{largest, slope};
use rflab_lab::prelude::*;
use rflab_spectra::constants::{Rates, stretched_rate, upsilon_factor};
use rflab_spectra::laws::DecayLaw;
use rflab_spectra::{Kernel, Measure};

experiment!("rfm-table-2", "table_2");

/// The control's class: the unit ball of H¹ on the line.
const CONTROL: Measure = Measure::Sobolev { s: 1.0 };

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    band: f64,
    rows: Vec<Case>,
}

#[derive(Clone, Copy, Record, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    /// The case of the theorem.
    pub case: u8,
    /// The dimension d.
    pub dim: usize,
    /// The s of the case.
    pub s: Option<f64>,
    /// The decay κ of the target.
    pub kappa: Option<f64>,
    /// The decay κ̄ of the measure.
    pub kappa_bar: Option<f64>,
    /// The half width R of the cube; cases 3 and 4 are measured at 1.
    pub radius: Option<f64>,
    /// The number of eigenvalues behind the slopes.
    pub count: usize,
}

/// One case of Theorem 3.2, at one choice of its parameters. Results of format 1 lack the optional columns.
#[derive(Record, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// The band S at which case 4 is measured.
    pub band: Option<f64>,
    /// σ = κ/κ̄.
    pub sigma: Option<f64>,
    /// The paper's b₂ or b₃.
    #[column(digits = 14)]
    pub b: Option<f64>,
    /// The admissible rate of the penalty.
    #[column(digits = 14)]
    pub a_lambda: f64,
    /// The admissible rate of the error.
    #[column(digits = 14)]
    pub a_e: f64,
    /// The admissible rate of the coefficients.
    #[column(digits = 14)]
    pub a_c: f64,
    /// The limit of the width's rate by Widom's laws, where they give it.
    #[column(digits = 12)]
    pub limit_a_e: Option<f64>,
    /// The slope of the width of the class, at these sizes.
    #[column(digits = 4)]
    pub measured_a_e: f64,
    /// The slope of the penalty with effective dimension M, at these sizes.
    #[column(digits = 4)]
    pub measured_a_lambda: f64,
    /// The slope of the ridge's coefficients at that penalty.
    #[column(decimals = 3)]
    pub measured_a_c: Option<f64>,
    /// In d = 1, the limit of the width's rate from a fit with the next terms of Widom's law.
    #[column(digits = 4)]
    pub fitted_limit_a_e: Option<f64>,
    /// In d = 1, the slope of the width of the control's class.
    #[column(digits = 4)]
    pub control_a_e: Option<f64>,
}

impl Case {
    /// The admissible rates with their b, the measures of the target and of the features, and σ.
    fn parts(&self, band: f64) -> Result<(Rates, Option<f64>, [Measure; 2], f64)> {
        let kappas = self.kappa.zip(self.kappa_bar).filter(|(kappa, bar)| kappa <= bar);
        let (dim, sigma) = (self.dim, kappas.map_or(1.0, |(kappa, bar)| kappa / bar));
        let measures = |a: f64, kappas: [f64; 2]| kappas.map(|kappa| Measure::Exponential { kappa, a });
        Ok(match (self.case, self.s, kappas, self.radius) {
            (2, Some(s @ 1.0..), Some((kappa, bar)), Some(radius)) => {
                let b = stretched_rate(dim, s, bar, radius, sigma / 2.0);
                let rates = Rates::stretched_exponential(dim, s, kappa, bar, radius);
                (rates, Some(b), measures(s.recip(), [kappa, bar]), sigma)
            }
            (3, Some(s), Some((kappa, bar)), None) if s > 1.0 => {
                let b = upsilon_factor(dim, 1.0 - s.recip(), 1.0 - sigma / 2.0);
                (Rates::super_exponential(dim, s, kappa, bar), Some(b), measures(s, [kappa, bar]), sigma)
            }
            (4, None, None, None) => (Rates::bandlimited(dim), None, [Measure::Uniform { band }; 2], sigma),
            _ => bail!(
                "case 2 needs s ≥ 1, kappa ≤ kappa_bar and radius; case 3 needs s > 1 and kappa ≤ kappa_bar; \
                 case 4 takes none"
            ),
        })
    }

    fn entry(&self, band: f64) -> Result<Entry> {
        let (Rates { a_lambda, a_e, a_c }, b, [target, features], sigma) = self.parts(band)?;
        let kernel = |measure| Kernel::new(measure, self.dim, self.radius.unwrap_or(1.0));
        let spectrum = |measure| super::eigenvalues(&kernel(measure)?, self.count, 5);
        let (law, widths) = (DecayLaw::of(&kernel(target)?), spectrum(target)?);
        let penalties = if features == target { widths.clone() } else { spectrum(features)? };
        let control = (self.dim == 1).then(|| spectrum(CONTROL)).transpose()?;

        // The law's leading term is g in case 2, and n ln n = g/d otherwise, with n = M^(1/d).
        let per_g = if self.case == 2 { 1.0 } else { (self.dim as f64).recip() };
        let later = self.count / 2..=self.count;
        let rate =
            |ln: &dyn Fn(usize) -> f64| per_g * slope(later.clone().map(|m| (law.terms(m as f64)[0], ln(m))));
        let decay = |eigenvalues: &[Wide]| rate(&|m| -eigenvalues[m - 1].ln());
        let logs = penalties.iter().map(|value| value.ln()).collect_vec();
        let coefficients = |m: usize| {
            // The terms peak where λⱼ = λ_M (1 + σ)/(1 − σ), which for σ = 1 is at j = 1.
            let peak = logs.partition_point(|&ln| ln > logs[m - 1] + ((1.0 + sigma) / (1.0 - sigma)).ln());
            let term = |j: usize| (1.0 + sigma) / 2.0 * logs[j] - (penalties[j] + penalties[m - 1]).ln();
            largest([peak.saturating_sub(1), peak].map(term))
        };
        Ok(Entry {
            band: (self.case == 4).then_some(band),
            sigma: Some(sigma),
            b,
            a_lambda,
            a_e,
            a_c,
            limit_a_e: law.constant.map(|limit| per_g * limit / 2.0),
            measured_a_e: decay(&widths) / 2.0,
            measured_a_lambda: (1.0 - sigma / 2.0) * decay(&penalties),
            measured_a_c: Some(rate(&coefficients)),
            fitted_limit_a_e: (self.dim == 1).then(|| law.fit(&widths) / 2.0),
            control_a_e: control.map(|eigenvalues| decay(&eigenvalues) / 2.0),
        })
    }
}

fn run(Settings { band, rows: cases }: &Settings, lab: &mut Lab) -> Result<()> {
    ensure!(cases.iter().all(|case| case.count >= 20), "`count` must be at least 20");
    ensure!(cases.iter().any(|case| case.dim == 1), "`rows` needs one in d = 1");
    let rows = lab.each("table-2", cases.iter().copied(), |case| Ok([case.entry(*band)?]))?;

    let those =
        |ratio: fn(&Entry) -> Option<f64>| -> Measured { rows.iter().filter_map(|row| ratio(row)).collect() };
    let slopes = rows.every(|row| row.measured_a_e / row.a_e);
    lab.paper("error-rate", "the slope of the width over a_e, in every row", &slopes).at_least(1.0).bound();
    let penalties = rows.every(|row| row.measured_a_lambda / row.a_lambda);
    lab.paper("penalty-rate", "the slope of the penalty over a_λ, in every row", penalties)
        .at_least(1.0)
        .bound();
    let control = those(|row| Some(row.control_a_e? / row.a_e));
    lab.control("sobolev-ball", "in d = 1, the slope of the width of an H¹ ball over a_e", control)
        .at_least(1.0);
    lab.sharper(
        "widom",
        "in d = 1, the fitted limit over Widom's",
        those(|row| Some(row.fitted_limit_a_e? / row.limit_a_e?)),
    )
    .near(1.0, 0.01)
    .stand_in("the table's a_e", those(|row| Some(row.a_e / row.fitted_limit_a_e.and(row.limit_a_e)?)));
    let limits = those(|row| Some(row.limit_a_e? / row.a_e));
    lab.summary(format!(
        "Its rates are admissible, but far from sharp: the best approximation's limit is {} times a_e.",
        limits.span(2)
    ));

    let mut panel =
        Panel::new("", Axis::log("the admissible $a_e$"), Axis::log("slope of the Kolmogorov width"));
    for row in rows.iter() {
        let s = row.case.s.map_or(String::new(), |s| format!(", $s = {s}$"));
        let label = format!("case {}, $d = {}${s}", row.case.case, row.case.dim);
        panel = panel.series(Series::scatter(label, [(row.a_e, row.measured_a_e)]));
    }
    let ends = [rows.smallest(|row| row.a_e), rows.largest(|row| row.a_e)];
    let panel = panel
        .series(Series::law("$100 a_e$", ends.map(|rate| (rate, 100.0 * rate))))
        .series(Series::bound("$a_e$", ends.map(|rate| (rate, rate))));
    lab.figure(
        "Each row of Table 2: the best approximation's rate, against the admissible one.",
        panels([panel]),
    );
    Ok(())
}
