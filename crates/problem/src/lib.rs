//! The problem −div(A ∇u) + b·∇u + c u = f, with a condition on each piece of the boundary.
//!
//! ```
//! use rflab_problem::geometry::{Domain, Shape};
//! use rflab_problem::{Condition, Diffusion, Field, Problem};
//!
//! let square = Domain::of(Shape::Box { min: vec![0.0, 0.0], max: vec![1.0, 1.0] })?;
//! let gradient = vec![Field::new(|[x, ..]| 2.0 * x), 0.0.into()];
//! let problem = Problem::new(square)
//!     .with_diffusion(Diffusion::isotropic(Field::new(|[x, ..]| 1.0 + x * x), gradient))
//!     .with_source(1.0)
//!     .with_boundary(Condition::dirichlet(0.0))
//!     .with_condition("domain.x_max", Condition::robin(2.0, 1.0))?;
//!
//! assert_eq!(problem.interior_row([0.5, 0.5, 0.0])?.gradient, [-1.0, 0.0, 0.0]);
//! let robin = problem.boundary_row([1.0, 0.5, 0.0])?;
//! assert_eq!((robin.value, robin.gradient[0]), (2.0, 2.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod cover;
mod data;
mod error;
mod field;
pub mod geometry;
pub mod high;
mod manufactured;
mod material;
mod quantity;
mod row;
mod subproblem;
mod variables;

pub use data::{Condition, Diffusion, Matrix};
pub use error::{Datum, Error};
pub use field::Field;
pub use material::{MAX_MATERIALS, Material};
pub use quantity::{MAX_QUANTITIES, Over, Quantity};
pub use rflab_formula::{Enclosure, Interval};
pub use row::Row;
pub use subproblem::Subproblem;

use crate::geometry::{BoundaryPoint, Domain, Point, distance};

/// A point this near to the boundary, relative to the domain, is on it: files hold about seven digits.
const NEAR_BOUNDARY: f64 = 1e-6;

/// A second-order problem. It starts as −Δu = 0, with no boundary condition.
///
/// It is nonlinear if a datum is a formula in u or its gradient. The data of an evolving one may be formulas in t.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Where the equation holds. If it is replaced by one with another number of pieces, the conditions have to be set again.
    pub domain: Domain,
    /// A.
    pub diffusion: Diffusion,
    /// b. Components beyond the domain's dimension are zero.
    pub advection: [Field; 3],
    /// c.
    pub reaction: Field,
    /// f.
    pub source: Field,
    /// The positive weight of an eigenvalue, L u = λ mass u, and of ∂u/∂t. A boundary value problem does not use it.
    pub mass: Field,
    /// The state from which a problem evolves, or the first guess at the solution of a nonlinear one.
    pub initial: Field,
    /// Places where a closure without an enclosure has features so narrow that samples could miss them.
    pub landmarks: Vec<Point>,
    conditions: Vec<Option<Condition>>,
    materials: Vec<Material>,
    /// For each axis, whether the two sides across it are one.
    periodic: [bool; 3],
    quantities: Vec<Quantity>,
}

impl Problem {
    /// −Δu = 0 on this domain.
    pub fn new(domain: Domain) -> Self {
        Self {
            conditions: vec![None; domain.pieces().len()],
            domain,
            diffusion: 1.0.into(),
            advection: Default::default(),
            reaction: Field::default(),
            source: Field::default(),
            mass: 1.0.into(),
            initial: Field::default(),
            landmarks: Vec::new(),
            materials: Vec::new(),
            periodic: [false; 3],
            quantities: Vec::new(),
        }
    }

    /// Sets A.
    pub fn with_diffusion(self, diffusion: impl Into<Diffusion>) -> Self {
        Self { diffusion: diffusion.into(), ..self }
    }

    /// Sets b, from one component for each coordinate.
    pub fn with_advection(self, components: impl IntoIterator<Item: Into<Field>>) -> Self {
        Self { advection: data::vector(components), ..self }
    }

    /// Sets c.
    pub fn with_reaction(self, reaction: impl Into<Field>) -> Self {
        Self { reaction: reaction.into(), ..self }
    }

    /// Sets the mass.
    pub fn with_mass(self, mass: impl Into<Field>) -> Self {
        Self { mass: mass.into(), ..self }
    }

    /// Sets f.
    pub fn with_source(self, source: impl Into<Field>) -> Self {
        Self { source: source.into(), ..self }
    }

