//! Plane shapes and domains that are extruded along z.

use std::sync::Arc;

use super::validate::{blame, holes};
use super::{Bounds, Domain, Error, Part, Path, Piece, Point, Shape, Surface, contact, distance, point};

/// A prism is within a ball if the points of its rims are within this fraction of the radius. An arc bulges less between them.
const WITHIN_BALL: f64 = 0.9999;

/// A point with its z left out.
pub fn flat([x, y, _]: Point) -> Point {
    [x, y, 0.0]
}

impl Shape {
    /// For a prism or a box in space: its plane shape, and its least and greatest z.
    pub fn extrusion(&self) -> Option<(Self, [f64; 2])> {
        match self {
            Self::Prism { base, z } => Some((Self::clone(base), *z)),
            Self::Box { min, max } if min.len() == 3 && max.len() == 3 => {
                Some((Self::Box { min: min[..2].to_vec(), max: max[..2].to_vec() }, [min[2], max[2]]))
            }
            _ => None,
        }
    }
}

/// The walls of a plane domain between two heights, and then its two ends.
pub(super) fn surfaces(section: Domain, z: [f64; 2], is_hole: bool) -> Vec<Surface> {
    let (paths, section, outward) = (section.paths(), Arc::new(section), if is_hole { -1.0 } else { 1.0 });
    let walls =
        paths.into_iter().map(|path| Surface::Wall { path: if is_hole { path.reversed() } else { path }, z });
    let cap = |(level, sign): (f64, f64)| Surface::Cap { section: section.clone(), level, sign };
    walls.chain([(z[0], -outward), (z[1], outward)].map(cap)).collect()
}

/// The names of those, from the names of the section's pieces. A wall that is all of its shape's is its `side`.
pub(super) fn names(section: &Domain) -> impl Iterator<Item = String> {
    let wall = |Piece { name, part, .. }: &Piece| {
        if *name == section.parts()[*part].name { format!("{name}.side") } else { name.clone() }
    };
    section
        .pieces()
        .iter()
        .map(wall)
        .chain(["z_min", "z_max"].map(|end| format!("{}.{end}", section.parts()[0].name)))
}

impl Domain {
    /// The plane domain of which it is an extrusion, if it is a prism or has holes all the way through.
    pub fn section(&self) -> Option<&Self> {
        self.pieces().iter().find_map(|piece| match &piece.surface {
            Surface::Cap { section, .. } if piece.part == 0 => Some(&**section),
            _ => None,
        })
    }

    /// On a line and in space: checks the holes, and takes those that go all the way through as holes of the section.
    pub(super) fn in_space(parts: Vec<Part>) -> Result<Self, Error> {
        let (plain, outer) = (Self::assemble(parts.clone()), parts[0].shape.extrusion());
        let slack = plain.snap();
        let base = |part: usize| {
            let ((base, own), (_, z)) = (parts[part].shape.extrusion()?, outer.as_ref()?);
            (own[0] <= z[0] + slack && own[1] >= z[1] - slack)
                .then(|| (part, Part::new(&parts[part].name, base)))
        };
        let (through, mut bases): (Vec<_>, Vec<_>) = (0..parts.len()).filter_map(base).unzip();
        let Some((_, z)) =
            outer.filter(|_| through.len() > 1 || matches!(parts[0].shape, Shape::Prism { .. }))
        else {
            return holes(&plain, &[]).map(|()| plain);
        };
        holes(&plain, &through)?;
        let section = Self::new(bases.remove(0), bases)
            .map_err(|error| blame(&parts, through[error.part], error.fault))?;
        let mut domain = Self::extruded(section, z);
        domain.pieces.iter_mut().for_each(|piece| piece.part = through[piece.part]);
        domain.pieces.extend(plain.pieces.into_iter().filter(|piece| !through.contains(&piece.part)));
        Ok(Self { parts, ..domain })
    }

    /// Its walls come first, in the order of the section's pieces.
    pub(super) fn extruded(section: Self, z: [f64; 2]) -> Self {
        let prism =
            |part: &Part| Part::new(&part.name, Shape::Prism { base: Box::new(part.shape.clone()), z });
        let (parts, is_trimmed) = (section.parts().iter().map(prism).collect(), section.is_trimmed());
        let owners: Vec<_> =
            names(&section).zip(section.pieces().iter().map(|piece| piece.part).chain([0, 0])).collect();
        let bounds = section.bounds().between(z);
        let piece = |((name, part), surface)| Piece { name, part, surface };
        Self {
            parts,
            pieces: owners.into_iter().zip(surfaces(section, z, false)).map(piece).collect(),
            bounds,
            is_trimmed,
        }
    }
}

impl Bounds {
    /// The same in x and y, between two heights.
    pub(super) fn between(mut self, z: [f64; 2]) -> Self {
        [self.min[2], self.max[2]] = z;
        self
    }
}

/// Whether the boundaries of a prism and of another shape may meet. A ball is judged by its shadow along z.
pub(super) fn may_meet(first: &Shape, second: &Shape, slack: f64) -> bool {
    let shadow = |shape: &Shape| match shape {
        Shape::Ball { center, radius } => Shape::Ball { center: center[..2].to_vec(), radius: *radius },
        _ => shape.extrusion().map_or_else(|| shape.clone(), |own| own.0),
    };
    let heights = |shape: &Shape| [shape.bounds().min[2], shape.bounds().max[2]];
    let holds = |outer: &Shape, inner: &Shape| shadow(outer).encloses(shadow(inner).paths()[0].jet(0.0)[0]);
    let is_within = |outer: &Shape, inner: &Shape| {
        let ([bottom, top], [low, high]) = (heights(outer), heights(inner));
        let Shape::Ball { center, radius } = outer else { return bottom + slack < low && high < top - slack };
        let rims = shadow(inner).paths().into_iter().flat_map(|path| path.polyline());
        let mut rims = rims.flat_map(|[x, y, _]| [[x, y, low], [x, y, high]]);
        rims.all(|x| distance(x, point(center)) < WITHIN_BALL * radius)
    };
    let others = shadow(second).paths();
    let touch = |own: &Path| {
        others.iter().any(|other| {
            !contact::contacts(own, other, slack).is_empty() || contact::coincide(own, other, slack).is_some()
        })
    };
    first.bounds().gap(&second.bounds()) <= slack
        && (shadow(first).paths().iter().any(touch)
            || holds(first, second) && !is_within(first, second)
            || holds(second, first) && !is_within(second, first))
}
