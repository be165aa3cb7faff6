//! Outer eigenvalues of an operator that need not be symmetric, by block Arnoldi.

use crate::Threads;
use crate::dense::{Error, GeneralEigen, Mat, MatMut, MatRef, add_product, least_squares, product};
use crate::fourier::Complex;
use crate::progress::time_is_up;
use crate::random::Stream;

/// The most vectors of the basis: a fixed number, and more for each value that has to converge, up to a limit.
const MOST_VECTORS: (usize, usize, usize) = (240, 5, 1300);
/// The basis grows by this factor between two tests of convergence, each of which costs its cube.
const BETWEEN_TESTS: f64 = 1.25;
/// A residual under this fraction of the largest eigenvalue is rounding.
const ROUNDING: f64 = 1e-14;
/// The dense iteration can fail on a tight cluster. It is then given the matrices of this many smaller bases.
const RETRIES: usize = 4;
/// The blocks for which room is made at a time.
const RESERVE: usize = 16;

/// What is asked of one Ritz value.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// Its place in the list.
    pub index: usize,
    /// The relative residual to reach.
    pub tolerance: f64,
    /// Whether its vectors are wanted. Those of its conjugate then come too.
    pub has_vectors: bool,
}

/// Approximate eigenpairs. A conjugate pair has multiples of its vector's real and imaginary parts as columns.
pub struct Ritz {
    /// Those whose vectors were asked for. The two of a pair stand side by side.
    pub values: Vec<Complex>,
    /// Their right eigenvectors.
    pub right: Mat<f64>,
    /// leftᵀ · right is the identity.
    pub left: Mat<f64>,
    /// The operator takes `right` to `right` times this matrix.
    pub action: Mat<f64>,
    /// The other values that were asked for.
    pub others: Vec<Complex>,
    /// Whether the residuals reached their tolerances.
    pub converged: bool,
}

/// Block Arnoldi, with no restarts.
#[derive(Clone, Copy, Debug)]
pub struct Arnoldi {
    /// The length of a vector.
    pub size: usize,
    /// About the number of values that will be asked for.
    pub count: usize,
    /// The largest multiplicity that can be found.
    pub block: usize,
    /// For the products with the basis.
    pub threads: Threads,
}

impl Arnoldi {
    /// Iterates until the Ritz values that `select` asks for have converged, or the basis is at its limit.
    ///
    /// # Panics
    /// If the block is empty, the operator changes the shape, or `select` asks for a place beyond the list.
    pub fn run(
        &self,
        operator: impl Fn(MatRef<f64>) -> Mat<f64>,
        select: impl Fn(&[Complex]) -> Vec<Request>,
        stream: &mut Stream,
    ) -> Result<Ritz, Error> {
        let (Self { size, mut count, block, threads }, (fixed, for_each, limit)) = (*self, MOST_VECTORS);
        let (mut basis, mut images) = (Mat::zeros(size, 0), Mat::zeros(size, 0));
        // One application smooths the start, so that the basis lies in the operator's range.
        let mut next = operator(Mat::from_fn(size, block, |_, _| stream.normal()).as_ref());
        let mut next_test = 2 * count + 4 * block;
        loop {
            let done = basis.ncols();
            extend(&mut basis, next, threads);
            next = operator(basis.subcols(done, block));
            append(&mut images, next.as_ref());
            let is_last = |count: usize| {
                done + 2 * block > (fixed + for_each * count).min(limit).min(size)
                    || done > 2 * self.count && time_is_up()
            };
            if is_last(count) || basis.ncols() >= next_test {
                let extract = |fewer: usize| {
                    let size = basis.ncols().saturating_sub(fewer).max(1);
                    self.extract(basis.subcols(0, size), images.subcols(0, size), &select)
                };
                let ritz = (1..=RETRIES).fold(extract(0), |ritz, fewer| ritz.or_else(|_| extract(fewer)));
                count = ritz.as_ref().map_or(count, |ritz| count.max(ritz.values.len() + ritz.others.len()));
                if is_last(count) || ritz.as_ref().is_ok_and(|ritz| ritz.converged) {
                    return ritz;
                }
                next_test = (BETWEEN_TESTS * basis.ncols() as f64) as usize + 1;
            }
        }
    }

