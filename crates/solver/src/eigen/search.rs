//! One level's eigenpairs by shift-invert, and their errors.

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef, least_squares, product};
use rflab_core::fourier::Complex;
use rflab_core::krylov::{Arnoldi, Ritz};
use rflab_core::random::Stream;

use super::inverse::{Bases, Inverse, Misfits};
use super::select::Rule;
use crate::assemble::Setup;
use crate::estimate::{self, Doubtful};
use crate::factor::Node;
use crate::norms::relative;
use crate::outcome::Error;
use crate::refine::{Level, Outlook, Study, Target};

/// By dimension, the first block of Arnoldi's method: more than the usual multiplicities of a square and of a cube. A
/// smaller one has to double and start again, and a larger one takes more solves.
const BLOCK: [usize; 3] = [2, 4, 7];
/// With more eigenvalues, the block has a vector for each this many. Wider products run faster. Wider blocks also need
/// more vectors in all.
const EIGENVALUES_PER_VECTOR: usize = 6;
/// Eigenvalues within this relative distance may hide each other from a block that they fill. With less, a copy may be
/// missed; with more, the block doubles for nothing.
const CLUSTER: f64 = 1e-4;
/// The iteration's residual: this fraction of the error that is aimed at, and no more than the second number. A loose
/// tolerance must not end the iteration before a close neighbour has had time to show.
const ITERATION_RESIDUAL: (f64, f64) = (1e-3, 1e-8);
/// While a tree of several patches is far from that, its residual is this fraction of the last level's error, and no
/// more than the second number. A looser one marks the wrong patches, and a tighter one wastes steps.
const EARLY_RESIDUAL: (f64, f64) = (1e-4, 1e-5);
/// An error within this factor of the iteration's residual may be the iteration's own. With less, patches are refined
/// for it; with more, it is repeated for nothing.
const ITERATION_SHOWS: f64 = 300.0;
/// The levels in a row on which the iteration may run out of steps. The first may be too coarse to judge by.
const MOST_FAILURES: usize = 2;
/// The margin on the first-order bound of an eigenvalue's error, and the rounding units that are added to it. Less
/// leaves no room for the second order, and more costs degrees.
const SAFETY: f64 = 2.0;
const ROUNDING_UNITS: f64 = 50.0;
/// An eigenvalue that its error covers is zero if that is under this fraction of the next that it does not. With more, a small
/// eigenvalue is written as 0; with less, a true zero has no digit.
const ZERO: f64 = 1e-10;
/// An eigenvalue past those wanted only needs an error under this fraction of its distances from them and from the
/// next. With more, it may be put on the wrong side of the gap; with less, it is refined for nothing.
const APART: f64 = 0.2;
/// With an estimate under this, a level's eigenvalues replace the guess at the highest. With more, a spurious one sets
/// the waves.
const BELIEVED: f64 = 0.1;
/// At a corner with a larger angle, an eigenfunction gains only about a digit in three degrees. The first patch gets
/// those, up to the second number. With fewer there is one more level, and with more the one level is dear.
const REENTRANT: (f64, usize) = (4.0, 30);
/// Waves converge once the degree exceeds their frequency.
const WAVES_PER_DEGREE: f64 = 0.9;
/// The most patches on a line. Their work is in iterating, which the limit on factoring does not see.
const MOST_LINE_PATCHES: usize = 600;

/// An eigenvalue of the problem.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub value: Complex,
    pub error: f64,
    /// What the error is divided by.
    pub unit: f64,
}

/// What one level found.
#[derive(Clone, Debug)]
pub struct Modes {
    /// By ascending real part. Those past the number wanted are rough.
    pub list: Vec<Mode>,
    /// Roughly the next real part.
    pub next: f64,
    pub doubtful: Option<Doubtful>,
    /// Whether every patch has the degree for the waves that such modes may have in it.
    pub has_waves: bool,
}

/// What is sought from one shift.
#[derive(Clone, Copy, Debug)]
pub struct Quest {
    pub wanted: usize,
    pub rule: Rule,
    /// A guess at the highest eigenvalue, less the shift.
    pub top: f64,
    /// How many of the first eigenvalues are known to be zero.
    pub zeros: usize,
    /// The first eigenvalue that is not zero, if an earlier slice had it.
    pub unit: Option<f64>,
    /// The least block.
    pub block: usize,
}

