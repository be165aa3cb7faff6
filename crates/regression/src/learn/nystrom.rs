//! The Nyström fit: ridge regression on the features of some centres.

use rflab_core::Threads;
use rflab_core::dense::{
    Cholesky, Mat, MatMut, MatRef, add_gram, add_product, eigenvalues, product, solve_lower, solve_upper,
};
use rflab_core::progress::{Stage, time_is_up};

use super::Error;
use super::centres::Centres;
use super::exact::LeftOut;
use super::kernel::columns_mut;
use super::sample::Sample;

/// Rows that one thread takes at a time, and the number of such blocks between two sums.
const BLOCK: usize = 512;
const BLOCKS: usize = 8;

/// The normal equations (PᵀWP + ridge) c = PᵀWy, for the features P and the weights W.
pub(super) struct Nystrom<'a> {
    pub centres: Centres,
    /// The observations that the centres were drawn from.
    pool: &'a Sample,
    /// √W P, for the pool.
    features: Mat<f64>,
    equations: Equations,
}

struct Equations {
    gram: Mat<f64>,
    /// The right side for the targets, and for targets that are all 1.
    sides: Mat<f64>,
    /// yᵀWy.
    squares: f64,
    observations: usize,
}

/// The equations' solution for one ridge.
pub(super) struct Solved {
    factor: Cholesky,
    solutions: Mat<f64>,
    /// The negative log likelihood of the Gaussian process with the kernel PPᵀ, as in tuning.
    pub loss: f64,
}

impl<'a> Nystrom<'a> {
    pub fn new(pool: &'a Sample, (centres, mut features): (Centres, Mat<f64>), threads: Threads) -> Self {
        let rank = features.ncols();
        let (gram, sides) = (Mat::zeros(rank, rank), Mat::zeros(rank, 2));
        let mut equations = Equations { gram, sides, squares: 0.0, observations: 0 };
        equations.add(pool, 0, features.as_mut(), threads);
        Self { centres, pool, features, equations }
    }

    /// Adds the other rows of `whole`, whose head is the pool. Their features are not kept.
    pub fn add_rest(&mut self, whole: &Sample, threads: Threads) {
        let stage = Stage::new("fitting all rows", whole.len() - self.pool.len());
        let mut buffer =
            Mat::zeros((BLOCK * BLOCKS).min(whole.len() - self.pool.len()), self.features.ncols());
        for first in (self.pool.len()..whole.len()).step_by(BLOCK * BLOCKS).take_while(|_| !time_is_up()) {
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
            self.equations.add(whole, first, buffer.subrows_mut(0, count), threads);
            stage.advance(count);
        }
    }

    /// The eigenvalues of PᵀWP, descending.
    pub fn eigenvalues(&self) -> Result<Vec<f64>, Error> {
        eigenvalues(self.equations.gram.as_ref()).map_err(|_| Error::Singular)
    }

    pub fn solve(&self, ridge: f64, threads: Threads) -> Result<Solved, Error> {
        let Equations { gram, sides, squares, observations } = &self.equations;
        let (mut matrix, mut solutions, rank) = (gram.clone(), sides.clone(), gram.nrows());
        (0..rank).for_each(|k| matrix[(k, k)] += ridge);
        let factor = Cholesky::new(matrix, threads).map_err(|_| Error::Singular)?;
        factor.solve(solutions.as_mut(), Threads::One);
        let explained: f64 = (0..rank).map(|k| sides[(k, 0)] * solutions[(k, 0)]).sum();
        let log_det: f64 = (0..rank).map(|k| libm::log(factor.lower()[(k, k)].powi(2) / ridge)).sum();
        let form = (squares - explained).max(f64::EPSILON * squares);
        Ok(Solved { loss: (*observations as f64 * libm::log(form) + log_det) / 2.0, factor, solutions })
    }

    /// The factor of each centre's kernel in the fit, over the sample's unit.
    pub fn coefficients(&self, solved: &Solved) -> Vec<f64> {
        let mut solution = solved.solutions.subcols(0, 1).to_owned();
        solve_upper(self.centres.lower.transpose(), solution.as_mut(), Threads::One);
        solution.col_as_slice(0).to_vec()
    }

    /// Leaves out each observation of the pool in turn: its residual grows by 1 / (1 − leverage).
    pub fn leave_one_out(&self, solved: &Solved, threads: Threads) -> LeftOut {
        let pool = self.pool;
        let blocks = threads.map(pool.len().div_ceil(BLOCK), |block| {
            let first = block * BLOCK;
            let mut features = self.features.subrows(first, BLOCK.min(pool.len() - first)).to_owned();
            let fits = product(features.as_ref(), solved.solutions.as_ref(), Threads::One);
            solve_lower(solved.factor.lower(), features.as_mut().transpose_mut(), Threads::One);
            let mut leverages = vec![0.0; fits.nrows()];
            for k in 0..features.ncols() {
                leverages.iter_mut().zip(features.col_as_slice(k)).for_each(|(sum, x)| *sum += x * x);
            }
            let left_out = |(i, leverage): (usize, f64)| {
                let [fit, of_one] = [0, 1].map(|side| fits[(i, side)] / pool.weights[first + i].sqrt());
                let residual = pool.target(first + i) - fit + pool.shift(first + i) * (1.0 - of_one);
                (residual / (1.0 - leverage).max(f64::EPSILON) * pool.unit, leverage)
            };
            leverages.into_iter().enumerate().map(left_out).collect::<Vec<_>>()
        });
        let (errors, leverages) = blocks.into_iter().flatten().unzip();
        LeftOut { errors, leverages }
    }
}

impl Equations {
    /// Weights the features of the rows from `first` on, and adds them.
    fn add(&mut self, sample: &Sample, first: usize, mut features: MatMut<f64>, threads: Threads) {
        let roots: Vec<f64> = sample.weights[first..][..features.nrows()].iter().map(|w| w.sqrt()).collect();
        if roots.iter().any(|&root| root != 1.0) {
            for column in columns_mut(features.as_mut()) {
                column.iter_mut().zip(&roots).for_each(|(entry, root)| *entry *= root);
            }
        }
        let features: MatRef<f64> = features.as_ref();
        let values = Mat::from_fn(roots.len(), 2, |i, side| roots[i] * [sample.target(first + i), 1.0][side]);
        add_gram(self.gram.as_mut(), 1.0, features, threads);
        add_product(self.sides.as_mut(), 1.0, features.transpose(), values.as_ref(), Threads::One);
        self.squares += values.col(0).squared_norm_l2();
        self.observations += roots.len();
    }
}
