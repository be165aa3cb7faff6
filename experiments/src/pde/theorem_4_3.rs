//! Theorem 4.3: the weak form is quasi-optimal.
//!
//! **Statement.** If the form a is continuous with constant M and coercive with constant α, the
//! Galerkin solution's error is at most M/α times that of the best approximation from the same space.
//!
//! **Set-up.** The Neumann problem (4.5) with A = (2 + sin(x + y)) I and c = 1 + x², so M/α = 3, on the
//! square (−1, 1)² and inside the curve r = 0.9 + 0.1 cos 3t. The solution is
//! e^(x/2) sin(2x + y) + 1/(3 + x + y/2), and the load is built from f and g alone. Fourier and tanh
//! features are drawn uniformly, and orthonormalised. A best error under 1e-8 counts as 1e-8, since
//! rounding sets it. One control takes c = 1e-8, which all but ends the coercivity. The other
//! assembles the system from the raw features, which loses half the digits.
//!
//! *The rate.* On the unit disc and ball, A = (1 + 2|x|²) I and c = 2 − |x|², with the N leverage features
//! of Theorem 3.2 (1). The worst H¹ error over the unit ball of H⁴ should have the order p = 3 in
//! L_N^(−p/d). The claim allows a quarter less, which is half way to its stand-in. Doubles keep only some of
//! so many features, so the error is found from all of them and from those alone.

use std::fmt;

use rflab_features::Features;
use rflab_lab::prelude::*;
use rflab_pde::geometry::{self, Domain, Shape};
use rflab_pde::problem::{Condition, Problem};
use rflab_pde::variational::{Functions, Galerkin, Grid, WeakForm};

use super::balls::{self, Ball, Projection, Rate};
use super::models::{solution, square, symmetric_operator};
use super::spaces::{self, Family, ROUNDING};

experiment!("rfm-theorem-4-3", "theorem_4_3");

/// M/α, from 1 ≤ A ≤ 3 and 1 ≤ c ≤ 2.
const CEA: f64 = 3.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    domains: Vec<Region>,
    spaces: Vec<Family>,
    seeds: usize,
    balls: Vec<Ball>,
    ball_seeds: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Region {
    Square,
    Curve,
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Record)]
struct Case<'a> {
    /// The square, or the inside of the curve.
    #[column(name = "domain")]
    region: Region,
    #[column(flatten)]
    family: &'a Family,
    #[column(skip)]
    domain: Domain,
    #[column(skip)]
    grid: Grid,
}

/// One row for each domain, form, seed and size.
#[derive(Record, Serialize, Deserialize)]
struct Errors {
    /// The number N of features.
    features: usize,
    /// How many functions are independent in doubles.
    #[column(digits = 2)]
    rank: usize,
    /// The Galerkin solution's error in H¹.
    #[column(digits = 3, floor = 1e-7)]
    error: f64,
    /// The best approximation's error in H¹.
    #[column(digits = 3, floor = 1e-7)]
    best_error: f64,
    /// The error over the best error, in the energy norm.
    #[column(decimals = 2)]
    energy_ratio: f64,
    /// The H¹ error for c = 1e-8.
    #[column(digits = 2, floor = 1e-4)]
    not_coercive: f64,
    /// The H¹ error when the features are not orthonormalised.
    #[column(digits = 3, floor = 1e-4)]
    raw_features: f64,
}

impl Errors {
    fn best(&self) -> f64 {
        self.best_error.max(ROUNDING)
    }
}

fn prepare((region, family): (Region, &Family)) -> Result<Case<'_>> {
    let rim = |t: f64| [t.cos(), t.sin()].map(|x| x * (0.9 + 0.1 * (3.0 * t).cos()));
    let domain = match region {
        Region::Square => square()?,
        Region::Curve => Domain::of(Shape::Curve(geometry::Curve::new(rim)?))?,
    };
    Ok(Case { region, family, grid: family.grid(&domain, &[&solution()])?, domain })
}

