//! The parameters by which a domain or a piece of its boundary is covered.

use std::f64::consts::{PI, TAU};

use rflab_formula::Enclosure;

use crate::geometry::{Bounds, Domain, Path, Point, Surface, along, distance, dot, flat, lifted};

/// A loop's parameter starts at an odd place, since data often break where its own starts.
const LOOP_START: f64 = 0.137_035;
/// The roundings of a point that are left out at each end of a straight side. Boundary data are often
/// singular at a vertex, and an enclosure of the position there would reach round it.
const END_MARGIN: f64 = 16.0;
/// How much finer the rounding may be near zero. Down to there, a power x^0.3 has seven digits.
const FINEST: f64 = 1e-12;

/// A map from a box of parameters to places with their normals.
#[derive(Clone, Copy, Debug)]
pub enum Chart<'a> {
    /// The first coordinate, between two values.
    Interval(f64, f64),
    /// A domain, by its coordinates.
    Interior(&'a Domain),
    /// A piece of boundary: a path by its parameter, a face by its coordinates, a sphere by its
    /// longitude and its angle from the pole, a wall by its path's parameter and the fraction of its height, and a cap as a face.
    Boundary(&'a Surface),
}

impl Chart<'_> {
    /// The parameters. Those that are not used have no width.
    pub fn bounds(&self) -> Bounds {
        let interval = |low, high| Bounds { min: [low, 0.0, 0.0], max: [high, 0.0, 0.0] };
        match self {
            Self::Interval(low, high) => interval(*low, *high),
            Self::Interior(domain) => domain.bounds(),
            Self::Boundary(Surface::Face { bounds, .. }) => *bounds,
            Self::Boundary(cap @ Surface::Cap { .. }) => cap.bounds(),
            Self::Boundary(Surface::Wall { path, .. }) => {
                let Bounds { min, max } = Chart::Boundary(&Surface::Path(path.clone())).bounds();
                Bounds { min, max: [max[0], 1.0, 0.0] }
            }
            Self::Boundary(Surface::Sphere { .. }) => {
                Bounds { min: [LOOP_START, 0.0, 0.0], max: [LOOP_START + TAU, PI, 0.0] }
            }
            Self::Boundary(Surface::Path(Path::Loop(_))) => interval(LOOP_START, LOOP_START + 1.0),
            Self::Boundary(Surface::Path(_)) => {
                let margin = (END_MARGIN * self.rounding()).min(0.25);
                interval(margin, 1.0 - margin)
            }
        }
    }

    /// What [`Self::bounds`] leaves out at the ends of a side.
    pub(super) fn margins(&self) -> Vec<Bounds> {
        let Bounds { min, max } = self.bounds();
        match self {
            Self::Boundary(Surface::Path(Path::Segment { .. } | Path::Arc(_))) => {
                vec![Bounds { min: [0.0; 3], max: min }, Bounds { min: max, max: [1.0, 0.0, 0.0] }]
            }
            _ => Vec::new(),
        }
    }

    /// The change of a parameter that moves the place by a few units of its rounding.
    pub fn rounding(&self) -> f64 {
        let reach = match self {
            Self::Boundary(Surface::Path(path) | Surface::Wall { path, .. }) => {
                let [x, velocity, _] = path.jet(LOOP_START);
                1.0 + (dot(x, x) / dot(velocity, velocity)).sqrt()
            }
            Self::Boundary(Surface::Sphere { center, radius, .. }) => {
                TAU + dot(*center, *center).sqrt() / radius
            }
            _ => self.bounds().reach(),
        };
        4.0 * f64::EPSILON * reach
    }

    /// The same within a box. On a line it is finer near zero, where singular ends mostly lie.
    pub fn rounding_in(&self, cell: &Bounds) -> f64 {
        match self {
            Self::Interior(domain) if domain.dim() == 1 => {
                self.rounding() * (cell.reach() / domain.bounds().reach()).max(FINEST)
            }
            _ => self.rounding(),
        }
    }

    /// The place and the normal at these parameters.
    pub fn at(&self, s: Point) -> (Point, Point) {
        match self {
            Self::Interval(..) | Self::Interior(_) => (s, [0.0; 3]),
            Self::Boundary(Surface::Face { normal, .. }) => (s, *normal),
            Self::Boundary(Surface::Path(path)) => path.at(s[0]),
            Self::Boundary(Surface::Wall { path, z }) => lifted(path.at(s[0]), z[0] + s[1] * (z[1] - z[0])),
            Self::Boundary(Surface::Cap { sign, .. }) => (s, [0.0, 0.0, *sign]),
            Self::Boundary(Surface::Sphere { center, radius, sign }) => {
                let ray = [s[0].cos() * s[1].sin(), s[0].sin() * s[1].sin(), s[1].cos()];
                (along(*center, *radius, ray), ray.map(|c| sign * c))
            }
        }
    }

    /// The parameters of the place that is nearest to x.
    pub fn nearest(&self, x: Point) -> Point {
        let turned = |angle: f64, period: f64| LOOP_START + (angle - LOOP_START).rem_euclid(period);
        self.bounds().clamp(match self {
            Self::Boundary(Surface::Path(path @ Path::Loop(_))) => [turned(path.nearest(x), 1.0), 0.0, 0.0],
            Self::Boundary(Surface::Path(path)) => [path.nearest(x), 0.0, 0.0],
            Self::Boundary(Surface::Wall { path, z }) => [
                Chart::Boundary(&Surface::Path(path.clone())).nearest(flat(x))[0],
                (x[2] - z[0]) / (z[1] - z[0]),
                0.0,
            ],
            Self::Boundary(Surface::Sphere { center, .. }) => {
                let [x, y, z] = along(x, -1.0, *center);
                [turned(y.atan2(x), TAU), x.hypot(y).atan2(z), 0.0]
            }
            _ => x,
        })
    }

    /// Bounds on the place and the normal, on a box of parameters.
    pub(super) fn enclose(&self, cell: &Bounds) -> [[Enclosure; 3]; 2] {
        let (s, zero) = (cell.coordinates(), Enclosure::from(0.0));
        let curved = |[[x, y], [dx, dy]]: [[Enclosure; 2]; 2]| {
            let slowness = (dx.square() + dy.square()).powf(-0.5);
            [[x, y, zero], [dy * slowness, -dx * slowness, zero]]
        };
        match self {
            Self::Interval(..) | Self::Interior(_) => [s, [zero; 3]],
            Self::Boundary(Surface::Face { normal, .. }) => [s, normal.map(Enclosure::from)],
            Self::Boundary(Surface::Path(path @ Path::Segment { from, to })) => {
                let place = std::array::from_fn(|axis| s[0] * (to[axis] - from[axis]) + from[axis]);
                [place, path.at(0.0).1.map(Enclosure::from)]
            }
            Self::Boundary(Surface::Path(Path::Loop(curve))) => curved(curve.enclose(s[0])),
            Self::Boundary(Surface::Cap { sign, .. }) => [s, [zero, zero, (*sign).into()]],
            Self::Boundary(Surface::Wall { path, z }) => {
                let [[x, y, _], normal] = Chart::Boundary(&Surface::Path(path.clone())).enclose(cell);
                [[x, y, s[1] * (z[1] - z[0]) + z[0]], normal]
            }
            Self::Boundary(Surface::Path(Path::Arc(arc))) => curved(arc.enclose(s[0])),
            Self::Boundary(Surface::Sphere { center, radius, sign }) => {
                let ray = [s[0].cos() * s[1].sin(), s[0].sin() * s[1].sin(), s[1].cos()];
                [std::array::from_fn(|axis| ray[axis] * *radius + center[axis]), ray.map(|c| c * *sign)]
            }
        }
    }

    /// About the steps of a formula that cost as much as [`Self::enclose`].
    pub(super) fn steps(&self) -> usize {
        let Self::Boundary(Surface::Path(path)) = self else { return 0 };
        path.curve().map_or(0, |curve| 20 * curve.degree())
    }

    /// Whether the field matters at these parameters.
    pub fn holds(&self, s: Point) -> bool {
        match self {
            Self::Interior(domain) => domain.encloses(s),
            Self::Boundary(Surface::Cap { section, .. }) => section.encloses(flat(s)),
            _ => true,
        }
    }

    /// Whether it matters anywhere in a box, by more than the rounding of the box's sides.
    pub(super) fn meets(&self, cell: &Bounds) -> bool {
        if let Self::Boundary(Surface::Cap { section, .. }) = self {
            return Chart::Interior(section).meets(&shadow(cell));
        }
        let Self::Interior(domain) = self else { return true };
        let margin = cell.half_widths().map(|half| half.min(self.rounding_in(cell)));
        let inner = Bounds { min: along(cell.min, 1.0, margin), max: along(cell.max, -1.0, margin) };
        domain.encloses(cell.center())
            || domain.pieces().iter().any(|piece| passes_through(&piece.surface, &inner))
    }
}

