//! Theorem 4.3: the weak form is quasi-optimal.
//!
//! **Statement.** If the form a is continuous with constant M and coercive with constant α, the
//! Galerkin solution's error is at most M/α times that of the best approximation from the same space.
//!
//! **Set-up.** The Neumann problem (4.5) with A = (2 + sin(x + y)) I and c = 1 + x², so M/α = 3, on the
//! square (−1, 1)² and inside the curve r = 0.9 + 0.1 cos 3t. The solution is
//! e^(x/2) sin(2x + y) + 1/(3 + x + y/2), and the load is built from f and g alone. Fourier and tanh
//! features are drawn uniformly, and orthonormalised. One control leaves the boundary term out of the
//! load. The other assembles the system from the raw features, which loses half the digits.

use anyhow::{Result, ensure};
use rflab_core::random::Stream;
use rflab_figures::{Axis, Figure, Panel};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Profile, Table};
use rflab_pde::geometry::{Curve, Domain, Shape};
use rflab_pde::problem::{Condition, Problem};
use rflab_pde::variational::{Functions, Galerkin, Grid, WeakForm};
use serde::{Deserialize, Serialize};

use super::models::{solution, square, symmetric_operator};
use super::spaces::{self, Family, range, spread};

rflab_lab::experiment!(old "rfm-theorem-4-3", "theorem_4_3");

/// M/α, from 1 ≤ A ≤ 3 and 1 ≤ c ≤ 2.
const CONSTANT: f64 = 3.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    domains: Vec<Region>,
    spaces: Vec<Family>,
    seeds: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Region {
    Square,
    Curve,
}

#[derive(Serialize)]
struct Case<'a> {
    region: Region,
    family: &'a Family,
    #[serde(skip)]
    domain: Domain,
    #[serde(skip)]
    grid: Grid,
}

/// Errors in H¹, but for the ratio in the energy norm.
#[derive(Serialize, Deserialize)]
struct Errors {
    count: usize,
    rank: usize,
    galerkin: f64,
    best: f64,
    energy_ratio: f64,
    no_boundary_term: f64,
    raw_features: f64,
}

fn prepare(region: Region, family: &Family) -> Result<Case<'_>> {
    let rim = |t: f64| [t.cos(), t.sin()].map(|x| x * (0.9 + 0.1 * (3.0 * t).cos()));
    let domain =
        if region == Region::Square { square()? } else { Domain::of(Shape::Curve(Curve::new(rim)?))? };
    Ok(Case { region, family, grid: family.grid(&domain, &[&solution()])?, domain })
}

