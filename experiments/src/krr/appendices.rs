//! Appendices B, C and E: the steps of the proofs.
//!
//! **Statement.** With ψ′ = ψ^(1+ε) and A² the supremum of Σ ψ′(μᵢ) eᵢ², the bias is at most φ(λ) in L²
//! (B.1) and A² φ(λ)/ψ′(λ) uniformly (B.2). The sample covariance is within 2/3 of the true one, in the
//! norm that λ weights, once n passes a threshold (B.3). The squared Gelfand widths in L^∞ are at most
//! A² μₙ/ψ′(μₙ) (C.1) and at least of order n κₙ (C.2). Norms interpolate (E.1), leverage is at most
//! A²/ψ′(λ) (E.2), and the effective dimension is at most of order s⁻¹(1/ψ′(λ)) (E.3).
//!
//! **Set-up.** The kernel has s = 1 and is cut to its leading eigenpairs, on both sides of each
//! inequality. Every worst case over targets has a closed form, except in E.1, where functions are
//! drawn. B.3 is run at its threshold, and C.2 on equally spaced points, both under the uniform measure.
//! Step (61) of C.2 has 2 for 1/2, a slip that changes no result: see the errata.

mod concentration;
mod inequalities;
mod widths;

use anyhow::{Result, ensure};
use rflab_figures::Figure;
use rflab_lab::old::{Findings, Lab};
use serde::Deserialize;

rflab_lab::experiment!(old "krr-appendices", "appendices");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    cases: Vec<inequalities::Case>,
    count: usize,
    draws: usize,
    concentration: concentration::Settings,
}

fn run(Settings { cases, count, draws, concentration }: &Settings, lab: &Lab) -> Result<Findings> {
    ensure!(*count >= 256, "`count` must be 256 at least, to reach below the least λ");
    let ratios = lab.trials("inequalities", cases, 1, |case, stream| case.ratios(*count, *draws, stream));
    let (samples, deviations) = concentration.trials(lab)?;

    let (findings, first) = inequalities::reduce(Findings::new(), &ratios.flat()?.concat());
    let (findings, second) = concentration.reduce(findings, &samples, &deviations.records()?);
    let (findings, [third, fourth]) = widths::reduce(findings, cases, *count)?;
    let figure =
        Figure::new("KRR Appendices B, C and E").panel(first).panel(second).panel(third).panel(fourth);
    Ok(findings.figure(
        "Each step against its bound. Each curve of B.3 ends at the proof's threshold for n.",
        figure,
    ))
}
