//! Point sources outside a plane domain, for a Laplacian: they carry the singularities that the
//! solution has just beyond a concave wall, or inside a hole.

use rflab_core::elementary::ln;
use rflab_core::random::Stream;
use rflab_core::simd::vectorised;

use super::{Part, Probe, gather};
use crate::points::strata;
use crate::region::Region;
use crate::setting::Setting;
use rflab_problem::geometry::{Path, Point, Surface, along};

/// The greatest depth of a source, in spacings.
const DEPTH: f64 = 7.0;

#[derive(Debug, Default)]
pub struct Sources {
    points: Vec<Point>,
    /// The entries xx, xy, yy of A⁻¹, scaled to the region.
    metric: [f64; 3],
    /// For each piece, the number of sources along all of it.
    pub counts: Vec<usize>,
}

impl Sources {
    /// Sources near a region, for about this many digits, spaced in proportion to the room outside the walls.
    pub fn new(setting: &Setting, region: &Region, digits: usize, stream: &mut Stream) -> Self {
        if digits == 0 {
            return Self::default();
        }
        let (a, radius) = (setting.problem.diffusion.at([0.0; 3], 2), region.bounds.radius());
        let scale = (a[0][0] + a[1][1]) * radius * radius;
        let metric = [a[1][1], -(a[0][1] + a[1][0]) / 2.0, a[0][0]].map(|entry| entry / scale);
        let mut sources = Self { metric, ..Self::default() };
        for (piece, room) in setting.domain.pieces().iter().zip(setting.rooms()) {
            let Surface::Path(path) = &piece.surface else { continue };
            let length = room.measure.total();
            let is_far = setting.domain.parts()[piece.part].shape.bounds().gap(&region.bounds) > 2.0 * radius;
            let share = match path {
                _ if is_far => 0.0,
                Path::Segment { .. } if region.cell != setting.domain.bounds() => 0.0,
                Path::Segment { .. } => 0.4 * length + 0.4,
                Path::Loop(_) => 0.7 * length,
            };
            let count = (share * digits as f64).min(1e5) as usize;
            for (number, s) in strata(count, stream).map(|share| room.measure.parameter(share)).enumerate() {
                let ((x, normal), depth) =
                    (path.at(s), room.at(s) * (DEPTH * length / count as f64).min(1.0));
                // A source in the domain would be a pole that no residual sees.
                let is_outside = |factor: &f64| !setting.domain.encloses(along(x, factor * depth, normal));
                // From afar, fewer sources do as well.
                let gap = region.gap(along(x, depth, normal));
                let is_wanted = gap <= depth.min(radius) + 0.7 * radius
                    && number.is_multiple_of(1 << (gap / depth).max(1.0).log2().min(8.0) as u32);
                if is_wanted && [1.0, 1.3].iter().all(is_outside) {
                    sources.points.push(along(x, depth, normal));
                }
            }
            sources.counts.push(count);
        }
        sources
    }

    pub fn count(&self) -> usize {
        self.points.len()
    }
}

impl Part for Sources {
    fn columns(&self) -> usize {
        self.points.len()
    }

    fn fill(&self, probes: &[Probe], columns: &mut [&mut [f64]]) {
        // The only rows with second derivatives are the operator's, which vanish on a source.
        let is_operator = |probe: &Probe| probe.row.hessian[0][0] != 0.0;
        if probes.iter().all(is_operator) {
            return;
        }
        let [x, y] = [0, 1].map(|axis| gather(probes, |probe| probe.x[axis]));
        let [along_x, along_y] = [0, 1].map(|axis| gather(probes, |probe| probe.row.gradient[axis]));
        let (value, count, [xx, xy, yy]) =
            (gather(probes, |probe| probe.row.value), probes.len(), self.metric);
        vectorised(
            #[inline(always)]
            || {
                let (x, y, value, along_x, along_y) =
                    (&x[..count], &y[..count], &value[..count], &along_x[..count], &along_y[..count]);
                for (source, column) in self.points.iter().zip(columns) {
                    for (i, entry) in column[..count].iter_mut().enumerate() {
                        let (dx, dy) = (x[i] - source[0], y[i] - source[1]);
                        let (px, py) = (xx * dx + xy * dy, xy * dx + yy * dy);
                        let square = px * dx + py * dy;
                        *entry = value[i] * ln(square) + 2.0 * (along_x[i] * px + along_y[i] * py) / square;
                    }
                }
            },
        );
    }
}