    /// Sets the condition on all of the boundary.
    pub fn with_boundary(self, condition: Condition) -> Self {
        self.with_conditions(|_| condition.clone())
    }

    /// Sets that on each piece, from its place in [`Domain::pieces`].
    pub fn with_conditions(mut self, condition: impl Fn(usize) -> Condition) -> Self {
        self.conditions = (0..self.domain.pieces().len()).map(|piece| Some(condition(piece))).collect();
        self.periodic = [false; 3];
        self
    }

    /// Sets the condition on the piece, or on all the pieces of the part, with this name.
    pub fn with_condition(mut self, name: &str, condition: Condition) -> Result<Self, Error> {
        for piece in self.pieces_to_set(name)? {
            self.conditions[piece] = Some(condition.clone());
            self.domain.side_across(piece).into_iter().for_each(|axis| self.periodic[axis] = false);
        }
        Ok(self)
    }

    /// Joins these sides of the outer box, each to the one opposite it: u and its flux go on from one to the other.
    pub fn with_periodic(mut self, names: &[&str]) -> Result<Self, Error> {
        let mut sides = [[false; 2]; 3];
        for name in names {
            for piece in self.pieces_to_set(name)? {
                let axis = self.domain.side_across(piece).ok_or(Error::NotOpposite)?;
                sides[axis][usize::from(self.domain.pieces()[piece].surface.middle().1[axis] > 0.0)] = true;
                self.conditions[piece] = None;
            }
        }
        for (periodic, [lower, upper]) in self.periodic.iter_mut().zip(sides) {
            *periodic |= (lower == upper).then_some(lower).ok_or(Error::NotOpposite)?;
        }
        Ok(self)
    }

    /// For each axis, whether the sides across it are periodic.
    pub fn periodic(&self) -> [bool; 3] {
        self.periodic
    }

    fn is_periodic(&self, piece: usize) -> bool {
        self.periodic.contains(&true)
            && self.domain.side_across(piece).is_some_and(|axis| self.periodic[axis])
    }

    /// The pieces with this name, for which the list of conditions then has room.
    fn pieces_to_set(&mut self, name: &str) -> Result<Vec<usize>, Error> {
        if !self.domain.has_name(name) {
            return Err(Error::UnknownPiece { name: name.to_owned(), known: self.piece_names() });
        }
        if self.conditions.len() != self.domain.pieces().len() {
            self.conditions = vec![None; self.domain.pieces().len()];
        }
        Ok(self.domain.pieces_named(name))
    }

