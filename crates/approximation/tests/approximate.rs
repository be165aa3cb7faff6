//! Fits against references and closed forms, the draws, and the naming of laws.

use std::f64::consts::PI;

use rflab_approximation::{
    Approximation, Arithmetic, Error, Measured, Sampling, Source, Target, Trend, Undecided,
};
use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_features::{Features, Form, Law};
use rflab_formula::{Formula, Variable};
use rflab_spectra::{Kernel, Measure};

const BOTH: [Arithmetic; 2] = [Arithmetic::Doubles, Arithmetic::Exact];

fn target(text: &str, dim: usize, radius: f64) -> Result<Target, Error> {
    Target::new(Formula::parse(text, &Variable::COORDINATES[..dim]).unwrap(), dim, radius)
}

/// Each row is a frequency, and then a bias for tanh.
fn features(form: Form, dim: usize, rows: &[Vec<f64>]) -> Features {
    let biases = rows.iter().map(|row| row.get(dim).copied().unwrap_or(0.0)).collect();
    Features::new(form, Mat::from_fn(rows.len(), dim, |i, axis| rows[i][axis]), biases)
}

fn fit(text: &str, dim: usize, features: &Features, arithmetic: Arithmetic) -> Approximation {
    target(text, dim, 1.0).unwrap().approximate(features, arithmetic).unwrap()
}

#[track_caller]
fn assert_is(found: Measured, right: f64) {
    let error = found.value.relative_distance(right.into());
    assert!(found.digits >= 6 && error < 3e-7, "{} {found:?} is not {right}", found.value.to_digits(9));
}

fn table(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    text.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
}

#[test]
fn the_reference_cases_are_met() {
    let numbers = |row: &[String]| row.iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
    for case in table("cases.csv") {
        let rows: Vec<_> =
            table(&format!("{}.features.csv", case[0])).iter().map(|row| numbers(row)).collect();
        let (dim, form) =
            (case[2].parse().unwrap(), if case[4] == "tanh" { Form::Tanh } else { Form::CosSin });
        let found = fit(&case[1], dim, &features(form, dim, &rows), Arithmetic::Exact);
        for (found, right) in
            [found.error_l2, found.error_h1, found.coefficient_norm].into_iter().zip(numbers(&case[5..]))
        {
            assert_is(found, right);
        }
        assert!(
            found.rank == found.distinct
                && found.is_resolved()
                && found.numbers().iter().all(|number| !number.falls_short),
            "{found:?}"
        );
        if case[0] == "kink" {
            // From python-flint at 500 bits: the error on a grid, and the norms of the Gram matrix and its inverse.
            assert_is(found.error_max, 1.169_105_178e-2);
            assert_is(found.condition, 1.070_972_660e28);
        }
    }
}

#[test]
fn harmonics_give_the_fourier_series() {
    // |x| = 1/2 − Σ 4 cos(nπx)/(nπ)² over odd n, whose error is largest at the kink.
    let harmonics = features(Form::CosSin, 1, &(0..8).map(|n| vec![f64::from(n) * PI]).collect::<Vec<_>>());
    let terms = [1.0, 3.0, 5.0, 7.0].map(|n: f64| 4.0 / (n * PI).powi(2));
    let squares: f64 = terms.iter().map(|c| c * c).sum();
    let max = 0.5 - terms.iter().sum::<f64>();
    for arithmetic in BOTH {
        let found = fit("abs(x)", 1, &harmonics, arithmetic);
        assert_is(found.error_l2, (1.0 / 6.0 - squares).sqrt());
        assert_is(found.error_h1, (1.0 / 6.0 - squares + 2.0 - 4.0 * (0.5 - max)).sqrt());
        assert_is(found.error_max, max);
        assert_is(found.coefficient_norm, (0.25 + squares).sqrt());
        assert_is(found.condition, 2f64.sqrt());
    }
}

