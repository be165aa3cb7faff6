//! How many harmonics a peak has, and how many radial terms each needs: by a Fourier series on circles about its
//! centre, and a Chebyshev series along their diameters. In space the circles lie in three planes.

use rflab_core::chebyshev;
use rflab_core::fourier::{Complex, Fft};
use rflab_problem::Field;
use rflab_problem::geometry::{Point, along, distance};

use super::{DIFFUSION, Data, MASS, Peak, REACTION, SOURCE, Values};
use crate::norms::norm;
use crate::sampling::direction;

/// The radius of a peak's core in widths, and the least that the boundary may leave of it. At those two a Gaussian is
/// down to 1e-19 and 2e-5. A wider core takes in the neighbours, and a narrower one cuts off the profile.
pub const CORE: f64 = 4.0;
pub const LEAST_CORE: f64 = 2.0;
/// The circles, and the points on each. The Laplacian of a Gaussian needs half of them at 1e-8, and the time grows with
/// both.
const RADII: usize = 64;
const ANGLES: usize = 64;
/// By dimension from 2, the harmonics that a peak may have. With these it has up to about a thousand functions,
/// and with more, patches cost less.
const HARMONICS: [usize; 2] = [24, 7];
/// The last coefficients, which must be negligible.
const SPARE: usize = 4;
/// The size, over what a cover neglects, from which a coefficient matters: a hundredth of the tolerance. With more, the
/// first level falls short; with less, it has columns to spare.
const MATTERS: f64 = 1e3;
/// The rounding of a coefficient, over that of the distance in widths, and at least.
const NOISE: (f64, f64) = (2.0, 2e-14);
/// A stronger reaction, times the squared width over the diffusion, has layers or waves of its own within the peak.
/// Patches then cost less.
const MOST_REACTION: f64 = 2e3;
/// For `solve`, a well deeper than this may bind a mode. The white noise that finds it needs patches as small as the
/// well. With less, weak wells take patches too.
const MOST_WELL: f64 = 1.0;
/// Beyond this Péclet number a tail is a wake, which needs more harmonics than patches would cost. At 50, the example
/// `peak` takes twice as long with radial functions as without. With less, mild drifts take patches too.
const MOST_PECLET: f64 = 3.0;
/// On the last circle the weighted data of a peak vary by at most this fraction of their range. Those of a ridge or a
/// front vary most there. With less, long ovals are passed over.
const LEFT_AT_EDGE: f64 = 0.9;
/// The diffusion must be isotropic at the centre to this fraction, or the tail is not round.
const ISOTROPIC: f64 = 1e-9;

/// The peak with this centre and width.
pub(super) fn peak(data: &Data, center: Point, width: f64) -> Option<Peak> {
    analysed(data, placed(data, center, width)?)
}

/// The positive half of the Chebyshev points, ascending.
fn nodes() -> impl Iterator<Item = f64> {
    chebyshev::zeros(2 * RADII).skip(RADII).map(|zero| 2.0 * zero - 1.0)
}

/// A peak with no spectrum yet, if the operator and the boundary allow one.
fn placed(data: &Data, center: Point, width: f64) -> Option<Peak> {
    let (equation, dim) = (data.equation, data.equation.dim());
    let depth = distance(equation.domain.nearest(center).x, center);
    let a = equation.problem.diffusion.at(equation.global(center), dim);
    let is_isotropic = (0..dim).all(|i| {
        (0..dim).all(|j| ((a[i][j] + a[j][i]) / 2.0 / a[0][0] - f64::from(i == j)).abs() < ISOTROPIC)
    });
    let drift = norm(equation.problem.advection.iter().map(|b| b.at(equation.global(center))));
    let far: Vec<_> = [0.1, 0.4, 0.8]
        .into_iter()
        .filter_map(|turn| data.at(along(center, 0.9 * depth, ray(dim, 0, turn))))
        .collect();
    let differs = |own: &Values| {
        [REACTION, DIFFUSION, MASS]
            .into_iter()
            .any(|k| data.weights(depth)[k] * (own[k] - far[0][k]).abs() > data.negligible)
    };
    let peak = Peak {
        center,
        width,
        core: depth.min(CORE * width),
        depth,
        reach: MOST_PECLET * a[0][0] / drift,
        spectrum: [].into(),
        is_round: false,
        accuracy: MATTERS * data.negligible,
        noise: (NOISE.0 * equation.rounding / width).max(NOISE.1),
        strength: 0.0,
        binding: 0.0,
        is_coupled: far.iter().any(differs) || !equation.problem.advection.iter().all(Field::is_zero),
    };
    (is_isotropic
        && equation.domain.encloses(center)
        && depth >= peak.extent()
        && peak.reach >= 2.0 * peak.extent())
    .then_some(peak)
}

