//! Exact least squares against doubles, and against a system whose solution is known.

use rflab_core::Threads;
use rflab_core::dense::{self, Mat};
use rflab_core::precise::{Big, Precision};
use rflab_core::random::Stream;
use rflab_features::{Features, Form};
use rflab_pde::collocation::{Collocation, FeatureMatrix, Target, Unsolved, model_problem};

const PROBES: [[f64; 3]; 3] = [[-0.9, 0.0, 0.0], [0.1, 0.0, 0.0], [0.77, 0.0, 0.0]];

/// Rows of −u″ + u at 99 points, and then the two ends.
fn points() -> (Vec<f64>, Collocation) {
    let inside: Vec<f64> = (1..100).map(|i| (f64::from(i) * std::f64::consts::PI / 100.0).cos()).collect();
    let mut points = Collocation::new(&model_problem(1).unwrap());
    inside.iter().for_each(|&x| points.push_interior([x, 0.0, 0.0]).unwrap());
    [-1.0, 1.0].iter().for_each(|&x| points.push_boundary([x, 0.0, 0.0]).unwrap());
    (inside, points)
}

/// u = cos(kx), with its values at the probes raised by `offset`.
fn wave(k: f64, inside: &[f64], offset: f64) -> Target {
    let u = |x: f64| (Big::new(k, 512) * x).cos();
    let data = inside.iter().map(|&x| u(x) * (Big::new(k, 512) * k + 1.0)).chain([u(-1.0), u(1.0)]).collect();
    Target { data, values: PROBES.iter().map(|x| u(x[0]) + offset).collect() }
}

#[test]
fn a_small_system_has_the_solution_that_doubles_find() {
    let ((inside, points), mut stream) = (points(), Stream::new(1, &[]));
    for form in [Form::CosSin, Form::Tanh] {
        let features = Features::uniform(form, 1, 3.0, 8, &mut stream);
        let (matrix, target) = (FeatureMatrix::new(&points, &features), wave(5.0, &inside, 0.0));
        let data = Mat::from_fn(101, 1, |i, _| target.data[i].to_f64());
        let alpha = dense::least_squares(
            matrix.in_doubles().subcols(0, 6).to_owned(),
            data.as_ref(),
            1e-15,
            Threads::One,
        )
        .unwrap();
        let probes = Collocation::values_at(&model_problem(1).unwrap().domain, &PROBES);
        let values = FeatureMatrix::new(&probes, &features).in_doubles().subcols(0, 6) * &alpha;
        let error = (values - Mat::from_fn(3, 1, |i, _| target.values[i].to_f64())).norm_max();

        let found = matrix.least_squares(&[target], &PROBES, &[2, 6], Precision::bits(140)).unwrap()[1][0];
        assert!((found.error.to_f64() / error - 1.0).abs() < 1e-9);
        assert!((found.coefficients.to_f64() / alpha.norm_l2() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn one_of_many_dependent_features_is_recovered_or_the_precision_is_refused() {
    let (inside, points) = points();
    let features = Features::uniform(Form::CosSin, 1, 4.0, 20, &mut Stream::new(2, &[]));
    let target = [wave(features.frequencies()[(19, 0)], &inside, 1e-60)];
    let solve = |bits| {
        FeatureMatrix::new(&points, &features).least_squares(&target, &PROBES, &[40], Precision::bits(bits))
    };
    let found = solve(360).unwrap()[0][0];
    assert!(
        (found.error.to_f64() / 1e-60 - 1.0).abs() < 1e-9 && (found.coefficients.to_f64() - 1.0).abs() < 1e-6
    );
    assert_eq!(solve(120).unwrap_err(), Unsolved::Precision(120));
}
