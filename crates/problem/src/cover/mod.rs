//! A cover of a domain, or of a piece of its boundary, by boxes on which a field can hide nothing.
//!
//! A box has a *weight* ω: the product of its least relative widths, which is how far a change of the field
//! within it can move a solution. The field has a *scale* S: its typical size.
//! Boxes are taken from a queue, heaviest first, and the field is [enclosed](rflab_formula::Enclosure) on each.
//!
//! 1. If a switch cuts the box along a plane of the axes, the plane is located: a [`Break`].
//! 2. If ω times the variation on a complex neighbourhood is at most 1000 max(S, ω|f|), and a Chebyshev grid sees every
//!    side of the other switches, that grid shows all that the field does in the box: a [`Cell`].
//! 3. If ω times the range is negligible, or the box is down to rounding, or the budget is spent: a [`Doubt`].
//! 4. Otherwise the box is bisected, along an axis on which the offending step depends.
//!
//! A closure without an enclosure is judged by samples alone, so a narrow feature can escape unless it has a hint.
//!
//! ```
//! use rflab_formula::{Formula, Variable};
//! use rflab_problem::cover::{Chart, Cover, Rule};
//!
//! let field = Formula::parse("x + 1e9*exp(-((x - 0.37)/1e-9)^2)", &[Variable::X])?.into();
//! let cover = Cover::new(&field, &Chart::Interval(0.0, 1.0), &Rule::default())?;
//! let peak = cover.cells.iter().find(|cell| cell.bounds.contains([0.37, 0.0, 0.0])).unwrap();
//! assert!(peak.bounds.radius() < 1e-8 && peak.is_rough[0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bisection;
mod chart;
mod curve;
mod samples;
mod switches;

pub use chart::Chart;
use rflab_formula::{Axes, Interval};
pub use samples::chebyshev_grid;

use crate::Field;
use crate::geometry::{Bounds, Point};

/// How a field's boxes are weighed.
#[derive(Clone, Debug)]
pub struct Rule {
    /// How many of a box's least relative widths make its weight: 2 for a source or a reaction, 1 for
    /// advection or a flux, and 0 for a field whose every value counts, such as a Dirichlet value.
    pub order: usize,
    /// Widths are relative to this length, or to the chart's shortest side if that is less.
    pub length: f64,
    /// The least scale. A field that cancels to rounding has no scale of its own.
    pub least_scale: f64,
    /// The fraction of the scale that may be neglected in one box.
    pub negligible: f64,
    /// The fraction of the scale from which a feature can make its cell rough.
    pub significant: f64,
    /// Whether the field's logarithm is covered in its place, as suits a diffusion.
    pub is_logarithmic: bool,
    /// For a closure without an enclosure: parameters at which it may have narrow features.
    pub hints: Vec<Point>,
}

impl Default for Rule {
    fn default() -> Self {
        Self {
            order: 2,
            length: f64::INFINITY,
            least_scale: 0.0,
            negligible: 1e-13,
            significant: 1e-11,
            is_logarithmic: false,
            hints: Vec::new(),
        }
    }
}

/// What bisection found. Boxes are in the chart's parameters. Those in which the field is constant are left out.
#[derive(Clone, Debug, Default)]
pub struct Cover {
    /// The boxes whose Chebyshev grids show the field.
    pub cells: Vec<Cell>,
    /// The boxes that were not resolved.
    pub doubts: Vec<Doubt>,
    /// Where the field jumps, kinks or is singular along a plane of the axes.
    pub breaks: Vec<Break>,
    /// The largest jump across any other surface, with its place.
    pub curved_jump: Option<(f64, Point)>,
    /// The scale S, or the largest ω|f| of a cell if that is more.
    pub scale: f64,
    /// What the boxes that were left out as nearly constant may hold: the sum of ω times their range, over S, with a margin.
    pub neglected: f64,
    /// The number of boxes that were examined.
    pub evaluations: usize,
}

/// A box whose [`chebyshev_grid`] shows all that the field does in it.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// The box.
    pub bounds: Bounds,
    /// The axes on which the field depends there.
    pub axes: Axes,
    /// Those along which the field is smooth, but has a feature about as narrow as the box.
    pub is_rough: Axes,
}

/// A box in which the field is known only roughly.
#[derive(Clone, Copy, Debug)]
pub struct Doubt {
    /// The box.
    pub bounds: Bounds,
    /// The values in the box. For a singular place: those at one width from it.
    pub range: Interval,
    /// The part of the range's width that is a jump at a [`Break`].
    pub jump: f64,
    /// For a singular place, where no bound is known: the p of the growth distance⁻ᵖ that samples show.
    pub growth: Option<f64>,
}

/// A plane across which the field is not smooth.
#[derive(Clone, Copy, Debug)]
pub struct Break {
    /// The axis that is normal to it.
    pub axis: usize,
    /// A box about it. Its width along the axis is the uncertainty of the plane's place.
    pub bounds: Bounds,
    /// The largest jump across it that samples show.
    pub jump: f64,
}

/// A place at which the field has no finite value, or whose logarithm has none.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the field is not finite at the parameters {0:?}")]
pub struct NotFinite(pub Point);

impl Cover {
    /// Covers the chart, for this field.
    pub fn new(field: &Field, chart: &Chart, rule: &Rule) -> Result<Self, NotFinite> {
        bisection::run(samples::Function { field, chart, rule })
    }
}