    fn piece_names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.domain.pieces().iter().map(|piece| piece.name.clone()).collect();
        names.dedup();
        names
    }

    /// The same operator, with zero in place of the source and the boundary values.
    pub fn homogeneous(&self) -> Self {
        let zero = |condition: &Condition| match condition {
            Condition::Dirichlet(_) => Condition::dirichlet(0.0),
            Condition::Neumann(_) => Condition::neumann(0.0),
            Condition::Robin { alpha, .. } => Condition::robin(alpha.clone(), 0.0),
        };
        let materials = self.materials.iter().map(|own| Material { source: None, ..own.clone() }).collect();
        Self { materials, quantities: Vec::new(), ..self.clone() }
            .with_source(0.0)
            .with_initial(0.0)
            .map_conditions(zero)
    }

    /// Replaces each condition that has been set.
    pub fn map_conditions(mut self, change: impl Fn(&Condition) -> Condition) -> Self {
        self.conditions.iter_mut().flatten().for_each(|condition| *condition = change(condition));
        self
    }

    /// Checks that the strong form is stated in full: each piece has a condition, and a varying diffusion its derivative.
    pub fn check(&self) -> Result<(), Error> {
        let mut pieces = (0..self.domain.pieces().len()).filter(|&piece| !self.is_periodic(piece));
        pieces.try_for_each(|piece| self.condition(piece).map(drop))?;
        self.check_divergence()
    }

    fn check_divergence(&self) -> Result<(), Error> {
        let dim = self.domain.dim();
        if self.diffusion.has_divergence(dim) { Ok(()) } else { Err(Error::NoDivergence { dim }) }
    }

    /// The condition on the piece at this place in [`Domain::pieces`].
    pub fn condition(&self, piece: usize) -> Result<&Condition, Error> {
        let pieces = self.domain.pieces();
        match self.conditions.get(piece) {
            _ if self.is_periodic(piece) => Err(Error::OnlySolver("periodic sides")),
            Some(Some(condition)) if self.conditions.len() == pieces.len() => Ok(condition),
            _ => Err(Error::NoCondition(
                pieces.get(piece).map_or_else(|| piece.to_string(), |own| own.name.clone()),
            )),
        }
    }

    /// A at x, checked to be finite and positive definite. With materials, ask [`Self::flattened`] or a subproblem.
    pub fn diffusion_at(&self, x: Point) -> Result<Matrix, Error> {
        if !self.materials.is_empty() {
            return Err(Error::OnlySolver("materials"));
        }
        let dim = self.domain.dim();
        let matrix = self.diffusion.at(x, dim);
        for entry in matrix.as_flattened() {
            self.finite(*entry, Datum::Diffusion, x)?;
        }
        if data::is_positive_definite(&matrix, dim) { Ok(matrix) } else { Err(Error::NotElliptic { x, dim }) }
    }

    /// The operator at x: −A : ∇²u + (b − div A)·∇u + c u.
    pub fn interior_row(&self, x: Point) -> Result<Row, Error> {
        self.check_divergence()?;
        let (a, divergence) = (self.diffusion_at(x)?, self.diffusion.divergence(x));
        let mut gradient = [0.0; 3];
        for axis in 0..self.domain.dim() {
            gradient[axis] = self.finite(self.advection[axis].at(x), Datum::Advection, x)?
                - self.finite(divergence[axis], Datum::Diffusion, x)?;
        }
        let hessian = std::array::from_fn(|i| std::array::from_fn(|j| -(a[i][j] + a[j][i]) / 2.0));
        Ok(Row { value: self.finite(self.reaction.at(x), Datum::Reaction, x)?, gradient, hessian })
    }

    /// The mass at x, checked to be finite and not negative. It may vanish at a point, or underflow.
    pub fn mass_at(&self, x: Point) -> Result<f64, Error> {
        match self.finite(self.mass.at(x), Datum::Mass, x)? {
            mass if mass < 0.0 || self.mass.is_zero() => {
                Err(Error::MassNotPositive { x, dim: self.domain.dim() })
            }
            mass => Ok(mass.max(f64::MIN_POSITIVE)),
        }
    }

    /// f at x, checked to be finite.
    pub fn source_at(&self, x: Point) -> Result<f64, Error> {
        self.finite(self.source.at(x), Datum::Source, x)
    }

    /// The left side of the boundary condition, at a point given by its coordinates alone.
    ///
    /// The point may miss the boundary by a millionth of the domain's size, as one read from a file does.
    pub fn boundary_row(&self, x: Point) -> Result<Row, Error> {
        self.condition_row(BoundaryPoint { x, ..self.boundary_point(x)? })
    }

    fn boundary_point(&self, x: Point) -> Result<BoundaryPoint, Error> {
        let nearest = self.domain.nearest(x);
        if distance(nearest.x, x) <= NEAR_BOUNDARY * self.domain.bounds().radius() + self.domain.slack() {
            Ok(nearest)
        } else {
            Err(Error::OffBoundary { x, dim: self.domain.dim() })
        }
    }

    /// The left side of the boundary condition: u, or (A ∇u)·n + α u.
    pub fn condition_row(&self, BoundaryPoint { piece, x, normal }: BoundaryPoint) -> Result<Row, Error> {
        let alpha = match self.condition(piece)? {
            Condition::Dirichlet(_) => return Ok(Row::VALUE),
            Condition::Neumann(_) => 0.0,
            Condition::Robin { alpha, .. } => {
                self.finite(alpha.on_boundary(x, normal), Datum::Alpha(piece), x)?
            }
        };
        Ok(Row { value: alpha, ..Row::flux(&self.diffusion_at(x)?, normal) })
    }

    /// The right side of the boundary condition, checked to be finite.
    pub fn condition_value(&self, BoundaryPoint { piece, x, normal }: BoundaryPoint) -> Result<f64, Error> {
        self.finite(self.condition(piece)?.value().on_boundary(x, normal), Datum::BoundaryValue(piece), x)
    }

    fn finite(&self, value: f64, datum: Datum, x: Point) -> Result<f64, Error> {
        if value.is_finite() { Ok(value) } else { Err(Error::NotFinite { datum, x, dim: self.domain.dim() }) }
    }
}