/// One iteration's result.
struct Pairs {
    found: Modes,
    /// For each of those modes, its column in the rest.
    order: Vec<usize>,
    /// The shifted operator takes the functions, as a row, to the mass times themselves times this matrix.
    matrix: Mat<f64>,
    coefficients: Vec<Mat<f64>>,
    misfits: Misfits,
    /// The most by which a residual, over the peak of its function, changes a shifted eigenvalue, over itself.
    sensitivity: f64,
    converged: bool,
}

pub struct Search<'a> {
    setup: Setup<'a>,
    target: Target,
    quest: Quest,
    /// The levels in a row on which the iteration ran out of steps.
    failures: usize,
    bases: Bases,
    /// The last level's largest relative error of a shifted eigenvalue.
    last_error: f64,
    /// The least ratio of what an error is divided by to its shifted eigenvalue, up to 1.
    least_unit: f64,
}

impl<'a> Search<'a> {
    pub fn new(setup: Setup<'a>, mut quest: Quest, tolerance: f64) -> Self {
        let (dim, mut target) = (setup.equation.dim(), Target::new(tolerance));
        target.highest_eigenvalue = quest.top;
        if setup.survey.corners.iter().any(|corner| corner.angle > REENTRANT.0) {
            target.first_degree = (3 * target.digits() + 2).min(REENTRANT.1);
        }
        if dim == 1 {
            target.most_patches = MOST_LINE_PATCHES;
        }
        quest.block =
            quest.block.max(BLOCK[dim - 1].max(quest.wanted / EIGENVALUES_PER_VECTOR).min(quest.wanted + 1));
        Self { setup, target, quest, failures: 0, bases: Bases::default(), last_error: 1.0, least_unit: 1.0 }
    }

    /// Whether the iteration is what fails, so that a richer space would not help.
    pub fn has_given_up(&self) -> bool {
        self.failures >= MOST_FAILURES
    }

    /// A block of b vectors finds at most b copies of an eigenvalue, so it grows until it finds fewer.
    fn iterate(&mut self, inverse: &Inverse, tolerance: f64) -> Result<Ritz, Error> {
        let (Setup { seed, threads, .. }, Quest { wanted, rule, .. }) = (self.setup, self.quest);
        loop {
            let (size, block) = (inverse.size(), self.quest.block);
            let mut stream = Stream::new(seed, &["start"]);
            let mut run = || {
                Arnoldi { size, count: wanted + 1, block, threads }.run(
                    |vectors| inverse.apply(vectors),
                    |values| rule.requests(values, wanted, tolerance),
                    &mut stream,
                )
            };
            // The dense iteration can fail on repeated complex pairs, and another start gives it another matrix.
            let ritz = run().or_else(|_| run())?;
            let copies = |own: &Complex| {
                ritz.values.iter().filter(|other| (*other - own).norm() < CLUSTER * own.norm()).count()
            };
            if ritz.values.iter().all(|own| copies(own) < block) || 4 * block > size {
                return if ritz.values.len() < wanted { Err(Error::TooFewFeatures) } else { Ok(ritz) };
            }
            self.quest.block = 2 * block;
        }
    }

