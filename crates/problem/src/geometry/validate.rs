//! What makes a domain unfit.

use super::arrangement::near_pairs;
use super::contact::{beside, coincide, contacts};
use super::path::turn;
use super::{Bounds, Curve, Domain, Part, Path, Point, Shape, Surface, describe, distance, dot, point};

/// The most vertices of a polygon.
pub const MAX_VERTICES: usize = 1000;
/// The most holes of a domain.
pub const MAX_HOLES: usize = 200;
/// The sizes of a shape. Beyond them, the fourth powers of lengths in the solver's weights leave the range of doubles.
const SIZES: std::ops::RangeInclusive<f64> = 1e-30..=1e30;
/// The least width of a shape or a gap, over its coordinates: 4500 rounding units, which still hold a patch's points.
const THINNEST: f64 = 1e-12;
/// A curve stands still where its squared speed is under this fraction of the greatest. Its normal has then lost six digits.
const STANDSTILL: f64 = 1e-12;
/// Shapes within this many times the domain's slack touch. No point in a narrower gap is surely inside.
const TOUCHING: f64 = 1e3;

/// A fault, and the part that has it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{name}` {fault}")]
pub struct Error {
    /// 0 for the outer shape, and the holes from 1.
    pub part: usize,
    /// The part's name.
    pub name: String,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a shape. Each message continues a sentence that starts with the shape's name.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Fault {
    #[error("must have 1, 2 or 3 coordinates, and as many in each of its points")]
    Dimension,
    #[error("has a `z`, which only a plane shape takes")]
    NotPlane,
    #[error("has {0} coordinates, but the domain has {1}")]
    OtherDimension(usize, usize),
    #[error("has a number that is not finite, or a size outside 1e-30 to 1e30")]
    OutOfRange,
    #[error("is empty: a radius must be positive, and `min` below `max`, as in `z`")]
    Empty,
    #[error("is too thin, for its size or its distance from the origin, to be held in doubles")]
    TooThin,
    #[error("must have 3 to {MAX_VERTICES} vertices; 2 will do with an arc, or for a hole that is a crack")]
    VertexCount,
    #[error(
        "has no arc for side {0}: the point `through` must not be one of its ends, or in line with them and beyond"
    )]
    NoArc(usize),
    #[error("is not closed: side {0} does not end where the next one starts")]
    Open(usize),
    #[error("has the same point as vertices {0} and {1}")]
    RepeatedVertex(usize, usize),
    #[error("crosses or touches itself: side {0} meets side {1}")]
    SidesMeet(usize, usize),
    #[error("crosses or touches itself near {}", describe(*.0, 2))]
    CurveMeetsItself(Point),
    #[error("is not finite at t = {0}")]
    CurveNotFinite(f64),
    #[error("is not closed: t = 0 and t = 2π give different points")]
    CurveNotClosed,
    #[error("is not a smooth periodic function of t with at most 1024 harmonics; for corners, use a polygon")]
    CurveNotSmooth,
    #[error("has a cusp, or stands still, near {}", describe(*.0, 2))]
    CurveStops(Point),
    #[error("is a hole that does not lie strictly inside `{0}`")]
    HoleOutside(String),
    #[error("is a hole that lies outside `{0}`")]
    HoleBeyond(String),
    #[error("is covered by its holes")]
    NothingLeft,
    #[error("is a hole that meets the hole `{0}`")]
    HolesMeet(String),
    #[error("is one hole more than the limit of {MAX_HOLES}")]
    TooManyHoles,
    #[error("is one material more than the limit of {}", crate::MAX_MATERIALS)]
    TooManyMaterials,
    #[error("is the name of two shapes or sides")]
    RepeatedName,
}

pub(super) fn blame(parts: &[Part], part: usize, fault: Fault) -> Error {
    Error { part, name: parts[part].name.clone(), fault }
}

/// Checks each shape by itself.
pub(super) fn shapes(parts: &[Part]) -> Result<(), Error> {
    let dim = parts[0].shape.dim();
    let clash =
        |a: &str, b: &str| a.strip_prefix(b).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    for (index, Part { name, shape }) in parts.iter().enumerate() {
        let checked = if index > MAX_HOLES {
            Err(Fault::TooManyHoles)
        } else if parts[..index].iter().any(|other| clash(name, &other.name) || clash(&other.name, name)) {
            Err(Fault::RepeatedName)
        } else if shape.dim() != dim {
            Err(Fault::OtherDimension(shape.dim(), dim))
        } else {
            check_shape(shape, index > 0)
        };
        checked.map_err(|fault| blame(parts, index, fault))?;
    }
    Ok(())
}

