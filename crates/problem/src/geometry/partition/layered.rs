//! Where all shapes are extruded along z, the subdomains are those of the section, cut into layers.

use super::nested::{MOST_BOXES, levels};
use super::{Side, Subdomain, Undivided};
use crate::geometry::{Domain, Shape};

/// `bases` are the shapes' plane shapes, with their heights.
pub(super) fn divide(
    domain: &Domain,
    section: &Domain,
    (shapes, bases): (&[Shape], Vec<(Shape, [f64; 2])>),
    periodic: [bool; 3],
) -> Result<Vec<Subdomain>, Undivided> {
    let (bases, heights): (Vec<_>, Vec<_>) = bases.into_iter().unzip();
    let columns = section.divide_plane(&bases, <[bool]>::to_vec, [periodic[0], periodic[1], false])?;
    let levels = levels(domain, 2, &shapes.iter().collect::<Vec<_>>(), &[], periodic[2]);
    let (count, layers, walls) = (columns.len(), levels.len() - 1, section.pieces().len());
    if count * layers > MOST_BOXES {
        return Err(Undivided::TooManyBoxes(MOST_BOXES));
    }
    let mut subdomains = Vec::new();
    for (layer, z) in levels.windows(2).enumerate() {
        for (column, own) in columns.iter().enumerate() {
            let (middle, lower) = ((z[0] + z[1]) / 2.0, own.sides.len());
            let within =
                own.within.iter().zip(&heights).map(|(&within, z)| within && z[0] < middle && middle < z[1]);
            let wall = |side: &Side| Side {
                twin: side.twin.map(|(other, piece)| (layer * count + other, piece)),
                ..*side
            };
            let cap = |end: usize| match (layer + 2 * end).checked_sub(1).filter(|&other| other < layers) {
                Some(other) => {
                    Side { twin: Some((other * count + column, lower + 1 - end)), ..Side::default() }
                }
                None => Side { piece: Some(walls + end), ..Side::default() },
            };
            subdomains.push(Subdomain {
                domain: Domain::extruded(own.domain.clone(), [z[0], z[1]]),
                within: within.collect(),
                sides: own.sides.iter().map(wall).chain([0, 1].map(cap)).collect(),
            });
        }
    }
    Ok(subdomains)
}
