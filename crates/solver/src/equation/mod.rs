//! The problem as every step sees it: in coordinates about its own centre, so that a far-off domain loses no digits.

mod axis;
mod kirchhoff;
mod subdomains;

use rflab_problem::cover::Chart;
use rflab_problem::geometry::{
    BoundaryPoint, Bounds, Domain, Piece, Point, Shape, Surface, along, difference, distance, flat,
};
use rflab_problem::{Condition, Datum, Diffusion, Error, Field, Interval, Problem, Row};

use crate::functional::{Functional, Kind};
use crate::outcome::Place;
use axis::axes;
pub use kirchhoff::Kirchhoff;
use subdomains::Membership;

/// The origin moves to the centre if that lies this many half-widths away. The coordinates of the domain are
/// then within a factor of two of the centre's, so their differences are exact (Sterbenz's lemma).
const FAR_FROM_ORIGIN: f64 = 3.0;

/// What is known of the solutions of the homogeneous equation, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// −div(A ∇u) with a constant A: harmonic functions, after a change of coordinates.
    Laplace,
    /// The same, with a constant reaction.
    Helmholtz,
    General,
}

/// Where the expansion about a corner in the plane has products of singular functions, as a diffusion that depends on u
/// brings them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Products {
    Nowhere,
    /// Each subdomain has its transform, and only their joining is not linear.
    AtJunctions,
    Everywhere,
}

/// A box in which the functions sought may oscillate, or decay, at this rate. Samples of the reaction could miss it.
#[derive(Clone, Copy, Debug)]
pub struct Well {
    pub bounds: Bounds,
    pub wavenumber: f64,
}

/// (L + shift · mass) u = f with the boundary conditions. All points here are relative to `origin`.
#[derive(Clone, Debug)]
pub struct Equation {
    /// In the user's coordinates. With subdomains it is [flattened](Problem::flattened), and serves only for samples.
    pub problem: Problem,
    pub domain: Domain,
    pub origin: Point,
    /// The rounding unit of a point, as the data see it.
    pub rounding: f64,
    pub class: Class,
    /// Whether the functions sought have no data of their own, inside or on the boundary.
    pub homogeneous: bool,
    pub products: Products,
    /// What gives u from the function that is solved for. Of the problem's data, only the Dirichlet values are those of u.
    pub transform: Kirchhoff,
    /// Times the mass, it is added to the reaction.
    pub shift: f64,
    /// The α and the g of the flux (A ∇u)·n + α u − g that is continuous across an interface. They are zero but in the
    /// linearisation of a diffusion that depends on u.
    pub flux_terms: [Field; 2],
    /// Likewise the α and the g of the value α u − g that is continuous between subdomains. They are 1 and 0 but with a
    /// transform.
    pub value_terms: [Field; 2],
    pub wells: Vec<Well>,
    /// Where the negligible tails of the functions sought begin: an axis and a level each. Patches are cut there first.
    pub tails: Vec<(usize, f64)>,
    /// For each axis, the least squared wavenumber that the boundary leaves them along it.
    pub confinement: Point,
    /// A point at which u is also asked to be zero.
    pub pin: Option<Point>,
    /// For each axis, whether the sides across it are joined.
    pub periodic: [bool; 3],
    /// If the domain is divided: the equation on each part, with the same origin. Patches lie in these.
    pub subdomains: Vec<Self>,
    /// If this is such a part: how it belongs to the whole.
    pub membership: Option<Membership>,
    /// For each piece of the boundary, whether the diffusion vanishes on it and no flux passes.
    pub is_axis: Vec<bool>,
    /// As [`Self::radius`] gives it.
    pub radius: f64,
}

impl Equation {
    pub fn new(problem: &Problem) -> Result<Self, Error> {
        Self::divided(&problem.clone().map_mass(|_| 1.0.into()), false)
    }

    /// The equation that eigenfunctions solve: it has no data, and the eigenvalue acts as a reaction.
    pub fn of_eigenfunctions(problem: &Problem) -> Result<Self, Error> {
        Self::divided(&problem.homogeneous(), true)
    }

    /// A plane equation with no data on the section of a prism, for its corners and its rules.
    pub fn of_section(
        section: &Domain,
        diffusion: Diffusion,
        is_dirichlet: impl Fn(usize) -> bool,
    ) -> Option<Self> {
        let problem = Problem::new(section.clone()).with_diffusion(diffusion);
        let condition =
            |piece| if is_dirichlet(piece) { Condition::dirichlet(0.0) } else { Condition::neumann(0.0) };
        Self::undivided(problem.with_conditions(condition), section.bounds(), false).ok()
    }

