//! A problem with materials, slits or periodic sides, as ordinary problems that are joined along their boundaries.

use rflab_formula::{Formula, Quadratic};

use crate::geometry::{
    Bounds, Curve, Domain, Point, Shape, Side, Subdomain, along, check_shape, distance, dot,
};
use crate::{Condition, Error, Field, Over, Problem};

/// The most curves that formulas may spell out and have followed. Each adds a subdomain, and where they cross, many.
const MOST_SPELT: usize = 40;
/// An ellipse this many times the domain's size is not followed: its points in the domain would lose digits.
const LARGEST_SPELT: f64 = 100.0;
/// Nor is one whose axes differ by more than this factor. A square of a linear function has no area but for rounding.
const MOST_ECCENTRIC: f64 = 1e3;

/// The problem on one subdomain.
#[derive(Clone, Debug)]
pub struct Subproblem {
    /// It has no materials. On a piece that has a twin, the condition `neumann = 0` only holds the place. Its
    /// quantities name the materials and the pieces of the whole.
    pub problem: Problem,
    /// What each piece of its boundary is.
    pub sides: Vec<Side>,
    /// The last material that holds it.
    pub material: Option<usize>,
    /// A point well inside it.
    pub inside: Point,
}

impl Problem {
    /// Whether it has materials, periodic sides, or a [trimmed](Domain::is_trimmed) domain.
    pub fn needs_subproblems(&self) -> bool {
        !self.materials.is_empty() || self.periodic.contains(&true) || self.domain.is_trimmed()
    }

    /// One for each connected part that has smooth data of its own, or none if the problem is that already.
    ///
    /// Ellipses, slanted lines and spheres across which a formula switches its branch divide the domain too, and so
    /// do narrow gaps.
    pub fn subproblems(&self) -> Result<Vec<Subproblem>, Error> {
        let integrals =
            self.quantities.iter().filter(|own| matches!(own.over, Over::Domain | Over::Materials(_)));
        let (integrands, mut spelt) = (integrals.map(|own| &own.formula), Vec::new());
        for formula in self.all_fields().filter_map(Field::formula).chain(integrands) {
            for shape in self.spelt_shapes(formula).into_iter().flat_map(|own| own.1) {
                spelt.extend((!spelt.contains(&shape)).then_some(shape));
            }
        }
        match (1..=MOST_SPELT).contains(&spelt.len()).then(|| self.divided(&spelt)) {
            Some(Ok(parts)) if parts.len() > 1 => Ok(parts),
            _ if self.needs_subproblems() => self.divided(&[]),
            _ if self.domain.narrow_gaps().is_empty() => Ok(Vec::new()),
            _ => Ok(self.divided(&[]).unwrap_or_default()),
        }
    }

    fn divided(&self, spelt: &[Shape]) -> Result<Vec<Subproblem>, Error> {
        let count = self.materials.len();
        let shapes: Vec<_> =
            self.materials.iter().map(|material| &material.shape).chain(spelt).cloned().collect();
        let last = |within: &[bool], is_candidate: &dyn Fn(usize) -> bool| {
            (0..count).rfind(|&own| within[own] && is_candidate(own))
        };
        let kind = |within: &[bool]| {
            let owners = [0, 1, 2, 3, 4].map(|datum| last(within, &|own| self.materials[own].sets()[datum]));
            (last(within, &|_| true), owners, within[count..].to_vec())
        };
        let subproblem = |Subdomain { domain, within, sides }| {
            let inside = well_inside(&domain);
            let mut problem = Self {
                diffusion: self.diffusion.clone(),
                advection: self.advection.clone(),
                reaction: self.reaction.clone(),
                source: self.source.clone(),
                mass: self.mass.clone(),
                initial: self.initial.clone(),
                landmarks: self.landmarks.clone(),
                quantities: self.quantities.clone(),
                ..Self::new(domain)
            };
            self.materials
                .iter()
                .zip(&within)
                .filter(|own| *own.1)
                .for_each(|own| own.0.impose(&mut problem));
            problem.conditions = sides.iter().map(|side| self.condition_on(&problem, side)).collect();
            if let Some(source) = problem.source.solution().and_then(|u| problem.source_for(u)) {
                problem.source = source;
            }
            if !spelt.is_empty() {
                let smooth = |formula: &Formula| self.on_branches(formula, spelt, inside);
                problem.map_fields(|field| {
                    field.formula().map_or_else(|| field.clone(), |own| smooth(own).into())
                });
                problem.quantities.iter_mut().for_each(|own| own.formula = smooth(&own.formula));
            }
            Subproblem { problem, sides, material: last(&within, &|_| true), inside }
        };
        Ok(self.domain.divide(&shapes, kind, self.periodic)?.into_iter().map(subproblem).collect())
    }

