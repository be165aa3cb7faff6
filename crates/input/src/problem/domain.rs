//! `[[domain]]`.

use rflab_pde::geometry::{Curve, Domain, Part, Shape};

use super::Error;
use super::document::Value;
use crate::formula::Variable;

pub(super) fn read(entries: Value) -> Result<Domain, Error> {
    let (mut outer, mut holes) = (None, Vec::new());
    for entry in entries.one_or_more() {
        let [name, hole, cuboid, ball, polygon, curve] =
            entry.keys(["name", "hole", "box", "ball", "polygon", "curve"])?;
        let hole = hole.map_or(Ok(false), |hole| hole.flag())?;
        let unnamed = if hole { format!("hole{}", holes.len() + 1) } else { "domain".to_owned() };
        let name = name.map_or(Ok(unnamed), |name| name.text().map(str::to_owned))?;
        let (place, shape) = match (cuboid, ball, polygon, curve) {
            (Some(value), None, None, None) => {
                let [min, max] = value.required(["min", "max"])?;
                (value, Shape::Box { min: min.numbers()?, max: max.numbers()? })
            }
            (None, Some(value), None, None) => {
                let [center, radius] = value.required(["center", "radius"])?;
                (value, Shape::Ball { center: center.numbers()?, radius: radius.number()? })
            }
            (None, None, Some(value), None) => (value, read_polygon(value)?),
            (None, None, None, Some(value)) => (value, read_curve(value, &name)?),
            _ => {
                return Err(
                    entry.error("a [[domain]] takes exactly one of `box`, `ball`, `polygon` and `curve`")
                );
            }
        };
        let part = (place, Part::new(name, shape));
        if hole {
            holes.push(part);
        } else if outer.replace(part).is_some() {
            return Err(entry.error("a domain has one shape; each other [[domain]] needs `hole = true`"));
        }
    }
    let (place, outer) = outer.ok_or_else(|| entries.error("one [[domain]] must not be a hole"))?;
    let (mut places, holes): (Vec<_>, _) = holes.into_iter().unzip();
    places.insert(0, place);
    Domain::new(outer, holes).map_err(|error| places[error.part].error(error))
}

fn read_polygon(polygon: Value) -> Result<Shape, Error> {
    let vertex =
        |vertex: &Value| vertex.numbers()?.try_into().map_err(|_| vertex.must_be("a list of pairs [x, y]"));
    let mut vertices = polygon.one_or_more().iter().map(vertex).collect::<Result<Vec<[f64; 2]>, _>>()?;
    // Many formats close an outline by repeating its first vertex.
    if vertices.len() > 3 && vertices.first() == vertices.last() {
        vertices.pop();
    }
    Ok(Shape::Polygon(vertices))
}

fn read_curve(curve: Value, name: &str) -> Result<Shape, Error> {
    let [x, y] = curve.required(["x", "y"])?;
    let (x, y) = (x.formula(&[Variable::T])?, y.formula(&[Variable::T])?);
    let shape = Curve::of_fields(&[x, y].map(|own| own.in_terms_of(Variable::X).into())).map(Shape::Curve);
    shape.map_err(|fault| curve.error(format!("`{name}` {fault}")))
}
