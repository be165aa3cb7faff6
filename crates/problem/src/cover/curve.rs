//! Curves whose Fourier series are checked on the covers of their coordinates, so that no dent is lost.

use std::f64::consts::TAU;

use super::samples::GRID;
use super::{Chart, Cover, NotFinite, Rule, chebyshev_grid};
use crate::Field;
use crate::geometry::{Curve, Fault};

/// The most that a coordinate may be in doubt, over the curve's size: the accuracy asked of the series.
const MAX_DOUBT: f64 = 1e3 * f64::EPSILON;

impl Curve {
    /// As [`Self::new`], from x(t) and y(t) as fields whose first coordinate is t. If they can be enclosed,
    /// a feature that is too narrow for the series is a fault, however narrow it is.
    pub fn of_fields(coordinates: &[Field; 2]) -> Result<Self, Fault> {
        let position = |t: f64| coordinates.each_ref().map(|field| field.at([t, 0.0, 0.0]));
        let size =
            Self::new(position)?.knots().iter().flat_map(|knot| knot.1).map(f64::abs).fold(0.0, f64::max);
        let rule = Rule { order: 0, least_scale: size, negligible: f64::EPSILON, ..Rule::default() };
        let mut checks = Vec::new();
        for field in coordinates {
            let cover = Cover::new(field, &Chart::Interval(0.0, TAU), &rule)
                .map_err(|NotFinite([t, ..])| Fault::CurveNotFinite(t))?;
            if cover.doubts.iter().any(|doubt| doubt.range.width() - doubt.jump > MAX_DOUBT * size) {
                return Err(Fault::CurveNotSmooth);
            }
            let points = cover.cells.iter().flat_map(|cell| chebyshev_grid(cell.bounds, [GRID, 1, 1]));
            checks.extend(points.map(|[t, ..]| t / TAU));
        }
        Self::resolved(position, &checks, !coordinates.iter().all(Field::has_enclosure))
    }
}
