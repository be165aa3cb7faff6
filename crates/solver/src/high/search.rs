//! The largest value of a function on the solid or on its boundary.
//!
//! Samples do not find it. In 20 dimensions an error whose maximum is 6e-2 shows 7e-3 on 10 000 uniform points. So
//! points of several kinds are tried, and the best climb by changing a coordinate or two.

use rflab_core::random::Stream;

use super::system::{Site, Spread, System};
use crate::outcome::Error;

/// The points of each kind, the best that climb, their tries in one sweep, and the sweeps. Half of each finds a maximum
/// within a third of the same.
const SAMPLES: usize = 500;
const CLIMBERS: usize = 8;
const TRIES: usize = 16;
const SWEEPS: usize = 32;

pub type Sizes<'a> = &'a dyn Fn(&[Site]) -> Result<Vec<f64>, Error>;

/// The largest of some sizes, which are never NaN. `starts` are tried too, if they are of the right kind.
pub fn largest(
    system: &System,
    is_inside: bool,
    starts: &[Site],
    sizes: Sizes,
    stream: &mut Stream,
) -> Result<f64, Error> {
    let spreads = [Spread::Uniform, Spread::Arcsine, Spread::Vertices, Spread::Central];
    let mut sites = spreads.map(|spread| system.draw(SAMPLES, is_inside, spread, stream)).concat();
    sites.extend(starts.iter().filter(|site| (site.piece == system.interior()) == is_inside));
    let mut best: Vec<_> = sizes(&sites)?.into_iter().zip(sites).collect();
    best.sort_by(|a, b| b.0.total_cmp(&a.0));
    best.dedup_by(|a, b| a.1 == b.1);
    best.truncate(CLIMBERS);
    for _ in 0..SWEEPS {
        let mut moved = |mut site: Site| {
            let length = 2f64.powi(1 - stream.index(6) as i32);
            for _ in 0..=stream.index(2) {
                site.x[stream.index(system.dim())] += length * stream.normal();
            }
            system.project(site)
        };
        let tries: Vec<_> = best.iter().flat_map(|own| [own.1; TRIES]).map(&mut moved).collect();
        for (k, (size, site)) in sizes(&tries)?.into_iter().zip(tries).enumerate() {
            best[k / TRIES] = if size > best[k / TRIES].0 { (size, site) } else { best[k / TRIES] };
        }
    }
    Ok(best.iter().map(|own| own.0).fold(0.0, f64::max))
}
