//! The Fourier transform and the Krylov methods against definitions, closed forms and dense algebra.

use std::f64::consts::{PI, TAU};

use rflab_core::Threads;
use rflab_core::dense::{self, Mat, MatRef};
use rflab_core::fourier::{Complex, Fft};
use rflab_core::krylov;
use rflab_core::random::Stream;

fn action(a: MatRef<f64>) -> impl FnMut(&[f64], &mut [f64]) {
    move |x, y| y.copy_from_slice(&dense::apply(a, x))
}

#[test]
fn the_transform_is_its_defining_sum() {
    let mut stream = Stream::new(1, &["fft"]);
    for n in [1, 12, 37, 64] {
        let x: Vec<Complex> = (0..n).map(|_| Complex::new(stream.normal(), stream.normal())).collect();
        let (fft, mut values) = (Fft::new(n), x.clone());
        fft.forward(&mut values);
        for (k, value) in values.iter().enumerate() {
            let sum: Complex =
                (0..n).map(|j| x[j] * Complex::cis(-TAU * (j * k % n) as f64 / n as f64)).sum();
            assert!((value - sum).norm() < 1e-13);
        }
        fft.inverse(&mut values);
        assert!(values.iter().zip(&x).all(|(back, x)| (back / n as f64 - x).norm() < 1e-14));
    }
}

#[test]
fn lanczos_finds_both_ends_of_the_second_difference() {
    for (n, scale) in [(1, 1.0), (2, 1e-60), (7, 1e60), (150, 1.0)] {
        let a = Mat::from_fn(n, n, |i, j| scale * [2.0, -1.0, 0.0][i.abs_diff(j).min(2)]);
        let ends = krylov::extreme_eigenvalues(n, &mut action(a.as_ref()), 1e-10).unwrap();
        for (pair, k) in ends.iter().zip([1, n]) {
            let exact = 2.0 - 2.0 * (PI * k as f64 / (n + 1) as f64).cos();
            assert!((pair.value / scale - exact).abs() < 1e-13, "size {n}");
        }
    }
}

#[test]
fn lanczos_ends_on_a_zero_operator_and_refuses_nan() {
    assert_eq!(krylov::largest_eigenvalue(9, &mut |_, y| y.fill(0.0), 1e-8).unwrap().value, 0.0);
    assert!(krylov::largest_eigenvalue(9, &mut |_, y| y.fill(f64::NAN), 1e-8).is_err());
}

#[test]
fn least_squares_agree_with_dense_algebra() {
    let mut stream = Stream::new(2, &["krylov"]);
    for (rows, columns) in [(200, 60), (30, 90), (5, 1)] {
        let a = Mat::from_fn(rows, columns, |_, _| stream.normal());
        let (mut forward, mut back) = (action(a.as_ref()), action(a.transpose()));
        let b: Vec<f64> = (0..rows).map(|_| stream.normal()).collect();
        let direct = dense::least_squares(a.clone(), dense::column(&b), 1e-14, Threads::One).unwrap();
        let mut lsqr = |most_steps| {
            let stop = krylov::Stop { tolerance: 1e-12, most_steps };
            krylov::lsqr(columns, &mut forward, &mut back, &b, stop, &mut |_, _| ())
        };
        let found = lsqr(200);
        assert!(found.converged && found.iterations <= 60, "{} steps", found.iterations);
        assert!(found.solution.iter().zip(direct.col_as_slice(0)).all(|(x, y)| (x - y).abs() < 1e-10));
        assert_eq!(lsqr(3).converged, columns == 1);
    }
}