    /// The equation of a problem with no materials, about the origin that suits a domain with these bounds.
    fn undivided(problem: Problem, bounds: Bounds, homogeneous: bool) -> Result<Self, Error> {
        problem.check()?;
        let (center, half) = (bounds.center(), bounds.half_widths());
        let is_far = |axis: usize| center[axis].abs() >= FAR_FROM_ORIGIN * half[axis];
        let origin = std::array::from_fn(|axis| if is_far(axis) { center[axis] } else { 0.0 });
        let is_plain = problem.diffusion.is_constant() && problem.advection.iter().all(Field::is_zero);
        let class = match (problem.reaction.constant(), problem.mass.constant()) {
            (Some(0.0), Some(_)) if is_plain && !homogeneous => Class::Laplace,
            (Some(_), Some(_)) if is_plain => Class::Helmholtz,
            _ => Class::General,
        };
        Ok(Self {
            domain: problem.domain.relative_to(origin),
            is_axis: axes(&problem),
            problem,
            origin,
            rounding: 4.0 * f64::EPSILON * bounds.reach(),
            radius: bounds.radius(),
            class,
            homogeneous,
            products: Products::Nowhere,
            transform: Kirchhoff::default(),
            shift: 0.0,
            flux_terms: Default::default(),
            value_terms: [1.0.into(), 0.0.into()],
            wells: Vec::new(),
            tails: Vec::new(),
            confinement: [0.0; 3],
            pin: None,
            periodic: [false; 3],
            subdomains: Vec::new(),
            membership: None,
        })
    }

    pub fn dim(&self) -> usize {
        self.domain.dim()
    }

    /// Half of the whole domain's longest side.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The rounding unit within a box. On a line it is finer near zero.
    pub fn rounding_in(&self, bounds: &Bounds) -> f64 {
        let global = Bounds { min: self.global(bounds.min), max: self.global(bounds.max) };
        Chart::Interior(&self.problem.domain).rounding_in(&global)
    }

    /// A point in the user's coordinates.
    pub fn global(&self, x: Point) -> Point {
        along(self.origin, 1.0, x)
    }

    /// The same, for a message.
    pub fn place(&self, x: Point) -> Place {
        Place { x: self.global(x), dim: self.dim() }
    }

    /// The inverse of [`Self::global`].
    pub fn local(&self, x: Point) -> Point {
        difference(x, self.origin)
    }

    /// The point at which the data are really taken, once x is rounded to the user's coordinates.
    pub fn snapped(&self, x: Point) -> Point {
        self.local(self.global(x))
    }

    pub fn operator(&self, x: Point) -> Result<Row, Error> {
        let row = self.problem.interior_row(self.global(x))?;
        Ok(Row { value: row.value + self.shift * self.problem.mass_at(self.global(x))?, ..row })
    }

    pub fn source(&self, x: Point) -> Result<f64, Error> {
        self.problem.source_at(self.global(x))
    }

    /// Both sides of the boundary condition.
    pub fn condition(&self, point: BoundaryPoint) -> Result<(Functional, f64), Error> {
        let (piece, global) = (point.piece, BoundaryPoint { x: self.global(point.x), ..point });
        let kind = if self.is_dirichlet(piece) { Kind::Dirichlet { piece } } else { Kind::Flux { piece } };
        let value = self.problem.condition_value(global)?;
        let value = if self.is_dirichlet(piece) { self.transform.potential(value) } else { value };
        if value.is_nan() {
            return Err(Error::NotElliptic { x: global.x, dim: self.dim() });
        }
        Ok((Functional { x: point.x, row: self.problem.condition_row(global)?, kind }, value))
    }

    /// The point of a row of a boundary condition.
    pub fn boundary_point(&self, &Functional { x, kind, .. }: &Functional) -> Option<BoundaryPoint> {
        let (Kind::Dirichlet { piece } | Kind::Flux { piece }) = kind else { return None };
        Some(BoundaryPoint { piece, x, normal: self.domain.pieces()[piece].surface.nearest(x).1 })
    }

    /// The flux along a normal, as a row of u plus a number.
    pub fn flux(&self, x: Point, normal: Point) -> Result<(Row, f64), Error> {
        let x = self.global(x);
        let [alpha, value] = self.flux_terms.each_ref().map(|own| own.on_boundary(x, normal));
        Ok((Row { value: alpha, ..Row::flux(&self.problem.diffusion_at(x)?, normal) }, -value))
    }

    /// The value that is continuous between subdomains, as a row of u plus a number.
    pub fn joined_value(&self, x: Point) -> (Row, f64) {
        let [alpha, value] = self.value_terms.each_ref().map(|own| own.at(self.global(x)));
        (Row::VALUE.scaled(alpha), -value)
    }

    /// What an error of the function that is solved for does to u, which has these values in each subdomain. Between
    /// subdomains a jump is one of u itself.
    pub fn gain(&self, ranges: impl Iterator<Item = (Option<usize>, Interval)>) -> f64 {
        let gains = ranges.map(|(subdomain, range)| self.on(subdomain).transform.gain(range));
        gains.fold(f64::from(!self.subdomains.is_empty()), f64::max)
    }

