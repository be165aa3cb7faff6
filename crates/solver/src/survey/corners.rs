//! Points of a plane boundary at which the solution may be singular: vertices, and breaks in the data.

use std::f64::consts::{PI, TAU};

use rflab_core::fourier::Complex;
use rflab_problem::geometry::{BoundaryPoint, Path, Point, Surface, difference, dot};
use rflab_problem::{Condition, Error, Matrix};

use crate::equation::{Class, Equation};
use crate::region::Cut;

/// The distances from a tip, in rounding units, at which Dirichlet values are compared. A jump is the same at both.
const BESIDE_TIP: [f64; 2] = [4.0, 256.0];
/// A formula may round more coarsely than its argument, so the nearer distance is also taken as this fraction of the domain.
const BESIDE_TIP_COARSELY: f64 = 1e-10;
/// A relative difference of Dirichlet values that counts as rounding. A smaller jump is under any tolerance.
const LEAST_JUMP: f64 = 1e-13;
/// A corner within this fraction of the domain from a plane lies on it. A formula may round its place this coarsely.
const ON_PLANE: f64 = 1e-9;
/// The most crossings of planes that count as corners. Each adds functions to four patches.
const MOST_CROSSINGS: usize = 200;
/// Sides whose tangents differ by less than this form a cusp. Their chords then tell on which side the domain lies.
const CUSP: f64 = 1e-7;

/// Which terms ζ^(α+i) conj(ζ)^q follow a corner's leading term ζ^α.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coupling {
    /// None: the operator is a Laplacian, and the sides are straight.
    None,
    /// Those with i = q: a constant reaction, or an eigenvalue.
    Radial,
    /// Those with an even i − q ≥ 0: likewise, where materials meet.
    Even,
    /// Those with q = 0: a Laplacian, with Robin conditions or a curved side.
    Holomorphic,
    /// All with i ≥ 0.
    Full,
    /// Also those with −q/2 ≤ i < 0: the shape of the diffusion matrix varies.
    Sheared,
}

impl Coupling {
    /// What all sectors of a junction need, if one has this coupling by itself and another has that.
    pub(super) fn with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Sheared, _) | (_, Self::Sheared) => Self::Sheared,
            (Self::None, Self::None) => Self::None,
            (Self::None | Self::Holomorphic, Self::None | Self::Holomorphic) => Self::Holomorphic,
            (Self::None | Self::Radial | Self::Even, Self::None | Self::Radial | Self::Even) => Self::Even,
            _ => Self::Full,
        }
    }
}

/// A wedge, in the coordinate ζ in which the diffusion at its tip is isotropic.
#[derive(Clone, Debug)]
pub struct Corner {
    pub at: Point,
    /// ζ = Σ map[axis] · (x − at)[axis]. The domain lies between the arguments 0 and `angle`.
    pub map: [Complex; 2],
    pub angle: f64,
    /// Whether the sides at the arguments 0 and `angle` have Dirichlet conditions.
    pub dirichlet: [bool; 2],
    /// The angle between the conormal and the normal, which is zero for a symmetric diffusion.
    pub skew: f64,
    /// Whether their Dirichlet values differ.
    pub jumps: bool,
    pub coupling: Coupling,
    /// Whether a side is an arc. Each logarithm then brings its square.
    pub has_arc: bool,
    /// If it is a vertex: the piece at the argument 0.
    pub leaving: Option<usize>,
    /// If it is one sector of a junction: the exponents of that, ascending.
    pub exponents: Option<Vec<Exponent>>,
    /// The least exponents that singular data bring to it.
    pub powers: Vec<f64>,
    /// If it is one sector of a junction: how far along each axis the expansion can hold.
    pub reach: [f64; 2],
}

/// The α of a singular function, and in one sector the C of its Re Cζ^α. With no C, any may be needed.
#[derive(Clone, Copy, Debug)]
pub struct Exponent {
    pub alpha: Complex,
    pub phase: Option<Complex>,
}

