//! Proposition 3.7: four descriptions of a Gelfand–Shilov class.
//!
//! **Statement.** For s > 1 and q = s/(s − 1), these are equivalent: (i) sup |x^μ f^(ν)| is at most
//! C h^(μ+ν) (μ!)^(1/q) (ν!)^(1/s); (ii) exp(a|x|^q) f and exp(κ|w|ˢ) times its transform are square
//! integrable; (iii) |f^(ν)| is at most C A^ν (ν!)^(1/s) exp(−a|x|^q); (iv) the functions of (ii)
//! are bounded.
//!
//! **Set-up.** These are examples in d = 1, not a proof of equivalence. Each f = exp(−x^q) is held against
//! the class of each q, with constants that leave a margin around those of that class's own example.
//! A description holds if its weighted quantity falls at the end of the range of x, w or ν. All four
//! must hold for the function's own class, and all four must fail for every other.

use std::f64::consts::{FRAC_PI_2, LN_10};

use libm::lgamma;
use rflab_core::statistics::{Fit, largest};
use rflab_features::decay::{Tail, ln_derivatives};
use rflab_lab::prelude::*;

experiment!("rfm-proposition-3-7", "proposition_3_7");

const DESCRIPTIONS: [&str; 4] = ["i", "ii", "iii", "iv"];
/// The spatial rate a of every description.
const SPATIAL_RATE: f64 = 0.25;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    powers: Vec<usize>,
    order: usize,
    points: usize,
}

/// The s and c of the decay exp(−c wˢ) of the transform of exp(−x^q), from its saddle point.
fn saddle(q: f64) -> (f64, f64) {
    let s = q / (q - 1.0);
    (s, (q - 1.0) * q.powf(-s) * (FRAC_PI_2 / (q - 1.0)).sin())
}

#[derive(Record)]
struct Case {
    /// The q of the function exp(−x^q).
    power: usize,
}

/// One row for each function.
#[derive(Record, Serialize, Deserialize)]
struct Example {
    /// The fitted s in the decay exp(−c wˢ) of its transform.
    #[column(decimals = 3)]
    exponent: f64,
    /// The fitted c.
    #[column(decimals = 3)]
    rate: f64,
    /// The fitted power of ν! in sup |f^(ν)|.
    #[column(decimals = 3)]
    factorial_power: f64,
    /// For each class, the growth in each description.
    #[column(skip)]
    growths: Vec<[f64; 4]>,
    #[column(skip)]
    envelope: Vec<(f64, f64)>,
    #[column(skip)]
    suprema: Vec<f64>,
}

/// One row for each function, class and description, which holds where its growth is negative.
#[derive(Record)]
struct Description {
    /// The q of the function exp(−x^q).
    power: usize,
    /// The q of the class.
    class_power: usize,
    /// The description, as the proposition numbers it.
    description: &'static str,
    /// The decimal logarithm of the weighted quantity's growth over the last quarter of its range.
    #[column(digits = 3)]
    growth: f64,
}

fn measure(power: usize, settings: &Settings) -> Result<[Example; 1]> {
    let (q, order) = (power as f64, settings.order);
    let transform = Tail::of_transform(|x| (-x.powi(power as i32)).exp(), 256.0, 1 << 16)?;
    // The grid reaches past the peak of every x^μ f^(ν).
    let reach = (4.0 * order as f64).powf(q.recip());
    let grid: Vec<f64> = (1..=settings.points).map(|i| reach * i as f64 / settings.points as f64).collect();
    let derivatives: Vec<Vec<f64>> = grid.iter().map(|&x| ln_derivatives(power, x, order)).collect();
    let values = Tail(grid.iter().zip(&derivatives).map(|(&x, ln)| (x, ln[0])).collect());
    let supremum = |nu: usize, weight: &dyn Fn(f64) -> f64| {
        largest(grid.iter().zip(&derivatives).map(|(&x, ln)| ln[nu] + weight(x)))
    };
    let ln_factorial = |n: usize| lgamma(n as f64 + 1.0);

    let against = |&class: &usize| {
        let (q, (s, c)) = (class as f64, saddle(class as f64));
        // One constant h in (i) is as good as one for each index, and two leave less slack.
        let (ln_moment, ln_derivative) = (-(q * SPATIAL_RATE).ln() / q, 1.25_f64.ln() - (c * s).ln() / s);
        let allowed = |mu: usize, nu: usize| {
            mu as f64 * ln_moment + ln_factorial(mu) / q + nu as f64 * ln_derivative + ln_factorial(nu) / s
        };
        let mixed = |n: usize| {
            let term = |mu: usize| supremum(n - mu, &|x| mu as f64 * x.ln()) - allowed(mu, n - mu);
            largest((0..=4).map(|quarters| term(quarters * n / 4)))
        };
        let weighted = |n: usize| supremum(n, &|x| SPATIAL_RATE * x.powf(q)) - allowed(0, n);
        let growth = |term: &dyn Fn(usize) -> f64| (term(order) - term(3 * order / 4)) / LN_10;
        let (space, frequency) = (values.growth(SPATIAL_RATE, q), transform.growth(0.9 * c, s));
        // Description (iii) includes ν = 0, which is the spatial half of (iv).
        [
            growth(&mixed),
            space[0].max(frequency[0]),
            growth(&weighted).max(space[1]),
            space[1].max(frequency[1]),
        ]
    };
    let suprema: Vec<f64> = (0..=order).map(|nu| supremum(nu, &|_| 0.0)).collect();
    let late = (order / 6..=order).map(|nu| (nu as f64, suprema[nu]));
    let (decay, envelope) = (transform.decay(0.2), transform.envelope());
    Ok([Example {
        exponent: decay.exponent,
        rate: decay.rate,
        factorial_power: Fit::new(late, |n| [lgamma(n + 1.0), n, n.ln(), 1.0]).coefficients[0],
        growths: settings.powers.iter().map(against).collect(),
        envelope: envelope.iter().copied().step_by(envelope.len().div_ceil(16)).collect(),
        suprema,
    }])
}

