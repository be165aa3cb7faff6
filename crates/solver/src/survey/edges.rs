//! The edges of a box or a prism, and its right-angled vertices.
//!
//! Across an edge the solution is as singular as at a corner in the plane, with an amplitude that varies along it
//! (Costabel, Dauge and Yosibash, SIAM J. Math. Anal. 35, 2004).

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use rflab_problem::geometry::{
    BoundaryPoint, Domain, Path, Point, along, difference, distance, dot, flat, lifted,
};
use rflab_problem::{Condition, Diffusion, Matrix};

use super::corners::{self, Corner, Coupling};
use crate::equation::{Class, Equation};
use crate::region::Region;
use crate::space::branch_cut;

/// A relative difference of angles or lengths under this is rounding.
const SAME: f64 = 1e-9;
/// The places along an edge at which the Dirichlet values of its faces are compared.
const SAMPLES: [f64; 3] = [0.13, 0.52, 0.91];

/// The coordinates about an edge: ξ and η across it, and a fraction along it.
#[derive(Clone, Copy, Debug)]
pub enum Frame {
    /// ξ and η run along two unit vectors from its start. The third vector goes to its end.
    Straight { start: Point, axes: [Point; 3] },
    /// A circle across z. ξ = side · (R² − ρ²)/2R, which unlike a distance is smooth on its axis, and η = up · Δz.
    Round { center: Point, radius: f64, side: f64, up: f64 },
}

