//! Where to split a region.

use rflab_problem::cover::Cell;
use rflab_problem::geometry::{Point, difference, distance, dot};

use super::Refiner;
use super::layers::Layer;
use crate::assemble::Setup;
use crate::equation::{Class, Equation};
use crate::region::{Cut, Region};
use crate::space::{LaurentSeries, branch_cut};
use crate::survey::{Peak, narrower};

/// The least half-width that is split, in rounding units. In a thinner patch, points would coincide.
const THINNEST: f64 = 1e3;
/// A plane within this many rounding units of a side of the bounds is that side.
const AT_SIDE: f64 = 64.0;
/// A facet that ends within this many rounding units of a corner ends at it.
const AT_CORNER: f64 = 16.0;
/// A corner within this many radii of a patch needs its functions there. With less, a branch cut may pass through a
/// patch that needs them; with more, patches are split for nothing.
const NEAR_CORNER: f64 = 0.05;
/// A patch with more corners than this is split before it is tried. With more, one matrix takes seconds; with fewer,
/// polygons lose the single patch.
const MOST_CORNERS: usize = 60;
/// Corners nearer than this many radii form a small feature. A leak of flux there would show in the residuals of all
/// patches alike, and not lead refinement to it. With more, ordinary polygons are split at once.
const SMALL_FEATURE: f64 = 1.0 / 16.0;
/// A concave boundary that turns by more than this angle has a singularity too near for waves. With less, each hole
/// gets more patches than it needs.
const MOST_CONCAVE_TURN: f64 = 1.0;
/// The ratio of the patches towards a singular place. Gui and Babuška (Numer. Math. 49, 1986) show that about this is best.
const GRADING: f64 = 0.17;
/// Cuts are tried at up to this many steps of this many half-widths from the middle. Farther cuts shrink a patch too
/// little, and fewer may all meet a corner.
const OFFSETS: (i32, f64) = (4, 0.1);
/// A cut this many half-widths from any corner or turn leaves no sliver, so more is no better. With less, the neighbour
/// of a corner or a peak converges slowly.
const AMPLE_CLEARANCE: f64 = 0.35;
/// The score of a cut falls by this factor for each peak that it crosses, whose functions are then lost.
const THROUGH_PEAK: f64 = 0.01;
/// A cut through a gap in the region needs only this clearance.
const LEAST_CLEARANCE: f64 = 1e-9;