/// Checks one shape. Only a hole may be a crack.
pub(crate) fn check_shape(shape: &Shape, is_hole: bool) -> Result<(), Fault> {
    let sides = shape.sides();
    let fewest = if is_hole || sides.iter().any(|side| side.curve().is_some()) { 2 } else { 3 };
    let numbers = match shape {
        _ if !(1..=3).contains(&shape.dim()) => return Err(Fault::Dimension),
        Shape::Box { min, max } if min.len() != max.len() => return Err(Fault::Dimension),
        Shape::Box { min, max } if min.iter().zip(max).any(|(min, max)| min >= max) => {
            return Err(Fault::Empty);
        }
        Shape::Ball { radius, .. } if *radius <= 0.0 => return Err(Fault::Empty),
        Shape::Polygon(_) | Shape::Outline(_) if !(fewest..=MAX_VERTICES).contains(&sides.len()) => {
            return Err(Fault::VertexCount);
        }
        Shape::Box { min, max } => [&min[..], max].concat(),
        Shape::Ball { center, radius } => [&center[..], &[*radius]].concat(),
        Shape::Polygon(vertices) => vertices.concat(),
        Shape::Outline(sides) => sides.iter().flat_map(|side| side.jet(0.5)[0]).collect(),
        Shape::Curve(_) => Vec::new(),
        Shape::Prism { base, .. } if base.dim() != 2 => return Err(Fault::NotPlane),
        Shape::Prism { z, .. } if z[0] >= z[1] => return Err(Fault::Empty),
        Shape::Prism { base, z } => check_shape(base, is_hole).map(|()| z.to_vec())?,
    };
    let bounds = shape.bounds();
    if !numbers.iter().all(|x| x.is_finite()) || !SIZES.contains(&bounds.reach()) {
        return Err(Fault::OutOfRange);
    }
    match shape {
        Shape::Polygon(_) | Shape::Outline(_) => check_outline(shape, is_hole)?,
        Shape::Curve(curve) => check_curve(curve)?,
        _ => {}
    }
    let (half, least) = (bounds.half_widths(), THINNEST * bounds.reach());
    // A crack along an axis has no width.
    let resolved = if is_hole && (!sides.is_empty() || matches!(shape, Shape::Prism { .. })) {
        bounds.radius() > least
    } else {
        half[..shape.dim()].iter().all(|half| *half > least)
    };
    if resolved { Ok(()) } else { Err(Fault::TooThin) }
}

/// Sides may meet only at the vertex between them, or as the two faces of a slit and at its ends.
fn check_outline(shape: &Shape, is_hole: bool) -> Result<(), Fault> {
    let (sides, bounds) = (shape.sides(), shape.bounds());
    let (count, slack) = (sides.len(), THINNEST * bounds.radius() + 4.0 * f64::EPSILON * bounds.reach());
    let ends: Vec<_> = sides.iter().map(|side| [0.0, 1.0].map(|s| side.jet(s)[0])).collect();
    if let Some(side) = sides.iter().position(|side| side.bounds().radius() <= slack / 2.0) {
        return Err(Fault::RepeatedVertex(side + 1, (side + 1) % count + 1));
    }
    if let Some(side) = (0..count).find(|&side| ends[side][1] != ends[(side + 1) % count][0]) {
        return Err(Fault::Open(side + 1));
    }
    let mut pairs = near_pairs(&sides.iter().map(Path::bounds).collect::<Vec<_>>(), slack);
    pairs.sort_by_key(|&[i, j]| (j, i));
    let (mut slit_ends, mut others) = (Vec::new(), Vec::new());
    for [i, j] in pairs {
        let is_inside = || beside(&sides[i], slack).iter().all(|&x| shape.encloses(x));
        match coincide(&sides[i], &sides[j], slack) {
            None => others.push([i, j]),
            Some(false) if is_hole || is_inside() => slit_ends.extend(ends[i]),
            Some(_) => return Err(Fault::SidesMeet(i + 1, j + 1)),
        }
    }
    for [i, j] in others {
        let is_allowed = |x: Point| {
            let is_at = |end: &Point| distance(*end, x) <= 2.0 * slack;
            (j == i + 1 && is_at(&ends[j][0]))
                || (j - i == count - 1 && is_at(&ends[i][0]))
                || [&ends[i][..], &ends[j], &slit_ends].iter().all(|ends| ends.iter().any(is_at))
        };
        if !contacts(&sides[i], &sides[j], slack).into_iter().all(is_allowed) {
            return Err(Fault::SidesMeet(i + 1, j + 1));
        }
    }
    Ok(())
}