    /// Iterates to this residual, and finds the errors on fresh points.
    fn pairs(&mut self, inverse: &Inverse, residual: f64) -> Result<Pairs, Error> {
        let Ritz { values, right, left, action, others, converged } = self.iterate(inverse, residual)?;
        let shifted: Vec<_> = values.iter().map(Complex::inv).collect();
        let matrix =
            least_squares(action, Mat::identity(values.len(), values.len()).as_ref(), 0.0, Threads::One)?;
        let coefficients =
            inverse.coefficients(product(right.as_ref(), matrix.as_ref(), self.setup.threads).as_ref());
        let misfits = inverse.misfits(&coefficients, matrix.as_ref())?;

        // If ℓ is a left eigenvector with ℓ(u) = 1, the relative error of the shifted eigenvalue is ℓ of the
        // error in solving for u. That is at most the dual norm of ℓ times the residual. A pair shares both errors.
        let norms = inverse.dual_norms(left.as_ref());
        let own = |k: usize| SAFETY * norms[k] * misfits.residual(k) + ROUNDING_UNITS * f64::EPSILON;
        let error = |k: usize| {
            shifted[k].norm() * partner(matrix.as_ref(), k).map_or(own(k), |other| own(k).max(own(other)))
        };
        let (found, order) = self.modes(&shifted, &(0..values.len()).map(error).collect::<Vec<_>>(), &others);
        let wanted = order.iter().zip(&found.list).take(self.quest.wanted);
        self.last_error = wanted.clone().map(|(&k, _)| own(k)).fold(0.0, f64::max);
        self.least_unit = wanted.map(|(&k, mode)| mode.unit / shifted[k].norm()).fold(1.0, f64::min);
        let sensitivity =
            norms.iter().enumerate().map(|(k, norm)| norm * misfits.peak(k).abs()).fold(0.0, f64::max);
        Ok(Pairs { found, order, matrix, coefficients, misfits, sensitivity, converged })
    }

    /// Adds to each error what the coefficients may do where the cover did not resolve them, and gives the most that
    /// this adds to an estimate. The functions have the peak 1, so their relative errors are those of the shifted eigenvalues.
    fn add_doubts(&self, tree: &Node, coefficients: &[Mat<f64>], stability: f64, found: &mut Modes) -> f64 {
        let shifted = |mode: &Mode| (mode.value + self.setup.equation.shift).norm();
        let highest = found.list.iter().map(|mode| mode.value.norm()).fold(0.0, f64::max);
        let (doubt, doubtful) = estimate::doubt(self.setup, tree, coefficients, stability, highest);
        let doubt = doubt + self.setup.survey.neglected;
        found.doubtful = doubtful;
        let add = |mode: &mut Mode| {
            let more = relative(doubt * shifted(mode), 1.0);
            mode.error += more;
            relative(more, mode.unit)
        };
        found.list.iter_mut().map(add).fold(0.0, f64::max)
    }

    /// The problem's eigenvalues, from the shifted ones and their errors, with their order.
    fn modes(&self, shifted: &[Complex], errors: &[f64], others: &[Complex]) -> (Modes, Vec<usize>) {
        let (shift, Quest { wanted, zeros, unit, .. }) = (self.setup.equation.shift, self.quest);
        let mut order: Vec<_> = (0..shifted.len()).collect();
        order.sort_by(|&a, &b| {
            shifted[a].re.total_cmp(&shifted[b].re).then(shifted[b].im.total_cmp(&shifted[a].im))
        });
        let highest = shifted[order[order.len() - 1]].re;
        let beyond = others.iter().map(|inverse| inverse.inv().re).filter(|real| *real >= highest);
        let next = beyond.reduce(f64::min).unwrap_or(highest + highest.abs());

        let is_clear = |&k: &usize| (shifted[k] - shift).norm() > errors[k] + f64::EPSILON * shift.abs();
        let clear = (0..shifted.len()).filter(is_clear).map(|k| (shifted[k] - shift).norm());
        let spacing = clear.fold((next - shift).abs(), f64::min);
        let mode = |(place, &k): (usize, &usize)| {
            let (mut value, mut error) =
                (shifted[k] - shift, relative(errors[k] + f64::EPSILON * shift.abs(), 1.0));
            // Two equal real eigenvalues may come as a pair.
            if value.im.abs() <= error || matches!(self.quest.rule, Rule::UpToGap { .. }) {
                (value.im, error) = (0.0, error + value.im.abs());
            }
            if value.norm() <= error && (place < zeros || error < ZERO * spacing) {
                (value, error) = (Complex::ZERO, error + value.norm());
            }
            Mode { value, error, unit: value.norm() }
        };
        let mut list: Vec<_> = order.iter().enumerate().map(mode).collect();
        let first = unit
            .or_else(|| list.iter().map(|mode| mode.unit).find(|unit| *unit != 0.0))
            .unwrap_or((next - shift).abs());
        list.iter_mut().filter(|mode| mode.unit == 0.0).for_each(|mode| mode.unit = first);

        let last = list[wanted - 1].value;
        for mode in &mut list[wanted..] {
            let distance = match self.quest.rule {
                Rule::UpToGap { .. } => (mode.value.re - last.re).min(next - shift - mode.value.re),
                Rule::WithinDisc(_) => mode.value.re - last.re,
            };
            mode.unit = mode.unit.max(APART * distance / self.target.tolerance);
        }
        (Modes { list, next: next - shift, doubtful: None, has_waves: true }, order)
    }
}