impl Frame {
    /// About the point with these coordinates.
    pub fn at(&self, [xi, eta, fraction]: Point) -> Point {
        match *self {
            Self::Straight { start, axes } => {
                along(along(along(start, xi, axes[0]), eta, axes[1]), fraction, axes[2])
            }
            Self::Round { center, radius, side, up } => {
                let ((sin, cos), reach) = ((TAU * fraction).sin_cos(), radius - side * xi);
                along(center, 1.0, [reach * cos, reach * sin, up * eta])
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub frame: Frame,
    /// The wedge in ξ and η, with its tip at zero, and the argument of its branch cut.
    pub corner: Corner,
    pub cut: f64,
}

/// Where three faces meet at right angles, with the whole domain in their octant.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub at: Point,
    /// The inward directions of its edges, scaled so that the diffusion is isotropic and the domain has about the size 1.
    pub axes: [Point; 3],
    /// Whether the Dirichlet values jump on one of its edges.
    pub jumps: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Edges {
    pub edges: Vec<Edge>,
    pub vertices: Vec<Vertex>,
}

impl Edges {
    /// Those of the outer shape and of the holes through it. There are none for an edge of an interface, nor where a
    /// wall is curved otherwise than a circle.
    pub fn of(equation: &Equation) -> Self {
        let (domain, mut found) = (&equation.domain, Self::default());
        let Some((base, z)) = domain.parts()[0].shape.extrusion() else { return found };
        let Some(section) = domain.section().cloned().or_else(|| Domain::of(base).ok()) else { return found };
        // In a box as in a prism, the walls come in the order of the section's pieces, and then the two caps.
        let (walls, a) = (
            section.pieces().len(),
            equation.problem.diffusion.at(equation.global(domain.bounds().center()), 3),
        );
        let block =
            Diffusion::matrix([0, 1].map(|i| vec![a[i][0].into(), a[i][1].into()]).to_vec(), Vec::new());
        let Some(plane) = Equation::of_section(&section, block, |wall| equation.is_dirichlet(wall)) else {
            return found;
        };
        let (whole, breaks) = (Region::whole(&plane, &[]), vec![Vec::new(); walls]);
        for corner in corners::find(&plane, &breaks, &[]).unwrap_or_default() {
            let Some(faces) = corner.leaving.and_then(|wall| Some([wall, section.piece_before(wall)?]))
            else {
                continue;
            };
            let (at, axes) =
                (plane.global(corner.at), [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, z[1] - z[0]]]);
            let (frame, is_straight) =
                (Frame::Straight { start: [at[0], at[1], z[0]], axes }, corner.coupling == Coupling::None);
            if let Some(cut) = branch_cut(&plane, &whole, &corner) {
                found.add(
                    equation,
                    faces,
                    is_straight,
                    Edge { frame, corner: Corner { at: [0.0; 3], ..corner }, cut },
                );
            }
        }
        for (wall, path) in
            section.pieces().iter().enumerate().filter_map(|(wall, own)| Some((wall, own.surface.path()?)))
        {
            for (end, up) in [(0, 1.0), (1, -1.0)] {
                let (faces, (x, normal)) = ([walls + end, wall], path.at(0.5));
                let Some(frame) = rim(&section, path, z[end], up) else { continue };
                let across = projected(
                    &equation.problem.diffusion.at(equation.global(lifted((x, normal), z[end]).0), 3),
                    [normal.map(|own| -own), [0.0, 0.0, up]],
                );
                let corner = Corner::of_quadrant(across, faces.map(|face| equation.is_dirichlet(face)));
                found.add(
                    equation,
                    faces,
                    path.curve().is_none(),
                    Edge { frame, cut: corner.angle / 2.0 + PI, corner },
                );
            }
        }
        for wall in (0..walls).filter(|_| !equation.homogeneous) {
            for (end, up) in [(0, 1.0), (1, -1.0)] {
                found.vertices.extend(vertex(
                    equation,
                    &section,
                    [wall, walls + end],
                    (z[end], up),
                    &found.edges,
                ));
            }
        }
        found
    }

    fn add(&mut self, equation: &Equation, faces: [usize; 2], is_straight: bool, mut edge: Edge) {
        let is_robin =
            |face: &usize| matches!(equation.problem.condition(*face), Ok(Condition::Robin { .. }));
        let is_simple = equation.class <= Class::Helmholtz && !faces.iter().any(is_robin);
        // Beyond a cap an eigenfunction goes on smoothly, by reflection, and at other right angles nearly so.
        let is_smooth = equation.homogeneous && is_simple && edge.corner.angle < FRAC_PI_2 + SAME;
        let differ = |&fraction: &f64| {
            let x = edge.frame.at([0.0, 0.0, fraction]);
            let [a, b] = faces.map(|piece| {
                let (x, normal) = equation.domain.pieces()[piece].surface.nearest(x);
                equation.condition(BoundaryPoint { piece, x, normal }).map_or(0.0, |own| own.1)
            });
            (a - b).abs() > SAME * a.abs().max(b.abs()).max(SAME)
        };
        edge.corner.jumps = edge.corner.dirichlet == [true; 2] && SAMPLES.iter().any(differ);
        edge.corner.coupling = match edge.frame {
            _ if is_simple && is_straight => Coupling::Radial,
            Frame::Straight { .. } => Coupling::Full,
            // ξ is a length only on the circle itself, which is as if the diffusion changed its shape.
            Frame::Round { .. } => Coupling::Sheared,
        };
        edge.corner.has_arc = !is_straight && !equation.homogeneous;
        if !is_smooth && faces.iter().all(|&face| equation.has_condition(face)) {
            self.edges.push(edge);
        }
    }

    /// Whether waves alone are sure to converge slowly: an edge is re-entrant, or the values jump on it.
    pub fn are_severe(&self) -> bool {
        self.edges.iter().any(|edge| edge.corner.jumps || edge.corner.angle > PI + SAME)
    }
}

/// The diffusion in the plane of two unit vectors.
fn projected(a: &Matrix, axes: [Point; 2]) -> Matrix {
    let entry = |i: usize, j: usize| {
        axes.get(i).zip(axes.get(j)).map_or(0.0, |(u, v)| dot(*u, a.map(|row| dot(row, *v))))
    };
    [0, 1, 2].map(|i| [0, 1, 2].map(|j| entry(i, j)))
}

/// The edge between a wall and the cap at this level, from which the domain goes `up`.
fn rim(section: &Domain, path: &Path, level: f64, up: f64) -> Option<Frame> {
    let (x, normal) = path.at(0.0);
    let Some(curve) = path.curve() else {
        let axes = [normal.map(|own| -own), [0.0, 0.0, up], path.jet(0.0)[1]];
        return Some(Frame::Straight { start: [x[0], x[1], level], axes });
    };
    let center = along(curve.at(0.0), 0.5, difference(curve.at(0.5), curve.at(0.0)));
    let (radius, side) = (distance(center, x), dot(normal, difference(x, center)).signum());
    let is_circle =
        curve.knots().iter().all(|knot| (distance(knot.1, center) - radius).abs() < SAME * radius);
    // Outside a circle, the amplitudes have a pole at its centre.
    (is_circle && (side > 0.0 || !section.contains(center))).then_some(Frame::Round {
        center: [center[0], center[1], level],
        radius,
        side,
        up,
    })
}

/// The vertex at the start of a wall, on a cap.
fn vertex(
    equation: &Equation,
    section: &Domain,
    [wall, cap]: [usize; 2],
    (level, up): (f64, f64),
    edges: &[Edge],
) -> Option<Vertex> {
    let before = section.piece_before(wall)?;
    let [leaving, arriving] = [wall, before]
        .map(|piece| section.pieces()[piece].surface.path().filter(|path| path.curve().is_none()));
    let (at, normals) = (leaving?.jet(0.0)[0], [leaving?.at(0.0).1, arriving?.at(1.0).1]);
    let is_within = |x: Point| {
        normals.iter().all(|&normal| dot(normal, difference(flat(x), at)) < SAME * equation.radius())
    };
    let mut knots = section
        .pieces()
        .iter()
        .filter_map(|piece| piece.surface.path())
        .flat_map(|path| path.knots().into_owned());
    let is_right =
        (dot(normals[0], normals[1]).acos() - FRAC_PI_2).abs() < SAME && knots.all(|knot| is_within(knot.1));
    let at = [at[0], at[1], level];
    let a = equation.problem.diffusion_at(equation.global(at)).ok()?;
    let inward = [normals[0].map(|own| -own), normals[1].map(|own| -own), [0.0, 0.0, up]];
    let speeds = inward.map(|axis| projected(&a, [axis; 2])[0][0].sqrt());
    let unit = speeds.into_iter().fold(f64::INFINITY, f64::min) / (2.0 * equation.radius());
    let ends_here = |edge: &&Edge| {
        [0.0, 1.0].iter().any(|&end| distance(edge.frame.at([0.0, 0.0, end]), at) < SAME * equation.radius())
    };
    (is_right && [wall, before, cap].iter().all(|&face| equation.has_condition(face))).then(|| Vertex {
        at,
        axes: [0, 1, 2].map(|i| inward[i].map(|own| own * unit / speeds[i])),
        jumps: edges.iter().filter(ends_here).any(|edge| edge.corner.jumps),
    })
}
