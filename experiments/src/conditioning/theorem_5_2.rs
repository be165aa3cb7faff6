//! Theorem 5.2: the condition number grows at least exponentially in N^(1/d), up to logarithms.
//!
//! **Statement.** Take an elliptic operator with c ≥ 0, 2N columns with frequencies in `[−S, S]^d` at n points,
//! and 3M ln(15M) = 2N − 1. Up to a constant, σ₁/σ₂N is at least (2√n₁ + √n₂)/√(nN) · exp(a_F M^(1/d) ln M) for
//! Fourier features, and exp(ã_T M^(1/d))/√(nN) for tanh features. These factors are for −Δu + u with n₁
//! interior and n₂ Dirichlet rows.
//!
//! **Set-up.** The matrices are those of Theorem 5.1, with S fixed as N grows. The control lets the band
//! grow, by kⱼ = (j − ½)π.
//!
//! *The printed rates* are compared with the slope of ln cond, less the logarithm of the factor in front, against
//! the paper's function of M. At these sizes the whole bound falls as N grows, so it says nothing.
//!
//! *The form of the law* can be tested. If ln cond grows like N^γ, so does the local power d ln cond/d ln N, which
//! is fitted on the first and on the second half of the sizes. Up to logarithms the theorem has γ ≥ 1/d, and
//! polynomial growth has γ = 0. The claim is that γ is nearer to the first. The paper also remarks that the
//! growth is slower in more dimensions, which does not follow from a lower bound.

use rflab_core::Wide;
use rflab_core::statistics::slope;
use rflab_lab::prelude::*;
use rflab_pde::collocation::FeatureMatrix;

use super::family::{Activation, Family, Frequencies, features_title, singular_values};

experiment!("rfm-theorem-5-2", "theorem_5_2");

/// The power of N in the stand-in for the printed rates. Finite elements have 2 in one dimension.
const POLYNOMIAL: f64 = 2.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    seeds: usize,
    bands: Bands,
    frequencies: Vec<Frequencies>,
    sizes: Vec<Sizes>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Bands {
    fourier: f64,
    tanh: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sizes {
    dim: usize,
    columns: Vec<usize>,
}

#[derive(Record)]
struct Case<'a> {
    #[column(flatten)]
    family: Family,
    #[column(skip)]
    sizes: &'a [usize],
}

/// One row for each matrix.
#[derive(Record, Serialize, Deserialize)]
struct Matrix {
    /// The number 2N of columns.
    columns: usize,
    /// The condition number.
    #[column(digits = 11)]
    condition: Wide,
    /// The factor in front of the paper's exponential.
    #[column(digits = 6)]
    factor: f64,
    /// The paper's lower bound, without its constant.
    #[column(digits = 6)]
    bound: f64,
    /// For Fourier features, the sum of the squared singular values over the right side of (E.4).
    #[column(decimals = 10)]
    frobenius: Option<f64>,
}

fn measure(family: &Family, columns: usize, stream: &Stream) -> Result<Matrix> {
    let (points, features) = family.draw(columns, stream)?;
    let values = singular_values(&FeatureMatrix::new(&points, &features))?;
    let (interior, boundary) = (points.counts().0 as f64, points.counts().1 as f64);
    let is_fourier = family.activation == Activation::Fourier;
    let numerator = if is_fourier { 2.0 * interior.sqrt() + boundary.sqrt() } else { 1.0 };
    let factor = numerator / ((interior + boundary) * columns as f64 / 2.0).sqrt();
    let pairs =
        features.frequencies().row_iter().map(|k| interior * (1.0 + k.squared_norm_l2()).powi(2) + boundary);
    let squares = values.iter().map(|&value| value * value).sum::<Wide>().to_f64();
    Ok(Matrix {
        columns,
        condition: values[0] / values[columns - 1],
        factor,
        bound: factor * (family.condition_rate() * family.growth(columns as f64)).exp(),
        frobenius: is_fourier.then(|| squares / pairs.sum::<f64>()),
    })
}

fn conditions(rows: &Rows<Case, Matrix>) -> Curve {
    rows.curve_of_logs(|row| row.columns as f64, |row| row.condition.ln())
}

/// The same scatter about the power law that fits best.
fn as_power(curve: &Curve) -> Curve {
    let power = curve.power().value;
    curve.following(|size| power * size.ln())
}

