//! Cuts towards the points where materials meet.

use super::Refiner;
use crate::region::{Cut, Region};

/// A patch with a junction is cut if it is this many times longer than wide, in the coordinates in which its diffusion is
/// isotropic, or than the distance out to which the singular functions hold. Set on NIST's battery, which otherwise takes a level
/// for each halving. A smaller ratio cuts patches that would do.
const ELONGATED: f64 = 6.0;
/// The cut keeps this fraction of the patch on the junction's side.
const GRADING: f64 = 0.3;

impl Refiner<'_> {
    /// A cut across a long patch that has a junction.
    pub(super) fn junction_cut(self, region: &Region) -> Option<Cut> {
        let (bounds, corners) = (region.bounds, &self.setup.survey.corners);
        corners.iter().filter(|own| own.exponents.is_some() && region.gap(own.at) == 0.0).find_map(|corner| {
            let lengths = [0, 1].map(|axis| corner.map[axis].norm() * bounds.half_widths()[axis]);
            let excess = [0, 1].map(|axis| {
                let beyond = 2.0 * bounds.half_widths()[axis] / corner.reach[axis];
                (lengths[axis] / lengths[1 - axis]).max(beyond)
            });
            let axis = usize::from(excess[1] > excess[0]);
            let place = (corner.at[axis] - bounds.min[axis]) / (bounds.max[axis] - bounds.min[axis]);
            let fraction = if place < 0.5 { place + GRADING } else { place - GRADING };
            let cut = Cut { axis, level: bounds.at([fraction; 3])[axis] };
            let is_clear = || {
                let turns = region.turning_levels(self.setup.equation, axis);
                turns
                    .iter()
                    .all(|turn| (turn - cut.level).abs() > GRADING * GRADING * bounds.half_widths()[axis])
            };
            (excess[axis] > ELONGATED)
                .then(|| if is_clear() { cut } else { self.middle_cut(region, Some(axis)) })
        })
    }
}
