//! Residuals, on points that the fit has not seen.

use std::collections::HashMap;

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatRef};

use crate::assemble::{Patch, Rows, Setup, Site};
use crate::factor::Node;
use crate::norms::norm;
use crate::outcome::Error;

/// The points of a check on an interface, relative to the fit. The fit's own points show nothing between them.
const INTERFACE_DENSITY: f64 = 1.5;

/// The weighted residuals in some rows of a patch, with a column for each function. `right` is as for [`Node::solve`].
pub fn residuals(
    (number, patch): (usize, &Patch),
    rows: &Rows,
    coefficients: MatRef<f64>,
    right: impl Fn(Site, usize) -> f64,
    threads: Threads,
) -> Mat<f64> {
    patch.space.apply(&rows.functionals, coefficients, threads)
        - rows.weighted(number, coefficients.ncols(), right)
}

/// The norm of one column of several matrices. It is infinite if an entry is not finite.
pub fn column_norm<'a>(matrices: impl IntoIterator<Item = &'a Mat<f64>>, j: usize) -> f64 {
    norm(
        matrices
            .into_iter()
            .map(|own| if own.col(j).is_all_finite() { own.col(j).norm_l2() } else { f64::INFINITY }),
    )
}

/// How some functions fail to join across one interface.
pub struct Jump {
    /// The places of the patches below and above it.
    pub patches: [usize; 2],
    /// Each patch's rows: the values, and then the fluxes.
    pub rows: [Rows; 2],
    /// Below less above, with no weights: a row for each of those, and a column for each function.
    pub differences: Mat<f64>,
}

impl Jump {
    /// The jumps across every interface.
    pub fn all(setup: Setup, tree: &Node, coefficients: &[Mat<f64>]) -> Result<Vec<Self>, Error> {
        let (patches, interfaces) = (tree.patches(), tree.interfaces());
        let places: HashMap<_, _> = patches.iter().enumerate().map(|(i, patch)| (patch.id, i)).collect();
        let jump = |k: usize| {
            let (pair, mut rows) = (interfaces[k].patches.map(|id| places[&id]), <[Rows; 2]>::default());
            let points = (INTERFACE_DENSITY * interfaces[k].points as f64) as usize;
            for (i, rows) in pair.into_iter().zip(&mut rows) {
                interfaces[k].push_rows(setup, patches[i], points, rows)?;
            }
            let [below, above] = [0, 1].map(|side| {
                patches[pair[side]].space.apply(
                    &rows[side].functionals,
                    coefficients[pair[side]].as_ref(),
                    Threads::One,
                )
            });
            let difference = |i, j| below[(i, j)] / rows[0].weights[i] - above[(i, j)] / rows[1].weights[i];
            Ok(Self {
                patches: pair,
                differences: Mat::from_fn(below.nrows(), below.ncols(), difference),
                rows,
            })
        };
        setup.threads.map(interfaces.len(), jump).into_iter().collect()
    }

    /// Takes away what these right sides, as for [`Node::solve`], ask the differences to be.
    pub fn subtract(&mut self, right: impl Fn(Site, usize) -> f64) {
        for j in 0..self.differences.ncols() {
            for (index, difference) in self.differences.col_as_slice_mut(j).iter_mut().enumerate() {
                let [below, above] = [0, 1]
                    .map(|side| right(Site { patch: self.patches[side], rows: &self.rows[side], index }, j));
                *difference -= below - above;
            }
        }
    }

    /// What turns a row's difference into the least weighted residual that the two patches' rows can leave,
    /// whatever the interface's unknown is.
    pub fn weight(&self, row: usize) -> f64 {
        1.0 / self.rows[0].weights[row].recip().hypot(self.rows[1].weights[row].recip())
    }

    /// The differences, times those weights.
    pub fn weighted(&self) -> Mat<f64> {
        let differences = &self.differences;
        Mat::from_fn(differences.nrows(), differences.ncols(), |i, j| self.weight(i) * differences[(i, j)])
    }
}

/// Adds half of each jump's square to each of its patches. `norms` has, for each patch, the norm for each function.
pub fn add_jumps(norms: &mut [Vec<f64>], jumps: &[Jump]) {
    for jump in jumps {
        let weighted = jump.weighted();
        for i in jump.patches {
            for (j, norm) in norms[i].iter_mut().enumerate() {
                *norm = norm.hypot(column_norm([&weighted], j) / std::f64::consts::SQRT_2);
            }
        }
    }
}