    fn extract(
        &self,
        basis: MatRef<f64>,
        images: MatRef<f64>,
        select: impl Fn(&[Complex]) -> Vec<Request>,
    ) -> Result<Ritz, Error> {
        let (threads, projected) = (self.threads, product(basis.transpose(), images, self.threads));
        let GeneralEigen { values, left, right } = GeneralEigen::new(projected.as_ref())?;
        let pick = |vectors: &Mat<f64>, indices: &[usize]| {
            let lengths: Vec<_> = indices.iter().map(|&k| vectors.col(k).norm_l2()).collect();
            Mat::from_fn(values.len(), indices.len(), |i, j| vectors[(i, indices[j])] / lengths[j])
        };

        let requests = select(&values);
        let asked = pick(&right, &requests.iter().map(|request| request.index).collect::<Vec<_>>());
        let mut residuals = product(images, asked.as_ref(), threads);
        let within = product(projected.as_ref(), asked.as_ref(), Threads::One);
        add_product(residuals.as_mut(), -1.0, basis, within.as_ref(), threads);
        let floor = ROUNDING * values.iter().map(|value| value.norm()).fold(0.0, f64::max);
        let converged = requests.iter().zip(residuals.col_iter()).all(|(request, residual)| {
            residual.norm_l2() <= floor.max(request.tolerance * values[request.index].norm())
        });

        let (mut kept, mut k) = (Vec::new(), 0);
        while let Some(value) = values.get(k) {
            let group = k..k + if value.im == 0.0 { 1 } else { 2 };
            k = group.end;
            if requests.iter().any(|request| request.has_vectors && group.contains(&request.index)) {
                kept.extend(group);
            }
        }
        let others = requests
            .iter()
            .filter(|request| !kept.contains(&request.index))
            .map(|request| values[request.index])
            .collect();
        let (left, right) = (pick(&left, &kept), pick(&right, &kept));
        let overlap = product(left.transpose(), right.as_ref(), Threads::One);
        let left = least_squares(overlap, left.transpose(), f64::EPSILON, Threads::One)?;
        let whole = product(
            left.as_ref(),
            product(projected.as_ref(), right.as_ref(), Threads::One).as_ref(),
            Threads::One,
        );
        let values: Vec<_> = kept.iter().map(|&k| values[k]).collect();
        let is_paired = |i: usize, j: usize| i == j || values[i].im != 0.0 && values[i] == values[j].conj();
        let action =
            Mat::from_fn(kept.len(), kept.len(), |i, j| if is_paired(i, j) { whole[(i, j)] } else { 0.0 });
        let (left, right) =
            (product(basis, left.transpose(), threads), product(basis, right.as_ref(), threads));
        Ok(Ritz { values, right, left, action, others, converged })
    }
}

/// Appends columns, made orthonormal to the basis and to each other by two rounds of Gram–Schmidt.
fn extend(basis: &mut Mat<f64>, mut columns: Mat<f64>, threads: Threads) {
    let project_out = |known: MatRef<f64>, mut columns: MatMut<f64>, threads| {
        let overlap = product(known.transpose(), columns.as_ref(), threads);
        add_product(columns.as_mut(), -1.0, known, overlap.as_ref(), threads);
    };
    for _ in 0..2 {
        project_out(basis.as_ref(), columns.as_mut(), threads);
        for j in 0..columns.ncols() {
            let (earlier, rest) = columns.split_at_col_mut(j);
            project_out(earlier.as_ref(), rest.subcols_mut(0, 1), Threads::One);
            let length = columns.col(j).norm_l2().max(f64::MIN_POSITIVE);
            columns.col_as_slice_mut(j).iter_mut().for_each(|entry| *entry /= length);
        }
    }
    append(basis, columns.as_ref());
}

fn append(matrix: &mut Mat<f64>, columns: MatRef<f64>) {
    let (done, block) = (matrix.ncols(), columns.ncols());
    if done.is_multiple_of(RESERVE * block) {
        matrix.reserve(matrix.nrows(), done + RESERVE * block);
    }
    matrix.resize_with(matrix.nrows(), done + block, |i, j| columns[(i, j - done)]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complex_pair_and_a_double_eigenvalue_are_found_with_their_vectors() {
        // Triangular but for its first block, so its eigenvalues are 2 ± i, 1.5 twice, and then 1/4, 1/5, …
        let a = Mat::from_fn(200, 200, |i, j| match (i, j) {
            (0, 0) | (1, 1) => 2.0,
            (0, 1) | (1, 0) => i as f64 - j as f64,
            (2, 2) | (3, 3) => 1.5,
            _ if i == j => 1.0 / i as f64,
            _ if i < j && j > 3 => 0.1 / (j * j) as f64,
            _ => 0.0,
        });
        let largest = |values: &[Complex]| {
            let mut order: Vec<_> = (0..values.len()).collect();
            order.sort_by(|&a, &b| values[b].norm().total_cmp(&values[a].norm()));
            order[..4].iter().map(|&index| Request { index, tolerance: 1e-12, has_vectors: true }).collect()
        };
        let times = |a: MatRef<f64>, b: MatRef<f64>| product(a, b, Threads::One);
        let arnoldi = Arnoldi { size: 200, count: 4, block: 3, threads: Threads::One };
        let ritz = arnoldi.run(|x| times(a.as_ref(), x), largest, &mut Stream::new(0, &[])).unwrap();
        let near = |re: f64, im: f64| {
            ritz.values.iter().filter(|own| (*own - Complex::new(re, im)).norm() < 1e-10).count()
        };
        assert!(ritz.converged && [near(2.0, 1.0), near(2.0, -1.0), near(1.5, 0.0)] == [1, 1, 2]);
        let (left, right) = (ritz.left.as_ref(), ritz.right.as_ref());
        assert!((times(a.as_ref(), right) - times(right, ritz.action.as_ref())).norm_max() < 1e-10);
        assert!((times(left.transpose(), right) - Mat::<f64>::identity(4, 4)).norm_max() < 1e-10);
    }
}
