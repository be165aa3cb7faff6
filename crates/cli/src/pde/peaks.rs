//! Extremes that a picture's grid would miss.
//!
//! The solver's patches are small where the solution is sharp. Each small patch gets a grid of its
//! own, and a pattern search then climbs from the best node.

use rflab_pde::geometry::points::Grid;
use rflab_pde::geometry::{Bounds, Domain, Point, distance};
use rflab_pde::solver::Outside;

use super::picture::Values;

/// The nodes along each axis of a patch's grid, in one, two and three dimensions.
const PATCH_NODES: [usize; 3] = [101, 13, 7];
/// The most steps of a search. About half of them halve its stride.
const STEPS: usize = 60;

pub type Functions<'a> = &'a dyn Fn(&[Point]) -> Values;

/// Some functions at the nodes of a grid, and of finer grids on the small patches.
pub struct Samples<'a> {
    domain: &'a Domain,
    functions: Functions<'a>,
    grid: Grid,
    /// The grid's nodes in the domain come first.
    pub points: Vec<Point>,
    /// The spacing of the nodes about each point.
    spacings: Vec<Point>,
    pub values: Vec<Vec<f64>>,
}

fn spacing(grid: Grid) -> Point {
    std::array::from_fn(|axis| 2.0 * grid.bounds.half_widths()[axis] / (grid.counts[axis].max(2) - 1) as f64)
}

impl<'a> Samples<'a> {
    /// `centres` are those of the patches.
    pub fn new(
        domain: &'a Domain,
        functions: Functions<'a>,
        grid: Grid,
        centres: &[Point],
    ) -> Result<Self, Outside> {
        let nodes = PATCH_NODES[domain.dim() - 1];
        let coarse = spacing(grid).into_iter().fold(0.0, f64::max);
        let patch = |&centre: &Point| {
            let others = centres.iter().map(|&other| distance(centre, other)).filter(|gap| *gap > 0.0);
            let reach = others.fold(f64::INFINITY, f64::min);
            let is_cut = distance(centre, grid.bounds.clamp(centre)) < reach;
            (is_cut && 2.0 * reach < coarse * nodes as f64).then(|| around(grid, centre, [reach; 3], nodes))
        };
        let grids = std::iter::once(grid).chain(centres.iter().filter_map(patch));
        let (points, spacings): (Vec<_>, _) = grids
            .flat_map(|grid| grid.points_in(domain).into_iter().map(move |x| (x, spacing(grid))))
            .unzip();
        Ok(Self { domain, functions, grid, values: functions(&points)?, points, spacings })
    }

    /// The place and the value of a function's minimum, and of its maximum.
    pub fn extremes(&self, function: usize) -> Result<Vec<(Point, f64)>, Outside> {
        let values = &self.values[function];
        let start = |sign: f64| {
            let highest =
                (0..values.len()).max_by(|&a, &b| (sign * values[a]).total_cmp(&(sign * values[b])));
            highest.map(|start| (sign, start))
        };
        let climb = |(sign, start): (f64, usize)| {
            let (mut best, mut stride) = ((self.points[start], values[start]), self.spacings[start]);
            for _ in 0..STEPS {
                let near = self.near(function, best.0, stride)?;
                match near.into_iter().max_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1))) {
                    Some(higher) if sign * higher.1 > sign * best.1 => best = higher,
                    _ => stride = stride.map(|side| side / 2.0),
                }
            }
            Ok(best)
        };
        [-1.0, 1.0].into_iter().filter_map(start).map(climb).collect()
    }

    /// The least change in a function from an extreme to the points one step of the grid away.
    pub fn prominence(&self, function: usize, (x, value): (Point, f64)) -> Result<f64, Outside> {
        let step = spacing(self.grid);
        let shortest = step.into_iter().filter(|side| *side > 0.0).fold(f64::INFINITY, f64::min);
        let ring =
            self.near(function, x, step)?.into_iter().filter(|(y, _)| distance(x, *y) > shortest / 2.0);
        Ok(ring.map(|(_, other)| (other - value).abs()).reduce(f64::min).unwrap_or(0.0))
    }

    /// A function at x and its neighbours in the domain.
    fn near(&self, function: usize, x: Point, stride: Point) -> Result<Vec<(Point, f64)>, Outside> {
        let points = around(self.grid, x, stride, 3).points_in(self.domain);
        let values = (self.functions)(&points)?.swap_remove(function);
        Ok(points.into_iter().zip(values).collect())
    }
}

/// A small grid about a point, inside a larger one and along the same axes.
fn around(grid: Grid, centre: Point, reach: Point, nodes: usize) -> Grid {
    let corner = |sign: f64| grid.bounds.clamp(std::array::from_fn(|axis| centre[axis] + sign * reach[axis]));
    Grid {
        bounds: Bounds::around([corner(-1.0), corner(1.0)]),
        counts: grid.counts.map(|count| count.min(nodes)),
    }
}
