//! Boundary layers that the operator allows, and the cuts that part them from the rest.

use rflab_core::random::Stream;
use rflab_problem::Error;
use rflab_problem::geometry::{BoundaryPoint, along};

use super::Refiner;
use crate::equation::Equation;
use crate::region::{Cut, Region};
use crate::sampling::degree_for;

/// A layer with a smaller local Péclet number needs no degree of its own, and one with a larger needs a cut. Higher
/// ones leave the layer to later levels, and lower ones spend patches on it.
const PECLET_RANGE: [f64; 2] = [2.5, 8.0];
/// In the plane, a layer of a flow needs a cut above this already. It varies along its length too, and at 8 NIST's boundary
/// layer took about four times as long.
const MOST_PECLET_OF_FLOW: f64 = 4.5;
/// A layer's Chebyshev coefficients fall like those of a wave of this fraction of its Péclet number.
const LAYER_AS_WAVE: f64 = 0.8;
/// The widths of a layer, beyond those down to the accuracy, at which it is cut off: its derivatives must die away too.
/// With fewer, the outer patch has to resolve the rest; with more, the inner one needs a higher degree.
const SPARE_WIDTHS: f64 = 6.5;
/// At this many widths a layer is under rounding.
const MOST_WIDTHS: f64 = 36.0;
/// The source's own layer is measured between these depths, in widths of the operator's. It is taken for one down to this
/// fraction of the operator's rate. A slower one is left to the cells of the cover.
const PROBED_WIDTHS: [f64; 2] = [2.0, 5.0];
const SLOWEST: f64 = 0.2;

/// A boundary layer, which falls off like exp(−rate · depth).
pub struct Layer {
    point: BoundaryPoint,
    /// The axis that crosses it most directly.
    pub axis: usize,
    rate: f64,
    /// The rate, times the region's half-width along that axis. For a layer of advection it is the Péclet number.
    peclet: f64,
    pub needs_cut: bool,
}

impl Layer {
    /// The thinnest that the operator allows on the region's boundary.
    pub fn thinnest(equation: &Equation, region: &Region) -> Option<Self> {
        let half = region.bounds.half_widths();
        let layer = |point: BoundaryPoint| {
            // exp(−rate · depth) solves the equation with its coefficients frozen.
            let [c, b, a] = equation.operator(point.x).ok()?.on_ridge(point.normal);
            // Only data set off a layer of reaction.
            let c = if equation.homogeneous { 0.0 } else { c };
            let rate = (b + (b * b - 4.0 * a * c.max(0.0)).sqrt()) / (-2.0 * a);
            let across = |axis: usize| point.normal[axis].abs() * half[axis];
            let axis = usize::from(across(1) > across(0));
            let is_of_flow = equation.dim() > 1 && b * b > -4.0 * a * c;
            let (peclet, most) =
                (rate * across(axis), if is_of_flow { MOST_PECLET_OF_FLOW } else { PECLET_RANGE[1] });
            Some(Self { point, axis, rate, peclet, needs_cut: peclet > most })
        };
        let points = region.boundary_points(equation, 2.0, &mut Stream::new(0, &["layers"]));
        points.into_iter().filter_map(layer).max_by(|a, b| a.peclet.total_cmp(&b.peclet))
    }

    /// Its rate, or that of a slower layer which the source has there. Second differences show that alone.
    fn slowest_rate(&self, equation: &Equation) -> f64 {
        let at = |widths: f64| equation.source(along(self.point.x, -widths / self.rate, self.point.normal));
        let bend = |widths: f64| Ok::<_, Error>(at(widths - 1.0)? - 2.0 * at(widths)? + at(widths + 1.0)?);
        let [near, far] = PROBED_WIDTHS.map(|own| bend(own).unwrap_or(f64::NAN));
        let fraction = (near / far).ln() / (PROBED_WIDTHS[1] - PROBED_WIDTHS[0]);
        self.rate * if (SLOWEST..1.0).contains(&fraction) { fraction } else { 1.0 }
    }

    /// The degree that it needs.
    pub fn degree(&self, accuracy: f64) -> usize {
        if self.peclet > PECLET_RANGE[0] { degree_for(LAYER_AS_WAVE * self.peclet, accuracy) } else { 0 }
    }
}

impl Refiner<'_> {
    /// The cut at which a layer along a flat side has died away, if the region reaches well beyond that.
    pub(super) fn layer_cut(
        self,
        region: &Region,
        layer @ &Layer { point, axis, .. }: &Layer,
    ) -> Option<Cut> {
        let widths = (SPARE_WIDTHS - self.target.layer_accuracy.ln()).min(MOST_WIDTHS);
        let is_flat = point.normal[axis].abs() == 1.0 && layer.peclet > widths;
        let depth = is_flat.then(|| widths / layer.slowest_rate(self.setup.equation))?;
        let cut = Cut { axis, level: point.x[axis] - point.normal[axis] * depth };
        (depth < region.bounds.half_widths()[axis]).then_some(cut)
    }
}
