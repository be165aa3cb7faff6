//! What makes a domain unfit.

use super::shape::{sides, turn};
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
    #[error("has {0} coordinates, but the domain has {1}")]
    OtherDimension(usize, usize),
    #[error("has a number that is not finite, or a size outside 1e-30 to 1e30")]
    OutOfRange,
    #[error("is empty: a radius must be positive, and `min` below `max`")]
    Empty,
    #[error("is too thin, for its size or its distance from the origin, to be held in doubles")]
    TooThin,
    #[error("must have 3 to {MAX_VERTICES} vertices")]
    VertexCount,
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
    #[error("is a hole that meets the hole `{0}`")]
    HolesMeet(String),
    #[error("is one hole more than the limit of {MAX_HOLES}")]
    TooManyHoles,
    #[error("is the name of two shapes or sides")]
    RepeatedName,
}

fn blame(parts: &[Part], part: usize, fault: Fault) -> Error {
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
            check_shape(shape)
        };
        checked.map_err(|fault| blame(parts, index, fault))?;
    }
    Ok(())
}

fn check_shape(shape: &Shape) -> Result<(), Fault> {
    let numbers = match shape {
        _ if !(1..=3).contains(&shape.dim()) => return Err(Fault::Dimension),
        Shape::Box { min, max } if min.len() != max.len() => return Err(Fault::Dimension),
        Shape::Box { min, max } if min.iter().zip(max).any(|(min, max)| min >= max) => {
            return Err(Fault::Empty);
        }
        Shape::Ball { radius, .. } if *radius <= 0.0 => return Err(Fault::Empty),
        Shape::Polygon(vertices) if !(3..=MAX_VERTICES).contains(&vertices.len()) => {
            return Err(Fault::VertexCount);
        }
        Shape::Box { min, max } => [&min[..], max].concat(),
        Shape::Ball { center, radius } => [&center[..], &[*radius]].concat(),
        Shape::Polygon(vertices) => vertices.concat(),
        Shape::Curve(_) => Vec::new(),
    };
    let bounds = shape.bounds();
    if !numbers.iter().all(|x| x.is_finite()) || !SIZES.contains(&bounds.reach()) {
        return Err(Fault::OutOfRange);
    }
    match shape {
        Shape::Polygon(vertices) => check_polygon(vertices, THINNEST * bounds.radius())?,
        Shape::Curve(curve) => check_curve(curve)?,
        _ => {}
    }
    let resolved = bounds.half_widths()[..shape.dim()].iter().all(|half| *half > THINNEST * bounds.reach());
    if resolved { Ok(()) } else { Err(Fault::TooThin) }
}