#[test]
fn a_constant_leaves_the_variance_across_peaks_kinks_and_jumps() {
    // The formula, d, its mean, the mean of its square, and its value farthest from the mean.
    let cases = [
        ("exp(-((x - 0.37)/1e-5)^2)", 1, PI.sqrt() * 5e-6, (PI / 2.0).sqrt() * 5e-6, 1.0),
        ("sqrt(abs(x))", 1, 2.0 / 3.0, 0.5, 0.0),
        ("x > 0.3", 1, 0.35, 0.35, 1.0),
        ("abs(x - y)", 2, 2.0 / 3.0, 2.0 / 3.0, 2.0),
        ("max(0, 0.25 - x^2 - y^2)", 2, PI / 128.0, PI / 768.0, 0.25),
        ("abs(x)*y^2*z^2", 3, 1.0 / 18.0, 1.0 / 75.0, 1.0),
    ];
    for (text, dim, mean, square, extreme) in cases {
        for arithmetic in BOTH {
            let found = fit(text, dim, &features(Form::CosSin, dim, &[vec![0.0; dim]]), arithmetic);
            assert_is(found.error_l2, (f64::from(1 << dim) * (square - mean * mean)).sqrt());
            assert_is(found.coefficient_norm, mean);
            assert_is(found.error_max, f64::abs(extreme - mean));
            // A jump has no finite norm in H¹. Nor has the root, of which no digit may be claimed.
            assert_eq!(found.error_h1.value.is_finite(), text != "x > 0.3", "{text}");
            assert!(text != "sqrt(abs(x))" || found.error_h1.digits == 0, "{found:?}");
        }
    }
}

#[test]
fn doubles_agree_with_the_exact_fit_until_they_drop_columns() {
    for (seed, (form, dim)) in
        (1..).zip([(Form::CosSin, 1), (Form::Tanh, 1), (Form::Tanh, 2), (Form::CosSin, 3)])
    {
        let drawn = Features::uniform(form, dim, 3.0, 4 * dim, &mut Stream::new(seed, &[]));
        let text = ["1/(2 + x)", "x/(3 + x + y)", "z + 1/(4 + x + y*z)"][dim - 1];
        let [doubles, exact] =
            BOTH.map(|own| target(text, dim, 0.75).unwrap().approximate(&drawn, own).unwrap());
        for (doubles, exact) in doubles.numbers().into_iter().zip(exact.numbers()) {
            assert_is(exact, doubles.value.to_f64());
        }
    }
    let many = Features::uniform(Form::CosSin, 1, 4.0, 30, &mut Stream::new(1, &[]));
    let found = fit("1/(2 + x)", 1, &many, Arithmetic::Doubles);
    assert!(found.rank < 30 && found.error_l2.value.log10() < -8.0, "{found:?}");
    assert!(found.numbers().iter().all(|number| !number.falls_short), "{found:?}");
}

#[test]
fn repeated_features_share_a_coefficient_and_a_member_of_the_span_has_no_error() {
    let repeated = features(Form::CosSin, 1, &[vec![2.0], vec![-2.0], vec![1.0]]);
    let found = fit("3*cos(2*x)", 1, &repeated, Arithmetic::Exact);
    assert!(found.error_l2.value.is_zero() && found.noise.log10() < -150.0 && found.distinct == 4);
    assert_is(found.coefficient_norm, 4.5f64.sqrt());
}

#[test]
fn frequencies_along_one_axis_fit_as_they_do_on_a_line() {
    let along = |dim: usize| {
        let rows: Vec<_> = (1..=14).map(|n| [f64::from(n) / 8.0, 0.0][..dim].to_vec()).collect();
        fit("1/(2 + x)", dim, &features(Form::CosSin, dim, &rows), Arithmetic::Exact).error_l2
    };
    assert_is(along(2), along(1).value.to_f64() * 2f64.sqrt());
}

#[test]
fn a_formula_that_is_not_finite_is_refused() {
    for text in ["log(x)", "1/(x - 0.3)", "log(abs(x))", "1/(1 - x)", "exp(1000*x)", "0/0"] {
        let one = features(Form::CosSin, 1, &[vec![1.0]]);
        let outcome = target(text, 1, 1.0).and_then(|own| own.approximate(&one, Arithmetic::Doubles));
        assert!(matches!(outcome, Err(Error::NotFinite(_))), "{text}: {outcome:?}");
    }
    assert!(target("sin(x)/x", 1, 1.0).is_ok());
}

