//! The stretches along which two patches meet, and the rows that join them.

use super::Patch;
use super::rows::Rows;
use crate::points::crowd_ends;
use crate::setting::Setting;
use rflab_problem::geometry::{Point, along};
use rflab_problem::{Error, Row};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Side {
    /// The ids of the patches below and above it.
    pub patches: [u64; 2],
    axis: usize,
    ends: [Point; 2],
    /// The number of points, each of which has two unknowns.
    pub points: usize,
}

impl Side {
    /// The sides between the patches below a plane and those above it.
    pub fn all_on(setting: &Setting, axis: usize, level: f64, halves: [Vec<&Patch>; 2]) -> Vec<Self> {
        let (other, slack) = (1 - axis, 4.0 * setting.grain);
        let at = |level: f64, along: f64| if axis == 0 { [level, along, 0.0] } else { [along, level, 0.0] };
        let overlap = |[a, b]: [f64; 2], [c, d]: [f64; 2]| {
            Some([a.max(c), b.min(d)]).filter(|[low, high]| setting.dim() == 1 || high - low > 16.0 * slack)
        };
        // A wall may lie in the plane, so the domain has to be on both sides.
        let [under, over] = [level - slack, level + slack].map(|level| match setting.dim() {
            1 => Vec::from_iter(setting.domain.encloses(at(level, 0.0)).then_some([0.0; 2])),
            _ => setting.chords(other, at(level, 0.0)),
        });
        let chords: Vec<_> =
            under.iter().flat_map(|&a| over.iter().filter_map(move |&b| overlap(a, b))).collect();
        let extent = |patch: &Patch| [patch.region.cell.min[other], patch.region.cell.max[other]];
        let mut sides = Vec::new();
        for below in halves[0].iter().filter(|patch| patch.region.cell.max[axis] == level) {
            for above in halves[1].iter().filter(|patch| patch.region.cell.min[axis] == level) {
                let common = overlap(extent(below), extent(above));
                for [low, high] in chords.iter().filter_map(|&chord| overlap(chord, common?)) {
                    let needed = |patch: &Patch| {
                        let share = ((high - low) / 2.0 / patch.region.bounds.half_widths()[other]).min(1.0);
                        // Functions with singularities nearby vary on scales that the patch's size does not show.
                        let singular = !patch.space.corners.is_empty() || patch.space.sources.count() > 0;
                        let factor = if singular { 1.05 * share.max(0.4).sqrt() } else { 0.8 * share.sqrt() };
                        (factor * patch.resolution.degree as f64) as usize + 2
                    };
                    let points = if setting.dim() == 1 { 1 } else { needed(below).max(needed(above)) };
                    sides.push(Self {
                        patches: [below.id, above.id],
                        axis,
                        ends: [at(level, low), at(level, high)],
                        points,
                    });
                }
            }
        }
        sides
    }

    /// The rows of u and then of its flux at this many Chebyshev points, as one of the patches sees them.
    pub(super) fn rows(&self, setting: &Setting, patch: &Patch, points: usize) -> Result<Rows, Error> {
        let place = |j: usize| {
            let share = crowd_ends((j as f64 + 0.5) / points as f64);
            std::array::from_fn(|axis| self.ends[0][axis] + share * (self.ends[1][axis] - self.ends[0][axis]))
        };
        let normal = std::array::from_fn(|axis| f64::from(axis == self.axis));
        // The diffusion may jump here, and rounding blurs where. So each patch extrapolates it from within.
        let depth =
            setting.blur(self.axis, self.ends[0][self.axis], patch.region.bounds.half_widths()[self.axis]);
        let inward = if patch.id == self.patches[0] { -depth } else { depth };
        let samples: &[(f64, f64)] =
            if depth > 0.0 { &[(1.0, 3.0), (2.0, -3.0), (3.0, 1.0)] } else { &[(0.0, 1.0)] };
        let (mut rows, share) = (Rows::default(), (0.25 / points as f64).sqrt());
        (0..points).for_each(|j| rows.push(&patch.lengths, place(j), (Row::VALUE, 0.0), share));
        for x in (0..points).map(place) {
            let mut flux = Row::default();
            for (steps, factor) in samples {
                let diffusion =
                    setting.problem.diffusion_at(setting.global(along(x, steps * inward, normal)))?;
                flux.gradient = along(flux.gradient, *factor, Row::flux(&diffusion, normal).gradient);
            }
            rows.push(&patch.lengths, x, (flux, 0.0), share);
        }
        Ok(rows)
    }
}
