//! Narrow, straight gaps in a plane domain: thin holes and deep notches.
//!
//! The solution on one side of such a gap says nothing of that on the other, and no cut along an axis can part them if it
//! is slanted. So it is treated as the slit that it nearly is.

use rflab_core::roots::bisect;

use crate::geometry::{Domain, Path, Point, along, distance, dot};

/// A gap is narrow if it is this many times longer than wide. With less, ordinary holes divide the domain for nothing; with
/// more, patches have to become as small as the gap is wide.
const NARROW: f64 = 12.0;
/// The places on a curved piece from which a gap is sought. With fewer, all may lie near the tips of an ellipse.
const SAMPLES: usize = 8;
/// The halvings by which a gap's width is found, from a twelfth of its side to rounding.
const HALVINGS: usize = 50;
/// Its middle line is followed in steps of this fraction of the side.
const STEP: f64 = 1.0 / 64.0;
/// The most gaps that are parted. Each adds a subdomain, and where their partings cross, many.
const MOST_GAPS: usize = 24;

impl Domain {
    /// The middle line of each narrow gap that is slanted to the axes. There are none if they are very many.
    pub(crate) fn narrow_gaps(&self) -> Vec<Path> {
        let mut lines = Vec::<Path>::new();
        for path in self.pieces().iter().filter_map(|piece| piece.surface.path()) {
            let count = if path.curve().is_some() { SAMPLES } else { 1 };
            let gaps = (0..count).filter_map(|j| self.gap_beyond(path, (j as f64 + 0.5) / count as f64));
            // The longest is the best aligned.
            let Some(([from, to], width)) = gaps.max_by(|a, b| length(a.0).total_cmp(&length(b.0))) else {
                continue;
            };
            let middle = along(along([0.0; 3], 0.5, from), 0.5, to);
            let is_slanted = (0..2).all(|axis| (to[axis] - from[axis]).abs() > width / 2.0);
            if is_slanted && lines.iter().all(|line| line.gap(middle) > width) {
                lines.push(Path::Segment { from, to });
            }
            if lines.len() > MOST_GAPS {
                return Vec::new();
            }
        }
        lines
    }

    /// The ends of the middle line of a narrow gap beyond a point of the boundary, and its width there.
    fn gap_beyond(&self, path: &Path, s: f64) -> Option<([Point; 2], f64)> {
        let ((x, normal), size) = (path.at(s), 2.0 * path.bounds().radius());
        let is_outside = |depth: f64| !self.encloses(along(x, depth, normal));
        if is_outside(size / NARROW) {
            return None;
        }
        let [_, width] = bisect([0.0, size / NARROW], HALVINGS, is_outside);
        // A slit has no width, and a parting of its own.
        let opposite = (width > 4.0 * self.snap()).then(|| self.nearest(along(x, width, normal)))?;
        let across = along(normal, -1.0, opposite.normal);
        let step = [-across[1], across[0], 0.0].map(|own| own * STEP * size / dot(across, across).sqrt());
        let middle = along(x, width / 2.0, normal);
        let end = |sign: f64| {
            let places = (1..=(1.0 / STEP) as i32).map(|steps| along(middle, sign * f64::from(steps), step));
            places.take_while(|&x| self.bounds().contains(x) && !self.encloses(x)).last().unwrap_or(middle)
        };
        let ends = [-1.0, 1.0].map(end);
        (length(ends) > (NARROW * width).max(size / 2.0)).then_some((ends, width))
    }
}

fn length([from, to]: [Point; 2]) -> f64 {
    distance(from, to)
}
