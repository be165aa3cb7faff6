//! One level's eigenpairs, and their errors.

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef, least_squares, product, solve_lower};
use rflab_core::fourier::Complex;
use rflab_core::multifrontal::{self, Functionals};
use rflab_core::random::Stream;

use super::arnoldi::{Arnoldi, Ritz};
use super::modes::{Mode, modes};
use crate::assemble::{Patch, Setup, Site};
use crate::check::{Jump, add_jumps, column_norm, residuals};
use crate::factor::Node;
use crate::functional::Kind;
use crate::norms::{norm, relative};
use crate::outcome::Error;
use crate::refine::{Level, Outlook, Study, Target};

pub struct Search<'a> {
    setup: Setup<'a>,
    target: Target,
    count: usize,
    block: usize,
    /// The levels in a row on which the iteration ran out of steps.
    failures: usize,
}

impl Study for Search<'_> {
    type Found = Vec<Mode>;
    fn target(&self) -> Target {
        self.target
    }
    fn solve(&mut self, tree: &Node) -> Result<Level<Vec<Mode>>, Error> {
        self.level(tree)
    }
}

impl<'a> Search<'a> {
    pub fn new(setup: Setup<'a>, count: usize, tolerance: f64, top: f64) -> Self {
        let (dim, mut target) =
            (setup.equation.dim(), Target { highest_eigenvalue: top, ..Target::new(tolerance) });
        // At a re-entrant corner, an eigenfunction dual_norms only about a digit in three degrees.
        if setup.survey.corners.iter().any(|corner| corner.angle > 4.0) {
            target.first_degree = (3 * target.digits() + 2).min(30);
        }
        if dim == 1 {
            target.most_patches = 150;
        }
        Self { setup, target, count, block: [2, 4, 6][dim - 1].max(count / 6).min(count + 1), failures: 0 }
    }

    /// Whether the iteration is what fails, so that a richer space would not help.
    pub fn has_given_up(&self) -> bool {
        self.failures >= 2
    }

    /// One more mode than wanted is found, to show that none lies lower than the last.
    fn level(&mut self, tree: &Node) -> Result<Level<Vec<Mode>>, Error> {
        let (patches, threads) = (tree.patches(), self.setup.threads);
        if patches.iter().map(|patch| patch.columns()).sum::<usize>() < self.count + 2 {
            return Err(Error::TooFewFeatures);
        }
        let vectors = Vectors(patches.iter().map(|patch| root_volumes(self.setup, patch)).collect());
        let respond = |x: MatRef<f64>| {
            let sources = vectors.split(x, -1);
            let right = |site: Site, j| {
                if site.kind() == Kind::Equation { sources[site.patch][(site.index, j)] } else { 0.0 }
            };
            tree.solve(x.ncols(), right, threads)
        };
        let values_of =
            |i: usize| patches[i].space.matrix(&patches[i].interior.values().collect::<Vec<_>>(), 0, threads);
        // Φ R⁻¹. Solving with R at each step of the iteration would add new rounding each time, and lose most of the digits.
        let fronts = multifrontal::leaves(tree);
        let bases = threads.map(patches.len(), |i| {
            let mut values = values_of(i);
            solve_lower(fronts[i].diagonal().transpose(), values.transpose_mut(), Threads::One);
            values
        });
        let operator = |x: MatRef<f64>| {
            let reduced = respond(x).reduced;
            vectors.join(
                &threads.map(bases.len(), |i| product(bases[i].as_ref(), reduced[i].as_ref(), Threads::One)),
            )
        };
        let Ritz { values, right, left, action, converged } = self.iterate(vectors.size(), operator)?;
        self.failures = if converged { 0 } else { self.failures + 1 };
        let shifted =
            least_squares(action, Mat::identity(values.len(), values.len()).as_ref(), 0.0, Threads::One)?;
        let coefficients =
            tree.coefficients(respond(product(right.as_ref(), shifted.as_ref(), threads).as_ref()));
        let misfits = misfits(self.setup, tree, &coefficients, shifted.as_ref())?;

        // If ℓ is a left eigenvector with ℓ(u) = 1, the relative error of the shifted eigenvalue is ℓ
        // of the error in solving for u. That is at most the dual norm of ℓ times the residual.
        let left = vectors.split(left.as_ref(), 1);
        let functional = |i: usize| Functionals {
            first: 0,
            columns: product(values_of(i).transpose(), left[i].as_ref(), threads),
        };
        let dual_norms = multifrontal::dual_norms(tree, threads.map(patches.len(), functional));
        let errors = dual_norms
            .iter()
            .enumerate()
            .map(|(k, stability)| 2.0 * stability * residual(&misfits, k) + 50.0 * f64::EPSILON);
        let modes =
            modes(self.setup.equation, self.target, self.count, values.iter().map(Complex::inv).zip(errors));

        let mut level = self.rank(modes, &misfits, &coefficients);
        if values.iter().any(|value| value.re < 0.0) {
            // The shift was too small, so a lower eigenvalue may have been missed.
            level.estimate = f64::INFINITY;
        }
        if level.estimate < 0.1 {
            self.target.highest_eigenvalue = level.found[self.count - 1].value + self.setup.equation.shift;
        }
        Ok(level)
    }

