//! Wide numbers, quadrature, streams, statistics and dense algebra against closed forms.

use std::f64::consts::PI;

use rflab_core::dense::{self, Cholesky, Eigen, Mat, PivotedQr, Svd};
use rflab_core::quadrature::Rule;
use rflab_core::random::Stream;
use rflab_core::statistics::{Estimate, Fit, largest, mean, slope};
use rflab_core::{Threads, Wide};

#[test]
fn wide_numbers_keep_their_digits_far_outside_doubles() {
    // From mpmath at 40 digits.
    assert_eq!(Wide::new(1.0, -10_000_000).to_digits(14), "1.1049946823757e-3010300");
    assert_eq!(Wide::exp(-1e5).to_digits(14), "3.5629495653094e-43430");
    assert_eq!("9.99999e-500".parse::<Wide>().unwrap().to_digits(3), "1.00e-499");
    let tiny: Wide = "3.77793032946e-590".parse().unwrap();
    assert_eq!((tiny * tiny).sqrt().to_digits(12), "3.77793032946e-590");
    assert!(tiny.powf(0.3).powf(1.0 / 0.3).relative_distance(tiny) < 1e-12);
    assert!(Wide::ZERO < tiny && tiny < tiny + tiny && -tiny < Wide::ZERO);
}

#[test]
fn gauss_rules_are_exact_to_their_degree_and_no_further() {
    for count in [1, 2, 5, 16, 101, 1000] {
        let rule = Rule::gauss(count);
        let error =
            |degree: i32| (rule.integrate(|x| x.powi(degree)) * f64::from(degree + 1) / 2.0 - 1.0).abs();
        assert!(error(0) < 1e-14 && error(2 * count as i32 - 2) < 1e-12, "{count} nodes");
        assert!(count > 16 || error(2 * count as i32) > 1e-10, "{count} nodes");
    }
}

#[test]
fn streams_are_pinned_and_depend_on_every_label() {
    let first = |seed, labels: &[&str]| Stream::new(seed, labels).uniform();
    let mut stream = Stream::new(1, &["a"]);
    assert_eq!(
        format!("{} {} {} {}", stream.uniform(), stream.normal(), stream.index(1000), stream.sign()),
        "0.4303516319479136 -0.1638495552511425 40 1"
    );
    assert_ne!(first(1, &["a", "b"]), first(1, &["ab"]));
    assert_ne!(first(1, &["a"]), first(2, &["a"]));
}

#[test]
fn intervals_match_closed_forms() {
    let none = Estimate::probability([false; 40]);
    assert!(none.low == 0.0 && (none.high - (1.0 - 0.025f64.powf(1.0 / 40.0))).abs() < 1e-12);
    // R's binom.test(3, 10).
    let some = Estimate::probability((0..10).map(|i| i < 3));
    assert!((some.low - 0.066_739_51).abs() < 1e-8 && (some.high - 0.652_452_85).abs() < 1e-8);

    let mut stream = Stream::new(3, &[]);
    let draws: Vec<f64> = (0..400).map(|_| stream.normal()).collect();
    let estimate = Estimate::mean(&draws);
    assert_eq!(estimate.value, mean(&draws));
    assert!(((estimate.high - estimate.low) / (2.0 * 1.96 / 20.0) - 1.0).abs() < 0.15);
}

#[test]
fn fits_recover_their_terms_and_never_hide_a_nan() {
    let law = |j: f64| [1.0, j, j * j.ln()];
    let fit = Fit::new((50..100).map(f64::from).map(|j| (j, 3.0 - 0.5 * j + 2.0 * j * j.ln())), law);
    assert!((fit.coefficients[2] - 2.0).abs() < 1e-12 && fit.residual < 1e-12);
    assert!(slope([(1.0, 2.0), (1.0, 3.0)]).is_nan());
    assert!(largest([f64::NAN, 1.0]).is_nan() && largest([1.0, f64::NAN, 2.0]).is_nan());
}

#[test]
fn factorisations_match_the_second_difference_matrix() {
    let n = 40;
    let difference = Mat::from_fn(n + 1, n, |i, j| f64::from(i == j) - f64::from(i == j + 1));
    let laplacian = dense::gram(difference.as_ref(), Threads::One);
    let (eigen, svd) = (Eigen::new(laplacian.as_ref()).unwrap(), Svd::new(difference.transpose()).unwrap());
    let values = dense::singular_values(difference.as_ref()).unwrap();
    for (j, value) in values.iter().enumerate() {
        let exact = 2.0 * ((j + 1) as f64 * PI / (2 * n + 2) as f64).cos();
        assert!((value - exact).abs() < 1e-14 && (eigen.values[j] - exact * exact).abs() < 1e-14);
        let image = dense::apply(difference.transpose(), svd.right.col_as_slice(j));
        assert!(image.iter().zip(svd.left.col_as_slice(j)).all(|(y, u)| (y - exact * u).abs() < 1e-14));
    }
    let mut solution = Mat::from_fn(n, 1, |_, _| 2.0);
    Cholesky::new(laplacian, Threads::All).unwrap().solve(solution.as_mut(), Threads::All);
    assert!((0..n).all(|i| (solution[(i, 0)] - ((i + 1) * (n - i)) as f64).abs() < 1e-10));
}

