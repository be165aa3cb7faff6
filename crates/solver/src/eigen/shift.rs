//! A shift that puts every eigenvalue above zero, and a guess at the highest one wanted.

use std::f64::consts::PI;

use rflab_core::random::Stream;

use crate::points::cloud;
use crate::region::Region;
use crate::setting::{Goal, Setting};
use rflab_problem::Error;

/// `setting` has no shift yet.
pub fn goal(setting: &Setting, count: usize) -> Result<Goal, Error> {
    const POINTS: usize = 200;
    let (region, dim, mut stream) = (Region::whole(setting), setting.dim(), Stream::new(0, &["shift"]));
    let inside = region.inside(setting, POINTS, false, &mut stream);
    let mut rows = inside.iter().map(|&x| setting.operator(x)).collect::<Result<Vec<_>, _>>()?;
    let diffusions: Vec<_> =
        rows.iter().map(|row| (0..dim).map(|i| -row.hessian[i][i]).fold(f64::MAX, f64::min)).collect();
    let weakest = diffusions.iter().copied().fold(f64::MAX, f64::min);
    let reactions: Vec<_> = rows.iter().map(|row| row.value).collect();

    // A wall that feeds u binds a mode at about −α²/a, and a sharp corner binds it more tightly.
    let (mut feed, mut held) = (0.0f64, false);
    for wall in region.walls.iter().flat_map(|wall| region.along_wall(setting, wall, 8.0, 0.0, &mut stream)) {
        held |= setting.is_dirichlet(wall.piece);
        feed = feed.max(-setting.condition(wall)?.0.value);
        rows.extend(setting.operator(wall.x));
    }
    let sharpness = setting
        .corners
        .iter()
        .map(|corner| (corner.angle.min(PI) / 2.0).sin().powi(-2))
        .fold(dim as f64, f64::max);
    let bound = 1.5 * sharpness * feed * feed / weakest + 8.0 * feed / region.thickness(dim);
    let lowest = rows.iter().map(|row| row.value).fold(f64::MAX, f64::min);
    // A well of depth V and radius r binds a mode no deeper than V, nor than about (V r)²/a.
    let wells = setting.landmarks.iter().flat_map(|&mark| cloud(mark, setting.radius(), dim, &mut stream));
    let depths = wells.filter(|well| setting.domain.encloses(well.0)).filter_map(|(x, radius)| {
        let depth = lowest - setting.operator(x).ok()?.value;
        Some((2.0 * depth).min(8.0 * (depth * radius).powi(2) / weakest))
    });
    let lowest = lowest - depths.fold(0.0, f64::max);
    let unit = weakest / setting.radius().powi(2);
    let shift = bound - lowest + if held { 0.0 } else { unit };

    // Weyl's law on the bounding box, with a margin for the walls.
    let volume: f64 = region.bounds.half_widths()[..dim].iter().map(|half| 2.0 * half).product();
    let modes_below = |top: f64| {
        let density = |(c, a): (&f64, &f64)| ((top - shift - c).max(0.0) / a).powf(dim as f64 / 2.0);
        let mean = reactions.iter().zip(&diffusions).map(density).sum::<f64>() / inside.len() as f64;
        volume * mean / [PI, 4.0 * PI, 6.0 * PI * PI][dim - 1]
    };
    let wanted = count as f64
        + if held { (count as f64).powf(1.0 - 1.0 / dim as f64) * [0.0, 1.2, 2.2][dim - 1] } else { 0.0 };
    let top = (0..2000).map(|step| unit * 1.1f64.powi(step)).find(|&top| modes_below(top) >= wanted);
    Ok(Goal::Eigenvalues { shift, top: top.unwrap_or(unit) })
}
