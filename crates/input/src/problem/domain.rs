//! `[[domain]]`.

use rflab_pde::geometry::{Domain, Part};

use super::document::Value;
use super::{Error, shape};

pub(super) fn read(entries: Value) -> Result<Domain, Error> {
    let (mut outer, mut holes) = (None, Vec::new());
    for entry in entries.one_or_more() {
        let [name, hole, cuboid, ball, polygon, curve, z] =
            entry.keys(["name", "hole", "box", "ball", "polygon", "curve", "z"])?;
        let hole = hole.map_or(Ok(false), |hole| hole.flag())?;
        let unnamed = if hole { format!("hole{}", holes.len() + 1) } else { "domain".to_owned() };
        let name = name.map_or(Ok(unnamed), |name| name.text().map(str::to_owned))?;
        let (place, shape) = shape::read((entry, "[[domain]]"), &name, [cuboid, ball, polygon, curve, z])?;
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
