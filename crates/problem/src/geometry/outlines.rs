//! Where a plane across z cuts a boundary, as polygons for pictures.

use super::{Curve, Domain, Path, Point, Surface, flat};

/// The chords of a curved piece. On a page, a circle then keeps within a hundredth of a point of them.
const CHORDS: u32 = 720;

impl Path {
    /// Points along it, from its start up to its end.
    pub fn polyline(&self) -> Vec<Point> {
        let chords = if self.curve().is_some() { CHORDS } else { 1 };
        (0..=chords).map(|chord| self.jet(f64::from(chord) / f64::from(chords))[0]).collect()
    }
}

impl Surface {
    /// Points along its part at this height, with z left out. A face across z has none.
    pub fn polyline_at(&self, z: f64) -> Vec<Point> {
        self.path_at(z).map_or_else(Vec::new, |path| path.polyline())
    }

    fn path_at(&self, z: f64) -> Option<Path> {
        let bounds = self.bounds();
        match self {
            Self::Path(path) => Some(path.clone()),
            _ if !(bounds.min[2] < z && z < bounds.max[2]) => None,
            Self::Cap { .. } => None,
            Self::Wall { path, .. } => Some(path.clone()),
            Self::Face { bounds, normal } => {
                let path = Path::Segment { from: flat(bounds.min), to: flat(bounds.max) };
                Some(if normal[0] > 0.0 || normal[1] < 0.0 { path } else { path.reversed() })
            }
            Self::Sphere { center, radius, .. } => Some(Path::Loop(Curve::circle(
                flat(*center),
                (radius.powi(2) - (z - center[2]).powi(2)).sqrt(),
            ))),
        }
    }
}

impl Domain {
    /// Closed polygons, an odd number of which hold each point of the domain at this height.
    pub fn outlines_at(&self, z: f64) -> Vec<Vec<Point>> {
        let mut left: Vec<_> =
            self.pieces().iter().rev().filter_map(|piece| piece.surface.path_at(z)).collect();
        let mut outlines = Vec::new();
        while let Some(first) = left.pop() {
            let (mut outline, mut last) = (Vec::new(), Some(first));
            while let Some(path) = last {
                outline.extend(path.polyline());
                let end = outline.pop();
                let goes_on = |other: &Path| path.ends().is_some() && other.ends().map(|ends| ends[0]) == end;
                last = left.iter().rposition(goes_on).map(|place| left.remove(place));
            }
            outlines.push(outline);
        }
        outlines
    }
}