fn run(settings: &Settings, lab: &mut Lab) -> Result<()> {
    let powers = &settings.powers;
    let even = powers.iter().all(|&q| q.is_multiple_of(2) && (2..=6).contains(&q));
    ensure!(
        even && powers.len() > 1 && powers.is_sorted_by(|a, b| a < b),
        "`powers` needs two or more of 2, 4 and 6, ascending"
    );
    ensure!((80..=240).contains(&settings.order), "`order` must lie between 80 and 240");
    ensure!(settings.points >= 1000, "`points` must be at least 1000");
    let rows =
        lab.each("fits", powers.iter().map(|&power| Case { power }), |case| measure(case.power, settings))?;
    let table = iproduct!(rows.iter(), 0..powers.len(), 0..DESCRIPTIONS.len())
        .map(|(row, class, k)| Description {
            power: row.case.power,
            class_power: powers[class],
            description: DESCRIPTIONS[k],
            growth: row.growths[class][k],
        })
        .collect_vec();
    let (own, other): (Vec<_>, Vec<_>) = table.iter().partition(|row| row.power == row.class_power);

    let what = "log₁₀ of the weighted quantity's growth over the last quarter of its range";
    for name in DESCRIPTIONS {
        let growths = |rows: &[&Description]| -> Measured {
            rows.iter().filter(|row| row.description == name).map(|row| row.growth).collect()
        };
        lab.paper(name, format!("({name}): {what}, in each function's own class"), growths(&own))
            .at_most(0.0)
            .stand_in("the nearest function of another class", Estimate::exact(growths(&other).hull().low));
    }
    let least = Estimate::exact(other.iter().map(|row| row.growth).collect::<Measured>().hull().low);
    let statement = format!("{what}: the least of any description, for a function of another class");
    lab.control("other-class", statement, least).at_most(0.0);

    // The rival is the next example, exp(−x^(q+2)).
    let law = |row: &Row<Case, Example>, step: usize| saddle((row.case.power + step) as f64);
    let exponents = rows.every(|row| row.exponent - law(row, 0).0);
    lab.sharper("exponent", "the fitted power of w in the transform's exponent, less s", exponents)
        .near(0.0, 0.02)
        .stand_in("the law of q + 2", rows.every(|row| law(row, 2).0 - law(row, 0).0));
    lab.sharper(
        "rate",
        "the fitted rate over that of the saddle point",
        rows.every(|row| row.rate / law(row, 0).1),
    )
    .near(1.0, 0.05)
    .stand_in("the law of q + 2", rows.every(|row| law(row, 2).1 / law(row, 0).1));
    let factorials = rows.every(|row| row.factorial_power - 1.0 / law(row, 0).0);
    lab.sharper("factorial", "the fitted power of ν! in the derivatives, less 1/s", factorials)
        .near(0.0, 0.02)
        .stand_in("the law of q + 2", rows.every(|row| 1.0 / law(row, 2).0 - 1.0 / law(row, 0).0));
    lab.summary(format!(
        "For exp(−x^q) with q = {}, all four descriptions hold in the function's own class, and all fail in the others.",
        powers.iter().join(", ")
    ));
    lab.table("descriptions", &table);
    lab.figure(
        "The functions exp(−|x|^q) on the axes where the law of s = q/(q − 1) is a straight line. Left: the transform, \
         with the c of its saddle point. Right: the derivatives, beside the growth that the class allows.",
        figure(&rows),
    );
    Ok(())
}

fn figure(rows: &Rows<Case, Example>) -> Figure {
    let mut transforms = Panel::new("", Axis::linear("$c w^s$"), Axis::log10(r"envelope of $|\hat{f}(w)|$"));
    let mut derivatives = Panel::new("", Axis::log("order $ν$"), Axis::log(r"$\sup |f^{(ν)}|^{1/ν}$"));
    for (k, row) in rows.iter().enumerate() {
        let ((s, c), label) = (saddle(row.case.power as f64), format!("$q = {}$", row.case.power));
        let envelope = row.envelope.iter().map(|&(w, ln)| (c * w.powf(s), ln / LN_10));
        transforms = transforms.series(Series::scatter(&label, envelope).colour(k));
        let orders = (5..).map(|k| 1.5_f64.powi(k) as usize).take_while(|&order| order < row.suprema.len());
        let roots = orders.map(|nu| (nu as f64, (row.suprema[nu] / nu as f64).exp()));
        derivatives = derivatives
            .series(Series::dots(label, roots).colour(k))
            .series(Series::slope("$ν^{1/s}$", 1.0 / s).colour(k));
    }
    panels([transforms.series(Series::slope(r"$\exp(-c w^s)$", -1.0)), derivatives])
}
