//! A shape with holes, and the named pieces of its boundary.

use std::collections::HashSet;

use super::arrangement::arrange;
use super::contact::beside;
use super::{Bounds, Error, Fault, Path, Point, Shape, Surface, difference, distance, validate};

/// A point counts as on the boundary within this fraction of the domain, and this many rounding units more. With less,
/// points that were computed on the boundary would be refused. With more, u would be extrapolated.
const SLACK: (f64, f64) = (1e-12, 8.0);
/// Outlines within this many times that of each other are taken to meet. With less, a vertex that was computed to lie on
/// another outline could leave a sliver. More would move vertices by what a solution shows.
const SNAP: f64 = 4.0;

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

/// One shape, less its holes. In the plane they may touch and cross it and each other. Otherwise they lie strictly
/// inside it and apart, or go all the way through a prism or a box.
#[derive(Clone, Debug, PartialEq)]
pub struct Domain {
    pub(super) parts: Vec<Part>,
    pub(super) pieces: Vec<Piece>,
    pub(super) bounds: Bounds,
    pub(super) is_trimmed: bool,
}

impl Domain {
    /// Checks the shapes and how they lie, and names the pieces of the boundary.
    pub fn new(outer: Part, holes: Vec<Part>) -> Result<Self, Error> {
        let parts: Vec<_> = std::iter::once(outer).chain(holes).collect();
        validate::shapes(&parts)?;
        if parts[0].shape.dim() == 2 { Self::assemble(parts).trimmed() } else { Self::in_space(parts) }
    }

    /// A domain with no holes, whose one part is named `domain`.
    pub fn of(shape: Shape) -> Result<Self, Error> {
        Self::new(Part::new("domain", shape), Vec::new())
    }

    pub(super) fn assemble(parts: Vec<Part>) -> Self {
        let mut pieces = Vec::new();
        for (part, Part { name, shape }) in parts.iter().enumerate() {
            for (side, surface) in shape.surfaces(part > 0) {
                let name = side.map_or_else(|| name.clone(), |side| format!("{name}.{side}"));
                pieces.push(Piece { name, part, surface });
            }
        }
        Self { bounds: parts[0].shape.bounds(), parts, pieces, is_trimmed: false }
    }

    /// Keeps of each outline what borders on the domain.
    fn trimmed(self) -> Result<Self, Error> {
        let (paths, slack) = (self.paths(), self.snap());
        let (edges, mut pieces) = (arrange(&paths, &[], slack), Vec::new());
        let mut is_within = vec![false; self.parts.len()];
        for edge in &edges {
            let beside = beside(&edge.path, slack);
            let is_inside = beside.map(|x| self.encloses(x));
            for side in (0..2).filter(|&side| is_inside[side]) {
                pieces.extend(edge.source(side).map(|source| (source, edge.facing(side))));
            }
            if beside.iter().all(|&x| self.parts[0].shape.encloses(x)) {
                edge.sources.iter().for_each(|source| is_within[self.pieces[source.0].part] = true);
            }
        }
        let blame = |part: usize, fault| Err(validate::blame(&self.parts, part, fault));
        if pieces.is_empty() {
            return blame(0, Fault::NothingLeft);
        }
        if let Some(hole) = (1..self.parts.len()).find(|&hole| !is_within[hole]) {
            return blame(hole, Fault::HoleBeyond(self.parts[0].name.clone()));
        }
        // Outlines that do not meet have two ends at each vertex, and their loops stay loops.
        let ends: Vec<_> = edges.iter().flat_map(|edge| edge.ends).flatten().collect();
        let is_simple = ends.len() == 2 * HashSet::<&usize>::from_iter(&ends).len()
            && ends.len() == 2 * paths.iter().filter_map(Path::ends).count();
        if is_simple && pieces.len() == paths.len() && edges.len() == paths.len() {
            return Ok(self);
        }
        pieces.sort_by_key(|piece| piece.0);
        let bounds =
            Bounds::around(pieces.iter().map(|piece| piece.1.bounds()).flat_map(|own| [own.min, own.max]));
        let piece = |(source, path): (usize, Path)| {
            let Piece { name, part, .. } = &self.pieces[source];
            Piece { name: name.clone(), part: *part, surface: Surface::Path(path) }
        };
        Ok(Self {
            pieces: pieces.into_iter().map(piece).collect(),
            bounds,
            is_trimmed: true,
            parts: self.parts,
        })
    }

    /// Whether holes touch or cross another outline, or there is a slit or a crack. A side of a shape may then be any
    /// number of pieces, which all have its name.
    pub fn is_trimmed(&self) -> bool {
        self.is_trimmed
    }

    /// The pieces of a plane domain.
    pub(super) fn paths(&self) -> Vec<Path> {
        self.pieces.iter().filter_map(|piece| piece.surface.path().cloned()).collect()
    }

    /// The same domain, with `origin` moved to zero.
    pub fn relative_to(&self, origin: Point) -> Self {
        let parts =
            self.parts.iter().map(|part| Part::new(&part.name, part.shape.relative_to(origin))).collect();
        if !self.is_trimmed && self.section().is_none() {
            return Self::assemble(parts);
        }
        let moved = |piece: &Piece| Piece {
            name: piece.name.clone(),
            part: piece.part,
            surface: piece.surface.relative_to(origin),
        };
        let [min, max] = [self.bounds.min, self.bounds.max].map(|x| difference(x, origin));
        let pieces = self.pieces.iter().map(moved).collect();
        Self { parts, pieces, bounds: Bounds { min, max }, is_trimmed: self.is_trimmed }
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

    /// Whether a part or one of its sides has this name, even if holes have left nothing of it.
    pub fn has_name(&self, name: &str) -> bool {
        !self.pieces_named(name).is_empty()
            || self.is_trimmed && Self::assemble(self.parts.clone()).has_name(name)
    }

    /// In the plane, the piece that ends where this one starts. A loop has none.
    pub fn piece_before(&self, piece: usize) -> Option<usize> {
        let ends = |piece: usize| self.pieces.get(piece)?.surface.path()?.ends();
        let ([start, _], part) = (ends(piece)?, self.pieces[piece].part);
        // An outline may pass a vertex twice, and then the order of its sides decides.
        let candidates = (0..piece).rev().chain((piece..self.pieces.len()).rev());
        candidates
            .filter(|&own| self.pieces[own].part == part)
            .find(|&own| ends(own).is_some_and(|own| own[1] == start))
    }

    /// The smallest box that holds the domain.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How far a point may lie from the boundary and still count as on it.
    pub fn slack(&self) -> f64 {
        SLACK.0 * self.bounds.radius() + SLACK.1 * f64::EPSILON * self.bounds.reach()
    }

    /// How near two outlines are taken to meet.
    pub(super) fn snap(&self) -> f64 {
        SNAP * self.slack()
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
                Surface::Cap { level, .. } => cuts.extend((axis == 2).then_some(*level)),
                Surface::Wall { .. } if axis == 2 => {}
                Surface::Path(path) | Surface::Wall { path, .. } => {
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
