//! Theorem 5.1: singular values fall super-exponentially for Fourier features, and exponentially for tanh.
//!
//! **Statement.** Take 2N columns with frequencies in `[−S, S]^d` at n points, and let 3M ln(15M) = m − 1.
//! Up to a constant times √(nN), σₘ is at most exp(−a_F M^(1/d) ln M) for Fourier features, and
//! exp(−a_T M^(1/d)) for tanh features.
//!
//! **Set-up.** The operator is −Δu + u on (−1, 1)^d with Dirichlet rows, at points near the middles of a
//! grid's cells. Frequencies are uniform, or have the arcsine density of Chebyshev's points. The control
//! takes kⱼ = (j − ½)π, which lie in no fixed cube.
//!
//! *The printed rates* are compared with the slope of −ln σₘ against the paper's function of M. At any size
//! within reach they are so small that σₘ = 1/m meets them too.
//!
//! *The form of the law* can be tested. Let p ≈ (d! m)^(1/d) be the degree that m polynomials reach, and f the
//! slope of −ln σₘ against p, past the first quarter of a matrix's values. If −ln σₘ grows like m^γ, then f
//! grows like (2N)^(γ − 1/d) with the matrix. Up to logarithms the theorem has γ ≥ 1/d, and algebraic decay
//! has γ = 0. The claim is that γ is nearer to the first.
//!
//! *The two activations* differ in the c of f ≈ b + c ln p. It is 1 for decay like 1/p!, and 0 for exponential
//! decay. That is our own claim, which is more than the theorem's in m. A wave's coefficients fall only past
//! the degree |k|, so c is claimed for the bands with √d S under the degree of the smallest matrix, and
//! listed for all.
//!
//! *Two heuristics* of ours are shown, and not claimed. The predicted σₘ come from the orthogonal
//! polynomials of the points and of the frequencies, or from the poles of tanh; `docs/singular-values.md`
//! has the formulas. For very many tanh features in d = 1, Widom's law for the strip that their poles leave
//! free suggests that ln σₘ falls by (π/2) K(sech S)/K(tanh S) with each m.

mod crowded;
mod spectra;

use rflab_core::Wide;
use rflab_core::statistics::{mean, slope};
use rflab_lab::prelude::*;
use rflab_pde::collocation::FeatureMatrix;

use super::family::{Activation, Family, Frequencies, features_title, singular_values};
use super::laws::{degree, effective_dimension};
use spectra::Spectrum;

experiment!("rfm-theorem-5-1", "theorem_5_1");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    seeds: usize,
    groups: Vec<Group>,
    crowded: crowded::Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    activation: Activation,
    dim: usize,
    #[serde(default)]
    frequencies: Frequencies,
    columns: Vec<usize>,
    bands: Vec<f64>,
}

#[derive(Record)]
struct Case {
    #[column(flatten)]
    family: Family,
    #[column(skip)]
    sizes: Vec<usize>,
}

/// One row for each matrix.
#[derive(Record, Serialize, Deserialize)]
struct Matrix {
    /// The number 2N of columns.
    columns: usize,
    /// The least singular value.
    #[column(digits = 12)]
    sigma_last: Wide,
    /// The fall f of ln sigma for each degree.
    #[column(digits = 6)]
    fall: f64,
    /// The slope of −ln sigma against the paper's function of M, over a_F or a_T.
    #[column(digits = 6)]
    rate_ratio: f64,
    /// Every singular value, of a trial's largest matrix.
    #[column(skip)]
    spectrum: Option<Spectrum>,
}

/// One row for each family of matrices.
#[derive(Record)]
struct Exponents {
    #[column(flatten)]
    family: Family,
    /// The γ in −ln sigma ∝ m^γ.
    #[column(decimals = 2)]
    gamma: Estimate,
    /// The c in f ≈ b + c ln p.
    #[column(decimals = 2)]
    c: Estimate,
    /// Whether the smallest matrix's degree exceeds √d S, so that c is claimed.
    is_asymptotic: bool,
}

/// The slope of −ln σₘ against a function of m, past the first quarter of a matrix's values.
fn fall(columns: usize, ln_sigma: impl Fn(usize) -> f64, abscissa: impl Fn(f64) -> f64) -> f64 {
    slope((columns / 4 + 1..=columns).map(|m| (abscissa(m as f64), -ln_sigma(m))))
}

fn trial(Case { family, sizes }: &Case, stream: &mut Stream) -> Result<Vec<Matrix>> {
    let measure = |&columns: &usize| {
        let (points, features) = family.draw(columns, stream)?;
        let matrix = FeatureMatrix::new(&points, &features);
        let exact = singular_values(&matrix)?;
        let ln_sigma = |m: usize| exact[m - 1].ln();
        Ok(Matrix {
            columns,
            sigma_last: exact[columns - 1],
            fall: fall(columns, ln_sigma, |m| degree(m, family.dim)),
            rate_ratio: fall(columns, ln_sigma, |m| family.growth(m)) / family.rate(),
            spectrum: (sizes.last() == Some(&columns)).then(|| Spectrum::new(&matrix, exact)).transpose()?,
        })
    };
    sizes.iter().map(measure).collect()
}

