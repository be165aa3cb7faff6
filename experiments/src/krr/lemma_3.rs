//! Lemma 3: Assumption `8*` as a condition on capacities.
//!
//! **Statement.** Let the kernel's norm be a local Dirichlet form, and its eigenfunctions those of the
//! weighted Laplacian. The capacity of B(x, r/2) in B(x, r) is of order r^d / κ(1/r), which is (40).
//! Assumption 1 gives one side of `8*`, which is (14). And `8*` is equivalent to (15): the inverse of
//! the capacity is of order ψ⁻¹(V)/V, where V is the least measure of a ball of radius r.
//!
//! **Set-up.** Nothing is random. The circle's kernel is local for s = 1 alone, where the order in (40)
//! is 1/r. Capacities come from finite differences. The equivalence is tested by solving each side for
//! the power α of ψ = t^α, with the measured s(n). It is claimed for the uniform measure. Under ν_k,
//! k ≥ 1, the constant is no eigenfunction, so the lemma's hypothesis fails, and the two powers differ.

use anyhow::Result;
use rflab_core::statistics::Estimate;
use rflab_figures::{Figure, Series};
use rflab_lab::Accuracy::{Decimals, Digits};
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_regression::circle::{Circle, Mercer};
use rflab_regression::potential::capacity;
use serde::Deserialize;

use super::laws::{asymptotic, curves, doublings, exponent, hull, only_uniform};

rflab_lab::experiment!(old "krr-lemma-3", "lemma_3");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    ks: Vec<u32>,
    count: usize,
    epsilon: f64,
}

/// The ball of radius 1/n, and the first n eigenfunctions.
#[derive(Clone)]
struct Row {
    circle: Circle,
    n: f64,
    capacity: f64,
    ball: f64,
    growth: f64,
}

impl Row {
    /// The capacity times ψ⁻¹(V)/V, for ψ = t^(α + excess) and the sharp α.
    fn product(&self, excess: f64) -> (f64, f64) {
        (self.n, self.capacity * self.ball.powf(1.0 / (self.circle.embedding_exponent() + excess) - 1.0))
    }

    /// The argument of ψ in Assumption 8*.
    fn argument(&self) -> f64 {
        self.n * self.circle.symbol(self.n) / self.growth
    }
}

/// The α that (15) asks for, and the α that Assumption 8* asks for.
fn powers(rows: &[Row]) -> [Estimate; 2] {
    [
        exponent(rows, |row| (row.ball / row.capacity, row.ball)),
        exponent(rows, |row| (row.argument(), 1.0 / row.growth)),
    ]
}

fn run(Settings { ks, count, epsilon }: &Settings, lab: &Lab) -> Result<Findings> {
    anyhow::ensure!(
        ks[0] == 0 && (0.05..=1.0).contains(epsilon),
        "`ks` must start with 0, and `epsilon` lie between 0.05 and 1"
    );
    let (sizes, circles) = (doublings(*count)?, ks.iter().map(|&k| Circle { k, s: 1.0 }).collect::<Vec<_>>());
    let growths = lab.each("growth", &circles, |&circle| {
        let pairs = Mercer::new(circle, *count)?;
        Ok(sizes.iter().map(|&n| pairs.growth(n)).collect::<Vec<f64>>())
    });
    let rows = |(&circle, growths): (&Circle, Vec<f64>)| {
        let row = |(n, growth): (f64, f64)| Row {
            circle,
            n,
            capacity: capacity(|_| 1.0, 0.0, 1.0 / n),
            ball: circle.least_ball(1.0 / n),
            growth,
        };
        sizes.iter().map(|&n| n as f64).zip(growths).map(row).collect()
    };
    let groups: Vec<Vec<Row>> = circles.iter().zip(growths.flat()?).map(rows).collect();

    let basis = |&circle: &Circle| {
        let statement = format!(
            "k = {}: the constant is an eigenfunction (the varying share of T1, 0 up to rounding)",
            circle.k
        );
        let measured = Estimate::within(circle.constant_defect(), 1e-14);
        Claim::hypothesis(format!("laplacian-basis-k{}", circle.k), statement, measured)
            .at_most(1e-12)
            .expecting(only_uniform(circle))
    };
    let (uniform, [by_capacity, by_growth]) = (&groups[0], powers(&groups[0]));
    let one_side = exponent(uniform, |row| (row.n, row.argument().powf(0.5 * (1.0 + epsilon)) * row.growth));
    let difference = Estimate {
        value: by_capacity.value - by_growth.value,
        low: by_capacity.low - by_growth.high,
        high: by_capacity.high - by_growth.low,
    };
    let products = |excess: f64| hull(groups.iter().map(|rows| exponent(rows, |row| row.product(excess))));
    let findings = Findings::new().claims(circles.iter().map(basis)).claims([
        asymptotic(
            Claim::paper(
                "capacity",
                "(40): the exponent of the capacity in 1/r",
                exponent(uniform, |row| (row.n, row.capacity)),
            ),
            1.0,
        ),
        Claim::paper("one-side", "(14), k = 0: the exponent of ψ^(1+ε)(n κₙ/s(n)) s(n)", one_side)
            .at_most(0.0),
        asymptotic(
            Claim::paper(
                "equivalence",
                "k = 0: the α that (15) asks for, less the α that 8* asks for",
                difference,
            ),
            0.0,
        ),
        asymptotic(
            Claim::sharper(
                "isocapacitary",
                "(15) holds for every k at the least α of Assumption 1: the exponent of cap · ψ⁻¹(V)/V",
                products(0.0),
            ),
            0.0,
        ),
        asymptotic(Claim::control("blunt", "(15) holds with α larger by 0.1", products(0.1)), 0.0),
    ]);

    let all = groups.concat();
    let balls = Table::of("capacities", "The ball of radius 1/n, and the first n eigenfunctions.", &all)
        .exact("k", "half the order of the density's zero", |row| row.circle.k)
        .exact("n", "the inverse of the radius", |row| row.n)
        .number("capacity", "that of the half ball in the ball", Digits(6), |row| row.capacity)
        .number("least_ball", "V, the least measure of such a ball", Digits(6), |row| row.ball)
        .number("growth", "s(n)", Digits(3), |row| row.growth);
    let alphas = Table::of("powers", "The power of ψ that each side of the equivalence asks for.", &groups)
        .exact("k", "half the order of the density's zero", |rows| rows[0].circle.k)
        .number("by_capacity", "from (15)", Decimals(2), |rows| powers(rows)[0].value)
        .number("by_growth", "from Assumption 8*, with the measured s(n)", Decimals(2), |rows| {
            powers(rows)[1].value
        });
    let label = |row: &Row| format!("k = {}", row.circle.k);
    let control = Series::line("control: k = 0, α + 0.1", uniform.iter().map(|row| row.product(0.1)));
    let figure = Figure::new("KRR Lemma 3")
        .panel(
            curves(["(15) asks for level lines", "1/r", "cap · ψ⁻¹(V)/V"], &groups, label, |row| {
                row.product(0.0)
            })
            .series(control),
        )
        .panel(curves(["So does the Laplacian's eigenbasis", "n", "s(n) V(1/n)"], &groups, label, |row| {
            (row.n, row.growth * row.ball)
        }));
    let caption = "The condition on capacities holds for every measure. Its link to the eigenfunctions \
                   holds for the uniform one alone.";
    Ok(findings.table(balls).table(alphas).figure(caption, figure))
}