fn shadow(cell: &Bounds) -> Bounds {
    Bounds { min: flat(cell.min), max: flat(cell.max) }
}

fn passes_through(surface: &Surface, cell: &Bounds) -> bool {
    match surface {
        Surface::Cap { .. } | Surface::Wall { .. } if surface.bounds().gap(cell) > 0.0 => false,
        Surface::Cap { section, .. } => Chart::Interior(section).meets(&shadow(cell)),
        Surface::Face { bounds, .. } => bounds.gap(cell) == 0.0,
        Surface::Sphere { center, radius, .. } => {
            let farthest = std::array::from_fn(|axis| {
                (cell.max[axis] - center[axis]).max(center[axis] - cell.min[axis])
            });
            distance(cell.clamp(*center), *center) <= *radius && *radius <= dot(farthest, farthest).sqrt()
        }
        Surface::Path(path) | Surface::Wall { path, .. } => {
            let crosses = |axis: usize, level: f64| {
                let side = cell.min[1 - axis]..=cell.max[1 - axis];
                path.crossings(axis, level).into_iter().any(|s| side.contains(&path.jet(s)[0][1 - axis]))
            };
            shadow(cell).contains(path.jet(0.0)[0])
                || (0..2).any(|axis| crosses(axis, cell.min[axis]) || crosses(axis, cell.max[axis]))
        }
    }
}