/// The peak with its spectrum.
fn analysed(data: &Data, mut peak: Peak) -> Option<Peak> {
    let (dim, fourier) = (data.equation.dim(), Fft::new(ANGLES));
    let cosines: Vec<Vec<f64>> =
        (0..2 * RADII).map(|k| nodes().map(|node| (k as f64 * node.acos()).cos()).collect()).collect();
    let mut spectrum = vec![vec![0.0f64; RADII]; HARMONICS[dim - 2] + SPARE];
    // Along a diameter the data are smooth in √τ.
    let radii: Vec<_> = nodes().map(|node| peak.distance(peak.variable(peak.core) * node * node).0).collect();
    for plane in 0..if dim == 2 { 1 } else { 3 } {
        let circles = circles(data, &peak, &radii, plane)?;
        let (reactions, sources) = (extremes(&circles, REACTION), extremes(&circles, SOURCE));
        if reactions[1].max(-reactions[0]) > MOST_REACTION
            || -reactions[0] > MOST_WELL && !data.equation.homogeneous
        {
            return None;
        }
        let changes = |circles: &[Vec<Values>]| {
            norm((0..7).map(|datum| extremes(circles, datum)).map(|[low, high]| high - low))
        };
        if changes(&circles[RADII - 1..]) > LEFT_AT_EDGE * changes(&circles) {
            return None;
        }
        peak.binding = peak.binding.max((reactions[1] - reactions[0]).sqrt());
        for datum in 0..7 {
            let [low, high] = extremes(&circles, datum);
            if high - low <= peak.accuracy * peak.noise {
                continue;
            }
            // The guess at the size of u may be too low.
            let size = if datum == SOURCE { sources[1].max(-sources[0]) } else { high.max(-low) }.max(1.0);
            peak.strength = peak.strength.max(if datum == SOURCE { 0.0 } else { (high - low) / size.sqrt() });
            let harmonics = |circle: &Vec<Values>| {
                let mut values: Vec<_> =
                    circle.iter().map(|own| Complex::from(own[datum] / size / ANGLES as f64)).collect();
                fourier.forward(&mut values);
                values
            };
            let harmonics: Vec<_> = circles.iter().map(harmonics).collect();
            for (l, sizes) in spectrum.iter_mut().enumerate() {
                for (size, cosines) in sizes.iter_mut().zip(cosines.iter().skip(l % 2).step_by(2)) {
                    let sum: Complex =
                        harmonics.iter().zip(cosines).map(|(own, cosine)| own[l] * cosine).sum();
                    *size = size.max(2.0 * sum.norm() / RADII as f64);
                }
            }
        }
    }
    let (beyond, least) = (spectrum.split_off(HARMONICS[dim - 2]), peak.accuracy.max(peak.noise));
    let mut last = spectrum.iter().flat_map(|sizes| &sizes[RADII - SPARE..]).chain(beyond.iter().flatten());
    let is_round = last.all(|size| *size <= least);
    Some(Peak { spectrum: spectrum.into(), is_round, ..peak })
}

/// The weighted data on circles in one of three planes, less their mean on the last.
fn circles(data: &Data, peak: &Peak, radii: &[f64], plane: usize) -> Option<Vec<Vec<Values>>> {
    let rays: Vec<_> =
        (0..ANGLES).map(|j| ray(data.equation.dim(), plane, j as f64 / ANGLES as f64)).collect();
    let circle = |radius: &f64| rays.iter().map(|&ray| data.at(along(peak.center, *radius, ray))).collect();
    let mut circles: Vec<Vec<Values>> = radii.iter().map(circle).collect::<Option<_>>()?;
    let last = circles.last()?;
    let background: Values =
        std::array::from_fn(|k| last.iter().map(|own| own[k]).sum::<f64>() / ANGLES as f64);
    for (circle, radius) in circles.iter_mut().zip(radii) {
        let weights = data.weights(peak.width.hypot(*radius));
        circle
            .iter_mut()
            .for_each(|own| *own = std::array::from_fn(|k| weights[k] * (own[k] - background[k])));
    }
    Some(circles)
}

/// The unit vector at this fraction of a turn. In space the planes are slanted, since data like to follow the axes.
fn ray(dim: usize, plane: usize, turn: f64) -> Point {
    const FRAME: [Point; 3] = [[2.0, 3.0, 6.0], [3.0, -6.0, 2.0], [6.0, 2.0, -3.0]];
    let [cos, sin, _] = direction(2, turn, 0.0);
    if dim == 2 {
        return [cos, sin, 0.0];
    }
    std::array::from_fn(|i| (cos * FRAME[plane][i] + sin * FRAME[(plane + 1) % 3][i]) / 7.0)
}

fn extremes(circles: &[Vec<Values>], datum: usize) -> [f64; 2] {
    circles.iter().flatten().fold([0.0; 2], |[low, high], own| [low.min(own[datum]), high.max(own[datum])])
}
