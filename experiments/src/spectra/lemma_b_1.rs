//! Lemma B.1: ordered multipliers give ordered operators.
//!
//! **Statement.** If the Fourier multipliers of two kernels satisfy 0 ≤ K₂ ≤ K₁, their integral
//! operators on a domain satisfy 0 ⪯ T₂ ⪯ T₁. So each eigenvalue of T₂ is at most that of T₁.
//!
//! **Set-up.** Nothing is random. The multipliers are densities scaled to 1 at w = 0, on (−1, 1)ᵈ. The
//! eigenvalues are compared one by one. In d = 1 the quadratic forms are compared too: the largest
//! quotient ⟨T₂f, f⟩/⟨T₁f, f⟩ over polynomials f of degree 8, with both multipliers cut at |w| = 100.
//! The control scales each to a probability measure instead, which breaks their order.

use rflab_core::Wide;
use rflab_core::dense::{Mat, singular_values};
use rflab_lab::prelude::*;
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure};

experiment!("rfm-lemma-b-1", "lemma_b_1");

const DIGITS: u8 = 6;
/// The degree of the polynomials, and the largest frequency, of the quadratic forms.
const DEGREE: usize = 8;
const REACH: f64 = 100.0;
/// The quotients that the figure shows. Later ones lie decades under the bound.
const SHOWN: usize = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    pairs: Vec<Pair>,
    dims: Vec<usize>,
    count: usize,
}

#[derive(Clone, Copy, Record, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pair {
    /// The smaller multiplier.
    lower: Measure,
    /// The larger multiplier.
    upper: Measure,
}

#[derive(Record)]
struct Case {
    #[column(flatten)]
    pair: Pair,
    /// The dimension.
    dim: usize,
}

/// One eigenvalue of a pair of kernels.
#[derive(Record, Serialize, Deserialize)]
struct Eigenvalue {
    /// The index.
    j: usize,
    /// The eigenvalue of the smaller over that of the larger.
    #[column(digits = DIGITS)]
    quotient: Wide,
    /// The same for the probability measures.
    #[column(digits = DIGITS)]
    normalised: Wide,
}

/// One pair of kernels in d = 1.
#[derive(Record, Serialize, Deserialize)]
struct Forms {
    /// The largest quotient of the quadratic forms.
    #[column(digits = DIGITS)]
    quotient: f64,
}

fn eigenvalues(&Case { pair: Pair { lower, upper }, dim }: &Case, count: usize) -> Result<Vec<Eigenvalue>> {
    let spectrum = |measure| super::eigenvalues(&Kernel::new(measure, dim, 1.0)?, count, DIGITS + 1);
    let masses = Wide::exp(lower.ln_mass(dim) - upper.ln_mass(dim));
    let quotients = spectrum(lower)?.into_iter().zip(spectrum(upper)?).map(|(low, high)| low / high);
    let row = |(j, normalised): (usize, Wide)| Eigenvalue { j, quotient: normalised * masses, normalised };
    Ok((1..).zip(quotients).map(row).collect())
}

/// The largest quotient of the forms is ‖T₂^½ T₁^−½‖².
fn forms(pair: &Pair) -> Result<Forms> {
    let operator = |measure: Measure| {
        let kernel = Kernel::new(measure, 1, 1.0)?;
        KernelOperator::new(kernel, &Resolution { degree: DEGREE, ..Resolution::up_to(&kernel, REACH) })
    };
    let (lower, upper, size) = (operator(pair.lower)?, operator(pair.upper)?, DEGREE + 1);
    let overlap = lower.to_modes(upper.to_coefficients(Mat::identity(size, size).as_ref()).as_ref());
    let scaled = Mat::from_fn(size, size, |i, j| {
        overlap[(i, j)] * (lower.eigenvalues()[j] / upper.eigenvalues()[i]).sqrt()
    });
    let norm = singular_values(scaled.as_ref())?[0];
    Ok(Forms { quotient: norm * norm * upper.density(&[0.0]) / lower.density(&[0.0]) })
}

fn run(Settings { pairs, dims, count }: &Settings, lab: &mut Lab) -> Result<()> {
    for Pair { lower, upper } in pairs {
        let ordered = (-200..400).map(|k| [1.05_f64.powi(k)]).all(|w| lower.profile(&w) <= upper.profile(&w));
        ensure!(ordered, "the profile of {lower} does not lie under that of {upper}");
    }
    let cases = iproduct!(dims, pairs).map(|(&dim, &pair)| Case { pair, dim });
    let rows = lab.each("quotients", cases, |case| eigenvalues(case, *count))?;
    let forms = lab.each("forms", pairs.iter().copied(), |pair| Ok([self::forms(pair)?]))?;

    let measured = |value: f64| Estimate::relative(value, 10f64.powi(-i32::from(DIGITS)));
    let largest = |value: fn(&Eigenvalue) -> Wide| {
        rows.in_each_case(|rows| measured(rows.largest(|row| value(row).to_f64())))
    };
    let of_forms = forms.in_each_case(|pair| measured(pair[0].quotient));
    lab.paper("forms", "the largest quotient of a pair's quadratic forms", &of_forms).at_most(1.0).bound();
    lab.paper("eigenvalues", "the largest quotient of a pair's eigenvalues", largest(|row| row.quotient))
        .at_most(1.0)
        .bound();
    lab.control("normalised", "the same for the probability measures", largest(|row| row.normalised))
        .at_most(1.0);
    let nearest = rounded(forms.largest(|row| row.quotient), 4);
    lab.summary(format!(
        "For {} pairs of kernels, the quotient of the forms reaches {nearest}.",
        pairs.len()
    ));

    let panel = |rows: &Rows<Case, Eigenvalue>| {
        let y = Axis::log10("$λ_j(T_2)/λ_j(T_1)$");
        let axes = Panel::new(format!("$d = {}$", rows.case().dim), Axis::linear("$j$"), y);
        let label = |row: &Row<Case, Eigenvalue>| {
            [row.case.pair.lower, row.case.pair.upper].map(super::density_label).join(" under ")
        };
        rows.plot(axes, label, |row| row.j as f64, |row| row.quotient.log10())
            .series(Series::bound("the lemma", [1.0, SHOWN as f64].map(|j| (j, 0.0))))
    };
    let shown = rows.filter(|row| row.j <= SHOWN).group_by(|row| row.case.dim);
    lab.figure("The quotients of the first eigenvalues of each pair.", panels(shown.iter().map(panel)));
    Ok(())
}
