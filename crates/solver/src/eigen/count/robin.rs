//! Where a Robin coefficient α is negative. There a mode is bound that falls off like exp(α · depth / a).

use rflab_problem::Datum;
use rflab_problem::cover::{Chart, Cover, Rule, chebyshev_grid};
use rflab_problem::geometry::{BoundaryPoint, Bounds, Point, Surface};

use super::lengths::{NEGLIGIBLE, Scale};
use crate::equation::Equation;
use crate::survey::image;

/// The parts of a plane piece of boundary. With fewer, the grid is fine far from a curve; more only take longer.
const PARTS: usize = 32;
/// On a path, those parts show a cell that is wider than this fraction of it. With less, they may miss its peak.
const SMALL: f64 = 0.25;
/// The points along each axis of a cell of α's cover. They see 62% of the worst needle.
const POINTS: usize = 8;

/// A box, with points of the boundary in it and their normals.
type Part = (Bounds, Vec<(Point, Point)>);

/// The lengths that such modes ask for.
pub fn scales(equation: &Equation) -> Vec<Scale> {
    let mut scales = Vec::new();
    for (piece, own) in
        equation.domain.pieces().iter().enumerate().filter(|own| !equation.is_dirichlet(own.0))
    {
        scales.extend(even_parts(&own.surface).iter().filter_map(|part| scale(equation, piece, part)));
        for mut narrow in cells(equation, piece).iter().filter_map(|part| scale(equation, piece, part)) {
            // The grid must not step over the cell.
            let width = 2.0 * narrow.bounds.radius();
            narrow.lengths[..equation.dim()].iter_mut().for_each(|length| *length = length.min(width));
            scales.extend((narrow.wavenumber * width > NEGLIGIBLE).then_some(narrow));
        }
    }
    scales
}

fn even_parts(surface: &Surface) -> Vec<Part> {
    if let Surface::Path(path) = surface {
        let points: Vec<_> = (0..=PARTS).map(|j| path.at(j as f64 / PARTS as f64)).collect();
        return points
            .windows(2)
            .map(|pair| (Bounds::around([pair[0].0, pair[1].0]), pair.to_vec()))
            .collect();
    }
    let fractions = (0..27).map(|k| [k % 3, k / 3 % 3, k / 9].map(|step| f64::from(step) / 2.0));
    vec![(surface.bounds(), fractions.map(|own| surface.nearest(surface.bounds().at(own))).collect())]
}

/// The cells of α's cover that those parts do not show, so that no needle of it can hide.
fn cells(equation: &Equation, piece: usize) -> Vec<Part> {
    let data = equation.varying_boundary_data(piece);
    let Some((_, alpha)) = data.iter().find(|own| equation.dim() > 1 && own.0 == Datum::Alpha(piece)) else {
        return Vec::new();
    };
    let (chart, least_scale) = (
        Chart::Boundary(&equation.problem.domain.pieces()[piece].surface),
        equation.typical_diffusion() / equation.radius(),
    );
    let hints = equation.problem.landmarks.iter().map(|&x| chart.nearest(x)).collect();
    // The survey reports a coefficient that is not finite.
    let cover = Cover::new(alpha, &chart, &Rule { order: 1, least_scale, hints, ..Rule::default() })
        .unwrap_or_default();
    let is_small = |cell: &Bounds| equation.dim() == 3 || cell.radius() < SMALL * chart.bounds().radius();
    let part = |cell: Bounds| {
        let (Bounds { min, max }, counts) =
            (image(&chart, &cell), cell.half_widths().map(|half| if half > 0.0 { POINTS } else { 1 }));
        let places = chebyshev_grid(cell, counts).filter(|&s| chart.holds(s)).map(|s| chart.at(s));
        (
            Bounds { min: equation.local(min), max: equation.local(max) },
            places.map(|(x, normal)| (equation.local(x), normal)).collect(),
        )
    };
    cover.cells.iter().map(|cell| cell.bounds).filter(is_small).map(part).collect()
}

/// `None` if α is nowhere negative on the part.
fn scale(equation: &Equation, piece: usize, (bounds, points): &Part) -> Option<Scale> {
    let mut scale = Scale { bounds: *bounds, lengths: [f64::INFINITY; 3], wavenumber: 0.0 };
    for &(x, normal) in points {
        let Ok((condition, _)) = equation.condition(BoundaryPoint { piece, x, normal }) else { continue };
        let [alpha, a, _] = condition.row.on_ridge(normal);
        if alpha < 0.0 {
            scale.wavenumber = scale.wavenumber.max(-alpha / a);
            (0..equation.dim()).for_each(|axis| {
                scale.lengths[axis] = scale.lengths[axis].min(a / (alpha * normal[axis]).abs())
            });
        }
    }
    (scale.wavenumber > 0.0).then_some(scale)
}
