//! Integrals over the domain, by nested Gauss rules along chords.

mod grading;

use std::f64::consts::{FRAC_PI_2, PI};

use rflab_core::chebyshev;
use rflab_core::quadrature::Rule;
use rflab_problem::geometry::{Bounds, Domain, Point, Surface};

use crate::approximation::{Approximation, BATCH, Local};
use crate::assemble::Setup;
use crate::equation::Equation;
use crate::functional::Functional;
use crate::region::Region;
use crate::space::degree_of;
use grading::Grading;

/// The nodes along an axis for each degree, in the rules that are tried in turn. Closer rules would agree by
/// chance, and wider steps overshoot.
pub const DENSITIES: [f64; 7] = [0.8, 1.1, 1.5, 2.0, 3.0, 4.5, 7.0];
/// The degrees that the change of variable adds, and that it adds together with a plane boundary. With fewer the
/// first rules are wasted, and more cost their square.
const EXTRA_DEGREES: [f64; 2] = [8.0, 24.0];
/// No finer rule follows one with more points than this.
pub const MAX_NODES: usize = 1_500_000;
/// A chord is divided at this many of the nearest corners. One that is left out slows the convergence, and each
/// costs a rule on every chord.
const NEAREST_CORNERS: usize = 6;
/// A feature under this many half-widths of a patch gets intervals of its own. The patch's rule sees a wider one.
const NARROW: f64 = 0.2;
/// The nodes of such an interval, at the density 1. Fewer would only call for a denser rule everywhere.
const SHORT_NODES: f64 = 14.0;

/// The mean of the first function, and how far the last two rules differ on it. Rules grow until that
/// is within `allowed`.
pub fn mean(setup: Setup, approximation: &Approximation, allowed: f64) -> (f64, f64) {
    let (mut mean, mut change) = (f64::INFINITY, f64::INFINITY);
    let tips: Vec<_> = setup.survey.corners.iter().map(|corner| corner.at).collect();
    for density in DENSITIES {
        let (mut integral, mut volume, mut count) = (0.0, 0.0, 0);
        for local in &approximation.locals {
            let nodes = nodes(setup.equation, &tips, local, density);
            count += nodes.len();
            for nodes in nodes.chunks(BATCH) {
                let functionals: Vec<_> = nodes.iter().map(|node| Functional::value(node.0)).collect();
                let values = local.space.apply(&functionals, local.coefficients.as_ref(), setup.threads);
                integral +=
                    nodes.iter().zip(values.col_as_slice(0)).map(|(node, value)| node.1 * value).sum::<f64>();
                volume += nodes.iter().map(|node| node.1).sum::<f64>();
            }
        }
        (mean, change) = (integral / volume, (integral / volume - mean).abs());
        if change <= allowed || change.is_finite() && count > MAX_NODES {
            break;
        }
    }
    (mean, change)
}

/// A box in which an integrand has a feature about as narrow as the box, along these axes.
#[derive(Clone, Copy)]
pub struct Mark {
    pub bounds: Bounds,
    pub axes: [bool; 3],
}

impl Mark {
    /// A plane across which it breaks.
    pub fn plane(axis: usize, level: f64) -> Self {
        let corner = |far: f64| std::array::from_fn(|i| if i == axis { level } else { far });
        Self {
            bounds: Bounds { min: corner(f64::MIN), max: corner(f64::MAX) },
            axes: std::array::from_fn(|i| i == axis),
        }
    }
}

/// How a rule is laid out.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    /// The corners.
    pub tips: &'a [Point],
    pub marks: &'a [Mark],
    /// As for [`crowded`].
    pub crowding: usize,
    /// The nodes along an axis for each degree.
    pub density: f64,
}

impl Plan<'_> {
    /// The rule for a patch. Lengths are in units of the domain's radius.
    pub fn nodes(self, equation: &Equation, local: &Local) -> Vec<(Point, f64)> {
        let (equation, region) = (equation.on(local.region.subdomain), &local.region);
        let extra = EXTRA_DEGREES[usize::from(equation.dim() == 2 && !region.facets.is_empty())];
        let gradings = Grading::of(equation, &local.space, region);
        rule(
            equation,
            (self, &gradings),
            region,
            (self.density * (degree_of_patch(equation, local) + extra)) as usize,
        )
    }
}

