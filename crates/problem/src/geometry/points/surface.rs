//! Points that are spread over a piece of boundary.

use rflab_core::chebyshev;
use rflab_core::random::Stream;

use super::lattice::{EDGE_MARGIN, in_set, lattice, on_sphere, on_square, strata};
use crate::geometry::{Point, Surface, along, distance, lifted};

/// Of a cap's points, this fraction lies in a band along its rim, which is this many half-widths deep. A lattice on its
/// bounds does not crowd towards a curved rim, as polynomials need.
const RIM_BAND: (f64, f64) = (0.5, 0.4);

impl Surface {
    /// About `count` points with their normals, denser towards the edges, and `rim` more along each edge.
    pub fn spread(&self, count: usize, rim: usize, stream: &mut Stream) -> Vec<(Point, Point)> {
        match self {
            Self::Face { bounds, normal } => {
                let axis = normal.iter().position(|&c| c != 0.0).unwrap_or(0);
                let place = |[first, second]: [f64; 2]| {
                    let mut fractions = [0.0, first, second];
                    fractions.rotate_right(axis);
                    (bounds.at(fractions), *normal)
                };
                on_square(count, rim, stream).map(place).collect()
            }
            Self::Sphere { center, radius, sign } => on_sphere(count, stream)
                .map(|ray| (along(*center, *radius, ray), ray.map(|c| sign * c)))
                .collect(),
            Self::Path(path) => strata(count, stream).map(|s| path.at(s)).collect(),
            Self::Wall { path, z } => {
                // A loop has no ends to crowd towards, so Chebyshev's spacing is undone along it.
                let even = |s: f64| {
                    if path.ends().is_some() { s } else { s.sqrt().asin() / std::f64::consts::FRAC_PI_2 }
                };
                on_square(count, rim, stream)
                    .map(|[s, t]| lifted(path.at(even(s)), z[0] + t * (z[1] - z[0])))
                    .collect()
            }
            Self::Cap { section, level, sign } => {
                let (bounds, in_band) = (section.bounds(), (RIM_BAND.0 * count as f64) as usize);
                let set = (|x| section.encloses(x), |through| section.chords(0, through));
                let mut points = in_set((bounds, 2), set, count - in_band, |fraction| fraction, stream);
                let paths = section.paths();
                let lengths: Vec<f64> =
                    paths.iter().map(|path| distance(path.bounds().min, path.bounds().max)).collect();
                let (total, depth) = (
                    lengths.iter().sum::<f64>(),
                    RIM_BAND.1 * bounds.half_widths()[0].min(bounds.half_widths()[1]),
                );
                for (path, length) in paths.iter().zip(lengths) {
                    let spacing = if path.ends().is_some() { chebyshev::spacing } else { |s| s };
                    let band = strata((in_band as f64 * length / total) as usize, stream)
                        .zip(lattice(1, stream).map(|own| own[0]));
                    let band = band.chain(
                        strata(((4 * rim) as f64 * length / total) as usize, stream)
                            .map(|s| (s, EDGE_MARGIN)),
                    );
                    let under = band
                        .map(|(s, t)| (path.at(spacing(s)), t))
                        .map(|((x, normal), t)| along(x, -depth * t * t, normal));
                    points.extend(under.filter(|&x| section.encloses(x)));
                }
                points.into_iter().map(|x| lifted((x, [0.0, 0.0, *sign]), *level)).collect()
            }
        }
    }
}
