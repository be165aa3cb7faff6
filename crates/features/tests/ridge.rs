//! The ridge problem against direct solves.

use rflab_core::Threads;
use rflab_core::dense::{Mat, least_squares, product, singular_values};
use rflab_core::quadrature::Rule;
use rflab_core::random::Stream;
use rflab_features::resolvent::Resolvent;
use rflab_features::{Approximant, Ball, Circle, Empirical, Form, Ridge, Sampler, Sobolev};
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure, Penalty};

fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() < tolerance, "{found:e} is not {expected:e}");
}

#[test]
fn the_solve_in_modes_agrees_with_a_pointwise_one() {
    let (radius, side) = (0.8, 22);
    let kernel = Kernel::new(Measure::Exponential { kappa: 0.25, a: 2.0 }, 2, radius).unwrap();
    let resolution = Resolution { edges: vec![0.0, 3.0, 6.0, 9.0], order: 12, degree: 26 };
    let operator = KernelOperator::new(kernel, &resolution).unwrap();
    let penalty = operator.penalty_for_dimension(21.0, 0.0, 1.0).unwrap();
    let rule = Rule::gauss(side).on(-radius, radius);
    let points = Mat::from_fn(side * side, 2, |i, k| rule.nodes[[i % side, i / side][k]]);
    let root = |i: usize| (rule.weights[i % side] * rule.weights[i / side]).sqrt();
    let target = |x: &[f64]| (x[0] - 2.0 * x[1] + 0.4).sin() * (x[0] / 2.0).exp();

    // The last target is the function above, and the others span the RKHS ball.
    let source = Ball::source(operator.eigenvalues(), 1.0);
    let coefficients = operator.to_coefficients(source.matrix().as_ref());
    let ball =
        product(operator.basis().values(points.as_ref()).as_ref(), coefficients.transpose(), Threads::One);
    let (rows, last, count) = (side * side, ball.ncols(), 150);
    for form in [Form::Phase, Form::CosSin] {
        let sample =
            Sampler::leverage(&operator, penalty).draw(form, count, &mut Stream::new(5, &[])).unwrap();
        let (values, size) = (sample.features.at(points.as_ref()).values(), sample.features.size());
        let stacked = Mat::from_fn(rows + size, size, |i, j| match i.checked_sub(rows) {
            None => root(i) * values[(i, j)] / sample.densities[j % count].sqrt(),
            Some(i) => f64::from(i == j) * (penalty.lambda() * count as f64).sqrt(),
        });
        let targets = Mat::from_fn(rows + size, last + 1, |i, j| match i {
            _ if i >= rows => 0.0,
            _ if j == last => root(i) * target(&[points[(i, 0)], points[(i, 1)]]),
            _ => root(i) * ball[(i, j)],
        });
        let beta = least_squares(stacked.clone(), targets.as_ref(), 0.0, Threads::One).unwrap();
        let errors =
            targets.subrows(0, rows) - product(stacked.subrows(0, rows), beta.as_ref(), Threads::One);

        let empirical = Empirical::of(&operator, &sample).unwrap();
        let ridge = Ridge::new(&empirical, penalty).unwrap();
        assert_close(
            ridge.errors(&source).radius().unwrap(),
            singular_values(errors.subcols(0, last)).unwrap()[0],
            1e-4,
        );
        let largest = (count as f64).sqrt() * singular_values(beta.subcols(0, last)).unwrap()[0];
        assert_close(ridge.worst_coefficients(&source).unwrap(), largest, 1e-3);

        let fit = Approximant::fit(&operator, sample, penalty, target).unwrap();
        assert_close(fit.error(target, Sobolev::hilbert(0.0)).unwrap(), errors.col(last).norm_l2(), 1e-7);
        assert_close(fit.coefficient_norm(), beta.col(last).norm_l2(), 1e-7);
        let first = fit.coefficients()[0] * fit.sample().densities[0].sqrt();
        assert_close(first, beta[(0, last)], 1e-6);
    }
}

#[test]
fn stronger_regression_norms_agree_with_least_squares_on_the_circle() {
    let circle = Circle::new(2.0, 12).unwrap();
    let (mu, points) = (circle.eigenvalues(), Circle::draw(60, 0.5, &mut Stream::new(6, &[])));
    let empirical = circle.empirical(&points);
    for (s, theta, p) in [(1.0, 0.0, 0.0), (0.75, 0.25, 0.0), (1.0, 0.25, 0.5), (1.0, 0.7, -0.2)] {
        let penalty = Penalty::for_dimension(mu, 9.0, theta, 1.0 - theta).unwrap();
        let resolvent = Resolvent::new(mu, circle.features(&points).as_ref(), penalty).unwrap();
        let [error, coefficients] = resolvent.minimised(s, p).unwrap();
        let (ridge, source) = (Ridge::new(&empirical, penalty).unwrap(), Ball::source(mu, s));
        let in_norm = ridge.errors(&source).weighted(mu.iter().map(|mu| mu.powf(-p / 2.0)).collect());
        assert_close(in_norm.radius().unwrap(), error, 1e-4);
        assert_close(ridge.worst_coefficients(&source).unwrap(), coefficients, 1e-3);
    }
}

#[test]
fn evenly_spaced_points_have_no_deviation() {
    let circle = Circle::new(3.0, 10).unwrap();
    let points: Vec<_> = (0..21).map(|j| (0.1 + f64::from(j) * std::f64::consts::TAU / 21.0, 1.0)).collect();
    let penalty = Penalty::new(1e-4, 0.25, 0.75).unwrap();
    assert!(circle.empirical(&points).deviation(penalty).unwrap() < 1e-13);
    let resolvent = Resolvent::new(circle.eigenvalues(), circle.features(&points).as_ref(), penalty).unwrap();
    assert_close(resolvent.comparison(0.3).unwrap(), 1.0, 1e-9);
}
