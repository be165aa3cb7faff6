//! Draws among nodes, deep errors and spans, against routes that share no code with them.

use rflab_core::dense::{Mat, least_squares, product};
use rflab_core::quadrature::Rule;
use rflab_core::random::Stream;
use rflab_core::statistics::mean;
use rflab_core::{Threads, Wide};
use rflab_features::{
    Ball, Density, Empirical, Features, Form, Modes, Norm, Polynomials, Ridge, Sampler, Sobolev, Span,
};
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure, Penalty};

const ANALYTIC: Measure = Measure::Exponential { kappa: 2.0, a: 1.0 };
const GAUSSIAN: Measure = Measure::Exponential { kappa: 0.25, a: 2.0 };
const BAND: Measure = Measure::Uniform { band: 4.0 };
const FORMS: [Form; 2] = [Form::CosSin, Form::Phase];

fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() < tolerance, "{found:e} is not {expected:e}");
}

fn operator(kernel: Kernel, top: f64, order: usize, degree: usize) -> KernelOperator {
    let edges = (0..=4).map(|k| top * f64::from(k) / 4.0).collect();
    KernelOperator::new(kernel, &Resolution { edges, order, degree }).unwrap()
}

fn error(empirical: &Empirical, penalty: Penalty) -> Wide {
    Ridge::new(empirical, penalty).unwrap().worst_source_error(1.0, 0.0).unwrap()
}

#[test]
fn deep_widths_agree_with_an_independent_computation() {
    // √μ₂₁ and √μ₇₁ from a pivoted Cholesky factorisation at Gauss points, in python-flint at 880 bits.
    for (measure, expected) in [
        (ANALYTIC, [4.315998e-15, 1.833890e-51]),
        (GAUSSIAN, [8.387998e-16, 1.066415e-71]),
        (BAND, [9.016994e-19, 1.847932e-100]),
    ] {
        let widths = Modes::precise(&Kernel::new(measure, 1, 1.0).unwrap(), 72).unwrap().widths();
        assert_close(widths[20].to_f64(), expected[0], 1e-4);
        assert_close(widths[70].to_f64(), expected[1], 1e-4);
    }
}

#[test]
fn a_draw_has_the_errors_of_its_features_expanded_afresh() {
    for (measure, dim, radius, top, count) in
        [(ANALYTIC, 1, 1.5, 24.0, 22), (GAUSSIAN, 2, 0.8, 10.0, 200), (BAND, 3, 0.25, 4.0, 300)]
    {
        let kernel = Kernel::new(measure, dim, radius).unwrap();
        let operator = operator(kernel, top, [24, 10, 3][dim - 1], [60, 24, 11][dim - 1]);
        for modes in [Modes::precise(&kernel, count).unwrap(), Modes::of(&operator)] {
            let penalty = modes.penalty(10.0, 0.25).unwrap();
            for (form, density) in FORMS
                .into_iter()
                .flat_map(|form| [(form, Density::Leverage(penalty)), (form, Density::Plain)])
            {
                let draw = modes.draw(density, form, 300, &mut Stream::new(1, &[])).unwrap();
                let (own, afresh) = (draw.empirical(), Empirical::of(&operator, &draw.sample()).unwrap());
                assert_close(error(&own, penalty).to_f64(), error(&afresh, penalty).to_f64(), 1e-3);
                assert_close(own.deviation(penalty).unwrap(), afresh.deviation(penalty).unwrap(), 3e-3);
            }
        }
    }
}

#[test]
fn weighted_draws_tend_to_the_kernel_and_unweighted_ones_do_not() {
    for (measure, dim) in [(ANALYTIC, 1), (GAUSSIAN, 2), (BAND, 5)] {
        let modes = Modes::precise(&Kernel::new(measure, dim, 1.0).unwrap(), 40).unwrap();
        let penalty = modes.penalty(20.0, 0.5).unwrap();
        for form in FORMS {
            let draw =
                modes.draw(Density::Leverage(penalty), form, 40_000, &mut Stream::new(2, &[])).unwrap();
            let deviation = draw.empirical().deviation(penalty).unwrap();
            assert!(deviation < 3.0 * (20.0_f64 / 40_000.0).sqrt(), "{measure}, {form}: {deviation}");
            if measure != BAND {
                assert!(draw.unweighted().empirical().deviation(penalty).unwrap() > 10.0);
            }
        }
    }
}

