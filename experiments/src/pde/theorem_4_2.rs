//! Theorem 4.2: the strong form is quasi-optimal, and inherits the rates of Table 1.
//!
//! **Statement.** On a smooth domain, with a boundary operator of order l, the minimiser of the loss
//! (4.2) has an error in H^r, r = s + l + 1/2, of at most C times the best H² error from the same
//! space, modulo the null space. C is the product of two constants: the root of the loss bounds the
//! H^r norm (Proposition D.1), and the H² norm bounds the root of the loss (Lemma D.2).
//!
//! **Set-up.** The unit disc, γ = 1, and L = −(2 + sin xy) ∂xx − xy ∂xy − (1 + y²/2) ∂yy + y ∂x − x ∂y +
//! 1 + x², with Dirichlet data or Robin data for the conormal derivative; and −Δ with Neumann data.
//! The two constants are suprema over all polynomials of a growing degree. Each half order that a
//! boundary norm lacks makes one grow by at least the root of the degree, so "bounded" is read as a
//! growth exponent that is 0 to the nearest half. Their product is the C that Fourier and tanh
//! features are held to, for u = e^(x/2) sin(2x + y) + 1/(3 + x + y/2), wherever the best error is
//! above 1e-8 and so clear of rounding. For a half-integer r, the error is bounded above by the
//! geometric mean of its two neighbouring norms.
//!
//! For the rates, the solution of −div((2 + sin(x + y)) ∇u) + (1 + x²) u = f on (−1, 1) or the disc,
//! with Dirichlet data, ranges over the whole unit ball of each class, and the worst H² error is taken.
//! Features are drawn as in Theorem 3.2, with θ = 1/2 and δ = 0.1. At that theorem's N, the bound is C
//! times 16√λ times the norm of the embedding of ℋ^θ in H². So many features are dependent in doubles,
//! and on the smoothest classes reach rounding at once. The law is therefore fitted to draws of only M
//! features, whose span is smaller, and M stops before rounding flattens their errors too.

mod classes;
mod conditions;
mod constants;
mod solutions;

use anyhow::Result;
use rflab_figures::Figure;
use rflab_lab::old::{Findings, Lab};
use serde::Deserialize;

use super::spaces::Family;

rflab_lab::experiment!(old "rfm-theorem-4-2", "theorem_4_2");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    spaces: Vec<Family>,
    seeds: usize,
    degree: usize,
    stability_counts: Vec<usize>,
    stability_seeds: usize,
    classes: Vec<classes::Class>,
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    let solutions = solutions::trials(&settings.spaces, settings.seeds, lab)?;
    let on_polynomials = constants::on_polynomials(settings.degree, lab)?;
    let on_features = constants::on_features(&settings.stability_counts, settings.stability_seeds, lab)?;
    let classes = settings.classes.iter().map(|class| classes::trials(class, lab)).collect::<Result<_>>()?;

    let (on_polynomials, on_features) = (on_polynomials.flat()?.concat(), on_features.flat()?.concat());
    let (findings, [first, second]) = constants::reduce(Findings::new(), &on_polynomials, &on_features);
    let (findings, panels) =
        solutions::reduce(findings, &settings.spaces, &solutions.records()?, &on_polynomials, lab)?;
    let figure = panels.into_iter().fold(Figure::new("RFM Theorem 4.2"), Figure::panel);
    let findings = findings
        .figure(
            "The errors of the strong form, and their ratios to the best H² error. Rounding sets those \
             under 1e-8.",
            figure.columns(2),
        )
        .further_figure(
            "stability",
            "The constant of Proposition D.1. It grows when the boundary norm is too weak.",
            Figure::new("RFM Proposition D.1").panel(first).panel(second),
        );
    classes::reduce(findings, &settings.classes, classes, lab)
}
