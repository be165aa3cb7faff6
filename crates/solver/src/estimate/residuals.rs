//! The residuals of several functions on fresh points, and their norms.

use rflab_core::Threads;
use rflab_core::dense::{Mat, column, product};
use rflab_problem::Interval;

use crate::assemble::{Rows, Setup, Site};
use crate::check::{Jump, residuals};
use crate::factor::Node;
use crate::functional::{Functional, Kind};
use crate::norms::norm;
use crate::outcome::Error;

/// About the points at which a function's size is sampled: in all, and the least and the most of one patch's kind of
/// rows. Fewer understate the size, and more take as long as the residuals do.
const SAMPLES: (usize, [usize; 2]) = (1000, [50, 250]);
/// An error that one residual shows by itself counts this many times, for the peak between the points and for its
/// neighbours' part. Less lets such an error exceed the estimate, and more costs a degree on most problems.
const LOCAL_MARGIN: f64 = 2.5;

/// For each patch: fresh rows of the equation, and of the boundary conditions.
pub struct FreshRows(pub Vec<[Rows; 2]>);

impl FreshRows {
    pub fn of(setup: Setup, tree: &Node) -> Result<Self, Error> {
        let patches = tree.patches();
        setup
            .threads
            .map(patches.len(), |i| patches[i].fresh_rows(setup))
            .into_iter()
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

/// Each matrix has a column for each function.
pub struct Residuals<'a> {
    pub fresh: &'a FreshRows,
    /// For each patch, the weighted residuals in both kinds of its rows.
    pub weighted: Vec<[Mat<f64>; 2]>,
    pub jumps: Vec<Jump>,
    /// For each patch, the values at some points inside and on the boundary.
    values: Vec<Mat<f64>>,
}

/// The sizes of one function's residuals, in the layout of [`Residuals`].
pub struct Column<'a> {
    pub residuals: &'a Residuals<'a>,
    pub weighted: Vec<[Vec<f64>; 2]>,
    /// With no weights.
    pub jumps: Vec<Vec<f64>>,
}

impl<'a> Residuals<'a> {
    /// `right` is as for [`Node::solve`].
    pub fn of(
        setup: Setup,
        tree: &Node,
        fresh: &'a FreshRows,
        coefficients: &[Mat<f64>],
        right: impl Fn(Site, usize) -> f64 + Sync,
    ) -> Result<Self, Error> {
        let (patches, threads) = (tree.patches(), setup.threads);
        let count = (SAMPLES.0 / patches.len()).clamp(SAMPLES.1[0], SAMPLES.1[1]);
        let of_patch = |i: usize| {
            let (rows, own) = (&fresh.0[i], coefficients[i].as_ref());
            let peaks =
                patches[i].space.radial.iter().map(|functions| Functional::value(functions.peak.center));
            let samples: Vec<_> = rows
                .iter()
                .flat_map(|rows| rows.values().step_by(1 + rows.len() / count))
                .chain(peaks)
                .collect();
            let weighted = rows.each_ref().map(|rows| residuals((i, patches[i]), rows, own, &right, threads));
            (weighted, patches[i].space.apply(&samples, own, threads))
        };
        let (weighted, values): (Vec<_>, Vec<_>) = threads.map(patches.len(), of_patch).into_iter().unzip();
        let mut jumps = Jump::all(setup, tree, coefficients)?;
        jumps.iter_mut().for_each(|jump| jump.subtract(&right));
        Ok(Self { fresh, weighted, jumps, values })
    }

    /// The least and the greatest value of one function.
    pub fn range(&self, j: usize) -> Interval {
        self.ranges(j).reduce(Interval::hull).unwrap_or(Interval::ENTIRE)
    }

    /// Those on each patch.
    pub fn ranges(&self, j: usize) -> impl Iterator<Item = Interval> {
        let values =
            self.values.iter().map(move |own| own.col_as_slice(j).iter().map(|&own| Interval::from(own)));
        values.map(|own| own.reduce(Interval::hull).unwrap_or(Interval::ENTIRE))
    }

