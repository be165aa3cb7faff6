//! Which way to cut a patch that holds a layer or a front.

use rflab_core::Threads;
use rflab_core::chebyshev::last_coefficients;
use rflab_core::dense::MatRef;
use rflab_problem::geometry::{Bounds, Point};

use crate::assemble::{Patch, Setup};
use crate::equation::Equation;
use crate::factor::Leaf;
use crate::functional::Functional;
use crate::sampling::{DEGREE, lobatto};
use crate::survey::{Survey, narrower};

/// The lines along which a fit is looked at, as fractions of the patch. Layers lie near its sides.
const LINES: [f64; 5] = [0.02, 0.26, 0.5, 0.74, 0.98];
/// A fit must be this many times rougher along one axis to choose it. With a lower ratio, peaks are cut into strips.
/// With a higher one, a layer gets square patches all along it.
const ROUGHER: f64 = 10.0;
/// Likewise in a patch whose sides differ by more than `THIN`. It has been cut across a layer already, so its length is no guide.
const ROUGHER_IF_THIN: f64 = 2.0;
const THIN: f64 = 8.0;

/// The point with this level on one axis, and the other coordinate of `through`.
fn on_line(through: Point, axis: usize, level: f64) -> Point {
    std::array::from_fn(|i| if i == axis { level } else { through[i] })
}

/// The axis along which the data, or else the functions of `fit`, are far rougher than along the other.
pub fn rough_axis(setup: Setup, leaf: &Leaf, fit: MatRef<f64>) -> Option<usize> {
    let Patch { region, space, .. } = &leaf.patch;
    if setup.equation.dim() == 1
        || space.corners.iter().any(|functions| region.gap(functions.corner.at) == 0.0)
    {
        return None;
    }
    front_axis(setup.survey, region.bounds).or_else(|| {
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
    (0..values.ncols())
        .flat_map(|j| values.col_as_slice(j).chunks(DEGREE + 1))
        .map(last_coefficients)
        .fold(0.0, f64::max)
}

/// The axis across which the data have a front, if they have nothing narrower than the patch along the other.
fn front_axis(survey: &Survey, bounds: Bounds) -> Option<usize> {
    let mut axes = narrower(&survey.cells, bounds, 1.0).map(|(_, axis)| axis);
    axes.next().filter(|&first| axes.all(|axis| axis == first))
}
