//! The mean of a function over the domain, by nested Gauss rules along chords.

use rflab_core::quadrature::Rule;

use super::approximation::{Approximation, Local};
use super::points::crowd_ends;
use super::setting::Setting;
use super::space::Probe;
use rflab_problem::geometry::{Point, Surface};

/// The most points of a rule, roughly.
const MAX_NODES: usize = 1_500_000;

/// The mean of the first function, and how far the last two rules differ on it. Rules grow until that
/// is within `allowed`.
pub fn mean(setting: &Setting, approximation: &Approximation, allowed: f64) -> (f64, f64) {
    let (mut mean, mut change) = (f64::INFINITY, f64::INFINITY);
    for density in [0.8, 1.1, 1.5, 2.0, 3.0, 4.5, 7.0] {
        let parts: Vec<_> =
            approximation.locals.iter().map(|local| integrate(setting, local, density)).collect();
        let next =
            parts.iter().map(|part| part.0).sum::<f64>() / parts.iter().map(|part| part.1).sum::<f64>();
        (mean, change) = (next, (next - mean).abs());
        if change <= allowed
            || change.is_finite() && parts.iter().map(|part| part.2).sum::<usize>() > MAX_NODES
        {
            break;
        }
    }
    (mean, change)
}

/// The integrals of the function and of 1 over a patch, and the number of points that they took.
fn integrate(
    setting: &Setting,
    Local { region, space, coefficients }: &Local,
    density: f64,
) -> (f64, f64, usize) {
    let degree = super::space::degree_of(setting.dim(), space.bulk()) as f64;
    let extra = if setting.dim() == 2 && !region.walls.is_empty() { 24.0 } else { 8.0 };
    // Crowding the nodes removes the square roots at tangents, and weakens the corners' powers.
    let gauss = Rule::gauss((density * (degree + extra)) as usize).on(0.0, 1.0);
    let slope = |share: f64| std::f64::consts::FRAC_PI_2 * (std::f64::consts::PI * share).sin();
    let rule: Vec<_> =
        gauss.iter().map(|(share, weight)| (crowd_ends(share), weight * slope(share))).collect();

    let mut nodes: Vec<(Point, f64)> = vec![([0.0; 3], 1.0)];
    for axis in (0..setting.dim()).rev() {
        let turns = region.turning_levels(setting, axis);
        let stretches = |x: Point| -> Vec<[f64; 2]> {
            let mut levels = if axis == 0 {
                corner_levels(setting, x)
            } else {
                [turns.clone(), slice_levels(setting, axis, x)].concat()
            };
            levels.sort_by(f64::total_cmp);
            let spans = if axis == 0 {
                region.chords(setting, 0, x)
            } else {
                vec![[turns[0], turns[turns.len() - 1]]]
            };
            let divide = |[low, high]: [f64; 2]| {
                let mut ends: Vec<_> = [low]
                    .into_iter()
                    .chain(levels.iter().copied().filter(|level| low < *level && *level < high))
                    .chain([high])
                    .collect();
                ends.dedup();
                ends.windows(2).map(|pair| [pair[0], pair[1]]).collect::<Vec<_>>()
            };
            spans.into_iter().flat_map(divide).collect()
        };
        let mut finer = Vec::new();
        for (mut x, weight) in nodes {
            for ([low, high], (share, part)) in
                stretches(x).into_iter().flat_map(|span| rule.iter().map(move |node| (span, node)))
            {
                x[axis] = low + share * (high - low);
                finer.push((x, weight * part * (high - low) / setting.radius()));
            }
        }
        nodes = finer;
    }
    let mut integral = 0.0;
    for nodes in nodes.chunks(1 << 12) {
        let probes: Vec<_> = nodes.iter().map(|node| Probe::value(node.0)).collect();
        let values = space.apply(&probes, coefficients.as_ref(), setting.options.threads);
        integral += nodes.iter().zip(values.col_as_slice(0)).map(|(node, value)| node.1 * value).sum::<f64>();
    }
    (
        integral,
        nodes.chunks(1 << 12).map(|nodes| nodes.iter().map(|node| node.1).sum::<f64>()).sum(),
        nodes.len(),
    )
}

/// The x of the corners that a chord passes most closely.
fn corner_levels(setting: &Setting, through: Point) -> Vec<f64> {
    let mut tips: Vec<_> = setting.corners.iter().map(|corner| corner.at).collect();
    tips.sort_by(|a, b| (a[1] - through[1]).abs().total_cmp(&(b[1] - through[1]).abs()));
    tips.iter().take(6).map(|tip| tip[0]).collect()
}

/// The levels along y at which the slice of a sphere through this z turns back.
fn slice_levels(setting: &Setting, axis: usize, through: Point) -> Vec<f64> {
    let spheres = setting.domain.pieces().iter().filter_map(|piece| match piece.surface {
        Surface::Sphere { center, radius, .. } if axis == 1 => {
            Some((center[1], radius.powi(2) - (through[2] - center[2]).powi(2)))
        }
        _ => None,
    });
    spheres
        .filter(|sphere| sphere.1 > 0.0)
        .flat_map(|(y, square)| [y - square.sqrt(), y + square.sqrt()])
        .collect()
}
