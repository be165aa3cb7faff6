//! The eigenvalues of the kernel matrix over n: the operator of a sample's own measure.
//!
//! A small matrix is solved whole. A large one is never stored: block Lanczos with full
//! reorthogonalisation recomputes it at each step, in time n² and memory n × count.

use rflab_core::Threads;
use rflab_core::dense::{Eigen, Mat, MatRef, PivotedQr, add_product, eigenvalues, product};
use rflab_core::progress::{Stage, time_is_up};
use rflab_core::random::Stream;
use rflab_core::require;

use super::{Confirmed, check_count, check_length, confirmed};
use crate::Error;
use crate::learn::Profile;
use crate::radial::matrix;

/// The most rows of a sample.
pub const MOST_ROWS: usize = 100_000;
/// The most rows times eigenvalues, which keeps the Lanczos vectors under about 1 GB.
const MOST_ENTRIES: usize = 5_000_000;
const MOST_STEPS: usize = 24;
/// A block has this many more vectors than eigenvalues are asked for, so that the last one has a gap.
const SPARE: usize = 10;
/// The matrix is solved whole unless it has more rows than this many blocks, which Lanczos usually needs.
const DENSE_BLOCKS: usize = 12;
/// Columns of the matrix that are formed at once.
const STRIP: usize = 64;
/// The rounding error of any eigenvalue, over the first.
const NOISE: f64 = 1e-15;

/// The `count` largest eigenvalues for the points with these coordinates, one slice for each.
pub fn of_sample(
    kernel: Profile,
    length: f64,
    columns: &[&[f64]],
    count: usize,
    digits: usize,
    threads: Threads,
) -> Result<Vec<Confirmed>, Error> {
    check_length(length)?;
    let rows = columns.first().map_or(0, |column| column.len());
    require(
        (1..=MOST_ROWS).contains(&rows) && columns.iter().all(|column| column.len() == rows),
        format_args!("a sample needs equally long columns of 1 to {MOST_ROWS} rows"),
    )?;
    check_count(count, rows.min(MOST_ENTRIES / rows))?;
    // Subtracting first keeps the digits of points that are far from 0.
    let points = Mat::from_fn(rows, columns.len(), |i, axis| (columns[axis][i] - columns[axis][0]) / length);
    require(points.as_ref().is_all_finite(), "the sample over the length scale is not finite")?;
    if rows > DENSE_BLOCKS * (count + SPARE) {
        return lanczos(kernel, points.as_ref(), count, digits, threads);
    }
    let values = eigenvalues(matrix(kernel, points.as_ref(), points.as_ref()).as_ref())?;
    Ok(values[..count]
        .iter()
        .map(|&value| confirmed((value / rows as f64).into(), NOISE * values[0] / value))
        .collect())
}

/// The kernel matrix times some vectors.
fn multiply(kernel: Profile, points: MatRef<f64>, vectors: MatRef<f64>, threads: Threads) -> Mat<f64> {
    let rows = points.nrows();
    let stage = Stage::new("kernel matrix", rows.div_ceil(STRIP));
    let strips = threads.map(rows.div_ceil(STRIP), |strip| {
        let own = points.subrows(strip * STRIP, STRIP.min(rows - strip * STRIP));
        stage.advance(1);
        product(matrix(kernel, points, own).transpose(), vectors, Threads::One)
    });
    Mat::from_fn(rows, vectors.ncols(), |i, j| strips[i / STRIP][(i % STRIP, j)])
}

fn lanczos(
    kernel: Profile,
    points: MatRef<f64>,
    count: usize,
    digits: usize,
    threads: Threads,
) -> Result<Vec<Confirmed>, Error> {
    let (rows, width, mut stream) = (points.nrows(), count + SPARE, Stream::new(0, &["lanczos"]));
    let stage = Stage::new("Lanczos steps", 0);
    let mut block = Mat::from_fn(rows, width, |_, _| stream.normal());
    let (mut basis, mut projected, mut found) = (Vec::<Mat<f64>>::new(), Mat::<f64>::zeros(0, 0), Vec::new());
    // Takes the basis out of a block, and gives the coefficients that were taken.
    let remove = |basis: &[Mat<f64>], block: &mut Mat<f64>| {
        let take = |earlier: &Mat<f64>| {
            let along = product(earlier.transpose(), block.as_ref(), threads);
            add_product(block.as_mut(), -1.0, earlier.as_ref(), along.as_ref(), threads);
            along
        };
        basis.iter().map(take).collect::<Vec<_>>()
    };
    for step in 0..MOST_STEPS.min(rows / width) {
        // A block may be rounding noise, or lack rank, so it is made orthonormal twice.
        for _ in 0..2 {
            remove(&basis, &mut block);
            block = PivotedQr::new(block, threads)?.q(width);
        }
        let image = multiply(kernel, points, block.as_ref(), threads);
        basis.push(std::mem::replace(&mut block, image));
        let (first, along) = (step * width, remove(&basis, &mut block));
        projected.resize_with(first + width, first + width, |i, j| {
            if i < first { 0.0 } else { along[j / width][(j % width, i - first)] }
        });

        let Eigen { values, vectors } = Eigen::new(projected.as_ref())?;
        let residuals = product(block.as_ref(), vectors.submatrix(first, 0, width, count), threads);
        let mut can_improve = false;
        let ritz = |i: usize| {
            let (residual, noise) = (residuals.col(i).norm_l2(), NOISE * values[0]);
            // The error is at most the residual, and about its square over the gap to what the block lacks.
            let error = residual.min(4.0 * residual * residual / (values[i] - values[width - 1]));
            let known = confirmed((values[i] / rows as f64).into(), (error + noise) / values[i]);
            can_improve |= known.digits() < digits && error > noise;
            known
        };
        found = (0..count).map(ritz).collect();
        stage.advance(1);
        // The first block is random, so its Ritz values need not be the largest, however small the residuals.
        if step > 0 && (!can_improve || time_is_up()) {
            break;
        }
    }
    Ok(found)
}
