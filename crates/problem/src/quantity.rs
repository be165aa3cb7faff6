//! Numbers that are asked of a solution.

use rflab_formula::{Formula, Variable};

use crate::geometry::Point;
use crate::{Error, Problem};

/// The most quantities of a problem.
pub const MAX_QUANTITIES: usize = 200;

/// The integral or the value of a formula in the coordinates, `u`, `ux`, `uy` and `uz`. On the boundary it may also
/// use the normal and `flux`, which is (A ∇u)·n.
#[derive(Clone, Debug)]
pub struct Quantity {
    /// What the results call it.
    pub name: String,
    /// What is integrated or evaluated.
    pub formula: Formula,
    /// Where.
    pub over: Over,
}

/// Where a quantity is taken.
#[derive(Clone, Debug, PartialEq)]
pub enum Over {
    /// The whole domain.
    Domain,
    /// The places where one of these is the last material. They are places in [`Problem::materials`].
    Materials(Vec<usize>),
    /// These pieces of the boundary.
    Boundary(Vec<usize>),
    /// One point of the closed domain.
    Point(Point),
}

impl Quantity {
    /// Whether its formula uses the normal or the flux.
    pub fn needs_boundary(&self) -> bool {
        Variable::NORMAL.into_iter().chain([Variable::Flux]).any(|variable| self.formula.uses(variable))
    }
}

impl Problem {
    /// The materials or the pieces of boundary with these names.
    pub fn over(&self, names: &[&str]) -> Result<Over, Error> {
        let (mut materials, mut pieces) = (Vec::new(), Vec::new());
        for &name in names {
            match self.materials.iter().position(|material| material.name == name) {
                Some(material) => materials.push(material),
                None if self.domain.has_name(name) => pieces.extend(self.domain.pieces_named(name)),
                None => {
                    let materials = self.materials.iter().map(|material| material.name.clone());
                    return Err(Error::UnknownPlace {
                        name: name.into(),
                        known: materials.chain(self.piece_names()).collect(),
                    });
                }
            }
        }
        match materials.len() {
            0 => Ok(Over::Boundary(pieces)),
            count if count == names.len() => Ok(Over::Materials(materials)),
            _ => Err(Error::MixedPlaces),
        }
    }

    /// Adds a quantity, which the solver then gives with an estimate of its error.
    pub fn with_quantity(mut self, quantity: Quantity) -> Result<Self, Error> {
        let (name, dim) = (quantity.name.clone(), self.domain.dim());
        match quantity.over {
            _ if self.quantities.len() == MAX_QUANTITIES => return Err(Error::TooManyQuantities),
            _ if self.quantities.iter().any(|other| other.name == name) => {
                return Err(Error::RepeatedQuantity(name));
            }
            Over::Point(x) if !self.domain.contains(x) => return Err(Error::Outside { x, dim }),
            Over::Point(x) if quantity.needs_boundary() && self.boundary_point(x).is_err() => {
                return Err(Error::NoNormal(name));
            }
            Over::Domain | Over::Materials(_) if quantity.needs_boundary() => {
                return Err(Error::NoNormal(name));
            }
            _ => {}
        }
        self.quantities.push(quantity);
        Ok(self)
    }

    /// The quantities, in the order in which they were added.
    pub fn quantities(&self) -> &[Quantity] {
        &self.quantities
    }
}
