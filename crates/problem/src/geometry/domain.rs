//! A shape with holes, and the named pieces of its boundary.

use super::{Bounds, Error, Point, Shape, Surface, distance, validate};

/// A point counts as on the boundary within this fraction of the domain, and this many rounding units more. With less,
/// points that were computed on the boundary would be refused. With more, u would be extrapolated.
const SLACK: (f64, f64) = (1e-12, 8.0);

/// A shape with a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// What boundary conditions call it.
    pub name: String,
    /// Its shape.
    pub shape: Shape,
}

impl Part {
    /// A shape with this name.
    pub fn new(name: impl Into<String>, shape: Shape) -> Self {
        Self { name: name.into(), shape }
    }
}

/// A smooth piece of the boundary, which takes one condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// Such as `bore`, `plate.x_min` or `outline.3`.
    pub name: String,
    /// Its part's place in [`Domain::parts`].
    pub part: usize,
    /// Where it lies.
    pub surface: Surface,
}

/// A point of the boundary.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundaryPoint {
    /// Its piece's place in [`Domain::pieces`].
    pub piece: usize,
    /// Its coordinates.
    pub x: Point,
    /// The unit normal, pointing out of the domain.
    pub normal: Point,
}

/// One shape, less holes that lie strictly inside it and apart from each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Domain {
    parts: Vec<Part>,
    pieces: Vec<Piece>,
    bounds: Bounds,
}

impl Domain {
    /// Checks the shapes and how they lie, and names the pieces of the boundary.
    pub fn new(outer: Part, holes: Vec<Part>) -> Result<Self, Error> {
        let parts: Vec<_> = std::iter::once(outer).chain(holes).collect();
        validate::shapes(&parts)?;
        let domain = Self::assemble(parts);
        validate::holes(&domain)?;
        Ok(domain)
    }

    /// A domain with no holes, whose one part is named `domain`.
    pub fn of(shape: Shape) -> Result<Self, Error> {
        Self::new(Part::new("domain", shape), Vec::new())
    }

    fn assemble(parts: Vec<Part>) -> Self {
        let mut pieces = Vec::new();
        for (part, Part { name, shape }) in parts.iter().enumerate() {
            for (side, surface) in shape.surfaces(part > 0) {
                let name = side.map_or_else(|| name.clone(), |side| format!("{name}.{side}"));
                pieces.push(Piece { name, part, surface });
            }
        }
        Self { bounds: parts[0].shape.bounds(), parts, pieces }
    }

    /// The same domain, with `origin` moved to zero.
    pub fn relative_to(&self, origin: Point) -> Self {
        Self::assemble(
            self.parts.iter().map(|part| Part::new(&part.name, part.shape.relative_to(origin))).collect(),
        )
    }

    /// The number of coordinates.
    pub fn dim(&self) -> usize {
        self.parts[0].shape.dim()
    }

    /// The outer shape, and then the holes.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The pieces of the boundary, part by part.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The places in [`Self::pieces`] of the piece with this name, or of all the pieces of the part.
    pub fn pieces_named(&self, name: &str) -> Vec<usize> {
        let named = |piece: &Piece| piece.name == name || self.parts[piece.part].name == name;
        (0..self.pieces.len()).filter(|&piece| named(&self.pieces[piece])).collect()
    }

    /// The smallest box that holds the domain.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How far a point may lie from the boundary and still count as on it.
    pub fn slack(&self) -> f64 {
        SLACK.0 * self.bounds.radius() + SLACK.1 * f64::EPSILON * self.bounds.reach()
    }

    /// Whether x is inside. Within rounding of the boundary, either answer may come.
    pub fn encloses(&self, x: Point) -> bool {
        self.parts[0].shape.encloses(x) && !self.parts[1..].iter().any(|hole| hole.shape.encloses(x))
    }

    /// Whether x is in the closed domain, to within [`Self::slack`].
    pub fn contains(&self, x: Point) -> bool {
        self.encloses(x)
            || distance(self.bounds.clamp(x), x) <= self.slack()
                && distance(self.nearest(x).x, x) <= self.slack()
    }

    /// The intervals within the domain of the line along `axis` through a point, ascending.
    ///
    /// # Panics
    /// If the domain has no such axis.
    pub fn chords(&self, axis: usize, through: Point) -> Vec<[f64; 2]> {
        let mut cuts = Vec::new();
        for piece in self.pieces() {
            match &piece.surface {
                Surface::Face { bounds, normal } => {
                    cuts.extend((normal[axis] != 0.0).then_some(bounds.min[axis]))
                }
                Surface::Path(path) => {
                    cuts.extend(
                        path.crossings(1 - axis, through[1 - axis]).iter().map(|&s| path.jet(s)[0][axis]),
                    );
                }
                Surface::Sphere { center, radius, .. } => {
                    let square = radius.powi(2) - distance(through, *center).powi(2)
                        + (through[axis] - center[axis]).powi(2);
                    cuts.extend(
                        [-1.0, 1.0]
                            .iter()
                            .filter(|_| square > 0.0)
                            .map(|sign| center[axis] + sign * square.sqrt()),
                    );
                }
            }
        }
        cuts.sort_by(f64::total_cmp);
        let is_inside = |&[low, high]: &[f64; 2]| {
            let mut middle = through;
            middle[axis] = (low + high) / 2.0;
            low < high && self.encloses(middle)
        };
        cuts.windows(2).map(|pair| [pair[0], pair[1]]).filter(is_inside).collect()
    }

    /// The point of the boundary that is nearest to x. At a corner, the earlier piece has it.
    pub fn nearest(&self, x: Point) -> BoundaryPoint {
        let on = |(piece, Piece { surface, .. }): (usize, &Piece)| {
            let (x, normal) = surface.nearest(x);
            BoundaryPoint { piece, x, normal }
        };
        let candidates = self.pieces.iter().enumerate().map(on);
        candidates
            .min_by(|a, b| distance(a.x, x).total_cmp(&distance(b.x, x)))
            .expect("a shape has a boundary")
    }
}
