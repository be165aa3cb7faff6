//! The coefficients of a row, term by term, in doubles or at any precision.

use rflab_core::Wide;
use rflab_core::precise::Big;

use super::Collocation;
use super::points::Site;
use crate::problem::{Condition, Field, Row};

/// A derivative of order 0, 1 or 2. The mixed ones stand once, for both of their orders.
#[derive(Clone, Copy)]
pub(super) enum Term {
    Value,
    First(usize),
    Second(usize, usize),
}

impl Term {
    pub fn all(dim: usize) -> impl Iterator<Item = Self> {
        let second = (0..dim).flat_map(move |i| (i..dim).map(move |j| Self::Second(i, j)));
        [Self::Value].into_iter().chain((0..dim).map(Self::First)).chain(second)
    }

    /// The axes that it differentiates along.
    pub fn axes(self) -> impl Iterator<Item = usize> {
        let axes = match self {
            Self::Value => [None, None],
            Self::First(i) => [Some(i), None],
            Self::Second(i, j) => [Some(i), Some(j)],
        };
        axes.into_iter().flatten()
    }

    pub fn of(self, row: &Row) -> Wide {
        match self {
            Self::Value => row.value.into(),
            Self::First(i) => row.gradient[i].into(),
            Self::Second(i, j) => Wide::new(row.hessian[i][j], i64::from(i != j)),
        }
    }
}

impl Collocation {
    /// Whether all interior rows are the same, so that their rounding only changes the operator a little.
    pub(super) fn has_constant_coefficients(&self) -> bool {
        let problem = &self.problem;
        let alphas = (0..problem.domain.pieces().len()).filter_map(|piece| match problem.condition(piece) {
            Ok(Condition::Robin { alpha, .. }) => Some(alpha),
            _ => None,
        });
        let mut fields = problem
            .diffusion
            .fields()
            .iter()
            .chain(&problem.advection)
            .chain([&problem.reaction])
            .chain(alphas);
        fields.all(|field| field.constant().is_some())
    }

    /// One coefficient of a site's row, to this many bits.
    pub(super) fn coefficient(&self, site: &Site, term: Term, bits: usize) -> Big {
        let (problem, zero) = (&self.problem, Big::new(0.0, bits));
        let normal = site.boundary.map_or([0.0; 3], |boundary| boundary.normal);
        let at = |field: &Field| field.precisely(site.x, normal, bits);
        let diffusion = |i, j| problem.diffusion.entry(i, j).map_or(zero.clone(), at);
        match (site.boundary.and_then(|boundary| problem.condition(boundary.piece).ok()), term) {
            (None, Term::Value) => at(&problem.reaction),
            (None, Term::First(i)) => {
                at(&problem.advection[i]) - at(&problem.diffusion.divergence_fields()[i])
            }
            (None, Term::Second(i, j)) if i == j => -diffusion(i, i),
            (None, Term::Second(i, j)) => -diffusion(i, j) - diffusion(j, i),
            (Some(Condition::Dirichlet(_)), Term::Value) => zero + 1.0,
            (Some(Condition::Robin { alpha, .. }), Term::Value) => at(alpha),
            (Some(Condition::Neumann(_) | Condition::Robin { .. }), Term::First(j)) => {
                (0..self.dim).fold(zero.clone(), |flux, i| flux + diffusion(i, j) * normal[i])
            }
            (Some(_), _) => zero,
        }
    }
}
