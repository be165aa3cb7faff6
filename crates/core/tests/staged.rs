//! The staged QR against the pivoted one, and general eigenvalues against a known spectrum.

use rflab_core::Threads;
use rflab_core::dense::staged::qr_update;
use rflab_core::dense::{GeneralEigen, Mat, least_squares, product, solve_upper};
use rflab_core::random::Stream;

/// Random rows, of which the later ones start with zeros.
fn staircase(rows: usize, columns: usize) -> Mat<f64> {
    let mut stream = Stream::new(1, &["staircase"]);
    Mat::from_fn(rows, columns, |i, j| if i > 3 * j + 20 { 0.0 } else { stream.normal() })
}

#[test]
fn two_stages_solve_least_squares_and_replay_on_a_new_right_side() {
    for (rows, unknowns) in [(12, 1), (40, 7), (90, 32), (700, 301)] {
        let a = staircase(rows, unknowns + 1);
        let (matrix, rhs) = (a.subcols(0, unknowns), a.subcols(unknowns, 1));
        let right = least_squares(matrix.to_owned(), rhs, 1e-15, Threads::One).unwrap();

        let (mut triangle, mut replayed) =
            (Mat::zeros(unknowns + 1, unknowns + 1), Mat::zeros(unknowns + 1, 1));
        for (start, count) in [(0, rows / 3), (rows / 3, rows - rows / 3)] {
            let stage = qr_update(triangle.as_mut(), a.subrows(start, count).to_owned(), Threads::One);
            stage.apply(replayed.as_mut(), rhs.subrows(start, count).to_owned().as_mut());
        }
        let mut solution = triangle.submatrix(0, unknowns, unknowns, 1).to_owned();
        assert!((&solution - replayed.subrows(0, unknowns)).norm_max() < 1e-12);
        solve_upper(triangle.submatrix(0, 0, unknowns, unknowns), solution.as_mut(), Threads::One);
        assert!((&solution - &right).norm_max() < 1e-12, "{rows} by {unknowns}");
        let misfit = (product(matrix, right.as_ref(), Threads::One) - rhs).norm_l2();
        assert!((triangle[(unknowns, unknowns)].abs() - misfit).abs() < 1e-12 * misfit);
    }
}

#[test]
fn threads_do_not_change_a_bit() {
    let factor = |threads| {
        let mut triangle = Mat::zeros(400, 400);
        qr_update(triangle.as_mut(), staircase(1100, 400), threads);
        triangle
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert!(factor(Threads::One) == pool.install(|| factor(Threads::All)));
}

#[test]
fn a_block_triangle_has_the_eigenvalues_of_its_blocks() {
    let entries = [[1.0, -2.0, 5.0], [2.0, 1.0, 7.0], [0.0, 0.0, 3.0]];
    let a = Mat::from_fn(3, 3, |i, j| entries[i][j]);
    let GeneralEigen { values, left, right } = GeneralEigen::new(a.as_ref()).unwrap();
    let real = values.iter().position(|value| value.im == 0.0).unwrap();
    assert!((values[real].re - 3.0).abs() < 1e-14);
    assert_eq!(values.iter().filter(|v| (v.re - 1.0).abs() + (v.im.abs() - 2.0).abs() < 1e-14).count(), 2);
    for (matrix, vectors) in [(a.as_ref(), right), (a.transpose(), left)] {
        let image = product(matrix, vectors.subcols(real, 1), Threads::One);
        assert!((0..3).all(|i| (image[(i, 0)] - 3.0 * vectors[(i, real)]).abs() < 1e-13));
    }
}
