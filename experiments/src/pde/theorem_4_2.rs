//! Theorem 4.2: the strong form is quasi-optimal, and inherits the rates of Table 1.
//!
//! **Statement.** On a smooth domain, with a boundary operator of order l, the minimiser of the loss
//! (4.2) has an error in H^r, r = s + l + 1/2, of at most C times the best H² error from the same
//! space, modulo the null space. C is the product of two constants: the root of the loss bounds the
//! H^r norm (Proposition D.1), and the H² norm bounds the root of the loss (Lemma D.2).
//!
//! **Set-up.** On the unit disc, with γ = 1, L = −A:∇² + y ∂x − x ∂y + 1 + x². Here A = a I + ττᵀ/2, with
//! a = 2 + sin xy and τ = (−y, x). B is the trace or a ∂/∂n + 1; a third problem is −Δ with Neumann data.
//!
//! *The constants.* The paper gives no values, so both are measured as suprema over polynomials. Half an
//! order too little in the boundary norm makes D.1's grow like the root of the degree, and the claim is
//! that the power of the degree is nearer to 0 than to 1/2. No finite degree shows more than that. For
//! L = 1 − Δ, higher degrees are within reach.
//!
//! *Quasi-optimality.* Fourier and tanh features are held to the product C of those measured constants,
//! for u = e^(x/2) sin(2x + y) + 1/(3 + x + y/2). A best error under 1e-8 counts as 1e-8, since rounding
//! sets it. For a half-integer r, the error is the geometric mean of its two neighbouring norms.
//!
//! *The rate.* On the unit disc and ball, 1 − Δ with Dirichlet data in H^(3/2) is solved with the N
//! leverage features of Theorem 3.2 (1). The worst H² error over the unit ball of H⁴ should have the order
//! p = 2 in L_N^(−p/d). The claim allows a quarter less, which is half way to its stand-in. Doubles keep only
//! some of so many features, so the error is found from all of them and from those alone.
//!
//! *The other classes.* −div((2 + sin(x + y)) ∇u) + (1 + x²) u has Dirichlet data on (−1, 1) or the disc,
//! and u ranges over each class's unit ball, with θ = 1/2. Theorem 3.2's N features reach rounding at once on
//! the smoothest classes, so no rate can be fitted to them. Their errors are compared with the theorems'
//! bound, and with the width: the error of the best space of dimension M. Rates are fitted to draws of
//! only M features, which the theorems do not cover.

mod classes;
mod conditions;
mod constants;
mod solutions;

use rflab_lab::prelude::*;

use super::balls::{self, Ball, Projection, Rate};
use super::spaces::Family;

experiment!("rfm-theorem-4-2", "theorem_4_2");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    spaces: Vec<Family>,
    seeds: usize,
    degree: usize,
    radial_degree: usize,
    stability_counts: Vec<usize>,
    stability_seeds: usize,
    balls: Vec<Ball>,
    ball_seeds: usize,
    classes: Vec<classes::Class>,
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let on_polynomials = constants::on_polynomials(lab, settings.degree, settings.radial_degree)?;
    let on_features = constants::on_features(lab, &settings.stability_counts, settings.stability_seeds)?;
    let pointwise = constants::pointwise(lab, &settings.spaces)?;
    let solutions = solutions::trials(lab, &settings.spaces, settings.seeds)?;
    let on_balls = balls::trials(
        lab,
        (&settings.balls, settings.ball_seeds),
        |basis| Ok(Projection::new(basis, basis.loss([0.0, 1.0], 1.5), 2)),
        Projection::worst_errors,
    )?;
    let classes: Vec<_> = settings.classes.iter().map(|class| classes::trials(lab, class)).try_collect()?;

    let ratio = solutions::claim(lab, &solutions, &on_polynomials);
    let rate = Rate {
        error: ["the worst H² error over H⁴", r"worst $\|u - u_N\|_{H^2}$"],
        order: |_| 2.0,
        half_derivative: 0.5,
        control: "solutions in H³",
    };
    let [predicted, found, in_doubles] = rate.claim(lab, &on_balls, |errors| errors);
    classes::claim(lab, &settings.classes, &classes);
    lab.summary(format!(
        "The error is at most {ratio} times the best H² error or 1e-8, and with Theorem 3.2's features its order over H⁴ is \
         {found}, where at least {predicted} is due. The bounds for whole classes say nothing at these sizes."
    ));
    lab.overview(
        "Strong form; disc and ball; H⁴ solutions",
        format!("error ≲ best; with Theorem 3.2, H² error ≲ L_N^(−p/d), order p ≥ {predicted}"),
        format!("≤ {ratio} × max(best, 1e-8); orders {found}, but {in_doubles} from the features that doubles keep"),
    );

    constants::claim(lab, &on_polynomials, &on_features, &pointwise);
    Ok(())
}