impl Corner {
    /// The first quadrant, with this diffusion.
    pub(super) fn of_quadrant(a: Matrix, dirichlet: [bool; 2]) -> Self {
        let (isotropic, skew) = isotropic_for(a);
        let map = isotropic.map(|entry| entry * isotropic[0].conj() / isotropic[0].norm());
        let (jumps, has_arc, coupling) = (false, false, Coupling::Full);
        Self {
            at: [0.0; 3],
            map,
            angle: map[1].arg(),
            dirichlet,
            skew,
            jumps,
            coupling,
            has_arc,
            leaving: None,
            exponents: None,
            powers: Vec::new(),
            reach: [f64::INFINITY; 2],
        }
    }

    pub fn zeta(&self, x: Point) -> Complex {
        self.map[0] * (x[0] - self.at[0]) + self.map[1] * (x[1] - self.at[1])
    }
}

/// A piece, and a parameter on it.
type Place<'a> = (usize, &'a Path, f64);

pub(super) fn find(equation: &Equation, breaks: &[Vec<f64>], planes: &[Cut]) -> Result<Vec<Corner>, Error> {
    let paths = equation.domain.pieces().iter().enumerate().filter_map(|(piece, own)| match &own.surface {
        Surface::Path(path) => Some((piece, path)),
        _ => None,
    });
    let mut corners = Vec::new();
    for (piece, path) in paths.clone() {
        for &s in &breaks[piece] {
            corners.push(corner(equation, planes, (piece, path, s), (piece, path, s))?);
        }
        let before = equation.domain.piece_before(piece);
        if let Some((before, other)) =
            before.and_then(|own| Some((own, equation.domain.pieces()[own].surface.path()?)))
        {
            corners.push(Corner {
                leaving: Some(piece),
                ..corner(equation, planes, (piece, path, 0.0), (before, other, 1.0))?
            });
        }
    }
    // Where two planes cross, a patch on either side of one sees a straight side with a break.
    let levels = |axis: usize| planes.iter().filter(move |plane| plane.axis == axis).map(|plane| plane.level);
    let crossings =
        levels(0).flat_map(|x| levels(1).map(move |y| [x, y, 0.0])).filter(|&x| equation.domain.encloses(x));
    for (at, sign) in crossings.take(MOST_CROSSINGS).flat_map(|at| [(at, 1.0), (at, -1.0)]) {
        let coupling = if equation.class == Class::Laplace { Coupling::Holomorphic } else { Coupling::Full };
        let map = isotropic(equation, at).0.map(|entry| sign * entry);
        let (dirichlet, leaving, exponents) = ([true; 2], None, None);
        corners.push(Corner {
            at,
            map,
            angle: PI,
            dirichlet,
            skew: 0.0,
            jumps: false,
            coupling,
            has_arc: false,
            leaving,
            exponents,
            powers: Vec::new(),
            reach: [f64::INFINITY; 2],
        });
    }
    Ok(corners)
}

/// The map to a coordinate in which the diffusion at a point is isotropic, and its skew there.
fn isotropic(equation: &Equation, at: Point) -> ([Complex; 2], f64) {
    // A formula may fail at the tip itself, where it is never needed.
    let identity = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]];
    isotropic_for(equation.problem.diffusion_at(equation.global(at)).unwrap_or(identity))
}

fn isotropic_for(a: Matrix) -> ([Complex; 2], f64) {
    let (shear, ratio) = ((a[0][1] + a[1][0]) / 2.0 / a[0][0], a[1][1] / a[0][0]);
    let stretch = 1.0 / (ratio - shear * shear).sqrt();
    let skew = ((a[0][1] - a[1][0]) / 2.0 / a[0][0] * stretch).atan();
    ([Complex::new(1.0, -shear * stretch), Complex::new(0.0, stretch)], skew)
}