    /// Some point inside the domain.
    pub fn inner_point(&self) -> Point {
        let bounds = self.domain.bounds();
        let mut chords = [0.47, 0.21, 0.83].into_iter().flat_map(|fraction| {
            let [_, y, z] = bounds.at([fraction; 3]);
            self.domain
                .chords(0, [0.0, y, z])
                .into_iter()
                .map(move |[low, high]| [low + 0.43 * (high - low), y, z])
        });
        chords.next().unwrap_or(bounds.center())
    }

    pub fn is_dirichlet(&self, piece: usize) -> bool {
        matches!(self.problem.condition(piece), Ok(Condition::Dirichlet(_)))
    }

    /// The distance to the nearest Dirichlet piece. Infinite if there is none.
    pub fn dirichlet_distance(&self, x: Point) -> f64 {
        let held = self.domain.pieces().iter().enumerate().filter(|(piece, _)| self.is_dirichlet(*piece));
        held.map(|(_, own)| distance(own.surface.nearest(x).0, x)).fold(f64::INFINITY, f64::min)
    }

    /// Whether a piece has rows for its condition. On an axis of symmetry, any smooth function has no flux.
    pub fn has_condition(&self, piece: usize) -> bool {
        !self.is_axis[piece] && self.twin(piece).is_none()
    }

    /// Whether the boundary has edges, along which the solution may be singular: those of a box or a prism in space.
    pub fn has_edges(&self) -> bool {
        self.dim() == 3
            && self.domain.pieces().iter().any(|piece| !matches!(piece.surface, Surface::Sphere { .. }))
    }

    /// The distance to the nearest edge. It is infinite if there is none.
    pub fn edge_distance(&self, x: Point) -> f64 {
        if !self.has_edges() {
            return f64::INFINITY;
        }
        let boxes = self.domain.parts().iter().filter(|part| matches!(part.shape, Shape::Box { .. }));
        let to_edges = |Bounds { min, max }: Bounds| {
            let to_faces: Point = std::array::from_fn(|i| (x[i] - min[i]).abs().min((x[i] - max[i]).abs()));
            let beyond = difference(x, Bounds { min, max }.clamp(x));
            (0..3).map(move |i| to_faces[(i + 1) % 3].hypot(to_faces[(i + 2) % 3]).hypot(beyond[i]))
        };
        let of_wall = |piece: &Piece| {
            let Surface::Wall { path, z } = &piece.surface else { return f64::INFINITY };
            let to_rims = path.gap(flat(x)).hypot((x[2] - z[0]).abs().min((x[2] - z[1]).abs()));
            path.ends().map_or(to_rims, |[end, _]| {
                to_rims.min(distance(end, flat(x)).hypot(x[2] - x[2].clamp(z[0], z[1])))
            })
        };
        boxes
            .flat_map(|part| to_edges(part.shape.bounds()))
            .chain(self.domain.pieces().iter().map(of_wall))
            .fold(f64::INFINITY, f64::min)
    }

    /// Whether the constants solve the homogeneous problem, with no shift.
    pub fn is_pure_neumann(&self) -> bool {
        let is_neumann = |piece: usize| match self.problem.condition(piece) {
            Ok(Condition::Robin { alpha, .. }) => alpha.is_zero(),
            other => matches!(other, Ok(Condition::Neumann(_))),
        };
        self.parts().iter().all(|part| part.problem.reaction.is_zero())
            && (0..self.domain.pieces().len()).all(is_neumann)
    }

    /// The equation's data that vary.
    pub fn varying_data(&self) -> Vec<(Datum, &Field)> {
        let Problem { diffusion, advection, reaction, source, mass, .. } = &self.problem;
        let diffusion = diffusion.fields().iter().map(|field| (Datum::Diffusion, field));
        let advection = advection.iter().map(|field| (Datum::Advection, field));
        let all = diffusion.chain(advection).chain([
            (Datum::Reaction, reaction),
            (Datum::Source, source),
            (Datum::Mass, mass),
        ]);
        all.filter(|(_, field)| field.constant().is_none()).collect()
    }

    /// The data of a piece of the boundary that vary.
    pub fn varying_boundary_data(&self, piece: usize) -> Vec<(Datum, &Field)> {
        let Ok(condition) = self.problem.condition(piece) else { return Vec::new() };
        let alpha = match condition {
            Condition::Robin { alpha, .. } => Some((Datum::Alpha(piece), alpha)),
            _ => None,
        };
        let all = alpha.into_iter().chain([(Datum::BoundaryValue(piece), condition.value())]);
        all.filter(|(_, field)| field.constant().is_none()).collect()
    }
}
