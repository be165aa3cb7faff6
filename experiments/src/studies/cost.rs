//! The price of accuracy: unknowns for a given error, with the paper's recipe and with its rivals.
//!
//! **Statement.** Theorem 3.2 draws N = 3M ln(14M/δ) features by leverage, and solves a ridge problem with the
//! effective dimension M. Its error is at most 16λ, with probability 1 − δ. The paper does not ask how many of
//! those features are needed, or what other spaces would take.
//!
//! **Set-up.** The class is the unit ball of the analytic kernel, with the density exp(−2κ|w|) and κ = 2, on
//! (−1, 1)ᵈ. Errors are the worst over it in L², in doubles, with δ = 0.1 and θ = 1/2. A pair of cosine and sine
//! is two unknowns. The unknowns for an error are interpolated between sizes, from geometric means over the seeds.
//!
//! *The spaces.* No space of n unknowns does better than the Kolmogorov width. Beside it stand the polynomials of a
//! total degree, discontinuous tensor cubics on equal cells, and the paper's recipe. Three kinds of features are
//! fitted by least squares, with singular values cut at 1e-15: drawn by leverage with M = n; uniformly from the
//! band S = 0.4 n^(1/d), a rule that was fixed on other draws; and, as the control, from the measure itself. We
//! claim that the first two need at most twice the width's unknowns, for each of the errors 1e-4, 1e-8 and 1e-11.
//!
//! *Oversampling* is varied at one M. We claim that N = 4M leaves the ridge's median error under 4λ, and that least
//! squares gets under λ with N = 3M/4. The control takes N = M/2. *The best band* is sought apart, with no claim.

mod class;
mod oversampling;
mod piecewise;

use rflab_core::statistics::smallest;
use rflab_lab::prelude::*;

use self::class::{Case, Class, Method, Setting, Worst};
use crate::approximation::laws::L2_ERROR;

experiment!("rfm-cost", "cost");

/// The errors whose cost is compared.
const GOALS: [f64; 3] = [1e-4, 1e-8, 1e-11];
/// The band over n^(1/d). It suits κ = 2.
const BAND_FACTOR: f64 = 0.4;
/// The most unknowns that are claimed for least squares, over the width's.
const MOST_OVERHEAD: f64 = 2.0;
/// Plots end here, just above the rounding of doubles.
const PLOT_FLOOR: f64 = 1e-14;
/// With fewer unknowns, a line between two degrees would cut under the steps of the width.
const FEWEST_PLOTTED: f64 = 4.0;

const WIDTH: &str = "best possible space";
const POLYNOMIALS: &str = "polynomials";
const CUBICS: &str = "piecewise cubics";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    band_factors: Vec<f64>,
    seeds: usize,
    ridge_seeds: usize,
    cubes: Vec<Setting>,
}

/// The error of one kind of space against its unknowns.
struct Space {
    name: &'static str,
    errors: Curve,
}

/// One row for each dimension, space and error.
#[derive(Record)]
struct Cost {
    /// The dimension d.
    dim: usize,
    /// The space.
    space: &'static str,
    /// The worst L² error that is asked for.
    goal: f64,
    /// The unknowns that reach it; empty if no size that was run does.
    #[column(digits = 2)]
    unknowns: Option<Estimate>,
}

/// One row for each space in which nothing is random.
#[derive(Record)]
struct Fixed {
    /// The dimension d.
    dim: usize,
    /// The space.
    space: &'static str,
    /// Its unknowns.
    unknowns: usize,
    /// The worst L² error.
    #[column(digits = 2, floor = 1e-12)]
    error: f64,
}

/// Where pairs (unknowns, ln error) first reach a goal, interpolated in log-log.
fn unknowns_for(goal: f64, points: &[(f64, f64)]) -> Option<f64> {
    let reached = points.iter().position(|point| point.1 <= goal.ln())?;
    let (before, after) = (points[reached.saturating_sub(1)], points[reached]);
    let part = if reached == 0 { 0.0 } else { (before.1 - goal.ln()) / (before.1 - after.1) };
    Some(before.0 * (after.0 / before.0).powf(part))
}

impl Space {
    /// The unknowns for a goal. If it is not reached, the largest size stands for them, and is too few.
    fn unknowns(&self, goal: f64) -> Estimate {
        self.errors.estimate(|points| unknowns_for(goal, points).unwrap_or(points[points.len() - 1].0))
    }

    fn reaches(&self, goal: f64) -> bool {
        unknowns_for(goal, &self.errors.points()).is_some()
    }
}

/// All the spaces of one dimension.
struct Comparison {
    dim: usize,
    spaces: Vec<Space>,
}

