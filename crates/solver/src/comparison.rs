//! The error against a solution that is known.

use rflab_problem::Field;
use rflab_problem::cover::{Chart, Cover, Rule, chebyshev_grid};
use rflab_problem::geometry::{Bounds, Domain, Point};

use crate::approximation::Outside;
use crate::boundary_value::Solution;
use crate::outcome::{Accuracy, Place, Shortfall};

/// By dimension, the points along each axis of the domain, and of those that are moved onto its boundary.
const INSIDE: [usize; 3] = [2001, 61, 15];
const ON_BOUNDARY: [usize; 3] = [2, 24, 8];
/// The points along each axis of a cell of the known solution's cover, and the most such cells.
const IN_CELL: usize = 4;
const MOST_CELLS: usize = 1000;
/// By dimension, that cover neglects a feature whose relative width times its height is under this. Following a jump
/// in the plane down to rounding takes longer than most solves, and the patches crowd at the solution's own needles.
const NEGLIGIBLE: [f64; 3] = [1e-13, 1e-2, 1e-2];
/// A point is passed over if this many units of its rounding change the known solution by `AMBIGUOUS` of the
/// error, as at a jump of the boundary values.
const ROUNDING: f64 = 8.0 * f64::EPSILON;
const AMBIGUOUS: f64 = 0.1;
/// A change of the known solution by this fraction of itself is no ambiguity, so that errors at rounding are measured.
const HARMLESS: f64 = 1e-12;

impl Solution {
    /// The largest error against a known solution, over its largest size: at these points, on a grid, on the boundary,
    /// and at the narrow features of both functions. A free constant is not counted as an error.
    ///
    /// An error above the estimate takes its place, and the solution then has [`Shortfall::Contradicted`].
    pub fn compare(&mut self, domain: &Domain, exact: &Field, points: &[Point]) -> Result<f64, Outside> {
        let mut accuracy = self.accuracy;
        let error = self.contradict(&mut accuracy, (domain, exact), points, f64::MIN_POSITIVE);
        self.accuracy = accuracy;
        error
    }

    /// Likewise for another verdict, and over `least_size` if that is more.
    pub(crate) fn contradict(
        &self,
        accuracy: &mut Accuracy,
        (domain, exact): (&Domain, &Field),
        points: &[Point],
        least_size: f64,
    ) -> Result<f64, Outside> {
        let mut own = [self.centres(), test_points(domain, exact)].concat();
        own.retain(|&x| domain.contains(x));
        let points = [points, &own].concat();
        let values = points.iter().zip(self.evaluate(&points)?).map(|(&x, u)| (x, u, exact.at(x)));
        let mut values: Vec<_> = values.filter(|(.., right)| right.is_finite()).collect();
        let sizes = values.iter().map(|&(_, u, right)| if self.has_free_constant { u } else { right }.abs());
        let size = sizes.fold(least_size.max(f64::MIN_POSITIVE), f64::max);
        let [low, high] = [f64::min, f64::max]
            .map(|pick| values.iter().map(|own| own.1 - own.2).reduce(pick).unwrap_or(0.0));
        let constant = if self.has_free_constant { (low + high) / 2.0 } else { 0.0 };
        let error = |&(_, u, right): &(Point, f64, f64)| (u - right - constant).abs() / size;
        let is_clear = |&&(x, u, right): &&(Point, f64, f64)| {
            let step = ROUNDING * domain.bounds().reach();
            let moved = |(axis, step): (usize, f64)| {
                exact.at(std::array::from_fn(|i| x[i] + if i == axis { step } else { 0.0 }))
            };
            let mut beside = (0..domain.dim()).flat_map(|axis| [(axis, -step), (axis, step)]).map(moved);
            self.has_free_constant
                || !beside.any(|other| {
                    (other - right).abs() > (HARMLESS * right.abs()).max(AMBIGUOUS * (u - right).abs())
                })
        };
        values.sort_by(|a, b| error(b).total_cmp(&error(a)));
        let Some((error, x)) = values.iter().find(is_clear).map(|own| (error(own), own.0)) else {
            return Ok(0.0);
        };
        // The known solution has a rounding error of its own.
        let noise = exact.range(&Bounds { min: x, max: x }).map_or(0.0, |range| range.width() / size);
        if error - noise > accuracy.estimate {
            let contradicted = Shortfall::Contradicted { error, place: Place { x, dim: domain.dim() } };
            (accuracy.estimate, accuracy.shortfall) = (error, accuracy.shortfall.or(Some(contradicted)));
        }
        Ok(error)
    }
}

/// Points in the domain's bounds, on its boundary, and in the rough cells of a function's cover.
fn test_points(domain: &Domain, function: &Field) -> Vec<Point> {
    let dim = domain.dim();
    let grid = |bounds: Bounds, count: usize| {
        chebyshev_grid(bounds, std::array::from_fn(|axis| if axis < dim { count } else { 1 }))
    };
    let boundary = grid(domain.bounds(), ON_BOUNDARY[dim - 1]).map(|x| domain.nearest(x).x);
    let cover = Cover::new(
        function,
        &Chart::Interior(domain),
        &Rule { order: 1, negligible: NEGLIGIBLE[dim - 1], ..Rule::default() },
    );
    let cells = cover.unwrap_or_default().cells.into_iter().filter(|cell| cell.is_rough.contains(&true));
    let in_cells = cells.take(MOST_CELLS).flat_map(|cell| grid(cell.bounds, IN_CELL));
    grid(domain.bounds(), INSIDE[dim - 1]).chain(boundary).chain(in_cells).collect()
}
