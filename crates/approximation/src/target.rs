//! The function to approximate, and the panels on which it is smooth.

use rflab_core::require;
use rflab_formula::{Formula, Point, Variable};
use rflab_problem::cover::{Chart, Cover, Rule, chebyshev_grid};
use rflab_problem::geometry::{Bounds, Domain, Shape, describe};

use crate::kinks::Kink;
use crate::{Error, Result};

/// A panel may be this many times as wide as the narrowest cell of the cover in it. The first rule then
/// still sees every peak, and an ordinary formula has one panel.
const CELLS_IN_PANEL: f64 = 4.0;
/// A formula that grows like distance⁻ᵖ with a larger p is unbounded. A logarithm shows about 0.01.
const BOUNDED_GROWTH: f64 = 1e-3;
/// A difference across a kink is a jump from this share of the formula's size.
const LEAST_JUMP: f64 = 1e-9;

/// The end of a panel along one axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub place: f64,
    /// For a kink or a jump: a distance at which each side has its own branch. Otherwise zero.
    pub margin: f64,
}

/// A bounded formula on the cube (−R, R)ᵈ.
#[derive(Clone, Debug)]
pub struct Target {
    /// The formula, and then its derivative along each axis.
    pub(crate) formulas: Vec<Formula>,
    pub(crate) radius: f64,
    /// For each axis, ascending, without the ends of the cube.
    pub(crate) edges: Vec<Vec<Edge>>,
    /// The kinks and jumps that do not lie along the axes.
    pub(crate) kinks: Vec<Kink>,
    has_jump: bool,
}

impl Target {
    /// Finds the formula's kinks, jumps and narrow peaks, by interval arithmetic.
    pub fn new(formula: Formula, dim: usize, radius: f64) -> Result<Self> {
        require((1..=3).contains(&dim), format_args!("the dimension must be 1, 2 or 3, and is {dim}"))?;
        require(
            (1e-30..=1e30).contains(&radius),
            format_args!("the radius must lie between 1e-30 and 1e30, and is {radius:?}"),
        )?;
        let corner = |side: f64| std::array::from_fn(|axis| if axis < dim { side } else { 0.0 });
        let cube = Bounds { min: corner(-radius), max: corner(radius) };
        let domain = Domain::of(Shape::Box { min: vec![-radius; dim], max: vec![radius; dim] })
            .map_err(|error| Error::Invalid(error.to_string()))?;
        let not_finite = |x: Point| Error::NotFinite(describe(x, dim));
        // Panels are products, so beyond one dimension a singular point is not followed down to rounding.
        let (order, negligible) = if dim == 1 { (0, 1e-13) } else { (1, 1e-9) };
        let cover = |least_scale: f64| {
            let rule = Rule { order, negligible, least_scale, ..Rule::default() };
            Cover::new(&formula.clone().into(), &Chart::Interior(&domain), &rule)
                .map_err(|place| not_finite(place.0))
        };
        // Errors are absolute, so cells are judged by the formula's largest size, which a first cover finds.
        let grid = chebyshev_grid(cube, std::array::from_fn(|axis| if axis < dim { 9 } else { 1 }));
        let sampled = grid.map(|x| formula.at(x).abs()).filter(|size| size.is_finite()).fold(0.0, f64::max);
        let first = cover(sampled)?;
        if let Some(doubt) = first.doubts.iter().find(|own| own.growth.is_some_and(|p| p > BOUNDED_GROWTH)) {
            let Bounds { min, max } = doubt.bounds;
            return Err(not_finite(std::array::from_fn(|axis| simplest(min[axis], max[axis], radius))));
        }

        let size = first.scale.max(sampled);
        let cover = if size > 2.0 * sampled { cover(size)? } else { first };
        let jumps = cover.breaks.iter().map(|own| own.jump).chain(cover.curved_jump.map(|own| own.0));
        let derivatives = Variable::COORDINATES[..dim].iter().map(|&axis| formula.derivative(axis));
        Ok(Self {
            formulas: [formula.clone()].into_iter().chain(derivatives).collect(),
            radius,
            edges: (0..dim).map(|axis| edges(&cover, axis, radius)).collect(),
            kinks: Kink::all(&formula, &cube, dim),
            has_jump: jumps.fold(0.0, f64::max) > LEAST_JUMP * size,
        })
    }

    /// The dimension d.
    pub fn dim(&self) -> usize {
        self.edges.len()
    }

    /// Whether the formula jumps, so that no error is finite in H¹.
    pub fn has_jump(&self) -> bool {
        self.has_jump
    }

    pub(crate) fn not_finite(&self, x: Point) -> Error {
        Error::NotFinite(describe(x, self.dim()))
    }
}

/// The number with the fewest decimals in a narrow interval: most likely the very place of a kink.
fn simplest(low: f64, high: f64, radius: f64) -> f64 {
    let middle = (low + high) / 2.0;
    let rounded = (0..16).filter_map(|decimals| format!("{middle:.decimals$e}").parse().ok());
    let slack = f64::EPSILON * radius;
    [0.0].into_iter().chain(rounded).find(|x| (low - slack..=high + slack).contains(x)).unwrap_or(middle)
}

/// Each break across this axis, and between them as few ends of cells as [`CELLS_IN_PANEL`] allows.
fn edges(cover: &Cover, axis: usize, radius: f64) -> Vec<Edge> {
    let rounding = 4.0 * f64::EPSILON * radius;
    let side = |bounds: &Bounds| (bounds.min[axis], bounds.max[axis]);
    let mut breaks: Vec<Edge> = (cover.breaks.iter().filter(|own| own.axis == axis))
        .map(|own| side(&own.bounds))
        .map(|(low, high)| Edge { place: simplest(low, high, radius), margin: high - low + rounding })
        .collect();
    breaks.sort_by(|a, b| a.place.total_cmp(&b.place));
    breaks.dedup_by(|next, kept| next.place - kept.place <= kept.margin);

    let cells = cover.cells.iter().filter(|cell| cell.axes[axis]).map(|cell| side(&cell.bounds));
    let mut sides: Vec<_> = cells.filter(|(low, high)| high - low > rounding).collect();
    sides.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut edges, mut start) = (Vec::new(), -radius);
    for stop in breaks.into_iter().chain([Edge { place: radius, margin: 0.0 }]) {
        while start < stop.place {
            // A cell either keeps the panel short, or has it end where the cell begins.
            let ahead = sides.iter().filter(|(_, high)| *high > start + rounding);
            let reach = ahead.map(|(low, high)| low.max(start + CELLS_IN_PANEL * (high - low)));
            start = reach.fold(stop.place, f64::min);
            if start < stop.place - stop.margin - rounding {
                edges.push(Edge { place: start, margin: 0.0 });
            } else {
                start = stop.place;
            }
        }
        edges.push(stop);
    }
    edges.retain(|edge| edge.place.abs() < radius);
    edges
}
