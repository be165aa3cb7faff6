//! Fits of users' data, against closed forms, brute force and known faults of other programs.

use rflab_core::Threads;
use rflab_core::dense::{Mat, eigenvalues};
use rflab_core::random::Stream;
use rflab_regression::learn::{Data, EXACT_ROWS, Error, Fitted, Options, Profile, fit};

fn try_fit(columns: &[&[f64]], y: &[f64], options: Options, threads: Threads) -> Result<Fitted, Error> {
    let data =
        Data { columns: ["a", "b"].into_iter().zip(columns.iter().copied()).collect(), target: ("y", y) };
    fit(&data, &options, threads, &|_| ())
}

fn fitted(columns: &[&[f64]], y: &[f64], options: Options) -> Fitted {
    try_fit(columns, y, options, Threads::One).unwrap()
}

fn at(fitted: &Fitted, columns: &[&[f64]]) -> Vec<f64> {
    fitted.model.predict(columns, Threads::One).unwrap()
}

fn given(length: f64, lambda: f64, raw: bool) -> Options {
    Options { length_scale: vec![length], lambda: Some(lambda), raw, ..Options::default() }
}

/// Uniform points of the unit interval, and f there with Gaussian noise.
fn noisy(n: usize, f: impl Fn(f64) -> f64, noise: f64) -> (Vec<f64>, Vec<f64>) {
    let mut stream = Stream::new(n as u64, &["data"]);
    (0..n).map(|_| (stream.uniform(), stream.normal())).map(|(x, z)| (x, f(x) + noise * z)).unzip()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    (a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / a.len() as f64).sqrt()
}

#[test]
fn distances_do_not_cancel_far_from_the_origin() {
    // scikit-learn's report 14739.
    let times = [0.0, 1.0, 2.0, 3.0, 4.0].map(|t| 1_700_000_000.0 + t);
    let model = fitted(&[&times], &[0.0, 1.0, 0.0, -1.0, 0.0], given(1.0, 0.002, true));
    assert!((at(&model, &[&[1_700_000_001.5]])[0] - 0.749334819196938).abs() < 1e-14);
}

#[test]
fn there_is_an_intercept_unless_the_data_are_raw() {
    // scikit-learn's report 21840.
    let (x, y) = ([0.0, 1.0, 2.0, 3.0, 4.0], [1000.0; 5]);
    for options in [given(1.0, 0.2, false), Options::default()] {
        assert_eq!(at(&fitted(&[&x], &y, options), &[&[2.0, 10.0]]), [1000.0; 2]);
    }
    let raw = at(&fitted(&[&x], &y, given(1.0, 0.2, true)), &[&[2.0, 10.0]]);
    assert!(
        (raw[0] / 719.893958384468 - 1.0).abs() < 1e-13 && (raw[1] / 6.04235490328812e-6 - 1.0).abs() < 1e-13
    );
}

#[test]
fn units_and_origins_do_not_matter() {
    let (x, y) = noisy(80, |x| (7.0 * x).sin(), 0.1);
    let plain = at(&fitted(&[&x], &y, Options::default()), &[&x]);
    for (factor, shift) in [(1.0, 1e4), (1e-200, 0.0), (-1e120, 3e120)] {
        let moved = |values: &[f64]| values.iter().map(|value| value * factor + shift).collect::<Vec<_>>();
        let found = at(&fitted(&[&moved(&x)], &moved(&y), Options::default()), &[&moved(&x)]);
        assert!(
            distance(&found.iter().map(|y| (y - shift) / factor).collect::<Vec<_>>(), &plain) < 1e-8,
            "{factor}"
        );
    }
}