    /// The condition on a side of a subproblem. Derived values follow its own diffusion.
    fn condition_on(&self, own: &Self, side: &Side) -> Option<Condition> {
        let Some(piece) = side.piece.filter(|_| side.twin.is_none()) else {
            return Some(Condition::neumann(0.0));
        };
        let derived = |value: &Field, alpha: &Field| {
            value.solution().and_then(|u| own.flux_for(u, alpha)).unwrap_or_else(|| value.clone())
        };
        Some(match self.condition(piece).ok()? {
            Condition::Neumann(value) => Condition::Neumann(derived(value, &Field::default())),
            Condition::Robin { alpha, value } => Condition::robin(alpha.clone(), derived(value, alpha)),
            dirichlet => dirichlet.clone(),
        })
    }

    /// The equation's data, those of all materials, and the initial state.
    pub(crate) fn all_fields(&self) -> impl Iterator<Item = &Field> {
        let diffusions =
            self.materials.iter().filter_map(|own| own.diffusion.as_ref()).chain([&self.diffusion]);
        let advections =
            self.materials.iter().filter_map(|own| own.advection.as_ref()).chain([&self.advection]);
        let others = self.materials.iter().flat_map(|own| [&own.reaction, &own.source, &own.mass]).flatten();
        let fields = diffusions.flat_map(|diffusion| diffusion.fields()).chain(advections.flatten());
        fields.chain(others).chain([&self.reaction, &self.source, &self.mass, &self.initial])
    }

    pub(crate) fn map_fields(&mut self, change: impl Fn(&Field) -> Field) {
        let fields = self.diffusion.fields_mut().chain(&mut self.advection);
        fields
            .chain([&mut self.reaction, &mut self.source, &mut self.mass, &mut self.initial])
            .for_each(|field| *field = change(field));
    }

    /// The formula with no switch on any of these shapes, as it is on the side where x lies.
    fn on_branches(&self, formula: &Formula, shapes: &[Shape], x: Point) -> Formula {
        let followed =
            self.spelt_shapes(formula).into_iter().filter(|own| own.1.iter().all(|own| shapes.contains(own)));
        formula.on_branches(&followed.map(|own| own.0).collect::<Vec<_>>(), x)
    }

