//! Parts of a domain that have coefficients of their own.

use std::sync::Arc;

use crate::geometry::{self, Fault, Point, Shape, check_shape};
use crate::{Condition, Diffusion, Error, Field, Problem};

/// The most materials of a problem.
pub const MAX_MATERIALS: usize = 200;

/// A shape, and the data that hold within it. Those that are `None` stay as they would be without it.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the data are those of a problem")]
pub struct Material {
    /// What quantities call it.
    pub name: String,
    /// It may reach beyond the domain.
    pub shape: Shape,
    pub diffusion: Option<Diffusion>,
    pub advection: Option<[Field; 3]>,
    pub reaction: Option<Field>,
    pub source: Option<Field>,
    pub mass: Option<Field>,
}

impl Material {
    /// One that changes nothing yet.
    pub fn new(name: impl Into<String>, shape: Shape) -> Self {
        Self {
            name: name.into(),
            shape,
            diffusion: None,
            advection: None,
            reaction: None,
            source: None,
            mass: None,
        }
    }

    /// Whether it has each of the five data.
    pub(crate) fn sets(&self) -> [bool; 5] {
        let Self { diffusion, advection, reaction, source, mass, .. } = self;
        [diffusion.is_some(), advection.is_some(), reaction.is_some(), source.is_some(), mass.is_some()]
    }

    /// Puts its data in place of a problem's, everywhere.
    pub fn impose(&self, problem: &mut Problem) {
        fn replace<T: Clone>(datum: &mut T, own: &Option<T>) {
            own.iter().for_each(|own| datum.clone_from(own));
        }
        replace(&mut problem.diffusion, &self.diffusion);
        replace(&mut problem.advection, &self.advection);
        replace(&mut problem.reaction, &self.reaction);
        replace(&mut problem.source, &self.source);
        replace(&mut problem.mass, &self.mass);
    }
}

impl Problem {
    /// Adds a material, which overrides the earlier ones where it overlaps them. Across its boundary, u and its flux
    /// are continuous.
    pub fn with_material(mut self, material: Material) -> Result<Self, Error> {
        let (name, dims) = (&material.name, (material.shape.dim(), self.domain.dim()));
        let checked = if self.materials.len() == MAX_MATERIALS {
            Err(Fault::TooManyMaterials)
        } else if self.domain.has_name(name) || self.materials.iter().any(|other| other.name == *name) {
            Err(Fault::RepeatedName)
        } else if dims.0 != dims.1 {
            Err(Fault::OtherDimension(dims.0, dims.1))
        } else {
            check_shape(&material.shape, false)
        };
        checked.map_err(|fault| {
            Error::Material(geometry::Error { part: self.materials.len(), name: name.clone(), fault })
        })?;
        self.materials.push(material);
        Ok(self)
    }

    /// Replaces the mass, and that of each material that has one.
    pub fn map_mass(mut self, change: impl Fn(&Field) -> Field) -> Self {
        let masses = self.materials.iter_mut().filter_map(|material| material.mass.as_mut());
        masses.chain([&mut self.mass]).for_each(|mass| *mass = change(mass));
        self
    }

    /// The materials, in the order in which they were added.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The place of the last material that holds x. On an interface, either answer may come.
    pub fn material_at(&self, x: Point) -> Option<usize> {
        self.materials.iter().rposition(|material| material.shape.encloses(x))
    }

    /// A problem that has the same data at each point, as closures where they differ by material, and no materials.
    /// Its periodic sides have no flux. It serves to sample the data, and has another solution.
    pub fn flattened(&self) -> Self {
        let dim = self.domain.dim();
        let field = |base: Field, own: &dyn Fn(&Material) -> Option<Field>| {
            let owners = self
                .materials
                .iter()
                .rev()
                .filter_map(|material| Some((material.shape.clone(), own(material)?)));
            let owners: Arc<[_]> = owners.collect();
            if owners
                .iter()
                .all(|owner| owner.1.constant().is_some() && owner.1.constant() == base.constant())
            {
                return base;
            }
            Field::new(move |x| {
                owners.iter().find(|owner| owner.0.encloses(x)).map_or(&base, |owner| &owner.1).at(x)
            })
        };
        let of_diffusion = |part: &dyn Fn(&Diffusion) -> Option<&Field>| {
            let part = |diffusion: &Diffusion| part(diffusion).cloned().unwrap_or_default();
            field(part(&self.diffusion), &|material| material.diffusion.as_ref().map(part))
        };
        let entry = |i: usize, j: usize| of_diffusion(&|diffusion| diffusion.entry(i, j));
        let divergence =
            (0..dim).map(|j| of_diffusion(&|diffusion| Some(&diffusion.divergence_fields()[j]))).collect();
        let mut diffusions =
            self.materials.iter().filter_map(|material| material.diffusion.as_ref()).chain([&self.diffusion]);
        let diffusion = if diffusions.all(|diffusion| diffusion.fields().len() == 1) {
            Diffusion::isotropic(entry(0, 0), divergence)
        } else {
            Diffusion::matrix((0..dim).map(|i| (0..dim).map(|j| entry(i, j)).collect()).collect(), divergence)
        };
        let condition = |piece: usize| {
            if self.is_periodic(piece) {
                Some(Condition::neumann(0.0))
            } else {
                self.condition(piece).ok().cloned()
            }
        };
        Self {
            diffusion,
            advection: [0, 1, 2]
                .map(|i| field(self.advection[i].clone(), &|own| Some(own.advection.as_ref()?[i].clone()))),
            reaction: field(self.reaction.clone(), &|own| own.reaction.clone()),
            source: field(self.source.clone(), &|own| own.source.clone()),
            mass: field(self.mass.clone(), &|own| own.mass.clone()),
            conditions: (0..self.domain.pieces().len()).map(condition).collect(),
            materials: Vec::new(),
            periodic: [false; 3],
            ..self.clone()
        }
    }
}
