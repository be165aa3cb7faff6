//! Layers that the operator makes, although its data have nothing narrow: where a flow converges, and where the
//! diffusion vanishes at an end.
//!
//! Until a patch is as thin as such a layer, least squares spreads its jump over the whole domain, and no residual shows
//! the place. So the layer gets cells beforehand, as a feature of the data does.

use rflab_core::chebyshev;
use rflab_problem::cover::Cell;
use rflab_problem::geometry::{Bounds, Point, along, distance};
use rflab_problem::{Datum, Field};

use super::{Doubt, Survey};
use crate::equation::Equation;
use crate::region::Cut;

/// The points in each cell of the cover at which the flow's direction is taken. They are as many as a check has.
const POINTS: usize = 8;
/// The layer at a turning point falls off like exp(−Pe), where Pe = ∫ |b|/a.
/// These are the Péclet numbers at which the layer's cells end. One patch resolves the first, and at the second the layer is under
/// rounding.
const PECLET: [f64; 2] = [6.0, 36.0];
/// A layer gets cells if the domain is this many times wider. With more, the residuals spread as above; with less, mild
/// flows lose the single patch.
const NARROW: f64 = 4.0;
/// The ratio of the steps by which Pe is summed. A larger one overshoots the layer's width.
const GROWTH: f64 = 1.2;
/// Enough halvings to bring any interval down to rounding.
const HALVINGS: usize = 60;

/// A rough cell belongs to an outflow layer if it is wider than the layer and ends within this many of its widths. The cover's
/// cells reach far beyond what they hold. With less, the patches before the layer close in on it for nothing.
const OUTFLOW_WIDTHS: f64 = 250.0;

impl Survey {
    /// In the plane, refinement cuts the layer off where a flow leaves through a flat side, and grades it. Cuts towards the
    /// cells of the data in it would only halve all that lies before it.
    pub(super) fn leave_features_to_outflow_layers(&mut self, equation: &Equation) {
        let is_in_layer = |bounds: &Bounds, axis: usize| {
            let (center, half) = (bounds.center(), bounds.half_widths()[axis]);
            let Ok(row) = equation.operator(center) else { return false };
            let rate = row.gradient[axis] / -row.hessian[axis][axis];
            let mut exits =
                equation.domain.chords(axis, center).into_iter().map(|own| own[usize::from(rate > 0.0)]);
            let is_near = |&level: &f64| {
                (0.0..OUTFLOW_WIDTHS - half * rate.abs()).contains(&((level - center[axis]) * rate))
            };
            let is_thin = rate.abs() * equation.radius() > OUTFLOW_WIDTHS && half * rate.abs() > 1.0;
            is_thin
                && exits.find(is_near).is_some_and(|level| {
                    let exit = equation
                        .domain
                        .nearest(std::array::from_fn(|i| if i == axis { level } else { center[i] }));
                    exit.normal[axis].abs() == 1.0 && equation.is_dirichlet(exit.piece)
                })
        };
        if equation.dim() == 2 && !equation.problem.advection.iter().all(Field::is_zero) {
            for (cell, axis) in (0..self.features.len()).flat_map(|cell| [(cell, 0), (cell, 1)]) {
                let Cell { bounds, is_rough, .. } = &mut self.features[cell];
                if is_rough[axis] && is_in_layer(bounds, axis) {
                    (is_rough[axis], self.has_outflow_layers) = (false, true);
                }
            }
            self.features.retain(|cell| cell.is_rough.contains(&true));
        }
    }
}

/// The ratio of the cells towards an end at which the diffusion vanishes. With less, they need higher degrees.
const GRADING: f64 = 0.2;

/// On a line, cells towards each end at which the diffusion vanishes and yet passes a flux, as √x does. They go on until the
/// resistance that is left is negligible.
pub(super) fn at_degenerate_ends(equation: &Equation, survey: &Survey) -> Vec<Cell> {
    let (whole, axes) = (equation.domain.bounds(), [true, false, false]);
    let towards = |&Doubt { bounds, .. }: &Doubt| {
        let (end, thinnest) = (equation.domain.nearest(bounds.center()), bounds.radius() / GRADING.powi(5));
        let at = move |depth: f64| along(end.x, -depth, end.normal);
        let matters = move |depth: &f64| {
            let diffusion = equation.problem.diffusion.at(equation.global(at(*depth)), 1)[0][0];
            *depth > thinnest
                && depth / diffusion > survey.negligible * whole.radius() / survey.bulk_diffusion
        };
        let is_open = !equation.is_axis[end.piece] && distance(end.x, bounds.center()) < thinnest;
        let depths =
            std::iter::successors(is_open.then_some(GRADING * whole.radius()), |own| Some(GRADING * own));
        let cell = move |depth| Cell {
            bounds: Bounds::around([at(depth), at(GRADING * depth)]),
            axes,
            is_rough: axes,
        };
        depths.take_while(matters).map(cell)
    };
    let vanishes =
        |doubt: &&Doubt| equation.dim() == 1 && doubt.datum == Datum::Diffusion && doubt.growth.is_some();
    survey.doubts.iter().filter(vanishes).flat_map(towards).collect()
}