fn trial(Case { family, domain, grid, .. }: &Case, stream: &mut Stream) -> Result<Vec<Errors>> {
    let free = |problem: Problem| problem.with_boundary(Condition::neumann(0.0));
    let problem = solution().solving(&free(symmetric_operator(domain.clone())))?;
    let (form, wrong) = (WeakForm::new(&problem, grid)?, WeakForm::new(&free(problem.clone()), grid)?);
    let sobolev = WeakForm::new(&free(Problem::new(domain.clone()).with_reaction(1.0)), grid)?;
    let exact = solution().values(grid.points());
    let errors = |(count, features)| {
        let basis = grid.orthonormalise(&features)?.values;
        let error = |system: &Galerkin, load: &WeakForm| {
            anyhow::Ok(&exact - system.functions(&system.solve_for(load)?))
        };
        let (system, raw) = (form.on(&basis), Functions::values(&features, grid.points()));
        let found = error(&system, &form)?;
        Ok(Errors {
            count,
            rank: basis.ncols(),
            galerkin: sobolev.energy_norm(&found)?,
            best: sobolev.energy_norm(&sobolev.on(&basis).remainders(&exact)?)?,
            energy_ratio: form.energy_norm(&found)? / form.energy_norm(&system.remainders(&exact)?)?,
            no_boundary_term: sobolev.energy_norm(&error(&system, &wrong)?)?,
            raw_features: sobolev.energy_norm(&error(&form.on(&raw), &form)?)?,
        })
    };
    family.draw(stream).map(errors).collect()
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    spaces::check(&settings.spaces)?;
    let pairs = settings
        .domains
        .iter()
        .flat_map(|&region| settings.spaces.iter().map(move |family| (region, family)));
    let cases: Vec<Case> = pairs.map(|(region, family)| prepare(region, family)).collect::<Result<_>>()?;
    let records = lab.trials("weak", &cases, settings.seeds, trial).records()?;
    let rows = spaces::rows(&cases, &records);

    let all = |value: fn(&Errors) -> f64| range(rows.iter().map(|row| value(row.2)));
    let last =
        |value: fn(&Errors) -> f64| range(records.iter().flatten().filter_map(|run| run.last()).map(value));
    let ratio = all(|e| e.galerkin / e.best);
    ensure!(all(|e| e.best).high > 1e-9, "`counts` needs a smaller space, whose error is above 1e-9");
    let energy = range(rows.iter().filter(|row| row.2.best > 1e-9).map(|row| row.2.energy_ratio));
    let mut findings = Findings::new().claims([
        Claim::paper("cea", "H¹ error / best H¹ error is at most M/α, in every space", ratio)
            .at_most(CONSTANT),
        Claim::sharper("symmetric", "the form is symmetric, so that ratio is at most √(M/α)", ratio)
            .at_most(CONSTANT.sqrt()),
        Claim::sharper(
            "energy",
            "in the energy norm, error / best error is 1, for errors above 1e-9",
            energy,
        )
        .near(1.0, 1e-4),
        Claim::control(
            "no-boundary-term",
            "without g in the load, error / best error is at most M/α in the largest spaces",
            last(|e| e.no_boundary_term / e.best),
        )
        .at_most(CONSTANT),
    ]);
    if lab.profile() != Profile::Quick {
        findings = findings.claims([
            Claim::sharper("accuracy", "the largest spaces reach an H¹ error of 1e-9", last(|e| e.galerkin))
                .at_most(1e-9),
            Claim::control(
                "raw-features",
                "assembled from raw features, error / best error is at most M/α in the largest spaces",
                last(|e| e.raw_features / e.best),
            )
            .at_most(CONSTANT),
        ]);
    }

    let error = Accuracy::DigitsAbove(3, 1e-7);
    let table = Table::of("errors", "One row for each domain, form, seed and size.", &rows)
        .exact("domain", "square or curve", |row| format!("{:?}", row.0.region).to_lowercase())
        .exact("form", "the form of the features", |row| row.0.family.name())
        .exact("repetition", "which draw", |row| row.1)
        .exact("features", "the number N of features", |row| row.2.count)
        .number("rank", "how many functions are independent in doubles", Accuracy::Digits(2), |row| {
            row.2.rank as f64
        })
        .number("error", "the Galerkin solution's error in H¹", error, |row| row.2.galerkin)
        .number("best_error", "the best approximation's error in H¹", error, |row| row.2.best)
        .number("energy_ratio", "error / best error, in the energy norm", Accuracy::Decimals(2), |row| {
            row.2.energy_ratio
        })
        .number("no_boundary_term", "the H¹ error without g in the load", error, |row| {
            row.2.no_boundary_term
        })
        .number("raw_features", "the H¹ error from raw features", Accuracy::DigitsAbove(3, 1e-4), |row| {
            row.2.raw_features
        });
    let mut figure = Figure::new("RFM Theorem 4.3");
    for (case, runs) in cases.iter().zip(&records) {
        let series = |label, value: fn(&Errors) -> f64| {
            spread(label, runs.iter().flatten().map(|e| (e.count, value(e))))
        };
        let title = format!("{:?}, {} features", case.region, case.family.name());
        let panel = Panel::new(title, Axis::log("features N"), Axis::log("error in H¹"))
            .series(series("Galerkin", |e| e.galerkin))
            .series(series("M/α × best", |e| CONSTANT * e.best))
            .series(series("raw features", |e| e.raw_features))
            .series(series("no boundary term", |e| e.no_boundary_term));
        figure = figure.panel(panel);
    }
    let remark = format!(
        "The error is {:.2} to {:.2} times the best, where the theorem allows 3.",
        ratio.low, ratio.high
    );
    Ok(findings.table(table).remark(remark).figure("Medians over the seeds, with their ranges.", figure))
}