fn check_curve(curve: &Curve) -> Result<(), Fault> {
    let velocities: Vec<_> = curve.knots().iter().map(|knot| curve.jet(knot.0)[1]).collect();
    let fastest = velocities.iter().map(|&v| dot(v, v)).fold(0.0, f64::max);
    if let Some(knot) = velocities.iter().position(|&v| dot(v, v) < STANDSTILL * fastest) {
        return Err(Fault::CurveStops(curve.knots()[knot].1));
    }
    let sides: Vec<_> = curve.knots().windows(2).map(|pair| (pair[0].1, pair[1].1)).collect();
    let slack = THINNEST * Bounds::around(sides.iter().map(|side| side.0)).radius();
    for (j, &side) in sides.iter().enumerate().skip(2) {
        let earlier = &sides[usize::from(j + 1 == sides.len())..j - 1];
        if earlier.iter().any(|&other| sides_meet(side, other, slack)) {
            return Err(Fault::CurveMeetsItself(side.0));
        }
    }
    Ok(())
}

fn sides_meet(first @ (a, b): (Point, Point), second @ (c, d): (Point, Point), slack: f64) -> bool {
    let apart = |i: usize| a[i].min(b[i]) > c[i].max(d[i]) + slack || c[i].min(d[i]) > a[i].max(b[i]) + slack;
    !apart(0)
        && !apart(1)
        && (turn(a, b, c) * turn(a, b, d) < 0.0 && turn(c, d, a) * turn(c, d, b) < 0.0
            || [(a, second), (b, second), (c, first), (d, first)]
                .iter()
                .any(|&(x, (from, to))| Path::Segment { from, to }.gap(x) <= slack))
}

/// On a line and in space: checks that each hole lies inside the outer shape, and apart from the others. Those that go
/// `through` it are checked in its section.
pub(super) fn holes(domain: &Domain, through: &[usize]) -> Result<(), Error> {
    let (parts, slack) = (domain.parts(), TOUCHING * domain.slack());
    for (hole, Part { shape, .. }) in parts.iter().enumerate().skip(1) {
        let is_inside =
            || parts[0].shape.encloses(on_surface(shape)) && !shapes_meet(shape, &parts[0].shape, slack);
        if !through.contains(&hole) && !is_inside() {
            return Err(blame(parts, hole, Fault::HoleOutside(parts[0].name.clone())));
        }
        let others = (1..hole).filter(|other| !(through.contains(&hole) && through.contains(other)));
        for other in others
            .map(|other| &parts[other])
            .filter(|other| shape.bounds().gap(&other.shape.bounds()) <= slack)
        {
            if shape.encloses(on_surface(&other.shape))
                || other.shape.encloses(on_surface(shape))
                || shapes_meet(shape, &other.shape, slack)
            {
                return Err(blame(parts, hole, Fault::HolesMeet(other.name.clone())));
            }
        }
    }
    Ok(())
}

/// A point of a shape's boundary.
pub(super) fn on_surface(shape: &Shape) -> Point {
    shape.surfaces(false)[0].1.middle().0
}

/// On a line and in space: whether the boundaries of two shapes meet.
pub(super) fn shapes_meet(first: &Shape, second: &Shape, slack: f64) -> bool {
    if [first, second].iter().any(|shape| matches!(shape, Shape::Prism { .. })) {
        return super::extrusion::may_meet(first, second, slack);
    }
    let others = second.surfaces(false);
    first.surfaces(false).iter().any(|own| others.iter().any(|other| surfaces_meet(&own.1, &other.1, slack)))
}

fn surfaces_meet(first: &Surface, second: &Surface, slack: f64) -> bool {
    match (first, second) {
        (Surface::Face { bounds, .. }, Surface::Face { bounds: other, .. }) => bounds.gap(other) <= slack,
        (Surface::Sphere { center, radius, .. }, other) | (other, Surface::Sphere { center, radius, .. }) => {
            let farthest = match other {
                Surface::Sphere { center: other, radius, .. } => distance(*center, *other) + radius,
                Surface::Face { bounds: Bounds { min, max }, .. } => {
                    let far = |i: usize| (center[i] - min[i]).max(max[i] - center[i]);
                    distance([far(0), far(1), far(2)], point(&[]))
                }
                _ => unreachable!("the shapes are boxes and balls"),
            };
            (distance(other.nearest(*center).0, *center) - slack..=farthest + slack).contains(radius)
        }
        _ => unreachable!("the shapes are boxes and balls"),
    }
}
