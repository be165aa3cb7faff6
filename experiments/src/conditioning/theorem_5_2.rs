//! Theorem 5.2: the condition number grows exponentially with the number of features.
//!
//! **Statement.** Take an elliptic operator with c ≥ 0, 2N columns with frequencies in `[−S, S]^d`, and
//! 3M ln(15M) = 2N − 1. Up to a constant and a power of N, σ₁/σ₂N is at least exp(a_F M^(1/d) ln M) for
//! Fourier features, and exp(ã_T M^(1/d)) for tanh features. The paper adds that dimension slows this.
//!
//! **Set-up.** The matrices are those of Theorem 5.1, with S fixed as N grows. The claim is on the
//! rate: the slope of ln cond against the paper's function of M. That bound is so weak at these sizes
//! that polynomial growth meets it too. So a second fit takes the power of N in the rise of ln cond,
//! which is 1/d or more for exponential growth and 0 for polynomial growth. The control lets the band
//! grow with N, by k = (j − ½)π, which breaks the hypothesis.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use rflab_core::Wide;
use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_core::statistics::{Estimate, largest, slope};
use rflab_features::{Features, Form};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_pde::collocation::FeatureMatrix;
use serde::{Deserialize, Serialize};

use super::family::{Activation, DIGITS, Family, describe, over_seeds, singular_values};

