//! Learning curves, against a closed form and against rows that the prediction never saw.

use rflab_core::Threads;
use rflab_core::random::Stream;
use rflab_regression::learn::curve::{Curve, learning_curve};
use rflab_regression::learn::{Data, Options, Profile, fit};

fn curve(rows: usize, kernel: Profile, length: f64, f: impl Fn(f64, f64) -> f64, noise: f64) -> Curve {
    let mut stream = Stream::new(rows as u64, &["curve"]);
    let [a, b] = [(); 2].map(|()| (0..rows).map(|_| stream.uniform()).collect::<Vec<_>>());
    let y: Vec<f64> = a.iter().zip(&b).map(|(&a, &b)| f(a, b) + noise * stream.normal()).collect();
    let data = Data { columns: vec![("a", &a), ("b", &b)], target: ("y", &y) };
    let options = Options { kernel: Some(kernel), length_scale: vec![length], ..Options::default() };
    let fitted = fit(&data, &options, Threads::One, &|_| ()).unwrap();
    learning_curve(&(&data).into(), &fitted, false, Threads::One).unwrap()
}

/// Waves whose source exponent is 1/2 for the Matérn 3/2 kernel in the plane.
fn rough(a: f64, b: f64) -> f64 {
    let wave = |k: f64| {
        let (frequency, angle) = ((k / 8.0).exp2(), 2.4 * k);
        (frequency * (a * angle.cos() + b * angle.sin()) + k * k).cos() * frequency.powf(-1.25)
    };
    (0..96).map(f64::from).map(wave).sum()
}

#[test]
fn a_linear_fit_follows_the_closed_form_of_least_squares() {
    // A very long kernel fits a plane. With 3 coefficients its mean square error is about σ²(1 + 3/n).
    let found = curve(600, Profile::Gaussian, 300.0, |a, b| 30.0 * (a - b), 1.0);
    assert!(!found.is_unsafe);
    for size in found.sizes.iter().filter(|size| size.rows >= 30) {
        let exact = (1.0 + 3.0 / size.rows as f64).sqrt();
        let errors = size.measured.map(|measured| measured[0]).into_iter().chain([size.predicted]);
        assert!(errors.into_iter().all(|error| (error / exact - 1.0).abs() < 0.08), "{size:?}");
    }
}

#[test]
fn few_rows_foresee_the_error_of_many() {
    let [few, many] = [400, 1000].map(|rows| curve(rows, Profile::Matern32, 2.0, rough, 0.02));
    let at = |curve: &Curve, rows| curve.sizes.iter().find(|size| size.rows == rows).unwrap().clone();
    let (predicted, [measured, low, high]) = (at(&few, 800).predicted, at(&many, 800).measured.unwrap());
    assert!((predicted / measured - 1.0).abs() < 0.15 && low <= measured && measured <= high);
    // Predicting no gain from more rows would miss by more.
    assert!(at(&few, 400).predicted - measured > (predicted - measured).abs());
    let exponents = many.exponents.unwrap();
    assert!((exponents.decay - 0.4).abs() < 0.08 && (exponents.source - 0.5).abs() < 0.2, "{exponents:?}");
}

#[test]
fn a_fit_that_interpolates_is_called_unsafe() {
    assert!(curve(100, Profile::Matern32, 2.0, |a, b| (5.0 * a * b).sin(), 0.0).is_unsafe);
}
