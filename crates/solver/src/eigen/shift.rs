//! A shift that puts every eigenvalue above zero, and a guess at the highest one wanted.

use std::f64::consts::PI;

use rflab_core::random::Stream;
use rflab_problem::Error;

use crate::equation::Equation;
use crate::sampling::cloud;
use crate::survey::Survey;

/// The shift, and the guess plus the shift. The equation has no shift yet.
pub fn guess(equation: &Equation, survey: &Survey, count: usize) -> Result<(f64, f64), Error> {
    const POINTS: usize = 200;
    let (region, dim, mut stream) = (survey.whole(equation), equation.dim(), Stream::new(0, &["shift"]));
    let inside = region.even_points(equation, POINTS, &mut stream);
    let mut rows = inside.iter().map(|&x| equation.operator(x)).collect::<Result<Vec<_>, _>>()?;
    let diffusions: Vec<_> =
        rows.iter().map(|row| (0..dim).map(|i| -row.hessian[i][i]).fold(f64::MAX, f64::min)).collect();
    let weakest = diffusions.iter().copied().fold(f64::MAX, f64::min);
    let reactions: Vec<_> = rows.iter().map(|row| row.value).collect();

    // A boundary that feeds u binds a mode at about −α²/a, and a sharp corner binds it more tightly.
    let (mut feed, mut held) = (0.0f64, false);
    for point in region.boundary_points(equation, 8.0, &mut stream) {
        held |= equation.is_dirichlet(point.piece);
        feed = feed.max(-equation.condition(point)?.0.row.value);
        rows.extend(equation.operator(point.x));
    }
    let sharpness = survey
        .corners
        .iter()
        .map(|corner| (corner.angle.min(PI) / 2.0).sin().powi(-2))
        .fold(dim as f64, f64::max);
    let bound = 1.5 * sharpness * feed * feed / weakest + 8.0 * feed / region.thickness(dim);
    let lowest = rows.iter().map(|row| row.value).fold(f64::MAX, f64::min);
    // A well of depth V and radius r binds a mode no deeper than V, nor than about (V r)²/a.
    let wells = survey.landmarks.iter().flat_map(|&mark| cloud(mark, equation.radius(), dim, &mut stream));
    let depths = wells.filter(|well| equation.domain.encloses(well.0)).filter_map(|(x, radius)| {
        let depth = lowest - equation.operator(x).ok()?.value;
        Some((2.0 * depth).min(8.0 * (depth * radius).powi(2) / weakest))
    });
    let lowest = lowest - depths.fold(0.0, f64::max);
    let unit = weakest / equation.radius().powi(2);
    let shift = bound - lowest + if held { 0.0 } else { unit };

    // Weyl's law on the bounding box, with a margin for the boundary.
    let volume: f64 = region.bounds.half_widths()[..dim].iter().map(|half| 2.0 * half).product();
    let modes_below = |top: f64| {
        let density = |(c, a): (&f64, &f64)| ((top - shift - c).max(0.0) / a).powf(dim as f64 / 2.0);
        let mean = reactions.iter().zip(&diffusions).map(density).sum::<f64>() / inside.len() as f64;
        volume * mean / [PI, 4.0 * PI, 6.0 * PI * PI][dim - 1]
    };
    let wanted = count as f64
        + if held { (count as f64).powf(1.0 - 1.0 / dim as f64) * [0.0, 1.2, 2.2][dim - 1] } else { 0.0 };
    let top = (0..2000).map(|step| unit * 1.1f64.powi(step)).find(|&top| modes_below(top) >= wanted);
    Ok((shift, top.unwrap_or(unit)))
}