/// The falls f of one family's matrices, against their size.
struct Falls(Curve, usize);

impl Falls {
    fn of(rows: &Rows<Case, Matrix>) -> Self {
        Self(rows.curve(|row| row.columns as f64, |row| row.fall), rows.case().family.dim)
    }

    /// Those of a rival law, which gives ln σ for the index m and its degree p.
    fn following(&self, ln_sigma: fn(f64, f64) -> f64) -> Self {
        let degree = |m: f64| degree(m, self.1);
        let ln_sigma = |m: usize| ln_sigma(m as f64, degree(m as f64));
        Self(self.0.following(|columns| fall(columns as usize, ln_sigma, degree).ln()), self.1)
    }

    fn gamma(&self) -> Estimate {
        self.0.power().map(|power| power + 1.0 / self.1 as f64)
    }

    fn c(&self) -> Estimate {
        self.0
            .estimate(|points| slope(points.iter().map(|&(size, ln)| (degree(size, self.1).ln(), ln.exp()))))
    }
}

impl Case {
    fn is_asymptotic(&self) -> bool {
        (self.family.dim as f64).sqrt() * self.family.band < degree(self.sizes[0] as f64, self.family.dim)
    }
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let mut cases = Vec::new();
    for &Group { activation, dim, frequencies, ref columns, ref bands } in &settings.groups {
        ensure!(
            columns.len() >= 2 && columns.is_sorted_by(|a, b| a < b),
            "`columns` needs two or more sizes, ascending"
        );
        let case =
            |&band| Case { family: Family { activation, dim, frequencies, band }, sizes: columns.clone() };
        cases.extend(bands.iter().map(case));
    }
    cases.push(Case { family: Family::CONTROL, sizes: vec![16, 32, 64] });
    let all = lab.trials("rates", cases, settings.seeds, trial)?;
    let crowded = crowded::trials(lab, &settings.crowded, settings.seeds)?;
    let [rows, control] =
        [false, true].map(|is_control| all.filter(|row| (row.case.family == Family::CONTROL) == is_control));

    for rows in rows.group_by(|row| row.case.family.activation) {
        let (activation, largest) = (rows.case().family.activation, rows.last_of_each_trial());
        let algebraic = |row: &Row<Case, Matrix>| {
            fall(row.columns, |m| -(m as f64).ln(), |m| row.case.family.growth(m)) / row.case.family.rate()
        };
        let statement = format!(
            "{}: in each largest matrix, the measured rate over the printed one",
            features_title(activation)
        );
        lab.paper(format!("rate-{activation}"), statement, largest.every(|row| row.rate_ratio))
            .at_least(1.0)
            .stand_in("σₘ = 1/m", largest.every(algebraic));
    }
    for rows in rows.group_by(|row| row.case.family.name()) {
        let family = rows.case().family;
        let (name, title, per_axis) = (family.name(), family.title(), 1.0 / family.dim as f64);
        lab.paper(
            format!("power-{name}"),
            format!("{title}: for every band, the γ in −ln σₘ ∝ m^γ"),
            rows.in_each_case(|rows| Falls::of(rows).gamma()),
        )
        .predicted(per_axis)
        .at_least(per_axis / 2.0)
        .stand_in("σₘ = 1/m", rows.in_each_case(|rows| Falls::of(rows).following(|m, _| -m.ln()).gamma()));

        let rows = rows.filter(|row| row.case.is_asymptotic());
        if !rows.is_empty() {
            let rival = |law| rows.in_each_case(|rows| Falls::of(rows).following(law).c());
            let statement = format!("{title}: for every band with √d S < p, the c in f ≈ b + c ln p");
            let claim = lab.sharper(
                format!("factorial-{name}"),
                statement,
                rows.in_each_case(|rows| Falls::of(rows).c()),
            );
            match family.activation {
                Activation::Fourier => {
                    claim.predicted(1.0).at_least(0.5).stand_in("σ = exp(−p)", rival(|_, p| -p))
                }
                Activation::Tanh => claim
                    .predicted(0.0)
                    .at_most(0.5)
                    .stand_in("σ = 1/p!", rival(|_, p| -libm::lgamma(p + 1.0))),
            }
            .may_be_inconclusive();
        }
    }
    lab.control(
        "growing-band",
        "for kⱼ = (j − ½)π in d = 1, the γ in −ln σₘ ∝ m^γ",
        Falls::of(&control).gamma(),
    )
    .at_least(0.5);

