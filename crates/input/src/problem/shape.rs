//! The shape of a `[[domain]]` or a `[[material]]`.

use rflab_pde::geometry::{Curve, Fault, Shape};

use super::Error;
use super::document::Value;
use crate::formula::Variable;

/// The shape from the values of `box`, `ball`, `polygon`, `curve` and `z`, with the one that gave it.
pub(super) fn read<'a>(
    entry: (Value, &str),
    name: &str,
    [shapes @ .., z]: [Option<Value<'a>>; 5],
) -> Result<(Value<'a>, Shape), Error> {
    let (place, shape) = unextruded(entry, name, shapes)?;
    let Some(z) = z else { return Ok((place, shape)) };
    Ok((
        place,
        Shape::Prism {
            base: Box::new(shape),
            z: z.numbers()?.try_into().map_err(|_| z.must_be("a pair [LOW, HIGH]"))?,
        },
    ))
}

fn unextruded<'a>(
    (entry, table): (Value, &str),
    name: &str,
    values: [Option<Value<'a>>; 4],
) -> Result<(Value<'a>, Shape), Error> {
    let blame = |value: Value, fault: Fault| value.error(format!("`{name}` {fault}"));
    match values {
        [Some(value), None, None, None] => {
            let [min, max] = value.required(["min", "max"])?;
            Ok((value, Shape::Box { min: min.numbers()?, max: max.numbers()? }))
        }
        [None, Some(value), None, None] => {
            let [center, radius] = value.required(["center", "radius"])?;
            Ok((value, Shape::Ball { center: center.numbers()?, radius: radius.number()? }))
        }
        [None, None, Some(value), None] => {
            Ok((value, Shape::with_arcs(&vertices(value)?).map_err(|fault| blame(value, fault))?))
        }
        [None, None, None, Some(value)] => {
            let [x, y] = value.required(["x", "y"])?;
            let (x, y) = (x.formula(&[Variable::T])?, y.formula(&[Variable::T])?);
            let curve = Curve::of_fields(&[x, y].map(|own| own.in_terms_of(Variable::X).into()));
            Ok((value, Shape::Curve(curve.map_err(|fault| blame(value, fault))?)))
        }
        _ => Err(entry.error(format!("a {table} takes exactly one of `box`, `ball`, `polygon` and `curve`"))),
    }
}

/// A vertex, and a point through which the side after it passes as an arc.
type Vertex = ([f64; 2], Option<[f64; 2]>);

fn vertices(polygon: Value) -> Result<Vec<Vertex>, Error> {
    let pair = |value: Value, wanted: &str| value.numbers()?.try_into().map_err(|_| value.must_be(wanted));
    let mut vertices = Vec::<Vertex>::new();
    for item in polygon.one_or_more() {
        if item.entries().is_err() {
            vertices.push((pair(item, "a list of pairs [x, y]")?, None));
            continue;
        }
        let [through] = item.required(["through"])?;
        match vertices.last_mut() {
            Some((_, own @ None)) => *own = Some(pair(through, "a pair [x, y]")?),
            _ => return Err(item.error("each `through` must follow a vertex")),
        }
    }
    // Many formats close an outline by repeating its first vertex.
    let fewest = if vertices.iter().any(|vertex| vertex.1.is_some()) { 2 } else { 3 };
    if vertices.len() > fewest && vertices.last() == Some(&(vertices[0].0, None)) {
        vertices.pop();
    }
    Ok(vertices)
}