/// The turning points across each axis, where the flow along it depends on no other coordinate, and their layers' cells.
pub(super) fn at_turning_points(equation: &Equation, cells: &[Cell]) -> (Vec<Cut>, Vec<Cell>) {
    let whole = equation.problem.domain.bounds().coordinates();
    let is_layered = |&axis: &usize| {
        let field = &equation.problem.advection[axis];
        let only = [0, 1, 2].map(|i| i == axis);
        field.constant().is_none()
            && (equation.dim() == 1
                || field.enclose(whole, [0.0.into(); 3]).is_some_and(|own| own.0.axes() == only))
    };
    let (mut turns, mut layers) = (Vec::new(), Vec::new());
    for axis in (0..equation.dim()).filter(is_layered) {
        for (level, own) in (Line { equation, axis }).layers(cells) {
            turns.push(Cut { axis, level });
            layers.extend(own);
        }
    }
    turns.dedup();
    (turns, layers)
}

/// A line along an axis, through the middle of the domain.
struct Line<'a> {
    equation: &'a Equation,
    axis: usize,
}

impl Line<'_> {
    fn moved(&self, mut x: Point, level: f64) -> Point {
        x[self.axis] = level;
        x
    }

    /// b/a.
    fn rate(&self, level: f64) -> f64 {
        let Self { equation, axis } = *self;
        let x = equation.global(self.moved(equation.domain.bounds().center(), level));
        equation.problem.advection[axis].at(x) / equation.problem.diffusion.at(x, equation.dim())[axis][axis]
    }

    /// Each side of each turning point that has a narrow layer.
    fn layers(&self, cells: &[Cell]) -> Vec<(f64, [Cell; 2])> {
        let (axis, whole) = (self.axis, self.equation.domain.bounds());
        let grid = |bounds: Bounds| chebyshev::zeros(POINTS).map(move |own| bounds.at([own; 3])[axis]);
        let mut levels: Vec<_> = cells.iter().map(|cell| cell.bounds).chain([whole]).flat_map(grid).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let is_forward: Vec<_> = levels.iter().map(|&level| self.rate(level) > 0.0).collect();
        let converges = |&k: &usize| is_forward[k - 1] && !is_forward[k];
        let mut sides: Vec<_> = (1..levels.len())
            .filter(converges)
            .map(|k| self.turning_point(levels[k - 1], levels[k]))
            .flat_map(|level| [(level, -1.0), (level, 1.0)])
            .collect();
        // An end is a turning point if the flow comes to rest there. Other outflow layers show in the operator at the boundary.
        let ends = [(whole.min[axis], 1.0), (whole.max[axis], -1.0)];
        sides.extend(ends.into_iter().filter(|&(level, side)| {
            self.widths(level, side).is_some_and(|[width, _]| self.rate(level).abs() * width < 1.0)
        }));
        let cells = |(level, side): (f64, f64)| {
            let [inner, outer] = self.widths(level, side)?.map(|width| level + side * width);
            let cells = [[level, inner], [inner, outer]].map(|[from, to]| {
                let axes = [0, 1, 2].map(|i| i == axis);
                let bounds = Bounds::around([self.moved(whole.min, from), self.moved(whole.max, to)]);
                Cell { bounds, axes, is_rough: axes }
            });
            Some((level, cells))
        };
        sides.into_iter().filter_map(cells).collect()
    }

    fn turning_point(&self, mut low: f64, mut high: f64) -> f64 {
        for _ in 0..HALVINGS {
            let middle = (low + high) / 2.0;
            *(if self.rate(middle) > 0.0 { &mut low } else { &mut high }) = middle;
        }
        high
    }

    /// The distances to one side at which the flow towards a level has each Péclet number, if the layer is narrow.
    fn widths(&self, level: f64, side: f64) -> Option<[f64; 2]> {
        let (mut width, mut peclet) = (self.equation.rounding, 0.0);
        let mut reach = |wanted: f64| {
            while peclet < wanted {
                let rate = -side * self.rate(level + side * width);
                (width, peclet) = (GROWTH * width, peclet + rate * (GROWTH - 1.0) * width);
                if NARROW * width > self.equation.domain.bounds().half_widths()[self.axis] {
                    return None;
                }
            }
            peclet.is_finite().then_some(width)
        };
        Some([reach(PECLET[0])?, reach(PECLET[1])?])
    }
}
