//! A bound on the error from the maximum principle (Protter and Weinberger, *Maximum Principles in Differential
//! Equations*, chapter 2).
//!
//! Let w be continuous, and let each of its rows (the equation, a boundary condition, or the sum of the outward
//! fluxes at an interface) be at least the size of u's residual there. Then |error| ≤ w. Such a *barrier* is sought
//! with the same factors, for a right side that is constant on each patch, facet and interface.
//!
//! The computed w falls short in some rows: at the peaks of the residual, and where its right side is incompatible,
//! at the corners of patches. What remains there, and the jumps of the values, count by the stability constant.

use std::collections::HashMap;

use rflab_core::dense::Mat;

use super::residuals::{Column, Residuals};
use crate::assemble::{Rows, Setup, Site};
use crate::check::Jump;
use crate::factor::Node;
use crate::functional::Kind;
use crate::norms::norm;
use crate::outcome::Error;

/// By dimension, the most that a right side may be over the root mean square of its residuals. In the plane their peaks
/// lie at the patch's corners and are narrow, so they are cheaper to count apart. Elsewhere only the peak at a singular
/// place is. A lower one leaves more to the stability constant, and a higher one raises the whole barrier.
const CRESTS: [f64; 3] = [6.0, 2.0, 6.0];
/// A maximum between the points may exceed that on them by 1/cos(πp/2m), for the degree p and m Chebyshev points
/// (Ehlich and Zeller, 1964). That is 1.15 on a boundary in the plane; the rest is for lattices. Less is no bound, and
/// more only blunts it.
const BETWEEN_POINTS: f64 = 1.5;
/// The multiples of w that are tried. A larger one leaves less to remain.
const MULTIPLES: [f64; 3] = [1.05, 1.4, 2.0];

/// The most terms of a barrier that are solved for beforehand. About as many cost what a second pass over the fresh
/// points does, which on the example `torsion` is a quarter of the time.
const MOST_TERMS: usize = 10;

/// On a single patch the right side has few constants, and the barrier is a sum with a term for each: the solution for 1
/// in those rows. These are solved for along with u.
#[derive(Default)]
pub struct Terms(Vec<Kind>);

impl Terms {
    /// None if there are several patches, or too many terms.
    pub fn of(tree: &Node) -> Self {
        let Some(leaf) = tree.as_leaf() else { return Self::default() };
        let mut kinds = vec![Kind::Equation];
        for functional in &leaf.patch.boundary.functionals {
            if !kinds.iter().any(|&own| shares_constant(own, functional.kind)) {
                kinds.push(functional.kind);
            }
        }
        if kinds.len() <= MOST_TERMS { Self(kinds) } else { Self::default() }
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn right(&self, site: Site, term: usize) -> f64 {
        f64::from(shares_constant(self.0[term], site.kind()))
    }
}

fn shares_constant(first: Kind, second: Kind) -> bool {
    first == second || matches!((first, second), (Kind::Dirichlet { .. }, Kind::Dirichlet { .. }))
}

/// The constant that stands for the residuals of these rows, given with no weights.
fn level(crest: f64, sizes: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let total = norm(sizes.clone().map(|(_, root_fraction)| root_fraction));
    let mean = norm(sizes.clone().map(|(size, root_fraction)| size * root_fraction)) / total;
    sizes.map(|(size, _)| size).fold(0.0, f64::max).min(crest * mean)
}

/// The right side of the barrier.
struct RightSide {
    /// For each patch.
    equation: Vec<f64>,
    /// For each patch. One value on all its Dirichlet facets is continuous at their corners.
    dirichlet: Vec<f64>,
    /// By patch and piece.
    fluxes: HashMap<(usize, usize), f64>,
    /// By patch and the id of its neighbour.
    interfaces: HashMap<(usize, u64), f64>,
}

impl RightSide {
    fn of(tree: &Node, crest: f64, Column { residuals, weighted, jumps }: &Column) -> Self {
        let mut right = Self {
            equation: Vec::new(),
            dirichlet: vec![0.0; weighted.len()],
            fluxes: HashMap::new(),
            interfaces: HashMap::new(),
        };
        let size =
            |rows: &Rows, weighted: &[f64], i: usize| (weighted[i] / rows.weights[i], rows.root_fractions[i]);
        for (patch, ([interior, boundary], [inner, outer])) in
            residuals.fresh.0.iter().zip(weighted).enumerate()
        {
            let spread = (0..interior.len())
                .filter(|&i| interior.influences[i] == 0.0)
                .map(|i| size(interior, inner, i));
            let lumped = interior
                .influences
                .iter()
                .enumerate()
                .map(|(i, influence)| influence * size(interior, inner, i).0);
            right.equation.push(level(crest, spread) + lumped.sum::<f64>());
            let mut start = 0;
            for facet in boundary.functionals.chunk_by(|a, b| a.kind == b.kind) {
                let sizes = (start..start + facet.len()).map(|i| size(boundary, outer, i));
                match facet[0].kind {
                    Kind::Flux { piece } => {
                        raise(right.fluxes.entry((patch, piece)).or_default(), level(crest, sizes))
                    }
                    _ => sizes.for_each(|(size, _)| raise(&mut right.dirichlet[patch], size)),
                }
                start += facet.len();
            }
        }
        let patches = tree.patches();
        for (jump, sizes) in residuals.jumps.iter().zip(jumps) {
            let fluxes = sizes.iter().zip(&jump.rows[0].root_fractions).skip(sizes.len() / 2);
            let value = level(crest, fluxes.map(|(size, own)| (*size, own / jump.rows[0].root_fractions[0])));
            for [own, other] in [jump.patches, [jump.patches[1], jump.patches[0]]] {
                raise(right.interfaces.entry((own, patches[other].id)).or_default(), value);
            }
        }
        right
    }

