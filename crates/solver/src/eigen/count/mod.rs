//! Counts the eigenvalues under a level, by a method that shares neither the solver's shift nor its trial space.
//!
//! Enclosures of the coefficients give the lengths that a grid must resolve, so no well can hide from it. The count
//! is the inertia of a finite-volume matrix on that grid. The operator has to be self-adjoint, or on a line.

mod edges;
mod grid;
mod inertia;
mod lengths;
mod robin;
mod spread;
mod tails;

use rflab_core::progress::time_is_up;
use rflab_problem::Error;
use rflab_problem::geometry::{Path, Surface};

pub use grid::Grid;
use lengths::Scale;
pub use spread::{OFF_CENTRE, Spread, confinement, halves, least_reaction};

pub use tails::tails;

use crate::equation::Equation;
use crate::region::Cut;

/// By dimension, the most cells of a grid within the domain's bounding box. Near these a count takes about a second.
const MOST_CELLS: [usize; 3] = [1_000_000, 500_000, 45_000];
/// Sides along an axis become edges of the grid, if they have at most this many levels. More would make the grid too
/// large, and without them it is of first order.
const MOST_BREAKS: usize = 40;
/// Levels nearer than this many rounding units are one edge.
const SAME_EDGE: f64 = 64.0;
/// By dimension, the coarsest grid that may confirm a count, as the cells' width over the local length. A coarser one
/// may agree by chance, and a finer one takes longer than the search.
const COARSEST: [f64; 3] = [0.25, 0.6, 0.8];
/// An eigenvalue's relative error is about the square of that over 12. This many times the relative gap is its square at first.
const SQUARE_PER_GAP: f64 = 5.0;
/// The ratio of one grid's cells to those of the one before. A smaller ratio overshoots the budget, and a larger one
/// takes more grids.
const FINER: f64 = 0.65;
/// No finer grid is tried if one that resolves the gap would take this many budgets. A grid often agrees before that.
/// With more, dense spectra spend the whole budget before the second search.
const HOPELESS: f64 = 30.0;
/// The same count on this many grids in a row is taken as the limit. With fewer, a slow approach is taken for a skipped
/// eigenvalue; with more, the budget ends first.
const SETTLED: usize = 4;

/// The most levels at which a grid that does not agree is held to the list.
const MOST_LEVELS: usize = 8;

/// A list of eigenvalues that is to be checked.
pub struct List<'a> {
    /// Ascending.
    pub values: &'a [f64],
    /// A level in the gap above them.
    pub ceiling: f64,
    /// About the relative width of that gap.
    pub gap: f64,
    /// How much too low a grid's eigenvalues may lie, and still be called consistent.
    pub slack: f64,
}

impl List<'_> {
    /// Whether a grid has no more eigenvalues than the list, a slack under the top and under each wide gap's end.
    fn is_consistent(&self, grid: &Grid) -> bool {
        let ends = self.values.iter().copied().chain([self.ceiling]).enumerate();
        let is_wide = |&(k, end): &(usize, f64)| {
            k == 0 || k == self.values.len() || end - self.values[k - 1] > self.slack
        };
        let levels: Vec<_> = ends.filter(is_wide).collect();
        levels
            .iter()
            .rev()
            .step_by(levels.len().div_ceil(MOST_LEVELS))
            .all(|&(k, end)| grid.count(end - self.slack).0 <= k)
    }
}

pub struct Counter<'a> {
    pub equation: &'a Equation,
    geometry: Vec<Scale>,
    /// Where a negative Robin coefficient binds modes.
    pub robin: Vec<Scale>,
    breaks: [Vec<f64>; 3],
}

/// How a count compares with the number of eigenvalues that were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Agrees,
    /// Finer and finer grids keep to this larger number.
    Differs(usize),
    /// The grids became too large first. The finest has no more eigenvalues than were found, if its own may lie a
    /// little too low. So only one close to another could have been skipped.
    Consistent,
    /// Not even that. The finest grid, if there was one, had this number.
    Undecided(Option<usize>),
}

