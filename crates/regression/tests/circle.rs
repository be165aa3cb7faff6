//! The circle's spectra and potentials, against references and closed forms.

use std::f64::consts::{PI, TAU};

use rflab_core::Threads;
use rflab_core::random::Stream;
use rflab_core::statistics::mean;
use rflab_regression::circle::{Circle, Mercer};
use rflab_regression::minimax::Prior;
use rflab_regression::scales::{Index, penalty};
use rflab_regression::{interval, potential};

#[track_caller]
fn assert_close(found: f64, exact: f64, tolerance: f64) {
    assert!((found - exact).abs() <= tolerance * exact.abs(), "{found:e} is not {exact:e}");
}

/// The kernel for s = 1, at a distance up to 2π.
fn kernel(distance: f64) -> f64 {
    PI * (PI - distance.abs()).cosh() / PI.sinh()
}

#[test]
fn eigenvalues_meet_the_reference_to_thirteen_digits() {
    let parse = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> = include_str!("data/mercer-circle.csv").lines().skip(1).map(parse).collect();
    assert!(rows.len() > 200);
    for case in rows.chunk_by(|a, b| a[..2] == b[..2]) {
        let circle = Circle { k: case[0][0] as u32, s: case[0][1] };
        let values = circle.eigenvalues(case[case.len() - 1][2] as usize, Threads::One).unwrap();
        case.iter().for_each(|row| assert_close(values[row[2] as usize - 1], row[3], 1e-13));
    }
}

#[test]
fn eigenvalues_do_not_depend_on_the_count_or_the_method() {
    let mut stream = Stream::new(1, &["circles"]);
    for _ in 0..40 {
        let circle = Circle { k: stream.index(13) as u32, s: 0.5 + stream.between(-4.0, 1.0).exp() };
        let (count, many) = (1 + stream.index(12), circle.eigenvalues(60, Threads::All).unwrap());
        let (few, dense) =
            (circle.eigenvalues(count, Threads::One).unwrap(), Mercer::new(circle, count).unwrap());
        assert_eq!(few.len(), count);
        for i in 0..count {
            assert_close(few[i], many[i], 2e-13);
            assert_close(dense.values[i], many[i], 1e-8);
        }
    }
}

#[test]
fn parameters_out_of_range_are_refused() {
    for (k, s, count) in
        [(1, 0.5, 4), (1, f64::NAN, 4), (33, 1.0, 4), (1, 1.0, 0), (1, 200.0, 100), (32, 0.6, 20000)]
    {
        assert!(Circle { k, s }.eigenvalues(count, Threads::One).is_err(), "{k}, {s}, {count}");
    }
}

#[test]
fn eigenfunctions_are_orthonormal_and_solve_the_integral_equation() {
    let (circle, size) = (Circle { k: 2, s: 1.0 }, 4000);
    let grid: Vec<f64> = (0..size).map(|i| TAU * i as f64 / size as f64).collect();
    let pairs = Mercer::new(circle, 6).unwrap();
    let values = pairs.functions_at(&grid);
    let integral = |f: &dyn Fn(usize) -> f64| {
        (0..size).map(|p| f(p) * circle.density(grid[p])).sum::<f64>() / size as f64
    };
    for i in 0..6 {
        for j in 0..6 {
            assert!(
                (integral(&|p| values[(p, i)] * values[(p, j)]) - f64::from(u8::from(i == j))).abs() < 1e-10
            );
        }
        assert!(
            (integral(&|p| kernel(grid[p] - grid[700]) * values[(p, i)])
                - pairs.values[i] * values[(700, i)])
                .abs()
                < 1e-5
        );
    }
    assert_close(Mercer::new(Circle { k: 0, s: 1.5 }, 21).unwrap().growth(21), 21.0, 1e-12);
}

#[test]
fn a_varying_conductivity_follows_weyls_law() {
    // ((1/π) ∫ (1 + cos x / 2)^(−1/2) dx)², an elliptic integral.
    let pairs = Mercer::with_contrast(Circle { k: 0, s: 1.0 }, 0.5, 128).unwrap();
    assert_close(128.0 * 128.0 * pairs.values[127], 4.4491, 1e-3);
}

#[test]
fn draws_have_the_moments_of_their_own_measure_alone() {
    for k in 0..4 {
        let points = Circle { k, s: 1.0 }.draw(100_000, &mut Stream::new(2, &["draws"]));
        let first = mean(&points.iter().map(|x| x.cos()).collect::<Vec<_>>());
        let distance = |k| (first - Circle { k, s: 1.0 }.moment(1)).abs();
        assert!(distance(k) < 0.008 && distance(k + 1) > 0.03, "k = {k}: {first}");
    }
}

#[test]
fn sums_meet_closed_forms() {
    let (uniform, lambda) = (Circle { k: 0, s: 1.0 }, 1e-3_f64);
    let root = (1.0 + 1.0 / lambda).sqrt();
    let dimension = PI / (lambda * root * (PI * root).tanh());
    assert_close(uniform.symbol_sum(|mu| mu / (mu + lambda)), dimension, 1e-8);
    let vanishing = Circle { k: 1, s: 1.0 };
    assert_close(vanishing.weyl_constant(), 32.0 / (PI * PI), 1e-14);
    assert_close(vanishing.least_ball(1.0), (1.0 - 1f64.sin()) / PI, 1e-14);
}

#[test]
fn potentials_meet_closed_forms() {
    for radius in [0.5_f64, 1e-3] {
        assert_close(
            potential::capacity(|_| 1.0, 1.0, radius),
            (radius + 2.0 / (radius / 2.0).tanh()) / TAU,
            1e-8,
        );
        assert_close(potential::exit_time(|_| 2.0, 1.0, radius), radius * radius / 4.0, 1e-10);
        assert_close(
            potential::exit_time(|x: f64| x.abs().sqrt(), 0.0, radius),
            radius.powf(1.5) / 1.5,
            1e-4,
        );
    }
    // −u″ + u = cos ωx with u′ = ±u at the ends, for ω = 2π, gives this ∫ u cos ωx.
    let (norms, symbol) = (interval::norms_of_wave(|r| (-r).exp(), 2, 2000), 1.0 / (1.0 + TAU * TAU));
    let dual = (symbol / 2.0 - symbol * symbol * (1.0 - (-1f64).exp())).sqrt();
    assert_close(norms.dual, dual, 1e-5);
    assert_close(norms.image, 2.0 * dual, 1e-5);
}

#[test]
fn the_rule_for_the_penalty_and_the_floor_have_their_known_values() {
    let phi = Index::power(0.75);
    assert_close(
        penalty(1e6, |t| phi.at(t), |t| t.powf(0.6), |n| n.powf(1.5)),
        1e6_f64.powf(-1.0 / 1.15),
        1e-12,
    );
    // From a root finder in SciPy.
    assert_close(Prior::new(1.0, phi, 1 << 10).unwrap().floor(), 2.01903e-2, 1e-5);
    assert_close(Prior::new(1.0, phi, 1 << 20).unwrap().floor(), 3.21041e-4, 1e-5);
}
