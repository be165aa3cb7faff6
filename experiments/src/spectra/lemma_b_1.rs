//! Lemma B.1: ordered multipliers give ordered operators.
//!
//! **Statement.** If the Fourier multipliers of two kernels satisfy 0 ≤ K₂ ≤ K₁, their integral
//! operators on a domain satisfy 0 ⪯ T₂ ⪯ T₁. So each eigenvalue of T₂ is at most that of T₁.
//!
//! **Set-up.** Nothing is random. The multipliers are densities scaled to 1 at w = 0, on (−1, 1)ᵈ. The
//! eigenvalues are compared one by one. In d = 1 the quadratic forms are compared too: the largest
//! quotient ⟨T₂f, f⟩/⟨T₁f, f⟩ over polynomials f of degree 8, with both multipliers cut at |w| = 100.
//! The control scales each to a probability measure instead, which breaks the hypothesis.

use anyhow::{Result, ensure};
use rflab_core::Wide;
use rflab_core::dense::{Mat, singular_values};
use rflab_core::statistics::{Estimate, largest};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure};
use serde::{Deserialize, Serialize};

rflab_lab::experiment!(old "rfm-lemma-b-1", "lemma_b_1");

const DIGITS: u8 = 6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    pairs: Vec<Pair>,
    dims: Vec<usize>,
    count: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pair {
    lower: Measure,
    upper: Measure,
}

impl Pair {
    /// What turns a quotient for probability measures into one for the profiles.
    fn masses(self, dim: usize) -> Wide {
        Wide::exp(self.lower.ln_mass(dim) - self.upper.ln_mass(dim))
    }

    /// The largest quotient of the forms is ‖T₂^½ T₁^−½‖².
    fn form_quotient(self) -> Result<f64> {
        let operator = |measure: Measure| {
            let kernel = Kernel::new(measure, 1, 1.0)?;
            KernelOperator::new(kernel, &Resolution { degree: 8, ..Resolution::up_to(&kernel, 100.0) })
        };
        let (lower, upper) = (operator(self.lower)?, operator(self.upper)?);
        let overlap = lower.to_modes(upper.to_coefficients(Mat::identity(9, 9).as_ref()).as_ref());
        let scaled = Mat::from_fn(9, 9, |i, j| {
            overlap[(i, j)] * (lower.eigenvalues()[j] / upper.eigenvalues()[i]).sqrt()
        });
        Ok(singular_values(scaled.as_ref())?[0].powi(2) * upper.density(&[0.0]) / lower.density(&[0.0]))
    }
}

fn run(Settings { pairs, dims, count }: &Settings, lab: &Lab) -> Result<Findings> {
    for Pair { lower, upper } in pairs {
        let ordered = (-200..400).map(|k| [1.05_f64.powi(k)]).all(|w| lower.profile(&w) <= upper.profile(&w));
        ensure!(ordered, "the profile of {lower} does not lie under that of {upper}");
    }
    let cases: Vec<(Pair, usize)> =
        dims.iter().flat_map(|&dim| pairs.iter().map(move |&pair| (pair, dim))).collect();
    let quotients = lab.each("eigenvalues", &cases, |&(pair, dim)| {
        let spectrum = |measure| super::eigenvalues(&Kernel::new(measure, dim, 1.0)?, *count, DIGITS + 1);
        Ok(spectrum(pair.lower)?
            .into_iter()
            .zip(spectrum(pair.upper)?)
            .map(|(low, high)| low / high)
            .collect::<Vec<Wide>>())
    });
    let forms = lab.each("forms", pairs, |pair| pair.form_quotient());
    let (quotients, forms) = (quotients.flat()?, pairs.iter().zip(forms.flat()?).collect::<Vec<_>>());

    let mut rows = vec![];
    let mut figure = Figure::new("RFM Lemma B.1");
    for (cases, quotients) in cases.chunks(pairs.len()).zip(quotients.chunks(pairs.len())) {
        let mut panel =
            Panel::new(format!("d = {}", cases[0].1), Axis::linear("j"), Axis::log10("λⱼ(T₂)/λⱼ(T₁)"));
        for (&(pair, dim), quotients) in cases.iter().zip(quotients) {
            let own = (1..)
                .zip(quotients)
                .map(|(j, &quotient)| (pair, dim, j, quotient * pair.masses(dim), quotient));
            let points = own.clone().take(20).map(|row| (f64::from(row.2), row.3.log10()));
            panel = panel.series(Series::dots(format!("{} under {}", pair.lower, pair.upper), points));
            rows.extend(own);
        }
        figure = figure.panel(panel);
    }
    let measured = |values: &mut dyn Iterator<Item = f64>| Estimate::relative(largest(values), 1e-6);
    Ok(Findings::new()
        .table(
            Table::of("quotients", "one eigenvalue of a pair of kernels", &rows)
                .exact("lower", "the smaller multiplier", |row| row.0.lower)
                .exact("upper", "the larger multiplier", |row| row.0.upper)
                .exact("dim", "the dimension", |row| row.1)
                .exact("j", "the index", |row| row.2)
                .wide("quotient", "the eigenvalue of the smaller over that of the larger", DIGITS, |row| {
                    row.3
                }),
        )
        .table(
            Table::of("forms", "one pair of kernels in d = 1", &forms)
                .exact("lower", "the smaller multiplier", |row| row.0.lower)
                .exact("upper", "the larger multiplier", |row| row.0.upper)
                .number("quotient", "the largest quotient of the quadratic forms", Digits(DIGITS), |row| {
                    row.1
                }),
        )
        .figure("The quotients of the first eigenvalues of each pair. The lemma allows 1.", figure)
        .claims([
            Claim::paper(
                "forms",
                "the largest quotient of the quadratic forms is at most 1",
                measured(&mut forms.iter().map(|row| row.1)),
            )
            .at_most(1.0),
            Claim::paper(
                "eigenvalues",
                "the largest quotient of eigenvalues is at most 1",
                measured(&mut rows.iter().map(|row| row.3.to_f64())),
            )
            .at_most(1.0),
            Claim::control(
                "normalised",
                "the same holds for the probability measures",
                measured(&mut rows.iter().map(|row| row.4.to_f64())),
            )
            .at_most(1.0),
        ]))
}
