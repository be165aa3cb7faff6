//! Rules for a quantity on one patch: inside it, on its boundary, or at a point.

use std::f64::consts::{PI, TAU};

use rflab_core::quadrature::Rule;
use rflab_core::random::Stream;
use rflab_problem::geometry::points::{direction, lattice};
use rflab_problem::geometry::{Bounds, Path, Point, Surface, along, distance, dot, lifted};

use crate::approximation::Local;
use crate::equation::Equation;
use crate::quadrature::{Mark, Plan, crowded, degree_of_patch, on_section};
use crate::region::Facet;

/// The nodes of one panel. On panels that shrink by `GRADING` towards a singularity, they integrate to rounding.
const PANEL_NODES: usize = 16;
const GRADING: f64 = 0.25;
/// The panels along a side of a patch for each degree, and along a piece for each fundamental solution, at the density 1.
const PANELS_PER_DEGREE: f64 = 0.15;
const PANELS_PER_POLE: f64 = 0.12;
/// Panels stop at this fraction of a facet from a corner, and at this many rounding units. The rest is extrapolated
/// from one power of the distance, which needs a short rest. Nearer to the tip, rounding moves the nodes too much.
const INNERMOST: (f64, f64) = (1e-11, 300.0);
/// A corner within this many rounding units of a facet's end is at that end.
const AT_END: f64 = 64.0;
/// The size of a formula near a point is taken at this many points, within this fraction of the domain.
const NEARBY: (usize, f64) = (48, 0.2);

#[derive(Clone, Copy)]
pub struct Node {
    pub x: Point,
    /// On the boundary: the piece of the subdomain, and the normal.
    pub piece: Option<usize>,
    pub normal: Point,
    pub weight: f64,
}

#[derive(Default)]
pub struct Nodes {
    pub all: Vec<Node>,
    /// For each corner towards which panels shrink: where the nodes of its last two panels start.
    pub tails: Vec<usize>,
    /// Whether only the first node has a weight, and the others show the size of the formula near it.
    pub is_value: bool,
}

impl Nodes {
    /// Within a patch. If the integrand `is_steep`, it may be infinite at corners.
    pub fn inside(equation: &Equation, local: &Local, marks: &[Mark], is_steep: bool, density: f64) -> Self {
        let corners = &local.space.corners;
        let tips: Vec<_> = corners.iter().map(|own| own.corner.at).collect();
        let is_singular =
            corners.iter().any(|own| own.has_infinite_gradient() && local.region.gap(own.corner.at) == 0.0);
        let rule = Plan { tips: &tips, marks, crowding: 1 + usize::from(is_steep && is_singular), density };
        let unit = equation.radius().powi(equation.dim() as i32);
        let node =
            |(x, weight): (Point, f64)| Node { x, piece: None, normal: [0.0; 3], weight: weight * unit };
        // A fine rule has nodes within the rounding of a tip, where a gradient has no value. They stand for next to no area.
        let is_off_tips = |(x, _): &(Point, f64)| !corners.iter().any(|own| own.is_tip(*x));
        Self {
            all: rule.nodes(equation, local).into_iter().filter(is_off_tips).map(node).collect(),
            ..Self::default()
        }
    }

    /// Adds those of a facet. In the plane, its panels also end at these parameters.
    pub fn add_facet(
        &mut self,
        equation: &Equation,
        local: &Local,
        facet: &Facet,
        marks: &[f64],
        density: f64,
    ) {
        let count = (density * (degree_of_patch(equation, local) + PANEL_NODES as f64 / 2.0)) as usize;
        let node = |(x, normal), weight| Node { x, piece: Some(facet.piece), normal, weight };
        match facet.surface(equation) {
            Surface::Path(path) => self.add_path(equation, local, (facet, path), marks, density),
            surface if equation.dim() == 1 => self.all.push(node(surface.middle(), 1.0)),
            Surface::Face { bounds, normal } => {
                let (rule, axis) = (crowded(count, 1), normal.iter().position(|&c| c != 0.0).unwrap_or(0));
                let area: f64 = (1..3).map(|step| 2.0 * bounds.half_widths()[(axis + step) % 3]).product();
                for (&(s, first), &(t, second)) in rule.iter().flat_map(|a| rule.iter().map(move |b| (a, b)))
                {
                    let mut fractions = [0.0, s, t];
                    fractions.rotate_right(axis);
                    self.all.push(node((bounds.at(fractions), *normal), area * first * second));
                }
            }
            Surface::Wall { path, z } => {
                let along_path =
                    crowded((count as f64 * local.region.faces(facet.surface(equation))) as usize, 1);
                for (&(s, first), (t, second)) in
                    along_path.iter().flat_map(|a| crowded(count, 1).into_iter().map(move |b| (a, b)))
                {
                    let area = dot(path.jet(s)[1], path.jet(s)[1]).sqrt() * (z[1] - z[0]);
                    self.all.push(node(lifted(path.at(s), z[0] + t * (z[1] - z[0])), area * first * second));
                }
            }
            Surface::Cap { section, level, sign } => {
                let nodes = on_section(section, 2 * count).into_iter();
                self.all
                    .extend(nodes.map(|(x, weight)| node(lifted((x, [0.0, 0.0, *sign]), *level), weight)));
            }
            Surface::Sphere { center, radius, sign } => {
                for (height, weight) in Rule::gauss(count).on(0.0, 1.0).iter() {
                    let rays =
                        (0..2 * count).map(|step| direction(3, step as f64 / (2 * count) as f64, height));
                    let weight = weight * TAU * radius * radius / count as f64;
                    self.all.extend(
                        rays.map(|ray| node((along(*center, *radius, ray), ray.map(|c| sign * c)), weight)),
                    );
                }
            }
        }
    }

