//! In the plane, subdomains are the faces of the arrangement of all outlines.
//!
//! A slit or a crack is made a part of one more outline, so that its two faces fall to different subdomains. Periodic
//! sides are parted by a line between them, and two sectors of one face at a vertex by a wedge.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::f64::consts::TAU;

use super::{PERIODIC_CUTS, Side, Subdomain, Undivided};
use crate::geometry::arrangement::{Edge, arrange};
use crate::geometry::contact::beside;
use crate::geometry::path::signed_area;
use crate::geometry::{Domain, Part, Path, Point, Shape, along, difference, distance, dot};

/// Up to this many slits are extended across the whole domain, which leaves the simplest subdomains. With more, the
/// lines would cut each other into many, so each slit gets a small rectangle.
const MOST_EXTENDED: usize = 2;
/// That rectangle goes on beyond the slit's tips, and to its side, by this fraction of its length. In a smaller one
/// the tips would crowd its corners, and a larger one meets more neighbours. An odd number avoids coincidences.
const MARGIN: f64 = 0.613;
/// The edges at a vertex are ordered where they have gone this fraction of the shortest one. Tangent edges have parted
/// by then, and none has turned far.
const FAN_RADIUS: f64 = 1e-2;

/// A wedge's sides lie at this fraction of the angles between the sectors. The middle would often run into a vertex.
const BETWEEN_SECTORS: f64 = 0.46;
/// The sides of a wedge's rim. With four, even that of a full turn holds most of its disc.
const RIM_SIDES: u32 = 4;

/// An edge, with the side that is on its left.
type HalfEdge = (usize, usize);

pub(super) fn divide<M: PartialEq>(
    domain: &Domain,
    shapes: &[Shape],
    material: impl Fn(&[bool]) -> M,
    periodic: [bool; 3],
) -> Result<Vec<Subdomain>, Undivided> {
    let mut partings = partings(domain, periodic);
    let subdomains = faces(domain, shapes, &partings, &material, periodic)?;
    let count = partings.len();
    partings.extend(wedges(&subdomains, domain.bounds().radius()));
    if partings.len() == count {
        Ok(subdomains)
    } else {
        faces(domain, shapes, &partings, &material, periodic)
    }
}

fn faces<M: PartialEq>(
    domain: &Domain,
    shapes: &[Shape],
    partings: &[Shape],
    material: impl Fn(&[bool]) -> M,
    periodic: [bool; 3],
) -> Result<Vec<Subdomain>, Undivided> {
    let (slack, pieces) = (domain.snap(), domain.pieces().len());
    let mut paths = domain.paths();
    paths.extend(shapes.iter().flat_map(Shape::paths));
    let curves = paths.len();
    paths.extend(partings.iter().flat_map(Shape::paths));
    let mut edges = arrange(&paths, &[], slack);
    if periodic.contains(&true) {
        edges = arrange(&paths, &opposite_vertices(domain, &edges, periodic), slack);
    }

    let within =
        |shapes: &[Shape], x: Point| shapes.iter().map(|shape| shape.encloses(x)).collect::<Vec<_>>();
    let label = |x: Point| domain.encloses(x).then(|| (material(&within(shapes, x)), within(partings, x)));
    let mut labels = Vec::new();
    edges.retain(|edge| {
        let [left, right] = beside(&edge.path, slack).map(label);
        let is_kept = left != right;
        labels.extend(is_kept.then_some([left, right]));
        is_kept
    });
    let label = |(edge, side): HalfEdge| &labels[edge][side];
    let halves: Vec<_> = (0..edges.len())
        .flat_map(|edge| [(edge, 0), (edge, 1)])
        .filter(|&half| label(half).is_some())
        .collect();
    let inside = |(edge, side): HalfEdge| beside(&edges[edge].path, slack)[side];

    let mut outlines = Vec::new();
    for cycle in cycles(&edges, &halves)? {
        if let Some(&half) = cycle.iter().find(|&&half| label(half) != label(cycle[0])) {
            return Err(Undivided::Tangled { x: inside(half) });
        }
        let chain: Vec<_> = cycle.iter().map(|&(edge, side)| edges[edge].facing(side)).collect();
        outlines.push((signed_area(&chain), Shape::Outline(chain), cycle));
    }
    // An anticlockwise outline bounds a face, and a clockwise one is a hole in the least face that holds it.
    let (outer, holes): (Vec<_>, Vec<_>) = outlines.iter().partition(|outline| outline.0 > 0.0);
    let mut faces: Vec<_> = outer.into_iter().map(|outline| vec![outline]).collect();
    for hole in holes {
        let (x, own) = (inside(hole.2[0]), label(hole.2[0]));
        let around = faces.iter_mut().filter(|face| label(face[0].2[0]) == own && face[0].1.encloses(x));
        around.min_by(|a, b| a[0].0.total_cmp(&b[0].0)).ok_or(Undivided::Tangled { x })?.push(hole);
    }

    let halves_of = |face: usize| faces[face].iter().flat_map(|outline| outline.2.iter().copied());
    let places: HashMap<_, _> = (0..faces.len())
        .flat_map(|face| halves_of(face).enumerate().map(move |(piece, half)| (half, (face, piece))))
        .collect();
    let side = |half @ (edge, side): HalfEdge| {
        let piece = edges[edge].source(side).filter(|&source| source < pieces);
        let twin = places.get(&(edge, 1 - side)).copied().filter(|_| piece.is_none());
        let curve = piece.or(Some(edges[edge].sources[0].0)).filter(|&source| source < curves);
        (piece.is_some() || twin.is_some())
            .then_some(Side { piece, twin, curve })
            .ok_or(Undivided::Tangled { x: inside(half) })
    };
    let subdomain = |face: usize| {
        let parts = faces[face].iter().map(|outline| Part::new("", outline.1.clone())).collect();
        Ok(Subdomain {
            domain: Domain::assemble(parts),
            within: within(shapes, inside(faces[face][0].2[0])),
            sides: halves_of(face).map(side).collect::<Result<_, _>>()?,
        })
    };
    (0..faces.len()).map(subdomain).collect()
}