#[test]
fn plain_draws_have_the_variance_of_the_measure_and_leverage_draws_more() {
    for dim in 1..=3 {
        let kernel = Kernel::new(Measure::Exponential { kappa: 0.25, a: 2.0 }, dim, 1.0).unwrap();
        let variance = |sampling| {
            let drawn = Source::new(kernel, sampling, Form::CosSin, 10).unwrap().draw(1..=100).unwrap();
            drawn.iter().map(|own| own.frequencies().squared_norm_l2()).sum::<f64>() / (1000 * dim) as f64
        };
        assert!((variance(Sampling::Plain) - 1.0).abs() < 0.2);
        assert!(variance(Sampling::Leverage) > 1.5);
    }
}

#[test]
fn plain_draws_begin_with_those_of_a_smaller_count() {
    let kernel = Kernel::new(Measure::Sobolev { s: 2.0 }, 2, 1.0).unwrap();
    for form in [Form::CosSin, Form::Tanh] {
        let [few, many] = [5, 70].map(|count| {
            Source::new(kernel, Sampling::Plain, form, count).unwrap().draw(3..4).unwrap().remove(0)
        });
        assert!(few.frequencies() == many.frequencies().subrows(0, 5) && few.biases() == &many.biases()[..5]);
    }
}

#[test]
fn leverage_finds_the_rare_fast_features_that_a_kink_needs() {
    let kernel = Kernel::new(Measure::Sobolev { s: 2.0 }, 1, 1.0).unwrap();
    for form in [Form::CosSin, Form::Tanh] {
        let error = |sampling| -> f64 {
            let drawn = Source::new(kernel, sampling, form, 64).unwrap().draw(1..=4).unwrap();
            drawn.iter().map(|own| fit("abs(x)", 1, own, Arithmetic::Doubles).error_l2.value.ln() / 4.0).sum()
        };
        let (plain, leverage) = (error(Sampling::Plain), error(Sampling::Leverage));
        assert!(leverage < plain - 1.5, "{form}: {plain}, {leverage}");
    }
}

#[test]
fn scattered_errors_seldom_get_a_wrong_law() {
    let (counts, mut stream) = ([4.0, 8.0, 16.0, 32.0, 48.0], Stream::new(1, &["laws"]));
    for law in Law::Algebraic.with_rivals() {
        let fall = law.scale(48.0, 1) - law.scale(4.0, 1);
        for (scatter, least) in [(0.003, 18), (0.1, 0)] {
            let mut seed = |_| counts.map(|n| scatter * stream.normal() - law.scale(n, 1) / fall).to_vec();
            let trends = (0..20).map(|_| Trend::new(&counts, &(0..5).map(&mut seed).collect::<Vec<_>>(), 1));
            let (right, wrong): (Vec<_>, Vec<_>) =
                trends.flatten().partition(|own| own.law.name() == law.name());
            assert!(right.len() >= least && wrong.len() <= 1, "{law:?}: {}, {}", right.len(), wrong.len());
        }
    }
}

#[test]
fn each_law_is_named_and_a_short_range_names_none() {
    let counts = [4.0, 8.0, 12.0, 16.0, 24.0, 32.0];
    for law in Law::Algebraic.with_rivals() {
        let errors = [counts.map(|count| 1.0 - 2.0 * law.scale(count, 1)).to_vec()];
        assert_eq!(Trend::new(&counts, &errors, 1).unwrap().law.name(), law.name());
        assert_eq!(Trend::new(&counts, &errors, 2).unwrap_err(), Undecided::Range(9.0));
    }
    let rivals = [Law::Algebraic, Law::Exponential].map(|law| counts.map(|n| -law.scale(n, 1)).to_vec());
    assert!(matches!(Trend::new(&counts, &rivals, 1), Err(Undecided::Exponent { .. })));
}