#[test]
fn each_kernel_has_its_formula() {
    let (r, root3, root5) = (2.5_f64, 3f64.sqrt(), 5f64.sqrt());
    let exact = [
        (-r * r / 2.0).exp(),
        (-r).exp(),
        (1.0 + root3 * r) * (-root3 * r).exp(),
        (1.0 + root5 * r + 5.0 * r * r / 3.0) * (-root5 * r).exp(),
    ];
    for (kernel, exact) in Profile::ALL.into_iter().zip(exact) {
        let model =
            fitted(&[&[1.0], &[1.0]], &[2.0], Options { kernel: Some(kernel), ..given(2.0, 1.0, true) });
        let found = at(&model, &[&[4.0, 1e300], &[5.0, 0.0]]);
        assert!((found[0] / exact - 1.0).abs() < 1e-14 && found[1] == 0.0, "{kernel:?}");
    }
}

#[test]
fn the_reported_figures_are_those_of_brute_force() {
    for n in [25, 270] {
        let (x, y) = noisy(n, |x| 3.0 + (7.0 * x).sin(), 0.2);
        let whole = fitted(&[&x], &y, Options { kernel: Some(Profile::Gaussian), ..Options::default() });
        let (model, tuning) = (&whole.model, whole.tuning.unwrap());
        let own = &model.columns[0].coordinates[0];
        let length = own.length / own.factor;
        let left_out = |i: usize| {
            let without = |values: &[f64]| [&values[..i], &values[i + 1..]].concat();
            let mean = without(&y).iter().sum::<f64>() / (n - 1) as f64;
            let centred: Vec<f64> = without(&y).iter().map(|y| y - mean).collect();
            let options = given(length, model.lambda * n as f64 / (n - 1) as f64, true);
            mean + at(&fitted(&[&without(&x)], &centred, options), &[&[x[i]]])[0]
        };
        assert!(
            (tuning.error.unwrap() / distance(&(0..n).map(left_out).collect::<Vec<_>>(), &y) - 1.0).abs()
                < 1e-7
        );
        let gram = Mat::from_fn(n, n, |i, j| (-0.5 * ((x[i] - x[j]) / length).powi(2)).exp() / n as f64);
        let values = eigenvalues(gram.as_ref()).unwrap();
        assert!(
            (tuning.effective_dimension - values.iter().map(|mu| mu / (mu + model.lambda)).sum::<f64>())
                .abs()
                < 1e-5
        );
        assert!(
            tuning
                .spectrum
                .eigenvalues
                .iter()
                .zip(values)
                .all(|(found, exact)| (found / exact - 1.0).abs() < 0.02)
        );
    }
}

#[test]
fn the_decay_is_that_of_the_kernels_smoothness() {
    let (x, y) = noisy(1000, |x| (7.0 * x).sin(), 0.2);
    for (kernel, power) in [(Profile::Laplace, 2.0), (Profile::Matern32, 4.0), (Profile::Matern52, 6.0)] {
        let options = Options { kernel: Some(kernel), length_scale: vec![1.0], ..Options::default() };
        let (found, _) = fitted(&[&x], &y, options).tuning.unwrap().spectrum.decay().unwrap();
        assert!((found / power - 1.0).abs() < 0.15, "{kernel:?}: {found}");
    }
}

#[test]
fn copies_weigh_as_rows_but_do_not_validate_each_other() {
    let (x, y) = noisy(60, |x| (7.0 * x).sin(), 0.3);
    let once = fitted(&[&x], &y, Options::default());
    let thrice = fitted(&[&x.repeat(3)], &y.repeat(3), Options::default());
    assert!(distance(&at(&once, &[&x]), &at(&thrice, &[&x])) < 1e-9);
    // Targets that differ in the last digits keep their rows apart.
    let (more_x, more_y) = ([&x[..], &x[..9]].concat(), [&y[..], &y[..9]].concat());
    let apart: Vec<f64> = more_y.iter().enumerate().map(|(i, y)| y + 1e-14 * i as f64).collect();
    let [merged, apart] = [more_y, apart].map(|y| fitted(&[&more_x], &y, given(0.5, 1e-3, false)));
    assert_eq!((merged.model.centres.len(), apart.model.centres.len()), (60, 69));
    assert!(distance(&at(&merged, &[&x]), &at(&apart, &[&x])) < 1e-10);
}

