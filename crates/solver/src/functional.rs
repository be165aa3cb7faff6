//! Linear functionals at points: the rows of the least-squares problem, before any trial function is put in.

use rflab_problem::Row;
use rflab_problem::geometry::Point;

/// What a row asks of u.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The differential equation. No other kind has second derivatives.
    Equation,
    /// The value on this piece of the boundary.
    Dirichlet { piece: usize },
    /// A Neumann or a Robin condition on this piece.
    Flux { piece: usize },
    /// The value on the interface with the patch that has this id, and whether that lies in another subdomain.
    InterfaceValue { neighbour: u64, is_joint: bool },
    /// The flux through that interface, along the axis. Times `outward`, which is ±1, it is the outward flux.
    InterfaceFlux { neighbour: u64, outward: f64 },
    /// The value or a first derivative at any point.
    Evaluation,
}

/// A row at a point.
#[derive(Clone, Copy, Debug)]
pub struct Functional {
    pub x: Point,
    pub row: Row,
    pub kind: Kind,
}

impl Functional {
    /// u ↦ u(x).
    pub fn value(x: Point) -> Self {
        Self { x, row: Row::VALUE, kind: Kind::Evaluation }
    }
}

/// Whether these are rows of the equation, which are never mixed with others. Its solutions give zero in them.
pub fn are_of_equation(functionals: &[Functional]) -> bool {
    functionals.iter().all(|functional| functional.kind == Kind::Equation)
}