/// The rule for a patch, with this many nodes along an axis for each degree. `tips` are the corners.
pub fn nodes(equation: &Equation, tips: &[Point], local: &Local, density: f64) -> Vec<(Point, f64)> {
    Plan { tips, marks: &[], crowding: 1, density }.nodes(equation, local)
}

/// A rule on a plane domain, with `count` nodes on each smooth interval.
pub fn on_section(section: &Domain, count: usize) -> Vec<(Point, f64)> {
    let Some(equation) = Equation::of_section(section, 1.0.into(), |_| false) else { return Vec::new() };
    let plan = Plan { tips: &[], marks: &[], crowding: 1, density: 1.0 };
    let nodes = rule(&equation, (plan, &[]), &Region::whole(&equation, &[]), count).into_iter();
    nodes.map(|(x, weight)| (equation.global(x), weight * equation.radius().powi(2))).collect()
}

/// The degree of a patch's harmonic polynomials, or of as many polynomials as it has waves.
pub fn degree_of_patch(equation: &Equation, local: &Local) -> f64 {
    let of_waves = degree_of(equation.dim(), local.space.interior_unknowns());
    local.space.trefftz.as_ref().map_or(of_waves, |own| own.degree) as f64
}

/// Gauss's rule on (0, 1), after this many changes of variable that each square the distance from the ends. One removes
/// the square roots at tangents, and each weakens the corners' powers.
pub fn crowded(count: usize, crowding: usize) -> Vec<(f64, f64)> {
    let change = |(t, weight): (f64, f64), _| (chebyshev::spacing(t), weight * FRAC_PI_2 * (PI * t).sin());
    Rule::gauss(count).on(0.0, 1.0).iter().map(|node| (0..crowding).fold(node, change)).collect()
}

/// The levels along an axis at which a line or a plane through a point is divided for the marks. Those of higher axes count.
fn marked_levels(
    equation: &Equation,
    marks: &[Mark],
    region: &Region,
    axis: usize,
    through: Point,
) -> Vec<f64> {
    let (half, mut ends) = (region.bounds.half_widths(), Vec::new());
    let is_passed = |mark: &&Mark| {
        (axis + 1..equation.dim()).all(|i| (mark.bounds.min[i]..=mark.bounds.max[i]).contains(&through[i]))
    };
    for Mark { bounds, axes } in
        marks.iter().filter(is_passed).filter(|mark| mark.bounds.gap(&region.bounds) == 0.0)
    {
        let width = bounds.max[axis] - bounds.min[axis];
        if axes[axis] && width < NARROW * half[axis] {
            ends.extend([(bounds.min[axis], width), (bounds.max[axis], width)]);
        }
        // Where a plane across x meets the boundary, the integral along the chords has a kink.
        if axis == 1 && bounds.min[0] == bounds.max[0] {
            let paths = region.facets.iter().filter_map(|facet| facet.path(equation));
            ends.extend(paths.flat_map(|path| {
                path.crossings(0, bounds.min[0]).into_iter().map(|s| (path.jet(s)[0][1], 0.0))
            }));
        }
    }
    ends.sort_by(|a, b| a.0.total_cmp(&b.0));
    ends.dedup_by(|a, b| a.0 - b.0 <= a.1.min(b.1));
    ends.into_iter().map(|end| end.0).collect()
}