/// The local power d ln cond/d ln N on the first and the second half of the sizes, each at its middle size.
fn local_powers(points: &[(f64, f64)]) -> [(f64, f64); 2] {
    [&points[..=points.len() / 2], &points[points.len() / 2..]].map(|half| {
        ((half[0].0 * half[half.len() - 1].0).sqrt(), slope(half.iter().map(|&(size, ln)| (size.ln(), ln))))
    })
}

/// The γ in d ln cond/d ln N ∝ N^γ. It is taken as 0 if cond falls in a half.
fn gamma(curve: &Curve) -> Estimate {
    curve.estimate(|points| {
        let gamma = slope(local_powers(points).map(|(size, power)| (size.ln(), power.ln())));
        if gamma.is_finite() { gamma } else { 0.0 }
    })
}

fn run(Settings { seeds, bands, frequencies, sizes }: &Settings, lab: &mut Lab) -> Result<()> {
    ensure!(
        sizes.is_sorted_by(|a, b| a.dim < b.dim) && sizes[0].dim == 1,
        "`sizes` must ascend in `dim`, from 1"
    );
    let ascends = |sizes: &Sizes| sizes.columns.len() >= 3 && sizes.columns.is_sorted_by(|a, b| a < b);
    ensure!(sizes.iter().all(ascends), "`columns` needs three or more sizes, ascending");
    let kinds = [(Activation::Fourier, bands.fourier), (Activation::Tanh, bands.tanh)];
    let cases = iproduct!(kinds, sizes, frequencies).map(|((activation, band), sizes, &frequencies)| Case {
        family: Family { activation, dim: sizes.dim, frequencies, band },
        sizes: &sizes.columns,
    });
    let cases = cases.chain([Case { family: Family::CONTROL, sizes: &sizes[0].columns }]);
    let all = lab.trials("condition-numbers", cases, *seeds, |case, stream| {
        case.sizes.iter().map(|&columns| measure(&case.family, columns, stream)).collect::<Result<Vec<_>>>()
    })?;
    let [rows, control] =
        [false, true].map(|is_control| all.filter(|row| (row.case.family == Family::CONTROL) == is_control));

    for rows in rows.group_by(|row| row.case.family.activation) {
        let rates = |ln_condition: &dyn Fn(&Matrix) -> f64| -> Measured {
            let rate = |trial: &Rows<Case, Matrix>| {
                let family = trial.case().family;
                let points = trial
                    .iter()
                    .map(|row| (family.growth(row.columns as f64), ln_condition(row) - row.factor.ln()));
                slope(points) / family.condition_rate()
            };
            rows.by_trial().iter().map(rate).collect()
        };
        let activation = rows.case().family.activation;
        let title = features_title(activation);
        lab.paper(
            format!("rate-{activation}"),
            format!("{title}: in every draw, the measured rate over the printed one"),
            rates(&|row| row.condition.ln()),
        )
        .at_least(1.0)
        .stand_in("cond = N²", rates(&|row| POLYNOMIAL * (row.columns as f64).ln()));

        let ratios = |ratio: fn(f64, f64) -> f64| -> Measured {
            let by_dim =
                rows.group_by(|row| row.case.family.frequencies).into_iter().map(|rows| rows.by_case());
            by_dim
                .flat_map(|by_dim| {
                    by_dim
                        .windows(2)
                        .filter_map(|pair| at_common_size(&pair[0], &pair[1], ratio))
                        .collect_vec()
                })
                .collect()
        };
        let slowing = ratios(|lower, higher| higher / lower);
        if slowing.hull().value.is_finite() {
            let statement =
                format!("{title}: ln cond over that in one dimension less, at the largest common size");
            lab.sharper(format!("slower-{activation}"), statement, slowing)
                .at_most(0.9)
                .stand_in("no effect of d", ratios(|_, _| 1.0));
        }
    }
    for rows in rows.group_by(|row| row.case.family.name()) {
        let family = rows.case().family;
        let statement = format!("{}: for each kind of frequencies, the γ in ln cond ∝ N^γ", family.title());
        let claim = lab
            .paper(
                format!("power-{}", family.name()),
                statement,
                rows.in_each_case(|rows| gamma(&conditions(rows))),
            )
            .predicted(1.0 / family.dim as f64)
            .at_least(0.5 / family.dim as f64)
            .stand_in(
                "the power of N that fits best",
                rows.in_each_case(|rows| gamma(&as_power(&conditions(rows)))),
            );
        // In three dimensions these sizes span only the degrees 3 to 10.
        if family.dim == 3 {
            claim.may_be_inconclusive();
        }
    }
    lab.control(
        "growing-band",
        "for kⱼ = (j − ½)π in d = 1, the γ in ln cond ∝ N^γ",
        gamma(&conditions(&control)),
    )
    .at_least(0.5);
    let identity: Measured =
        all.iter().filter_map(|row| row.frobenius).map(|ratio| (ratio - 1.0).abs()).collect();
    lab.paper(
        "frobenius",
        "the relative error in the proof's identity (E.4), Σ σ² = n₁ Σ (1 + |k|²)² + n₂ N",
        identity,
    )
    .at_most(1e-11);

    let powers = rows
        .in_each_case(|rows| gamma(&conditions(rows)).map(|gamma| gamma * rows.case().family.dim as f64))
        .span(2);
    let worst = rows.largest(|row| row.condition.log10());
    lab.summary(format!(
        "ln cond grows like N^γ with dγ = {powers}, where the theorem has at least 1 up to logarithms. The printed bound says nothing at \
         these sizes: without its constant it is at most {}, while cond reaches 1e{worst:.0}.",
        rounded_up(rows.largest(|row| row.bound), 2),
    ));
    lab.overview(
        format!("cond to 1e{worst:.0}; d ≤ {}", sizes[sizes.len() - 1].dim),
        "ln cond ≳ N^γ, dγ = 1 up to logarithms",
        format!("dγ = {powers}; the test excludes only dγ < ½"),
    );
    let caption = "Condition numbers on an axis of (2N)^(1/d): medians with their ranges. The paper's bound lacks its constant.";
    lab.figure(caption, panels(all.group_by(|row| row.case.family.name()).iter().map(growth_panel)));
    let caption = "The local power of N in the condition number, on each half of the sizes. Its slope here is γ, and polynomial \
                   growth is level.";
    lab.further_figure(
        "powers",
        caption,
        panels(all.group_by(|row| row.case.family.activation).iter().map(power_panel)),
    );
    Ok(())
}

