//! Which way to cut a patch that holds a layer or a front.

use rflab_core::Threads;
use rflab_core::dense::MatRef;
use rflab_problem::geometry::Point;
use rflab_problem::{Datum, Field};

use crate::assemble::{Patch, Setup};
use crate::equation::Equation;
use crate::factor::Leaf;
use crate::functional::Functional;
use crate::sampling::{lobatto, roughness};

/// The lines along which a fit is looked at, as fractions of the patch. Layers lie near its sides.
const LINES: [f64; 5] = [0.02, 0.26, 0.5, 0.74, 0.98];
/// A fit must be this many times rougher along one axis to choose it. With a lower ratio, peaks are cut into strips.
const ROUGHER: f64 = 10.0;
/// Likewise in a patch whose sides differ by more than `THIN`. It has been cut across a layer already, so its length is no guide.
const ROUGHER_IF_THIN: f64 = 2.0;
const THIN: f64 = 8.0;
/// Data have a front if they are this many times rougher across it, and rougher than `SMOOTH`.
const FRONT_RATIO: f64 = 1e3;
const SMOOTH: f64 = 1e-9;
/// The roughness that stands for data that underflow to zero: the far tail of a peak is not smooth for that.
const UNDERFLOW_ROUGHNESS: f64 = 1e-3;
/// A line starts this many half-widths past a landmark, at which the data may be infinite.
const PAST_LANDMARK: f64 = 1e-4;
/// Another starts at this fraction of the patch, for a front with no landmark.
const RIM: f64 = 0.001;
/// The most landmarks that are tried. It bounds the time.
const MOST_LANDMARKS: usize = 40;

/// The point with this level on one axis, and the other coordinate of `through`.
fn on_line(through: Point, axis: usize, level: f64) -> Point {
    std::array::from_fn(|i| if i == axis { level } else { through[i] })
}

/// The axis along which the data, or else the functions of `fit`, are far rougher than along the other.
pub fn rough_axis(setup: Setup, leaf: &Leaf, residual: f64, fit: MatRef<f64>) -> Option<usize> {
    let Patch { region, space, .. } = &leaf.patch;
    if setup.equation.dim() == 1
        || space.corners.iter().any(|functions| region.gap(functions.corner.at) == 0.0)
    {
        return None;
    }
    front_axis(setup, leaf, residual).or_else(|| {
        let [x, y] = [0, 1].map(|axis| roughness_along(setup.equation, &leaf.patch, axis, fit));
        let ratio =
            if region.bounds.radius() > THIN * region.thickness(2) { ROUGHER_IF_THIN } else { ROUGHER };
        (x > ratio * y || y > ratio * x).then_some(usize::from(y > x))
    })
}

fn roughness_along(
    equation: &Equation,
    Patch { region, space, .. }: &Patch,
    axis: usize,
    fit: MatRef<f64>,
) -> f64 {
    let mut functionals = Vec::new();
    for through in LINES.map(|fraction| region.bounds.at([fraction; 3])) {
        for [low, high] in region.chords(equation, axis, through) {
            functionals
                .extend(lobatto(low, high).map(|level| Functional::value(on_line(through, axis, level))));
        }
    }
    let values = space.apply(&functionals, fit, Threads::One);
    (0..values.ncols()).flat_map(|j| values.col_as_slice(j).as_chunks().0).map(roughness).fold(0.0, f64::max)
}

/// The axis across which the data have a front, if they are smooth along the other.
fn front_axis(Setup { equation, survey, .. }: Setup, leaf: &Leaf, residual: f64) -> Option<usize> {
    let bounds = leaf.patch.region.bounds;
    let (center, half) = (bounds.center(), bounds.half_widths());
    let mut data = equation.varying_data();
    data.retain(|(datum, _)| *datum != Datum::Source || leaf.load > residual);
    // From a point to the farther side.
    let rough = |through: Point, axis: usize| {
        let levels = lobatto(through[axis], center[axis] + half[axis].copysign(center[axis] - through[axis]));
        let of = |field: &Field| {
            let values = levels.map(|level| field.at(equation.global(on_line(through, axis, level))));
            let size = values.iter().fold(0.0, |size: f64, value| size.max(value.abs()));
            if size > 0.0 { roughness(&values) / size } else { UNDERFLOW_ROUGHNESS }
        };
        data.iter().map(|(_, field)| of(field)).fold(0.0, f64::max)
    };
    // A front has its landmarks anywhere along it, so only their level counts.
    let crosses = |axis: usize, mark: &Point| {
        let through = on_line(center, axis, mark[axis] + PAST_LANDMARK * half[axis]);
        bounds.contains(through)
            && rough(through, axis) > (FRONT_RATIO * rough(through, 1 - axis)).max(SMOOTH)
    };
    let rim = bounds.at([RIM; 3]);
    (0..2).find(|&axis| {
        survey.landmarks.iter().take(MOST_LANDMARKS).chain([&rim]).any(|mark| crosses(axis, mark))
    })
}
