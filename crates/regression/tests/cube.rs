//! Ridge regression on the cube, against the dense system and closed forms.

use std::f64::consts::PI;

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Mat, product};
use rflab_core::quadrature::Rule;
use rflab_core::random::Stream;
use rflab_regression::cube::{Cube, Span, Waves};
use rflab_regression::learn::Profile;

const KERNELS: [Profile; 3] = [Profile::Laplace, Profile::Matern32, Profile::Matern52];

fn between(kernel: Profile, rows: &Mat<f64>, columns: &Mat<f64>) -> Mat<f64> {
    let mut values = Mat::from_fn(rows.nrows(), columns.nrows(), |i, j| {
        (0..rows.ncols()).map(|axis| (rows[(i, axis)] - columns[(j, axis)]).powi(2)).sum()
    });
    (0..values.ncols()).for_each(|j| kernel.apply(values.col_as_slice_mut(j)));
    values
}

#[test]
fn the_errors_are_those_of_the_dense_fit() {
    let (n, one, mut stream) = (600, Threads::One, Stream::new(1, &["cube"]));
    let frequencies: Vec<f64> = (0..64).map(|j| (f64::from(j) / 8.0).exp2()).collect();
    for (kernel, dim) in KERNELS.into_iter().flat_map(|kernel| (1..=3).map(move |dim| (kernel, dim))) {
        let cube = Cube { kernel, dim, zero: 2 * (dim as u32 % 2) };
        let lambda = cube.symbol([20.0, 7.0, 5.0][dim - 1]);
        let waves = Waves::draw(dim, &frequencies, &mut stream);
        let (points, tests) = (cube.draw(n, &mut stream), cube.test_points(&mut stream));
        let (span, fits) = (Span::new(cube, lambda).unwrap(), [(100, 1.0), (n, lambda)]);
        let fast = &span.errors(&waves, points.as_ref(), tests.as_ref(), &fits).unwrap()[1];

        let (mut shifted, mut smoother) =
            (between(kernel, &points, &points), between(kernel, &points, &tests));
        (0..n).for_each(|i| shifted[(i, i)] += n as f64 * lambda);
        Cholesky::new(shifted, one).unwrap().solve(smoother.as_mut(), one);
        let fitted = product(smoother.transpose(), waves.at(points.as_ref()).as_ref(), one);
        let misfit = fitted - waves.at(tests.as_ref());
        let total = |bias: &dyn Fn(usize) -> f64| {
            frequencies.iter().enumerate().map(|(j, &w)| cube.symbol(w).powf(0.75) * bias(j)).sum::<f64>()
        };
        let count = tests.nrows() as f64;
        let ratios = [
            total(&|j| fast.biases[j]) / total(&|j| misfit.col(j).squared_norm_l2() / count),
            fast.variance / (smoother.squared_norm_l2() / count),
        ];
        assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 0.02), "{cube:?}: {ratios:?}");
    }
}

#[test]
fn the_symbol_integrates_to_the_kernel_at_zero() {
    for kernel in KERNELS {
        for (dim, sphere) in [(1, 2.0), (2, 2.0 * PI), (3, 4.0 * PI)] {
            let cube = Cube { kernel, dim, zero: 0 };
            let radial = |t: f64| cube.symbol(t.tan()) * t.tan().powi(dim as i32 - 1) / t.cos().powi(2);
            let integral = sphere * Rule::gauss(60).on(0.0, PI / 2.0).integrate(radial);
            assert!((integral / (2.0 * PI).powi(dim as i32) - 1.0).abs() < 1e-10, "{cube:?}");
        }
    }
}

#[test]
fn points_follow_the_density() {
    let (cube, mut stream) = (Cube { kernel: Profile::Laplace, dim: 2, zero: 2 }, Stream::new(2, &["cube"]));
    for points in [cube.draw(4000, &mut stream), cube.test_points(&mut stream)] {
        let [first, second] = [0, 1].map(|axis| points.col(axis).sum() / points.nrows() as f64);
        assert!((first - 0.75).abs() < 0.02 && (second - 0.5).abs() < 0.02, "{first}, {second}");
    }
}