impl<'a> Counter<'a> {
    /// `planes` are those across which a coefficient jumps or kinks.
    pub fn new(equation: &'a Equation, planes: &[Cut]) -> Self {
        let bounds = equation.domain.bounds();
        let breaks = std::array::from_fn(|axis| {
            let sides =
                equation.parts().iter().flat_map(|part| part.domain.pieces()).filter_map(|piece| match piece
                    .surface
                {
                    Surface::Face { bounds, normal } if normal[axis] != 0.0 => Some(bounds.min[axis]),
                    Surface::Path(Path::Segment { from, to }) if from[axis] == to[axis] => Some(from[axis]),
                    _ => None,
                });
            let margin = SAME_EDGE * equation.rounding;
            let mut levels: Vec<_> = sides
                .chain(planes.iter().filter(|plane| plane.axis == axis).map(|plane| plane.level))
                .collect();
            levels.retain(|level| bounds.min[axis] + margin < *level && *level < bounds.max[axis] - margin);
            levels.sort_by(f64::total_cmp);
            levels.dedup_by(|a, b| *a - *b < margin);
            if levels.len() > MOST_BREAKS && equation.dim() > 1 {
                levels.clear();
            }
            [vec![bounds.min[axis]], levels, vec![bounds.max[axis]]].concat()
        });
        Self {
            equation,
            geometry: equation.parts().iter().flat_map(lengths::of_geometry).collect(),
            robin: equation.parts().iter().flat_map(robin::scales).collect(),
            breaks,
        }
    }

    /// The lengths on which eigenfunctions under a level vary. `None` if the coefficients have too many features.
    pub fn scales(&self, level: f64) -> Option<Vec<Scale>> {
        let parts = self.equation.parts().iter().map(|part| lengths::of_coefficients(part, level));
        Some(parts.chain([Some(self.robin.clone())]).collect::<Option<Vec<_>>>()?.concat())
    }

    /// A grid whose cells are `fineness` times those lengths. `None` if it would be too large.
    pub fn grid(&self, scales: &[Scale], fineness: f64) -> Result<Option<Grid>, Error> {
        let (dim, scales) = (self.equation.dim(), scales.iter().chain(&self.geometry).collect::<Vec<_>>());
        let (mut all, mut most) = ([(); 3].map(|()| vec![-0.5, 0.5]), MOST_CELLS[dim - 1]);
        for (axis, own) in all[..dim].iter_mut().enumerate() {
            let Some(edges) = edges::edges(&scales, axis, &self.breaks[axis], fineness, most) else {
                return Ok(None);
            };
            (most, *own) = (most / edges.len(), edges);
        }
        Grid::new(self.equation, &all).map(Some)
    }