fn corner(equation: &Equation, planes: &[Cut], leaving: Place, arriving: Place) -> Result<Corner, Error> {
    let problem = &equation.problem;
    let [at, first, _] = leaving.1.jet(leaving.2);
    let second = arriving.1.jet(arriving.2)[1].map(|c| -c);
    let (isotropic, skew) = isotropic(equation, at);
    let direction = |v: Point| isotropic[0] * v[0] + isotropic[1] * v[1];
    let turn = direction(first).conj() / direction(first).norm();

    let dirichlet = [leaving.0, arriving.0].map(|piece| equation.is_dirichlet(piece));
    let jumps = values_jump((equation, leaving.0, leaving.2), (equation, arriving.0, arriving.2))?;
    let on_plane =
        planes.iter().any(|&Cut { axis, level }| (at[axis] - level).abs() < ON_PLANE * equation.radius());
    let is_plain = |(piece, path, _): Place| {
        !on_plane
            && matches!(path, Path::Segment { .. })
            && !matches!(problem.condition(piece), Ok(Condition::Robin { .. }))
    };
    let coupling = match (is_plain(leaving) && is_plain(arriving) && skew == 0.0, equation.class) {
        (true, Class::Laplace) => Coupling::None,
        (false, Class::Laplace) => Coupling::Holomorphic,
        (true, Class::Helmholtz) => Coupling::Radial,
        _ if problem.diffusion.is_constant() || problem.diffusion.fields().len() == 1 => Coupling::Full,
        _ => Coupling::Sheared,
    };
    let angle_to =
        |first: Point, second: Point| (direction(second) * direction(first).conj()).arg().rem_euclid(TAU);
    let mut angle = (direction(second) * turn).arg().rem_euclid(TAU);
    if !(CUSP..TAU - CUSP).contains(&angle) {
        let chord = |(_, path, s): Place, velocity: Point, sign: f64| {
            let step =
                CUSP.sqrt() * (dot(first, first).min(dot(second, second)) / dot(velocity, velocity)).sqrt();
            difference(path.jet(s + sign * step)[0], at)
        };
        let is_sharp = angle_to(chord(leaving, first, 1.0), chord(arriving, second, -1.0)) < PI;
        angle = if is_sharp == (angle < PI) {
            angle.max(f64::EPSILON)
        } else if is_sharp {
            CUSP
        } else {
            TAU - CUSP
        };
    }
    let (map, has_arc) = (
        isotropic.map(|entry| entry * turn),
        [leaving, arriving].iter().any(|own| matches!(own.1, Path::Arc(_))),
    );
    Ok(Corner {
        at,
        map,
        angle,
        dirichlet,
        skew,
        jumps,
        coupling,
        has_arc,
        leaving: None,
        exponents: None,
        powers: Vec::new(),
        reach: [f64::INFINITY; 2],
    })
}

/// Whether two pieces have Dirichlet values that differ at a point: the one that leaves it, and the one that arrives.
/// Each is given with its equation and the point's parameter.
pub(super) fn values_jump(
    leaving: (&Equation, usize, f64),
    arriving: (&Equation, usize, f64),
) -> Result<bool, Error> {
    if !(leaving.0.is_dirichlet(leaving.1) && arriving.0.is_dirichlet(arriving.1)) {
        return Ok(false);
    }
    // The values beside the tip, at two distances: a jump does not shrink with the distance.
    let step = |units: f64| {
        let value = |(equation, piece, s): (&Equation, usize, f64), sign: f64| {
            let Some(path) = equation.domain.pieces()[piece].surface.path() else { return Ok(0.0) };
            let velocity = path.jet(s)[1];
            let (x, normal) = path.at(s + sign * units * equation.rounding / dot(velocity, velocity).sqrt());
            equation.problem.condition_value(BoundaryPoint { piece, x: equation.global(x), normal })
        };
        Ok::<_, Error>([value(leaving, 1.0)?, value(arriving, -1.0)?])
    };
    let is_jump = |[a, b]: [f64; 2], [c, d]: [f64; 2]| {
        (a - b).abs() > (LEAST_JUMP * a.abs().max(b.abs())).max(2.0 * ((a - c).abs() + (b - d).abs()))
    };
    let [near, far] = BESIDE_TIP;
    let coarse = (BESIDE_TIP_COARSELY * leaving.0.radius() / leaving.0.rounding).max(near);
    Ok(is_jump(step(near)?, step(far)?) || is_jump(step(coarse)?, step(coarse * far / near)?))
}
