//! Appendices B, C and E: the steps of the proofs.
//!
//! **Statement.** With ψ′ = ψ^(1+ε) and A² the supremum of Σ ψ′(μᵢ) eᵢ², the bias is at most φ(λ) in L²
//! (B.1) and A² φ(λ)/ψ′(λ) uniformly (B.2). The sample covariance is within 2/3 of the true one, in the
//! norm that λ weights, once n exceeds a threshold (a step of B.3). The squared Gelfand widths in L^∞ are at
//! most A² μₙ/ψ′(μₙ) (C.1) and at least of order n κₙ (C.2). Norms interpolate (E.1), leverage is at most
//! A²/ψ′(λ) (E.2), and the effective dimension is at most of order s⁻¹(1/ψ′(λ)) (E.3).
//!
//! **Set-up.** The kernel has s = 1. For powers φ and ψ it is cut to its leading eigenpairs, on both sides of
//! each inequality. Every worst case over targets has a closed form, except in E.1, where functions are
//! drawn. B.2 is also run for ψ = √t and φ = √t/(1 + ln(1/t)/8)^q, which meet its hypotheses, and there it
//! fails. B.3 is run at its threshold, and C.2 on equally spaced points, both under the uniform measure.
//! Step (61) of C.2 has 2 for 1/2, which changes no result. The errata have both repairs.

mod concentration;
mod inequalities;
mod uniform_bias;
mod widths;

pub(super) use concentration::threshold;
use rflab_lab::prelude::*;

experiment!("krr-appendices", "appendices");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    cases: Vec<inequalities::Case>,
    count: usize,
    draws: usize,
    concentration: concentration::Settings,
}

fn run(Settings { cases, count, draws, concentration }: &Settings, lab: &mut Lab) -> Result<()> {
    ensure!(*count >= 256, "`count` must be 256 at least, to reach below the least λ");
    let deviations = concentration.measure(lab)?;
    let explicit = inequalities::run(cases, *count, *draws, lab)?;
    let counterexample = uniform_bias::run(lab)?;
    let covariance = concentration.claim(&deviations, lab);
    let [width, dimension] = [widths::lower_bound(lab)?, widths::effective_dimension(cases, *count, lab)?];
    let caption = "Each step against its bound. Each curve of B.3 ends at the proof's threshold for n.";
    lab.figure(caption, panels(explicit.into_iter().chain([covariance, width, dimension])));
    let caption = "Lemma B.2 fails for ψ = √t and φ = √t/(1 + ln(1/t)/8)^q: without limit for q = 1, and by a \
                   factor for q = 5/4, where every target is bounded.";
    lab.further_figure("b-2", caption, panels(counterexample));
    Ok(())
}