impl Refiner<'_> {
    pub(super) fn can_split(self, region: &Region) -> bool {
        let equation = self.setup.equation;
        equation.dim() < 3
            && region.thickness(equation.dim()) > THINNEST * equation.rounding_in(&region.bounds)
    }

    /// A cut without which the space would be wrong: where data break, or between two intervals.
    pub(super) fn needed_cut(self, region: &Region) -> Option<Cut> {
        let (Setup { equation, survey, .. }, bounds) = (self.setup, region.bounds);
        let holes = equation.domain.parts()[1..].iter().filter(|_| equation.dim() == 1);
        let gaps = holes.map(|hole| Cut { axis: 0, level: hole.shape.bounds().center()[0] });
        let offset = |&Cut { axis, level }: &Cut| {
            ((level - bounds.center()[axis]).abs() + AT_SIDE * equation.rounding) / bounds.half_widths()[axis]
        };
        let planes = survey
            .planes
            .iter()
            .copied()
            .chain(gaps)
            .chain(equation.tails.iter().map(|&(axis, level)| Cut { axis, level }))
            .filter(|plane| offset(plane) < 1.0);
        planes.min_by(|a, b| offset(a).total_cmp(&offset(b))).or_else(|| {
            let ends =
                region.facets.iter().filter_map(|facet| Some(facet.path(equation)?.at(facet.span[0]).0));
            let is_own =
                |tip: Point| ends.clone().any(|end| distance(end, tip) <= AT_CORNER * equation.rounding);
            let near =
                survey.corners.iter().filter(|corner| region.gap(corner.at) <= NEAR_CORNER * bounds.radius());
            let is_blocked = near
                .clone()
                .any(|corner| is_own(corner.at) && branch_cut(equation, region, corner).is_none());
            (is_blocked || near.count() > MOST_CORNERS)
                .then(|| self.middle_cut(region, None))
                .or_else(|| self.junction_cut(region))
        })
    }

    /// A cut towards a feature of the data that is more than this many times narrower than the region.
    pub(super) fn feature_cut(self, region: &Region, ratio: f64) -> Option<Cut> {
        let (equation, bounds) = (self.setup.equation, region.bounds);
        let held: Vec<_> = self.setup.survey.peaks_of(region, equation.dim()).collect();
        let features = narrower(&self.setup.survey.features, bounds, ratio)
            .filter(|(cell, _)| !held.iter().any(|peak| peak.explains_cell(cell)));
        let fraction =
            |(cell, axis): &(&Cell, usize)| cell.bounds.half_widths()[*axis] / bounds.half_widths()[*axis];
        if equation.dim() > 1 {
            let is_loose =
                |peak: &Peak| peak.is_round && peak.fits_in(region, 2) && !peak.is_held_by(region, 2);
            if self.setup.survey.peaks.iter().any(is_loose) {
                return Some(self.middle_cut(region, None));
            }
            let within = features.min_by(|a, b| fraction(a).total_cmp(&fraction(b))).map(|own| own.1);
            let axis = within.or_else(|| self.axis_beside_feature(region, ratio))?;
            return Some(self.middle_cut(region, Some(axis)));
        }
        // On a line patches of any two sizes may meet, so what lies between the features stays whole.
        let offset = |level: &f64| (level - bounds.center()[0]).abs();
        let ends = features.flat_map(|(cell, _)| [cell.bounds.min[0], cell.bounds.max[0]]);
        let level = ends.min_by(|a, b| offset(a).total_cmp(&offset(b)))?;
        let least = bounds.half_widths()[0] - THINNEST * equation.rounding_in(&bounds);
        Some(Cut { axis: 0, level: if offset(&level) < least { level } else { bounds.center()[0] } })
    }

    /// The axis along which a region is this many times longer than its distance from a narrow spot of the data, for whose
    /// field it has no functions. It could not follow that field, and its small neighbours would get the blame.
    /// Lengths count for more along an axis of weak diffusion.
    fn axis_beside_feature(self, region: &Region, ratio: f64) -> Option<usize> {
        let (Setup { equation, survey, .. }, bounds) = (self.setup, region.bounds);
        let a = equation.problem.diffusion.at(equation.global(bounds.center()), 2);
        let scaled = |lengths: Point| [0, 1].map(|axis| lengths[axis].abs() / a[axis][axis].sqrt());
        let half = scaled(bounds.half_widths());
        let axis = usize::from(half[1] > half[0]);
        let is_near = |cell: &&Cell| {
            let center = cell.bounds.center();
            let ([x, y], own) =
                (scaled(difference(bounds.clamp(center), center)), scaled(cell.bounds.half_widths()));
            cell.axes[0] && cell.axes[1] && half[axis] > ratio * (x.hypot(y) + own[0].max(own[1]))
        };
        let mut near = survey.features.iter().filter(is_near);
        near.any(|cell| !survey.peaks.iter().any(|peak| peak.explains_cell(cell))).then_some(axis)
    }

    /// A cut near a side of the region at which the source is unbounded.
    pub(super) fn graded_cut(self, region: &Region) -> Option<Cut> {
        let Cut { axis, level } =
            self.setup.survey.singular_planes(self.setup.equation, region.bounds).next()?;
        let fraction = if level < region.bounds.center()[axis] { GRADING } else { 1.0 - GRADING };
        Some(Cut { axis, level: region.bounds.at([fraction; 3])[axis] })
    }

    /// A cut that the solution is likely to need: off a boundary layer, at a small feature, or where the boundary bends far.
    pub(super) fn likely_cut(self, region: &Region, layer: Option<&Layer>) -> Option<Cut> {
        let (Setup { equation, survey, .. }, bounds) = (self.setup, region.bounds);
        if let Some(layer) = layer.filter(|own| own.needs_cut) {
            return Some(
                self.layer_cut(region, layer).unwrap_or_else(|| self.middle_cut(region, Some(layer.axis))),
            );
        }
        let tips: Vec<_> =
            survey.corners.iter().map(|corner| corner.at).filter(|&tip| region.gap(tip) == 0.0).collect();
        let is_close = |gap: f64| 0.0 < gap && gap < SMALL_FEATURE * bounds.radius();
        let is_needed = tips.iter().any(|&a| tips.iter().any(|&b| is_close(distance(a, b))))
            || equation.class != Class::Laplace && concave_turn(equation, region) > MOST_CONCAVE_TURN;
        is_needed.then(|| self.middle_cut(region, None))
    }

    /// A cut near the middle of this axis, or of the longest. It keeps away from peaks, from corners and from where the
    /// boundary turns back, which would leave slivers, and it follows a gap in the region if it can.
    pub(super) fn middle_cut(self, region: &Region, axis: Option<usize>) -> Cut {
        let (equation, center, half) =
            (self.setup.equation, region.bounds.center(), region.bounds.half_widths());
        // Length counts for more along an axis of weak diffusion.
        let a = equation.problem.diffusion.at(equation.global(center), equation.dim());
        let wanted = axis.unwrap_or(usize::from(half[1] * half[1] * a[0][0] > half[0] * half[0] * a[1][1]));
        let mut best = (f64::NEG_INFINITY, Cut { axis: wanted, level: center[wanted] });
        let peaks: Vec<_> = self.setup.survey.peaks.iter().filter(|peak| peak.fits_in(region, 2)).collect();
        if equation.dim() == 1 || region.facets.is_empty() && peaks.is_empty() {
            return best.1;
        }
        for axis in [wanted, 1 - wanted] {
            let (mut turns, (steps, length)) = (region.turning_levels(equation, axis), OFFSETS);
            turns.extend(peaks.iter().map(|peak| peak.center[axis]));
            turns.sort_by(f64::total_cmp);
            let between = turns.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0);
            for level in (-steps..=steps)
                .map(|step| center[axis] + length * f64::from(step) * half[axis])
                .chain(between.filter(|&level| region.is_cut_by(Cut { axis, level })))
            {
                let offset = (level - center[axis]).abs() / half[axis];
                let clearance = turns
                    .iter()
                    .map(|turn| (turn - level).abs() / half[axis])
                    .fold(AMPLE_CLEARANCE, f64::min);
                let spared = |peak: &&&Peak| (peak.center[axis] - level).abs() >= peak.extent();
                let clearance =
                    clearance * THROUGH_PEAK.powi((peaks.len() - peaks.iter().filter(spared).count()) as i32);
                let through = if axis == 0 { [level, 0.0, 0.0] } else { [0.0, level, 0.0] };
                // A cut through a gap makes no interface, so it beats any other.
                let score = match region.chords(equation, 1 - axis, through).is_empty() {
                    true if clearance > LEAST_CLEARANCE => 2.0 - offset,
                    _ if axis == wanted => clearance * (1.0 - offset),
                    _ => continue,
                };
                best = if score > best.0 { (score, Cut { axis, level }) } else { best };
            }
        }
        best.1
    }
}

/// The largest angle by which one facet turns away from the domain, apart from a hole that has its own series.
fn concave_turn(equation: &Equation, region: &Region) -> f64 {
    let turn = |knots: &[(f64, Point)]| {
        let (a, b) = (difference(knots[1].1, knots[0].1), difference(knots[2].1, knots[1].1));
        (a[1] * b[0] - a[0] * b[1]).atan2(dot(a, b)).max(0.0)
    };
    let hole = LaurentSeries::of(equation, region, 0).map(|own| own.piece);
    let outlines = region
        .facets
        .iter()
        .filter(|facet| Some(facet.piece) != hole)
        .filter_map(|facet| Some(facet.outline(facet.path(equation)?)));
    outlines.map(|outline| outline.windows(3).map(turn).sum::<f64>()).fold(0.0, f64::max)
}
