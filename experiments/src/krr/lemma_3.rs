//! Lemma 3: Assumption `8*` as a condition on capacities.
//!
//! **Statement.** Let the kernel's norm be a local Dirichlet form, and its eigenfunctions those of the
//! weighted Laplacian. The capacity of B(x, r/2) in B(x, r) is of order r^d / κ(1/r), which is (40).
//! Assumption 1 gives one side of `8*`, which is (14). And `8*` is equivalent to (15): the inverse of
//! the capacity is of order ψ⁻¹(V)/V, where V is the least measure of a ball of radius r.
//!
//! **Set-up.** Nothing is random. The circle's kernel is local for s = 1 alone, where the order in (40)
//! is 1/r. Capacities come from finite differences. The equivalence is tested by solving each side for
//! the power α of ψ = t^α, with the measured s(n). The uniform measure meets the hypotheses. The measures
//! ν_k with k ≥ 1 are the control: their eigenfunctions are not the Laplacian's, as the constant is none.

use rflab_lab::prelude::*;
use rflab_regression::circle::Mercer;
use rflab_regression::potential::capacity;

use super::laws::{Model, RESOLUTION, difference, doublings, exponent, exponents};

experiment!("krr-lemma-3", "lemma_3");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    ks: Vec<u32>,
    count: usize,
    epsilon: f64,
}

/// The ball of radius 1/n, and the first n eigenfunctions.
#[derive(Record, Serialize, Deserialize)]
struct Ball {
    /// The inverse of the radius.
    n: f64,
    /// The capacity of the half ball in the ball.
    #[column(digits = 6)]
    capacity: f64,
    /// V, the least measure of such a ball.
    #[column(digits = 6)]
    least_ball: f64,
    /// s(n).
    #[column(digits = 3)]
    growth: f64,
    /// n κₙ / s(n), the argument of ψ in Assumption 8*.
    #[column(digits = 3)]
    argument: f64,
}

/// The power α of ψ that each side of the equivalence asks for.
#[derive(Record)]
struct Powers {
    /// Half the order of the density's zero.
    k: u32,
    /// From (15).
    #[column(decimals = 2)]
    by_capacity: f64,
    /// From Assumption 8*, with the measured s(n).
    #[column(decimals = 2)]
    by_growth: f64,
}

fn balls(model: &Model, count: usize) -> Result<Vec<Ball>> {
    let (circle, sizes) = (model.circle(), doublings(count)?);
    let pairs = Mercer::new(circle, count)?;
    let ball = |size: usize| {
        let (n, growth) = (size as f64, pairs.growth(size));
        let (capacity, least_ball) = (capacity(|_| 1.0, 0.0, 1.0 / n), circle.least_ball(1.0 / n));
        Ball { n, capacity, least_ball, growth, argument: n * circle.symbol(n) / growth }
    };
    Ok(sizes.into_iter().map(ball).collect())
}

fn by_capacity(case: &Rows<Model, Ball>) -> Estimate {
    exponent(case, |row| (row.least_ball / row.capacity, row.least_ball))
}

fn by_growth(case: &Rows<Model, Ball>) -> Estimate {
    exponent(case, |row| (row.argument, 1.0 / row.growth))
}

fn run(Settings { ks, count, epsilon }: &Settings, lab: &mut Lab) -> Result<()> {
    ensure!(
        ks[0] == 0 && (0.05..=1.0).contains(epsilon),
        "`ks` must start with 0, and `epsilon` lie between 0.05 and 1"
    );
    let rows =
        lab.each("capacities", ks.iter().map(|&k| Model { k, s: 1.0 }), |model| balls(model, *count))?;
    let (uniform, vanishing) = (rows.filter(|row| row.case.k == 0), rows.filter(|row| row.case.k > 0));
    let powers = |case: &Rows<Model, Ball>| Powers {
        k: case.case().k,
        by_capacity: by_capacity(case).value,
        by_growth: by_growth(case).value,
    };
    lab.table("powers", rows.by_case().iter().map(powers));

    lab.paper(
        "capacity",
        "(40): the exponent of the capacity in 1/r",
        exponent(&uniform, |row| (row.n, row.capacity)),
    )
    .near(1.0, RESOLUTION)
    .stand_in("a bounded capacity", Estimate::exact(0.0));
    let one_side = |growth: fn(&Ball) -> f64| {
        let psi = |t: f64| t.powf(0.5 * (1.0 + epsilon));
        exponent(&uniform, |row| (row.n, psi(row.argument * row.growth / growth(row)) * growth(row)))
    };
    lab.paper("one-side", "(14), k = 0: the exponent of ψ^(1+ε)(n κₙ/s(n)) s(n)", one_side(|row| row.growth))
        .at_most(0.0)
        .stand_in("s(n) = n^(3/2), as under ν_1", one_side(|row| row.n.powf(1.5)));
    let mismatch = |case: &Rows<Model, Ball>| difference(by_capacity(case), by_growth(case));
    let with_bounded_capacity = exponent(&uniform, |row| (row.least_ball, row.least_ball));
    lab.paper(
        "equivalence",
        "k = 0: the α that (15) asks for, less the α that 8* asks for",
        mismatch(&uniform),
    )
    .near(0.0, RESOLUTION)
    .stand_in("a bounded capacity", difference(with_bounded_capacity, by_growth(&uniform)));
    if !vanishing.is_empty() {
        let statement = "the same for k ≥ 1, where the eigenfunctions are not the Laplacian's";
        lab.control("other-eigenbasis", statement, vanishing.in_each_case(mismatch)).near(0.0, RESOLUTION);
    }
    let product = |row: &Row<Model, Ball>, alpha: f64| row.capacity * row.least_ball.powf(1.0 / alpha - 1.0);
    let at_least_alpha = |row: &Row<Model, Ball>| product(row, row.case.circle().embedding_exponent());
    lab.sharper(
        "isocapacitary",
        "(15) holds for every k at the least α of Assumption 1: the exponent of cap · ψ⁻¹(V)/V",
        exponents(&rows, |row| (row.n, at_least_alpha(row))),
    )
    .near(0.0, RESOLUTION)
    .stand_in("the uniform measure's α", exponents(&rows, |row| (row.n, product(row, 0.5))));
    lab.summary(format!(
        "Under the uniform measure, (15) and Assumption 8* ask for the same power of ψ: {} and {}.",
        rounded(by_capacity(&uniform).value, 2),
        rounded(by_growth(&uniform).value, 2)
    ));

    let panel = |title, x, y| Panel::new(title, Axis::log(x), Axis::log(y));
    let label = |row: &Row<Model, Ball>| row.case.label();
    let condition = panel("(15) asks for level lines", "$1/r$", r"capacity × $\psi^{-1}(V)/V$");
    let eigenbasis = panel("So does the Laplacian's eigenbasis", "eigenfunctions $n$", "$s(n) V(1/n)$");
    lab.figure(
        "The condition on capacities holds for every measure. Its link to the eigenfunctions holds for the \
         uniform one alone, which is the one that meets the lemma's hypotheses.",
        panels([
            rows.plot(condition, label, |row| row.n, at_least_alpha),
            rows.plot(eigenbasis, label, |row| row.n, |row| row.growth * row.least_ball),
        ]),
    );
    Ok(())
}
