//! The inverse of the shifted operator, as the factored tree gives it.
//!
//! A vector has the values at all patches' interior points, weighted so that its norm is near that of L²(mass).

use std::collections::HashMap;

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef, product, solve_lower};
use rflab_core::multifrontal::{self, Functionals, Solved};

use crate::assemble::{Interface, Patch, Rows, Setup, Site};
use crate::check::{Jump, add_jumps, column_norm, residuals};
use crate::factor::Node;
use crate::functional::Kind;
use crate::norms::{norm, relative};
use crate::outcome::Error;

/// By a patch's id: its interfaces, and ΦR⁻¹ at its interior points, which stays valid while they do.
///
/// Solving with R at each step of the iteration would add new rounding each time, and lose most of the digits.
#[derive(Default)]
pub struct Bases(HashMap<u64, (Vec<Interface>, Mat<f64>)>);

pub struct Inverse<'a> {
    setup: Setup<'a>,
    tree: &'a Node,
    patches: Vec<&'a Patch>,
    /// For each patch and each of its points: the mass, and the weight of its value in a vector.
    masses: Vec<Vec<f64>>,
    weights: Vec<Vec<f64>>,
    bases: Bases,
}

fn masses(Setup { equation, .. }: Setup, rows: &Rows) -> Result<Vec<f64>, Error> {
    Ok(rows
        .functionals
        .iter()
        .map(|own| equation.problem.mass_at(equation.global(own.x)))
        .collect::<Result<_, _>>()?)
}

fn values_at_own_points(patch: &Patch) -> Mat<f64> {
    patch.space.matrix(&patch.interior.values().collect::<Vec<_>>(), 0, Threads::One)
}

impl<'a> Inverse<'a> {
    /// `bases` are those of the level before.
    pub fn new(setup: Setup<'a>, tree: &'a Node, Bases(mut bases): Bases) -> Result<Self, Error> {
        let (equation, patches, fronts) = (setup.equation, tree.patches(), multifrontal::leaves(tree));
        let mut interfaces: HashMap<_, _> = patches.iter().map(|patch| (patch.id, Vec::new())).collect();
        for interface in tree.interfaces() {
            interface.patches.iter().for_each(|id| interfaces.entry(*id).or_default().push(*interface));
        }
        bases.retain(|id, (own, _)| interfaces.get(id) == Some(own));
        let new = setup.threads.map(patches.len(), |i| {
            let id = patches[i].id;
            (!bases.contains_key(&id)).then(|| {
                let mut values = values_at_own_points(patches[i]);
                solve_lower(fronts[i].diagonal().transpose(), values.transpose_mut(), Threads::One);
                (id, (interfaces[&id].clone(), values))
            })
        });
        bases.extend(new.into_iter().flatten());

        let masses: Vec<_> =
            patches.iter().map(|patch| masses(setup, &patch.interior)).collect::<Result<_, _>>()?;
        let weights = patches.iter().zip(&masses).map(|(patch, masses)| {
            let half = patch.region.bounds.half_widths();
            let volume: f64 = half[..equation.dim()].iter().map(|half| half / equation.radius()).product();
            patch
                .interior
                .root_fractions
                .iter()
                .zip(masses)
                .zip(&patch.interior.influences)
                // Near a peak a row weighs far less than the root of its volume, and its influence is about that volume.
                .map(|((root, mass), influence)| root.max(influence.sqrt()) * (volume * mass).sqrt())
                .collect()
        });
        Ok(Self { setup, tree, weights: weights.collect(), patches, masses, bases: Bases(bases) })
    }

    pub fn into_bases(self) -> Bases {
        self.bases
    }

    /// The length of a vector.
    pub fn size(&self) -> usize {
        self.weights.iter().map(Vec::len).sum()
    }

