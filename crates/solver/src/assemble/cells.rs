//! The points that a check adds in the cells of the cover, where the patch's own are too sparse.
//!
//! A residual ρ in a cell moves u about as much as the constant residual ρ·influence on the whole patch. Rows are
//! summed in squares, so each of K cells gets the root fraction √K·influence, or that of its volume if that is
//! less. By Cauchy's inequality either bounds the sum. The first stays finite at a singular place.
//!
//! That constant stands for the cell as seen from afar. Near a Dirichlet boundary, or in a thin domain, it moves u
//! little, and yet u peaks at the cell itself. So each cell also has its potential.

use std::f64::consts::FRAC_2_PI;

use rflab_problem::cover::{Cell, Chart, chebyshev_grid};
use rflab_problem::geometry::{BoundaryPoint, Bounds, Point, distance};

use super::collocation::{Draw, Inner};
use super::rows::Scales;
use crate::equation::Equation;
use crate::region::{Facet, Region};
use crate::survey::{image, overlap};

/// By dimension, the points along an axis of a cell. Eight see 62% of the worst needle, and six a third.
const POINTS: [usize; 3] = [8, 8, 6];
/// The points along an axis on which the cell has nothing narrow.
const FEW_POINTS: usize = 3;
/// A cell with this many of the patch's own points along an axis needs no more there.
const ENOUGH_POINTS: f64 = 5.0;
/// Past about this many points in one patch, cells get fewer. A curved front can have thousands of cells,
/// which all show the same.
const MOST_POINTS: f64 = 4e4;
/// The peak of a Green's function over its mean on a patch is 2, apart from its singularity. Chebyshev points may
/// understate the mean of a needle by as much again.
const GREEN_PEAK: f64 = 4.0;
/// A point keeps from a jump of the Dirichlet values by this fraction of the patch. Nearer to it, rounding
/// changes the angle at which the point is seen.
pub const OFF_JUMP: f64 = 1e-3;

/// The distance to the region's Dirichlet boundary, from about the farthest point of a box.
pub fn dirichlet_distance(equation: &Equation, region: &Region, cell: &Bounds) -> f64 {
    let equation = equation.on(region.subdomain);
    let facets = || region.facets.iter().filter(|facet| equation.is_dirichlet(facet.piece));
    let from = |x: Point| {
        facets().map(|facet| distance(facet.surface(equation).nearest(x).0, x)).fold(f64::INFINITY, f64::min)
    };
    [cell.min, cell.center(), cell.max].into_iter().map(from).fold(0.0, f64::max)
}

/// What a point of a narrow feature stands for.
pub(super) struct Share {
    pub bounds: Bounds,
    pub dirichlet_distance: f64,
    /// Its fraction of that box, and of the patch.
    pub part: f64,
    pub volume: f64,
    /// The number of such points in the patch.
    pub count: usize,
}

impl Scales {
    /// The constant residual on the patch that moves u as much as the residual 1 in a box, whose far side is at
    /// this distance from a Dirichlet boundary. The Green's function falls to zero there.
    pub fn influence(&self, cell: &Bounds, dirichlet_distance: f64) -> f64 {
        let half = cell.half_widths();
        let relative = |axis: usize| match self.inverse[axis] {
            0.0 => 1.0,
            inverse => (half[axis] * inverse.max(1.0 / self.decay)).min(1.0),
        };
        let mut widths = [0, 1, 2].map(relative);
        widths.sort_by(f64::total_cmp);
        let thickness = (0..3).map(|i| self.ranges[i] / self.inverse[i]).fold(f64::INFINITY, f64::min);
        let proximity = (2.0 * dirichlet_distance / thickness.min(self.decay)).min(1.0);
        // In the plane the Green's function has a logarithmic peak.
        GREEN_PEAK * widths[0] * widths[1] * (1.0 - widths[1].max(f64::MIN_POSITIVE).ln()) * proximity
    }

    /// How far the residual 1 in such a box raises u there, by the free Green's function: its mass times
    /// log(reach/width)/2πa. The reach ends at the boundary, at the decay length and at the patch's nearest sides.
    pub fn potential(&self, cell: &Bounds, dirichlet_distance: f64) -> f64 {
        // On a line the Green's function has no peak.
        if self.inverse[1] == 0.0 {
            return 0.0;
        }
        let least_half_width = self.inverse.into_iter().fold(0.0, f64::max).recip();
        let reach = (2.0 * least_half_width.min(dirichlet_distance)).min(self.decay);
        let half = cell.half_widths();
        let mut widths =
            [0, 1, 2].map(|axis| if self.inverse[axis] > 0.0 { half[axis].min(reach) } else { reach });
        widths.sort_by(f64::total_cmp);
        // In space the logarithm ends at the box's own length.
        let spread = (widths[2] / widths[1].max(f64::MIN_POSITIVE)).clamp(1.0, f64::MAX);
        FRAC_2_PI * widths[0] * widths[1] * (1.0 + spread.ln()) / self.diffusion
    }