fn check_polygon(vertices: &[[f64; 2]], slack: f64) -> Result<(), Fault> {
    let (sides, count): (Vec<_>, _) = (sides(vertices).collect(), vertices.len());
    if let Some(side) = sides.iter().position(|&(a, b)| distance(a, b) <= slack) {
        return Err(Fault::RepeatedVertex(side + 1, (side + 1) % count + 1));
    }
    for (i, j) in (0..count).flat_map(|j| (0..j).map(move |i| (i, j))) {
        let (first, second) = if j == i + 1 { (sides[i], sides[j]) } else { (sides[j], sides[i]) };
        let meet = if j == i + 1 || j - i == count - 1 {
            gap_to_side(first.0, second).min(gap_to_side(second.1, first)) <= slack
        } else {
            sides_meet(first, second, slack)
        };
        if meet {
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
    let (sides, slack) = (
        outline(&Path::Loop(curve.clone())),
        THINNEST * curve.knots().iter().map(|knot| distance(knot.1, curve.at(0.0))).fold(0.0, f64::max),
    );
    for (j, &side) in sides.iter().enumerate().skip(2) {
        let earlier = &sides[usize::from(j + 1 == sides.len())..j - 1];
        if earlier.iter().any(|&other| sides_meet(side, other, slack)) {
            return Err(Fault::CurveMeetsItself(side.0));
        }
    }
    Ok(())
}

fn outline(path: &Path) -> Vec<(Point, Point)> {
    match path {
        Path::Segment { from, to } => vec![(*from, *to)],
        Path::Loop(curve) => curve.knots().windows(2).map(|pair| (pair[0].1, pair[1].1)).collect(),
    }
}

fn gap_to_side(x: Point, (from, to): (Point, Point)) -> f64 {
    let side = Path::Segment { from, to };
    distance(side.jet(side.nearest(x))[0], x)
}

fn sides_meet(first @ (a, b): (Point, Point), second @ (c, d): (Point, Point), slack: f64) -> bool {
    let apart = |i: usize| a[i].min(b[i]) > c[i].max(d[i]) + slack || c[i].min(d[i]) > a[i].max(b[i]) + slack;
    !apart(0)
        && !apart(1)
        && (turn(a, b, c) * turn(a, b, d) < 0.0 && turn(c, d, a) * turn(c, d, b) < 0.0
            || [(a, second), (b, second), (c, first), (d, first)]
                .iter()
                .any(|&(x, side)| gap_to_side(x, side) <= slack))
}

/// Checks that each hole lies inside the outer shape, and apart from the others.
pub(super) fn holes(domain: &Domain) -> Result<(), Error> {
    let (parts, slack) = (domain.parts(), TOUCHING * domain.slack());
    let bounds: Vec<_> = parts.iter().map(|part| part.shape.bounds()).collect();
    let surfaces = |part: usize| {
        domain.pieces().iter().filter(move |piece| piece.part == part).map(|piece| &piece.surface)
    };
    let encloses = |a: usize, b: usize| {
        surfaces(b).take(1).all(|surface| parts[a].shape.encloses(surface.nearest(bounds[b].min).0))
    };
    let meet = |a: usize, b: usize| {
        surfaces(a).any(|first| surfaces(b).any(|second| surfaces_meet(first, second, slack)))
    };
    for hole in 1..parts.len() {
        if !encloses(0, hole) || meet(hole, 0) {
            return Err(blame(parts, hole, Fault::HoleOutside(parts[0].name.clone())));
        }
        for other in (1..hole).filter(|&other| bounds[hole].gap(&bounds[other]) <= slack) {
            if encloses(hole, other) || encloses(other, hole) || meet(hole, other) {
                return Err(blame(parts, hole, Fault::HolesMeet(parts[other].name.clone())));
            }
        }
    }
    Ok(())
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
                Surface::Path(_) => unreachable!("paths lie in the plane"),
            };
            (distance(other.nearest(*center).0, *center) - slack..=farthest + slack).contains(radius)
        }
        (Surface::Path(first), Surface::Path(second)) => paths_meet(first, second, slack),
        _ => unreachable!("the parts have one dimension"),
    }
}

/// Whether the outlines meet, or the paths touch between the knots where the outlines are closest.
fn paths_meet(first: &Path, second: &Path, slack: f64) -> bool {
    let (sides, others) = (outline(first), outline(second));
    let extent = |sides: &[(Point, Point)]| Bounds::around(sides.iter().flat_map(|side| [side.0, side.1]));
    if extent(&sides).gap(&extent(&others)) > slack {
        return false;
    }
    if sides.iter().any(|&side| others.iter().any(|&other| sides_meet(side, other, slack))) {
        return true;
    }
    let ((Path::Loop(curve), other) | (other, Path::Loop(curve))) = (first, second) else { return false };
    // Negative on the far side of the other path, so that a shallow crossing counts too.
    let gap = |s: f64| {
        let x = curve.at(s);
        let (foot, normal) = other.at(other.nearest(x));
        let depth = dot(super::difference(foot, x), normal);
        if depth < -0.999 * distance(foot, x) && matches!(other, Path::Loop(_)) {
            depth
        } else {
            distance(foot, x)
        }
    };
    let closest =
        (0..64).map(|j| f64::from(j) / 64.0).map(|s| (gap(s), s)).min_by(|a, b| a.0.total_cmp(&b.0));
    let (mut least, mut s) = closest.unwrap_or_default();
    for halving in 7..27 {
        for trial in [s - 0.5f64.powi(halving), s + 0.5f64.powi(halving)] {
            let gap = gap(trial);
            (least, s) = if gap < least { (gap, trial) } else { (least, s) };
        }
    }
    least <= slack
}
