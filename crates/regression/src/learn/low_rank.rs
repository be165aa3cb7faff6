//! Ridge regression on the features of some centres, with leave-one-out errors for every penalty.

use rflab_core::Threads;
use rflab_core::dense::{
    Cholesky, Eigen, Mat, MatMut, MatRef, add_gram, add_product, eigenvalues, product, solve_upper,
};

use super::centres::{Budget, Centres};
use super::kernel::{Kernel, columns_mut};
use super::sample::Sample;
use super::spectrum::Spectrum;
use super::{Error, Score};

/// Rows that one thread takes at a time, and the number of such blocks between two sums.
const BLOCK: usize = 512;
const BLOCKS: usize = 8;

/// The normal equations (PᵀWP + ridge) c = PᵀWy, for the features P and the weights W.
pub(super) struct LowRank<'a> {
    pub centres: Centres,
    sample: &'a Sample,
    /// The observations in the equations: the sample, or the whole that it is the head of.
    fitted: &'a Sample,
    /// √W P, for the sample that the centres were drawn from.
    features: Mat<f64>,
    gram: Mat<f64>,
    /// The right side for the targets, and for targets that are all 1.
    sides: Mat<f64>,
}

/// What the equations give for a list of ridges.
pub(super) struct Sweep {
    /// One for each ridge.
    pub scores: Vec<Score>,
    /// Those of PᵀWP, descending.
    pub eigenvalues: Vec<f64>,
}

impl<'a> LowRank<'a> {
    pub fn new(sample: &'a Sample, kernel: Kernel, budget: Budget, seed: u64, threads: Threads) -> Self {
        let (centres, mut features) = Centres::draw(sample, kernel, budget, seed, threads);
        let rank = features.ncols();
        let (mut gram, mut sides) = (Mat::zeros(rank, rank), Mat::zeros(rank, 2));
        accumulate(sample, 0, features.as_mut(), gram.as_mut(), sides.as_mut(), threads);
        Self { centres, sample, fitted: sample, features, gram, sides }
    }

    /// Adds the other rows of `whole`, whose head is the sample. Their features are not kept.
    pub fn absorb(&mut self, whole: &'a Sample, threads: Threads, progress: &dyn Fn(f64)) {
        self.fitted = whole;
        let mut buffer = Mat::zeros((BLOCK * BLOCKS).min(whole.len() - self.sample.len()), self.gram.nrows());
        for first in (self.sample.len()..whole.len()).step_by(BLOCK * BLOCKS) {
            let count = buffer.nrows().min(whole.len() - first);
            let (mut rest, mut blocks) = (buffer.subrows_mut(0, count), Vec::new());
            while rest.nrows() > 0 {
                let height = BLOCK.min(rest.nrows());
                let (block, below) = rest.split_at_row_mut(height);
                blocks.push(block);
                rest = below;
            }
            threads.for_each(&mut blocks, |place, block| {
                self.centres.features(&whole.points, first + place * BLOCK, block.as_mut());
            });
            let features = buffer.subrows_mut(0, count);
            accumulate(whole, first, features, self.gram.as_mut(), self.sides.as_mut(), threads);
            progress((first + count) as f64 / whole.len() as f64);
        }
    }