    /// The switches of a formula that change on the boundaries of shapes. A lone plane of the axes is left to the cover.
    fn spelt_shapes(&self, formula: &Formula) -> Vec<(usize, Vec<Shape>)> {
        let (bounds, dim) = (self.domain.bounds(), self.domain.dim());
        let shape = |switch: usize, quadratics: &[Quadratic], branch: usize| {
            let quadratic = &quadratics[branch];
            let shape = if quadratic.is_linear() {
                let is_lone_plane = quadratics.len() == 1 && quadratic.linear[..2].contains(&0.0);
                half_plane(quadratic, bounds).filter(|_| dim == 2 && !is_lone_plane)?
            } else {
                // About its own centre, a small ellipse loses no digits.
                let center = along(bounds.center(), 1.0, center(quadratic, dim)?);
                let own = formula.quadratic_switches(center).into_iter().find(|own| own.0 == switch)?;
                ellipse(own.1.get(branch)?, center, dim)
                    .filter(|shape| shape.bounds().radius() < LARGEST_SPELT * bounds.radius())?
            };
            check_shape(&shape, false).is_ok().then_some(shape)
        };
        let shapes = |(switch, own): (usize, Vec<Quadratic>)| {
            Some((switch, (0..own.len()).map(|branch| shape(switch, &own, branch)).collect::<Option<_>>()?))
        };
        formula
            .quadratic_switches(bounds.center())
            .into_iter()
            .take(4 * MOST_SPELT)
            .filter_map(shapes)
            .collect()
    }
}

/// One side of a line, as far as a box reaches. The function is about the box's centre.
fn half_plane(&Quadratic { constant, linear, .. }: &Quadratic, bounds: Bounds) -> Option<Shape> {
    let (size, reach) = (dot(linear, linear).sqrt().copysign(linear[0]), 4.0 * bounds.radius());
    let (normal, depth) = (linear.map(|entry| entry / size), -constant / size);
    let vertex = |[across, beside]: [f64; 2]| {
        let x = along(along(bounds.center(), across, normal), beside, [-normal[1], normal[0], 0.0]);
        [x[0], x[1]]
    };
    let vertices = [[depth, -reach], [reach, -reach], [reach, reach], [depth, reach]].map(vertex);
    (depth.abs() < reach / 2.0).then(|| Shape::Polygon(vertices.to_vec()))
}

/// Where the gradient vanishes, if the level sets are ellipses or spheres.
fn center(&Quadratic { linear, square, .. }: &Quadratic, dim: usize) -> Option<Point> {
    let [[a, b, _], [_, d, _], _] = square;
    let determinant = a * d - b * b;
    match dim {
        2 if determinant * MOST_ECCENTRIC.powi(2) > (a + d).powi(2) => Some(
            [b * linear[1] - d * linear[0], b * linear[0] - a * linear[1], 0.0]
                .map(|entry| entry / (2.0 * determinant)),
        ),
        3 if square == [[a, 0.0, 0.0], [0.0, a, 0.0], [0.0, 0.0, a]] => {
            Some(linear.map(|entry| entry / (-2.0 * a)))
        }
        _ => None,
    }
}

/// The ellipse or the sphere on which a quadratic vanishes. It is about their centre.
fn ellipse(&Quadratic { constant, square, .. }: &Quadratic, center: Point, dim: usize) -> Option<Shape> {
    let [a, b, d] = [square[0][0], square[0][1], square[1][1]].map(|entry| entry / -constant);
    if !(a > 0.0 && a.is_finite()) {
        return None;
    }
    if a == d && b == 0.0 {
        return Some(Shape::Ball {
            center: center[..dim].to_vec(),
            radius: (-constant / square[0][0]).sqrt(),
        });
    }
    // Completing the square: a (x + b y / a)² + (d − b² / a) y² = 1.
    let position = |t: f64| {
        let y = t.sin() / (d - b * b / a).sqrt();
        [center[0] + (t.cos() / a.sqrt() - b / a * y), center[1] + y]
    };
    Curve::resolved(position, &[], false).ok().map(Shape::Curve)
}

/// Of the middles of a few chords, the farthest from the boundary.
fn well_inside(domain: &Domain) -> Point {
    let middles = [0.47, 0.21, 0.83].into_iter().flat_map(|fraction| {
        let through = domain.bounds().at([fraction; 3]);
        domain
            .chords(0, through)
            .into_iter()
            .map(move |[low, high]| [(low + high) / 2.0, through[1], through[2]])
    });
    let depths = middles.map(|x| (distance(domain.nearest(x).x, x), x));
    depths.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(domain.bounds().center(), |own| own.1)
}
