//! What faer, astro-float and rustfft do not promise, and this crate does.

use std::f64::consts::PI;

use rflab_core::dense::{self, Cholesky, Eigen, GeneralEigen, Mat, Svd};
use rflab_core::fourier::{Complex, Fft};
use rflab_core::precise::Big;
use rflab_core::random::Stream;
use rflab_core::{Threads, Wide};

fn random(rows: usize, columns: usize) -> Mat<f64> {
    let mut stream = Stream::new(rows as u64, &["matrix"]);
    Mat::from_fn(rows, columns, |_, _| stream.normal())
}

#[test]
fn products_and_solves_of_every_shape_have_the_same_bits_on_any_threads() {
    let results = || {
        let mut results = Vec::new();
        for (rows, inner, columns) in
            [(400, 900, 1), (1, 900, 400), (1, 70_000, 1), (400, 1, 400), (2, 40_000, 3)]
        {
            let (a, b) = (random(rows, inner), random(inner, columns));
            let by_rows = a.transpose().to_owned();
            results.push(dense::product(a.as_ref(), b.as_ref(), Threads::All));
            results.push(dense::product(by_rows.transpose(), b.as_ref(), Threads::All));
            results.push(dense::gram(b.as_ref(), Threads::All));
        }
        let factor =
            Cholesky::new(dense::gram(random(800, 769).as_ref(), Threads::All), Threads::All).unwrap();
        for mut b in [1, 2, 65].map(|columns| random(769, columns)) {
            factor.solve(b.as_mut(), Threads::All);
            results.push(b);
        }
        results
    };
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(results);
    let [one, two, three] = [1, 2, 3].map(on);
    for (case, result) in one.iter().enumerate() {
        assert!(*result == two[case] && *result == three[case], "case {case}");
    }
}

#[test]
fn spectra_are_right_at_any_scale() {
    // The second difference has the eigenvalues 2 + 2 cos(kπ/(n + 1)). faer divides and conquers from n = 128.
    let n = 150;
    let exact = |k: usize| 2.0 + 2.0 * ((k + 1) as f64 * PI / (n + 1) as f64).cos();
    for scale in [1e-290, 1e-170, 1e-12, 1.0, 1e12, 1e290] {
        let a = Mat::from_fn(n, n, |i, j| scale * [2.0, -1.0, 0.0][i.abs_diff(j).min(2)]);
        let (eigen, svd) = (Eigen::new(a.as_ref()).unwrap(), Svd::new(a.as_ref()).unwrap());
        let mut general: Vec<f64> =
            GeneralEigen::new(a.as_ref()).unwrap().values.iter().map(|v| v.re).collect();
        general.sort_by(|a, b| b.total_cmp(a));
        let alone = [dense::eigenvalues(a.as_ref()).unwrap(), dense::singular_values(a.as_ref()).unwrap()];
        for values in [&eigen.values, &svd.values, &general, &alone[0], &alone[1]] {
            assert!((0..n).all(|k| (values[k] / scale - exact(k)).abs() < 1e-12), "scale {scale:e}");
        }
        for vectors in [eigen.vectors, svd.right] {
            let images = dense::product(a.as_ref(), vectors.as_ref(), Threads::One);
            let residual = Mat::from_fn(n, n, |i, k| images[(i, k)] / scale - exact(k) * vectors[(i, k)]);
            assert!(residual.norm_max() < 1e-13, "scale {scale:e}: {:e}", residual.norm_max());
        }
    }
}

#[test]
fn the_residual_check_passes_complex_repeated_and_defective_eigenvalues() {
    let jordan = Mat::from_fn(6, 6, |i, j| f64::from(j == i || j == i + 1));
    let rotations = Mat::from_fn(8, 8, |i, j| if i ^ 1 == j { i as f64 - j as f64 } else { 0.0 });
    let low_rank = dense::gram(random(3, 90).as_ref(), Threads::One);
    for (case, a) in [random(200, 200), Mat::identity(5, 5), Mat::zeros(3, 3), jordan, rotations, low_rank]
        .iter()
        .enumerate()
    {
        let values =
            GeneralEigen::new(a.as_ref()).unwrap_or_else(|error| panic!("case {case}: {error}")).values;
        let trace: f64 = (0..a.nrows()).map(|i| a[(i, i)]).sum();
        assert!((values.iter().sum::<Complex>() - trace).norm() < 1e-10, "case {case}");
    }
}

#[test]
fn subnormal_doubles_keep_their_value() {
    for (value, twos) in [(5e-324, -1074), (f64::MIN_POSITIVE / 2.0, -1023), (f64::MIN_POSITIVE, -1022)] {
        assert_eq!(Big::new(-value, 128).to_wide(), Wide::new(-1.0, twos));
    }
}

#[test]
fn a_transform_does_not_depend_on_those_before_it() {
    let after = |lengths: &'static [usize]| {
        let transform = move || {
            lengths.iter().for_each(|&length| drop(Fft::new(length)));
            let mut values: Vec<Complex> = random(288, 1).col_as_slice(0).iter().map(Complex::from).collect();
            Fft::new(288).forward(&mut values);
            values
        };
        std::thread::spawn(transform).join().unwrap()
    };
    assert_eq!(after(&[]), after(&[1152, 144]));
}