#[test]
fn drawing_among_nodes_gives_the_errors_of_the_continuous_density() {
    let kernel = Kernel::new(ANALYTIC, 1, 1.0).unwrap();
    let (operator, modes) = (operator(kernel, 24.0, 24, 50), Modes::precise(&kernel, 24).unwrap());
    let penalty = modes.penalty(12.0, 0.5).unwrap();
    let (sampler, kept, mut stream) =
        (Sampler::leverage(&operator, penalty), modes.above(penalty, 0.01), Stream::new(3, &[]));
    for form in FORMS {
        let mut ln_ratio = |_| {
            let among_nodes =
                kept.draw(Density::Leverage(penalty), form, 268, &mut stream).unwrap().empirical();
            (error(&among_nodes, penalty)
                / error(&sampler.empirical(form, 268, &mut stream).unwrap(), penalty))
            .ln()
        };
        // One ratio scatters by 0.15, so their mean by 0.015.
        let gap = mean(&(0..100).map(&mut ln_ratio).collect::<Vec<_>>());
        assert!(gap.abs() < 0.05, "{form}: {gap}");
    }
}

#[test]
fn errors_below_the_range_of_doubles_follow_the_penalty() {
    let modes = Modes::precise(&Kernel::new(BAND, 1, 1.0).unwrap(), 240).unwrap();
    let penalty = modes.penalty(230.0, 0.5).unwrap();
    assert!(penalty.wide_lambda().log10() < -400.0);
    let draw =
        modes.draw(Density::Leverage(penalty), Form::Phase, 400_000, &mut Stream::new(4, &[])).unwrap();
    // The error is λ ‖√h H⁻¹ √h‖, and the deviation is ‖H − 1‖.
    let empirical = draw.empirical();
    let (ratio, deviation) = (
        (error(&empirical, penalty) / penalty.wide_lambda()).to_f64(),
        empirical.deviation(penalty).unwrap(),
    );
    assert!(deviation < 0.1 && 1.0 < ratio && ratio < 1.001 / (1.0 - deviation), "{ratio}, {deviation}");
    let coefficients = Ridge::new(&empirical, penalty).unwrap().worst_source_coefficients(1.0).unwrap();
    assert_close(coefficients.to_f64(), ratio.sqrt(), 0.01);
}

#[test]
fn sobolev_errors_are_the_same_by_prolates_by_an_operator_and_compressed() {
    let kernel = Kernel::new(BAND, 2, 0.5).unwrap();
    let (operator, modes) = (operator(kernel, 4.0, 8, 22), Modes::precise(&kernel, 150).unwrap());
    let (space, penalty) = (Polynomials::new(&operator, 0), modes.penalty(15.0, 0.5).unwrap());
    let norm = Norm::new(&space, Sobolev::hilbert(2.0)).unwrap();
    let draw = modes.draw(Density::Leverage(penalty), Form::Phase, 60, &mut Stream::new(5, &[])).unwrap();
    let (own, afresh) = (draw.empirical(), Empirical::of(&operator, &draw.sample()).unwrap());
    let (own, afresh) = (Ridge::new(&own, penalty).unwrap(), Ridge::new(&afresh, penalty).unwrap());
    let source = Ball::source(operator.eigenvalues(), 1.0);
    let expected = norm.worst(&space.from_modes(&operator, &afresh.errors(&source))).unwrap();

    let ((scale, errors), functions) =
        (own.source_errors(1.0, 0.0), modes.prolate_functions(&space).unwrap());
    assert_close(scale.to_f64() * norm.worst(&errors.through(functions.clone())).unwrap(), expected, 1e-3);
    let compressed = norm.image(&functions).compressed().unwrap();
    assert_close(scale.to_f64() * errors.through(compressed).radius().unwrap(), expected, 1e-3);
}