rflab_lab::experiment!(old "rfm-theorem-5-2", "theorem_5_2");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    seeds: usize,
    bands: Bands,
    sizes: Vec<Sizes>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Bands {
    fourier: f64,
    tanh: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sizes {
    dim: usize,
    columns: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct Matrix {
    family: Family,
    condition: Wide,
    /// Σ σ² over the ‖Ψ‖_F² of (E.4), for Fourier features.
    frobenius: Option<f64>,
}

/// One seed's matrices, in ascending size.
type Ladder = Vec<Matrix>;

fn measure(family: Family, is_control: bool, stream: &mut Stream) -> Result<Matrix> {
    let (points, mut features) = family.draw(stream)?;
    let count = features.biases().len();
    if is_control {
        features = Features::new(
            Form::CosSin,
            Mat::from_fn(count, 1, |j, _| (j as f64 + 0.5) * PI),
            vec![0.0; count],
        );
    }
    let values = singular_values(&FeatureMatrix::new(&points, &features))?;
    let (interior, boundary) = points.counts();
    let pair = |j| {
        interior as f64 * (1.0 + features.frequencies().row(j).squared_norm_l2()).powi(2) + boundary as f64
    };
    let squares = values.iter().map(|&value| value * value).sum::<Wide>().to_f64();
    let frobenius =
        (family.activation == Activation::Fourier).then(|| squares / (0..count).map(pair).sum::<f64>());
    let band = if is_control { count as f64 * PI } else { family.band };
    Ok(Matrix {
        family: Family { band, ..family },
        condition: values[0] / values[values.len() - 1],
        frobenius,
    })
}

/// The γ in d(ln cond)/d(ln N) ∝ N^γ, from the first and the second half of the sizes; 0 if cond falls in one.
fn power(ladders: &[&Ladder]) -> f64 {
    let (middle, last) = (ladders[0].len() / 2, ladders[0].len() - 1);
    let rise = |from: usize, to: usize| {
        let size = |matrix: &Matrix| (matrix.family.columns as f64).ln();
        let points =
            ladders.iter().flat_map(|ladder| &ladder[from..=to]).map(|m| (size(m), m.condition.ln()));
        ((size(&ladders[0][from]) + size(&ladders[0][to])) / 2.0, slope(points).ln())
    };
    Some(slope([rise(0, middle), rise(middle, last)])).filter(|power| power.is_finite()).unwrap_or(0.0)
}

fn claims(ladders: &[Ladder]) -> [Claim; 2] {
    let family = ladders[0][0].family;
    let ((name, title), law) = (family.labels(), family.law());
    let rate =
        |ladder: &Ladder| slope(ladder.iter().map(|m| (law.growth(m.family.columns), m.condition.ln())));
    let ratios: Vec<f64> = ladders.iter().map(|ladder| rate(ladder) / law.condition_rate()).collect();
    let statement = format!("{title}: for every seed, the measured rate over the paper's is at least 1");
    [
        Claim::paper(format!("rate-{name}"), statement, Estimate::range(&ratios)).at_least(1.0),
        Claim::sharper(format!("power-{name}"), exponential(&title), Estimate::bootstrap(ladders, power))
            .at_least(0.5 / family.dim as f64)
            .predicted(1.0 / family.dim as f64),
    ]
}

fn exponential(title: &str) -> String {
    format!("{title}: ln cond rises like a power of N that is nearer to 1/d than to 0")
}

/// ln cond in one dimension more, over that in this one, at the largest size that both have.
fn slowing(lower: &[Ladder], higher: &[Ladder]) -> Option<Claim> {
    let at = |ladder: &Ladder, columns| {
        ladder.iter().find(|m| m.family.columns == columns).map(|m| m.condition.ln())
    };
    let columns =
        lower[0].iter().rev().map(|m| m.family.columns).find(|&columns| at(&higher[0], columns).is_some())?;
    let ratios: Option<Vec<f64>> =
        lower.iter().zip(higher).map(|(a, b)| Some(at(b, columns)? / at(a, columns)?)).collect();
    let ((name, title), dim) = (higher[0][0].family.labels(), lower[0][0].family.dim);
    let statement = format!("{title}: with {columns} columns, ln cond over that of d = {dim} is at most 1");
    Some(Claim::paper(format!("slower-{name}"), statement, Estimate::mean(&ratios?)).at_most(1.0))
}

fn run(Settings { seeds, bands, sizes }: &Settings, lab: &Lab) -> Result<Findings> {
    ensure!(
        sizes.is_sorted_by(|a, b| a.dim < b.dim) && sizes[0].dim == 1,
        "`sizes` must ascend in `dim`, from 1"
    );
    let is_ladder = |sizes: &Sizes| sizes.columns.len() >= 3 && sizes.columns.is_sorted_by(|a, b| a < b);
    ensure!(sizes.iter().all(is_ladder), "`columns` needs three or more sizes, ascending");
    let kinds = [(Activation::Fourier, bands.fourier), (Activation::Tanh, bands.tanh)];
    let mut cases: Vec<_> =
        kinds.iter().flat_map(|&kind| sizes.iter().map(move |sizes| (kind, sizes, false))).collect();
    cases.push((kinds[0], &sizes[0], true));
    let trials = lab.trials("ladders", &cases, *seeds, |&((activation, band), sizes, is_control), stream| {
        let family = |&columns| Family { activation, dim: sizes.dim, band, columns };
        sizes
            .columns
            .iter()
            .map(|columns| measure(family(columns), is_control, &mut stream.clone()))
            .collect::<Result<Ladder>>()
    });
    let records = trials.records()?;
    let (control, families) = records.split_last().expect("the control was run");

    let rows: Vec<_> = (records.iter().zip(&cases))
        .flat_map(|(ladders, case)| {
            ladders
                .iter()
                .enumerate()
                .flat_map(move |(seed, ladder)| ladder.iter().map(move |m| (m, seed, case.2)))
        })
        .collect();
    let table =
        describe(Table::of("condition-numbers", "One row for each matrix.", &rows), |row| row.0.family)
            .exact("is_control", "whether the band grows with N", |row| row.2)
            .exact("repetition", "the seed's number, from 0", |row| row.1)
            .wide("condition", "the condition number", DIGITS - 1, |row| row.0.condition)
            .wide("bound", "the paper's exponential factor", 6, |row| bound(row.0.family));
    let identity = largest(rows.iter().filter_map(|row| row.0.frobenius).map(|ratio| (ratio - 1.0).abs()));
    let worst = rows
        .iter()
        .map(|row| row.0)
        .max_by(|a, b| a.condition.total_cmp(&b.condition))
        .expect("there are rows");

    let by_kind = || families.chunks(sizes.len());
    let figure = by_kind()
        .map(|kind| panel(kind, control))
        .fold(Figure::new("RFM Theorem 5.2: condition numbers"), Figure::panel);
    let growing = Claim::control(
        "growing-band",
        exponential("A band that grows with N, d = 1"),
        Estimate::bootstrap(control, power),
    );
    let frobenius = "(E.4): Σ σ² is n₁ Σ (1 + |k|²)² + n₂ N, to a relative 1e-11";
    Ok(Findings::new()
        .table(table)
        .figure(
            "The median of log₁₀ cond, in its range over the seeds. The dashed line is the paper's exponent.",
            figure.columns(2),
        )
        .claims(families.iter().flat_map(|ladders| claims(ladders)))
        .claims(by_kind().flat_map(|kind| kind.windows(2).filter_map(|pair| slowing(&pair[0], &pair[1]))))
        .claim(Claim::paper("frobenius", frobenius, Estimate::exact(identity)).at_most(1e-11))
        .claim(growing.at_least(0.5))
        .remark(format!(
            "The largest condition number is {}, with {} columns. The paper's factor there is {:.2}.",
            worst.condition.to_digits(2),
            worst.family.columns,
            bound(worst.family).to_f64(),
        )))
}

fn bound(family: Family) -> Wide {
    Wide::exp(family.law().condition_rate() * family.law().growth(family.columns))
}

fn panel(by_dim: &[Vec<Ladder>], control: &[Ladder]) -> Panel {
    let first = by_dim[0][0][0].family;
    let series = |label: String, ladders: &[Ladder]| {
        let logarithms = |step: usize| ladders.iter().map(|ladder| ladder[step].condition.log10()).collect();
        over_seeds(
            label,
            ladders[0].iter().enumerate().map(|(step, m)| (m.family.columns as f64, logarithms(step))),
        )
    };
    let title = format!("{} features, S = {}", first.activation.title(), first.band);
    let mut panel = Panel::new(title, Axis::log("columns, 2N"), Axis::log("decades of the condition number"));
    for ladders in by_dim {
        panel = panel.series(series(format!("d = {}", ladders[0][0].family.dim), ladders));
    }
    if first.activation == Activation::Fourier {
        panel = panel.series(series("growing band, d = 1".into(), control));
    }
    panel.series(Series::law(
        "paper, d = 1",
        by_dim[0][0].iter().map(|m| (m.family.columns as f64, bound(m.family).log10())),
    ))
}
