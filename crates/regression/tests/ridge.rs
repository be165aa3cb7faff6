//! The fast solvers on the circle and the torus, against dense systems.

use std::f64::consts::PI;

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Mat, eigenvalues, product};
use rflab_core::random::Stream;
use rflab_regression::circle::Circle;
use rflab_regression::ridge::{Points, Target, Torus, covariance_deviation};
use rflab_regression::scales::Index;

/// The largest distance between the fast fit and (K + nλ)⁻¹y, over the largest value.
fn distance(torus: Torus, points: &Points, lambda: f64, kernel: impl Fn([f64; 2]) -> f64) -> f64 {
    let (n, grid, mut stream) = (points[0].len(), torus.grid(8), Stream::new(4, &["targets"]));
    let targets: Vec<[f64; 2]> = points[0].iter().map(|x| [x.sin(), stream.normal()]).collect();
    let between = |rows: &Points| {
        let gap = |i: usize, j: usize, axis: usize| rows.get(axis).map_or(0.0, |x| x[i] - points[axis][j]);
        Mat::from_fn(rows[0].len(), n, |i, j| kernel([gap(i, j, 0), gap(i, j, 1)]))
    };
    let mut matrix = between(points);
    (0..n).for_each(|i| matrix[(i, i)] += n as f64 * lambda);
    let mut weights = Mat::from_fn(n, 2, |i, set| targets[i][set]);
    Cholesky::new(matrix, Threads::One).unwrap().solve(weights.as_mut(), Threads::One);
    let dense = product(between(&grid).as_ref(), weights.as_ref(), Threads::One);
    let fast = &torus.fit(points, &targets, &[1.0, lambda], 8).unwrap()[1];
    Mat::from_fn(fast.len(), 2, |i, set| fast[i][set] - dense[(i, set)]).norm_max() / dense.norm_max()
}

fn torus(k: u32, s: f64, dim: usize) -> Torus {
    Torus { circle: Circle { k, s }, dim }
}

#[test]
fn the_ring_is_exact_also_on_equal_points() {
    let kernel = |[gap, _]: [f64; 2]| PI * (PI - gap.abs()).cosh() / PI.sinh();
    let drawn = torus(1, 1.0, 1).draw(300, &mut Stream::new(3, &["points"]));
    for points in [drawn, vec![vec![0.0, 1.0, 1.0, 1.0 + 1e-13, 5.0]], vec![vec![2.0]]] {
        let found = distance(torus(1, 1.0, 1), &points, 1e-3, kernel);
        assert!(found < 1e-11, "{found}");
    }
}

#[test]
fn the_series_errs_by_its_cut_alone() {
    let second_order = |[gap, _]: [f64; 2]| {
        let d = PI - gap.abs();
        PI * d.cosh() / PI.sinh() * (1.0 + PI / PI.tanh() - d * d.tanh()) / 2.0
    };
    for k in [0, 2] {
        let points = torus(k, 2.0, 1).draw(300, &mut Stream::new(3, &["points"]));
        let found = distance(torus(k, 2.0, 1), &points, 1e-3, second_order);
        assert!(found < 2e-3, "{found}");
    }
    let (plane, waves) =
        (torus(0, 3.0, 2), (-16..=16).flat_map(|a| (-16..=16).map(move |b| [f64::from(a), f64::from(b)])));
    let waves: Vec<([f64; 2], f64)> = waves.map(|[a, b]| ([a, b], (1.0 + a * a + b * b).powi(-3))).collect();
    let kernel = |[x, y]: [f64; 2]| waves.iter().map(|([a, b], symbol)| symbol * (a * x + b * y).cos()).sum();
    let found = distance(plane, &plane.draw(80, &mut Stream::new(3, &["points"])), 1e-3, kernel);
    assert!(found < 2e-3, "{found}");
}

#[test]
fn each_octave_of_a_target_has_unit_norm() {
    for dim in [1, 2] {
        let (torus, phi) = (torus(0, 2.0, dim), Index::power(0.75));
        let values = Target::new(torus, phi, 4).unwrap().at(&torus.grid(32));
        let square: f64 = values.iter().zip(torus.weights(32)).map(|(f, weight)| weight * f * f).sum();
        let exact: f64 = (0..4).map(|l| (1.0 + dim as f64 * 4f64.powi(l)).powf(-1.5)).sum();
        assert!((square - exact).abs() < 1e-13, "{square} is not {exact}");
    }
}

#[test]
fn the_deviation_is_the_norm_of_the_dense_matrix() {
    let (circle, lambda) = (Circle { k: 0, s: 2.0 }, 0.01);
    let points = circle.draw(50, &mut Stream::new(5, &["points"]));
    // The waves cos jx + sin jx are real and orthonormal.
    let wave = |j: usize, x: f64| ((j as f64 - 40.0) * x).cos() + ((j as f64 - 40.0) * x).sin();
    let root = |j: usize| (1.0 + lambda / circle.symbol(j as f64 - 40.0)).powf(-0.5);
    let entry = |j: usize, l: usize| {
        let mean = points.iter().map(|&x| wave(j, x) * wave(l, x)).sum::<f64>() / 50.0;
        root(j) * root(l) * (mean - f64::from(u8::from(j == l)))
    };
    let values = eigenvalues(Mat::from_fn(81, 81, entry).as_ref()).unwrap();
    let (found, dense) = (covariance_deviation(2.0, lambda, points).unwrap(), values[0].max(-values[80]));
    assert!((found / dense - 1.0).abs() < 1e-3, "{found} is not {dense}");
}