/// A function of ln cond in two families, at the largest size that both have.
fn at_common_size(
    first: &Rows<Case, Matrix>,
    second: &Rows<Case, Matrix>,
    f: fn(f64, f64) -> f64,
) -> Option<Estimate> {
    let &columns = first.case().sizes.iter().rfind(|size| second.case().sizes.contains(size))?;
    let [first, second] = [first, second]
        .map(|rows| rows.filter(|row| row.columns == columns).values(|row| row.condition.ln()));
    Some(Estimate::mean(&first.iter().zip(second).map(|(&a, b)| f(a, b)).collect_vec()))
}

fn growth_panel(rows: &Rows<Case, Matrix>) -> Panel {
    let (family, columns) = (rows.case().family, |row: &Row<Case, Matrix>| row.columns as f64);
    let panel = family
        .panel(Axis::power("columns $2N$", 1.0 / family.dim as f64), Axis::log10(r"$\sigma_1/\sigma_{2N}$"));
    rows.plot(panel, |row| row.case.family.label(), columns, |row| row.condition.log10()).series(
        Series::bound("Theorem 5.2", rows.by_trial()[0].iter().map(|row| (columns(row), row.bound.log10()))),
    )
}

fn power_panel(rows: &Rows<Case, Matrix>) -> Panel {
    let title = features_title(rows.case().family.activation);
    let mut panel = Panel::new(
        title,
        Axis::log("columns $2N$"),
        Axis::log(r"$\mathrm{d} \ln \mathrm{cond} / \mathrm{d} \ln N$"),
    );
    let mut dims = Vec::new();
    for (colour, rows) in rows.by_case().iter().enumerate() {
        let Family { dim, .. } = rows.case().family;
        let label = format!("$d = {dim}$, {}", rows.case().family.label());
        panel = panel.series(Series::dots(label, local_powers(&conditions(rows).points())).colour(colour));
        if !dims.contains(&dim) {
            dims.push(dim);
            panel = panel.series(Series::slope("slope $1/d$", 1.0 / dim as f64).colour(colour));
        }
    }
    panel
}
