//! `[equation]`, `[[material]]` and `[exact]`.

use rflab_pde::geometry::Domain;
use rflab_pde::problem::{Datum, Diffusion, Field, Material, Problem};

use super::document::Value;
use super::{Error, Line, shape};
use crate::formula::{Formula, Variable};

/// The data, in the order of their keys.
const DATA: [Datum; 5] = [Datum::Diffusion, Datum::Advection, Datum::Reaction, Datum::Source, Datum::Mass];

/// The problem on this domain, as yet without materials or boundary conditions, and the solution that `[exact]` gives.
pub(super) fn read(
    table: Option<Value>,
    exact: Option<Value>,
    domain: Domain,
    lines: &mut Vec<Line>,
) -> Result<(Problem, Option<Formula>), Error> {
    let values = table.map_or(Ok([None; 5]), |table| {
        table.keys(["diffusion", "advection", "reaction", "source", "mass"])
    })?;
    let exact = exact.map(|table| table.required(["u"])).transpose()?.map(|[u]| u);
    lines.extend(exact.map(|value| Line { datum: Datum::Source, material: None, line: value.line() }));
    let everywhere = Material::new("", domain.parts()[0].shape.clone());
    let everywhere = with_data(everywhere, None, values, lines)?;
    let exact = exact.map(|value| value.datum(&Variable::COORDINATES[..domain.dim()], &[])).transpose()?;
    let mut problem = Problem::new(domain);
    everywhere.impose(&mut problem);
    if let Some(source) =
        exact.as_ref().filter(|_| everywhere.source.is_none()).and_then(|u| problem.source_for(u))
    {
        problem.source = source;
    }
    Ok((problem, exact))
}

/// Adds one `[[material]]`.
pub(super) fn add_material(entry: Value, problem: Problem, lines: &mut Vec<Line>) -> Result<Problem, Error> {
    let [name, cuboid, ball, polygon, curve, z, data @ ..] = entry.keys([
        "name",
        "box",
        "ball",
        "polygon",
        "curve",
        "z",
        "diffusion",
        "advection",
        "reaction",
        "source",
        "mass",
    ])?;
    let number = problem.materials().len();
    let name = name.map_or(Ok(format!("material{}", number + 1)), |name| name.text().map(str::to_owned))?;
    let (place, shape) = shape::read((entry, "[[material]]"), &name, [cuboid, ball, polygon, curve, z])?;
    let mut material = Material::new(name, shape);
    // A shape of another dimension is the fault to report, and not what follows from it.
    if material.shape.dim() == problem.domain.dim() {
        material = with_data(material, Some(number), data, lines)?;
    }
    problem.with_material(material).map_err(|error| place.error(error))
}

/// Reads the five data, and notes the line of each.
fn with_data(
    material: Material,
    number: Option<usize>,
    values: [Option<Value>; 5],
    lines: &mut Vec<Line>,
) -> Result<Material, Error> {
    let placed = DATA.into_iter().zip(values);
    lines.extend(
        placed.filter_map(|(datum, value)| Some(Line { datum, material: number, line: value?.line() })),
    );
    let (coordinates, [diffusion, advection, reaction, source, mass]) =
        (&Variable::COORDINATES[..material.shape.dim()], values);
    let field =
        |value: Option<Value>| value.map(|value| datum(value, coordinates).map(Field::from)).transpose();
    let flow = |value: Value| {
        let components = match value.number() {
            Ok(0.0) => Vec::new(),
            _ => vector(value, coordinates, &format!("a list of {} components", coordinates.len()))?,
        };
        Ok(std::array::from_fn(|axis| components.get(axis).cloned().map(Field::from).unwrap_or_default()))
    };
    Ok(Material {
        diffusion: diffusion.map(|value| read_diffusion(value, coordinates)).transpose()?,
        advection: advection.map(flow).transpose()?,
        reaction: field(reaction)?,
        mass: field(mass)?,
        source: field(source)?,
        ..material
    })
}

/// A formula that may use u and its gradient.
fn datum(value: Value, coordinates: &[Variable]) -> Result<Formula, Error> {
    value.datum(coordinates, &Variable::SOLUTION[..=coordinates.len()])
}

/// One formula for each coordinate.
fn vector(value: Value, coordinates: &[Variable], wanted: &str) -> Result<Vec<Formula>, Error> {
    match value.one_or_more() {
        items if items.len() == coordinates.len() => {
            items.iter().map(|item| datum(*item, coordinates)).collect()
        }
        _ => Err(value.must_be(wanted)),
    }
}

fn read_diffusion(value: Value, coordinates: &[Variable]) -> Result<Diffusion, Error> {
    let dim = coordinates.len();
    let square = format!("a number, a formula, or a {dim} by {dim} matrix of them");
    match value.items() {
        None => {
            let a = datum(value, coordinates)?;
            let gradient = coordinates.iter().map(|&x| a.derivative(x).into()).collect();
            Ok(Diffusion::isotropic(a.into(), gradient))
        }
        Some(rows) if rows.len() == dim => {
            let rows = rows
                .into_iter()
                .map(|row| vector(row, coordinates, &square))
                .collect::<Result<Vec<_>, _>>()?;
            let column = |j: usize| {
                rows.iter().zip(coordinates).map(|(row, &x)| row[j].derivative(x)).sum::<Formula>()
            };
            let divergence = (0..dim).map(|j| column(j).into()).collect();
            Ok(Diffusion::matrix(
                rows.into_iter().map(|row| row.into_iter().map(Field::from).collect()).collect(),
                divergence,
            ))
        }
        Some(_) => Err(value.must_be(square)),
    }
}
