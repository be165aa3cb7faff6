//! The counterexample to B.2: s = 1, the uniform measure, ψ = √t and φ = √t/(1 + ln(1/t)/8)^q.
//!
//! Over the polynomials of degree J in the unit ball of φ, the largest ‖f − f_λ‖²_∞ is
//! Σ λ² φ(κⱼ)/(κⱼ + λ)² over |j| ≤ J, by the Cauchy–Schwarz inequality.

use std::f64::consts::LN_10;

use rflab_core::quadrature::Rule;
use rflab_lab::prelude::*;
use rflab_regression::circle::Circle;
use rflab_regression::scales::{Index, squared_bias};

const CIRCLE: Circle = Circle { k: 0, s: 1.0 };
/// Terms are summed up to this frequency, and integrated beyond it, which errs by about its inverse square.
const SUMMED: u32 = 1000;
const DEGREES: [f64; 7] = [3.0, 12.0, 30.0, 60.0, 100.0, 200.0, 300.0];

#[derive(Record)]
struct Case {
    /// The power q of the logarithm in φ.
    log_power: f64,
    /// The ε of ψ′.
    epsilon: f64,
    /// The penalty λ.
    #[column(digits = 4)]
    lambda: f64,
}

/// The two sides of B.2, for one set of targets.
#[derive(Record, Serialize, Deserialize)]
struct Sides {
    /// The decimal logarithm of the degree J; empty for the whole unit ball.
    #[column(decimals = 0)]
    log10_degree: Option<f64>,
    /// The largest left side, over the right side.
    #[column(digits = 4)]
    ratio: f64,
}

/// The largest left side, for the degree exp(`ln_degree`), which may be infinite if q > 1.
fn left_side(q: f64, lambda: f64, ln_degree: f64) -> f64 {
    let term = |j: f64| squared_bias(CIRCLE.symbol(j), lambda, Index { power: 0.5, log_power: q });
    let head: f64 = (1..=SUMMED).map(|j| term(j.into())).sum();
    // In u = ln j. From `far` on, κ is negligible beside λ, and the integrand is (1 + u/4)^−q.
    let (start, far) = ((f64::from(SUMMED) + 0.5).ln(), ln_degree.min(20.0 - lambda.ln() / 2.0));
    let edges = (0..=64).map(|i| start + (far - start) * f64::from(i) / 64.0).collect_vec();
    let middle = Rule::gauss(12).on_panels(&edges).integrate(|u| u.exp() * term(u.exp()));
    let primitive =
        |u: f64| if q == 1.0 { (1.0 + u / 4.0).ln() } else { (1.0 + u / 4.0).powf(1.0 - q) / (1.0 - q) };
    term(0.0) + 2.0 * (head + middle + 4.0 * (primitive(ln_degree) - primitive(far)))
}

fn sides(&Case { log_power, epsilon, lambda }: &Case, log10_degree: Option<f64>) -> Sides {
    let (phi, psi) = (Index { power: 0.5, log_power }, Index::power(0.5 * (1.0 + epsilon)));
    let right = CIRCLE.symbol_sum(|mu| psi.at(mu)) * phi.at(lambda) / psi.at(lambda);
    let ln_degree = log10_degree.map_or(f64::INFINITY, |tens| tens * LN_10);
    Sides { log10_degree, ratio: left_side(log_power, lambda, ln_degree) / right }
}

pub fn run(lab: &mut Lab) -> Result<[Panel; 2]> {
    let cases = [0.5, 0.25, 0.1].map(|epsilon| Case { log_power: 1.0, epsilon, lambda: 0.1 });
    let unbounded =
        lab.each("b-2-unbounded", cases, |case| Ok(DEGREES.map(|tens| sides(case, Some(tens)))))?;
    let cases = [0.2, 0.1, 0.05, 0.02].map(|epsilon| Case {
        log_power: 1.25,
        epsilon,
        lambda: libm::exp(-2.0 / epsilon),
    });
    let bounded = lab.each("b-2-bounded", cases, |case| Ok([sides(case, None)]))?;

    lab.about("Lemma B.2");
    // The lemma needs only one ε from which on it holds, so the least ratio counts.
    let least = |rows: &Rows<Case, Sides>| {
        Estimate::relative(rows.last_of_each_trial().smallest(|row| row.ratio), 1e-5)
    };
    let statement =
        "q = 1, λ = 0.1, degree 1e300: the worst squared bias at a point over its bound, least over ε";
    lab.paper("b-2-unbounded", statement, least(&unbounded)).at_most(1.0).expecting(Verdict::Refuted);
    let statement = "q = 5/4, λ = exp(−2/ε), where every target is bounded: the same, least over ε";
    lab.paper("b-2-bounded", statement, least(&bounded)).at_most(1.0).expecting(Verdict::Refuted);
    lab.summary(
        "It fails where φ and ψ differ only by a logarithm. It holds if φ/ψ^(1+ε) rises for some ε > 0, as for \
         powers. The theorems do not need that.",
    );

    let (y, degree) =
        (|| Axis::linear("left side / right side"), |row: &Row<Case, Sides>| row.log10_degree.unwrap_or(0.0));
    let growing = Panel::new(r"$q = 1$, $\lambda = 0.1$", Axis::log10("degree $J$"), y());
    let growing =
        unbounded.plot(growing, |row| format!(r"$\epsilon = {}$", row.case.epsilon), degree, |row| row.ratio);
    let limit = Panel::new(r"$q = 5/4$, $\lambda = \exp(-2/\epsilon)$", Axis::log(r"$\epsilon$"), y())
        .series(bounded.series("the whole unit ball", |row| row.case.epsilon, |row| row.ratio))
        .series(Series::law("limit $4/e$", [0.02, 0.2].map(|epsilon| (epsilon, 4.0 / std::f64::consts::E))));
    Ok([
        growing.series(Series::bound("bound", DEGREES.map(|tens| (tens, 1.0)))),
        limit.series(Series::bound("bound", [(0.02, 1.0), (0.2, 1.0)])),
    ])
}

#[test]
fn the_left_side_is_the_plain_sum() {
    let phi = Index { power: 0.5, log_power: 1.0 };
    let sum: f64 = (-300_000..=300_000).map(|j| squared_bias(CIRCLE.symbol(j.into()), 1e-7, phi)).sum();
    assert!((left_side(1.0, 1e-7, 300_000.5f64.ln()) / sum - 1.0).abs() < 1e-7);
}

#[test]
fn the_ratio_for_bounded_targets_tends_to_four_over_e() {
    // To first order in ε the ratio is (4/e)(1 + 4ε).
    let ratio = sides(&Case { log_power: 1.25, epsilon: 0.01, lambda: libm::exp(-200.0) }, None).ratio;
    assert!((ratio * std::f64::consts::E / 4.0 / 1.04 - 1.0).abs() < 0.015, "{ratio}");
}
