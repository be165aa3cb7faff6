//! Lemma 4 and Corollary 4.1: the sandwich without a radial kernel.
//!
//! **Statement.** Under Lemma 3's hypotheses, let the inverse capacity of small balls be of order
//! ψ⁻¹(V)/V at every centre (16). Then ψ(μₙ) s(n) is bounded above and below, up to an ε. Corollary 4.1
//! puts F(r)/r^d in the capacity's place (17), where F is the mean exit time from a ball.
//!
//! **Set-up.** Nothing is random. The kernel's norm is (1/2π) ∫ a f′² + f² on the circle, with
//! a = 1 + c cos x, under ν_k. Capacities and exit times come from finite differences at nine centres,
//! and eigenpairs from Galerkin's method. The power ψ = t^α is solved from the measured (16), or (17), at
//! the centre 0. Only c = 0 with k = 0 has the Laplacian's eigenfunctions, so only that claim is the
//! paper's. One control takes a = √(2 sin(x/2)), which vanishes at 0. The other takes the uniform
//! measure's ψ under ν_1. Both break (16).

use std::f64::consts::PI;

use rflab_lab::prelude::*;
use rflab_regression::circle::{Circle, Mercer};
use rflab_regression::potential::{capacity, exit_time};

use super::laws::{RESOLUTION, doublings, exponent, exponents};

experiment!("krr-lemma-4", "lemma_4");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    ks: Vec<u32>,
    contrast: f64,
    count: usize,
}

#[derive(Record)]
struct Centre {
    /// The c of the conductivity 1 + c cos x; empty for the control, whose conductivity vanishes.
    #[column(digits = 6)]
    contrast: Option<f64>,
    /// The ball's centre.
    #[column(digits = 6)]
    centre: f64,
}

/// One ball of the circle.
#[derive(Record, Serialize, Deserialize)]
struct Ball {
    /// Its radius r.
    radius: f64,
    /// The capacity of the half ball in the ball.
    #[column(digits = 6)]
    capacity: f64,
    /// F, the longest mean time to leave it.
    #[column(digits = 4)]
    exit_time: f64,
}

#[derive(Clone, Copy, PartialEq, Record)]
struct Case {
    /// Half the order of the density's zero.
    k: u32,
    /// The c of the conductivity 1 + c cos x.
    contrast: f64,
}

/// The first n eigenpairs of one kernel and measure.
#[derive(Record, Serialize, Deserialize)]
struct Pairs {
    /// Their number.
    n: f64,
    /// μₙ.
    #[column(digits = 6)]
    eigenvalue: f64,
    /// s(n).
    #[column(digits = 3)]
    growth: f64,
}

/// What stands for ψ⁻¹(V)/V in (16), or in (17).
type Resistance = fn(&Ball) -> f64;
const CONDITIONS: [(&str, &str, &str, Resistance); 2] = [
    ("Lemma 4", "capacities", "(16)", |ball| 1.0 / ball.capacity),
    ("Corollary 4.1", "exit-times", "(17)", |ball| ball.exit_time / ball.radius),
];

fn ball(&Centre { contrast, centre }: &Centre, radius: f64) -> Ball {
    let a = |x: f64| contrast.map_or((2.0 * libm::sin(x / 2.0)).abs().sqrt(), |c| 1.0 + c * libm::cos(x));
    Ball { radius, capacity: capacity(a, centre, radius), exit_time: exit_time(a, centre, radius) }
}

fn pairs(case: &Case, count: usize) -> Result<Vec<Pairs>> {
    let pairs = Mercer::with_contrast(Circle { k: case.k, s: 1.0 }, case.contrast, count)?;
    let row = |n: usize| Pairs { n: n as f64, eigenvalue: pairs.values[n - 1], growth: pairs.growth(n) };
    Ok(doublings(count)?.into_iter().map(row).collect())
}

/// The α for which a resistance is ψ⁻¹(V)/V, from the balls of one centre.
fn alpha(balls: &Rows<Centre, Ball>, k: u32, resistance: Resistance) -> Estimate {
    let volume = |ball: &Ball| Circle { k, s: 1.0 }.least_ball(ball.radius);
    exponent(balls, |ball| (volume(ball) * resistance(ball), volume(ball)))
}

