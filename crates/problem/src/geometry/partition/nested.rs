//! On a line and in space, the sides of boxes cut an outer box into smaller ones, and other shapes are nested in those.

use super::{PERIODIC_CUTS, Side, Subdomain, Undivided, pair};
use crate::geometry::points::Grid;
use crate::geometry::validate::{on_surface, shapes_meet};
use crate::geometry::{Domain, Part, Shape, along, distance};

/// The most boxes in space. Each is one dense patch, and more would take minutes.
pub(super) const MOST_BOXES: usize = 27;

pub(super) fn divide(
    domain: &Domain,
    shapes: &[Shape],
    periodic: [bool; 3],
) -> Result<Vec<Subdomain>, Undivided> {
    let (slack, outer) = (domain.snap(), &domain.parts()[0].shape);
    let holes: Vec<_> = domain.parts()[1..].iter().map(|part| &part.shape).collect();
    let mut distinct: Vec<&Shape> = Vec::new();
    for shape in holes.iter().copied().chain(shapes) {
        distinct.extend((shape != outer && !distinct.contains(&shape)).then_some(shape));
    }
    let meets_another = |shape: &Shape| {
        distinct.iter().chain([&outer]).any(|&other| other != shape && shapes_meet(shape, other, slack))
    };
    let is_box = |shape: &Shape| matches!(shape, Shape::Box { .. });
    let cuts = |shape: &&Shape| domain.dim() == 1 || is_box(outer) && is_box(shape) && meets_another(shape);
    let (cutting, nested): (Vec<&Shape>, Vec<&Shape>) = distinct.iter().copied().partition(cuts);
    let cells = if domain.dim() == 1 || is_box(outer) {
        boxes(domain, &cutting, &nested, periodic)?
    } else {
        vec![outer.clone()]
    };

    let all: Vec<_> = cells.iter().chain(nested.iter().copied()).collect();
    for (place, shape) in all.iter().enumerate().skip(cells.len()) {
        if let Some(other) = all[..place].iter().find(|other| shapes_meet(shape, other, slack)) {
            let surfaces =
                other.surfaces(false).into_iter().map(|own| own.1.nearest(shape.bounds().center()).0);
            let x = surfaces.min_by(|a, b| {
                distance(*a, shape.bounds().center()).total_cmp(&distance(*b, shape.bounds().center()))
            });
            return Err(Undivided::SurfacesMeet { x: x.unwrap_or_default() });
        }
    }
    let parent = |place: usize| {
        let around =
            (0..all.len()).filter(|&other| other != place && all[other].encloses(on_surface(all[place])));
        around.min_by(|&a, &b| all[a].bounds().radius().total_cmp(&all[b].bounds().radius()))
    };
    let parents: Vec<_> =
        (0..all.len()).map(|place| parent(place).filter(|_| place >= cells.len())).collect();

    let mut subdomains = Vec::new();
    for (place, shape) in all.iter().enumerate() {
        let (x, normal) = shape.surfaces(false)[0].1.middle();
        let inside = along(x, -2.0 * slack, normal);
        if domain.encloses(inside) {
            let children = (0..all.len()).filter(|&child| parents[child] == Some(place));
            let own = Domain::assemble(
                [place].into_iter().chain(children).map(|own| Part::new("", all[own].clone())).collect(),
            );
            let side = |(x, normal)| {
                let is_boundary = !domain.encloses(along(x, 2.0 * slack, normal));
                Side { piece: is_boundary.then(|| domain.nearest(x).piece), ..Side::default() }
            };
            let sides = own.pieces().iter().map(|piece| side(piece.surface.middle())).collect();
            subdomains.push(Subdomain {
                domain: own,
                within: shapes.iter().map(|shape| shape.encloses(inside)).collect(),
                sides,
            });
        }
    }
    match pair(&mut subdomains, |side| side.piece.is_none(), [0.0; 3], slack) {
        Some(x) => Err(Undivided::SurfacesMeet { x }),
        None => Ok(subdomains),
    }
}

/// The boxes into which the sides of some shapes cut the domain's bounds, with at least two along a periodic axis.
fn boxes(
    domain: &Domain,
    cutting: &[&Shape],
    nested: &[&Shape],
    periodic: [bool; 3],
) -> Result<Vec<Shape>, Undivided> {
    let (bounds, dim) = (domain.bounds(), domain.dim());
    let levels = [0, 1, 2].map(|axis| levels(domain, axis, cutting, nested, periodic[axis]));
    let counts = levels.each_ref().map(|levels| levels.len() - 1);
    if dim == 3 && counts.iter().product::<usize>() > MOST_BOXES {
        return Err(Undivided::TooManyBoxes(MOST_BOXES));
    }
    let cell = |indices: [usize; 3]| {
        let [min, max] = [0, 1].map(|end| (0..dim).map(|axis| levels[axis][indices[axis] + end]).collect());
        Shape::Box { min, max }
    };
    Ok(Grid { bounds, counts }.indices().map(cell).collect())
}

/// The levels along an axis at which the domain and the `cutting` shapes end. A periodic axis has one between its ends,
/// clear of the `nested` shapes if it can be.
pub(super) fn levels(
    domain: &Domain,
    axis: usize,
    cutting: &[&Shape],
    nested: &[&Shape],
    is_periodic: bool,
) -> Vec<f64> {
    let (low, high, slack) = (domain.bounds().min[axis], domain.bounds().max[axis], domain.snap());
    let sides = cutting.iter().flat_map(|shape| [shape.bounds().min[axis], shape.bounds().max[axis]]);
    let mut levels: Vec<_> = sides.filter(|level| low + slack < *level && *level < high - slack).collect();
    if is_periodic && levels.is_empty() {
        let choices = PERIODIC_CUTS.map(|fraction| low + fraction * (high - low));
        let is_free = |level: &f64| {
            !nested.iter().any(|shape| (shape.bounds().min[axis]..=shape.bounds().max[axis]).contains(level))
        };
        levels.push(choices.into_iter().find(is_free).unwrap_or(choices[0]));
    }
    levels.sort_by(f64::total_cmp);
    levels.dedup_by(|a, b| *a - *b <= slack);
    [vec![low], levels, vec![high]].concat()
}