fn trial(Case { family, domain, grid, .. }: &Case, stream: &mut Stream) -> Result<Vec<Errors>> {
    let weak_form = |operator: Problem| {
        anyhow::Ok(WeakForm::new(
            &solution().solving(&operator.with_boundary(Condition::neumann(0.0)))?,
            grid,
        )?)
    };
    let form = weak_form(symmetric_operator(domain.clone()))?;
    let not_coercive = weak_form(symmetric_operator(domain.clone()).with_reaction(1e-8))?;
    let h1 = weak_form(Problem::new(domain.clone()).with_reaction(1.0))?;
    let exact = solution().values(grid.points());
    let error = |system: &Galerkin| anyhow::Ok(&exact - system.functions(&system.solve()?));
    // The spaces are nested, so the raw system of the largest holds those of all.
    let spaces = family.draw(stream).collect_vec();
    let (_, all) = &spaces[spaces.len() - 1];
    let raw_values = Functions::values(all, grid.points());
    let raw = form.on(&raw_values);
    let errors = |&(count, ref features): &(usize, Features)| {
        let basis = grid.orthonormalise(features)?.values;
        let system = form.on(&basis);
        let from_raw = raw.functions(&raw.solve_within(&all.places_of_first(count))?);
        let found = error(&system)?;
        Ok(Errors {
            features: count,
            rank: basis.ncols(),
            error: h1.energy_norm(&found)?,
            best_error: h1.energy_norm(&system.under(&h1).remainders(&exact)?)?,
            energy_ratio: form.energy_norm(&found)?
                / form.energy_norm(&system.remainders(&exact)?)?.max(ROUNDING),
            not_coercive: h1.energy_norm(&error(&system.under(&not_coercive))?)?,
            raw_features: h1.energy_norm(&(&exact - from_raw))?,
        })
    };
    spaces.iter().map(errors).collect()
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    spaces::check(&settings.spaces)?;
    let cases = lab.prepare(iproduct!(settings.domains.iter().copied(), &settings.spaces), prepare)?;
    let rows = lab.trials("errors", cases, settings.seeds, trial)?;
    let on_balls = balls::trials(
        lab,
        (&settings.balls, settings.ball_seeds),
        |basis| Ok(Projection::new(basis, basis.energy_norm(|r| 1.0 + 2.0 * r * r, |r| 2.0 - r * r), 1)),
        Projection::worst_errors,
    )?;

    let over_best = |error: fn(&Errors) -> f64| rows.every(|row| error(row) / row.best());
    let (half_the_digits, rival) = ("half the best error's digits", over_best(|row| row.best_error.sqrt()));
    lab.paper(
        "cea",
        "in every space, the H¹ error / the best H¹ error, against M/α",
        over_best(|row| row.error),
    )
    .at_most(CEA)
    .stand_in(half_the_digits, &rival);
    lab.sharper(
        "symmetric",
        "the same ratio, against the √(M/α) of a symmetric form",
        over_best(|row| row.error),
    )
    .at_most(CEA.sqrt())
    .stand_in(half_the_digits, &rival);
    lab.sharper(
        "energy",
        "in the energy norm, the error / the best error, against 1 + 1e-4",
        rows.every(|row| row.energy_ratio),
    )
    .at_most(1.0 + 1e-4)
    .bound();
    lab.control(
        "not-coercive",
        "the H¹ error / the best H¹ error, for c = 1e-8",
        over_best(|row| row.not_coercive),
    )
    .at_most(CEA);
    lab.control(
        "raw-features",
        "the same ratio, for a system of raw features",
        over_best(|row| row.raw_features),
    )
    .at_most(CEA)
    .needs(Standard);

    let panel = |rows: &Rows<Case, Errors>| {
        let count = |row: &Row<Case, Errors>| row.features as f64;
        let title = format!("{:?}; {}", rows.case().region, rows.case().family.title());
        let sizes = rows.group_by(count);
        Panel::new(title, Axis::log("features $N$"), Axis::log(r"$\|u - u_N\|_{H^1}$"))
            .series(rows.series("Galerkin", count, |row| row.error))
            .series(rows.series("control: $c = 1e-8$", count, |row| row.not_coercive))
            .series(rows.series("control: raw features", count, |row| row.raw_features))
            .series(Series::bound(
                r"$M/\alpha \times$ best error",
                sizes.iter().map(|same| (count(&same[0]), CEA * same.median(|row| row.best_error))),
            ))
    };
    lab.figure("Medians over the seeds, with their ranges.", panels(rows.by_case().iter().map(panel)));

    let ratio = rounded_up(over_best(|row| row.error).hull().high, 3);
    lab.remark(format!(
        "The largest spaces reach {} in H¹.",
        rounded(rows.last_of_each_trial().largest(|row| row.error), 1)
    ));
    let rate = Rate {
        error: ["the worst H¹ error over H⁴", r"worst $\|u - u_N\|_{H^1}$"],
        order: |_| 3.0,
        half_derivative: 0.5,
        control: "solutions in H³",
    };
    let [predicted, found, in_doubles] = rate.claim(lab, &on_balls, |errors| errors);
    lab.summary(format!(
        "The error is at most {ratio} times the best, where the theorem allows {CEA}. With Theorem 3.2's features its \
         order over H⁴ is {found}, where at least {predicted} is due."
    ));
    lab.overview(
        "Weak form; the same",
        format!("≤ {CEA} × best; H¹ order ≥ {predicted}"),
        format!("≤ {ratio} × best; orders {found}, but {in_doubles} from the features that doubles keep"),
    );
    Ok(())
}