#[test]
fn a_fourier_ball_in_modes_is_that_of_the_polynomials() {
    let operator = operator(Kernel::new(GAUSSIAN, 2, 1.0).unwrap(), 4.0, 3, 14);
    let (modes, space) = (Modes::of(&operator), Polynomials::new(&operator, 0));
    let profile = |w: &[f64]| (-0.1 * (w[0] * w[0] + w[1] * w[1])).exp();
    let norm = Norm::new(&space, Sobolev::hilbert(1.0)).unwrap();
    let ball = modes.fourier_ball(&operator, profile).unwrap().through(modes.functions(&operator, &space));
    let expected = norm.image(&space.fourier_ball(operator.grid().axis(), profile)).widths().unwrap();
    let found = norm.image(&ball).widths().unwrap();
    (0..12).for_each(|m| assert_close(found[m], expected[m], 1e-5));
}

#[test]
fn a_span_leaves_what_least_squares_at_gauss_points_does() {
    let target = |x: &[f64]| (x[0] - 0.5 * x[1]).exp();
    let (space, rule) = (Polynomials::on_cube(2, 0.7, 36), Rule::gauss(20).on(-0.7, 0.7));
    let values: Vec<f64> = space.nodes().chunks(2).map(target).collect();
    let points = Mat::from_fn(400, 2, |i, k| rule.nodes[[i % 20, i / 20][k]]);
    let root = |i: usize| (rule.weights[i % 20] * rule.weights[i / 20]).sqrt();
    for form in FORMS {
        let features = Features::uniform(form, 2, 4.0, 12, &mut Stream::new(6, &[]));
        let sampled = features.at(points.as_ref()).values();
        let matrix = Mat::from_fn(400, features.size(), |i, j| root(i) * sampled[(i, j)]);
        let right = Mat::from_fn(400, 1, |i, _| root(i) * target(&[points[(i, 0)], points[(i, 1)]]));
        let solution = least_squares(matrix.clone(), right.as_ref(), 0.0, Threads::One).unwrap();
        let expected = (right - product(matrix.as_ref(), solution.as_ref(), Threads::One)).norm_l2();

        let span = Span::new(&features, 0.7, 1e-14).unwrap();
        assert_eq!(span.rank(), features.size());
        let errors = span.errors(&space, &Ball::single(&space.interpolate(&values))).unwrap();
        assert_close(errors.radius().unwrap(), expected, 1e-6);
    }
}

#[test]
fn single_precision_keeps_the_error_of_an_admissible_draw() {
    let modes = Modes::precise(&Kernel::new(BAND, 5, 0.25).unwrap(), 300).unwrap();
    let penalty = modes.penalty(56.0, 0.5).unwrap();
    let draw = modes.draw(Density::Leverage(penalty), Form::CosSin, 1500, &mut Stream::new(1, &[])).unwrap();
    let [singles, doubles] =
        [draw.empirical_in_singles(), draw.empirical()].map(|each| error(&each, penalty));
    assert_close(singles.to_f64(), doubles.to_f64(), 1e-5);
}

#[test]
fn the_modes_on_a_part_of_the_cube_are_that_part_s_own() {
    // The part is the cube of half the radius, whose own operator expands the drawn features afresh.
    let [whole, half] = [1.0, 0.5].map(|radius| operator(Kernel::new(BAND, 2, radius).unwrap(), 4.0, 6, 22));
    let rule = Rule::gauss(24).on(0.0, 0.5);
    let points = Mat::from_fn(576, 2, |i, axis| rule.nodes[[i % 24, i / 24][axis]]);
    let weights: Vec<f64> = (0..576).map(|i| rule.weights[i % 24] * rule.weights[i / 24]).collect();
    let modes = Modes::on_domain(&whole, points.as_ref(), &weights).unwrap().leading(120);
    for (width, mu) in modes.widths().iter().zip(half.sorted_eigenvalues()).take(40) {
        assert_close(width.to_f64(), mu.sqrt(), 1e-6);
    }
    let penalty = modes.penalty(15.0, 0.5).unwrap();
    let draw = modes.draw(Density::Leverage(penalty), Form::Phase, 300, &mut Stream::new(1, &[])).unwrap();
    let afresh = Empirical::of(&half, &draw.sample()).unwrap();
    assert_close(error(&draw.empirical(), penalty).to_f64(), error(&afresh, penalty).to_f64(), 1e-3);
}