/// Shapes that have one face of each slit or narrow gap, and one of each pair of periodic sides.
fn partings(domain: &Domain, periodic: [bool; 3]) -> Vec<Shape> {
    let (bounds, slack) = (domain.parts()[0].shape.bounds(), domain.snap());
    let is_slit = |edge: &Edge| edge.source(0).is_some() && edge.source(1).is_some();
    let slits = arrange(&domain.paths(), &[], slack).into_iter().filter(is_slit).map(|edge| edge.path);
    let slits: Vec<_> = slits.chain(domain.narrow_gaps()).collect();
    let parting = |slit: &Path| match (slit.curve(), slit.jet(0.0), slit.jet(1.0)) {
        (Some(curve), ..) => Shape::Curve(curve.clone()),
        (None, [from, step, _], [to, ..]) => {
            let margin =
                if slits.len() > MOST_EXTENDED { MARGIN } else { 3.0 * bounds.radius() / distance(from, to) };
            let [first, second] = [along(from, -margin, step), along(to, margin, step)];
            let aside = |x: Point| along(x, margin, [-step[1], step[0], 0.0]);
            Shape::Polygon([first, second, aside(second), aside(first)].map(|[x, y, _]| [x, y]).to_vec())
        }
    };
    let lower_part = |axis: usize| {
        let mut max = bounds.max;
        max[axis] = bounds.at([PERIODIC_CUTS[0]; 3])[axis];
        Shape::Box { min: bounds.min[..2].to_vec(), max: max[..2].to_vec() }
    };
    slits.iter().map(parting).chain((0..2).filter(|&axis| periodic[axis]).map(lower_part)).collect()
}

