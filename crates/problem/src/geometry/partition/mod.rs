//! Divides a domain into subdomains: connected parts of one material, with no slit and no two periodic sides.
//!
//! Each is an ordinary [`Domain`], whose holes lie apart. Where two of them meet, or are joined by periodicity, each
//! has a piece of boundary, and those two pieces are *twins*.

mod gaps;
mod layered;
mod nested;
mod plane;

use super::{Domain, Part, Point, Shape, along, describe, distance, dot};

/// Where a box with periodic sides is divided, so that they lie in two subdomains. The first choices are off centre,
/// since data and shapes like to have their features there.
const PERIODIC_CUTS: [f64; 5] = [0.487, 0.23, 0.79, 0.06, 0.95];

/// A part of a domain.
#[derive(Clone, Debug)]
pub struct Subdomain {
    /// Where it lies.
    pub domain: Domain,
    /// Whether one of its points lies within each of the shapes that divided the domain.
    pub within: Vec<bool>,
    /// What lies beyond each of its pieces.
    pub sides: Vec<Side>,
}

/// What a piece of a subdomain's boundary is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Side {
    /// The piece of the whole domain's boundary on which it lies.
    pub piece: Option<usize>,
    /// The subdomain beyond it, and the piece there. On a twin path, 1 − s takes the place of s.
    pub twin: Option<(usize, usize)>,
    /// In the plane: a number for the smooth curve of which it is a part. A cut that only serves the division has none.
    pub curve: Option<usize>,
}

/// Why a domain cannot be divided.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Undivided {
    #[error("the periodic sides do not match: nothing lies opposite {}", describe(*x, *dim))]
    Unmatched { x: Point, dim: usize },
    #[error(
        "in three dimensions, materials and holes must be nested or apart, unless all are boxes and prisms; two surfaces meet near {}",
        describe(*x, 3)
    )]
    SurfacesMeet { x: Point },
    #[error("the materials and periodic sides divide the solid into more than {0} parts")]
    TooManyBoxes(usize),
    #[error("outlines come too close to tell how they lie, near {}", describe(*x, 2))]
    Tangled { x: Point },
}

impl Domain {
    /// The subdomains that these shapes make. Two places are of one material if `material` is equal for the lists of
    /// whether they lie within each shape. Along a `periodic` axis, the sides of the outer box are twins.
    pub(crate) fn divide<M: PartialEq>(
        &self,
        shapes: &[Shape],
        material: impl Fn(&[bool]) -> M,
        periodic: [bool; 3],
    ) -> Result<Vec<Subdomain>, Undivided> {
        let bases = shapes.iter().map(Shape::extrusion).collect::<Option<Vec<_>>>();
        let has_inner_hole = |section: &&Self| self.pieces().len() > section.pieces().len() + 2;
        let subdomains = match self.section().filter(|own| !has_inner_hole(own)).zip(bases) {
            _ if self.dim() == 2 => return self.divide_plane(shapes, material, periodic),
            Some((section, bases)) => layered::divide(self, section, (shapes, bases), periodic)?,
            None => match nested::divide(self, shapes, periodic) {
                // A prism that reaches a box's sides may yet divide it into layers.
                Err(error) => self.as_prism(shapes, periodic).ok_or(error)??,
                Ok(subdomains) => subdomains,
            },
        };
        self.with_periodic_twins(subdomains, periodic)
    }

    /// The layers of a box with no holes, if all the shapes are extruded.
    fn as_prism(&self, shapes: &[Shape], periodic: [bool; 3]) -> Option<Result<Vec<Subdomain>, Undivided>> {
        let [outer] = self.parts() else { return None };
        let section = Self::assemble(vec![Part::new("", outer.shape.extrusion()?.0)]);
        Some(layered::divide(
            self,
            &section,
            (shapes, shapes.iter().map(Shape::extrusion).collect::<Option<_>>()?),
            periodic,
        ))
    }

    fn divide_plane<M: PartialEq>(
        &self,
        shapes: &[Shape],
        material: impl Fn(&[bool]) -> M,
        periodic: [bool; 3],
    ) -> Result<Vec<Subdomain>, Undivided> {
        self.with_periodic_twins(plane::divide(self, shapes, material, periodic)?, periodic)
    }

    fn with_periodic_twins(
        &self,
        mut subdomains: Vec<Subdomain>,
        periodic: [bool; 3],
    ) -> Result<Vec<Subdomain>, Undivided> {
        for axis in (0..3).filter(|&axis| periodic[axis]) {
            let is_periodic =
                |side: &Side| side.piece.is_some_and(|piece| self.side_across(piece) == Some(axis));
            if let Some(x) = pair(&mut subdomains, is_periodic, self.period(axis), self.snap()) {
                return Err(Undivided::Unmatched { x, dim: self.dim() });
            }
        }
        Ok(subdomains)
    }

    /// The axis that is normal to a piece, if that is a side of an outer box or an end of an interval.
    pub fn side_across(&self, piece: usize) -> Option<usize> {
        let outer = &self.parts()[0].shape;
        let base = if let Shape::Prism { base, .. } = outer { base } else { outer };
        let is_box = matches!(base, Shape::Box { .. }) || self.dim() == 1;
        let piece = self.pieces().get(piece).filter(|piece| is_box && piece.part == 0)?;
        piece.surface.middle().1.iter().position(|entry| entry.abs() > 0.5)
    }

    /// The step across the outer shape, along an axis.
    fn period(&self, axis: usize) -> Point {
        let half = self.parts()[0].shape.bounds().half_widths();
        std::array::from_fn(|i| if i == axis { 2.0 * half[i] } else { 0.0 })
    }
}

/// Makes twins of the chosen pieces that face each other, across this step. Gives a point of one that is left over.
fn pair(
    subdomains: &mut [Subdomain],
    is_chosen: impl Fn(&Side) -> bool,
    step: Point,
    slack: f64,
) -> Option<Point> {
    let mut chosen = Vec::new();
    for (number, Subdomain { domain, sides, .. }) in subdomains.iter().enumerate() {
        let pieces = (0..sides.len()).filter(|&piece| is_chosen(&sides[piece]));
        chosen.extend(pieces.map(|piece| ((number, piece), domain.pieces()[piece].surface.middle())));
    }
    for &((number, piece), (x, normal)) in &chosen {
        let opposite = along(x, -dot(normal, step).signum(), step);
        let faces = |(_, (y, other)): &&(_, (Point, Point))| {
            distance(*y, opposite) <= slack && dot(normal, *other) < 0.0
        };
        let Some(twin) = chosen.iter().find(faces) else { return Some(x) };
        subdomains[number].sides[piece].twin = Some(twin.0);
    }
    None
}