    /// The point, weighted by its influence or by its volume, whichever is less.
    pub(super) fn point(&self, x: Point, reach: f64, share: Share) -> Inner {
        let Share { bounds, dirichlet_distance, part, volume, count } = share;
        let influence = part * self.influence(&bounds, dirichlet_distance);
        let by_influence = (count as f64).sqrt() * influence;
        if by_influence < volume.sqrt() {
            let potential = part * self.potential(&bounds, dirichlet_distance);
            Inner { x, root_fraction: by_influence, reach, influence, potential }
        } else {
            Inner { x, root_fraction: volume.sqrt(), reach, influence: 0.0, potential: 0.0 }
        }
    }
}

impl Draw<'_> {
    /// Points in the cells, beside `own` points of the patch.
    pub(super) fn cell_points(&self, own: usize) -> Vec<Inner> {
        let (equation, region, dim) = (self.setup.equation, self.region, self.setup.equation.dim());
        let (half, density) = (region.bounds.half_widths(), (own as f64).powf(1.0 / dim as f64));
        let sparse = |cell: &Cell| {
            let is_sparse: [bool; 3] = std::array::from_fn(|axis| {
                cell.axes[axis] && density * cell.bounds.half_widths()[axis] < ENOUGH_POINTS * half[axis]
            });
            Some((overlap(&cell.bounds, &region.bounds)?, is_sparse)).filter(|_| is_sparse.contains(&true))
        };
        let cells: Vec<_> = self.setup.survey.cells.iter().filter_map(sparse).collect();
        let most =
            ((MOST_POINTS / cells.len() as f64).powf(1.0 / dim as f64) as usize).clamp(2, POINTS[dim - 1]);
        let mut points = Vec::new();
        for (bounds, is_sparse) in &cells {
            let count = |axis: usize| match (axis < dim, is_sparse[axis]) {
                (false, _) => 1,
                (true, false) => FEW_POINTS.min(most),
                (true, true) => most,
            };
            let (counts, gap) = ([0, 1, 2].map(count), dirichlet_distance(equation, region, bounds));
            let volume: f64 = (0..dim).map(|axis| bounds.half_widths()[axis] / half[axis]).product();
            let count = counts.iter().product::<usize>();
            let part = 1.0 / count as f64;
            let share = Share {
                bounds: *bounds,
                dirichlet_distance: gap,
                part,
                volume: part * volume,
                count: cells.len() * count,
            };
            // The bump that a residual raises is as wide as the cell, and on a strip it spreads to either side.
            let mut widths = bounds.half_widths().map(|half| if half > 0.0 { half } else { f64::INFINITY });
            widths.sort_by(f64::total_cmp);
            let reach = (widths[0] * widths[1].min(self.scales.decay).min(gap)).sqrt();
            let inside = chebyshev_grid(*bounds, counts).filter(|&x| region.holds(equation, x));
            let central = self.scales.point(bounds.center(), reach, share);
            points.extend(inside.map(|x| Inner { x, ..central }));
        }
        points
    }

    /// Points in the cells of a facet, beside `own` points of it. Each has the root fraction that a flux there gets.
    pub(super) fn boundary_cell_points(&self, facet: &Facet, own: usize) -> Vec<(BoundaryPoint, f64)> {
        let (equation, survey, piece) = (self.setup.equation, self.setup.survey, facet.piece);
        let (chart, dim) = (Chart::Boundary(facet.surface(equation)), equation.dim());
        let (whole, [low, high]) = (chart.bounds().half_widths(), facet.span);
        let extent = if dim == 2 { [(high - low) / 2.0, 0.0, 0.0] } else { whole };
        let density = (own as f64).powf(1.0 / (dim - 1).max(1) as f64);
        let is_sparse = |cell: &&Cell| {
            (0..3).any(|axis| density * cell.bounds.half_widths()[axis] < ENOUGH_POINTS * extent[axis])
                && image(&chart, &cell.bounds).gap(&self.region.bounds) <= self.region.bounds.radius()
        };
        let cells: Vec<_> = survey.boundary_cells[piece].iter().filter(is_sparse).collect();
        let is_own =
            |s: &Point| if dim > 2 { chart.holds(*s) } else { (s[0] - low).rem_euclid(1.0) < high - low };
        let off_jump = (equation.rounding / survey.negligible).min(OFF_JUMP * self.region.bounds.radius());
        let mut points = Vec::new();
        for Cell { bounds, .. } in &cells {
            let counts = whole.map(|half| if half > 0.0 { POINTS[dim - 1] } else { 1 });
            let fractions = (0..3)
                .filter(|&axis| whole[axis] > 0.0)
                .map(|axis| bounds.half_widths()[axis] / extent[axis]);
            let (area, least) =
                fractions.fold((1.0, 1.0), |(area, least): (f64, f64), own| (area * own, least.min(own)));
            let by_influence = (cells.len() as f64).sqrt() * GREEN_PEAK * least * (1.0 - least.ln());
            let root_fraction =
                area.sqrt().min(by_influence) / (counts.iter().product::<usize>() as f64).sqrt();
            for (x, normal) in chebyshev_grid(*bounds, counts).filter(is_own).map(|s| chart.at(s)) {
                if !survey.corners.iter().any(|corner| corner.jumps && distance(corner.at, x) < off_jump) {
                    points.push((BoundaryPoint { piece, x, normal }, root_fraction));
                }
            }
        }
        points
    }
}