    /// Those of the sum of the last functions, times these factors. There must be no interface.
    pub fn of_sum(&self, factors: &[f64]) -> Self {
        let sum = |own: &Mat<f64>| {
            product(own.subcols(own.ncols() - factors.len(), factors.len()), column(factors), Threads::One)
        };
        Self {
            fresh: self.fresh,
            weighted: self.weighted.iter().map(|own| own.each_ref().map(sum)).collect(),
            jumps: Vec::new(),
            values: self.values.iter().map(sum).collect(),
        }
    }

    pub fn column(&self, j: usize) -> Column<'_> {
        let sizes = |own: &Mat<f64>| {
            own.col_as_slice(j)
                .iter()
                .map(|entry| if entry.is_nan() { f64::INFINITY } else { entry.abs() })
                .collect()
        };
        Column {
            residuals: self,
            weighted: self.weighted.iter().map(|own| own.each_ref().map(sizes)).collect(),
            jumps: self.jumps.iter().map(|jump| sizes(&jump.differences)).collect(),
        }
    }
}

impl Column<'_> {
    /// For each patch, the norm of its weighted residuals, with half the square of each jump.
    pub fn plain_norms(&self) -> Vec<f64> {
        let mut norms: Vec<_> = self.weighted.iter().map(|own| norm(own.iter().flatten().copied())).collect();
        for (jump, sizes) in self.residuals.jumps.iter().zip(&self.jumps) {
            let half = norm(sizes.iter().enumerate().map(|(i, size)| jump.weight(i) * size))
                / std::f64::consts::SQRT_2;
            jump.patches.into_iter().for_each(|i| norms[i] = norms[i].hypot(half));
        }
        norms
    }

    /// For each patch, how far the residuals in its small cells may raise u there.
    fn potentials(&self) -> impl Iterator<Item = f64> {
        self.residuals.fresh.0.iter().zip(&self.weighted).map(|([interior, _], [inner, _])| {
            let rows = (0..interior.len()).filter(|&i| interior.potentials[i] > 0.0);
            rows.map(|i| interior.potentials[i] * inner[i] / interior.weights[i]).sum()
        })
    }

    /// The largest of those, with its margin.
    pub fn error_in_cells(&self) -> f64 {
        LOCAL_MARGIN * self.potentials().fold(0.0, f64::max)
    }

    /// For each patch, the largest error that one residual shows by itself: on a Dirichlet boundary, at a jump of
    /// the value, in a small cell, or where the reaction rules, since the Green's function is then too narrow for the trial space.
    pub fn local_errors(&self) -> Vec<f64> {
        let of_patch = |([interior, boundary], [inner, outer]): (&[Rows; 2], &[Vec<f64>; 2])| {
            let bumps = inner.iter().zip(&interior.stiffnesses).map(|(residual, size)| residual / size);
            let dirichlet = (0..boundary.len())
                .filter(|&i| matches!(boundary.functionals[i].kind, Kind::Dirichlet { .. }));
            bumps.chain(dirichlet.map(|i| outer[i] / boundary.weights[i])).fold(0.0, f64::max)
        };
        let mut errors: Vec<_> = self.residuals.fresh.0.iter().zip(&self.weighted).map(of_patch).collect();
        errors.iter_mut().zip(self.potentials()).for_each(|(error, own)| *error = error.max(own));
        for (jump, sizes) in self.residuals.jumps.iter().zip(&self.jumps) {
            let half = sizes[..sizes.len() / 2].iter().copied().fold(0.0, f64::max) / 2.0;
            jump.patches.into_iter().for_each(|i| errors[i] = errors[i].max(half));
        }
        errors
    }

    /// The plain norms, raised where they would not cover the local errors at this stability constant.
    pub fn norms(&self, stability: f64) -> Vec<f64> {
        let raised = |(norm, local): (f64, f64)| norm.max(LOCAL_MARGIN * local / stability);
        self.plain_norms().into_iter().zip(self.local_errors()).map(raised).collect()
    }
}