    fn add_path(
        &mut self,
        equation: &Equation,
        local: &Local,
        (facet, path): (&Facet, &Path),
        marks: &[f64],
        density: f64,
    ) {
        let ([low, high], measure) = (facet.span, local.region.scaled_length(facet, path));
        let poles =
            local.space.fundamental.counts.get(facet.piece).map_or(0.0, |&count| count as f64 * (high - low));
        let harmonics = path.curve().map_or(0.0, |curve| curve.degree() as f64 * (high - low) * PI);
        let by_waves =
            PANELS_PER_DEGREE * degree_of_patch(equation, local) * (measure.total() / 2.0).max(1.0);
        // One more for each rule, so that no two are the same.
        let panels = (density * (by_waves + PANELS_PER_POLE * poles + harmonics + PI)) as usize;
        let mut edges: Vec<_> =
            (0..=panels).map(|panel| low + (high - low) * panel as f64 / panels as f64).collect();
        edges.extend(marks.iter().map(|s| low + (s - low).rem_euclid(1.0)).filter(|s| *s < high));
        edges.sort_by(f64::total_cmp);
        edges.dedup();

        // Panels between marks are the same in each rule, so their nodes must not be.
        let [graded, even] = [PANEL_NODES, (PANEL_NODES as f64 * density.sqrt()) as usize].map(Rule::gauss);
        let push = |all: &mut Vec<Node>, gauss: &Rule, from: f64, to: f64| {
            all.extend(gauss.on(from.min(to), from.max(to)).iter().map(|(s, weight)| {
                let ((x, normal), velocity) = (path.at(s), path.jet(s)[1]);
                Node { x, piece: Some(facet.piece), normal, weight: weight * dot(velocity, velocity).sqrt() }
            }));
        };
        let is_corner = |s: f64| {
            local
                .space
                .corners
                .iter()
                .any(|own| distance(own.corner.at, path.jet(s)[0]) <= AT_END * equation.rounding)
        };
        for (place, pair) in edges.windows(2).enumerate() {
            let (end, other) = if place == 0 { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
            if !((place == 0 || place + 2 == edges.len()) && is_corner(end)) {
                push(&mut self.all, &even, pair[0], pair[1]);
                continue;
            }
            let velocity = path.jet(end)[1];
            let innermost = (INNERMOST.0 * (high - low))
                .max(INNERMOST.1 * equation.rounding / dot(velocity, velocity).sqrt());
            // The rules stop at different depths, so that their gap shows the error of the extrapolation.
            let depth = (innermost / (other - end).abs() * GRADING.powf(-2.0 / density / density)).ln()
                / GRADING.ln();
            for panel in 0..(depth as i32).max(2) {
                let [from, to] = [panel, panel + 1].map(|power| end + (other - end) * GRADING.powi(power));
                push(&mut self.all, &graded, from, to);
            }
            self.tails.push(self.all.len() - 2 * PANEL_NODES);
        }
    }

    /// The nodes of the two last panels of a tail.
    pub fn last_panels(start: usize) -> [std::ops::Range<usize>; 2] {
        [0, 1].map(|panel| start + panel * PANEL_NODES..start + (panel + 1) * PANEL_NODES)
    }

    /// A node with the weight 1, and then points of the patch near it, with none.
    pub fn about(equation: &Equation, local: &Local, node: Node) -> Self {
        let (reach, dim) = (NEARBY.1 * equation.radius(), equation.dim());
        let around = |sign: f64| local.region.bounds.clamp(along(node.x, sign * reach, [1.0; 3]));
        let bounds = Bounds { min: around(-1.0), max: around(1.0) };
        let nearby = lattice(dim, &mut Stream::new(0, &["nearby"]))
            .take(NEARBY.0)
            .map(|fractions| bounds.at(fractions));
        let nearby = nearby.filter(|&x| local.region.holds(equation, x)).map(|x| Node {
            x,
            piece: None,
            weight: 0.0,
            ..node
        });
        Self { all: std::iter::once(node).chain(nearby).collect(), tails: Vec::new(), is_value: true }
    }
}
