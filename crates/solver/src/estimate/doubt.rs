//! The error that the data may add where the cover did not resolve them.
//!
//! An unknown part δf, δc·u or δb·∇u of the equation is a residual in its box, and counts by its influence. At a
//! singular place it is summed over shells that halve: with growth like distance⁻ᵖ in m directions, that is a
//! geometric series of ratio 2^(p − m), or 2^(p − m − 1) on a Dirichlet boundary.

use rflab_core::Threads;
use rflab_core::dense::Mat;
use rflab_problem::cover::chebyshev_grid;
use rflab_problem::geometry::{Bounds, Point, along};
use rflab_problem::{Datum, Row};

use crate::assemble::{Patch, Setup, dirichlet_distance};
use crate::equation::Equation;
use crate::factor::Node;
use crate::functional::{Functional, Kind};
use crate::norms::norm;
use crate::survey::{Doubt, EXPONENT_MARGIN, overlap};

/// The points along each long side of a box at which u and its gradient are taken. Fewer may miss their peaks, and a
/// cover can have thousands of doubts.
const POINTS: usize = 3;
/// The sum of the shells of a coefficient that has no integral. The solution then vanishes there, or its gradient
/// does, and what the computed one leaves is rounding. So the shells are as many as doubles have.
const ALL_SHELLS: f64 = 50.0;
/// The stability constant of an ordinary problem. A doubt on the boundary or in the diffusion moves u directly, and
/// more in proportion if the problem is worse than this. A higher one understates such a doubt near a resonance, and a
/// lower one overstates it everywhere.
const ORDINARY_STABILITY: f64 = 100.0;

/// The datum and the place of the largest doubt.
pub type Doubtful = (Datum, Point);

/// The sum of all doubts, with the largest, for the worst of some functions. A doubt of the mass counts as one of the
/// reaction, times `eigenvalue`.
pub fn error(
    setup: Setup,
    tree: &Node,
    coefficients: &[Mat<f64>],
    stability: f64,
    eigenvalue: f64,
) -> (f64, Option<Doubtful>) {
    let patches = tree.patches();
    let of_doubt = |&(setup, doubt): &(Setup, &Doubt)| {
        let equation = setup.equation;
        let parts = patches.iter().zip(coefficients).filter_map(|(patch, coefficients)| {
            let bounds = overlap(&doubt.bounds, &patch.region.bounds)
                .filter(|_| patch.region.subdomain == equation.number())?;
            Some(Part { setup, patch, coefficients, doubt, bounds }.error(stability, eigenvalue))
        });
        match doubt.datum {
            Datum::BoundaryValue(piece) if equation.is_dirichlet(piece) => doubt.range.width(),
            _ => parts.map(|own| if own.is_nan() { f64::INFINITY } else { own }).sum(),
        }
    };
    let doubts: Vec<_> =
        setup.parts().flat_map(|part| part.survey.doubts.iter().map(move |own| (part, own))).collect();
    let errors = setup.threads.map(doubts.len(), |i| of_doubt(&doubts[i]));
    let is_dirichlet = |(part, doubt): &(Setup, &Doubt)| matches!(doubt.datum, Datum::BoundaryValue(piece) if part.equation.is_dirichlet(piece));
    // By the maximum principle, doubts of the Dirichlet values do not add up.
    let (mut values, mut others) = (0.0f64, 0.0);
    for (doubt, error) in doubts.iter().zip(&errors) {
        if is_dirichlet(doubt) { values = values.max(*error) } else { others += error }
    }
    let largest = doubts.iter().zip(&errors).max_by(|a, b| a.1.total_cmp(b.1));
    (values + others, largest.map(|((_, doubt), _)| (doubt.datum, doubt.bounds.center())))
}

/// The part of a doubt within one patch.
struct Part<'a> {
    setup: Setup<'a>,
    patch: &'a Patch,
    coefficients: &'a Mat<f64>,
    doubt: &'a Doubt,
    bounds: Bounds,
}