/// Where a subdomain touches itself at a vertex: a wedge about each of its sectors there but one.
fn wedges(subdomains: &[Subdomain], radius: f64) -> Vec<Shape> {
    let mut fans = BTreeMap::<_, Vec<_>>::new();
    for (number, Subdomain { domain, .. }) in subdomains.iter().enumerate() {
        let paths = domain.paths();
        for (path, before) in paths
            .iter()
            .enumerate()
            .filter_map(|(piece, path)| Some((path, &paths[domain.piece_before(piece)?])))
        {
            let at = path.jet(0.0)[0];
            let rays = [path.jet(FAN_RADIUS)[0], before.jet(1.0 - FAN_RADIUS)[0]].map(|x| difference(x, at));
            let length = path.bounds().radius().min(before.bounds().radius());
            fans.entry((number, at.map(f64::to_bits)))
                .or_default()
                .push((rays.map(|[dx, dy, _]| dy.atan2(dx)), length));
        }
    }
    fans.retain(|_, fan| fan.len() > 1);
    let (is_few, mut wedges) = (fans.len() <= MOST_EXTENDED, Vec::new());
    for ((_, at), mut fan) in fans {
        fan.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        let (at, shortest) = (at.map(f64::from_bits), fan.iter().map(|own| own.1).fold(radius, f64::min));
        let reach = if is_few { 5.0 * radius } else { MARGIN * shortest };
        let after = |sector: usize| {
            let (end, next) = (fan[sector].0[1], fan[(sector + 1) % fan.len()].0[0]);
            end + BETWEEN_SECTORS * (next - end).rem_euclid(TAU)
        };
        for sector in 1..fan.len() {
            let (from, turn) = (after(sector - 1), (after(sector) - after(sector - 1)).rem_euclid(TAU));
            let rim =
                (0..=RIM_SIDES).map(|step| (from + turn * f64::from(step) / f64::from(RIM_SIDES)).sin_cos());
            let rim = rim.map(|(sin, cos)| [at[0] + reach * cos, at[1] + reach * sin]);
            wedges.push(Shape::Polygon(std::iter::once([at[0], at[1]]).chain(rim).collect()));
        }
    }
    wedges
}

/// The points opposite the vertices on periodic sides, so that both sides are split alike.
fn opposite_vertices(domain: &Domain, edges: &[Edge], periodic: [bool; 3]) -> Vec<Point> {
    let mut points = Vec::new();
    for edge in edges {
        let piece = edge.sources[0].0;
        if let Some(axis) = domain.side_across(piece).filter(|&axis| periodic[axis]) {
            let sign = domain.pieces()[piece].surface.middle().1[axis];
            points.extend(
                edge.path.ends().into_iter().flatten().map(|end| along(end, -sign, domain.period(axis))),
            );
        }
    }
    points
}

/// The closed chains of half-edges that each keep one face on their left.
fn cycles(edges: &[Edge], halves: &[HalfEdge]) -> Result<Vec<Vec<HalfEdge>>, Undivided> {
    let mut fans = BTreeMap::<usize, Vec<HalfEdge>>::new();
    for (edge, ends) in edges.iter().enumerate().filter_map(|(edge, own)| Some((edge, own.ends?))) {
        (0..2).for_each(|side| fans.entry(ends[side]).or_default().push((edge, side)));
    }
    // What arrives at a vertex goes on along the next edge clockwise.
    let mut next = HashMap::new();
    for fan in fans.values_mut() {
        let speed = |(edge, side): HalfEdge| {
            let velocity = edges[edge].path.jet(side as f64)[1];
            dot(velocity, velocity).sqrt()
        };
        let radius = FAN_RADIUS * fan.iter().map(|&half| speed(half)).fold(f64::INFINITY, f64::min);
        let angle = |half @ (edge, side): HalfEdge| {
            let at = |s: f64| edges[edge].path.jet((side as f64 - s).abs())[0];
            let [dx, dy, _] = difference(at(radius / speed(half)), at(0.0));
            dy.atan2(dx)
        };
        fan.sort_by(|&a, &b| angle(a).total_cmp(&angle(b)));
        next.extend(
            fan.iter()
                .zip(fan.iter().cycle().skip(1))
                .map(|(&leaving, &(edge, side))| ((edge, 1 - side), leaving)),
        );
    }
    let mut left: BTreeSet<_> = halves.iter().copied().collect();
    let mut cycles = Vec::new();
    while let Some(first) = left.pop_first() {
        let mut cycle = vec![first];
        while let Some(&half) = next.get(&cycle[cycle.len() - 1]).filter(|&&half| half != first) {
            if !left.remove(&half) {
                return Err(Undivided::Tangled { x: edges[half.0].path.jet(half.1 as f64)[0] });
            }
            cycle.push(half);
        }
        cycles.push(cycle);
    }
    Ok(cycles)
}