    let exponents = |rows: &Rows<Case, Matrix>| {
        let (case, falls) = (rows.case(), Falls::of(rows));
        let is_asymptotic = case.is_asymptotic() && case.family != Family::CONTROL;
        Exponents { family: case.family, gamma: falls.gamma(), c: falls.c(), is_asymptotic }
    };
    lab.table("exponents", all.by_case().iter().map(exponents));
    say(lab, &rows);
    crowded::report(lab, &crowded);
    spectra::report(lab, &all.last_of_each_trial());
    let caption = "The fall f of ln σ for each degree, as the matrix grows: medians with their ranges. It rises like ln p for \
                   decay like 1/p!, is level for exponential decay, and falls for algebraic decay.";
    lab.further_figure(
        "falls",
        caption,
        panels(all.group_by(|row| row.case.family.name()).iter().map(panel)),
    );
    Ok(())
}

fn say(lab: &mut Lab, rows: &Rows<Case, Matrix>) {
    let largest = rows.last_of_each_trial();
    let powers = rows
        .in_each_case(|rows| Falls::of(rows).gamma().map(|gamma| gamma * rows.case().family.dim as f64))
        .span(2);
    let (looseness, deepest) =
        (largest.every(|row| row.rate_ratio).span(2), rows.smallest(|row| row.sigma_last.log10()));
    lab.summary(format!(
        "−ln σₘ grows like m^γ with dγ = {powers}, where the theorem has at least 1 up to logarithms. The printed rates hold but say \
         nothing at these sizes: the measured ones are {looseness} times as large."
    ));
    lab.overview(
        format!("σₘ to 1e{deepest:.0}; d ≤ {}", rows.largest(|row| row.case.family.dim as f64)),
        "−ln σₘ ≳ m^γ, dγ = 1 up to logarithms",
        format!("dγ = {powers}; the test excludes only dγ < ½"),
    );
    let narrow = rows.filter(|row| row.case.is_asymptotic()).group_by(|row| row.case.family.activation);
    let weight = |rows: &Rows<Case, Matrix>| {
        let c = rows.in_each_case(|rows| Falls::of(rows).c()).span(2);
        format!("{c} for {}", features_title(rows.case().family.activation))
    };
    let logarithm = Some(narrow.iter().map(weight).join(" and ")).filter(|weights| !weights.is_empty());
    lab.headline(format!(
        "Feature matrices' singular values fall like exp(−c m^γ), with dγ = {powers}; Theorem 5.1 guarantees 1, up to \
         logarithms.{} The theorem's constants, which it does not call sharp, are {looseness} times below the measured \
         rates, at M ≤ {:.0}.",
        logarithm.map_or(String::new(), |weights| format!(
            " For narrow bands, a super-exponential logarithm has the weight {weights}."
        )),
        effective_dimension(rows.largest(|row| row.columns as f64)).ceil(),
    ));
    let drop = |row: &Row<Case, Matrix>| 100.0 * (1.0 - spectra::bound(&row.case.family, row.columns));
    lab.remark(format!(
        "These matrices reach M = {:.0}, and over a whole spectrum the paper's bound falls by {}%.",
        effective_dimension(rows.largest(|row| row.columns as f64)),
        largest.every(drop).span(2),
    ));
    for rows in rows.group_by(|row| (row.case.family.activation, row.case.is_asymptotic())) {
        let bands = if rows.case().is_asymptotic() {
            "√d S < p"
        } else {
            "wider bands, which these sizes cannot decide"
        };
        let c = rows.in_each_case(|rows| Falls::of(rows).c()).span(2);
        lab.remark(format!("For {} and {bands}, c is {c}.", features_title(rows.case().family.activation)));
    }
}

fn panel(rows: &Rows<Case, Matrix>) -> Panel {
    let family = rows.case().family;
    let degree = |row: &Row<Case, Matrix>| degree(row.columns as f64, family.dim);
    let panel = family
        .panel(Axis::log("degree $p$ of the matrix"), Axis::linear(r"$f = -\Delta \ln \sigma / \Delta p$"));
    let panel = rows.plot(panel, |row| row.case.family.label(), degree, |row| row.fall);
    // Both laws pass through the middle of the first band's points.
    let first = &rows.by_case()[0];
    let [x, y] =
        [first.values(|row| degree(row).ln()), first.values(|row| row.fall)].map(|values| mean(&values));
    let (label, c) =
        if family.activation == Activation::Fourier { ("$c = 1$", 1.0) } else { ("$c = 0$", 0.0) };
    panel.series(Series::law(
        label,
        [first.smallest(degree), first.largest(degree)].map(|p| (p, y + c * (p.ln() - x))),
    ))
}