impl Part<'_> {
    fn error(&self, stability: f64, eigenvalue: f64) -> f64 {
        let (equation, Patch { region, scales, .. }) = (self.setup.equation, self.patch);
        let (width, magnified) = (self.doubt.range.width(), (stability / ORDINARY_STABILITY).max(1.0));
        if width == 0.0 {
            return 0.0;
        }
        let gap = dirichlet_distance(equation, region, &self.bounds);
        let as_residual = |size: f64| {
            let from_afar = stability * scales.typical * scales.influence(&self.bounds, gap);
            from_afar.max(scales.potential(&self.bounds, gap)) * size * self.shells(gap)
        };
        let as_flux = |size: f64| {
            let length = 2.0 * self.bounds.radius().max(self.rounding());
            let reach = length * (1.0 + (equation.radius() / length).ln().max(0.0));
            magnified * size * reach / diffusion(equation, self.inward(self.bounds.center()))
                * self.shells(gap)
        };
        match self.doubt.datum {
            Datum::Mass if eigenvalue == 0.0 => 0.0,
            Datum::Mass => as_residual(eigenvalue * width * self.largest(|[u, ..], _| u.abs())),
            Datum::Source | Datum::Initial => as_residual(width),
            Datum::Reaction => as_residual(width * self.largest(|[u, ..], _| u.abs())),
            Datum::Advection => as_residual(width * self.largest(|[_, gradient @ ..], _| norm(gradient))),
            Datum::Diffusion => self.by_diffusion(),
            Datum::Alpha(_) => as_flux(width * self.largest(|[u, ..], _| u.abs())),
            Datum::BoundaryValue(_) => as_flux(width),
        }
    }

    fn rounding(&self) -> f64 {
        self.setup.equation.rounding_in(&self.doubt.bounds)
    }

    /// A thin layer of unknown diffusion adds its resistance to the flux across it, and its conductance along it.
    /// If the diffusion is steep beside it, the doubt of its place is also one of the flux.
    fn by_diffusion(&self) -> f64 {
        let (equation, range, half) =
            (self.setup.equation, self.doubt.range, self.doubt.bounds.half_widths());
        let axis = (0..equation.dim()).min_by(|&a, &b| half[a].total_cmp(&half[b])).unwrap_or(0);
        let (thickness, normal) =
            (2.0 * half[axis].max(self.rounding() / 4.0), std::array::from_fn(|i| f64::from(i == axis)));
        self.largest(|[_, gradient @ ..], x| {
            let resistance = diffusion(equation, x) * (1.0 / range.low - 1.0 / range.high);
            let sides = [-4.0, 4.0]
                .map(|steps| diffusion(equation, along(x, steps * (thickness + self.rounding()), normal)));
            let conductance =
                if equation.dim() > 1 { range.high / sides[0].max(sides[1]) - 1.0 } else { 0.0 };
            let inward = (self.patch.region.bounds.center()[axis] - x[axis]).signum();
            let change =
                (diffusion(equation, along(x, inward * thickness, normal)) - diffusion(equation, x)).abs();
            let leak =
                if self.doubt.flat_axis(equation).is_some() { change * gradient[axis].abs() } else { 0.0 };
            thickness * (gradient[axis].abs() * resistance).max(norm(gradient) * conductance)
                + leak * self.way_out(x)
        })
    }

    /// About the resistance between a point and where u is held. A leak at a Dirichlet end hardly moves u.
    fn way_out(&self, x: Point) -> f64 {
        let (Setup { equation, survey, .. }, Patch { region, scales, .. }) = (self.setup, self.patch);
        let (width, through_all) =
            (2.0 * region.bounds.radius(), 2.0 * equation.radius() / survey.bulk_diffusion);
        if scales.to_dirichlet_end < width {
            through_all.min(width / diffusion(equation, x))
        } else {
            through_all
        }
    }

    /// The integral over a singular place, over what its range alone would give.
    fn shells(&self, dirichlet_distance: f64) -> f64 {
        let (Some(exponent), equation) = (self.doubt.growth, self.setup.equation) else { return 1.0 };
        let on_boundary = matches!(self.doubt.datum, Datum::Alpha(_) | Datum::BoundaryValue(_));
        let thin = self.doubt.thin_axes(equation).count();
        let directions = if on_boundary { 1 } else { thin.min(2) };
        let is_held = dirichlet_distance < ALL_SHELLS * self.rounding();
        let margin = (directions + usize::from(is_held)) as f64 - exponent;
        match self.doubt.datum {
            _ if margin > EXPONENT_MARGIN => (1.0 / margin).max(1.0),
            Datum::Source | Datum::BoundaryValue(_) => f64::INFINITY,
            _ => ALL_SHELLS,
        }
    }

    /// The nearest point that is clear of the patch's sides, where the diffusion may jump.
    fn inward(&self, x: Point) -> Point {
        let (bounds, own) = (self.patch.region.bounds, self.doubt.bounds.half_widths());
        let least = own[..self.setup.equation.dim()].iter().copied().fold(f64::INFINITY, f64::min);
        let margin = bounds.half_widths().map(|half| half.min(2.0 * (least + self.rounding())));
        Bounds { min: along(bounds.min, 1.0, margin), max: along(bounds.max, -1.0, margin) }.clamp(x)
    }

    /// The largest value in the box of a function of u, its gradient and the place.
    fn largest(&self, function: impl Fn([f64; 4], Point) -> f64) -> f64 {
        let equation = self.setup.equation;
        let mut counts = std::array::from_fn(|axis| if axis < equation.dim() { POINTS } else { 1 });
        self.doubt.thin_axes(equation).for_each(|axis| counts[axis] = 1);
        let inside = |x: &Point| self.patch.region.holds(equation, *x);
        let mut points: Vec<_> =
            chebyshev_grid(self.bounds, counts).map(|x| self.inward(x)).filter(inside).collect();
        points.extend(points.is_empty().then(|| equation.domain.nearest(self.bounds.center()).x));
        let slope = |x: Point, axis: usize| {
            let row = Row { gradient: std::array::from_fn(|i| f64::from(i == axis)), ..Row::default() };
            Functional { x, row, kind: Kind::Evaluation }
        };
        let functionals: Vec<_> = points
            .iter()
            .flat_map(|&x| [Functional::value(x), slope(x, 0), slope(x, 1), slope(x, 2)])
            .collect();
        let values = self.patch.space.apply(&functionals, self.coefficients.as_ref(), Threads::One);
        (0..values.ncols())
            .flat_map(|j| values.col_as_slice(j).as_chunks().0.iter().zip(points.iter().copied()))
            .map(|(&jet, x)| function(jet, x))
            .fold(0.0, f64::max)
    }
}

fn diffusion(equation: &Equation, x: Point) -> f64 {
    equation.problem.diffusion.at(equation.global(x), 1)[0][0]
}
