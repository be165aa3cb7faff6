//! The largest eigenvalues of an operator, by block Arnoldi.

use rflab_core::Threads;
use rflab_core::dense::{Error, GeneralEigen, Mat, MatRef, add_product, least_squares, product};
use rflab_core::fourier::Complex;
use rflab_core::random::Stream;

/// Approximate eigenpairs. A conjugate pair has its vector's real and imaginary parts as columns.
pub struct Ritz {
    /// By falling modulus.
    pub values: Vec<Complex>,
    pub right: Mat<f64>,
    /// leftᵀ · right is the identity.
    pub left: Mat<f64>,
    /// The operator takes `right` to `right` times this matrix.
    pub action: Mat<f64>,
    /// Whether the residuals reached the tolerance.
    pub converged: bool,
}

pub struct Arnoldi {
    /// The length of a vector.
    pub size: usize,
    /// The eigenvalues wanted. The last needs only a few digits, and a partner of it may be added.
    pub count: usize,
    /// The largest multiplicity that can be found.
    pub block: usize,
    /// The relative residual to reach.
    pub tolerance: f64,
    pub threads: Threads,
}

impl Arnoldi {
    pub fn run(
        &self,
        operator: impl Fn(MatRef<f64>) -> Mat<f64>,
        stream: &mut Stream,
    ) -> Result<Ritz, Error> {
        let Self { size, count, block, threads, .. } = *self;
        let most = (240 + 5 * count).min(size);
        let (mut basis, mut images) = (Mat::zeros(size, 0), Mat::zeros(size, 0));
        // One application smooths the start, so that the basis holds nothing but trial functions.
        let mut next = operator(Mat::from_fn(size, block, |_, _| stream.normal()).as_ref());
        let mut checkpoint = 2 * count + 4 * block;
        loop {
            let done = basis.ncols();
            extend(&mut basis, next, threads);
            next = operator(basis.subcols(done, block));
            images.resize_with(size, done + block, |i, j| next[(i, j - done)]);
            let last = done + 2 * block > most;
            if last || basis.ncols() >= checkpoint {
                // The dense iteration can fail on a tight cluster. Another size of the basis gives it another matrix.
                let mut sizes = (0..4).map(|fewer| basis.ncols() - fewer);
                let extract = |size: usize| self.extract(basis.subcols(0, size), images.subcols(0, size));
                match sizes.find_map(|size| extract(size).ok()) {
                    Some(ritz) if ritz.converged || last => return Ok(ritz),
                    None if last => return extract(basis.ncols()),
                    _ => {}
                }
                checkpoint = basis.ncols() * 5 / 4 + 1;
            }
        }
    }

    fn extract(&self, basis: MatRef<f64>, images: MatRef<f64>) -> Result<Ritz, Error> {
        let projected = product(basis.transpose(), images, self.threads);
        let GeneralEigen { values, left, right } = GeneralEigen::new(projected.as_ref())?;
        let mut order: Vec<_> = (0..values.len()).collect();
        order.sort_by(|&a, &b| values[b].norm().total_cmp(&values[a].norm()));
        let splits_pair = order.iter().take(self.count).filter(|&&k| values[k].im != 0.0).count() % 2 == 1;
        order.truncate(self.count + usize::from(splits_pair));
        let pick = |vectors: &Mat<f64>| {
            let lengths: Vec<_> = order.iter().map(|&k| vectors.col(k).norm_l2()).collect();
            Mat::from_fn(values.len(), order.len(), |i, j| vectors[(i, order[j])] / lengths[j])
        };
        let (left, right) = (pick(&left), pick(&right));
        let overlap = product(left.transpose(), right.as_ref(), Threads::One);
        let left = least_squares(overlap, left.transpose(), 1e-15, Threads::One)?;
        let whole = product(
            left.as_ref(),
            product(projected.as_ref(), right.as_ref(), Threads::One).as_ref(),
            Threads::One,
        );
        let values: Vec<_> = order.iter().map(|&k| values[k]).collect();
        let paired = |i: usize, j: usize| i == j || values[i].im != 0.0 && values[i] == values[j].conj();
        let action =
            Mat::from_fn(order.len(), order.len(), |i, j| if paired(i, j) { whole[(i, j)] } else { 0.0 });

        let mut residual = product(images, right.as_ref(), self.threads);
        let right = product(basis, right.as_ref(), self.threads);
        add_product(residual.as_mut(), -1.0, right.as_ref(), action.as_ref(), self.threads);
        let allowed = |j: usize| {
            values[j].norm() * if j + 1 < self.count { self.tolerance } else { self.tolerance.powf(0.4) }
        };
        let converged =
            (0..values.len()).all(|j| residual.col(j).norm_l2() <= allowed(j).max(1e-14 * values[0].norm()));
        Ok(Ritz { values, right, left: product(basis, left.transpose(), self.threads), action, converged })
    }
}

/// Appends columns, made orthonormal to the basis and to each other by two rounds of Gram–Schmidt.
fn extend(basis: &mut Mat<f64>, mut columns: Mat<f64>, threads: Threads) {
    let project_out = |known: MatRef<f64>, mut columns: rflab_core::dense::MatMut<f64>, threads| {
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
    let done = basis.ncols();
    if done.is_multiple_of(16 * columns.ncols()) {
        basis.reserve(basis.nrows(), done + 16 * columns.ncols());
    }
    basis.resize_with(basis.nrows(), done + columns.ncols(), |i, j| columns[(i, j - done)]);
}