    /// Sorts and scales the wanted modes. Each patch gets the residual of the mode that it harms most.
    fn rank(&self, modes: Vec<Mode>, misfits: &[Vec<Misfit>], coefficients: &[Mat<f64>]) -> Level<Vec<Mode>> {
        let larger = |peak: f64, value: f64| if value.abs() > peak.abs() { value } else { peak };
        let peak = |k: usize| misfits.iter().flat_map(|own| [own[k].peak]).fold(0.0, larger);
        let estimates: Vec<_> = modes.iter().map(|mode| relative(mode.error, mode.unit)).collect();
        let harms: Vec<_> = (0..modes.len()).map(|k| relative(estimates[k], residual(misfits, k))).collect();
        let stability = (0..modes.len()).map(|k| harms[k] * peak(k).abs()).fold(f64::MIN_POSITIVE, f64::max);
        let worst = |own: &Vec<Misfit>| {
            own.iter().zip(&harms).map(|(own, harm)| relative(own.norm * harm, stability)).fold(0.0, f64::max)
        };
        let estimate = estimates.iter().copied().fold(0.0, f64::max);

        let mut order: Vec<_> = (0..self.count).map(|k| (k, peak(k))).collect();
        order.sort_by(|a, b| modes[a.0].value.total_cmp(&modes[b.0].value));
        let scaled =
            |own: &Mat<f64>| Mat::from_fn(own.nrows(), self.count, |i, j| own[(i, order[j].0)] / order[j].1);
        let found: Vec<_> = order.iter().map(|&(k, _)| modes[k]).collect();
        Level {
            coefficients: coefficients.iter().map(scaled).collect(),
            residuals: misfits.iter().map(worst).collect(),
            scale: 1.0,
            stability,
            estimate,
            outlook: if self.has_given_up()
                || estimate < 1e-4 && found.iter().any(|mode| mode.imaginary > 100.0 * mode.error)
            {
                Outlook::Final
            } else {
                Outlook::Open
            },
            found,
        }
    }

    /// A block of b vectors finds at most b copies of an eigenvalue, so it grows until it finds fewer.
    fn iterate(&mut self, size: usize, operator: impl Fn(MatRef<f64>) -> Mat<f64>) -> Result<Ritz, Error> {
        let (Setup { seed, threads, .. }, tolerance, count) =
            (self.setup, self.target.tolerance, self.count + 1);
        loop {
            // A loose tolerance must not end the iteration before a neighbour has had time to show.
            let arnoldi =
                Arnoldi { size, count, block: self.block, tolerance: (1e-3 * tolerance).min(1e-9), threads };
            let ritz = arnoldi.run(&operator, &mut Stream::new(seed, &["start"]))?;
            if ritz.values.len() < count {
                return Err(Error::TooFewFeatures);
            }
            let is_cluster = |run: &[Complex]| run[run.len() - 1].norm() > (1.0 - 1e-4) * run[0].norm();
            if !ritz.values[..self.count - 1].windows(self.block).any(is_cluster) || 4 * self.block > size {
                return Ok(ritz);
            }
            self.block = (2 * self.block).min(count);
        }
    }
}