    /// Each patch's rows of some vectors.
    fn parts<'b>(&self, mut vectors: MatRef<'b, f64>) -> Vec<MatRef<'b, f64>> {
        let part = |weights: &Vec<f64>| {
            let own;
            (own, vectors) = vectors.split_at_row(weights.len());
            own
        };
        self.weights.iter().map(part).collect()
    }

    /// Solves with the mass times each function as the source.
    fn solve(&self, vectors: MatRef<f64>) -> Solved {
        let parts = self.parts(vectors);
        let right = |site @ Site { patch, index, .. }: Site, j: usize| match site.kind() {
            Kind::Equation => {
                parts[patch][(index, j)] * self.masses[patch][index] / self.weights[patch][index]
            }
            _ => 0.0,
        };
        self.tree.solve(vectors.ncols(), right, self.setup.threads)
    }

    pub fn apply(&self, vectors: MatRef<f64>) -> Mat<f64> {
        let reduced = self.solve(vectors).reduced;
        let values = |i: usize| {
            product(self.bases.0[&self.patches[i].id].1.as_ref(), reduced[i].as_ref(), Threads::One)
        };
        let (parts, mut images) =
            (self.setup.threads.map(reduced.len(), values), Mat::zeros(self.size(), vectors.ncols()));
        for j in 0..images.ncols() {
            let entries = parts
                .iter()
                .zip(&self.weights)
                .flat_map(|(part, weights)| part.col_as_slice(j).iter().zip(weights));
            images
                .col_as_slice_mut(j)
                .iter_mut()
                .zip(entries)
                .for_each(|(entry, (value, weight))| *entry = value * weight);
        }
        images
    }

    /// Each patch's coefficients of the images of some vectors.
    pub fn coefficients(&self, vectors: MatRef<f64>) -> Vec<Mat<f64>> {
        self.tree.coefficients(self.solve(vectors))
    }

    /// For each vector, the most that its product with a function can be, if the function's rows have norm 1.
    pub fn dual_norms(&self, vectors: MatRef<f64>) -> Vec<f64> {
        let parts = self.parts(vectors);
        let functionals = |i: usize| {
            let weighted =
                Mat::from_fn(parts[i].nrows(), vectors.ncols(), |k, j| parts[i][(k, j)] * self.weights[i][k]);
            Functionals {
                first: 0,
                columns: product(
                    values_at_own_points(self.patches[i]).transpose(),
                    weighted.as_ref(),
                    Threads::One,
                ),
            }
        };
        multifrontal::dual_norms(self.tree, self.setup.threads.map(parts.len(), functionals))
    }

    /// How some functions U, as a row, meet (L + shift) U = mass U `eigenvalues` on fresh points.
    pub fn misfits(&self, coefficients: &[Mat<f64>], eigenvalues: MatRef<f64>) -> Result<Misfits, Error> {
        let (setup, threads) = (self.setup, self.setup.threads);
        let own = |i: usize| {
            let (patch, coefficients) = (self.patches[i], coefficients[i].as_ref());
            let rows = patch.fresh_rows(setup)?;
            let values = patch.space.apply(&rows[0].values().collect::<Vec<_>>(), coefficients, threads);
            let (sources, masses) =
                (product(values.as_ref(), eigenvalues, Threads::One), masses(setup, &rows[0])?);
            let right = |site: Site, j| {
                if site.kind() == Kind::Equation {
                    masses[site.index] * sources[(site.index, j)]
                } else {
                    0.0
                }
            };
            let residuals =
                rows.each_ref().map(|rows| residuals((i, patch), rows, coefficients, right, threads));
            let columns = 0..values.ncols();
            Ok(columns
                .map(|j| (column_norm(&residuals, j), peak(values.col_as_slice(j).iter().copied())))
                .unzip())
        };
        let (mut norms, peaks): (Vec<Vec<_>>, _) =
            threads.map(self.patches.len(), own).into_iter().collect::<Result<_, Error>>()?;
        add_jumps(&mut norms, &Jump::all(setup, self.tree, coefficients)?);
        Ok(Misfits { norms, peaks })
    }
}

/// The value with the largest modulus.
pub fn peak(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, |peak, value| if value.abs() > peak.abs() { value } else { peak })
}

/// For each patch and each function: the norm of the weighted residuals, and the peak.
pub struct Misfits {
    norms: Vec<Vec<f64>>,
    peaks: Vec<Vec<f64>>,
}

impl Misfits {
    /// The norm of one function's residual, over all patches.
    pub fn residual(&self, k: usize) -> f64 {
        norm(self.norms.iter().map(|own| own[k]))
    }

    pub fn peak(&self, k: usize) -> f64 {
        peak(self.peaks.iter().map(|own| own[k]))
    }

    /// From each function's estimate: a stability constant, and for each patch the residual of the function that it harms most.
    pub fn marking(&self, estimates: impl Iterator<Item = (usize, f64)>) -> (f64, Vec<f64>) {
        let harms: Vec<_> =
            estimates.map(|(k, estimate)| (k, relative(estimate, self.residual(k)))).collect();
        let stability =
            harms.iter().map(|&(k, harm)| harm * self.peak(k).abs()).fold(f64::MIN_POSITIVE, f64::max);
        let worst = |own: &Vec<f64>| {
            harms.iter().map(|&(k, harm)| relative(own[k] * harm, stability)).fold(0.0, f64::max)
        };
        (stability, self.norms.iter().map(worst).collect())
    }
}