    /// Refines the grid until it has as many eigenvalues under the ceiling as the list, or keeps to more.
    /// No grid follows one that took `budget` operations.
    pub fn compare(&self, list: &List, mut budget: f64) -> Result<Comparison, Error> {
        let (level, found, gap) = (list.ceiling, list.values.len(), list.gap);
        let Some(scales) = self.scales(level) else { return Ok(Comparison::Undecided(None)) };
        let coarsest = COARSEST[self.equation.dim() - 1];
        // A poor list can have a gap that is negative or no number. It counts as none, or the grids would never grow.
        let mut fineness = (SQUARE_PER_GAP * gap.max(0.0)).sqrt().clamp(FINER * coarsest, coarsest);
        let (mut counts, mut finest) = (Vec::new(), None);
        while let Some(grid) = self.grid(&scales, fineness)? {
            let (count, work) = grid.count(level);
            counts.push(count);
            if count == found {
                return Ok(Comparison::Agrees);
            }
            // A narrow gap needs fine grids before their counts mean anything.
            let is_resolved = fineness * fineness < gap;
            if is_resolved
                && counts.len() >= SETTLED
                && counts[counts.len() - SETTLED..].iter().all(|own| *own == count)
            {
                if count > found {
                    return Ok(Comparison::Differs(count));
                }
                // Fewer are no sign of one that was skipped: this grid's eigenvalues are too high.
                budget = 0.0;
            }
            finest = Some(grid);
            // The work grows like this power of the cells along an axis.
            let needed = work
                * (fineness * fineness / (SQUARE_PER_GAP * gap))
                    .powf([0.5, 1.5, 3.0][self.equation.dim() - 1]);
            let is_hopeless =
                needed > HOPELESS * budget && finest.as_ref().is_some_and(|grid| list.is_consistent(grid));
            if work > budget || is_hopeless || time_is_up() {
                break;
            }
            fineness *= FINER;
        }
        Ok(if finest.is_some_and(|grid| list.is_consistent(&grid)) {
            Comparison::Consistent
        } else {
            Comparison::Undecided(counts.pop())
        })
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use rflab_problem::geometry::{Domain, Shape};
    use rflab_problem::{Condition, Diffusion, Field, Problem};

    use super::*;

    fn ball(dim: usize) -> Problem {
        let domain = Domain::of(Shape::Ball { center: vec![0.0; dim], radius: 1.0 }).unwrap();
        Problem::new(domain).with_boundary(Condition::dirichlet(0.0))
    }

    /// Each problem has eigenvalues in closed form or from the zeros of Bessel functions, with their places in the list.
    #[test]
    fn the_count_steps_at_the_eigenvalues() {
        let well = Field::new(|[x, ..]| -2e12 / (1e6 * (x - 0.3)).cosh().powi(2))
            .with_enclosure(|[x, ..], _| ((x - 0.3) * 1e6).cosh().powf(-2.0) * -2e12);
        // An ellipse, with the diffusion that makes it a disc.
        let sheared =
            Shape::Curve(rflab_problem::geometry::Curve::new(|t| [t.cos() + t.sin(), t.sin()]).unwrap());
        let matrix =
            Diffusion::matrix(vec![vec![2.0.into(), 1.0.into()], vec![1.0.into(), 1.0.into()]], Vec::new());
        let sheared = Problem::new(Domain::of(sheared).unwrap()).with_diffusion(matrix);
        let cases = [
            (ball(1).with_advection([10.0]), 25.0 + PI * PI, [1, 2], 0.05, 1e-2),
            (ball(1).with_reaction(well), -1e12, [0, 1], 0.05, 1e-3),
            (ball(1).with_boundary(Condition::robin(-30.0, 0.0)), -900.0, [0, 2], 0.05, 1e-2),
            (ball(1).with_mass(4.0), PI * PI / 4.0, [1, 2], 0.05, 1e-3),
            (ball(2), 26.374_616, [3, 5], 0.25, 1e-2),
            (ball(2).with_boundary(Condition::neumann(0.0)), 9.328_363, [3, 5], 0.08, 4e-2),
            (sheared.with_boundary(Condition::dirichlet(0.0)), 14.681_971, [1, 3], 0.1, 1e-2),
            (ball(3), 20.190_729, [1, 4], 0.5, 3e-2),
        ];
        for (problem, value, counts, fineness, error) in cases {
            let equation = Equation::of_eigenfunctions(&problem).unwrap();
            let counter = Counter::new(&equation, &[]);
            let grid = counter.grid(&counter.scales(value).unwrap(), fineness).unwrap().unwrap();
            assert_eq!(
                [-error, error].map(|error| grid.count(value + error * f64::abs(value)).0),
                counts,
                "{value}"
            );
        }
    }

    #[test]
    fn a_list_that_lacks_an_eigenvalue_does_not_pass() {
        let equation = Equation::of_eigenfunctions(&ball(2)).unwrap();
        let compare = |values: &[f64], budget: f64| {
            Counter::new(&equation, &[])
                .compare(&List { values, ceiling: 20.0, gap: 0.5, slack: 2.0 }, budget)
                .unwrap()
        };
        assert_eq!(compare(&[5.78, 14.68, 14.68], 1e9), Comparison::Agrees);
        assert_eq!(compare(&[5.78, 14.68], 1e9), Comparison::Differs(3));
        assert_eq!(compare(&[14.68, 14.68], 0.0), Comparison::Undecided(Some(3)));
    }

    #[test]
    fn a_list_without_a_gap_is_still_counted() {
        let equation = Equation::of_eigenfunctions(&ball(1)).unwrap();
        for gap in [-1.0, f64::NAN] {
            let list = List { values: &[2.47, 9.87], ceiling: 15.0, gap, slack: 1.0 };
            assert_eq!(Counter::new(&equation, &[]).compare(&list, 1e9).unwrap(), Comparison::Agrees);
        }
    }
}