fn run(&Settings { ref ks, contrast, count }: &Settings, lab: &mut Lab) -> Result<()> {
    const RADIAL: Case = Case { k: 0, contrast: 0.0 };
    let radii = doublings(count)?.into_iter().map(|n| 1.0 / n as f64).collect_vec();
    let cases =
        [RADIAL].into_iter().chain(ks.iter().map(|&k| Case { k, contrast }).filter(|&case| case != RADIAL));
    let spectra = lab.each("eigenpairs", cases, |case| pairs(case, count))?;
    let control = lab.each("control", [Case { k: 1, contrast: 0.0 }], |case| pairs(case, 128))?;
    let centres = iproduct!([0.0, contrast].into_iter().dedup(), 0..9)
        .map(|(c, i)| Centre { contrast: Some(c), centre: f64::from(i) * PI / 8.0 })
        .chain([Centre { contrast: None, centre: 0.0 }]);
    let balls =
        lab.each("balls", centres, |centre| Ok(radii.iter().map(|&r| ball(centre, r)).collect_vec()))?;
    let at_zero = |contrast| balls.filter(|row| row.case.contrast == contrast && row.case.centre == 0.0);
    let smooth = balls.filter(|row| row.case.contrast.is_some());

    let sandwich = |row: &Row<Case, Pairs>, k: u32, resistance: Resistance| {
        row.eigenvalue.powf(alpha(&at_zero(Some(row.case.contrast)), k, resistance).value) * row.growth
    };
    for (about, name, condition, resistance) in CONDITIONS {
        lab.about(about);
        let mismatch = |centre: &Rows<Centre, Ball>| alpha(centre, 0, resistance).map(|alpha| alpha - 0.5);
        let statement = format!("k = 0: the α that {condition} asks for at each centre, less 1/2");
        lab.hypothesis(name, statement, smooth.in_each_case(mismatch)).near(0.0, RESOLUTION);
        let statement = format!("the α that {condition} asks for where the conductivity vanishes, less 1/2");
        lab.control(format!("{name}-vanishing"), statement, mismatch(&at_zero(None))).near(0.0, RESOLUTION);

        let own = |row: &Row<Case, Pairs>| sandwich(row, row.case.k, resistance);
        for group in spectra.group_by(|row| *row.case == RADIAL) {
            let (role, suffix, setting) = match *group.case() == RADIAL {
                true => (Role::Paper, "sandwich", "c = 0 and k = 0"),
                false => (Role::Sharper, "wider", "other eigenfunctions"),
            };
            let statement = format!("{setting}, with the ψ of {condition}: the exponent of ψ(μₙ) s(n)");
            lab.claim(
                role,
                format!("{name}-{suffix}"),
                statement,
                exponents(&group, |row| (row.n, own(row))),
            )
            .near(0.0, RESOLUTION)
            .stand_in("ψ(μₙ) ≍ 1/√n", exponents(&group, |row| (row.n, row.growth / row.n.sqrt())));
        }
        let statement =
            format!("the exponent of ψ(μₙ) s(n) under ν_1, with the ψ that {condition} gives for k = 0");
        let broken = exponents(&control, |row| (row.n, sandwich(row, 0, resistance)));
        lab.control(format!("{name}-other-measure"), statement, broken).near(0.0, RESOLUTION);
        lab.summary(format!(
            "With the ψ of {condition}, ψ(μₙ) s(n) stays within {}, also for a kernel that is not radial.",
            spectra.every(own).span(2)
        ));
    }
    let einstein = |ball: &Row<Centre, Ball>| PI * ball.capacity * ball.exit_time / ball.radius;
    let statement = "Einstein's relation: π cap F / r at the least radius, at every centre";
    lab.sharper("einstein", statement, smooth.last_of_each_trial().every(einstein))
        .near(1.0, 0.01)
        .stand_in("a conductivity that vanishes", at_zero(None).last_of_each_trial().every(einstein));

    let is_shown =
        |case: &Centre| case.contrast.is_none_or(|c| c == contrast && case.centre % (PI / 2.0) == 0.0);
    let label = |row: &Row<Centre, Ball>| match row.case.contrast {
        Some(c) => format!("$c = {c}$, $x = {:.2}$", row.case.centre),
        None => "control: $a(0) = 0$".into(),
    };
    let panel = |title, y, value: fn(&Row<Centre, Ball>) -> f64| {
        let panel = Panel::new(title, Axis::log("radius $r$"), Axis::log(y));
        balls.filter(|row| is_shown(&row.case)).plot(panel, label, |row| row.radius, value)
    };
    let conclusion = spectra.plot(
        Panel::new("The sandwich", Axis::log("eigenfunctions $n$"), Axis::log(r"$\psi(\mu_n) s(n)$")),
        |row| format!("$c = {}$, $k = {}$", row.case.contrast, row.case.k),
        |row| row.n,
        |row| sandwich(row, row.case.k, CONDITIONS[0].3),
    );
    lab.figure(
        "Each statement asks for level lines. Capacities and exit times have one order at every centre, and the \
         sandwich holds.",
        panels([
            panel("Capacities, (16)", "$r$ × capacity", |ball| ball.radius * ball.capacity),
            panel("Exit times, (17)", "$F / r^2$", |ball| ball.exit_time / ball.radius.powi(2)),
            conclusion,
        ]),
    );
    Ok(())
}