/// Nodes and weights on a region, with `count` on each smooth interval. Lengths are in units of the domain's radius.
fn rule(
    equation: &Equation,
    (plan, gradings): (Plan, &[Grading]),
    region: &Region,
    count: usize,
) -> Vec<(Point, f64)> {
    let (tips, whole) = (plan.tips, crowded(count, plan.crowding));
    let short = crowded(count.min((SHORT_NODES * plan.density) as usize), plan.crowding);
    let mut nodes: Vec<(Point, f64)> = vec![([0.0; 3], 1.0)];
    for axis in (0..equation.dim()).rev() {
        let turns = region.turning_levels(equation, axis);
        let intervals = |x: Point| -> Vec<[f64; 2]> {
            let mut levels = if axis == 0 {
                corner_levels(tips, x)
            } else {
                [turns.clone(), slice_levels(equation, axis, x)].concat()
            };
            levels.extend(marked_levels(equation, plan.marks, region, axis, x));
            levels.extend(gradings.iter().flat_map(|own| own.levels(equation, region, axis, x)));
            levels.sort_by(f64::total_cmp);
            let spans = if axis == 0 {
                region.chords(equation, 0, x)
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
        let rule_on = |[low, high]: [f64; 2]| {
            let is_short = plan.marks.len() + gradings.len() > 0
                && high - low < NARROW * region.bounds.half_widths()[axis];
            if is_short { &short } else { &whole }
        };
        let mut finer = Vec::new();
        for (mut x, weight) in nodes {
            for ([low, high], (fraction, part)) in
                intervals(x).into_iter().flat_map(|span| rule_on(span).iter().map(move |node| (span, node)))
            {
                x[axis] = low + fraction * (high - low);
                finer.push((x, weight * part * (high - low) / equation.radius()));
            }
        }
        nodes = finer;
    }
    nodes
}

/// The x of the corners that a chord passes most closely.
fn corner_levels(tips: &[Point], through: Point) -> Vec<f64> {
    let mut tips = tips.to_vec();
    tips.sort_by(|a, b| (a[1] - through[1]).abs().total_cmp(&(b[1] - through[1]).abs()));
    tips.iter().take(NEAREST_CORNERS).map(|tip| tip[0]).collect()
}

/// The levels along y at which the slice of a sphere through this z turns back.
fn slice_levels(equation: &Equation, axis: usize, through: Point) -> Vec<f64> {
    let spheres = equation.domain.pieces().iter().filter_map(|piece| match piece.surface {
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

#[cfg(test)]
mod tests {
    use rflab_problem::geometry::{Curve, Domain, Part, Shape};
    use rflab_problem::{Condition, Problem};

    use super::*;
    use crate::region::Cut;

    #[test]
    fn volumes_and_second_moments_are_those_of_closed_forms() {
        let ball = |dim: usize, radius: f64| Shape::Ball { center: vec![0.0; dim], radius };
        let holed = |outer, hole| Domain::new(Part::new("outer", outer), vec![Part::new("hole", hole)]);
        let ellipse = Shape::Curve(Curve::new(|t| [2.0 * t.cos(), t.sin()]).unwrap());
        let l_shape =
            Shape::Polygon(vec![[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]]);
        // Each domain, with the integrals of 1 and of x².
        let cases = [
            (holed(ball(1, 2.0), ball(1, 1.0)), [2.0, 14.0 / 3.0]),
            (Domain::of(l_shape), [3.0, 3.0]),
            (holed(ellipse, ball(2, 0.5)), [1.75 * PI, (2.0 - 1.0 / 64.0) * PI]),
            (holed(ball(3, 1.0), ball(3, 0.5)), [7.0 / 6.0 * PI, 31.0 / 120.0 * PI]),
        ];
        let plan = Plan { tips: &[], marks: &[], crowding: 1, density: 1.0 };
        for (domain, right) in cases {
            let problem = Problem::new(domain.unwrap()).with_boundary(Condition::neumann(0.0));
            let equation = Equation::new(&problem).unwrap();
            let (whole, dim) = (Region::whole(&equation, &[]), equation.dim());
            let halves = if dim == 2 {
                whole.split(&equation, Cut { axis: 1, level: 0.3 }).to_vec()
            } else {
                Vec::new()
            };
            for regions in [vec![whole], halves].into_iter().filter(|regions| !regions.is_empty()) {
                let nodes: Vec<_> =
                    regions.iter().flat_map(|region| rule(&equation, (plan, &[]), region, 30)).collect();
                for (power, right) in [0, 2].into_iter().zip(right) {
                    let sum: f64 = nodes.iter().map(|(x, weight)| weight * x[0].powi(power)).sum();
                    let integral = sum * equation.radius().powi(dim as i32);
                    assert!((integral / right - 1.0).abs() < 1e-10, "{integral} is not {right}");
                }
            }
        }
    }
}