#[test]
fn least_squares_survives_saturated_and_repeated_features() {
    let mut stream = Stream::new(5, &[]);
    let features: Vec<_> = (0..150).map(|_| (stream.between(-6.0, 6.0), stream.between(-6.0, 6.0))).collect();
    let x = |i: usize| i as f64 / 300.0 - 1.0;
    let a = Mat::from_fn(601, 300, |i, j| (features[j % 150].0 * x(i) + features[j % 150].1).tanh());
    let b = Mat::from_fn(601, 1, |i, _| (3.0 * x(i)).sin());
    let solution = dense::least_squares(a.clone(), b.as_ref(), 1e-15, Threads::One).unwrap();
    let fitted = dense::apply(a.as_ref(), solution.col_as_slice(0));
    assert!(largest((0..601).map(|i| (fitted[i] - b[(i, 0)]).abs())) < 1e-11);
}

#[test]
fn pivots_fall_all_the_way_to_rounding_at_any_scale() {
    for (seed, scale) in (0..8).zip([1.0, 1e-200, 1e200].into_iter().cycle()) {
        let mut stream = Stream::new(seed, &[]);
        let waves: Vec<_> = (0..200).map(|_| (stream.between(-4.0, 4.0), stream.between(0.0, PI))).collect();
        let a =
            Mat::from_fn(600, 200, |i, j| scale * (waves[j].0 * (i as f64 / 300.0 - 1.0) + waves[j].1).cos());
        let qr = PivotedQr::new(a.clone(), Threads::One).unwrap();
        let r = qr.r();
        assert!((1..200).all(|i| r[(i, i)].abs() <= r[(i - 1, i - 1)].abs() * (1.0 + 1e-6)), "seed {seed}");
        assert!((qr.q_times(qr.r_in_original_order().as_ref()) - &a).norm_max() < 1e-13 * scale);
        let short = PivotedQr::down_to(a.clone(), 1e-9, Threads::One).unwrap();
        assert_eq!(short.r().nrows(), qr.rank(1e-9));
        assert!(
            (short.q_times(short.r_in_original_order().as_ref()) - &a).norm_max() < 1e-9 * r[(0, 0)].abs()
        );
        assert_eq!(r, PivotedQr::new(a, Threads::All).unwrap().r());
    }
}

#[test]
fn the_ends_of_a_spectrum_come_with_their_multiplicities() {
    // The five-point Laplacian on a square has double eigenvalues, and one of them `side` times.
    for (side, scale) in [(1, 1.0), (2, -3.0), (7, 1e-200), (12, 1e200)] {
        let size: usize = side * side;
        let a = Mat::from_fn(size, size, |i, j| {
            match (i / side).abs_diff(j / side) + (i % side).abs_diff(j % side) {
                0 => 4.0 * scale,
                steps => -scale * f64::from(steps == 1),
            }
        });
        let line = |k: usize| 2.0 - 2.0 * ((k + 1) as f64 * PI / (side + 1) as f64).cos();
        let mut exact: Vec<f64> = (0..size).map(|k| scale * (line(k / side) + line(k % side))).collect();
        exact.sort_by(|a, b| b.total_cmp(a));
        let tolerance = 1e-13 * f64::abs(scale);
        assert!((dense::largest_eigenvalue(a.as_ref()).unwrap() - exact[0]).abs() < tolerance);
        for count in [1, size.min(6), size] {
            let Eigen { values, vectors } = Eigen::lowest(a.as_ref(), count).unwrap();
            assert!(
                values
                    .iter()
                    .zip(&exact[size - count..])
                    .all(|(found, exact)| (found - exact).abs() < tolerance)
            );
            let scaled = Mat::from_fn(size, count, |i, j| values[j] * vectors[(i, j)]);
            assert!(
                (dense::product(a.as_ref(), vectors.as_ref(), Threads::One) - scaled).norm_max() < tolerance
            );
            let gram = dense::gram(vectors.as_ref(), Threads::One);
            assert!((gram - Mat::<f64>::identity(count, count)).norm_max() < 1e-14);
        }
    }
    assert_eq!(dense::largest_eigenvalue(Mat::zeros(3, 3).as_ref()), Ok(0.0));
    assert_eq!(dense::largest_eigenvalue(Mat::full(2, 2, f64::NAN).as_ref()), Err(dense::Error::NotFinite));
}
