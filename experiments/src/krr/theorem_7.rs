//! Theorem 7: no algorithm learns faster.
//!
//! **Statement.** As printed, there is one distribution on which every algorithm has a squared error of
//! order φ(λₙ) at least, with ε = 0. The proof has the quantifiers the other way round: for every
//! algorithm and n there is such a distribution. See the errata.
//!
//! **Set-up.** The circle has the uniform measure, and the noise is Gaussian with variance 1. Targets are
//! drawn from Pinsker's prior, whose mean of `‖f*‖²_φ` is 1. Under it no algorithm's mean risk is below
//! a floor Rₙ that has a closed form. Three algorithms are run against that floor. The printed order lets an
//! algorithm be made for the distribution, so a fourth knows all of the target but its five lowest Fourier
//! coefficients. The control is given half the noise. The floor is nearly attained, so an interval cannot be
//! told from it, and the claims ask for 0.9 Rₙ. The theorem's probability and its bound on the target's height
//! are not tested.

use rflab_core::statistics::mean;
use rflab_lab::prelude::*;
use rflab_regression::circle::Circle;
use rflab_regression::minimax::{Prior, Risks};
use rflab_regression::scales::{Index, penalty};

use super::laws::{RESOLUTION, decimals, log_slope};

experiment!("krr-theorem-7", "theorem_7");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    s: f64,
    phi: Index,
    sizes: Vec<usize>,
    seeds: usize,
}

#[derive(Record)]
struct Size {
    /// The number of points.
    n: usize,
    /// φ(λₙ), for ε = 0.
    #[column(digits = 6)]
    rate: f64,
    /// The floor Rₙ.
    #[column(digits = 6)]
    floor: f64,
    #[column(skip)]
    prior: Prior,
}

/// The mean risk of one algorithm, for one n.
#[derive(Record)]
struct Mean<'a> {
    /// The algorithm.
    algorithm: &'static str,
    #[column(flatten)]
    size: &'a Size,
    /// Its mean risk over Rₙ.
    #[column(digits = 4)]
    over_floor: Estimate,
}

type Algorithm = (&'static str, &'static str, fn(&Risks) -> f64);
const FAIR: [Algorithm; 3] = [
    ("ridge", "ridge regression", |risks| risks.ridge),
    ("filter", "Pinsker's filter", |risks| risks.filter),
    ("projection", "a truncated Fourier series", |risks| risks.projection),
];
const HALF_NOISE: Algorithm = ("half-noise", "ridge with half the noise", |risks| risks.half_noise);
const INFORMED: Algorithm = ("informed", "an algorithm made for the target", |risks| risks.informed);

fn over_floor(size: &Rows<Size, Risks>, (.., risk): Algorithm) -> Estimate {
    Estimate::mean(&size.values(|row| risk(row) / row.case.floor))
}

fn run(&Settings { s, phi, ref sizes, seeds }: &Settings, lab: &mut Lab) -> Result<()> {
    ensure!(sizes.len() > 1 && sizes.is_sorted_by(|a, b| a < b), "`sizes` must ascend, and be two at least");
    ensure!(seeds >= 20, "a mean risk needs 20 `seeds` at least");
    let alpha = Circle { k: 0, s }.embedding_exponent();
    let cases = lab.prepare(sizes.clone(), |n| {
        let (prior, lambda) =
            (Prior::new(s, phi, n)?, penalty(n as f64, |t| phi.at(t), |t| t.powf(alpha), |m| m));
        Ok(Size { n, rate: phi.at(lambda), floor: prior.floor(), prior })
    })?;
    ensure!(alpha < phi.power && phi.power < 1.0, "Assumption 1 needs a power of φ between {alpha} and 1");
    let rows =
        lab.unlisted_trials("risks", cases, seeds, |size, stream| Ok([size.prior.risks(stream)?]))?;
    let by_size = rows.by_case();
    let along =
        |value: fn(&Size) -> f64| by_size.iter().map(move |size| (size.case().n as f64, value(size.case())));
    let at_each_size = |algorithm| rows.in_each_case(|size| over_floor(size, algorithm));

    let informed = rows.bootstrap(|rows| {
        let point = |size: &Rows<Size, Risks>| {
            (size.case().n as f64, mean(&size.values(|row| row.informed / row.case.rate)))
        };
        log_slope(rows.by_case().iter().map(point))
    });
    let statement =
        "as printed, also an algorithm made for the target is no faster: the slope of its risk over φ(λₙ)";
    lab.paper("one-distribution", statement, informed).at_least(-RESOLUTION).expecting(Verdict::Refuted);
    let excess = |value| Estimate::exact(log_slope(along(value)));
    let statement = "the floor Rₙ falls no faster than φ(λₙ): the slope of their ratio in n";
    lab.corrected("rate", statement, excess(|size| size.floor / size.rate))
        .at_least(-RESOLUTION)
        .stand_in("the rate 1/n", excess(|size| 1.0 / (size.n as f64 * size.rate)));
    for algorithm @ (name, words, _) in FAIR {
        let statement = format!("on targets drawn anew for each n, the mean risk of {words} over Rₙ");
        lab.corrected(name, statement, at_each_size(algorithm)).at_least(0.9).bound();
    }
    lab.control(HALF_NOISE.0, "the same for ridge with half the noise", at_each_size(HALF_NOISE))
        .at_least(0.9);
    let ridge = at_each_size(FAIR[0]);
    lab.sharper("ridge-is-near", "ridge regression is within 25% of the floor, at each n", &ridge)
        .at_most(1.25)
        .stand_in(FAIR[2].1, at_each_size(FAIR[2]));

    let [found, predicted] =
        [log_slope(along(|size| size.floor)), log_slope(along(|size| size.rate))].map(decimals);
    lab.summary("Its quantifiers are in the wrong order. In the proof's order its rate holds, and ridge regression nearly attains it.");
    lab.remark(format!("Ridge regression has {} times the least risk.", ridge.span(2)));
    lab.overview(
        "Pinsker's prior",
        format!("least risk ∝ n^({predicted})"),
        format!("n^({found}): the rate holds, and only the printed order of quantifiers is wrong"),
    );

    let floors =
        Panel::new("The floor has the theorem's rate", Axis::log("points $n$"), Axis::log("squared error"))
            .series(Series::dots(format!("$R_n$: slope {found}"), along(|size| size.floor)))
            .series(Series::law(format!(r"$\phi(\lambda_n)$: slope {predicted}"), along(|size| size.rate)));
    let title = format!(r"$s = {s}$, $\beta = {}$", phi.power);
    let mut ratios = Panel::new(title, Axis::log("points $n$"), Axis::linear("mean risk / $R_n$"));
    let mut means = Vec::new();
    for algorithm @ (name, words, _) in FAIR.into_iter().chain([HALF_NOISE, INFORMED]) {
        let row =
            |size| Mean { algorithm: name, size: Rows::case(size), over_floor: over_floor(size, algorithm) };
        let own = by_size.iter().map(row).collect_vec();
        let points = own.iter().map(|row| (row.size.n as f64, row.over_floor.value));
        let band = own.iter().map(|row| (row.size.n as f64, row.over_floor.low, row.over_floor.high));
        ratios = ratios.series(Series::dots(words, points).band(band));
        means.extend(own);
    }
    lab.table("risks", means);
    lab.figure(
        "Only algorithms that know the target, or are given less noise, get under the floor. Bands are 95% intervals.",
        panels([floors, ratios.series(Series::bound("floor", along(|_| 1.0)))]),
    );
    Ok(())
}