    fn at(&self, patch: usize, kind: Kind) -> f64 {
        match kind {
            Kind::Equation => self.equation[patch],
            Kind::Dirichlet { .. } => self.dirichlet[patch],
            Kind::Flux { piece } => self.fluxes.get(&(patch, piece)).copied().unwrap_or(0.0),
            Kind::InterfaceFlux { neighbour, outward } => {
                outward * self.interfaces[&(patch, neighbour)] / 2.0
            }
            Kind::InterfaceValue { .. } | Kind::Evaluation => 0.0,
        }
    }
}

fn raise(bound: &mut f64, value: f64) {
    *bound = bound.max(value);
}

/// A bound on the error of the first function of `residuals`, whose estimate by the stability constant alone is `plain`.
/// Its last functions are the terms.
pub fn bound(
    setup: Setup,
    tree: &Node,
    residuals: &Residuals,
    terms: &Terms,
    stability: f64,
    plain: f64,
) -> Result<f64, Error> {
    let mut sizes = residuals.column(0);
    let right = RightSide::of(tree, CRESTS[setup.equation.dim() - 1], &sizes);
    // Small cells are in the right side by their influence, so only their own peaks remain of them.
    let in_cells = sizes.error_in_cells();
    for ([inner, _], [interior, _]) in sizes.weighted.iter_mut().zip(&residuals.fresh.0) {
        inner
            .iter_mut()
            .zip(&interior.influences)
            .filter(|(_, influence)| **influence > 0.0)
            .for_each(|(size, _)| *size = 0.0);
    }
    // With no right side, the residuals are the barrier's rows themselves.
    let barrier = if terms.count() > 0 {
        residuals.of_sum(&terms.0.iter().map(|&kind| right.at(0, kind)).collect::<Vec<_>>())
    } else {
        let solved = tree.solve(1, |site, _| right.at(site.patch, site.kind()), setup.threads);
        Residuals::of(setup, tree, residuals.fresh, &tree.coefficients(solved), |_, _| 0.0)?
    };
    let height = BETWEEN_POINTS * barrier.range(0).magnitude();
    let bound = |multiple: f64| {
        let left = |size: f64, row: f64| (size - multiple * row).max(0.0);
        let of_patch = |(sizes, rows): (&[Vec<f64>; 2], &[Mat<f64>; 2])| {
            [0, 1].map(|kind| {
                sizes[kind]
                    .iter()
                    .zip(rows[kind].col_as_slice(0))
                    .map(|(&size, &row)| left(size, row))
                    .collect()
            })
        };
        let of_jump = |(sizes, rows): (&Vec<f64>, &Jump)| {
            let rows = rows.differences.col_as_slice(0);
            // No barrier makes up for a jump of the value, and its own adds to it.
            let row = |i: usize| if i < sizes.len() / 2 { -rows[i].abs() } else { rows[i] };
            (0..sizes.len()).map(|i| left(sizes[i], row(i))).collect()
        };
        let remainder = Column {
            residuals,
            weighted: sizes.weighted.iter().zip(&barrier.weighted).map(of_patch).collect(),
            jumps: sizes.jumps.iter().zip(&barrier.jumps).map(of_jump).collect(),
        };
        multiple * height + stability * norm(remainder.norms(stability))
    };
    // Where w fits its own right side badly, it shows only the size of the error. The larger estimate then holds.
    let unverified = plain.max(height);
    Ok(MULTIPLES.into_iter().map(bound).fold(unverified, f64::min).max(in_cells))
}