/// The norm of one mode's residual, over all patches.
fn residual(misfits: &[Vec<Misfit>], mode: usize) -> f64 {
    norm(misfits.iter().map(|own| own[mode].norm))
}

/// Values at all patches' points as one vector, weighted so that its norm is close to that of L².
struct Vectors(Vec<Vec<f64>>);

impl Vectors {
    fn size(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// The patches' parts, times this power of the weights.
    fn split(&self, mut vectors: MatRef<f64>, power: i32) -> Vec<Mat<f64>> {
        let part = |weights: &Vec<f64>| {
            let own;
            (own, vectors) = vectors.split_at_row(weights.len());
            Mat::from_fn(weights.len(), own.ncols(), |i, j| {
                if power < 0 { own[(i, j)] / weights[i] } else { own[(i, j)] * weights[i] }
            })
        };
        self.0.iter().map(part).collect()
    }

    fn join(&self, parts: &[Mat<f64>]) -> Mat<f64> {
        let mut vectors = Mat::zeros(self.size(), parts[0].ncols());
        for j in 0..vectors.ncols() {
            let entries = parts
                .iter()
                .zip(&self.0)
                .flat_map(|(part, weights)| part.col_as_slice(j).iter().zip(weights));
            vectors
                .col_as_slice_mut(j)
                .iter_mut()
                .zip(entries)
                .for_each(|(entry, (value, weight))| *entry = value * weight);
        }
        vectors
    }
}

/// The root of the volume for which each interior point of the fit stands.
fn root_volumes(Setup { equation, .. }: Setup, patch: &Patch) -> Vec<f64> {
    let half = patch.region.bounds.half_widths();
    let volume: f64 = half[..equation.dim()].iter().map(|half| half / equation.radius()).product();
    patch.interior.root_fractions.iter().map(|root| root * volume.sqrt()).collect()
}

struct Misfit {
    norm: f64,
    peak: f64,
}

fn misfits(
    setup: Setup,
    tree: &Node,
    coefficients: &[Mat<f64>],
    eigenvalues: MatRef<f64>,
) -> Result<Vec<Vec<Misfit>>, Error> {
    let (patches, threads) = (tree.patches(), setup.threads);
    let own = |i: usize| {
        let (rows, coefficients) = (patches[i].fresh_rows(setup)?, coefficients[i].as_ref());
        let values = patches[i].space.apply(&rows[0].values().collect::<Vec<_>>(), coefficients, threads);
        let sources = product(values.as_ref(), eigenvalues, Threads::One);
        let right =
            |site: Site, j| if site.kind() == Kind::Equation { sources[(site.index, j)] } else { 0.0 };
        let residuals =
            rows.each_ref().map(|rows| residuals((i, patches[i]), rows, coefficients, right, threads));
        let peak = |j: usize| {
            values.col_as_slice(j).iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
        };
        Ok((0..values.ncols()).map(|j| (column_norm(&residuals, j), peak(j))).unzip())
    };
    let (mut norms, peaks): (Vec<Vec<f64>>, Vec<Vec<f64>>) =
        threads.map(patches.len(), own).into_iter().collect::<Result<_, Error>>()?;
    add_jumps(&mut norms, &Jump::all(setup, tree, coefficients)?);
    Ok(norms
        .into_iter()
        .zip(peaks)
        .map(|(norms, peaks)| {
            norms.into_iter().zip(peaks).map(|(norm, peak)| Misfit { norm, peak }).collect()
        })
        .collect())
}