    /// Leaves out each observation of the sample in turn: its residual grows by 1 / (1 − leverage).
    pub fn sweep(&self, ridges: &[f64], threads: Threads) -> Result<Sweep, Error> {
        let Eigen { values, vectors } = Eigen::new(self.gram.as_ref()).map_err(|_| Error::Singular)?;
        let (rank, count, size) = (values.len(), ridges.len(), self.sample.len());
        let inverses = Mat::from_fn(rank, count, |k, r| 1.0 / (values[k].max(0.0) + ridges[r]));
        let sides = product(vectors.transpose(), self.sides.as_ref(), Threads::One);
        let solutions = Mat::from_fn(rank, 2 * count, |k, r| inverses[(k, r / 2)] * sides[(k, r % 2)]);
        let sums = threads.map(size.div_ceil(BLOCK), |block| {
            let first = block * BLOCK;
            let features = self.features.subrows(first, BLOCK.min(size - first));
            let mut turned = product(features, vectors.as_ref(), Threads::One);
            let fits = product(turned.as_ref(), solutions.as_ref(), Threads::One);
            for column in columns_mut(turned.as_mut()) {
                column.iter_mut().for_each(|entry| *entry *= *entry);
            }
            let leverages = product(turned.as_ref(), inverses.as_ref(), Threads::One);
            self.squared_residuals(first, &fits, &leverages)
        });
        let rows = self.sample.rows();
        let squares: f64 = self.fitted.targets.iter().zip(&self.fitted.weights).map(|(y, w)| w * y * y).sum();
        let surprise = |r: usize| {
            let explained: f64 = (0..rank).map(|k| sides[(k, 0)] * solutions[(k, 2 * r)]).sum();
            let log_det: f64 = (0..rank).map(|k| -libm::log(ridges[r] * inverses[(k, r)])).sum();
            let size = self.fitted.len() as f64;
            (squares - explained).max(f64::EPSILON * squares) / size * libm::exp(log_det / size)
        };
        let score = |r: usize| Score {
            surprise: surprise(r),
            error: sums.iter().map(|sums| sums[r]).sum::<f64>() / rows,
            dimension: (0..rank).map(|k| values[k].max(0.0) * inverses[(k, r)]).sum(),
            rows,
        };
        Ok(Sweep { scores: (0..count).map(score).collect(), eigenvalues: values })
    }

    /// For each ridge, the weighted sum over a block of rows.
    fn squared_residuals(&self, first: usize, fits: &Mat<f64>, leverages: &Mat<f64>) -> Vec<f64> {
        let Sample { targets, weights, shifts, .. } = self.sample;
        let roots: Vec<f64> = weights[first..][..fits.nrows()].iter().map(|weight| weight.sqrt()).collect();
        let sum = |r: usize| {
            let fits = fits.col_as_slice(2 * r).iter().zip(fits.col_as_slice(2 * r + 1));
            let rows = targets[first..].iter().zip(&shifts[first..]).zip(&roots);
            let terms =
                rows.zip(fits).zip(leverages.col_as_slice(r)).map(|((row, (fit, of_one)), leverage)| {
                    let ((target, shift), root) = row;
                    let residual = root * target - fit + shift * (root - of_one);
                    if *leverage < 1.0 { (residual / (1.0 - leverage)).powi(2) } else { f64::INFINITY }
                });
            terms.sum()
        };
        (0..leverages.ncols()).map(sum).collect()
    }

    /// The spectrum of the rows in the equations.
    pub fn spectrum(&self) -> Result<Spectrum, Error> {
        let values = eigenvalues(self.gram.as_ref()).map_err(|_| Error::Singular)?;
        Ok(Spectrum::new(&values, self.fitted.rows() as usize, self.centres.residual))
    }

    /// The factor of each centre's kernel in the fit.
    pub fn coefficients(&self, ridge: f64, threads: Threads) -> Result<Vec<f64>, Error> {
        let mut matrix = self.gram.clone();
        (0..matrix.nrows()).for_each(|k| matrix[(k, k)] += ridge);
        let mut solution = self.sides.subcols(0, 1).to_owned();
        Cholesky::new(matrix, threads).map_err(|_| Error::Singular)?.solve(solution.as_mut(), Threads::One);
        solve_upper(self.centres.lower.transpose(), solution.as_mut(), Threads::One);
        Ok(solution.col_as_slice(0).to_vec())
    }
}

/// Weights the features of the rows from `first` on, and adds them to the normal equations.
fn accumulate(
    sample: &Sample,
    first: usize,
    mut features: MatMut<f64>,
    gram: MatMut<f64>,
    sides: MatMut<f64>,
    threads: Threads,
) {
    let roots: Vec<f64> = sample.weights[first..][..features.nrows()].iter().map(|w| w.sqrt()).collect();
    if roots.iter().any(|&root| root != 1.0) {
        for column in columns_mut(features.as_mut()) {
            column.iter_mut().zip(&roots).for_each(|(entry, root)| *entry *= root);
        }
    }
    let features: MatRef<f64> = features.as_ref();
    let values = Mat::from_fn(roots.len(), 2, |i, side| roots[i] * [sample.targets[first + i], 1.0][side]);
    add_gram(gram, 1.0, features, threads);
    add_product(sides, 1.0, features.transpose(), values.as_ref(), Threads::One);
}
