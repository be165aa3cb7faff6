//! Covers the data of the boundary conditions.

use rflab_problem::cover::{self, Cell, Chart, Cover, NotFinite, chebyshev_grid};
use rflab_problem::geometry::{Bounds, Path, Point, Surface};
use rflab_problem::{Datum, Error, Field, Interval};

use super::interior::{Units, is_pole, not_finite};
use super::{Doubt, Survey};
use crate::equation::Equation;

/// Breaks within this many rounding units of each other, or of a vertex, are one corner. With fewer, one jump spelt
/// twice leaves a facet too short for points; with more, a real step is lost.
const SAME_BREAK: f64 = 1e5;
/// The most doubles from the middle of a box to its end, if it is to be sampled at each. A break's box has a few.
const AT_SWITCH: usize = 32;
/// The places along a strip at which that is done. A jump that lies between them shows in the cells on its two sides.
const ALONG_SWITCH: usize = 16;

impl Survey {
    pub(super) fn cover_piece(
        &mut self,
        equation: &Equation,
        piece: usize,
        units: &mut Units,
    ) -> Result<(), Error> {
        let (problem, dim) = (&equation.problem, equation.dim());
        let surface = &problem.domain.pieces()[piece].surface;
        let (chart, mut cells, mut breaks) = (Chart::Boundary(surface), Vec::new(), Vec::new());
        let conductance = units.diffusion / units.length;
        for (datum, field) in equation.varying_boundary_data(piece).into_iter().filter(|_| dim > 1) {
            let hints = problem.landmarks.iter().map(|&x| chart.nearest(x)).collect();
            let mut rule = match datum {
                Datum::Alpha(_) => units.rule(1, conductance, hints),
                _ if equation.is_dirichlet(piece) => units.rule(0, units.solution, hints),
                _ => units.rule(1, conductance * units.solution, hints),
            };
            // Only a face has lengths for its parameters.
            rule.length /= if matches!(surface, Surface::Face { .. } | Surface::Cap { .. }) {
                1.0
            } else {
                equation.radius()
            };
            let cover = Cover::new(field, &chart, &rule).map_err(|NotFinite(s)| Error::NotFinite {
                datum,
                x: chart.at(s).0,
                dim,
            })?;
            self.is_sampled |= !field.has_enclosure();
            self.neglected += cover.neglected;
            if datum == Datum::BoundaryValue(piece) && rule.order == 1 {
                units.solution = units.solution.max(cover.scale / conductance);
            }
            cells.extend(cover.cells);
            breaks.extend(cover.breaks.iter().map(|own| own.bounds.center()[0]));
            for own in &cover.doubts {
                if is_pole(own, &cover.breaks) {
                    return Err(not_finite(equation, datum, chart.at(own.bounds.center()).0));
                }
                // A corner function takes up a jump of the Dirichlet values.
                let explained = if rule.order == 0 && dim == 2 { own.jump } else { 0.0 };
                let bounds = image(&chart, &own.bounds);
                let width = across_switch(field, &chart, own).unwrap_or(own.range.width());
                let range = Interval::new(0.0, (width - explained).max(0.0));
                let bounds = Bounds { min: equation.local(bounds.min), max: equation.local(bounds.max) };
                self.doubts.push(Doubt { datum, bounds, range, growth: own.growth });
            }
        }
        if let Surface::Face { .. } | Surface::Cap { .. } = surface {
            for Cell { bounds, .. } in &mut cells {
                *bounds = Bounds { min: equation.local(bounds.min), max: equation.local(bounds.max) };
            }
        }
        self.boundary_cells.push(cells);
        self.boundary_breaks.push(match &equation.domain.pieces()[piece].surface {
            Surface::Path(path) => self.with_crossings(path, &chart, breaks),
            _ => Vec::new(),
        });
        Ok(())
    }

    /// The breaks of a path, ascending. Where a plane meets it, u is as singular as at a break in its own data.
    fn with_crossings(&self, path: &Path, chart: &Chart, mut breaks: Vec<f64>) -> Vec<f64> {
        let (least, start) = (
            SAME_BREAK * chart.rounding(),
            if let Path::Loop(_) = path { chart.bounds().min[0] } else { 0.0 },
        );
        let crossings = self.planes.iter().flat_map(|cut| path.crossings(cut.axis, cut.level));
        breaks.extend(crossings.map(|s| start + (s - start).rem_euclid(1.0)));
        breaks.retain(|s| (least..1.0 - least).contains(&(s - start)));
        breaks.sort_by(f64::total_cmp);
        breaks.dedup_by(|a, b| *a - *b < least);
        breaks
    }
}

/// How much the values change across a box of rounding width in which only switches cut, as far as doubles can show.
///
/// An enclosure there holds each branch of each switch. But two may undo each other, as when 2π is added to an angle beyond
/// the cut of `atan2`. On a surface the box is a strip, and what the values do along it is no doubt: the cells beside it show that.
fn across_switch(field: &Field, chart: &Chart, doubt: &cover::Doubt) -> Option<f64> {
    let (bounds, half) = (doubt.bounds, doubt.bounds.half_widths());
    let normal = chart.at(bounds.center()).1;
    let (enclosure, switches) = field.enclose(image(chart, &bounds).coordinates(), normal.map(Into::into))?;
    let is_narrow = half.map(|own| own <= AT_SWITCH as f64 * chart.rounding() / 4.0);
    let is_thin = (0..3).any(|axis| is_narrow[axis] && chart.bounds().half_widths()[axis] > 0.0);
    let change = |along: Point| {
        let value = |step: usize| {
            let across = bounds.at([step as f64 / (2 * AT_SWITCH) as f64; 3]);
            let (x, normal) =
                chart.at(std::array::from_fn(|i| if is_narrow[i] { across[i] } else { along[i] }));
            Interval::from(field.on_boundary(x, normal))
        };
        (1..=2 * AT_SWITCH).map(value).fold(value(0), Interval::hull).width()
    };
    let places = chebyshev_grid(bounds, is_narrow.map(|own| if own { 1 } else { ALONG_SWITCH }));
    (is_thin && !switches.is_empty() && enclosure.variation().is_finite())
        .then(|| places.map(change).fold(0.0, f64::max))
}

/// About the smallest box that holds the places of a box of parameters.
pub fn image(chart: &Chart, cell: &Bounds) -> Bounds {
    let fractions = [[0.0; 3], [0.5; 3], [1.0; 3], [0.0, 1.0, 0.0], [1.0, 0.0, 1.0]];
    Bounds::around(fractions.map(|fractions| chart.at(cell.at(fractions)).0))
}