#[test]
fn small_and_degenerate_tables_just_work() {
    let mut stream = Stream::new(6, &["tables"]);
    for round in 0..300 {
        let (n, levels) = (1 + stream.index(7), 1 + stream.index(4));
        let [a, b, y] =
            [(); 3].map(|()| (0..n).map(|_| 0.1 * stream.index(levels) as f64).collect::<Vec<_>>());
        let options = Options {
            kernel: Profile::ALL.get(round % 6).copied(),
            raw: round % 5 == 0,
            ..Options::default()
        };
        let model = fitted(&[&a, &b], &y, options);
        assert!(at(&model, &[&a, &b]).iter().all(|value| (-0.2..0.5).contains(value)), "{a:?} {b:?} {y:?}");
        assert!(model.tuning.unwrap().error.is_none_or(f64::is_finite), "{a:?} {b:?} {y:?}");
    }
    let (x, y) = noisy(40, f64::exp, 0.1);
    let (with, without) =
        (fitted(&[&x, &[0.1; 40]], &y, Options::default()), fitted(&[&x], &y, Options::default()));
    assert_eq!(at(&with, &[&x, &[7.0; 40]]), at(&without, &[&x]));
}

#[test]
fn detail_finer_than_the_first_centres_is_found() {
    for (n, frequency) in [(2000, 900.0), (EXACT_ROWS + 1, 1800.0)] {
        let wave = |x: f64| (frequency * x).sin();
        let ((x, y), (new, truth)) = (noisy(n, wave, 0.1), noisy(500, wave, 0.0));
        let error = distance(&at(&fitted(&[&x], &y, Options::default()), &[&new]), &truth);
        assert!(error < 0.1, "n = {n}: {error}");
    }
}

#[test]
fn a_low_rank_fit_is_close_to_the_exact_one() {
    // Six measurements at each point have the fit of their means.
    let (x, y) = noisy(3000, |x| (40.0 * x).sin(), 0.3);
    let spread: Vec<f64> =
        [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5].iter().flat_map(|step| y.iter().map(move |y| y + step)).collect();
    for kernel in [Profile::Gaussian, Profile::Matern52] {
        let options = Options { kernel: Some(kernel), ..given(0.3, 1e-5, false) };
        let (low_rank, exact) =
            (fitted(&[&x.repeat(6)], &spread, options.clone()), fitted(&[&x], &y, options));
        assert!(low_rank.omitted_dimension.unwrap() < 0.01 && exact.omitted_dimension.is_none());
        let found = distance(&at(&low_rank, &[&x]), &at(&exact, &[&x]));
        assert!(found < 1e-4, "{kernel:?}: {found}");
    }
}

#[test]
fn threads_do_not_change_a_bit() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for (n, options) in
        [(900, Options::default()), (2500, Options::default()), (21_000, given(0.5, 1e-4, false))]
    {
        let (x, y) = noisy(n, |x| (9.0 * x).sin(), 0.1);
        let other: Vec<f64> = x.iter().map(|x| (1e4 * x).fract()).collect();
        let parallel = pool.install(|| try_fit(&[&x, &other], &y, options.clone(), Threads::All)).unwrap();
        assert!(parallel.model == fitted(&[&x, &other], &y, options).model, "n = {n}");
    }
}

#[test]
fn what_cannot_be_fitted_is_refused() {
    let (x, y) = noisy(50, f64::exp, 0.1);
    let error = |x: &[f64], options| try_fit(&[x], &y, options, Threads::One).unwrap_err();
    assert_eq!(error(&x[1..], Options::default()), Error::Shape);
    assert_eq!(error(&x, given(10.0, 1e-30, false)), Error::Singular);
    assert!(matches!(error(&x, given(1.0, 0.0, false)), Error::NotPositive(..)));
    assert!(matches!(error(&[1e200; 50], Options::default()), Error::Value { row: 0, .. }));
}