impl Study for Search<'_> {
    type Found = Modes;

    fn target(&self) -> Target {
        self.target
    }

    fn solve(&mut self, tree: &Node) -> Result<Level<Modes>, Error> {
        if tree.patches().iter().map(|patch| patch.columns()).sum::<usize>() < self.quest.wanted + 2 {
            return Err(Error::TooFewFeatures);
        }
        let inverse = Inverse::new(self.setup, tree, std::mem::take(&mut self.bases))?;
        let last = (ITERATION_RESIDUAL.0 * self.target.tolerance * self.least_unit).min(ITERATION_RESIDUAL.1);
        let early = (EARLY_RESIDUAL.0 * self.last_error).min(EARLY_RESIDUAL.1);
        let residual = if tree.patches().len() > 1 { early.max(last) } else { last };
        let mut pairs = self.pairs(&inverse, residual)?;
        if residual > last && self.last_error < ITERATION_SHOWS * residual {
            pairs = self.pairs(&inverse, last)?;
        }
        let Pairs { mut found, order, matrix, coefficients, misfits, sensitivity, converged } = pairs;
        self.failures = if converged { 0 } else { self.failures + 1 };
        self.bases = inverse.into_bases();

        let estimates: Vec<_> = found.list.iter().map(|mode| relative(mode.error, mode.unit)).collect();
        let estimate = estimates.iter().copied().fold(0.0, f64::max);
        if estimate < BELIEVED {
            self.target.highest_eigenvalue =
                (found.list[self.quest.wanted - 1].value.re + self.setup.equation.shift).abs();
        }
        let (stability, residuals) = misfits.marking(order.iter().copied().zip(estimates));
        let factors = normalisation(&found.list, &order, matrix.as_ref(), &misfits);
        let scaled =
            |own: &Mat<f64>| Mat::from_fn(own.nrows(), order.len(), |i, j| own[(i, order[j])] * factors[j]);
        let coefficients: Vec<_> = coefficients.iter().map(scaled).collect();
        let doubt = self.add_doubts(tree, &coefficients, sensitivity, &mut found);
        found.has_waves = tree
            .patches()
            .iter()
            .all(|patch| patch.resolution.frequency < WAVES_PER_DEGREE * patch.resolution.degree as f64);
        let estimate = estimate + doubt.min(self.target.tolerance / 2.0);
        Ok(Level {
            coefficients,
            residuals,
            scale: 1.0,
            stability,
            // Until the iteration has converged, a lower eigenvalue may be still to come.
            estimate: if converged || matches!(self.quest.rule, Rule::UpToGap { .. }) {
                estimate
            } else {
                estimate.max(1.0)
            },
            outlook: if self.has_given_up() { Outlook::Final } else { Outlook::Open },
            found,
        })
    }
}

/// The other column of a conjugate pair.
fn partner(matrix: MatRef<f64>, k: usize) -> Option<usize> {
    (0..matrix.ncols()).find(|&other| other.abs_diff(k) == 1 && matrix[(k, other)] != 0.0)
}

/// Factors that bring each peak to +1. The second of a complex pair becomes the imaginary part of the first's function.
fn normalisation(modes: &[Mode], order: &[usize], matrix: MatRef<f64>, misfits: &Misfits) -> Vec<f64> {
    let factor = |(mode, &k): (&Mode, &usize)| match partner(matrix, k) {
        Some(first) if mode.value.im < 0.0 => -mode.value.im / matrix[(first, k)] / misfits.peak(first),
        _ => 1.0 / misfits.peak(k),
    };
    modes.iter().zip(order).map(factor).collect()
}
