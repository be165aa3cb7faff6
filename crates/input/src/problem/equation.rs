//! `[equation]`, and what `[exact]` adds to it.

use rflab_pde::geometry::Domain;
use rflab_pde::problem::{Datum, Diffusion, Field, Problem};

use super::Error;
use super::document::Value;
use crate::formula::{Formula, Variable};

pub(super) struct Equation {
    coordinates: &'static [Variable],
    /// One formula for a multiple of the identity, or else the matrix row by row.
    diffusion: Vec<Formula>,
    advection: Vec<Formula>,
    reaction: Formula,
    mass: Formula,
    source: Option<Formula>,
    pub exact: Option<Formula>,
}

impl Equation {
    /// Reads both tables, and notes the line of each datum.
    pub fn read(
        table: Option<Value>,
        exact: Option<Value>,
        dim: usize,
        lines: &mut Vec<(Datum, usize)>,
    ) -> Result<Self, Error> {
        let coordinates = &Variable::COORDINATES[..dim];
        let values @ [diffusion, advection, reaction, source, mass] = table
            .map_or(Ok([None; 5]), |table| {
                table.keys(["diffusion", "advection", "reaction", "source", "mass"])
            })?;
        let exact = exact.map(|table| table.required(["u"])).transpose()?.map(|[u]| u);
        let data = [Datum::Diffusion, Datum::Advection, Datum::Reaction, Datum::Source, Datum::Mass];
        let placed = std::iter::once((Datum::Source, exact)).chain(data.into_iter().zip(values));
        lines.extend(placed.filter_map(|(datum, value)| Some((datum, value?.line()))));

        let formula = |value: Value| value.formula(coordinates);
        let vector = |value: Value, wanted: &str| match value.one_or_more() {
            items if items.len() == dim => items.into_iter().map(formula).collect::<Result<Vec<_>, _>>(),
            _ => Err(value.must_be(wanted)),
        };
        let square = format!("a number, a formula, or a {dim} by {dim} matrix of them");
        let diffusion = match diffusion.map(|value| (value, value.items())) {
            None => vec![1.0.into()],
            Some((value, None)) => vec![formula(value)?],
            Some((_, Some(rows))) if rows.len() == dim => {
                rows.into_iter().map(|row| vector(row, &square)).collect::<Result<Vec<_>, _>>()?.concat()
            }
            Some((value, _)) => return Err(value.must_be(square)),
        };
        let advection = advection.filter(|value| value.number().ok() != Some(0.0));
        Ok(Self {
            coordinates,
            diffusion,
            advection: advection
                .map_or(Ok(Vec::new()), |b| vector(b, &format!("a list of {dim} components")))?,
            reaction: reaction.map_or(Ok(0.0.into()), formula)?,
            mass: mass.map_or(Ok(1.0.into()), formula)?,
            source: source.map(formula).transpose()?,
            exact: exact.map(formula).transpose()?,
        })
    }

    /// The problem on this domain, as yet without boundary conditions.
    pub fn problem(&self, domain: Domain) -> Problem {
        let dim = domain.dim();
        let divergence = (0..dim).map(|j| self.divergence(|i| self.entry(i, j)).into()).collect();
        let diffusion = match &self.diffusion[..] {
            [a] => Diffusion::isotropic(a.clone().into(), divergence),
            entries => {
                let row = |row: &[Formula]| row.iter().cloned().map(Field::from).collect();
                Diffusion::matrix(entries.chunks(dim).map(row).collect(), divergence)
            }
        };
        let source = self.source.clone().or_else(|| Some(self.operator(self.exact.as_ref()?)));
        Problem::new(domain)
            .with_diffusion(diffusion)
            .with_advection(self.advection.clone())
            .with_reaction(self.reaction.clone())
            .with_mass(self.mass.clone())
            .with_source(source.unwrap_or_else(|| 0.0.into()))
    }

    /// (A ∇u)·n.
    pub fn normal_flux(&self, u: &Formula) -> Formula {
        (0..self.coordinates.len()).map(|i| &self.flux(u, i) * &Variable::NORMAL[i].into()).sum()
    }

    /// −div(A ∇u) + b·∇u + c u.
    fn operator(&self, u: &Formula) -> Formula {
        let drift: Formula =
            self.advection.iter().zip(self.coordinates).map(|(b, &x)| b * &u.derivative(x)).sum();
        &(&drift + &(&self.reaction * u)) - &self.divergence(|i| self.flux(u, i))
    }

    fn flux(&self, u: &Formula, i: usize) -> Formula {
        self.coordinates.iter().enumerate().map(|(j, &x)| &self.entry(i, j) * &u.derivative(x)).sum()
    }

    fn divergence(&self, component: impl Fn(usize) -> Formula) -> Formula {
        self.coordinates.iter().enumerate().map(|(i, &x)| component(i).derivative(x)).sum()
    }

    fn entry(&self, i: usize, j: usize) -> Formula {
        match &self.diffusion[..] {
            [a] if i == j => a.clone(),
            [_] => 0.0.into(),
            entries => entries[i * self.coordinates.len() + j].clone(),
        }
    }
}