impl Comparison {
    fn new(dim: usize, fixed: &[Fixed], drawn: &Rows<Case, Worst>) -> Result<Self> {
        let exact = [WIDTH, POLYNOMIALS, CUBICS].map(|name| {
            let own = fixed.iter().filter(|each| each.space == name);
            Space { name, errors: Curve::new(own.map(|each| (0, each.unknowns as f64, each.error.ln()))) }
        });
        let methods = drawn.filter(|row| row.case.dim == dim).group_by(|row| row.case.method);
        let random = methods.iter().map(|rows| Space {
            name: rows.case().method.name(),
            errors: rows.curve(|row| row.case.unknowns as f64, |row| row.error),
        });
        let comparison = Self { dim, spaces: exact.into_iter().chain(random).collect() };
        // Otherwise a space that misses a goal would pass the claim with its largest size.
        let (width, last) = (comparison.space(WIDTH), GOALS[GOALS.len() - 1]);
        let least = MOST_OVERHEAD * width.unknowns(last).value;
        let suffices = comparison.space(Method::Band.name()).errors.sizes().iter().any(|&size| size > least);
        ensure!(width.reaches(last), "in d = {dim}, the `resolution` does not reach the error {last:e}");
        ensure!(suffices, "in d = {dim}, `pairs` must go past {:.0}", least / 2.0);
        Ok(comparison)
    }

    fn space(&self, name: &str) -> &Space {
        self.spaces.iter().find(|space| space.name == name).expect("every space is run in every dimension")
    }

    /// A space's unknowns over the width's, for each goal.
    fn overhead(&self, name: &str) -> Measured {
        let over = |goal| self.space(name).unknowns(goal).map(|n| n / self.space(WIDTH).unknowns(goal).value);
        GOALS.into_iter().map(over).collect()
    }

    fn costs(&self) -> impl Iterator<Item = Cost> {
        iproduct!(&self.spaces, GOALS).map(|(space, goal)| Cost {
            dim: self.dim,
            space: space.name,
            goal,
            unknowns: space.reaches(goal).then(|| space.unknowns(goal)),
        })
    }

    fn panel(&self) -> Panel {
        let axes = Panel::new(format!("$d = {}$", self.dim), Axis::log("unknowns $n$"), Axis::log(L2_ERROR));
        self.spaces.iter().fold(axes, |panel, Space { name, errors }| {
            let points = errors.points().into_iter().map(|(n, ln)| (n, ln.exp()));
            let points = points.filter(|point| point.0 >= FEWEST_PLOTTED && point.1 > PLOT_FLOOR);
            panel.series(if *name == WIDTH {
                Series::law(*name, points)
            } else {
                Series::line(*name, points)
            })
        })
    }
}

fn fixed_spaces(class: &Class) -> Result<Vec<Fixed>> {
    let (operator, dim) = (class.operator, class.setting.dim);
    let widths = operator.sorted_eigenvalues().into_iter().map(f64::sqrt).enumerate().skip(1).collect();
    let spaces = [
        (WIDTH, widths),
        (POLYNOMIALS, piecewise::polynomials(operator)?),
        (CUBICS, piecewise::cubics(operator)?),
    ];
    let rows = spaces.into_iter().flat_map(|(space, errors): (_, Vec<(usize, f64)>)| {
        let resolved = errors.into_iter().take_while(|&(_, error)| error > PLOT_FLOOR);
        resolved.map(move |(unknowns, error)| Fixed { dim, space, unknowns, error })
    });
    Ok(rows.collect())
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let &Settings { ref band_factors, seeds, ridge_seeds, ref cubes } = settings;
    ensure!(
        band_factors.iter().all(|c| (0.01..=1.0).contains(c)),
        "`band_factors` must lie between 0.01 and 1"
    );
    ensure!(cubes.iter().map(|cube| cube.dim).all_unique(), "`cubes` may have each `dim` once");
    let operators = lab.prepare(cubes, Setting::operator)?;
    let classes =
        lab.prepare(cubes.iter().zip(&operators), |(setting, operator)| Class::new(setting, operator))?;
    let fixed = lab.prepare(&classes, fixed_spaces)?;

    let (mut compared, mut scanned) = (Vec::new(), Vec::new());
    for class in &classes {
        let Setting { pairs, sizes, band_pairs, .. } = class.setting;
        compared.extend(pairs.iter().map(|&pairs| class.band(BAND_FACTOR, pairs)));
        compared.extend(pairs.iter().map(|&pairs| class.leverage(2 * pairs, pairs)));
        compared.extend(pairs.iter().map(|&pairs| class.plain(pairs)));
        for &size in sizes {
            compared.push(class.ridge(size, None)?);
        }
        scanned
            .extend(iproduct!(band_pairs, band_factors).map(|(&pairs, &factor)| class.band(factor, pairs)));
    }
    let compared = lab.trials("errors", compared, seeds, Case::measure)?;
    let scanned = lab.trials("bands", scanned, seeds, Case::measure)?;
    let oversampled = oversampling::trials(lab, &classes, seeds, ridge_seeds)?;

    lab.about("Theorem 3.2");
    let comparisons: Vec<Comparison> = cubes
        .iter()
        .zip(&fixed)
        .map(|(cube, fixed)| Comparison::new(cube.dim, fixed, &compared))
        .try_collect()?;
    claim_costs(lab, &comparisons);
    lab.table("unknowns", comparisons.iter().flat_map(Comparison::costs));
    lab.table("fixed-spaces", fixed.iter().flatten());
    lab.figure(
        "The worst error over the analytic ball against the unknowns, as geometric means over the seeds. All features \
         but the paper's are fitted by least squares in doubles.",
        panels(comparisons.iter().map(Comparison::panel)),
    );
    oversampling::report(lab, &oversampled);
    report_bands(lab, &scanned);
    Ok(())
}

