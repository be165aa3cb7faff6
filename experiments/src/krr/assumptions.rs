//! Assumptions 1, 4 and `8*`, and Corollary 2.1: the eigenvalue sandwich.
//!
//! **Statement.** The scale of ψ^(1+ε) consists of bounded functions (1). The sum of the first n
//! squared eigenfunctions has a supremum of order s(n) (4), for which the paper's example takes
//! n^(2k+1). The index function is sharp: ψ(n κₙ / s(n)) ≍ 1/s(n) (`8*`). Then, up to the ε,
//! ψ(μₙ) s(n) is bounded above and below (Corollary 2.1).
//!
//! **Set-up.** Nothing is random. On the circle with ν_k and κⱼ = (1 + j²)^(−s), the least power
//! ψ = t^α that meets Assumption 1 has α = (2k + 1)/(2k + 2s). It is measured as the growth of the
//! leverage at the density's zero. Suprema are over 400 points that crowd towards that zero. An
//! exponent is the slope over the last doubling, and is read to one decimal. For k ≥ 1 this ψ misses
//! `8*`, and a larger power misses it further; the sandwich holds even so.

use anyhow::Result;
use rflab_core::statistics::Estimate;
use rflab_figures::Figure;
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_regression::circle::{Circle, Mercer};
use serde::{Deserialize, Serialize};

use super::laws::{asymptotic, curves, doublings, exponent, hull, only_uniform, tag};

rflab_lab::experiment!(old "krr-assumptions", "assumptions");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    circles: Vec<Circle>,
    count: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Row {
    circle: Circle,
    n: f64,
    eigenvalue: f64,
    growth: f64,
}

impl Row {
    fn psi(&self, t: f64) -> f64 {
        t.powf(self.circle.embedding_exponent())
    }

    fn sharpness(&self) -> f64 {
        self.psi(self.n * self.circle.symbol(self.n) / self.growth) * self.growth
    }

    fn sandwich(&self) -> f64 {
        self.psi(self.eigenvalue) * self.growth
    }
}

/// The rows, and the exponent with which the leverage at 0 grows in 1/λ.
fn measure(circle: Circle, count: usize) -> Result<(Vec<Row>, Estimate)> {
    let count = Mercer::resolved(circle, count);
    let pairs = Mercer::new(circle, count)?;
    let row =
        |n: usize| Row { circle, n: n as f64, eigenvalue: pairs.values[n - 1], growth: pairs.growth(n) };
    // λ = r^(2k+2s) resolves the length r. Rounding errors grow like r^(−2k).
    let (k, s) = (f64::from(circle.k), circle.s);
    let finest = 1e-12_f64.powf(0.5 / k).max(1.0 / 256.0);
    let leverage = |r: &f64| {
        let lambda = r.powf(2.0 * (k + s));
        (1.0 / lambda, circle.leverage_at_zero(lambda, (128.0 / r) as usize))
    };
    Ok((
        doublings(count)?.into_iter().map(row).collect(),
        exponent(&[4.0 * finest, 2.0 * finest, finest], leverage),
    ))
}

fn run(Settings { circles, count }: &Settings, lab: &Lab) -> Result<Findings> {
    let (groups, alphas): (Vec<Vec<Row>>, Vec<Estimate>) =
        lab.each("growth", circles, |&circle| measure(circle, *count)).flat()?.into_iter().unzip();
    let mut findings = Findings::new();
    for rows in &groups {
        let (circle, name) = (rows[0].circle, tag(rows[0].circle));
        let growth =
            format!("{circle}: Assumption 4 with the paper's s(n) = n^(2k+1): the exponent of the supremum");
        let growth =
            Claim::hypothesis(format!("growth-{name}"), growth, exponent(rows, |row| (row.n, row.growth)));
        let sharp = format!(
            "{circle}: Assumption 8* at the least α of Assumption 1: the exponent of ψ(n κₙ/s(n)) s(n)"
        );
        let sharp =
            Claim::hypothesis(format!("sharp-{name}"), sharp, exponent(rows, |row| (row.n, row.sharpness())));
        let claims = [asymptotic(growth, f64::from(2 * circle.k + 1)), asymptotic(sharp, 0.0)];
        findings = findings.claims(claims.map(|claim| claim.expecting(only_uniform(circle))));
    }
    let over_all = |value: &dyn Fn(&Row) -> f64| {
        hull(groups.iter().map(|rows| exponent(rows, |row| (row.n, value(row)))))
    };
    let embedding = hull(
        alphas
            .iter()
            .zip(circles)
            .map(|(alpha, circle)| alpha.map(|alpha| alpha - circle.embedding_exponent())),
    );
    let growth = over_all(&|row| row.growth / row.n.powf(row.circle.growth_exponent()));
    let claims = [
        Claim::paper(
            "sandwich",
            "Corollary 2.1, in every case: ψ(μₙ) s(n) has the exponent 0",
            over_all(&Row::sandwich),
        ),
        Claim::sharper(
            "embedding",
            "the leverage at 0 grows like λ^−α with α = (2k + 1)/(2k + 2s): the excess of the exponent",
            embedding,
        ),
        Claim::sharper(
            "true-growth",
            "s(n) ≍ n^γ with γ = s(2k + 1)/(k + s): the excess of the exponent",
            growth,
        ),
        Claim::control(
            "blunt-sandwich",
            "the sandwich holds with a ψ that is not sharp, t^(α + 0.2)",
            over_all(&|row| row.sandwich() * row.eigenvalue.powf(0.2)),
        ),
    ];

    let rows = groups.concat();
    let table = Table::of("growth", "The first n eigenpairs of one kernel and measure.", &rows)
        .exact("k", "half the order of the density's zero", |row| row.circle.k)
        .exact("s", "the kernel's Sobolev order", |row| row.circle.s)
        .exact("n", "the number of eigenfunctions", |row| row.n)
        .number("eigenvalue", "μₙ", Digits(4), |row| row.eigenvalue)
        .number("growth", "s(n), the largest sum of their squares at a probe", Digits(3), |row| row.growth)
        .number(
            "sharpness",
            "ψ(n κₙ / s(n)) s(n), which Assumption 8* keeps bounded",
            Digits(3),
            Row::sharpness,
        )
        .number("sandwich", "ψ(μₙ) s(n)", Digits(3), Row::sandwich);
    let panel = |title, y, value: fn(&Row) -> f64| {
        curves([title, "n", y], &groups, |row| row.circle.to_string(), |row| (row.n, value(row)))
    };
    let figure = Figure::new("KRR Assumptions 4 and 8*, and Corollary 2.1")
        .panel(panel("Growth of the eigenfunctions", "s(n)", |row| row.growth))
        .panel(panel("Assumption 8* asks for level lines", "ψ(n κₙ / s(n)) s(n)", Row::sharpness))
        .panel(panel("The sandwich", "ψ(μₙ) s(n)", Row::sandwich));
    let caption = "Only the uniform measure meets Assumption 8*, but the sandwich holds for every measure.";
    Ok(findings.claims(claims.map(|claim| asymptotic(claim, 0.0))).table(table).figure(caption, figure))
}
