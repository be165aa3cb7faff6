//! Lemma 4 and Corollary 4.1: the sandwich without a radial kernel.
//!
//! **Statement.** If the inverse capacity of small balls is of order ψ⁻¹(V)/V at every centre (16),
//! then ψ(μₙ) s(n) is bounded above and below, up to an ε, whether or not the kernel is radial.
//! Corollary 4.1 puts F(r)/r^d in the capacity's place (17), where F is the mean exit time from a ball.
//!
//! **Set-up.** Nothing is random. The kernel's norm is (1/2π) ∫ a f′² + f² on the circle, with
//! a = 1 + c cos x, under ν_k. Capacities and exit times come from finite differences at nine centres,
//! and eigenpairs from Galerkin's method. The eigenfunctions are not the Laplacian's, so this is the
//! wider setting of the paper's Remark 5 for k = 0, and beyond it for k ≥ 1. In the control,
//! a = √(2 sin(x/2)) vanishes at 0.

use std::f64::consts::PI;

use anyhow::Result;
use rflab_core::statistics::Estimate;
use rflab_figures::{Figure, Series};
use rflab_lab::Accuracy::Digits;
use rflab_lab::old::{Claim, Findings, Lab, Table};
use rflab_regression::circle::{Circle, Mercer};
use rflab_regression::potential::{capacity, exit_time};
use serde::{Deserialize, Serialize};

use super::laws::{asymptotic, curves, doublings, exponent, hull};

rflab_lab::experiment!(old "krr-lemma-4", "lemma_4");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    ks: Vec<u32>,
    contrast: f64,
    count: usize,
}

#[derive(Clone)]
struct Ball {
    form: &'static str,
    centre: f64,
    radius: f64,
    capacity: f64,
    exit_time: f64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Pair {
    k: u32,
    n: f64,
    eigenvalue: f64,
    sandwich: f64,
}

fn balls(form: &'static str, a: impl Fn(f64) -> f64, centre: f64, sizes: &[usize]) -> Vec<Ball> {
    let ball = |radius| Ball {
        form,
        centre,
        radius,
        capacity: capacity(&a, centre, radius),
        exit_time: exit_time(&a, centre, radius),
    };
    sizes.iter().map(|&n| ball(1.0 / n as f64)).collect()
}

fn run(&Settings { ref ks, contrast, count }: &Settings, lab: &Lab) -> Result<Findings> {
    let (sizes, circles) = (doublings(count)?, ks.iter().map(|&k| Circle { k, s: 1.0 }).collect::<Vec<_>>());
    let spectra = lab.each("spectrum", &circles, |&circle| {
        let pairs = Mercer::with_contrast(circle, contrast, count)?;
        let pair = |&n: &usize| {
            let eigenvalue = pairs.values[n - 1];
            Pair {
                k: circle.k,
                n: n as f64,
                eigenvalue,
                sandwich: eigenvalue.powf(circle.embedding_exponent()) * pairs.growth(n),
            }
        };
        Ok(sizes.iter().map(pair).collect::<Vec<_>>())
    });
    let spectra = spectra.flat()?;
    let centred: Vec<Vec<Ball>> = (0..9)
        .map(|i| balls("smooth", |x| 1.0 + contrast * libm::cos(x), f64::from(i) * PI / 8.0, &sizes))
        .collect();
    let control = balls("vanishing", |x| (2.0 * libm::sin(x / 2.0)).abs().sqrt(), 0.0, &sizes);

    // The exponent of a resistance over ψ⁻¹(V)/V, for each measure and each of these centres.
    let condition = |centres: &[Vec<Ball>], resistance: fn(&Ball) -> f64| {
        let ratio = move |circle: Circle, ball: &Ball| {
            resistance(ball) / circle.least_ball(ball.radius).powf(1.0 / circle.embedding_exponent() - 1.0)
        };
        hull(circles.iter().flat_map(|&circle| {
            centres.iter().map(move |balls| exponent(balls, |ball| (ball.radius, ratio(circle, ball))))
        }))
    };
    let sandwich = hull(spectra.iter().map(|pairs| exponent(pairs, |pair| (pair.n, pair.sandwich))));
    let einstein = |ball: &Ball| PI * ball.capacity * ball.exit_time / ball.radius;
    let claims = [
        Claim::hypothesis(
            "capacities",
            "(16) at every centre: the exponent in r of 1/cap over ψ⁻¹(V)/V",
            condition(&centred, |ball| 1.0 / ball.capacity),
        ),
        Claim::hypothesis(
            "exit-times",
            "(17) at every centre: the exponent in r of F/r over ψ⁻¹(V)/V",
            condition(&centred, |ball| ball.exit_time / ball.radius),
        ),
        Claim::paper(
            "sandwich",
            "the conclusion of both, for every k: ψ(μₙ) s(n) has the exponent 0",
            sandwich,
        ),
        Claim::control(
            "vanishing",
            "(16) holds where the conductivity a vanishes",
            condition(std::slice::from_ref(&control), |ball| 1.0 / ball.capacity),
        ),
    ];
    let relation = hull(centred.iter().map(|balls| Estimate::relative(einstein(&balls[4]), 1e-6)));
    let relation = Claim::sharper("einstein", "π cap F / r at the least radius, at every centre", relation)
        .near(1.0, 0.01);

    let (all_balls, all_pairs) = ([centred.concat(), control.clone()].concat(), spectra.concat());
    let ball_table = Table::of("balls", "One ball of the circle.", &all_balls)
        .exact("conductivity", "smooth for 1 + c cos x, or vanishing for the control", |ball| ball.form)
        .number("centre", "its centre", Digits(6), |ball| ball.centre)
        .exact("radius", "its radius r", |ball| ball.radius)
        .number("capacity", "that of the half ball in the ball", Digits(6), |ball| ball.capacity)
        .number("exit_time", "F, the longest mean time to leave it", Digits(4), |ball| ball.exit_time);
    let pair_table = Table::of("sandwich", "One eigenvalue of the kernel that is not radial.", &all_pairs)
        .exact("k", "half the order of the density's zero", |pair| pair.k)
        .exact("n", "the index", |pair| pair.n)
        .number("eigenvalue", "μₙ", Digits(6), |pair| pair.eigenvalue)
        .number("sandwich", "ψ(μₙ) s(n)", Digits(3), |pair| pair.sandwich);
    let shown = [centred[0].clone(), centred[4].clone(), centred[8].clone()];
    let panel = |title, y, value: fn(&Ball) -> f64| {
        let control = Series::line("control", control.iter().map(|ball| (ball.radius, value(ball))));
        curves(
            [title, "radius r", y],
            &shown,
            |ball| format!("x = {:.2}", ball.centre),
            |ball| (ball.radius, value(ball)),
        )
        .series(control)
    };
    let figure = Figure::new("KRR Lemma 4 and Corollary 4.1")
        .panel(panel("Capacities", "r · cap", |ball| ball.radius * ball.capacity))
        .panel(panel("Exit times", "F / r²", |ball| ball.exit_time / ball.radius.powi(2)))
        .panel(curves(
            ["The sandwich", "n", "ψ(μₙ) s(n)"],
            &spectra,
            |pair| format!("k = {}", pair.k),
            |pair| (pair.n, pair.sandwich),
        ));
    let findings = Findings::new().claims(claims.map(|claim| asymptotic(claim, 0.0))).claim(relation);
    Ok(findings
        .table(ball_table)
        .table(pair_table)
        .figure("Capacities and exit times have one order at every centre, and the sandwich holds.", figure))
}