fn claim_costs(lab: &mut Lab, comparisons: &[Comparison]) {
    let overhead = |name: &str| comparisons.iter().map(|each| each.overhead(name)).collect::<Measured>();
    let statement =
        |method: Method| format!("{}: unknowns over the width's, for each d and error", method.name());
    for (name, method) in [("band", Method::Band), ("leverage", Method::Leverage)] {
        lab.sharper(name, statement(method), overhead(method.name()))
            .at_most(MOST_OVERHEAD)
            .stand_in(CUBICS, overhead(CUBICS));
    }
    let plain = Method::Plain.name();
    lab.control("plain", statement(Method::Plain), overhead(plain)).at_most(MOST_OVERHEAD);

    // A space that misses a goal has only a lower bound there.
    let span = |name: &str| {
        let reaches = comparisons.iter().all(|each| GOALS.iter().all(|&goal| each.space(name).reaches(goal)));
        format!("{}{}", overhead(name).span(2), if reaches { "" } else { " or more" })
    };
    let [band, leverage, ridge] =
        [Method::Band, Method::Leverage, Method::Ridge].map(|method| span(method.name()));
    lab.remark(format!(
        "Over the best possible space, the unknowns are multiplied by {band} for a uniform band, {leverage} for leverage \
         with least squares, {} for polynomials, {ridge} for the paper's recipe, and {} for piecewise cubics.",
        span(POLYNOMIALS),
        span(CUBICS),
    ));
    let stalls = comparisons.iter().map(|each| {
        let least = smallest(each.space(plain).errors.points().iter().map(|point| point.1.exp()));
        format!("{} in d = {}", rounded(least, 1), each.dim)
    });
    lab.remark(format!("At these sizes, plain sampling gets no further than {}.", stalls.format(" and ")));
    lab.advice(format!(
        "For one analytic class (d ≤ 2), least squares needs {leverage} times the fewest possible unknowns with leverage \
         features, {} with polynomials, and {band} with a tuned uniform band. Theorem 3.2's guarantee asks for {ridge} times.",
        span(POLYNOMIALS)
    ));
}

fn report_bands(lab: &mut Lab, rows: &Rows<Case, Worst>) {
    let factor = |case: &Case| case.band_factor.unwrap_or(f64::NAN);
    let best = |same: &Rows<Case, Worst>| {
        let medians =
            same.by_case().into_iter().map(|band| (band.median(|row| row.error), factor(band.case())));
        medians.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(f64::NAN, |least| least.1)
    };
    let bests: Measured = rows.group_by(|row| (row.case.dim, row.case.unknowns)).iter().map(best).collect();
    lab.remark(format!("Of the bands that were tried, the best is {} times n^(1/d).", bests.span(1)));
    let panel = |rows: &Rows<Case, Worst>| {
        let axes = Panel::new(
            format!("$d = {}$", rows.case().dim),
            Axis::linear("$S/n^{1/d}$"),
            Axis::log(L2_ERROR),
        );
        rows.plot(
            axes,
            |row| format!("$n = {}$", row.case.unknowns),
            |row| factor(&row.case),
            |row| row.error,
        )
    };
    lab.further_figure(
        "bands",
        "Least squares with n unknowns and frequencies uniform in a band S. Medians over the seeds, with their ranges.",
        panels(rows.group_by(|row| row.case.dim).iter().map(panel)),
    );
}
