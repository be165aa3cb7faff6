//! Functions that the solver found, to be evaluated anywhere in the domain.

use std::sync::Arc;

use rflab_core::Threads;
use rflab_core::dense::Mat;
use rflab_problem::Row;
use rflab_problem::geometry::{Point, describe};

use crate::assemble::Setup;
use crate::equation::Equation;
use crate::factor::Node;
use crate::functional::Functional;
use crate::outcome::{Accuracy, Shortfall};
use crate::region::Region;
use crate::space::Space;

/// The points that are evaluated together. It bounds the memory.
pub const BATCH: usize = 1 << 14;

/// A point outside the closed domain. A sum of features has a value there, but it means nothing.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the point {} is outside the domain", describe(*x, *dim))]
pub struct Outside {
    /// Its place in the list of points.
    pub index: usize,
    /// The point.
    pub x: Point,
    /// The number of its coordinates.
    pub dim: usize,
}

/// The functions on one patch.
#[derive(Clone, Debug)]
pub struct Local {
    pub region: Region,
    pub space: Arc<Space>,
    pub coefficients: Mat<f64>,
}

impl Local {
    /// Those with these coefficients on each patch of a tree.
    pub fn all(tree: &Node, coefficients: &[Mat<f64>]) -> Vec<Self> {
        let locals = tree.patches().into_iter().zip(coefficients).map(|(patch, coefficients)| Self {
            region: patch.region.clone(),
            space: patch.space.clone(),
            coefficients: coefficients.clone(),
        });
        locals.collect()
    }

    /// Whether a point is the tip of a corner at which the gradient may be infinite.
    pub fn has_infinite_gradient(&self, x: Point) -> bool {
        self.space.corners.iter().any(|own| own.is_tip(x) && own.has_infinite_gradient())
    }
}

/// Several functions in one trial space.
#[derive(Clone, Debug)]
pub struct Approximation {
    equation: Arc<Equation>,
    threads: Threads,
    is_sampled: bool,
    pub locals: Vec<Local>,
}

impl Approximation {
    pub fn new(
        Setup { equation, survey, threads, .. }: Setup,
        tree: &Node,
        coefficients: &[Mat<f64>],
    ) -> Self {
        Self {
            equation: Arc::new(equation.clone()),
            threads,
            is_sampled: survey.is_sampled,
            locals: Local::all(tree, coefficients),
        }
    }

    /// Other functions on the same domain.
    pub fn with(&self, locals: Vec<Local>) -> Self {
        Self { equation: self.equation.clone(), locals, ..*self }
    }

    /// Other functions in the same space.
    pub fn with_coefficients(&self, coefficients: &[Mat<f64>]) -> Self {
        let local = |(own, coefficients): (&Local, &Mat<f64>)| Local {
            coefficients: coefficients.clone(),
            ..own.clone()
        };
        self.with(self.locals.iter().zip(coefficients).map(local).collect())
    }

    pub fn dim(&self) -> usize {
        self.equation.dim()
    }

    /// This verdict, with the size of the trial space.
    pub fn accuracy(&self, estimate: f64, shortfall: Option<Shortfall>) -> Accuracy {
        let features = self.locals.iter().map(|local| local.coefficients.nrows()).sum();
        Accuracy { estimate, shortfall, features, patches: self.locals.len(), is_sampled: self.is_sampled }
    }

    /// The centre of each patch and of each peak, in the user's coordinates.
    pub fn centres(&self) -> Vec<Point> {
        let peaks =
            self.locals.iter().flat_map(|local| &local.space.radial).map(|functions| functions.peak.center);
        let centres = self.locals.iter().map(|local| local.region.bounds.center());
        centres.chain(peaks).map(|x| self.equation.global(x)).collect()
    }

    /// The values of each function at these points.
    pub fn evaluate(&self, points: &[Point]) -> Result<Vec<Vec<f64>>, Outside> {
        self.apply(points, Row::VALUE)
    }

    /// Their derivatives along an axis. They are NaN at the tip of a corner where they may be infinite.
    pub fn differentiate(&self, points: &[Point], axis: usize) -> Result<Vec<Vec<f64>>, Outside> {
        let mut values = self.apply(
            points,
            Row { gradient: std::array::from_fn(|i| f64::from(i == axis)), ..Row::default() },
        )?;
        let corners: Vec<_> = self
            .locals
            .iter()
            .flat_map(|local| &local.space.corners)
            .filter(|own| own.has_infinite_gradient())
            .collect();
        for (i, &x) in points.iter().enumerate() {
            if corners.iter().any(|own| own.is_tip(self.equation.local(x))) {
                values.iter_mut().for_each(|own| own[i] = f64::NAN);
            }
        }
        Ok(values)
    }

    fn apply(&self, points: &[Point], row: Row) -> Result<Vec<Vec<f64>>, Outside> {
        let mut owned = vec![Vec::new(); self.locals.len()];
        let mut owner = 0;
        for (index, &x) in points.iter().enumerate() {
            if !self.equation.problem.domain.contains(x) {
                return Err(Outside { index, x, dim: self.dim() });
            }
            let y = self.equation.local(x);
            let subdomain = self.equation.subdomain_at(y);
            let gap = |local: usize| self.locals[local].region.gap(y);
            // Points mostly come in runs. One on an interface must not depend on the point before it.
            let Region { bounds, subdomain: last, .. } = self.locals[owner].region;
            if last != subdomain
                || !(0..self.dim()).all(|axis| bounds.min[axis] < y[axis] && y[axis] < bounds.max[axis])
            {
                let candidates =
                    (0..self.locals.len()).filter(|&local| self.locals[local].region.subdomain == subdomain);
                owner = candidates.min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
            }
            owned[owner].push(index);
        }
        let mut values = vec![vec![0.0; points.len()]; self.locals[0].coefficients.ncols()];
        for (local, indices) in self.locals.iter().zip(owned) {
            for indices in indices.chunks(BATCH) {
                let functionals: Vec<_> = indices
                    .iter()
                    .map(|&i| Functional { row, ..Functional::value(self.equation.local(points[i])) })
                    .collect();
                let block = self.transformed(local, functionals);
                for (j, values) in values.iter_mut().enumerate() {
                    indices.iter().zip(block.col_as_slice(j)).for_each(|(&i, &value)| values[i] = value);
                }
            }
        }
        Ok(values)
    }

    /// Values or first derivatives of u on one patch, whose functions may be potentials.
    fn transformed(&self, local: &Local, mut functionals: Vec<Functional>) -> Mat<f64> {
        let apply = |own: &[Functional]| local.space.apply(own, local.coefficients.as_ref(), self.threads);
        let (block, transform) = (apply(&functionals), &self.equation.on(local.region.subdomain).transform);
        if transform.is_identity() {
            return block;
        }
        if functionals.iter().all(|own| own.row == Row::VALUE) {
            return Mat::from_fn(block.nrows(), block.ncols(), |i, j| transform.solution(block[(i, j)]));
        }
        functionals.iter_mut().for_each(|own| own.row = Row::VALUE);
        let potentials = apply(&functionals);
        let slope = |i, j| transform.slopes(transform.solution(potentials[(i, j)]))[0];
        Mat::from_fn(block.nrows(), block.ncols(), |i, j| block[(i, j)] / slope(i, j))
    }
}
